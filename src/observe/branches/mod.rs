//! Surveying a repository's branches, so that a hook need only look at those that changed its one file.
//!
//! A branch is looked at once for each of its tips. After that, only what the lines gain is held against it.

mod advance;
mod landings;
mod routes;
mod tickets;
mod versions;
mod work;

use std::collections::{HashMap, HashSet};

use analysis::time::{DAY, HOUR};
use anyhow::Result;
use githook::{Branch, Changed, RefsStamp, Role};

use self::landings::Landings;
use self::routes::{Route, Routes};
pub use self::tickets::references;
use self::work::Finding;
use crate::base::{disk, faults, ids};
use crate::store::room::{Basis, Hex, LineTips, Standing, Survey, Surveyed};
use crate::workspace::Workspace;
use crate::workspace::lines::Line;

/// The branches that are looked at between two saves.
const BATCH: usize = 128;
/// The most changes that wait in memory while the branches in our own files go first.
const MAX_WAITING: usize = 100_000;

pub fn survey(workspace: &Workspace) -> Result<()> {
    let Workspace { repo, room, settings, .. } = workspace;
    let (repo_id, common_dir) = (workspace.repo_id(), &repo.checkout.common_dir);
    let _alone = workspace.home.lock(&format!("{repo_id}-branches"))?;
    let horizon = room.kept_since(settings)?;
    let inputs = inputs(workspace, horizon);
    let last = room.survey(&repo_id)?;
    if last.as_ref().is_some_and(|last| last.against == inputs && last.stamp.is_current(common_dir)) {
        return Ok(());
    }
    if last.is_none() {
        // It is by this that the rows of a deleted clone are found, even if its first survey never ends.
        room.set_survey(&repo_id, &Survey::default())?;
    }
    let stamp = RefsStamp::take(common_dir);
    let is_settled = stamp.is_settled();
    let branches = repo.branches()?;
    let known = room.branches(&repo_id)?.into_iter().map(|it| (it.branch.name.clone(), it)).collect();
    let lines = workspace.lines.survey(&branches, &known)?;
    repo.take_damage().into_iter().for_each(faults::fault);
    if let Some(basis) = basis(workspace, &lines, &branches)? {
        bring_up_to_date(workspace, (&lines, &basis), &branches, known, horizon)?;
    }
    tickets::index(workspace)?;
    // Without any line HEAD stands in for trunk, and it can move with no branch moving.
    let against = if is_settled && !lines.is_empty() { inputs } else { String::new() };
    room.set_survey(&repo_id, &Survey { stamp, against, lines: lines.iter().map(Line::noted).collect() })
}

/// Stands for all that a survey depends on besides the branches.
fn inputs(Workspace { repo, settings, .. }: &Workspace, horizon: i64) -> String {
    let files = ["config", "shallow"].map(|name| disk::modified(&repo.checkout.common_dir.join(name)));
    let version = env!("CARGO_PKG_VERSION");
    ids::derived(&[&format!("{version} {:?} {files:?} {}", settings.trunk, horizon / HOUR)])
}

/// `None` before the first commit.
fn basis(workspace: &Workspace, lines: &[Line], branches: &[Branch]) -> Result<Option<Basis>> {
    let local = branches.iter().filter(|branch| !branch.is_remote());
    let local: HashMap<&str, Hex> = local.map(|branch| (branch.short(), Hex(branch.tip))).collect();
    let tips_of =
        |line: &Line| LineTips { line: Hex(line.branch.tip), local: local.get(line.branch.short()).copied() };
    let mut tips: Vec<LineTips> = lines.iter().map(tips_of).collect();
    if lines.is_empty() {
        tips.extend(workspace.head_now()?.commit.map(|head| LineTips { line: Hex(head), local: None }));
    }
    let parted = |line: &Line| (line.role == Role::Release).then_some(line.parted);
    let named: Vec<_> = lines.iter().map(|line| (&line.branch.name, line.role, parted(line))).collect();
    let depth = disk::modified(&workspace.repo.checkout.common_dir.join("shallow"));
    let (version, days) = (env!("CARGO_PKG_VERSION"), workspace.settings.memory() / DAY);
    let shape = ids::derived(&[&format!("{version} {named:?} {depth:?} {days}")]);
    Ok((!tips.is_empty()).then_some(Basis { shape, tips }))
}

