//! A server that is down, hung, wrong or restored delays records, and loses none.

use super::team;
use crate::support::Postgres;
use crate::support::machines::{Fleet, Machine, eventually};
use crate::support::relay::Mode;

const EDITS: &str = "kind = 'edit' AND path LIKE 'burst/%'";

#[test]
fn hooks_and_commits_carry_on_and_the_room_is_unknown() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let session = alice.session();
    for (round, mode) in (1..).zip([Mode::Down, Mode::Hung, Mode::Garbage, Mode::ErrorPage]) {
        alice.sync();
        alice.world.kill_sync();
        team.relay.set(mode);
        let said = session.write(&format!("burst/{round}.txt"), "x\n");
        assert!(said.note.is_empty() && said.message.contains("is unknown"), "{said:?}");
        let failure: Option<String> = alice
            .world
            .room()
            .query_row("SELECT value ->> '$.failure.message' FROM meta WHERE key = 'sync'", [], |row| {
                row.get(0)
            })
            .unwrap();
        assert!(failure.is_some(), "{mode:?}");
        let commit = alice
            .world
            .run(alice.world.command("sh", &alice.shop).args(["-c", "git add . && git commit -qm More"]), b"")
            .ok();
        assert_eq!((commit.stdout.as_str(), commit.stderr.as_str()), ("", ""));

        let (status, check) =
            (alice.world.status(&alice.shop), alice.run(&["check", "notes.txt"]).ok().stdout);
        assert!(
            status["sync"]["current"] == false && status["sync"]["unsent"].as_u64() > Some(0),
            "{status}"
        );
        assert!(
            check.contains("unknown") && !check.contains("nobody else") && !check.contains('\u{1b}'),
            "{check}"
        );
        team.relay.set(Mode::Forward);
    }
    team.relay.set(Mode::Down);
    assert_eq!(alice.check("server")["status"], "fail");
    team.relay.set(Mode::Forward);
    eventually("the backlog being sent", || alice.count("server_seq <= 0") == 0);
    bob.sync();
    assert_eq!(bob.count(EDITS), 8);
}

#[test]
fn after_one_failure_no_edit_waits_for_the_server() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let session = alice.session();
    alice.world.kill_sync();
    // With its lock held here, no sync process starts, so every connection is a hook's own.
    let locks = std::fs::read_dir(alice.world.home.join(".agentmash/run"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let lock = std::fs::File::open(
        locks.into_iter().find(|path| path.to_string_lossy().ends_with("-sync.lock")).unwrap(),
    )
    .unwrap();
    lock.lock_shared().unwrap();
    team.relay.set(Mode::Hung);
    let before = team.relay.connections();
    (1..4).for_each(|line| assert_eq!(session.set_line(line, "alice").note, ""));
    assert_eq!(team.relay.connections() - before, 1);
}

#[test]
fn a_record_that_the_server_refuses_does_not_block_those_behind_it() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    team.relay.set(Mode::Down);
    let session = alice.session();
    (1..=4).for_each(|n| assert_eq!(session.write(&format!("burst/{n}.txt"), "x\n").note, ""));
    alice.world.kill_sync();
    let spoil = "UPDATE records SET body = json_set(body, '$.file_path', '../out') WHERE path = 'burst/1.txt';
                 UPDATE records SET body = json_set(body, '$.padding', hex(zeroblob(600000))) WHERE path = 'burst/2.txt'";
    alice.world.room().execute_batch(spoil).unwrap();
    team.relay.set(Mode::Forward);
    assert!(alice.run(&["sync"]).ok().stdout.contains("refused"));
    bob.sync();
    assert_eq!((bob.count(EDITS), alice.count("server_seq = 0")), (2, 0));
    assert_eq!(alice.check("server-refusals")["status"], "warn");
}

