//! What decides how much a holder matters, beside its lines: whether anyone is at it, and what kind of file it is in.

use analysis::collision::{Act, Holder, Place, Urgency};
use analysis::generated::{Generated, is_lock_file};
use analysis::presence::Presence;
use anyhow::Result;

use super::PathQuery;
use crate::base::clock;
use crate::workspace::Workspace;

pub fn add(PathQuery { workspace, file, .. }: &PathQuery<'_>, holders: &mut [Holder]) -> Result<()> {
    let now = clock::now();
    holders.iter_mut().for_each(|holder| holder.is_active = holder.shows_activity(now));
    // Work goes on in a checkout while anyone changes any file there.
    for holder in holders.iter_mut().filter(|holder| !holder.is_active && holder.place != Place::Here) {
        let Some(checkout) = &holder.checkout else { continue };
        for session in workspace.room.editors_in(checkout, now - Presence::SILENT_AFTER)? {
            holder.is_active |= workspace.room.presence(&session, now)? != Some(Presence::Ended);
        }
    }

    let is_apart = |holder: &Holder| holder.place != Place::Here && holder.act != Act::Neighbour;
    if holders.iter().any(|holder| is_apart(holder) && holder.urgency() > Urgency::Quiet) {
        let generated = generated(workspace, &file.path)?;
        for holder in holders.iter_mut().filter(|holder| is_apart(holder) && generated.is_some()) {
            (holder.generated, holder.excerpt) = (generated, None);
        }
    }
    Ok(())
}

pub fn generated(workspace: &Workspace, path: &str) -> Result<Option<Generated>> {
    Ok(match is_lock_file(path) {
        true => Some(Generated::Lock),
        false => workspace.repo.is_generated(path)?.then_some(Generated::Marked),
    })
}
