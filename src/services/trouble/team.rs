//! The ways of being cut off from a team.

use anyhow::Result;

use crate::base::settings::{is_hosted, named_server};
use crate::base::trouble::{SEE_DOCTOR, Trouble, shown};
use crate::store::link::state::{Freshness, State, SyncError};
use crate::team::{how_to_accept, invitation};
use crate::workspace::Workspace;

/// Why a checkout that belongs with a team has no link to its server.
pub fn of_link(workspace: &Workspace) -> Option<Trouble> {
    let unaccepted = || {
        let (words, fix) = (invitation(workspace)?, how_to_accept(&workspace.settings));
        let blinds = !named_server(&workspace.settings).is_some_and(is_hosted);
        Some(Trouble { blinds, ..Trouble::new(words.trim_end_matches(fix).trim_end(), fix) })
    };
    workspace.cut_off.clone().or_else(unaccepted)
}

/// What keeps records from coming or going.
///
/// A hook gives the time at which it began. It passes over a single earlier failure, as when a stream is cut, which
/// the sync process is about to make good.
pub fn of_server(workspace: &Workspace, hook_began: Option<i64>) -> Result<Option<Trouble>> {
    let Some(link) = &workspace.link else { return Ok(None) };
    let state = State::of(&workspace.room)?;
    let has_new_key = workspace.settings.team.key.as_ref().is_some_and(|key| !link.has_had(key));
    let counts = |failure: &&SyncError| {
        hook_began.is_none_or(|began| failure.repeats > 0 || (failure.ts >= began && !has_new_key))
    };
    let described = |failure: &SyncError, cost: &str| {
        let fix = failure.fix.as_deref().unwrap_or(SEE_DOCTOR);
        let cause =
            format!("{cost}. The last try with the server {} failed: {}.", link.url, shown(&failure.message));
        Trouble::new(cause, fix).known_by(format!("{} {}", failure.since, failure.is_refusal))
    };
    if let Some(failure) = state.failure.as_ref().filter(counts) {
        let cost =
            "What teammates on other machines are doing is unknown, and work done here waits to be sent";
        return Ok(Some(described(failure, cost).blinding()));
    }
    if hook_began.is_none() && !state.is_current(crate::base::clock::now()) {
        let cause = Freshness::of(&workspace.room, &link.url)?.sentence();
        return Ok(Some(Trouble::new(cause, "Run `agentmash sync`.").blinding()));
    }
    // Sending is tried again only after a wait, so its last failure may be left from an outage that is over.
    let lasts = |failure: &SyncError| failure.repeats > 0 && failure.ts >= state.heard;
    let unsent = state.send_failure.as_ref().filter(|it| hook_began.is_none() || it.is_refusal || lasts(it));
    Ok(unsent.map(|failure| described(failure, "Work done here does not reach your team")))
}
