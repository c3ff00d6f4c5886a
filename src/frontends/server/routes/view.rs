//! The live view, at the join link.

use analysis::collision::reported::Log;
use analysis::record::{Record, Tag};
use analysis::time::{DAY, MINUTE};
use analysis::view as model;
use anyhow::Result;
use futures_util::stream::unfold;

use super::facts::{self, Facts};
use super::live::from_now;
use super::log::too_many_streams;
use super::rooms::{link, opened_by};
use super::service::join_page;
use super::{Access, Answer, Call, Refusal};
use crate::services::view::{self, About, MAX_HISTORY_RECORDS, Part};

const MAX_DIFFS: usize = 12;

pub fn asset(call: &Call) -> Answer {
    view::asset(&call.tail).ok_or_else(|| Refusal::not_found("there is no such file"))
}

pub fn join_link(call: &Call) -> Answer {
    let access = opened_by(call, &call.tail).map(Access::reading);
    let is_browser = call.header("accept").is_some_and(|accepted| accepted.contains("text/html"));
    match Part::of(&call.query, call.now).ok_or_else(|| Refusal::not_found("the view has no such part"))? {
        Part::Page if is_browser && access.is_ok() => Ok(view::page()),
        Part::Page => join_page(call),
        Part::Snapshot => snapshot(call, &access?),
        Part::History(question) => Ok(view::history(
            &question,
            &newest(call, &access?, &Tag::WORK, question.since, MAX_HISTORY_RECORDS)?,
        )?),
        Part::Events => {
            let follower = from_now(call, &access?, Vec::new())?.map_err(too_many_streams)?;
            Ok(view::events(unfold(follower, |mut follower| async {
                Some((!follower.next().await.ok()?.batch.entries.is_empty(), follower))
            })))
        }
    }
}

fn newest(call: &Call, access: &Access, kinds: &[Tag], since: i64, most: usize) -> Result<Vec<Record>> {
    let kinds: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
    let entries = call.app.store.newest(access.room().id, &kinds, since, None, most as i64)?;
    Ok(entries.iter().rev().filter_map(|entry| serde_json::from_str(&entry.json).ok()).collect())
}

fn snapshot(call: &Call, access: &Access) -> Answer {
    let (room, kinds) =
        (access.room(), [&Tag::ACTIVITY[..], &[Tag::Footprint, Tag::Resolution, Tag::Settled]].concat());
    let since = call.now - facts::memory(call, access).days * DAY;
    let records = newest(call, access, &kinds, since, model::MAX_RECORDS)?;
    let window_minutes = call.app.config.activity_minutes;
    let snapshot = model::snapshot(model::Facts {
        contests: &Log::of(&records, call.now - window_minutes * MINUTE, call.now).contests(),
        records,
        claims: Facts::new(call, access)?.view().claims(),
        glimpses: &[],
        window_minutes,
        now: call.now,
    });
    let diffs = room.policy.settings.stream_diffs.then(|| {
        let mut diffs = call.app.hub.recent_diffs(room.id, room.policy.events_purged);
        diffs.sort_by_key(|diff| std::cmp::Reverse(diff["event_id"].as_i64()));
        diffs.truncate(MAX_DIFFS);
        diffs
    });
    let about = About {
        label: model::name(room.label.as_deref().unwrap_or("Team room")),
        join_link: Some(link(call, &call.tail)),
        warnings: Vec::new(),
        diffs,
    };
    Ok(view::snapshot(&about, &snapshot)?)
}
