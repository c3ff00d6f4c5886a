//! Following checkouts that have been moved, so that they are not taken for removed ones.

use std::path::Path;

use analysis::record::CheckoutId;
use anyhow::Result;
use githook::Checkout;

use crate::base::checkout_ids::CheckoutIds;
use crate::store::copies::Shelf;
use crate::store::room::Room;
use crate::workspace::Workspace;

/// Has the room and the copies name each checkout by the path that it has now.
pub fn follow(workspace: &Workspace) -> Result<()> {
    let Workspace { room, ids, .. } = workspace;
    for checkout in workspace.checkout().siblings() {
        // Asking for an id notes where that checkout is.
        ids.of(&checkout.top);
    }
    for (id, top) in room.checkouts()? {
        if let Some(checkout) = ids.moved_to(&id, &top).and_then(|top| Checkout::at(&top)) {
            let repo = ids.of_repo(&checkout);
            room.update_checkout(&id, &checkout.top, |known| known.repo = known.since.map(|_| repo))?;
            relabel(workspace, &id, &checkout.top)?;
        }
    }
    Ok(())
}

/// Has a checkout's copies, if there are any, name this room and this path.
pub fn relabel(workspace: &Workspace, id: &CheckoutId, top: &Path) -> Result<()> {
    Shelf::by_id(&workspace.home, id)
        .map_or(Ok(()), |_| Shelf::of(&workspace.home, id, &workspace.room.id, top).label())
}

/// Release 0.1.0 kept no note of the host name, so after a change of it only the room knows a checkout's id.
pub fn keep_former_ids(ids: &CheckoutIds, room: &Room) -> Result<()> {
    let mut former = Vec::new();
    for (id, top) in room.checkouts()? {
        let known = room.checkout(&id)?.filter(|known| known.since >= Some(ids.machine.since));
        former.extend(known.map(|known| (known.compared, id, top)));
    }
    // A checkout that had several ids keeps the one that was last in use.
    former.sort();
    for (_, id, top) in former.iter().rev() {
        if Checkout::at(top).is_some() && room.checkout(&ids.of(top))?.is_none() {
            ids.take_over(top, id);
        }
    }
    Ok(())
}
