//! How commits relate: merge bases, and what one side has that another lacks.
//!
//! Dates only choose the order of a walk. No answer depends on them, since clocks are often wrong.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::rc::Rc;

use gix::ObjectId;
use gix::hashtable::{HashMap, HashSet};

use super::source::Node;
use crate::{Repo, Result};

/// A list of commits holds this many of the newest at most.
pub const MAX_COMMITS: usize = 2000;

/// Where a tip left the history of some other commits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fork {
    /// The merge bases, newest first.
    pub bases: Vec<ObjectId>,
    /// The first commits of its own. A history that has none of these has none of its own commits.
    pub roots: Vec<ObjectId>,
}

/// Gives the newest commit first, and of two with one date the one that came first.
#[derive(Default)]
struct Queue {
    heap: BinaryHeap<Queued>,
    count: usize,
}

struct Queued((i64, Reverse<usize>), Rc<Node>);

impl Ord for Queued {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl PartialOrd for Queued {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Queued {}

impl Queue {
    fn push(&mut self, node: Rc<Node>) {
        self.count += 1;
        self.heap.push(Queued((node.time, Reverse(self.count)), node));
    }

    fn pop(&mut self) -> Option<Rc<Node>> {
        self.heap.pop().map(|queued| queued.1)
    }
}

/// The history of some commits, which is walked once and only as far back as the questions need.
pub struct Reach<'a> {
    repo: &'a Repo,
    /// Another clone, for the commits that `repo` lacks.
    other: Option<&'a Repo>,
    tips: Vec<ObjectId>,
    /// The commits that are known to be in it. Those whose parents have been followed have their node.
    inside: HashMap<ObjectId, Option<Rc<Node>>>,
    /// The rest of `inside`.
    frontier: Queue,
    /// Commits that descend from the whole frontier. They go on doing so as it moves back.
    above_frontier: HashSet<ObjectId>,
}

impl<'a> Reach<'a> {
    fn new(repo: &'a Repo, other: Option<&'a Repo>, tips: &[ObjectId]) -> Result<Self> {
        let (inside, frontier, above_frontier) = Default::default();
        let mut reach = Self { repo, other, tips: tips.to_vec(), inside, frontier, above_frontier };
        tips.iter().try_for_each(|tip| reach.take_in(*tip))?;
        Ok(reach)
    }

    fn node(&self, id: ObjectId) -> Result<Option<Rc<Node>>> {
        let ours = self.repo.node(id)?;
        // The other clone may go on where a shallow one ends.
        match self.other.filter(|_| ours.as_ref().is_none_or(|node| node.parents.is_empty())) {
            Some(other) => Ok(other.node(id)?.or(ours)),
            None => Ok(ours),
        }
    }

    fn has_seen(&self, id: &ObjectId) -> bool {
        self.inside.contains_key(id)
    }

    fn take_in(&mut self, id: ObjectId) -> Result<()> {
        if !self.has_seen(&id)
            && let Some(node) = self.node(id)?
        {
            self.inside.insert(id, None);
            self.frontier.push(node);
        }
        Ok(())
    }

    /// Follows the parents of the newest commit of the frontier.
    fn step(&mut self) -> Result<()> {
        let Some(node) = self.frontier.pop() else { return Ok(()) };
        node.parents.iter().try_for_each(|parent| self.take_in(*parent))?;
        self.inside.insert(node.id, Some(node));
        Ok(())
    }

    /// Whether `root` descends from the whole frontier, which proves that no further step can come upon it.
    fn is_above_frontier(&mut self, root: &Node) -> bool {
        let mut pending: Vec<_> = root.parents.iter().map(|parent| (*parent, root.id)).collect();
        let (mut children, mut unmet) = (HashMap::<ObjectId, ObjectId>::default(), self.frontier.heap.len());
        while let Some((id, child)) = pending.pop().filter(|_| unmet > 0) {
            if children.contains_key(&id) {
                continue;
            }
            children.insert(id, child);
            if self.above_frontier.contains(&id) {
                self.above_frontier
                    .extend(std::iter::successors(Some(child), |id| children.get(id).copied()));
                return true;
            }
            match self.inside.get(&id) {
                Some(Some(node)) => pending.extend(node.parents.iter().map(|parent| (*parent, id))),
                Some(None) => unmet -= 1,
                None => (),
            }
        }
        if let ([parent], 0) = (&root.parents[..], unmet) {
            self.above_frontier.insert(*parent);
        }
        unmet == 0
    }

    /// The commits of `tips` that are not in this history, newest first, and no more than `limit` of them.
    fn outside(&mut self, tips: &[ObjectId], limit: usize) -> Result<Vec<Rc<Node>>> {
        let (mut own, mut queue, mut seen) = (Vec::new(), Queue::default(), HashSet::<ObjectId>::default());
        let mut next = tips.to_vec();
        while own.len() < limit {
            for id in next.drain(..).filter(|id| !self.has_seen(id) && seen.insert(*id)) {
                self.node(id)?.into_iter().for_each(|node| queue.push(node));
            }
            let Some(node) = queue.pop() else { break };
            while self.frontier.heap.peek().is_some_and(|newest| newest.1.time >= node.time)
                && !self.has_seen(&node.id)
            {
                self.step()?;
            }
            if !self.has_seen(&node.id) {
                next.extend(&node.parents);
                own.push(node);
            }
        }
        if own.len() == limit {
            own.retain(|node| !self.has_seen(&node.id));
            return if own.len() == limit { Ok(own) } else { self.first_outside(tips, limit) };
        }
        // A commit with a wrong date may still lead from the frontier to some of them.
        let mut steps = 1;
        loop {
            own.retain(|node| !self.has_seen(&node.id));
            if roots(&own).all(|root| self.is_above_frontier(root)) {
                return Ok(own);
            }
            (0..steps).try_for_each(|_| self.step())?;
            steps *= 2;
        }
    }

