//! What commits did to each path, as `git log -- path` has it.

use std::collections::HashMap;

use analysis::content::{Content, TEXT_LIMIT};
use gix::ObjectId;
use gix::hashtable::HashSet;

use super::MAX_COMMITS;
use crate::{Repo, Result};

/// The commits that are compared at once, so that their changes are never all in memory twice.
const BATCH: usize = 500;
/// The answers that are kept about single paths.
const MAX_ANSWERS: usize = 50_000;

/// A commit that changed a path, and the blob it left there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    pub commit: ObjectId,
    pub blob: Option<ObjectId>,
}

/// No commit is read twice, however many branches ask about it.
#[derive(Default)]
pub(super) struct PathLog {
    /// The commits whose every change is in `revisions`.
    whole: HashSet<ObjectId>,
    revisions: HashMap<String, Vec<Revision>>,
    /// The blob that other commits have at a path.
    blobs: HashMap<String, gix::hashtable::HashMap<ObjectId, Option<ObjectId>>>,
}

/// The commits that a tip has gained, with all that they changed.
pub struct Gained<'a> {
    repo: &'a Repo,
    /// Each commit's place, from the newest.
    commits: gix::hashtable::HashMap<ObjectId, usize>,
}

impl Gained<'_> {
    pub fn contains(&self, commit: &ObjectId) -> bool {
        self.commits.contains_key(commit)
    }

    /// Whether older commits have been left out.
    pub fn is_cut_short(&self) -> bool {
        self.commits.len() >= MAX_COMMITS
    }

    /// Newest first.
    pub fn revisions(&self, path: &str) -> Vec<Revision> {
        let log = self.repo.history.paths.borrow();
        let all = log.revisions.get(path).into_iter().flatten();
        let mut revisions: Vec<Revision> = all.filter(|it| self.contains(&it.commit)).copied().collect();
        revisions.sort_by_key(|revision| self.commits.get(&revision.commit));
        revisions
    }

    pub fn paths(&self) -> Vec<String> {
        let log = self.repo.history.paths.borrow();
        let changed = log.revisions.iter().filter(|(_, all)| all.iter().any(|it| self.contains(&it.commit)));
        changed.map(|(path, _)| path.clone()).collect()
    }
}

impl Repo {
    /// The newest commits of `tip` that `hidden` lack. Each is compared with its parent once for all callers.
    pub fn gained(&self, hidden: &[ObjectId], tip: ObjectId) -> Result<Gained<'_>> {
        let commits = self.reach(hidden)?.ids_outside(tip, MAX_COMMITS)?;
        let mut log = self.history.paths.borrow_mut();
        let unread = commits.iter().filter(|id| !log.whole.contains(*id));
        let unread = unread.filter_map(|id| self.node(*id).transpose()).collect::<Result<Vec<_>>>()?;
        for nodes in unread.chunks(BATCH) {
            let pairs: Vec<_> = nodes.iter().map(|node| (node.parents.first().copied(), node.id)).collect();
            for (node, changes) in nodes.iter().zip(self.paths_between(&pairs)?) {
                for change in changes.into_iter().filter(|change| change.old != change.new) {
                    let had_it = |parent: &ObjectId| {
                        self.blob_id(Some(*parent), &change.path).is_ok_and(|had| had == change.new)
                    };
                    if !node.parents.iter().skip(1).any(had_it) {
                        let revision = Revision { commit: node.id, blob: change.new };
                        log.revisions.entry(change.path).or_default().push(revision);
                    }
                }
                log.whole.insert(node.id);
            }
        }
        Ok(Gained { repo: self, commits: commits.into_iter().zip(0..).collect() })
    }

    /// Those of `commits` that changed `path`. Only the folders that lead to it are read.
    pub fn revisions(&self, commits: &[(ObjectId, Vec<ObjectId>)], path: &str) -> Result<Vec<Revision>> {
        let PathLog { whole, revisions: known, blobs } = &mut *self.history.paths.borrow_mut();
        if blobs.values().map(|answers| answers.len() + 1).sum::<usize>() > MAX_ANSWERS {
            blobs.clear();
        }
        let known: gix::hashtable::HashMap<ObjectId, Revision> =
            known.get(path).into_iter().flatten().map(|revision| (revision.commit, *revision)).collect();
        let blobs = blobs.entry(path.to_owned()).or_default();
        let mut blob_at = |commit: ObjectId| match blobs.get(&commit) {
            Some(blob) => Ok(*blob),
            None => self.blob_id(Some(commit), path).inspect(|blob| _ = blobs.insert(commit, *blob)),
        };
        let mut revisions = Vec::new();
        for (commit, parents) in commits {
            if whole.contains(commit) {
                revisions.extend(known.get(commit));
                continue;
            }
            let blob = blob_at(*commit)?;
            // A fetch that was cut short may not have brought a parent.
            let inherited = parents.iter().any(|parent| blob_at(*parent).is_ok_and(|had| had == blob));
            if !inherited && (blob.is_some() || !parents.is_empty()) {
                revisions.push(Revision { commit: *commit, blob });
            }
        }
        Ok(revisions)
    }

    /// As [`Repo::blob`], for a caller that reads many versions of a file. libgit2 keeps the versions that others are
    /// stored as changes to, and maps only a part of a pack at a time.
    pub fn past_blob(&self, id: Option<ObjectId>) -> Result<Content> {
        let read = |id: ObjectId| {
            let objects = self.history.sources.library()?.objects().ok()?;
            let blob = objects.blob(id, TEXT_LIMIT).ok()?;
            Some(match Content::is_text(blob.data()) {
                true => Content::text(blob.data()),
                false => Content::opaque(id.as_bytes()),
            })
        };
        id.and_then(read).map_or_else(|| self.blob(id), Ok)
    }
}
