//! The team server, through HTTP.

mod api_v1;
mod company;
mod crashes;
mod fuzz;
mod isolation;
mod log;
mod members;
mod node_client;
mod operation;
mod roles;
mod rooms;
mod streams;

use serde_json::{Value, json};

use crate::support::{Api, Server, World};

/// A server on SQLite with one room.
fn start() -> (World, Server, Api) {
    let world = World::new();
    let server = Server::start(&world);
    let room = server.room();
    (world, server, room)
}

fn now() -> i64 {
    std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() as i64
}

/// An edit that serves as a protocol 1 event and, with a `report_id`, as a record.
fn edit(developer: &str, path: &str, more: Value) -> Value {
    let event = json!({"developer": developer, "session_id": format!("{developer}-1"), "event_type": "edit", "file_path": path});
    analysis::protocol::joined(event, more)
}

fn record(id: &str) -> Value {
    edit("alice", "a.ts", json!({"report_id": id}))
}

/// One field of each item of a list.
#[track_caller]
fn each(list: &Value, field: &str) -> Value {
    list.as_array()
        .unwrap_or_else(|| panic!("not a list: {list}"))
        .iter()
        .map(|item| item[field].clone())
        .collect()
}

/// Asserts that `found` has everything in `wanted`. Objects may have more fields.
#[track_caller]
fn has(found: &Value, wanted: Value) {
    fn fits(found: &Value, wanted: &Value) -> bool {
        match (found, wanted) {
            (Value::Object(found), Value::Object(wanted)) => {
                wanted.iter().all(|(name, value)| found.get(name).is_some_and(|found| fits(found, value)))
            }
            (Value::Array(found), Value::Array(wanted)) => {
                found.len() == wanted.len()
                    && found.iter().zip(wanted).all(|(found, wanted)| fits(found, wanted))
            }
            _ => found == wanted,
        }
    }
    assert!(fits(found, &wanted), "wanted {wanted}\nin {found}");
}

/// A client with a new API token of the room, and that token's id.
fn api_token(room: &Api, scopes: &[&str]) -> (Api, String) {
    let made = room.post("/api/v1/tokens", json!({"name": "ci", "scopes": scopes})).is(201);
    let text = |name: &str| made[name].as_str().unwrap();
    let api = room
        .with("x-agentmash-room", text("room_ref"))
        .with("authorization", &format!("Bearer {}", text("token")));
    (api, text("id").to_owned())
}

fn developer_token(room: &Api, developer: &str) -> String {
    let made = room.post("/rooms/tokens", json!({"developer": developer, "alias": null})).is(201);
    made["token"].as_str().unwrap().to_owned()
}

/// The next page of a stream that has records.
fn next_records(pages: &mut impl Iterator<Item = Value>) -> Value {
    pages.find(|page| page["records"] != json!([])).expect("the stream ended")
}

/// Every route in the server's own table, so that a test of all of them cannot forget a new one.
fn routes() -> Vec<(&'static str, String)> {
    let table = include_str!("../../../src/frontends/server/routes/mod.rs");
    let mut routes = Vec::new();
    for entry in table.split("pub const ROUTES").nth(1).unwrap().split("route(").skip(1).map(str::trim) {
        let quoted: Vec<&str> = entry.split('"').collect();
        routes.extend((!entry.starts_with("API")).then(|| (quoted[1], quoted[3].to_owned())));
        routes.extend((!entry.starts_with("TOP")).then(|| (quoted[1], format!("/api/v1{}", quoted[3]))));
    }
    assert!(routes.len() >= 50, "{routes:?}");
    routes
}
