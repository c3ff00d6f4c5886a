//! Ending until-merged claims once their branch has no open work.

use analysis::claims::Claim;
use analysis::path::covers;
use analysis::record::{Kind, Record, Settled};
use analysis::time::SECOND;
use anyhow::Result;
use githook::Branch;
use serde::{Deserialize, Serialize};

use crate::store::room::Origin;
use crate::workspace::Workspace;

/// What the repository that a claim was made in has seen of its branch. No other can tell that it is gone.
#[derive(Default, Serialize, Deserialize)]
struct Followed {
    /// A branch with nothing on it yet looks just like one that has been merged.
    had_work: bool,
}

fn key(workspace: &Workspace, claim: &Claim) -> String {
    format!("claim {} {}", workspace.repo_id(), claim.terms.id)
}

fn has_unmerged_files(workspace: &Workspace, branch: &str) -> Result<bool> {
    let name = Branch::local_ref(branch);
    Ok(workspace.room.branch_files(&workspace.repo_id())?.iter().any(|(known, _)| *known == name))
}

/// Starts to follow the branch of a claim that was just made here.
pub(super) fn follow(workspace: &Workspace, claim: &Claim) -> Result<()> {
    let Some(branch) = claim.branch.as_deref().filter(|_| claim.is_until_merged()) else { return Ok(()) };
    let had_work = has_unmerged_files(workspace, branch)?;
    workspace.room.remember(&key(workspace, claim), &Followed { had_work })
}

/// Runs after the survey of branches, which says what is still unmerged.
pub fn settle(workspace: &Workspace) -> Result<()> {
    for claim in super::live(&workspace.room)?.iter().filter(|claim| claim.is_until_merged()) {
        let Some(state) = state_of(workspace, claim)? else { continue };
        let record =
            workspace.recorder.record(&claim.developer, &claim.session_id, Kind::Settled(Some(state)))?;
        workspace.room.append(&Record { branch: claim.branch.clone(), ..record }, Origin::Here)?;
    }
    Ok(())
}

fn state_of(workspace: &Workspace, claim: &Claim) -> Result<Option<Settled>> {
    let Workspace { room, repo, history, lines, .. } = workspace;
    let followed = room.recall::<Followed>(&key(workspace, claim))?;
    let (Some(branch), Some(followed)) = (&claim.branch, followed) else { return Ok(None) };
    let mut checkouts = workspace.checkout().siblings();
    checkouts.push(workspace.checkout().clone());
    let is_on_branch = |head: githook::Head| head.branch.as_ref() == Some(branch);
    checkouts.retain(|checkout| checkout.exists() && repo.head_of(checkout).is_ok_and(is_on_branch));
    let Some(tip) = repo.tip(&Branch::local_ref(branch))? else {
        return Ok(checkouts.is_empty().then_some(Settled::Gone));
    };
    if has_unmerged_files(workspace, branch)? {
        if !followed.had_work {
            room.remember(&key(workspace, claim), &Followed { had_work: true })?;
        }
        return Ok(None);
    }
    // A branch that has moved since the survey may have new work, and a commit's time is in whole seconds.
    let is_surveyed = room.branches(&workspace.repo_id())?.iter().any(|known| known.branch.tip == tip);
    if !is_surveyed || !(followed.had_work || room.has_commit_on(branch, claim.ts / SECOND * SECOND)?) {
        return Ok(None);
    }
    for checkout in checkouts {
        let is_claimed = |path: &str| claim.terms.paths.iter().any(|outer| covers(outer, path));
        if checkout.dirty(None)?.iter().any(|entry| is_claimed(&entry.path)) {
            return Ok(None);
        }
    }
    let is_in_trunk = lines.trunk()?.map_or(Ok(false), |trunk| history.is_in(tip, trunk.tip))?;
    Ok(Some(if is_in_trunk { Settled::Merged } else { Settled::Landed }))
}
