//! Resolutions in this machine's room.

use analysis::collision::Holder;
use analysis::collision::resolutions::{self, Editor, Resolved};
use analysis::record::{Party, Ruling};
use anyhow::Result;

use crate::store::room::{Origin, Room};
use crate::workspace::Workspace;
use crate::workspace::caller::Caller;

/// Drops the holders with whom `ours` has settled this file since either last edited it.
pub fn drop_settled(room: &Room, path: &str, ours: &Editor, holders: &mut Vec<Holder>) -> Result<()> {
    if !holders.is_empty() {
        let records = room.resolutions_of(path)?;
        holders.retain(|holder| !resolutions::is_closed(&records, ours, &holder.editor()));
    }
    Ok(())
}

/// Records a resolution. `edited` is when the caller last changed the file, if it has.
pub fn resolve(
    workspace: &Workspace,
    caller: &Caller,
    path: &str,
    request: &Ruling,
    edited: Option<i64>,
    holders: &[Holder],
) -> Result<Resolved> {
    let ours = Party::session(&caller.asker.developer, &caller.session_id);
    let editors: Vec<Editor> =
        holders.iter().map(Holder::editor).chain(edited.map(|ts| (ours.clone(), ts))).collect();
    let by = caller.record(workspace)?;
    let resolved =
        resolutions::resolve(request, by, path, &ours, &editors, &workspace.room.resolutions_of(path)?);
    if !resolved.resolution.resolution.pairs.is_empty() {
        workspace.room.append(&resolved.record, Origin::Here)?;
    }
    Ok(resolved)
}
