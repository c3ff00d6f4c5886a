//! A look at the names in other trees, which says where it is worth asking who is there.

use std::collections::BTreeSet;
use std::path::Path;

use analysis::path::is_plain;
use anyhow::Result;
use githook::{Checkout, ObjectId, Repo};

use super::branches;
use crate::base::disk;
use crate::store::room::quiet_path;
use crate::workspace::{Workspace, neighbours};

/// The most files below one folder that are taken from one tree.
pub const MAX_LISTED: usize = 1000;

/// Outermost first.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// The other trees, for a look at names alone. The room stands for surveyed branches and other machines.
pub struct NameSearch<'a> {
    workspace: &'a Workspace,
    checkouts: Vec<Checkout>,
    /// Trunk, and the branches that have moved since the survey.
    tips: Vec<ObjectId>,
}

impl<'a> NameSearch<'a> {
    pub fn take(workspace: &'a Workspace) -> Result<Self> {
        let Workspace { repo, lines, settings, .. } = workspace;
        let (_, moved) = branches::since_the_survey(workspace)?.unwrap_or_default();
        let is_recent = |tip: &ObjectId| repo.commit(*tip).is_ok_and(|tip| tip.ts >= settings.horizon());
        let recent = moved.into_iter().map(|branch| branch.tip).filter(is_recent);
        let tips = recent.chain(lines.trunk_tip()?).filter(|tip| repo.can_look_up(*tip, "")).collect();
        let checkouts = neighbours::all(workspace)?.collect();
        Ok(Self { workspace, checkouts, tips })
    }

    fn is_in_the_room(&self, path: &str) -> Result<bool> {
        let workspace = self.workspace;
        Ok(!workspace.room.branches_in(&workspace.repo_id(), path, workspace.settings.horizon())?.is_empty()
            || !workspace.room.received_for(path)?.is_empty())
    }

    pub fn may_have_file(&self, path: &str) -> Result<bool> {
        let is_file =
            |checkout: &Checkout| checkout.top.join(path).symlink_metadata().is_ok_and(|it| !it.is_dir());
        let has_file = |tip: &ObjectId| matches!(self.workspace.repo.blob_id(Some(*tip), path), Ok(Some(_)));
        Ok(self.checkouts.iter().any(is_file)
            || self.tips.iter().any(has_file)
            || self.is_in_the_room(path)?
            || self.is_in_the_room(&quiet_path(path))?)
    }

    /// Whether anyone may have emptied a folder that had `file` in it.
    pub fn may_lack_folder(&self, folder: &str, file: &str) -> Result<bool> {
        let lacks = |tip: &ObjectId| matches!(self.workspace.repo.folder_id(Some(*tip), folder), Ok(None));
        Ok(self.checkouts.iter().any(|checkout| checkout.top.join(file).symlink_metadata().is_err())
            || self.tips.iter().any(lacks)
            || self.is_in_the_room(file)?)
    }

    pub fn files_under(&self, folder: &str) -> Result<BTreeSet<String>> {
        let (Workspace { repo, room, .. }, repo_id) = (self.workspace, self.workspace.repo_id());
        let mut paths = BTreeSet::from_iter(room.branch_files_under(&repo_id, folder)?);
        let quiet = room.branch_files_under(&repo_id, &quiet_path(folder))?;
        paths.extend(quiet.iter().filter_map(|path| path.strip_prefix(&quiet_path(""))).map(str::to_owned));
        let reported =
            room.received_under(folder)?.into_iter().filter_map(|record| record.path().map(str::to_owned));
        paths.extend(reported.filter(|path| is_plain(path)));
        paths.extend(self.checkouts.iter().flat_map(|checkout| on_disk_under(&checkout.top, folder)));
        for tip in &self.tips {
            paths.extend(committed_under(repo, Some(*tip), folder, MAX_LISTED).unwrap_or_default());
        }
        Ok(paths)
    }
}

/// Up to `most` of the files below a folder of a commit, a folder's own before those of the folders in it.
pub fn committed_under(
    repo: &Repo,
    commit: Option<ObjectId>,
    folder: &str,
    most: usize,
) -> Result<Vec<String>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop().filter(|_| files.len() < most) {
        for (name, is_folder) in repo.entries(commit, &folder)? {
            if is_folder { &mut folders } else { &mut files }.push(format!("{folder}/{name}"));
        }
    }
    files.truncate(most);
    Ok(files)
}

/// The same in a working tree. A link is a file, whatever it points to, and a repository is nobody's folder.
pub fn on_disk_under(top: &Path, folder: &str) -> Vec<String> {
    let is_folder = |path: &str| top.join(path).symlink_metadata().is_ok_and(|it| it.is_dir());
    let is_reachable = folders_above(folder).chain([folder]).all(is_folder);
    let (mut files, mut folders) = (Vec::new(), Vec::from_iter(is_reachable.then(|| folder.to_owned())));
    while let Some(folder) = folders.pop().filter(|_| files.len() < MAX_LISTED) {
        if top.join(&folder).join(".git").exists() {
            continue;
        }
        for entry in disk::entries(&top.join(&folder)) {
            let Ok(name) = entry.file_name().into_string() else { continue };
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if is_folder { &mut folders } else { &mut files }.push(format!("{folder}/{name}"));
        }
    }
    files
}
