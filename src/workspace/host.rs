//! The agent's own process, which starts both its hooks and its MCP server.
//!
//! A server outlives the session that it was started for, as after `/clear`, and some agents name no session
//! to it at all. So hooks note which sessions run in their host, and the server asks by the same host.

use std::path::PathBuf;

use analysis::record::SessionId;
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::checkout_ids::CheckoutIds;
use crate::base::home::Home;
use crate::base::{ids, platform};
use crate::store::room::Room;
use crate::workspace::Workspace;

/// Programs that only stand between an agent and what it starts.
const GO_BETWEENS: [&str; 13] = [
    "sh",
    "bash",
    "dash",
    "ash",
    "zsh",
    "ksh",
    "fish",
    "pwsh",
    "busybox",
    "env",
    "timeout",
    "git",
    "agentmash",
];
const MAX_STEPS: usize = 6;
const MAX_SESSIONS: usize = 32;

/// A session that runs in the host, and the checkout that it was last prompted in.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hosted {
    pub session_id: SessionId,
    pub top: PathBuf,
}

/// Names the nearest ancestor of this process that is not a go-between.
pub fn id() -> Option<String> {
    let mut pid = platform::parent_id()?;
    for _ in 0..MAX_STEPS {
        let found = platform::process(pid)?;
        if !GO_BETWEENS.contains(&found.name.as_str()) {
            let machine = Home::find().and_then(|home| CheckoutIds::of_home(&home)).ok()?.machine;
            return Some(ids::derived(&[&machine.name, &pid.to_string(), &found.started]));
        }
        pid = found.parent;
    }
    None
}

fn key() -> Option<String> {
    id().map(|id| format!("host {id}"))
}

/// The sessions of this process's host, the one that was last started or prompted first.
pub fn sessions(room: &Room) -> Result<Vec<Hosted>> {
    Ok(key().map(|key| room.recall(&key)).transpose()?.flatten().unwrap_or_default())
}

/// Notes that a session runs in this hook's host.
pub fn note_session(workspace: &Workspace, session_id: &SessionId) -> Result<()> {
    let top = workspace.checkout().top.clone();
    let Some(key) = key().filter(|_| top.to_str().is_some()) else { return Ok(()) };
    workspace.room.update_memo(&key, |sessions: &mut Vec<Hosted>| {
        sessions.retain(|known| known.session_id != *session_id);
        sessions.insert(0, Hosted { session_id: session_id.to_owned(), top });
        sessions.truncate(MAX_SESSIONS);
    })
}
