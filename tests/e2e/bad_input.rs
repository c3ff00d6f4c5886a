//! Input that a hook must survive: it exits 0, says nothing wrong, and logs why.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{World, binary};

const PRE_EDIT: [&str; 4] = ["hook", "pre_edit", "--client", "claude"];

/// Runs a hook that must print nothing, and gives the log.
#[track_caller]
fn run_silently(world: &World, args: &[&str], input: &[u8]) -> String {
    let ran = world.run(world.command(binary(), &world.root).args(args), input).ok();
    assert_eq!(ran.stdout + &ran.stderr, "");
    world.log()
}

#[track_caller]
fn check(args: &[&str], input: &[u8], fault: &str) {
    let world = World::new();
    world.expects_fault(fault);
    run_silently(&world, args, input);
}

#[test]
fn bad_payloads_are_logged() {
    check(&PRE_EDIT, b"", "the input is empty");
    check(&PRE_EDIT, br#"{"session_id": "a"#, "in the middle");
    check(&PRE_EDIT, b"\xFF\xFE\x00\x80", "not a JSON object");
    check(&PRE_EDIT, b"{}", "session_id");
    check(&PRE_EDIT, br#"{"session_id": "a", "tool_name": 7}"#, "tool_name");
    let log =
        run_silently(&World::new(), &["hook", "prompt", "--client", "claude"], br#"{"session_id": "a"}"#);
    assert!(log.contains("not in a git repository"), "{log}");
}

#[test]
fn a_huge_payload_is_logged() {
    let world = World::new();
    // The input is read before the settings, so the world's longer budget does not hold yet.
    let endings = ["larger than the limit", "gave up after its budget"];
    endings.iter().for_each(|fault| world.may_race_into_fault(fault));
    let log = run_silently(&world, &PRE_EDIT, format!(r#"{{"a": "{}"}}"#, "x".repeat(50 << 20)).as_bytes());
    assert!(endings.iter().any(|fault| log.contains(fault)), "{log}");
}

#[test]
fn usage_errors_exit_0() {
    check(&["hook"], b"{}", "usage: ");
    check(&["hook", "pre_edit", "--client"], b"{}", "usage: ");
    check(&["hook", "later", "--client", "claude"], b"{}", "unknown event");
    check(&["hook", "pre_edit", "--client=Other", "--new-flag"], b"{}", "is no client id");
}

#[test]
fn input_that_never_closes_holds_nobody_up() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let bob = world.session(&shop, "bob");
    let read =
        bob.payload("PostToolUse", &json!({"tool_name": "Read", "tool_input": {"file_path": "notes.txt"}}));
    let answer = |input: &str| {
        let mut command = bob.command(&bob.entries("PostToolUse", Some("Read"))[0]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut open = child.stdin.take().unwrap();
        open.write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(answer(&read.to_string()).contains("alice@example.com"));
    assert_eq!(answer("{"), "");
    world.expects_fault("gave up after its budget");
}

#[test]
fn broken_characters_in_a_prompt_are_replaced() {
    let world = World::new();
    let shop = world.shop();
    let input = b"{\"session_id\": \"alice\", \"prompt\": \"half \\ud83d and \xFF stay\"}";
    world.run(world.command(binary(), &shop).args(["hook", "prompt", "--client", "claude"]), input).ok();
    assert_eq!(world.session_status(&shop, "alice")["task_hint"], "half \u{fffd} and \u{fffd} stay");
}

#[test]
fn odd_paths_are_followed_like_any_other() {
    let world = World::new();
    world.shop();
    let shop = world.root.join("-a \"shop's\" café");
    std::fs::rename(world.root.join("shop"), &shop).unwrap();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    let paths = ["a b/c d.txt", "it's \"so\".txt", "größe/é.txt", "-rf", ":(glob)*", "new\nline"];
    for path in paths {
        alice.write(path, &format!("by alice, {path}\n")).is_quiet();
        bob.read(path).notes(&["alice@example.com's agent created"]);
    }
    assert_eq!(world.credits(&shop), paths.map(|path| format!("alice {path}")));
    crate::lost_work::insist(&bob, "echo x >>'a b/c d.txt'; rm -- -rf");
    assert_eq!(world.credits(&shop).iter().filter(|credit| credit.starts_with("bob ")).count(), 2);
}

#[test]
fn links_lead_to_the_real_file() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "ln -s notes.txt alias.log; ln -s loop.log loop.log; mkfifo pipe; ln -s shop ../door");
    world.teammate(&shop, "alice").edit("alias.log", "line 5\n", "alice\n");
    let bob = world.teammate(&world.root.join("door"), "bob");
    bob.read("notes.txt").notes(&["line 5 of notes.txt in this tree"]);
    bob.read("loop.log").is_quiet();
    bob.read("pipe").is_quiet();
    bob.bash("rm alias.log").is_quiet();
    assert_eq!(world.credits(&shop), ["alice notes.txt"]);
}

#[test]
fn files_that_are_not_the_repositorys_are_passed_over() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "git init -q ../lib; git -C ../lib commit -q --allow-empty -m Start");
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    let before = world.credits(&shop);
    let cases = [
        ("../outside.txt", "outside"),
        ("build/out.js", "ignored"),
        ("../lib/inner.txt", "another repository"),
        (".git/note", "inside .git"),
    ];
    for (path, why) in cases {
        alice.write(path, "alice\n").is_quiet();
        bob.write(path, "bob\n").is_quiet();
        assert!(world.log().lines().last().unwrap().contains(why), "{}", world.log());
    }
    alice.bash("echo x >../lib/more.txt; git -C ../lib add .; git -C ../lib commit -qm More");
    assert_eq!(world.credits(&shop), before);
}
