//! Work in other trees that an agent must hear of before it writes.

use serde_json::json;

use crate::support::{Team, World, commit_line, set_line};

#[test]
fn another_worktrees_uncommitted_lines_conflict() {
    let world = World::new();
    let shop = world.shop();
    let (alice, bob) =
        (world.teammate(&world.worktree(&shop, "soft"), "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    alice.edit("src/user.ts", "active: true", "active: true, deletedAt: null").is_quiet();
    let said = bob.edit("src/user.ts", "active: true", "active: false");
    said.notes(&[
        "PARALLEL EDIT",
        "alice@example.com",
        "soft",
        "conflict",
        "line 2 of src/user.ts, in createUser",
        "deletedAt: null",
    ]);
    assert!(bob.stop().message.contains("will conflict at line 2"));
}

#[test]
fn a_worktree_changed_by_hand_conflicts_committed_or_not() {
    let team = Team::new();
    let bob = team.bob();
    team.in_worktree("dirty", &set_line(5, "theirs"));
    bob.set_line(5, "mine").notes(&["Someone", "dirty", "by hand", "conflict with your edit at line 5"]);
    team.in_worktree("done", &commit_line(20, "theirs"));
    bob.set_line(20, "mine").notes(&["committed", "done", "at line 20"]).lacks(&["'s agent"]);
}

#[test]
fn an_agent_that_was_let_through_counts_before_it_writes() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.in_worktree("soft", ""), "alice"), team.bob());
    alice.begin_edit("notes.txt", "line 5\n", "hers\n").said.is_quiet();
    bob.set_line(5, "mine")
        .notes(&["alice@example.com's agent is about to write", "conflict with your edit at line 5"]);
}

#[test]
fn another_clone_on_this_machine_conflicts() {
    let team = Team::new();
    team.sh(&format!("git clone -q ../origin.git ../beside && cd ../beside && {}", commit_line(5, "theirs")));
    let (alice, bob) = (team.world.teammate(&team.carol, "alice"), team.bob());
    bob.set_line(5, "mine").notes(&["(beside)", "conflict with your edit at line 5"]);
    alice.set_line(20, "hers");
    bob.set_line(20, "mine").notes(&["alice@example.com's agent", "(carol)", "at line 20"]);
}

#[test]
fn a_fetched_branch_and_fetched_trunk_conflict_before_any_survey() {
    let team = Team::new();
    let bob = team.bob();
    team.carol_pushes("feature/deep", &commit_line(5, "hers"));
    bob.set_line(5, "mine").notes(&[
        "carol@example.com committed",
        "origin/feature/deep",
        "at line 5",
        "hers",
    ]);
    team.carol_pushes("feature/deep", &commit_line(12, "more"));
    bob.set_line(12, "mine").notes(&["origin/feature/deep", "at line 12"]);
    team.carol_pushes("main", "echo '// hers' >src/cart.ts && git commit -qam Cart");
    bob.edit("src/cart.ts", "[]", "[1]").notes(&["origin/main (trunk)", "conflict"]);
}

#[test]
fn a_read_is_told_and_hold_refuses_the_conflict_once() {
    let team = Team::new();
    let bob = team.bob().with("AGENTMASH_HOLD", "1");
    team.in_worktree("topic", &commit_line(5, "hers"));
    bob.read("notes.txt").notes(&["line 5", "Keep off those lines"]);
    bob.set_line(30, "far").is_quiet();
    bob.set_line(5, "mine").refuses(&["conflict", "repeat it"]);
    bob.set_line(5, "mine").is_quiet();
}

#[test]
fn two_new_files_at_one_path_conflict() {
    let team = Team::new();
    let bob = team.bob();
    team.in_worktree("dirty", "mkdir -p new/dir && echo theirs >new/dir/a.txt");
    bob.write("new/dir/a.txt", "mine\n").notes(&["created new/dir/a.txt", "conflict"]);
    team.carol_pushes("topic", "mkdir lib && echo hers >lib/b.txt && git add . && git commit -qm Add");
    bob.write("lib/b.txt", "mine\n").notes(&["created lib/b.txt", "conflict"]);
}

#[test]
fn a_deletion_conflicts_even_beside_a_checkout_from_before_the_file() {
    let team = Team::new();
    team.in_worktree("old", "");
    team.carol_pushes("main", "echo new >new.txt && git add . && git commit -qm Add");
    team.sh("git merge -q origin/main");
    let bob = team.bob();
    team.carol_pushes("topic", "git rm -q new.txt && git commit -qm Drop");
    bob.edit("new.txt", "new", "mine").notes(&["deleted new.txt", "conflict"]);
    team.in_worktree("dirty", "rm notes.txt");
    bob.set_line(5, "mine").notes(&["deleted notes.txt", "conflict"]);
}

#[test]
fn a_move_says_where_the_file_went() {
    let team = Team::new();
    let bob = team.bob().with("AGENTMASH_MENTION", "all");
    team.in_worktree("dirty", "mkdir docs && mv notes.txt docs/");
    bob.set_line(5, "mine").notes(&["moved notes.txt to docs/notes.txt"]);
    team.carol_pushes("topic", "git mv src/user.ts src/people.ts && git commit -qm Move");
    bob.edit("src/user.ts", "true", "false").notes(&["moved src/user.ts to src/people.ts"]);
}

#[test]
fn our_move_meets_their_edit_and_conflicts_with_their_other_move() {
    let team = Team::new();
    team.sh("git mv notes.txt ours.txt && git commit -qm Move");
    team.carol_pushes("edit", &commit_line(5, "hers"));
    team.bob().edit("ours.txt", "line 5\n", "mine\n").notes(&["origin/edit", "conflict"]);
    team.carol_pushes("edit", "git reset -q --hard main && git mv notes.txt hers.txt && git commit -qm Move");
    assert_eq!(team.holders("ours.txt"), ["conflict branch origin/edit"]);
}

