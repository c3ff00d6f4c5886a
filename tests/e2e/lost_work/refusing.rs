//! Which commands are refused, in which words, and what lets them through.

use super::{NEW, ask, insist, shared, text, work};
use crate::support::World;

/// The command that a refusal offers instead.
fn narrower(refusal: &str) -> &str {
    refusal.split_once("own files, run `").unwrap_or_else(|| panic!("{refusal}")).1.split('`').next().unwrap()
}

#[test]
fn a_wipe_is_refused_once_though_the_work_was_read_and_again_when_there_is_new_work() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    bob.read("notes.txt");
    insist(&bob, "git reset --hard")
        .refuses(&["notes.txt, by alice@example.com's agent (working, task: \"add soft deletes\")"])
        .lacks(&[NEW]);
    alice.set_line(6, "again");
    bob.bash("git reset --hard").refuses(&["notes.txt"]);
    // Another way to the same end is no repeat, and neither is one that would cost another file.
    bob.bash("git checkout .").refuses(&["notes.txt"]);
    alice.edit("src/cart.ts", "[]", "[1]");
    insist(&bob, "git reset --hard").refuses(&["src/cart.ts"]);
    assert!(text(&shop, "notes.txt").contains("line 6\n"));
}

#[test]
fn the_narrower_command_does_the_callers_part_in_silence() {
    for (command, from) in [
        ("git reset --hard", ""),
        ("git clean -fd", "src"),
        ("rm -r src 'my [x]'", ""),
        ("git stash -u", ""),
        ("git add -A", "src"),
        ("git commit -am Tidy", ""),
    ] {
        let world = World::new();
        let (shop, _, mut bob) = shared(&world);
        bob.edit("src/cart.ts", "[]", "[1]");
        bob.write("src/it's.ts", "bob\n");
        bob.write("my [x]/a.ts", "bob\n");
        bob.bash("git mv src/user.ts src/person.ts");
        let (before, hers) = (world.sh(&shop, "git status --short"), " M notes.txt\n");
        bob.dir = shop.join(from);
        let refusal = ask(&bob, command);
        bob.bash(narrower(&refusal.note)).is_quiet();
        let after = world.sh(&shop, "git status --short") + "\n";
        assert!(
            after != before.clone() + "\n" && after.contains(hers) && after.contains("?? src/trash.ts"),
            "{refusal:?}\n{after}"
        );
    }
}

#[test]
fn a_deletion_is_spoken_of_as_one_and_refused_only_once() {
    let world = World::new();
    let (shop, alice, bob) = shared(&world);
    let bob = bob.with("AGENTMASH_HOLD", "1");
    insist(&bob, &format!("rm {NEW}")).refuses(&["would delete files", NEW]).lacks(&["edit"]);
    assert!(!shop.join(NEW).exists());
    alice.bash("rm src/cart.ts");
    ask(&bob, "git restore src").refuses(&["the deletion of src/cart.ts"]);
}

#[test]
fn a_deletion_belongs_to_whoever_made_it_last() {
    for command in ["rm src/cart.ts", "rm src/c*.ts", "mv src/cart.ts src/basket.ts", "git rm -f src/cart.ts"]
    {
        let world = World::new();
        let shop = world.shop();
        let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
        alice.bash("rm src/cart.ts");
        alice.bash("git reset --hard");
        // What Bob deletes is then not the line that HEAD has, which Alice's deletion matches.
        bob.edit("src/cart.ts", "[]", "[1]");
        assert!(!bob.bash(command).refused, "{command}");
        assert_eq!(ask(&bob, "git reset --hard").note, "", "{command}");
        ask(&alice, "git reset --hard").refuses(&["bob@example.com", "src/cart.ts"]);
    }
}

#[test]
fn handwork_and_a_finished_sessions_work_are_guarded_from_wipes_but_may_be_committed() {
    let world = World::new();
    let shop = world.shop();
    let earlier = world.teammate(&shop, "dev");
    earlier.write(NEW, "earlier\n");
    earlier.end("clear");
    let agent = world.session(&shop, "fresh");
    agent.start("clear");
    world.sh(&shop, "echo by hand >>notes.txt");
    ask(&agent, "git checkout -f").refuses(&["notes.txt, by a person or a tool that does not report"]);
    ask(&agent, "git clean -f src").refuses(&[NEW]);
    agent
        .bash("git stash -q && git stash pop -q && git switch -qc next && git add -A && git commit -qm All")
        .is_quiet();
}

