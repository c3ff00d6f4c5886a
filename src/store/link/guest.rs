//! A guest link: one that comes from `AGENTMASH_ROOM` in the environment, as in CI, and not from `join`. It lasts
//! only while that is set, so its key is never stored. It serves only a repository whose own files name that room.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Link, credentials};
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::ids;
use crate::base::settings::Settings;
use crate::store::room::Room;

const KEY: &str = "guest";

/// Which room the copy's cursor and waiting records belong to, without its key.
#[derive(Serialize, Deserialize)]
struct Visit {
    digest: String,
    /// The server has said that the key opens the room which the repository names.
    is_confirmed: bool,
}

fn digest(link: &Link) -> String {
    ids::derived(&[&link.url, &link.key, link.room_ref.as_deref().unwrap_or_default()])
}

fn visit(room: &Room, link: &Link) -> Result<Option<Visit>> {
    Ok(room.meta::<Option<Visit>>(KEY)?.flatten().filter(|visit| visit.digest == digest(link)))
}

pub fn link(home: &Home, room: &Room, settings: &Settings, url: &str) -> Result<Option<Link>> {
    let team = &settings.team;
    let Some(key) = team.key.as_ref().filter(|_| team.is_from_environment) else { return Ok(None) };
    let named = &team.in_files;
    // With neither a public name nor a key, as the Node client allows, the address is all that names the room.
    let may_be_its_room = named.room_ref.is_some()
        || named.key.as_ref().map_or(named.url.as_deref() == Some(url), |named| named == key);
    if !may_be_its_room {
        return Ok(None);
    }
    let link = Link { is_guest: true, ..Link::new(url, named.room_ref.clone(), key.clone()) };
    if !is_current(room, &link)? {
        let visit = Visit { digest: digest(&link), is_confirmed: link.room_ref.is_none() };
        // Another process may have begun the same visit while this one waited for the room.
        room.write(|| match is_current(room, &link)? {
            true => Ok(()),
            false => super::start_afresh(room).and_then(|()| room.set_meta(KEY, &visit)),
        })?;
    }
    credentials::with_token(home, link).map(Some)
}

/// Whether the copy still follows this link, which a `join`, a `leave` or other variables put an end to.
pub fn is_current(room: &Room, link: &Link) -> Result<bool> {
    Ok(visit(room, link)?.is_some())
}

pub fn end(room: &Room) -> Result<()> {
    room.set_meta(KEY, &None::<Visit>)
}

/// Comes before any record goes either way: one server may hold the rooms of many repositories. `ask` gets from
/// the server the public name of the room that the key opens.
pub fn confirm(room: &Room, link: &Link, ask: impl FnOnce() -> Result<Option<String>>) -> Result<()> {
    if visit(room, link)?.is_some_and(|visit| visit.is_confirmed) {
        return Ok(());
    }
    let is_its_room = ask()? == link.room_ref;
    let cause = "AGENTMASH_ROOM opens another room than the one that this repository names";
    let fix = "Unset it here, or run `agentmash join LINK` with this repository's own link.";
    room.write(|| match is_its_room && is_current(room, link)? {
        true => room.set_meta(KEY, &Visit { digest: digest(link), is_confirmed: true }),
        false => Err(failure(cause, fix)),
    })
}
