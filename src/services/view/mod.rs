//! The live view: its page, and the answers that the page asks for.
//!
//! `agentmash view` and the team server both serve it. The page is at a secret address, and asks that same
//! address for a [`Part`]. Its files hold nothing of any room, and are at `../assets/`.

pub mod address;
mod comparison;
pub mod local;
pub mod survey;

use std::collections::BTreeMap;
use std::convert::Infallible;

use analysis::record::Record;
use analysis::time::{DAY, MINUTE};
use analysis::view::Snapshot;
use analysis::view::blocks::{Filter, blocks};
use analysis::view::comparison::Half;
use anyhow::Result;
use axum::body::Body;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt};
use serde::Serialize;
use serde_json::{Value, json};

/// The page's history is worked out from this many of the newest records.
pub const MAX_HISTORY_RECORDS: usize = 50_000;
const MAX_BLOCKS: usize = 300;
const MAX_BLOCK_FILES: usize = 4;
/// The page sends no messages, so this only has to fit a control frame.
const MAX_RECEIVED_BYTES: usize = 4096;

const HTML: &str = "text/html; charset=utf-8";

/// The page may run and fetch only what its own server gives it, and cannot turn text into markup.
const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
         trusted-types 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-robots-tag", "noindex"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    // Without this, nginx would hold a stream back until its buffer is full.
    ("x-accel-buffering", "no"),
    // A page that outlives an upgrade loads itself again.
    ("x-agentmash-version", env!("CARGO_PKG_VERSION")),
];

fn respond(content_type: &'static str, body: impl Into<Body>) -> Response {
    (HEADERS, [("content-type", content_type)], body.into()).into_response()
}

pub fn page() -> Response {
    respond(HTML, include_str!("page/index.html"))
}

/// What a team server shows to someone who has no join link.
pub fn front_page() -> Response {
    respond(HTML, include_str!("page/front.html"))
}

pub fn asset(name: &str) -> Option<Response> {
    const STYLE: &str = "text/css; charset=utf-8";
    const SCRIPT: &str = "text/javascript; charset=utf-8";
    let (content_type, text) = match name {
        "style.css" => (STYLE, include_str!("page/style.css")),
        "now.css" => (STYLE, include_str!("page/now.css")),
        "sides.css" => (STYLE, include_str!("page/sides.css")),
        "pairs.css" => (STYLE, include_str!("page/pairs.css")),
        "timeline.css" => (STYLE, include_str!("page/timeline.css")),
        "join.css" => (STYLE, include_str!("page/join.css")),
        "icon.svg" => ("image/svg+xml", include_str!("page/icon.svg")),
        "app.js" => (SCRIPT, include_str!("page/app.js")),
        "dom.js" => (SCRIPT, include_str!("page/dom.js")),
        "join.js" => (SCRIPT, include_str!("page/join.js")),
        "link.js" => (SCRIPT, include_str!("page/link.js")),
        "now.js" => (SCRIPT, include_str!("page/now.js")),
        "comparison.js" => (SCRIPT, include_str!("page/comparison.js")),
        "lanes.js" => (SCRIPT, include_str!("page/lanes.js")),
        "pairs.js" => (SCRIPT, include_str!("page/pairs.js")),
        "reader.js" => (SCRIPT, include_str!("page/reader.js")),
        "sides.js" => (SCRIPT, include_str!("page/sides.js")),
        "timeline.js" => (SCRIPT, include_str!("page/timeline.js")),
        "words.js" => (SCRIPT, include_str!("page/words.js")),
        _ => return None,
    };
    Some(respond(content_type, text))
}

/// What the `part` parameter asks for.
pub enum Part {
    Page,
    Snapshot,
    /// Both sides' changes to a file of the snapshot's pairs, by its id.
    Comparison(String),
    History(Question),
    Events,
}

pub struct Question {
    pub since: i64,
    now: i64,
    filter: Filter,
}

