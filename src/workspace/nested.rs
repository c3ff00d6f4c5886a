//! Submodules and other repositories inside a checkout. Each has a room of its own, and this is what ties it to the
//! checkout around it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use githook::Checkout;

use crate::store::room::{Actor, Room};
use crate::workspace::Workspace;

/// The most nested checkouts that one session is followed into. The one that it has been away from longest goes.
const MAX_VISITED: usize = 16;

/// The checkouts of other repositories that `checkout` lies in, innermost first. A home directory that is kept in
/// git does not make nested repositories of all of its projects.
pub fn around(checkout: &Checkout) -> Vec<Checkout> {
    let is_home = |top: &Path| {
        std::env::home_dir().and_then(|home| home.canonicalize().ok()).is_some_and(|home| home == top)
    };
    let found = checkout.top.ancestors().skip(1).filter_map(Checkout::at);
    found.filter(|outer| outer.common_dir != checkout.common_dir && !is_home(&outer.top)).collect()
}

/// Whether `inner` lies in any worktree of the repository of `outer`.
pub fn is_within(inner: &Checkout, outer: &Checkout) -> bool {
    around(inner).iter().any(|found| found.common_dir == outer.common_dir)
}

fn key(session_id: &str) -> String {
    format!("nested {session_id}")
}

/// The tops of the nested checkouts that a session of this room has been in.
pub fn visited(room: &Room, session_id: &str) -> Result<Vec<PathBuf>> {
    Ok(room.recall(&key(session_id))?.unwrap_or_default())
}

/// Has the room of `inner` know a session or subagent as the room of `outer` does, with its start and its task, and
/// notes that the session has been there. A subagent that `outer` has not met is left to the caller.
pub fn admit(outer: &Workspace, inner: &Workspace, session_id: &str, agent_id: Option<&str>) -> Result<()> {
    let top = &inner.checkout().top;
    if outer.room.id == inner.room.id || top.to_str().is_none() {
        return Ok(());
    }
    outer.room.write(|| {
        let mut tops = visited(&outer.room, session_id)?;
        tops.retain(|known| known != top);
        tops.insert(0, top.clone());
        tops.truncate(MAX_VISITED);
        outer.room.remember(&key(session_id), &tops)
    })?;
    let mut known = outer.room.actors_of(session_id)?;
    known.retain(|actor| actor.agent_id.is_none() || actor.agent_id.as_deref() == agent_id);
    for actor in known {
        let new = Actor { developer: inner.developer(), reported: 0, ..actor.clone() };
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
