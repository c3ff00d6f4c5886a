//! A branch's merge with our committed file is kept. No answer may depend on whether it was.

use serde_json::Value;

use crate::support::{Team, commit_line};

/// What `check` says of `long.txt`, less what depends on the time.
fn answer(team: &Team) -> Vec<Value> {
    let mut holders = team.world.holders(&team.shop, "long.txt");
    holders.iter_mut().for_each(|holder| holder["minutes_ago"] = Value::Null);
    holders.retain(|holder| holder["same_tree"] == false);
    holders
}

/// A script that changes, adds or deletes a line or two of `long.txt`.
fn edit(rng: &mut fastrand::Rng) -> String {
    let (line, text) = (rng.u32(1..30), rng.u32(..));
    let action =
        ["$0 = \"T\"", "print \"T\"; print \"}\"", "next"][rng.usize(..3)].replace('T', &text.to_string());
    format!("awk 'NR == {line} {{ {action} }} 1' long.txt >.git/new && cp .git/new long.txt")
}

#[test]
fn every_verdict_is_the_one_that_git_gives() {
    let (team, mut rng) = (Team::new(), fastrand::Rng::with_seed(3));
    team.sh("git switch -q main && seq 80 | sed 's/.*[05]$/}/' >long.txt && git add . && git commit -qm Long
             git push -q && git switch -qC ours");
    team.world.sh(&team.carol, "git pull -q");
    (0..6).for_each(|at| {
        team.carol_pushes(&format!("b{at}"), &format!("{} && git commit -qam Work", edit(&mut rng)))
    });
    let mut seen = Vec::new();
    for round in 0..14 {
        team.sh(&edit(&mut rng));
        match round % 5 {
            2 => drop(team.sh("git commit -qam Ours")),
            4 => team.carol_pushes("main", &commit_line(1, &format!("trunk {round}"))),
            _ => (),
        }
        let holders = answer(&team);
        assert_eq!(holders.len(), 6);
        for holder in holders {
            let merge = format!(
                "git merge-tree --write-tree $(git stash create | grep . || echo HEAD) {} >/dev/null && echo clean || echo conflict",
                holder["branch"].as_str().unwrap()
            );
            assert_eq!(holder["forecast"], team.sh(&merge), "round {round}: {holder}");
            seen.push(holder["forecast"].clone());
        }
    }
    assert!(seen.contains(&"clean".into()) && seen.contains(&"conflict".into()));
}

#[test]
fn their_lines_move_with_our_edits_and_an_edit_of_them_conflicts() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(20, "theirs"));
    let bob = team.bob().with("AGENTMASH_MENTION", "all");
    bob.read("notes.txt").notes(&["line 20"]);
    bob.set_line(2, "one\ntwo\nthree").is_quiet();
    team.world
        .session(&team.shop, "second")
        .with("AGENTMASH_DEV", "bob@example.com")
        .with("AGENTMASH_WARN_SELF", "0")
        .with("AGENTMASH_MENTION", "all")
        .read("notes.txt")
        .notes(&["line 22"]);
    bob.set_line(20, "ours").notes(&["conflict", "origin/topic"]);
}

#[test]
fn a_branch_that_trunk_takes_in_or_that_we_copy_is_no_holder() {
    for ending in [
        "git switch -q main && git merge -q --squash origin/topic && git commit -qm Squash && git push -q && git switch -q ours",
        "git checkout origin/topic -- notes.txt",
    ] {
        let team = Team::new();
        team.carol_pushes("topic", &commit_line(20, "theirs"));
        assert_eq!(team.holders("notes.txt"), ["clean branch origin/topic"]);
        team.sh(ending);
        assert!(!team.holders("notes.txt").iter().any(|holder| holder.ends_with("topic")), "{ending}");
    }
}
