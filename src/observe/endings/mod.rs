//! Ending the work of checkouts that vanish without a word, as containers and cloud agents do.
//!
//! Whoever sees such work merged or deleted says so, in a record of their own. Nobody can know that a checkout is gone,
//! so one that is still there answers by reporting its work again.

mod deletion;
mod takeover;

use std::collections::BTreeMap;

use analysis::footprint::{Footprint, Landing};
use analysis::group;
use analysis::record::{CheckoutId, Ending, FileState, Kind, Record};
use anyhow::Result;
use githook::{Checkout, Repo, object_id};

pub use takeover::is_predecessor;

use super::footprints::{self, Arrival};
use crate::base::{faults, ids};
use crate::store::room::Origin;
use crate::workspace::Workspace;

/// The most paths of one record.
const MAX_PATHS: usize = 200;

/// One file of the work that a checkout elsewhere has on a branch.
#[derive(Clone, Copy)]
struct Work<'a> {
    record: &'a Record,
    file: &'a FileState,
    footprint: &'a Footprint,
}

impl<'a> Work<'a> {
    fn of(record: &'a Record) -> Option<Self> {
        let file = record.file()?;
        Some(Self { record, file, footprint: file.footprint.as_ref()? })
    }
}

/// All of that work which has yet to be merged.
struct Tree<'a> {
    checkout: &'a CheckoutId,
    branch: &'a str,
    files: Vec<Work<'a>>,
}

impl Tree<'_> {
    fn counter(&self) -> i64 {
        self.files.iter().filter_map(|work| work.file.counter).max().unwrap_or(0)
    }

    /// The start of an ending of its work.
    fn ending(&self) -> Ending {
        Ending { checkout: self.checkout.clone(), counter: self.counter(), ..Ending::default() }
    }
}

/// Comes before footprints are refreshed, since it may leave some of them owed.
pub fn survey(workspace: &Workspace) -> Result<()> {
    let Workspace { room, settings, lines, .. } = workspace;
    // A worker that began before `join` ended sees the team's records, and could not send its own.
    if settings.disabled || workspace.link.is_none() {
        return Ok(());
    }
    let (records, endings) = (room.received_work()?, room.endings(settings.horizon(), 0)?);
    answer(workspace, &endings)?;
    let (open, landed): (Vec<_>, Vec<_>) =
        records.iter().filter_map(Work::of).partition(|work| work.footprint.is_open());
    let placed = open.into_iter().filter(|work| work.record.ts >= settings.horizon());
    let placed =
        placed.filter_map(|it| Some(((it.record.checkout_id.as_ref()?, it.record.branch.as_deref()?), it)));
    let remote = deletion::Remote::of(workspace, &endings)?;
    for ((checkout, branch), files) in group::by_key(placed) {
        let tree = Tree { checkout, branch, files };
        if !lines.ignores(Some(branch)) {
            settle(workspace, &tree, &remote).unwrap_or_else(faults::fault);
        }
    }
    retire(workspace, &landed)
}

