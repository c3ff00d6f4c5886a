//! A rebuilt container is a new checkout, which takes over what its person left on the branch in the old one. A
//! computer that has fallen silent may only be asleep, so of its work only what is here too is taken over.

use analysis::path::is_plain;
use analysis::protocol::members::claimed;
use analysis::record::{Ending, Record, same_developer};
use anyhow::Result;
use githook::object_id;

use super::{Tree, Work, end};
use crate::observe::footprints;
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

/// Whether a record from another machine is of this checkout's own earlier work, before it was rebuilt.
pub fn is_predecessor(workspace: &Workspace, record: &Record) -> Result<bool> {
    Ok(came_before(workspace, record)? && could_be_rebuilt(workspace, record)?)
}

/// On a line, one person's containers have unrelated work.
fn could_be_rebuilt(workspace: &Workspace, record: &Record) -> Result<bool> {
    Ok(Work::of(record).is_some_and(|work| work.footprint.disposable)
        && footprints::is_disposable(workspace)
        && !workspace.lines.is_line(record.branch.as_deref().unwrap_or_default())?)
}

/// Whether the record is this person's, on this branch, from a checkout that has been silent since this one began.
fn came_before(workspace: &Workspace, record: &Record) -> Result<bool> {
    let Workspace { room, id, head, recorder, .. } = workspace;
    let is_on_our_branch = head.branch.is_some() && head.branch == record.branch;
    let Some(checkout) = record.checkout_id.as_ref().filter(|_| is_on_our_branch) else { return Ok(false) };
    let Some(since) = room.checkout(id)?.and_then(|known| known.since).filter(|since| record.ts < *since)
    else {
        return Ok(false);
    };
    // A container that joins with the teammates' link again cannot prove its name. Any member may end work, so it need not.
    let is_theirs = |name: &str| same_developer(claimed(name), claimed(&record.developer));
    Ok((is_theirs(&recorder.developer()) || room.filed_name(id, since)?.as_deref().is_some_and(is_theirs))
        && !room.has_heard_from(checkout, since)?)
}

/// Ends the tree's work if it is this checkout's own, and has this checkout report what is left of it.
pub(super) fn take_over(workspace: &Workspace, tree: &Tree<'_>) -> Result<()> {
    // A commit may be filed under its author, who is not always the one at work.
    let mut newest_first: Vec<&Work<'_>> = tree.files.iter().collect();
    newest_first.sort_by_key(|work| (work.record.commit().is_some(), std::cmp::Reverse(work.file.counter)));
    if !newest_first.first().map_or(Ok(false), |work| came_before(workspace, work.record))? {
        return Ok(());
    }
    let mut files = Vec::new();
    for work in newest_first {
        if is_plain(&work.file.path)
            && (could_be_rebuilt(workspace, work.record)? || is_here(workspace, work)?)
        {
            files.push(work);
        }
    }
    let mut paths = Vec::new();
    for work in &files {
        paths.extend((!workspace.ignores(&work.file.path)?).then_some(work.file.path.as_str()));
    }
    workspace.room.write(|| footprints::follow(workspace, Some(tree.branch), paths.iter().copied()))?;
    end(workspace, tree, &files, Ending { taken_over: true, ..tree.ending() })
}

/// Whether the working file is the very one that they reported, as when the folder outlived its container.
fn is_here(workspace: &Workspace, Work { file, footprint, .. }: &Work<'_>) -> Result<bool> {
    let repo = &workspace.repo;
    // Their newest bases may be commits that they never pushed.
    let had = |commit: &str| object_id(commit).filter(|id| repo.can_look_up(*id, &file.path));
    let Some((base, commit)) = footprint.bases.iter().find_map(|base| Some((base, had(&base.commit)?)))
    else {
        return Ok(false);
    };
    let ours = WorkingFile::take(workspace, &file.path)?.content.version();
    let start = repo.content(Some(commit), &file.path)?.version();
    Ok(base.shape.rebuild(&start, repo.tree_of(commit)?.as_bytes(), &[&ours]).as_ref() == Some(&ours))
}
