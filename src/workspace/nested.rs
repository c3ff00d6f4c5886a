//! Submodules and other repositories inside a checkout. Each has a room of its own, and this is what ties it to the
//! checkout around it.

use std::path::PathBuf;

use analysis::record::SessionId;
use anyhow::Result;
use githook::Checkout;

use crate::store::room::{Actor, Room};
use crate::workspace::Workspace;

/// The most nested checkouts that one session is followed into. The one that it has been away from longest goes.
const MAX_VISITED: usize = 16;

/// Whether `inner` lies in any worktree of the repository of `outer`.
pub fn is_within(inner: &Checkout, outer: &Checkout) -> bool {
    inner.around().iter().any(|found| found.common_dir == outer.common_dir)
}

fn key(session_id: &SessionId) -> String {
    format!("nested {session_id}")
}

/// The tops of the nested checkouts that a session of this room has been in.
pub fn visited(room: &Room, session_id: &SessionId) -> Result<Vec<PathBuf>> {
    Ok(room.recall(&key(session_id))?.unwrap_or_default())
}

/// Has the room of `inner` know a session or subagent as the room of `outer` does, with its start and its task, and
/// notes that the session has been there. A subagent that `outer` has not met is left to the caller.
pub fn admit(
    outer: &Workspace,
    inner: &Workspace,
    session_id: &SessionId,
    agent_id: Option<&str>,
) -> Result<()> {
    let top = &inner.checkout().top;
    if outer.room.id == inner.room.id || top.to_str().is_none() {
        return Ok(());
    }
    outer.room.update_memo(&key(session_id), |tops: &mut Vec<PathBuf>| {
        tops.retain(|known| known != top);
        tops.insert(0, top.clone());
        tops.truncate(MAX_VISITED);
    })?;
    let mut known = outer.room.actors_of(session_id)?;
    known.retain(|actor| actor.agent_id.is_none() || actor.agent_id.as_deref() == agent_id);
    for actor in known {
        let new = Actor { developer: inner.recorder.developer(), reported: 0, ..actor.clone() };
        inner.room.update_actor(&new, |there| {
            if actor.agent_id.is_none() {
                there.task = actor.task;
            }
            if let Some(task) = there.task.as_mut().filter(|_| !inner.settings.share_hints) {
                task.hint = None;
            }
        })?;
    }
    Ok(())
}
