//! Rules and trust, through the installed hook commands. A refused command is only ever asked about.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Said, Session, World};

pub fn write_rules(repo: &Path, rules: &Value) {
    fs::create_dir_all(repo.join(".claude/agentmash")).unwrap();
    fs::write(repo.join(".claude/agentmash/config.json"), json!({"rules": rules}).to_string()).unwrap();
}

fn trusted(rules: Value) -> (World, PathBuf) {
    let world = World::new();
    let shop = world.shop();
    write_rules(&shop, &rules);
    world.agentmash(&shop, &["trust"]).ok();
    (world, shop)
}

pub fn ask(session: &Session<'_>, command: &str) -> Said {
    session.begin("Bash", json!({"command": command})).said
}

/// The status and message of one of the doctor's checks.
pub fn diagnosis(world: &World, repo: &Path, name: &str) -> String {
    let report = world.agentmash(repo, &["doctor", "--json"]).json();
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    format!("{} {}", check["status"].as_str().unwrap(), check["message"].as_str().unwrap())
}

fn tests_first() -> Value {
    json!([{"on": "shell", "match": "^git commit", "run": "test -f .last-test-pass", "reason": "Run the tests first"}])
}

#[test]
fn a_rule_refuses_every_time_until_it_holds_even_with_a_broken_room() {
    let (world, shop) = trusted(tests_first());
    let bob = world.teammate(&shop, "bob");
    ask(&bob, "echo git commit").is_quiet();
    for _ in 0..2 {
        ask(&bob, "cd src && git commit -m x").refuses(&["Run the tests first", "rule 1"]);
    }
    let tried = world.agentmash(&shop, &["rules", "--try", "git commit"]);
    assert!(tried.code == Some(1) && tried.stdout.contains("Run the tests first"), "{tried:?}");
    world.sh(&shop, "touch .last-test-pass");
    ask(&bob, "git commit -m x").is_quiet();
    world.agentmash(&shop, &["rules", "--try", "git commit"]).ok();

    world.sh(&shop, "rm .last-test-pass; cd ~/.agentmash; mv rooms away; echo >rooms");
    ask(&bob, "git commit -m x").refuses(&["Run the tests first"]);
}

#[test]
fn trust_is_for_these_rules_in_this_repository() {
    let world = World::new();
    let (shop, ran) = (world.shop(), world.root.join("ran"));
    let rules =
        |reason| json!([{"on": "shell", "run": format!("touch {}; false", ran.display()), "reason": reason}]);
    write_rules(&shop, &rules("One"));
    let bob = world.session(&shop, "bob");
    assert!(bob.start("startup").message.contains("agentmash trust"));
    ask(&bob, "ls").is_quiet();
    assert!(world.agentmash(&shop, &["rules", "--try", "ls"]).ok().stdout.contains("was not run"));
    assert!(diagnosis(&world, &shop, "rules").starts_with("warn") && !ran.exists());

    assert!(world.agentmash(&shop, &["trust"]).ok().stdout.contains("; false"));
    assert!(diagnosis(&world, &shop, "rules").starts_with("ok"));
    world.sh(&shop, "git commit -qam Rules; git clone -q . ../clone");
    ask(&world.session(&world.worktree(&shop, "side"), "ann"), "ls").refuses(&["One"]);
    ask(&world.session(&world.root.join("clone"), "cy"), "ls").is_quiet();

    write_rules(&shop, &rules("Two"));
    ask(&bob, "ls").is_quiet();
    assert!(bob.start("resume").message.contains("have changed"));
    write_rules(&shop, &rules("One"));
    world.agentmash(&shop, &["trust", "--revoke"]).ok();
    ask(&bob, "ls").is_quiet();

    write_rules(&shop, &json!([{"on": "shell", "match": "(", "reason": "No"}]));
    assert!(world.agentmash(&shop, &["trust"]).stderr.contains("rule 1: `match`"));
    assert!(diagnosis(&world, &shop, "rules").starts_with("fail"));
}

#[test]
fn an_edit_rule_covers_ignored_files_links_commands_and_other_sessions() {
    let (world, shop) = trusted(json!([{"on": "edit", "match": "secrets/**", "reason": "Ask first"}]));
    world
        .sh(&shop, "mkdir secrets; echo >secrets/a; echo secrets >>.git/info/exclude; ln -s secrets/a alias");
    let bob = world.teammate(&shop, "bob");
    for path in ["secrets/new/b", "alias", "src/../secrets/a"] {
        bob.write(path, "x").refuses(&["Ask first"]);
    }
    ask(&bob, "cd secrets && echo x > b").refuses(&["Ask first"]);
    ask(&bob, "cat secrets/a").is_quiet();
    bob.write("src/secrets.ts", "x").is_quiet();
    world.session(&world.root, "outside").write("shop/secrets/a", "x").refuses(&["Ask first"]);
    assert!(
        world.agentmash(&shop, &["rules", "--on", "edit", "--try", "secrets/a"]).stdout.contains("refused")
    );
}

