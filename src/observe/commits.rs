//! Reporting the commits made in a checkout, each once, whether or not a hook announced them.

use analysis::blame::{Marks, blame};
use analysis::diff;
use analysis::edit::summary::{self, CommitFile};
use analysis::fingerprint::Fingerprint;
use analysis::record::{COMMIT_TOOL, Kind, Record};
use analysis::shell::Effect;
use analysis::text;
use anyhow::Result;
use githook::{Changed, Commit, Made, Move, ObjectId, object_id};

use super::{file, footprints};
use crate::room::{Origin, Run};
use crate::site::{Site, is_ours};
use crate::{clock, ids};

/// A commit lists this many of its files in the room, and says how many it has.
const MOST_FILES: usize = 50;

/// What the post-commit hook saw at the moment of a commit.
#[derive(Debug, Clone)]
pub struct Reported {
    pub commit: ObjectId,
    pub branch: Option<String>,
    /// The agent session whose shell ran git, if its environment says so.
    pub session: Option<String>,
}

/// A commit that may be new work.
struct Candidate {
    id: ObjectId,
    /// HEAD before it.
    previous: Option<ObjectId>,
    made: Made,
    branch: Option<String>,
    session: Option<String>,
}

/// Begins to follow a checkout. Commits from before this moment are history.
pub fn start_following(site: &Site) -> Result<()> {
    let since = clock::file_now();
    let last_move = Move::mark(&site.repo.moves()).unwrap_or_else(|| (since / 1000).to_string());
    let known = site.room.update_checkout(&site.id, &site.checkout().top, |known| {
        if known.since.is_none() {
            (known.since, known.last_move) = (Some(since), last_move);
            (known.head, known.branch) =
                (site.head.commit.map(|id| id.to_string()), site.head.branch.clone());
        }
    });
    known.map(drop)
}

pub fn catch_up(site: &Site, reported: Option<Reported>) -> Result<()> {
    let known = site.room.checkout(&site.id)?.unwrap_or_default();
    // HEAD is read first, so that a commit made meanwhile cannot look like one that the reflog lacks.
    let (head, is_rebasing) = (site.repo.head_of(site.checkout())?, site.checkout().is_rebasing());
    let moves = site.repo.moves();
    let old_head = known.head.as_deref().and_then(object_id);

    let mut candidates = logged(&moves, Move::count_since(&moves, &known.last_move), head.label());
    let is_unlogged = head.commit != old_head && !moves.iter().any(|entry| Some(entry.to) == head.commit);
    if is_unlogged
        && !is_rebasing
        && head.branch == known.branch
        && old_head.zip(head.commit).map_or(Ok(true), |(old, new)| site.is_in(old, new))?
    {
        let found =
            |id| Candidate { id, previous: None, made: Made::ByCommit, branch: head.label(), session: None };
        candidates.extend(site.repo.made_since(old_head, &head).into_iter().map(found));
    }
    if let Some(Reported { commit, branch, session }) = reported {
        match candidates.iter_mut().find(|candidate| candidate.id == commit) {
            Some(candidate) => (candidate.branch, candidate.session) = (branch, session),
            None => {
                // Later entries for the commit only moved HEAD back to it.
                let at = moves.iter().rposition(|entry| entry.to == commit);
                let stayed = known.branch.is_none() || known.branch == branch;
                let previous = at.map_or(old_head.filter(|_| stayed), |at| before(&moves, at));
                let made = at.and_then(|at| moves[at].made()).unwrap_or(Made::ByCommit);
                candidates.push(Candidate { id: commit, previous, made, branch, session });
            }
        }
    }

    for candidate in candidates.iter().filter(|candidate| site.repo.has(candidate.id)) {
        report(site, candidate, &moves)?;
    }
    let updated = site.room.update_checkout(&site.id, &site.checkout().top, |known| {
        // Git shows no reflog while HEAD is unborn, and the old entries come back afterwards.
        if let Some(mark) = Move::mark(&moves) {
            known.last_move = mark;
        }
        // The commits that a rebase has yet to replay would look like new ones on top of this HEAD.
        if !is_rebasing {
            (known.head, known.branch) = (head.commit.map(|id| id.to_string()), head.branch.clone());
        }
    });
    updated.map(drop)
}

/// The commits that the newest `count` of `moves` made, oldest first. HEAD is now on `branch`.
fn logged(moves: &[Move], count: usize, mut branch: Option<String>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (at, entry) in moves.iter().enumerate().take(count) {
        if let Some(made) = entry.made() {
            let (previous, branch) = (before(moves, at), branch.clone());
            candidates.push(Candidate { id: entry.to, previous, made, branch, session: None });
        }
        if let Some(left) = entry.left_branch() {
            branch =
                Some(object_id(left).map_or_else(|| left.to_owned(), |id| id.to_hex_with_len(7).to_string()));
        }
    }
    candidates.reverse();
    candidates
}

