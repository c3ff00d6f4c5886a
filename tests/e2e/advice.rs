//! What sessions in one working tree are told about each other.

use serde_json::{Value, json};

use crate::support::{Session, Team, World};

#[test]
fn a_teammates_edit_is_told_on_the_read_and_only_once() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.read("notes.txt").is_quiet();
    alice.set_line(5, "alice").is_quiet();

    let said = bob.read("notes.txt");
    said.notes(&[
        "[AgentMash: ACTIVE COLLISION]",
        "alice@example.com's agent",
        "line 5 of notes.txt",
        "add soft deletes",
    ]);
    for line in 20..30 {
        bob.set_line(line, &format!("bob {line}")).is_quiet();
    }
    bob.edit("notes.txt", "alice\n", "bob\n").notes(&["rewrites what they wrote (line 5)"]);
}

#[test]
fn a_write_from_an_old_read_is_refused_once() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    bob.read("src/cart.ts").is_quiet();
    alice.edit("src/cart.ts", "[];", "[];\nexport const total = 0;").is_quiet();

    bob.write("src/cart.ts", "export const items = [1];\n").refuses(&[
        "alice@example.com",
        "erase",
        "repeat",
    ]);
    bob.write("src/cart.ts", "export const items = [1];\n").is_quiet();
}

#[test]
fn a_write_that_no_hook_reported_is_a_stale_read() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob");
    bob.read("notes.txt").is_quiet();
    world.sh(&shop, "sed -i 's/^line 7$/by hand/' notes.txt");
    bob.set_line(30, "bob").notes(&["[AgentMash: STALE READ]", "line 7", "after you read"]).lacks(&["agent"]);
}

#[test]
fn the_level_falls_as_the_teammate_leaves_and_time_passes() {
    let world = World::new();
    let shop = world.shop();
    let [alice, bob, carol, dave] = ["alice", "bob", "carol", "dave"].map(|name| world.teammate(&shop, name));
    for reader in [&bob, &carol, &dave] {
        reader.read("notes.txt").is_quiet();
    }
    alice.set_line(5, "alice");
    // These edits never run, so that Alice stays the only holder.
    let attempt = |session: &Session| session.begin_edit("notes.txt", "line 30\n", "x\n").fail();
    attempt(&bob).notes(&["[AgentMash: ACTIVE COLLISION]", "is still working"]);
    bob.stop();
    alice.end("other");
    attempt(&carol).notes(&["[AgentMash: STALE READ]", "has finished"]);
    carol.stop();
    world.age(10);
    attempt(&dave).notes(&["[AgentMash: RECENT EDIT]", "10 min ago"]);
    dave.stop();
    let erin = world.teammate(&world.worktree(&shop, "other"), "erin").with("AGENTMASH_MENTION", "all");
    attempt(&erin).notes(&["[AgentMash: PARALLEL EDIT]", "Forecast: clean"]);
}

#[test]
fn a_neighbouring_file_is_mentioned_only_with_the_folder_scope() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").edit("src/cart.ts", "[]", "[1]");
    world.teammate(&shop, "bob").read("src/user.ts").is_quiet();
    let carol = world.teammate(&shop, "carol").with("AGENTMASH_SCOPE", "dir");
    carol.read("src/user.ts").notes(&["[AgentMash: NEARBY EDIT]", "src/cart.ts"]);
    carol.edit("src/user.ts", "true", "false").is_quiet();
    carol.read("notes.txt").is_quiet();
}

#[test]
fn unread_lines_are_news_and_undone_work_is_not() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.set_line(5, "alice");
    bob.read("notes.txt").notes(&["line 5"]);
    bob.read("notes.txt").is_quiet();
    alice.set_line(15, "more");
    bob.begin_edit("notes.txt", "line 30\n", "x\n").fail().notes(&["lines 5, 15", "after you read"]);
    alice.edit("notes.txt", "alice\n", "line 5\n");
    alice.edit("notes.txt", "more\n", "line 15\n");
    world.teammate(&shop, "carol").read("notes.txt").is_quiet();
}

#[test]
fn hold_refuses_a_stale_edit_once() {
    let world = World::new();
    let shop = world.shop();
    let bob = world.teammate(&shop, "bob").with("AGENTMASH_HOLD", "1");
    bob.read("notes.txt");
    world.teammate(&shop, "alice").set_line(5, "alice");
    bob.set_line(30, "bob").refuses(&["alice@example.com"]);
    bob.set_line(30, "bob").is_quiet();
}

#[test]
fn handwork_is_saved_from_being_erased_even_if_it_came_first() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "echo 'by hand' >>src/cart.ts");
    let dev = world.session(&shop, "dev");
    dev.start("startup").is_quiet();
    dev.write("src/cart.ts", "new\n").refuses(&["Someone", "erase"]);
}

#[test]
fn ones_own_other_session_is_a_teammate_unless_that_is_turned_off() {
    let world = World::new();
    let shop = world.shop();
    world.session(&shop, "first").set_line(5, "first");
    world.session(&shop, "second").read("notes.txt").notes(&["dev@example.com's agent"]);
    world.session(&shop, "third").with("AGENTMASH_WARN_SELF", "0").read("notes.txt").is_quiet();
}

#[test]
fn the_last_file_of_a_long_patch_is_saved_from_being_erased() {
    let team = Team::new();
    team.sh("for n in $(seq 20); do echo one >$n.txt; done; git add .; git commit -qm More");
    team.in_worktree("apart", "git merge -q ours; for n in $(seq 20); do echo other >$n.txt; done");
    let bob = team.bob();
    team.world.teammate(&team.shop, "alice").set_line(5, "five by alice");
    team.sh("AGENTMASH_DEV=carol@example.com agentmash claim new.txt -m 'Write it'");
    let sections: String = (1..=20).map(|n| format!("*** Update File: {n}.txt\n@@\n-one\n+two\n")).collect();
    let patch = format!(
        "*** Begin Patch\n{sections}*** Add File: new.txt\n+new\n*** Delete File: notes.txt\n*** End Patch"
    );
    let heredoc = json!({"command": format!("apply_patch <<'END'\n{patch}\nEND")});
    let told = bob.begin("Bash", heredoc).said;
    told.refuses(&["WORK AT RISK", "alice@example.com", "notes.txt", "CLAIMED"]);
    assert_eq!(told.note.matches("[AgentMash").count(), 1 + 8 + 1);

    let payload = json!({"agentmash": 1, "session_id": "patcher", "patch": patch});
    let line = format!("printf %s '{payload}' | agentmash hook pre_edit --client acme --dialect json");
    let answer: Value = serde_json::from_str(&team.sh(&line)).unwrap();
    assert!(answer["action"] == "deny" && answer["text"].to_string().contains("notes.txt"), "{answer}");
}

#[test]
fn an_edit_that_was_announced_and_then_made_by_another_is_reported_once() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.shop, "alice"), team.bob());
    alice.begin_edit("notes.txt", "line 5\n", "five\n");
    bob.edit("notes.txt", "line 5\n", "five\n");
    let edits = team.world.edits(&team.shop);
    assert!(edits.len() == 1 && edits[0]["developer"] == "bob@example.com", "{edits:#?}");
}
