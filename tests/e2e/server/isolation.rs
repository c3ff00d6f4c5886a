//! No credential of one room reads or writes another.

use super::*;

#[test]
fn on_every_route() {
    let world = World::new();
    let server = Server::with(&world, "server.db", &["--rate-scale", "100"]);
    let victim = server.room();
    victim.post("/rooms/settings", json!({"stream_diffs": true})).is(200);
    for developer in ["canary", "canary2"] {
        let more = json!({"report_id": developer, "task_hint": "canary", "git_branch": "tax", "diff": {"after": "canary"}});
        victim.post("/events", edit(developer, "a.ts", more)).is(201);
    }
    let claim = victim
        .post("/claims", json!({"developer": "ann", "session_id": "s", "task": "canary", "paths": ["."]}))
        .is(201);
    let victims_token = developer_token(&victim, "canary");
    developer_token(&victim, "ann");
    let (_, token_id) = api_token(&victim, &["read"]);
    let room_ref = victim.get("/rooms/self").is(200)["room_ref"].as_str().unwrap().to_owned();
    let state = || {
        (victim.records(), ["/rooms/self", "/audit", "/api/v1/tokens"].map(|path| victim.get(path).is(200)))
    };
    let before = state();

    let body = json!({
        "room_ref": room_ref, "developer": "ann", "session_id": "s", "event_type": "edit", "file_path": "a.ts", "task": "t",
        "paths": ["a.ts"], "claim_id": claim["claim"]["id"], "outcome": "pr", "state": "gone", "branch": "tax",
        "scope": "events", "name": "n", "scopes": ["read"], "grace_minutes": 0, "records": [record("new")],
    });
    for (method, path) in routes() {
        // Some routes end the room or its key, so each meets a new one.
        let own = server.room();
        let (token, _) = api_token(&own, &["read", "write"]);
        let (by_ref, developer) = (own.with("x-agentmash-room", &room_ref), developer_token(&own, "eve"));
        let callers = [
            by_ref.clone(),
            by_ref.with("authorization", &format!("Bearer {}", own.key())),
            by_ref.with("x-agentmash-token", &developer),
            own.with("x-agentmash-room", &victims_token),
            token.with("x-agentmash-room", &room_ref),
            token.without("x-agentmash-room"),
            token,
            own.with("x-agentmash-token", &victims_token),
        ];
        let path = path.replace("{id}", &token_id).replace("{key}", &room_ref);
        let url = format!("{path}?room={room_ref}&file_path=a.ts&developer=bob&memory=1&advisory=1");
        for (index, caller) in callers.iter().enumerate() {
            let text = match path.as_str() {
                "/api/v1/stream" => {
                    caller.try_lines(&url).map(|lines| lines.take(4).collect()).unwrap_or_default()
                }
                _ => caller.send(method, &url, body.to_string().as_bytes()).text,
            };
            assert!(
                !text.contains("canary") && !text.contains(&room_ref),
                "caller {index}: {method} {path}: {text}"
            );
        }
    }
    assert_eq!(state(), before);
}

#[test]
fn on_the_streams_and_in_the_ids_of_records() {
    let (_world, server, one) = start();
    let other = server.room();
    let (mut pages, mut socket) = (other.follow(""), streams::connect(&other, "/live"));
    streams::next(&mut socket);
    assert_eq!(one.append(json!([record("same")])), ["stored"]);
    assert_eq!(other.append(json!([edit("bob", "b.ts", json!({"report_id": "same"}))])), ["stored"]);
    has(&next_records(&mut pages), json!({"records": [{"seq": 1, "developer": "bob"}]}));
    assert_eq!(streams::next(&mut socket)["event"]["developer"], "bob");
}
