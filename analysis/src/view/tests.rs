use super::blocks::{Filter, blocks};
use super::*;
use crate::footprint::{Base, Footprint, Print, Shape};
use crate::record::{COMMIT_TOOL, WATCH_TOOL};

const NOW: i64 = 1000 * MINUTE;

/// A record of the session and checkout `who`, whose developer is that name less any digit.
fn at(minutes_ago: i64, who: &str, kind: Kind) -> Record {
    Record {
        ts: NOW - minutes_ago * MINUTE,
        event_type: kind,
        developer: who.trim_end_matches(char::is_numeric).to_owned(),
        session_id: who.to_owned(),
        checkout_id: Some(who.to_owned()),
        file_path: (kind == Kind::Edit).then(|| "src/a.rs".to_owned()),
        ..Record::default()
    }
}

fn prompt(minutes_ago: i64, who: &str, text: &str) -> Record {
    Record { task_hint: Some(text.to_owned()), ..at(minutes_ago, who, Kind::Prompt) }
}

fn shaped(who: &str, base: &str, shape: Shape) -> Record {
    let footprint =
        Footprint { bases: vec![Base { commit: base.to_owned(), shape }], ..Footprint::default() };
    Record { footprint: Some(footprint), ..at(1, who, Kind::Edit) }
}

/// Each hunk is a zero-based start, a length and its new text.
fn wrote(who: &str, base: &str, hunks: &[(u32, u32, &str)]) -> Record {
    let hunks = hunks.iter().map(|&(start, length, text)| Print(start, length, 1, text.to_owned())).collect();
    shaped(who, base, Shape::Text { hunks, echoes: Vec::new() })
}

fn view(records: &[Record]) -> Snapshot {
    let (records, survey) = (records.to_vec(), &Survey::default());
    snapshot(Facts { records, claims: Vec::new(), survey, window_minutes: 60, now: NOW })
}

#[track_caller]
fn check_contest(records: &[Record], expected: &str) {
    let words = |contest: &Contest| {
        let parties = contest.parties.items.iter().map(|it| format!(" {}{:?}", it.developer, it.lines));
        format!("{:?}{:?}{}", contest.outlook, contest.conflicts, parties.collect::<String>())
    };
    assert_eq!(view(records).contests.items.iter().map(words).collect::<String>(), expected);
}

#[test]
fn footprints_on_one_base_are_forecast() {
    let check =
        |hunks, expected| check_contest(&[wrote("a", "1", &[(4, 2, "x")]), wrote("b", "1", hunks)], expected);
    check(&[(5, 3, "y")], "Conflict[(5, 8)] a[(5, 6)] b[(6, 8)]");
    check(&[(6, 0, "y")], "Conflict[(5, 6)] a[(5, 6)] b[(6, 6)]");
    check(&[(7, 1, "y")], "Clean[] a[(5, 6)] b[(8, 8)]");
    check(&[(4, 2, "x"), (20, 1, "y")], "");
    check(&[], "");
    check(&[(u32::MAX, u32::MAX, "y")], "Clean[] a[(5, 6)] b[(4294967295, 4294967295)]");
}

#[test]
fn nothing_is_called_clean_or_a_conflict_on_a_guess() {
    let check = |other, expected| check_contest(&[wrote("a", "1", &[(4, 1, "x")]), other], expected);
    check(wrote("b", "2", &[(4, 1, "y")]), "Unknown[] a[(5, 5)] b[(5, 5)]");
    check(at(1, "b", Kind::Edit), "Unknown[] a[(5, 5)] b[]");
    check(at(90, "b", Kind::Edit), "");
    check(shaped("b", "1", Shape::Opaque), "Unknown[] a[(5, 5)] b[]");
    check(shaped("b", "1", Shape::Deleted), "Conflict[] a[(5, 5)] b[]");
    let mut both = [wrote("a", "1", &[(4, 1, "x")]), wrote("b", "1", &[(4, 1, "y")])];
    both.iter_mut().for_each(|it| it.footprint.as_mut().unwrap().commits = vec!["shared".to_owned()]);
    check_contest(&both, "Unknown[] a[(5, 5)] b[(5, 5)]");
}

#[test]
fn work_that_is_undone_or_settled_is_not_contested() {
    let (a, b) = (wrote("a", "1", &[(4, 1, "x")]), wrote("b", "1", &[(4, 1, "y")]));
    let undone =
        Record { event_type: Kind::Footprint, footprint: Some(Footprint::default()), ts: NOW, ..b.clone() };
    check_contest(&[a.clone(), b.clone(), undone], "");
    check_contest(&[a, b, at(0, "b", Kind::Settled)], "");
}

