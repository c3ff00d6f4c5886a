//! Being cut off from the team.

use std::fs;

use super::{CONFIG, is_told_once, turn};
use crate::support::machines::{Fleet, Machine, eventually};
use crate::support::relay::Mode;

#[track_caller]
fn cannot_see(machine: &Machine, cause: &str) {
    let ran = machine.run(&["check", "--exit-code", "notes.txt"]);
    assert!(ran.code == Some(3) && ran.stdout.contains(cause), "{ran:?}");
    assert!(machine.world.status(&machine.shop)["unseen"].to_string().contains(cause));
}

#[test]
fn each_outage_is_told_once() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, _) = team.founder(&[]);
    let session = alice.session();
    for _ in 0..2 {
        assert_eq!(turn(&session), "");
        team.relay.set(Mode::Down);
        alice.world.kill_sync();
        is_told_once(&session, &[&team.relay.url(), "Check that the server is running"]);
        cannot_see(&alice, &team.relay.url());
        team.relay.set(Mode::Forward);
        alice.world.kill_sync();
        alice.run(&["check", "--exit-code", "notes.txt"]).ok();
    }
}

#[test]
fn a_server_that_speaks_only_protocol_1_is_told_once_and_cannot_be_joined() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, link) = team.founder(&[]);
    let session = alice.session();
    team.relay.set(Mode::Protocol1);
    alice.world.kill_sync();
    is_told_once(&session, &["only protocol 1", "agentmash serve"]);
    cannot_see(&alice, "only protocol 1");
    for command in [&["sync"][..], &["join", &link]] {
        let ran = alice.run(command);
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), ""), "{ran:?}");
        assert!(ran.stderr.contains("only protocol 1") && ran.stderr.contains("agentmash serve"), "{ran:?}");
    }
}

#[test]
fn a_dead_key_and_a_dead_token_are_told_with_their_cures() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, link) = team.founder(&[]);
    alice.run(&["secure", "any"]).ok();
    let (bob, mut cloud) = (team.member("bob", &link), team.machine("cloud"));
    let session = bob.session();
    alice.run(&["revoke", "--developer", "bob@example.com"]).ok();
    bob.world.kill_sync();
    is_told_once(&session, &["credential was revoked", "agentmash invite --for NAME"]);
    cloud.world.set("AGENTMASH_ROOM", &link);
    alice.run(&["rotate", "--grace-minutes", "0"]).ok();
    is_told_once(&cloud.world.session(&cloud.shop, "cloud"), &["is unknown", "agentmash join LINK"]);
}

#[test]
fn work_done_while_the_credentials_are_broken_is_sent_afterwards() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, bob) = team.alice_and_bob();
    let file = bob.world.home.join(".agentmash/credentials.json");
    let sound = fs::read(&file).unwrap();
    fs::write(&file, &sound[..40]).unwrap();
    is_told_once(&bob.world.session(&bob.shop, "bob"), &["credentials.json", "agentmash join"]);
    cannot_see(&bob, "credentials.json");
    fs::write(&file, sound).unwrap();
    bob.sync();
    assert_eq!(alice.world.holders(&alice.shop, "greeting.txt").len(), 1);
}

#[test]
fn an_older_branch_or_a_broken_config_stays_in_the_room_and_keeps_back_what_the_team_does() {
    for spoil in ["git checkout -q --detach HEAD~2".to_owned(), format!("echo '<<<<<<<' >{CONFIG}")] {
        let (team, _server) = Fleet::on("server.db");
        let (alice, link) = team.founder(&[]);
        let config = fs::read_to_string(alice.shop.join(CONFIG)).unwrap();
        fs::write(alice.shop.join(CONFIG), config.replacen('{', r#"{"share_hints": false,"#, 1)).unwrap();
        alice.sh("git commit -qam 'Keep prompts back' && git push -q");
        let bob = team.member("bob", &link);
        let session = bob.session();
        bob.sh(&format!("git checkout -q . && {spoil}"));
        turn(&session);
        alice.session().set_line(5, "alice");
        alice.sync();
        assert_eq!(bob.world.holders(&bob.shop, "notes.txt").len(), 1, "{spoil}");
        assert_eq!(alice.world.holders(&alice.shop, "greeting.txt").len(), 1, "{spoil}");
        assert_eq!(alice.count("body LIKE '%Tidy the%'"), 0);
    }
}

#[test]
fn a_checkout_that_finds_the_server_named_nowhere_is_told() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, _) = team.founder(&[]);
    let session = alice.session();
    alice.sh("git reset -q --hard HEAD~1 && git push -qf");
    is_told_once(&session, &["has joined the team server", "agentmash leave"]);
    cannot_see(&alice, "has joined");
}

#[test]
fn nothing_is_sent_while_the_personal_settings_cannot_be_read() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, bob) = team.alice_and_bob();
    fs::write(bob.shop.join(".claude/agentmash/.env"), b"A\0G\0E\0").unwrap();
    is_told_once(&bob.world.session(&bob.shop, "bob"), &[".env: it is not text"]);
    bob.sync();
    alice.sync();
    assert_eq!(alice.count("session = 'bob'"), 0);
}

#[test]
fn a_fresh_room_takes_the_place_of_a_deleted_one_in_the_sync_process_too() {
    let (team, _server) = Fleet::on("server.db");
    let (alice, bob) = team.alice_and_bob();
    let session = bob.session();
    fs::remove_file(bob.world.room_file()).unwrap();
    eventually("bob's work arriving", || {
        turn(&session);
        !alice.world.holders(&alice.shop, "greeting.txt").is_empty()
    });
}
