//! Reads and edits made with an agent's own file tools.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use agents::Answer;
use analysis::blame::Marks;
use analysis::content::Content;
use analysis::edit::summary::{self, Counts};
use analysis::edit::{Change, FileChange, Reach};
use analysis::part::Part;
use analysis::record::{Edit, Record};
use analysis::text;
use anyhow::Result;
use githook::{OnDisk, resolve_links};

use super::advise::{MAX_FILES, Subject, advise, can_look_past};
use super::call::{Call, Target};
use super::hazards::{self, Ruling};
use crate::base::{faults, ids};
use crate::collisions::evidence::Pending;
use crate::observe::cause::Cause;
use crate::observe::file::{self, arrive, note_read, observe};
use crate::observe::symbols;
use crate::store::room::{Actor, Intent};
use crate::team::diffs::{self, Diff};
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

/// The most files of one call that are reported at once. The next comparison finds the rest.
const MAX_REPORTED: usize = 50;

/// The target of a write, with the reason logged when there is none.
pub fn writable(call: &Call, path: &Path) -> Result<Option<Target>> {
    Ok(call.target(path)?.map_err(|why| faults::skipped(format!("{} {why}", path.display()))).ok())
}

/// A move is the end of one path and a write to another.
fn each_path(files: &[FileChange]) -> impl Iterator<Item = (&PathBuf, Change, Option<&PathBuf>)> {
    files.iter().flat_map(|file| {
        let arrival = file.move_to.as_ref().map(|to| (to, Change::Opaque(Reach::Whole), None));
        [(&file.path, file.change.clone(), file.move_to.as_ref())].into_iter().chain(arrival)
    })
}

/// Looks at a file that is about to be read or changed.
pub fn subject(call: &Call, target: Target, change: Option<&Change>) -> Result<Subject> {
    let actor = call.actor(&target.workspace)?;
    let file =
        target.workspace.outlines.in_a_hurry(|| observe(&target.workspace, &target.path, Cause::FOUND))?;
    let pending = change.map(|change| Pending::of(&target.workspace.repo, &file, change)).transpose()?;
    Ok(Subject { target, actor, file, pending, is_guarded: false })
}

pub fn before(call: &Call, tool: &str, files: &[FileChange]) -> Result<Answer> {
    let deleted = files.iter().filter(|each| each.change == Change::Delete && each.move_to.is_none());
    let deleted = deleted.take(MAX_REPORTED).map(|each| resolve_links(&call.cwd.join(&each.path)));
    let ruling = hazards::deletion(call, tool, deleted.collect());
    let mut subjects = Vec::new();
    let mut paths: Vec<_> = each_path(files).collect();
    // Files that exist are the likeliest to hold someone's work.
    paths.sort_by_cached_key(|(path, ..)| !call.cwd.join(path).exists());
    for (at, (path, change, moved)) in paths.into_iter().enumerate() {
        if !can_look_past(call, at) {
            break;
        }
        let Some(target) = writable(call, path)? else { continue };
        let subject = subject(call, target, Some(&change))?;
        if moved.is_none() {
            let counts = match &subject.pending {
                Some(Pending::Known { content, .. }) => Counts::between(&subject.file.content, content),
                _ => None,
            };
            announce(call, &subject, tool, &change, &summary::of_result(&change, counts))?;
        }
        subjects.push(subject);
    }
    advise_or_withdraw(call, &mut subjects, &ruling)
}

/// Gives the guard's ruling and the advice, and takes back the announcements of a call that either refuses.
pub fn advise_or_withdraw(call: &Call, subjects: &mut [Subject], ruling: &Ruling) -> Result<Answer> {
    for subject in subjects.iter_mut() {
        let is_deleted = matches!(subject.pending, Some(Pending::Known { content: Content::Absent, .. }));
        subject.is_guarded = is_deleted || ruling.covers(&subject.target);
    }
    let mut answer = ruling.answer.clone().and(advise(call, subjects)?);
    answer.about.strict |= ruling.answer.about.strict;
    for Subject { target, actor, .. } in subjects.iter().filter(|_| answer.refuse) {
        target.workspace.room.drop_intents(actor.key, Some(&target.path))?;
    }
    Ok(answer)
}

/// Tells the room what is about to be written. It comes before the search for holders, so that of two agents
/// in different checkouts which check at the same instant, at least one sees the other.
pub fn announce(call: &Call, subject: &Subject, tool: &str, change: &Change, summary: &str) -> Result<()> {
    let Subject { target, actor, file, pending, .. } = subject;
    let Some(Pending::Known { content, print, quoted, exact: true }) = pending else { return Ok(()) };
    if *content == file.content {
        return Ok(());
    }
    let parts = file.print.around_change(print);
    let [before, after] = parts.as_ref().map_or([&file.print, print], |parts| parts.each_ref());
    let intent = Intent {
        actor: actor.key,
        record: record(call, target, actor, tool, (change, summary), content.state())?,
        call: call.moment.call_id.clone(),
        state: content.state(),
        quoted: quoted.clone(),
        landed: false,
        version: Some(content.version()),
        marks: Marks::of(before, after),
    };
    target.workspace.room.write(|| target.workspace.room.save_intent(&intent))
}

