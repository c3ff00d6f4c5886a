//! The client of a team server.
//!
//! Hooks read and write only this machine's copy of the room. A [`daemon`] sends the copy's new records and
//! follows everyone else's, so an outage delays records and loses none.

pub mod claims;
pub mod config;
pub mod daemon;
pub mod diffs;
pub mod enrolment;
pub mod exchange;
pub mod http;
pub mod personal_env;
pub mod tls;
pub mod waking;

use crate::base::settings::{HOW_TO_MOVE, Settings, is_hosted, named_server};
use crate::workspace::Workspace;

/// What to tell a person whose checkout names a server that this machine has not accepted.
pub fn invitation(workspace: &Workspace) -> Option<String> {
    let Workspace { settings, link, cut_off, .. } = workspace;
    let url = named_server(settings).filter(|_| link.is_none() && cut_off.is_none())?;
    if is_hosted(url) {
        return Some(format!(
            "This repository names the Node client's hosted service, which agentmash never contacts, so teammates \
             on other machines are seen only through git. {HOW_TO_MOVE}"
        ));
    }
    if settings.team.is_from_environment {
        return Some(
            "AGENTMASH_ROOM is set, but this repository's files do not name that room, so nothing is sent there. \
             If the room is this repository's, run `agentmash join`."
                .to_owned(),
        );
    }
    let url = analysis::text::mask(&analysis::text::quote(url, 120));
    let state =
        "Nothing is sent there, and teammates on other machines are not seen, until this machine accepts it.";
    Some(format!("This repository names the agentmash server {url}. {state} {}", how_to_accept(settings)))
}

/// The step that accepts the server which the settings name.
pub fn how_to_accept(settings: &Settings) -> &'static str {
    match settings.team.key {
        _ if named_server(settings).is_some_and(is_hosted) => HOW_TO_MOVE,
        Some(_) => "If you trust it, run `agentmash join`.",
        None => "Ask an admin of the room for a link, and run `agentmash join LINK`.",
    }
}