fn settle(workspace: &Workspace, tree: &Tree<'_>, remote: &deletion::Remote<'_>) -> Result<()> {
    let is_merged = || {
        for work in &tree.files {
            if !arrival(workspace, work)?.is_some_and(|arrival| arrival.is_exact) {
                return Ok(false);
            }
        }
        anyhow::Ok(true)
    };
    let (mut gone, mut landed) = (Vec::new(), BTreeMap::<String, (Landing, Vec<&Work<'_>>)>::new());
    let over = match is_merged()? {
        true => tree.files.iter().map(|work| (work, true)).collect(),
        false => remote.deleted_with(tree)?,
    };
    if over.is_empty() {
        return takeover::take_over(workspace, tree);
    }
    for (work, is_whole) in over {
        match arrival(workspace, work)?.filter(|arrival| is_whole || arrival.is_exact) {
            Some(Arrival { landing, .. }) => {
                landed.entry(landing.commit.clone()).or_insert((landing, Vec::new())).1.push(work)
            }
            None => gone.push(work),
        }
    }
    for (landing, files) in landed.into_values() {
        end(workspace, tree, &files, Ending { landed: Some(landing), ..tree.ending() })?;
    }
    end(workspace, tree, &gone, tree.ending())
}

/// What the line that the work left has made of it.
fn arrival(workspace: &Workspace, work: &Work<'_>) -> Result<Option<Arrival>> {
    let lines = workspace.lines.all()?;
    let left = work.footprint.trail.as_ref().map(|trail| trail.line.as_str());
    let line = lines.iter().find(|line| Some(line.branch.short()) == left).or(lines.first());
    match line.filter(|line| line.branch.is_remote()) {
        Some(line) => footprints::arrival(workspace, &work.file.path, work.footprint, line.branch.tip),
        None => Ok(None),
    }
}

fn end(workspace: &Workspace, tree: &Tree<'_>, files: &[&Work<'_>], ending: Ending) -> Result<()> {
    for files in files.chunks(MAX_PATHS) {
        let ending =
            Ending { paths: files.iter().map(|work| work.file.path.clone()).collect(), ..ending.clone() };
        let record = Record {
            // Two checkouts of this machine may see it at once.
            id: ids::of_record(&[&workspace.room.id, tree.branch, &format!("{ending:?}")]),
            branch: Some(tree.branch.to_owned()),
            ..workspace.recorder.authorless_record(Kind::Ended(Box::new(ending)))?
        };
        workspace.room.write(|| workspace.room.append(&record, Origin::Here))?;
    }
    Ok(())
}

/// Has this checkout report its work again where one of the `endings` took it for over. Work that was seen to land stays
/// so, unless its branch goes on. Tells whether any footprint is owed.
pub fn answer(workspace: &Workspace, endings: &[Record]) -> Result<bool> {
    let (Workspace { room, id, .. }, mut is_owed) = (workspace, false);
    for record in endings {
        let ours = record.ending().filter(|ending| ending.checkout == *id);
        let Some((ending, branch)) = ours.zip(record.branch.as_deref()) else { continue };
        let key = format!("answered {}", record.id);
        if room.recall::<bool>(&key)?.is_some()
            || (ending.landed.is_some() && !room.has_edited_after(id, branch, ending.counter)?)
        {
            continue;
        }
        if !ending.taken_over {
            footprints::note_deleted(workspace, branch)?;
        }
        let mut open = room.footprints(id)?;
        open.retain(|(on, path, _)| on == branch && ending.paths.contains(path));
        is_owed |= !open.is_empty();
        room.write(|| {
            footprints::follow(workspace, Some(branch), open.iter().map(|(_, path, _)| path.as_str()))?;
            room.remember(&key, &true)
        })?;
    }
    Ok(is_owed)
}

/// Takes landed work out of every hook's way, once all the clones on this machine have it.
fn retire(workspace: &Workspace, landed: &[Work<'_>]) -> Result<()> {
    let mut fetched = Vec::new();
    for work in landed {
        fetched.extend(footprints::is_fetched(workspace, work.footprint)?.then_some(work));
    }
    if fetched.is_empty() {
        return Ok(());
    }
    let checkouts = workspace.room.checkouts()?.into_iter().filter_map(|(_, top)| Checkout::at(&top));
    let mut clones: BTreeMap<_, _> = checkouts.map(|it| (it.common_dir.clone(), it)).collect();
    clones.remove(&workspace.checkout().common_dir);
    for clone in clones.into_values().filter_map(|checkout| Repo::open(checkout).ok()) {
        let commit = |work: &Work<'_>| object_id(&work.footprint.landed.as_ref()?.commit);
        fetched.retain(|work| commit(work).is_some_and(|commit| clone.has(commit)));
    }
    for Work { record, file, .. } in fetched {
        let Some((checkout, counter)) = record.checkout_id.clone().zip(file.counter) else { continue };
        let ending = Ending { checkout, counter, paths: vec![file.path.clone()], ..Ending::default() };
        workspace.room.apply_ending(record.branch.as_deref(), &ending)?;
    }
    Ok(())
}
