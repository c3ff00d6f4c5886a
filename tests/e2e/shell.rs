//! Shell commands: who is credited with what they change, what raises no alarm, and advice before they run.

use std::path::PathBuf;

use serde_json::json;

use crate::support::{World, tick};

/// A command that writes without naming a path, as a generator or a formatter does.
fn opaque(world: &World, script: &str) -> String {
    std::fs::write(world.root.join("tool.sh"), script).unwrap();
    format!("sh {}", world.root.join("tool.sh").display())
}

/// The shop, with a branch `side` that changed line 35 and an upstream that changed line 38.
fn shop_with_history(world: &World) -> PathBuf {
    let shop = world.shop();
    world.sh(
        &shop,
        "git clone -q . ../seed && cd ../seed && git checkout -qb side
         export GIT_AUTHOR_DATE=2020-01-01T00:00:00Z GIT_COMMITTER_DATE=2020-01-01T00:00:00Z
         sed -i 's/^line 35$/side/' notes.txt && git commit -qam Side && git checkout -q main
         sed -i 's/^line 38$/upstream/' notes.txt && git commit -qam Upstream
         cd ../shop && git fetch -q ../seed side:side",
    );
    shop
}

#[test]
fn changed_new_and_deleted_files_are_credited_even_if_the_command_fails() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.bash(&opaque(
        &world,
        "echo x >>notes.txt; mkdir gen build; echo y >gen/new.ts; echo z >build/out; rm src/cart.ts; exit 1",
    ));
    let mut credits = world.credits(&shop);
    credits.sort();
    assert_eq!(credits, ["alice gen/new.ts", "alice notes.txt", "alice src/cart.ts"]);
    alice.set_line(1, "alice").is_quiet();
    let bob = world.teammate(&shop, "bob");
    bob.read("gen/new.ts").notes(&["alice@example.com's agent created"]);
    bob.write("src/cart.ts", "back\n").notes(&["alice@example.com's agent deleted"]);
}

#[test]
fn of_overlapping_commands_only_one_that_names_the_file_is_credited() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    let tests = alice.begin("Bash", json!({"command": "npm test"}));
    bob.bash("sed -i 's/^line 5$/bob/' notes.txt");
    bob.bash(&opaque(&world, "echo x >>src/cart.ts"));
    tests.finish(json!({}));
    assert_eq!(world.credits(&shop), ["bob notes.txt", "nobody src/cart.ts"]);
}

#[test]
fn handwork_is_found_at_a_prompt_and_no_later_command_gets_it() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    world.sh(&shop, "echo x >>notes.txt");
    alice.prompt("a task");
    let found: u32 = world
        .room()
        .query_row("SELECT count(*) FROM records WHERE path = 'notes.txt'", [], |row| row.get(0))
        .unwrap();
    assert_eq!(found, 1);
    world.sh(&shop, "echo x >>src/cart.ts");
    alice.bash(&opaque(&world, "true"));
    assert_eq!(world.credits(&shop), ["nobody notes.txt", "nobody src/cart.ts"]);
}

#[test]
fn handwork_after_a_denied_command_is_not_that_commands() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.read("notes.txt");
    alice.begin("Bash", json!({"command": "sed -i s/a/b/ notes.txt"})).said.is_quiet();
    world.sh(&shop, "sed -i 's/^line 7$/by hand/' notes.txt");
    tick();
    alice.prompt("I did it myself");
    assert_eq!(world.credits(&shop), ["nobody notes.txt"]);
    alice.set_line(30, "alice").notes(&["STALE READ", "line 7"]);
}

#[test]
fn a_command_that_writes_and_commits_counts_and_is_not_held_against_its_session() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.read("notes.txt");
    bob.read("notes.txt");
    alice.bash("sed -i 's/^line 5$/alice/' notes.txt && git commit -qam 'Change it'").is_quiet();
    let mut credits = world.credits(&shop);
    credits.sort();
    assert_eq!(credits, ["alice notes.txt", "commit notes.txt"]);
    bob.begin_edit("notes.txt", "line 30\n", "bob\n").fail().notes(&["alice@example.com", "line 5"]);
    alice.set_line(20, "alice").is_quiet();
}

