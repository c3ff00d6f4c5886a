//! Contests as they follow from a room's log.

use serde_json::{Value, json};

use super::reported::{Log, by_tree};
use super::{Contest, Side};
use crate::record::Record;
use crate::record::tests::{record, with};
use crate::time::MINUTE;
use crate::view::contested::spans;

pub(crate) const NOW: i64 = 1000 * MINUTE;

/// A record of the session and checkout `who`, whose developer is that name less any digit.
pub(crate) fn at(minutes_ago: i64, who: &str, kind: &str) -> Record {
    record(json!({
        "ts": NOW - minutes_ago * MINUTE, "event_type": kind, "developer": who.trim_end_matches(char::is_numeric),
        "session_id": who, "checkout_id": who, "file_path": "src/a.rs",
    }))
}

fn with_footprint(who: &str, footprint: Value) -> Record {
    with(&at(1, who, "edit"), json!({"footprint": footprint}))
}

fn shaped(who: &str, state: &str) -> Record {
    with_footprint(who, json!({"bases": [{"commit": "1", "state": state}]}))
}

/// Each hunk is a zero-based start, a length and its new text.
fn wrote(who: &str, hunks: &[(u32, u32, &str)], more: Value) -> Record {
    let hunks: Vec<_> = hunks.iter().map(|&(start, length, text)| (start, length, 1, text)).collect();
    let commit = more["base"].as_str().unwrap_or("1").to_owned();
    with_footprint(
        who,
        crate::protocol::joined(
            json!({"bases": [{"commit": commit, "state": "text", "hunks": hunks}]}),
            more,
        ),
    )
}

fn line(who: &str, start: u32, more: Value) -> Record {
    wrote(who, &[(start, 1, who)], more)
}

#[track_caller]
fn check(records: &[Record], expected: &str) {
    let words = |contest: &Contest| {
        let worst = contest.worst()?;
        let outlook =
            if worst.same_tree { "shared".to_owned() } else { format!("{:?}", worst.verdict).to_lowercase() };
        let party =
            |(side, _): (&Side, _)| format!(" {}{:?}", side.author.developer, spans(side.lines.clone()));
        let parties: String = contest.parties().into_iter().map(party).collect();
        Some(format!("{outlook}{:?}{parties}", spans(contest.conflicts())))
    };
    let contests = Log::of(records, NOW - 60 * MINUTE, NOW).contests();
    assert_eq!(contests.iter().filter_map(words).collect::<String>(), expected);
}

#[test]
fn footprints_on_one_base_are_forecast() {
    let check = |hunks, expected| {
        check(&[wrote("a", &[(4, 2, "x")], json!({})), wrote("b", hunks, json!({}))], expected)
    };
    check(&[(5, 3, "y")], "conflict[(5, 8)] a[(5, 6)] b[(6, 8)]");
    check(&[(6, 0, "y")], "conflict[(5, 6)] a[(5, 6)] b[(6, 6)]");
    check(&[(7, 1, "y")], "clean[] a[(5, 6)] b[(8, 8)]");
    check(&[(4, 2, "x"), (20, 1, "y")], "");
    check(&[], "");
    check(&[(u32::MAX, u32::MAX, "y")], "clean[] a[(5, 6)] b[(4294967295, 4294967295)]");
    check(&[(9, 1, "y"), (0, 1, "y")], "unknown[] a[(5, 6)] b[(1, 1), (10, 10)]");
}

#[test]
fn nothing_is_called_clean_or_a_conflict_on_a_guess() {
    let shared = json!({"commits": ["shared"]});
    let check = |other, expected| check(&[line("a", 4, shared.clone()), other], expected);
    check(line("b", 4, json!({"base": "2"})), "unknown[] a[(5, 5)] b[(5, 5)]");
    check(line("b", 4, shared.clone()), "unknown[] a[(5, 5)] b[(5, 5)]");
    check(at(1, "b", "edit"), "unknown[] a[(5, 5)] b[]");
    check(at(90, "b", "edit"), "");
    check(shaped("b", "opaque"), "unknown[] a[(5, 5)] b[]");
    check(with(&shaped("b", "deleted"), json!({"moved_to": "b.rs"})), "unknown[] a[(5, 5)] b[]");
}

