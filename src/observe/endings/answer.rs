//! A checkout that is still there answers an ending by reporting its work again. Any member can send one, so nothing in
//! it is taken on trust.

use analysis::footprint::{Footprint, Landing};
use analysis::record::{Ending, Record};
use anyhow::Result;

use super::arrival_of;
use crate::base::clock;
use crate::observe::footprints;
use crate::workspace::Workspace;

/// Has this checkout report its work again where one of the `endings` took it for over. Work that has truly landed stays
/// so, unless its branch goes on. Tells whether any footprint is owed.
pub fn answer(workspace: &Workspace, endings: &[Record]) -> Result<bool> {
    let (Workspace { room, id, .. }, mut is_owed) = (workspace, false);
    for record in endings {
        let ours = record.ending().filter(|ending| ending.checkout == *id);
        let Some((ending, branch)) = ours.zip(record.branch.as_deref()) else { continue };
        let key = format!("answered {}", record.id);
        if room.recall::<bool>(&key)?.is_some() {
            continue;
        }
        let mut open = room.footprints(id)?;
        open.retain(|(on, path, _)| on == branch && ending.paths.contains(path));
        let paths = || open.iter().map(|(_, path, _)| path.as_str());
        let is_ahead = room.checkout(id)?.is_some_and(|known| known.counter < ending.counter);
        if let Some(landing) = ending.landed.as_ref().filter(|_| !is_ahead)
            && !room.has_edited_after(id, branch, ending.counter)?
            && !is_refuted(workspace, record, landing, paths())?
        {
            continue;
        }
        if !ending.taken_over {
            footprints::note_deleted(workspace, branch)?;
        }
        is_owed |= !open.is_empty();
        room.write(|| {
            if is_ahead && ending.can_be_answered(clock::now()) {
                let top = &workspace.checkout().top;
                room.update_checkout(id, top, |known| known.counter = known.counter.max(ending.counter))?;
            }
            footprints::follow(workspace, Some(branch), paths())?;
            room.remember(&key, &true)
        })?;
    }
    Ok(is_owed)
}

/// Whether this clone can see that its work in one of the `paths` did not land as the `ending` says: it has that commit
/// and trunk lacks the work, or a later fetch did not bring the commit.
fn is_refuted<'a>(
    workspace: &Workspace,
    ending: &Record,
    landing: &Landing,
    paths: impl Iterator<Item = &'a str>,
) -> Result<bool> {
    let Workspace { repo, room, id, .. } = workspace;
    for path in paths {
        let last = room.last_footprint(id, ending.branch.as_deref().unwrap_or_default(), path)?;
        let Some((last, _)) = last.filter(|(last, _)| last.is_open()) else { continue };
        let said = Footprint { landed: Some(landing.clone()), ..last };
        if !footprints::is_fetched(workspace, &said)? {
            return Ok(repo.fetched_all_at()?.is_some_and(|fetched| fetched > Ending::reach(ending.ts)));
        }
        if arrival_of(workspace, path, &said)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}
