//! Uncommitted work that vanishes: keeping a copy beforehand, and noticing the loss.

mod changer;
mod follow;
mod owners;
mod review;

use analysis::collision::Author;
use anyhow::Result;

pub use follow::{ensure_copy, follow, follow_move, follow_rescue, welcome_back};
pub use owners::{Owned, has_layout, owners};
pub use review::{Review, Standing, base_of, sweep_removed};

use crate::store::copies::{self, Shelf, Who};
use crate::workspace::Workspace;

pub fn shelf(workspace: &Workspace) -> Shelf {
    Shelf::of(&workspace.home, &workspace.id, &workspace.room.id, &workspace.checkout().top)
}

/// The survey's part. It comes after the comparison of the working tree.
pub fn survey(workspace: &Workspace) -> Result<()> {
    if workspace.settings.disabled {
        return Ok(());
    }
    let shelf = shelf(workspace);
    if workspace.settings.keep_copies {
        // The room may know a file that has no copy, as after an upgrade or a purge.
        let dirty = workspace.room.dirty_snapshots(&workspace.id)?;
        dirty.iter().try_for_each(|(path, ..)| ensure_copy(workspace, path))?;
    } else {
        shelf.kept_paths().iter().try_for_each(|path| shelf.forget(path))?;
    }
    if shelf.take_unreviewed() {
        let review = Review::of(workspace);
        for loss in shelf.losses().iter().filter(|loss| loss.left_nothing) {
            review.judge(&shelf, loss)?;
        }
    }
    sweep_removed(workspace)?;
    copies::keep_within_size(&workspace.home)
}

/// The shelves of the room, and of the repositories inside this checkout.
fn shelves(workspace: &Workspace) -> Vec<Shelf> {
    let (room_id, top) = (&workspace.room.id, &workspace.checkout().top);
    let all = Shelf::all(&workspace.home).into_iter();
    all.filter(|shelf| shelf.room_id == *room_id || shelf.top.starts_with(top)).collect()
}

/// What `purge` erases here.
pub fn erase_copies(workspace: &Workspace) -> Result<usize> {
    copies::erase_all(&shelves(workspace))
}

/// Someone whom a loss names, with the task that the room has for them.
pub fn author(workspace: &Workspace, who: &Who, ts: i64) -> Result<Author> {
    let actor = who.session_id.as_ref().map(|id| workspace.room.actor(id, None)).transpose()?.flatten();
    let hint = actor.and_then(|actor| actor.task?.hint).filter(|_| workspace.settings.share_hints);
    Ok(Author { hint, ..who.author(ts) })
}
