//! A server that speaks only protocol 1: events are posted one by one and polled for.
//!
//! Such a server keeps no footprints, so a teammate on another machine is a holder with an `unknown` forecast.

use std::collections::HashMap;

use analysis::time::MINUTE;
use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::exchange::{Exchange, is_about_the_record, take_record};
use super::http::{Refusal, escaped};
use super::state::State;
use crate::base::clock;
use crate::store::room::Sending;

const MAX_PAGES: usize = 20;
const WEEK_MINUTES: i64 = 7 * 24 * 60;
/// The teammates' claims that the server listed last time: each id with its developer.
const LISTED_CLAIMS: &str = "protocol 1 claims";

fn fields(record: &Value, names: &[&str]) -> Value {
    Value::Object(
        names.iter().filter_map(|name| Some(((*name).to_owned(), record.get(name)?.clone()))).collect(),
    )
}

fn is_event(record: &Value) -> bool {
    matches!(record["event_type"].as_str(), Some("edit" | "prompt" | "session_end"))
}

fn claim_key(id: &str) -> String {
    format!("protocol 1 claim {id}")
}

pub fn send(exchange: &Exchange<'_>, batch: &[(i64, Value)]) -> Result<()> {
    for (seq, record) in batch {
        match send_one(exchange, record) {
            Err(error) if is_about_the_record(&error) => exchange.refused(*seq, &error.to_string())?,
            sent => sent.and_then(|()| exchange.room.set_sending(*seq, Sending::Logged(1)))?,
        }
    }
    Ok(())
}

fn send_one(exchange: &Exchange<'_>, record: &Value) -> Result<()> {
    let with = |more: Value| {
        let mut body = fields(record, &["developer", "session_id"]);
        more.as_object().into_iter().flatten().for_each(|(name, value)| body[name] = value.clone());
        body
    };
    match record["event_type"].as_str() {
        _ if is_event(record) => {
            let names = [
                "report_id",
                "event_type",
                "tool",
                "file_path",
                "git_branch",
                "task_hint",
                "prompt_id",
                "checkout_id",
                "change_summary",
                "symbols",
                "agent_type",
                "end_reason",
                "diff",
            ];
            let mut event = with(fields(record, &names));
            event["timestamp"] = record["ts"].clone();
            exchange.post("/events", &event).map(drop)
        }
        Some("claim") => {
            let (terms, mut request) =
                (&record["claim"], with(fields(&record["claim"], &["task", "paths", "symbols", "until"])));
            let left = (terms["expires_ts"].as_i64().unwrap_or(0) - clock::now()) / MINUTE;
            (request["ttl_minutes"], request["branch"]) =
                (left.clamp(5, 480).into(), record["git_branch"].clone());
            // The server gives the claim an id of its own, which a release has to use and a poll must know for ours.
            let answer = exchange.post("/claims", &request)?;
            let (ours, theirs) = (
                terms["id"].as_str().unwrap_or_default(),
                answer["claim"]["id"].as_str().unwrap_or_default(),
            );
            exchange
                .room
                .remember(&claim_key(ours), &theirs)
                .and_then(|()| exchange.room.remember(&claim_key(theirs), &ours))
        }
        Some("release") => {
            record["released"].as_array().into_iter().flatten().filter_map(Value::as_str).try_for_each(|id| {
                let id = exchange.room.recall::<String>(&claim_key(id))?.unwrap_or_else(|| id.to_owned());
                match exchange.post("/claims/release", &with(json!({ "claim_id": id }))) {
                    Err(error)
                        if Refusal::of(&error).is_some_and(|refusal| matches!(refusal.status, 403 | 404)) =>
                    {
                        Ok(())
                    }
                    other => other.map(drop),
                }
            })
        }
        Some("resolution") => {
            let mut request = with(fields(&record["resolution"], &["outcome", "url", "note"]));
            request["file_path"] = record["file_path"].clone();
            exchange.post("/resolutions", &request).map(drop)
        }
        _ => Ok(()),
    }
}