#[test]
fn a_resolution_between_sessions_covers_their_commits() {
    use crate::collision::resolutions::resolve;
    use crate::record::{Outcome, Party, Ruling};
    let a = wrote("a", "1", &[(4, 1, "x")]);
    let commit = Record {
        tool: Some(COMMIT_TOOL.into()),
        session_id: "commit-1234567".into(),
        author_session: Some("b".into()),
        ..wrote("b", "1", &[(4, 1, "y")])
    };
    let request = Ruling { outcome: Outcome::Dismissed, url: None, note: None };
    let [ours, theirs] = ["a", "b"].map(|who| (Party::session(who, who), a.ts));
    let resolved = resolve(&request, at(0, "a", Kind::Edit), &ours.0.clone(), &[ours, theirs], &[]).record;
    check_contest(&[a.clone(), commit.clone()], "Conflict[(5, 5)] a[(5, 5)] b[(5, 5)]");
    check_contest(&[a, commit, resolved], "");
}

#[test]
fn in_one_tree_a_hunk_is_its_first_writers() {
    let first = Record { ts: NOW - 2 * MINUTE, ..wrote("a", "1", &[(4, 1, "x")]) };
    let second =
        |who| Record { checkout_id: Some("a".into()), ..wrote(who, "1", &[(4, 1, "x"), (9, 1, "y")]) };
    check_contest(&[first.clone(), second("b")], "Shared[] a[(5, 5)] b[(10, 10)]");
    check_contest(&[first.clone(), second("a2")], "Shared[] a[(5, 5)] a[(10, 10)]");
    check_contest(&[first, at(2, "a", Kind::SessionEnd), second("a2")], "");
}

#[test]
fn says_how_it_sees_those_without_a_session() {
    let by = |who, tool: &str| Record { tool: Some(tool.to_owned()), ..at(5, who, Kind::Edit) };
    let found = view(&[
        at(1, "a", Kind::Edit),
        by("a2", COMMIT_TOOL),
        by("b", COMMIT_TOOL),
        by("c", WATCH_TOOL),
        at(300, "d", Kind::Edit),
    ]);
    let sights: Vec<_> = found.glimpses.items.iter().map(|it| (it.name.as_str(), it.sight)).collect();
    assert_eq!(sights, [("c", Sight::Saves), ("b", Sight::Commits), ("d", Sight::Quiet)]);
    assert_eq!(found.sessions.total, 1);
}

#[track_caller]
fn check_blocks(records: &[Record], filter: Filter, expected: &[&str]) {
    let words = |it: &blocks::Block| {
        let (start, end) = ((NOW - it.start) / MINUTE, (NOW - it.end) / MINUTE);
        let task = it.task.as_deref().unwrap_or("-");
        format!("{} {start}-{end} {task} {}e {}c", it.developer, it.edits, it.commits)
    };
    assert_eq!(blocks(records, &filter, 10, 10).items.iter().map(words).collect::<Vec<_>>(), expected);
}

#[test]
fn a_block_ends_at_silence_or_another_task() {
    let check = |next: Record, expected| {
        let records = [prompt(50, "a", "Add deletes"), at(45, "a", Kind::Edit), next];
        check_blocks(&records, Filter::default(), expected)
    };
    check(at(30, "a", Kind::Edit), &["a 50-30 Add deletes 2e 0c"]);
    check(at(29, "a", Kind::Edit), &["a 29-29 - 1e 0c", "a 50-45 Add deletes 1e 0c"]);
    check(prompt(40, "a", "go on"), &["a 50-40 Add deletes 1e 0c"]);
    check(prompt(40, "a", "Fix the login"), &["a 40-40 Fix the login 0e 0c", "a 50-45 Add deletes 1e 0c"]);
    check(at(40, "a", Kind::SessionEnd), &["a 50-45 Add deletes 1e 0c"]);
    check(at(40, "b", Kind::SessionStart), &["a 50-45 Add deletes 1e 0c"]);
    let commit = Record {
        tool: Some(COMMIT_TOOL.into()),
        author_session: Some("a".into()),
        ..at(40, "a2", Kind::Edit)
    };
    check(commit, &["a 50-40 Add deletes 1e 1c"]);
}

#[test]
fn blocks_are_filtered_by_person_and_path() {
    let records =
        [at(9, "Ann", Kind::Edit), Record { file_path: Some("srcs/b".into()), ..at(5, "bo", Kind::Edit) }];
    check_blocks(&records, Filter { person: Some("aN".into()), path: None }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: None, path: Some("src/".into()) }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: Some("bo".into()), path: Some("src".into()) }, &[]);
}
