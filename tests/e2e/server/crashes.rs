//! Several servers on one PostgreSQL, and what survives `kill -9`.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::support::{Postgres, eventually};

const WRITERS: usize = 4;
const EACH: usize = 100;

/// Writers send until they are answered and a follower reconnects from its cursor, while `crash` strikes twice.
fn check_exactly_once(write_to: [&Api; 2], read_from: &Api, mut crash: impl FnMut()) {
    let (answered, crashes) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let write = |writer: usize| {
        for number in 0..EACH {
            // The last records wait for the crashes, so that those always fall in mid-stream.
            eventually("the crashes", || {
                (number < EACH - 5 || crashes.load(Ordering::SeqCst) == 2).then_some(())
            });
            let body = json!({"records": [record(&format!("{writer}-{number}"))]}).to_string();
            let send = || write_to[writer % 2].try_send("POST", "/api/v1/log", body.as_bytes()).ok();
            eventually("an answer", || send().filter(|reply| reply.status == 200));
            answered.fetch_add(1, Ordering::SeqCst);
        }
    };
    let follow = || {
        let (mut seen, mut place) = (Vec::<Value>::new(), String::new());
        eventually("every record", || {
            for line in read_from.try_lines(&format!("/api/v1/log?follow=1&{place}"))? {
                let page: Value = serde_json::from_str(&line).ok()?;
                assert_eq!(page["reset"], false);
                seen.extend(page["records"].as_array().unwrap().iter().cloned());
                let last = seen.last().and_then(|last| last["report_id"].as_str()).unwrap_or_default();
                place =
                    format!("epoch={}&after={}&last={last}", page["epoch"].as_str().unwrap(), page["cursor"]);
                if seen.len() >= WRITERS * EACH {
                    return Some(());
                }
            }
            None
        });
        seen
    };
    let seen = std::thread::scope(|scope| {
        (0..WRITERS).for_each(|writer| drop(scope.spawn(move || write(writer))));
        let follower = scope.spawn(follow);
        for progress in [40, 200] {
            eventually("some progress", || (answered.load(Ordering::SeqCst) >= progress).then_some(()));
            crash();
            crashes.fetch_add(1, Ordering::SeqCst);
        }
        follower.join().unwrap()
    });
    let ids: std::collections::BTreeSet<String> =
        seen.iter().map(|record| record["report_id"].to_string()).collect();
    assert_eq!((seen.len(), ids.len()), (WRITERS * EACH, WRITERS * EACH));
    assert!(seen.iter().zip(1..).all(|(record, seq)| record["seq"] == seq));
    assert_eq!(read_from.at(&read_from.url).records(), seen);
}

#[test]
fn every_record_arrives_once_though_the_server_is_killed() {
    let (_world, mut server, room) = start();
    check_exactly_once([&room, &room], &room, || {
        server.kill();
        server.resume();
    });
}

#[test]
#[ignore = "needs PostgreSQL, which tests/run installs"]
fn every_record_arrives_once_on_postgres_though_it_or_a_server_is_killed() {
    let (world, mut postgres) = (World::new(), Postgres::start());
    let [mut one, other] = [(); 2].map(|()| Server::with(&world, &postgres.url(), &[]));
    let room = one.room();
    check_exactly_once([&room, &room.at(&other.url)], &room.at(&other.url), || {
        postgres.kill();
        other.anonymous().get("/healthz").is_refusal(503, "unavailable");
        postgres.resume();
    });
    let room = one.room();
    check_exactly_once([&room, &room.at(&other.url)], &room.at(&other.url), || {
        one.kill();
        one.resume();
    });
}

#[test]
#[ignore = "needs PostgreSQL, which tests/run installs"]
fn two_servers_on_postgres_act_as_one_over_tls() {
    let (world, postgres) = (World::new(), Postgres::with_tls());
    let url = postgres.url();
    let untrusting = url.split("&sslrootcert").next().unwrap();
    let ran = world.agentmash(&world.root, &["serve", "--listen", "127.0.0.1:0", "--database", untrusting]);
    assert!(
        ran.stderr.contains("invalid peer certificate") && ran.stderr.contains("sslrootcert=FILE"),
        "{ran:?}"
    );

    // They start together, and so both try to migrate.
    let [one, other] = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| Server::with(&world, &url, &[])))
            .map(|started| started.join().unwrap())
    });
    let here = one.room();
    let there = here.at(&other.url);
    let mut socket = streams::connect(&there, "/live");
    streams::next(&mut socket);
    here.post("/events", record("a")).is(201);
    assert_eq!(streams::next(&mut socket)["event"]["report_id"], "a");
    there.post("/events", record("a")).is(200);
    // This one is too long for a notification.
    here.append(json!([edit("alice", "a.ts", json!({"report_id": "b", "padding": "x".repeat(20_000)}))]));
    assert_eq!(streams::next(&mut socket)["event"]["report_id"], "b");
    has(
        &there.get("/check?file_path=a.ts&developer=bob").is(200),
        json!({"holders": [{"developer": "alice"}]}),
    );
    here.post("/rooms/rotate", json!({"grace_minutes": 0})).is(200);
    assert_eq!(streams::next(&mut socket), 4001);
    there.get("/team").is(401);
}
