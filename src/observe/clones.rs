//! Finding other clones of the repository on this machine, including ones where nothing reports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use githook::remote::{self, Remote};
use githook::{Checkout, Repo, folders_beside};

use super::footprints;
use crate::store::room::aliases;
use crate::workspace::site::Site;

/// Forgets the checkouts and repositories that are no longer there.
///
/// Other machines go on seeing a removed worktree's footprints, so it is kept until its repository has emptied them.
pub fn forget_the_gone(site: &Site) -> Result<()> {
    for (id, top) in site.room.checkouts()?.into_iter().filter(|(_, top)| !top.join(".git").exists()) {
        let is_of_this_repo =
            site.room.checkout(&id)?.is_some_and(|known| known.repo == Some(site.repo_id()));
        if is_of_this_repo && site.room.has_shared_footprints(&id)? {
            footprints::refresh_removed(site, &id, &top)?;
        }
        if !site.room.has_shared_footprints(&id)? {
            site.room.forget_checkout(&id)?;
            site.home.forget_locks(&id);
        }
    }
    let gone = site.room.write(|| {
        let checkouts = site.room.checkouts()?.into_iter().filter_map(|(_, top)| Checkout::at(&top));
        let repos = checkouts.map(|checkout| site.ids.of(&checkout.common_dir));
        site.room.forget_surveys_but(&repos.chain([site.repo_id()]).collect::<Vec<_>>())
    })?;
    gone.iter().for_each(|repo| site.home.forget_locks(repo));
    Ok(())
}

/// Notes the clones that lie beside this checkout, the one it was cloned from, and worktrees that were moved by hand.
pub fn find(site: &Site) -> Result<()> {
    let ours = site.checkout();
    let known: Vec<PathBuf> = site.room.checkouts()?.into_iter().map(|(_, top)| top).collect();
    let source = match site.repo.remote_url().and_then(|url| remote::identify(&url, &ours.top)) {
        Some(Remote::Local(git_dir)) => git_dir.parent().map(PathBuf::from),
        _ => None,
    };
    let siblings = ours.siblings();
    let missing = siblings.iter().filter(|sibling| !sibling.exists()).map(|sibling| sibling.top.as_path());
    let mut centres: Vec<&Path> = missing.chain([ours.main_top().unwrap_or(&ours.top)]).collect();
    centres.dedup_by_key(|top| top.parent());
    let lineage = aliases::lineage(&site.repo);
    for top in centres.into_iter().flat_map(folders_beside).chain(source).filter(|top| !known.contains(top)) {
        let Some(other) = Checkout::at(&top) else { continue };
        if other.common_dir == ours.common_dir {
            if siblings.iter().any(|sibling| sibling.git_dir == other.git_dir && !sibling.exists()) {
                site.room.update_checkout(&site.ids.of(&top), &top, |_| ())?;
            }
            continue;
        }
        // The answer holds until that clone's configuration changes.
        let configured = fs::metadata(other.common_dir.join("config")).and_then(|file| file.modified()).ok();
        let key = format!(
            "kin {}",
            crate::base::ids::derived(&[
                &lineage.join(" "),
                &top.to_string_lossy(),
                &format!("{configured:?}")
            ])
        );
        if site.room.memo(&key, || {
            Ok(Repo::open(other)
                .is_ok_and(|other| aliases::lineage(&other).iter().any(|it| lineage.contains(it))))
        })? {
            site.room.update_checkout(&site.ids.of(&top), &top, |_| ())?;
        }
    }
    Ok(())
}

/// Every other checkout of the room on this machine, grouped by repository, with our own worktrees first.
pub fn others(site: &Site) -> Result<Vec<Vec<Checkout>>> {
    let mut groups = vec![site.checkout().siblings()];
    for (_, top) in site.room.checkouts()? {
        if top == site.checkout().top || groups.iter().flatten().any(|listed| listed.top == top) {
            continue;
        }
        if let Some(clone) = Checkout::at(&top) {
            let is_ours = clone.common_dir == site.checkout().common_dir;
            match is_ours {
                true => groups[0].push(clone),
                false => groups.push([vec![clone.clone()], clone.siblings()].concat()),
            }
        }
    }
    Ok(groups)
}
