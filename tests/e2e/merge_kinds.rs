//! What git's merge makes of settings, folders and squashes, as an agent hears it before an edit.

use std::os::unix::fs::symlink;

use crate::support::{Team, World, commit_line, set_line, tool};

/// A letter is a line. Gives the forecast, and what `git merge` then does under the same `config`.
fn forecast_and_merge(world: &World, config: &str, [base, ours, theirs]: [&str; 3]) -> (String, String) {
    let repo = tempfile::tempdir_in(&world.root).unwrap().keep().join("repo");
    std::fs::create_dir(&repo).unwrap();
    let commit =
        |letters: &str| format!("echo {letters} | fold -w1 >steps && git add . && git commit -qm {letters}");
    let [base, ours, theirs] = [base, ours, theirs].map(commit);
    world.sh(
        &repo,
        &format!(
            "git init -q\n{base}\ngit switch -qc theirs\n{theirs}\ngit switch -qc ours main\n{ours}\n{config}"
        ),
    );
    let forecast = world.holders(&repo, "steps")[0]["forecast"].as_str().unwrap().to_owned();
    (forecast, world.sh(&repo, "git merge -q -m Merge theirs >/dev/null && echo clean || echo conflict"))
}

const FAR_APART: [&str; 3] = ["abcde", "Xbcde", "abcdY"];
const SAME_LINE: [&str; 3] = ["abcde", "abXde", "abYde"];
/// These merge under histogram, and conflict under patience.
const REORDERED: [&str; 3] = ["babdcce", "bXbdcce", "dcbabce"];

#[test]
fn attributes_and_settings_decide_as_in_git() {
    let world = World::new();
    let attribute = |value: &str| format!("echo 'steps {value}' >.gitattributes");
    for (config, files, expected) in [
        (attribute("-merge"), FAR_APART, "conflict"),
        (attribute("binary"), FAR_APART, "conflict"),
        (attribute("merge=binary"), FAR_APART, "conflict"),
        ("git config merge.default binary".to_owned(), FAR_APART, "conflict"),
        (attribute("merge") + "\ngit config merge.default binary", FAR_APART, "clean"),
        ("git config merge.default union".to_owned(), SAME_LINE, "clean"),
    ] {
        assert_eq!(
            forecast_and_merge(&world, &config, files),
            (expected.into(), expected.into()),
            "{config}"
        );
    }
    let program = attribute("merge=picky") + "\ngit config merge.picky.driver false";
    assert_eq!(forecast_and_merge(&world, &program, FAR_APART), ("unknown".into(), "conflict".into()));
    let (forecast, merge) = forecast_and_merge(&world, "git config diff.algorithm patience", REORDERED);
    assert_eq!(forecast, merge);
}

#[test]
#[ignore = "needs git 2.56, which tests/run installs"]
fn the_configured_algorithm_decides_on_new_git() {
    let world = World::new();
    symlink(tool("git"), world.bin.join("git")).unwrap();
    for (config, expected) in [("", "clean"), ("git config diff.algorithm patience", "conflict")] {
        assert_eq!(forecast_and_merge(&world, config, REORDERED), (expected.into(), expected.into()));
    }
}

#[test]
fn a_file_conflicts_with_a_folder_before_it_is_written() {
    let team = Team::new();
    let bob = team.bob();
    team.in_worktree("dirty", "echo a >file && mkdir -p folder/deep empty && echo b >folder/deep/b");
    team.carol_pushes(
        "topic",
        "echo c >hers && mkdir lib && echo d >lib/d && git add . && git commit -qm Add",
    );
    for (path, theirs) in
        [("file/mine", "dirty"), ("folder", "dirty"), ("hers/deep/mine", "topic"), ("lib", "topic")]
    {
        let input = serde_json::json!({"file_path": team.shop.join(path), "content": "mine\n"});
        bob.begin("Write", input).said.notes(&[theirs, "conflict", "both a file and a folder"]);
    }
    bob.write("empty", "mine\n").is_quiet();
}

#[test]
fn a_new_file_conflicts_with_the_move_of_its_folder() {
    let team = Team::new();
    let bob = team.bob();
    team.carol_pushes("topic", "git mv src lib && git commit -qm Move");
    bob.write("src/new.txt", "mine\n").notes(&["moved src to lib", "conflict"]);
    team.sh("git config merge.directoryRenames true");
    assert_eq!(team.holders("src/new.txt"), [""; 0]);
}

#[test]
fn a_squashed_branch_is_settled_until_it_goes_on() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.carol_pushes("main", "git merge -q --squash topic && git commit -qm Squash");
    team.sh(&format!("git merge -q origin/main && {}", set_line(5, "mine")));
    assert_eq!(team.holders("notes.txt"), [""; 0]);
    team.carol_pushes("topic", "echo more >more.txt && git add . && git commit -qm More");
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/topic"]);
    team.sh("git checkout -q notes.txt");
    let bob = team.bob();
    bob.set_line(20, "far").is_quiet();
    bob.edit("notes.txt", "hers\n", "mine\n").notes(&["origin/topic", "conflict with your edit at line 5"]);
}

#[test]
fn an_edit_of_our_own_squashed_line_conflicts_with_trunk() {
    let team = Team::new();
    team.sh(&commit_line(5, "shipped"));
    team.carol_pushes("main", &format!("{} && git commit -qam Squash", set_line(5, "shipped")));
    team.bob()
        .edit("notes.txt", "shipped\n", "later\n")
        .notes(&["(trunk)", "conflict with your edit at line 5"]);
}
