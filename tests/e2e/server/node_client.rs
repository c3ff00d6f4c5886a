//! Protocol 1, with requests shaped as the Node client sends them.

use super::*;

#[test]
fn a_session_from_init_to_its_end() {
    let (_world, server, _) = start();
    let roomless = server.anonymous().with("x-agentmash-room", "").with("x-agentmash-hooks", "0.16.1");
    assert_eq!(roomless.get("/api/config").is(200), json!({"oauth": false}));
    assert_eq!(roomless.get("/healthz").is(200), json!({"ok": true}));
    roomless.post("/auth/cli/start", json!({})).is(503);
    let created = roomless.post("/rooms", json!({"label": "shop"})).is(201);
    let key = created["room"].as_str().unwrap();
    has(&created, json!({"server_url": server.url, "dashboard_url": format!("{}/r/{key}", server.url)}));
    let room = roomless.with("x-agentmash-room", key).with("x-agentmash-user", "amu_ignored");
    room.get("/api/v1/lobby/context").is(404);

    let nulls = json!({"tool": null, "file_path": null, "git_branch": "", "symbols": null, "diff": null, "agent_type": null});
    let prompt =
        json!({"event_type": "prompt", "task_hint": "Add soft deletes", "prompt_id": "p_abcdefghijkl"});
    room.post("/events", edit("Alice", "", analysis::protocol::joined(nulls, prompt))).is(201);
    let more = json!({
        "tool": "Edit", "git_branch": "soft", "task_hint": "Add soft deletes", "checkout_id": "co_a", "symbols": ["createUser", 7],
        "change_summary": "+2/-1 lines, touching createUser", "report_id": "r".repeat(22), "delayed_ms": 5, "repo": "a/b",
    });
    let stored = room.post("/events", edit("Alice", r"src\.\user.ts", more.clone())).is(201);
    has(
        &room.post("/events", edit("Alice", "other.ts", more)).is(200),
        json!({"id": stored["id"], "duplicate": true}),
    );

    let check = |query: &str| room.get(&format!("/check?{query}")).is(200);
    let holder = json!({
        "developer": "Alice", "file_path": "src/user.ts", "branch": "soft", "task_hint": "Add soft deletes", "minutes_ago": 0,
        "checkout_id": "co_a", "match_kind": "file", "confidence": "medium", "symbols": [], "presence": "active",
    });
    has(
        &check("file_path=src%2Fuser.ts&developer=bob&symbols=&imports=&branch=&memory=1&findings_for=x"),
        json!({"conflict": true, "holders": [holder], "window_minutes": 30, "scope": "file", "claimed": false, "claims": [],
               "stream_diffs": false, "unmerged": [], "memory_days": 7}),
    );
    has(&check("file_path=src/user.ts&developer=Alice"), json!({"conflict": false, "holders": []}));
    has(
        &check("file_path=api.ts&developer=bob&symbols=createUser"),
        json!({"holders": [{"confidence": "high"}]}),
    );
    has(&check("file_path=api.ts&developer=bob&symbols=createUser&imports="), json!({"holders": []}));

    let file = json!({"file_path": "src/user.ts", "task_hint": "Add soft deletes"});
    has(
        &room.get("/team?developer=bob").is(200),
        json!({"developers": [{"developer": "Alice", "prompt": "Add soft deletes", "files": ["src/user.ts"], "edits": [file]}],
               "unmerged": [{"branch": "soft", "files": [{"file_path": "src/user.ts"}]}]}),
    );
    room.post("/events", json!({"developer": "Alice", "session_id": "Alice-1", "event_type": "session_end", "end_reason": "exit"})).is(201);
    let activity = room.get("/activity?minutes=10080&developer=Alice").is(200);
    let session = json!({"prompt_id": "p_abcdefghijkl", "ended": true, "presence": "ended", "files": [file]});
    has(
        &activity,
        json!({"label": "shop", "sessions": [session], "hot_files": [], "claims": [], "recent_diffs": [], "you": ["alice"]}),
    );
    assert_eq!(each(&activity["events"], "event_type"), json!(["session_end", "edit", "prompt"]));
    assert!(!activity.to_string().contains(key));
}

