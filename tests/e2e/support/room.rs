//! Setting a repository up, and looking into its room.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;

use super::World;

/// The files that `agentmash init` adds to `repos/shop.sh`. They are the same in every world, so it runs once.
static ENTRIES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let world = World::new();
    world.recipe("shop", &[]);
    let shop = world.root.join("shop");
    world.agentmash(&shop, &["init", "--no-git-hook"]).ok();
    let added = world.sh(&shop, "git ls-files --others --modified --exclude-standard");
    added.lines().map(|path| (path.to_owned(), fs::read(shop.join(path)).unwrap())).collect()
});

impl World {
    /// `repos/shop.sh` as a teammate clones it: what `agentmash init` writes is committed, and it has not run here.
    pub(super) fn shop_with_entries(&self) -> PathBuf {
        self.recipe("shop", &[]);
        let shop = self.root.join("shop");
        for (path, content) in ENTRIES.iter() {
            fs::create_dir_all(shop.join(path).parent().unwrap()).unwrap();
            fs::write(shop.join(path), content).unwrap();
        }
        self.sh(&shop, "git add . && git commit -qm 'Add agentmash'");
        shop
    }

    /// `repos/shop.sh`, set up by `agentmash init`. Its files are committed, and the room does not hold that commit.
    pub fn shop(&self) -> PathBuf {
        let shop = self.shop_with_entries();
        self.agentmash(&shop, &["init"]).ok();
        shop
    }

    /// A linked worktree on a new branch of the same name.
    pub fn worktree(&self, repo: &Path, name: &str) -> PathBuf {
        self.sh(repo, &format!("git worktree add -q -b {name} ../{name}"));
        self.root.join(name)
    }

    pub fn status(&self, repo: &Path) -> Value {
        self.agentmash(repo, &["status", "--json"]).ok().json()
    }

    /// The room's edit events, oldest first.
    pub fn edits(&self, repo: &Path) -> Vec<Value> {
        let events = self.status(repo)["events"].as_array().unwrap().clone();
        events.into_iter().rev().filter(|event| event["event_type"] == "edit").collect()
    }

    /// Each edit as "session path", oldest first. Where no session made it, `nobody` or `commit` stands in.
    pub fn credits(&self, repo: &Path) -> Vec<String> {
        let credit = |edit: &Value| {
            let who = match edit["tool"].as_str() {
                Some("worktree") => "nobody",
                Some("git-commit") => "commit",
                _ => edit["session_id"].as_str().unwrap(),
            };
            format!("{who} {}", edit["file_path"].as_str().unwrap())
        };
        self.edits(repo).iter().map(credit).collect()
    }

    /// One session's entry in `agentmash status --json`.
    pub fn session_status(&self, repo: &Path, id: &str) -> Value {
        let status = self.status(repo);
        let found = status["sessions"].as_array().unwrap().iter().find(|session| session["session_id"] == id);
        found.unwrap_or_else(|| panic!("no {id} in {status:#}")).clone()
    }

    /// The holders that `agentmash check` finds in one file.
    pub fn holders(&self, repo: &Path, path: &str) -> Vec<Value> {
        self.agentmash(repo, &["check", "--json", "--", path]).ok().json()["files"][0]["holders"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// The id that protocol 1 gives a folder of this machine.
    pub fn checkout_id(&self, top: &Path) -> String {
        let key = fs::read(self.home.join(".agentmash/checkout-key")).unwrap();
        let place = format!("{}\0{}", gethostname::gethostname().to_string_lossy(), top.display());
        let mac = Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(place);
        format!("co_{}", &URL_SAFE_NO_PAD.encode(mac.finalize().into_bytes())[..22])
    }

    /// The file of this home's only room.
    pub fn room_file(&self) -> PathBuf {
        let entries =
            fs::read_dir(self.home.join(".agentmash/rooms")).unwrap().map(|entry| entry.unwrap().path());
        let rooms: Vec<PathBuf> =
            entries.filter(|path| path.extension().is_some_and(|ending| ending == "db")).collect();
        assert_eq!(rooms.len(), 1, "{rooms:?}");
        rooms[0].clone()
    }

    /// Stands in for a worker that is serving the room, for as long as the file is open.
    pub fn hold_workers(&self) -> fs::File {
        let room = self.room_file().file_stem().unwrap().to_string_lossy().into_owned();
        let running =
            fs::File::create(self.home.join(format!(".agentmash/run/{room}-running.lock"))).unwrap();
        running.lock().unwrap();
        running
    }

    pub fn room(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.room_file()).unwrap()
    }

    /// Makes everything in the room `minutes` older. Files and commits keep their times.
    pub fn age(&self, minutes: i64) {
        let ms = minutes * 60_000;
        let shift = |field: &str| format!("'$.{field}', json_extract(body, '$.{field}') - {ms}");
        let mut sql = format!(
            "UPDATE records SET ts = ts - {ms}, stored = stored - {ms}; UPDATE commands SET ts = ts - {ms}, ended = ended - {ms};"
        );
        sql += &format!(
            "UPDATE actors SET body = json_set(body, {});",
            ["began", "reported", "heads_up_at"].map(shift).join(", ")
        );
        sql +=
            &format!("UPDATE meta SET value = value - {ms} WHERE key IN ('pruned', 'began', 'forgotten');");
        for table in ["actors", "snapshots", "views", "intents", "told", "footprints", "memos", "past_edits"]
        {
            sql += &format!("UPDATE {table} SET ts = ts - {ms};");
        }
        self.room().execute_batch(&sql).unwrap();
    }
}
