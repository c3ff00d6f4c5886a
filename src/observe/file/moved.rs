//! Carrying what is known of a file to its new path: who wrote its lines, who has read it, and what was committed.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use analysis::blame::blame;
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::record::{CheckoutId, Edit, FileState, Record};
use anyhow::Result;
use githook::{ObjectId, object_id};

use super::WorkingFile;
use super::sources::Sources;
use super::step::advance;
use crate::base::{clock, faults, ids};
use crate::observe::cause::Cause;
use crate::observe::{lost, withheld};
use crate::store::room::{Batch, Marked, Origin, Snapshot};
use crate::workspace::Workspace;

fn origin_key(id: &CheckoutId, path: &str) -> String {
    format!("committed as {id} {path}")
}

/// The blob that a file had in HEAD before it was moved, as long as HEAD still has `head` at its new `path`.
fn origin(workspace: &Workspace, path: &str, head: Option<ObjectId>) -> Result<Option<ObjectId>> {
    let noted: Option<[Option<String>; 2]> = workspace.room.recall(&origin_key(&workspace.id, path))?;
    let [then, origin] = noted.unwrap_or_default().map(|id| id.as_deref().and_then(object_id));
    Ok(origin.filter(|id| then == head && workspace.repo.has(*id)))
}

fn set_origin(workspace: &Workspace, file: &WorkingFile, origin: Option<ObjectId>) -> Result<()> {
    let noted = [file.head, origin].map(|id| id.map(|id| id.to_string()));
    workspace.room.remember(&origin_key(&workspace.id, &file.path), &noted)
}

/// The file's committed lines, under this path or the one that it was moved from. They are nobody's work.
pub fn baseline(workspace: &Workspace, file: &WorkingFile) -> Result<Fingerprint> {
    let may_be_moved = file.is_dirty() && file.content != Content::Absent;
    Ok(match if may_be_moved { origin(workspace, &file.path, file.head)? } else { None } {
        Some(id) => Fingerprint::of(&workspace.repo.blob(Some(id))?),
        None => Fingerprint::of(&file.committed),
    })
}

/// A missing file as it last was, unless it has turned up elsewhere or git has removed it.
pub(super) fn last_known(workspace: &Workspace, path: &str) -> Result<Option<Snapshot>> {
    let ts = match workspace.room.snapshot(&workspace.id, path)? {
        Some(seen) if seen.state == 0 => {
            return Ok(workspace.room.departure(&workspace.id, path)?.filter(|last| last.state != 0));
        }
        Some(seen) if seen.dirty => return Ok(Some(seen)),
        seen => seen.map_or(0, |seen| seen.ts),
    };
    let Some(head) = workspace.repo.blob_id(workspace.head.commit, path)? else { return Ok(None) };
    let content = workspace.repo.blob(Some(head))?;
    let print = Fingerprint::of(&content);
    Ok(Some(Snapshot { ts, state: content.state(), head: Some(head), dirty: false, print }))
}

/// Whether a file was found at another path after this `last` look at it.
pub(super) fn has_turned_up(workspace: &Workspace, path: &str, last: &Snapshot) -> Result<bool> {
    let known = workspace.room.departure(&workspace.id, path)?;
    Ok(known.is_some_and(|known| known.state == 0 && known.ts > last.ts))
}

/// Sets aside the `last` state of a file that is found missing, unless it has already turned up elsewhere.
pub(super) fn depart<'a>(
    workspace: &'a Workspace,
    path: &'a str,
    last: &Snapshot,
    batch: &Batch<'a>,
) -> Result<()> {
    if !has_turned_up(workspace, path, last)? {
        last.print.ready_to_store();
        let last = last.clone();
        batch.add(move || set_aside(workspace, path, &last));
    }
    Ok(())
}

fn set_aside(workspace: &Workspace, path: &str, last: &Snapshot) -> Result<()> {
    // A file that was never seen has no time, and must not be pruned at once.
    let ts = last.ts.max(workspace.settings.horizon() + analysis::time::HOUR);
    workspace.room.set_departure(&workspace.id, path, &Snapshot { ts, ..last.clone() })
}

/// The path that a changed file has come from. `sources` are the checkout's missing files, if all are known.
pub(super) fn source(
    workspace: &Workspace,
    file: &WorkingFile,
    seen: Option<&Snapshot>,
    sources: Option<&Sources>,
) -> Result<Option<String>> {
    let state = file.content.state();
    if file.content == Content::Absent || !file.is_dirty() || seen.is_some_and(|seen| seen.state == state) {
        return Ok(None);
    }
    let is_new = seen.map_or(file.head.is_none(), |seen| seen.state == 0);
    // A move may have been committed without the changes that the file holds.
    let sources = match sources {
        Some(sources) => sources,
        None => &Sources::near(workspace, file, is_new || seen.is_none())?,
    };
    let found = match sources.same(workspace, file) {
        // A session that announced this very content has written it, whatever it resembles.
        None if is_new && !workspace.room.intents(&file.path)?.iter().any(|intent| intent.state == state) => {
            sources.similar(workspace, file)?
        }
        same => same,
    };
    Ok(found.filter(|from| *from != file.path).map(str::to_owned))
}

