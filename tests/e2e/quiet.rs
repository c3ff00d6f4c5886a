//! Work in other trees that must not be called a conflict. Each session holds, so a false alarm would refuse.

use crate::support::{Session, Team, commit_line, set_line};

fn holding(team: &Team) -> Session<'_> {
    team.bob().with("AGENTMASH_HOLD", "1").with("AGENTMASH_MENTION", "all")
}

#[test]
fn ten_edits_far_from_a_teammates_lines_give_one_clean_advisory() {
    let team = Team::new();
    let (bob, other) = (holding(&team), team.in_worktree("other", &set_line(35, "theirs")));
    bob.set_line(1, "mine").notes(&["line 35", "Forecast: clean"]);
    (2..=5).for_each(|line| bob.set_line(line, "mine\nand more").is_quiet());
    team.world.sh(&other, "git commit -qam Done && git push -q origin other");
    (6..=10).for_each(|line| bob.set_line(line, "mine").is_quiet());
}

#[test]
fn the_same_change_on_both_sides_is_clean() {
    let team = Team::new();
    let bob = holding(&team);
    team.carol_pushes("topic", &commit_line(5, "same"));
    bob.set_line(5, "same").lacks(&["conflict"]);
    assert_eq!(team.holders("notes.txt"), [""; 0]);
}

#[test]
fn ignored_files_have_no_holders() {
    let team = Team::new();
    team.in_worktree("other", "mkdir build && echo theirs >build/out && echo theirs >run.log");
    let bob = holding(&team);
    bob.write("build/out", "mine\n").is_quiet();
    bob.write("run.log", "mine\n").is_quiet();
    assert_eq!(team.holders("build/out"), [""; 0]);
}

#[test]
fn clean_sparse_and_crlf_checkouts_hold_nothing() {
    let team = Team::new();
    team.in_worktree("cone", "git sparse-checkout set docs");
    team.in_worktree("patterns", "git sparse-checkout set --no-cone /src/cart.ts");
    team.sh("git clone -q -c core.autocrlf=true ../origin.git ../crlf && grep -q \"$(printf '\\r')\" ../crlf/notes.txt");
    let bob = holding(&team);
    bob.edit("src/user.ts", "true", "false").is_quiet();
    team.assert_nobody_at(&bob, 5);
}

#[test]
fn a_crlf_checkouts_real_change_has_only_its_own_lines() {
    let team = Team::new();
    team.sh(&format!(
        "git clone -q -c core.autocrlf=true ../origin.git ../crlf && cd ../crlf && {}",
        set_line(35, "x")
    ));
    holding(&team).set_line(5, "mine").notes(&["changed line 35 ", "Forecast: clean"]);
}