fn bring_up_to_date(
    workspace: &Workspace,
    (lines, basis): (&[Line], &Basis),
    branches: &[Branch],
    mut known: HashMap<String, Surveyed>,
    horizon: i64,
) -> Result<()> {
    let (Workspace { repo, room, .. }, repo_id) = (workspace, workspace.repo_id());
    let mut landings = Landings::new(workspace, basis);
    let mut standings = advance::to(workspace, lines, &mut landings)?;
    let listed: HashSet<String> = known.keys().cloned().collect();
    let (mut due, mut idle, mut outdated) = (Vec::new(), Vec::new(), Vec::new());
    for branch in branches {
        let unmoved = known.remove(&branch.name).filter(|known| known.branch == *branch);
        let ts = unmoved.as_ref().map_or_else(|| repo.commit(branch.tip).map_or(0, |it| it.ts), |it| it.ts);
        let is_followed = ts >= horizon && lines.iter().all(|line| line.branch.name != branch.name);
        if let Some((tip, standing)) = standings.remove(&branch.name) {
            if unmoved.is_some() && tip == branch.tip && standing.is_followed == is_followed {
                continue;
            }
            outdated.push(Branch { name: branch.name.clone(), tip });
        }
        if is_followed { &mut due } else { &mut idle }.push(Surveyed { branch: branch.clone(), ts });
    }
    outdated.extend(standings.into_iter().map(|(name, (tip, _))| Branch { name, tip }));
    if !(outdated.is_empty() && known.is_empty()) {
        room.write(|| {
            outdated.iter().try_for_each(|branch| room.forget_standing(&repo_id, branch))?;
            let mut pruned = known.values().map(|gone| &gone.branch).filter(|gone| gone.is_remote());
            pruned.try_for_each(|branch| room.note_pruned(&repo_id, branch))?;
            room.forget_branches(&repo_id, &Vec::from_iter(known.keys()))
        })?;
    }

    let mut routes = Routes::new(workspace, lines, basis);
    let save = |findings: Vec<Finding>| work::save(workspace, &findings, |name| listed.contains(name));
    let ours = if due.len() > BATCH { our_files(workspace, &mut routes)? } else { HashSet::new() };
    due.sort_by_key(|found| std::cmp::Reverse(found.ts));
    routes.expect(&Vec::from_iter(due.iter().map(|found| found.branch.tip)))?;
    let mut waiting: Vec<(Route, Vec<Changed>)> = Vec::new();
    for batch in due.chunks(BATCH) {
        let found: Vec<Route> = batch.iter().map(|found| routes.of(found)).collect::<Result<_>>()?;
        let changes = repo.changes_between(&Vec::from_iter(found.iter().map(Route::span)))?;
        let may_wait =
            !ours.is_empty() && waiting.iter().map(|(_, it)| it.len()).sum::<usize>() < MAX_WAITING;
        let is_ours = |change: &Changed| change.from.iter().chain([&change.path]).any(|it| ours.contains(it));
        let (later, now): (Vec<_>, Vec<_>) =
            found.into_iter().zip(changes).partition(|(_, changes)| may_wait && !changes.iter().any(is_ours));
        save(landings.find(now)?)?;
        waiting.extend(later);
    }
    while !waiting.is_empty() {
        save(landings.find(waiting.drain(..BATCH.min(waiting.len())).collect())?)?;
    }
    let at_rest = |surveyed: Surveyed| {
        let forks = if surveyed.ts >= horizon { routes.of_line(&surveyed.branch)? } else { Vec::new() };
        Ok(Finding { surveyed, standing: Standing { forks, ..Standing::default() }, work: None })
    };
    save(idle.into_iter().map(at_rest).collect::<Result<_>>()?)
}

/// What this checkout has changed since it left the first line, committed or not.
fn our_files(workspace: &Workspace, routes: &mut Routes<'_>) -> Result<HashSet<String>> {
    let dirty = workspace.room.dirty_snapshots(&workspace.id)?.into_iter().map(|(path, ..)| path);
    let mut files: HashSet<String> = dirty.collect();
    if let Some(head) = workspace.head.commit
        && let Some(Hex(fork)) = routes.fork(0, head)?.bases.first()
    {
        let committed = workspace.repo.paths_between(&[(Some(*fork), head)])?;
        files.extend(committed.into_iter().flatten().map(|change| change.path));
    }
    Ok(files)
}
