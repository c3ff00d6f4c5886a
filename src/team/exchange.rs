//! Sending this machine's records and taking in everyone else's.

use std::time::{Duration, Instant};

use analysis::record::Record;
use analysis::time::SECOND;
use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};

use super::diffs::Diff;
use super::http::{PATIENCE, Refusal, Server, escaped};
use super::state::{State, Trouble};
use super::{Link, credentials, legacy};
use crate::room::{Room, Sending};
use crate::site::Site;
use crate::{clock, faults};

const LOG: &str = "/api/v1/log";
const BATCH_RECORDS: u32 = 200;
/// Servers take a body of 1 MiB.
const BATCH_BYTES: usize = 900 << 10;
const COMMAND_PATIENCE: Duration = Duration::from_secs(4);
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
}

pub struct Exchange<'a> {
    pub room: &'a Room,
    pub server: Server,
    /// When to give up. Without one, each request gets the usual patience.
    pub deadline: Option<Instant>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Moved {
    pub sent: usize,
    pub received: usize,
}

/// Sends and catches up once, within `budget`. Whatever happens is noted for `status` and `doctor`.
pub fn once(site: &Site, link: &Link, budget: Option<Duration>) -> Result<Moved> {
    let deadline = budget.map(|budget| Instant::now() + budget);
    let exchange = Exchange { room: &site.room, server: Server::of(link)?, deadline };
    let (exchange, received) = match exchange.catch_up() {
        Err(error) => match follow_rotation(site, link, &error, deadline)? {
            Some(link) => {
                let exchange = Exchange { server: Server::of(&link)?, ..exchange };
                let received = exchange.catch_up()?;
                (exchange, received)
            }
            None => return Err(error),
        },
        Ok(received) => (exchange, received),
    };
    site.room.resend(Sending::Accepted)?;
    let sent = exchange.send(&mut Vec::new())?;
    // What others wrote just before ours was stored is now certain to be there.
    Ok(Moved { sent, received: received + if sent > 0 { exchange.catch_up()? } else { 0 } })
}

/// For a command or a tool that can answer from this machine's copy: syncs, without waiting long. A failure is
/// noted, and the answer then says that what others are doing is unknown.
pub fn refresh(site: &Site) -> bool {
    let link = site.link.as_ref().filter(|_| !site.settings.disabled);
    link.is_some_and(|link| once(site, link, Some(COMMAND_PATIENCE)).is_ok())
}

/// Sends what a command has just written, unless the server has just failed it. Tells whether it synced.
pub fn flush(site: &Site) -> Result<bool> {
    if site.link.is_none() || site.room.unsent_count()? == 0 {
        return Ok(false);
    }
    let synced = State::of(&site.room)?.failure.is_none() && refresh(site);
    if !synced {
        super::daemon::wake(site, None)?;
    }
    Ok(synced)
}

/// For a hook: catches up if the copy is not known to be current, and no one has just failed to.
pub fn catch_up_if_stale(site: &Site, deadline: Instant) -> Result<()> {
    let Some(link) = &site.link else { return Ok(()) };
    if State::of(&site.room)?.is_worth_waiting_for(clock::now(), super::daemon::is_running(site)?) {
        // The failure is on record, where `doctor` finds it, and the hook goes on with what this machine knows.
        let _ = Exchange { room: &site.room, server: Server::of(link)?, deadline: Some(deadline) }.catch_up();
    }
    Ok(())
}

/// When the server no longer takes our key, a newer one may have been committed. It is used only if the server
/// says that it opens the room which this machine accepted.
pub fn follow_rotation(
    site: &Site,
    link: &Link,
    error: &anyhow::Error,
    deadline: Option<Instant>,
) -> Result<Option<Link>> {
    let key = crate::site::settings_of(site.checkout())?.team.key.filter(|key| !link.has_had(key));
    let Some(key) = key.filter(|_| Refusal::of(error).is_some_and(|refusal| refusal.status == 401)) else {
        return Ok(None);
    };
    let rotated = link.rotated(key);
    let room = Exchange { room: &site.room, server: Server::of(&rotated)?, deadline }.get("/rooms/self");
    if !room
        .is_ok_and(|room| link.room_ref.is_some() && room["room_ref"].as_str() == link.room_ref.as_deref())
    {
        return Ok(None);
    }
    credentials::set_link(&site.home, &site.room.id, &rotated)?;
    Ok(Some(rotated))
}

