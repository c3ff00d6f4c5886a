//! Surveying a repository's branches, so that a hook need only look at those that changed its one file.

use std::collections::{HashMap, HashSet};

use analysis::collision::forecast::contains;
use analysis::time::DAY;
use anyhow::Result;
use githook::{Branch, Changed, ObjectId, RefsStamp, Repo};

use crate::base::{faults, ids};
use crate::store::room::{Survey, Surveyed, quiet_path};
use crate::workspace::Workspace;
use crate::workspace::lines::Line;

/// The most files of one branch that are followed.
const MAX_FILES: usize = 5000;

/// The most commits of one branch that are searched for a change which it has undone.
const MAX_COMMITS: usize = 200;

pub fn survey(workspace: &Workspace) -> Result<()> {
    let (repo, repo_id) = (&workspace.repo, workspace.repo_id());
    let _alone = workspace.home.lock(&format!("{repo_id}-branches"))?;
    let stamp = RefsStamp::take(&workspace.checkout().common_dir);
    let branches = repo.branches()?;
    let lines = workspace.lines.survey(&branches)?;
    repo.take_damage().into_iter().for_each(faults::fault);
    let noted = lines.iter().map(Line::noted).collect();
    let Some(trunk_tip) =
        lines.first().map(|line| line.branch.tip).or(repo.head_of(workspace.checkout())?.commit)
    else {
        return workspace.room.set_survey(&repo_id, &Survey { stamp, against: String::new(), lines: noted });
    };
    // Work that was squashed into the local copy of a line is settled, though it has not been pushed.
    let local_tips: HashMap<&str, ObjectId> = branches
        .iter()
        .filter(|branch| !branch.is_remote())
        .map(|branch| (branch.short(), branch.tip))
        .collect();
    let local = |line: &Line| local_tips.get(line.branch.short()).copied();
    let tips: Vec<_> = lines.iter().map(|line| (line.branch.tip, local(line))).collect();
    let against = ids::derived(&[&format!("{trunk_tip} {tips:?} {}", workspace.settings.memory() / DAY)]);
    let same_trunk = workspace.room.survey(&repo_id)?.is_some_and(|last| last.against == against);

    let known: HashMap<String, Surveyed> = workspace
        .room
        .branches(&repo_id)?
        .into_iter()
        .map(|known| (known.branch.name.clone(), known))
        .collect();
    let names: HashSet<&String> = branches.iter().map(|branch| &branch.name).collect();
    let gone: Vec<String> = known.keys().filter(|name| !names.contains(name)).cloned().collect();
    let mut changed: Vec<(Surveyed, Vec<String>)> = Vec::new();
    for branch in &branches {
        let ts = match known.get(&branch.name).filter(|known| known.branch == *branch) {
            Some(_) if same_trunk => continue,
            Some(known) => known.ts,
            None => repo.commit(branch.tip).map_or(0, |commit| commit.ts),
        };
        changed.push((Surveyed { branch: branch.clone(), ts }, Vec::new()));
    }

    let horizon = workspace.room.kept_since(&workspace.settings)?;
    let is_line = |branch: &Branch| lines.iter().any(|line| line.branch.name == branch.name);
    let mut live: Vec<&mut (Surveyed, Vec<String>)> =
        changed.iter_mut().filter(|(found, _)| found.ts >= horizon && !is_line(&found.branch)).collect();
    let tips: Vec<ObjectId> = live.iter().map(|(found, _)| found.branch.tip).collect();
    // Without a fork, a branch is unrelated and will never be merged, unless a shallow clone hides the fork.
    let is_shallow = workspace.checkout().is_shallow();
    let (mut pairs, mut targets) = (Vec::new(), Vec::new());
    for ((entry, &tip), fork) in live.iter().zip(&tips).zip(repo.fork_points(trunk_tip, &tips)) {
        let short = entry.0.branch.short();
        let left = workspace.lines.departure_from(&lines, (repo, tip), Some(short), Some(fork))?;
        let trunk = left.lines.first().map_or(trunk_tip, |line| line.branch.tip);
        let fork = if lines.is_empty() { fork } else { left.fork };
        pairs.push((fork.or(Some(if is_shallow { trunk } else { tip })), tip));
        // A fix that was picked for a release has yet to reach the line that it is meant for.
        let mut bound_for = vec![trunk];
        for (_, line) in
            left.lines.iter().enumerate().filter(|(at, line)| *at == 0 || line.role.flows_to_main())
        {
            let unpushed = local(line).filter(|_| line.branch.short() != short);
            for tip in unpushed.into_iter().chain([line.branch.tip]) {
                if !bound_for.contains(&tip) {
                    bound_for.push(tip);
                }
            }
        }
        targets.push(bound_for);
    }
    let mut landings = Landings { workspace, commits: HashMap::new() };
    let found = pairs.iter().zip(&targets).zip(repo.changes_between(&pairs)?);
    for (entry, (((fork, tip), targets), changes)) in live.iter_mut().zip(found) {
        let mut landed = Vec::new();
        for change in changes.into_iter().take(MAX_FILES) {
            if change.old == change.new && change.from.is_none() {
                entry.1.push(quiet_path(&change.path));
            } else if landings.has_landed(&change, *fork, *tip, targets)? {
                landed.extend(change.from.iter().chain([&change.path]).map(|path| quiet_path(path)));
            } else {
                entry.1.extend(
                    landings
                        .name_on_trunk(&change, *fork, targets[0])?
                        .into_iter()
                        .chain(change.from)
                        .chain([change.path]),
                );
            }
        }
        if !entry.1.is_empty() {
            entry.1.extend(landed);
        }
    }
    for (entry, touched) in live.iter_mut().zip(touched_on_the_way(&workspace.repo, &pairs)?) {
        let listed: HashSet<&String> = entry.1.iter().collect();
        let undone = touched.iter().filter(|path| !listed.contains(path)).map(|path| quiet_path(path));
        let undone: Vec<String> = undone.filter(|quiet| !listed.contains(quiet)).collect();
        entry.1.extend(undone);
    }
    workspace.room.write(|| {
        workspace.room.update_branches(&repo_id, &changed, &gone)?;
        workspace.room.set_survey(&repo_id, &Survey { stamp, against, lines: noted })
    })
}

