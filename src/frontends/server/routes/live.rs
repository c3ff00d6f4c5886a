//! Protocol 1's frames, over a WebSocket or as server-sent events. Neither replays the past.

use std::convert::Infallible;
use std::time::Duration;

use analysis::protocol::frames::frame;
use axum::extract::ws::{CloseFrame, Message, WebSocket};
use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures_util::StreamExt;
use futures_util::stream::{iter, unfold};
use serde_json::{Value, json};

use super::log::{UNBUFFERED, too_many_streams};
use super::{Access, Answer, Call, Refusal};
use crate::frontends::server::follower::{Close, Follower};
use crate::frontends::server::hub::Quota;

/// Clients send no messages, so this only has to fit a control frame.
const MAX_RECEIVED_BYTES: usize = 4096;

/// An empty list means that nothing has happened, and a keepalive is due.
async fn frames(follower: &mut Follower) -> Result<Vec<Value>, Close> {
    let step = follower.next().await?;
    if step.more {
        return Err(Close::TOO_SLOW);
    }
    let records = step.batch.entries.iter().filter_map(|entry| serde_json::from_str(&entry.json).ok());
    Ok(records.filter_map(|record| frame(record, &step.batch.diffs)).collect())
}

pub fn from_now(
    call: &Call,
    access: &Access,
    quotas: Vec<Quota>,
) -> Result<Result<Follower, &'static str>, Refusal> {
    let head = call.app.store.room(access.room().id)?.map_or(0, |room| room.seq);
    Ok(Follower::new(call, access, quotas).map(|mut follower| {
        follower.cursor = head;
        follower
    }))
}

fn hello(access: &Access) -> Value {
    json!({"type": "hello", "room_ref": access.room().id.to_string()})
}

/// Follow the room over a WebSocket
#[utoipa::path(get, path = "/api/v1/live", responses((status = 101, description = "JSON frames")))]
pub fn socket(call: &Call, access: &Access) -> Answer {
    let not_upgraded = || Refusal::new(426, "upgrade_required", "this route is a WebSocket");
    let upgrade = call.upgrade.take().ok_or_else(not_upgraded)?;
    let (follower, hello) = (from_now(call, access, Vec::new())?, hello(access));
    let upgrade = upgrade.read_buffer_size(MAX_RECEIVED_BYTES).write_buffer_size(0);
    let upgrade = upgrade.max_message_size(MAX_RECEIVED_BYTES).max_frame_size(MAX_RECEIVED_BYTES);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        let close = match follower {
            Ok(follower) => relay(&mut socket, follower, hello).await,
            Err(limit) => Some(Close(1013, limit)),
        };
        if let Some(Close(code, reason)) = close {
            let _ = socket.send(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
            let goodbye = async { while let Some(Ok(_)) = socket.recv().await {} };
            let _ = tokio::time::timeout(Duration::from_secs(1), goodbye).await;
        }
    }))
}

/// `None` when the client has gone.
async fn relay(socket: &mut WebSocket, mut follower: Follower, hello: Value) -> Option<Close> {
    socket.send(Message::text(hello.to_string())).await.ok()?;
    loop {
        let frames = tokio::select! {
            frames = frames(&mut follower) => frames,
            received = socket.recv() => {
                received?.ok()?;
                continue;
            }
        };
        match frames {
            Err(close) => return Some(close),
            Ok(frames) if frames.is_empty() => socket.send(Message::Ping(Default::default())).await.ok()?,
            Ok(frames) => {
                for frame in frames {
                    socket.send(Message::text(frame.to_string())).await.ok()?;
                }
            }
        }
    }
}

fn event(frame: &Value) -> Event {
    let mut event = Event::default().event(frame["type"].as_str().unwrap_or_default());
    if let Some(id) = frame["event"]["id"].as_i64() {
        event = event.id(id.to_string());
    }
    event.data(frame.to_string())
}

/// Follow the room as server-sent events
#[utoipa::path(
    get, path = "/api/v1/stream",
    responses((status = "2XX", description = "Done", content_type = "text/event-stream"))
)]
pub fn event_stream(call: &Call, access: &Access) -> Answer {
    let quotas = vec![Quota::EventStreamsOf(access.credential().hash.clone()), Quota::EventStreams];
    let follower = from_now(call, access, quotas)?.map_err(too_many_streams)?;
    let rest = unfold(Some(follower), |follower| async {
        let mut follower = follower?;
        Some(match frames(&mut follower).await {
            Ok(frames) if frames.is_empty() => (vec![Event::default().comment("keepalive")], Some(follower)),
            Ok(frames) => (frames.iter().map(event).collect(), Some(follower)),
            Err(Close(code, reason)) => {
                (vec![event(&json!({"type": "close", "code": code, "reason": reason}))], None)
            }
        })
    });
    let opening = [Event::default().retry(Duration::from_secs(5)), event(&hello(access))];
    let events = iter(opening).chain(rest.flat_map(iter));
    Ok((UNBUFFERED, Sse::new(events.map(Ok::<_, Infallible>))).into_response())
}
