//! What the story left on disk: recording it, and checking that this binary opens all of it.

use std::path::Path;

use analysis::record::{Kind, Record, Tag, WireRecord};
use serde_json::{Value, json};

use super::dump::{self, Dump, Files, Locals};
use super::story::{self, Story};
use crate::support::machines::Machine;
use crate::support::{Postgres, Server, World, tool};

const ROOM: &str = "room.sql";
const SERVER: &str = "server-sqlite.sql";
const POSTGRES: &str = "server-postgres.sql";
/// The small files of Alice's home and repository.
const FILES: &str = "files.json";
const KEY: &str = "home/.agentmash/checkout-key";
const KINDS: &str =
    "edit prompt session_start session_end heartbeat footprint claim release resolution settled other";

fn locals(alice: &Machine, server_url: &str) -> Locals {
    vec![
        ("<root>", alice.world.root.display().to_string()),
        ("<checkout>", alice.world.checkout_id(&alice.shop)),
        ("<repository>", alice.world.checkout_id(&alice.shop.join(".git"))),
        ("<server>", server_url.to_owned()),
    ]
}

pub fn record(story: Story, release: &Path) {
    let Story { alice, mut server, hub, secrets } = story;
    server.stop();
    alice.world.session(&alice.shop, "alice").prompt("Written during an outage");
    alice.world.kill_sync();
    let locals = locals(&alice, &server.url);
    let room = alice.world.room_file();
    let about = json!({"file": room.strip_prefix(&alice.world.root).unwrap()});
    dump::save(&release.join(ROOM), &dump::of_sqlite(&room), &about, &locals);
    dump::save(&release.join(SERVER), &dump::of_sqlite(&hub.root.join("server.db")), &secrets, &locals);

    let list = format!(
        "ls {KEY} home/.agentmash/credentials.json home/.agentmash/rooms/aliases/* shop/.mcp.json \
                        shop/.claude/settings.json shop/.claude/agentmash/config.json"
    );
    Files::read(&alice.world, &list, &locals).save(&release.join(FILES));
}

/// Runs a program from beside the cluster's own.
fn client(world: &World, program: &str, args: &[&str], input: &str) -> String {
    let program = tool("postgres").canonicalize().unwrap().with_file_name(program);
    world.run(world.command(program, &world.root).args(args), input.as_bytes()).ok().stdout
}

pub fn record_postgres(story: &Story, cluster: &Postgres, release: &Path) {
    let dumped = client(&story.hub, "pg_dump", &["--inserts", "--no-owner", &cluster.url()], "");
    // What is left loads into any version of PostgreSQL.
    let is_content =
        |line: &&str| !["--", "\\", "SET ", "SELECT ", "\n"].iter().any(|start| line.starts_with(start));
    let sql: String = dumped.split_inclusive('\n').filter(is_content).collect();
    dump::save(&release.join(POSTGRES), &sql, &story.secrets, &Locals::new());
}

/// Alice's machine and the server, as a release left them.
struct Restored {
    alice: Machine,
    room: Dump,
    server: Server,
    log: Dump,
}

fn restore(release: &Path) -> Restored {
    let alice = story::machine("alice");
    alice.sh(&story::alices_work());
    let mut files = Files::load(&release.join(FILES));
    // A checkout's id is made with the key.
    Files([files.0.remove_entry(KEY).unwrap()].into()).restore(&alice.world, &Locals::new());
    let log = Dump::load(&release.join(SERVER), &locals(&alice, ""));
    log.restore(&alice.world.root.join("server.db"));
    let server = Server::start(&alice.world);
    let locals = locals(&alice, &server.url);
    files.restore(&alice.world, &locals);
    let room = Dump::load(&release.join(ROOM), &locals);
    room.restore(&alice.world.root.join(room.about["file"].as_str().unwrap()));
    Restored { alice, room, server, log }
}

