//! What the person who runs a server sees.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::*;
use crate::support::eventually;

#[test]
fn no_secret_reaches_the_log_the_metrics_or_the_database() {
    let world = World::new();
    let server = Server::with(&world, "server.db", &["--log-requests"]);
    let room = server.room();
    let developer = developer_token(&room, "alice");
    let made = room.post("/api/v1/tokens", json!({"name": "ci", "scopes": ["read"]})).is(201);
    let planted = "ghp_0123456789abcdefghij";
    let event = edit("alice", "a.ts", json!({"task_hint": format!("Use {planted}")}));
    room.with("x-agentmash-token", &developer).post("/events", event).is(201);
    for path in ["/r/", "/rooms/", "/nowhere/", "/team?room=", "/api/v1/team?room="] {
        server.anonymous().get(&format!("{path}{}", room.key()));
    }
    let metrics = room.get("/metrics").text;
    assert!(
        metrics.contains("agentmash_requests_total{method=\"POST\",route=\"/events\",status=\"201\"} 1\n"),
        "{metrics}"
    );
    assert!(metrics.contains("agentmash_records_total{outcome=\"stored\"} 1\n"), "{metrics}");
    for secret in [room.key(), &developer, made["token"].as_str().unwrap(), planted] {
        assert_eq!(world.sh(&world.root, &format!("grep -l {secret} server.db* *.log || true")), "");
        assert!(!metrics.contains(secret));
    }
    let lines: Vec<Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["route"] == "/r/{key}" && line["room"] == made["room_ref"]),
        "{lines:?}"
    );
}

#[test]
fn stopping_ends_streams_and_keeps_the_room() {
    let (_world, mut server, room) = start();
    room.append(json!([record("a")]));
    let (mut pages, mut socket) = (room.follow(""), streams::connect(&room, "/live"));
    streams::next(&mut socket);
    pages.next();
    assert!(server.stop().success());
    assert_eq!(streams::next(&mut socket), 1001);
    assert!(pages.all(|page| page["records"] == json!([])));
    assert!(server.log().contains(r#""message":"stopped","all_finished":true"#), "{}", server.log());
    server.resume();
    assert_eq!(room.at(&server.url).records().len(), 1);
}

#[test]
fn a_connection_too_many_is_told_so() {
    let world = World::new();
    let server = Server::with(&world, "server.db", &["--max-connections", "2"]);
    let held = [server.anonymous(), server.anonymous()];
    held.iter().for_each(|api| drop(api.get("/healthz").is(200)));
    server.anonymous().get("/healthz").is_refusal(503, "connection_limit");
    drop(held);
    eventually("a free connection", || (server.anonymous().get("/healthz").status == 200).then_some(()));
}

/// The three wait side by side, since the longest limit is 30 s.
#[test]
fn clients_that_stall_are_let_go() {
    let (_world, server, room) = start();
    // This is more than the sockets' buffers hold.
    for number in 0..200 {
        let more = json!({"report_id": number.to_string(), "padding": "x".repeat(120_000)});
        assert_eq!(room.append(json!([edit("alice", "a.ts", more)])), ["stored"]);
    }
    let send = |request: String| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        stream
    };
    let head =
        |start: &str| format!("{start} HTTP/1.1\r\nhost: test\r\nx-agentmash-room: {}\r\n", room.key());
    let in_head = send(head("GET /team"));
    let in_body = send(head("POST /events") + "content-length: 100\r\n\r\n{");
    let _deaf = send(head("GET /api/v1/log?follow=1") + "\r\n");
    let has_followers = |count: u32| {
        let metrics = server.anonymous().get("/metrics").text;
        metrics.contains(&format!("\nagentmash_followers {count}\n")).then_some(())
    };
    eventually("the stream's start", || has_followers(1));

    let last_words = |mut stream: TcpStream| {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).map(|_| answer).unwrap()
    };
    assert!(last_words(in_body).starts_with("HTTP/1.1 408"));
    assert_eq!(last_words(in_head), "");
    eventually("the stream's end", || has_followers(0));
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let (world, server, _) = start();
    let refused = |args: &[&str]| {
        let ran = world.agentmash(&world.root, &[&["serve", "--listen"], args].concat());
        assert_eq!((ran.code, ran.stdout.as_str()), (Some(1), ""), "{ran:?}");
        ran.stderr
    };
    assert!(
        refused(&[server.url.trim_start_matches("http://")])
            .contains("Choose another address with --listen.")
    );
    assert!(world.home.join(".agentmash/server").is_dir());
    assert!(refused(&["127.0.0.1:0", "--database", "missing/x.db"]).contains("cannot open"));
    let url = format!("postgres://u:hunter2@/d?host={}", world.root.display());
    let said = refused(&["127.0.0.1:0", "--database", &url]);
    assert!(said.contains("cannot open the PostgreSQL database") && !said.contains("hunter2"), "{said}");
}
