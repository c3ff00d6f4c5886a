//! Protocol 1's events, which are posted singly and listed in pages.

use std::ops::Not;

use analysis::protocol::frames::{EVENT_KINDS, event_row};
use analysis::protocol::intake;
use analysis::time::MINUTE;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::facts;
use super::{Access, Answer, Call, Refusal, reply, shapes};
use crate::frontends::server::call::fresh_id;
use crate::frontends::server::owners;
use crate::frontends::server::store::Outcome;

#[derive(Default, Serialize, ToSchema)]
struct Reported {
    ok: bool,
    id: i64,
    #[serde(skip_serializing_if = "Not::not")]
    duplicate: bool,
    #[serde(skip_serializing_if = "Not::not")]
    purged: bool,
}

/// Report an edit, a prompt or the end of a session
#[utoipa::path(
    post, path = "/api/v1/events",
    request_body = shapes::NewEvent,
    responses((status = "2XX", description = "Done", body = Reported))
)]
pub fn write(call: &Call, access: &Access) -> Answer {
    let draft = intake::event(call.body()?, access.sender(call)?, fresh_id()?)?;
    if !owners::may_write(call, access, &draft)? {
        return Err(Refusal::new(403, "not_yours", owners::NOT_THEIRS));
    }
    let ok = Reported { ok: true, ..Reported::default() };
    Ok(match access.append(call, vec![draft])?[..] {
        [Outcome::Stored { seq, .. }] => reply(201, Reported { id: seq, ..ok }),
        [Outcome::Duplicate { seq }] => reply(200, Reported { id: seq, duplicate: true, ..ok }),
        // The event is older than a purge. An error would only make the client send it again.
        _ => reply(200, Reported { purged: true, ..ok }),
    })
}

#[derive(Serialize, ToSchema)]
struct Events {
    room_ref: String,
    #[schema(value_type = Vec<shapes::Event>)]
    events: Vec<Value>,
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List events, newest first
#[utoipa::path(
    get, path = "/api/v1/events",
    params(
        ("minutes" = Option<i64>, Query),
        ("limit" = Option<i64>, Query),
        ("cursor" = Option<String>, Query),
    ),
    responses((status = "2XX", description = "Done", body = Events))
)]
pub fn read(call: &Call, access: &Access) -> Answer {
    let since = call.now - facts::minutes(call, access, call.app.config.activity_minutes) * MINUTE;
    let limit = call.amount("limit", 200, 1000);
    let place = |cursor: &str| {
        let numbers = cursor.split_once('_').and_then(|(ts, seq)| ts.parse().ok().zip(seq.parse().ok()));
        numbers.ok_or_else(|| Refusal::invalid("cursor must be the next_cursor of an earlier answer"))
    };
    let before = call.param("cursor").map(place).transpose()?;
    let entries = call.app.store.newest(access.room().id, EVENT_KINDS, since, before, limit + 1)?;
    let records =
        entries.iter().take(limit as usize).filter_map(|entry| serde_json::from_str(&entry.json).ok());
    let events: Vec<Value> = records.map(|record| event_row(&record)).collect();
    let last = events.last().filter(|_| entries.len() > limit as usize);
    let next_cursor = last.map(|row| format!("{}_{}", row["ts"], row["id"]));
    Ok(reply(200, Events { room_ref: access.room().id.to_string(), events, next_cursor }))
}
