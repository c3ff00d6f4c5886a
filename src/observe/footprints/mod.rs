//! Making footprints, and keeping them true as HEAD, the upstream and trunk move.

mod draft;
mod make;
mod refresh;

use std::collections::HashSet;

use analysis::record::CheckoutId;
use anyhow::Result;
use githook::object_id;

pub use draft::Draft;
pub use refresh::{later_work, refresh, refresh_changed, refresh_removed};

use crate::workspace::Workspace;

/// The most files of one commit that get a footprint without being listed.
const MAX_FOLLOWED: usize = 1000;
/// Stands for the digest of a footprint that has yet to be made.
const OWED: u64 = 0;

/// Has the next refresh give footprints to files that got no record of their own.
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
        let Some(fork) = object_id(&paths[0].0).filter(|fork| repo.commit(*fork).is_ok()) else { continue };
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

/// The name under which other machines change the file at `path`, as [`note_moves`] last found.
pub fn name_elsewhere(workspace: &Workspace, path: &str) -> Result<Option<String>> {
    workspace.room.recall(&moved_key(&workspace.id, path))
}
