//! Turning what is in git and on disk into records and local knowledge.
//!
//! [`file`] looks at one path, and is cheap enough for any hook. The rest takes a wider look, and runs in a
//! background worker or in a command.

pub mod branches;
pub mod cause;
pub mod clones;
pub mod commits;
pub mod endings;
pub mod file;
pub mod footprints;
pub mod lost;
pub mod nested;
pub mod saves;
pub mod symbols;
pub mod tree;
pub mod unmerged;
pub mod withheld;
pub mod writes;

use anyhow::Result;

use crate::workspace::Workspace;

/// Brings the room up to date with one checkout: its new commits, then its working tree.
pub fn checkout(workspace: &Workspace, reported: Option<commits::Reported>) -> Result<()> {
    let _alone = workspace.home.lock(&format!("{}-compare", workspace.id))?;
    if workspace.settings.disabled {
        return Ok(());
    }
    // These come first, so that a commit of them stays their session's work.
    let announced = file::observe_announced(workspace);
    let followed = commits::catch_up(workspace, reported);
    tree::compare(workspace).and(followed).and(announced)
}

/// Reports this checkout's new commits, unless a worker is at that already.
pub fn catch_up_with_commits(workspace: &Workspace) -> Result<()> {
    let lock = workspace.home.lock_file(&format!("{}-compare", workspace.id))?;
    if lock.try_lock().is_ok() { commits::catch_up(workspace, None) } else { Ok(()) }
}
