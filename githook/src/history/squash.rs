//! Recognising a squash merge from its content.

use std::fs;

use gix::ObjectId;

use crate::merge::Merge;
use crate::{Changed, Commit, Error, Reflog, Repo, Result, object_id};

/// Trial merges are not free, and more than one or two branches rarely get that far.
const MAX_TRIALS: usize = 8;
/// This many of a commit's files are enough to rule an unrelated branch out.
const MAX_SAMPLED: usize = 20;

impl Repo {
    /// Whether the merge of some branch into the parent of `commit` gives exactly that commit's tree.
    ///
    /// The branch may be gone by now, so `former` tips, those in the reflog and those last fetched are tried too.
    pub fn is_squash(
        &self,
        commit: &Commit,
        changes: &[Changed],
        reflog: &Reflog,
        former: impl IntoIterator<Item = ObjectId>,
    ) -> Result<bool> {
        let ([parent], [_, ..]) = (&commit.parents[..], changes) else { return Ok(false) };
        let branches = self.branches()?.into_iter().map(|branch| branch.tip);
        let mut tips: Vec<ObjectId> =
            branches.chain(former).chain(reflog.tips_left()).chain(self.fetched_tips()).collect();
        tips.sort_unstable();
        tips.dedup();
        // What was made here after this commit, such as its own amend, was not there to be merged.
        tips.retain(|tip| !reflog.was_made_after(*tip, commit.id));
        for tip in self.suspects(commit, *parent, changes, &tips).into_iter().take(MAX_TRIALS) {
            if self.merged_tree(*parent, tip)? == Some(commit.tree) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The tips that are worth a trial merge, likeliest first. Each test costs more than the one before.
    fn suspects(
        &self,
        commit: &Commit,
        parent: ObjectId,
        changes: &[Changed],
        tips: &[ObjectId],
    ) -> Vec<ObjectId> {
        // A change of mode alone does not show in a blob.
        let sample: Vec<&Changed> =
            changes.iter().filter(|change| change.old != change.new).take(MAX_SAMPLED).collect();
        let blob = |at: ObjectId, file: &Changed| self.blob_id(Some(at), &file.path).ok().flatten();

        // A merge leaves a file alone when both sides have the same version of it.
        let differs = |tip: &ObjectId| sample.iter().all(|file| blob(*tip, file) != blob(parent, file));
        let tips: Vec<ObjectId> = tips
            .iter()
            .copied()
            .filter(|tip| self.has(*tip) && differs(tip) && !self.came_after(*tip, commit))
            .collect();

        // It also leaves alone a file that the branch never changed, unless the branch knows it by an older name.
        let changed_all = |tip, fork| {
            sample.iter().all(|file| blob(tip, file).is_none_or(|theirs| Some(theirs) != blob(fork, file)))
        };
        let forks = self.fork_points(commit.id, &tips).into_iter().zip(tips);
        let mut suspects: Vec<ObjectId> = forks
            .filter_map(|(fork, tip)| {
                fork.filter(|&fork| fork != tip && fork != commit.id && changed_all(tip, fork)).map(|_| tip)
            })
            .collect();
        suspects.sort_by_cached_key(|tip| sample.iter().filter(|file| blob(*tip, file) != file.new).count());
        suspects
    }

    /// A later copy of a commit merges to the same tree, but the commit is no squash of it.
    fn came_after(&self, tip: ObjectId, commit: &Commit) -> bool {
        match self.written_at(tip).zip(self.written_at(commit.id)) {
            Some((theirs, ours)) => theirs > ours,
            None => self.commit(tip).is_ok_and(|tip| tip.ts > commit.ts),
        }
    }

    /// What the last fetch brought, which `git pull --squash` merges whether or not a branch names it.
    fn fetched_tips(&self) -> Vec<ObjectId> {
        let listing = fs::read(self.checkout.git_dir.join("FETCH_HEAD")).unwrap_or_default();
        String::from_utf8_lossy(&listing)
            .lines()
            .filter_map(|line| object_id(line.split('\t').next()?))
            .collect()
    }

    /// The tree of a clean merge. Its objects go to a temporary folder, never into the repository.
    fn merged_tree(&self, ours: ObjectId, theirs: ObjectId) -> Result<Option<ObjectId>> {
        // A branch that is ahead of ours merges to its own tree.
        if self.reach(&[theirs])?.contains(ours)? {
            return Ok(self.tree_of(theirs).ok());
        }
        let scratch = tempfile::tempdir().map_err(Error::io(std::env::temp_dir()))?;
        let git = self.git().objects_in(scratch.path(), &self.checkout.common_dir.join("objects"));
        // A conflict, a missing blob and a git older than 2.38 all mean that no squash can be shown.
        Ok(match git.merge(ours, theirs) {
            Ok(Some(Merge::Tree(tree))) => Some(tree),
            _ => None,
        })
    }
}