/// Where HEAD was before the move at `at`.
fn before(moves: &[Move], at: usize) -> Option<ObjectId> {
    moves.get(at + 1).filter(|_| !moves[at].is_initial()).map(|entry| entry.to)
}

fn report(site: &Site, candidate: &Candidate, moves: &[Move]) -> Result<()> {
    let commit = site.repo.commit(candidate.id)?;
    let parent = commit.parents.first().copied();
    // The same tree on the same parent is the same work, whatever its message or date.
    let key =
        format!("commit {} {} {}", site.id, commit.tree, parent.map(|id| id.to_string()).unwrap_or_default());
    if commit.parents.len() > 1
        || parent.is_some_and(|parent| !site.repo.has(parent))
        || site.room.recall::<bool>(&key)?.is_some()
    {
        return Ok(());
    }
    // To git, the oldest commit of a shallow clone has no parent, and so neither has an amend of it.
    let has_same_parents =
        |old: Commit| old.parents.iter().filter(|parent| site.repo.has(**parent)).eq(&commit.parents);
    let is_amended = |old: &ObjectId| *old != commit.id && site.repo.commit(*old).is_ok_and(has_same_parents);
    let amended = candidate.previous.filter(is_amended);
    let base = amended.or(parent);
    let changes = site.repo.commit_changes(base, commit.id)?;
    let is_squash =
        amended.is_none() && candidate.made == Made::ByCommit && is_squash(site, &commit, &changes, moves)?;
    let files = if is_squash { Vec::new() } else { files_of(changes) };

    // The object's own time has milliseconds, and does not follow GIT_COMMITTER_DATE.
    let written = site.repo.written_at(commit.id).map_or(commit.ts..=commit.ts + 999, |time| time..=time);
    let made_it = |run: &Run| run.commits || candidate.session.as_ref() == Some(&run.author.session_id);
    let mut runs = site.room.runs_during(&site.id, *written.start(), *written.end())?;
    runs.retain(made_it);
    let committer = runs.first().filter(|first| runs.iter().all(|run| run.actor == first.actor));

    let short = commit.id.to_hex_with_len(7).to_string();
    let is_the_developer = site.repo.user_email().is_none_or(|email| email == commit.committer);
    let developer = if is_the_developer && site.settings.developer.is_some() {
        site.developer()
    } else {
        text::quote(&commit.committer, 200)
    };
    let template = Record {
        ts: if (commit.ts..commit.ts + 1000).contains(written.start()) {
            *written.start()
        } else {
            commit.ts
        }
        .min(clock::now()),
        tool: Some(COMMIT_TOOL.to_owned()),
        git_branch: candidate.branch.as_deref().and_then(text::branch_name),
        task_hint: Some(text::clean(&commit.subject, 200))
            .filter(|subject| site.settings.share_hints && !subject.is_empty()),
        commit: Some(commit.id.to_string()),
        author_session: committer.map(|run| run.author.session_id.clone()),
        agent_id: committer.and_then(|run| run.author.agent_id.clone()),
        ..site.record(Kind::Edit, &developer, &format!("commit-{short}"))?
    };
    let made = Making { site, commit: &commit, template: &template, committer };
    for file in files.iter().take(MOST_FILES) {
        site.room.write(|| made.report_file(file, &short, files.len()))?;
    }
    site.room.write(|| {
        if !files.is_empty() {
            let report_id = ids::derived(&[&site.id, &commit.id.to_string(), ""]);
            let end = Record {
                report_id,
                event_type: Kind::SessionEnd,
                end_reason: Some("other".to_owned()),
                task_hint: None,
                ..template.clone()
            };
            site.room.append(&end, Origin::Here)?;
        }
        footprints::follow(
            site,
            template.git_branch.as_deref(),
            files.iter().skip(MOST_FILES).map(|file| file.path.as_str()),
        )?;
        site.room.remember(&key, &true)
    })
}

/// A squash brings no new work. Its branch may be gone by now, so former tips are tried too.
fn is_squash(site: &Site, commit: &Commit, changes: &[Changed], moves: &[Move]) -> Result<bool> {
    let surveyed = site.room.branches(&site.repo_id())?.into_iter().map(|surveyed| surveyed.branch);
    let mut tips: Vec<ObjectId> =
        site.repo.branches()?.into_iter().chain(surveyed).map(|branch| branch.tip).collect();
    tips.extend(moves.windows(2).filter(|pair| pair[0].made().is_none()).map(|pair| pair[1].to).take(32));
    tips.extend(site.repo.fetched_tips());
    tips.sort_unstable();
    tips.dedup();
    // What was made here after this commit, such as its own amend, was not there to be merged.
    let (later, earlier) = moves.split_at(moves.iter().rposition(|entry| entry.to == commit.id).unwrap_or(0));
    let was_made_later = |tip: &ObjectId| {
        later.iter().any(|entry| entry.to == *tip && entry.made().is_some())
            && !earlier.iter().any(|entry| entry.to == *tip)
    };
    tips.retain(|tip| !was_made_later(tip));
    Ok(site.repo.squashed_branch(commit, changes, &tips)?.is_some())
}

