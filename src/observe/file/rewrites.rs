//! Which session wrote over which other's uncommitted lines. Once the lines are gone, nothing else tells that
//! from work which its own author took back.

use analysis::blame::{Marks, blame};
use analysis::diff::overlaps;
use analysis::record::{CheckoutId, Edit, Record};
use anyhow::Result;

use super::baseline;
use super::step::Step;
use crate::workspace::Workspace;

const MAX_KEPT: usize = 200;

fn key(id: &CheckoutId, path: &str) -> String {
    format!("rewrites {id} {path}")
}

/// The places in the log of an edit and of the one that wrote over it, oldest first.
pub fn rewrites(workspace: &Workspace, path: &str) -> Result<Vec<(i64, i64)>> {
    Ok(workspace.room.recall(&key(&workspace.id, path))?.unwrap_or_default())
}

/// The places in the log of other sessions' edits whose lines the edit `record` replaces in this `step`.
pub(super) fn replaced(step: &Step<'_>, record: &Record<Edit>) -> Result<Vec<i64>> {
    let (workspace, file, before) = (step.workspace, step.file, &step.before.print);
    let Some(session) = record.owner() else { return Ok(Vec::new()) };
    let edits = workspace.room.marked_in(&workspace.id, &file.path)?;
    let marks: Vec<&Marks> = edits.iter().map(|edit| &edit.marks).collect();
    let (hunks, mut found) = (before.changes(&file.print), Vec::new());
    for piece in blame(&baseline(workspace, file)?, before, &marks) {
        let is_hit = hunks.iter().any(|hunk| !hunk.before.is_empty() && overlaps(&hunk.before, &piece.lines));
        let Some(earlier) = piece.author.filter(|_| is_hit).map(|at| edits[at].seq) else { continue };
        if workspace.room.edit(earlier)?.is_some_and(|it| it.owner().is_some_and(|owner| owner != session)) {
            found.push(earlier);
        }
    }
    Ok(found)
}

/// Notes that the edit at `seq` in the log wrote over the `replaced` ones.
pub(super) fn note(workspace: &Workspace, path: &str, replaced: &[i64], seq: i64) -> Result<()> {
    if replaced.is_empty() {
        return Ok(());
    }
    let mut all = rewrites(workspace, path)?;
    all.extend(replaced.iter().map(|earlier| (*earlier, seq)));
    workspace.room.remember(&key(&workspace.id, path), &&all[all.len().saturating_sub(MAX_KEPT)..])
}
