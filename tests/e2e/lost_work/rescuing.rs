//! The copies, and putting them back.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{NEW, NEW_TEXT, ask, insist, lost, shared, text, work};
use crate::support::World;

#[test]
fn every_kind_of_file_comes_back_byte_for_byte_after_a_person_wiped_it() {
    let world = World::new();
    let (shop, alice, _) = shared(&world);
    alice.bash(
        r"printf '\0\1\377' >logo.png; printf '#!/bin/sh\n' >run; chmod +x run; ln -s notes.txt link; : >empty
          mkdir -p 'a b/c'; echo deep >'a b/c/-d'; rm src/cart.ts; sed -i 's/^  /\t/' src/user.ts; echo x >x.log",
    );
    world.sh(&shop, "echo by hand >hand.txt");
    alice.prompt("look at what I wrote");
    let state = || world.sh(&shop, "git add -A && git write-tree && git reset -q");
    let before = state();
    world.sh(&shop, "git reset -q --hard && git clean -fdxq");
    assert_eq!(lost(&world, &shop).len(), 10, "{:?}", lost(&world, &shop));
    world.agentmash(&shop, &["rescue", "."]).ok();
    assert_eq!((state(), text(&shop, NEW).as_str()), (before, NEW_TEXT));
    assert_eq!(lost(&world, &shop), [""; 0]);
}

#[test]
fn handwork_that_no_survey_had_seen_is_copied_before_the_command_runs() {
    let world = World::new();
    let shop = world.shop();
    let agent = world.teammate(&shop, "alice");
    world.sh(&shop, "echo by hand >>notes.txt");
    insist(&agent, "git checkout .");
    world.agentmash(&shop.join("src"), &["rescue", "../notes.txt"]).ok();
    assert!(text(&shop, "notes.txt").ends_with("line 40\nby hand\n"));
}

#[test]
fn what_was_staged_is_not_taken_for_newer_work() {
    for is_edited_since in [false, true] {
        let world = World::new();
        let (shop, alice, bob) = shared(&world);
        alice.bash("git add notes.txt");
        alice.edit("notes.txt", "soft deletes", "softer deletes");
        let mut expected = text(&shop, "notes.txt");
        insist(&bob, "git checkout .");
        if is_edited_since {
            bob.set_line(30, "newer");
            expected = expected.replace("line 30", "newer");
        }
        world.agentmash(&shop, &["rescue", "notes.txt"]).ok();
        assert_eq!(text(&shop, "notes.txt"), expected);
    }
}

#[test]
fn a_private_file_comes_back_private() {
    let world = World::new();
    let shop = world.shop();
    world
        .sh(&shop, "echo secret >key && chmod 600 key && agentmash status && rm key && agentmash rescue key");
    assert_eq!(fs::metadata(shop.join("key")).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn work_that_comes_back_from_a_patch_keeps_its_author() {
    let world = World::new();
    let (_, alice, bob) = shared(&world);
    insist(&bob, "git diff >../saved.patch && git checkout .");
    bob.set_line(30, "committed since");
    bob.bash("git commit -qam Newer");
    bob.bash("git apply ../saved.patch");
    ask(&bob, "git reset --hard").refuses(&["notes.txt, by alice@example.com"]);
    ask(&alice, "git reset --hard").lacks(&["WORK"]);
}

#[test]
fn a_rescue_merges_with_newer_work_and_never_overwrites_it() {
    let world = World::new();
    let (shop, _, bob) = shared(&world);
    insist(&bob, "git reset --hard && git clean -fd");
    bob.set_line(30, "committed since");
    bob.bash("git commit -qam Newer");
    bob.set_line(20, "newer");
    bob.write(NEW, "another file\n");
    assert!(world.agentmash(&shop, &["rescue", "notes.txt"]).ok().stdout.contains("Merged"));
    let notes = text(&shop, "notes.txt");
    assert!(["soft deletes", "newer", "committed since"].iter().all(|line| notes.contains(line)), "{notes}");
    let clash = world.agentmash(&shop, &["rescue", NEW]);
    assert!(clash.code == Some(1) && clash.stdout.contains("src/trash.ts.rescued."), "{clash:?}");
    assert_eq!([text(&shop, NEW), text(&shop, "src/trash.ts.rescued")], ["another file\n", NEW_TEXT]);
    let unknown = world.agentmash(&shop, &["rescue", "src/cart.ts"]);
    assert!(unknown.code == Some(1) && unknown.stderr.contains("no lost work is known"), "{unknown:?}");
}

#[test]
fn two_losses_of_one_file_both_come_back_and_a_dropped_stash_does() {
    let world = World::new();
    let (shop, alice, _) = shared(&world);
    world.sh(&shop, "git checkout .");
    alice.set_line(9, "second");
    alice.bash("git stash -q && git stash drop -q");
    assert_eq!(lost(&world, &shop), ["notes.txt discarded"; 2]);
    let mcp = alice.mcp();
    mcp.says("rescue_lost_work", json!({}), &["notes.txt (", "by hand", "by that session"]);
    mcp.says("rescue_lost_work", json!({"target": "notes.txt"}), &["Put notes.txt back", "Merged"]);
    assert_eq!(world.sh(&shop, "git diff --numstat"), "2\t2\tnotes.txt");
    mcp.fails("rescue_lost_work", json!({"target": "notes.txt"}), &["no lost work"]);
    mcp.close();
}

#[test]
fn the_work_of_a_removed_worktree_or_nested_repository_is_rescued_from_the_checkout_that_is_left() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "git init -q tool && cd tool && git commit -q --allow-empty -m Start");
    let (alice, bob) =
        (world.teammate(&world.worktree(&shop, "side"), "alice"), world.teammate(&shop, "bob"));
    work(&alice);
    bob.write("tool/main.py", "print()\n");
    insist(&bob, "git worktree remove --force ../side");
    world.sh(&shop, "rm tool/main.py");
    assert_eq!(
        lost(&world, &shop),
        ["notes.txt checkout_removed", "src/trash.ts checkout_removed", "tool/main.py deleted"]
    );
    let mut alice = alice;
    alice.dir = shop.clone();
    alice.bash("ls").notes(&["removed with its checkout", "bob@example.com"]);
    world.agentmash(&shop, &["rescue", "."]).ok();
    assert_eq!([text(&shop, NEW), text(&shop, "tool/main.py")], [NEW_TEXT, "print()\n"]);
    world.sh(&shop, "rm -rf tool");
    world.agentmash(&shop, &["rescue", "tool"]).ok();
    assert_eq!(text(&shop, "tool/main.py"), "print()\n");
}

