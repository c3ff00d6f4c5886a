//! Telling a branch that was deleted from one that was never pushed, or that this clone has not heard of.

use std::cell::OnceCell;

use analysis::presence::Presence;
use analysis::record::Record;
use analysis::time::MINUTE;
use anyhow::Result;
use githook::{Branch, ObjectId, object_id};
use serde::{Deserialize, Serialize};

use super::{Tree, Work, arrival};
use crate::base::{clock, once};
use crate::observe::footprints::digest_of_remote;
use crate::store::room::Hex;
use crate::workspace::Workspace;

/// A fetch that ended this soon after a push may have begun before it, or go by another clock.
const FETCH_MARGIN: i64 = MINUTE;

/// A fetched branch that was seen to hold a tree's commits.
#[derive(PartialEq, Serialize, Deserialize)]
struct Sighting {
    remote: String,
    tip: Hex,
}

/// What this clone knows of its remotes' branches.
pub struct Remote<'a> {
    workspace: &'a Workspace,
    endings: &'a [Record],
    branches: OnceCell<Vec<Branch>>,
    fetched_at: Option<i64>,
}

impl<'a> Remote<'a> {
    pub fn of(workspace: &'a Workspace, endings: &'a [Record]) -> Result<Self> {
        // It is read before the branches, which a fetch that is under way has yet to bring.
        let fetched_at = workspace.repo.fetched_all_at()?;
        Ok(Self { workspace, endings, branches: OnceCell::new(), fetched_at })
    }

    /// The files whose work went when the tree's branch was deleted, each with whether all of that work had been pushed.
    /// The rest may be all that is left of it, so it goes only once its checkout has fallen silent.
    pub fn deleted_with<'t>(&self, tree: &'t Tree<'t>) -> Result<Vec<(&'t Work<'t>, bool)>> {
        let Workspace { repo, room, lines, .. } = self.workspace;
        let key = format!("sighted {} {} {}", self.workspace.repo_id(), tree.checkout, tree.branch);
        let sighting = room.recall::<Sighting>(&key)?;
        let branches = once::get_or_try(&self.branches, || Ok(repo.branches()?))?;
        let mut copies = branches.iter().filter(|it| it.is_remote() && it.short() == tree.branch).peekable();
        if copies.peek().is_some() || lines.is_line(tree.branch)? {
            if let Some(seen) = self.sighting(tree, copies)?.filter(|seen| Some(seen) != sighting.as_ref()) {
                room.remember(&key, &seen)?;
            }
            return Ok(Vec::new());
        }
        // Their records may have come only after the branch went. Newer ones could be of a push that followed.
        let pruned = room.pruned(&self.workspace.repo_id(), tree.branch)?;
        let pruned = pruned.filter(|(_, ts)| tree.files.iter().all(|work| work.record.ts <= *ts));
        let sighting = self.sighting(tree, pruned.iter().map(|(branch, _)| branch))?.or(sighting);
        // Removing a remote takes its branches along. A checkout that has outlived a deletion answers for itself.
        let is_there = |seen: &Sighting| repo.config(&format!("remote.{}.url", seen.remote)).is_some();
        let has_outlived = self.ended_at(tree).any(|counter| counter < tree.counter());
        let last_tip = sighting.filter(|seen| is_there(seen) && !has_outlived).map(|seen| seen.tip.0);
        let mut files = Vec::new();
        for work in &tree.files {
            let commit = work.footprint.whole_commits().last().and_then(object_id);
            let was_seen = commit.zip(last_tip).map_or(Ok(false), |(commit, tip)| self.holds(tip, commit))?;
            files.push((work, was_seen || self.was_missed(work)?));
        }
        let is_deleted = files.iter().any(|(_, is_whole)| *is_whole)
            || self.ended_at(tree).any(|counter| counter >= tree.counter())
            || last_tip.map_or(Ok(false), |tip| self.is_of(tree, tip))?;
        if !is_deleted || room.has_heard_from(tree.checkout, clock::now() - Presence::SILENT_AFTER)? {
            files.retain(|(_, is_whole)| *is_whole);
        }
        Ok(files)
    }

    fn holds(&self, tip: ObjectId, commit: ObjectId) -> Result<bool> {
        Ok(self.workspace.repo.has(tip) && self.workspace.history.is_in(commit, tip)?)
    }

    /// Whether the branch at `tip` has any of the tree's own commits. A branch of the same name may be another's, or an
    /// earlier one.
    fn is_of(&self, tree: &Tree<'_>, tip: ObjectId) -> Result<bool> {
        let oldest = tree.files.iter().filter_map(|work| object_id(work.footprint.commits.last()?));
        for commit in oldest {
            if self.holds(tip, commit)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sighting<'b>(
        &self,
        tree: &Tree<'_>,
        copies: impl Iterator<Item = &'b Branch>,
    ) -> Result<Option<Sighting>> {
        for copy in copies {
            if let Some((remote, _)) = copy.label().split_once('/')
                && self.is_of(tree, copy.tip)?
            {
                return Ok(Some(Sighting { remote: remote.to_owned(), tip: Hex(copy.tip) }));
            }
        }
        Ok(None)
    }

    /// The counters at which the tree's branch has been seen merged or deleted.
    fn ended_at(&self, tree: &Tree<'_>) -> impl Iterator<Item = i64> {
        let on_branch = self.endings.iter().filter(|record| record.branch.as_deref() == Some(tree.branch));
        let endings = on_branch.filter_map(|record| record.ending());
        endings.filter(|it| it.checkout == *tree.checkout && !it.taken_over).map(|it| it.counter)
    }

    /// Whether the work was pushed to our remote before a fetch of everything that did not bring its branch.
    fn was_missed(&self, work: &Work<'_>) -> Result<bool> {
        let repo = &self.workspace.repo;
        let fork =
            work.footprint.bases.last().and_then(|base| object_id(&base.commit)).filter(|id| repo.has(*id));
        let (Some(pushed), Some(fork), Some(fetched_at)) = (&work.footprint.pushed, fork, self.fetched_at)
        else {
            return Ok(false);
        };
        let since = fetched_at.saturating_sub(work.record.ts);
        Ok(since > 0
            && digest_of_remote(repo, fork)?.as_ref() == Some(pushed)
            && (since > FETCH_MARGIN || arrival(self.workspace, work)?.is_some()))
    }
}
