//! Telling a team's server the verdicts that it cannot work out, so that its page agrees with `conflicts`.
//!
//! Each goes with a file's footprint, said once more, and so only where that has left the machine already.

use analysis::collision::Asker;
use analysis::collision::finding::{Against, findings};
use analysis::collision::reported::{Reported, by_tree};
use analysis::record::{CheckoutId, FileState, Kind, Record};
use anyhow::Result;
use githook::Checkout;
use xxhash_rust::xxh3::xxh3_64;

use crate::base::faults;
use crate::base::settings::Settings;
use crate::collisions::evidence::PathQuery;
use crate::observe::endings;
use crate::observe::footprints::{self, Draft};
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, branch_of};

/// The most files of one checkout that get verdicts.
const MAX_FILES: usize = 200;

/// For every checkout of the room that has work in a file which the log has news of after `seq`. One whose work
/// somebody has taken for over reports it again first.
pub fn report_since(workspace: &Workspace, seq: i64) -> Result<()> {
    let open = |id: &CheckoutId| {
        let checkout = workspace.room.top_of(id)?.and_then(|top| Checkout::at(&top));
        checkout.map(|checkout| Workspace::open(checkout.clone(), Settings::of(&checkout))).transpose()
    };
    for record in workspace.room.endings(workspace.settings.horizon(), seq)? {
        if let Some(ours) = record.ending().map_or(Ok(None), |ending| open(&ending.checkout))?
            && endings::answer(&ours, std::slice::from_ref(&record))?
        {
            footprints::refresh(&ours)?;
        }
    }
    for id in workspace.room.footprints_changed_since(seq)? {
        open(&id)?.map_or(Ok(()), |ours| report(&ours))?;
    }
    Ok(())
}

pub fn report(workspace: &Workspace) -> Result<()> {
    let Workspace { room, id, settings, head, .. } = workspace;
    if workspace.link.is_none()
        || settings.disabled
        || settings.sends_nothing
        || workspace.checkout().is_rebasing()
    {
        return Ok(());
    }
    let branch = branch_of(head);
    let ours =
        room.footprints(id)?.into_iter().filter(|(on, ..)| on == branch.as_deref().unwrap_or_default());
    for (_, path, _) in ours.take(MAX_FILES) {
        report_file(workspace, &branch, &path).unwrap_or_else(faults::fault);
    }
    Ok(())
}

fn report_file(workspace: &Workspace, branch: &Option<String>, path: &str) -> Result<()> {
    let Workspace { repo, room, lines, id, settings, .. } = workspace;
    let records = [room.sent_for(path)?, room.received_for(path)?].concat();
    let mut trees = by_tree(&records);
    trees.retain(|tree| tree.file.is_open() && tree.edit.ts >= settings.horizon());
    let is_ours =
        |tree: &Reported<'_>| tree.newest.checkout_id.as_ref() == Some(id) && tree.newest.branch == *branch;
    let Some(ours) = trees.iter().position(is_ours).map(|at| trees.remove(at)) else { return Ok(()) };
    trees.retain(|tree| !workspace.ignores_work(tree.newest.branch.as_deref(), path));

    let (trunk, fork) = (lines.trunk()?, lines.own_fork()?);
    let on_trunk = repo.blob_id(trunk.map(|trunk| trunk.tip), path)?;
    if trees.is_empty() && ours.file.verdicts.is_empty() && on_trunk == repo.blob_id(fork, path)? {
        return Ok(());
    }
    // A fetch can settle a teammate's work, or bring the commit that it starts from.
    let is_fetched = |tree: &Reported<'_>| {
        tree.bases().iter().map(|base| repo.commit_named(&base.commit).is_some()).collect::<Vec<_>>()
    };
    let others: Vec<_> = trees.iter().map(|tree| (Against::work(tree), is_fetched(tree))).collect();
    let grounds =
        |counter: Option<i64>| xxh3_64(format!("{counter:?} {on_trunk:?} {fork:?} {others:?}").as_bytes());
    let key = format!("verdicts {id} {path}");
    if room.recall(&key)? == Some(grounds(ours.file.counter)) {
        return Ok(());
    }
    // At the path that it has left, a moved file would be judged as deleted.
    let file = WorkingFile::take(workspace, ours.moved_to().map_or(path, String::as_str))?;
    if room.snapshot(id, &file.path)?.is_some_and(|seen| seen.state != file.content.state()) {
        // Its footprint is about to be replaced.
        return Ok(());
    }
    let asker = Asker::onlooker(workspace.recorder.developer());
    let holders = PathQuery::at_rest(workspace, &asker, None, &file).holders_of_the_file();
    let verdicts = findings(&ours, &trees, &holders, trunk.map(|trunk| trunk.short()), file.line_count());
    if verdicts == ours.file.verdicts {
        return room.remember(&key, &grounds(ours.file.counter));
    }
    let state = FileState { verdicts, symbols: Vec::new(), ..ours.file.clone() };
    let record = Record {
        branch: branch.clone(),
        ..workspace.recorder.authorless_record(Kind::Footprint(Box::new(state)))?
    };
    let _turn = workspace.lock_file(path)?;
    room.write(|| {
        // An edit that came meanwhile has a newer footprint, which this one must not replace.
        if room.newest_counter(id, branch.as_deref(), path)? == ours.file.counter {
            Draft::restating(workspace, record)?.append()?;
        }
        Ok(())
    })
}
