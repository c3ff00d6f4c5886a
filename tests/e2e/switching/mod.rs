//! Switching from the Node client, in a repository and a home that `repos/node-client.sh` has set up.

mod halfway;
mod whole;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Api, Ran, Server, World};

/// Every file of the repository and the home, but for git's, agentmash's own and the Node client's backups.
const FILES: &str = "find . ~ -name .git -prune -o -name .agentmash -prune -o -type f ! -name '*-ran' ! -name '*.before-agentmash'";

struct Switcher {
    world: World,
    shop: PathBuf,
    /// The Node client's room, on a server of ours.
    room: Api,
    room_ref: String,
    _server: Server,
}

impl Switcher {
    fn new() -> Self {
        let world = World::new();
        let server = Server::start(&world);
        let room = server.room();
        let room_ref = room.get("/rooms/self").is(200)["room_ref"].as_str().unwrap().to_owned();
        world.recipe("shop", &[]);
        world.recipe("node-client", &[&server.url, room.key(), &room_ref]);
        Self { shop: world.root.join("shop"), world, room, room_ref, _server: server }
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.world.agentmash(&self.shop, args)
    }

    fn sh(&self, script: &str) -> String {
        self.world.sh(&self.shop, script)
    }

    /// The lines that have been added to this log in the home since it was last asked for.
    fn ran(&self, log: &str) -> Vec<String> {
        self.sh(&format!("touch ~/{log}; cat ~/{log}; rm ~/{log}")).lines().map(str::to_owned).collect()
    }

    /// Runs every command in every agent's JSON settings, and gives what that ran of the Node client.
    fn fire_every_entry(&self) -> Vec<String> {
        fn commands(value: &Value) -> Vec<String> {
            let words = |value: &Value| -> String {
                let words = value.as_array().into_iter().flatten();
                words.map(|word| format!(" \"{}\"", word.as_str().unwrap().replace('"', "\\\""))).collect()
            };
            match (value, value["command"].as_str().or(value["bash"].as_str())) {
                (_, Some(line)) => vec![format!("{line}{}", words(&value["args"]))],
                _ if value["command"].is_array() => vec![words(&value["command"])],
                (Value::Object(members), _) => members.values().flat_map(commands).collect(),
                (Value::Array(items), _) => items.iter().flat_map(commands).collect(),
                _ => Vec::new(),
            }
        }
        let files = self.sh(&format!("{FILES} -name '*.json' -print"));
        let read =
            |file| serde_json::from_slice::<Value>(&fs::read(self.shop.join(file)).unwrap()).expect(file);
        let lines: std::collections::BTreeSet<_> =
            files.lines().flat_map(|file| commands(&read(file))).collect();
        for line in lines {
            // Our own entries have nothing to do here, and the stand-ins take no notice of this switch.
            let mut command = self.world.command("sh", &self.shop);
            command.args(["-c", &line]).env("CLAUDE_PROJECT_DIR", &self.shop).env("AGENTMASH_DISABLE", "1");
            self.world.run(&mut command, b"");
        }
        self.ran("node-ran")
    }

    /// The files that name one of its scripts, whatever their format.
    fn files_naming_a_script(&self) -> String {
        self.sh(&format!("{FILES} -exec grep -lF .mjs {{}} + || true"))
    }

    /// Each of `doctor`'s checks about the Node client, with its fix.
    fn left(&self) -> Vec<String> {
        let report = self.run(&["doctor", "--json"]).json();
        let name = |check: &Value| check["name"].as_str().unwrap().to_owned();
        let about_it =
            report["checks"].as_array().unwrap().iter().filter(|check| name(check).contains("node"));
        about_it.map(|check| format!("{}: {}", name(check), check["fix"].as_str().unwrap())).collect()
    }

    /// Puts an edit of `path` into the outbox, and gives the event.
    fn keep_in_outbox(&self, path: &str, changes: Value) -> Value {
        let id = format!("{:_<22}", path.replace(['.', '/'], "_"));
        let mut body = event("earlier", "Edit", path);
        body["report_id"] = id.clone().into();
        let mut report = json!({"v": 1, "report_id": id, "tries": 0, "project": self.shop.join("src"),
            "url": self.room.url, "room_ref": self.room_ref, "body": body});
        report.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        let outbox = self.world.home.join(".agentmash/outbox");
        fs::create_dir_all(&outbox).unwrap();
        // The Node client cuts text at UTF-16 units, which can leave half of a pair.
        let text = report.to_string().replace("Tidy up", r"Tidy up \ud83d");
        fs::write(outbox.join(format!("{id}.json")), text).unwrap();
        body
    }

    /// The edits of the shop's own files, as "session path", in this machine's room and on the server.
    fn edits(&self) -> [Vec<String>; 2] {
        let (here, there) = (self.world.edits(&self.shop), self.room.records());
        [here, there].map(|records| {
            let credit = |record: &Value| {
                let path = record["file_path"].as_str().filter(|path| !path.starts_with('.'))?;
                let session = record["session_id"].as_str()?.split('-').next()?;
                (record["event_type"] == "edit").then(|| format!("{session} {path}"))
            };
            let mut credits: Vec<_> = records.iter().filter_map(credit).collect();
            credits.sort();
            credits
        })
    }
}

/// An edit as the Node client reports it.
fn event(session: &str, tool: &str, path: &str) -> Value {
    json!({"developer": "dev@example.com", "session_id": session, "event_type": "edit", "tool": tool, "file_path": path,
        "git_branch": "main", "task_hint": "Tidy up", "timestamp": jiff::Timestamp::now().to_string()})
}
