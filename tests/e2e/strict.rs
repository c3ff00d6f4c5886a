//! Strict mode: what it blocks, and how a block is lifted.

use serde_json::json;

use crate::support::{Said, Session, World};

const REASON: &str = "alice agreed that my wording replaces hers";

/// The command that a refusal gives, with this reason in it.
fn ack(refusal: &Said, reason: &str) -> String {
    let line =
        refusal.refuses(&["Strict mode"]).note.lines().find(|line| line.starts_with("agentmash ack ack_"));
    line.unwrap().replace("YOUR REASON HERE", reason)
}

/// Alice has changed line 5 on her branch, and Bob is in strict mode on trunk.
fn team(world: &World) -> (Session<'_>, Session<'_>) {
    let shop = world.shop();
    let alice = world.teammate(&world.worktree(&shop, "feature"), "alice");
    alice.set_line(5, "alice");
    (alice, world.teammate(&shop, "bob").with("AGENTMASH_STRICT", "1"))
}

#[test]
fn a_conflict_is_blocked_until_a_good_reason_which_the_report_carries() {
    let world = World::new();
    let (alice, bob) = team(&world);
    bob.prompt("reword the shopping notes");
    bob.read("notes.txt").notes(&["PARALLEL EDIT"]);
    bob.set_line(30, "clean").is_quiet();
    let blocked = bob.set_line(5, "bob");
    blocked.refuses(&["will conflict", "naming one of: alice"]).lacks(&["if you repeat it"]);
    assert_eq!(bob.set_line(5, "bob").note.lines().last(), blocked.note.lines().last());
    for (reason, refusal) in [
        ("YOUR REASON HERE", "(placeholder"),
        ("alice is fine", "(thin"),
        ("this is certainly safe to go ahead with", "(ungrounded"),
        ("alice and feature: reword the shopping notes", "(restated"),
    ] {
        bob.bash(&ack(&blocked, reason)).is_quiet();
        bob.set_line(5, "bob").refuses(&[refusal]);
    }
    bob.bash(&ack(&blocked, REASON));
    bob.set_line(5, "bob").notes(&["will conflict"]);
    let summary = || world.edits(&bob.dir).pop().unwrap()["change_summary"].as_str().unwrap().to_owned();
    assert!(summary().ends_with(&format!(" [overrode alice@example.com: {REASON}]")), "{}", summary());
    bob.edit("src/cart.ts", "[]", "[1]").is_quiet();
    assert!(!summary().contains("overrode"));

    let sql = "UPDATE memos SET body = json_set(body, '$[#-1].first_used', 0) WHERE key = 'acks bob'";
    world.room().execute(sql, []).unwrap();
    bob.edit("notes.txt", "bob\n", "bob again\n").refuses(&["(expired"]);

    alice.set_line(6, "alice again");
    bob.bash(&ack(&bob.set_line(6, "bob"), REASON));
    bob.set_line(6, "bob").refuses(&["(recycled"]);
}

#[test]
fn the_acknowledgement_needs_no_room_and_no_binary_in_the_shell() {
    let world = World::new();
    let (_, bob) = team(&world);
    let write = "sed -i 's/^line 5$/bob/' notes.txt";
    let command = ack(&bob.bash(write), REASON);
    let call = bob.begin("Bash", json!({"command": command}));
    // No folder can be made under a file, even by root.
    let no_room = format!("AGENTMASH_HOME=\"$PWD/notes.txt\" {}", command.trim_end_matches(" || true"));
    assert!(world.sh(&bob.dir, &no_room).contains("cannot write the room"));
    assert_eq!(world.sh(&bob.dir, &format!("PATH=; {command}")), "");
    call.finish(json!({"stdout": ""}));

    bob.bash(write).notes(&["PARALLEL EDIT"]);
    assert!(
        world.edits(&bob.dir).pop().unwrap()["change_summary"].as_str().unwrap().contains("[overrode alice")
    );
}

#[test]
#[ignore = "needs a mount namespace; tests/run checks for one"]
fn mounted_read_only_home_and_git_folder_still_let_a_shell_acknowledge() {
    let world = World::new();
    let (_, bob) = team(&world);
    let command = ack(&bob.set_line(5, "bob"), REASON);
    let sandbox = r#"for folder in "$HOME" .git; do
        mount --bind "$folder" "$folder"; mount -o remount,bind,ro "$folder"
        if touch "$folder/probe"; then exit 1; fi
    done"#;
    let run_sandboxed = || {
        let script = format!("{sandbox}\n{command}");
        world.run(world.command("unshare", &bob.dir).args(["-rm", "sh", "-ec", &script]), b"").ok().stdout
    };

    assert!(run_sandboxed().contains("cannot write the room"));
    bob.set_line(5, "bob").refuses(&["Strict mode"]);

    let call = bob.begin("Bash", json!({"command": command}));
    call.finish(json!({"stdout": run_sandboxed()}));
    bob.set_line(5, "bob").notes(&["will conflict"]);
    assert!(world.edits(&bob.dir).pop().unwrap()["change_summary"].as_str().unwrap().contains(REASON));
}

#[test]
fn the_command_alone_serves_where_no_hook_sees_the_shell() {
    let world = World::new();
    let (_, bob) = team(&world);
    assert!(world.sh(&bob.dir, "agentmash ack ack_0 some reason").starts_with("No blocked edit"));
    assert!(world.sh(&bob.dir, &ack(&bob.set_line(5, "bob"), REASON)).starts_with("Noted"));
    bob.set_line(5, "bob").notes(&["conflict"]);
}

#[test]
fn in_one_tree_only_unread_work_blocks_and_authorless_work_only_if_erased() {
    let world = World::new();
    let shop = world.shop();
    std::fs::write(shop.join(".claude/agentmash/config.json"), r#"{"strict": true}"#).unwrap();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.set_line(5, "alice");
    bob.set_line(30, "bob").refuses(&["Strict mode", "You have not read that change"]);
    bob.read("notes.txt");
    assert!(!bob.set_line(30, "bob").refused);

    bob.read("src/user.ts");
    world.sh(&shop, "echo '// by hand' >>src/user.ts");
    bob.edit("src/user.ts", "true", "false").notes(&["STALE READ"]);
    bob.write("src/user.ts", "\n").refuses(&["erase", "Strict mode"]);
    bob.bash(&ack(&bob.write("src/user.ts", "\n"), "the user asked for this file to be emptied"));
    bob.write("src/user.ts", "\n").notes(&["erase"]);
}

#[test]
fn work_that_nobody_reported_blocks_under_a_token_that_holds_still() {
    for finish in [
        "touch -t 203701010000 notes.txt",
        "git commit -qam Change && cd ../shop && git worktree remove ../quiet",
    ] {
        let world = World::new();
        let shop = world.shop();
        let script = format!("export AGENTMASH_DISABLE=1; sed -i 's/^line 5$/theirs/' notes.txt && {finish}");
        world.sh(&world.worktree(&shop, "quiet"), &script);
        let bob = world.session(&shop, "bob").with("AGENTMASH_STRICT", "1");
        bob.bash(&ack(&bob.set_line(5, "bob"), "the branch quiet has been abandoned"));
        bob.set_line(5, "bob").notes(&["will conflict"]);
    }
}