impl Exchange<'_> {
    fn patience(&self) -> Result<Duration> {
        match self.deadline.map(|deadline| deadline.checked_duration_since(Instant::now())) {
            None => Ok(PATIENCE),
            Some(Some(left)) => Ok(left),
            Some(None) => bail!("the server took too long"),
        }
    }

    pub fn get(&self, route: &str) -> Result<Value> {
        self.server.get(route, self.patience()?)
    }

    pub fn post(&self, route: &str, body: &Value) -> Result<Value> {
        self.server.post(route, body, self.patience()?)
    }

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
            let mut received = 0;
            loop {
                let route = self.log_route()?;
                let (new, more) = match self.get(&route) {
                    Err(error) if Refusal::of(&error).is_some_and(|refusal| refusal.status == 404) => {
                        return legacy::poll(self);
                    }
                    page => self.take_page(page?)?,
                };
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
        State::update(self.room, |state| state.failure = Some(Trouble::of(error))).map(drop)
    }

    /// Stores a page together with its cursor. Gives the number of new records, and whether more are waiting.
    pub fn take_page(&self, page: Value) -> Result<(usize, bool)> {
        let page = Page::deserialize(page).map_err(|_| self.server.garbled())?;
        let skew = Some(page.now.saturating_sub(clock::now()))
            .filter(|skew| skew.saturating_abs() > CLOCK_SLACK)
            .unwrap_or(0);
        self.room.write(|| {
            let mut state = State::of(self.room)?;
            let starts_over = page.reset || state.epoch.as_ref().is_some_and(|epoch| *epoch != page.epoch);
            if starts_over {
                // The server may have lost what it had acknowledged. It drops whatever it still has.
                self.room.resend(Sending::Logged(1))?;
            }
            let last = page.records.last().and_then(|record| record["report_id"].as_str()).map(str::to_owned);
            // A hook and the sync process may be reading the same pages.
            if starts_over || page.cursor > state.cursor {
                (state.cursor, state.last) = (page.cursor, last);
            }
            let mut new = 0;
            for record in page.records {
                new += usize::from(take_record(self.room, &mut state, record, skew)?);
            }
            (state.epoch, state.legacy, state.stream_diffs) = (Some(page.epoch), false, page.stream_diffs);
            if !page.more {
                (state.heard, state.failure) = (clock::now(), None);
            }
            state.save(self.room).map(|()| (new, page.more))
        })
    }

    /// Sends all that is waiting, with those of `diffs` that belong to it, and gives the number of records.
    pub fn send(&self, diffs: &mut Vec<Diff>) -> Result<usize> {
        let mut send_all = || {
            let mut sent = 0;
            loop {
                let mut bytes = 0;
                let waiting = self.room.unsent(BATCH_RECORDS)?.into_iter().map(|(seq, mut record)| {
                    let diff = diffs.iter().position(|diff| record["report_id"] == diff.report_id).map(|at| diffs.remove(at));
                    if let Some(Diff { before, after, truncated, edits, .. }) = diff {
                        record["diff"] = json!({ "before": before, "after": after, "truncated": truncated, "edits": edits });
                    }
                    (seq, record)
                });
                let fits = |(_, record): &(i64, Value)| {
                    let is_first = bytes == 0;
                    bytes += record.to_string().len();
                    is_first || bytes <= BATCH_BYTES
                };
                let batch: Vec<(i64, Value)> = waiting.take_while(fits).collect();
                if batch.is_empty() {
                    return Ok(sent);
                }
                if State::of(self.room)?.legacy {
                    legacy::send(self, &batch)?
                } else {
                    self.send_batch(&batch)?
                }
                sent += batch.len();
            }
        };
        let outcome = send_all();
        let trouble = outcome.as_ref().err().map(Trouble::of);
        if trouble.is_some() || State::of(self.room)?.send_failure.is_some() {
            State::update(self.room, |state| state.send_failure = trouble)?;
        }
        outcome
    }

    fn send_batch(&self, batch: &[(i64, Value)]) -> Result<()> {
        let records: Vec<&Value> = batch.iter().map(|(_, record)| record).collect();
        let answer = match (self.post(LOG, &json!({ "sent_at": clock::now(), "records": records })), batch) {
            (Err(error), [(seq, _)]) if is_about_the_record(&error) => {
                return self.refused(*seq, &error.to_string());
            }
            // One record must not hold up those behind it, so it is found by halving.
            (Err(error), _) if is_about_the_record(&error) => {
                return batch.chunks(batch.len().div_ceil(2)).try_for_each(|half| self.send_batch(half));
            }
            (answer, _) => answer?,
        };
        let results = answer["results"]
            .as_array()
            .filter(|results| results.len() == batch.len())
            .ok_or_else(|| self.server.garbled())?;
        self.room.write(|| {
            batch.iter().zip(results).try_for_each(|((seq, _), result)| match result["status"].as_str() {
                Some("stored") => self.room.set_sending(*seq, Sending::Accepted),
                Some("duplicate") => self.room.set_sending(*seq, Sending::Logged(1)),
                Some("purged") => self.room.set_sending(*seq, Sending::Dropped),
                Some("refused") => self.refused(*seq, result["error"].as_str().unwrap_or("no reason")),
                _ => Err(self.server.garbled()),
            })
        })
    }

    pub fn refused(&self, seq: i64, why: &str) -> Result<()> {
        let message = analysis::text::clean(why, 300);
        faults::skipped(format!("the server refused record {seq}: {message}"));
        self.room.set_sending(seq, Sending::Dropped)?;
        State::update(self.room, |state| state.refusal = Some(Trouble { ts: clock::now(), message }))
            .map(drop)
    }
}