#[test]
fn odd_input_is_taken_and_bad_input_is_named() {
    let (_world, server, room) = start();
    let cut = br#"{"developer":"a","session_id":"s","event_type":"prompt","task_hint":"fix \ud83d"}"#;
    room.without("content-type").send("POST", "/events", cut).is(201);
    assert_eq!(room.records()[0]["task_hint"], "fix \u{FFFD}");
    server.anonymous().get(&format!("/activity?room={}", room.key())).is(200);
    room.get("/activity?room=mash_someotherkey0000000000").is(200);

    room.post("/events", edit("a", "/etc/passwd", json!({}))).is_refusal(400, "file_path_not_relative");
    room.get("/check?file_path=../x&developer=a").is_refusal(400, "file_path_not_relative");
    assert_eq!(room.post("/events", json!({"developer": "a"})).is(400).get("code"), None);
    room.send("POST", "/events", b"{").is(400);
    room.send("POST", "/events", &vec![b' '; (1 << 20) + 1]).is(413);
    room.get("/observations").is(404);
    for key in ["", "nonsense", "mash_0000000000000000"] {
        room.with("x-agentmash-room", key).get("/activity").is_refusal(401, "room_unauthorized");
    }
    let preflight = room.send("OPTIONS", "/events", b"");
    assert_eq!(
        (preflight.status, preflight.headers["access-control-max-age"].to_str().unwrap()),
        (204, "600")
    );
    assert_eq!(room.get("/team").headers["access-control-allow-origin"], "*");
}

#[test]
fn a_path_may_end_in_a_slash_and_a_wrong_method_is_not_found() {
    let (_world, _server, room) = start();
    let (by_key, link) = (format!("/rooms/{}/", room.key()), format!("/r/{}/", room.key()));
    for path in ["/team/", "/api/v1/team/", "/rooms/self/", &by_key, &link, "/r/assets/app.js"] {
        room.get(path).is(200);
        assert_eq!(room.send("HEAD", path, b"").is(200), "");
    }
    assert_eq!(room.post("/team", json!({})).is(404), json!({"error": "there is no such route"}));
    room.send("DELETE", "/api/v1/events", b"").is_refusal(404, "not_found");
    room.get("/rooms/%FF").is_refusal(404, "room_unknown");
    for path in ["/team//", "/log", "/api/v1/branches", "/api/v1", "/r/"] {
        assert_eq!(room.get(path).is(404)["error"], "there is no such route", "{path}");
    }
    room.send("OPTIONS", "/nowhere", b"").is(204);
}

#[test]
fn events_page_newest_first_and_unknown_types_only_lie_there() {
    let (_world, _server, room) = start();
    let ts = now() - 60_000;
    for (path, kind) in [("1", "edit"), ("2", "edit"), ("3", "purge")] {
        room.post(
            "/events",
            edit("a", path, json!({"timestamp": ts, "event_type": kind, "scope": "events"})),
        )
        .is(201);
    }
    let first = room.get("/events?minutes=5&limit=2").is(200);
    has(&first["events"], json!([{"id": 3, "event_type": "purge", "ts": ts, "task_hint": null}, {"id": 2}]));
    let second = room
        .get(&format!("/events?minutes=5&limit=2&cursor={}", first["next_cursor"].as_str().unwrap()))
        .is(200);
    has(&second, json!({"events": [{"id": 1}], "next_cursor": null}));
    assert_eq!(room.records()[2]["event_type"], "other");
}

#[test]
fn claims_overlap_and_end() {
    let (_world, _server, room) = start();
    let claim = |developer: &str, paths: Value| {
        room.post("/claims", json!({"developer": developer, "session_id": developer, "task": "Billing", "paths": paths, "until": null}))
    };
    let first = claim("alice", json!([r"src\billing", "/etc"])).is(201);
    has(&first, json!({"ok": true, "claim": {"paths": ["src/billing"], "until": null}, "overlaps": []}));
    assert_eq!(
        first["claim"]["expires_ts"].as_i64().unwrap() - first["claim"]["created_ts"].as_i64().unwrap(),
        120 * 60_000
    );
    claim("alice", json!(["../x", "~/y"])).is(400);
    has(
        &claim("bob", json!(["src"])).is(201),
        json!({"overlaps": [{"developer": "alice", "overlap": {"paths": ["src/billing"]}}]}),
    );
    has(
        &room.get("/check?file_path=src/billing/tax.ts&developer=bob").is(200),
        json!({"conflict": false, "claimed": true, "claims": [{"developer": "alice"}]}),
    );
    has(
        &room.get("/claims?path=src/x.ts&developer=Bob").is(200),
        json!({"claims": [{"developer": "bob"}], "you": ["bob"]}),
    );
    has(&room.get("/claims?exclude=bob").is(200), json!({"claims": [{"developer": "alice"}]}));

    let release = |developer: &str, id: &Value| {
        room.post("/claims/release", json!({"developer": developer, "session_id": "new", "claim_id": id}))
    };
    let id = &first["claim"]["id"];
    release("bob", id).is(403);
    release("alice", &json!("claim_unknown")).is(404);
    for malformed in [json!(""), json!(7), json!(null)] {
        release("alice", &malformed).is(400);
    }
    has(&release("alice", id).is(200), json!({"outcome": "released", "released": 1}));
    has(&release("alice", id).is(200), json!({"outcome": "already_released", "released": 0}));
    room.post("/events", json!({"developer": "bob", "session_id": "bob", "event_type": "session_end"}))
        .is(201);
    has(&room.get("/claims").is(200), json!({"claims": []}));
    room.post("/rooms/purge", json!({"scope": "events"})).is(200);
    has(&room.get("/claims").is(200), json!({"claims": []}));
}

