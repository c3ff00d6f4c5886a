//! A commit as records: an edit for each of its files, and then the end of its session.

use analysis::blame::{Marks, blame};
use analysis::content::Content;
use analysis::diff::{self, Lines};
use analysis::edit::summary::{self, CommitFile};
use analysis::fingerprint::Fingerprint;
use analysis::record::{COMMIT_TOOL, Kind, Provenance, Record, SessionId, Task};
use analysis::shell::Effect;
use analysis::text;
use anyhow::Result;
use githook::{Changed, Commit, ObjectId, short_id};

use crate::base::{clock, ids};
use crate::observe::cause::credited;
use crate::observe::footprints::Draft;
use crate::observe::withheld::commits::Clearance;
use crate::observe::{footprints, withheld};
use crate::store::room::{Batch, Origin, Reason, Run};
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, is_ours};

/// A commit lists this many of its files in the room, and says how many it has.
const MAX_FILES: usize = 50;

/// Doing it again for the same commit adds no record.
pub fn append(
    workspace: &Workspace,
    commit: &Commit,
    changes: Vec<Changed>,
    branch: Option<&str>,
    session: Option<&str>,
    cleared: Clearance,
) -> Result<()> {
    let Workspace { repo, room, recorder, .. } = workspace;
    for Changed { path, from, new, .. } in &changes {
        if let Some(from) = from {
            withheld::follow_move(workspace, branch, [from, path], || Ok(repo.blob(*new)?))?;
        }
    }
    let files = files_of(changes);
    // The object's own time has milliseconds, and does not follow GIT_COMMITTER_DATE.
    let written = repo.written_at(commit.id).map_or(commit.ts..=commit.ts + 999, |time| time..=time);
    let made_it = |run: &Run| run.commits || session == Some(run.author.session_id.as_str());
    let mut runs = room.runs_during(&workspace.id, *written.start(), *written.end())?;
    runs.retain(made_it);
    let committer = runs.first().filter(|first| runs.iter().all(|run| run.actor == first.actor));

    let short = short_id(commit.id);
    let is_the_developer = repo.user_email().is_none_or(|email| email.eq_ignore_ascii_case(&commit.author));
    let is_renamed = is_the_developer && workspace.settings.developer.is_some();
    let developer = if is_renamed { recorder.developer() } else { text::quote(&commit.author, 200) };
    let subject =
        Some(text::clean(&commit.subject, 200)).filter(|subject| cleared.has_subject && !subject.is_empty());
    let by = Provenance {
        task: Task { prompt_id: None, hint: subject },
        commit: Some(commit.id.to_string()),
        author_session: committer.map(|run| run.author.session_id.clone()),
        agent_id: committer.and_then(|run| run.author.agent_id.clone()),
        ..Provenance::of_tool(COMMIT_TOOL)
    };
    let ts =
        if (commit.ts..commit.ts + 1000).contains(written.start()) { *written.start() } else { commit.ts };
    let template = Record {
        ts: ts.min(clock::now()),
        branch: branch.and_then(text::branch_name),
        ..recorder.record(&developer, &SessionId::of_commit(&short), by)?
    };
    let reporter = Reporter { workspace, commit, template: &template, committer };
    let branch = &template.branch;
    for file in files.iter().take(MAX_FILES) {
        let _turn = workspace.lock_file(&file.path)?;
        reporter.report_file(file, &short, files.len())?;
    }
    room.write(|| {
        if !files.is_empty() {
            let id = ids::of_record(&[&workspace.id, &commit.id.to_string(), ""]);
            let ending = |by| Kind::SessionEnd { reason: Some("other".to_owned()), by: Box::new(by) };
            let mut end = Record { id, ..template.clone().map(ending) };
            end.body.forget_hint();
            let is_unheard_of = !room.has_sent_records_of(&end.session_id)?;
            room.keeping_back(is_unheard_of, || room.append(&end, Origin::Here))?;
        }
        let unlisted = files.iter().skip(MAX_FILES).map(|file| file.path.as_str());
        if cleared.is_sent { footprints::follow(workspace, branch.as_deref(), unlisted) } else { Ok(()) }
    })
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

/// Makes the records of one commit's files.
struct Reporter<'a> {
    workspace: &'a Workspace,
    commit: &'a Commit,
    template: &'a Record<Provenance>,
    /// The session's command that made the commit.
    committer: Option<&'a Run>,
}

