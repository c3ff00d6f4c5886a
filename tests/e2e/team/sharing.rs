//! What one machine learns of another.

use super::team;
use crate::support::machines::{Machine, eventually};

#[test]
fn an_edit_arrives_by_itself_and_is_forecast_from_its_footprint() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let (hers, his) = (alice.session(), bob.session());
    alice.sh("git switch -qc soft");
    hers.prompt("add soft deletes");
    hers.edit("src/user.ts", "active: true", "active: true, deletedAt: null").is_quiet();
    eventually("the edit arriving", || {
        bob.count("origin = 2 AND kind = 'edit' AND path = 'src/user.ts'") == 1
    });

    his.edit("src/user.ts", "return load(id)", "return fetch(id)").notes(&["PARALLEL EDIT", "clean"]);
    let said = his.edit("src/user.ts", "active: true", "active: false");
    said.notes(&["alice@example.com", "soft", "add soft deletes", "conflict", "line 2"])
        .lacks(&["deletedAt"]);

    hers.edit("src/user.ts", "active: true, deletedAt: null", "active: true");
    alice.sync();
    assert!(bob.world.holders(&bob.shop, "src/user.ts").iter().all(|holder| holder["same_tree"] == true));
}

#[test]
fn a_commit_is_seen_before_it_is_pushed_and_not_after_it_is_pulled() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.sh("sed -i 's/^line 7$/seven/' notes.txt && git commit -qam 'Spell seven'");
    eventually("the commit arriving", || !bob.world.holders(&bob.shop, "notes.txt").is_empty());
    let holder = bob.world.holders(&bob.shop, "notes.txt").remove(0);
    assert_eq!(
        (&holder["source"], &holder["task_hint"], &holder["lines"][0][0]),
        (&"room".into(), &"Spell seven".into(), &7.into())
    );
    alice.sh("git push -q");
    bob.sh("git pull -q");
    bob.session().edit("notes.txt", "seven", "SEVEN").is_quiet();
}

#[test]
fn of_a_removed_worktree_only_what_its_branch_holds_is_still_seen() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let side = alice.world.worktree(&alice.shop, "side");
    let hers = alice.world.teammate(&side, "alice");
    hers.set_line(7, "seven");
    hers.bash("git commit -qam Seven");
    hers.edit("src/user.ts", "active: true", "active: false");
    let seen_after = |script: &str| {
        alice.sh(&format!("{script} && agentmash status && agentmash sync"));
        ["notes.txt", "src/user.ts"].map(|path| bob.world.holders(&bob.shop, path).len())
    };
    assert_eq!(seen_after("true"), [1, 1]);
    assert_eq!(seen_after("git worktree remove --force ../side"), [1, 0]);
    assert_eq!(seen_after("git branch -qD side"), [0, 0]);
}

#[test]
fn ones_own_records_coming_back_are_no_teammate() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let first = alice.session();
    first.set_line(3, "three");
    first.end("clear");
    alice.sync();
    alice.world.kill_sync();
    // A room that is begun afresh gets this machine's records from the server alone.
    std::fs::remove_file(alice.world.room_file()).unwrap();
    alice.sync();
    assert_eq!((alice.count("path = 'notes.txt' AND session = 'alice'"), alice.count("origin = 2")), (1, 0));
    let said = alice.world.session(&alice.shop, "next").edit("notes.txt", "three", "THREE");
    assert!(said.note.is_empty() && !said.refused && said.message.contains("found deleted"), "{said:?}");
}

#[test]
fn a_hook_catches_up_itself_when_nothing_has_been_following() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let his = bob.session();
    bob.world.kill_sync();
    alice.session().set_line(3, "alice");
    alice.sync();
    his.set_line(3, "bob").notes(&["alice@example.com", "conflict"]);
}

#[test]
fn a_claim_asks_the_server_so_that_one_of_two_racers_learns_of_the_other() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    team.relay.set_round_trip(std::time::Duration::from_millis(200));
    let claim = |machine: &Machine| machine.run(&["claim", "src", "--task", "rework the users"]).ok().stdout;
    let (hers, his) = std::thread::scope(|scope| {
        let hers = scope.spawn(|| claim(&alice));
        let his = claim(&bob);
        (hers.join().unwrap(), his)
    });
    assert!(hers.contains("bob@example.com") || his.contains("alice@example.com"), "{hers}{his}");
    team.relay.set_round_trip(std::time::Duration::ZERO);

    bob.run(&["release"]).ok();
    bob.sync();
    bob.session().read("src/user.ts").notes(&["CLAIMED", "alice@example.com", "rework the users"]);
    assert_eq!(alice.world.status(&alice.shop)["claims"].as_array().unwrap().len(), 1);
}

#[test]
fn a_rename_reaches_a_file_that_uses_the_name_on_another_machine() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let (hers, his) = (alice.session(), bob.session());
    alice.sh("git switch -qc members");
    hers.edit("src/user.ts", "function createUser", "function createMember");
    eventually("the rename arriving", || {
        bob.count("origin = 2 AND kind = 'edit' AND path = 'src/user.ts'") == 1
    });
    let said = his.write("src/signup.ts", "import { createUser } from './user';\ncreateUser('new');\n");
    said.notes(&["PARALLEL EDIT", "alice@example.com", "createUser", "createMember"]);
}
