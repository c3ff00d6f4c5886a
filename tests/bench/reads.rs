//! `cargo bench -- reads [--records N] [--clients N]`: a server's memory while many clients read one full room at once.
//!
//! Each route gets a newly started server. The digest of its answer, less what follows the clock, lets two builds be compared.

use std::time::{Instant, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::load::peak_kilobytes;
use crate::support::{Api, Server, World};

pub const MEMBERS: u64 = 20;

/// An edit as our own client reports it on a branch, or now and then a footprint that was replaced.
fn record(number: i64, ts: i64) -> Value {
    let (who, session) = (number % 20, number / 1000 * 20 + number % 20);
    let hunks = Vec::from_iter(
        (0..4).map(|at| json!([40 * at + number % 30, 3, 5, format!("{:016x}", number + at)])),
    );
    let base = |commit: i64| json!({"commit": format!("{commit:040x}"), "state": "text", "hunks": hunks, "echoes": [[41, 7, 2]]});
    let mut record = json!({
        "report_id": format!("r{number:021}"), "event_type": "footprint", "developer": format!("dev{who}@example.com"),
        "session_id": format!("{session:036}"), "file_path": format!("src/module{}/index.ts", number % 997), "ts": ts,
        "git_branch": format!("feature-{who}"), "checkout_id": format!("co_r{who:021}"), "counter": number,
        "footprint": {"bases": [base(100 + who), base(1)], "commits": [format!("{:040x}", 100 + who)]},
    });
    if number % 10 != 7 {
        let edit = json!({
            "event_type": "edit", "tool": "Edit", "client": "claude", "symbols": ["createUser", "deleteUser"],
            "task_hint": "Add soft deletes to users, and keep the old endpoints working", "prompt_id": "p_0123456789ab",
            "change_summary": "+17/-3 lines, touching createUser",
        });
        record.as_object_mut().unwrap().extend(edit.as_object().unwrap().clone());
    }
    record
}

/// Has each of the [`MEMBERS`] write their share of a room's records.
pub fn fill(room: &Api, tokens: &[String], records: i64) {
    let now = UNIX_EPOCH.elapsed().unwrap().as_millis() as i64;
    for first in (0..records).step_by(100 * MEMBERS as usize) {
        for (who, token) in (0..).zip(tokens) {
            let numbers = (first + who..records).step_by(MEMBERS as usize).take(100);
            let batch = numbers.map(|number| record(number, now - records + number)).collect();
            assert!(
                room.with("x-agentmash-token", token).append(batch).iter().all(|status| status == "stored")
            );
        }
    }
}

/// Takes out what differs from run to run: times, what follows from the clock, and the room's own names.
fn without_times(value: &mut Value) {
    const WORDS: [&str; 12] =
        ["ts", "ago", "now", "since", "touched", "at", "start", "end", "presence", "label", "ref", "link"];
    match value {
        Value::Object(fields) => {
            fields.retain(|name, _| name.rsplit('_').next().is_none_or(|last| !WORDS.contains(&last)));
            fields.values_mut().for_each(without_times);
        }
        Value::Array(items) => items.iter_mut().for_each(without_times),
        _ => (),
    }
}

pub fn run(args: &[String]) {
    let given = |flag: &str| {
        args.windows(2).find(|pair| pair[0] == flag).map(|pair| pair[1].parse().expect("a number"))
    };
    let (records, clients): (i64, i64) =
        (given("--records").unwrap_or(20_000), given("--clients").unwrap_or(8));
    let world = World::new();
    let mut server = Server::with(&world, "server.db", &["--rate-scale", "100"]);
    let (room, tokens) = server.company(MEMBERS);
    fill(&room, &tokens, records);
    let room = room.with("x-agentmash-token", &tokens[1]);
    println!("{clients} clients at once, three times over, on {records} records.\n");
    println!("| Route | Answer | Digest | Time for each round | Peak memory |\n|---|--:|---|--:|--:|");
    for route in [
        "/activity",
        "/team",
        "/collisions?developer=dev1@example.com&advisory=1",
        "/check?file_path=src/module1/index.ts&developer=dev1@example.com",
        "/branches?developer=dev1@example.com",
        "/r/KEY?part=snapshot",
        "/r/KEY?part=history",
    ] {
        server.stop();
        server.resume();
        let (path, began) = (route.replace("KEY", room.key()), Instant::now());
        std::thread::scope(|scope| {
            let client =
                || (0..3).for_each(|_| assert_eq!(room.at(&server.url).get(&path).status, 200, "{route}"));
            (0..clients).for_each(|_| drop(scope.spawn(client)));
        });
        let (seconds, reply) = (began.elapsed().as_secs_f64() / 3.0, room.at(&server.url).get(&path));
        let mut answer = reply.is(200);
        without_times(&mut answer);
        println!(
            "| `{}` | {} kB | {:08x} | {seconds:.2} s | {} MB |",
            route.split_once('?').filter(|_| !route.starts_with("/r/")).map_or(route, |(path, _)| path),
            reply.text.len() / 1000,
            xxhash_rust::xxh3::xxh3_64(answer.to_string().as_bytes()) as u32,
            peak_kilobytes(&server) / 1024
        );
    }
}