/// The files that each branch's commits changed and its tip has as its fork did. That is no work to trunk, but it
/// conflicts with a branch that shares the first commit and edits its lines.
fn touched_on_the_way(
    repo: &Repo,
    branches: &[(Option<ObjectId>, ObjectId)],
) -> Result<Vec<HashSet<String>>> {
    let (mut owners, mut steps) = (Vec::new(), Vec::new());
    for (at, (fork, tip)) in branches.iter().enumerate() {
        let commits = repo.commits_between(fork.as_slice(), *tip).unwrap_or_default();
        for (commit, parents) in commits.iter().filter(|_| commits.len() > 1).take(MAX_COMMITS) {
            if let [parent] = parents[..]
                && repo.has(parent)
            {
                owners.push(at);
                steps.push((Some(parent), *commit));
            }
        }
    }
    let mut touched = vec![HashSet::new(); branches.len()];
    for (at, changes) in owners.into_iter().zip(repo.changes_between(&steps)?) {
        let (fork, tip) = branches[at];
        for path in changes.into_iter().take(MAX_FILES).map(|change| change.path) {
            if repo.blob_id(fork, &path)? == repo.blob_id(Some(tip), &path)? {
                touched[at].insert(path);
            }
        }
    }
    Ok(touched)
}

type Commits = Vec<(ObjectId, Vec<ObjectId>)>;

/// What trunk has gained since each fork.
struct Landings<'a> {
    workspace: &'a Workspace,
    commits: HashMap<(Option<ObjectId>, ObjectId), Commits>,
}

impl Landings<'_> {
    /// Whether some version in trunk's history holds the change. Later versions need not, so work that was
    /// squashed or rebased in stays settled when its lines are changed again.
    fn has_landed(
        &mut self,
        change: &Changed,
        fork: Option<ObjectId>,
        tip: ObjectId,
        trunks: &[ObjectId],
    ) -> Result<bool> {
        let repo = &self.workspace.repo;
        for &trunk in trunks.iter().filter(|trunk| Some(**trunk) != fork && **trunk != tip) {
            if let std::collections::hash_map::Entry::Vacant(new) = self.commits.entry((fork, trunk)) {
                new.insert(repo.commits_between(fork.as_slice(), trunk)?);
            }
            for revision in repo.revisions(&self.commits[&(fork, trunk)], &change.path)? {
                let version = |blob| repo.blob(blob).map(|content| content.version());
                let holds = || {
                    Ok::<_, githook::Error>(contains(
                        &version(revision.blob)?,
                        &version(change.old)?,
                        &version(change.new)?,
                    ))
                };
                if revision.blob == change.new || (revision.blob.is_some() && holds()?) {
                    return Ok(true);
                }
            }
        }
        Ok(trunks.contains(&tip))
    }

    /// Where trunk has moved the file that the branch changed.
    fn name_on_trunk(
        &self,
        change: &Changed,
        fork: Option<ObjectId>,
        trunk: ObjectId,
    ) -> Result<Option<String>> {
        let (repo, old_path) = (&self.workspace.repo, change.from.as_ref().unwrap_or(&change.path));
        let Some(fork) = fork.filter(|_| change.old.is_some()) else { return Ok(None) };
        if repo.blob_id(Some(trunk), old_path)?.is_some() {
            return Ok(None);
        }
        self.workspace.history.new_name(repo, fork, trunk, old_path)
    }
}
