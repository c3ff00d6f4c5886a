//! The withheld work in each file, by path. It outlives rooms and checkouts, as the work itself may.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use analysis::content::Content;
use analysis::withheld::Withheld;
use anyhow::{Context, Result};
use githook::{Commit, OnDisk, Repo};
use serde::{Deserialize, Serialize};

use crate::base::home::Home;
use crate::base::{disk, ids};
use crate::store::room::aliases;

const FOLDER: &str = "withheld/files";

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Any one name is enough, so that neither a new remote nor another clone loses the entry.
    repository: Vec<String>,
    work: Withheld,
}

fn names(repo: &Repo) -> Vec<String> {
    let folder = repo.checkout.common_dir.to_string_lossy().into_owned();
    [folder].iter().chain(&aliases::lineage(repo)).map(|name| ids::derived(&[name])).collect()
}

fn file(home: &Home, path: &str) -> PathBuf {
    home.dir.join(FOLDER).join(ids::derived(&[path]))
}

fn read(home: &Home, path: &str) -> Result<Vec<Entry>> {
    match fs::read(file(home, path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        // A note that a power cut tore must not stop the file's work from being recorded for good.
        bytes => Ok(serde_json::from_slice(&bytes?).unwrap_or_default()),
    }
}

pub fn of(home: &Home, repo: &Repo, path: &str) -> Result<Option<Withheld>> {
    let entries = read(home, path)?;
    if entries.is_empty() {
        return Ok(None);
    }
    let names = names(repo);
    let ours = entries.into_iter().filter(|entry| entry.repository.iter().any(|name| names.contains(name)));
    Ok(ours.map(|entry| entry.work).reduce(|mut all, more| {
        all.add(more);
        all
    }))
}

pub fn withhold(home: &Home, repo: &Repo, path: &str, before: &Content, after: &Content) -> Result<()> {
    if before == after { Ok(()) } else { add(home, repo, path, Withheld::between(before, after)) }
}

pub(super) fn add(home: &Home, repo: &Repo, path: &str, work: Withheld) -> Result<()> {
    let repository = names(repo);
    let _alone = home.lock("withheld")?;
    let mut entries = read(home, path)?;
    match entries.iter_mut().find(|entry| entry.repository == repository) {
        Some(entry) => entry.work.add(work),
        None => entries.push(Entry { repository, work }),
    }
    home.folder(FOLDER)?;
    disk::write_whole(&file(home, path), &serde_json::to_vec(&entries)?)
        .context("cannot note which work is to stay on this machine")
}

/// Withholds what a working file has that HEAD does not.
pub fn withhold_uncommitted(home: &Home, repo: &Repo, path: &str) -> Result<()> {
    let checkout = &repo.checkout;
    let head = repo.blob_id(repo.head_of(checkout)?.commit, path)?;
    let now = repo.working_content(checkout, path, &OnDisk::read(&checkout.top.join(path))?, head)?;
    withhold(home, repo, path, &repo.blob(head)?, &now)
}

/// Withholds what a commit changed. A merge is nobody's new work.
pub fn withhold_commit(home: &Home, repo: &Repo, commit: &Commit) -> Result<()> {
    let parent = commit.parents.first().copied();
    if commit.parents.len() > 1 || parent.is_some_and(|parent| !repo.has(parent)) {
        return Ok(());
    }
    for change in repo.changes_between(&[(parent, commit.id)])?.into_iter().flatten() {
        for path in change.from.iter().chain([&change.path]) {
            withhold(home, repo, path, &repo.content(parent, path)?, &repo.content(Some(commit.id), path)?)?;
        }
    }
    Ok(())
}
