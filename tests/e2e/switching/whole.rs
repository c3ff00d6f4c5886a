//! `init` and `login` have both been run.

use serde_json::json;

use super::{FILES, Switcher};
use crate::support::{commit_line, set_line};

/// How often each file has the word that marks what is the person's own.
fn own_things(it: &Switcher) -> String {
    let count = r#"for file; do n=$(grep -ow mine "$file" | wc -l); [ "$n" = 0 ] || echo "$file $n"; done"#;
    it.sh(&format!("{FILES} -exec sh -c '{count}' count {{}} + | sort; cat ~/.agentmash/observe/*"))
}

fn switch(it: &Switcher, commands: [&str; 2]) {
    let own = own_things(it);
    assert!(it.fire_every_entry().len() > 30 && own.lines().count() > 15);
    for command in commands {
        it.run(&[command]).ok();
    }
    assert_eq!(it.fire_every_entry(), [""; 0]);
    assert_eq!(it.files_naming_a_script(), "");
    assert_eq!(it.sh("find . -name '*.mjs'; grep 'added by' ~/.codex/config.toml || true"), "");
    assert_eq!(own_things(it), own);
    assert_eq!(it.left(), [""; 0]);

    let doctor = it.run(&["doctor", "--json"]).ok().json();
    for (name, value) in [("label", "The shop"), ("window_min", "45"), ("room", "set")] {
        assert!(
            doctor["settings"]
                .as_array()
                .unwrap()
                .iter()
                .any(|row| row["name"] == name && row["value"] == value)
        );
    }
    let tools = it.run(&["tools", "--json"]).ok().json();
    for tool in tools["tools"].as_array().unwrap() {
        let was_never_connected = ["devin", "grok", "deepseek"].iter().any(|id| tool["id"] == *id);
        assert!(was_never_connected || tool["state"] == "connected", "{tool}");
    }
    assert!(!it.sh("git status --porcelain").contains(".env"));
    assert!(it.sh("cat .claude/settings.json").contains(r#""enabledMcpjsonServers": ["agentmash", "mine"]"#));
    assert!(it.sh("cat .claude/agents/mash-coordinator.md").contains("claim"));
    for command in commands {
        assert!(!it.run(&[command]).ok().stdout.contains("wrote"));
    }

    it.ran("mine-ran");
    it.world.session(&it.shop, "ours").installed_twice().set_line(1, "by an agent");
    it.sh(&format!("{} && git commit -qm 'By hand' notes.txt", set_line(9, "by hand")));
    assert_eq!(it.edits(), [vec!["commit notes.txt", "ours notes.txt"], vec![]]);
    assert_eq!((it.ran("node-ran").len(), it.ran("mine-ran").len()), (0, 1));
    it.world.assert_no_faults();

    // Undoing ours does not bring the Node client back.
    it.sh("agentmash uninstall; agentmash logout");
    assert_eq!((it.files_naming_a_script().as_str(), own_things(it)), ("", own));
    assert!(it.sh("cat .git/hooks/post-commit").contains("mine"));
}

#[test]
fn uninstall_alone_keeps_the_node_clients_config() {
    let it = Switcher::new();
    let config = ".claude/agentmash/config.json";
    it.sh(&format!(r#"echo '{{"label": "Theirs"}}' >{config}; agentmash uninstall"#));
    assert!(it.sh(&format!("cat {config}")).contains("Theirs"));
}

#[test]
fn init_then_login_replaces_everything() {
    switch(&Switcher::new(), ["init", "login"]);
}

#[test]
fn login_then_init_replaces_everything() {
    switch(&Switcher::new(), ["login", "init"]);
}

#[test]
fn settings_left_in_its_first_folder_are_named_and_no_key_there_can_be_committed() {
    let it = Switcher::new();
    it.sh("git mv .claude/agentmash .claude/agentmesh; git commit -qm Older");
    let refused = it.run(&["init"]);
    assert!(
        refused.code == Some(1) && refused.stderr.contains("Move the file to .claude/agentmash"),
        "{refused:?}"
    );
    assert!(it.world.status(&it.shop)["unseen"].to_string().contains("agentmesh/config.json"));
    assert_eq!(it.sh("git status --porcelain"), "");
    it.sh("mkdir -p .claude/agentmash; mv .claude/agentmesh/config.json .claude/agentmesh/.env .claude/agentmash");
    it.run(&["init"]).ok();
    assert!(!it.sh("git status --porcelain -uall").contains(".env"));
}

#[test]
fn the_checkout_and_the_developer_keep_their_identity() {
    let it = Switcher::new();
    let token =
        it.room.post("/rooms/tokens", json!({"developer": "dev on the token"})).is(201)["token"].take();
    it.room.post("/rooms/settings", json!({"token_mode": "any"})).is(200);
    let name = format!("{}|{}", it.room.url, it.room_ref);
    let entry = format!("{}: {}, ", json!(name), json!({"token": token}));
    it.sh(&format!(r#"sed -i 's#"tokens": {{#&{entry}#' ~/.agentmash/credentials.json"#));

    let id = it.world.checkout_id(&it.shop);
    it.run(&["join", "--no-open"]).ok();
    it.world.session(&it.shop, "ours").set_line(1, "ours");
    it.run(&["sync"]).ok();
    let edit = it.room.records().into_iter().find(|record| record["file_path"] == "notes.txt").unwrap();
    assert_eq!(edit["checkout_id"], id);
    assert_eq!(edit["developer"], "dev on the token");
    assert!(it.sh("cat ~/.agentmash/credentials.json").contains("amt_mine"));
    assert!(it.sh("cat .claude/agentmash/config.json").contains(it.room.key()));
}

#[test]
fn a_commit_that_it_reported_is_not_reported_again() {
    let it = Switcher::new();
    it.run(&["login"]).ok();
    it.world.status(&it.shop);
    for (line, entry) in [(1, r#""%s""#), (2, r#"{"sha": "%s", "tree": "0"}"#)] {
        it.sh(&commit_line(line, "theirs"));
        it.sh(&format!("printf '[{entry}]' $(git rev-parse HEAD) >.git/agentmash-reported.json"));
        assert!(it.edits()[0].is_empty());
    }
    it.sh("agentmash init; agentmash hook post_commit --client git; git commit -q --amend -m Reworded");
    assert!(it.edits()[0].is_empty());
    it.sh("echo more >>src/cart.ts; git commit -qm More src/cart.ts");
    assert_eq!(it.edits()[0], ["commit src/cart.ts"]);
}

#[test]
fn its_outbox_is_neither_lost_nor_doubled() {
    let it = Switcher::new();
    it.keep_in_outbox("unsent.ts", json!({"project": it.world.root.join("removed-worktree")}));
    it.room.post("/events", it.keep_in_outbox("unanswered.ts", json!({}))).is(201);
    it.keep_in_outbox("other-room.ts", json!({"room_ref": "rm_01"}));
    it.keep_in_outbox("other-repository.ts", json!({"project": it.world.root}));
    it.sh("echo '{' >~/.agentmash/outbox/cut-short.json");
    let credits = |files: &[&str]| files.iter().map(|file| format!("earlier {file}.ts")).collect::<Vec<_>>();
    let all = credits(&["other-room", "unanswered", "unsent"]);

    it.sh("agentmash init; agentmash login");
    assert_eq!(it.edits(), [all.clone(), credits(&["unanswered"])]);
    assert!(it.left()[0].starts_with("node-client-outbox: Run `agentmash join`"));
    for _ in 0..2 {
        it.run(&["join"]).ok();
        assert_eq!(it.edits(), [all.clone(), credits(&["unanswered", "unsent"])]);
    }
    assert_eq!(it.left(), [""; 0]);
    assert_eq!(it.sh("ls ~/.agentmash/outbox"), "cut-short.json\nother-repository_ts___.json");
    assert!(it.world.edits(&it.shop).iter().any(|edit| edit["task_hint"] == "Tidy up \u{fffd}"));
}
