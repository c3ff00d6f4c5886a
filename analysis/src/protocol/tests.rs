use serde_json::{Value, json};

use super::advice::advice;
use super::body::Body;
use super::check::{Ask, check};
use super::collisions::{self, collisions};
use super::intake::{self, Sender};
use super::joined;
use super::memory::{Caller, Memory};
use super::policy::Policy;
use super::settlement::Settlement;
use super::view::View;
use crate::time::{DAY, MINUTE};

const NOW: i64 = 20_000 * DAY;
const MEMORY: Memory<'_> = Memory { on: true, days: 7, default_branch: None };
const SENDER: Sender<'_> = Sender::anyone(NOW);

/// Alice's edit of `src/a.ts` on the branch `tax`, but for what `more` says.
fn edit(minutes_ago: i64, more: Value) -> Value {
    let edit = json!({
        "developer": "alice", "session_id": "s", "event_type": "edit", "file_path": "src/a.ts", "git_branch": "tax",
        "checkout_id": "co_a", "ts": NOW - minutes_ago * MINUTE,
    });
    joined(edit, more)
}

fn commit(minutes_ago: i64) -> Value {
    edit(minutes_ago, json!({"tool": "git-commit", "session_id": "commit-abc1234"}))
}

fn view(records: &[Value]) -> View {
    let served: Vec<String> = records.iter().map(Value::to_string).collect();
    let mut gathering = super::view::Gathering::default();
    served.iter().enumerate().rev().for_each(|(at, json)| gathering.add(at as i64 + 1, json));
    gathering.view(NOW)
}

fn bob() -> Ask<'static> {
    let caller = Caller { developer: Some("bob"), checkout_id: None };
    Ask { path: "src/a.ts".into(), caller, memory: true, window_minutes: 30, ..Ask::default() }
}

#[test]
fn soft_fields_are_dropped_and_hard_ones_refused() {
    let stored = |field: &str, value: Value| {
        let draft =
            intake::event(&Body::of(edit(0, json!({field: value}))).unwrap(), SENDER, "id".into()).ok()?;
        let record = joined(serde_json::from_str(&draft.body()).unwrap(), json!({"task_hint": draft.hint}));
        Some(record[if field == "timestamp" { "ts" } else { field }].clone())
    };
    let cases = [
        ("prompt_id", json!("has space"), Some(json!(null))),
        ("checkout_id", json!(7), Some(json!(null))),
        ("agent_type", json!("stranger"), Some(json!(null))),
        ("agent_type", json!("probe-qa"), Some(json!("probe-qa"))),
        ("git_branch", json!("a<b"), Some(json!(null))),
        ("end_reason", json!("exit"), Some(json!(null))),
        ("symbols", json!(["ok_1", "not ok", 3, "ok_1"]), Some(json!(["ok_1"]))),
        ("developer", json!(" <Ann>\u{200B} \"A\" "), Some(json!("Ann 'A'"))),
        ("task_hint", json!("<tick>x</tick>"), Some(json!(null))),
        ("task_hint", json!("set DB_PASSWORD=hunter2"), Some(json!("set [hidden]"))),
        ("timestamp", json!("1970-01-01T02:00:01+02:00"), Some(json!(1000))),
        ("timestamp", json!("soon"), Some(json!(NOW))),
        ("timestamp", json!(1e30), Some(json!(NOW))),
        ("developer", json!("<>"), None),
        ("tool", json!(7), None),
        ("task_hint", json!("x".repeat(501)), None),
        ("diff", json!({"after": "x".repeat(4001)}), None),
    ];
    for (field, value, expected) in cases {
        assert_eq!(stored(field, value.clone()), expected, "{field}: {value}");
    }
}

