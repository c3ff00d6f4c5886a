//! Questions about commits whose answers never change, so the room remembers them by object id.

mod shortcuts;
mod spine;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use analysis::merge::Rules;
use analysis::record::CheckoutId;
use anyhow::Result;
use githook::{Branch, Changed, GitTraits, Head, ObjectId, Repo, Revision, object_id};

use crate::base::checkout_ids::CheckoutIds;
use crate::base::disk;
use crate::store::room::{Hex, Room};

/// The pairs of commits whose renames one run of git finds. Each may differ in thousands of files.
const RENAMES_AT_ONCE: usize = 16;

/// Enough of an id to tell it from every other in one room's keys.
pub fn short(id: ObjectId) -> String {
    id.to_hex_with_len(16).to_string()
}

fn stored(revisions: &[Revision]) -> Vec<(Hex, Option<Hex>)> {
    revisions.iter().map(|revision| (Hex(revision.commit), revision.blob.map(Hex))).collect()
}

fn revision((Hex(commit), blob): (Hex, Option<Hex>)) -> Revision {
    Revision { commit, blob: blob.map(|blob| blob.0) }
}

fn renames_key(base: ObjectId, tip: ObjectId) -> String {
    format!("renames {} {}", short(base), short(tip))
}

fn renames_among(changes: Vec<Changed>) -> Vec<(String, String)> {
    // A merge does not take one empty file for another that has moved.
    let changes = changes.into_iter().filter(|change| !change.old.is_some_and(|old| old.is_empty_blob()));
    changes.filter_map(|change| Some((change.from?, change.path))).collect()
}

/// A checkout's history. A `repo` that is passed in may be another clone of the same project.
pub struct History {
    pub(super) repo: Rc<Repo>,
    pub(super) room: Rc<Room>,
    pub(super) id: CheckoutId,
    pub(super) head: Head,
    /// Known once the lines have chosen a trunk.
    pub(super) trunk_tip: Cell<Option<ObjectId>>,
    ids: Rc<CheckoutIds>,
    repo_id: OnceCell<String>,
    /// What [`Self::common_bases`] calls the commits that this checkout has had.
    had: OnceCell<String>,
    /// The forks that have been looked up, each with the tip of the line that it is on.
    forks: RefCell<HashMap<ObjectId, ObjectId>>,
    drifts: RefCell<HashMap<String, Option<Rc<shortcuts::Drift>>>>,
    spines: RefCell<HashMap<ObjectId, Rc<[ObjectId]>>>,
}

impl History {
    pub(super) fn new(
        repo: Rc<Repo>,
        room: Rc<Room>,
        id: CheckoutId,
        head: Head,
        ids: Rc<CheckoutIds>,
    ) -> Self {
        let (trunk_tip, repo_id, had, forks, drifts, spines) = Default::default();
        Self { repo, room, id, head, trunk_tip, ids, repo_id, had, forks, drifts, spines }
    }

    /// How git would merge the file at `path` here.
    pub fn merge_rules(&self, path: &str) -> Result<Rules> {
        let ask = || Ok(GitTraits::ask(&self.repo.checkout.top)?);
        Ok(self.repo.merge_rules(path, self.room.memo(&format!("git {}", GitTraits::stamp()), ask)?)?)
    }

    /// Having no common base is not remembered for good, since a shallow clone can be deepened. Nor is anything
    /// of a half-fetched commit.
    fn base_memo(
        &self,
        key: &str,
        (repo, theirs): (&Repo, ObjectId),
        compute: impl FnOnce() -> Result<Vec<ObjectId>>,
    ) -> Result<Vec<ObjectId>> {
        if let Some(known) = self.room.recall::<Vec<String>>(key)? {
            return Ok(known.iter().filter_map(|hex| object_id(hex)).collect());
        }
        let boundary = disk::modified(&self.repo.checkout.common_dir.join("shallow"));
        let none_key = format!("no {key} {boundary:?}");
        if self.room.recall::<bool>(&none_key)?.is_some() {
            return Ok(Vec::new());
        }
        let is_whole = repo.can_look_up(theirs, "");
        let bases = compute()?;
        match bases[..] {
            _ if !is_whole => (),
            [] => self.room.remember(&none_key, &true)?,
            _ => self.room.remember(key, &bases.iter().map(ObjectId::to_string).collect::<Vec<_>>())?,
        }
        Ok(bases)
    }

