//! What must work on every system: the real binary and real git, with nothing of the tests' own that needs Unix.
//!
//! The end-to-end tests go deeper, and run only on Linux. `.ci/platforms` runs these under emulation.

mod machine;

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use self::machine::{Machine, NOTES, eventually};
use serde_json::{Value, json};

#[test]
fn the_second_session_hears_of_a_conflict_in_another_worktree() {
    let dana = Machine::new("dana");
    dana.agentmash(&dana.home, &["login", "--tools", "claude"]);
    let (shop, roles) = (dana.shop(), dana.worktree("roles"));
    let (first, second) = (dana.session(&shop, "add soft deletes"), dana.session(&roles, "add roles"));

    assert_eq!(first.edit(NOTES, "line 20", "first"), "");
    assert_eq!(second.edit("src/cart.ts", "total();", "total();\r\nexport const tax = total() / 5;"), "");
    let said = second.edit(NOTES, "line 20", "second");
    for part in ["will conflict", "add soft deletes", NOTES] {
        assert!(said.contains(part), "{part} in {said}");
    }

    // An import is followed to its file, to find that a name which it uses is gone.
    first.edit("src/lib/sum.ts", "total()", "grandTotal()");
    let picture = dana.json(&roles, &["conflicts", "--json"]);
    let [pair] = &picture["pairs"].as_array().unwrap()[..] else { panic!("{picture}") };
    let kinds: Vec<_> = pair["files"].as_array().unwrap().iter().map(|file| &file["kind"]).collect();
    assert!(kinds.contains(&&json!("same_lines")) && kinds.contains(&&json!("symbol")), "{picture}");
    // Trunk is a side, and no checkout is there twice under two spellings of its path.
    assert_eq!(picture["sides"].as_array().unwrap().len(), 3, "{picture}");

    dana.agentmash(&dana.home, &["logout"]);
    assert!(!dana.home.join(".claude/settings.json").exists());
}

#[test]
fn a_command_that_would_discard_a_teammates_lines_is_refused() {
    let dana = Machine::new("dana");
    let shop = dana.shop();
    let (first, second) = (dana.session(&shop, "add soft deletes"), dana.session(&shop, "clean up"));
    first.edit(NOTES, "line 20", "first");

    // Git Bash spells `C:\shop` as `/c/shop`.
    let top = shop.to_str().unwrap();
    let top = top.split_once(":\\").map_or(top.to_owned(), |(drive, rest)| {
        format!("/{}/{}", drive.to_lowercase(), rest.replace('\\', "/"))
    });
    let said = second.command(&format!("cd '{top}/docs' && git checkout -- notes.txt"));
    assert!(said.contains("\"deny\"") && said.contains(NOTES), "{said}");
}

#[test]
fn a_command_is_known_as_its_sessions_by_the_agents_process() {
    let dana = Machine::new("dana");
    let shop = dana.shop();
    let session = dana.session(&shop, "add roles");
    session.command("agentmash claim src --task Roles");
    dana.agentmash(&shop, &["claim", "src", "--task", "Roles"]);
    let status = dana.json(&shop, &["status", "--json"]);
    assert_eq!(status["claims"][0]["session_id"], session.id, "{status}");
}

