//! Ending until-merged claims once their branch has no open work.

use analysis::claims::Claim;
use analysis::path::covers;
use analysis::record::{Kind, Record, Settled};
use analysis::time::SECOND;
use anyhow::Result;
use githook::Branch;
use serde::{Deserialize, Serialize};

use crate::store::room::Origin;
use crate::workspace::site::Site;

/// What the repository that a claim was made in has seen of its branch. No other can tell that it is gone.
#[derive(Default, Serialize, Deserialize)]
struct Followed {
    /// A branch with nothing on it yet looks just like one that has been merged.
    had_work: bool,
}

fn key(site: &Site, claim: &Claim) -> String {
    format!("claim {} {}", site.repo_id(), claim.terms.id)
}

fn has_unmerged_files(site: &Site, branch: &str) -> Result<bool> {
    let name = Branch::local_ref(branch);
    Ok(site.room.branch_files(&site.repo_id())?.iter().any(|(known, _)| *known == name))
}

/// Starts to follow the branch of a claim that was just made here.
pub(super) fn follow(site: &Site, claim: &Claim) -> Result<()> {
    let Some(branch) = claim.branch.as_deref().filter(|_| claim.is_until_merged()) else { return Ok(()) };
    site.room.remember(&key(site, claim), &Followed { had_work: has_unmerged_files(site, branch)? })
}

/// Runs after the survey of branches, which says what is still unmerged.
pub fn settle(site: &Site) -> Result<()> {
    for claim in super::live(site)?.iter().filter(|claim| claim.is_until_merged()) {
        let Some(state) = state_of(site, claim)? else { continue };
        let record = site.record(Kind::Settled, &claim.developer, &claim.session_id)?;
        let record = Record { git_branch: claim.branch.clone(), settled: Some(state), ..record };
        site.room.append(&record, Origin::Here)?;
    }
    Ok(())
}

fn state_of(site: &Site, claim: &Claim) -> Result<Option<Settled>> {
    let (Some(branch), Some(followed)) = (&claim.branch, site.room.recall::<Followed>(&key(site, claim))?)
    else {
        return Ok(None);
    };
    let mut checkouts = site.checkout().siblings();
    checkouts.push(site.checkout().clone());
    checkouts.retain(|checkout| {
        checkout.exists()
            && site.repo.head_of(checkout).is_ok_and(|head| head.branch.as_ref() == Some(branch))
    });
    let Some(tip) = site.repo.tip(&Branch::local_ref(branch))? else {
        return Ok(checkouts.is_empty().then_some(Settled::Gone));
    };
    if has_unmerged_files(site, branch)? {
        if !followed.had_work {
            site.room.remember(&key(site, claim), &Followed { had_work: true })?;
        }
        return Ok(None);
    }
    // A branch that has moved since the survey may have new work, and a commit's time is in whole seconds.
    let is_surveyed = site.room.branches(&site.repo_id())?.iter().any(|known| known.branch.tip == tip);
    if !is_surveyed || !(followed.had_work || site.room.has_commit_on(branch, claim.ts / SECOND * SECOND)?) {
        return Ok(None);
    }
    for checkout in checkouts {
        let is_claimed = |path: &str| claim.terms.paths.iter().any(|outer| covers(outer, path));
        if checkout.dirty(None)?.iter().any(|entry| is_claimed(&entry.path)) {
            return Ok(None);
        }
    }
    let is_in_trunk = site.trunk()?.map_or(Ok(false), |trunk| site.is_in(tip, trunk.tip))?;
    Ok(Some(if is_in_trunk { Settled::Merged } else { Settled::Landed }))
}
