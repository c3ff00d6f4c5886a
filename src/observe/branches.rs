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

/// The commit that a branch's work begins at, and its tip.
type Span = (Option<ObjectId>, ObjectId);

pub fn survey(workspace: &Workspace) -> Result<()> {
    let Workspace { repo, room, settings, .. } = workspace;
    let repo_id = workspace.repo_id();
    let _alone = workspace.home.lock(&format!("{repo_id}-branches"))?;
    let stamp = RefsStamp::take(&repo.checkout.common_dir);
    let branches = repo.branches()?;
    let lines = workspace.lines.survey(&branches)?;
    repo.take_damage().into_iter().for_each(faults::fault);
    let noted = lines.iter().map(Line::noted).collect();
    let Some(trunk_tip) = lines.first().map(|line| line.branch.tip).or(workspace.head_now()?.commit) else {
        return room.set_survey(&repo_id, &Survey { stamp, against: String::new(), lines: noted });
    };
    let local = branches.iter().filter(|branch| !branch.is_remote());
    let local_tips = local.map(|branch| (branch.short(), branch.tip)).collect();
    let mut landings = Landings { workspace, lines: &lines, trunk_tip, local_tips, commits: HashMap::new() };
    let tips: Vec<_> = lines.iter().map(|line| (line.branch.tip, landings.local_tip(line))).collect();
    let against = ids::derived(&[&format!("{trunk_tip} {tips:?} {}", settings.memory() / DAY)]);
    let same_trunk = room.survey(&repo_id)?.is_some_and(|last| last.against == against);

    let known = room.branches(&repo_id)?.into_iter();
    let mut known: HashMap<String, Surveyed> = known.map(|it| (it.branch.name.clone(), it)).collect();
    let mut changed: Vec<(Surveyed, Vec<String>)> = Vec::new();
    for branch in &branches {
        let ts = match known.remove(&branch.name).filter(|known| known.branch == *branch) {
            Some(_) if same_trunk => continue,
            Some(known) => known.ts,
            None => repo.commit(branch.tip).map_or(0, |commit| commit.ts),
        };
        changed.push((Surveyed { branch: branch.clone(), ts }, Vec::new()));
    }
    let gone: Vec<String> = known.into_keys().collect();

    let horizon = room.kept_since(settings)?;
    let is_line = |branch: &Branch| lines.iter().any(|line| line.branch.name == branch.name);
    let live = changed.iter_mut().filter(|(found, _)| found.ts >= horizon && !is_line(&found.branch));
    let (live, files): (Vec<_>, Vec<_>) = live.map(|(found, files)| (&found.branch, files)).unzip();
    files.into_iter().zip(landings.files_of(&live)?).for_each(|(files, found)| *files = found);
    room.write(|| {
        room.update_branches(&repo_id, &changed, &gone)?;
        room.set_survey(&repo_id, &Survey { stamp, against, lines: noted })
    })
}

/// The files that each branch's commits changed and its tip has as its fork did. That is no work to trunk, but it
/// conflicts with a branch that shares the first commit and edits its lines.
fn touched_on_the_way(repo: &Repo, branches: &[Span]) -> Result<Vec<HashSet<String>>> {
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

/// Tells the changes of branches that have reached a line from those that have not.
struct Landings<'a> {
    workspace: &'a Workspace,
    lines: &'a [Line],
    trunk_tip: ObjectId,
    local_tips: HashMap<&'a str, ObjectId>,
    /// What a line has gained since a fork.
    commits: HashMap<Span, Commits>,
}