#[test]
fn an_agent_that_tidies_up_after_itself_never_hears_a_word() {
    let world = World::new();
    let shop = world.shop();
    world.sh(&shop, "git switch -qc side && sed -i 's/^line 5$/side/' notes.txt && git commit -qam Side && git switch -q main");
    world.teammate(&shop, "reader").read("notes.txt");
    let agent = world.teammate(&shop, "alice");
    for command in [
        "git reset --hard",
        "git checkout . && git clean -fd",
        "git stash -u && git stash drop",
        "git stash -u; git switch -q side; git switch -q main; git stash clear",
        "rm -r src notes.txt",
        "mkdir -p build tmp && date >build/a && date >tmp/b; rm -r build tmp/* src/*.ts",
        "git add -A && git commit -qm Mine && git commit -q --amend -m Better && git reset -q --soft HEAD~1",
        "git commit -qam Mine; git merge side; git merge --abort; git reset -q --hard HEAD~1",
        "git checkout side -- notes.txt",
    ] {
        work(&agent);
        // The branch `side` is still worth a word.
        assert!(!agent.bash(command).lacks(&["WORK", "this working tree"]).refused, "{command}");
        agent.bash("git reset -q --hard && git clean -fdq").is_quiet();
        agent.prompt("and once more").lacks(&["WORK LOST"]);
        assert!(!agent.stop().message.contains("WORK LOST"));
    }
}

#[test]
fn a_teammates_file_is_found_among_hundreds_that_a_commit_takes() {
    let world = World::new();
    let (_, _alice, bob) = shared(&world);
    bob.bash("mkdir made && for at in $(seq 150); do echo $at >made/$at.txt; done");
    ask(&bob, "git add made").is_quiet();
    ask(&bob, "git add -A").refuses(&["alice@example.com", "notes.txt", NEW]);
}

#[test]
fn taking_work_is_refused_only_while_its_owner_is_active() {
    let world = World::new();
    let (shop, _, bob) = shared(&world);
    world.sh(&shop, "git branch other");
    let commands = [
        "git add -A",
        "git commit -am x",
        "git stash",
        "git switch other",
        "git checkout -b new",
        "git rebase other",
    ];
    for command in commands {
        ask(&bob, command).refuses(&["notes.txt", "alice@example.com"]);
    }
    ask(&bob, "git switch -q other").refuses(&["on branch main", "`git worktree add ../other other`"]);
    ask(&bob, "git switch main").is_quiet();
    world.age(16);
    let carol = world.teammate(&shop, "carol");
    commands.iter().for_each(|command| ask(&carol, command).is_quiet());
    ask(&carol, "git reset --hard").refuses(&["(silent"]);
}

#[test]
fn what_a_teammate_staged_is_not_committed_unasked_and_what_was_insisted_on_is() {
    let world = World::new();
    let (_, alice, bob) = shared(&world);
    alice.bash("git add notes.txt");
    bob.edit("src/cart.ts", "[]", "[1]");
    ask(&bob, "git add src/cart.ts && git commit -m Tidy")
        .refuses(&["would commit", "notes.txt"])
        .lacks(&[NEW]);
    alice.bash("git reset -q");
    insist(&bob, "git add -A");
    bob.bash("git commit -qm All").is_quiet();
}

#[test]
fn a_teammates_commit_is_not_amended_or_reset_and_ones_own_is() {
    let world = World::new();
    let (_, alice, bob) = shared(&world);
    alice.bash("git add -A && git commit -qm 'Keep deleted rows'");
    for command in
        ["git commit --amend -m x", "git reset HEAD^", "git reset --hard @~1", "git checkout -B main HEAD~"]
    {
        ask(&bob, command).refuses(&["Keep deleted rows"]);
    }
    bob.edit("src/cart.ts", "[]", "[1]");
    bob.bash("git commit -qam Tidy").is_quiet();
    bob.bash("git commit -q --amend -m Tidier").is_quiet();
    ask(&bob, "git reset --soft HEAD~2").refuses(&["Keep deleted rows"]).lacks(&["Tidier"]);
    bob.bash("git reset --soft HEAD~1").is_quiet();
}