    /// The merge bases of one of our commits and a commit of `repo`, newest first.
    pub fn merge_bases(&self, ours: ObjectId, repo: &Repo, theirs: ObjectId) -> Result<Vec<ObjectId>> {
        // The way over a stored fork pays only for a commit that many branches are held against.
        match [self.head.commit, self.trunk_tip.get()].contains(&Some(ours)) {
            true => self.bases_with_moving_tip(ours, repo, theirs),
            false => self.walked_bases(ours, repo, theirs),
        }
    }

    /// The newest merge base of a line's tip and a commit of `repo`.
    pub(super) fn fork_from(
        &self,
        line: ObjectId,
        repo: &Repo,
        theirs: ObjectId,
    ) -> Result<Option<ObjectId>> {
        Ok(self.bases_with_moving_tip(line, repo, theirs)?.first().copied())
    }

    fn bases_with_moving_tip(&self, ours: ObjectId, repo: &Repo, theirs: ObjectId) -> Result<Vec<ObjectId>> {
        if ours != theirs
            && let Some(bases) = self.bases_by_fork(&short(ours), || Ok(vec![ours]), theirs)?
        {
            return Ok(bases);
        }
        self.walked_bases(ours, repo, theirs)
    }

    fn walked_bases(&self, ours: ObjectId, repo: &Repo, theirs: ObjectId) -> Result<Vec<ObjectId>> {
        if ours == theirs {
            return Ok(vec![ours]);
        }
        let key = format!("bases {} {}", short(ours.min(theirs)), short(ours.max(theirs)));
        self.base_memo(&key, (repo, theirs), || Ok(self.repo.merge_bases(&[ours], repo, theirs)?))
    }

    pub fn merge_base(&self, ours: ObjectId, repo: &Repo, theirs: ObjectId) -> Result<Option<ObjectId>> {
        Ok(self.merge_bases(ours, repo, theirs)?.first().copied())
    }

    /// The merge base of `tip` and the upstream of `branch`, if it has one.
    pub fn upstream_base(&self, branch: &str, tip: ObjectId) -> Result<Option<ObjectId>> {
        let Some(upstream) = self.repo.upstream(branch)? else { return Ok(None) };
        self.merge_base(upstream.tip, &self.repo, tip)
    }

    pub fn common_base(&self, repo: &Repo, theirs: ObjectId) -> Result<Option<ObjectId>> {
        Ok(self.common_bases(repo, theirs)?.first().copied())
    }

    /// The newest commits of `theirs` that this checkout has, or had before an amend or a rebase.
    pub fn common_bases(&self, repo: &Repo, theirs: ObjectId) -> Result<Vec<ObjectId>> {
        let Some(head) = self.head.commit else { return Ok(Vec::new()) };
        let Some(branch) = self.head.branch.as_deref().filter(|_| head != theirs) else {
            return self.merge_bases(head, repo, theirs);
        };
        let had = || {
            let mut had = [vec![head], self.repo.former_tips(branch)].concat();
            // In mid-rebase the branch itself is still at the tip that is being given up.
            had.extend(self.repo.tip(&Branch::local_ref(branch))?.filter(|tip| *tip != head));
            Ok(had)
        };
        let name = self.had.get_or_init(|| {
            // The reflog can grow and come back to the same HEAD.
            let log = std::fs::metadata(self.repo.checkout.common_dir.join("logs/refs/heads").join(branch));
            format!("{} {} {} {branch}", short(head), self.id, log.map_or(0, |log| log.len()))
        });
        if let Some(bases) = self.bases_by_fork(name, had, theirs)? {
            return Ok(bases);
        }
        let key = format!("commons {} {name}", short(theirs));
        self.base_memo(&key, (repo, theirs), || Ok(self.repo.merge_bases(&had()?, repo, theirs)?))
    }

