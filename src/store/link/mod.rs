//! What this machine keeps about a team: which server it has accepted for a room, its keys, and how far it has synced.
//! Nothing here talks to a server.

pub mod credentials;
pub mod diff_consent;
pub mod guest;
pub mod membership;
pub mod state;

use anyhow::Result;

use crate::base::clock;
use crate::base::home::Home;
use crate::base::settings::{Settings, is_hosted, named_server};
use crate::store::room::Room;
pub use credentials::Link;
use state::State;

/// When this machine accepted the server. Release 0.1.0 did not note it.
const ACCEPTED: &str = "accepted";

/// The link to the server that the checkout names, if this machine has accepted it. The room's own settings
/// then take the place of the checkout's.
///
/// A repository's files alone never make a link, since cloning one must not send anything anywhere. Environment
/// variables make a temporary one (see [`guest`]), unless a room was joined.
fn accepted_link(home: &Home, room: &Room, settings: &mut Settings) -> Result<Option<Link>> {
    let Some(url) = named_server(settings).filter(|url| !is_hosted(url)) else { return Ok(None) };
    let team = &settings.team;
    let is_named = |link: &Link| {
        let names = |url: Option<&str>, room_ref: &Option<String>| {
            url == Some(&link.url)
                && room_ref.as_ref().zip(link.room_ref.as_ref()).is_none_or(|(a, b)| a == b)
        };
        names(Some(url), &team.room_ref)
            || (team.is_from_environment && names(team.in_files.url.as_deref(), &team.in_files.room_ref))
    };
    let link = match credentials::link_of(home, &room.id)? {
        Some(joined) => Some(joined).filter(is_named),
        None => guest::link(home, room, settings, url)?,
    };
    let Some(link) = link else { return Ok(None) };
    let state = State::of(room)?;
    if !state.is_viewer() {
        room.send_new_records();
    }
    state.settings.apply(settings);
    settings.filed_as = state.filed_as();
    Ok(Some(link))
}

/// From now on, new records of the checkouts that name this server go to it. What came from another server or
/// room is dropped, and what was meant for one stays unsent.
pub fn accept(home: &Home, room: &Room, link: Link) -> Result<Link> {
    let before = credentials::link_of(home, &room.id)?;
    let is_same_room = |before: &Link| {
        before.url == link.url
            && (before.key == link.key || (before.room_ref.is_some() && before.room_ref == link.room_ref))
    };
    room.write(|| match before.as_ref().is_some_and(is_same_room) {
        true => State::update(room, |state| (state.failure, state.you, state.unnamed) = (None, None, None)),
        false => start_afresh(room),
    })?;
    credentials::set_link(home, &room.id, &link)?;
    Ok(credentials::link_of(home, &room.id)?.unwrap_or(link))
}

/// Forgets what came from a server, and all that was meant for one or allowed to it.
pub fn forget_server(room: &Room) -> Result<()> {
    room.leave_server()?;
    guest::end(room)?;
    diff_consent::set(room, false)?;
    State::default().save(room)
}

/// Readies the copy for a server that is to hear of nothing from before this moment.
fn start_afresh(room: &Room) -> Result<()> {
    forget_server(room)?;
    room.forget_standing_hints()?;
    room.set_meta(ACCEPTED, &clock::file_now())
}

/// Whether work that is found only now was done at a time when this machine had not accepted the server.
pub fn is_before_acceptance(room: &Room, ts: i64) -> Result<bool> {
    // A time that lies ahead was noted by a wrong clock, and would hold back all new work.
    Ok(room.meta::<i64>(ACCEPTED)?.is_some_and(|accepted| ts < accepted && accepted <= clock::now()))
}

/// When a repository moves to another local room, its acceptance of a server goes with it.
pub fn carry_over(home: &Home, former: &Room, room: &Room) -> Result<()> {
    let Some(link) = credentials::link_of(home, &former.id)? else { return Ok(()) };
    if credentials::link_of(home, &room.id)?.is_none() {
        room.write(|| start_afresh(room))?;
        credentials::set_link(home, &room.id, &link)?;
        if former.checkouts()?.is_empty() {
            credentials::forget_link(home, &former.id)?;
        }
    }
    Ok(())
}