impl Part {
    pub fn of(query: &[(String, String)], now: i64) -> Option<Self> {
        let param = |name: &str| {
            let (_, value) = query.iter().find(|(found, _)| found == name)?;
            Some(value.trim().to_owned()).filter(|value| !value.is_empty())
        };
        Some(match param("part").as_deref() {
            None => Self::Page,
            Some("snapshot") => Self::Snapshot,
            Some("comparison") => Self::Comparison(param("id")?),
            Some("events") => Self::Events,
            Some("history") => {
                let minutes = param("minutes").and_then(|text| text.parse::<i64>().ok());
                let period = minutes.map_or(DAY, |it| it.saturating_mul(MINUTE).clamp(MINUTE, 365 * DAY));
                let filter = Filter { person: param("person"), path: param("path") };
                Self::History(Question { since: now - period, now, filter })
            }
            Some(_) => return None,
        })
    }
}

/// What the page says of the room itself.
#[derive(Serialize)]
pub struct About {
    pub label: String,
    pub is_on_server: bool,
    /// Why the picture may be incomplete.
    pub warnings: Vec<String>,
    /// The latest streamed diffs, or nothing where they are not streamed.
    pub diffs: Option<Vec<Value>>,
}

fn json(value: &impl Serialize) -> Result<Response> {
    Ok(respond("application/json; charset=utf-8", serde_json::to_vec(value)?))
}

pub fn snapshot(about: &About, snapshot: &Snapshot) -> Result<Response> {
    let agents: BTreeMap<&str, &str> = agents::ALL.iter().map(|agent| (agent.id, agent.name)).collect();
    json(&json!({"about": about, "agents": agents, "room": snapshot}))
}

pub fn comparison(halves: Option<[Half; 2]>) -> Result<Response> {
    let gone = || (StatusCode::NOT_FOUND, "The two sides no longer meet in this file.\n").into_response();
    halves.map_or_else(|| Ok(gone()), |halves| json(&halves))
}

/// `records` are the newest [`MAX_HISTORY_RECORDS`] since the question's time, in a room that keeps `kept_days`.
pub fn history(question: &Question, records: &[Record], kept_days: i64) -> Result<Response> {
    let oldest = records.iter().map(|record| record.ts).min();
    json(&json!({
        "since": question.since,
        "now": question.now,
        "kept_days": kept_days,
        "cut_at": oldest.filter(|_| records.len() >= MAX_HISTORY_RECORDS),
        "blocks": blocks(records, &question.filter, MAX_BLOCKS, MAX_BLOCK_FILES),
    }))
}

/// Passes on a stream that says at least every ten seconds whether the room has changed: over a WebSocket if the
/// request asks for one, and otherwise as server-sent events.
///
/// The page asks for a WebSocket. A browser has six connections for all its other requests to one host, which six tabs
/// with an event stream each would use up.
pub fn events(
    changes: impl Stream<Item = bool> + Send + 'static,
    upgrade: Option<WebSocketUpgrade>,
) -> Response {
    let words = futures_util::stream::iter([true]).chain(changes);
    let words = words.map(|changed| if changed { "changed" } else { "alive" });
    let Some(upgrade) = upgrade else {
        let events = words.map(|word| Ok::<_, Infallible>(Event::default().data(word)));
        return (HEADERS, Sse::new(events)).into_response();
    };
    let upgrade = upgrade.read_buffer_size(MAX_RECEIVED_BYTES).write_buffer_size(0);
    let upgrade = upgrade.max_message_size(MAX_RECEIVED_BYTES).max_frame_size(MAX_RECEIVED_BYTES);
    upgrade.on_upgrade(|socket| tell(socket, words))
}

/// Ends with the words, or when the page goes.
async fn tell(mut socket: WebSocket, words: impl Stream<Item = &'static str>) {
    let mut words = std::pin::pin!(words);
    loop {
        let goes_on = tokio::select! {
            word = words.next() => match word {
                Some(word) => socket.send(Message::text(word)).await.is_ok(),
                None => false,
            },
            received = socket.recv() => matches!(received, Some(Ok(_))),
        };
        if !goes_on {
            return;
        }
    }
}