    /// Whether one of our commits is `tip` or comes before it.
    pub fn is_in(&self, commit: ObjectId, tip: ObjectId) -> Result<bool> {
        Ok(commit == tip
            || (self.repo.has(commit) && self.merge_base(tip, &self.repo, commit)? == Some(commit)))
    }

    pub fn is_in_head(&self, commit: ObjectId) -> Result<bool> {
        self.head.commit.map_or(Ok(false), |head| self.is_in(commit, head))
    }

    /// The commits of `repo` after `since` and up to `tip` that changed `path`, newest first.
    pub fn revisions(
        &self,
        repo: &Repo,
        since: Option<ObjectId>,
        tip: ObjectId,
        path: &str,
    ) -> Result<Vec<Revision>> {
        if since == Some(tip) {
            return Ok(Vec::new());
        }
        match Some(tip).filter(|_| std::ptr::eq(repo, &*self.repo)) {
            None => self.walked_revisions(repo, since, tip, path),
            own if own == self.trunk_tip.get() => self.revisions_of_moving_tip("trunk", since, tip, path),
            own if own == self.head.commit => {
                self.revisions_of_moving_tip(self.id.as_str(), since, tip, path)
            }
            Some(_) => self.walked_revisions(repo, since, tip, path),
        }
    }

    fn walked_revisions(
        &self,
        repo: &Repo,
        since: Option<ObjectId>,
        tip: ObjectId,
        path: &str,
    ) -> Result<Vec<Revision>> {
        let key = format!("revisions {} {} {path}", since.map(short).unwrap_or_default(), short(tip));
        let walk = || Ok(stored(&repo.revisions(&repo.commits_between(since.as_slice(), tip)?, path)?));
        Ok(self.room.memo(&key, walk)?.into_iter().map(revision).collect())
    }

    /// The old and new paths of the files of `repo` that were renamed between two commits.
    pub fn renames(&self, repo: &Repo, base: ObjectId, tip: ObjectId) -> Result<Vec<(String, String)>> {
        if base == tip {
            return Ok(Vec::new());
        }
        let find =
            || Ok(renames_among(repo.changes_between(&[(Some(base), tip)])?.pop().unwrap_or_default()));
        self.room.memo(&renames_key(base, tip), find)
    }

    /// Finds the [`Self::renames`] of many pairs of a base and a tip together.
    pub fn expect_renames(&self, spans: impl Iterator<Item = (ObjectId, ObjectId)>) -> Result<()> {
        let mut unknown = Vec::new();
        for (base, tip) in BTreeSet::from_iter(spans) {
            if !self.room.has_memo(&renames_key(base, tip))? {
                unknown.push((base, tip));
            }
        }
        for spans in unknown.chunks(RENAMES_AT_ONCE) {
            let pairs: Vec<_> = spans.iter().map(|(base, tip)| (Some(*base), *tip)).collect();
            for ((base, tip), changes) in spans.iter().zip(self.repo.changes_between(&pairs)?) {
                self.room.memo(&renames_key(*base, *tip), || Ok(renames_among(changes)))?;
            }
        }
        Ok(())
    }

    /// Where `tip` has the file that `base` had at `path`, if it was renamed between them.
    pub fn new_name(&self, repo: &Repo, base: ObjectId, tip: ObjectId, path: &str) -> Result<Option<String>> {
        Ok(self.renames(repo, base, tip)?.into_iter().find(|(from, _)| from == path).map(|(_, to)| to))
    }

    /// Where `base` had the file that `tip` has at `path`, if it was renamed between them.
    pub fn old_name(&self, base: ObjectId, tip: ObjectId, path: &str) -> Result<Option<String>> {
        Ok(self.renames(&self.repo, base, tip)?.into_iter().find(|(_, to)| to == path).map(|(from, _)| from))
    }
}
