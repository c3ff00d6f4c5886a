//! Reporting the writes of an agent that has no hook after a tool, by watching its files in a worker.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use agents::{Answer, Kind, Tool};
use analysis::edit::{Change, FileChange};
use anyhow::Result;

use super::call::Call;
use super::{edits, shell};
use crate::base::home::env;
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::observe::writes::MAX_PATHS;

const POLL: Duration = Duration::from_millis(50);
/// How long a command's watcher goes without asking whether it has ended, and the most that it pauses.
const SLOW_POLL: Duration = Duration::from_secs(1);

/// Each look has a call of its own, since HEAD may move during the wait.
type Open<'a, 'b> = &'b dyn Fn() -> Result<Option<Call<'a>>>;

/// Whether a write is on its way that no hook will report.
pub fn is_needed(call: &Call, answer: &Answer) -> Result<bool> {
    Ok(match &call.moment.kind {
        _ if call.agent.can.reports_after_tool || answer.refuse => false,
        Kind::BeforeTool(Tool::Edit { .. }) => true,
        Kind::BeforeTool(Tool::Shell { command, .. }) => !shell::still_writing(call, command)?.is_empty(),
        _ => false,
    })
}

/// How long an edit may wait for the person's approval and still be reported at once. The name is the Node client's.
pub fn patience() -> Duration {
    let given = env("AGENTMASH_CRUSH_WATCH_MS").and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    given.unwrap_or(Duration::from_mins(5)).min(Duration::from_mins(30))
}

/// Reports the writes of a tool that was let through at `since`, when its files have really changed.
pub fn run(open: Open, since: i64) -> Result<()> {
    let Some(call) = open()? else { return Ok(()) };
    match &call.moment.kind {
        Kind::BeforeTool(Tool::Edit { name, files }) => watch_edit(call, open, name, files, since),
        Kind::BeforeTool(Tool::Shell { command, .. }) => watch_command(call, open, command),
        _ => Ok(()),
    }
}

/// A file's length, and a value that each write changes.
fn stamp(path: &Path) -> Option<(u64, (i64, i64))> {
    fs::metadata(path).ok().map(|found| (found.len(), crate::base::platform::change_stamp(&found)))
}

fn watch_edit(call: Call, open: Open, tool: &str, files: &[FileChange], since: i64) -> Result<()> {
    let cwd = call.cwd.clone();
    drop(call);
    let stamp = |file: &FileChange| stamp(&cwd.join(&file.path));
    // Each file, its stamp at the last poll, and its stamp when it was last looked at.
    let mut awaited: Vec<_> = files.iter().take(MAX_PATHS).map(|file| (file, stamp(file), None)).collect();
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
            if !has_landed(&call, tool, file, since)? {
                left.push((file, now, Some(now)));
            }
            call.finish();
        }
        awaited = left;
    }
    Ok(())
}

/// An edit whose result was known is recorded only if that result is on disk. Of any other, only the time tells.
fn has_landed(call: &Call, tool: &str, file: &FileChange, since: i64) -> Result<bool> {
    let Ok(target) = call.target(&file.path)? else { return Ok(true) };
    if matches!(file.change, Change::Opaque(_) | Change::Lines(_)) {
        let path = call.cwd.join(&file.path);
        let changed =
            path.exists() && githook::changed_at(&path).is_some_and(|(_, when)| *when.end() > since);
        if changed {
            edits::after(call, tool, std::slice::from_ref(file), false, None)?;
        }
        return Ok(changed);
    }
    observe(&target.workspace, &target.path, Cause::FOUND)?;
    let actor = call.actor(&target.workspace)?.key;
    let intents = target.workspace.room.intents(&target.path)?;
    Ok(!intents.iter().any(|intent| intent.actor == actor && !intent.landed))
}

/// A command may write a file many times, so it is watched until the session's next hook ends it.
fn watch_command(call: Call, open: Open, command: &str) -> Result<()> {
    let Some(top) = call.own().map(|workspace| workspace.checkout().top.clone()) else { return Ok(()) };
    let paths = shell::still_writing(&call, command)?;
    drop(call);
    let stamps = || paths.iter().map(|path| stamp(&top.join(path))).collect::<Vec<_>>();
    let (mut polled, mut looked_at, mut pause) = (stamps(), None, POLL);
    let (deadline, mut asked) = (Instant::now() + patience(), Instant::now());
    while Instant::now() < deadline {
        std::thread::sleep(pause);
        let earlier = std::mem::replace(&mut polled, stamps());
        let is_due = earlier == polled && looked_at.as_ref() != Some(&polled);
        if !is_due && asked.elapsed() < SLOW_POLL {
            continue;
        }
        asked = Instant::now();
        let Some(call) = open()? else { break };
        let Some(workspace) = call.own() else { break };
        if shell::still_writing(&call, command)?.is_empty() {
            break;
        }
        if is_due {
            // A redirection leaves its file empty for as long as the program takes.
            for (path, _) in paths.iter().zip(&polled).filter(|(_, stamp)| !matches!(stamp, Some((0, _)))) {
                observe(&workspace, path, Cause::FOUND)?;
            }
            call.finish();
            (looked_at, pause) = (Some(polled.clone()), (pause * 2).min(SLOW_POLL));
        }
    }
    Ok(())
}