#[test]
fn a_sessions_own_git_commands_raise_no_alarm() {
    let world = World::new();
    let shop = shop_with_history(&world);
    let alice = world.teammate(&shop, "alice");
    alice.read("notes.txt");
    alice.set_line(1, "alice");
    let commands = [
        "git stash -q",
        "git checkout -q -- . && git stash pop -q",
        "git stash -q && git pull -q ../seed main && git stash pop -q",
        "git reset -q --hard && git checkout -q side",
        "git checkout -qf main",
        "git reset -q --hard HEAD~",
    ];
    for (line, command) in (10..).zip(commands) {
        alice.bash(command).is_quiet();
        alice.begin_edit("notes.txt", &format!("line {line}\n"), "x\n").fail().is_quiet();
    }
    alice.stop().is_quiet();
    assert_eq!(world.credits(&shop), ["alice notes.txt"]);
}

/// Bob has uncommitted work while someone else, a session or a person, moves the tree with git.
fn check_git_by_others(by_session: bool) {
    let world = World::new();
    let shop = shop_with_history(&world);
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    let run = |script: &str| {
        tick();
        if by_session {
            while alice.bash(script).refused {}
        } else {
            drop(world.sh(&shop, script))
        }
        bob.prompt("go on");
    };
    let attempt = || bob.begin_edit("notes.txt", "line 20\n", "x\n").fail();
    bob.read("notes.txt");
    bob.set_line(1, "bob");
    run("git stash -q");
    attempt().is_quiet();
    run("git stash pop -q");
    attempt().is_quiet();
    run("git stash -q && git pull -q ../seed main");
    run("git stash pop -q");
    // The pull did change the file under Bob, and that is told as the commit it is.
    attempt().notes(&["STALE READ", "committed a change to line 38"]).lacks(&["Someone", "agent", "Also"]);
    bob.read("notes.txt").is_quiet();
    run("git reset -q --hard");
    attempt().is_quiet();
    run("git checkout -q side -- notes.txt");
    attempt().is_quiet();
    assert_eq!(world.credits(&shop), ["bob notes.txt"]);
}

#[test]
fn another_sessions_git_commands_are_nobodys_edit() {
    check_git_by_others(true);
}

#[test]
fn git_commands_by_hand_are_nobodys_edit() {
    check_git_by_others(false);
}

#[test]
fn a_conflicted_merge_is_nobodys_edit() {
    let world = World::new();
    let shop = shop_with_history(&world);
    world.sh(&shop, "sed -i 's/^line 35$/main/' notes.txt && git commit -qam Main");
    let alice = world.teammate(&shop, "alice");
    alice.read("notes.txt");
    alice.bash("git merge side").is_quiet();
    alice.begin_edit("notes.txt", "line 2\n", "x\n").fail().is_quiet();
    world.sh(&shop, "git merge --abort && ! git merge side");
    world.teammate(&shop, "bob").read("notes.txt").is_quiet();
    assert_eq!(world.credits(&shop), ["commit notes.txt"]);
}

#[test]
fn a_sessions_own_formatter_raises_no_alarm() {
    let world = World::new();
    let shop = world.shop();
    let alice = world.teammate(&shop, "alice");
    alice.read("src/user.ts");
    alice.edit("src/user.ts", "true", "false");
    alice.bash(&opaque(&world, "sed -i 's/;$//; s/^  /    /' src/user.ts")).is_quiet();
    alice.edit("src/user.ts", "load", "fetch").is_quiet();
    alice.stop().is_quiet();
}

