//! Noticing that one working file has changed.

mod found;
mod moved;
mod rewrites;
mod sources;
mod step;

use analysis::part::Part;
use anyhow::Result;
use githook::OnDisk;

pub use moved::{arrive, baseline};
pub use rewrites::rewrites;
pub use sources::{Sources, is_missing};

use crate::base::{clock, faults};
use crate::observe::cause::Cause;
use crate::store::room::{FileLock, View};
use crate::workspace::Workspace;
use crate::workspace::working_file::{WorkingFile, read_settled};

/// Looks at a file, and records any change since it was last seen.
pub fn observe(workspace: &Workspace, path: &str, cause: Cause<'_>) -> Result<WorkingFile> {
    observe_among(workspace, path, cause, None)
}

/// The same, for a caller that knows all the missing files which this one may have been moved from.
pub fn observe_among(
    workspace: &Workspace,
    path: &str,
    cause: Cause<'_>,
    sources: Option<&Sources>,
) -> Result<WorkingFile> {
    let started = clock::file_now();
    let file = WorkingFile::take(workspace, path)?;
    let seen = workspace.room.snapshot(&workspace.id, path)?;
    let is_known = seen.as_ref().is_some_and(|seen| {
        seen.state == file.content.state() && seen.head == file.head && !seen.print.is_outdated()
    });
    if workspace.settings.disabled || (is_known && matches!(cause, Cause::Found { .. })) {
        return Ok(file);
    }
    let from = moved::source(workspace, &file, seen.as_ref(), sources)?;
    let _turn = lock(workspace, path, from.as_deref())?;
    // Another process may have seen a later state while this one waited.
    let raw = read_settled(workspace, workspace.checkout(), path)?;
    let file = if raw == file.raw { file } else { WorkingFile::of(workspace, path, raw)? };
    arrive(workspace, &file, from.as_deref(), cause, started)?;
    Ok(file)
}

/// Locks a file, and the path that it has come `from` if it was moved.
pub fn lock(workspace: &Workspace, path: &str, from: Option<&str>) -> Result<FileLock> {
    FileLock::take(&workspace.home, &workspace.id, from.into_iter().chain([path]))
}

/// Records a state that a file had before its present one, at a time that nobody knows. The caller has the file's lock.
pub fn pass_through(workspace: &Workspace, earlier: &WorkingFile) -> Result<()> {
    workspace.room.await_turn()?;
    step::advance(workspace, earlier, Cause::FOUND, 0)?.write(&workspace.room)
}

/// Takes a file into which lost work has just been put back. Its lines keep the authors that they had, so this is
/// nobody's edit. The caller has the file's lock.
pub fn observe_restored(workspace: &Workspace, path: &str) -> Result<()> {
    let ts = clock::file_now();
    let file = WorkingFile::of(workspace, path, OnDisk::read(&workspace.checkout().top.join(path))?)?;
    crate::observe::lost::follow_rescue(workspace, &file).unwrap_or_else(faults::fault);
    workspace.room.set_snapshot(&workspace.id, path, &file.snapshot(ts))
}

/// Records the edits that were let through and are on disk, whose reports may never come: a hook can be killed.
pub fn observe_announced(workspace: &Workspace) -> Result<()> {
    let paths = workspace.room.announced_paths(&workspace.id)?;
    paths.iter().try_for_each(|path| observe(workspace, path, Cause::FOUND).map(drop))
}

/// Notes that an actor knows all of the file as it is.
fn see(workspace: &Workspace, actor: i64, file: &WorkingFile) -> Result<()> {
    let view = View { seq: workspace.room.last_seq()?, head: file.head, print: file.print.clone() };
    workspace.room.set_view(actor, &workspace.id, &file.path, &view)
}

/// Notes that an actor was shown these parts of the file, or with none all of it.
pub fn note_read(workspace: &Workspace, actor: i64, file: &WorkingFile, parts: &[&Part]) -> Result<()> {
    let Workspace { room, id, .. } = workspace;
    file.print.ready_to_store();
    let _turn = workspace.lock_file(&file.path)?;
    let partial = view_after(workspace, actor, file, parts)?;
    room.write(|| {
        match &partial {
            Some((view, _)) => room.set_view(actor, id, &file.path, view)?,
            None => see(workspace, actor, file)?,
        }
        if partial.as_ref().is_some_and(|(_, is_wiser)| !is_wiser) {
            return Ok(());
        }
        for (holder, mut told) in room.told(actor, id, &file.path)? {
            told.file_was_read();
            room.set_told(actor, id, &file.path, &holder, &told)?;
        }
        Ok(())
    })
}

/// What an actor knows once it has seen these parts, and whether it has learnt anything. `None` if that is all the file.
fn view_after(
    workspace: &Workspace,
    actor: i64,
    file: &WorkingFile,
    parts: &[&Part],
) -> Result<Option<(View, bool)>> {
    let total = file.print.line_count();
    if parts.is_empty() || parts.iter().any(|part| part.lines(total) == (0..total)) {
        return Ok(None);
    }
    let knew = match workspace.room.view(actor, &workspace.id, &file.path)? {
        Some(view) => view,
        None => View { seq: workspace.room.last_seq()?, head: file.head, print: baseline(workspace, file)? },
    };
    let shown = parts.iter().map(|part| part.lines(total));
    let print = shown.fold(knew.print.clone(), |knew, lines| knew.after_reading(&file.print, &lines));
    if print.changes(&file.print).is_empty() {
        return Ok(None);
    }
    let is_wiser = !knew.print.changes(&print).is_empty();
    Ok(Some((View { print, ..knew }, is_wiser)))
}
