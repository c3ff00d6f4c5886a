//! `agentmash hook <event> --client <id>`: the one entry point for every agent and for git.
//!
//! A hook runs inside someone else's program. Whatever goes wrong, it exits 0, prints nothing but its host's format, is over within
//! its budget, logs the cause, and tells the person once.

mod advise;
mod call;
mod claims;
mod delivery;
mod edits;
mod follow_up;
pub mod guard;
mod hazards;
mod losses;
mod post_commit;
mod rules;
mod session;
mod shell;
mod stop;
mod strict;
mod switched_off;
mod told;
mod troubles;
pub mod turns;
mod wake;
mod watch;
mod whereabouts;

use std::ffi::OsString;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use agents::install::wake::{FLAG as WAKE, MAX_MINUTES};
use agents::{Agent, Answer, Invocation, Kind, Moment, Tool};
use anyhow::Result;

use crate::base::home::{Home, env};
use crate::base::program::{self, Absent};
use crate::base::{clock, failure, faults, settings};
use crate::services::worker;
use crate::store::room;
use crate::store::stand_in::StandIn;
use call::Call;
use delivery::Way;
use guard::{Cut, Guard};
use troubles::Teller;
use whereabouts::Whereabouts;

/// The budget until the settings have been read.
const FIRST_BUDGET: Duration = Duration::from_millis(1500);
/// A report that a worker took over may wait this long for the room.
const LATE_BUDGET: Duration = Duration::from_secs(60);
/// Marks such a worker. The time of the hook follows.
const LATE: &str = "--late=";
/// Marks a worker that waits for an edit to reach the disk. The time of the hook follows.
const WATCH: &str = "--watch=";

static FIRED: OnceLock<i64> = OnceLock::new();

/// When the agent ran this hook. A worker that takes it over has the same time, so an id made from it keeps the
/// worker from storing again what the hook had stored before it ran out of time.
fn fired() -> i64 {
    *FIRED.get_or_init(clock::now)
}

fn time_after(flag: &str, args: &[OsString]) -> Option<i64> {
    args.iter().find_map(|arg| arg.to_str()?.strip_prefix(flag)?.parse().ok())
}

/// `args` are those after `hook`. They are read by hand, because a parser's usage error exits with 2, which
/// some agents take as a refusal.
pub fn main(args: &[OsString]) {
    let words: Vec<&str> = args.iter().filter_map(|arg| arg.to_str()).collect();
    let entry = Invocation::parse(&words);
    let silence =
        entry.as_ref().map_or_else(|_| Invocation::silence(&words), |entry| entry.agent.silence(entry.event));
    if let Some(line) = silence {
        guard::SILENCE.get_or_init(|| line);
    }
    let handed_over = time_after(LATE, args);
    room::never_wait_for_the_disk();
    FIRED.get_or_init(|| handed_over.unwrap_or_else(clock::now));
    let budget = match time_after(WATCH, args) {
        Some(_) => LATE_BUDGET + watch::patience(),
        None if handed_over.is_some() => LATE_BUDGET,
        // The waiter ends by itself well before this.
        None if words.contains(&WAKE) => Duration::from_mins(2 * u64::from(MAX_MINUTES)),
        None => FIRST_BUDGET,
    };
    guard::run(budget, |guard| match words.first() {
        Some(&"post_commit") => post_commit::run().map(|()| None),
        // A mistyped switch turns agentmash off too, but then the hook goes on far enough to say so.
        _ if settings::plainly_disabled_by(&env) => {
            entry.map_or(Ok(()), |it| switched_off::run(&it)).map(|()| None)
        }
        _ => run(args, &entry?, guard),
    });
}

