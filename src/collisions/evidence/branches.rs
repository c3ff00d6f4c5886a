//! Holders on trunk and on unmerged branches, local or fetched.

use std::collections::{BTreeSet, HashMap, HashSet};

use analysis::collision::{Holder, Place, Source, Verdict, duplicates};
use analysis::content::Content;
use anyhow::Result;
use githook::{Branch, ObjectId};

use super::Pending;
use super::authors::Authorship;
use super::ours::OurSide;
use super::resting::RestingMerges;
use super::theirs::{Found, TheirSide};
use crate::base::faults;
use crate::store::room::quiet_path;
use crate::workspace::Workspace;

/// A hook that has found this many branches in conflict with its edit has enough to say.
const MAX_CONFLICTS: usize = 12;

pub fn gather(ours: &OurSide<'_>, only: Option<&BTreeSet<ObjectId>>, found: &mut Found) -> Result<()> {
    let workspace = ours.workspace;
    let trunk = workspace.lines.trunk()?;
    if let Some(trunk) = trunk.filter(|trunk| Some(trunk.tip) != workspace.head.commit) {
        add(trunk, examine(ours, trunk, Role::Trunk, found), found);
    }
    let Candidates { mut branches, listed, moved } = candidates(ours)?;
    branches.retain(|branch| {
        Some(branch.tip) != workspace.head.commit && trunk.is_none_or(|trunk| trunk.name != branch.name)
    });
    let is_wanted =
        |branch: &&Branch| only.is_none_or(|tips| tips.contains(&branch.tip) || moved.contains(&branch.tip));
    // One merge of another file costs less than to keep it.
    let mut resting = if branches.is_empty() || only.is_some() { None } else { RestingMerges::open(ours)? };
    let mut namesakes = HashMap::<&str, Vec<ObjectId>>::new();
    branches.iter().for_each(|branch| namesakes.entry(branch.short()).or_default().push(branch.tip));
    let already = found.holders.len();
    let mut visit = |branch: &Branch| {
        ours.query.in_time()?;
        let is_new = |holder: &&Holder| {
            holder.clash.attempt.is_some() || matches!(ours.query.pending, Pending::Nothing)
        };
        let conflicts = found.holders[already..].iter().filter(|holder| holder.verdict == Verdict::Conflict);
        let has_enough = ours.query.deadline.is_some() && conflicts.filter(is_new).count() >= MAX_CONFLICTS;
        if has_enough || is_superseded(ours, branch, &namesakes[branch.short()], found)? {
            return Ok(());
        }
        let is_listed = listed.contains(&branch.tip);
        let mut holder = || {
            if !is_to_merge(ours, branch)? {
                return Ok(None);
            }
            match resting.as_mut().map_or(Ok(None), |resting| resting.holder(branch, is_listed, found))? {
                Some(holder) => Ok(holder.filter(|holder| counts(ours, holder))),
                None => examine(ours, branch, if is_listed { Role::Listed } else { Role::Other }, found),
            }
        };
        add(branch, holder(), found);
        Ok(())
    };
    let outcome = branches.iter().filter(is_wanted).try_for_each(&mut visit);
    resting.map_or(Ok(()), |resting| resting.save(&branches)).and(outcome)
}

