//! The hooks that agents are asked to run, and their command lines.
//!
//! These strings are committed in people's repositories, and some agents approve a hook by its text. So they
//! never change: change the binary.

use serde_json::json;

use super::{Scope, Setting};
use crate::{Agent, CLAUDE, Event};

pub(super) const SEARCH_PATH: &str = r#"PATH="$PATH:$HOME/.agentmash/bin""#;
const HOW_TO_INSTALL: &str = "This repository uses agentmash, which is missing on this machine: \
                              install agentmash (see its README), then run `agentmash init`";
/// How long a timed line waits for the binary, whose own watchdog ends it sooner.
const TIMER_SECONDS: u64 = 5;

/// One hook that an agent is asked to run.
#[derive(Debug)]
pub(crate) struct Entry {
    /// The agent's name for the event.
    pub trigger: &'static str,
    pub event: Event,
    /// Tool names joined by `|`, as the agent wants them.
    pub matcher: Option<&'static str>,
    /// The agent does not wait for the hook.
    pub background: bool,
    seconds: u64,
}

/// How the command line passes the binary's answer on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    /// It exits with 0 whatever happens.
    Quiet,
    /// Before a tool, an answer that begins with [`Guard::REFUSAL`] goes to standard error, with exit status 2.
    /// The binary never exits with 2 itself, so no crash or usage error can pass for a refusal.
    RefusesByStatus,
}

impl Guard {
    pub const REFUSAL: &str = "refuse:";
}

impl Entry {
    pub const fn new(trigger: &'static str, event: Event) -> Self {
        Self { trigger, event, matcher: None, background: false, seconds: 5 }
    }

    pub const fn matching(self, tools: &'static str) -> Self {
        Self { matcher: Some(tools), ..self }
    }

    pub const fn in_background(self) -> Self {
        Self { background: true, ..self }
    }

    pub const fn within(self, seconds: u64) -> Self {
        Self { seconds, ..self }
    }

    /// The seconds that the agent is asked to wait, which a timed line never uses up.
    pub fn timeout(&self, agent: &Agent) -> u64 {
        self.seconds + if agent.needs_timer { TIMER_SECONDS } else { 0 }
    }

    pub fn command(&self, setting: &Setting) -> String {
        self.command_at(setting.agent, setting.scope)
    }

    pub fn command_at(&self, agent: &Agent, scope: Scope) -> String {
        if scope == Scope::Project && self.event == Event::SessionStart && agent.id == CLAUDE.id {
            // The exit status cannot tell a missing binary from a broken one, so the shell looks for it.
            let exists = format!("({SEARCH_PATH}; command -v agentmash) >/dev/null 2>&1");
            let message = json!({"systemMessage": HOW_TO_INSTALL});
            return format!("{} || {exists} || echo '{message}'", run(agent, self.event, ""));
        }
        command(agent, self.event, if scope == Scope::User { " --global" } else { "" })
    }

    /// Whether a group with this matcher may fire for one of the entry's tools. A real regex is assumed to.
    pub fn overlaps(&self, matcher: Option<&str>) -> bool {
        let (Some(ours), Some(theirs)) = (self.matcher, matcher) else { return true };
        let is_plain =
            theirs.chars().all(|character| character.is_alphanumeric() || "|_".contains(character));
        !is_plain
            || theirs.split('|').any(|tool| ours.split(['|', '(', ')']).any(|our_tool| our_tool == tool))
    }
}

pub(super) fn run(agent: &Agent, event: Event, flags: &str) -> String {
    format!("{SEARCH_PATH} agentmash hook {} --client {}{flags} 2>/dev/null", event.name(), agent.id)
}

pub(crate) fn command(agent: &Agent, event: Event, flags: &str) -> String {
    let run = run(agent, event, flags);
    let run = if agent.needs_timer { timed(&run) } else { run };
    match agent.silence(event) {
        Some(silence) => {
            format!(r#"said=$({run}) && [ -n "$said" ] || said='{silence}'; printf '%s\n' "$said""#)
        }
        None if agent.guard == Guard::RefusesByStatus && event == Event::PreEdit => {
            signalling(&run, Guard::REFUSAL)
        }
        None if agent.needs_timer => format!("({run}) || true"),
        None => format!("{run} || true"),
    }
}

/// The body of a subshell that ends as `run` does, or kills it and fails when the time is up.
///
/// macOS has no `timeout`, and sh cannot wait for the first of two jobs. So the subshell waits for a `sleep`,
/// which a second job cuts short when the binary ends. If the `sleep` runs out, that job is told to kill the
/// binary, and first its children, which would hold the output open if it is a script. A job in the background
/// loses standard input, so that travels as descriptor 3. It also ignores Ctrl-C, so the subshell has to outlive that.
fn timed(run: &str) -> String {
    let job = format!(
        r#"{run} <&3 3<&- & trap "pkill -9 -P $!; kill -9 $!; exit 1" ALRM; wait $!; ended=$?; kill -9 $timer; exit $ended"#
    );
    format!(
        "trap \"\" INT QUIT; exec 2>/dev/null 3<&0; sleep {TIMER_SECONDS} >/dev/null 3<&- & timer=$!; \
         {{ {job}; }} & wait $timer && kill -ALRM $!; wait $!"
    )
}

/// A line that turns an answer beginning with `mark` into text on standard error and the exit status 2.
pub(super) fn signalling(run: &str, mark: &str) -> String {
    format!(
        r#"said=$({run}) && case "$said" in {mark}*) printf '%s\n' "${{said#{mark}}}" >&2; exit 2;; esac; exit 0"#
    )
}
