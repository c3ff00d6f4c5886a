//! Ending claims at the word of whoever made them.

use analysis::claims::{self, Claim, Released, Which};
use analysis::path::{EVERYTHING, covers};
use analysis::text::{listed, quote};
use anyhow::Result;

use super::{is_own, live};
use crate::base::failure::failure;
use crate::store::room::Origin;
use crate::workspace::Workspace;
use crate::workspace::caller::Caller;

/// Ends one claim, from any session of its owner.
pub fn release(workspace: &Workspace, caller: &Caller, id: &str) -> Result<Released> {
    workspace.room.write(|| {
        let by = caller.record(workspace)?;
        let fix = "`agentmash status` lists the claims with their ids and owners.";
        let released = claims::release(&workspace.room.claim_records(0)?, Which::Id(id), by)
            .map_err(|denied| failure(denied, fix))?;
        if let Some(record) = &released.record {
            workspace.room.append(record, Origin::Here)?;
        }
        Ok(released)
    })
}

/// What a release of several claims did.
#[derive(Default)]
struct Ended {
    released: Vec<Claim>,
    /// Claims that reach outside the paths that were named, and so still stand.
    partial: Vec<Claim>,
}

/// Ends the caller's claims that lie wholly inside `paths`.
fn release_inside(workspace: &Workspace, caller: &Caller, paths: &[String]) -> Result<Ended> {
    workspace.room.write(|| {
        let mut ended = Ended::default();
        let claims = live(&workspace.room)?.into_iter();
        for claim in claims.filter(|claim| is_own(workspace, &caller.asker, claim)) {
            if claim.terms.paths.iter().all(|inner| paths.iter().any(|outer| covers(outer, inner))) {
                release(workspace, caller, &claim.terms.id)?;
                ended.released.push(claim);
            } else if claim.meeting(paths, &[]).is_some() {
                ended.partial.push(claim);
            }
        }
        Ok(ended)
    })
}

/// Ends the claim `id`, or else the caller's claims inside `paths`, or else all of the caller's.
pub fn release_in_words(
    workspace: &Workspace,
    caller: &Caller,
    id: Option<&str>,
    mut paths: Vec<String>,
) -> Result<String> {
    if let Some(id) = id {
        let was_live = release(workspace, caller, id)?.released > 0;
        let outcome = if was_live { "is released" } else { "had already ended" };
        return Ok(format!("Claim {} {outcome}.", quote(id, 64)));
    }
    if paths.is_empty() {
        paths.push(EVERYTHING.to_owned());
    }
    let Ended { released, partial } = release_inside(workspace, caller, &paths)?;
    let name = |claim: &Claim| format!("{} [claim {}]", listed(&claim.terms.paths, 8, 200), claim.terms.id);
    let released = released.iter().map(|claim| format!("Released {}.", name(claim)));
    let kept = |claim| format!("Kept {}, which covers more; release it by its id.", name(claim));
    let mut lines: Vec<String> = released.chain(partial.iter().map(kept)).collect();
    if lines.is_empty() {
        let whose = if caller.is_person { "You have made" } else { "This session has" };
        let how = "Another session's claim is released by its id.";
        lines.push(format!("{whose} no claim there to release. {how}"));
    }
    Ok(lines.join("\n"))
}