#[test]
fn stashes_and_worktrees_belong_to_whoever_has_work_in_them() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) =
        (world.teammate(&world.worktree(&shop, "accounts"), "alice"), world.teammate(&shop, "bob"));
    work(&alice);
    for command in ["git worktree remove -f accounts", "rm -rf ../acc*", "git -C ../accounts clean -fd"] {
        ask(&bob, command).refuses(&[NEW, "alice@example.com"]);
    }
    alice.bash("git stash -qu").is_quiet();
    bob.edit("src/cart.ts", "[]", "[1]");
    bob.bash("git stash -q").is_quiet();
    ask(&bob, "git stash clear").refuses(&["stash@{1}", "notes.txt", NEW]);
    bob.bash("git stash pop -q").is_quiet();
    ask(&bob, "git stash pop").refuses(&["another worktree on branch accounts"]);
    ask(&bob, "git stash drop").refuses(&["would discard stash@{0}"]);
    alice.bash("git stash pop -q").is_quiet();
}

#[test]
fn repositories_inside_the_checkout_are_guarded_too() {
    let world = World::new();
    let shop = world.shop();
    world.sh(
        &shop,
        "git clone -q . ../library && git submodule add -q ../library lib && git commit -qm Library
         mkdir vendor && git clone -q ../library vendor/tool && git -C vendor/tool remote remove origin",
    );
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.edit("lib/notes.txt", "line 5\n", "alice\n");
    world.sh(&shop, "echo by hand >>vendor/tool/notes.txt");
    for command in [
        "git -C lib checkout .",
        "git reset --hard --recurse-submodules",
        "git submodule foreach 'git reset --hard'",
        "git submodule update --force",
        "git submodule deinit -f lib",
        "rm -rf l*",
    ] {
        ask(&bob, command).refuses(&["lib/notes.txt", "alice@example.com"]);
    }
    ask(&bob, "rm -r vendor").refuses(&["vendor/tool/notes.txt"]);
    ask(&bob, "git clean -ffd").refuses(&["vendor/tool/notes.txt"]).lacks(&["lib/"]);
    bob.bash("git reset --hard && git clean -fd && git submodule update").is_quiet();
}

#[test]
fn a_checkout_that_the_line_makes_is_not_taken_for_the_one_around_it() {
    let world = World::new();
    let (_, _, bob) = shared(&world);
    ask(&bob, "git worktree add -q .trees/x && cd .trees/x && git reset --hard main").is_quiet();
    ask(&bob, "mkdir -p tmp/demo && cd tmp/demo && git init -q && git add -A").is_quiet();
    ask(&bob, "mkdir -p tmp/demo && cd tmp/demo && git add -A").refuses(&["notes.txt"]);
    ask(&bob, "cd ../removed; git reset --hard").refuses(&["notes.txt"]);
    ask(&bob, "mv src ../old").refuses(&[NEW]);
    ask(&bob, "mv src lib").lacks(&["WORK"]);
}

#[test]
fn strict_mode_asks_for_a_reason() {
    let world = World::new();
    let (shop, _, bob) = shared(&world);
    let bob = bob.with("AGENTMASH_STRICT", "1");
    bob.bash("git reset --hard").refuses(&["Strict mode", "notes.txt"]).lacks(&["if you repeat it"]);
    let blocked = bob.bash("git reset --hard");
    let ack = blocked.note.lines().last().unwrap();
    bob.bash(&ack.replace("YOUR REASON HERE", "it is certainly fine to do this now"));
    bob.bash("git reset --hard").refuses(&["(ungrounded"]);
    assert!(text(&shop, "notes.txt").contains("soft deletes"));
    bob.bash(&ack.replace("YOUR REASON HERE", "the user says that alice's experiment is abandoned"));
    bob.bash("git reset --hard").is_quiet();
    assert!(!text(&shop, "notes.txt").contains("soft deletes"));
}

#[test]
fn subagents_side_by_side_guard_their_work_from_each_other_and_not_from_their_session() {
    let world = World::new();
    let session = world.teammate(&world.shop(), "alice");
    let (first, second) = (session.subagent("first"), session.subagent("second"));
    second.read("src/cart.ts");
    work(&first);
    ask(&second, "git stash").refuses(&["subagent"]);
    insist(&second, "git checkout .");
    first.read("src/cart.ts").notes(&["WORK LOST", "notes.txt"]);
    session.bash("git clean -fd").is_quiet();
}
