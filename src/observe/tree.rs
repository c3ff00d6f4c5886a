//! Comparing a whole working tree with its snapshot.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::cause::Cause;
use super::file::{Sources, is_missing, observe_among};
use crate::base::{clock, faults};
use crate::store::room::Origin;
use crate::workspace::{Workspace, is_ours};

/// The most changed files that one comparison looks at, and the most missing ones, since a move makes one of each.
const MAX_FILES: usize = 5000;
/// The most that it lists in the room. The rest still have an author in their own tree.
const MAX_LISTED: usize = 50;

pub fn compare(workspace: &Workspace) -> Result<()> {
    let started = clock::file_now();
    let Workspace { room, id, .. } = workspace;
    let checkout = workspace.checkout();
    let snapshots = room.dirty_snapshots(id)?;
    let lost: HashSet<String> =
        snapshots.iter().filter(|(.., missing)| *missing).map(|(path, ..)| path.clone()).collect();
    let mut seen: HashMap<String, i64> = snapshots.into_iter().map(|(path, ts, _)| (path, ts)).collect();
    seen.extend(room.outdated_snapshots(id)?.into_iter().map(|path| (path, 0)));
    let status = checkout.status(&[])?;
    super::nested::note(workspace, status.repositories)?;
    let mut paths: Vec<String> = status.files.into_iter().map(|line| line.entry.path).collect();
    // A file that is no longer dirty has changed too, or has been committed.
    let cleaned: Vec<String> =
        seen.keys().filter(|path| paths.binary_search(path).is_err()).cloned().collect();
    paths.retain(|path| !is_ours(path));

    let changed_at = |path: &str| workspace.changed_at(path).map_or(started, |when| *when.end());
    let mut changed: Vec<(i64, String)> = paths.into_iter().map(|path| (changed_at(&path), path)).collect();
    // A file that comes back with its folder has its old time.
    changed.retain(|(time, path)| {
        seen.get(path).is_none_or(|seen| time >= seen) || (lost.contains(path) && !is_missing(checkout, path))
    });
    let all = changed.iter().map(|(_, path)| path).chain(&cleaned);
    let sources = Sources::with(workspace, all.filter(|path| is_missing(checkout, path)))?;
    changed.sort_by(|a, b| b.cmp(a));
    let (total, mut counts) = (changed.len(), [0; 2]);
    changed.retain(|(_, path)| {
        let count = &mut counts[usize::from(is_missing(checkout, path))];
        *count += 1;
        *count <= MAX_FILES
    });
    if changed.len() < total {
        faults::skipped(format!("{total} files changed; the newest {} were compared", changed.len()));
    }

    let unlisted = changed.len().saturating_sub(MAX_LISTED);
    let causes = (0..).map(|at| match at {
        0 => Cause::Found { origin: Origin::Here, more: unlisted },
        1..MAX_LISTED => Cause::FOUND,
        _ => Cause::Found { origin: Origin::Private, more: 0 },
    });
    for (path, cause) in changed.iter().map(|(_, path)| path).chain(&cleaned).zip(causes) {
        match observe_among(workspace, path, cause, Some(&sources)) {
            // One unreadable file must not hide the others.
            Err(error) if error.is::<githook::Error>() => faults::fault(error),
            other => drop(other?),
        }
    }
    room.update_checkout(id, &checkout.top, |known| known.compared = Some(started)).map(drop)
}
