//! Whose work each threat in one checkout falls on.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use analysis::blame::Piece;
use analysis::collision::{Asker, Author};
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::hazard::{Action, Entry, Fate, Holding, Part, Risk, Subject, Threat, Tree, threats};
use analysis::loss::{Transition, layout};
use analysis::presence::Presence;
use analysis::record::{CheckoutId, SessionId};
use analysis::shell::Effect;
use anyhow::Result;
use githook::{Stash, short_id};

use super::checkouts::Reached;
use crate::base::{clock, faults};
use crate::frontends::hook::call::{Call, Target};
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::observe::lost::{self, Owned, owners};
use crate::store::room::{Actor, Snapshot};
use crate::workspace::Workspace;
use crate::workspace::caller::asker;
use crate::workspace::working_file::WorkingFile;

/// The most commits that one reset is searched for a teammate's.
const MAX_COMMITS: usize = 50;
/// With more files than this, those that others have edited are looked at first, in case time runs out.
const MANY_FILES: usize = 100;

/// The risks to others in one checkout. Adds the files whose uncommitted work goes to `threatened`, each of which
/// has a copy by then.
pub fn assess(call: &Call, reached: &Reached<'_>, threatened: &mut Vec<Target>) -> Result<Vec<Risk>> {
    let workspace = &*reached.workspace;
    let actor = call.actor(workspace)?;
    let asker = asker(workspace, &actor)?;
    let mut assessor = Assessor { call, reached, workspace, asker, actor, teammates: Vec::new() };
    assessor.teammates = assessor.active_teammates()?;
    if assessor.teammates.is_empty() && !reached.hazards.iter().any(|hazard| hazard.action.removes_work()) {
        return Ok(Vec::new());
    }
    let (mut risks, mut files) = (Vec::new(), Vec::new());
    for (at, threat) in threats(&reached.hazards, reached) {
        let (subject, holdings) = match threat {
            Threat::File(entry, fate, part) => {
                files.push((at, entry, fate, part));
                continue;
            }
            Threat::Amend => (Subject::Amend, assessor.commits(workspace.head.commit.into_iter())?),
            Threat::Uncommit(to) => (Subject::Uncommit, assessor.commits_after(&to)?),
            Threat::Switch { to, creates } => {
                (Subject::Switch { from: workspace.head.label(), to, creates }, assessor.at_work_here()?)
            }
            Threat::Rebase => (Subject::Rebase { branch: workspace.head.label() }, assessor.at_work_here()?),
            Threat::DropStash(entry) => {
                let Some(stash) = workspace.repo.stash(entry)? else { continue };
                (Subject::DropStash { entry }, assessor.stashed(&stash, true)?)
            }
            Threat::PopStash(entry) => {
                let Some(stash) = workspace.repo.stash(entry)? else { continue };
                (Subject::PopStash { entry, branch: stash.branch.clone() }, assessor.stashed(&stash, false)?)
            }
        };
        risks.push((at, Risk { holdings, ..assessor.risk(at, subject) }));
    }
    risks.extend(assessor.files(files, threatened)?);
    risks.retain(|(_, risk)| !risk.holdings.is_empty());
    risks.sort_by_key(|(at, _)| *at);
    Ok(risks.into_iter().map(|(_, risk)| risk).collect())
}

struct Assessor<'a> {
    call: &'a Call<'a>,
    reached: &'a Reached<'a>,
    workspace: &'a Workspace,
    actor: Actor,
    asker: Asker,
    /// The other sessions and subagents on this machine that are working or idle.
    teammates: Vec<Actor>,
}

