//! Work on this machine that has not reached trunk: branches, and what checkouts have not committed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use analysis::record::CheckoutId;
use analysis::text::clean;
use analysis::time::DAY;
use analysis::unmerged::{File, Work, newest_first};
use anyhow::Result;
use githook::{Checkout, Repo};
use serde::Serialize;

use crate::base::{clock, faults};
use crate::workspace::{Workspace, is_ours, neighbours};

/// A checkout of the room, as it is on disk.
#[derive(Debug, Clone, Serialize)]
pub struct Seen {
    pub checkout_id: CheckoutId,
    pub path: PathBuf,
    pub branch: Option<String>,
    /// Each uncommitted file, with the time that it was written.
    #[serde(skip)]
    pub uncommitted: Vec<(String, i64)>,
    pub uncommitted_files: usize,
    #[serde(skip)]
    developer: Option<String>,
}

/// This checkout and every other. One that cannot be read is logged and left out.
pub fn checkouts(workspace: &Workspace) -> Result<Vec<Seen>> {
    let read = |checkout: Checkout| -> Result<Seen> {
        let written = |path: &str| githook::changed_at(&checkout.top.join(path)).map_or(0, |(at, _)| at);
        let dirty = checkout.dirty(None)?.into_iter().map(|entry| entry.path).filter(|path| !is_ours(path));
        let uncommitted: Vec<_> = dirty.map(|path| (path.clone(), written(&path))).collect();
        let repo = Repo::open(checkout.clone())?;
        Ok(Seen {
            checkout_id: workspace.ids.of(&checkout.top),
            path: checkout.top.to_string_lossy().into_owned().into(),
            branch: repo.head_of(&checkout)?.label(),
            uncommitted_files: uncommitted.len(),
            uncommitted,
            developer: repo.user_email(),
        })
    };
    let all = std::iter::once(workspace.checkout().clone()).chain(neighbours::all(workspace)?);
    Ok(all.filter_map(|checkout| read(checkout).map_err(faults::fault).ok()).collect())
}

/// The other checkouts from which the room has heard nothing for a day, and which it so sees only on disk.
pub fn unreported(workspace: &Workspace, mut checkouts: Vec<Seen>) -> Result<Vec<Seen>> {
    let reporting = workspace.room.reporting_checkouts(clock::now() - DAY)?;
    checkouts.retain(|seen| seen.checkout_id != workspace.id && !reporting.contains(&seen.checkout_id));
    Ok(checkouts)
}

/// The short names of the branches, other than the long-lived lines, with unmerged work here or on another machine.
pub fn branches(workspace: &Workspace) -> Result<BTreeSet<String>> {
    let surveyed = workspace.room.branches(&workspace.repo_id())?;
    let short = |work: Work| {
        let known = surveyed.iter().find(|known| known.branch.label() == work.branch);
        known.map_or(work.branch, |known| known.branch.short().to_owned())
    };
    let lines = workspace.lines.all()?;
    let here = work(workspace, &checkouts(workspace)?)?.into_iter().map(short);
    let all = here.chain(workspace.room.received_branches()?);
    Ok(all.filter(|branch| lines.iter().all(|line| line.branch.short() != branch)).collect())
}

/// Newest first. A local branch, its remote copies and its checkouts are one piece of work.
pub fn work(workspace: &Workspace, checkouts: &[Seen]) -> Result<Vec<Work>> {
    let (now, horizon, repo_id) = (clock::now(), workspace.settings.horizon(), workspace.repo_id());
    let file = |path: String, last_ts: i64, commit: Option<String>| File::new(path, last_ts, commit, now);
    let new_work =
        |developer: &str, branch: &str, hint| Work::new(&clean(developer, 200), branch, hint, Vec::new());
    let mut paths: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (name, path) in workspace.room.branch_files(&repo_id)? {
        if !workspace.settings.ignore.has_path(&path) {
            paths.entry(name).or_default().push(path);
        }
    }
    let mut branches = workspace.room.branches(&repo_id)?;
    branches.sort_by_key(|known| (std::cmp::Reverse(known.ts), known.branch.is_remote()));

    let mut all: BTreeMap<String, Work> = BTreeMap::new();
    for known in
        branches.iter().filter(|known| known.ts >= horizon && !workspace.lines.ignores_branch(&known.branch))
    {
        let is_first = !all.contains_key(known.branch.short());
        let Some(paths) = paths.remove(&known.branch.name).filter(|_| is_first) else { continue };
        let commit = workspace.repo.commit(known.branch.tip)?;
        let hint = workspace.settings.share_hints.then(|| clean(&commit.subject, 200));
        let mut work = new_work(&workspace.recorder.author_of(&commit)?, known.branch.label(), hint);
        work.files =
            paths.into_iter().map(|path| file(path, known.ts, Some(commit.id.to_string()))).collect();
        all.insert(known.branch.short().to_owned(), work);
    }
    // Before the first commit, the branch that is checked out is all the trunk there is.
    let unborn =
        workspace.head.branch.as_deref().filter(|_| workspace.lines.all().is_ok_and(<[_]>::is_empty));
    for seen in checkouts {
        let Some(branch) = seen.branch.as_deref().filter(|it| !workspace.lines.ignores(Some(it))) else {
            continue;
        };
        if (Some(branch) == unborn || workspace.lines.is_line(branch)?) && !all.contains_key(branch) {
            continue;
        }
        // The room knows better than git's settings whose uncommitted work it is.
        let newest = seen.uncommitted.iter().max_by_key(|(_, written)| *written);
        let edits = newest.map_or(Ok(Vec::new()), |(path, _)| workspace.room.edits_of(path, horizon))?;
        let edit = edits.iter().find(|edit| edit.checkout_id.as_ref() == Some(&seen.checkout_id));
        let developer = edit.map(|edit| edit.developer.as_str()).or(seen.developer.as_deref());
        let developer = developer.unwrap_or("unknown");
        let work = all.entry(branch.to_owned()).or_insert_with(|| new_work(developer, branch, None));
        work.checkout_id = Some(seen.checkout_id.clone());
        for (path, written) in seen.uncommitted.iter().filter(|(_, written)| *written >= horizon) {
            match work.files.iter_mut().find(|known| known.commit.is_some() && known.file_path == *path) {
                Some(known) => {
                    let changed = file(path.clone(), *written, known.commit.clone());
                    *known = File { changed_since_commit: true, ..changed };
                }
                None => work.files.push(file(path.clone(), *written, None)),
            }
        }
    }
    Ok(newest_first(all.into_values()))
}