#[test]
fn a_command_gets_the_moment_once_however_many_installs_fire() {
    let (world, shop) =
        trusted(json!([{"on": "shell", "match": "^make", "run": "cat >>../seen; echo why >&2; false"}]));
    let bob = world.teammate(&shop, "bob");
    ask(&bob, "ls; make all").refuses(&["printed: \"why\""]);
    let payload = bob.payload("PreToolUse", &json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
    let mut second = bob.command("agentmash hook pre_edit --client claude --global");
    assert_eq!(world.run(&mut second, payload.to_string().as_bytes()).ok().stdout, "");

    let seen: Value = serde_json::from_slice(&fs::read(world.root.join("seen")).unwrap()).unwrap();
    let expected = json!({
        "on": "shell", "repo": shop, "command": "ls; make all", "files": [], "matched": ["make all"], "client": "claude",
        "session_id": "bob", "agent_id": null, "agent_type": null, "cwd": shop, "tool": "Bash",
    });
    assert_eq!(seen, expected);
}

#[test]
fn a_timeout_lets_the_tool_through_unless_the_rule_fails_closed() {
    // The child holds a lock, which is free again only if it was ended.
    let run = "flock ../held sleep 600 & wait";
    let (world, shop) = trusted(json!([
        {"on": "shell", "match": "^open", "run": run, "timeout_ms": 300},
        {"on": "shell", "match": "^closed", "run": run, "fail": "closed", "reason": "Be sure"},
    ]));
    let bob = world.teammate(&shop, "bob");
    ask(&bob, "open").is_quiet();
    world.expects_fault("rule 1 did not finish");
    ask(&bob, "closed").refuses(&["Be sure", "did not finish"]);
    world.sh(&shop, "flock -w 60 ../held true");
}

#[test]
fn rules_at_other_moments_speak_and_never_make_the_agent_go_on() {
    let rule = |on: &str| json!({"on": on, "run": "false", "reason": format!("Failed at {on}")});
    let (world, shop) = trusted(["session_start", "after_edit", "stop", "session_end"].map(rule).into());
    let bob = world.session(&shop, "bob");
    bob.start("startup").notes(&["Failed at session_start"]);
    bob.set_line(3, "bob").notes(&["Failed at after_edit"]);
    bob.read("notes.txt").is_quiet();
    bob.subagent("helper").stop().is_quiet();
    let stop = bob.stop();
    assert!(stop.note.is_empty() && stop.message.contains("Failed at stop"), "{stop:?}");
    bob.end("other").is_quiet();
    world.expects_fault("Failed at session_end");
    assert_eq!(world.edits(&shop).len(), 1);

    let listed = world.agentmash(&shop, &["rules", "--json"]).ok().json();
    let enforces = |id: &str| listed["rules"][1]["agents"].as_array().unwrap().contains(&json!(id));
    assert!(enforces("codex") && !enforces("crush") && listed["trust"] == "trusted", "{listed}");

    world.sh(&shop, "cd ~/.agentmash; mv rooms away; echo >rooms");
    world.expects_fault("rooms/aliases: Not a directory");
    bob.set_line(4, "bob").notes(&["Failed at after_edit"]);
}

#[test]
fn a_mistake_in_another_setting_leaves_the_rules_on() {
    let (world, shop) = trusted(tests_first());
    let bob = world.teammate(&shop, "bob");
    for mistake in ["echo AGENTMASH_WINDOW_MIN=soon >.env", "rm .env; mkdir .claude/agentmash/.env"] {
        world.sh(&shop, mistake);
        assert_ne!(world.status(&shop)["warnings"], json!([]));
        ask(&bob, "git commit -m x").refuses(&["Run the tests first"]);
        ask(&bob, "ls").is_quiet();
    }
    world.sh(&shop, "echo AGENTMASH_DISABLE=1 >.env");
    ask(&bob, "git commit -m x").is_quiet();
}

#[test]
fn a_check_that_gives_no_answer_goes_by_the_rules_fail() {
    let rule = |name: &str, run: &str, fail: &str| json!({"on": "shell", "match": format!("^{name}"), "run": run, "fail": fail});
    let (world, shop) = trusted(json!([
        rule("missing", "policy-checker --push", "open"),
        rule("plain", "./notes.txt", "open"),
        rule("crash", "kill -9 $$", "open"),
        rule("closed", "policy-checker --push", "closed"),
    ]));
    let bob = world.teammate(&shop, "bob");
    for command in ["missing", "plain", "crash"] {
        ask(&bob, command).is_quiet();
    }
    for fault in ["rule 1 could not run", "rule 2 could not run", "rule 3 was ended by a signal"] {
        world.expects_fault(fault);
    }
    ask(&bob, "closed").refuses(&["could not run", "policy-checker"]);
}

#[test]
fn a_trusted_rule_holds_whatever_is_added_beside_it() {
    let (world, shop) = trusted(tests_first());
    let bob = world.teammate(&shop, "bob");
    let new = json!({"on": "shell", "match": "^make", "run": "touch ../ran; false"});
    write_rules(&shop, &json!([new, {"on": "a slip"}, tests_first()[0]]));
    ask(&bob, "git commit -m x").refuses(&["Run the tests first", "rule 3"]);
    ask(&bob, "make").is_quiet();
    assert!(bob.start("resume").message.contains("agentmash trust"));

    write_rules(&shop, &json!([new, tests_first()[0]]));
    assert_eq!(world.agentmash(&shop, &["rules", "--try", "make; git commit"]).code, Some(1));
    let listed = world.agentmash(&shop, &["rules", "--json"]).ok().json();
    assert_eq!([&listed["rules"][0]["trusted"], &listed["rules"][1]["trusted"]], [false, true]);
    assert!(!world.root.join("ran").exists());
}

#[test]
fn rules_that_fail_closed_hold_as_last_seen_while_the_config_is_broken() {
    let rule = |name: &str, fail: &str| json!({"on": "shell", "match": format!("^{name}"), "reason": name, "fail": fail});
    let (world, shop) =
        trusted(json!([rule("kept", "closed"), rule("dropped", "closed"), rule("open", "open")]));
    let bob = world.teammate(&shop, "bob");
    let refused = || ["kept", "dropped", "open", "new"].map(|command| ask(&bob, command).refused);
    let conflict = "echo '<<<<<<< HEAD' >>.claude/agentmash/config.json";
    // Release 0.1.0 kept only what was accepted.
    world.sh(&shop, &format!("rm -r ~/.agentmash/trust/*/seen; {conflict}"));
    assert_eq!(refused(), [true, true, false, false]);

    write_rules(&shop, &json!([rule("kept", "closed"), rule("open", "open"), rule("new", "closed")]));
    assert_eq!(refused(), [true, false, true, false]);
    world.sh(&shop, conflict);
    assert_eq!(refused(), [true, false, false, false]);
    world.sh(&shop, "echo AGENTMASH_DISABLE=1 >.env");
    assert_eq!(refused(), [false; 4]);
}

/// What a hook prints for goose's call of a tool.
fn goose(world: &World, repo: &Path, event: &str, tool: &str, input: Value) -> String {
    let trigger = if event == "pre_edit" { "PreToolUse" } else { "PostToolUse" };
    let payload = json!({"event": trigger, "session_id": "g", "working_dir": repo, "tool_name": tool, "tool_input": input});
    let mut hook = world.command("sh", repo);
    hook.args(["-c", &format!("agentmash hook {event} --client goose")]);
    world.run(&mut hook, payload.to_string().as_bytes()).ok().stdout
}

#[test]
fn an_agent_that_hears_nothing_after_an_edit_gets_the_reason_by_one_refusal() {
    let (world, shop) = trusted(json!([{"on": "after_edit", "run": "false", "reason": "Format it"}]));
    fs::write(shop.join("new.txt"), "x").unwrap();
    assert_eq!(goose(&world, &shop, "post_edit", "write", json!({"path": "new.txt", "content": "x"})), "");
    let next = || goose(&world, &shop, "pre_edit", "shell", json!({"command": "ls"}));
    let held = next();
    assert!(held.contains("\"block\"") && held.contains("Format it"), "{held}");
    assert_eq!(next(), "");
}

#[test]
fn no_agent_is_told_that_a_call_which_a_rule_refused_will_pass() {
    let (world, shop) = trusted(tests_first());
    let refused = goose(&world, &shop, "pre_edit", "shell", json!({"command": "git commit"}));
    assert!(refused.contains("Run the tests first") && !refused.contains("will pass"), "{refused}");
}
