//! `agentmash history` and `agentmash status --watch`.

use super::{Running, hostile_records, receive};
use crate::support::{Team, World};

#[test]
fn history_shows_work_blocks_by_person_path_and_time() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.prompt("Add soft deletes for users");
    alice.edit("src/user.ts", "remove(id)", "markDeleted(id)");
    alice.prompt("go on");
    alice.set_line(3, "deletes");
    world.age(180);
    let bob = world.teammate(&shop, "bob");
    bob.prompt("Describe the roles in the notes");
    bob.set_line(30, "roles");

    let check = |dir: &str, args: &[&str], expected: &[&str]| {
        let found = world.agentmash(&shop.join(dir), &[&["history", "--json"], args].concat()).ok().json();
        let blocks = found["blocks"]["items"].as_array().unwrap().iter();
        let words: Vec<_> =
            blocks.map(|it| format!("{} {}", it["session_id"].as_str().unwrap(), it["edits"])).collect();
        assert_eq!(words, expected, "{args:?}");
    };
    check(".", &[], &["bob 1", "alice 2"]);
    check(".", &["--person", "ALICE"], &["alice 2"]);
    check(".", &["--path", "src/"], &["alice 2"]);
    check("src", &["--path", "user.ts"], &["alice 2"]);
    check(".", &["--since", "1h"], &["bob 1"]);
    check(".", &["--since", "2001-02-03", "--until", "90m"], &["alice 2"]);
    check(".", &["--until", "2001-02-03T04:05Z", "--since", "2001-01-01"], &[]);

    let text = world.agentmash(&shop, &["history", "--limit", "1"]).ok().stdout;
    for part in
        ["bob@example.com  Claude Code · main · 1 edit", "\"Describe the roles", "and 1 earlier block"]
    {
        assert!(text.contains(part), "{part} in {text}");
    }
    for bad in [["--since", "soon"], ["--path", "../x"], ["--until", "3d"]] {
        assert_eq!(world.agentmash(&shop, &["history", bad[0], bad[1]]).code, Some(1));
    }
}

#[test]
fn status_watch_shows_new_work_with_conflicts_first() {
    let team = Team::new();
    let watch = Running::start(&team.world, &team.shop, &["status", "--watch"]);
    watch.printed("the last 60 min");
    team.world.teammate(&team.in_worktree("hers", ""), "alice").set_line(5, "hers");
    team.bob().set_line(5, "his");
    watch.printed("1 conflict forecast\n  notes.txt  2 teammates (alice@example.com, bob@example.com): will conflict at line 5\n\nshop");
}

#[test]
fn a_resolved_conflict_leaves_the_view() {
    let team = Team::new();
    team.world.teammate(&team.in_worktree("hers", ""), "alice").set_line(5, "hers");
    let bob = team.bob();
    bob.set_line(5, "his");
    let frame = || Running::start(&team.world, &team.shop, &["status", "--watch"]).printed("the last 60 min");
    assert!(frame().contains("1 conflict forecast"));
    let resolved = serde_json::json!({"file_path": "notes.txt", "outcome": "dismissed"});
    bob.mcp().says("mark_resolved", resolved, &["settled with alice@example.com"]);
    assert!(!frame().contains("conflict forecast"));
}

#[test]
fn a_teammates_text_cannot_drive_the_terminal() {
    let mut world = World::new();
    let shop = world.shop();
    world.status(&shop);
    receive(&world, hostile_records());
    // Without colour every escape would be dropped on the way out, and the test would prove nothing.
    world.set("CLICOLOR_FORCE", "1");
    let watched = Running::start(&world, &shop, &["status", "--watch"]).printed("Changed by more than one");
    assert!(watched.contains("1 conflict forecast"), "{watched}");
    for text in [world.agentmash(&shop, &["history"]).ok().stdout, watched] {
        assert!(text.contains("mallory") && text.contains("\u{1b}[1m"), "{text}");
        let ours = ["0", "1", "2", "1m\u{1b}[31", "32", "33"].map(|style| format!("\u{1b}[{style}m"));
        let rest = ours.iter().rev().fold(text, |text, style| text.replace(style, ""));
        assert!(!rest.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{rest:?}");
    }
}
