use serde_json::json;

use super::*;
use crate::record::tests::{record, with};
use crate::time::HOUR;

const NOW: i64 = 1_800_000_000_000;

/// Edits are written as `developer path hours-ago`, with commas between.
fn facts(edits: &str) -> Facts {
    let edit = |text: &str| {
        let words: Vec<&str> = text.split_whitespace().collect();
        record(json!({
            "ts": NOW - words[2].parse::<i64>().unwrap() * HOUR, "event_type": "edit", "developer": words[0],
            "session_id": words[0], "file_path": words[1], "git_branch": "topic", "task_hint": "a private task",
        }))
    };
    Facts {
        now: NOW,
        span: 7 * DAY,
        thresholds: Thresholds {
            hot_min_devs: 2,
            hot_min_edits: 4,
            hot_window_ms: 48 * HOUR,
            pair_min_files: 2,
            stall_days: 3,
        },
        include_hints: false,
        records: edits.split_terminator(',').map(edit).collect(),
        older: Vec::new(),
        known_since: 0,
        truncated: false,
        unmerged: BTreeSet::from(["topic".to_owned()]),
    }
}

fn text(facts: Facts) -> String {
    let page = digest(facts).page("shop", Vec::new());
    let sections = page.sections.iter().flat_map(|section| {
        let lines = section.lines.iter().map(|line| line.render(str::to_owned, str::to_owned));
        [format!("# {}", section.heading)].into_iter().chain(lines)
    });
    [page.headline.clone()].into_iter().chain(sections).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn check(edits: &str, expected: &[&str]) {
    let zones = digest(facts(edits)).hot_zones;
    assert_eq!(
        zones.iter().map(|zone| format!("{:?} {}", zone.kind, zone.path)).collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_hot_file_needs_two_people_four_edits_and_two_of_them_close() {
    check("a d/x 1, a d/x 2, a d/x 3, b d/x 51", &["File d/x"]);
    check("a d/x 1, a d/x 2, a d/x 3, b d/x 52", &[]);
    check("a d/x 1, a d/x 2, b d/x 3", &[]);
    check("a d/x 1, a d/x 2, A d/x 3, A d/x 4", &[]);
    check("a d/x 160, a d/x 161, b d/x 162, b d/x 168", &[]);
}

#[test]
fn a_directory_is_hot_only_across_files_and_with_no_hot_file() {
    check("a d/x 1, a d/x 2, b d/y 3, b d/y 4", &["Directory d"]);
    check("a x 1, a x 2, b y 3, b y 4", &[]);
    check("a d/x 1, b d/x 2, a d/y 100, a d/y 101", &[]);
    check("b d/x 1, a d/x 2, a d/y 3, a d/y 4", &["Directory d"]);
    check("a d/x 1, a d/x 2, b d/x 3, b d/x 4, b d/y 4", &["File d/x"]);
    check("a d/e/x 1, a d/e/x 2, b d/f/y 3, b d/f/y 4", &[]);
}

#[test]
fn one_persons_agents_make_a_hot_file_unless_they_took_turns() {
    let agents = |hands: [&str; 4]| {
        let mut facts = facts("a x 4, a x 3, a x 2, a x 1");
        for (record, hand) in facts.records.iter_mut().zip(hands) {
            let words: Vec<&str> = hand.split(' ').collect();
            *record = with(
                record,
                json!({"session_id": words[0], "checkout_id": words.get(1), "agent_id": words.get(2)}),
            );
        }
        digest(facts).hot_zones.first().map(|zone| zone.agents)
    };
    assert_eq!(agents(["1 here", "2 here", "1 here", "2 here"]), Some(2));
    assert_eq!(agents(["1 here", "1 here", "2 there", "3 far"]), Some(3));
    assert_eq!(agents(["1 here p", "1 here q", "1 here p", "1 here q"]), Some(2));
    assert_eq!(agents(["1 here", "1 here", "2 here", "2 here"]), None);
    assert_eq!(agents(["1 here", "1 here p", "1 there", "1 here q"]), None);
}

#[test]
fn zones_go_by_people_then_edits_then_recency() {
    let edits = "a w 9, a w 9, b w 9, b w 9, a x 1, a x 1, b x 1, b x 1, a y 9, a y 9, a y 9, b y 9, b y 9, \
                 a z 9, a z 9, b z 9, c z 9";
    check(edits, &["File z", "File y", "File x", "File w"]);
}

#[test]
fn the_commit_of_reported_work_is_no_edit_and_keeps_its_branch_alive() {
    let mut facts = facts("a x 100, a x 100, a x 100, a x 100, a x 100, b x 1");
    facts.records[5] = with(&facts.records[5], json!({"tool": "git-commit", "author_session": "a"}));
    let digest = digest(facts);
    assert_eq!((digest.totals, digest.stalled.branches.len()), (Totals { people: 1, edits: 5, files: 1 }, 0));
}

#[test]
fn a_merged_branch_and_a_session_still_at_work_have_not_stalled() {
    let mut facts = facts("a x 100, a x 100, a x 100, a x 100, a x 100, b x 0, c x 9");
    facts.records[5..].iter_mut().for_each(|record| *record = with(record, json!({"event_type": "prompt"})));
    let stalled = digest(Facts { unmerged: BTreeSet::new(), ..facts }).stalled;
    assert!(stalled.branches.is_empty());
    assert_eq!(stalled.sessions.iter().map(|session| &session.developer).collect::<Vec<_>>(), ["c"]);
}

const FORTNIGHT: &str = "al@x s/a 80, al@x s/a 81, bo@x s/a 82, bo@y s/a 83, al@x t/b 110, bo@x t/b 111, \
                         al@x s/a 200, al@x s/a 200, cy s/a 200, cy s/a 200, al@x u 300, al@x u 300, cy u 300, cy u 300";

#[test]
fn a_full_digest_has_every_section() {
    insta::assert_snapshot!(text(facts(FORTNIGHT)), @"
    3 people made 6 edits in 2 files (2027-01-08 to 2027-01-15 UTC).
    # People
    al: 3 edits in 2 files over 3 days, mostly in s/, t/; on topic
    bo@x: 2 edits in 2 files over 2 days, mostly in s/, t/; on topic
    bo@y: 1 edit in 1 file over 1 day, mostly in s/; on topic
    # Where work concentrated
    s/: 67% of edits, by 3 people
    t/: 33% of edits, by 2 people
    # Hot zones
    s/a (repeat): 4 edits by al, bo@x, bo@y
    al and bo@x met in 2 files: s/a, t/b
    # Stalled
    topic: unmerged and idle for 3 days, after 6 edits by al, bo@x, bo@y
    # Against the period before
    Edits: 6, from 8 (-25%)
    People: 3, from 2
    Hot zones: 1, from 2
    Cooled: u
    ");
}

#[test]
fn a_period_that_is_partly_known_is_never_compared() {
    let shown = text(Facts { known_since: NOW - 13 * DAY, ..facts(FORTNIGHT) });
    assert!(shown.contains("goes back only to 2027-01-02") && !shown.contains("repeat"), "{shown}");
    assert!(
        text(Facts { known_since: NOW - 6 * DAY, ..facts(FORTNIGHT) })
            .contains("figures begin on 2027-01-09")
    );
}

#[test]
fn little_work_gets_few_words_and_hints_only_when_asked_for() {
    assert_eq!(text(facts("")), "No edits in the last 7 days (2027-01-08 to 2027-01-15 UTC).");
    assert!(text(facts("al x 1")).contains("# Edits\n2027-01-15 07:00 al changed x on topic\n# Against"));
    assert!(text(Facts { include_hints: true, ..facts("al x 1") }).contains("latest task: a private task"));
    assert!(!serde_json::to_string(&digest(facts(FORTNIGHT))).unwrap().contains("private"));
}
