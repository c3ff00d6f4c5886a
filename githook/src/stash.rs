//! The stash list, which all worktrees of a repository share.

use crate::{ObjectId, Repo, Result};

/// One entry of the list.
#[derive(Debug, Clone)]
pub struct Stash {
    /// The commit that holds the tracked files.
    pub id: ObjectId,
    /// HEAD when it was made.
    pub base: Option<ObjectId>,
    /// The commit that holds the untracked files, if they were stashed too.
    pub untracked: Option<ObjectId>,
    pub branch: Option<String>,
    /// Epoch milliseconds, cut to the second.
    pub ts: i64,
}

impl Repo {
    pub fn stash_count(&self) -> usize {
        self.log_of("refs/stash").len()
    }

    pub fn has_stash(&self, id: ObjectId) -> bool {
        self.log_of("refs/stash").iter().any(|(known, _)| *known == id)
    }

    /// `stash@{entry}`, if there is one.
    pub fn stash(&self, entry: usize) -> Result<Option<Stash>> {
        let Some((id, message)) = self.log_of("refs/stash").into_iter().nth(entry) else { return Ok(None) };
        let commit = self.commit(id)?;
        let on = message.strip_prefix("WIP on ").or(message.strip_prefix("On "));
        Ok(Some(Stash {
            id,
            base: commit.parents.first().copied(),
            untracked: commit.parents.get(2).copied(),
            branch: on.and_then(|rest| analysis::text::branch_name(rest.split_once(':')?.0)),
            ts: commit.ts,
        }))
    }

    /// The blob that a stash holds for `path`.
    pub fn stashed_blob(&self, stash: &Stash, path: &str) -> Result<Option<ObjectId>> {
        Ok(self.blob_id(Some(stash.id), path)?.or(self.blob_id(stash.untracked, path)?))
    }

    /// The files that it changes, adds or deletes.
    pub fn stashed_paths(&self, stash: &Stash) -> Result<Vec<String>> {
        let pairs: Vec<_> =
            [(stash.base, stash.id)].into_iter().chain(stash.untracked.map(|id| (None, id))).collect();
        Ok(self.changes_between(&pairs)?.into_iter().flatten().map(|change| change.path).collect())
    }
}
