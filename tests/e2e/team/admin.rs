//! Managing a room from the command line.

use super::privacy::is_stored;
use super::team;
use crate::support::World;
use crate::support::machines::{eventually, link_in};
use crate::support::relay::Mode;

#[test]
fn a_rotated_key_shuts_out_newcomers_and_no_member() {
    let (team, _server) = team();
    let (alice, old) = team.founder(&[]);
    let bob = team.member("bob", &old);
    let link = link_in(&alice.run(&["rotate"]).ok().stdout);
    assert!(alice.run(&["revoke"]).ok().stdout.contains("1 old key"));
    bob.session().set_line(3, "bob");
    assert!(!bob.run(&["join"]).ok().stdout.contains("mash_"));
    let carol = team.machine("carol");
    assert!(carol.run(&["join", &old]).stderr.contains("agentmash join LINK"));
    carol.run(&["join", &link]).ok();
    assert_eq!(carol.count("origin = 2 AND kind = 'edit' AND path = 'notes.txt'"), 1);
}

#[test]
fn a_committed_new_key_is_picked_up_by_a_pull() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&["--allow-public-key"]);
    // The name is taken, so this machine has only the key.
    let second = team.member("alice", &link);
    alice.run(&["rotate", "--grace-minutes", "0", "--allow-public-key"]).ok();
    alice.sh("git commit -qam 'Rotate the key' && git push -q");
    assert_eq!(second.run(&["sync"]).code, Some(1));
    second.sh("git pull -q");
    second.sync();
}

#[test]
fn a_secured_room_files_records_under_the_name_of_their_credential() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.run(&["login", "--room"]).ok();
    assert!(alice.run(&["secure", "any", "--retention-days", "30"]).ok().stdout.contains("30 days"));
    assert!(
        bob.run(&["login", "--room", "--developer", "alice@example.com"]).stderr.contains("has that name")
    );
    bob.run(&["login", "--room", "--developer", "robert"]).ok();
    bob.session().set_line(3, "bob");
    bob.sh("agentmash claim notes.txt -m Renumbering; agentmash sync");
    assert!(bob.sh("agentmash release").contains("Released notes.txt"));
    for machine in [&alice, &bob] {
        let edit = machine.world.edits(&machine.shop).pop().unwrap();
        assert_eq!((&edit["developer"], &edit["file_path"]), (&"robert".into(), &"notes.txt".into()));
    }
    assert_eq!(bob.world.status(&bob.shop)["memory_days"], 30);
    assert!(alice.run(&["revoke", "--developer", "robert"]).ok().stdout.contains("1 token"));
    assert!(alice.run(&["secure"]).ok().stdout.contains("robert  revoked"));
}

#[test]
fn api_tokens_are_made_listed_and_revoked() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let token =
        alice.run(&["token", "create", "--name", "ci", "--read-only", "--expires", "never"]).ok().stdout;
    assert!(token.starts_with("amp_") && token.lines().count() == 1, "{token}");
    let listed = alice.run(&["token", "list"]).ok().stdout;
    assert!(listed.contains("ci  read  expires never") && !listed.contains(token.trim()), "{listed}");
    alice.run(&["token", "revoke", "ci"]).ok();
    assert!(alice.run(&["token", "list", "--json"]).ok().json()["tokens"][0]["revoked_at"].is_string());
}

#[test]
fn the_rooms_setting_turns_the_overlap_notice_off_for_everyone() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.session().set_line(3, "alice");
    assert!(alice.run(&["reconcile", "off"]).ok().stdout.contains("off"));
    bob.sync();
    let his = bob.session();
    his.set_line(3, "bob");
    his.stop().is_quiet();
    alice.run(&["reconcile", "approve"]).ok();
    bob.sync();
    assert!(his.stop().message.contains("OVERLAP"));
}

#[test]
fn a_purge_reaches_every_copy_and_a_late_resend_brings_nothing_back() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    let his = bob.session();
    his.prompt("an embarrassing prompt");
    his.set_line(3, "bob");
    bob.sync();
    alice.sync();
    assert!(is_stored(&alice, "embarrassing"));
    team.relay.set(Mode::Down);
    his.set_line(9, "offline");
    bob.world.kill_sync();
    team.relay.set(Mode::Forward);

    assert!(alice.run(&["purge", "prompts"]).stderr.contains("--yes"));
    alice.run(&["purge", "prompts", "--yes"]).ok();
    team.relay.set(Mode::Down);
    his.set_line(12, "after the purge");
    team.relay.set(Mode::Forward);
    for machine in [&bob, &alice] {
        eventually("the prompt being erased", || {
            machine.sync();
            !is_stored(machine, "embarrassing")
        });
    }
    assert_eq!(alice.count("kind = 'edit' AND path = 'notes.txt'"), 3);
    alice.run(&["purge", "events", "--yes"]).ok();
    bob.sync();
    assert_eq!((alice.count("kind = 'edit'"), bob.count("kind = 'edit'")), (0, 0));
    assert!(alice.run(&["audit"]).ok().stdout.contains("purge"));
}

