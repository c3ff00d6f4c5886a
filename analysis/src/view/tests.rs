use serde_json::json;

use super::blocks::{Filter, blocks};
use super::*;
use crate::collision::tests::{NOW, at};
use crate::record::tests::with;
use crate::record::{COMMIT_TOOL, WATCH_TOOL};

fn prompt(minutes_ago: i64, who: &str, text: &str) -> Record {
    with(&at(minutes_ago, who, "prompt"), json!({"task_hint": text}))
}

fn view(records: &[Record]) -> Snapshot {
    let (records, claims) = (records.to_vec(), Vec::new());
    snapshot(Facts {
        records,
        claims,
        picture: None,
        contests: &[],
        glimpses: &[],
        window_minutes: 60,
        now: NOW,
    })
}

#[test]
fn says_how_it_sees_those_without_a_session() {
    let by = |who, tool: &str| with(&at(5, who, "edit"), json!({"tool": tool}));
    let found = view(&[
        at(1, "a", "edit"),
        by("a2", COMMIT_TOOL),
        by("b", COMMIT_TOOL),
        by("c", WATCH_TOOL),
        at(300, "d", "edit"),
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
        let records = [prompt(50, "a", "Add deletes"), at(45, "a", "edit"), next];
        check_blocks(&records, Filter::default(), expected)
    };
    check(at(30, "a", "edit"), &["a 50-30 Add deletes 2e 0c"]);
    check(at(29, "a", "edit"), &["a 29-29 - 1e 0c", "a 50-45 Add deletes 1e 0c"]);
    check(prompt(40, "a", "go on"), &["a 50-40 Add deletes 1e 0c"]);
    check(prompt(40, "a", "Fix the login"), &["a 40-40 Fix the login 0e 0c", "a 50-45 Add deletes 1e 0c"]);
    check(at(40, "a", "session_end"), &["a 50-45 Add deletes 1e 0c"]);
    check(at(40, "b", "session_start"), &["a 50-45 Add deletes 1e 0c"]);
    let commit = with(&at(40, "a2", "edit"), json!({"tool": COMMIT_TOOL, "author_session": "a"}));
    check(commit, &["a 50-40 Add deletes 1e 1c"]);
}

#[test]
fn blocks_are_filtered_by_person_and_path() {
    let records = [at(9, "Ann", "edit"), with(&at(5, "bo", "edit"), json!({"file_path": "srcs/b"}))];
    check_blocks(&records, Filter { person: Some("aN".into()), path: None }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: None, path: Some("src/".into()) }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: Some("bo".into()), path: Some("src".into()) }, &[]);
}
