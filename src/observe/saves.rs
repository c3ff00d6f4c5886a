//! Telling a person's saves from other changes, while they run `agentmash watch`.
//!
//! Any process may be the first to notice a save, so the watcher holds a lock that all of them can see.

use std::fs::File;
use std::ops::RangeInclusive;

use analysis::edit::summary::Counts;
use analysis::record::{CheckoutId, Edit, Provenance, Record, SessionId, WATCH_TOOL};
use analysis::shell::Effect;
use anyhow::Result;

use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

fn lock_name(id: &CheckoutId) -> String {
    format!("{id}-saves")
}

/// Has this checkout's saves count as its person's for as long as the returned file is open.
pub fn claim(workspace: &Workspace) -> Result<File> {
    workspace.home.lock(&lock_name(&workspace.id))
}

/// The start of the record of a change made within `when`, if the checkout is watched and no agent can have made it.
pub fn record(
    workspace: &Workspace,
    file: &WorkingFile,
    when: &RangeInclusive<i64>,
) -> Result<Option<Record<Edit>>> {
    let Workspace { home, room, id, recorder, .. } = workspace;
    if !home.is_locked(&lock_name(id))
        || room.runs_during(id, *when.start(), *when.end())?.iter().any(|run| run.effect != Effect::ReadOnly)
        || room.intents_in(id, &file.path)?.iter().any(|intent| !intent.landed)
    {
        return Ok(None);
    }
    let counts = file.content.bytes().and_then(|_| Counts::between(&file.committed, &file.content));
    let summary = counts.map_or("saved".to_owned(), |counts| format!("saved, {counts} uncommitted"));
    let session = SessionId::new(format!("watch-{}", &id[3..11]));
    let save = recorder.record(&recorder.developer(), &session, Provenance::of_tool(WATCH_TOOL))?;
    Ok(Some(Record { ts: *when.start(), ..save.editing(&file.path, Some(summary)) }))
}
