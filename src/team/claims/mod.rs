//! Claims in this machine's room: making them, and finding those of teammates.

mod release;
mod settle;

use std::path::Path;

use analysis::claims::{self, Claim, Granted, Match, Request, Standing};
use analysis::collision::Asker;
use analysis::path::EVERYTHING;
use analysis::presence::Presence;
use analysis::record::RecordId;
use anyhow::Result;
use githook::Checkout;

pub use release::{release, release_in_words};
pub use settle::settle;

use crate::base::failure::failure;
use crate::base::{clock, ids};
use crate::store::room::{Origin, Room};
use crate::team;
use crate::workspace::Workspace;
use crate::workspace::caller::{Caller, is_spare_of_this_host};

/// Every claim that stands, newest first.
pub fn live(room: &Room) -> Result<Vec<Claim>> {
    let now = clock::now();
    Ok(claims::live(&room.claim_records(now)?, now))
}

/// Whether a claim is the asker's own. An until-merged claim outlives its session, and passes to the same
/// developer's next sessions on that branch in that checkout.
fn is_own(workspace: &Workspace, asker: &Asker, claim: &Claim) -> bool {
    let presence = || workspace.room.presence(&claim.session_id, clock::now());
    let is_inherited = || {
        claim.is_until_merged()
            && claim.client.is_some()
            && claim.checkout_id.as_ref() == Some(&workspace.id)
            && claim.branch == workspace.head.branch
            && presence().is_ok_and(|last| !last.is_some_and(Presence::is_here))
    };
    asker.session_id.as_ref() == Some(&claim.session_id)
        || (claim.is_by(&asker.developer) && (is_spare_of_this_host(&claim.session_id) || is_inherited()))
}

pub fn is_teammates(workspace: &Workspace, asker: &Asker, claim: &Claim) -> bool {
    !asker.mutes(&claim.developer) && !is_own(workspace, asker, claim)
}

/// Those of the `live` claims that teammates hold on `path`, on a folder above it or on anything below it.
pub fn on_path(workspace: &Workspace, asker: &Asker, live: &[Claim], path: &str) -> Vec<Match> {
    let paths = [path.to_owned()];
    let matches = live.iter().filter_map(|claim| claim.meeting(&paths, &[]));
    matches.filter(|found| is_teammates(workspace, asker, &found.claim)).collect()
}

/// Paths that start from `dir`, as claims spell them.
pub fn claimable(checkout: &Checkout, dir: &Path, given: &[impl AsRef<Path>]) -> Result<Vec<String>> {
    // A claim covers whole folders, so a wildcard stands for the folder that it is in.
    let spelled = |path: String| {
        let plain: Vec<&str> = path.split('/').take_while(|part| !part.contains(['*', '?'])).collect();
        Some(plain.join("/")).filter(|path| !path.is_empty()).unwrap_or_else(|| EVERYTHING.to_owned())
    };
    given.iter().map(|path| crate::workspace::inside(checkout, dir, path.as_ref()).map(spelled)).collect()
}

/// The one place where a claim is written. Of two callers at the same instant, the second sees the first.
pub fn make(workspace: &Workspace, caller: &Caller, request: &Request) -> Result<Granted> {
    let trunk = workspace.lines.trunk()?.map(|trunk| trunk.short());
    let on_default_branch =
        workspace.head.branch.as_deref().zip(trunk).is_none_or(|(ours, trunk)| ours == trunk);
    let is_foreign = |claim: &Claim| is_teammates(workspace, &caller.asker, claim);
    let mut granted = workspace.room.write(|| {
        let mut by = caller.record(workspace)?;
        // People type this id, and one that began with a dash would pass for an option.
        by.id = RecordId::new(format!("c_{}", ids::hex(&ids::random_bytes()?[..8])));
        let memory = workspace.settings.memory();
        let standing = Standing { live: &live(&workspace.room)?, on_default_branch, memory };
        let fix = "Give a task and the files or folders that it will change.";
        let granted = claims::grant(request, by, standing, is_foreign).map_err(|why| failure(why, fix))?;
        workspace.room.append(&granted.record, Origin::Here)?;
        settle::follow(workspace, &granted.claim)?;
        Ok(granted)
    })?;
    // The server's log has one order, so once this claim is in it, every claim that came first has arrived here.
    if team::exchange::flush(workspace)? {
        granted.overlaps = granted.claim.overlaps(&live(&workspace.room)?, is_foreign);
    }
    Ok(granted)
}