/// Records a file as it was taken at `ts`, having come `from` another path if it has. The caller has the lock of both.
pub fn arrive(
    workspace: &Workspace,
    file: &WorkingFile,
    from: Option<&str>,
    cause: Cause<'_>,
    ts: i64,
) -> Result<()> {
    let Workspace { room, id, .. } = workspace;
    room.await_turn()?;
    let (seen, state) = (room.snapshot(id, &file.path)?, file.content.state());
    // A process that was killed may have carried everything over already.
    let is_here = |seen: &Snapshot| [state, Snapshot::ELSEWHERE].contains(&seen.state);
    if file.content == Content::Absent || seen.as_ref().is_some_and(is_here) {
        return advance(workspace, file, cause, ts)?.write(room);
    }
    let last = from.map(|from| last_known(workspace, from)).transpose()?.flatten();
    let Some((from, last)) = from.zip(last) else {
        // Another file has taken the place of one that was moved here, unless that one is back.
        if seen.is_some_and(|seen| seen.state == 0 || !seen.dirty)
            && origin(workspace, &file.path, file.head)?.is_some()
            && room.departure(id, &file.path)?.is_none_or(|last| last.state != state)
        {
            set_origin(workspace, file, None)?;
        }
        return advance(workspace, file, cause, ts)?.write(room);
    };
    let branch = workspace.head.branch.as_deref();
    withheld::follow_move(workspace, branch, [from, &file.path], || Ok(file.content.clone()))?;
    if last.dirty {
        lost::follow_move(workspace, from, file).unwrap_or_else(faults::fault);
    }
    let committed = origin(workspace, from, last.head)?.filter(|_| last.dirty).or(last.head);
    let authors = authors(workspace, from, &last, committed)?;
    let has_overwritten = seen.is_some_and(|seen| seen.dirty && seen.state != 0);
    last.print.ready_to_store();
    room.write(|| {
        if room.snapshot(id, from)?.is_none_or(|seen| seen.state != 0) {
            set_aside(workspace, from, &last)?;
        }
        room.pass_views(id, from, &file.path, file.head)?;
        // A file that only resembles it may be one of several that it was split into.
        if last.state == state {
            room.end_departure(id, from, clock::now())?;
        }
        set_origin(workspace, file, committed)?;
        if has_overwritten {
            return Ok(());
        }
        copy_authors(workspace, &authors, &file.path)?;
        room.set_snapshot(id, &file.path, &Snapshot { state: Snapshot::ELSEWHERE, head: file.head, ..last })
    })?;
    let batch = advance(workspace, file, cause, ts)?;
    if has_overwritten {
        // The work that it overwrote has to be seen to go. The authors come last, and so outrank the mover.
        batch.add(move || copy_authors(workspace, &authors, &file.path));
    }
    batch.write(room)
}

/// The edits whose lines the file held when it was `last` seen at the path that it came `from`, oldest first.
fn authors(
    workspace: &Workspace,
    from: &str,
    last: &Snapshot,
    committed: Option<ObjectId>,
) -> Result<Vec<Marked>> {
    if !last.dirty {
        return Ok(Vec::new());
    }
    let mut edits = workspace.room.marked_in(&workspace.id, from)?;
    edits.retain(|edit| edit.state != 0);
    let marks: Vec<_> = edits.iter().map(|edit| &edit.marks).collect();
    let pieces = blame(&Fingerprint::of(&workspace.repo.blob(committed)?), &last.print, &marks);
    let authors: BTreeSet<usize> = pieces.iter().filter_map(|piece| piece.author).collect();
    Ok(authors.into_iter().rev().map(|at| edits[at].clone()).collect())
}

/// Repeats those edits under the new path, for this checkout alone.
fn copy_authors(workspace: &Workspace, edits: &[Marked], to: &str) -> Result<()> {
    let moment = workspace.room.last_seq()?.to_string();
    for edit in edits {
        let Some(record) = workspace.room.edit(edit.seq)? else { continue };
        let id = ids::of_record(&[&record.id, to, &moment]);
        let copy =
            Record { id, ..record.map(|edit| Edit { file: FileState::at(to), moved_to: None, ..edit }) };
        if let Some(seq) = workspace.room.append(&copy, Origin::Private)? {
            workspace.room.mark(seq, Snapshot::ELSEWHERE, &edit.marks)?;
        }
    }
    Ok(())
}

/// When a file came to `path`, having last been `seen` at another. Renaming a folder touches none of its files.
pub(super) fn arrived_at(
    workspace: &Workspace,
    path: &str,
    seen: i64,
) -> Result<Option<RangeInclusive<i64>>> {
    let times = |path: &str| githook::changed_at(&workspace.checkout().top.join(path));
    let folders: Vec<_> = path.match_indices('/').filter_map(|(at, _)| times(&path[..at])).collect();
    // A change to a folder's entries sets both of its times, and a rename only one.
    let renamed = folders.iter().filter(|(modified, when)| modified < when.start()).cloned();
    let latest = renamed.chain(times(path)).map(|(_, when)| when).max_by_key(|when| *when.start());
    let seen = seen.max(workspace.room.last_compared(&workspace.id)?.unwrap_or(0));
    if latest.as_ref().is_some_and(|when| *when.end() >= seen) {
        return Ok(latest);
    }
    let since = folders.into_iter().map(|(_, when)| when).filter(|when| *when.end() >= seen);
    Ok(since.min_by_key(|when| *when.start()).or(latest))
}