impl Reporter<'_> {
    /// Lines that a session has already reported stay that session's, and the commit answers for the rest.
    fn report_file(&self, file: &File, short: &str, files: usize) -> Result<()> {
        let (workspace, path) = (self.workspace, &file.path);
        let (old, content) = (workspace.repo.blob(file.old)?, workspace.repo.blob(file.new)?);
        withheld::pauses::withhold_swept(workspace, path, [&old, &content])?;
        let (before, after) = (Fingerprint::of(&old), Fingerprint::of(&content));
        let earlier = workspace.room.marked_in(&workspace.id, path)?;
        let pieces = blame(&before, &after, &earlier.iter().map(|edit| &edit.marks).collect::<Vec<_>>());
        let (mut owners, mut unowned, mut unseen) = (Vec::new(), Vec::new(), Vec::new());
        for piece in &pieces {
            let record = piece.author.map(|at| workspace.room.edit(earlier[at].seq)).transpose()?.flatten();
            match record {
                Some(record) if record.commit().is_none() && record.owner().is_some() => owners.push(record),
                Some(_) => unowned.push(piece.lines.clone()),
                None => unseen.push(piece.lines.clone()),
            }
        }
        let marks_of = |pieces: &[Lines]| {
            Marks::within(&before, &after, |lines| pieces.iter().any(|piece| diff::overlaps(piece, lines)))
        };
        let id = |salt: &str| ids::of_record(&[&workspace.id, &self.commit.id.to_string(), path, salt]);
        let (batch, room, state) = (Batch::default(), &workspace.room, content.state());
        let draft = |edit| Draft::of_edit(workspace, edit, Some(self.commit.id), [&old, &content]);
        let add = |draft, lines: &[Lines]| {
            let marks = marks_of(lines);
            batch.add(move || Draft::append(draft)?.map_or(Ok(()), |seq| room.mark(seq, state, &marks)));
        };

        if let Some(when) = workspace.changed_at(path).filter(|_| !unseen.is_empty())
            && let Some((run, _)) = credited(workspace, path, &when, *when.start())?
        {
            // A command has brought lines of which nothing was forecast.
            batch.add(move || room.set_due(run.actor, &workspace.id, path, Reason::Written));
        }
        // A command that picks or applies somebody else's commit has not written its lines.
        if !unseen.is_empty()
            && self.commit.author.eq_ignore_ascii_case(&self.commit.committer)
            && !workspace.room.has_recorded(&workspace.id, path, &content)?
            && let Some(run) = self.writer(path, &content)?
        {
            let edit = run.edit_of(path);
            let edit = Record { id: id("written"), branch: self.template.branch.clone(), ..edit };
            add(draft(edit.clone())?, &unseen);
            owners.push(edit);
        } else {
            unowned.append(&mut unseen);
        }

        let what = match (file.new, file.counts) {
            (None, _) => CommitFile::Deleted,
            (_, Some((added, removed))) => CommitFile::Lines { added, removed },
            (_, None) => CommitFile::Binary,
        };
        let edit = self.template.clone().editing(path, Some(summary::of_commit(short, what, files)));
        let mut record = Record { id: id("committed"), ..edit };
        record.body.moved_to.clone_from(&file.moved_to);
        let writer = owners.iter().max_by_key(|owner| owner.ts).filter(|_| unowned.is_empty());
        if let (None, Some(writer)) = (self.committer, writer) {
            (record.body.by.author_session, record.body.by.agent_id) =
                (Some(writer.session_id.clone()), writer.by.agent_id.clone());
        }
        let committed = draft(record)?;
        let later = footprints::later_work(workspace, self.template.branch.as_deref(), path, &committed)?;
        add(committed, &unowned);
        batch.add(|| later.into_iter().try_for_each(|draft| draft.append().map(drop)));
        batch.write(room)
    }

    /// The command that wrote this `content` before anything had looked: the committing one, or one that plainly
    /// writes the file and whose report has not come.
    fn writer(&self, path: &str, content: &Content) -> Result<Option<Run>> {
        let workspace = self.workspace;
        let Some(when) = workspace.changed_at(path) else { return Ok(None) };
        let Some((run, writes)) = credited(workspace, path, &when, *when.start())? else { return Ok(None) };
        if let Some(committer) = self.committer.filter(|by| by.effect == Effect::Any && by.actor == run.actor)
        {
            return Ok(Some(committer.clone()));
        }
        // The file's time says nothing of a version that has been written over.
        let came_first = writes && *when.start() <= self.template.ts;
        Ok((came_first && WorkingFile::take(workspace, path)?.content == *content).then_some(run))
    }
}
