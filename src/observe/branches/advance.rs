//! Carrying what is known of the branches over to the lines' new tips, by looking only at what the lines gained.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use githook::{Branch, Gained, Likeness, ObjectId, Repo, Role};

use super::landings::Landings;
use super::routes::Target;
use super::work::{self, Change, Finding, Work};
use crate::store::room::{Basis, Standing, Surveyed};
use crate::workspace::Workspace;
use crate::workspace::lines::Line;

/// With more new files on trunk, git is asked at once whether one of them is a lost file.
const MAX_CANDIDATES: usize = 64;

pub type Standings = HashMap<String, (ObjectId, Standing)>;

/// What the targets have gained since the last survey.
struct Moves<'a> {
    gains: HashMap<Target, Gain<'a>>,
    /// A local copy of a line has given up commits.
    has_lost_commits: bool,
}

struct Gain<'a> {
    commits: Gained<'a>,
    paths: BTreeSet<String>,
}

/// Moves the stored basis to that of `landings`, and gives the standings that hold for it.
pub fn to(workspace: &Workspace, lines: &[Line], landings: &mut Landings<'_>) -> Result<Standings> {
    let (Workspace { repo, room, .. }, repo_id, basis) = (workspace, workspace.repo_id(), landings.basis);
    let (before, mut standings) = (room.basis(&repo_id)?, room.standings(&repo_id)?);
    if before.as_ref() == Some(basis) {
        return Ok(standings);
    }
    let Some(moves) = before.map_or(Ok(None), |before| Moves::between(repo, lines, &before, basis))? else {
        room.write(|| room.forget_forks(&repo_id).and_then(|()| room.set_basis(&repo_id, basis)))?;
        return Ok(Standings::new());
    };
    let mut touched: HashMap<String, Surveyed> = HashMap::new();
    for path in moves.gains.values().flat_map(|gain| &gain.paths) {
        let found = room.branches_in(&repo_id, path, i64::MIN)?;
        touched.extend(found.into_iter().map(|it| (it.branch.name.clone(), it)));
    }
    let (mut outdated, mut findings, mut before) = (Vec::new(), Vec::new(), Vec::new());
    let mut likenesses = HashMap::new();
    for (name, (tip, standing)) in &standings {
        let branch = || Branch { name: name.clone(), tip: *tip };
        if moves.outdate(standing) {
            outdated.push(branch());
        } else if touched.contains_key(name) || standing.has_lost_files {
            let known = room.recall::<Work>(&Work::key(&repo_id, name))?.filter(|work| work.tip.0 == *tip);
            let Some((known, surveyed)) = known.zip(room.branch(&repo_id, name)?) else {
                outdated.push(branch());
                continue;
            };
            let (mut work, mut standing) = (known.clone(), standing.clone());
            moves.settle(repo, landings, &mut work, &mut standing)?;
            moves.doubt_names(repo, basis, &mut work, &mut likenesses)?;
            findings.push(Finding { surveyed, standing, work: Some(work) });
            before.push(known);
        }
    }
    landings.follow_moves(&mut findings)?;
    let changed = findings.into_iter().zip(before).filter(|(now, before)| now.work.as_ref() != Some(before));
    let changed: Vec<Finding> = changed.map(|(finding, _)| finding).collect();
    room.write(|| {
        outdated.iter().try_for_each(|branch| room.forget_standing(&repo_id, branch))?;
        work::save(workspace, &changed, |_| true)?;
        room.set_basis(&repo_id, basis)
    })?;
    outdated.iter().for_each(|branch| drop(standings.remove(&branch.name)));
    Ok(standings)
}

