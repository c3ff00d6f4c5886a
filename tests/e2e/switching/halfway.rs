//! The Node client still runs somewhere: on this machine or at a teammate's.

use std::net::TcpListener;

use serde_json::json;

use super::{Switcher, event};
use crate::support::Session;

/// A session that runs our user-level entries, and none of the repository's.
fn personal_session<'a>(it: &'a Switcher, id: &str) -> Session<'a> {
    let mut session = it.world.session(&it.world.home, id);
    session.dir = it.shop.clone();
    session
}

#[test]
fn doctor_names_what_is_left_until_nothing_is() {
    let it = Switcher::new();
    let (repository, user, shim) = (
        "node-client-repository: Run `agentmash init`, and commit what it changes.",
        "node-client-user: Run `agentmash login`.",
        "git-hook-node-shim: ",
    );
    let check = |expected: &[&str]| {
        let left = it.left();
        let fits = |(left, expected): (&String, &&str)| left.starts_with(expected);
        assert!(left.len() == expected.len() && left.iter().zip(expected).all(fits), "{left:?}");
    };
    check(&[repository, user, shim]);
    it.run(&["login", "--skip", "junie"]).ok();
    check(&[repository, user, shim]);
    it.run(&["login"]).ok();
    check(&[repository, shim]);
    it.run(&["init", "--tools", "claude"]).ok();
    check(&[repository]);
    it.run(&["init"]).ok();
    check(&[]);
}

#[test]
fn scripts_stay_while_they_are_named_or_hold_changes() {
    let it = Switcher::new();
    it.sh(r#"echo 'node .claude/agentmash/stop.mjs' >wrapper.sh; echo '# changed' >>.claude/agentmash/lib.mjs
        sed -i 's#echo mine#make \&\& node ~/.agentmash/hooks/stop.mjs#' ~/.claude/settings.json; agentmash login"#);
    assert!(it.run(&["init"]).ok().stdout.contains("still named in wrapper.sh"));
    assert_eq!(it.sh("ls .claude/agentmash/*.mjs | wc -l"), "13");
    it.sh("rm wrapper.sh; agentmash init");
    assert_eq!(it.sh("find . -name '*.mjs'"), "./.claude/agentmash/lib.mjs");
    let left = it.left();
    assert!(
        left[0].starts_with("node-client-scripts") && left[1].starts_with("node-client-wrappers"),
        "{left:?}"
    );
    assert!(it.sh("cat ~/.claude/settings.json").contains("make && node"));
}

#[test]
fn what_both_clients_saw_before_joining_is_in_each_room_once() {
    let it = Switcher::new();
    it.run(&["login"]).ok();
    personal_session(&it, "both").set_line(1, "seen by both");
    it.room.post("/events", event("both", "Edit", "notes.txt")).is(201);
    assert_eq!(it.edits(), [["both notes.txt"]; 2]);
    it.run(&["join"]).ok();
    assert_eq!(it.edits(), [["both notes.txt"]; 2]);
}

#[test]
fn a_teammate_who_still_uses_it_sees_us_and_is_seen() {
    let it = Switcher::new();
    it.run(&["join"]).ok();
    let mut theirs = event("theirs", "Edit", "notes.txt");
    (theirs["developer"], theirs["git_branch"]) = (json!("carol@example.com"), json!("carols"));
    it.room.post("/events", theirs).is(201);
    it.run(&["sync"]).ok();
    it.world.session(&it.shop, "ours").set_line(1, "ours").notes(&["PARALLEL EDIT", "carol@example.com"]);
    it.run(&["sync"]).ok();
    let seen = it.room.get("/check?file_path=notes.txt&developer=carol@example.com").is(200);
    assert_eq!(seen["holders"][0]["developer"], "dev@example.com");
}

#[test]
fn a_room_moves_from_the_hosted_service_without_contacting_it() {
    let mut it = Switcher::new();
    // Any request over TLS would arrive here, and nowhere else.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    it.world.set("ALL_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    it.world.set("NO_PROXY", "127.0.0.1");
    it.sh(&format!("sed -i 's#{}#https://agentmash.dev#' .claude/agentmash/config.json", it.room.url));
    it.keep_in_outbox("hosted.ts", json!({"url": "https://agentmash.dev"}));

    it.sh("agentmash init; agentmash login");
    assert!(it.world.session(&it.shop, "ours").start("startup").message.contains("hosted service"));
    assert!(it.run(&["doctor"]).stdout.contains("`agentmash init --server URL` with a server of your own"));
    it.run(&["init", "--server", &it.room.url]).ok();
    assert_eq!((it.edits()[0].clone(), it.left()), (vec!["earlier hosted.ts".to_owned()], vec![]));
    assert!(!it.run(&["doctor"]).stdout.contains("agentmash.dev") && proxy.accept().is_err());
}
