//! Recognising a squash merge from its content.

use gix::ObjectId;

use crate::{Changed, Commit, Error, Repo, Result, object_id};

/// Trial merges are not free, and more than one or two branches rarely get that far.
const MOST_TRIALS: usize = 8;

impl Repo {
    /// The one of `tips` whose merge into the parent of `commit` gives exactly that commit's tree.
    pub fn squashed_branch(
        &self,
        commit: &Commit,
        changes: &[Changed],
        tips: &[ObjectId],
    ) -> Result<Option<ObjectId>> {
        let [parent] = commit.parents[..] else { return Ok(None) };
        let mut trials = 0;
        for &tip in tips {
            // A branch that was squashed has its own version of every file that the commit changed.
            let differs_from = |other: ObjectId| {
                let differs = |change: &Changed| {
                    self.blob_id(Some(tip), &change.path).ok() != self.blob_id(Some(other), &change.path).ok()
                };
                changes.iter().take(20).any(differs)
                    && changes
                        .iter()
                        .filter(|change| change.from.is_none() && change.old != change.new)
                        .take(20)
                        .all(|change| differs(change) || self.was_renamed(parent, tip, change))
            };
            if tip == commit.id || !self.has(tip) || !differs_from(parent) {
                continue;
            }
            let Some(base) = self.merge_base(&[commit.id], self, tip)? else { continue };
            if base == tip || base == commit.id || !differs_from(base) {
                continue;
            }
            if self.merged_tree(parent, tip)? == Some(commit.tree) {
                return Ok(Some(tip));
            }
            trials += 1;
            if trials == MOST_TRIALS {
                break;
            }
        }
        Ok(None)
    }

    /// The branch may have changed the file under a name that trunk has since replaced.
    fn was_renamed(&self, parent: ObjectId, tip: ObjectId, change: &Changed) -> bool {
        let has = |commit| self.blob_id(Some(commit), &change.path).is_ok_and(|blob| blob.is_some());
        has(parent) && !has(tip)
    }

    /// The tree of a clean merge. Its objects go to a temporary folder, never into the repository.
    fn merged_tree(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let git = self.git().objects_in(scratch.path(), &self.checkout.common_dir.join("objects"));
        // A conflict, a missing blob and a git older than 2.38 all mean that no squash can be shown.
        let merged = git.args(["merge-tree", "--write-tree", &ours.to_string(), &theirs.to_string()]).text();
        Ok(merged.ok().and_then(|text| object_id(&text)))
    }
}
