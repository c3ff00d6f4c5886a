//! The routes that machines sync through.

use super::*;

#[test]
fn one_bad_record_spoils_no_other_and_what_is_unknown_is_kept() {
    let (_world, _server, room) = start();
    let future = json!({"report_id": "f", "event_type": "hologram", "depth": {"z": 1}, "seq": 99});
    let absolute = edit("alice", "/home/a.ts", json!({"report_id": "b"}));
    let statuses =
        room.append(json!([record("a"), absolute, 7, future, record("a"), {"event_type": "edit"}]));
    assert_eq!(statuses, ["stored", "refused", "refused", "stored", "duplicate", "refused"]);
    has(
        &room.records().into(),
        json!([{"seq": 1, "report_id": "a"}, {"seq": 2, "event_type": "hologram", "depth": {"z": 1}}]),
    );
    room.post("/api/v1/log", json!({"records": vec![record("a"); 501]})).is(400);
}

#[test]
fn a_wrong_clock_is_corrected() {
    let (_world, _server, room) = start();
    let (before, day) = (now(), 86_400_000);
    let at = |id: &str, ts: i64| edit("alice", "a.ts", json!({"report_id": id, "ts": ts}));
    room.post("/api/v1/log", json!({"sent_at": before + day, "records": [at("a", before + day - 60_000)]}))
        .is(200);
    room.append(json!([at("b", before + day)]));
    let times: Vec<i64> = room.records().iter().map(|record| record["ts"].as_i64().unwrap()).collect();
    assert!([times[0] + 60_000, times[1]].iter().all(|ts| (before..=now()).contains(ts)), "{times:?}");
}

#[test]
fn a_cursor_from_before_a_restore_is_reset() {
    let (world, mut server, room) = start();
    room.append(json!([record("a")]));
    server.kill();
    world.sh(&world.root, "mkdir backup; cp server.db* backup");
    server.resume();
    let room = room.at(&server.url);
    room.append(json!([record("b")]));
    let epoch = room.get("/api/v1/log").is(200)["epoch"].as_str().unwrap().to_owned();
    let read = |place: &str| room.at(&room.url).get(&format!("/api/v1/log?{place}")).is(200);
    let place = format!("epoch={epoch}&after=2&last=b");
    has(&read(&place), json!({"reset": false, "records": [], "cursor": 2, "more": false}));
    has(
        &read(&format!("epoch={epoch}&limit=1")),
        json!({"records": [{"seq": 1}], "cursor": 1, "more": true}),
    );
    has(&read("epoch=another&after=2"), json!({"reset": true, "records": [{}, {}]}));

    server.kill();
    world.sh(&world.root, "rm server.db*; cp backup/* .");
    server.resume();
    has(&read(&place), json!({"reset": true, "records": [{"report_id": "a"}], "cursor": 1}));
    let room = room.at(&server.url);
    room.append(json!([record("c"), record("d")]));
    has(&room.follow(&place).next().unwrap(), json!({"reset": true, "records": [{}, {}, {}], "cursor": 3}));
}

#[test]
fn a_follower_gets_the_backlog_and_then_everything_from_every_route() {
    let (_world, _server, room) = start();
    room.append(json!([record("a"), record("b")]));
    let mut pages = room.follow("limit=1");
    has(&pages.next().unwrap(), json!({"records": [{"seq": 1}], "more": true}));
    has(&pages.next().unwrap(), json!({"records": [{"seq": 2}], "more": false}));
    room.post("/claims", json!({"developer": "a", "session_id": "s", "task": "t", "paths": ["src"]})).is(201);
    has(
        &next_records(&mut pages),
        json!({"records": [{"event_type": "claim", "claim": {"paths": ["src"]}}]}),
    );
    room.post("/rooms/settings", json!({"stream_diffs": true, "scope": "dir"})).is(200);
    has(
        &next_records(&mut pages),
        json!({"stream_diffs": true, "records": [{"settings": {"scope": "dir", "reconcile_mode": "approve"}}]}),
    );
    room.post("/rooms/purge", json!({"scope": "events"})).is(200);
    has(
        &next_records(&mut pages),
        json!({"records": [{"event_type": "purge", "scope": "events"}], "cursor": 5}),
    );
    has(&pages.next().unwrap(), json!({"records": [], "cursor": 5}));
    room.post("/rooms/rotate", json!({"grace_minutes": 0})).is(200);
    assert!(pages.take(3).count() < 3, "the stream outlived its key");
}

#[test]
fn a_diff_is_streamed_only_with_consent_and_never_stored() {
    let (world, _server, room) = start();
    let with_diff = |id: &str| {
        edit("alice", "a.ts", json!({"report_id": id, "diff": {"before": null, "after": "let canary = 1"}}))
    };
    let mut pages = room.follow("");
    pages.next();
    room.append(json!([with_diff("a")]));
    assert_eq!(next_records(&mut pages).get("diffs"), None);
    room.post("/rooms/settings", json!({"stream_diffs": true})).is(200);
    next_records(&mut pages);
    room.post("/events", with_diff("b")).is(201);
    let diff = json!({"event_id": 3, "developer": "alice", "file_path": "a.ts", "before": null, "after": "let canary = 1", "edits": 1});
    has(&next_records(&mut pages), json!({"diffs": [diff]}));
    has(&room.get("/activity").is(200), json!({"recent_diffs": [diff]}));
    assert_eq!(world.sh(&world.root, "grep -l canary server.db* *.log || true"), "");
    for on in [false, true] {
        room.post("/rooms/settings", json!({"stream_diffs": on})).is(200);
    }
    has(&room.get("/activity").is(200), json!({"recent_diffs": []}));
}
