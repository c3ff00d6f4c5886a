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

/// What a commit by `who` leaves in the log: an edit of each file, and the end of its stand-in session.
fn commit(minutes_ago: i64, who: &str, files: &[(&str, Option<&str>)]) -> Vec<Record> {
    let of = |kind, (path, session): &(&str, Option<&str>)| {
        let fields = json!({
            "tool": COMMIT_TOOL, "session_id": format!("commit-{minutes_ago}"), "checkout_id": "a",
            "file_path": path, "author_session": session, "task_hint": "Subject",
        });
        with(&at(minutes_ago, who, kind), fields)
    };
    files.iter().map(|file| of("edit", file)).chain([of("session_end", &files[0])]).collect()
}

#[test]
fn a_commit_joins_its_sessions_block_and_never_ends_it() {
    let check = |commits: &[Vec<Record>], expected: &[&str]| {
        let session = vec![prompt(50, "a", "Add deletes"), at(45, "a", "edit"), at(35, "a", "edit")];
        check_blocks(&[session, commits.concat()].concat(), Filter::default(), expected)
    };
    let (whole, edited) = (["a 50-35 Add deletes 2e 1c"], ("src/a.rs", None));
    check(&[commit(40, "a", &[("x", Some("a"))])], &whole);
    check(&[commit(40, "another name", &[("x", Some("a"))])], &whole);
    check(&[commit(40, "a", &[("x", None), ("y", Some("a"))])], &whole);
    check(&[commit(40, "a", &[("x", None), edited])], &whole);

    let apart = ["a 50-35 Add deletes 2e 0c", "a 40-40 Subject 0e 1c"];
    check(&[commit(40, "a", &[("x", None)])], &apart);
    let elsewhere =
        commit(40, "a", &[edited]).iter().map(|it| with(it, json!({"checkout_id": "b"}))).collect();
    check(&[elsewhere], &apart);
    check(&[commit(42, "a", &[edited]), commit(40, "a", &[edited])], &[whole[0], apart[1]]);
    check(&[commit(5, "a", &[("x", Some("a"))])], &["a 5-5 Subject 0e 1c", apart[0]]);
}

#[test]
fn a_path_filter_matches_any_part_unless_it_starts_at_the_top() {
    let records = [with(&at(5, "a", "edit"), json!({"file_path": "src/Billing/tax.rs"}))];
    let finds =
        |path: &str| blocks(&records, &Filter { person: None, path: Some(path.into()) }, 1, 1).total == 1;
    for path in ["bill", "tax.rs", "ing/t", "/src", "src\\billing", "./", "./src/", "./src/Billing/tax.rs"] {
        assert!(finds(path), "{path}");
    }
    for path in ["taxes", "/ax", "bill/", "./Billing", "./sr"] {
        assert!(!finds(path), "{path}");
    }
}

#[test]
fn blocks_are_filtered_by_person_and_path() {
    let records = [at(9, "Ann", "edit"), with(&at(5, "bo", "edit"), json!({"file_path": "srcs/b"}))];
    check_blocks(&records, Filter { person: Some("aN".into()), path: None }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: None, path: Some("src/".into()) }, &["Ann 9-9 - 1e 0c"]);
    check_blocks(&records, Filter { person: Some("bo".into()), path: Some("a.rs".into()) }, &[]);
}