/// LFS is a filter, and this one stands in for it: what is stored differs from what is on disk.
#[test]
fn a_clean_checkout_behind_a_filter_holds_nothing() {
    let team = Team::new();
    team.sh("git config filter.lfs.clean 'tr a-z A-Z' && git config filter.lfs.smudge 'tr A-Z a-z'
             git switch -q main && echo '*.dat filter=lfs' >.gitattributes && echo model >big.dat
             git add . && git commit -qm Model && git push -q && git switch -qC ours");
    team.in_worktree("other", "touch big.dat");
    let bob = holding(&team);
    bob.write("big.dat", "mine\n").is_quiet();
    bob.write("big.dat", "mine again\n").is_quiet();
}

#[test]
fn undone_work_holds_nothing() {
    let team = Team::new();
    let (alice, bob) = (team.world.teammate(&team.in_worktree("other", ""), "alice"), holding(&team));
    alice.set_line(5, "hers");
    team.world.sh(&alice.dir, "git restore notes.txt");
    team.assert_nobody_at(&bob, 5);
}

#[test]
fn work_that_this_branch_has_merged_or_picked_holds_nothing() {
    let team = Team::new();
    let bob = holding(&team);
    team.in_worktree("picked", &commit_line(5, "picked"));
    team.carol_pushes("merged", &commit_line(6, "merged"));
    team.sh(&format!("{} && git cherry-pick picked && ! git merge origin/merged", commit_line(30, "ours")));
    team.sh("git checkout -q --ours notes.txt && git commit -qam Merge");
    bob.read("notes.txt").is_quiet();
    team.assert_nobody_at(&bob, 5);
}

#[test]
fn a_branch_stacked_on_ours_holds_only_its_own_lines() {
    let team = Team::new();
    team.sh(&commit_line(5, "first"));
    team.in_worktree("stacked", &format!("git merge -q ours && {}", commit_line(30, "on top")));
    team.sh(&format!("{} && git commit -qa --amend -m Again", set_line(5, "second")));
    holding(&team).edit("notes.txt", "second", "third").notes(&["line 30 ", "Forecast: clean"]);
}

#[test]
fn our_own_pushed_tip_holds_nothing_after_an_amend() {
    let team = Team::new();
    team.sh(&format!("{} && git push -q origin ours", commit_line(5, "first")));
    let bob = holding(&team);
    bob.bash(&format!("{} && git commit -qa --amend -m Again", set_line(5, "second")));
    team.assert_nobody_at(&bob, 5);
}

#[test]
fn our_own_branch_holds_nothing_while_we_rebase_it() {
    let team = Team::new();
    team.sh(&format!(
        "{} && {} && git push -q origin ours",
        commit_line(5, "first"),
        commit_line(5, "second")
    ));
    team.carol_pushes("main", &commit_line(30, "trunk"));
    team.sh("! git rebase -x false origin/main");
    team.assert_nobody_at(&holding(&team), 5);
}

#[test]
fn a_branchs_quarrel_with_trunk_is_not_ours() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.carol_pushes("main", &commit_line(5, "trunk"));
    team.sh("git merge -q origin/main");
    let bob = holding(&team);
    bob.set_line(30, "mine").notes(&["Forecast: clean"]);
    bob.edit("notes.txt", "trunk", "mine").refuses(&["conflict"]);
}

#[test]
fn work_abandoned_past_the_horizon_holds_nothing() {
    let team = Team::new();
    let long_ago = "export GIT_COMMITTER_DATE='2020-01-01 00:00:00 +0000'";
    team.in_worktree("dirty", &format!("{} && touch -t 202001010000 notes.txt", set_line(5, "dirty")));
    team.in_worktree("done", &format!("{long_ago} && {}", commit_line(5, "done")));
    team.carol_pushes("topic", &format!("{long_ago} && {}", commit_line(5, "hers")));
    team.assert_nobody_at(&holding(&team), 5);
}

#[test]
fn trunks_lines_are_not_those_of_a_checkout_that_is_merging_or_rebasing_onto_them() {
    let team = Team::new();
    let own_work = |text| format!("{} && {}", commit_line(20, text), commit_line(30, text));
    let merging = team.in_worktree("merging", &own_work("merging"));
    team.sh(&format!(
        "git clone -q ../origin.git ../beside && cd ../beside && git switch -qc rebasing && {}",
        own_work("rebasing")
    ));
    team.carol_pushes("main", &format!("{} && {}", commit_line(5, "trunk"), commit_line(20, "trunk")));
    team.world.sh(&merging, "! git merge origin/main");
    team.sh("git merge -q origin/main && cd ../beside && git fetch -q && ! git rebase origin/main");
    let bob = holding(&team);
    bob.edit("notes.txt", "line 8\n", "mine\n").notes(&["lines 20, 30 ", "Forecast: clean"]);
    bob.set_line(30, "mine").refuses(&["conflict"]);
    bob.set_line(30, "mine").is_quiet();
    let mut holders = team.holders("notes.txt");
    holders.sort();
    assert_eq!(holders, ["conflict worktree merging", "conflict worktree rebasing"]);
}

#[test]
fn the_merge_attribute_decides_what_an_overlap_means() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    team.sh(&format!("{} && echo 'notes.txt merge=union' >.gitattributes", set_line(5, "mine")));
    assert_eq!(team.holders("notes.txt"), ["clean branch origin/topic"]);
    team.sh("echo 'notes.txt merge=tool' >.gitattributes");
    assert_eq!(team.holders("notes.txt"), ["conflict branch origin/topic"]);
    team.sh("git config merge.tool.driver true");
    assert_eq!(team.holders("notes.txt"), ["unknown branch origin/topic"]);
}
