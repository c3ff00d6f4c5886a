//! Reporting the writes of an agent that has no hook after a tool, by watching its files in a worker.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use agents::{Answer, Kind, Tool};
use analysis::edit::{Change, FileChange, Reach};
use anyhow::Result;

use super::advise::MOST_FILES;
use super::call::Call;
use super::{edits, shell};
use crate::home::env;
use crate::observe::file::{Cause, observe};

const POLL: Duration = Duration::from_millis(50);

/// Whether a write is on its way that no hook will report.
pub fn is_needed(call: &Call<'_>, answer: &Answer) -> bool {
    !call.agent.can.reports_after_tool && !answer.refuse && !written(call).is_empty()
}

/// How long an edit may wait for the person's approval and still be reported at once. The name is the Node client's.
pub fn patience() -> Duration {
    let given = env("AGENTMASH_CRUSH_WATCH_MS").and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    given.unwrap_or(Duration::from_mins(5)).min(Duration::from_mins(30))
}

/// The followed files that the tool is about to write, as far as its input shows.
fn written(call: &Call<'_>) -> Vec<FileChange> {
    let files = match &call.moment.kind {
        Kind::BeforeTool(Tool::Edit { files, .. }) => files.clone(),
        Kind::BeforeTool(Tool::Shell { command, .. }) => shell::plain_writes(call, command),
        _ => Vec::new(),
    };
    let is_followed = |file: &FileChange| {
        !call.cwd.join(&file.path).is_dir() && matches!(call.target(&file.path), Ok(Ok(_)))
    };
    files.into_iter().filter(is_followed).take(MOST_FILES).collect()
}

/// Reports a write that was let through at `since` when its files have really changed. Each look has a call of its
/// own from `open`, since HEAD may move during the wait.
pub fn run<'a>(open: &dyn Fn() -> Result<Option<Call<'a>>>, since: i64) -> Result<()> {
    let Some((cwd, files)) = open()?.map(|call| (call.cwd.clone(), written(&call))) else { return Ok(()) };
    let stamp = |file: &FileChange| {
        let found = fs::metadata(cwd.join(&file.path)).ok();
        found.map(|found| (found.len(), crate::platform::change_stamp(&found)))
    };
    // Each file, its stamp at the last poll, and its stamp when it was last looked at.
    let mut awaited: Vec<_> = files.iter().map(|file| (file, stamp(file), None)).collect();
    let deadline = Instant::now() + patience();
    while !awaited.is_empty() && Instant::now() < deadline {
        std::thread::sleep(POLL);
        let mut left = Vec::new();
        for (file, polled, looked_at) in awaited {
            let now = stamp(file);
            // A file that is still changing may be half written.
            if now != polled || looked_at == Some(now) {
                left.push((file, now, looked_at));
                continue;
            }
            let Some(call) = open()? else { return Ok(()) };
            if !has_landed(&call, file, since)? {
                left.push((file, now, Some(now)));
            }
            call.finish();
        }
        awaited = left;
    }
    Ok(())
}

/// An edit whose result was known is recorded only if that result is on disk. Of any other, only the time tells.
fn has_landed(call: &Call<'_>, file: &FileChange, since: i64) -> Result<bool> {
    let Ok(target) = call.target(&file.path)? else { return Ok(true) };
    let path = call.cwd.join(&file.path);
    match call.moment.kind.tool() {
        Some(Tool::Edit { name, .. }) if matches!(file.change, Change::Opaque(_)) => {
            let changed = has_changed(&path, since);
            if changed {
                edits::after(call, name, std::slice::from_ref(file), false, None)?;
            }
            Ok(changed)
        }
        Some(Tool::Edit { .. }) => {
            observe(&target.site, &target.path, Cause::FOUND)?;
            let actor = call.actor(&target.site)?.key;
            let intents = target.site.room.intents(&target.path)?;
            Ok(!intents.iter().any(|intent| intent.actor == actor && !intent.landed))
        }
        // The command is known to be running, and so is credited with what is found.
        _ => {
            let may_go = matches!(file.change, Change::Delete | Change::Opaque(Reach::InPlace));
            let changed = has_changed(&path, since) || may_go && !path.exists();
            observe(&target.site, &target.path, Cause::FOUND)?;
            Ok(changed)
        }
    }
}

fn has_changed(path: &Path, since: i64) -> bool {
    path.exists() && githook::changed_at(path).is_some_and(|(_, when)| *when.end() > since)
}