#[test]
fn a_rescue_writes_nothing_through_a_link() {
    let world = World::new();
    let (shop, alice, _) = shared(&world);
    alice.write("docs/a.md", "mine\n");
    world.sh(&shop, "rm -r docs && agentmash status && mkdir ../outside && ln -s ../outside docs");
    let id = world.agentmash(&shop, &["rescue", "--json"]).json()["lost"][0]["id"].take();
    let refused = world.agentmash(&shop, &["rescue", id.as_str().unwrap()]);
    assert!(refused.code == Some(1) && refused.stdout.contains("is now a link"), "{refused:?}");
    assert_eq!(world.sh(&world.root, "ls outside"), "");
}

fn stored_bytes(world: &World) -> u64 {
    world
        .sh(&world.home, "find .agentmash/copies/co_* -type f -exec cat {} + 2>/dev/null | wc -c")
        .parse()
        .unwrap()
}

#[test]
fn copies_are_compressed_private_bounded_and_erased_by_a_purge() {
    let world = World::new();
    let (shop, alice, _) = shared(&world);
    let objects = || world.sh(&shop, "git count-objects");
    let before = objects();
    alice.bash("yes 'a generated line' | head -c 1000000 >big.txt; head -c 3000000 /dev/zero >huge.bin");
    assert!(
        (2000..100_000).contains(&stored_bytes(&world)) && objects() == before,
        "{}",
        stored_bytes(&world)
    );
    for path in world.sh(&world.home, "find .agentmash/copies").lines() {
        assert_eq!(fs::metadata(world.home.join(path)).unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
    world.sh(&shop, "git clean -fdq");
    let listed = world.agentmash(&shop, &["rescue", "--json"]).json();
    let uncopied: Vec<_> =
        listed["lost"].as_array().unwrap().iter().filter(|it| it["id"].is_null()).collect();
    assert!(uncopied.len() == 1 && uncopied[0]["path"] == "huge.bin", "{listed:#}");
    world.agentmash(&shop, &["purge", "copies", "--yes"]).ok();
    assert_eq!(stored_bytes(&world), 0);
    // What is still uncommitted is copied again by the next look.
    assert_eq!(lost(&world, &shop), [""; 0]);
    world.sh(&shop, "git checkout .");
    assert_eq!(lost(&world, &shop), ["notes.txt discarded"]);
    world.agentmash(&shop, &["purge", "events", "--yes"]).ok();
    assert_eq!(stored_bytes(&world), 0);
}

#[test]
fn with_copies_off_no_text_is_stored_and_the_owner_is_still_told() {
    let mut world = World::new();
    world.set("AGENTMASH_COPIES", "0");
    let (shop, alice, bob) = shared(&world);
    assert_eq!(stored_bytes(&world), 0);
    insist(&bob, "git clean -fd");
    alice.bash("ls").notes(&[NEW, "No copy of it was kept"]);
    assert_eq!(world.sh(&world.home, "grep -rlF '= 30' .agentmash/copies || true"), "");
    assert!(world.agentmash(&shop, &["rescue", NEW]).stdout.contains("no copy of src/trash.ts was kept"));
}

#[test]
#[ignore = "needs faketime; run tests/run"]
fn wrong_clocks_cost_no_copy() {
    let world = World::new();
    let (shop, _, _) = shared(&world);
    world.sh(&shop, "git checkout . && agentmash status && git init -q ../new");
    let library = crate::support::tool("libfaketime.so");
    let ahead =
        format!("LD_PRELOAD={} FAKETIME=+30d DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1", library.display());
    world.sh(&shop, &format!("{ahead} agentmash status && {ahead} agentmash status --repo ../new"));
    world.sh(&shop, "git clean -fdq");
    world.agentmash(&shop, &["rescue", "notes.txt", NEW]).ok();
    assert_eq!(text(&shop, NEW), NEW_TEXT);
}