#[test]
fn erasing_unread_work_in_this_tree_is_refused_once() {
    let team = Team::new();
    let bob = team.bob();
    bob.read("notes.txt");
    team.sh(&set_line(5, "by hand"));
    bob.write("notes.txt", "mine\n").refuses(&["erase"]);
    assert!(!bob.write("notes.txt", "mine\n").refused);
}

#[test]
fn every_edit_shape_is_applied_before_the_forecast() {
    let team = Team::new();
    let cell =
        |id: &str, text: &str| json!({"cell_type": "markdown", "id": id, "metadata": {}, "source": [text]});
    let notebook =
        json!({"cells": [cell("a", "line 5"), cell("b", "line 30")], "metadata": {}, "nbformat": 4});
    let mut text = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(b" ");
    serde::Serialize::serialize(&notebook, &mut serde_json::Serializer::with_formatter(&mut text, formatter))
        .unwrap();
    std::fs::write(team.carol.join("book.ipynb"), text).unwrap();
    team.carol_pushes("main", "git add . && git commit -qm Book");
    team.sh("git merge -q origin/main");
    let change_cell = "sed 's/line 5/hers/' book.ipynb >new && mv new book.ipynb";
    team.carol_pushes("topic", &format!("{change_cell} && {}", commit_line(5, "hers")));

    let (notes, book) = (team.shop.join("notes.txt"), team.shop.join("book.ipynb"));
    let whole = std::fs::read_to_string(&notes).unwrap();
    for (line, cell, forecast) in [(5, "a", "will conflict"), (30, "b", "Forecast: clean")] {
        let old = format!("line {line}\n");
        let replace = |old: &str| json!({"file_path": notes, "old_string": old, "new_string": "mine\n"});
        let every = format!("{}\n", line % 10);
        let hunk = format!(" line {}\n-{old}+mine\n line {}\n", line - 1, line + 1);
        let envelope = format!(
            "apply_patch <<'END'\n*** Begin Patch\n*** Update File: notes.txt\n@@\n{hunk}*** End Patch\nEND"
        );
        let diff = format!(
            "git apply <<'END'\n--- a/notes.txt\n+++ b/notes.txt\n@@ -{0},3 +{0},3 @@\n{hunk}END",
            line - 1
        );
        let shapes = [
            ("Edit", replace(&old)),
            (
                "Edit",
                json!({"file_path": notes, "old_string": every, "new_string": "x\n", "replace_all": true}),
            ),
            ("MultiEdit", json!({"file_path": notes, "edits": [replace("line 39\n"), replace(&old)]})),
            ("Write", json!({"file_path": notes, "content": whole.replace(&old, "mine\n")})),
            ("NotebookEdit", json!({"notebook_path": book, "cell_id": cell, "new_source": "mine"})),
            ("Bash", json!({"command": envelope})),
            ("Bash", json!({"command": diff})),
        ];
        for (at, (tool, input)) in shapes.into_iter().enumerate() {
            team.world
                .session(&team.shop, &format!("{line}-{at}"))
                .with("AGENTMASH_MENTION", "all")
                .begin(tool, input)
                .said
                .notes(&[forecast]);
        }
    }
}

#[test]
fn broken_checkouts_and_strange_branches_silence_nobody() {
    let team = Team::new();
    team.in_worktree("a-deleted", &format!("{} && rm -r \"$PWD\"", set_line(30, "lost")));
    team.in_worktree("a-huge", "yes 'a long line of text' | head -c 3000000 >notes.txt");
    team.in_worktree("a-binary", "printf 'a\\0b' >notes.txt");
    team.in_worktree("a-rebase", &format!("{} && ! git rebase -x false main", commit_line(35, "rebasing")));
    team.carol_pushes("pages", "git branch -qm pages old && git switch -q --orphan pages && echo x >notes.txt && git add . && git commit -qm Pages");
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.bob().set_line(5, "mine").notes(&["origin/topic", "conflict with your edit at line 5"]);
    let mut holders = team.holders("notes.txt");
    holders.sort();
    let others = [
        "clean worktree a-rebase",
        "conflict branch origin/topic",
        "unknown worktree a-binary",
        "unknown worktree a-huge",
    ];
    assert_eq!(holders, others);
}

#[test]
fn a_shallow_or_partial_clone_never_fetches_and_still_sees_its_worktrees() {
    let team = Team::new();
    team.carol_pushes("topic", &format!("{} && {}", commit_line(20, "hers"), commit_line(21, "more")));
    team.sh("git -C ../origin.git config uploadpack.allowFilter true");
    for (name, flags) in [("shallow", "--depth 1 --no-single-branch"), ("partial", "--filter=blob:none")] {
        let clone = team.world.root.join(name).join("clone");
        team.sh(&format!(
            "git clone -q {flags} \"file://$PWD/../origin.git\" ../{name}/clone && cd ../{name}/clone
             git worktree add -q ../side && cd ../side && {}",
            set_line(5, name)
        ));
        let objects = || team.world.sh(&clone, "find .git/objects -type f | sort");
        let before = objects();
        let session = team.world.teammate(&clone, name);
        session
            .begin_edit("notes.txt", "line 5\n", "mine\n")
            .said
            .notes(&["conflict with your edit at line 5"]);
        let holders = team.world.holders(&clone, "notes.txt");
        let fetched = holders.iter().find(|holder| holder["branch"] == "origin/topic");
        assert_eq!(fetched.unwrap()["forecast"], "unknown", "{name}");
        assert_eq!(objects(), before);
    }
}