fn add(branch: &Branch, examined: Result<Option<Holder>>, found: &mut Found) {
    match examined {
        Ok(Some(holder)) => duplicates::add_branch(&mut found.holders, holder),
        Ok(None) => (),
        Err(error) => faults::fault(error.context(format!("passed over the branch {}", branch.label()))),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Trunk,
    /// The survey has found that trunk lacks its change to the file.
    Listed,
    Other,
}

#[derive(Default)]
struct Candidates {
    branches: Vec<Branch>,
    /// The tips of those whose change to the file trunk lacks, as far as the survey still holds.
    listed: HashSet<ObjectId>,
    /// The tips that no survey has seen.
    moved: HashSet<ObjectId>,
}

/// The branches that may have changed the file, newest first: those that the survey says did, and any that have
/// moved since it.
fn candidates(ours: &OurSide<'_>) -> Result<Candidates> {
    let OurSide { workspace, file, .. } = *ours;
    let (repo_id, horizon) = (workspace.repo_id(), workspace.settings.horizon());
    let former = ours.former_name()?;
    let (mut branches, mut listed) = (Vec::new(), HashSet::new());
    let later = ours.names_on_trunk()?;
    let paths = || std::iter::once(&file.path).chain(former).chain(later);
    for path in paths().cloned().chain(paths().map(|path| quiet_path(path))) {
        branches.extend(ours.room.branches_in(&repo_id, &path, horizon)?.into_iter().map(|it| it.branch));
        if path == file.path {
            listed.extend(branches.iter().map(|branch| branch.tip));
        }
    }
    let may_have_any_name = ours.may_have_any_name()?;
    if may_have_any_name {
        let mut recent = ours.room.branches(&repo_id)?;
        recent.retain(|surveyed| surveyed.ts >= horizon && !branches.contains(&surveyed.branch));
        recent.sort_by_key(|surveyed| std::cmp::Reverse(surveyed.ts));
        branches.extend(recent.into_iter().map(|surveyed| surveyed.branch));
    }
    let Some((unmoved, moved)) = since_the_survey(workspace)? else {
        return Ok(Candidates { branches, listed, ..Candidates::default() });
    };
    let unmoved: HashMap<&String, ObjectId> =
        unmoved.iter().map(|branch| (&branch.name, branch.tip)).collect();
    branches.retain(|branch| unmoved.get(&branch.name) == Some(&branch.tip));
    let trunk = workspace.lines.trunk()?;
    if moved.iter().any(|branch| trunk.is_some_and(|trunk| trunk.short() == branch.short())) {
        listed.clear();
    }
    let on_trunk = ours.on_trunk(&file.path)?;
    let may_be_moved = former.is_some() || !later.is_empty() || may_have_any_name;
    let mut fresh = Vec::new();
    for branch in moved {
        ours.query.in_time()?;
        let may_differ = |blob| may_be_moved || (blob != file.head && blob != on_trunk);
        if let Ok(commit) = ours.repo.commit(branch.tip)
            && commit.ts >= horizon
            && ours.repo.blob_id(Some(branch.tip), &file.path).is_ok_and(may_differ)
        {
            fresh.push((std::cmp::Reverse(commit.ts), branch));
        }
    }
    fresh.sort_by_key(|(ts, _)| *ts);
    let moved = fresh.iter().map(|(_, branch)| branch.tip).collect();
    Ok(Candidates {
        branches: fresh.into_iter().map(|(_, branch)| branch).chain(branches).collect(),
        listed,
        moved,
    })
}

/// The branches that are where the survey found them, and the rest. `None` if the survey is current.
pub fn since_the_survey(workspace: &Workspace) -> Result<Option<(Vec<Branch>, Vec<Branch>)>> {
    if workspace.lines.is_surveyed()? {
        return Ok(None);
    }
    let known = workspace.room.branches(&workspace.repo_id())?.into_iter();
    let surveyed: HashMap<_, _> = known.map(|known| (known.branch.name, known.branch.tip)).collect();
    let is_unmoved = |branch: &Branch| surveyed.get(&branch.name) == Some(&branch.tip);
    Ok(Some(workspace.repo.branches()?.into_iter().partition(is_unmoved)))
}

/// Whether `tip` has the file just as our HEAD has it, and that leaves nothing to merge. It does not if we are
/// changing a file that both sides came by on their own, as after a squash, or if we moved it here and git may pair it
/// with another of theirs.
fn has_our_file(ours: &OurSide<'_>, tip: Option<ObjectId>, is_trunk: bool) -> Result<bool> {
    let entry =
        |commit| anyhow::Ok((ours.repo.blob_id(commit, ours.path)?, ours.repo.mode(commit, ours.path)?));
    let theirs = entry(tip)?;
    if ours.file.head.is_none() || theirs.0 != ours.file.head || ours.former_name()?.is_some() {
        return Ok(false);
    }
    let is_at_rest = matches!(ours.query.pending, Pending::Nothing)
        && !ours.file.is_dirty()
        && theirs.1 == Some(ours.mode()?);
    Ok(is_at_rest || (is_trunk && entry(ours.fork()?)? == theirs))
}

/// Whether a checkout, or a ref of the same name, has gone further with this branch.
fn is_superseded(ours: &OurSide<'_>, branch: &Branch, namesakes: &[ObjectId], found: &Found) -> Result<bool> {
    let (repo, short) = (ours.repo, branch.short());
    let checked_out = found.checked_out.iter().filter(|(name, _)| name == short).map(|(_, tip)| *tip);
    for tip in checked_out.chain(namesakes.iter().copied().filter(|tip| *tip != branch.tip)) {
        if repo.has(tip) && ours.history.is_in(branch.tip, tip)? {
            return Ok(true);
        }
    }
    Ok(branch.is_remote()
        && repo.tip(&Branch::local_ref(short))?.is_some_and(|tip| tip != branch.tip)
        && repo.former_tips(short).contains(&branch.tip))
}

/// The holder on the branch at `tip`, which the survey may not list for this path.
pub fn holder_at(ours: &OurSide<'_>, tip: ObjectId) -> Result<Option<Holder>> {
    let branch = ours.repo.branches()?.into_iter().find(|branch| branch.tip == tip);
    match branch {
        Some(branch) if is_to_merge(ours, &branch)? => {
            examine(ours, &branch, Role::Other, &mut Found::default())
        }
        _ => Ok(None),
    }
}

/// Whether a branch is somebody's work, and will be merged with ours.
fn is_to_merge(ours: &OurSide<'_>, branch: &Branch) -> Result<bool> {
    let lines = &ours.workspace.lines;
    let is_a_line = lines.all()?.iter().any(|line| line.branch.name == branch.name);
    Ok(!is_a_line
        && !lines.ignores_branch(branch)
        && lines.will_meet(ours.repo, Some(branch.tip), Some(branch.short()))?)
}

/// The asker's own work does not count, nor does old work. A conflict with trunk does not go away with age.
fn counts(ours: &OurSide<'_>, holder: &Holder) -> bool {
    let is_lasting = holder.place == Place::Trunk && holder.verdict == Verdict::Conflict;
    !ours.query.asker.owns(&holder.author)
        && (is_lasting || holder.author.ts >= ours.workspace.settings.horizon())
}

fn examine(ours: &OurSide<'_>, branch: &Branch, role: Role, found: &mut Found) -> Result<Option<Holder>> {
    let (workspace, is_trunk) = (ours.workspace, role == Role::Trunk);
    let (repo, tip) = (ours.repo, Some(branch.tip));
    if has_our_file(ours, tip, is_trunk)? {
        return Ok(None);
    }
    let mut bases = ours.meet(repo, tip, is_trunk)?;
    bases.is_unmerged = role == Role::Listed;
    if bases.base.is_none() && !workspace.checkout().is_shallow() {
        return Ok(None);
    }
    let mut content = repo.content(tip, &bases.path)?;
    let mut moved_to = None;
    if content == Content::Absent && bases.base != Some(Content::Absent) {
        moved_to = ours.new_name(&bases.all, repo, branch.tip, &bases.path)?;
        if let Some(to) = &moved_to {
            content = repo.content(tip, to)?;
            if bases.start == Content::Absent {
                bases.start = repo.content(bases.start_commit, to)?;
            }
        }
    }
    let (key, place) = match is_trunk {
        true => ("trunk".to_owned(), Place::Trunk),
        false => (ours.key(Some(branch.short()), &branch.name), Place::Branch),
    };
    let label = Some(branch.label().to_owned());
    let theirs = TheirSide { key, place, branch: label, repo, tip, top: None, content, moved_to };
    let is_known = !is_trunk && found.takes_in(&theirs.state(), &theirs.key, Some(branch.label()));
    if is_known || !theirs.has_news(ours, &bases)? {
        return Ok(None);
    }
    // A branch with trunk's version of the file is settled by that, unless it goes on.
    found.states.extend((!is_trunk).then(|| (theirs.state(), Some(theirs.key.clone()))));
    let from_git = || ours.commit_author(&bases, repo, branch.tip, &bases.path);
    let edits = ours.room.marked_on(branch.short(), &bases.path)?;
    found.has_reports |= !edits.is_empty();
    let reported = match ours.reported_author(&bases, &theirs.content, &edits)? {
        // Whoever wrote it, trunk's change is a commit now.
        Authorship::Teammate(_) if is_trunk => Authorship::Unreported,
        other => other,
    };
    let Some((author, source)) = reported.or_else(Source::Branch, from_git)? else { return Ok(None) };
    Ok(Some(theirs.into_holder(ours, &bases, author, source)?).filter(|holder| counts(ours, holder)))
}
