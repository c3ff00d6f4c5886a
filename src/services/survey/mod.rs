//! The survey: bringing the room up to date with a whole repository, in a worker or before a command answers.

mod moves;
mod nested;

use analysis::time::{DAY, HOUR};
use anyhow::Result;

use crate::base::{clock, faults};
use crate::observe::{self, branches, clones, commits, footprints, lost, symbols, withheld};
use crate::store::link::state::State;
use crate::team::{claims, personal_env};
use crate::workspace::Workspace;
use moves::Moves;

/// How far a survey looks for changes that no ref shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// After a command or a commit, which is taken to have changed only its own checkout.
    Checkout,
    /// At a prompt: the other checkouts and clones too.
    Repository,
    /// For the picture of all sides: every step but the index of branches' names, which it does not read.
    Sides,
    /// At a session's start and for a command of ours: every step, whether or not it seems due.
    Everything,
}

/// Everything that is too wide a look for a hook.
pub fn run(workspace: &Workspace, reported: Option<commits::Reported>) -> Result<()> {
    within(workspace, Reach::Everything, reported)
}

/// The steps that are due. A failed one does not keep the others from running.
pub fn within(workspace: &Workspace, reach: Reach, reported: Option<commits::Reported>) -> Result<()> {
    let moves = Moves::of(workspace)?;
    let still_since = moves.still_since.filter(|_| reach < Reach::Sides);
    let survey_names = || {
        // An edit that is listed in the room has put its own names in the index.
        let has_changed = |since| workspace.room.has_unlisted_changes(&workspace.id, since);
        let is_due = reach > Reach::Checkout
            || workspace.outlines.wants_survey.get()
            || still_since.map_or(Ok(true), has_changed)?;
        match reach {
            Reach::Sides => symbols::survey_checkouts(workspace),
            _ if is_due => symbols::survey(workspace),
            _ => Ok(()),
        }
    };
    let steps = [
        observe::checkout(workspace, reported),
        lost::survey(workspace),
        branches::survey(workspace).and_then(|()| claims::settle(workspace)),
        still_since.map_or_else(
            || footprints::refresh(workspace),
            |since| footprints::refresh_changed(workspace, since),
        ),
        clones::forget_the_gone(workspace),
        if reach > Reach::Checkout { clones::find(workspace) } else { Ok(()) },
        footprints::note_moves(workspace),
        survey_names(),
        super::verdicts::report(workspace),
        prune(workspace),
        withheld::pauses::prune(workspace),
        personal_env::exclude(workspace),
        nested::survey(workspace, reach),
    ];
    let mut failures = steps.into_iter().filter_map(Result::err);
    let first = failures.next();
    failures.for_each(faults::fault);
    // What has moved stays due for as long as a step has yet to see it.
    first.map_or_else(|| if reach == Reach::Sides { Ok(()) } else { moves.note(workspace) }, Err)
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
