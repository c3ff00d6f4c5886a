//! Creating rooms, and what a key can do to its room.

use super::*;

const ADMIN: &str = "an-admin-token-for-tests";

#[test]
fn creating_a_room_takes_the_admin_token_unless_the_server_is_private() {
    let (mut world, private, _) = start();
    private
        .anonymous()
        .with("x-forwarded-for", "192.0.2.1")
        .post("/rooms", json!({}))
        .is_refusal(401, "admin_required");
    let proxied = Server::with(&world, "b.db", &["--behind-proxy"]);
    proxied.anonymous().post("/rooms", json!({})).is_refusal(401, "admin_required");

    world.set("AGENTMASH_ADMIN_TOKEN", ADMIN);
    let server = Server::with(&world, "c.db", &["--public-url", "https://mash.example.com/"]);
    let admin = server.anonymous().with("authorization", &format!("Bearer {ADMIN}"));
    server
        .anonymous()
        .with("authorization", "Bearer guess")
        .post("/rooms", json!({}))
        .is_refusal(401, "admin_required");
    let key = "mash_mintedSomewhereElse";
    let adopt = |key: &str| admin.post("/rooms", json!({"label": "old", "room": key}));
    has(
        &adopt(key).is(201),
        json!({"room": key, "dashboard_url": format!("https://mash.example.com/r/{key}")}),
    );
    adopt(key).is_refusal(409, "room_exists");
    adopt("mash_short").is(400);
    has(&admin.get(&format!("/rooms/{key}")).is(200), json!({"room": key, "label": "old"}));
    assert!(
        admin
            .get(&format!("/r/{key}"))
            .text
            .contains(&format!("agentmash join https://mash.example.com/r/{key}"))
    );
    admin.get("/r/mash_0000000000000000").is(404);
    admin.get("/activity").is(401);
}

#[test]
fn a_rotated_key_works_through_its_grace_but_cannot_take_the_room_back() {
    let (_world, _server, old) = start();
    let rotated = old.post("/rooms/rotate", json!({})).is(200);
    has(&rotated, json!({"grace_minutes": 4320, "room_ref": old.get("/rooms/self").is(200)["room_ref"]}));
    let new = old.with("x-agentmash-room", rotated["room"].as_str().unwrap());
    old.post("/events", record("a")).is(201);
    old.post("/rooms/rotate", json!({})).is_refusal(403, "insufficient_scope");
    assert_eq!(
        old.append(json!([{"report_id": "p", "event_type": "purge", "scope": "events"}])),
        ["refused"]
    );
    has(&new.without("content-type").send("POST", "/rooms/revoke", b"").is(200), json!({"revoked": 1}));
    old.get("/activity").is_refusal(401, "room_unauthorized");
    has(&old.get("/rooms/self").is(404), json!({"code": "room_rotated", "rotated": true}));
    new.post("/rooms/rotate", json!({"grace_minutes": 0})).is(200);
    new.get("/activity").is(401);
    old.with("x-agentmash-room", "mash_0000000000000000").get("/rooms/self").is_refusal(404, "room_unknown");
}

#[test]
fn a_developer_token_names_the_writer() {
    let (_world, _server, room) = start();
    let carol = room.with("x-agentmash-token", &developer_token(&room, "carol"));
    room.post("/rooms/tokens", json!({"developer": "carol"})).is(409);
    has(
        &room.post("/rooms/settings", json!({"token_mode": "any", "retention_days": 30})).is(200),
        json!({"ok": true, "token_mode": "any", "retention_days": 30}),
    );
    room.post("/rooms/settings", json!({"token_mode": "github"})).is(400);
    room.post("/events", record("a")).is_refusal(401, "token_required");
    room.post("/api/v1/log", json!({"records": []})).is_refusal(401, "token_required");
    carol.post("/events", record("a")).is(201);
    carol.append(json!([record("b")]));
    assert_eq!(each(&room.get("/events").is(200)["events"], "developer"), json!(["carol", "carol"]));
    assert!(room.get("/rooms/tokens").is(200)["tokens"][0]["last_used"].is_string());
    has(&room.post("/rooms/tokens/revoke", json!({"developer": "carol"})).is(200), json!({"revoked": 1}));
    carol.post("/events", record("c")).is_refusal(401, "token_required");
    has(
        &room.post("/rooms/settings", json!({"retention_days": null})).is(200),
        json!({"token_mode": "any", "retention_days": null}),
    );
}

#[test]
fn a_deleted_room_leaves_only_its_audit_trail() {
    let (_world, _server, room) = start();
    room.post("/events", edit("a", "a.ts", json!({"task_hint": "Plans"}))).is(201);
    has(&room.post("/rooms/purge", json!({"scope": "prompts"})).is(200), json!({"affected": 1}));
    room.post("/rooms/purge", json!({})).is(400);
    has(
        &room.without("content-type").send("DELETE", "/rooms", b"").is(200),
        json!({"events_removed": 2, "audit_readable": true}),
    );
    room.get("/activity").is_refusal(410, "room_deleted");
    room.post("/events", record("a")).is_refusal(410, "room_deleted");
    has(&room.get("/rooms/self").is(404), json!({"code": "room_deleted", "deleted": true}));
    let audit = room.get("/audit").is(200);
    assert_eq!(each(&audit["entries"], "action"), json!(["delete", "purge", "create"]));
    assert!(audit["deleted_at"].is_string());
}
