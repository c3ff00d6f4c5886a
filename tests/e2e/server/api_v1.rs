//! What `/api/v1` adds to protocol 1.

use super::*;

#[test]
fn each_wrong_credential_has_its_own_refusal() {
    let (_world, server, room) = start();
    let (key, nobody) = (room.key(), server.anonymous());
    let bearer = |api: &Api, token: &str| api.with("authorization", &format!("Bearer {token}"));
    let (reader, id) = api_token(&room, &["read"]);
    has(&bearer(&nobody, key).get("/api/v1/room").is(200), json!({"label": "shop"}));
    has(
        &reader.without("x-agentmash-room").get("/api/v1/me").is(200),
        json!({"credential": "api_token", "scopes": ["read"]}),
    );
    reader.get("/api/v1/team").is(200);

    nobody.get(&format!("/api/v1/team?room={key}")).is_refusal(400, "key_in_url");
    nobody.get("/api/v1/team").is_refusal(401, "room_unauthorized");
    bearer(&room, &developer_token(&room, "a")).get("/api/v1/team").is_refusal(400, "invalid_credentials");
    reader.with("x-agentmash-room", key).get("/api/v1/team").is_refusal(400, "ambiguous_credentials");
    reader.without("x-agentmash-room").get("/api/v1/team").is_refusal(400, "room_required");
    reader.get("/team").is_refusal(401, "api_token_v1_only");
    reader.post("/api/v1/events", record("a")).is_refusal(403, "insufficient_scope");
    reader
        .post("/api/v1/tokens", json!({"name": "more", "scopes": ["read"]}))
        .is_refusal(403, "insufficient_scope");
    room.with("content-type", "text/plain").post("/api/v1/events", record("a")).is_refusal(415, "json_only");
    room.get("/api/v1/live").is_refusal(426, "upgrade_required");
    room.get("/api/v1/check").is_refusal(400, "invalid_request");
    room.post("/api/v1/rooms", json!({})).is_refusal(404, "not_found");

    room.send("DELETE", &format!("/api/v1/tokens/{id}"), b"").is(200);
    let refused = reader.get("/api/v1/team");
    has(
        &refused.is(401),
        json!({"code": "invalid_token", "request_id": refused.headers["x-request-id"].to_str().unwrap()}),
    );
    assert!(refused.headers.contains_key("www-authenticate"));
    assert!(room.get("/api/v1/tokens").is(200)["tokens"][0]["revoked_at"].is_string());
}

#[test]
fn a_token_that_writes_is_still_no_admin() {
    let (_world, _server, room) = start();
    let (writer, _) = api_token(&room, &["read", "write"]);
    let purge = json!({"report_id": "p", "event_type": "purge", "scope": "events"});
    let settings = json!({"report_id": "s", "event_type": "settings", "settings": {"stream_diffs": true}});
    assert_eq!(writer.append(json!([record("a"), purge, settings])), ["stored", "refused", "refused"]);
    (1..10).for_each(|_| drop(api_token(&room, &["read"])));
    room.post("/api/v1/tokens", json!({"name": "eleventh", "scopes": ["read"]}))
        .is_refusal(429, "rate_limited");
}

#[test]
fn a_check_comes_with_advice() {
    let (_world, _server, room) = start();
    room.post("/api/v1/events", edit("alice", "a.ts", json!({"git_branch": "tax", "task_hint": "Add tax"})))
        .is(201);
    let advice =
        |query: &str| room.get(&format!("/api/v1/check?developer=bob&{query}")).is(200)["advice"].take();
    let found = advice("file_path=a.ts&branch=main");
    has(
        &found,
        json!({"level": "parallel", "severity": 2, "developer": "alice", "file": "a.ts", "strict_block": true}),
    );
    assert!(
        found["text"]
            .as_str()
            .unwrap()
            .starts_with("[AgentMash: PARALLEL EDIT] Branch tax: alice's agent changed a.ts")
    );
    assert!(
        found.to_string().contains("Add tax")
            && !advice("file_path=a.ts&hints=0").to_string().contains("Add tax")
    );
    assert_eq!(advice("file_path=b.ts"), Value::Null);
    room.post("/claims", json!({"developer": "ann", "session_id": "s", "task": "Plans", "paths": ["b.ts"]}))
        .is(201);
    has(&advice("file_path=b.ts"), json!({"level": "claimed", "severity": -1, "strict_block": false}));
    assert!(advice("file_path=b.ts").to_string().contains("Plans"));
    assert!(!advice("file_path=b.ts&hints=0").to_string().contains("(task"));
}

#[test]
fn a_credential_over_its_rate_is_told_when_to_return() {
    let (_world, server, room) = start();
    assert_eq!(room.get("/api/v1/check?file_path=a").headers["ratelimit-limit"], "1200");
    // The minute may turn on the way.
    let refused = (0..5000).map(|_| room.get("/api/v1/me")).find(|reply| reply.status != 200).unwrap();
    refused.is_refusal(429, "rate_limited");
    assert_eq!([&refused.headers["ratelimit-limit"], &refused.headers["ratelimit-remaining"]], ["600", "0"]);
    assert_eq!(refused.headers["retry-after"], refused.headers["ratelimit-reset"]);
    room.get("/api/v1/log").is(200);
    server.room().get("/api/v1/me").is(200);
}
