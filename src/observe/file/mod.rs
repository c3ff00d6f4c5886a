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
use analysis::record::Record;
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
use crate::workspace::site::Site;

/// A working file at one moment.
#[derive(Debug, Clone)]
pub struct Look {
    pub path: String,
    pub raw: OnDisk,
    pub content: Content,
    pub print: Fingerprint,
    /// Its blob in HEAD.
    pub head: Option<ObjectId>,
    pub committed: Content,
}

impl Look {
    pub fn take(site: &Site, path: &str) -> Result<Self> {
        Self::of(site, path, read_settled(site, site.checkout(), path)?)
    }

    pub fn of(site: &Site, path: &str, raw: OnDisk) -> Result<Self> {
        // HEAD is read again because a worker may outlive a commit or a checkout.
        let head = site.repo.blob_id(site.repo.head_of(site.checkout())?.commit, path)?;
        let content = site.repo.working_content(site.checkout(), path, &raw, head)?;
        let (print, committed) = (Fingerprint::of(&content), site.repo.blob(head)?);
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
    Reported { actor: i64, record: &'a Record, call: Option<&'a str> },
}

impl Cause<'_> {
    pub const FOUND: Self = Self::Found { origin: Origin::Here, more: 0 };
}

/// Looks at a file, and records any change since it was last seen.
pub fn observe(site: &Site, path: &str, cause: Cause<'_>) -> Result<Look> {
    observe_among(site, path, cause, None)
}

/// The same, for a caller that knows all the missing files which this one may have been moved from.
pub fn observe_among(site: &Site, path: &str, cause: Cause<'_>, sources: Option<&Sources>) -> Result<Look> {
    let started = clock::file_now();
    let look = Look::take(site, path)?;
    let seen = site.room.snapshot(&site.id, path)?;
    let is_known = seen.as_ref().is_some_and(|seen| {
        seen.state == look.content.state() && seen.head == look.head && !seen.print.is_outdated()
    });
    if site.settings.disabled || (is_known && matches!(cause, Cause::Found { .. })) {
        return Ok(look);
    }
    let from = moved::source(site, &look, seen.as_ref(), sources)?;
    site.room.write(|| {
        // Another process may have seen a later state while this one waited for the room.
        let raw = read_settled(site, site.checkout(), path)?;
        let look = if raw == look.raw { look } else { Look::of(site, path, raw)? };
        arrive(site, &look, from.as_deref(), || advance(site, &look, cause, started))?;
        Ok(look)
    })
}

/// Takes a file into which lost work has just been put back. Its lines keep the authors that they had, so this is
/// nobody's edit. The caller is the room's writer.
pub fn observe_restored(site: &Site, path: &str) -> Result<()> {
    let ts = clock::file_now();
    let look = Look::of(site, path, OnDisk::read(&site.checkout().top.join(path))?)?;
    crate::observe::lost::follow_rescue(site, &look).unwrap_or_else(crate::base::faults::fault);
    site.room.set_snapshot(&site.id, path, &look.snapshot(ts))
}

/// Records the edits that were let through and are on disk, whose reports may never come: a hook can be killed.
pub fn observe_announced(site: &Site) -> Result<()> {
    site.room
        .announced_paths(&site.id)?
        .iter()
        .try_for_each(|path| observe(site, path, Cause::FOUND).map(drop))
}

/// Notes that an actor knows all of the file as it is.
pub fn see(site: &Site, actor: i64, look: &Look) -> Result<()> {
    let view = View { seq: site.room.last_seq()?, head: look.head, print: look.print.clone() };
    site.room.set_view(actor, &site.id, &look.path, &view)
}

/// Notes that an actor was shown these parts of the file, or with none all of it. Tells whether it is now any wiser,
/// or has nothing left to read.
pub fn see_parts(site: &Site, actor: i64, look: &Look, parts: &[&Part]) -> Result<bool> {
    let total = look.print.line_count();
    if parts.is_empty() || parts.iter().any(|part| part.lines(total) == (0..total)) {
        return see(site, actor, look).map(|()| true);
    }
    let knew = match site.room.view(actor, &site.id, &look.path)? {
        Some(view) => view,
        None => View { seq: site.room.last_seq()?, head: look.head, print: baseline(site, look)? },
    };
    let print = parts
        .iter()
        .fold(knew.print.clone(), |knew, part| knew.after_reading(&look.print, &part.lines(total)));
    if print.changes(&look.print).is_empty() {
        return see(site, actor, look).map(|()| true);
    }
    let is_wiser = !knew.print.changes(&print).is_empty();
    site.room.set_view(actor, &site.id, &look.path, &View { print, ..knew }).map(|()| is_wiser)
}
