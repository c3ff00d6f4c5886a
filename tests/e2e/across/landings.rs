//! Work that has reached trunk, for someone who has not fetched it.

use super::{NOBODY, Office, at_line, does};
use crate::support::commit_line;

#[test]
fn landed_work_is_a_holder_until_our_trunk_has_it() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    let landings = [
        "git switch -q main && git merge -q --no-ff -m Merge topic && git push -q && git branch -qd topic",
        "git switch -q main && git merge -q --squash topic && git commit -qm Squash && git push -q && git branch -qD topic",
        "git rebase -q main && git push -q origin topic:main",
        "git switch -q main && git merge -q topic && git branch -qd topic && agentmash status && git push -q",
    ];
    for (line, landing) in (5..).step_by(5).zip(landings) {
        office.forge("git commit -q --allow-empty -m Elsewhere && git push -q");
        does(alice, &format!("git switch -q main && git switch -qC topic && {}", commit_line(line, "hers")));
        does(alice, &format!("git fetch -q origin main:main && {landing}"));
        assert_eq!(at_line(&bob, line), ["topic conflict"], "{landing}");
        assert_eq!(at_line(&bob, 30), ["topic clean"], "{landing}");
        assert!(!office.sides_on_the_server().contains(&"topic".to_owned()), "{landing}");
        bob.sh("git fetch -q");
        assert_eq!(at_line(&bob, line), ["origin/main conflict"], "{landing}");
        bob.sh("git merge -q");
        assert_eq!(at_line(&bob, line), NOBODY, "{landing}");
    }
    assert_eq!(bob.count("origin = 2 AND path = 'notes.txt' AND NOT emptied"), 0);

    // The push comes before anything has reported the commit.
    let unreported =
        format!("git switch -q main && git pull -q && {} && git push -q", commit_line(2, "direct"));
    does(alice, &unreported.replace("git commit", "git -c core.hooksPath=/dev/null commit"));
    assert_eq!(at_line(&bob, 2), ["main conflict"]);
    office.forge(&format!(
        "GIT_COMMITTER_DATE=2090-01-01T00:00:00Z; export GIT_COMMITTER_DATE; {} && git push -q",
        commit_line(2, "again")
    ));
    assert_eq!(at_line(&office.shallow_member("cloud"), 2), NOBODY);
}

#[test]
fn work_that_is_given_up_does_not_count_as_landed() {
    let office = Office::open();
    let (alice, bob) = (&office.alice, office.member("bob"));
    does(alice, &format!("git switch -qc topic && {}", commit_line(5, "hers")));
    office.forge(&format!("{} && git push -q", commit_line(5, "somebody else")));
    does(alice, "git switch -q main && git pull -q && git branch -qD topic");
    assert_eq!(at_line(&bob, 5), NOBODY);
}