#[test]
fn settings_that_are_sent_again_do_not_undo_newer_ones() {
    let mut policy = Policy::default();
    let mut admit = |ts: i64, settings: Value| {
        let record = json!({"report_id": "s", "event_type": "settings", "ts": ts, "settings": settings});
        policy.admit(&mut intake::record(record, SENDER, 0).unwrap(), 1)
    };
    assert!(admit(20, json!({"scope": "dir", "colour": "red"})) && !admit(10, json!({"scope": "file"})));
    assert_eq!(
        (policy.settings.scope.as_deref(), &policy.settings.others["colour"]),
        (Some("dir"), &json!("red"))
    );
}

#[test]
fn advice_has_the_levels_of_the_protocol() {
    let level = |records: &[Value], ask: Ask<'_>| {
        let view = view(records);
        let advice = advice(&check(&view, &ask, MEMORY), &ask, NOW, true)?;
        assert!(
            advice.text.to_lowercase().starts_with(&format!("[agentmash: {}", advice.level)),
            "{advice:?}"
        );
        assert!(!advice.text.contains("in this working tree"), "{advice:?}");
        Some((advice.level, advice.strict_block))
    };
    let named = |minutes| [edit(minutes, json!({"symbols": ["total"], "file_path": "src/b.ts"}))];
    let ended = [edit(1, json!({})), edit(0, json!({"event_type": "session_end"}))];
    let importing = || Ask { imports: vec!["total".into()], ..bob() };
    assert_eq!(level(&ended[..1], bob()), Some(("active", true)));
    assert_eq!(level(&ended, bob()), Some(("stale", true)));
    assert_eq!(level(&[edit(6, json!({}))], bob()), Some(("recent", true)));
    assert_eq!(level(&ended, Ask { branch: Some("main"), ..bob() }), Some(("parallel", true)));
    assert_eq!(level(&named(20), importing()), Some(("active", true)));
    assert_eq!(level(&named(20), Ask { branch: Some("main"), ..importing() }), Some(("parallel", true)));
    assert_eq!(level(&named(1), Ask { neighbours: true, ..bob() }), Some(("nearby", true)));
    assert_eq!(level(&named(1), bob()), None);
    assert_eq!(level(&[edit(31, json!({}))], bob()), Some(("parallel", false)));
    let own = [edit(1, json!({"developer": "bob"}))];
    assert_eq!(level(&own, Ask { session: Some("other"), ..bob() }), Some(("active", false)));
    assert_eq!(level(&own, Ask { session: Some("s"), ..bob() }), None);
    let claim = edit(
        1,
        json!({"event_type": "claim", "claim": {"id": "c", "task": "t", "paths": ["src"], "expires_ts": NOW + 1}}),
    );
    assert_eq!(level(&[claim], bob()), Some(("claimed", false)));
}

#[test]
fn advice_words_shared_names_as_the_hook_does() {
    let names: Vec<String> = (0..9).map(|n| format!("total{n}").repeat(15)).collect();
    let text = |symbols: &[String], checkout_id| {
        let more = json!({"symbols": symbols, "file_path": "src/b.ts", "task_hint": "Add tax ".repeat(60)});
        let ask = Ask { imports: symbols.to_vec(), caller: Caller { checkout_id, ..bob().caller }, ..bob() };
        advice(&check(&view(&[edit(20, more)]), &ask, MEMORY), &ask, NOW, symbols.len() > 1).unwrap().text
    };
    assert_eq!(
        text(&["total".into()], Some("co_a")),
        "[AgentMash: ACTIVE COLLISION] alice's agent changed src/b.ts in this working tree on branch tax 20 min ago, \
         and has gone silent. They changed `total`, which your edit touches or uses. Your file is src/a.ts. Read their file as it is now, \
         and keep their names and shapes."
    );
    let long = text(&names, Some("co_b"));
    assert!(long.chars().count() <= crate::advisory::MAX_CHARS && long.contains("more names"), "{long}");
}

