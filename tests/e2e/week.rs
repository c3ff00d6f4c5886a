//! The replay of a week, on a small project whose conflicts are known.

use crate::support::week::advisory::{Advisory, Claim};
use crate::support::week::{History, Redone, Replay, Share};
use crate::support::{World, binary};

/// Pull request 1 is the one to redo. It changes lines 10 and 30 of `notes.txt`, the end of `old.txt` and `use.py`,
/// and moves, adds and deletes a file.
const PROJECT: &str = r#"
    git init -q && seq 40 >notes.txt && seq 40 >old.txt && seq 100 140 >moves.txt && echo gone >gone.txt
    printf 'def total(a):\n    return a\n' >lib.py && echo 'import lib' >use.py
    commit() { git add -A; GIT_COMMITTER_DATE="2020-$1T12:00Z" GIT_AUTHOR_DATE="2020-$1T12:00Z" git commit -qm "$2"; }
    change() { sed "$1" $2 >new && mv new $2; }
    from() { git checkout -q --detach $1; }
    pull() { git update-ref refs/pull/$1/head HEAD; }
    commit 01-01 Start && git branch start
    change s/^5$/trunk/ old.txt && commit 03-01 'Change an old line' && git branch base

    from base; change 's/^10$/ours/; s/^30$/ours/' notes.txt; change s/^40$/ours/ old.txt
    mkdir to && mv moves.txt to/ && rm gone.txt && echo new >new.txt
    printf 'from lib import total\n\nprint(total(1))\n' >use.py; commit 03-04 'Do the task'; pull 1
    change s/^30$/stacked/ notes.txt; echo more >more.txt; commit 03-05 'Build on it'; pull 2
    from base; change s/^10$/theirs/ notes.txt; mv notes.txt moved.txt; commit 03-03 'Move and conflict'; pull 3
    from start; change s/^5$/stale/ old.txt; commit 03-03 'Conflict with trunk alone'; pull 4
    from base; change s/^30$/old/ notes.txt; commit 02-01 'Be too old'; pull 5
    from start; change s/^30$/release/ notes.txt; commit 02-02 Release; git tag v1.0.1
    echo fix >fix.txt; commit 03-03 'Fix the release'; pull 6
    from base; echo squashed >squashed.txt; commit 03-02 'Be squashed'; pull 7
    from base; change 's/total(a)/total(a, b)/' lib.py; commit 03-03 'Demand more'; pull 8
    from base; echo early >early.txt; commit 03-03 'Merge a later trunk'; early=$(git rev-parse HEAD)

    git checkout -q main; echo squashed >squashed.txt; commit 03-03 'Squash it (#7)'
    change s/^30$/later/ notes.txt; commit 03-06 'Come after the moment'
    from $early; git merge -q --no-commit main; commit 03-07 'Merge main'; pull 9; git checkout -q main
"#;

#[test]
fn a_replay_finds_the_branches_in_flight_and_scores_what_is_told_of_them() {
    let world = World::new();
    world.sh(&world.root.join("tmp"), PROJECT);
    let history = History::read(&world.root.join("tmp"));
    let replayed = |compiler: &str| {
        let mut replay = Replay::new(&history, &[binary()]);
        (replay.compiler, replay.only) = (Some(compiler.to_owned()), vec![1, 2]);
        let redone = replay.week(history.busiest_week(), 12, 0);
        (redone, replay.scores.remove(0).1)
    };

    let (redone, score) = replayed("! (grep 'total(a, b)' lib.py && grep 'total(1)' use.py)");
    let [Redone { number: 1, edits: 7, branches, conflicting_files, .. }] = &redone[..] else {
        panic!("{redone:#?}")
    };
    assert_eq!(branches, &["pr-3", "pr-4", "pr-8", "pr-9"]);
    assert_eq!(Vec::from_iter(conflicting_files), ["notes.txt"]);
    assert_eq!([score.files, score.pairs, score.breaks], [Share(1, 1); 3], "{score:#?}");
    assert!(score.conflicts.0 > 0 && score.conflicts.0 == score.conflicts.1, "{score:#?}");
    assert!(score.faults.is_empty() && score.characters() > 0, "{score:#?}");

    // A compiler that fails on every tree confirms nothing.
    assert_eq!(replayed("false").1.breaks, Share(0, 1));
}

#[test]
fn an_advisory_is_judged_by_its_own_words() {
    let note = "[AgentMash: A] pr-12 changed tests/conflict.rs (task: \"fix a conflict with pr-3\").\n\
                ```\nconflict\n\n`pr-4`\n```\nKeep it.\n\n\
                [AgentMash: B] origin/pr-1 conflicts in …b/package.json. Regenerate it.\
                [AgentMash: C] origin/main removed `conflict` from src/main.rs.";
    let advisories = Advisory::all_in(note);
    let claims: Vec<Claim> = advisories.iter().map(Advisory::claim).collect();
    assert_eq!(claims, [Claim::Neither, Claim::Conflict, Claim::Break]);
    let named = |it: &Advisory<'_>| {
        let branches =
            ["pr-1", "pr-12", "pr-3", "pr-4", "main"].into_iter().filter(|name| it.names_branch(name));
        let files = ["tests/conflict.rs", "package.json", "a/b/package.json", "src/main.rs"].into_iter();
        branches.chain(files.filter(|path| it.names_file(path))).collect::<Vec<_>>()
    };
    assert_eq!(
        advisories.iter().map(named).collect::<Vec<_>>(),
        [["pr-12", "tests/conflict.rs"], ["pr-1", "a/b/package.json"], ["main", "src/main.rs"]]
    );
}
