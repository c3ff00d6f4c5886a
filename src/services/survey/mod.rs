//! The survey: bringing the room up to date with a whole repository, in a worker or before a command answers.

mod nested;

use analysis::time::{DAY, HOUR};
use anyhow::Result;

use crate::base::{clock, faults};
use crate::observe::{self, branches, clones, commits, footprints, lost, symbols, withheld};
use crate::store::link::state::State;
use crate::team::{claims, personal_env};
use crate::workspace::Workspace;

/// Everything that is too wide a look for a hook. A failed step does not keep the others from running.
pub fn run(workspace: &Workspace, reported: Option<commits::Reported>) -> Result<()> {
    let steps = [
        observe::checkout(workspace, reported),
        lost::survey(workspace),
        branches::survey(workspace).and_then(|()| claims::settle(workspace)),
        footprints::refresh(workspace),
        clones::forget_the_gone(workspace),
        clones::find(workspace),
        footprints::note_moves(workspace),
        symbols::survey(workspace),
        prune(workspace),
        withheld::pauses::prune(workspace),
        personal_env::exclude(workspace),
        nested::survey(workspace),
    ];
    let mut failures = steps.into_iter().filter_map(Result::err);
    let first = failures.next();
    failures.for_each(faults::fault);
    first.map_or(Ok(()), Err)
}

fn prune(workspace: &Workspace) -> Result<()> {
    let (Workspace { home, room, settings, .. }, now) = (workspace, clock::now());
    if settings.memory_is_in_doubt
        || room.meta::<i64>("pruned")?.is_some_and(|last| (now - last).abs() <= HOUR)
    {
        return Ok(());
    }
    room.set_meta("pruned", &now)?;
    workspace.ids.prune();
    crate::base::machine::Machine::prune(home);
    super::trouble::ledger::prune();
    let trusted = room.reckon()?;
    // The digest compares a period with the one before, but a room's own retention is a promise to its team.
    let is_promised = State::of(room)?.settings.retention_days.is_some();
    let horizon = trusted - settings.memory();
    room.prune(horizon, if is_promised { horizon } else { horizon - settings.memory() })?;
    // A room that was made while the clock was ahead believes it, and must not prune other rooms' copies.
    let is_over_a_day_old = room.known_since()?.is_some_and(|since| since < trusted - DAY);
    crate::store::copies::prune(home, (!is_over_a_day_old).then_some(&room.id), trusted)
}
