//! Making footprints, and keeping them true as HEAD, the upstream and trunk move.

mod draft;
mod landing;
mod make;
mod refresh;
mod trail;

use std::collections::HashSet;

use analysis::record::CheckoutId;
use anyhow::Result;
use githook::{ObjectId, object_id};

pub use draft::Draft;
pub use landing::{Arrival, arrival, is_fetched};
pub use make::{digest_of_remote, note_deleted};
pub use refresh::{later_work, refresh, refresh_changed, refresh_removed};
pub use trail::{Bridge, SALT_PATH};

use crate::workspace::Workspace;

/// The most files of one commit that get a footprint without being listed.
const MAX_FOLLOWED: usize = 1000;
/// Stands for the digest of a footprint that has yet to be made.
const OWED: u64 = 0;

/// Has the next refresh give out new footprints of these files, as for those that got no record of their own.
pub fn follow<'a>(
    workspace: &Workspace,
    branch: Option<&str>,
    paths: impl Iterator<Item = &'a str>,
) -> Result<()> {
    paths.take(MAX_FOLLOWED).try_for_each(|path| {
        workspace.room.set_footprint(&workspace.id, branch.unwrap_or_default(), path, Some(OWED), None)
    })
}

fn moved_key(id: &CheckoutId, path: &str) -> String {
    format!("moved from {id} {path}")
}

/// Notes where this checkout has the files that other machines still change under a name from before a move.
pub fn note_moves(workspace: &Workspace) -> Result<()> {
    let Workspace { repo, room, history, id, .. } = workspace;
    let Some(head) = workspace.head.commit else { return Ok(()) };
    for paths in room.received_forks()?.chunk_by(|(one, _), (other, _)| one == other) {
        let Some(fork) = object_id(&paths[0].0).filter(|fork| repo.commit(*fork).is_ok()) else {
            paths.iter().try_for_each(|(_, path)| note_unfetched_move(workspace, head, path))?;
            continue;
        };
        let mut lost = HashSet::new();
        for (_, path) in paths {
            if repo.blob_id(Some(head), path)?.is_none()
                && repo.can_look_up(fork, path)
                && repo.blob_id(Some(fork), path)?.is_some()
            {
                lost.insert(path);
            }
        }
        if !lost.is_empty() {
            let mut moves =
                history.renames(repo, fork, head)?.into_iter().filter(|(from, _)| lost.contains(from));
            room.write(|| moves.try_for_each(|(from, to)| room.remember(&moved_key(id, &to), &from)))?;
        }
    }
    Ok(())
}

/// The same for a file that others have at `path`, after a move that this clone has yet to fetch.
fn note_unfetched_move(
    Workspace { repo, room, id, .. }: &Workspace,
    head: ObjectId,
    path: &str,
) -> Result<()> {
    if repo.blob_id(Some(head), path)?.is_some() {
        return Ok(());
    }
    for record in room.received_for(path)? {
        let trail = record.file().and_then(|file| file.footprint.as_ref()?.trail.as_ref());
        for former in trail.iter().flat_map(|trail| trail.former_paths()) {
            let key = unfetched_key(id, former);
            if room.recall::<String>(&key)?.as_deref() != Some(path) {
                room.remember(&key, &path)?;
            }
        }
    }
    Ok(())
}

fn unfetched_key(id: &CheckoutId, path: &str) -> String {
    format!("moved to {id} {path}")
}

/// The name that an unfetched trunk has for the file at `path`, as [`note_moves`] last found.
pub fn unfetched_name(workspace: &Workspace, path: &str) -> Result<Option<String>> {
    workspace.room.recall(&unfetched_key(&workspace.id, path))
}

/// The name under which other machines change the file at `path`, as [`note_moves`] last found.
pub fn name_elsewhere(workspace: &Workspace, path: &str) -> Result<Option<String>> {
    workspace.room.recall(&moved_key(&workspace.id, path))
}
