//! Taking in the server's log.

use analysis::protocol::policy::{ERASURE_KIND, Scope, erase_text};
use analysis::record::{Kind, Record, same_developer};
use analysis::time::SECOND;
use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::{Exchange, PURGES_LOST};
use crate::base::{clock, faults};
use crate::store::link::state::{Standing, State, SyncError};
use crate::store::room::{Room, Whose};
use crate::team::http::{LOG, escaped};

/// Clocks that differ by less than this are taken to agree, since the network's delay is not known.
const CLOCK_SLACK: i64 = 5 * SECOND;

#[derive(Deserialize)]
struct Page {
    epoch: String,
    #[serde(default)]
    reset: bool,
    records: Vec<Value>,
    cursor: i64,
    #[serde(default)]
    more: bool,
    now: i64,
    #[serde(default)]
    stream_diffs: bool,
    you: Option<Value>,
}

impl Exchange<'_> {
    /// The route that reads the log from where this copy has got to.
    pub fn log_route(&self) -> Result<String> {
        let state = State::of(self.room)?;
        let mut route = format!("{LOG}?limit=1000&after={}", state.cursor);
        for (name, value) in [("epoch", state.epoch), ("last", state.last)] {
            route.extend(value.map(|value| format!("&{name}={}", escaped(&value))));
        }
        Ok(route)
    }

    /// Reads to the end of the server's log, and gives the number of new records.
    pub fn catch_up(&self) -> Result<usize> {
        let read_all = || {
            self.confirm()?;
            let mut received = 0;
            loop {
                let route = self.log_route()?;
                let (new, more) = self.take_page(self.get(&route)?)?;
                received += new;
                if !more {
                    return Ok(received);
                }
                if self.log_route()? == route {
                    return Err(self.server.garbled());
                }
            }
        };
        read_all().or_else(|error| self.note_failure(&error).and(Err(error)))
    }

    pub fn note_failure(&self, error: &anyhow::Error) -> Result<()> {
        let note = |state: &mut State| state.failure = Some(SyncError::after(state.failure.as_ref(), error));
        State::update(self.room, note)
    }

    /// Stores a page together with its cursor. Gives the number of new records, and whether more are waiting.
    pub fn take_page(&self, page: Value) -> Result<(usize, bool)> {
        let page = Page::deserialize(page).map_err(|_| self.server.garbled())?;
        let skew = page.now.saturating_sub(clock::now());
        let skew = if skew.saturating_abs() > CLOCK_SLACK { skew } else { 0 };
        self.room.write(|| {
            let mut state = State::of(self.room)?;
            let starts_over = page.reset || state.epoch.as_ref().is_some_and(|epoch| *epoch != page.epoch);
            if starts_over {
                // The server may have lost what it had acknowledged. It drops whatever it still has.
                self.room.resend_all()?;
                self.room.set_meta(PURGES_LOST, &true)?;
            }
            let last = page.records.last().and_then(|record| record["report_id"].as_str()).map(str::to_owned);
            // A hook and the sync process may be reading the same pages.
            if starts_over || page.cursor > state.cursor {
                (state.cursor, state.last) = (page.cursor, last);
            }
            state.you = page.you.and_then(|you| Standing::deserialize(you).ok());
            if state.you.as_ref().is_some_and(|you| you.developer.is_some()) {
                state.unnamed = None;
            }
            let mut new = 0;
            for record in page.records {
                new += usize::from(take_record(self.room, &mut state, record, skew)?);
            }
            (state.epoch, state.stream_diffs) = (Some(page.epoch), page.stream_diffs);
            if !page.more {
                (state.heard, state.failure) = (clock::now(), None);
            }
            state.save(self.room).map(|()| (new, page.more))
        })
    }
}

/// Takes in one record of the server's, whose clock is `skew` ahead of ours. Tells whether it is new here.
fn take_record(room: &Room, state: &mut State, mut body: Value, skew: i64) -> Result<bool> {
    let Some(fields) = body.as_object_mut() else { return Ok(false) };
    fields.retain(|name, value| !value.is_null() && name != "diff");
    let place = fields.remove("seq").and_then(|seq| seq.as_i64()).unwrap_or(1).max(1);
    for time in ["/ts", "/claim/created_ts", "/claim/expires_ts"] {
        if let Some(time) = body.pointer_mut(time) {
            *time = time.as_i64().unwrap_or(0).saturating_sub(skew).into();
        }
    }
    let ts = body["ts"].as_i64().unwrap_or(0);
    let developer = &body["developer"].as_str().unwrap_or_default().to_owned();
    match (body["event_type"].as_str(), body["scope"].as_str()) {
        (Some("settings"), _) => {
            state.settings = Deserialize::deserialize(&body["settings"]).unwrap_or_default()
        }
        (Some("purge"), Some("prompts")) if ts > state.prompts_purged => {
            state.prompts_purged = room.purge_prompts(ts, Whose::Everyone).map(|_| ts)?
        }
        (Some("purge"), Some("events")) if ts > state.events_purged => {
            state.events_purged = room.purge_events(ts, Whose::Everyone).map(|_| ts)?
        }
        (Some("purge"), _) => (),
        (Some(ERASURE_KIND), scope) => {
            let scope = [Scope::Prompts, Scope::Events].into_iter().find(|known| Some(known.name()) == scope);
            if let Some(scope) = scope.filter(|scope| state.erased.raise(developer, *scope, ts)) {
                let is_ours = state.filed_as().is_some_and(|own| same_developer(&own, developer));
                room.purge(
                    scope,
                    ts,
                    if is_ours { Whose::Ours(developer) } else { Whose::Theirs(developer) },
                )?;
            }
        }
        _ => {
            let erased = |scope| state.erased.until(developer, scope).unwrap_or(0);
            let events_purged = state.events_purged.max(erased(Scope::Events));
            if ts <= state.prompts_purged.max(erased(Scope::Prompts)).max(events_purged) {
                body["task_hint"] = Value::Null;
                body.as_object_mut().map(erase_text);
            }
            let is_purged = |record: &Record| ts <= events_purged && !record.tag().is_agreement();
            match Record::<Kind>::deserialize(&body) {
                Ok(record) if record.id.is_empty() || is_purged(&record) => (),
                Ok(record) => return room.receive(&record, &body, place),
                Err(error) => faults::skipped(format!("passed over a record from the server: {error}")),
            }
        }
    }
    Ok(false)
}
