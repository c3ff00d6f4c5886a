//! Protocol 1's events, which are posted singly and listed in pages.

use analysis::protocol::frames::{EVENT_KINDS, event_row};
use analysis::protocol::intake;
use analysis::time::MINUTE;
use serde_json::{Value, json};

use super::facts;
use super::{Access, Answer, Call, Refusal, reply};
use crate::frontends::server::call::fresh_id;
use crate::frontends::server::store::Outcome;

pub fn write(call: &Call, access: &Access) -> Answer {
    let draft = intake::event(call.body()?, access.sender(call), fresh_id()?)?;
    Ok(match access.append(call, vec![draft])?[..] {
        [Outcome::Stored { seq, .. }] => reply(201, json!({"ok": true, "id": seq})),
        [Outcome::Duplicate { seq }] => reply(200, json!({"ok": true, "id": seq, "duplicate": true})),
        // The event is older than a purge. An error would only make the client send it again.
        _ => reply(200, json!({"ok": true, "id": 0, "purged": true})),
    })
}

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
    let next = last.map(|row| format!("{}_{}", row["ts"], row["id"]));
    Ok(reply(200, json!({"room_ref": access.room().id.to_string(), "events": events, "next_cursor": next})))
}
