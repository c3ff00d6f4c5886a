//! Turning what is in git and on disk into records and local knowledge.
//!
//! [`file`] looks at one path, and is cheap enough for any hook. The rest takes a wider look, and runs in a
//! background worker or in a command.

pub mod branches;
pub mod clones;
pub mod commits;
pub mod file;
pub mod footprints;
pub mod lost;
pub mod nested;
pub mod relocation;
pub mod saves;
pub mod symbols;
pub mod tree;
pub mod unmerged;
pub mod withheld;
pub mod writes;

use analysis::time::{DAY, HOUR};
use anyhow::Result;

use crate::base::{clock, faults};
use crate::store::link::state::State;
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

/// Everything that is too wide a look for a hook. A failed step does not keep the others from running.
pub fn survey(workspace: &Workspace, reported: Option<commits::Reported>) -> Result<()> {
    let steps = [
        checkout(workspace, reported),
        crate::observe::lost::survey(workspace),
        branches::survey(workspace).and_then(|()| crate::team::claims::settle(workspace)),
        footprints::refresh(workspace),
        clones::forget_the_gone(workspace),
        clones::find(workspace),
        footprints::note_moves(workspace),
        symbols::survey(workspace),
        prune(workspace),
        crate::observe::withheld::pauses::prune(workspace),
        crate::team::personal_env::exclude(workspace),
        nested::survey(workspace),
    ];
    let mut failures = steps.into_iter().filter_map(Result::err);
    let first = failures.next();
    failures.for_each(faults::fault);
    first.map_or(Ok(()), Err)
}

fn prune(workspace: &Workspace) -> Result<()> {
    let now = clock::now();
    if !workspace.settings.memory_is_in_doubt
        && workspace.room.meta::<i64>("pruned")?.is_none_or(|last| (now - last).abs() > HOUR)
    {
        workspace.room.set_meta("pruned", &now)?;
        workspace.ids.prune();
        crate::base::machine::Machine::prune(&workspace.home);
        crate::services::trouble::ledger::prune();
        let trusted = workspace.room.reckon()?;
        // The digest compares a period with the one before, but a room's own retention is a promise to its team.
        let is_promised = State::of(&workspace.room)?.settings.retention_days.is_some();
        let horizon = trusted - workspace.memory();
        workspace.room.prune(horizon, if is_promised { horizon } else { horizon - workspace.memory() })?;
        // A room that was made while the clock was ahead believes it, and must not prune other rooms' copies.
        let is_seasoned = workspace.room.known_since()?.is_some_and(|since| since < trusted - DAY);
        crate::store::copies::prune(&workspace.home, (!is_seasoned).then_some(&workspace.room.id), trusted)?;
    }
    Ok(())
}