    /// For when wrong dates have misled a walk that had a limit.
    fn first_outside(&mut self, tips: &[ObjectId], limit: usize) -> Result<Vec<Rc<Node>>> {
        Ok(self.outside(tips, usize::MAX)?.into_iter().take(limit).collect())
    }

    /// The newest commits of `tips` that are not in this history, newest first, each with its parents.
    pub fn lacks(&mut self, tips: &[ObjectId]) -> Result<Vec<(ObjectId, Vec<ObjectId>)>> {
        Ok(self.outside(tips, MAX_COMMITS)?.iter().map(|node| (node.id, node.parents.clone())).collect())
    }

    /// The ids of the commits of `tip` that are not in this history, newest first, up to `limit` of them.
    pub(super) fn ids_outside(&mut self, tip: ObjectId, limit: usize) -> Result<Vec<ObjectId>> {
        Ok(self.outside(&[tip], limit)?.iter().map(|node| node.id).collect())
    }

    pub fn contains(&mut self, commit: ObjectId) -> Result<bool> {
        self.outside(&[commit], usize::MAX)?;
        Ok(self.has_seen(&commit))
    }

    /// Says which tips will be asked about, for where reading their commits together is cheaper.
    pub fn expect(&self, tips: &[ObjectId]) {
        self.repo.read_ahead(tips, &self.tips);
    }

    pub fn fork(&mut self, tip: ObjectId) -> Result<Fork> {
        let own = self.outside(&[tip], usize::MAX)?;
        let parents = own.iter().flat_map(|node| &node.parents).chain([&tip]);
        let (mut met, mut seen) = (Vec::new(), HashSet::<ObjectId>::default());
        for id in parents.filter(|id| self.has_seen(id) && seen.insert(**id)) {
            met.extend(self.node(*id)?);
        }
        if met.len() > 1 {
            let parents: Vec<ObjectId> = met.iter().flat_map(|node| node.parents.iter().copied()).collect();
            let (mut before, ids) = (Self::new(self.repo, self.other, &parents)?, Vec::from_iter(seen));
            before.outside(&ids, usize::MAX)?;
            met.retain(|node| !before.has_seen(&node.id));
            met.sort_by_key(|node| Reverse(node.time));
        }
        let bases = met.iter().map(|node| node.id).collect();
        Ok(Fork { bases, roots: roots(&own).map(|node| node.id).collect() })
    }
}

/// Those of `commits` that have no parent among them.
fn roots(commits: &[Rc<Node>]) -> impl Iterator<Item = &Node> {
    let ids: HashSet<ObjectId> = commits.iter().map(|node| node.id).collect();
    commits.iter().map(Rc::as_ref).filter(move |node| !node.parents.iter().any(|parent| ids.contains(parent)))
}

impl Repo {
    /// The history of `tips`. Those that this clone lacks add nothing to it.
    pub fn reach(&self, tips: &[ObjectId]) -> Result<Reach<'_>> {
        self.begin_walk();
        Reach::new(self, None, tips)
    }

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
        let other = Some(their_repo).filter(|other| !std::ptr::eq(self, *other));
        other.into_iter().chain([self]).for_each(Repo::begin_walk);
        Ok(Reach::new(self, other, ours)?.fork(theirs)?.bases)
    }

    /// Where each of `tips` left `trunk`, in one walk of the history.
    pub fn fork_points(&self, trunk: ObjectId, tips: &[ObjectId]) -> Vec<Option<ObjectId>> {
        let mut reach = if tips.is_empty() { None } else { self.reach(&[trunk]).ok() };
        reach.iter().for_each(|reach| reach.expect(tips));
        tips.iter().map(|tip| reach.as_mut()?.fork(*tip).ok()?.bases.first().copied()).collect()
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
        let mut reach = self.reach(hidden)?;
        self.node(tip)?.ok_or_else(|| self.fault(format!("the commit {tip} is missing")))?;
        reach.lacks(&[tip])
    }

    /// Which of `commits` each of `tips` has, leaving out those that `hidden` have.
    pub(crate) fn held_by(
        &self,
        tips: &[ObjectId],
        commits: &[ObjectId],
        hidden: &[ObjectId],
    ) -> Result<Vec<Vec<ObjectId>>> {
        let mut reach = self.reach(hidden)?;
        reach.expect(tips);
        let held = |tip: &ObjectId| {
            Ok(reach.ids_outside(*tip, usize::MAX)?.into_iter().filter(|id| commits.contains(id)).collect())
        };
        tips.iter().map(held).collect()
    }
}
