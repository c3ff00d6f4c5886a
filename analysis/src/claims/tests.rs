use serde_json::json;

use super::*;
use crate::record::{RecordId, Until};
use crate::time::{DAY, HOUR, MINUTE};

pub(crate) fn by(developer: &str, session: &str, ts: i64) -> Record<()> {
    Record {
        id: RecordId::new(format!("{session}-{ts}")),
        developer: developer.into(),
        session_id: SessionId::new(session),
        branch: Some("feature".into()),
        ts,
        ..Record::default()
    }
}

pub(crate) fn on(paths: &[&str]) -> Request {
    let paths = paths.iter().map(|path| (*path).to_owned()).collect();
    Request { task: "split billing".into(), paths, ..Request::default() }
}

fn until_merged(paths: &[&str]) -> Request {
    Request { until: Some(Until::Merged), ..on(paths) }
}

pub(crate) fn claim(log: &mut Vec<Record>, request: &Request, by: Record<()>) -> Granted {
    let (live, developer) = (live(&*log, by.ts), by.developer.clone());
    let standing =
        Standing { live: &live, on_default_branch: by.branch.as_deref() == Some("main"), memory: 7 * DAY };
    let granted = grant(request, by, standing, |claim| !claim.is_by(&developer)).unwrap();
    log.push(granted.record.clone());
    granted
}

/// Whether a claim made by ann's session 1 at time 10 stands at `now`, after `then`.
fn stands(request: &Request, then: Option<Record>, now: i64) -> bool {
    let mut log = Vec::new();
    claim(&mut log, request, by("ann", "1", 10));
    log.extend(then);
    !live(&log, now).is_empty()
}

#[test]
fn a_path_covers_itself_and_what_is_below() {
    assert!(covers("src", "src") && covers("src", "src/a.ts") && covers(".", "a"));
    assert!(!covers("src", "src2/a.ts") && !covers("src/a.ts", "src"));
}

#[test]
fn only_relative_paths_are_kept() {
    assert_eq!(relative_path("./src//a/").as_deref(), Some("src/a"));
    assert_eq!(relative_path("./").as_deref(), Some("."));
    for path in ["", " ", "/etc", "../a", "a/../../b", "C:\\a", "a\nb"] {
        assert_eq!(relative_path(path), None, "{path}");
    }
    let standing = Standing { live: &[], on_default_branch: false, memory: DAY };
    assert_eq!(grant(&on(&["/etc"]), by("ann", "1", 0), standing, |_| true), Err(Invalid::NoPath));
}

#[test]
fn lasts_two_hours_and_eight_at_most() {
    assert!(stands(&on(&["a"]), None, 2 * HOUR) && !stands(&on(&["a"]), None, 2 * HOUR + 10));
    let long = Request { ttl_minutes: Some(i64::MAX), ..on(&["a"]) };
    assert!(stands(&long, None, 8 * HOUR) && !stands(&long, None, 8 * HOUR + 10));
    assert!(stands(&Request { ttl_minutes: Some(-1), ..on(&["a"]) }, None, 5 * MINUTE));
}

#[test]
fn an_ordinary_claim_ends_with_its_session() {
    let end = |session, ts| {
        Some(by("ann", session, ts).with(Kind::SessionEnd { reason: None, by: Box::default() }))
    };
    assert!(!stands(&on(&["a"]), end("1", 20), 30));
    assert!(stands(&on(&["a"]), end("2", 20), 30) && stands(&on(&["a"]), end("1", 5), 30));
    assert!(stands(&until_merged(&["a"]), end("1", 20), 6 * DAY));
}

#[test]
fn an_until_merged_claim_ends_with_its_branch_or_at_the_horizon() {
    let settled = |developer| Some(by(developer, "9", 20).with(Kind::Settled(None)));
    let request = until_merged(&["a"]);
    assert!(!stands(&request, settled("Ann"), 30) && !stands(&request, None, 8 * DAY));
    assert!(stands(&request, settled("bob"), 30) && stands(&on(&["a"]), settled("ann"), 30));
    let on_main = Record { branch: Some("main".into()), ..by("ann", "1", 0) };
    assert_eq!(claim(&mut Vec::new(), &request, on_main).claim.terms.until, None);
}

#[test]
fn a_renewal_unites_paths_and_names_the_session_it_replaced() {
    let mut log = Vec::new();
    claim(&mut log, &until_merged(&["a"]), by("ann", "1", 0));
    let renewal =
        claim(&mut log, &Request { task: "more".into(), ..until_merged(&["b"]) }, by("ann", "2", 5));
    let answer = serde_json::to_value(&renewal).unwrap();
    assert_eq!(answer["replaced"], json!({"developer": "ann", "session_id": "1", "task": "split billing"}));
    assert_eq!((&answer["renewed"], &answer["claim"]["paths"]), (&json!(true), &json!(["b", "a"])));
    assert_eq!(live(&log, 6), [renewal.claim]);
}

#[test]
fn overlaps_have_the_shape_of_protocol_1() {
    let mut log = Vec::new();
    let named = |paths| Request { symbols: vec!["total".into()], ..on(paths) };
    claim(&mut log, &named(&["src", "docs"]), by("ann", "1", 0));
    claim(&mut log, &on(&["src"]), by("bob", "2", 1));
    let granted = claim(&mut log, &named(&["src/a.ts"]), by("bob", "3", 2));
    assert_eq!(
        serde_json::to_value(granted.overlaps).unwrap(),
        json!([{
            "id": "1-0", "developer": "ann", "task": "split billing", "paths": ["src", "docs"], "symbols": ["total"],
            "branch": "feature", "until": null, "created_ts": 0, "expires_ts": 7_200_000,
            "created_at": "1970-01-01T00:00:00.000Z", "expires_at": "1970-01-01T02:00:00.000Z",
            "session_id": "1", "checkout_id": null, "client": null,
            "overlap": {"paths": ["src"], "symbols": ["total"]},
        }])
    );
}

#[test]
fn release_outcomes() {
    let mut log = Vec::new();
    claim(&mut log, &on(&["a"]), by("ann", "1", 0));
    claim(&mut log, &until_merged(&["b"]), by("ann", "1", 1));
    let outcome = |log: &[Record], which, developer, session| {
        release(log, which, by(developer, session, 5)).map(|done| (done.outcome, done.released))
    };
    assert_eq!(outcome(&log, Which::Id("x"), "ann", "1"), Err(Denied::Unknown));
    assert_eq!(outcome(&log, Which::Id("1-0"), "bob", "1"), Err(Denied::NotYours));
    assert_eq!(outcome(&log, Which::Id("1-1"), "ann", "2"), Ok(("released", 1)));
    assert_eq!(outcome(&log, Which::Session { all: false }, "ann", "1"), Ok(("released", 1)));
    assert_eq!(outcome(&log, Which::Session { all: true }, "ann", "1"), Ok(("released", 2)));
    assert_eq!(outcome(&log, Which::Session { all: true }, "ann", "2"), Ok(("already_released", 0)));
    log.extend(release(&log, Which::Id("1-0"), by("ann", "1", 4)).unwrap().record);
    assert_eq!(outcome(&log, Which::Id("1-0"), "ann", "1"), Ok(("already_released", 0)));
}
