//! Taking withheld work out of a report that is about to leave the machine.

use std::collections::HashSet;

use analysis::collision::past::Touch;
use analysis::record::{AuthorKind, Record};
use anyhow::Result;

use super::files;
use crate::workspace::Workspace;

/// Drops the commits and changes of files with withheld work, but for those that a server was allowed to have.
pub fn censor(workspace: &Workspace, records: &mut Vec<Record>, older: &mut Vec<Touch>) -> Result<()> {
    let since = records.iter().map(|record| record.ts).min().unwrap_or(i64::MAX);
    let kept_here: HashSet<String> = workspace.room.kept_here(since)?.into_iter().collect();
    let is_open = |path: &str| matches!(files::of(&workspace.home, &workspace.repo, path), Ok(None));
    records.retain(|record| {
        record.author_kind() == AuthorKind::Agent
            || !kept_here.contains(record.id.as_str())
            || record.path().is_some_and(is_open)
    });
    older.retain(|touch| is_open(&touch.path));
    Ok(())
}
