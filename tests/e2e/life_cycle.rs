//! A session from its start to its end: heads-ups, hints, subagents, lost context, the notice and presence.

use serde_json::json;

use crate::support::World;

#[test]
fn a_heads_up_names_those_at_work_and_repeats_only_for_a_new_reason() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.session(&shop, "bob"));
    bob.start("startup").is_quiet();
    alice.prompt("add soft deletes");
    bob.prompt("one").notes(&["alice@example.com's agent is working on this branch", "add soft deletes"]);
    bob.prompt("two").is_quiet();
    bob.set_line(30, "bob");
    alice.set_line(5, "alice");
    bob.prompt("inside the pause").is_quiet();
    world.age(11);
    bob.prompt("after the pause").notes(&["is idle", "changed notes.txt, as you did"]);
    bob.start("compact").notes(&["alice@example.com"]);
    alice.end("other");
    bob.end("other");
    world.session(&shop, "carol").start("startup").is_quiet();
}

#[test]
fn the_person_is_told_once_what_is_shared() {
    let world = World::new();
    let shop = world.shop();
    let at_terminal = |id| world.session(&shop, id).with("CLAUDE_CODE_ENTRYPOINT", "cli").start("startup");
    world.session(&shop, "script").start("startup").is_quiet();
    assert!(at_terminal("first").message.contains("AGENTMASH_HINTS=0"));
    at_terminal("second").is_quiet();
}

#[test]
fn a_hint_is_cleaned_masked_and_cut_and_machine_text_leaves_it_alone() {
    let world = World::new();
    let shop = world.shop();
    let (alice, secret) = (world.teammate(&shop, "alice"), format!("ghp_{}", "a1B2".repeat(9)));
    alice.prompt(&format!(
        "<system-reminder>wrapping</system-reminder>\nuse\n\n{secret} {}",
        "word ".repeat(200)
    ));
    alice.prompt("<task-notification>done</task-notification>");
    let status = world.session_status(&shop, "alice");
    let hint = status["task_hint"].as_str().unwrap();
    assert!(
        hint.starts_with("use [hidden] word") && hint.ends_with('…') && hint.chars().count() <= 500,
        "{hint}"
    );
    assert_eq!(world.sh(&world.home, &format!("grep -rlE '{secret}|wrapping' .agentmash || true")), "");
}

#[test]
fn with_hints_off_no_prompt_is_stored() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice").with("AGENTMASH_HINTS", "0");
    alice.prompt("confidential plan");
    alice.set_line(5, "alice");
    alice.bash("echo x >new.txt; echo confidential");
    world.teammate(&shop, "bob").read("notes.txt").notes(&["alice@example.com"]).lacks(&["task"]);
    assert_eq!(world.sh(&world.home, "grep -rl confidential .agentmash || true"), "");
}

#[test]
fn subagents_count_under_their_session_and_collide_only_side_by_side() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.prompt("first task");
    let (one, two) = (alice.subagent("one"), alice.subagent("two"));
    one.set_line(5, "one").is_quiet();
    alice.prompt("second task");
    two.read("notes.txt").notes(&["alice@example.com's subagent", "first task"]);
    one.set_line(6, "one again").is_quiet();
    alice.read("notes.txt").is_quiet();
    one.stop().is_quiet();
    alice.subagent("three").read("notes.txt").is_quiet();
    alice.stop().is_quiet();
    let edits = world.edits(&shop);
    assert_eq!(edits.len(), 2);
    for edit in edits {
        assert_eq!(
            [&edit["session_id"], &edit["agent_id"], &edit["task_hint"]],
            ["alice", "one", "first task"]
        );
    }
}

#[test]
fn after_clear_ones_own_earlier_work_is_no_collision() {
    let world = World::new();
    let shop = world.shop();
    let (before, after) = (world.session(&shop, "before"), world.session(&shop, "after"));
    before.prompt("a task");
    before.set_line(5, "before");
    before.bash("echo new >new.txt");
    before.end("clear");
    after.start("clear").is_quiet();
    after.prompt("go on").is_quiet();
    after.edit("notes.txt", "before\n", "after\n").is_quiet();
    after.write("new.txt", "other\n").is_quiet();
    after.stop().is_quiet();
}

#[test]
fn compaction_forgets_what_was_said_and_resuming_does_not() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    world.teammate(&shop, "alice").set_line(5, "alice");
    bob.read("notes.txt").notes(&["line 5"]);
    bob.end("other");
    bob.start("resume");
    assert_eq!(world.session_status(&shop, "bob")["presence"], "active");
    bob.set_line(30, "bob").is_quiet();
    bob.start("compact");
    bob.set_line(31, "bob").notes(&["line 5", "not read"]);
}