/// Several installs may fire for one tool call, so the record's id follows from the call. A script may give
/// no call id, or the same one every time, so the change and its result go into the id too.
fn record(
    call: &Call,
    target: &Target,
    actor: &Actor,
    tool: &str,
    (change, summary): (&Change, &str),
    state: u64,
) -> Result<Record<Edit>> {
    let mut digest = DefaultHasher::new();
    (&actor.agent_id, &call.moment.call_id, change, state).hash(&mut digest);
    let Target { workspace, path } = target;
    let id = ids::of_record(&[&actor.session_id, &workspace.id, path, &digest.finish().to_string()]);
    let by = call.edit_record(workspace, actor, tool, true)?;
    Ok(Record { id, ..by.editing(path, Some(text::clean(summary, 300))) })
}

pub fn after(
    call: &Call,
    tool: &str,
    files: &[FileChange],
    failed: bool,
    original: Option<&str>,
) -> Result<Answer> {
    for (path, change, moved) in each_path(files).take(MAX_REPORTED) {
        let Some(target) = writable(call, path)? else { continue };
        let (workspace, actor) = (&target.workspace, call.actor(&target.workspace)?);
        if failed {
            workspace.room.drop_intents(actor.key, Some(&target.path))?;
            continue;
        }
        // A path in another repository means nothing in this room, and is not for its team to see.
        let path_here = |path: Option<&PathBuf>| -> Result<Option<String>> {
            let other = path.map(|path| call.target(path)).transpose()?.and_then(Result::ok);
            Ok(other.filter(|other| other.workspace.id == workspace.id).map(|other| other.path))
        };
        let source = files.iter().find(|each| each.move_to.as_ref() == Some(path));
        let (moved_to, from) = (path_here(moved)?, path_here(source.map(|each| &each.path))?);
        symbols::prepare(workspace, &target.path, call.deadline()).unwrap_or_else(faults::fault);
        let _turn = file::lock(workspace, &target.path, from.as_deref())?;
        // The tool has finished, so there is no write to wait for.
        let on_disk = OnDisk::read(&workspace.checkout().top.join(&target.path))?;
        let file = WorkingFile::of(workspace, &target.path, on_disk)?;
        if let Some(original) = original {
            catch_up_to(workspace, actor.key, &file, &change, original)?;
        }
        let summary = match &moved_to {
            Some(to) => format!("moved to {to}"),
            None => summary_of(&target, &actor, &file, &change, original)?,
        };
        let mut record = record(call, &target, &actor, tool, (&change, &summary), file.content.state())?;
        record.body.moved_to = moved_to;
        // The sync process gets the text first, so that it has it when it finds the record.
        if files.len() == 1 && diffs::are_streamed(workspace, &file.path, [&file.committed, &file.content])? {
            crate::team::waking::wake(workspace, Diff::of(&record.id, &change).as_ref())?;
        }
        let cause =
            Cause::Reported { actor: actor.key, record: &record, call: call.moment.call_id.as_deref() };
        arrive(workspace, &file, from.as_deref(), cause, call.began)?;
    }
    Ok(Answer::default())
}

/// An edit is counted on the file as it was before, which the hook before it saw, or else the tool may tell.
fn summary_of(
    target: &Target,
    actor: &Actor,
    file: &WorkingFile,
    change: &Change,
    original: Option<&str>,
) -> Result<String> {
    let mut intents = target.workspace.room.intents(&target.path)?.into_iter();
    let announced = intents.find(|intent| intent.actor == actor.key && intent.state == file.content.state());
    Ok(announced.and_then(|intent| intent.record.body.summary).unwrap_or_else(|| {
        let counts = original.and_then(|original| {
            let after = change.apply(Some(original.as_bytes())).ok()?.text?;
            Counts::between(&Content::text(original), &Content::text(after))
        });
        summary::of_result(change, counts)
    }))
}

/// Where no hook ran before the edit, the file that it found may hold changes that are not its own.
fn catch_up_to(
    workspace: &Workspace,
    actor: i64,
    file: &WorkingFile,
    change: &Change,
    original: &str,
) -> Result<()> {
    let Workspace { room, id, .. } = workspace;
    let was_announced = room.intents(&file.path)?.iter().any(|intent| intent.actor == actor);
    let is_seen = room.snapshot(id, &file.path)?.is_some_and(|seen| seen.state == file.content.state());
    let explains =
        || change.apply(Some(original.as_bytes())).is_ok_and(|it| it.text.as_deref() == file.raw.bytes());
    if was_announced || is_seen || !matches!(change, Change::Replace(_)) || !explains() {
        return Ok(());
    }
    let before = WorkingFile::of(workspace, &file.path, OnDisk::Bytes(original.into()))?;
    file::pass_through(workspace, &before)
}

/// Advice on a read comes in time for the agent to choose differently. `shown` is false before the read has run.
pub fn read(call: &Call, paths: &[PathBuf], part: &Part, shown: bool) -> Result<Answer> {
    let mut subjects = Vec::new();
    for path in paths.iter().take(MAX_FILES) {
        let Ok(target) = call.target(path)? else { continue };
        let subject = subject(call, target, None)?;
        if shown {
            note_read(&subject.target.workspace, subject.actor.key, &subject.file, &[part])?;
        }
        subjects.push(subject);
    }
    advise(call, &subjects)
}
