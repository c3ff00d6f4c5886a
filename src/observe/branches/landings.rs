//! Telling the changes of branches that have reached a line from those that have not.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use analysis::collision::forecast::contains;
use analysis::content::Version;
use anyhow::Result;
use githook::{Changed, Gained, ObjectId, Revision};

use super::routes::{Route, Target};
use super::work::{Change, Finding, Work};
use crate::store::room::{Basis, Hex};
use crate::workspace::Workspace;

/// The most files of one branch that are followed.
const MAX_FILES: usize = 5000;
/// The most commits of one branch that are searched for a change which it has undone.
const MAX_COMMITS: usize = 200;
/// The lines' versions of files are kept for the next branch, up to this many lines of them.
const MAX_LINES: usize = 3 << 20;

pub struct Landings<'a> {
    workspace: &'a Workspace,
    pub basis: &'a Basis,
    versions: HashMap<Option<ObjectId>, Rc<Version>>,
    kept_lines: usize,
}

impl<'a> Landings<'a> {
    pub fn new(workspace: &'a Workspace, basis: &'a Basis) -> Self {
        Self { workspace, basis, versions: HashMap::new(), kept_lines: 0 }
    }

    /// The work on each branch, from its route and what it changes.
    pub fn find(&mut self, mut branches: Vec<(Route, Vec<Changed>)>) -> Result<Vec<Finding>> {
        // Branches with one start ask about the same commits.
        branches.sort_by_key(|(route, _)| route.start);
        let (mut findings, mut gains) = (Vec::new(), (None, HashMap::new()));
        for (undone, (mut route, changes)) in self.undone(&branches)?.into_iter().zip(branches) {
            if gains.0.replace(route.start) != Some(route.start) {
                gains.1.clear();
            }
            let (mut open, mut landed, mut modes) = (Vec::new(), Vec::new(), Vec::new());
            for change in changes.into_iter().take(MAX_FILES).map(Change::new) {
                if change.old == change.new && change.from.is_none() {
                    modes.push(change.path);
                } else if let Some(target) = self.landed_in(&change, &route, &mut gains.1)? {
                    route.standing.is_unpushed |= matches!(target, Target::Local(_));
                    landed.extend(change.from.into_iter().chain([change.path]));
                } else {
                    open.push(change);
                }
            }
            let Route { surveyed, standing, start, targets } = route;
            let (tip, start) = (Hex(surveyed.branch.tip), Hex(start));
            let work = Some(Work { tip, start, targets, open, landed, modes, undone });
            findings.push(Finding { surveyed, standing, work });
        }
        self.follow_moves(&mut findings)?;
        Ok(findings)
    }

    fn undone(&self, branches: &[(Route, Vec<Changed>)]) -> Result<Vec<Vec<String>>> {
        let repo = &self.workspace.repo;
        let (mut owners, mut steps) = (Vec::new(), Vec::new());
        for (at, (route, _)) in branches.iter().enumerate() {
            let commits = repo.commits_between(&[route.start], route.surveyed.branch.tip).unwrap_or_default();
            for (commit, parents) in commits.iter().filter(|_| commits.len() > 1).take(MAX_COMMITS) {
                if let [parent] = parents[..] {
                    owners.push(at);
                    steps.push((Some(parent), *commit));
                }
            }
        }
        let mut touched = vec![BTreeSet::new(); branches.len()];
        for (owners, steps) in owners.chunks(MAX_COMMITS).zip(steps.chunks(MAX_COMMITS)) {
            for (at, changes) in owners.iter().zip(repo.paths_between(steps)?) {
                touched[*at].extend(changes.into_iter().take(MAX_FILES).map(|change| change.path));
            }
        }
        for (touched, (_, changes)) in touched.iter_mut().zip(branches) {
            for path in changes.iter().flat_map(|change| change.from.iter().chain([&change.path])) {
                touched.remove(path);
            }
        }
        Ok(touched.into_iter().map(Vec::from_iter).collect())
    }