/// Each record of the dump is among `found`, with all that it had but its time, which is kept beside it.
#[track_caller]
fn assert_whole(dump: &Dump, found: &[Value]) {
    let stored = dump.records();
    for kind in KINDS.split(' ') {
        assert!(stored.iter().any(|record| record["event_type"] == kind), "no {kind}");
    }
    for record in stored {
        let now = found.iter().find(|found| found["report_id"] == record["report_id"]);
        let now = now.unwrap_or_else(|| panic!("a record is lost: {record}"));
        for (name, value) in record.as_object().unwrap().iter().filter(|(name, _)| *name != "ts") {
            assert!(value.is_null() || now[name] == *value, "{name} of {record} has become {}", now[name]);
        }
    }
}

#[track_caller]
fn assert_has(list: &Value, wanted: Value) {
    let fits = |item: &Value| wanted.as_object().unwrap().iter().all(|(name, value)| item[name] == *value);
    assert!(list.as_array().unwrap().iter().any(fits), "no {wanted} in {list:#}");
}

pub fn check(release: &Path) {
    let Restored { alice, room, server, log } = restore(release);
    let doctor = alice.run(&["doctor", "--json"]).json();
    for name in ["settings", "room", "server", "claude-hooks"] {
        assert_has(&doctor["checks"], json!({"name": name, "status": "ok"}));
    }
    let config = story::config();
    for (name, value) in config.as_object().unwrap().iter().filter(|(name, _)| *name != "rules") {
        let switch = value.as_bool().map(|on| if on { "on" } else { "off" });
        let shown = switch.or(value.as_str()).map_or(value.to_string(), str::to_owned);
        assert_has(&doctor["settings"], json!({"name": name, "value": shown}));
    }
    assert_has(&alice.run(&["rules", "--json"]).json()["rules"], config["rules"][0].clone());

    let status = alice.world.status(&alice.shop);
    assert_has(
        &status["sessions"],
        json!({"session_id": "bob", "task_hint": "Add soft deletes", "git_branch": "soft"}),
    );
    assert_has(&status["sessions"], json!({"session_id": "earlier", "presence": "ended"}));
    assert_has(&status["claims"], json!({"developer": "bob@example.com", "task": "Write the plan"}));
    assert!(!status["claims"].to_string().contains("second thought"), "a release was forgotten");
    let holders = json!(alice.world.holders(&alice.shop, "notes.txt"));
    assert_has(&holders, json!({"developer": "bob@example.com", "forecast": "conflict"}));
    assert_has(&holders, json!({"same_tree": true, "task_hint": "Tidy the notes"}));
    carry_on(&alice);

    let db = alice.world.room();
    let mut bodies = db.prepare("SELECT body FROM records").unwrap();
    let bodies = bodies.query_map([], |row| row.get::<_, String>(0)).unwrap();
    assert_whole(
        &room,
        &bodies.map(|body| serde_json::from_str(&body.unwrap()).unwrap()).collect::<Vec<_>>(),
    );
    let records = check_server(&server, &log);
    // The machine has its own credential by now, with no step of hers, and the operator can make her an admin.
    let member = &alice.run(&["members", "--json"]).ok().json()["members"][0];
    assert_eq!(
        (&member["developer"], member["machines"].as_array().unwrap().len()),
        (&json!("alice@example.com"), 1)
    );
    check_operator(&alice.world, "server.db", &server, &log);
    alice.run(&["invite"]).ok();
    assert_has(&json!(records), json!({"task_hint": "Written during an outage", "event_type": "prompt"}));
}

/// The session that was open goes on, and is warned.
fn carry_on(alice: &Machine) {
    let session = alice.world.session(&alice.shop, "alice");
    session.stop();
    session.set_line(6, "six by alice");
    let newcomer = alice.world.session(&alice.shop, "newcomer");
    newcomer.edit("src/user.ts", "createUser()", "createUser(name)").notes(&["bob@example.com", "conflict"]);
    alice.world.assert_no_faults();
}

