//! A conflict's advisory leads with the branch and with what to do.

use super::{alice, elsewhere};
use crate::support::{Team, commit_line};

fn insert_after(line: u32, text: &str) -> String {
    format!("sed -i '/^line {line}$/a {text}' notes.txt && git commit -qam Add")
}

#[test]
fn it_says_how_the_two_changes_meet() {
    let team = Team::new();
    team.carol_pushes(
        "topic",
        &[commit_line(5, "hers"), commit_line(15, "hers too"), insert_after(25, "added")].join(" && "),
    );
    let bob = team.bob();
    bob.set_line(5, "mine")
        .notes(&["at line 5 ", "rewrite the same lines", "```\nhers\n```"])
        .lacks(&["would merge"]);
    bob.set_line(16, "mine too").notes(&["at lines 15-16 ", "unchanged line between", "```\nhers too\n```"]);
    bob.set_line(25, "line 25\nnew").notes(&["only add lines at one place", "```\nadded\n```"]);
    bob.set_line(35, "far from it all").is_quiet();
}

#[test]
fn a_place_that_is_offered_merges_with_every_branch_in_git() {
    let team = Team::new();
    team.carol_pushes("one", &insert_after(10, "first"));
    team.carol_pushes("two", &insert_after(9, "second"));
    team.carol_pushes("three", &commit_line(12, "third"));
    let bob = team.bob();
    let said = bob.set_line(10, "line 10\nmine");
    said.notes(&["Branch origin/one will conflict", "would merge 2 lines higher, above `line 9`"]);

    let moved = bob.edit("notes.txt", "line 9\nline 10\nmine\n", "mine\nline 9\nline 10\n");
    moved.is_quiet();
    team.sh("git commit -qam Mine && for b in one two three; do git merge-tree --write-tree HEAD origin/$b || exit 1; done");
}

#[test]
fn no_place_is_offered_where_none_nearby_merges() {
    let team = Team::new();
    team.carol_pushes("topic", "sed -i '5,15s/line/row/' notes.txt && git commit -qam Rows");
    team.bob().set_line(10, "line 10\nmine").notes(&["will conflict"]).lacks(&["would merge"]);
}

#[test]
fn another_attempt_that_still_conflicts_is_told_so_briefly_and_not_for_ever() {
    let team = Team::new();
    let (alice, bob) = (alice(&team), team.bob());
    alice.set_line(5, "hers");
    bob.set_line(5, "mine").notes(&["will conflict", "Their side"]);
    bob.edit("notes.txt", "mine\n", "line 5\n").is_quiet();
    bob.set_line(4, "next to it")
        .notes(&["soft-deletes will still conflict", "unchanged line"])
        .lacks(&["Their side"]);
    bob.edit("notes.txt", "next to it", "second").notes(&["still conflict"]);
    bob.edit("notes.txt", "second", "third").notes(&["still conflict"]);
    bob.edit("notes.txt", "third", "fourth").is_quiet();
}

#[test]
fn branches_with_the_same_change_are_one_sentence() {
    let team = Team::new();
    team.carol_pushes("one", &commit_line(5, "fix"));
    team.carol_pushes("copy", &format!("git commit -q --allow-empty -m Other && {}", commit_line(5, "fix")));
    team.carol_pushes("more", &format!("{} && {}", commit_line(5, "fix"), commit_line(30, "extra")));
    let said = team.bob().set_line(5, "mine");
    let (first, _) = said.lacks(&["Also here"]).note.split_once(" will conflict").unwrap();
    assert!(
        ["] Branches ", "origin/one", "origin/copy", "origin/more"].iter().all(|it| first.contains(it)),
        "{said:?}"
    );
    assert_eq!(said.note.matches("Their side").count(), 1);
}

#[test]
fn an_attempt_by_a_command_counts_and_so_does_an_undo() {
    let team = Team::new();
    team.carol_pushes("topic", &commit_line(5, "hers"));
    let bob = team.bob();
    let after = |command: &str| [bob.bash(command).note, elsewhere(&bob).note].concat();
    bob.set_line(5, "mine").notes(&["will conflict"]);
    assert_eq!(after("sed -i 's/^line 30$/far/' notes.txt"), "");
    assert!(after("sed -i 's/^mine$/again/' notes.txt").contains("will still conflict"));
    assert_eq!(after("git checkout -- notes.txt"), "");
    bob.set_line(5, "mine").notes(&["will still conflict"]);
}

#[test]
fn settling_a_merge_is_not_told_that_it_conflicts() {
    let team = Team::new();
    team.carol_pushes("main", &commit_line(5, "hers"));
    team.sh(&format!("{} && ! git merge origin/main", commit_line(5, "mine")));
    let bob = team.bob().with("AGENTMASH_HOLD", "1");
    let marked = team.sh("sed -n '/^<<<<<<</,/^>>>>>>>/p' notes.txt");
    bob.read("notes.txt").is_quiet();
    bob.edit("notes.txt", &marked, "both").is_quiet();
}
