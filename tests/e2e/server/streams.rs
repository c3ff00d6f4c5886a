//! The WebSocket and the event stream.

use std::net::TcpStream;

use tungstenite::{Message, WebSocket};

use super::*;

pub fn connect(room: &Api, path: &str) -> WebSocket<TcpStream> {
    let address = room.url.trim_start_matches("http://");
    let stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    tungstenite::client(format!("ws://{address}{path}?room={}", room.key()), stream).unwrap().0
}

/// The next frame, or the close code.
pub fn next(socket: &mut WebSocket<TcpStream>) -> Value {
    loop {
        match socket.read().unwrap() {
            Message::Text(text) => return serde_json::from_str(&text).unwrap(),
            Message::Close(frame) => return u16::from(frame.unwrap().code).into(),
            _ => {}
        }
    }
}

#[test]
fn a_socket_tells_what_happens_from_now_on() {
    let (_world, _server, room) = start();
    room.post("/events", record("before")).is(201);
    let mut socket = connect(&room, "/live");
    has(
        &next(&mut socket),
        json!({"type": "hello", "room_ref": room.get("/rooms/self").is(200)["room_ref"]}),
    );
    room.post("/events", record("after")).is(201);
    has(&next(&mut socket), json!({"type": "event", "event": {"id": 2, "file_path": "a.ts"}}));
    let body = json!({
        "developer": "a", "session_id": "s", "task": "t", "paths": ["src"], "file_path": "a.ts", "outcome": "pr",
        "state": "gone", "branch": "tax",
    });
    let steps = [
        ("/claims", "claim"),
        ("/claims/release", "claim_released"),
        ("/resolutions", "resolution"),
        ("/branches/settled", "branch_settled"),
    ];
    for (path, frame) in steps {
        room.post(path, body.clone());
        assert_eq!(next(&mut socket)["type"], frame);
    }
    let key = room.post("/rooms/rotate", json!({"grace_minutes": 0})).is(200)["room"].take();
    assert_eq!(next(&mut socket), 4001);

    let room = room.with("x-agentmash-room", key.as_str().unwrap());
    let mut socket = connect(&room, "/api/v1/live");
    next(&mut socket);
    room.send("DELETE", "/rooms", b"").is(200);
    assert_eq!(next(&mut socket), 4003);
}

#[test]
fn an_event_stream_closes_with_its_token() {
    let (_world, _server, room) = start();
    let (reader, id) = api_token(&room, &["read"]);
    let mut streams: Vec<_> = (0..5).map(|_| reader.try_lines("/api/v1/stream").unwrap()).collect();
    reader.get("/api/v1/stream").is_refusal(429, "stream_limit");
    let mut lines = streams.pop().unwrap().filter(|line| !line.is_empty() && !line.starts_with(':'));
    room.post("/events", record("a")).is(201);
    let opening: Vec<String> = lines.by_ref().take(6).collect();
    assert_eq!(
        [&opening[0], &opening[1], &opening[3], &opening[4]],
        ["retry: 5000", "event: hello", "event: event", "id: 1"]
    );
    room.send("DELETE", &format!("/api/v1/tokens/{id}"), b"").is(200);
    let closing: Vec<String> = lines.collect();
    assert!(closing[0] == "event: close" && closing[1].contains("4001"), "{closing:?}");
}

#[test]
fn a_room_has_room_for_two_hundred_streams() {
    let (_world, _server, room) = start();
    let sockets: Vec<_> = (0..200).map(|_| connect(&room, "/live")).collect();
    assert_eq!(next(&mut connect(&room, "/live")), 1013);
    room.get("/api/v1/log?follow=1").is_refusal(429, "stream_limit");
    drop(sockets);
    crate::support::eventually("a free place", || room.try_lines("/api/v1/log?follow=1").map(drop));
}
