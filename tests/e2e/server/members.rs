//! What members can and cannot do to one another.

use super::company::{Company, invite, join};
use super::*;
use crate::support::Postgres;

/// Each story has a room of its own. `other` shares the database of `server`, or is that server.
fn check(server: &Server, other: &Server) {
    a_name_is_one_persons(Company::on(server));
    nobody_writes_over_another(Company::on(server));
    a_removed_member_stays_out(Company::on(server), other);
    the_room_keeps_an_admin(Company::on(server));
    a_key_manages_a_room_until_it_has_an_admin(server);
    assert!(!server.log().contains("mash_") && !server.log().contains("amt_"));
}

#[test]
fn members_are_kept_apart_on_sqlite() {
    let (_world, server, _) = start();
    check(&server, &server);
}

#[test]
#[ignore = "needs PostgreSQL; run tests/run"]
fn members_are_kept_apart_on_two_servers_with_postgres() {
    let (world, postgres) = (World::new(), Postgres::start());
    check(&Server::with(&world, &postgres.url(), &[]), &Server::with(&world, &postgres.url(), &[]));
}

fn try_join(machine: &Api, name: &str) -> crate::support::api::Reply {
    machine.post("/rooms/join", json!({"developer": name, "rename": true}))
}

fn a_name_is_one_persons(room: Company) {
    let bob = room.member("bob");
    let unnamed = invite(&room.alice, json!({}));
    for name in ["alice", "ALICE", "\u{430}lice", " alice\u{200b}"] {
        for thief in [&room.key, &bob, &unnamed] {
            try_join(thief, name).is_refusal(409, "name_taken");
        }
        room.key.post("/rooms/tokens", json!({ "developer": name })).is_refusal(409, "name_taken");
    }
    let writer = api_token(&room.alice, &["read", "write"]).0.without("x-agentmash-token");
    for (id, caller) in [("a", &bob), ("b", &room.key), ("c", &writer)] {
        caller.append(json!([record(id)]));
    }
    room.key.post("/events", edit("carol", "a.ts", json!({}))).is(201);
    let names = each(&json!(room.key.records()), "developer");
    assert_eq!(names, json!(["bob", "unverified:alice", "unverified:alice", "carol"]));

    let second = invite(&bob, json!({"own": true}));
    has(&join(&second, "ignored").get("/api/v1/me").is(200), json!({"developer": "bob", "role": "member"}));
    try_join(&second, "eve").is_refusal(401, "link_ended");
    // One who leaves keeps the name, and gets it back on that machine alone.
    bob.post("/rooms/tokens/revoke", json!({"developer": "bob", "own": true})).is(200);
    bob.get("/activity").is_refusal(401, "credential_revoked");
    try_join(&room.machine("eve"), "bob").is_refusal(409, "name_taken");
    room.member("bob");
    room.alice.post("/rooms/tokens/revoke", json!({"developer": "bob"})).is(200);
    try_join(&room.machine("bob"), "bob").is_refusal(409, "name_taken");
}

fn nobody_writes_over_another(room: Company) {
    let (alice, bob) = (&room.alice, room.member("bob"));
    let commit = json!({
        "report_id": "hers", "checkout_id": "co_hers", "git_branch": "tax", "task_hint": "Add tax", "tool": "git-commit",
        "session_id": "commit-abcdef1", "change_summary": "commit abcdef1",
    });
    alice.append(json!([edit("alice", "a.ts", commit)]));
    let claim = alice.post("/claims", json!({"session_id": "s", "task": "Plans", "paths": ["a.ts"]})).is(201);
    let settlement =
        json!({"state": "merged", "commits": ["abcdef1"], "files": [], "dirty": [], "into": "tax"});
    let forged = [
        (
            json!({"event_type": "footprint", "file_path": "a.ts", "checkout_id": "co_hers", "counter": 99}),
            "refused",
        ),
        (json!({"event_type": "purge", "scope": "events"}), "refused"),
        (json!({"event_type": "settings", "settings": {"retention_days": 1}}), "refused"),
        (json!({"event_type": "prompt", "report_id": "hers"}), "duplicate"),
        (json!({"event_type": "session_end", "session_id": "s"}), "stored"),
        (json!({"event_type": "release", "released": [claim["claim"]["id"]]}), "stored"),
        (json!({"event_type": "settled", "git_branch": "tax"}), "stored"),
        (json!({"event_type": "branch_settled", "settlement": settlement}), "stored"),
    ];
    for (who, forger) in [("bob", &bob), ("key", &room.key)] {
        for (at, (fields, status)) in forged.iter().enumerate() {
            let record = analysis::protocol::joined(
                json!({"report_id": format!("{who}{at}"), "developer": "alice"}),
                fields.clone(),
            );
            assert_eq!(forger.append(json!([record])), [*status], "{who} sent {fields}");
        }
        forger
            .post(
                "/branches/settled",
                analysis::protocol::joined(json!({"developer": "alice"}), settlement.clone()),
            )
            .is(200);
        forger
            .post("/events", edit("alice", "a.ts", json!({"checkout_id": "co_hers"})))
            .is_refusal(403, "not_yours");
    }
    let stands =
        json!({"claims": [{"task": "Plans"}], "unmerged": [{"developer": "alice", "task_hint": "Add tax"}]});
    has(&bob.get("/activity").is(200), stands.clone());

    let erasure =
        json!([{"report_id": "e", "event_type": "erasure", "scope": "events", "developer": "alice"}]);
    assert_eq!([room.key.append(erasure.clone()), bob.append(erasure)], [["refused"], ["stored"]]);
    has(&bob.get("/activity").is(200), stands);
    assert_eq!(
        bob.append(json!([edit("bob", "b.ts", json!({"report_id": "late", "ts": now() - 60_000}))])),
        ["purged"]
    );
    has(&alice.get("/audit").is(200)["entries"][0], json!({"action": "purge_own", "actor": "bob"}));
}