#[test]
fn paths_and_modes_conflict_as_they_do_for_a_checkout() {
    let new = |who, more| wrote(who, &[(0, 0, "x")], more);
    check(&[new("a", json!({"mode": "executable"})), new("b", json!({}))], "unknown[] a[(1, 1)] b[(1, 1)]");
    let moved = |who, start, to: &str| line(who, start, json!({"moved_to": to}));
    check(&[line("a", 4, json!({})), shaped("b", "deleted")], "conflict[] a[(5, 5)] b[]");
    check(&[moved("a", 4, "x"), moved("b", 9, "y")], "conflict[] a[(5, 5)] b[(10, 10)]");
    check(&[moved("a", 4, "x"), moved("b", 9, "x")], "clean[] a[(5, 5)] b[(10, 10)]");
    check(&[wrote("a", &[], json!({"moved_to": "x"})), shaped("b", "deleted")], "conflict[] a[] b[]");
    check(&[shaped("a", "deleted"), wrote("b", &[], json!({"moved_to": "x"}))], "conflict[] a[] b[]");
    check(&[wrote("a", &[], json!({"mode": "executable"})), shaped("b", "deleted")], "conflict[] a[] b[]");
}

#[test]
fn work_that_is_undone_settled_or_resolved_is_not_contested() {
    let (a, b) = (line("a", 4, json!({})), line("b", 4, json!({})));
    let commit =
        with(&b, json!({"tool": "git-commit", "session_id": "commit-1234567", "author_session": "b"}));
    let pair = ["a", "b"].map(|who| json!({"developer": who, "session_id": who}));
    let resolution = json!({"resolution": {"outcome": "dismissed", "developers": [], "pairs": [pair]}});
    check(&[a.clone(), commit.clone()], "conflict[(5, 5)] a[(5, 5)] b[(5, 5)]");
    check(&[a.clone(), commit, with(&at(0, "a", "resolution"), resolution)], "");
    check(&[a.clone(), b.clone(), with(&at(0, "b", "footprint"), json!({"footprint": {}}))], "");
    check(&[a, b, at(0, "b", "settled")], "");
}

#[test]
fn in_one_tree_a_hunk_is_its_first_writers() {
    let first = with(&line("a", 4, json!({})), json!({"ts": NOW - 2 * MINUTE}));
    let second = |who| with(&wrote(who, &[(4, 1, "a"), (9, 1, "y")], json!({})), json!({"checkout_id": "a"}));
    check(&[first.clone(), second("b")], "shared[] a[(5, 5)] b[(10, 10)]");
    check(&[first.clone(), second("a2")], "shared[] a[(5, 5)] a[(10, 10)]");
    check(&[first, at(2, "a", "session_end"), second("a2")], "");
}

#[test]
fn a_refreshed_footprint_has_the_author_of_its_edit() {
    let record = |kind, branch: &str, counter| {
        with(&at(counter, "a", kind), json!({"git_branch": branch, "counter": counter}))
    };
    let records =
        [record("edit", "main", 1), record("footprint", "main", 2), record("footprint", "topic", 3)];
    let found =
        by_tree(&records).into_iter().map(|work| [work.edit, work.newest].map(|it| (NOW - it.ts) / MINUTE));
    assert_eq!(Vec::from_iter(found), [[1, 2], [1, 3]]);
}

#[test]
fn nobody_s_records_pass_for_another_s() {
    let (a, b) = (with(&line("a", 4, json!({})), json!({"counter": 1})), line("b", 4, json!({})));
    let stands = "conflict[(5, 5)] a[(5, 5)] b[(5, 5)]";
    let mut named_like_her_checkout = with(&at(0, "a", "footprint"), json!({"footprint": {}}));
    named_like_her_checkout.checkout_id = None;
    check(&[a.clone(), b.clone(), named_like_her_checkout], stands);

    let ended = json!({"ended": {"checkout": "a", "counter": 1, "paths": ["src/a.rs"]}});
    check(&[a.clone(), b.clone(), with(&at(0, "b", "settled"), ended.clone())], "");
    check(&[a.clone(), b, with(&at(10, "b", "settled"), ended)], stands);

    let records = [a, with(&at(0, "b", "session_end"), json!({"session_id": "a"}))];
    assert!(Log::of(&records, 0, NOW).picture().sides[0].is_active);
}
