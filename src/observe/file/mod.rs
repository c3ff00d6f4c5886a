//! Noticing that one working file has changed.

mod found;
mod moved;
mod rewrites;
mod settled;
mod sources;
mod step;

use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::part::Part;
use analysis::record::{Edit, Record};
use anyhow::Result;
use githook::{ObjectId, OnDisk};

pub use found::credited;
pub use moved::{arrive, baseline};
pub use rewrites::rewrites;
pub use settled::read_settled;
pub use sources::{Sources, is_missing};
pub use step::advance;

use crate::base::clock;
use crate::store::room::{Origin, Snapshot, View};
use crate::workspace::Workspace;

/// A working file at one moment.
#[derive(Debug, Clone)]
pub struct WorkingFile {
    pub path: String,
    pub raw: OnDisk,
    pub content: Content,
    pub print: Fingerprint,
    /// Its blob in HEAD.
    pub head: Option<ObjectId>,
    pub committed: Content,
}

impl WorkingFile {
    pub fn take(workspace: &Workspace, path: &str) -> Result<Self> {
        Self::of(workspace, path, read_settled(workspace, workspace.checkout(), path)?)
    }

    pub fn of(workspace: &Workspace, path: &str, raw: OnDisk) -> Result<Self> {
        // HEAD is read again because a worker may outlive a commit or a checkout.
        let head = workspace.repo.blob_id(workspace.repo.head_of(workspace.checkout())?.commit, path)?;
        let content = workspace.repo.working_content(workspace.checkout(), path, &raw, head)?;
        let (print, committed) = (Fingerprint::of(&content), workspace.repo.blob(head)?);
        Ok(Self { path: path.to_owned(), raw, content, print, head, committed })
    }

    pub fn is_dirty(&self) -> bool {
        self.content != self.committed
    }

    pub fn line_count(&self) -> u32 {
        self.content.lines().count() as u32
    }

    fn snapshot(&self, ts: i64) -> Snapshot {
        Snapshot {
            ts,
            state: self.content.state(),
            head: self.head,
            dirty: self.is_dirty(),
            print: self.print.clone(),
        }
    }
}

/// Why a file is being looked at.
#[derive(Debug, Clone, Copy)]
pub enum Cause<'a> {
    /// Any change is of unknown origin. It is recorded with `origin`, and `more` changes went unlisted.
    Found { origin: Origin, more: usize },
    /// An actor says that it has just made this edit.
    Reported { actor: i64, record: &'a Record<Edit>, call: Option<&'a str> },
}

impl Cause<'_> {
    pub const FOUND: Self = Self::Found { origin: Origin::Here, more: 0 };
}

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
    let look = WorkingFile::take(workspace, path)?;
    let seen = workspace.room.snapshot(&workspace.id, path)?;
    let is_known = seen.as_ref().is_some_and(|seen| {
        seen.state == look.content.state() && seen.head == look.head && !seen.print.is_outdated()
    });
    if workspace.settings.disabled || (is_known && matches!(cause, Cause::Found { .. })) {
        return Ok(look);
    }
    let from = moved::source(workspace, &look, seen.as_ref(), sources)?;
    workspace.room.write(|| {
        // Another process may have seen a later state while this one waited for the room.
        let raw = read_settled(workspace, workspace.checkout(), path)?;
        let look = if raw == look.raw { look } else { WorkingFile::of(workspace, path, raw)? };
        arrive(workspace, &look, from.as_deref(), || advance(workspace, &look, cause, started))?;
        Ok(look)
    })
}

/// Takes a file into which lost work has just been put back. Its lines keep the authors that they had, so this is
/// nobody's edit. The caller is the room's writer.
pub fn observe_restored(workspace: &Workspace, path: &str) -> Result<()> {
    let ts = clock::file_now();
    let look = WorkingFile::of(workspace, path, OnDisk::read(&workspace.checkout().top.join(path))?)?;
    crate::observe::lost::follow_rescue(workspace, &look).unwrap_or_else(crate::base::faults::fault);
    workspace.room.set_snapshot(&workspace.id, path, &look.snapshot(ts))
}

/// Records the edits that were let through and are on disk, whose reports may never come: a hook can be killed.
pub fn observe_announced(workspace: &Workspace) -> Result<()> {
    workspace
        .room
        .announced_paths(&workspace.id)?
        .iter()
        .try_for_each(|path| observe(workspace, path, Cause::FOUND).map(drop))
}

/// Notes that an actor knows all of the file as it is.
pub fn see(workspace: &Workspace, actor: i64, look: &WorkingFile) -> Result<()> {
    let view = View { seq: workspace.room.last_seq()?, head: look.head, print: look.print.clone() };
    workspace.room.set_view(actor, &workspace.id, &look.path, &view)
}

/// Notes that an actor was shown these parts of the file, or with none all of it. Tells whether it is now any wiser,
/// or has nothing left to read.
pub fn see_parts(workspace: &Workspace, actor: i64, look: &WorkingFile, parts: &[&Part]) -> Result<bool> {
    let total = look.print.line_count();
    if parts.is_empty() || parts.iter().any(|part| part.lines(total) == (0..total)) {
        return see(workspace, actor, look).map(|()| true);
    }
    let knew = match workspace.room.view(actor, &workspace.id, &look.path)? {
        Some(view) => view,
        None => View { seq: workspace.room.last_seq()?, head: look.head, print: baseline(workspace, look)? },
    };
    let print = parts
        .iter()
        .fold(knew.print.clone(), |knew, part| knew.after_reading(&look.print, &part.lines(total)));
    if print.changes(&look.print).is_empty() {
        return see(workspace, actor, look).map(|()| true);
    }
    let is_wiser = !knew.print.changes(&print).is_empty();
    workspace.room.set_view(actor, &workspace.id, &look.path, &View { print, ..knew }).map(|()| is_wiser)
}
