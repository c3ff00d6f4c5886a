//! Answers for today's tips from those for yesterday's.
//!
//! When trunk or HEAD moves, the difference between the old tip and the new is found once. It then carries every
//! branch's merge base and every file's revisions over, with no walk for each.

use std::rc::Rc;

use anyhow::Result;
use githook::{MAX_COMMITS, ObjectId, Revision};
use serde::{Deserialize, Serialize};

use super::{History, short};
use crate::base::disk;
use crate::store::room::{Hex, NotedFork};

/// Revisions are stored anew once their tip is this many commits away.
const MAX_DRIFT: usize = 200;

/// How the history of some commits of ours differs from that of an earlier tip.
#[derive(Serialize, Deserialize)]
pub(super) struct Drift {
    /// What only ours have, and what only the tip has, as sorted [`number`]s.
    ahead: Vec<u64>,
    behind: Vec<u64>,
    bases: Vec<Hex>,
}

/// Enough of an id to tell it from every other in one history.
fn number(id: ObjectId) -> u64 {
    id.as_bytes().first_chunk().map_or(0, |bytes| u64::from_be_bytes(*bytes))
}

fn has(numbers: &[u64], id: ObjectId) -> bool {
    numbers.binary_search(&number(id)).is_ok()
}

/// A path's revisions up to a tip, since a commit that the tip has.
#[derive(Serialize, Deserialize)]
struct Anchor {
    tip: Hex,
    revisions: Vec<(Hex, Option<Hex>)>,
}

impl History {
    /// `name` stands for the commits that `ours` gives. `None` if they are too far from `tip`, or unrelated to it.
    fn drift(
        &self,
        name: &str,
        ours: impl Fn() -> Result<Vec<ObjectId>>,
        tip: ObjectId,
    ) -> Result<Option<Rc<Drift>>> {
        let key = format!("drift {name} {}", short(tip));
        if let Some(known) = self.drifts.borrow().get(&key) {
            return Ok(known.clone());
        }
        let depth = disk::modified(&self.repo.checkout.common_dir.join("shallow"));
        let drift = self.room.memo(&format!("{key} {depth:?}"), || {
            let (repo, ours) = (&self.repo, ours()?);
            let mut reach = repo.reach(&ours)?;
            let [ahead, behind] = [repo.reach(&[tip])?.lacks(&ours)?, reach.lacks(&[tip])?].map(|commits| {
                let mut numbers: Vec<u64> = commits.into_iter().map(|(id, _)| number(id)).collect();
                numbers.sort_unstable();
                numbers
            });
            if ahead.len().max(behind.len()) >= MAX_COMMITS {
                return Ok(None);
            }
            let bases: Vec<Hex> = reach.fork(tip)?.bases.into_iter().map(Hex).collect();
            Ok((!bases.is_empty()).then_some(Drift { ahead, behind, bases }))
        })?;
        let drift = drift.map(Rc::new);
        self.drifts.borrow_mut().insert(key, drift.clone());
        Ok(drift)
    }

    /// The merge bases of `theirs` and some commits of ours, from the fork that the survey has stored for it.
    ///
    /// If we have none of the branch's own commits, we can share with it only what its fork has.
    pub(super) fn bases_by_fork(
        &self,
        name: &str,
        ours: impl Fn() -> Result<Vec<ObjectId>>,
        theirs: ObjectId,
    ) -> Result<Option<Vec<ObjectId>>> {
        let repo_id = self.repo_id.get_or_init(|| self.ids.of_repo(&self.repo.checkout));
        let mut forks = self.room.forks_at(repo_id, theirs)?;
        forks.retain(|(_, fork)| !fork.bases.is_empty());
        let mut on_lines = self.forks.borrow_mut();
        if let Some(line) = on_lines.get(&theirs).filter(|_| forks.is_empty()) {
            forks.push((*line, NotedFork { line: 0, bases: vec![Hex(theirs)], roots: Vec::new() }));
        }
        on_lines.extend(forks.iter().flat_map(|(line, fork)| fork.bases.iter().map(|base| (base.0, *line))));
        let plain = |ids: &[Hex]| Some(ids.iter().map(|id| id.0).collect());
        if let Some((_, fork)) = forks.iter().find(|(line, _)| short(*line) == name) {
            return Ok(plain(&fork.bases));
        }
        for (line, fork) in forks {
            let drift = self.drift(name, &ours, line)?;
            let Some(drift) = drift.filter(|it| !fork.roots.iter().any(|root| has(&it.ahead, root.0))) else {
                continue;
            };
            if !fork.bases.iter().any(|base| has(&drift.behind, base.0)) {
                return Ok(plain(&fork.bases));
            }
            // They left the line later than we did. Neither of those two commits moves with the line or with HEAD.
            if let ([Hex(we_left)], [Hex(they_left)]) = (&drift.bases[..], &fork.bases[..]) {
                return self.walked_bases(*we_left, &self.repo, *they_left).map(Some);
            }
        }
        Ok(None)
    }

    /// [`History::revisions`] up to a tip that moves, which `role` names.
    pub(super) fn revisions_of_moving_tip(
        &self,
        role: &str,
        since: Option<ObjectId>,
        tip: ObjectId,
        path: &str,
    ) -> Result<Vec<Revision>> {
        let (repo, start) = (&self.repo, since.map(short).unwrap_or_default());
        let key = format!("anchor {} {role} {start} {path}", env!("CARGO_PKG_VERSION"));
        if let Some(Anchor { tip: Hex(anchor), revisions }) = self.room.recall(&key)? {
            let known = revisions.into_iter().map(super::revision);
            if anchor == tip {
                return Ok(known.collect());
            }
            let drift = repo.has(anchor).then(|| self.drift(&short(tip), || Ok(vec![tip]), anchor));
            let is_near = |drift: &Rc<Drift>| drift.ahead.len() + drift.behind.len() <= MAX_DRIFT;
            if let Some(drift) = drift.transpose()?.flatten().filter(is_near) {
                let gained = self.walked_revisions(repo, Some(anchor), tip, path)?;
                return Ok(gained
                    .into_iter()
                    .chain(known.filter(|it| !has(&drift.behind, it.commit)))
                    .collect());
            }
        }
        if !since.map_or(Ok(true), |since| self.is_in(since, tip))? {
            return self.walked_revisions(repo, since, tip, path);
        }
        let revisions = repo.revisions(&repo.commits_between(since.as_slice(), tip)?, path)?;
        self.room.remember(&key, &Anchor { tip: Hex(tip), revisions: super::stored(&revisions) })?;
        Ok(revisions)
    }
}
