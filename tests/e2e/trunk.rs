//! Which branch is trunk in a fork, under git-flow and beside release lines, and what then counts as unmerged.

use crate::support::{Team, commit_line, set_line};

const ELSEWHERE: &str = "echo '// more' >>src/cart.ts && git commit -qam Elsewhere";

fn unmerged(team: &Team) -> Vec<String> {
    let status = team.world.status(&team.shop);
    let mut names: Vec<String> = status["unmerged"]
        .as_array()
        .unwrap()
        .iter()
        .map(|work| work["branch"].as_str().unwrap().into())
        .collect();
    names.sort();
    names
}

/// The files that `check` takes for this branch's own.
fn changed(team: &Team) -> Vec<String> {
    let checked = team.world.agentmash(&team.shop, &["check", "--json"]).ok().json();
    checked["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap().into()).collect()
}

fn carol_forks(team: &Team, branch: &str, from: &str, script: &str) {
    team.world.sh(&team.carol, &format!("git branch -q {branch} {from}"));
    team.carol_pushes(branch, script);
}

/// The shop's `origin` is a fork of the remote that Carol pushes to.
fn fork() -> Team {
    let team = Team::new();
    team.sh("git clone -q --bare ../origin.git ../fork.git && git remote rename origin upstream
             git remote add origin ../fork.git && git fetch -q origin && git branch -qu origin/main main");
    team
}

#[test]
fn in_a_fork_trunk_is_upstreams() {
    let team = fork();
    team.carol_pushes("main", ELSEWHERE);
    team.sh(&format!(
        "git fetch -q upstream && git reset -q --hard upstream/main && {}",
        commit_line(5, "mine")
    ));
    assert_eq!((unmerged(&team), changed(&team)), (vec!["ours".into()], vec!["notes.txt".into()]));
    team.carol_pushes("main", &commit_line(5, "hers"));
    team.sh("git fetch -q upstream");
    team.bob().edit("notes.txt", "mine", "better").notes(&["conflict", "trunk", "upstream/main"]);
}

#[test]
fn a_stale_or_abandoned_upstream_is_not_trunk() {
    let team = fork();
    team.sh(&format!("{ELSEWHERE} && git push -q origin HEAD:main && {}", commit_line(5, "mine")));
    assert_eq!((unmerged(&team), changed(&team)), (vec!["ours".into()], vec!["notes.txt".into()]));
    team.carol_pushes("main", &commit_line(5, "hers"));
    team.sh("git fetch -q upstream");
    assert_eq!((unmerged(&team), changed(&team)), (vec!["ours".into()], vec!["notes.txt".into()]));
}

#[test]
fn under_git_flow_a_feature_goes_by_develop_and_a_hotfix_by_main() {
    let team = Team::new();
    team.carol_pushes("develop", ELSEWHERE);
    carol_forks(&team, "slow", "develop", &commit_line(5, "slow"));
    team.carol_pushes("develop", &commit_line(5, "quick"));
    team.sh(&format!("git switch -q --no-track -c feature origin/develop && {}", commit_line(30, "mine")));
    assert_eq!(team.holders("notes.txt"), ["clean branch origin/slow"]);
    assert_eq!(unmerged(&team), ["feature", "origin/slow"]);
    assert_eq!(changed(&team), ["notes.txt"]);

    team.sh("git switch -qc hotfix main && echo '// fix' >>src/cart.ts");
    assert_eq!(team.holders("src/cart.ts"), [""; 0]);
    assert_eq!(unmerged(&team), ["feature", "hotfix", "origin/slow"]);
}

#[test]
fn where_two_lines_have_the_fork_the_branch_that_was_left_is_trunk() {
    let team = Team::new();
    team.carol_pushes("develop", "true");
    team.sh("git switch -q develop && git switch -qc feature");
    team.carol_pushes("develop", &commit_line(5, "hers"));
    team.sh(&set_line(5, "mine"));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/develop"]);
    team.sh("git switch -q ours");
    assert_eq!(team.holders("notes.txt"), [""; 0]);
}

#[test]
fn a_dev_branch_is_a_line_once_it_gathers_work() {
    let team = Team::new();
    team.carol_pushes("dev", ELSEWHERE);
    assert_eq!(unmerged(&team), ["origin/dev"]);
    carol_forks(&team, "topic", "dev", &commit_line(5, "hers"));
    team.carol_pushes("dev", "git merge -q --no-ff --no-edit topic");
    assert_eq!(unmerged(&team), [""; 0]);
}

#[test]
fn long_lived_lines_are_nobodys_work() {
    let team = Team::new();
    for (name, more) in [
        ("release/1.x", "true"),
        ("2-0-stable", "true"),
        ("gh-pages", "true"),
        ("legacy", "git tag v0.9.1 && git push -q origin v0.9.1"),
        ("release-notes", "git tag v3.0.0-beta.1 && git push -q origin v3.0.0-beta.1"),
    ] {
        team.carol_pushes(name, &format!("{} && {more}", commit_line(5, &name.replace('/', " "))));
    }
    team.sh(&commit_line(5, "mine"));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/release-notes"]);
    assert_eq!(unmerged(&team), ["origin/release-notes", "ours"]);
}

#[test]
fn a_line_is_known_before_any_survey() {
    let team = Team::new();
    let bob = team.bob();
    team.carol_pushes("release/1.x", &commit_line(5, "hers"));
    bob.set_line(5, "mine").is_quiet();
}

#[test]
fn work_for_a_release_meets_only_other_work_for_it() {
    let team = Team::new();
    team.carol_pushes("release/1.x", ELSEWHERE);
    carol_forks(&team, "backport", "release/1.x", &commit_line(5, "backport"));
    team.carol_pushes("topic", &commit_line(5, "topic"));
    team.sh("git worktree add -q ../old release/1.x");
    team.world.sh(&team.world.root.join("old"), &set_line(30, "by hand"));
    team.sh(&commit_line(5, "mine"));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/topic"]);

    team.carol_pushes("main", ELSEWHERE.replace("more", "next").as_str());
    team.carol_pushes("topic", "git rebase -q main");
    team.sh(&format!("git switch -qc fix release/1.x && {}", commit_line(5, "fix")));
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/backport", "clean worktree release/1.x"]);
    assert_eq!(changed(&team), ["notes.txt"]);
}
