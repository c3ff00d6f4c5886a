//! Finding every side: checkouts, branches, other machines' work and trunk, each piece of work once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use analysis::collision::{Author, Place};
use analysis::fingerprint::Fingerprint;
use analysis::picture::{Side, naming};
use analysis::presence::Presence;
use analysis::record::{AuthorKind, Record};
use anyhow::{Context, Result};
use githook::{Branch, Checkout, ObjectId, Repo};

use super::received;
use super::work::{File, State, Work};
use crate::base::{clock, faults};
use crate::collisions::evidence::{author_of_commit, moved_uncommitted};
use crate::workspace::{Workspace, is_ours, neighbours};

/// The most missing files of one checkout that are looked for at other paths.
const MAX_MOVES: usize = 64;

/// Those on this machine come first, and trunk last. One that cannot be read is logged and left out.
pub fn gather(workspace: &Workspace) -> Result<Vec<Work>> {
    let finder = Finder::new(workspace)?;
    let mut works = Vec::new();
    for checkout in std::iter::once(workspace.checkout().clone()).chain(neighbours::all(workspace)?) {
        let passed_over = format!("passed over the checkout {}", checkout.top.display());
        works.extend(
            finder.of_checkout(checkout).context(passed_over).map_err(faults::fault).unwrap_or_default(),
        );
    }
    finder.add_branches(&mut works)?;
    received::add(&finder, &mut works).unwrap_or_else(faults::fault);
    for work in &mut works {
        work.files.retain(|file| !workspace.settings.ignore.has_path(&file.path));
        work.submodules.retain(|change| !workspace.settings.ignore.has_path(&change.path));
        work.side.files = work.files.len() + work.submodules.len();
    }
    works.retain(|work| work.side.files > 0);
    works.extend(finder.of_trunk()?);

    let (mut sides, shorts): (Vec<Side>, Vec<_>) =
        works.iter().map(|it| (it.side.clone(), it.short.clone())).unzip();
    naming::name(&mut sides, &shorts);
    for (work, mut side) in works.iter_mut().zip(sides) {
        side.author.hint = side.author.hint.filter(|_| workspace.settings.share_hints);
        work.side = side;
    }
    Ok(works)
}

pub(super) struct Finder<'a> {
    pub workspace: &'a Workspace,
    /// The newest edit of each session on each branch of each checkout, newest first.
    edits: Vec<Record>,
    /// The refs that the survey has found unmerged work on.
    pub unmerged: HashSet<String>,
    /// The recent branches at each commit, without their remotes.
    tips: HashMap<ObjectId, Vec<String>>,
    /// In a repository without a trunk, the newest commit that all its work shares.
    root: Option<ObjectId>,
}