    /// The first target with a version in its history that holds the change. Later versions need not, so work that
    /// was squashed or rebased in stays settled when its lines are changed again.
    fn landed_in(
        &mut self,
        change: &Change,
        route: &Route,
        gains: &mut HashMap<Target, Gained<'a>>,
    ) -> Result<Option<Target>> {
        for &target in &route.targets {
            let Some(tip) = target.tip(self.basis) else { continue };
            if tip == route.surveyed.branch.tip {
                return Ok(Some(target));
            }
            if !gains.contains_key(&target) {
                // What a local copy shares with its line has been searched there.
                let line =
                    if let Target::Local(at) = target { Target::Line(at).tip(self.basis) } else { None };
                let hidden = Vec::from_iter(line.into_iter().chain([route.start]));
                gains.insert(target, self.workspace.repo.gained(&hidden, tip)?);
            }
            if self.is_held(change, &gains[&target].revisions(&change.path), |_| Ok(true))? {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }

    /// Whether one of `revisions`, made by a commit that `counts`, holds the change.
    pub fn is_held(
        &mut self,
        change: &Change,
        revisions: &[Revision],
        counts: impl Fn(ObjectId) -> Result<bool>,
    ) -> Result<bool> {
        let (old, new) = (change.old.map(|id| id.0), change.new.map(|id| id.0));
        for revision in revisions.iter().filter(|revision| revision.blob == new) {
            if counts(revision.commit)? {
                return Ok(true);
            }
        }
        let mut others = revisions.iter().filter(|it| it.blob.is_some() && it.blob != new).peekable();
        if others.peek().is_none() || old.is_none() || new.is_none() {
            return Ok(false);
        }
        let (base, theirs) = (self.version(old)?, self.version(new)?);
        // A version that lacks a line which the change brings needs no merge to be ruled out.
        let had: HashSet<u64> = base.lines().iter().copied().collect();
        let brought: Vec<u64> = theirs.lines().iter().copied().filter(|line| !had.contains(line)).collect();
        for revision in others.rev() {
            let version = self.version(revision.blob)?;
            if brought.iter().take(32).all(|line| version.lines().contains(line))
                && contains(&version, &base, &theirs)
                && counts(revision.commit)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn version(&mut self, blob: Option<ObjectId>) -> Result<Rc<Version>> {
        if let Some(version) = self.versions.get(&blob) {
            return Ok(version.clone());
        }
        if self.kept_lines > MAX_LINES {
            (self.versions, self.kept_lines) = Default::default();
        }
        let version = Rc::new(self.workspace.repo.past_blob(blob)?.version());
        self.kept_lines += version.lines().len() + 16;
        self.versions.insert(blob, version.clone());
        Ok(version)
    }

    /// Notes where trunk has moved the files that the branches changed, unless that is noted already.
    pub fn follow_moves(&self, findings: &mut [Finding]) -> Result<()> {
        let Workspace { repo, history, .. } = self.workspace;
        let mut lost = Vec::new();
        for Finding { standing, work, .. } in findings {
            let Some(Work { start, targets, open, .. }) = work else { continue };
            let Some(trunk) = targets.first().and_then(|target| target.tip(self.basis)) else { continue };
            standing.has_lost_files = open.iter().any(|change| change.is_lost);
            for change in open.iter_mut().filter(|change| change.old.is_some() && !change.is_lost) {
                if repo.blob_id(Some(trunk), change.old_path())?.is_none() {
                    (change.is_lost, standing.has_lost_files) = (true, true);
                    lost.push(((start.0, trunk), change));
                }
            }
        }
        history.expect_renames(lost.iter().map(|(span, _)| *span))?;
        for same in lost.chunk_by_mut(|one, other| one.0 == other.0) {
            let (start, trunk) = same[0].0;
            let renames: HashMap<String, String> = history.renames(repo, start, trunk)?.into_iter().collect();
            same.iter_mut().for_each(|(_, it)| it.on_trunk = renames.get(it.old_path()).cloned());
        }
        Ok(())
    }
}
