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
        if let Some(clone) = Checkout::at(&top) {
            let is_ours = clone.common_dir == workspace.checkout().common_dir;
            match is_ours {
                true => groups[0].push(clone),
                false => groups.push([vec![clone.clone()], clone.siblings()].concat()),
            }
        }
    }
    Ok(groups)
}

/// The same in one list, less the worktrees whose folders are gone.
pub fn all(workspace: &Workspace) -> Result<impl Iterator<Item = Checkout> + use<>> {
    Ok(by_repository(workspace)?.into_iter().flatten().filter(Checkout::exists))
}
