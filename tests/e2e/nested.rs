//! Submodules and other repositories inside a checkout.

use std::path::PathBuf;

use serde_json::json;

use crate::support::World;

const NOTES: &str = "lib/notes.txt";
const REPOSITORY: &str =
    "git init -q lib && seq -f 'line %g' 9 >lib/notes.txt && git -C lib add . && git -C lib commit -qm Start";

/// The shop, and the submodule `lib` inside it.
fn with_submodule(world: &World) -> (PathBuf, PathBuf) {
    let shop = world.shop();
    world.sh(
        &world.root,
        &format!("{REPOSITORY} && cd shop && git submodule -q add ../lib lib && git commit -qm Lib"),
    );
    (shop.clone(), shop.join("lib"))
}

fn rooms(world: &World) -> String {
    world.sh(&world.home, "ls .agentmash/rooms | grep -c '[.]db$'")
}

#[test]
fn work_inside_is_protected_and_its_session_is_followed_there() {
    let world = World::new();
    let (shop, lib) = with_submodule(&world);
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.subagent("helper").edit(NOTES, "line 5", "alice");
    bob.write(NOTES, "bob\n").refuses(&["alice@example.com", "add soft deletes"]);
    assert!(!world.credits(&shop).iter().any(|credit| credit.contains("notes.txt")));

    alice.prompt("now add roles");
    assert_eq!(world.session_status(&lib, "alice")["task_hint"], "now add roles");
    alice.end("other");
    assert_eq!(world.session_status(&lib, "alice")["presence"], "ended");
    alice.start("resume");
    assert_eq!(world.session_status(&lib, "alice")["presence"], "active");
}

#[test]
fn compaction_forgets_what_was_read_inside_and_the_person_hears_of_overlaps() {
    let world = World::new();
    let (shop, _) = with_submodule(&world);
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.edit(NOTES, "line 5", "alice");
    bob.read(NOTES);
    bob.start("compact");
    bob.write(NOTES, "bob\n").refuses(&["alice@example.com"]);
    bob.write(NOTES, "bob\n");
    assert!(alice.stop().message.contains(NOTES));
}

#[test]
fn subagents_that_follow_one_another_inside_are_no_teammates() {
    let world = World::new();
    let (shop, _) = with_submodule(&world);
    let alice = world.teammate(&shop, "alice");
    let first = alice.subagent("first");
    first.edit(NOTES, "line 5", "first");
    alice.subagent("beside").write(NOTES, "beside\n").refuses(&[]);
    first.stop();
    alice.subagent("next").write(NOTES, "next\n").is_quiet();
}

#[test]
fn commands_and_handwork_inside_are_found_from_the_top() {
    for is_submodule in [true, false] {
        let world = World::new();
        let shop = if is_submodule { with_submodule(&world).0 } else { world.shop() };
        if !is_submodule {
            world.sh(&shop, REPOSITORY);
        }
        std::fs::write(world.root.join("generate.sh"), "echo made >lib/made.txt").unwrap();
        let alice = world.teammate(&shop, "alice");
        assert_eq!(rooms(&world), "1");
        world.sh(&shop, "echo hand >>lib/notes.txt");
        alice.prompt("add soft deletes");
        assert_eq!(rooms(&world), "2");
        alice.bash("sh ../generate.sh");
        alice.bash("echo named >lib/named.txt");
        assert_eq!(
            world.credits(&shop.join("lib")),
            ["nobody notes.txt", "alice made.txt", "alice named.txt"]
        );
    }
}

#[test]
fn the_outer_checkouts_settings_govern_what_sets_none() {
    let world = World::new();
    let (shop, lib) = with_submodule(&world);
    let settings = "printf 'AGENTMASH_STRICT=1\\nAGENTMASH_HINTS=0\\n' >.env; echo PORT=1 >lib/.env";
    world.sh(&shop, &format!("{settings}; git config user.email work@example.com"));
    let (inside, bob) = (world.session(&lib, "inside"), world.teammate(&shop, "bob"));
    inside.prompt("a private plan");
    inside.set_line(5, "inside");
    bob.write(NOTES, "bob\n").refuses(&["work@example.com", "agentmash ack"]).lacks(&["private"]);
    bob.write(NOTES, "bob\n").refuses(&["agentmash ack"]);

    world.sh(&shop, "echo AGENTMASH_DISABLE=1 >.env");
    world.session(&lib, "late").write("notes.txt", "late\n").is_quiet();
}

#[test]
fn check_and_mcp_answer_for_a_path_inside() {
    let world = World::new();
    let (shop, _) = with_submodule(&world);
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.edit(NOTES, "line 5", "alice");
    for path in [NOTES, "lib"] {
        let holders = world.holders(&shop, path);
        assert_eq!((&holders[0]["session_id"], &holders[0]["file_path"]), (&json!("alice"), &json!(NOTES)));
    }
    let mcp = bob.mcp();
    mcp.says(
        "forecast_paths",
        json!({"paths": [NOTES, "notes.txt"]}),
        &["alice@", NOTES, "Nobody else is in: notes.txt"],
    );
    mcp.says("has_anyone_touched", json!({"path": NOTES}), &["lib/", "alice@"]);
    mcp.says("claim_work", json!({"task": "Tidy the notes", "paths": [NOTES]}), &["lib/"]);
    alice.edit(NOTES, "line 7", "seven").notes(&["Tidy the notes"]);
    mcp.says("release_claim", json!({"paths": ["lib"]}), &["Released notes.txt"]);
    alice.mcp().says("forecast_paths", json!({"paths": [NOTES]}), &["Nobody else is in: lib/notes.txt"]);
}

#[test]
fn an_ignored_repository_gets_a_room_only_once_somebody_writes_in_it() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, &format!("mkdir -p build && cd build && {REPOSITORY} && echo patched >>lib/notes.txt"));
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.read("build/lib/notes.txt");
    alice.bash("cat build/lib/notes.txt");
    alice.bash("sh build/lib/notes.txt; echo x >>notes.txt");
    assert_eq!(rooms(&world), "1");
    alice.edit("build/lib/notes.txt", "line 5", "alice");
    bob.write("build/lib/notes.txt", "bob\n").refuses(&["alice@example.com"]);
}