/// Writes a burst of edits with `interrupt` between them, then checks that Bob has each exactly once.
fn burst(team: &Fleet, mut interrupt: impl FnMut(u32, &Machine, &Machine)) {
    const FILES: u32 = 12;
    let (alice, bob) = team.alice_and_bob();
    team.relay.set_round_trip(std::time::Duration::from_millis(60));
    let (hers, his) = (alice.session(), bob.session());
    for n in 0..FILES {
        assert_eq!(hers.write(&format!("burst/{n}.txt"), "x\n").note, "");
        interrupt(n, &alice, &bob);
    }
    hers.read("notes.txt");
    his.read("notes.txt");
    eventually("every edit arriving", || bob.count(EDITS) >= FILES);
    let carol = team.member("carol", &crate::support::machines::link_in(&bob.run(&["join"]).ok().stdout));
    for machine in [&alice, &bob, &carol] {
        let paths = format!("{EDITS} AND seq IN (SELECT min(seq) FROM records GROUP BY path)");
        assert_eq!((machine.count(EDITS), machine.count(&paths)), (FILES, FILES), "{}", machine.name);
    }
}

#[test]
fn killing_the_sync_process_loses_and_doubles_nothing() {
    let (team, _server) = team();
    let mut kills = 0;
    burst(&team, |n, alice, bob| {
        kills += u32::from(if n % 3 == 0 { bob.world.kill_sync() } else { alice.world.kill_sync() })
    });
    assert!(kills >= 4, "{kills}");
}

#[test]
fn killing_the_server_loses_and_doubles_nothing() {
    let (team, mut server) = team();
    burst(&team, |n, _, _| {
        if n % 4 == 1 {
            server.kill();
            server.resume();
        }
    });
}

#[test]
#[ignore = "needs PostgreSQL; run tests/run"]
fn killing_the_database_loses_and_doubles_nothing_on_postgres() {
    let mut postgres = Postgres::start();
    let (team, _server) = Fleet::on(&postgres.url());
    burst(&team, |n, _, _| match n {
        3 => postgres.kill(),
        6 => postgres.resume(),
        _ => (),
    });
}

#[test]
fn a_restored_server_gets_back_what_it_lost() {
    let (team, mut server) = team();
    let (alice, bob) = team.alice_and_bob();
    let (hers, his) = (alice.session(), bob.session());
    hers.write("burst/before.txt", "x\n");
    alice.sync();
    let backup = team.hub.root.join("backup.db");
    rusqlite::Connection::open(team.database()).unwrap().execute("VACUUM INTO ?", [backup.to_str()]).unwrap();
    hers.write("burst/lost.txt", "x\n");
    alice.sync();
    bob.sync();

    server.kill();
    alice.world.kill_sync();
    for suffix in ["-wal", "-shm"] {
        let _ = std::fs::remove_file(format!("{}{suffix}", team.database()));
    }
    std::fs::copy(backup, team.database()).unwrap();
    server.resume();
    // The restored log grows past Alice's cursor before she looks again.
    (0..4).for_each(|n| drop(his.write(&format!("burst/after-{n}.txt"), "x\n")));
    bob.sync();
    alice.sync();
    let carol = team.member("carol", &crate::support::machines::link_in(&bob.run(&["join"]).ok().stdout));
    assert_eq!((alice.count(EDITS), carol.count(EDITS)), (6, 6));
}

#[test]
#[ignore = "needs faketime; run tests/run"]
fn wrong_clocks_do_not_change_how_long_ago_work_was_done() {
    let (team, _server) = team();
    let (_, link) = team.founder(&[]);
    let skewed = |name: &str, offset: &str| {
        let mut machine = team.machine(name);
        machine.world.set("LD_PRELOAD", crate::support::tool("libfaketime.so"));
        machine.world.set("FAKETIME", offset);
        machine.world.set("DONT_FAKE_MONOTONIC", "1");
        machine.run(&["join", &link]).ok();
        machine
    };
    let (slow, fast) = (skewed("slow", "-3h"), skewed("fast", "+9d"));
    slow.session().set_line(3, "slow");
    slow.sync();
    fast.session()
        .set_line(3, "fast")
        .notes(&["slow@example.com", "is still working", "conflict"])
        .lacks(&["hours", "days"]);
}
