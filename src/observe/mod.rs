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
use crate::team::state::State;
use crate::workspace::site::Site;

/// Brings the room up to date with one checkout: its new commits, then its working tree.
pub fn checkout(site: &Site, reported: Option<commits::Reported>) -> Result<()> {
    let _alone = site.home.lock(&format!("{}-compare", site.id))?;
    if site.settings.disabled {
        return Ok(());
    }
    // These come first, so that a commit of them stays their session's work.
    let announced = file::observe_announced(site);
    let followed = commits::catch_up(site, reported);
    tree::compare(site).and(followed).and(announced)
}

/// Reports this checkout's new commits, unless a worker is at that already.
pub fn catch_up_with_commits(site: &Site) -> Result<()> {
    let lock = site.home.lock_file(&format!("{}-compare", site.id))?;
    if lock.try_lock().is_ok() { commits::catch_up(site, None) } else { Ok(()) }
}

/// Everything that is too wide a look for a hook. A failed step does not keep the others from running.
pub fn survey(site: &Site, reported: Option<commits::Reported>) -> Result<()> {
    let steps = [
        checkout(site, reported),
        crate::observe::lost::survey(site),
        branches::survey(site).and_then(|()| crate::team::claims::settle(site)),
        footprints::refresh(site),
        clones::forget_the_gone(site),
        clones::find(site),
        footprints::note_moves(site),
        symbols::survey(site),
        prune(site),
        crate::observe::withheld::pauses::prune(site),
        crate::team::personal_env::exclude(site),
        nested::survey(site),
    ];
    let mut failures = steps.into_iter().filter_map(Result::err);
    let first = failures.next();
    failures.for_each(faults::fault);
    first.map_or(Ok(()), Err)
}

fn prune(site: &Site) -> Result<()> {
    let now = clock::now();
    if !site.settings.memory_is_in_doubt
        && site.room.meta::<i64>("pruned")?.is_none_or(|last| (now - last).abs() > HOUR)
    {
        site.room.set_meta("pruned", &now)?;
        site.ids.prune();
        crate::base::machine::Machine::prune(&site.home);
        crate::services::trouble::ledger::prune();
        let trusted = site.room.reckon()?;
        // The digest compares a period with the one before, but a room's own retention is a promise to its team.
        let is_promised = State::of(&site.room)?.settings.retention_days.is_some();
        let horizon = trusted - site.memory();
        site.room.prune(horizon, if is_promised { horizon } else { horizon - site.memory() })?;
        // A room that was made while the clock was ahead believes it, and must not prune other rooms' copies.
        let is_seasoned = site.room.known_since()?.is_some_and(|since| since < trusted - DAY);
        crate::store::copies::prune(&site.home, (!is_seasoned).then_some(&site.room.id), trusted)?;
    }
    Ok(())
}
