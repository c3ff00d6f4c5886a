//! The live view, at a link to the room.

use analysis::collision::reported::Log;
use analysis::picture::Picture;
use analysis::record::{FileState, Record, Tag};
use analysis::time::{DAY, MINUTE};
use analysis::view::{self as model, comparison, overview};
use axum::response::{IntoResponse, Redirect};
use futures_util::stream::unfold;

use super::facts::{self, Facts};
use super::live::from_now;
use super::log::too_many_streams;
use super::rooms::opened_by_path;
use super::service::join_page;
use super::{Access, Answer, Call, Refusal};
use crate::frontends::server::known::look_up;
use crate::frontends::server::store::{Kind, hash};
use crate::frontends::server::uses;
use crate::services::view::{self, About, MAX_HISTORY_RECORDS, Part};

const MAX_DIFFS: usize = 12;

pub fn asset(call: &Call) -> Answer {
    view::asset(&call.tail).ok_or_else(|| Refusal::not_found("there is no such file"))
}

fn is_browser(call: &Call) -> bool {
    call.header("accept").is_some_and(|accepted| accepted.contains("text/html"))
}

/// To a program this is no route, as protocol 1 has it.
pub fn front(call: &Call) -> Answer {
    is_browser(call).then(view::front_page).ok_or_else(|| Refusal::not_found("there is no such route"))
}

pub fn join_link(call: &Call) -> Answer {
    let access = opened_by_path(call).and_then(|found| match found.credential.kind {
        Kind::Key | Kind::Page | Kind::Viewer => {
            uses::note(call, &found.credential);
            Ok(Access::alone(found))
        }
        _ => Err(Refusal::not_found("this link does not show the room")),
    });
    // The page gives up on a 404, and tries again after anything else.
    let access = access.map_err(|refusal| {
        if refusal.status == 401 { Refusal::not_found("this link has ended") } else { refusal }
    });
    match Part::of(&call.query, call.now).ok_or_else(|| Refusal::not_found("the view has no such part"))? {
        Part::Page if is_browser(call) && access.is_ok() => page(call, &access?),
        Part::Page => join_page(call),
        Part::Snapshot => snapshot(call, &access?),
        Part::Comparison(id) => {
            let (records, picture) = present(call, &access?)?;
            let halves =
                overview::find(&picture, &id).map(|(sides, file)| comparison::of_log(&records, sides, file));
            Ok(view::comparison(halves)?)
        }
        Part::History(question) => {
            let trim = |file: &mut FileState| (file.footprint, file.exports) = (None, None);
            let access = access?;
            let records = newest((call, &access), &Tag::WORK, question.since, MAX_HISTORY_RECORDS, trim)?;
            Ok(view::history(&question, &records, facts::retention_days(call, &access))?)
        }
        Part::Events => {
            let follower = from_now(call, &access?, Vec::new())?.map_err(too_many_streams)?;
            let changes = unfold(follower, |mut follower| async {
                Some((!follower.next().await.ok()?.batch.entries.is_empty(), follower))
            });
            Ok(view::events(changes, call.upgrade.take()))
        }
    }
}

/// The room's key can write and join, so a browser is sent on to an address that can do neither.
fn page(call: &Call, access: &Access) -> Answer {
    let key = access.credential();
    if key.kind != Kind::Key {
        return Ok(view::page());
    }
    let secret = format!("mash_{}", &hash(&format!("page {}", call.tail))[..32]);
    if look_up(&call.app, &hash(&secret))?.is_none() {
        call.app.store.add_page(access.audit(call), &key.hash, &secret)?;
    }
    // A relative address is right behind any proxy.
    let address = if call.ends_in_slash { format!("../{secret}") } else { secret };
    Ok(([("referrer-policy", "no-referrer")], Redirect::to(&address)).into_response())
}

/// The newest `most` records, oldest first, each with what `trim` leaves of its file.
fn newest(
    (call, access): (&Call, &Access),
    kinds: &[Tag],
    since: i64,
    most: usize,
    trim: fn(&mut FileState),
) -> Result<Vec<Record>, Refusal> {
    let kinds: Vec<&str> = kinds.iter().map(|kind| kind.name()).collect();
    let mut places = call.app.store.places(access.room().id, &kinds, since, most as i64)?;
    places.reverse();
    let mut records = Vec::with_capacity(places.len());
    facts::read(call, access, &places, |entry| {
        if let Ok(mut record) = serde_json::from_str::<Record>(&entry.json) {
            record.body.file_mut().into_iter().for_each(trim);
            records.push(record);
        }
    })?;
    Ok(records)
}

/// The records that the present is worked out from, and their picture.
fn present(call: &Call, access: &Access) -> Result<(Vec<Record>, Picture), Refusal> {
    let kinds = [&Tag::ACTIVITY[..], &[Tag::Footprint, Tag::Resolution, Tag::Settled]].concat();
    let since = call.now - facts::memory(call, access).days * DAY;
    let records = newest((call, access), &kinds, since, model::MAX_RECORDS, |file| file.exports = None)?;
    let picture = log(call, &records).picture();
    Ok((records, picture))
}

fn log<'a>(call: &Call, records: &'a [Record]) -> Log<'a> {
    Log::of(records, call.now - call.app.config.activity_minutes * MINUTE, call.now)
}

fn snapshot(call: &Call, access: &Access) -> Answer {
    let (room, (records, picture)) = (access.room(), present(call, access)?);
    let snapshot = model::snapshot(model::Facts {
        picture: Some(&picture),
        contests: &log(call, &records).contests(),
        records,
        claims: Facts::new(call, access)?.view()?.claims(),
        glimpses: &[],
        window_minutes: call.app.config.activity_minutes,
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
        is_on_server: true,
        warnings: Vec::new(),
        diffs,
    };
    Ok(view::snapshot(&about, &snapshot)?)
}