pub fn is_about_the_record(error: &anyhow::Error) -> bool {
    Refusal::of(error).is_some_and(|refusal| {
        refusal.status == 413 || (refusal.is_explained && matches!(refusal.status, 400 | 422))
    })
}

/// Takes in one record of the server's, whose clock is `skew` ahead of ours. Tells whether it is new here.
pub fn take_record(room: &Room, state: &mut State, mut body: Value, skew: i64) -> Result<bool> {
    let Some(fields) = body.as_object_mut() else { return Ok(false) };
    fields.retain(|name, value| !value.is_null() && name != "diff");
    let place = fields.remove("seq").and_then(|seq| seq.as_i64()).unwrap_or(1).max(1);
    for time in ["/ts", "/claim/created_ts", "/claim/expires_ts"] {
        if let Some(time) = body.pointer_mut(time) {
            *time = time.as_i64().unwrap_or(0).saturating_sub(skew).into();
        }
    }
    let ts = body["ts"].as_i64().unwrap_or(0);
    match (body["event_type"].as_str(), body["scope"].as_str()) {
        (Some("settings"), _) => {
            state.settings = Deserialize::deserialize(&body["settings"]).unwrap_or_default()
        }
        (Some("purge"), Some("prompts")) if ts > state.prompts_purged => {
            state.prompts_purged = room.purge_prompts(ts).map(|_| ts)?
        }
        (Some("purge"), Some("events")) if ts > state.events_purged => {
            state.events_purged = room.purge_events(ts).map(|_| ts)?
        }
        (Some("purge"), _) => (),
        _ => {
            if ts <= state.prompts_purged {
                body["task_hint"] = Value::Null;
            }
            return match Record::deserialize(&body) {
                Ok(record)
                    if record.report_id.is_empty()
                        || (ts <= state.events_purged && !record.event_type.is_agreement()) =>
                {
                    Ok(false)
                }
                Ok(record) => room.receive(&record, &body, place),
                Err(error) => {
                    faults::skipped(format!("passed over a record from the server: {error}"));
                    Ok(false)
                }
            };
        }
    }
    Ok(false)
}