#[test]
fn work_is_open_until_something_settles_it() {
    let is_open = |records: &[Value]| !MEMORY.open(&view(records)).is_empty();
    let said = |by: &str, body: Value| {
        let settlement = Settlement::of(&Body::of(body).unwrap()).unwrap();
        json!({"developer": by, "event_type": "branch_settled", "ts": NOW - 10 * MINUTE, "settlement": settlement})
    };
    let by_commit = || said("bob", json!({"state": "merged", "commits": ["ABC1234ff"]}));
    let plain = |minutes| edit(minutes, json!({}));
    assert!(is_open(&[plain(60)]) && !is_open(&[plain(8 * 24 * 60)]));
    for branch in ["main", "develop", "abc1234", ""] {
        assert!(!is_open(&[edit(60, json!({"git_branch": branch}))]), "{branch}");
    }
    assert!(!is_open(&[plain(70), commit(60), by_commit()]));
    let sha256 = joined(commit(60), json!({"commit": format!("abc1234{:057}", 0)}));
    assert!(!is_open(&[sha256, by_commit()]));
    assert!(is_open(&[commit(60), joined(by_commit(), json!({"event_type": "heartbeat"}))]));
    assert!(is_open(&[commit(60), plain(50), by_commit()]));
    assert!(is_open(&[commit(60), by_commit(), plain(5)]));
    assert!(!is_open(&[plain(60), said("alice", json!({"state": "gone", "branch": "tax"}))]));
    assert!(is_open(&[plain(60), said("bob", json!({"state": "gone", "branch": "tax"}))]));
    assert!(is_open(&[
        plain(60),
        said("alice", json!({"state": "merged", "branch": "tax", "dirty": ["src/a.ts"]}))
    ]));
    assert!(is_open(&[
        plain(60),
        said("alice", json!({"state": "merged", "branch": "tax", "checkout_id": "co_b"}))
    ]));
    assert!(is_open(&[
        plain(60),
        said("alice", json!({"state": "landed", "branch": "tax", "files": ["b.ts"]}))
    ]));
    assert!(!is_open(&[plain(60), edit(5, json!({"event_type": "settled", "settled": "merged"}))]));
    assert!(!is_open(&[plain(60), edit(5, json!({"event_type": "footprint", "footprint": {}}))]));

    let landed =
        said("alice", json!({"state": "landed", "branch": "tax", "files": ["src/a.ts"], "at": "fedcba9"}));
    assert_eq!(check(&view(&[plain(20), landed]), &bob(), MEMORY).holders[0].commit, Some("fedcba9"));
}

#[test]
fn an_old_client_hears_only_of_unmerged_work_that_it_probably_lacks() {
    let hears = |records: &[Value]| {
        !check(&view(records), &Ask { memory: false, ..bob() }, MEMORY).unmerged.is_empty()
    };
    assert!(hears(&[commit(60)]) && !hears(&[commit(49 * 60)]));
    assert!(!hears(&[commit(60), edit(90, json!({"developer": "bob", "file_path": "b.ts"}))]));
    assert!(!hears(&[commit(60), edit(50, json!({"developer": "bob", "git_branch": "main"}))]));
}

#[test]
fn unmerged_work_collides_only_for_an_advisory_caller() {
    let view = view(&[
        commit(600),
        edit(1, json!({"developer": "bob", "git_branch": "main", "checkout_id": "co_b"})),
    ]);
    let ask = collisions::Ask {
        developer: Some("bob"),
        session: None,
        since: NOW - 60 * MINUTE,
        advisory: true,
        memory: true,
    };
    let found = collisions(&view, ask, MEMORY);
    assert_eq!(
        [&found[0]["key"], &found[0]["theirs"][0]["commit"]],
        ["src/a.ts|alice,bob|branch:tax", "abc1234"]
    );
    assert!(collisions(&view, collisions::Ask { advisory: false, ..ask }, MEMORY).is_empty());
    assert!(collisions(&view, collisions::Ask { session: Some("other"), ..ask }, MEMORY).is_empty());
}
