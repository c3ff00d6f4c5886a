//! Following a file that was moved, on their side or ours.

use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use anyhow::Result;
use githook::{Checkout, ObjectId, OnDisk, Repo, object_id};

use crate::workspace::Workspace;
use crate::workspace::working_file::{WorkingFile, name};

/// The most files that are compared with a missing one.
const MAX_CANDIDATES: usize = 64;
/// The most moves of one file on trunk that are followed.
const MAX_MOVES: usize = 16;

/// Where a file that a checkout has lost without committing now lies, going by its `former` content.
///
/// This is the one place where a hook asks git for a status. It happens once for each missing file, until its
/// folder changes again.
pub fn uncommitted(
    workspace: &Workspace,
    repo: &Repo,
    checkout: &Checkout,
    path: &str,
    former: &Fingerprint,
) -> Result<Option<String>> {
    let lost_at = githook::changed_at(&checkout.top.join(path)).map(|(_, when)| *when.start());
    workspace.room.memo(&format!("moved {} {lost_at:?} {path}", workspace.ids.of(&checkout.top)), || {
        let mut new: Vec<String> =
            checkout.dirty(None)?.into_iter().filter(|entry| entry.new).map(|entry| entry.path).collect();
        new.sort_by_key(|other| name(other) != name(path));
        let print = |path: String| {
            let raw = OnDisk::read(&checkout.top.join(&path)).ok()?;
            let content = repo.working_content(checkout, &path, &raw, None).ok()?;
            Some((path, Fingerprint::of(&content)))
        };
        Ok(former.closest(new.into_iter().take(MAX_CANDIDATES).filter_map(print)))
    })
}

/// Where a file that is missing from the asker's own tree has gone, by a `commit` or without one.
pub fn here(
    workspace: &Workspace,
    path: &str,
    former: &Fingerprint,
    commit: Option<&str>,
) -> Result<Option<String>> {
    let commit = commit.and_then(object_id).and_then(|id| workspace.repo.commit(id).ok());
    match commit.and_then(|commit| Some((*commit.parents.first()?, commit.id))) {
        Some((parent, id)) => workspace.history.new_name(&workspace.repo, parent, id, path),
        None => uncommitted(workspace, &workspace.repo, workspace.checkout(), path, former),
    }
}

/// Where a file that this checkout lacks has gone, if the checkout has moved it since it left trunk.
pub fn moved_by_us(workspace: &Workspace, file: &WorkingFile) -> Result<Option<String>> {
    match (&file.content, file.head, workspace.head.commit) {
        (Content::Absent, Some(_), _) => here(workspace, &file.path, &Fingerprint::of(&file.committed), None),
        (Content::Absent, None, Some(head)) if let Some(fork) = workspace.lines.own_fork()? => {
            workspace.history.new_name(&workspace.repo, fork, head, &file.path)
        }
        _ => Ok(None),
    }
}

/// Each path that trunk has given to the file that `fork` has at `path`.
pub fn names_on_trunk(workspace: &Workspace, path: &str, fork: Option<ObjectId>) -> Result<Vec<String>> {
    let (repo, mut names) = (&workspace.repo, Vec::new());
    let (Some(mut since), Some(trunk)) = (fork, workspace.lines.trunk_tip()?) else { return Ok(names) };
    if since == trunk || repo.blob_id(Some(trunk), path)?.is_some() || repo.blob_id(fork, path)?.is_none() {
        return Ok(names);
    }
    let mut name = path.to_owned();
    while names.len() < MAX_MOVES && repo.blob_id(Some(trunk), &name)?.is_none() {
        let revisions = workspace.history.revisions(repo, Some(since), trunk, &name)?;
        let Some(gone) = revisions.iter().find(|revision| revision.blob.is_none()) else { break };
        let Some(to) = workspace.history.new_name(repo, since, gone.commit, &name)? else { break };
        names.push(to.clone());
        (since, name) = (gone.commit, to);
    }
    Ok(names)
}

/// The path that our file had in `base`, when we have moved it since.
pub fn former_name(
    workspace: &Workspace,
    file: &WorkingFile,
    base: Option<ObjectId>,
) -> Result<Option<String>> {
    let Workspace { repo, room, history, id, .. } = workspace;
    let (Some(base), Some(head)) = (base, workspace.head.commit) else { return Ok(None) };
    if file.content == Content::Absent || repo.blob_id(Some(base), &file.path)?.is_some() {
        return Ok(None);
    }
    let print = |path: String| repo.content(Some(head), &path).ok().map(|it| (path, Fingerprint::of(&it)));
    let committed_as = match file.head {
        Some(_) => Some(file.path.clone()),
        None => {
            file.print.closest(room.missing_paths(id)?.into_iter().take(MAX_CANDIDATES).filter_map(print))
        }
    };
    let Some(name) = committed_as else { return Ok(None) };
    if repo.blob_id(Some(base), &name)?.is_some() {
        return Ok(Some(name));
    }
    history.old_name(base, head, &name)
}
