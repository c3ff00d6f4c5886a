//! `agentmash hook <event> --client <id>`: the one entry point for every agent and for git.
//!
//! A hook is a guest. Whatever goes wrong, it exits 0, prints nothing but its host's format, is over within
//! its budget, and logs the cause.

mod advise;
mod call;
mod claims;
mod edits;
pub mod guard;
mod post_commit;
mod session;
mod shell;
mod stop;
mod strict;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use agents::{Answer, Event, Kind, Moment, Tool};
use anyhow::{Context, Result, bail};

use crate::home::{Home, env};
use crate::{faults, room, settings, worker};
use call::Call;
pub use call::asker;
use guard::Guard;
pub use stop::others_in;

/// The budget until the settings have been read.
const FIRST_BUDGET: Duration = Duration::from_millis(1500);
/// A report that a worker took over may wait this long for the room.
const LATE_BUDGET: Duration = Duration::from_secs(60);
/// Marks such a worker.
const LATE: &str = "--late";

/// `args` are those after `hook`. They are read by hand, because a parser's usage error exits with 2, which
/// some agents take as a refusal.
pub fn main(args: &[OsString]) {
    if settings::disabled_by(&env) {
        return;
    }
    let is_late = args.iter().any(|arg| arg == LATE);
    guard::run(if is_late { LATE_BUDGET } else { FIRST_BUDGET }, |guard| run(args, is_late, guard));
}

fn run(args: &[OsString], is_late: bool, guard: &Guard) -> Result<Option<String>> {
    let words: Vec<&str> = args.iter().filter_map(|arg| arg.to_str()).collect();
    let after_flag =
        words.iter().position(|word| *word == "--client").and_then(|at| words.get(at + 1).copied());
    let client = after_flag.or_else(|| words.iter().find_map(|word| word.strip_prefix("--client=")));
    let (Some(&event), Some(client)) = (words.first(), client) else {
        bail!("usage: agentmash hook <event> --client <id>")
    };
    if event == "post_commit" {
        return post_commit::run().map(|()| None);
    }
    let event = Event::from_name(event).with_context(|| format!("unknown event `{event}`"))?;
    let agent = agents::by_id(client).with_context(|| format!("unknown client `{client}`"))?;
    let payload = Arc::new(agents::payload::read(std::io::stdin().lock())?);
    let Some(moment) = agent.decode(event, &payload)? else { return Ok(None) };

    // Advice that comes late is useless, but a report is not. A read is no report: by the time that a worker
    // looked, the file might hold lines that the agent never saw.
    let can_wait = !is_late
        && !matches!(moment.kind, Kind::BeforeTool(_) | Kind::AfterTool { tool: Tool::Read { .. }, .. });
    if can_wait {
        let (args, payload) = (args.to_vec(), payload.clone());
        guard.on_overrun(move || hand_over(&args, &payload).unwrap_or_else(faults::fault));
    }
    let handled = Call::open(agent, &moment, guard, is_late).and_then(|call| {
        call.map_or(Ok(Answer::default()), |call| answer(&call, &moment).inspect(|_| call.finish()))
    });
    match handled {
        Ok(answer) => Ok(agent.encode(event, &payload, &answer)),
        Err(error) if room::is_busy(&error) && can_wait => {
            faults::skipped(format!("{error:#}; the report was left to a background worker"));
            hand_over(args, &payload).map(|()| None)
        }
        Err(error) => Err(error),
    }
}

/// Has a worker, which can wait for the room, handle the event again.
fn hand_over(args: &[OsString], payload: &serde_json::Value) -> Result<()> {
    let args = [&["hook".into()], args, &[LATE.into()]].concat();
    worker::spawn(&Home::find()?, &args, Some(&serde_json::to_vec(payload)?))
}

fn answer(call: &Call<'_>, moment: &Moment) -> Result<Answer> {
    match &moment.kind {
        Kind::SessionStart(cause) => session::start(call, *cause),
        Kind::Prompt(text) => session::prompt(call, text.as_deref()),
        Kind::Stop { continued } => stop::run(call, *continued),
        Kind::SessionEnd { reason } => session::end(call, reason.as_deref()),
        Kind::BeforeTool(tool) => match tool {
            Tool::Edit { name, files } => edits::before(call, name, files),
            Tool::Read { paths } => edits::read(call, paths, false),
            Tool::Shell { name, command } => shell::before(call, name, Some(command)),
            Tool::Unreadable { name, why } => {
                faults::fault(format!("could not read the input of {name}, so it got no advice: {why}"));
                shell::before(call, name, None)
            }
        },
        Kind::AfterTool { tool, failed, duration_ms, original } => match tool {
            Tool::Edit { name, files } => edits::after(call, name, files, *failed, original.as_deref()),
            Tool::Read { .. } if *failed => Ok(Answer::default()),
            Tool::Read { paths } => edits::read(call, paths, true),
            Tool::Shell { name, command } => shell::after(call, name, Some(command), *duration_ms),
            Tool::Unreadable { name, why } => {
                faults::fault(format!(
                    "could not read the input of {name}, so the working tree was compared: {why}"
                ));
                shell::after(call, name, None, *duration_ms)
            }
        },
    }
}