impl Landings<'_> {
    /// Work that was squashed into the local copy of a line is settled, though it has not been pushed.
    fn local_tip(&self, line: &Line) -> Option<ObjectId> {
        self.local_tips.get(line.branch.short()).copied()
    }

    /// The paths to list for each of `branches`.
    fn files_of(&mut self, branches: &[&Branch]) -> Result<Vec<Vec<String>>> {
        let repo = &self.workspace.repo;
        let tips: Vec<ObjectId> = branches.iter().map(|branch| branch.tip).collect();
        let routes = branches.iter().zip(repo.fork_points(self.trunk_tip, &tips));
        let (spans, targets): (Vec<_>, Vec<_>) =
            routes.map(|(branch, fork)| self.route(branch, fork)).collect::<Result<_>>()?;
        let mut all = Vec::new();
        for ((span, targets), changes) in spans.iter().zip(&targets).zip(repo.changes_between(&spans)?) {
            all.push(self.unmerged(changes, *span, targets)?);
        }
        for (files, touched) in all.iter_mut().zip(touched_on_the_way(repo, &spans)?) {
            let listed: HashSet<&String> = files.iter().collect();
            let undone = touched.iter().filter(|path| !listed.contains(path)).map(|path| quiet_path(path));
            let undone: Vec<String> = undone.filter(|quiet| !listed.contains(quiet)).collect();
            files.extend(undone);
        }
        Ok(all)
    }

    /// The work on a branch that left the first line at `fork`, and the tips that it is bound for, its trunk's first.
    fn route(&self, branch: &Branch, fork: Option<ObjectId>) -> Result<(Span, Vec<ObjectId>)> {
        let Workspace { repo, lines, .. } = self.workspace;
        let left = lines.departure_from(self.lines, (repo, branch.tip), Some(branch.short()), Some(fork))?;
        let trunk = left.lines.first().map_or(self.trunk_tip, |line| line.branch.tip);
        let fork = if self.lines.is_empty() { fork } else { left.fork };
        // Without a fork, a branch is unrelated and will never be merged, unless a shallow clone hides the fork.
        let start = fork.unwrap_or_else(|| if repo.checkout.is_shallow() { trunk } else { branch.tip });
        // A fix that was picked for a release has yet to reach the line that it is meant for.
        let mut bound_for = vec![trunk];
        for (_, line) in (0..).zip(left.lines).filter(|(at, line)| *at == 0 || line.role.flows_to_main()) {
            let unpushed = self.local_tip(line).filter(|_| line.branch.short() != branch.short());
            for tip in unpushed.into_iter().chain([line.branch.tip]) {
                if !bound_for.contains(&tip) {
                    bound_for.push(tip);
                }
            }
        }
        Ok(((Some(start), branch.tip), bound_for))
    }

    /// The paths of the `changes` that have not landed. If there are any, the quiet paths of the rest follow.
    fn unmerged(&mut self, changes: Vec<Changed>, span: Span, targets: &[ObjectId]) -> Result<Vec<String>> {
        let (mut files, mut landed) = (Vec::new(), Vec::new());
        for change in changes.into_iter().take(MAX_FILES) {
            if change.old == change.new && change.from.is_none() {
                files.push(quiet_path(&change.path));
            } else if self.has_landed(&change, span, targets)? {
                landed.extend(change.from.iter().chain([&change.path]).map(|path| quiet_path(path)));
            } else {
                files.extend(self.name_on_trunk(&change, span, targets[0])?);
                files.extend(change.from.into_iter().chain([change.path]));
            }
        }
        Ok(if files.is_empty() { files } else { [files, landed].concat() })
    }

    /// Whether some version in trunk's history holds the change. Later versions need not, so work that was
    /// squashed or rebased in stays settled when its lines are changed again.
    fn has_landed(&mut self, change: &Changed, (fork, tip): Span, trunks: &[ObjectId]) -> Result<bool> {
        let repo = &self.workspace.repo;
        for &trunk in trunks.iter().filter(|trunk| Some(**trunk) != fork && **trunk != tip) {
            if let std::collections::hash_map::Entry::Vacant(new) = self.commits.entry((fork, trunk)) {
                new.insert(repo.commits_between(fork.as_slice(), trunk)?);
            }
            for revision in repo.revisions(&self.commits[&(fork, trunk)], &change.path)? {
                let version = |blob| repo.blob(blob).map(|content| content.version());
                if revision.blob == change.new
                    || (revision.blob.is_some()
                        && contains(&version(revision.blob)?, &version(change.old)?, &version(change.new)?))
                {
                    return Ok(true);
                }
            }
        }
        Ok(trunks.contains(&tip))
    }

    /// Where trunk has moved the file that the branch changed.
    fn name_on_trunk(&self, change: &Changed, (fork, _): Span, trunk: ObjectId) -> Result<Option<String>> {
        let (repo, old_path) = (&self.workspace.repo, change.from.as_ref().unwrap_or(&change.path));
        let Some(fork) = fork.filter(|_| change.old.is_some()) else { return Ok(None) };
        if repo.blob_id(Some(trunk), old_path)?.is_some() {
            return Ok(None);
        }
        self.workspace.history.new_name(repo, fork, trunk, old_path)
    }
}
