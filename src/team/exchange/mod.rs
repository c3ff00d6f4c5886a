//! An exchange of records with the server, and when commands and hooks have one.

mod incoming;
mod outgoing;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use serde_json::Value;

pub use outgoing::is_about_the_record;

use super::http::{PATIENCE, Server};
use super::{enrolment, waking};
use crate::base::clock;
use crate::base::refusal::Refusal;
use crate::store::link::state::State;
use crate::store::link::{Link, credentials, guest};
use crate::store::room::Room;
use crate::workspace::Workspace;

/// Set when the server's log has started over.
const PURGES_LOST: &str = "purges lost";
const COMMAND_PATIENCE: Duration = Duration::from_secs(4);

pub struct Exchange<'a> {
    pub room: &'a Room,
    pub server: Server,
    /// The workspace's link, if only the environment gives it.
    guest: Option<&'a Link>,
    /// When to give up. Without one, each request gets the usual patience.
    deadline: Option<Instant>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Moved {
    pub sent: usize,
    pub received: usize,
}

/// Sends and catches up once, within `budget`. Whatever happens is noted for `status` and `doctor`.
pub fn once(workspace: &Workspace, link: &Link, budget: Option<Duration>) -> Result<Moved> {
    let deadline = budget.map(|budget| Instant::now() + budget);
    let mut exchange = Exchange::new(workspace, Server::of(link)?, deadline);
    let mut link = link.clone();
    let mut received = exchange.catch_up().or_else(|error| {
        link = follow_rotation(workspace, &link, &error, deadline)?.ok_or(error)?;
        exchange.server = Server::of(&link)?;
        exchange.catch_up()
    });
    let within = budget.unwrap_or(PATIENCE);
    if let Some(enrolled) = enrolment::mend(workspace, &link, &received, within)? {
        exchange.server = Server::of(&enrolled)?;
        received = received.or_else(|_| exchange.catch_up());
    }
    let received = received?;
    workspace.room.resend_accepted()?;
    let sent = exchange.send(&mut Vec::new())?;
    // What others wrote just before ours was stored is now certain to be there.
    Ok(Moved { sent, received: received + if sent > 0 { exchange.catch_up()? } else { 0 } })
}

/// For a command or a tool that can answer from this machine's copy: syncs, without waiting long. A failure is
/// noted, and the answer then says that what others are doing is unknown.
pub fn refresh(workspace: &Workspace) -> bool {
    let link = workspace.link.as_ref().filter(|_| !workspace.settings.disabled);
    link.is_some_and(|link| once(workspace, link, Some(COMMAND_PATIENCE)).is_ok())
}

/// Sends what a command has just written, unless the server has just failed it. Tells whether it synced.
pub fn flush(workspace: &Workspace) -> Result<bool> {
    if workspace.link.is_none() || workspace.room.unsent_count()? == 0 {
        return Ok(false);
    }
    let synced = State::of(&workspace.room)?.failure.is_none() && refresh(workspace);
    if !synced {
        waking::wake(workspace, None)?;
    }
    Ok(synced)
}

/// For a hook: catches up if the copy is not known to be current, and no one has just failed to.
pub fn catch_up_if_stale(workspace: &Workspace, deadline: Instant) -> Result<()> {
    let Some(link) = &workspace.link else { return Ok(()) };
    if State::of(&workspace.room)?.is_worth_waiting_for(clock::now(), waking::is_running(workspace)) {
        // The failure is on record, where `doctor` finds it, and the hook goes on with what this machine knows.
        let _ = Exchange::new(workspace, Server::of(link)?, Some(deadline)).catch_up();
    }
    Ok(())
}

/// When the server no longer takes our key, a newer one may have been committed. It is used only if the server
/// says that it opens the room which this machine accepted.
pub fn follow_rotation(
    workspace: &Workspace,
    link: &Link,
    error: &anyhow::Error,
    deadline: Option<Instant>,
) -> Result<Option<Link>> {
    if link.is_guest || Refusal::of(error).is_none_or(|refusal| refusal.status != 401) {
        return Ok(None);
    }
    let key = crate::base::settings::Settings::of(workspace.checkout()).team.key;
    let Some(key) = key.filter(|key| !link.has_had(key)) else { return Ok(None) };
    let rotated = link.rotated(key);
    let opened = Exchange::new(workspace, Server::of(&rotated)?, deadline).room_ref();
    if !opened.is_ok_and(|room_ref| room_ref.is_some() && room_ref == link.room_ref) {
        return Ok(None);
    }
    credentials::set_link(&workspace.home, &workspace.room.id, &rotated)?;
    Ok(Some(rotated))
}

impl<'a> Exchange<'a> {
    pub fn new(workspace: &'a Workspace, server: Server, deadline: Option<Instant>) -> Self {
        let guest = workspace.link.as_ref().filter(|link| link.is_guest);
        Self { room: &workspace.room, server, guest, deadline }
    }

    fn confirm(&self) -> Result<()> {
        self.guest.map_or(Ok(()), |link| guest::confirm(self.room, link, || self.room_ref()))
    }

    /// Asks the server for the public name of the room that the key opens.
    pub fn room_ref(&self) -> Result<Option<String>> {
        Ok(self.get("/rooms/self")?["room_ref"].as_str().map(str::to_owned))
    }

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
}
