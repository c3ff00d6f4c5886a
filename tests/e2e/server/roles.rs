//! Every route, with every kind of caller.

use std::collections::BTreeSet;

use super::company::{Company, invite};
use super::*;
use crate::support::Postgres;

const EVERYONE: &str =
    "nobody removed revoked invited page screen reader viewer writer ci old-key key member admin";
const READERS: &str = "page screen reader viewer writer ci old-key key member admin";
const WRITERS: &str = "writer ci old-key key member admin";
const TEAM: &str = "old-key key member admin";
const MEMBERS: &str = "member admin";
const ADMINS: &str = "admin";
/// Only the secret in the path counts, and that of these members has been replaced.
const LINKS: &str = "invited page screen ci old-key key";

/// Each route, what is sent to it, and who is let through. A row stands for its path under `/api/v1` too, and an API
/// token passes only there.
#[rustfmt::skip]
const TABLE: &[(&str, &str, &str)] = &[
    ("POST /log", r#"{"records": []}"#, WRITERS),
    ("GET /log", "", READERS),
    ("POST /events", r#"{"event_type": "prompt"}"#, WRITERS),
    ("GET /events", "", READERS),
    ("GET /check", "", READERS),
    ("GET /activity", "", READERS),
    ("GET /team", "", READERS),
    ("GET /collisions", "", READERS),
    ("POST /claims", r#"{"task": "Plans", "paths": ["a.ts"]}"#, WRITERS),
    ("GET /claims", "", READERS),
    ("POST /claims/release", "", WRITERS),
    ("POST /resolutions", r#"{"file_path": "a.ts", "outcome": "pr"}"#, WRITERS),
    ("GET /branches", "", READERS),
    ("POST /branches/settled", r#"{"state": "gone", "branch": "old"}"#, WRITERS),
    ("GET /live", "", READERS),
    ("GET /stream", "", READERS),
    ("GET /room", "", READERS),
    ("GET /me", "", READERS),
    ("POST /tokens", r#"{"name": "bot", "scopes": ["read"]}"#, ADMINS),
    ("GET /tokens", "", TEAM),
    ("DELETE /tokens/{id}", "", ADMINS),
    ("GET /openapi.json", "", EVERYONE),
    ("POST /rooms", "", EVERYONE),
    ("DELETE /rooms", "", ADMINS),
    ("GET /rooms/self", "", "invited page screen viewer ci old-key key member admin"),
    ("POST /rooms/settings", r#"{"retention_days": 1}"#, ADMINS),
    ("POST /rooms/rotate", "", ADMINS),
    ("POST /rooms/revoke", "", ADMINS),
    ("POST /rooms/purge", r#"{"scope": "events"}"#, ADMINS),
    ("POST /rooms/purge", r#"{"scope": "events", "own": true}"#, MEMBERS),
    ("POST /rooms/tokens", "", "old-key key admin"),
    ("GET /rooms/tokens", "", TEAM),
    ("POST /rooms/tokens/revoke", r#"{"developer": "spare"}"#, ADMINS),
    ("POST /rooms/tokens/revoke", r#"{"own": true}"#, "viewer member admin"),
    // Those who have no use for a new credential are only told how they stand.
    ("POST /rooms/join", "", "invited page screen viewer ci old-key key member admin"),
    ("POST /rooms/invitations", "", ADMINS),
    ("POST /rooms/invitations", r#"{"developer": "spare", "role": "viewer"}"#, ADMINS),
    ("POST /rooms/invitations", r#"{"own": true, "role": "admin"}"#, ADMINS),
    ("POST /rooms/invitations", r#"{"own": true}"#, MEMBERS),
    ("POST /rooms/invitations", r#"{"own": true, "ci": true}"#, MEMBERS),
    ("GET /rooms/members", "", TEAM),
    ("POST /rooms/members/role", r#"{"developer": "bob", "role": "admin"}"#, ADMINS),
    ("POST /rooms/members/remove", r#"{"developer": "spare"}"#, ADMINS),
    ("POST /rooms/members/revoke", "", ADMINS),
    ("GET /rooms/{key}", "", LINKS),
    ("GET /audit", "", TEAM),
    ("GET /", "", EVERYONE),
    ("GET /r/{key}", "", "page screen old-key key"),
    ("GET /assets/{name}", "", EVERYONE),
    ("GET /r/assets/{name}", "", EVERYONE),
    ("GET /healthz", "", EVERYONE),
    ("GET /metrics", "", EVERYONE),
    ("GET /api/config", "", EVERYONE),
    ("POST /auth/cli/start", "", EVERYONE),
];

/// The callers of a new room, in the order of [`EVERYONE`], and the id of an API token.
fn callers(server: &Server) -> ([Api; 14], String) {
    let mut room = Company::on(server);
    let [member, viewer, removed, revoked, _] =
        ["bob", "vera", "rob", "reva", "spare"].map(|name| room.member(name));
    room.set_role("vera", "viewer");
    room.alice.post("/rooms/tokens/revoke", json!({"developer": "reva"})).is(200);
    room.remove("rob");
    let (old_key, page) = (room.key.clone(), room.page());
    let key = old_key.with(
        "x-agentmash-room",
        room.alice.post("/rooms/rotate", json!({})).is(200)["room"].as_str().unwrap(),
    );
    let links = [json!({}), json!({"role": "viewer"}), json!({"own": true, "ci": true})];
    let [invited, screen, ci] = links.map(|body| invite(&room.alice, body));
    let [(reader, id), (writer, _)] =
        [&["read"][..], &["read", "write"]].map(|scopes| api_token(&room.alice, scopes));
    let [reader, writer] = [reader, writer].map(|api| api.without("x-agentmash-token"));
    let nobody = server.anonymous().with("x-agentmash-room", "mash_0123456789abcdefghij");
    (
        [
            nobody, removed, revoked, invited, page, screen, reader, viewer, writer, ci, old_key, key,
            member, room.alice,
        ],
        id,
    )
}

fn check(database: &str) {
    let world = World::new();
    let server = Server::with(&world, database, &["--rate-scale", "100"]);
    let row_of = |method: &str, path: &str| format!("{method} {}", path.trim_start_matches("/api/v1"));
    let served: BTreeSet<String> = routes().iter().map(|(method, path)| row_of(method, path)).collect();
    assert_eq!(served, TABLE.iter().map(|row| row.0.to_owned()).collect(), "every route needs a row");

    let (shared, mut wrong) = (callers(&server), Vec::new());
    for (method, path) in routes() {
        for (_, fields, allowed) in TABLE.iter().filter(|row| row.0 == row_of(method, &path)) {
            // What manages a room may change who is in it.
            let own = (method != "GET" && *allowed != WRITERS).then(|| callers(&server));
            let (callers, id) = own.as_ref().unwrap_or(&shared);
            for (name, caller) in EVERYONE.split(' ').zip(callers) {
                let usual = json!({"developer": format!("new {name}"), "session_id": "s", "id": id});
                let body =
                    analysis::protocol::joined(usual, serde_json::from_str(fields).unwrap_or_default());
                let url = path.replace("{id}", id).replace("{key}", caller.key()).replace("{name}", "app.js");
                let url = format!("{url}?file_path=a.ts&developer=ann&part=snapshot");
                let status = match path.as_str() {
                    "/api/v1/stream" if caller.try_lines(&url).is_some() => 200,
                    _ => {
                        caller
                            .with("accept", "text/html")
                            .send(method, &url, body.to_string().as_bytes())
                            .status
                    }
                };
                let is_api_token = matches!(name, "reader" | "writer");
                let may = allowed.split(' ').any(|it| it == name)
                    && (!is_api_token || path.starts_with("/api/v1") || *allowed == EVERYONE);
                let is_right = match (may, path.trim_start_matches("/api/v1")) {
                    (true, "/live") => status == 426,
                    (true, "/auth/cli/start") => status == 503,
                    (true, _) => (200..300).contains(&status),
                    (false, _) => [401, 403, 404].contains(&status),
                };
                wrong.extend(
                    (!is_right).then(|| format!("{name} got {status} from {method} {path} {fields}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_route_holds_every_role_to_its_rights_on_sqlite() {
    check("server.db");
}

#[test]
#[ignore = "needs PostgreSQL; run tests/run"]
fn every_route_holds_every_role_to_its_rights_on_postgres() {
    check(&Postgres::start().url());
}
