//! Finding other clones of the repository on this machine, including ones where nothing reports.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use githook::remote::{self, Remote};
use githook::{Checkout, Repo};

use crate::room::aliases;
use crate::site::Site;

/// The most folders beside a checkout that are looked into.
const MOST_NEIGHBOURS: usize = 500;

/// Notes the clones that lie beside this checkout and the one it was cloned from, and forgets those that are gone.
pub fn find(site: &Site) -> Result<()> {
    let ours = site.checkout();
    let mut known = Vec::new();
    for (id, top) in site.room.checkouts()? {
        match Checkout::at(&top) {
            Some(_) => known.push(top),
            None => site.room.forget_checkout(&id)?,
        }
    }
    let source = match site.repo.remote_url().and_then(|url| remote::identify(&url, &ours.top)) {
        Some(Remote::Local(git_dir)) => git_dir.parent().map(PathBuf::from),
        _ => None,
    };
    let beside = ours.main_top().unwrap_or(&ours.top).parent().and_then(|parent| fs::read_dir(parent).ok());
    let folders = beside
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let lineage = aliases::lineage(&site.repo);
    for top in folders
        .map(|entry| entry.path())
        .take(MOST_NEIGHBOURS)
        .chain(source)
        .filter(|top| !known.contains(top))
    {
        let Some(other) = Checkout::at(&top).filter(|other| other.common_dir != ours.common_dir) else {
            continue;
        };
        // The answer holds until that clone's configuration changes.
        let configured = fs::metadata(other.common_dir.join("config")).and_then(|file| file.modified()).ok();
        let key = format!(
            "clone {}",
            crate::ids::derived(&[&lineage, &top.to_string_lossy(), &format!("{configured:?}")])
        );
        if site
            .room
            .memo(&key, || Ok(Repo::open(other).is_ok_and(|other| aliases::lineage(&other) == lineage)))?
        {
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