fn run(args: &[OsString], entry: &Invocation, guard: &Guard) -> Result<Option<String>> {
    let is_late = time_after(LATE, args).is_some();
    let payload = match agents::payload::read(std::io::stdin().lock()) {
        Err(error) if is_late => {
            faults::skipped(format!("the hook was killed while it handed its work over: {error}"));
            return Ok(None);
        }
        read => Arc::new(read?),
    };
    let Some(agent) = entry.host(&payload, &env) else { return Ok(None) };
    let Some(mut moment) = entry.decode(agent, &payload)? else { return Ok(None) };
    whereabouts::name_session(agent, &mut moment)?;
    if args.iter().any(|arg| arg == WAKE) {
        return wake::wait(agent, &moment, guard);
    }
    if let Some(since) = time_after(WATCH, args) {
        let open = |at| Call::open(agent, &moment, at, guard, true);
        return watch::run(&|| Whereabouts::find(agent, &moment)?.map(open).transpose(), since)
            .map(|()| None);
    }
    let teller_at = |at: &Whereabouts| Teller::new(agent, entry, &moment, &payload, at, is_late);
    let home = match Home::find() {
        Ok(home) => home,
        Err(error) => {
            let mut teller = teller_at(&Whereabouts::of(agent, &moment)?);
            teller.note_failure(&error);
            faults::fault(error);
            return Ok(teller.encode(Answer::default()));
        }
    };
    if !is_late && !turns::is_ours(&home, entry, &moment) {
        return Ok(agent.silence(entry.event));
    }
    turns::note_heard(&home, agent);
    let absent = if entry.plugin { Absent::KeepAny } else { Absent::Keep };
    // A copy can take longer than a hook may.
    if matches!(moment.kind, Kind::SessionStart(_)) && program::is_due(absent) {
        worker::spawn(&home, &[program::COMMAND.into()], None).unwrap_or_else(faults::skipped);
    }

    // Advice that comes late is useless, but a report is not. A read is no report: by the time that a worker
    // looked, the file might hold lines that the agent never saw.
    let can_wait = !is_late
        && !matches!(moment.kind, Kind::BeforeTool(_) | Kind::AfterTool { tool: Tool::Read { .. }, .. });
    if can_wait {
        let (args, payload) = (args.to_vec(), payload.clone());
        guard.on_overrun(move || hand_over(&args, &payload).unwrap_or_else(faults::fault));
    }
    let encode = |answer: &Answer| entry.encode(agent, &payload, answer);
    let at = Whereabouts::of(agent, &moment)?;
    let mut teller = teller_at(&at);
    if at.is_disabled() {
        switched_off::note(agent, &moment).unwrap_or_else(faults::fault);
        return Ok(teller.encode(Answer::default()));
    }
    let is_heard = |answer: &Answer| encode(answer) != encode(&Answer::default());
    let enforce = || rules::enforce(agent, &moment, &at, &home, guard, &is_heard);
    let ruled = if is_late { Answer::default() } else { enforce() };
    if ruled.refuse && agent.can.refuse && is_heard(&ruled) {
        return Ok(teller.encode(ruled));
    }
    let (last, so_far) = (teller.clone(), ruled.clone());
    guard.if_cut_short(move |cut| {
        match cut {
            Cut::Overrun => last.note_slowness(),
            Cut::Panic => last.note_bug(),
        }
        last.encode(so_far)
    });

    let mut handle = || {
        // A fault in a rule, or in an attempt that is being made again, hides nobody's work.
        faults::take();
        let call = Call::open(agent, &moment, at.clone(), guard, is_late)?;
        delivery::prepare(&call)?;
        session::note_host(&call)?;
        let way = Way::of(&call, &is_heard);
        let lost = losses::tell(&call, &home, way).map_err(faults::fault).unwrap_or_default();
        let news = lost.and(follow_up::tell(&call, way).map_err(faults::fault).unwrap_or_default());
        let answer = if news.refuse { news } else { news.and(answer(&call)?) };
        if watch::is_needed(&call, &answer)? {
            let args = [args, &[format!("{WATCH}{}", call.began).into()]].concat();
            hand_over(&args, &payload).unwrap_or_else(faults::fault);
        }
        teller.look_at(&call)?;
        call.finish();
        delivery::deliver(&call, &home, answer, &is_heard)
    };
    let handled = handle().or_else(|error| {
        guard::unsay();
        // A fresh room has taken the damaged one's place by now.
        if room::is_damaged(&error) { handle() } else { Err(error) }
    });
    let answer = match handled {
        Ok(answer) => {
            teller.note_faults(guard.deadline());
            answer
        }
        Err(error) if room::is_busy(&error) && can_wait => {
            faults::skipped(format!("{error:#}; the report was left to a background worker"));
            hand_over(args, &payload).unwrap_or_else(faults::fault);
            Answer::default()
        }
        Err(error) => {
            teller.note_failure(&error);
            let is_unwritable = failure::is_unwritable(&error);
            faults::fault(error);
            let advice = is_unwritable.then(|| advise_from_a_copy(agent, &moment, at, guard));
            advice.and_then(|advice| advice.map_err(faults::skipped).ok()).unwrap_or_default()
        }
    };
    Ok(teller.encode(ruled.and(answer)))
}

/// Advises an edit where the home cannot be written. Nothing would remember a refusal, so that repeating the call
/// could never lift it, and it becomes a note.
fn advise_from_a_copy(
    agent: &'static Agent,
    moment: &Moment,
    at: Whereabouts,
    guard: &Guard,
) -> Result<Answer> {
    let (Kind::BeforeTool(Tool::Edit { name, files }), Some(checkout), true) =
        (&moment.kind, at.checkout(), agent.can.note_before_tool)
    else {
        return Ok(Answer::default());
    };
    let _stand_in = StandIn::new(checkout)?;
    let advice = edits::before(&Call::open(agent, moment, at, guard, false)?, name, files);
    guard::unsay();
    Ok(Answer { refuse: false, ..advice? })
}

/// Has a worker, which can wait for the room, handle the event again.
fn hand_over(args: &[OsString], payload: &serde_json::Value) -> Result<()> {
    let args = [&["hook".into()], args, &[format!("{LATE}{}", fired()).into()]].concat();
    worker::spawn(&Home::find()?, &args, Some(&serde_json::to_vec(payload)?))
}

fn answer(call: &Call) -> Result<Answer> {
    match &call.moment.kind {
        Kind::SessionStart(cause) => session::start(call, *cause),
        Kind::Prompt(text) => session::prompt(call, text.as_deref()),
        Kind::Stop { continued } => stop::run(call, *continued),
        Kind::SessionEnd { reason } => session::end(call, reason.as_deref()),
        Kind::BeforeTool(tool) => match tool {
            Tool::Edit { name, files } => edits::before(call, name, files),
            // Where no hook follows the read, this is the only sign of it.
            Tool::Read { paths, part } => edits::read(call, paths, part, !call.agent.can.reports_after_tool),
            Tool::Shell { name, command } => shell::before(call, name, Some(command)),
            Tool::Unreadable { name, why } => {
                faults::fault(format!("could not read the input of {name}, so it got no advice: {why}"));
                shell::before(call, name, None)
            }
        },
        Kind::AfterTool { tool, failed, duration_ms, original } => match tool {
            Tool::Edit { name, files } => edits::after(call, name, files, *failed, original.as_deref()),
            Tool::Read { .. } if *failed => Ok(Answer::default()),
            Tool::Read { paths, part } => edits::read(call, paths, part, true),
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
