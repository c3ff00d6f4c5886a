//! What the owner of vanished work hears, and what the room goes on showing.

use serde_json::json;

use super::{NEW, insist, lost, shared};
use crate::support::machines::Fleet;
use crate::support::{World, tick};

#[test]
fn the_owner_hears_once_what_went_by_whom_and_how_to_get_it_back() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    insist(&bob, "git reset --hard && git clean -fd");
    assert!(alice.stop().message.contains("This session's uncommitted work in"));
    assert_eq!(alice.stop().message, "");
    let said = alice.read("src/cart.ts");
    said.notes(&[
        "notes.txt was discarded just now by bob@example.com's agent (task: \"tidy the cart\")",
        NEW,
    ]);
    alice.read("src/cart.ts").is_quiet();
    bob.read("src/cart.ts").is_quiet();
    alice.bash(said.note.split('`').nth(1).unwrap()).is_quiet();
    assert_eq!(world.sh(&shop, "git status --short"), " M notes.txt\n?? src/trash.ts");
    // The lines are hers again, whoever put them back.
    bob.bash("git reset --hard").refuses(&["alice@example.com"]);
}

#[test]
fn a_wipe_with_no_hook_is_told_at_the_very_next_one() {
    for command in
        ["git checkout .", "git stash", "git show HEAD:notes.txt >old; echo more >>old; mv old notes.txt"]
    {
        let world = World::new();
        let (shop, alice, _) = shared(&world);
        world.sh(&shop, command);
        alice
            .edit("src/cart.ts", "[]", "[1]")
            .notes(&["WORK LOST", "notes.txt", "by hand", "ask before"])
            .lacks(&[NEW]);
    }
}

#[test]
fn the_command_that_made_a_file_is_not_blamed_for_its_later_deletion() {
    let world = World::new();
    let (shop, alice, _) = shared(&world);
    let command = "echo 'export const made = 1;' >src/made.ts";
    let call = alice.begin("Bash", json!({"command": command}));
    world.sh(&shop, command);
    tick();
    // The file is last seen while the command is still running.
    world.status(&shop);
    call.finish(json!({"stdout": ""}));
    world.sh(&shop, "rm src/made.ts");
    alice.read("src/cart.ts").notes(&["WORK LOST", "src/made.ts", "by hand"]);
}

#[test]
fn work_that_is_committed_moved_back_or_only_edited_is_not_lost() {
    for command in [
        "git add -A && git commit -qm All",
        "git switch -qc topic && git add -A && git commit -qm All && git switch -q main",
        "sed -i 's/soft deletes/softer/' notes.txt && git commit -qam Better",
        "sed -i 's/soft deletes/softer/' notes.txt && sed -i 1d src/trash.ts",
        "git stash -qu && agentmash status && git stash pop -q",
        "mv src lib && mv notes.txt list.txt",
        "git mv notes.txt list.txt && git commit -qam Move",
        "git worktree add -q ../side && git worktree remove ../side",
    ] {
        let world = World::new();
        let (shop, alice, _) = shared(&world);
        world.sh(&shop, command);
        tick();
        assert!(!alice.prompt("go on with the bin").note.contains("WORK LOST"), "{command}");
        assert!(!alice.bash("ls").note.contains("WORK LOST"), "{command}");
        assert_eq!(lost(&world, &shop), [""; 0], "{command}");
    }
}

#[test]
fn a_teammates_edit_is_a_loss_only_where_it_was_blind() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    bob.edit("notes.txt", "soft deletes", "hard deletes");
    alice.bash("ls").notes(&["replaced lines that you wrote"]).lacks(&["WORK LOST"]);
    bob.write(NEW, "bob\n").refuses(&["erase"]);
    bob.write(NEW, "bob\n");
    alice.bash("ls").notes(&[NEW, "overwritten just now by bob@example.com's agent"]).lacks(&["replaced"]);
    assert_eq!(lost(&world, &shop), ["src/trash.ts overwritten"]);
}

#[test]
fn a_stash_that_its_command_is_about_to_pop_is_not_told() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    let command = json!({"command": "git stash && git pull && git stash pop"});
    bob.begin("Bash", command.clone()).said.refuses(&["would stash"]);
    let running = bob.begin("Bash", command);
    world.sh(&shop, "git stash -q");
    alice.read("src/cart.ts").is_quiet();
    running.fail();
    alice.read("src/cart.ts").notes(&["notes.txt was stashed", "bob@example.com"]);
}

#[test]
fn a_session_hears_that_its_own_stash_is_gone_unless_it_dropped_it() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    alice.bash("git stash -q").is_quiet();
    alice.read("src/cart.ts").is_quiet();
    insist(&bob, "git stash drop");
    alice
        .read("src/cart.ts")
        .notes(&["notes.txt was discarded just now by bob@example.com's agent", "rescue"]);

    alice.set_line(9, "second");
    alice.bash("git stash -q").is_quiet();
    alice.bash("git stash drop -q").is_quiet();
    alice.read("src/cart.ts").is_quiet();

    alice.set_line(9, "third");
    alice.bash("git stash -q").is_quiet();
    world.sh(&shop, "git stash clear");
    alice.read("src/cart.ts").notes(&["notes.txt was discarded just now by hand"]);
}

#[test]
fn status_and_the_server_show_only_work_that_is_there() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, bob) = team.alice_and_bob();
    super::work(&alice.session());
    let shown_on = |machine: &crate::support::machines::Machine| {
        alice.run(&["status"]).ok();
        alice.sync();
        machine.sync();
        let status = machine.run(&["status"]).ok().stdout;
        ["notes.txt", NEW].map(|path| status.contains(path))
    };
    assert_eq!(shown_on(&bob), [true, true]);
    alice.sh("git checkout .");
    assert_eq!([shown_on(&alice), shown_on(&bob)], [[false, true]; 2]);
    alice.run(&["rescue", "notes.txt"]).ok();
    assert_eq!([shown_on(&alice), shown_on(&bob)], [[true, true]; 2]);
    assert_eq!(bob.world.holders(&bob.shop, "notes.txt").len(), 1);
    assert!(!team.relay.traffic().contains("keepDays = 30"));
}
