//! Reading a working file that another process may be in the middle of writing.
//!
//! A save or a `>` empties a file before it fills it, and git removes one before it writes it again. Taken at its
//! word, either moment is a change to every line, which conflicts with everybody.

use std::cell::Cell;
use std::time::{Duration, Instant};

use analysis::content::Version;
use analysis::record::CheckoutId;
use anyhow::Result;
use githook::{Checkout, OnDisk};

use crate::store::room::Intent;
use crate::workspace::Workspace;

const POLL: Duration = Duration::from_millis(2);
/// After one wait in vain there is no other for this long, so that many emptied files cost no more than one.
const RESPITE: Duration = Duration::from_secs(5);

thread_local! {
    static GAVE_UP: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// The file at `path` in any checkout. If it has just lost all its content, this waits for what comes next, for a
/// third of a hook's budget. A file that stays so is believed from then on.
pub fn read_settled(workspace: &Workspace, checkout: &Checkout, path: &str) -> Result<OnDisk> {
    let (mut raw, mut is_blank) = read(checkout, path)?;
    if !is_blank {
        return Ok(raw);
    }
    let id = workspace.ids.of(&checkout.top);
    let key = || format!("blank {id} {:?} {path}", githook::changed_at(&checkout.top.join(path)));
    if workspace.room.recall::<bool>(&key())?.is_some() || is_expected(workspace, &id, path)? {
        return Ok(raw);
    }
    let started = Instant::now();
    if GAVE_UP.get().is_none_or(|when| when.elapsed() > RESPITE) {
        while is_blank && started.elapsed() < Duration::from_millis(workspace.settings.timeout_ms / 3) {
            std::thread::sleep(POLL);
            (raw, is_blank) = read(checkout, path)?;
        }
        GAVE_UP.set(is_blank.then(Instant::now));
    }
    if is_blank {
        workspace.room.remember(&key(), &true)?;
    }
    Ok(raw)
}

/// The file, and whether it is empty, or missing while git is at work.
fn read(checkout: &Checkout, path: &str) -> Result<(OnDisk, bool)> {
    let full = checkout.top.join(path);
    let raw = match OnDisk::read(&full)? {
        OnDisk::Missing if checkout.is_index_locked() => return Ok((OnDisk::Missing, true)),
        // Git may have finished between the two looks.
        OnDisk::Missing => OnDisk::read(&full)?,
        raw => raw,
    };
    let is_empty = raw.bytes().is_some_and(<[u8]>::is_empty);
    Ok((raw, is_empty))
}

/// Whether the file had no content before, or an edit that was let through takes it all away.
fn is_expected(workspace: &Workspace, checkout: &CheckoutId, path: &str) -> Result<bool> {
    let had_lines = match workspace.room.snapshot(checkout, path)? {
        Some(seen) if seen.print.line_count() > 0 => true,
        _ => !workspace.repo.content(workspace.head.commit, path)?.version().lines().is_empty(),
    };
    let clears = |version: &Version| !version.is_opaque() && version.lines().is_empty();
    let is_cleared = |intent: &Intent| intent.version.as_ref().is_some_and(clears);
    Ok(!had_lines || workspace.room.intents_in(checkout, path)?.iter().any(is_cleared))
}
