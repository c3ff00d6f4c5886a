//! Which session wrote over which other's uncommitted lines. Once the lines are gone, nothing else tells that
//! from work which its own author took back.

use analysis::blame::{Marks, blame};
use analysis::diff::overlaps;
use analysis::fingerprint::Fingerprint;
use analysis::record::Record;
use anyhow::Result;

use super::{Look, baseline};
use crate::workspace::site::Site;

const MOST_KEPT: usize = 200;

fn key(site: &Site, path: &str) -> String {
    format!("rewrites {} {path}", site.id)
}

/// The places in the log of an edit and of the one that wrote over it, oldest first.
pub fn rewrites(site: &Site, path: &str) -> Result<Vec<(i64, i64)>> {
    Ok(site.room.recall(&key(site, path))?.unwrap_or_default())
}

/// Notes whose lines the edit `record`, at `seq` in the log, replaced in taking the file from `before` to `look`.
pub(super) fn note(site: &Site, before: &Fingerprint, look: &Look, seq: i64, record: &Record) -> Result<()> {
    let Some(session) = record.owner() else { return Ok(()) };
    let mut edits = site.room.marked_in(&site.id, &look.path)?;
    edits.retain(|edit| edit.seq != seq);
    let marks: Vec<&Marks> = edits.iter().map(|edit| &edit.marks).collect();
    let (hunks, mut found) = (before.changes(&look.print), Vec::new());
    for piece in blame(&baseline(site, look)?, before, &marks) {
        let is_hit = hunks.iter().any(|hunk| !hunk.before.is_empty() && overlaps(&hunk.before, &piece.lines));
        let Some(earlier) = piece.author.filter(|_| is_hit).map(|at| edits[at].seq) else { continue };
        if site.room.record(earlier)?.is_some_and(|it| it.owner().is_some_and(|owner| owner != session)) {
            found.push((earlier, seq));
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    let all = [rewrites(site, &look.path)?, found].concat();
    site.room.remember(&key(site, &look.path), &&all[all.len().saturating_sub(MOST_KEPT)..])
}