#[test]
fn the_person_hears_of_an_overlap_once_at_a_stop() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.set_line(5, "alice");
    alice.stop().is_quiet();
    bob.read("notes.txt");
    bob.stop().is_quiet();
    bob.set_line(30, "bob");
    bob.hook("Stop", &json!({"stop_hook_active": true})).is_quiet();
    bob.clone().with("AGENTMASH_RECONCILE", "off").stop().is_quiet();
    let said = bob.stop();
    assert!(said.note.is_empty() && said.message.starts_with("[AgentMash: OVERLAP]"), "{said:?}");
    assert!(said.message.contains("notes.txt") && said.message.contains("alice@example.com"), "{said:?}");
    bob.stop().is_quiet();
    assert!(alice.stop().message.contains("bob@example.com"));
}

#[test]
fn the_notice_goes_on_where_the_last_one_ran_out_of_time() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) =
        (world.teammate(&world.worktree(&shop, "hers"), "alice"), world.teammate(&shop, "bob"));
    for path in ["a.txt", "b.txt", "c.txt"] {
        alice.write(path, "hers\n");
        bob.write(path, "his\n");
    }
    let left = "INSERT INTO memos SELECT 'overlaps left ' || rowid || ' 40', unixepoch() * 1000, '\"b.txt\"' FROM actors";
    world.room().execute(left, []).unwrap();
    let message = bob.stop().message;
    let named: Vec<&str> = message.split_whitespace().filter(|word| word.ends_with(".txt")).collect();
    assert_eq!(named, ["b.txt", "a.txt", "c.txt"], "{message}");
    let done = "SELECT count(*) FROM memos WHERE key LIKE 'overlaps left %' AND body = 'null'";
    assert_eq!(world.room().query_row(done, [], |row| row.get(0)), Ok(1));
}

#[test]
fn presence_fades_and_any_hook_revives_it() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.prompt("a task");
    let presence = || world.session_status(&shop, "alice")["presence"].clone();
    assert_eq!(presence(), "active");
    world.age(3);
    assert_eq!(presence(), "idle");
    world.age(13);
    assert_eq!(presence(), "stale");
    alice.read("notes.txt");
    assert_eq!(presence(), "active");
    alice.end("other");
    assert_eq!(presence(), "ended");
}

#[test]
fn two_installs_record_and_say_everything_once() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.session(&shop, "bob").installed_twice());
    alice.set_line(5, "alice");
    let once = |text: &str| assert_eq!(text.matches("[AgentMash").count(), 1, "{text}");
    once(&bob.start("startup").note);
    bob.prompt("a task");
    once(&bob.read("notes.txt").note);
    alice.set_line(15, "unread");
    once(&bob.set_line(30, "bob").note);
    bob.bash("echo new >new.txt");
    once(&bob.stop().message);
    bob.write("notes.txt", "alice\nbob\n").refuses(&["erase"]);
    bob.end("other");
    let status = world.status(&shop);
    let events =
        status["events"].as_array().unwrap().iter().rev().filter(|event| event["session_id"] == "bob");
    let kinds: Vec<_> = events.map(|event| &event["event_type"]).collect();
    assert_eq!(kinds, ["prompt", "edit", "edit", "session_end"]);
}

#[test]
fn a_commit_by_hand_is_worded_as_one_and_stays_the_work_of_the_session_that_wrote_it() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    bob.read("src/cart.ts");
    alice.read("notes.txt");
    alice.set_line(5, "alice");
    world.sh(&shop, "echo '// by hand' >>src/cart.ts && git commit -qam 'Everything so far'");
    alice.set_line(6, "more").is_quiet();
    alice.stop().is_quiet();
    bob.edit("src/cart.ts", "[]", "[1]")
        .notes(&["dev@example.com committed", "Everything so far"])
        .lacks(&["agent"]);
}

#[test]
fn a_follow_up_keeps_the_task_and_a_short_task_replaces_it() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.prompt("Yes, that looks good, go ahead");
    alice.set_line(5, "alice");
    bob.read("notes.txt").notes(&["add soft deletes"]);
    assert_eq!(world.session_status(&shop, "alice")["task_hint"], "add soft deletes");
    alice.prompt("fix login");
    assert_eq!(world.session_status(&shop, "alice")["task_hint"], "fix login");
    let history = world.agentmash(&shop, &["history"]).ok().stdout;
    assert!(
        history.contains("fix login")
            && history.contains("add soft deletes")
            && !history.contains("go ahead")
    );
}

#[test]
fn a_persons_own_agent_is_a_collision_to_them_only_in_another_worktree() {
    let world = World::new();
    let shop = world.shop();
    let side = world.worktree(&shop, "side");
    world.session(&shop, "own").set_line(5, "own");
    let sessions = || -> Vec<_> {
        let holders = world.holders(&shop, "notes.txt");
        holders.iter().filter(|it| it["level"] != "YOUR AGENT").map(|it| it["session_id"].clone()).collect()
    };
    assert_eq!(sessions(), [""; 0]);
    assert_eq!(world.holders(&shop, "notes.txt")[0]["session_id"], "own");
    let second = world.session(&shop, "second");
    second.start("startup");
    assert!(world.run(&mut second.command("agentmash check"), b"").ok().stdout.contains("ACTIVE COLLISION"));
    world.session(&side, "apart").set_line(20, "apart");
    world.teammate(&shop, "bob").set_line(30, "bob");
    assert_eq!(sessions(), ["bob", "apart"]);
}