impl<'a> Finder<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self> {
        let edits = workspace.room.latest_edits(workspace.settings.horizon())?;
        let (Workspace { repo, room, lines, history, settings, .. }, repo_id) =
            (workspace, workspace.repo_id());
        let unmerged = room.unmerged_branches(&repo_id)?.into_iter().collect();
        let recent = room.branches(&repo_id)?.into_iter().filter(|it| it.ts >= settings.horizon());
        let mut tips = HashMap::<_, Vec<_>>::new();
        recent.for_each(|it| tips.entry(it.branch.tip).or_default().push(it.branch.short().to_owned()));
        let mut root = None;
        if let (None, Some(mut shared)) = (lines.trunk()?, workspace.head.commit) {
            let heads = neighbours::all(workspace)?.filter_map(|it| repo.head_of(&it).ok()?.commit);
            for tip in BTreeSet::from_iter(tips.keys().copied().chain(heads))
                .into_iter()
                .filter(|tip| repo.has(*tip))
            {
                shared = history.merge_base(shared, repo, tip)?.unwrap_or(shared);
            }
            root = Some(shared);
        }
        Ok(Self { workspace, edits, unmerged, tips, root })
    }

    /// Where the work at a commit of `repo` begins.
    pub fn fork(&self, repo: &Repo, tip: ObjectId) -> Result<Option<ObjectId>> {
        match self.root {
            Some(root) => self.workspace.history.merge_base(root, repo, tip),
            None => self.workspace.lines.fork(repo, tip),
        }
    }

    /// The agent that last worked where `is_there` says, since it knows the task. Else whoever last reported there.
    pub fn reporter(&self, is_there: impl Fn(&Record) -> bool) -> Result<Option<Author>> {
        let mut edits =
            self.edits.iter().filter(|edit| is_there(edit) && edit.author_kind() != AuthorKind::Unknown);
        let edit = edits.clone().find(|edit| edit.author_kind() == AuthorKind::Agent).or(edits.next());
        let author = |edit: &Record| {
            Ok(Author::of(edit, self.workspace.room.presence(&edit.session_id, clock::now())?))
        };
        edit.map(author).transpose()
    }

    fn counts(&self, repo: &Repo, tip: Option<ObjectId>, short: Option<&str>) -> Result<bool> {
        self.workspace.lines.will_meet(repo, tip, short)
    }

    /// The side that the commits after `fork` make. The first that is not of a branch which it is built on says what it is for.
    fn of_commits(
        &self,
        repo: &Repo,
        (fork, tip): (Option<ObjectId>, ObjectId),
        short: Option<&str>,
    ) -> Result<Side> {
        let mut commits = repo.commits_between(fork.as_slice(), tip)?;
        let is_anothers = |commit: &ObjectId| {
            *commit != tip
                && self.tips.get(commit).is_some_and(|all| all.iter().all(|it| Some(&**it) != short))
        };
        let own = commits.iter().take_while(|(commit, _)| !is_anothers(commit));
        let first = own.filter(|(_, parents)| parents.len() < 2).last().map(|(commit, _)| *commit);
        commits.retain(|(_, parents)| parents.len() < 2);
        let mut author = author_of_commit(&self.workspace.recorder, repo.commit(tip)?)?;
        if let Some(first) = first.as_ref().or(commits.last().map(|(commit, _)| commit)) {
            author.hint = Some(repo.commit(*first)?.subject);
        }
        Ok(Side { author, commits: commits.len(), ..Side::default() })
    }

    fn of_trunk(&self) -> Result<Option<Work>> {
        let Workspace { repo, lines, recorder, .. } = self.workspace;
        let Some(trunk) = lines.trunk()? else { return Ok(None) };
        let author = Author { hint: None, ..author_of_commit(recorder, repo.commit(trunk.tip)?)? };
        let side =
            Side { branch: Some(trunk.label().to_owned()), place: Place::Trunk, author, ..Side::default() };
        let (short, tip) = (Some(trunk.short().to_owned()), Some(trunk.tip));
        Ok(Some(Work {
            side,
            short,
            repo: repo.clone(),
            tip,
            fork: None,
            top: None,
            files: Vec::new(),
            submodules: Vec::new(),
        }))
    }

    fn of_checkout(&self, checkout: Checkout) -> Result<Option<Work>> {
        let (workspace, is_ours) = (self.workspace, checkout == *self.workspace.checkout());
        let repo = if is_ours { workspace.repo.clone() } else { Rc::new(Repo::open(checkout.clone())?) };
        let mut head = repo.head_of(&checkout)?;
        // In mid-rebase HEAD has half of the branch, whose ref still has all of it.
        if let Some(branch) = head.branch.as_deref().filter(|_| checkout.is_rebasing()) {
            head.commit = repo.tip(&Branch::local_ref(branch))?.or(head.commit);
        }
        let (tip, short) = (head.commit, head.branch.clone());
        if !is_ours && !self.counts(&repo, tip, short.as_deref())? {
            return Ok(None);
        }
        let fork = tip.map_or(Ok(None), |tip| self.fork(&repo, tip))?;
        let fork = fork.or(tip.filter(|_| workspace.lines.trunk_tip().is_ok_and(|trunk| trunk.is_none())));
        if tip.is_some() && fork.is_none() {
            // It has no history in common with trunk, as far as this clone reaches.
            return Ok(None);
        }
        let mut side = match tip.filter(|tip| Some(*tip) != fork) {
            Some(tip) => self.of_commits(&repo, (fork, tip), short.as_deref())?,
            None => {
                let developer = repo.user_email().unwrap_or_else(|| workspace.recorder.developer());
                Side { author: Author::unknown(developer, 0), ..Side::default() }
            }
        };
        let id = workspace.ids.of(&checkout.top);
        (side.branch, side.place) = (head.label(), Place::Checkout(checkout.folder_name()));
        (side.checkout, side.is_ours) = (Some(id.clone()), is_ours);
        let changes = tip
            .filter(|tip| Some(*tip) != fork)
            .map_or(Ok(Vec::new()), |tip| repo.changes_between(&[(fork, tip)]))?;
        let files = changes.into_iter().flatten().map(File::committed).collect();
        let submodules = tip.map_or(Ok(Vec::new()), |tip| repo.submodules_between(fork, tip))?;
        let mut work =
            Work { side, short, repo, tip, fork, top: Some(checkout.top.clone()), files, submodules };
        let has_landed = self.root.is_none()
            && !(work.files.is_empty() && work.submodules.is_empty())
            && self.has_landed(&work)?
            && !self.has_work_without_lines(&work)?;

        // While git is merging other people's lines into the files, only what is committed is this checkout's.
        let is_merging = checkout.is_rebasing() || checkout.merge_head().is_some();
        let written = if is_merging { 0 } else { self.add_uncommitted(&mut work, &checkout)? };
        let changed = work.side.author.ts.max(written);
        let is_it = |edit: &Record| edit.checkout_id.as_ref() == Some(&id) && edit.branch == work.side.branch;
        let author = self
            .reporter(is_it)?
            .filter(|it| it.kind != AuthorKind::Commit)
            .unwrap_or(work.side.author.clone());
        work.side.is_active =
            author.presence.map_or(clock::now() - changed <= Presence::SILENT_AFTER, Presence::is_here);
        work.side.author = Author { ts: changed.max(author.ts), ..author };
        let is_open = work.side.has_uncommitted || !has_landed;
        Ok((is_open && (is_ours || work.side.author.ts >= workspace.settings.horizon())).then_some(work))
    }

    /// Gives the time of the newest change.
    fn add_uncommitted(&self, work: &mut Work, checkout: &Checkout) -> Result<i64> {
        let mut dirty = checkout.dirty(None)?;
        dirty.retain(|entry| !is_ours(&entry.path));
        let (mut written, mut missing) = (0, Vec::new());
        let known: HashMap<String, usize> = work.files.iter().map(|it| it.path.clone()).zip(0..).collect();
        for entry in &dirty {
            written =
                written.max(githook::changed_at(&checkout.top.join(&entry.path)).map_or(0, |(at, _)| at));
            let at = known.get(&entry.path).copied().unwrap_or_else(|| {
                let was = (!entry.new).then(|| entry.path.clone());
                work.files.push(File { was, path: entry.path.clone(), state: State::OnDisk });
                work.files.len() - 1
            });
            work.files[at].state = State::OnDisk;
            missing.extend((!entry.new && work.is_deleted(&work.files[at])?).then_some(at));
        }
        let mut arrivals = HashSet::new();
        for at in missing.into_iter().take(if dirty.iter().any(|entry| entry.new) { MAX_MOVES } else { 0 }) {
            let path = &work.files[at].path;
            let former = Fingerprint::of(&work.repo.content(work.tip, path)?);
            let to = moved_uncommitted(self.workspace, &work.repo, checkout, path, &former)?;
            if let Some(to) = to.filter(|to| arrivals.insert(to.clone())) {
                work.files[at].path = to;
            }
        }
        let mut paths = HashSet::new();
        // A file that has moved stands for the new one at its path.
        work.files.sort_by_key(|file| file.was.is_none());
        work.files.retain(|file| paths.insert(file.path.clone()) || !arrivals.contains(&file.path));
        work.side.has_uncommitted = !dirty.is_empty();
        Ok(written.min(clock::now()))
    }

    pub fn of_branches(&self, branches: &[&Branch]) -> Result<Vec<Work>> {
        let repo = &self.workspace.repo;
        let mut forked = Vec::new();
        for branch in branches {
            forked.extend(self.fork(repo, branch.tip)?.map(|fork| (*branch, fork)));
        }
        let spans: Vec<_> = forked.iter().map(|(branch, fork)| (Some(*fork), branch.tip)).collect();
        let work = |((branch, fork), changes): ((&Branch, ObjectId), Vec<_>)| {
            let (side, short) =
                (self.of_commits(repo, (Some(fork), branch.tip), Some(branch.short()))?, branch.short());
            let agent = self
                .reporter(|edit| edit.branch.as_deref() == Some(short))?
                .filter(|it| it.kind == AuthorKind::Agent);
            let author = agent.map_or(side.author.clone(), |agent| Author {
                ts: side.author.ts,
                presence: None,
                ..agent
            });
            Ok(Work {
                side: Side { branch: Some(branch.label().to_owned()), place: Place::Branch, author, ..side },
                short: Some(short.to_owned()),
                repo: repo.clone(),
                tip: Some(branch.tip),
                fork: Some(fork),
                top: None,
                files: changes.into_iter().map(File::committed).collect(),
                submodules: repo.submodules_between(Some(fork), branch.tip)?,
            })
        };
        forked.iter().copied().zip(repo.changes_between(&spans)?).map(work).collect()
    }

    /// Adds the branches with unmerged work that no checkout, and no other ref of the same name, has gone on from.
    fn add_branches(&self, works: &mut Vec<Work>) -> Result<()> {
        let Workspace { repo, room, lines, history, settings, .. } = self.workspace;
        let mut surveyed = room.branches(&self.workspace.repo_id())?;
        surveyed.retain(|it| it.ts >= settings.horizon());
        let is_listed = |branch: &Branch| self.unmerged.contains(&branch.name);
        let unlisted = Vec::from_iter(surveyed.iter().map(|it| &it.branch).filter(|it| !is_listed(it)));
        let mut others = HashSet::new();
        for work in self.of_branches(&unlisted)? {
            others.extend(
                work.side
                    .branch
                    .clone()
                    .filter(|_| self.has_work_without_lines(&work).map_err(faults::fault) == Ok(true)),
            );
        }
        surveyed.retain(|it| is_listed(&it.branch) || others.contains(it.branch.label()));
        surveyed.sort_by(|a, b| {
            (a.branch.is_remote(), b.ts, &a.branch.name).cmp(&(b.branch.is_remote(), a.ts, &b.branch.name))
        });
        let mut kept: Vec<&Branch> = Vec::new();
        for branch in surveyed.iter().map(|it| &it.branch) {
            let short = branch.short();
            // CI checks a pull request out with no branch, and it is still that branch.
            let is_detached_at_it = |it: &&mut Work| it.short.is_none() && it.tip == Some(branch.tip);
            if let Some(work) = works.iter_mut().find(is_detached_at_it) {
                (work.short, work.side.branch) = (Some(short.to_owned()), Some(branch.label().to_owned()));
            }
            let checked_out =
                works.iter().filter(|work| work.short.as_deref() == Some(short)).filter_map(|work| work.tip);
            let is_namesake =
                |other: &&Branch| other.short() == short && (other.tip != branch.tip || kept.contains(other));
            let namesakes = surveyed.iter().map(|it| &it.branch).filter(is_namesake).map(|other| other.tip);
            let mut is_superseded = branch.is_remote()
                && repo.former_tips(short).contains(&branch.tip)
                && repo.tip(&Branch::local_ref(short))?.is_some_and(|tip| tip != branch.tip);
            for tip in checked_out.chain(namesakes) {
                is_superseded = is_superseded || (repo.has(tip) && history.is_in(branch.tip, tip)?);
            }
            let is_a_line = lines.all()?.iter().any(|line| line.branch.name == branch.name);
            if !is_superseded
                && !is_a_line
                && !lines.ignores_branch(branch)
                && self.counts(repo, Some(branch.tip), Some(short))?
            {
                kept.push(branch);
            }
        }
        works.extend(self.of_branches(&kept)?);
        Ok(())
    }
}
