//! Creating a room, and what its key can do to it.

use analysis::protocol::draft::Draft;
use analysis::protocol::joined;
use analysis::protocol::policy::{MAX_MINUTES, Scope, Settings};
use analysis::text::clean;
use analysis::time::{MINUTE, iso};
use serde_json::{Value, json};

use super::facts::Facts;
use super::{Access, Answer, Call, Refusal, reply, shapes};
use crate::base::ids::is_key;
use crate::frontends::server::access::{named_room, server_admin};
use crate::frontends::server::call::{fresh, fresh_id};
use crate::frontends::server::known::{Found, look_up};
use crate::frontends::server::limits::Rate;
use crate::frontends::server::store::{Kind, Outcome, Room, Store, hash};

const DEFAULT_GRACE_MINUTES: i64 = 3 * 24 * 60;

fn fresh_key() -> Result<String, Refusal> {
    fresh("mash_", 32)
}

pub fn link(call: &Call, key: &str) -> String {
    format!("{}/r/{key}", call.server_url())
}

pub fn create(call: &Call) -> Answer {
    // Wrong guesses at the admin token count too.
    call.spend(Rate::CREATE, &call.address().to_string())?;
    let (actor, body) = (server_admin(call)?, call.body()?);
    let label = body.text("label", 1000)?.map(|label| clean(label, 200)).filter(|label| !label.is_empty());
    let key = body.text("room", 200)?.map_or_else(fresh_key, |key| Ok(key.to_owned()))?;
    if !is_key(&key) {
        return Err(Refusal::invalid("room must be mash_ and then 16 to 64 letters, digits, `_` or `-`"));
    }
    let id = call.app.store.create_room(&key, label.as_deref(), actor, call.now)?;
    let id =
        id.ok_or_else(|| Refusal::new(409, "room_exists", "a room on this server has that key, or had it"))?;
    call.room.set(Some(id));
    let answer = json!({
        "room": key, "room_ref": id.to_string(), "label": label, "server_url": call.server_url(),
        "dashboard_url": link(call, &key),
    });
    Ok(reply(201, answer))
}

fn description(call: &Call, room: &Room) -> Value {
    let settings = &room.policy.settings;
    let retention = settings.retention_days.unwrap_or(call.app.config.retention_days);
    joined(
        json!(settings),
        json!({"label": room.label, "room_ref": room.id.to_string(), "effective_retention_days": retention}),
    )
}

/// Clients tell these refusals apart by their code, and all are 404.
pub fn opened_by(call: &Call, key: &str) -> Result<Found, Refusal> {
    let gone = |code, message| Err(Refusal::new(404, code, message));
    match look_up(&call.app, &hash(key), call.now)?.filter(|found| found.0.kind == Kind::Key) {
        None => gone("room_unknown", "this server has no room with that key"),
        Some(found) if found.1.deleted.is_some() => gone("room_deleted", "this room was deleted"),
        Some(found) if !found.0.is_live(call.now) => {
            gone("room_rotated", "this room has a new key; ask a teammate for the join link")
        }
        Some(found) => {
            call.room.set(Some(found.1.id));
            call.spend(Rate::READ, &found.0.hash).map(|()| found)
        }
    }
}

pub fn own(call: &Call) -> Answer {
    let key = named_room(call).or(call.bearer()).unwrap_or_default();
    Ok(reply(200, description(call, &opened_by(call, key)?.1)))
}

pub fn by_key(call: &Call) -> Answer {
    Ok(reply(200, joined(description(call, &opened_by(call, &call.tail)?.1), json!({"room": call.tail}))))
}

/// Describe the room
#[utoipa::path(
    get, path = "/api/v1/room",
    responses((status = "2XX", description = "Done", body = shapes::Room))
)]
pub fn describe(call: &Call, access: &Access) -> Answer {
    Ok(reply(200, description(call, access.room())))
}

pub fn settings(call: &Call, access: &Access) -> Answer {
    let changes = Settings::changes(call.body()?)?;
    if !changes.is_empty() {
        access.append(call, vec![Draft::settings(fresh_id()?, changes, call.now)])?;
    }
    let room = call.app.store.room(access.room().id)?.ok_or_else(Refusal::deleted)?;
    Ok(reply(200, joined(json!({"ok": true}), description(call, &room))))
}

pub fn rotate(call: &Call, access: &Access) -> Answer {
    let grace = call.body()?.number("grace_minutes", 0..=MAX_MINUTES)?.unwrap_or(DEFAULT_GRACE_MINUTES);
    let (key, until) = (fresh_key()?, call.now + grace * MINUTE);
    call.app.store.rotate(access.audit(call), &key, until)?;
    let answer = json!({
        "room": key, "room_ref": access.room().id.to_string(), "previous_expires_at": iso(until),
        "grace_minutes": grace, "dashboard_url": link(call, &key),
    });
    Ok(reply(200, answer))
}

pub fn revoke(call: &Call, access: &Access) -> Answer {
    Ok(reply(200, json!({"ok": true, "revoked": call.app.store.revoke_old_keys(access.audit(call))?})))
}

pub fn purge(call: &Call, access: &Access) -> Answer {
    let scope = Scope::of(call.body()?)?;
    let mut drafts = Vec::new();
    if scope == Scope::Events {
        // The ends of sessions go with the events, and the claims that they ended must stay ended.
        for claim in Facts::new(call, access)?.view()?.claims_ended_with_sessions() {
            let release = json!({"developer": claim.developer, "released": [claim.terms.id]});
            drafts.push(Draft::new(fresh_id()?, "release", call.now, release));
        }
    }
    drafts.push(Draft::purge(fresh_id()?, scope, call.now));
    let affected = match access.append(call, drafts)?[..] {
        [.., Outcome::Stored { affected, .. }] => affected,
        _ => 0,
    };
    Ok(reply(200, json!({"ok": true, "scope": scope.name(), "affected": affected})))
}

pub fn delete(call: &Call, access: &Access) -> Answer {
    let removed = call.app.store.delete_room(access.audit(call))?;
    call.app.hub.forget_diffs(access.room().id);
    let answer = json!({"ok": true, "events_removed": removed, "audit_readable": true, "audit_retention_days": Store::AUDIT_DAYS});
    Ok(reply(200, answer))
}

pub fn audit(call: &Call, access: &Access) -> Answer {
    let (room, entries) = (access.room(), call.app.store.audit(access.room().id)?);
    let entries = entries.iter().map(|entry| {
        json!({"ts": iso(entry.ts), "action": entry.action, "actor": entry.actor, "detail": entry.detail})
    });
    let entries: Vec<Value> = entries.collect();
    let deleted_at = room.deleted.map(iso);
    Ok(reply(200, json!({"room_ref": room.id.to_string(), "deleted_at": deleted_at, "entries": entries})))
}
