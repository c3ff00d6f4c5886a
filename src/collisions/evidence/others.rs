//! The others in a file that the asker has changed, as a person should hear of them.

use std::collections::BTreeSet;
use std::time::Instant;

use analysis::blame::Marks;
use analysis::collision::same_tree::session_key;
use analysis::collision::{Asker, Author, Holder, Place, Sight, Source, Verdict};
use analysis::notice::{Overlap, concerns_the_person};
use analysis::record::SessionId;
use analysis::share::{Share, share};
use anyhow::Result;
use githook::ObjectId;

use super::PathQuery;
use crate::observe::cause::Cause;
use crate::observe::file::{observe, rewrites};
use crate::workspace::Workspace;

/// A file's length in lines, and the others in it whom the person should hear of.
pub fn others_in(
    workspace: &Workspace,
    asker: &Asker,
    actor: Option<i64>,
    path: &str,
) -> Result<(u32, Vec<Holder>)> {
    let file = observe(workspace, path, Cause::FOUND)?;
    Ok((file.line_count(), others(&PathQuery::at_rest(workspace, asker, actor, &file))?))
}

/// The same for a file that the session has edited. Nobody overlaps work that it has undone, or that trunk has.
pub fn overlap_in(
    workspace: &Workspace,
    asker: &Asker,
    actor: i64,
    path: &str,
    deadline: Option<Instant>,
) -> Result<Overlap> {
    let file = observe(workspace, path, Cause::FOUND)?;
    let query = PathQuery { deadline, ..PathQuery::at_rest(workspace, asker, Some(actor), &file) };
    let (mut theirs, mut mine) = (others(&query)?, None);
    if !theirs.is_empty() {
        match own_share(&query)? {
            Share::Some(summary) => mine = summary,
            Share::None => {
                let mut writers = written_over(&query)?;
                writers.retain(|(earlier, _)| asker.owns(earlier));
                theirs.retain(|holder| {
                    writers.iter().any(|(_, later)| later.session_id == holder.author.session_id)
                });
            }
        }
    }
    Ok(Overlap { file_path: path.to_owned(), line_count: file.line_count(), mine, theirs })
}

/// Everyone else in a file that the asker has written, with those marked who have replaced its lines in this tree.
pub fn since_written(query: &PathQuery<'_>) -> Result<Vec<Holder>> {
    let mut holders = query.holders();
    let is_unread = |holder: &Holder| holder.place == Place::Here && holder.sight != Sight::Read;
    if holders.iter().any(is_unread) {
        let mut writers = written_over(query)?;
        writers.retain(|(earlier, _)| query.asker.owns(earlier));
        for holder in holders.iter_mut().filter(|holder| is_unread(holder)) {
            let is_it =
                |later: &Author| later.session_id == holder.author.session_id && later.ts == holder.author.ts;
            holder.replaces_ours = writers.iter().any(|(_, later)| is_it(later));
        }
    }
    Ok(holders)
}

/// The sessions whose work in a file is still there, and not yet in this checkout's history.
pub fn sessions_in(
    workspace: &Workspace,
    asker: &Asker,
    actor: i64,
    path: &str,
    deadline: Option<Instant>,
) -> Result<(Share, Vec<SessionId>)> {
    let file = observe(workspace, path, Cause::FOUND)?;
    let query = PathQuery { deadline, ..PathQuery::at_rest(workspace, asker, Some(actor), &file) };
    let sessions = query.holders_of_the_file().into_iter().filter(|holder| holder.place != Place::Trunk);
    Ok((own_share(&query)?, sessions.filter_map(|holder| holder.author.session_id).collect()))
}

/// Everyone whose work in a file is neither on trunk nor in this checkout's history. With `only`, the surveyed branches
/// at other tips are left out.
pub fn unmerged_in(
    workspace: &Workspace,
    (asker, actor): (&Asker, i64),
    path: &str,
    only: Option<&BTreeSet<ObjectId>>,
    deadline: Instant,
) -> Result<Vec<Holder>> {
    let file = observe(workspace, path, Cause::FOUND)?;
    let query =
        PathQuery { deadline: Some(deadline), ..PathQuery::at_rest(workspace, asker, Some(actor), &file) };
    let mut holders = query.file_holders(only).0.holders;
    holders.retain(|holder| holder.place != Place::Trunk && (holder.place != Place::Here || file.is_dirty()));
    Ok(holders)
}

fn others(query: &PathQuery<'_>) -> Result<Vec<Holder>> {
    let mut theirs = query.holders();
    add_overwritten(query, &mut theirs)?;
    theirs.retain(concerns_the_person);
    Ok(theirs)
}

/// The asker's part in what this checkout has done to the file since it left trunk.
fn own_share(query: &PathQuery<'_>) -> Result<Share> {
    let PathQuery { workspace, file, asker, .. } = query;
    let fork = workspace.lines.own_fork()?;
    let start =
        fork.map_or(Ok(file.committed.clone()), |fork| workspace.repo.content(Some(fork), &file.path))?;
    let marked = workspace.room.marked_in(&workspace.id, &file.path)?;
    let mut edits: Vec<(&Marks, bool)> = Vec::new();
    for edit in &marked {
        let owner = workspace.room.edit(edit.seq)?.and_then(|record| record.owner().cloned());
        edits.push((&edit.marks, owner.is_some() && owner == asker.session_id));
    }
    Ok(share(&start, &file.committed, &file.content, &edits))
}

/// The authors of each edit that was written over in this tree and of the one that did it, newest first.
fn written_over(query: &PathQuery<'_>) -> Result<Vec<(Author, Author)>> {
    let PathQuery { workspace, file, .. } = query;
    let seqs = if file.is_dirty() { rewrites(workspace, &file.path)? } else { Vec::new() };
    let edits = if seqs.is_empty() { Vec::new() } else { workspace.edits_of(&file.path)? };
    let here = edits.iter().filter(|edit| edit.checkout_id.as_ref() == Some(&workspace.id));
    let uncommitted: Vec<_> = here.take_while(|edit| edit.commit().is_none()).collect();
    let mut pairs = Vec::new();
    for (earlier, later) in seqs.into_iter().rev() {
        if let (Some(earlier), Some(later)) = (workspace.room.edit(earlier)?, workspace.room.edit(later)?)
            && earlier.ts >= workspace.settings.activity_start()
            && uncommitted.iter().any(|edit| edit.id == later.id)
        {
            pairs.push((query.author(&earlier)?, query.author(&later)?));
        }
    }
    Ok(pairs)
}

/// Adds the sessions whose uncommitted lines in this tree the asker wrote over. They hold nothing any more, which
/// is just what the person needs to hear.
fn add_overwritten(query: &PathQuery<'_>, holders: &mut Vec<Holder>) -> Result<()> {
    let PathQuery { asker, file, .. } = query;
    for (author, later) in written_over(query)? {
        if (query.actor.is_none() || later.session_id == asker.session_id)
            && !asker.owns(&author)
            && !asker.inherits(&author)
            && !holders.iter().any(|holder| holder.author.session_id == author.session_id)
        {
            let session_id = author.session_id.as_deref().unwrap_or_default();
            let key = session_key(session_id, author.agent_id.as_deref());
            let holder = Holder::new(key, author, Source::Room, Place::Here, &file.path);
            holders.push(Holder { verdict: Verdict::Conflict, ..holder });
        }
    }
    Ok(())
}