fn a_removed_member_stays_out(mut room: Company, other: &Server) {
    let (bob, carol, old_key, page) =
        (room.member("bob"), room.member("carol"), room.key.clone(), room.page());
    let twin = join(&room.machine("bob"), "not bob");
    room.set_role("bob", "admin");
    let links =
        [json!({}), json!({"own": true}), json!({"role": "viewer"}), json!({"developer": "ci", "ci": true})];
    let [unnamed, own, screen, ci] = links.map(|body| invite(&bob, body));
    let api = api_token(&bob, &["read", "write"]).0.without("x-agentmash-token");
    let (her_screen, her_guest) =
        (invite(&room.alice, json!({"role": "viewer"})), invite(&room.alice, json!({})));
    bob.post("/claims", json!({"session_id": "s", "task": "Plans", "paths": ["a.ts"]})).is(201);
    let mut logs = [&bob, &twin, &old_key, &ci].map(|caller| caller.at(&other.url).follow(""));
    let mut carols = carol.at(&other.url).follow("");
    let mut socket = streams::connect(&screen.at(&other.url), "/live");
    let events = api.at(&other.url).try_lines("/api/v1/stream").unwrap();
    let watching = old_key.at(&other.url).try_lines(&format!("/r/{}?part=events", page.key())).unwrap();

    assert_eq!(room.remove("BOB")["ended"].as_array().unwrap().len(), 7);
    // Another server hears of the two commits in their order.
    carol.append(json!([record("afterwards")]));
    assert!(carols.any(|page| page.to_string().contains("afterwards")));
    assert!(!logs.iter_mut().flatten().any(|page| page.to_string().contains("afterwards")));
    assert!(events.collect::<String>().contains("4001") && watching.count() < 100);
    assert_eq!(
        [streams::next(&mut socket)["type"].clone(), streams::next(&mut socket)],
        [json!("hello"), json!(4001)]
    );
    for had in [&bob, &twin, &old_key, &page, &unnamed, &own, &screen, &ci, &api] {
        had.get("/api/v1/team").is(401);
        try_join(had, "stranger").is(401);
        had.post("/rooms/tokens", json!({"developer": "stranger"})).is(401);
    }
    try_join(&room.key, "Bob").is_refusal(403, "member_removed");
    assert_eq!(her_screen.get("/claims").is(200)["claims"], json!([]));
    join(&her_guest, "dan");
    let back = join(&invite(&room.alice, json!({"developer": "bob"})), "bob");
    has(&back.get("/api/v1/me").is(200), json!({"developer": "bob", "role": "member"}));
    bob.get("/activity").is(401);

    let audit = room.alice.get("/audit");
    let entries = audit.is(200)["entries"].take();
    has(
        entries.as_array().unwrap().iter().find(|it| it["action"] == "remove").unwrap(),
        json!({"actor": "alice"}),
    );
    for text in [audit.text, room.alice.get("/rooms/members").text] {
        assert!(!text.contains("mash_") && !text.contains("amt_") && !text.contains("amp_"), "{text}");
    }
}

fn the_room_keeps_an_admin(room: Company) {
    let alice = &room.alice;
    // An admin who has yet to join is no help.
    let pending = invite(alice, json!({"developer": "bob", "role": "admin"}));
    let machine = alice.get("/rooms/members").is(200)["members"][0]["machines"][0]["id"].take();
    for route in ["members/role", "members/remove", "members/revoke", "tokens/revoke"] {
        let body = json!({"developer": "alice", "role": "member", "id": machine});
        alice.post(&format!("/rooms/{route}"), body).is_refusal(409, "last_admin");
    }
    let (bob, spare) = (join(&pending, "bob"), invite(alice, json!({"own": true})));
    let mut following = alice.follow("");
    bob.post("/rooms/members/role", json!({"developer": "alice", "role": "viewer"})).is(200);
    assert!(following.any(|page| page["you"]["role"] == "viewer"));
    try_join(&spare, "alice").is_refusal(401, "link_ended");
    alice.post("/rooms/rotate", json!({})).is(403);
}

fn a_key_manages_a_room_until_it_has_an_admin(server: &Server) {
    let old = server.room();
    let (token, ann) = (developer_token(&old, "gone"), join(&old, "ann"));
    let rotated = old.post("/rooms/rotate", json!({"grace_minutes": 0})).is(200);
    let key = old.with("x-agentmash-room", rotated["room"].as_str().unwrap());
    key.post("/rooms/members/role", json!({"developer": "ann", "role": "admin"})).is(200);
    key.post("/rooms/rotate", json!({})).is(403);
    ann.post("/rooms/settings", json!({"scope": "dir"})).is(200);
    // Rotating was the only way to shut someone out of such a room, and it holds.
    old.with("x-agentmash-token", &token).get("/activity").is(401);
    try_join(&old.with("x-agentmash-token", &token), "gone").is(401);
}