#[test]
fn rules_match_paths_run_in_the_shell_and_are_ended_in_time() {
    let dana = Machine::new("dana");
    let shop = dana.shop();
    let rules = json!({"rules": [
        {"on": "edit", "match": "src/lib/*.ts", "run": r#"printf '%s' "a\\b" ' *'; exit 1"#, "reason": "Generated"},
        {"on": "shell", "match": "^make", "run": "while :; do :; done", "timeout_ms": 1000, "fail": "closed", "reason": "Slow"},
    ]});
    machine::write(&shop.join(".claude/agentmash/config.json"), &rules.to_string());
    dana.agentmash(&shop, &["trust"]);
    let session = dana.session(&shop, "add roles");

    assert_eq!(session.edit(NOTES, "line 20", "first"), "");
    let said: Value = serde_json::from_str(&session.edit("src/lib/sum.ts", "total", "sum")).unwrap();
    let reason = said["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.contains("Generated") && reason.contains(r"a\b *"), "{reason}");
    let said = session.command("make");
    assert!(said.contains("\"deny\"") && said.contains("Slow"), "{said}");
    // Windows would refuse this if the shell were still running in the folder.
    eventually("the shell's end", || fs::rename(&shop, shop.with_extension("moved")).is_ok());
}

#[test]
fn a_room_that_turns_out_damaged_while_open_is_replaced() {
    let dana = Machine::new("dana");
    let shop = dana.shop();
    dana.session(&shop, "add roles").edit(NOTES, "line 20", "first");
    let room = dana.kept("rooms", ".db").remove(0);
    let db = rusqlite::Connection::open(&room).unwrap();
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let place = "SELECT rootpage - 1, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'records'";
    let (page, size): (u32, u32) = db.query_row(place, [], |row| Ok((row.get(0)?, row.get(1)?))).unwrap();
    drop(db);
    let mut bytes = fs::read(&room).unwrap();
    bytes[(page * size) as usize..][..size as usize].fill(0xff);
    fs::write(&room, bytes).unwrap();

    dana.agentmash(&shop, &["status"]);
    assert_eq!(dana.kept("rooms", ".damaged").len(), 1);
    dana.forget_faults();
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn one_sync_process_carries_edits_and_diffs_through_a_server() {
    let (alice, bob) = (Machine::new("alice"), Machine::new("bob"));
    let mut serve = alice.command(machine::binary(), &alice.home);
    serve.args(["serve", "--listen", "127.0.0.1:0", "--database", "server.db"]);
    let mut server = Server(serve.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let line = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let url = line.strip_prefix("listening on ").unwrap();

    let hers = alice.shop();
    let printed = alice.agentmash(&hers, &["init", "--server", url, "--no-git-hook"]);
    let link = printed.split_whitespace().find(|word| word.contains("/r/mash_")).expect(&printed);
    alice.git(&hers, &["add", "."]);
    alice.git(&hers, &["commit", "-qm", "Add agentmash"]);
    alice.agentmash(&hers, &["diffs", "on"]);
    let his = bob.home.join("shop");
    // Cloning a folder goes through a shell, which cannot fork under Wine.
    let bundle = bob.home.join("shop.bundle");
    alice.git(&hers, &["bundle", "create", "-q", bundle.to_str().unwrap(), "HEAD", "main"]);
    bob.git(&bob.home, &["clone", "-q", "shop.bundle", "shop"]);
    bob.git(&his, &["remote", "remove", "origin"]);
    bob.agentmash(&his, &["join", link, "--no-git-hook"]);

    // Each hook's streams are read to their end, so these return only if the sync process does not hold them.
    let session = alice.session(&hers, "add soft deletes");
    let sync_process = || fs::read_to_string(&alice.kept("run", "-sync.lock")[0]).unwrap();
    let first_process = sync_process();
    let key = &link[link.find("mash_").unwrap()..];
    let activity = || {
        let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
        let request = agent.get(format!("{url}/activity")).header("x-agentmash-room", key);
        serde_json::from_str::<Value>(&request.call().unwrap().body_mut().read_to_string().unwrap()).unwrap()
    };
    // A diff is dropped while the sync process is still starting.
    let mut text = "line 20".to_owned();
    eventually("a diff reaching the server", || {
        let before = text.clone();
        text.push('!');
        session.edit(NOTES, &before, &text);
        activity()["recent_diffs"].to_string().contains("line 20!")
    });
    assert_eq!((first_process.trim().parse::<u32>().is_ok(), sync_process()), (true, first_process));

    bob.agentmash(&his, &["sync"]);
    let said = bob.session(&his, "add roles").edit(NOTES, "line 20", "second");
    assert!(said.contains("will conflict") && said.contains("alice@example.com"), "{said}");
}

/// The demo runs the hook lines that `init` writes and the git hook, through the shell.
#[test]
fn the_demo_plays_and_leaves_the_home_alone() {
    let dana = Machine::new("dana");
    assert!(dana.agentmash(&dana.home, &["demo"]).contains("will conflict"));
    assert!(!dana.home.join(".agentmash").exists());
}
