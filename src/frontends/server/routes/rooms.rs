//! Creating a room, and what its admins can do to it.

use analysis::protocol::draft::Draft;
use analysis::protocol::joined;
use analysis::protocol::members::name_in;
use analysis::protocol::policy::{MAX_MINUTES, Settings};
use analysis::text::clean;
use analysis::time::{MINUTE, iso};
use serde_json::{Value, json};

use super::joining::personal;
use super::{Access, Answer, Call, Refusal, reply, shapes};
use crate::base::ids::is_key;
use crate::frontends::server::access::server_admin;
use crate::frontends::server::call::{fresh_id, fresh_key};
use crate::frontends::server::identity::{Shown, named_room};
use crate::frontends::server::known::Found;
use crate::frontends::server::limits::Rate;
use crate::frontends::server::store::{Kind, Room, Store};

const DEFAULT_GRACE_MINUTES: i64 = 3 * 24 * 60;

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
    let admin = body.get("developer").map(|_| name_in(body, "developer")).transpose()?;
    let (token, credential) = personal(call)?;
    let founder = admin.as_deref().map(|name| (name, credential));
    let id = call.app.store.create_room(&key, label.as_deref(), actor, founder, call.now)?;
    let id =
        id.ok_or_else(|| Refusal::new(409, "room_exists", "a room on this server has that key, or had it"))?;
    call.room.set(Some(id));
    let answer = json!({
        "room": key, "room_ref": id.to_string(), "label": label, "server_url": call.server_url(),
        "dashboard_url": link(call, &key),
    });
    let admin = admin.map(|name| json!({"developer": name, "token": token}));
    Ok(reply(201, joined(answer, admin.unwrap_or_default())))
}

fn description(call: &Call, room: &Room) -> Value {
    let settings = &room.policy.settings;
    let retention = settings.retention_days.unwrap_or(call.app.config.retention_days);
    joined(
        json!(settings),
        json!({"label": room.label, "room_ref": room.id.to_string(), "effective_retention_days": retention}),
    )
}

/// What the secret opens, or the token beside it. Clients tell the refusals of a key apart by their code, and all
/// are 404.
pub fn opened_by(call: &Call, shown: &Shown) -> Result<Found, Refusal> {
    let gone = |code, message| Err(Refusal::new(404, code, message));
    let named =
        shown.link.as_ref().or(shown.token.as_ref()).filter(|found| found.credential.kind != Kind::Api);
    let Some(named) = named else { return gone("room_unknown", "this server has no room with that key") };
    if named.room.deleted.is_some() {
        return gone("room_deleted", "this room was deleted");
    }
    let Some(found) = shown.deciding(call.now)? else {
        return gone("room_rotated", "this room has a new key; ask an admin for an invitation");
    };
    call.room.set(Some(found.room.id));
    call.spend(Rate::READ, &found.credential.hash).map(|()| found.clone())
}

/// For the secret in the route's path.
pub fn opened_by_path(call: &Call) -> Result<Found, Refusal> {
    opened_by(call, &Shown { token: None, ..Shown::of(call, Some(&call.tail), None, false)? })
}

pub fn own(call: &Call) -> Answer {
    let shown = Shown::of(call, named_room(call).or(call.bearer()), None, false)?;
    let (found, link) =
        (opened_by(call, &shown)?, shown.live_link(call.now).map(|link| link.credential.kind.name()));
    Ok(reply(200, joined(description(call, &found.room), json!({ "link": link }))))
}

pub fn by_key(call: &Call) -> Answer {
    Ok(reply(200, joined(description(call, &opened_by_path(call)?.room), json!({"room": call.tail}))))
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
