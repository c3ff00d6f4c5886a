//! Where branches left the lines and where they are bound, from one walk of each line.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use githook::{Branch, ObjectId, Reach, Role};
use serde::{Deserialize, Serialize};

use crate::store::room::{Basis, Hex, NotedFork, Standing, Surveyed};
use crate::workspace::Workspace;
use crate::workspace::lines::Line;

/// A line, by its place in the basis, or the local copy of one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Line(usize),
    /// Work that was squashed into it is settled, though it has not been pushed.
    Local(usize),
}

impl Target {
    pub fn tip(self, basis: &Basis) -> Option<ObjectId> {
        match self {
            Self::Line(at) => Some(basis.tips.get(at)?.line.0),
            Self::Local(at) => Some(basis.tips.get(at)?.local?.0),
        }
    }
}

pub struct Route {
    pub surveyed: Surveyed,
    pub standing: Standing,
    /// The commit that the branch's work begins at.
    pub start: ObjectId,
    /// Its trunk comes first, and local copies last.
    pub targets: Vec<Target>,
}

impl Route {
    pub fn span(&self) -> (Option<ObjectId>, ObjectId) {
        (Some(self.start), self.surveyed.branch.tip)
    }
}

pub struct Routes<'a> {
    workspace: &'a Workspace,
    lines: &'a [Line],
    basis: &'a Basis,
    walks: HashMap<usize, Reach<'a>>,
}

impl<'a> Routes<'a> {
    pub fn new(workspace: &'a Workspace, lines: &'a [Line], basis: &'a Basis) -> Self {
        Self { workspace, lines, basis, walks: HashMap::new() }
    }

    fn walk(&mut self, line: usize) -> Result<&mut Reach<'a>> {
        Ok(match self.walks.entry(line) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.workspace.repo.reach(&[self.basis.tips[line].line.0])?),
        })
    }

    /// Says which tips will be asked about.
    pub fn expect(&mut self, tips: &[ObjectId]) -> Result<()> {
        if !tips.is_empty() {
            self.walk(0)?.expect(tips);
        }
        Ok(())
    }

    pub fn fork(&mut self, line: usize, tip: ObjectId) -> Result<NotedFork> {
        let fork = self.walk(line)?.fork(tip)?;
        let hex = |ids: Vec<ObjectId>| ids.into_iter().map(Hex).collect();
        Ok(NotedFork { line, bases: hex(fork.bases), roots: hex(fork.roots) })
    }

    fn place_of(&self, line: &Line) -> usize {
        self.lines.iter().position(|known| known.branch.name == line.branch.name).unwrap_or(0)
    }

    /// Where another line left the first one. Any other branch has no such fork.
    pub fn of_line(&mut self, branch: &Branch) -> Result<Vec<NotedFork>> {
        let is_it = |line: &Line| line.branch == *branch && line.role != Role::Pages;
        self.lines.iter().skip(1).any(is_it).then(|| self.fork(0, branch.tip)).into_iter().collect()
    }

    pub fn of(&mut self, surveyed: &Surveyed) -> Result<Route> {
        let (Workspace { repo, lines, .. }, branch, all) = (self.workspace, &surveyed.branch, self.lines);
        let mut forks = Vec::new();
        let mut fork_from = |line: Option<&Line>| {
            let fork = self.fork(line.map_or(0, |line| self.place_of(line)), branch.tip)?;
            let base = fork.bases.first().map(|base| base.0);
            forks.push(fork);
            Ok(base)
        };
        let left = lines.departure_from(all, Some(branch.short()), |line| fork_from(Some(line)))?;
        let fork = if left.lines.is_empty() { fork_from(None)? } else { left.fork };
        // A fix that was picked for a release has yet to reach the line that it is meant for.
        let bound_for = (0..).zip(left.lines).filter(|(at, line)| *at == 0 || line.role.flows_to_main());
        let bound_for: Vec<&Line> = bound_for.map(|(_, line)| line).collect();
        let trunk = bound_for.first().map_or(0, |line| self.place_of(line));
        let others = bound_for.iter().skip(1).map(|line| Target::Line(self.place_of(line)));
        let copies = bound_for.iter().filter(|line| line.branch.short() != branch.short());
        let copies = copies.map(|line| Target::Local(self.place_of(line)));
        let targets = [Target::Line(trunk)].into_iter().chain(others).chain(copies).collect();
        forks.sort_by_key(|fork| fork.line != trunk);
        // Without a fork, a branch is unrelated and will never be merged, unless a shallow clone hides the fork.
        let is_hidden = fork.is_none() && repo.checkout.is_shallow();
        let start = fork.unwrap_or(if is_hidden { self.basis.tips[trunk].line.0 } else { branch.tip });
        let is_loose = is_hidden || all.iter().any(|line| line.branch.short() == branch.short());
        let standing = Standing { forks, is_followed: true, is_loose, ..Standing::default() };
        Ok(Route { surveyed: surveyed.clone(), standing, start, targets })
    }
}
