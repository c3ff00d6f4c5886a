//! The routes that machines sync through.

use std::convert::Infallible;

use analysis::protocol::body::invalid;
use analysis::protocol::draft::{Draft, Effect};
use analysis::protocol::intake;
use axum::body::Body;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use futures_util::stream::unfold;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::{Access, Answer, Call, Refusal, reply, reply_with, shapes};
use crate::base::clock;
use crate::frontends::server::access::standing;
use crate::frontends::server::follower::{Follower, MAX_IN_A_PAGE};
use crate::frontends::server::owners;
use crate::frontends::server::reply::JSON;
use crate::frontends::server::store::{Entry, Kind};

const MAX_IN_A_WRITE: usize = 500;
/// Without this header, nginx would hold a stream back until its buffer is full.
pub const UNBUFFERED: [(&str, &str); 1] = [("x-accel-buffering", "no")];

#[derive(Serialize, ToSchema)]
struct Appended<'a> {
    epoch: &'a str,
    results: Vec<RecordResult<'a>>,
}

#[derive(Serialize, ToSchema)]
struct RecordResult<'a> {
    report_id: &'a str,
    #[schema(value_type = shapes::Status)]
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<String>,
}

/// Add up to 500 records to the room's log
#[utoipa::path(
    post, path = "/api/v1/log",
    request_body = shapes::NewRecords,
    responses((status = "2XX", description = "Done", body = Appended))
)]
pub fn write(call: &Call, access: &Access) -> Answer {
    let body = call.body()?;
    body.get("records").ok_or_else(|| Refusal::invalid("records is required"))?;
    let skew = intake::skew(body.number("sent_at", i64::MIN..=i64::MAX)?, call.now);
    let permitted = |draft: Draft| match draft.effect {
        Effect::Purge(_) | Effect::Settings(_) if !access.is_admin() => {
            invalid("this takes an admin of the room")
        }
        Effect::Erase(..) if access.credential().kind != Kind::Personal => {
            invalid("this takes a member's own machine")
        }
        _ => Ok(draft),
    };
    let (sender, mut results, mut drafts) = (access.sender(call)?, Vec::new(), Vec::new());
    for record in body.list("records", MAX_IN_A_WRITE)? {
        let draft = match intake::record(record.clone(), sender, skew).and_then(permitted) {
            Ok(draft) if !owners::may_write(call, access, &draft)? => invalid(owners::NOT_THEIRS),
            draft => draft,
        };
        let report_id = record["report_id"].as_str().unwrap_or_default();
        let error = draft.map(|draft| drafts.push(draft)).err().map(|error| error.to_string());
        results.push(RecordResult { report_id, status: "refused", error });
    }
    let accepted = results.iter_mut().filter(|result| result.error.is_none());
    accepted.zip(access.append(call, drafts)?).for_each(|(result, outcome)| result.status = outcome.name());
    Ok(reply(200, Appended { epoch: &access.room().epoch, results }))
}

struct Page<'a> {
    epoch: &'a str,
    reset: bool,
    entries: &'a [Entry],
    diffs: &'a [Value],
    cursor: i64,
    more: bool,
    stream_diffs: bool,
    you: &'a str,
}

impl Page<'_> {
    /// The records are JSON already, and every follower gets the same text of them.
    fn line(&self) -> String {
        let Self { epoch, reset, cursor, more, stream_diffs, you, .. } = self;
        let mut line = format!(
            "{{\"epoch\":\"{epoch}\",\"reset\":{reset},\"cursor\":{cursor},\"more\":{more},\"now\":{},\
             \"stream_diffs\":{stream_diffs},\"you\":{you},\"records\":[",
            clock::now()
        );
        for (index, entry) in self.entries.iter().enumerate() {
            line.extend([if index == 0 { "" } else { "," }, &entry.json]);
        }
        if self.diffs.is_empty() {
            line + "]}\n"
        } else {
            format!("{line}],\"diffs\":{}}}\n", json!(self.diffs))
        }
    }
}

/// Read the log from a cursor. With follow=1, one page a line, without end
#[utoipa::path(
    get, path = "/api/v1/log",
    params(
        ("epoch" = Option<String>, Query),
        ("after" = Option<i64>, Query),
        ("last" = Option<String>, Query),
        ("limit" = Option<i64>, Query),
        ("follow" = inline(Option<shapes::Switch>), Query),
    ),
    responses((status = "2XX", description = "Done", content((shapes::LogPage = "application/json"), ("application/x-ndjson"))))
)]
pub fn read(call: &Call, access: &Access) -> Answer {
    let (room, store) = (access.room(), &call.app.store);
    let after = call.param("after").map_or(Ok(0), str::parse::<i64>).ok().filter(|after| *after >= 0);
    let after = after.ok_or_else(|| Refusal::invalid("after must be a record's number"))?;
    let limit = call.amount("limit", MAX_IN_A_PAGE as i64, MAX_IN_A_PAGE as i64) as usize;
    let (after, reset) = match call.param("epoch") {
        Some(epoch) if store.recognises(room.id, epoch, after, call.param("last"))? => (after, false),
        Some(_) => (0, true),
        None => (after, false),
    };
    if call.is_on("follow") {
        let mut follower = Follower::new(call, access, Vec::new()).map_err(too_many_streams)?;
        (follower.cursor, follower.limit) = (after, limit);
        let lines = Body::from_stream(unfold((follower, reset), next_line).map(Ok::<_, Infallible>));
        return Ok((UNBUFFERED, reply_with(200, "application/x-ndjson", lines)).into_response());
    }
    let found = store.page(room.id, after, limit)?;
    let stream_diffs = room.policy.settings.stream_diffs;
    let (cursor, more, you) = (found.cursor, found.more, &standing(access.found()).to_string());
    let page = Page {
        epoch: &room.epoch,
        reset,
        entries: &found.entries,
        diffs: &[],
        cursor,
        more,
        stream_diffs,
        you,
    };
    Ok(reply_with(200, JSON, page.line()))
}

async fn next_line((mut follower, reset): (Follower, bool)) -> Option<(String, (Follower, bool))> {
    let step = follower.next().await.ok()?;
    let page = Page {
        epoch: &follower.epoch,
        reset,
        entries: &step.batch.entries,
        diffs: &step.batch.diffs,
        cursor: follower.cursor,
        more: step.more,
        stream_diffs: follower.stream_diffs,
        you: &follower.you,
    };
    Some((page.line(), (follower, false)))
}

pub fn too_many_streams(limit: &str) -> Refusal {
    Refusal::new(429, "stream_limit", format!("{limit}; close one first")).retry_after(5)
}