struct File {
    path: String,
    old: Option<ObjectId>,
    new: Option<ObjectId>,
    counts: Option<(u32, u32)>,
    moved_to: Option<String>,
}

/// A rename is the end of one path and a change to another, as protocol 1 has it.
fn files_of(changes: Vec<Changed>) -> Vec<File> {
    let split = |Changed { path, from, old, new, counts }| {
        let gone =
            from.map(|from| File { path: from, old, new: None, counts: None, moved_to: Some(path.clone()) });
        gone.into_iter().chain([File { path, old, new, counts, moved_to: None }])
    };
    changes.into_iter().flat_map(split).filter(|file| !is_ours(&file.path)).collect()
}

struct Making<'a> {
    site: &'a Site,
    commit: &'a Commit,
    template: &'a Record,
    /// The session's command that made the commit.
    committer: Option<&'a Run>,
}

impl Making<'_> {
    /// Lines that a session has already reported stay that session's, and the commit answers for the rest.
    fn report_file(&self, file: &File, short: &str, files: usize) -> Result<()> {
        let (site, path) = (self.site, &file.path);
        let content = site.repo.blob(file.new)?;
        let (before, after) = (Fingerprint::of(&site.repo.blob(file.old)?), Fingerprint::of(&content));
        let earlier = site.room.marked_in(&site.id, path)?;
        let pieces = blame(&before, &after, &earlier.iter().map(|edit| &edit.marks).collect::<Vec<_>>());
        let (mut owners, mut unowned, mut unseen) = (Vec::new(), Vec::new(), false);
        for piece in &pieces {
            let record = piece.author.map(|at| site.room.record(earlier[at].seq)).transpose()?.flatten();
            unseen |= record.is_none();
            match record.filter(|record| record.commit.is_none() && record.owner().is_some()) {
                Some(record) => owners.push(record),
                None => unowned.push(piece.lines.clone()),
            }
        }
        let mut marks =
            Marks::within(&before, &after, |lines| unowned.iter().any(|piece| diff::overlaps(piece, lines)));
        let id = |salt: &str| ids::derived(&[&site.id, &self.commit.id.to_string(), path, salt]);

        if unseen && let Some(run) = self.wrote_and_committed(path)? {
            let change_summary = run.author.tool.as_deref().map(summary::of_command);
            let (git_branch, file_path) = (self.template.git_branch.clone(), Some(path.clone()));
            let mut edit = Record {
                report_id: id("written"),
                change_summary,
                git_branch,
                file_path,
                ..run.author.clone()
            };
            footprints::attach(site, &mut edit, Some(self.commit.id), &content)?;
            if let Some(seq) = site.room.append(&edit, Origin::Here)? {
                site.room.mark(seq, content.state(), &std::mem::take(&mut marks))?;
            }
        }

        let what = match (file.new, file.counts) {
            (None, _) => CommitFile::Deleted,
            (_, Some((added, removed))) => CommitFile::Lines { added, removed },
            (_, None) => CommitFile::Binary,
        };
        let mut record = Record {
            report_id: id("committed"),
            file_path: Some(path.clone()),
            change_summary: Some(summary::of_commit(short, what, files)),
            moved_to: file.moved_to.clone(),
            ..self.template.clone()
        };
        let writer = owners.iter().max_by_key(|owner| owner.ts).filter(|_| unowned.is_empty());
        if let (None, Some(writer)) = (self.committer, writer) {
            (record.author_session, record.agent_id) =
                (Some(writer.session_id.clone()), writer.agent_id.clone());
        }
        footprints::attach(site, &mut record, Some(self.commit.id), &content)?;
        site.room
            .append(&record, Origin::Here)?
            .map_or(Ok(()), |seq| site.room.mark(seq, content.state(), &marks))
    }

    /// The committing command, if it also wrote the file.
    fn wrote_and_committed(&self, path: &str) -> Result<Option<&Run>> {
        let Some(committer) = self.committer.filter(|run| run.effect == Effect::Any) else { return Ok(None) };
        let Some((_, when)) = githook::changed_at(&self.site.checkout().top.join(path)) else {
            return Ok(None);
        };
        let credited = file::credited(self.site, path, &when, *when.start())?;
        Ok(credited.is_some_and(|(run, _)| run.actor == committer.actor).then_some(committer))
    }
}