#[test]
fn of_two_claims_that_race_one_learns_of_the_other() {
    let (_world, _server, room) = start();
    for path in 0..10 {
        let claim = |who: &str| {
            room.post(
                "/claims",
                json!({"developer": who, "session_id": who, "task": "t", "paths": [path.to_string()]}),
            )
        };
        let answers = std::thread::scope(|scope| {
            ["a", "b"].map(|who| scope.spawn(move || claim(who).is(201))).map(|asked| asked.join().unwrap())
        });
        assert!(answers.iter().any(|answer| answer["overlaps"] != json!([])), "{answers:?}");
    }
}

#[test]
fn a_collision_is_resolved_and_opens_again() {
    let (_world, _server, room) = start();
    for developer in ["bob", "alice"] {
        room.post("/events", edit(developer, "a.ts", json!({"git_branch": "main", "symbols": ["total"]})))
            .is(201);
    }
    has(
        &room.get("/collisions").is(200),
        json!({"reconcile_mode": "off", "collisions": [{"key": "a.ts|alice,bob", "parties": [{}, {}]}]}),
    );
    let mine = || room.get("/collisions?developer=bob&session_id=bob-1&advisory=1&memory=1").is(200);
    let item = json!({"key": "a.ts|alice,bob", "theirs": [{"developer": "alice"}], "shared_symbols": ["total"], "same_branch": true});
    has(&mine(), json!({"reconcile_mode": "approve", "window_minutes": 60, "collisions": [item]}));
    let resolution = json!({"developer": "bob", "session_id": "bob-1", "file_path": "a.ts", "outcome": "no_conflict", "url": null});
    has(
        &room.post("/resolutions", resolution).is(201),
        json!({"settled": {"with": ["alice"], "between": []}, "still_open": false}),
    );
    has(&mine(), json!({"collisions": []}));
    has(&room.get("/activity").is(200), json!({"hot_files": [{"resolution": {"outcome": "no_conflict"}}]}));
    std::thread::sleep(std::time::Duration::from_millis(2));
    room.post("/events", edit("alice", "a.ts", json!({"git_branch": "main"}))).is(201);
    has(&mine(), json!({"collisions": [item]}));
}

#[test]
fn a_branch_is_remembered_until_it_settles() {
    let (_world, _server, room) = start();
    let commit = json!({"tool": "git-commit", "session_id": "commit-abc1234", "git_branch": "tax", "timestamp": now() - 3_600_000});
    room.post("/events", edit("alice", "a.ts", commit)).is(201);
    let claim = |session: &str, path: &str| {
        let body = json!({"developer": "alice", "session_id": session, "task": "Tax", "paths": [path], "branch": "tax", "until": "merged"});
        room.post("/claims", body)
    };
    claim("one", "a.ts").is(201);
    has(
        &claim("two", "b.ts").is(200),
        json!({"renewed": true, "replaced": {"session_id": "one"}, "claim": {"paths": ["b.ts", "a.ts"]}}),
    );
    let check = |more: &str| room.get(&format!("/check?file_path=a.ts&developer=bob{more}")).is(200);
    has(
        &check("&memory=1"),
        json!({"holders": [], "unmerged": [{"kind": "branch", "commit": "abc1234", "edited_since": false}]}),
    );
    has(&check(""), json!({"holders": [{"kind": "branch", "match_kind": "file", "symbols": []}]}));
    has(
        &room.get("/branches?developer=alice&claims=1").is(200),
        json!({"branches": [{"branch": "tax", "commits": ["abc1234"], "files": ["a.ts"]}]}),
    );

    let settle = |state: &str, commit: &str| {
        room.post("/branches/settled", json!({"developer": "bob", "session_id": "s", "state": state, "commits": [commit], "into": "main"}))
    };
    for (state, commit) in [("eaten", "abc1234"), ("merged", "--upload-pack"), ("gone", "abc1234")] {
        settle(state, commit).is(400);
    }
    has(&settle("merged", "abc1234def").is(200), json!({"settled": 1, "claims_released": 1}));
    has(&check("&memory=1"), json!({"unmerged": [], "claims": []}));
    assert_eq!(room.get("/rooms/self").is(200)["default_branch"], "main");
}
