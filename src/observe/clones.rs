//! Finding other clones of the repository on this machine, including ones where nothing reports.

use std::path::{Path, PathBuf};

use anyhow::Result;
use githook::remote::{self, Remote};
use githook::{Checkout, Repo, folders_beside};

use super::footprints;
use crate::base::{disk, ids};
use crate::store::room::aliases;
use crate::workspace::Workspace;

/// Forgets the checkouts and repositories that are no longer there.
///
/// Other machines go on seeing a removed worktree's footprints, so it is kept until its repository has emptied them.
pub fn forget_the_gone(workspace: &Workspace) -> Result<()> {
    let Workspace { home, room, ids, .. } = workspace;
    for (id, top) in room.checkouts()?.into_iter().filter(|(_, top)| !top.join(".git").exists()) {
        let is_of_this_repo = room.checkout(&id)?.is_some_and(|it| it.repo == Some(workspace.repo_id()));
        if is_of_this_repo && room.has_shared_footprints(&id)? {
            footprints::refresh_removed(workspace, &id, &top)?;
        }
        if !room.has_shared_footprints(&id)? {
            room.forget_checkout(&id)?;
            home.forget_locks(&id);
        }
    }
    let gone = room.write(|| {
        let checkouts = room.checkouts()?.into_iter().filter_map(|(_, top)| Checkout::at(&top));
        let repos = checkouts.map(|checkout| ids.of_repo(&checkout));
        room.forget_surveys_but(&repos.chain([workspace.repo_id()]).collect::<Vec<_>>())
    })?;
    gone.iter().for_each(|repo| home.forget_locks(repo));
    Ok(())
}

/// Notes the clones that lie beside this checkout, the one it was cloned from, and worktrees that were moved by hand.
pub fn find(workspace: &Workspace) -> Result<()> {
    let ours = workspace.checkout();
    let known: Vec<PathBuf> = workspace.room.checkouts()?.into_iter().map(|(_, top)| top).collect();
    let source = match workspace.repo.remote_url().and_then(|url| remote::identify(&url, &ours.top)) {
        Some(Remote::Local(git_dir)) => git_dir.parent().map(PathBuf::from),
        _ => None,
    };
    let siblings = ours.siblings();
    let missing = siblings.iter().filter(|sibling| !sibling.exists()).map(|sibling| sibling.top.as_path());
    let mut centres: Vec<&Path> = missing.chain([ours.main_top().unwrap_or(&ours.top)]).collect();
    centres.dedup_by_key(|top| top.parent());
    let lineage = aliases::lineage(&workspace.repo);
    for top in centres.into_iter().flat_map(folders_beside).chain(source).filter(|top| !known.contains(top)) {
        let Some(other) = Checkout::at(&top) else { continue };
        let is_ours = if other.common_dir == ours.common_dir {
            siblings.iter().any(|sibling| sibling.git_dir == other.git_dir && !sibling.exists())
        } else {
            // The answer holds until that clone's configuration changes.
            let configured = format!("{:?}", disk::modified(&other.common_dir.join("config")));
            let key = ids::derived(&[&lineage.join(" "), &top.to_string_lossy(), &configured]);
            let is_clone = |other: Repo| aliases::lineage(&other).iter().any(|it| lineage.contains(it));
            workspace.room.memo(&format!("kin {key}"), || Ok(Repo::open(other).is_ok_and(is_clone)))?
        };
        if is_ours {
            workspace.room.update_checkout(&workspace.ids.of(&top), &top, |_| ())?;
        }
    }
    Ok(())
}
