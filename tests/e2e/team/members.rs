//! People and their roles, from the command line.

use super::privacy::is_stored;
use super::team;
use crate::support::machines::{Machine, eventually, link_in};

fn link_from(machine: &Machine, command: &str) -> String {
    link_in(&machine.sh(&format!("agentmash {command}")))
}

/// Who `machine` takes each writer of a file for.
fn writers(machine: &Machine, path: &str) -> Vec<String> {
    let edits = machine.world.edits(&machine.shop).into_iter().filter(|edit| edit["file_path"] == path);
    edits.map(|edit| edit["developer"].as_str().unwrap().to_owned()).collect()
}

fn writes(machine: &Machine, path: &str) {
    machine.session().write(path, "x\n");
    machine.sync();
}

#[test]
fn a_second_machine_is_unverified_until_the_first_vouches_for_it() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    let second = team.machine("alice");
    let said = second.run(&["join", &link]).ok().stdout;
    assert!(said.contains("shown as unverified:alice@") && said.contains("invite --me"), "{said}");
    assert_eq!(second.check("server-credential")["status"], "warn");
    assert!(second.run(&["rotate"]).stderr.contains("takes an admin"));
    writes(&second, "before.txt");
    assert!(second.run(&["join", &link_from(&alice, "invite --me")]).ok().stdout.contains("role admin"));
    writes(&second, "after.txt");
    assert_eq!(writers(&alice, "before.txt"), ["unverified:alice@example.com"]);
    assert_eq!(writers(&alice, "after.txt"), ["alice@example.com"]);
    let listed = second.run(&["members", "--json"]).ok().json();
    assert_eq!(listed["members"][0]["machines"][1]["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_viewer_follows_the_room_and_sends_nothing() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let (vera, link) = (team.machine("vera"), link_from(&alice, "invite --role viewer --expires 2h"));
    assert!(vera.run(&["join", &link, "--allow-public-key"]).stderr.contains("only the teammates' link"));
    assert!(vera.run(&["join", &link]).ok().stdout.contains("sends nothing"));
    writes(&alice, "hers.txt");
    writes(&vera, "kept.txt");
    assert_eq!(writers(&vera, "hers.txt"), ["alice@example.com"]);
    assert!(vera.check("server")["status"] == "ok" && !team.relay.traffic().contains("kept.txt"));
}

#[test]
fn a_member_erases_their_own_records_everywhere_and_nobody_elses() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    for (machine, task) in [(&alice, "Keep this plan"), (&bob, "An embarrassing plan")] {
        let session = machine.session();
        session.prompt(task);
        session.write(&format!("{}.txt", machine.name), "x\n");
        machine.sync();
    }
    assert!(bob.run(&["purge", "events", "--yes"]).stderr.contains("--mine"));
    assert_eq!(writers(&alice, "bob.txt").len(), 1);
    bob.run(&["purge", "events", "--mine", "--yes"]).ok();
    for machine in [&alice, &bob] {
        eventually("the prompt being erased", || {
            machine.sync();
            !is_stored(machine, "embarrassing")
        });
        assert_eq!(machine.count("kind = 'edit' AND path = 'bob.txt'"), 0);
        assert_eq!(machine.count("path = 'alice.txt' AND body LIKE '%Keep this plan%'"), 1);
    }
    alice.run(&["diffs", "on"]).ok();
    assert!(bob.sh("agentmash diffs on").contains("each of your edits"));
    assert!(bob.sh("agentmash diffs off").contains("on in the room, and off for you"));
}

#[test]
fn removal_takes_a_committed_key_away_and_tells_the_person() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&["--allow-public-key"]);
    let (bob, carol) = (team.member("bob", &link), team.member("carol", &link));
    assert!(alice.sh("agentmash members remove bob@example.com").contains("no longer holds a key"));
    assert!(bob.run(&["sync"]).stderr.contains("you were removed"));
    assert_eq!(team.machine("robert").run(&["join"]).code, Some(1));
    writes(&carol, "carol.txt");
    assert_eq!(writers(&alice, "carol.txt"), ["carol@example.com"]);
    bob.run(&["leave"]).ok();
}

#[test]
fn a_restore_locks_nobody_out_without_a_way_back() {
    let (team, mut server) = team();
    let (alice, link) = team.founder(&[]);
    let invitation = link_from(&alice, "invite --for carol@example.com");
    server.stop();
    team.hub.sh(&team.hub.root, "mkdir backup; cp server.db* backup");
    server.resume();
    let (bob, carol) = (team.member("bob", &link), team.member("carol", &invitation));
    let dan = team.member("dan", &link_from(&alice, "rotate --grace-minutes 0"));
    server.stop();
    team.hub.sh(&team.hub.root, "rm server.db*; cp backup/* .");
    server.resume();

    // The backup knows Alice but not her key, and the links of Bob and Carol but not them.
    let known = [&alice, &bob, &carol];
    known.iter().for_each(|machine| drop(machine.run(&["sync"]).ok()));
    assert_eq!(alice.sh("agentmash members").matches("  machine ").count(), 3);
    assert!(dan.run(&["sync"]).stderr.contains("agentmash serve admin NAME"));
    dan.session().write("waiting.txt", "x\n");
    let operator = |args: &[&str]| {
        team.hub.agentmash(&team.hub.root, &[&["serve", "admin", "dan@example.com"], args].concat())
    };
    assert!(operator(&["--database", "typo.db"]).stderr.contains("no database"));
    assert!(operator(&["--database", "server.db", "--room", "rm_0"]).stderr.contains("(shop)"));
    let printed = operator(&["--database", "server.db"]).ok().stdout;
    dan.run(&["join", printed.split_whitespace().last().unwrap()]).ok();
    assert!(dan.sh("agentmash rotate; agentmash audit").contains("role  operator  dan@example.com"));
    assert_eq!(writers(&bob, "waiting.txt"), ["dan@example.com"]);
}