impl<'a> Moves<'a> {
    /// `None` unless the lines are the same ones, and each has only gone forward.
    fn between(repo: &'a Repo, lines: &[Line], before: &Basis, now: &Basis) -> Result<Option<Self>> {
        if before.shape != now.shape {
            return Ok(None);
        }
        let mut moves = Self { gains: HashMap::new(), has_lost_commits: false };
        for (at, (old, new)) in before.tips.iter().zip(&now.tips).enumerate() {
            // Only its own copies are compared with a published site, and those are loose.
            if old == new || lines.get(at).is_some_and(|line| line.role == Role::Pages) {
                continue;
            }
            let (line, [old_local, local]) = (new.line.0, [old.local, new.local].map(|it| it.map(|id| id.0)));
            if old.line != new.line {
                if !repo.reach(&[line])?.contains(old.line.0)? {
                    return Ok(None);
                }
                moves.add(Target::Line(at), repo.gained(&[old.line.0], line)?);
            }
            if let Some(local) = local.filter(|_| local != old_local) {
                let hidden = Vec::from_iter(old_local.into_iter().chain([line]));
                moves.add(Target::Local(at), repo.gained(&hidden, local)?);
            }
            if let Some(old_local) = old_local.filter(|_| local != old_local) {
                let kept = Vec::from_iter(local.into_iter().chain([line]));
                moves.has_lost_commits |= !repo.reach(&kept)?.contains(old_local)?;
            }
        }
        let is_whole = moves.gains.values().all(|gain| !gain.commits.is_cut_short());
        Ok(is_whole.then_some(moves))
    }

    fn add(&mut self, target: Target, commits: Gained<'a>) {
        self.gains.insert(target, Gain { paths: commits.paths().into_iter().collect(), commits });
    }

    /// Whether the branch has to be surveyed anew, as when a line has taken in commits of it.
    fn outdate(&self, standing: &Standing) -> bool {
        let is_taken_in = standing.forks.iter().any(|fork| {
            let gain = self.gains.get(&Target::Line(fork.line));
            gain.is_some_and(|gain| fork.roots.iter().any(|root| gain.commits.contains(&root.0)))
        });
        is_taken_in || standing.is_loose || (standing.is_unpushed && self.has_lost_commits)
    }

    /// Notes the changes that the new commits hold.
    fn settle(
        &self,
        repo: &Repo,
        landings: &mut Landings<'_>,
        work: &mut Work,
        standing: &mut Standing,
    ) -> Result<()> {
        // One line may gain from another what the branch started from.
        let start = work.start.0;
        let is_later = |commit| Ok(!repo.reach(&[start])?.contains(commit)?);
        for (target, gain) in work.targets.iter().filter_map(|it| Some((it, self.gains.get(it)?))) {
            for change in std::mem::take(&mut work.open) {
                if landings.is_held(&change, &gain.commits.revisions(&change.path), is_later)? {
                    standing.is_unpushed |= matches!(target, Target::Local(_));
                    work.landed.extend(change.from.into_iter().chain([change.path]));
                } else {
                    work.open.push(change);
                }
            }
        }
        Ok(())
    }

    /// Forgets where trunk has a lost file, if the new commits may have changed that.
    fn doubt_names(
        &self,
        repo: &Repo,
        basis: &Basis,
        work: &mut Work,
        likenesses: &mut HashMap<ObjectId, Likeness>,
    ) -> Result<()> {
        let Some((trunk, gain)) = work.targets.first().and_then(|it| it.tip(basis).zip(self.gains.get(it)))
        else {
            return Ok(());
        };
        let lost: Vec<&mut Change> = work.open.iter_mut().filter(|change| change.is_lost).collect();
        // A file can only have moved to a path that is new since the branch began.
        let mut candidates = Vec::new();
        for path in gain.paths.iter().filter(|_| !lost.is_empty()) {
            if repo.blob_id(Some(work.start.0), path)?.is_none() {
                candidates.extend(repo.blob_id(Some(trunk), path)?.map(|blob| (path, blob)));
            }
        }
        for change in lost {
            let is_gone = |path: &String| repo.blob_id(Some(trunk), path).is_ok_and(|blob| blob.is_none());
            let mut is_in_doubt = candidates.len() > MAX_CANDIDATES
                || gain.paths.contains(change.old_path())
                || change.on_trunk.as_ref().is_some_and(is_gone);
            if let Some(old) = change.old.filter(|_| !is_in_doubt && !candidates.is_empty()) {
                let old = repo.likeness(old.0)?;
                for (_, blob) in candidates.iter().filter(|(path, _)| Some(*path) != change.on_trunk.as_ref())
                {
                    if !likenesses.contains_key(blob) {
                        likenesses.insert(*blob, repo.likeness(*blob)?);
                    }
                    is_in_doubt |= old.may_pair_with(&likenesses[blob]);
                }
            }
            if is_in_doubt {
                (change.is_lost, change.on_trunk) = (false, None);
            }
        }
        Ok(())
    }
}