#[test]
fn rewrapped_lines_stay_their_authors_whoever_runs_the_formatter() {
    let world = World::new();
    let shop = world.shop();
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|name| world.teammate(&shop, name));
    alice.read("notes.txt");
    alice.set_line(5, "call(one, two, three)");
    world.sh(&shop, r"sed -i 's/one, /one,\n  /; s/^line 2/  line 2/' notes.txt");
    alice.begin_edit("notes.txt", "line 30\n", "x\n").fail().is_quiet();
    bob.bash(&opaque(&world, r"sed -i 's/two, /two,\n  /' notes.txt"));
    alice.begin_edit("notes.txt", "line 30\n", "x\n").fail().is_quiet();
    carol.read("notes.txt").notes(&["alice@example.com's agent changed lines 5-7"]).lacks(&["Also"]);
}

#[test]
fn a_plain_read_is_advised_and_counts_as_reading() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    for (name, command) in [("bob", "cat notes.txt"), ("carol", "sed -n 1,40p notes.txt")] {
        let session = world.teammate(&shop, name);
        session.bash(command).notes(&["line 5"]);
        session.begin_edit("notes.txt", "line 30\n", "x\n").fail().is_quiet();
        session.stop();
    }
}

#[test]
fn a_command_that_plainly_writes_gets_advice_first() {
    let world = World::new();
    let shop = world.shop();
    world.teammate(&shop, "alice").set_line(5, "alice");
    let commands = [
        ("sed -i s/a/b/ notes.txt", false),
        ("echo x >>notes.txt", false),
        ("mv notes.txt other.txt", false),
        ("echo x >notes.txt", true),
        ("date | tee notes.txt", true),
        ("cd src && mv cart.ts ../notes.txt", true),
        ("rm -f notes.txt", true),
    ];
    for (number, (command, erases)) in commands.into_iter().enumerate() {
        let session = world.session(&shop, &format!("s{number}"));
        let said = session.begin("Bash", json!({"command": command})).said;
        assert!(said.note.contains("alice@example.com") && said.refused == erases, "{command}: {said:?}");
        session.end("other");
    }
    world.session(&shop, "last").bash("ls notes.txt; echo 'rm notes.txt' >/dev/null").is_quiet();
}

#[test]
fn git_inside_a_longer_command_takes_nobodys_lines() {
    let world = World::new();
    let shop = shop_with_history(&world);
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    bob.set_line(1, "bob");
    alice.read("notes.txt");
    alice.bash(&opaque(&world, "git stash -q; git stash pop -q")).is_quiet();
    alice
        .bash(&opaque(
            &world,
            "git pull -q --rebase --autostash ../seed main; git stash -q; git stash pop -q",
        ))
        .is_quiet();
    assert_eq!(world.credits(&shop), ["bob notes.txt"]);
    alice.begin_edit("notes.txt", "line 20\n", "x\n").fail().is_quiet();
    bob.read("notes.txt").is_quiet();
}

#[test]
fn a_repository_with_no_commit_is_followed_from_a_subfolder() {
    let world = World::new();
    world.sh(&world.root, "git init -q shop && mkdir shop/src && cd shop && agentmash init");
    let src = world.root.join("shop/src");
    let (alice, bob) = (world.teammate(&src, "alice"), world.teammate(&src, "bob"));
    alice.bash("date >one.txt && mv one.txt two.txt");
    bob.bash("rm -r ../src").refuses(&["src/two.txt, by alice@example.com's agent"]);
    assert_eq!(world.credits(&src), ["alice src/two.txt"]);
}

#[test]
fn a_command_that_rewrites_many_files_lists_some_and_owns_all() {
    let world = World::new();
    let shop = world.shop();
    world
        .teammate(&shop, "alice")
        .bash(&opaque(&world, "for n in $(seq 10 69); do echo $n >src/gen$n.ts; done"));
    let edits = world.edits(&shop);
    assert_eq!(edits.len(), 50);
    assert!(
        edits.iter().any(|edit| edit["change_summary"].as_str().unwrap().ends_with("(and 10 more files)"))
    );
    world.teammate(&shop, "bob").read("src/gen10.ts").notes(&["alice@example.com"]);
}
