//! How commits relate, and what they did to one path.

use gix::ObjectId;
use gix::revision::walk::Sorting;
use gix::traverse::commit::simple::CommitTimeOrder;

use crate::{Repo, Result};

/// A path's history is followed through this many commits at most.
const MAX_COMMITS: usize = 2000;

/// A commit that changed a path, and the blob it left there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Revision {
    pub commit: ObjectId,
    pub blob: Option<ObjectId>,
}

/// The objects of two clones as one store.
struct Both<'a>(&'a gix::Repository, &'a gix::Repository);

impl gix::objs::Find for Both<'_> {
    fn try_find<'a>(
        &self,
        id: &gix::oid,
        buffer: &'a mut Vec<u8>,
    ) -> gix::Result<Option<gix::objs::Data<'a>>> {
        let repo = if self.0.has_object(id) { self.0 } else { self.1 };
        repo.objects.try_find(id, buffer)
    }
}

impl Repo {
    /// The newest commits that `theirs`, a commit of `their_repo`, shares with any of `ours`, newest first. There is
    /// none for an orphan branch, or where a shallow clone cuts the two apart.
    pub fn merge_bases(
        &self,
        ours: &[ObjectId],
        their_repo: &Repo,
        theirs: ObjectId,
    ) -> Result<Vec<ObjectId>> {
        if ours.is_empty() || theirs.kind() != self.gix.object_hash() {
            return Ok(Vec::new());
        }
        let index = self.gix.commit_graph_if_enabled().ok().flatten();
        let mut graph = if std::ptr::eq(self, their_repo) {
            gix::revwalk::Graph::new(&self.gix.objects, index.as_ref())
        } else {
            gix::revwalk::Graph::new(Both(&self.gix, &their_repo.gix), index.as_ref())
        };
        let bases = gix::revision::plumbing::merge_base(theirs, ours, &mut graph)
            .map_err(|error| self.fault(error))?;
        Ok(bases.into_iter().flatten().collect())
    }

    /// Where each of `tips` left `trunk`, in one walk of the history.
    pub fn fork_points(&self, trunk: ObjectId, tips: &[ObjectId]) -> Vec<Option<ObjectId>> {
        let index = self.gix.commit_graph_if_enabled().ok().flatten();
        let mut graph = gix::revwalk::Graph::new(&self.gix.objects, index.as_ref());
        let fork = |tip: &ObjectId| {
            Some(*gix::revision::plumbing::merge_base(*tip, &[trunk], &mut graph).ok()??.first())
        };
        tips.iter().map(fork).collect()
    }

    /// The commits of `tip` that `hidden` lack, newest first, each with its parents.
    pub fn commits_between(
        &self,
        hidden: &[ObjectId],
        tip: ObjectId,
    ) -> Result<Vec<(ObjectId, Vec<ObjectId>)>> {
        if hidden.contains(&tip) {
            return Ok(Vec::new());
        }
        let walk = self.gix.rev_walk([tip]).sorting(Sorting::ByCommitTime(CommitTimeOrder::NewestFirst));
        let walk = walk.with_hidden(hidden.iter().copied().filter(|id| self.has(*id))).all();
        let infos = walk.map_err(|error| self.fault(error))?.take(MAX_COMMITS).map_while(|info| info.ok());
        Ok(infos.map(|info| (info.id, info.parent_ids.to_vec())).collect())
    }

    /// Those of `commits` that changed `path`, as `git log -- path` has them.
    pub fn revisions(&self, commits: &[(ObjectId, Vec<ObjectId>)], path: &str) -> Result<Vec<Revision>> {
        let mut revisions = Vec::new();
        for (commit, parents) in commits {
            let blob = self.blob_id(Some(*commit), path)?;
            // The parent of a shallow clone's oldest commit is not there.
            let inherited =
                parents.iter().any(|parent| self.blob_id(Some(*parent), path).is_ok_and(|had| had == blob));
            if !inherited && (blob.is_some() || !parents.is_empty()) {
                revisions.push(Revision { commit: *commit, blob });
            }
        }
        Ok(revisions)
    }
}
