//! A branch is remembered until its work reaches trunk or goes away, and is one holder however it is seen.

use crate::support::{Team, commit_line, set_line};

/// Carol's branch changes line 5 and is seen, and then she runs `script` on `branch`. The edit that follows comes
/// before any new survey.
fn check_settles(branch: &str, script: &str) {
    let team = Team::new();
    team.carol_pushes("topic", &format!("{} && {}", commit_line(5, "draft"), commit_line(5, "hers")));
    team.carol_pushes("main", "echo '// more' >>src/cart.ts && git commit -qam Elsewhere");
    assert_eq!(team.holders("notes.txt"), ["clean branch origin/topic"]);
    let bob = team.bob();
    team.carol_pushes(branch, script);
    team.sh("git merge -q origin/main");
    team.assert_nobody_at(&bob, 5);

    bob.bash("git restore notes.txt");
    team.carol_pushes("main", &commit_line(5, "changed again"));
    team.sh("git merge -q origin/main");
    bob.read("notes.txt").is_quiet();
    team.assert_nobody_at(&bob, 5);
    let unmerged = team.world.status(&team.shop)["unmerged"].take();
    assert!(unmerged.as_array().unwrap().iter().all(|work| work["branch"] == "ours"), "{unmerged}");
}

#[test]
fn a_merge_settles() {
    check_settles("main", "git merge -q --no-edit topic");
}

#[test]
fn a_squash_settles() {
    check_settles("main", "git merge -q --squash topic && git commit -qm Squash");
}

#[test]
fn a_rebase_settles() {
    check_settles("main", "git cherry-pick main..topic");
}

#[test]
fn a_revert_settles() {
    check_settles("topic", "git revert --no-edit main..topic");
}

#[test]
fn a_deletion_settles() {
    check_settles("main", "git push -q origin :topic");
}

#[test]
fn work_squashed_into_trunk_is_trunks_until_we_have_it() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.carol_pushes("main", "git merge -q --squash topic && git commit -qm Squash");
    team.sh(&commit_line(5, "mine"));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/main"]);
}

#[test]
fn a_session_its_worktree_its_branch_and_its_pushed_copy_are_one_holder() {
    let team = Team::new();
    let alice = team.world.teammate(&team.in_worktree("soft", ""), "alice");
    alice.prompt("add soft deletes");
    alice.set_line(5, "hers");
    alice.bash("git commit -qam Soft && git push -q origin soft");
    alice.set_line(20, "more");
    assert_eq!(team.holders("notes.txt"), ["clean room soft"]);
    alice.bash("git commit -qa --amend -m Softer");
    assert_eq!(team.holders("notes.txt"), ["clean room soft"]);
    team.sh("git worktree remove ../soft");
    assert_eq!(team.holders("notes.txt"), ["clean room soft"]);
}

#[test]
fn a_clone_that_amended_its_pushed_branch_is_one_holder() {
    let team = Team::new();
    team.sh(&format!(
        "git clone -q ../origin.git ../beside && cd ../beside && git switch -qc topic
         {} && git push -q origin topic && {} && git commit -qa --amend -m Again && git -C ../shop fetch -q",
        commit_line(5, "first"),
        set_line(5, "second")
    ));
    assert_eq!(team.holders("notes.txt"), ["clean worktree topic"]);
}

#[test]
fn a_branch_that_undoes_a_change_which_we_share_conflicts_with_our_edit_of_it() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "shared"));
    team.sh(&format!("git merge -q origin/topic && {}", commit_line(5, "mine")));
    team.carol_pushes("topic", "git revert --no-edit HEAD");
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/topic"]);
}
