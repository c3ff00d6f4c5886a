//! The room's other checkouts on this machine.

use anyhow::Result;
use githook::Checkout;

use super::Workspace;

/// Every other checkout of the room on this machine, grouped by repository, with our own worktrees first.
pub fn by_repository(workspace: &Workspace) -> Result<Vec<Vec<Checkout>>> {
    let mut groups = vec![workspace.checkout().siblings()];
    for (_, top) in workspace.room.checkouts()? {
        if top == workspace.checkout().top || groups.iter().flatten().any(|listed| listed.top == top) {
            continue;
        }
        match Checkout::at(&top) {
            Some(ours) if ours.common_dir == workspace.checkout().common_dir => groups[0].push(ours),
            Some(clone) => groups.push([vec![clone.clone()], clone.siblings()].concat()),
            None => (),
        }
    }
    Ok(groups)
}

/// The same in one list, less the worktrees whose folders are gone.
pub fn all(workspace: &Workspace) -> Result<impl Iterator<Item = Checkout> + use<>> {
    Ok(by_repository(workspace)?.into_iter().flatten().filter(Checkout::exists))
}