impl Assessor<'_> {
    fn active_teammates(&self) -> Result<Vec<Actor>> {
        let (now, mut active) = (clock::now(), Vec::new());
        for other in self.workspace.room.actors_since(now - Presence::SILENT_AFTER)? {
            let author = crate::store::copies::Who {
                developer: other.developer.clone(),
                session_id: Some(other.session_id.clone()),
                agent_id: other.agent_id.clone(),
            };
            if other.stopped.is_none()
                && !self.asker.owns(&author.author(0))
                && self.workspace.room.presence(&other.session_id, now)?.is_some_and(Presence::is_here)
            {
                active.push(other);
            }
        }
        Ok(active)
    }

    /// A finished subagent's work is its session's, which may be the caller's own.
    fn is_active(&self, author: &Author) -> bool {
        let is_them = |it: &Actor| {
            author.session_id.as_ref() == Some(&it.session_id)
                && (it.session_id != self.actor.session_id || it.agent_id == author.agent_id)
        };
        self.teammates.iter().any(is_them)
    }

    fn risk(&self, at: usize, subject: Subject) -> Risk {
        let top = self.reached.top();
        Risk {
            command: self.reached.hazards[at].command.clone(),
            subject,
            holdings: Vec::new(),
            own: Vec::new(),
            shares_a_file: false,
            elsewhere: (githook::resolve_links(&self.call.cwd) != top)
                .then(|| top.to_string_lossy().into_owned()),
        }
    }

    fn hold(&self, holdings: &mut Vec<Holding>, author: &Author, path: &str, is_deletion: bool) {
        let path = self.call.shown(self.reached.top(), path);
        let is_same = |it: &Holding| {
            let key = |it: &Author| (it.session_id.clone(), it.agent_id.clone(), it.commit.clone());
            key(&it.author) == key(author)
        };
        let at = holdings.iter().position(is_same).unwrap_or_else(|| {
            holdings.push(Holding { author: author.clone(), paths: Vec::new(), deleted: Vec::new() });
            holdings.len() - 1
        });
        let holding = &mut holdings[at];
        if author.ts > holding.author.ts {
            holding.author = author.clone();
        }
        if holding.paths.last() != Some(&path) {
            holding.deleted.extend(is_deletion.then(|| path.clone()));
            holding.paths.push(path);
        }
    }

    /// One risk for each command that acts on files.
    fn files(
        &self,
        mut files: Vec<(usize, Entry, Fate, Part)>,
        threatened: &mut Vec<Target>,
    ) -> Result<BTreeMap<usize, Risk>> {
        let (workspace, mut risks) = (self.workspace, BTreeMap::<usize, Risk>::new());
        files.retain(|(.., fate, _)| *fate <= Fate::Stashed || !self.teammates.is_empty());
        if files.len() > MANY_FILES {
            // A commit destroys nothing, and is stopped only for the lines of a teammate who is at work.
            let sessions: Vec<&str> = self.teammates.iter().map(|it| it.session_id.as_str()).collect();
            let theirs = workspace.room.paths_edited_by(&workspace.id, &sessions)?;
            files.retain(|(_, entry, fate, _)| *fate <= Fate::Stashed || theirs.contains(&entry.path));
            let known: HashSet<String> =
                workspace.room.paths_edited_only_by(&workspace.id, &self.actor.session_id)?;
            files.sort_by_key(|(_, entry, ..)| known.contains(&entry.path));
        }
        let removed = files.iter().filter(|(.., fate, _)| *fate <= Fate::Stashed);
        let target = |path: &str| Target { workspace: self.reached.workspace.clone(), path: path.to_owned() };
        threatened.extend(removed.map(|(_, entry, ..)| target(&entry.path)));
        let total = files.len();
        for (done, (at, entry, fate, part)) in files.into_iter().enumerate() {
            if Instant::now() > self.call.deadline() {
                faults::fault(format!("had time to guard only {done} of the command's {total} files"));
                break;
            }
            let owned = match self.owners_of(&entry, part) {
                // One unreadable file must not hide the others.
                Err(error) if error.is::<githook::Error>() => {
                    faults::fault(error);
                    continue;
                }
                owned => owned?,
            };
            let subject = match self.reached.hazards[at].action {
                Action::RemoveWorktree { .. } | Action::DeleteRepositories { .. } => Subject::Worktree,
                _ => Subject::Files(fate),
            };
            let risk = risks.entry(at).or_insert_with(|| self.risk(at, subject.clone()));
            let (own, others): (Vec<_>, Vec<_>) = owned.iter().partition(|it| self.asker.owns(&it.author));
            let at_stake: Vec<_> =
                others.iter().filter(|it| fate.discards() || self.is_active(&it.author)).collect();
            // A reset deletes some files and reverts others, and is spoken of as what it does to the teammates'.
            if !at_stake.is_empty() && (risk.holdings.is_empty() || fate == Fate::Reverted) {
                risk.subject = subject;
            }
            for owned in &at_stake {
                self.hold(&mut risk.holdings, &owned.author, &entry.path, entry.missing);
            }
            risk.shares_a_file |= !own.is_empty() && !at_stake.is_empty();
            risk.own.extend((!own.is_empty() && others.is_empty()).then_some((entry, fate, part)));
        }
        Ok(risks)
    }

    /// The file as the room knows it, after a fresh look if it has been written since.
    fn seen(&self, path: &str) -> Result<Option<Snapshot>> {
        let (workspace, changed) = (self.workspace, githook::changed_at(&self.reached.top().join(path)));
        let is_current = |seen: &Snapshot| changed.as_ref().is_some_and(|(_, when)| *when.end() < seen.ts);
        let head = workspace.repo.blob_id(workspace.head.commit, path)?;
        let known = workspace.room.snapshot(&workspace.id, path)?;
        if let Some(seen) = known.filter(|it| is_current(it) && it.head == head) {
            seen.dirty.then(|| lost::ensure_copy(workspace, path)).transpose()?;
            return Ok(Some(seen));
        }
        workspace.outlines.in_a_hurry(|| observe(workspace, path, Cause::FOUND))?;
        lost::ensure_copy(workspace, path)?;
        workspace.room.snapshot(&workspace.id, path)
    }

    fn owners_of(&self, entry: &Entry, part: Part) -> Result<Vec<Owned>> {
        let (workspace, repo, path) = (self.workspace, &self.workspace.repo, &entry.path);
        let Some(mut seen) = self.seen(path)? else { return Ok(Vec::new()) };
        let lines = &self.reached.full_status().files;
        let line = lines.binary_search_by(|line| line.entry.path.cmp(path)).ok().map(|at| &lines[at]);
        let index = line.filter(|line| line.entry.staged && !line.unmerged).map(|line| line.index);
        let edits = workspace.room.marked_in(&workspace.id, path)?;
        if lost::has_layout(&edits) {
            seen.print = WorkingFile::take(workspace, path)?.print;
        }
        let (base, print, state) = match (part, index) {
            (Part::Staged, Some(index)) => {
                let staged = repo.blob(index)?;
                (seen.head, Fingerprint::of(&staged), staged.state())
            }
            (Part::Unstaged, Some(index)) => (index, seen.print, seen.state),
            _ if !seen.dirty => return Ok(Vec::new()),
            _ => (seen.head, seen.print, seen.state),
        };
        let git_has_it = || {
            let file = WorkingFile::take(workspace, path)?;
            let bytes = file.content.bytes().or(file.raw.bytes());
            let blob = bytes.map(|bytes| repo.hash(bytes)).transpose()?;
            Ok(repo.checkout.is_interrupted() || entry.missing || blob.is_some_and(|id| repo.has(id)))
        };
        let base = Fingerprint::of(&repo.blob(base)?);
        owners(workspace, &edits, &base, (&print, state), git_has_it)
    }

    /// The active teammates who have edited this checkout on its present branch.
    fn at_work_here(&self) -> Result<Vec<Holding>> {
        let (workspace, mut holdings) = (self.workspace, Vec::new());
        let sessions: std::collections::BTreeSet<&SessionId> =
            self.teammates.iter().map(|it| &it.session_id).collect();
        for session_id in sessions {
            let presence = workspace.room.presence(session_id, clock::now())?;
            for edit in workspace.room.files_of(session_id, 20)? {
                let (author, path) = (Author::of(&edit, presence), &edit.file.path);
                let is_here = edit.checkout_id.as_ref() == Some(&workspace.id)
                    && (edit.branch == crate::workspace::branch_of(&workspace.head)
                        || workspace.room.snapshot(&workspace.id, path)?.is_some_and(|seen| seen.dirty));
                if is_here && self.is_active(&author) {
                    self.hold(&mut holdings, &author, path, false);
                }
            }
        }
        Ok(holdings)
    }

    fn commits_after(&self, revision: &str) -> Result<Vec<Holding>> {
        let Workspace { repo, head, .. } = self.workspace;
        let range = repo.commit_named(revision).zip(head.commit).filter(|_| !self.teammates.is_empty());
        let commits = range.map(|(to, head)| repo.commits_between(&[to], head)).transpose()?;
        self.commits(commits.into_iter().flatten().take(MAX_COMMITS).map(|(id, _)| id))
    }

    /// Those of these commits that an active teammate made in this checkout.
    fn commits(&self, commits: impl Iterator<Item = githook::ObjectId>) -> Result<Vec<Holding>> {
        let (workspace, mut holdings) = (self.workspace, Vec::new());
        for id in commits.filter(|_| !self.teammates.is_empty()) {
            let mut edits = workspace.room.files_of(&SessionId::of_commit(&short_id(id)), 20)?;
            if edits.is_empty() && Some(id) == workspace.head.commit {
                // The worker that reports a commit may not have run yet.
                crate::observe::catch_up_with_commits(workspace)?;
                edits = workspace.room.files_of(&SessionId::of_commit(&short_id(id)), 20)?;
            }
            for edit in edits.iter().filter(|edit| edit.checkout_id.as_ref() == Some(&workspace.id)) {
                let author = Author::of(edit, None);
                if self.is_active(&author) {
                    self.hold(&mut holdings, &author, &edit.file.path, false);
                }
            }
        }
        Ok(holdings)
    }

    /// Others' work in a stash. Where it `is_dropped`, that is anyone's that the tree does not have. Where it is
    /// popped, it is an active teammate's from another worktree.
    fn stashed(&self, stash: &Stash, is_dropped: bool) -> Result<Vec<Holding>> {
        let (workspace, mut holdings) = (self.workspace, Vec::new());
        if !is_dropped && self.teammates.is_empty() {
            return Ok(holdings);
        }
        let checkouts: Vec<CheckoutId> = workspace.room.checkouts()?.into_iter().map(|(id, _)| id).collect();
        let runs = workspace.room.runs_during(&workspace.id, stash.ts, stash.ts + 999)?;
        let mut writers = runs.iter().filter(|run| run.effect != Effect::ReadOnly);
        let made_it = writers.any(|run| run.author.session_id == self.actor.session_id);
        for path in workspace.repo.stashed_paths(stash)? {
            if Instant::now() > self.call.deadline() {
                faults::fault("had no time to look at all of the stash's files");
                break;
            }
            let content = workspace.repo.blob(workspace.repo.stashed_blob(stash, &path)?)?;
            let (base, print) =
                (Fingerprint::of(&workspace.repo.content(stash.base, &path)?), Fingerprint::of(&content));
            let mut edits = Vec::new();
            for checkout in &checkouts {
                edits.extend(workspace.room.marked_in(checkout, &path)?);
            }
            edits.sort_by_key(|edit| std::cmp::Reverse(edit.seq));
            let mut owned = owners(workspace, &edits, &base, (&print, content.state()), || Ok(true))?;
            // What no edit accounts for was stashed before agentmash saw it, unless this session stashed it.
            if owned.is_empty() && !made_it {
                let piece = Piece { author: None, lines: 0..print.line_count(), spots: Vec::new() };
                let author = Author::unknown(workspace.recorder.developer(), stash.ts);
                owned.push(Owned { piece, author, record: None });
            }
            let now = WorkingFile::take(workspace, &path)?;
            let has = |it: &Owned| {
                let lines = std::slice::from_ref(&it.piece.lines);
                now.content == content
                    || (!base.changes(&print).is_empty() && it.record.is_some())
                        && Transition { base: &base, was: &print, now: &now.print }.has(lines)
                        && layout::is_in(&layout::keys(&base, &print, lines), &base, &now.print)
            };
            for it in owned.iter().filter(|it| !self.asker.owns(&it.author)) {
                let is_from_elsewhere =
                    it.record.as_ref().is_some_and(|it| it.checkout_id.as_ref() != Some(&workspace.id));
                let is_at_stake =
                    if is_dropped { !has(it) } else { is_from_elsewhere && self.is_active(&it.author) };
                if is_at_stake {
                    self.hold(&mut holdings, &it.author, &path, content == Content::Absent);
                }
            }
        }
        Ok(holdings)
    }
}
