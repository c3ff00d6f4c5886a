//! Creating a room, joining one, and what a clone may do before its server is accepted.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::team;
use crate::support::machines::{eventually, link_in};
use crate::support::relay::{Mode, Relay};

const CONFIG: &str = ".claude/agentmash/config.json";

#[test]
fn the_key_stays_out_of_the_repository_and_of_all_output() {
    let (team, _server) = team();
    let (alice, link) = team.founder(&[]);
    let key = link.rsplit('/').next().unwrap();
    let config = fs::read_to_string(alice.shop.join(CONFIG)).unwrap();
    assert!(
        config.contains(&team.relay.url()) && config.contains("rm_") && !config.contains(key),
        "{config}"
    );
    let credentials = fs::metadata(alice.world.home.join(".agentmash/credentials.json")).unwrap();
    assert_eq!(credentials.permissions().mode() & 0o777, 0o600);
    for args in [
        &["status", "--json"][..],
        &["status"],
        &["doctor", "--json"],
        &["doctor"],
        &["check", "--json"],
        &["sync"],
    ] {
        let ran = alice.run(args).ok();
        assert!(!ran.stdout.contains(key) && !ran.stderr.contains(key), "{ran:?}");
    }
    assert_eq!(link_in(&alice.run(&["init", "--server", &team.relay.url()]).ok().stdout), link);
    assert_ne!(link_in(&alice.run(&["init", "--server", &team.relay.url(), "--force"]).ok().stdout), link);
}

#[test]
fn a_clone_sends_nothing_until_its_server_is_accepted_and_nothing_from_before() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&["--allow-public-key"]);
    eventually("alice's commit being sent", || alice.count("server_seq <= 0") == 0);
    let bob = team.machine("bob");
    let session = bob.world.session(&bob.shop, "bob");
    assert!(session.start("startup").message.contains("run `agentmash join`"));
    session.prompt("a private plan");
    session.write("private.txt", "x\n");
    assert_eq!(bob.check("server")["status"], "warn");
    assert!(bob.run(&["sync"]).stderr.contains("has not accepted"));
    assert!(!bob.world.kill_sync() && !team.relay.traffic().contains("bob@"));

    bob.run(&["join"]).ok();
    session.prompt("a shared plan");
    bob.sync();
    let traffic = team.relay.traffic();
    assert!(traffic.contains("a shared plan") && !traffic.contains("private"), "{traffic}");
    assert_eq!(bob.check("server")["status"], "ok");
    assert_eq!(bob.sh("git status --porcelain"), "?? private.txt");
}

#[test]
fn a_repositorys_env_file_is_not_the_persons_word_but_the_environment_is() {
    let (team, _server) = team();
    let (_alice, link) = team.founder(&[]);
    let (url, key) = link.split_once("/r/").unwrap();
    let mut bob = team.machine("bob");
    fs::write(bob.shop.join(".env"), format!("AGENTMASH_URL={url}\nAGENTMASH_ROOM={key}\n")).unwrap();
    assert_eq!(bob.run(&["sync"]).code, Some(1));
    bob.world.set("AGENTMASH_URL", url);
    bob.world.set("AGENTMASH_ROOM", key);
    bob.sync();
}

#[test]
fn a_commit_that_names_another_server_gets_no_key() {
    let (team, server) = team();
    let (alice, _) = team.founder(&[]);
    let other = Relay::to(&server);
    alice.sh(&format!("sed -i 's|{}|{}|' {CONFIG}", team.relay.url(), other.url()));
    alice.session().set_line(3, "alice");
    alice.run(&["status"]).ok();
    assert_eq!((other.connections(), alice.count("path = 'notes.txt' AND server_seq IS NULL")), (0, 1));
}

#[test]
fn a_checkout_that_does_not_name_the_server_sends_nothing() {
    let (team, _server) = team();
    let (alice, _) = team.founder(&[]);
    let side = alice.world.worktree(&alice.shop, "side");
    fs::write(side.join(CONFIG), "{}").unwrap();
    let said = alice.world.session(&side, "quiet").write("unshared.txt", "x\n");
    assert!(said.message.contains("do not name it"), "{said:?}");
    alice.sync();
    assert_eq!(alice.count("path = 'unshared.txt'"), 1);
    assert!(!team.relay.traffic().contains("unshared"));
}

#[test]
fn a_key_never_follows_a_redirect() {
    let (team, server) = team();
    let (alice, _) = team.founder(&[]);
    let other = Relay::to(&server);
    team.relay.set(Mode::Redirect(other.address));
    assert!(alice.run(&["sync"]).stderr.contains("never follows a redirect"));
    assert_eq!(other.connections(), 0);
}

#[test]
fn bad_links_are_explained_and_write_nothing() {
    let (team, _server) = team();
    let (bob, url) = (team.machine("bob"), team.relay.url());
    let unknown = format!("{url}/r/mash_0123456789abcdefghij");
    for (args, says) in [
        (&["join"][..], "hold no room key"),
        (&["join", "rm_0123"], "public name"),
        (&["join", "nonsense"], "not a join link"),
        (&["join", "mash_0123456789abcdefghij"], "--server"),
        (&["join", &unknown], "Ask an admin"),
        (&["init", "--server", "example"], "http or https"),
    ] {
        let ran = bob.run(args);
        assert!(ran.code == Some(1) && ran.stderr.contains(says), "{ran:?}");
    }
    team.relay.set(Mode::Garbage);
    assert!(bob.run(&["init", "--server", &url]).stderr.contains("does not answer like"));
    assert_eq!(bob.sh("git status --porcelain"), "");
}

#[test]
fn the_environments_proxy_is_used() {
    let (team, server) = team();
    let (mut alice, _) = team.founder(&[]);
    let proxy = Relay::to(&server);
    team.relay.set(Mode::Down);
    assert_eq!(alice.run(&["sync"]).code, Some(1));
    alice.world.set("HTTP_PROXY", proxy.url());
    alice.sync();
    assert!(proxy.traffic().contains("/api/v1/log"));
}

#[test]
fn a_new_remote_that_has_a_room_already_keeps_the_team() {
    let (team, _server) = team();
    let (alice, bob) = team.alice_and_bob();
    alice.sh("git init -q ../other; git -C ../other remote add origin git@example.invalid:new.git
        agentmash --repo ../other status; git remote set-url origin git@example.invalid:new.git; agentmash status");
    alice.session().prompt("After the move");
    alice.sync();
    bob.sync();
    assert_eq!(bob.count("kind = 'prompt' AND body LIKE '%After the move%'"), 1);
    assert!(!alice.sh("agentmash leave >&2; cat ~/.agentmash/credentials.json").contains("mash_"));
}