pub fn check_with_strange_caches(release: &Path) {
    let Restored { alice, server: _server, .. } = restore(release);
    // The room is in today's format once it has been opened.
    alice.world.status(&alice.shop);
    for (table, column, among) in
        [("memos", "body", "1"), ("told", "body", "1"), ("meta", "value", "key LIKE 'survey %'")]
    {
        let garble = format!(r#"UPDATE {table} SET {column} = '[["another form"]]' WHERE {among}"#);
        assert!(alice.world.room().execute(&garble, []).unwrap() > 0, "{table}");
    }
    carry_on(&alice);
    alice.world.status(&alice.shop);
}

pub fn check_postgres(release: &Path) {
    let (world, cluster) = (World::new(), Postgres::start());
    let log = Dump::load(&release.join(POSTGRES), &Locals::new());
    client(&world, "psql", &["--set", "ON_ERROR_STOP=1", &cluster.url()], &log.sql);
    let server = Server::with(&world, &cluster.url(), &[]);
    check_server(&server, &log);
    check_operator(&world, &cluster.url(), &server, &log);
}

/// Once the operator has named an admin, the key still reports, and manages nothing.
fn check_operator(world: &World, database: &str, server: &Server, log: &Dump) {
    let named = world
        .agentmash(&world.root, &["serve", "admin", "alice@example.com", "--database", database])
        .ok()
        .stdout;
    let with = |key: &str| server.anonymous().with("x-agentmash-room", key);
    let joined = with(named.split_whitespace().last().unwrap()).post("/rooms/join", json!({})).is(201);
    assert_eq!([&joined["developer"], &joined["role"]], ["alice@example.com", "admin"]);
    let key = with(log.about["key"].as_str().unwrap());
    key.post("/rooms/rotate", json!({})).is(403);
    key.post("/events", json!({"developer": "erin", "session_id": "erin", "event_type": "prompt"})).is(201);
}

/// Gives the server's log.
fn check_server(server: &Server, log: &Dump) -> Vec<Value> {
    let secret = |name: &str| log.about[name].as_str().unwrap();
    let with_key = |name| server.anonymous().with("x-agentmash-room", secret(name));
    let (room, reader) = (
        with_key("key"),
        with_key("room_ref").with("authorization", &format!("Bearer {}", secret("api_token"))),
    );
    assert_eq!(with_key("former_key").get("/rooms/self").is(200)["retention_days"], 30);
    assert_has(&room.get("/rooms/tokens").is(200)["tokens"], json!({"developer": "alice@example.com"}));
    assert!(room.get("/audit").is(200)["entries"].as_array().unwrap().len() >= 5);
    let answer = reader.get("/api/v1/check?file_path=src/user.ts&developer=dan").is(200);
    assert_has(&answer["holders"], json!({"developer": "bob@example.com", "task_hint": "Add soft deletes"}));
    let event = json!({"developer": "dan", "session_id": "dan", "event_type": "prompt"});
    reader.post("/api/v1/events", event.clone()).is(403);
    room.post("/events", event).is(201);
    let records = room.records();
    assert_whole(log, &records);
    records
}

#[test]
#[should_panic(expected = "a record is lost")]
fn a_lost_record_is_noticed() {
    let room = Dump::load(&super::releases()[0].join(ROOM), &Locals::new());
    assert_whole(&room, &room.records()[1..]);
}

#[test]
fn every_stored_record_comes_whole_through_its_type() {
    for (release, file) in
        super::releases().iter().flat_map(|release| [ROOM, SERVER].map(|file| (release, file)))
    {
        let dump = Dump::load(&release.join(file), &Locals::new());
        let through = |stored: &Value| {
            let record: Record = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!(matches!(record.body, Kind::Unknown(_)), record.tag() == Tag::Other, "{stored}");
            // A server has kinds and fields of its own, which it keeps as JSON.
            let known = serde_json::from_value::<WireRecord>(stored.clone()).unwrap();
            assert_eq!(json!(record), json!(known));
            json!(record)
        };
        let records: Vec<Value> = dump.records().iter().map(through).collect();
        assert!(
            KINDS.split(' ').all(|kind| records.iter().any(|record| record["event_type"] == kind)),
            "{file}"
        );
    }
}