#[test]
fn without_a_server_a_purge_erases_the_room_on_this_machine() {
    let world = World::new();
    let shop = world.shop();
    let session = world.teammate(&shop, "alice");
    session.prompt("an embarrassing prompt");
    session.set_line(3, "alice");
    world.agentmash(&shop, &["purge", "prompts", "--yes"]).ok();
    session.set_line(9, "alice");
    assert!(!world.status(&shop).to_string().contains("embarrassing"));
    assert!(!String::from_utf8_lossy(&std::fs::read(world.room_file()).unwrap()).contains("embarrassing"));
    assert!(world.agentmash(&shop, &["rotate"]).stderr.contains("no team server"));
}

#[test]
fn a_deleted_room_says_so_and_keeps_its_audit_trail() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    assert!(alice.run(&["delete"]).stderr.contains("--yes"));
    alice.run(&["delete", "--yes"]).ok();
    assert!(bob.run(&["sync"]).stderr.contains("Start a new room"));
    assert_eq!(bob.session().set_line(3, "bob").note, "");
    assert!(alice.run(&["audit"]).ok().stdout.contains("delete"));
}

#[test]
fn a_digest_has_other_machines_and_no_key_and_keeps_nothing_beyond_the_rooms_retention() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    let bob = team.member("bob", &link);
    alice.run(&["secure", "--retention-days", "3"]).ok();
    bob.session().set_line(3, "bob");
    bob.sync();
    let shown = alice.run(&["digest", "--json", "--link"]).ok();
    let key = link.rsplit(['/', '#', '=']).next().unwrap();
    assert!(shown.stdout.contains("bob@example.com") && !shown.stdout.contains(key), "{shown:?}");
    assert!(link.starts_with(shown.json()["link"].as_str().unwrap()));

    alice.world.kill_sync();
    alice.world.age(4 * 24 * 60);
    assert_eq!(alice.run(&["digest", "--json"]).ok().json()["totals"]["edits"], 0);
}

#[test]
fn an_old_key_in_the_environment_does_not_undo_a_new_link() {
    let (team, _server) = team();
    let (alice, old) = team.founder(&[]);
    let mut bob = team.member("bob", &old);
    let (url, key) = old.split_once("/r/").unwrap();
    bob.world.set("AGENTMASH_URL", url);
    bob.world.set("AGENTMASH_ROOM", key);
    bob.run(&["join", &link_in(&alice.run(&["rotate", "--grace-minutes", "0"]).ok().stdout)]).ok();
    bob.sync();
}

#[test]
fn leaving_forgets_the_key_and_what_would_go_stale() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.session().set_line(3, "alice");
    alice.sync();
    assert_eq!(bob.world.holders(&bob.shop, "notes.txt").len(), 1);
    bob.run(&["leave"]).ok();
    assert_eq!(bob.world.holders(&bob.shop, "notes.txt").len(), 0);
    assert!(!is_stored(&bob, "mash_") && bob.run(&["sync"]).stderr.contains("no team server"));
}

#[test]
fn leaving_ends_the_credential_and_the_machine_can_come_back() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    alice.run(&["secure", "any"]).ok();
    let bob = team.member("bob", &link);
    assert!(is_stored(&bob, "amt_"));
    bob.run(&["leave"]).ok();
    assert!(!is_stored(&bob, "amt_"));
    assert!(bob.run(&["join", &link]).ok().stdout.contains("as bob@example.com"));
}

#[test]
fn a_purge_erases_a_claims_text_everywhere_and_outlasts_a_restore() {
    let (team, mut server) = team();
    let (alice, bob) = team.alice_and_bob();
    bob.run(&["claim", "src/user.ts", "--task", "Remove those laid off"]).ok();
    alice.sync();
    assert!(is_stored(&alice, "laid off"));
    server.stop();
    team.hub.sh(&team.hub.root, "mkdir backup; cp server.db* backup");
    server.resume();
    alice.run(&["purge", "prompts", "--yes"]).ok();
    server.stop();
    team.hub.sh(&team.hub.root, "rm server.db*; cp backup/* .");
    server.resume();
    for machine in [&alice, &bob] {
        eventually("the text being erased", || {
            machine.sync();
            !is_stored(machine, "laid off")
        });
    }
    assert_eq!(alice.world.status(&alice.shop)["claims"][0]["paths"][0], "src/user.ts");
}
