//! Waits beside a paused session, and wakes it when a teammate's change begins to conflict with its work.
//!
//! The agent starts one waiter at every stop. It cannot loop: what conflicts at the stop is no news, each conflict
//! wakes once, and a session is woken at most once for each prompt of its person.

use std::time::{Duration, Instant};

use agents::install::wake::MARK;
use agents::{Agent, Kind, Moment};
use analysis::collision::{Holder, Verdict};
use analysis::notice::party;
use analysis::presence::Presence;
use analysis::text::{cut, printable};
use anyhow::Result;

use super::call::{Call, has_a_terminal};
use super::guard::Guard;
use super::stop;
use super::whereabouts::Whereabouts;
use crate::base::platform::parent_id;
use crate::base::{clock, ids};
use crate::store::room;
use crate::workspace::host;

const FIRST_PAUSE: Duration = Duration::from_millis(500);
const MAX_PAUSE: Duration = Duration::from_secs(10);
const MAX_NAMED: usize = 2;

struct Waiter {
    /// Tells it from the waiters of the session's other stops. Only the newest stays.
    token: String,
    /// The person's prompt at the first look.
    prompt: Option<String>,
    /// The time of the session's newest edit at the last look.
    edited: Option<i64>,
}

enum Turn {
    Wait,
    Leave,
    Wake(String),
}

/// The line that wakes the session, or `None` when the waiting is over without one.
pub fn wait(agent: &'static Agent, moment: &Moment, guard: &Guard) -> Result<Option<String>> {
    // Without a terminal nobody pauses, and the agent may be waiting for this process.
    if !agent.can_wake()
        || !has_a_terminal(agent)
        || moment.agent_id.is_some()
        || !matches!(moment.kind, Kind::Stop { .. })
    {
        return Ok(None);
    }
    let (started, ancestors, mut pause) = (Instant::now(), (parent_id(), host::id()), FIRST_PAUSE);
    let mut waiter = Waiter { token: ids::random(ids::RECORD)?, prompt: None, edited: None };
    while (parent_id(), host::id()) == ancestors {
        let Some(at) = Whereabouts::find(agent, moment)? else { break };
        let minutes = at.settings().map_or(0, |settings| settings.wake_min);
        if started.elapsed() >= Duration::from_mins(minutes.into()) {
            break;
        }
        match Call::open(agent, moment, at, guard, true).and_then(|call| waiter.look(&call)) {
            Ok(Turn::Leave) => break,
            Ok(Turn::Wake(text)) => return Ok(Some(format!("{MARK}{text}"))),
            Err(error) if !room::is_busy(&error) => return Err(error),
            Ok(Turn::Wait) | Err(_) => std::thread::sleep(pause),
        }
        pause = (pause * 3 / 2).min(MAX_PAUSE);
    }
    Ok(None)
}

impl Waiter {
    fn look(&mut self, call: &Call) -> Result<Turn> {
        let (session, now) = (call.session_id(), clock::now());
        let Some(workspace) = call.own() else { return Ok(Turn::Leave) };
        // The actor is read and not reported, since a paused session is not at work.
        let Some(actor) = workspace.room.actor(&session, None)? else { return Ok(Turn::Leave) };

        let (newest_key, woken_key) = (format!("waiter {session}"), format!("woken {session}"));
        let prompt = actor.task.as_ref().and_then(|task| task.prompt_id.clone()).unwrap_or_default();
        if self.prompt.is_none() {
            workspace.room.remember(&newest_key, &self.token)?;
        }
        let is_over = *self.prompt.get_or_insert(prompt.clone()) != prompt
            || workspace.room.recall::<String>(&newest_key)?.as_ref() != Some(&self.token)
            || workspace.room.recall::<String>(&woken_key)?.as_ref() == Some(&prompt)
            || workspace.room.presence(&session, now)? == Some(Presence::Ended);
        if is_over {
            return Ok(Turn::Leave);
        }
        let edited = workspace.room.files_of(&session, 1)?.first().map_or(0, |edit| edit.ts);
        let mut news = Vec::new();
        for (workspace, mut overlap) in stop::overlaps(call, &workspace, &actor, stop::MAX_FILES)? {
            overlap.theirs.retain(|holder| holder.verdict == Verdict::Conflict);
            let key = |holder: &Holder| format!("wake {}", holder.key);
            let path = &overlap.file_path;
            workspace.room.keep_news(actor.key, &workspace.id, path, &mut overlap.theirs, key)?;
            for holder in &overlap.theirs {
                let who = party(holder, overlap.line_count, now, workspace.settings.share_hints);
                news.push(format!("{}: {}", cut(&printable(path), 120), cut(&who, 220)));
            }
        }
        // What is there at the first look, or came with the session's own edit, has been advised on already.
        if self.edited.replace(edited) != Some(edited) || news.is_empty() {
            call.watch_branches();
            call.finish();
            return Ok(Turn::Wait);
        }
        workspace.room.remember(&woken_key, &prompt)?;
        news.truncate(MAX_NAMED);
        Ok(Turn::Wake(format!(
            "[AgentMash: WAKE] While this session was paused, a teammate's change began to conflict with its unmerged work.\n{}\n\
             Run `agentmash check`, and tell the person what collides. Keep the teammate's work.",
            news.join("\n")
        )))
    }
}
