//! What trunk has done to the file since our last fetch, as the trails of teammates' footprints tell.

use analysis::collision::{Author, Holder, Place, Source, Verdict};
use analysis::diff::{self, Lines};
use analysis::footprint::Footprint;
use analysis::record::AuthorKind;
use anyhow::Result;

use super::Pending;
use super::ours::{MergeBases, OurSide};
use super::theirs::Found;
use crate::observe::footprints::Bridge;

#[derive(Default)]
pub struct Unfetched {
    /// The bridge that leads furthest along trunk, and the time of the commit at its end.
    furthest: Option<(Bridge, i64)>,
    /// Where we conflict with landed work, whose holders name its authors.
    pub landed: Vec<Lines>,
}

/// Trunk may have gained our own lines, by a squash that we have yet to fetch.
pub fn bridge(ours: &OurSide<'_>, footprint: &Footprint, path: &str) -> Result<Option<Bridge>> {
    let mut known = vec![&ours.file.content, &ours.file.committed];
    if let Pending::Known { content, .. } = ours.query.pending {
        known.push(content);
    }
    known.dedup();
    Bridge::to(ours.workspace, footprint, path, &known)
}

/// Has `bases`, which are those of the bridge's commit, start from the fork at its other end.
pub fn cross(ours: &OurSide<'_>, bases: &mut MergeBases, bridge: Bridge, footprint: &Footprint) {
    bases.start = bridge.start.clone();
    if bridge.is_behind {
        // Their fork is the merge base, and this clone has no commit for it.
        (bases.base, bases.base_commit) = (Some(bridge.start), None);
        return;
    }
    let furthest = &mut ours.unfetched.borrow_mut().furthest;
    if bridge.steps > furthest.as_ref().map_or(0, |(known, _)| known.steps) {
        *furthest = Some((bridge, footprint.trail.as_ref().map_or(0, |trail| trail.ts)));
    }
}

/// A teammate's forecast leaves out what they took from trunk, and so a conflict with that is put down to trunk.
pub fn gather(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    let Unfetched { furthest, landed } = ours.unfetched.take();
    let Some(((bridge, ts), trunk)) = furthest.zip(ours.workspace.lines.trunk()?) else { return Ok(()) };
    let bases = ours.meet(ours.repo, Some(bridge.commit), true)?;
    let author = Author { kind: AuthorKind::Commit, ..Author::unknown("Someone".to_owned(), ts) };
    let holder = Holder {
        branch: Some(trunk.label().to_owned()),
        ..Holder::new("trunk".to_owned(), author, Source::Room, Place::Trunk, &bases.path)
    };
    let holder = ours.holder(holder, &bases, (&bridge.start.version(), None), None)?;
    let known = found.holders.iter().position(|known| known.place == Place::Trunk);
    let told = landed.iter().chain(known.iter().flat_map(|at| &found.holders[*at].conflicts));
    let is_told = |lines: &Lines| told.clone().any(|other| diff::overlaps(lines, other));
    let is_news = match &holder.conflicts[..] {
        [] => known.is_none_or(|at| found.holders[at].verdict != Verdict::Conflict),
        conflicts => !conflicts.iter().all(is_told),
    };
    if holder.verdict == Verdict::Conflict && is_news {
        known.map(|at| found.holders.remove(at));
        found.holders.push(holder);
    }
    Ok(())
}