/// Reads events, newest first, until a page has nothing new, and then the live claims.
pub fn poll(exchange: &Exchange<'_>) -> Result<usize> {
    let room = exchange.room;
    let since =
        Some(State::of(room)?).filter(|state| state.legacy && state.heard > 0).map(|state| state.heard);
    let minutes =
        since.map_or(WEEK_MINUTES, |heard| ((clock::now() - heard).abs() / MINUTE + 60).min(WEEK_MINUTES));
    let route = format!("/events?minutes={minutes}&limit={}", if since.is_some() { 100 } else { 1000 });
    let (mut received, mut cursor) = (0, String::new());
    for _ in 0..MAX_PAGES {
        let page = exchange.get(&format!("{route}{cursor}"))?;
        let rows = page["events"].as_array().ok_or_else(|| exchange.server.garbled())?;
        let new = take_all(
            exchange,
            rows.iter()
                .rev()
                .map(|row| event(exchange, row))
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten(),
        )?;
        received += new;
        match page["next_cursor"].as_str().filter(|_| new > 0) {
            Some(next) => cursor = format!("&cursor={}", escaped(next)),
            None => break,
        }
    }
    received += poll_claims(exchange)?;
    let settings = exchange.get("/rooms/self").unwrap_or_default();
    let noted = State::update(room, |state| {
        (state.legacy, state.heard, state.failure) = (true, clock::now(), None);
        (state.stream_diffs, state.settings) =
            (settings["stream_diffs"] == true, Deserialize::deserialize(&settings).unwrap_or_default());
    });
    noted.map(|_| received)
}

/// A row as a record, or `None` for one of our own that has come back without its id.
fn event(exchange: &Exchange<'_>, row: &Value) -> Result<Option<Value>> {
    let Some(mut record) = Some(row.clone()).filter(is_event) else { return Ok(None) };
    if !row["report_id"].is_string() {
        if exchange.room.has_sent_like(row["session_id"].as_str().unwrap_or_default())? {
            return Ok(None);
        }
        record["report_id"] = format!("protocol-1-{}", row["id"]).into();
    }
    Ok(Some(record))
}

fn take_all(exchange: &Exchange<'_>, records: impl IntoIterator<Item = Value>) -> Result<usize> {
    exchange.room.write(|| {
        let mut state = State::of(exchange.room)?;
        records
            .into_iter()
            .map(|record| take_record(exchange.room, &mut state, record, 0).map(usize::from))
            .sum()
    })
}

/// The server lists what stands, so a claim that has left the list was released.
fn poll_claims(exchange: &Exchange<'_>) -> Result<usize> {
    let (room, answer) = (exchange.room, exchange.get("/claims")?);
    let (mut records, mut listed) = (Vec::new(), HashMap::new());
    for claim in answer["claims"].as_array().into_iter().flatten() {
        let Some(id) = claim["id"].as_str() else { continue };
        if room.recall::<String>(&claim_key(id))?.is_none() {
            listed.insert(id.to_owned(), claim["developer"].clone());
            records.push(json!({
                "report_id": format!("protocol-1-{id}-{}", claim["expires_ts"]), "event_type": "claim", "ts": claim["created_ts"],
                "developer": claim["developer"], "session_id": id, "git_branch": claim["branch"],
                "claim": fields(claim, &["id", "task", "paths", "symbols", "until", "created_ts", "expires_ts"]),
            }));
        }
    }
    let before: HashMap<String, Value> = room.meta(LISTED_CLAIMS)?.unwrap_or_default();
    records.extend(before.iter().filter(|(id, _)| !listed.contains_key(*id)).map(|(id, developer)| {
        json!({ "report_id": format!("protocol-1-{id}-released"), "event_type": "release", "ts": clock::now(),
            "developer": developer, "session_id": id, "released": [id] })
    }));
    let new = take_all(exchange, records)?;
    if before != listed {
        room.set_meta(LISTED_CLAIMS, &listed)?;
    }
    Ok(new)
}
