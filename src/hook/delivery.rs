//! Makes up for what an agent's hooks cannot do. Everything here follows from its capabilities.

use std::fs;
use std::time::{Duration, Instant};

use agents::{Answer, Capabilities, Kind, Tool};
use analysis::edit::{Change, FileChange};
use analysis::ledger::Channel;
use anyhow::{Context, Result};

use super::advise::MOST_FILES;
use super::call::Call;
use super::turns::{self, Kept};
use super::{edits, session};
use crate::home::{Home, env};
use crate::observe::file::{Cause, observe};

const POLL: Duration = Duration::from_millis(50);

/// How a warning about an edit can reach this agent: by a note if it takes one beforehand, else by one refusal,
/// else afterwards. `hold` is the person's wish for a refusal.
pub fn channel(can: Capabilities, hold: bool) -> Channel {
    Channel {
        note: can.note_before_tool || can.note_after_read,
        refuse: can.refuse,
        hold: hold || !can.note_before_tool,
    }
}

/// Where no hook follows a tool, the next tool call is the first sign that a command has ended.
pub fn prepare(call: &Call<'_>) -> Result<()> {
    if !call.agent.can.reports_after_tool
        && matches!(call.moment.kind, Kind::BeforeTool(_))
        && let Some(site) = call.home()
    {
        session::close_open_runs(call, &site, &call.actor(&site)?)?;
    }
    Ok(())
}

/// Moves a note that the agent would drop before a tool to the hook after it, and says which files it is about.
pub fn deliver(call: &Call<'_>, home: &Home, mut answer: Answer) -> Result<Answer> {
    let (can, moment) = (call.agent.can, call.moment);
    if !can.note_before_tool && can.note_after_read && !call.is_late {
        match moment.kind {
            Kind::BeforeTool(_) if !answer.refuse => {
                let kept = answer.note.take().map(|note| turns::keep(home, moment, Kept::Note, &note));
                kept.transpose().context("cannot keep a note for after the tool")?;
            }
            Kind::AfterTool { .. } => {
                let kept =
                    turns::take(home, moment, Kept::Note).context("cannot read the notes that were kept")?;
                let notes = kept + answer.note.as_deref().unwrap_or_default();
                answer.note = Some(notes.trim_end().to_owned()).filter(|notes| !notes.is_empty());
            }
            _ => (),
        }
    }
    if let (Some(note), Some(Tool::Edit { files, .. })) = (&answer.note, moment.kind.tool()) {
        let is_named = |file: &&FileChange| {
            file.path.file_name().is_some_and(|name| note.contains(&*name.to_string_lossy()))
        };
        answer.about.files = files.iter().filter(is_named).map(|file| call.cwd.join(&file.path)).collect();
    }
    Ok(answer)
}

/// Whether an edit is on its way that no hook will report.
pub fn needs_watching(call: &Call<'_>, answer: &Answer) -> bool {
    !call.agent.can.reports_after_tool
        && !answer.refuse
        && matches!(call.moment.kind, Kind::BeforeTool(Tool::Edit { .. }))
}

/// How long an edit may wait for the person's approval and still be reported at once. The name is the Node client's.
pub fn watch_time() -> Duration {
    let given = env("AGENTMASH_CRUSH_WATCH_MS").and_then(|ms| ms.parse().ok()).map(Duration::from_millis);
    given.unwrap_or(Duration::from_mins(5)).min(Duration::from_mins(30))
}

/// Reports an edit that was let through at `since` when its files have really changed. A worker runs this.
pub fn watch(call: &Call<'_>, since: i64) -> Result<()> {
    let Kind::BeforeTool(Tool::Edit { name, files }) = &call.moment.kind else { return Ok(()) };
    let stamp = |file: &FileChange| {
        let found = fs::metadata(call.cwd.join(&file.path)).ok();
        found.map(|found| (found.len(), crate::platform::change_stamp(&found)))
    };
    // Each file, its stamp at the last poll, and its stamp when it was last looked at.
    let mut awaited: Vec<_> = files.iter().take(MOST_FILES).map(|file| (file, stamp(file), None)).collect();
    let deadline = Instant::now() + watch_time();
    while !awaited.is_empty() && Instant::now() < deadline {
        std::thread::sleep(POLL);
        let mut left = Vec::new();
        for (file, polled, looked_at) in awaited {
            let now = stamp(file);
            // A file that is still changing may be half written.
            if now != polled || looked_at == Some(now) {
                left.push((file, now, looked_at));
            } else if !has_landed(call, name, file, since)? {
                left.push((file, now, Some(now)));
            }
        }
        awaited = left;
    }
    Ok(())
}

/// An edit whose result was known is recorded only if that result is on disk. Of any other, only the time tells.
fn has_landed(call: &Call<'_>, tool: &str, file: &FileChange, since: i64) -> Result<bool> {
    let Ok(target) = call.target(&file.path)? else { return Ok(true) };
    if matches!(file.change, Change::Opaque(_)) {
        let path = call.cwd.join(&file.path);
        let changed =
            path.exists() && githook::changed_at(&path).is_some_and(|(_, when)| *when.end() > since);
        if changed {
            edits::after(call, tool, std::slice::from_ref(file), false, None)?;
        }
        return Ok(changed);
    }
    observe(&target.site, &target.path, Cause::FOUND)?;
    let actor = call.actor(&target.site)?.key;
    Ok(!target.site.room.intents(&target.path)?.iter().any(|intent| intent.actor == actor && !intent.landed))
}
