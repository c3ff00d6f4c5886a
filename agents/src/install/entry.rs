//! The hooks that agents are asked to run.
//!
//! Their lines are committed in people's repositories, and some agents approve a hook by its text. So a fix belongs
//! in the binary wherever it can, and a line that had to change is kept in [`super::former`].

use serde_json::json;

use super::line::{Ending, TIMER_SECONDS, line};
use super::{Scope, Setting};
use crate::{Agent, CLAUDE, Event};

const HOW_TO_INSTALL: &str = "This repository uses agentmash, which is missing on this machine: \
                              install agentmash (see its README), then run `agentmash init`";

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
            let message = json!({"systemMessage": HOW_TO_INSTALL}).to_string();
            return line(agent, &call(agent, self.event, ""), Ending::Missing(&message));
        }
        command(agent, self.event, scope.flags())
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

pub(super) fn call(agent: &Agent, event: Event, flags: &str) -> String {
    format!("agentmash hook {} --client {}{flags}", event.name(), agent.id)
}

pub(crate) fn command(agent: &Agent, event: Event, flags: &str) -> String {
    let silence = agent.silence(event);
    let ending = match &silence {
        Some(silence) => Ending::Silence(silence),
        None if agent.guard == Guard::RefusesByStatus && event == Event::PreEdit => {
            Ending::Signal(Guard::REFUSAL)
        }
        None => Ending::Quiet,
    };
    line(agent, &call(agent, event, flags), ending)
}
