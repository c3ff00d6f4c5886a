//! What describes an agent. Nearly all of it is data.

use serde_json::Value;

use crate::answers::Reply;
use crate::decode::Wire;
use crate::install::{Guard, Part, Shells};
use crate::tools::{Shape, shapes_of};
use crate::{Answer, Capabilities, DecodeError, Event, Moment, generic, wire};

/// Looks up an environment variable. An empty one is unset.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Debug, Clone, Copy)]
pub struct Agent {
    /// The `<id>` of `--client <id>`.
    pub id: &'static str,
    pub name: &'static str,
    pub can: Capabilities,
    /// The events at which it shows the person a message, if its format has a place for one.
    pub shows_messages_at: &'static [Event],
    pub env: HostEnv,
    /// What the person has to do before it can be connected.
    pub first: Option<&'static str>,
    /// What the person has to do before its hooks run.
    pub steps: &'static [&'static str],
    /// What it does that the room does not see, or not at once.
    pub blind: &'static [&'static str],
    pub checked: Checked,
    /// `login` leaves it alone unless it is asked for by name.
    pub by_name_only: bool,
    /// Programs on `PATH` that show it to be installed.
    pub(crate) programs: &'static [&'static str],
    /// Files and folders that show the same, written like [`Part`]'s folders.
    pub(crate) traces: &'static [&'static str],
    pub(crate) user: &'static [Part],
    pub(crate) project: &'static [Part],
    /// The key beside its hooks under which it says which plugins are on, if the release has a plugin for it.
    pub(crate) lists_plugins_under: Option<&'static str>,
    pub(crate) borrows: Option<Borrows>,
    /// The event after which a hook may wait in the background, and wake the session by its exit status.
    pub(crate) wakes_after: Option<&'static str>,
    pub(crate) guard: Guard,
    pub(crate) shells: Shells,
    /// Its own timeout is not known to end a hanging hook and let the tool run, so the command line does that.
    pub(crate) needs_timer: bool,
    pub(crate) wire: Wire,
    /// A string is printed as it is, and anything else as JSON.
    pub(crate) encode: fn(&Reply) -> Option<Value>,
}

/// An agent's habit of running the hook entries of others.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Borrows {
    pub from: &'static [&'static str],
    /// Whether this call comes from the borrower.
    pub is_calling: fn(&Value, Env) -> bool,
    /// A borrowed entry is as good as one of its own. Otherwise it stays silent.
    pub serves: bool,
}

impl Agent {
    /// What is left to the person.
    pub fn to_do(&self, is_connected: bool) -> Vec<&'static str> {
        self.first.filter(|_| !is_connected).into_iter().chain(self.steps.iter().copied()).collect()
    }

    /// An agent with no hooks, which adapters start from.
    pub(crate) const BASE: Self = Self {
        id: "",
        name: "",
        can: Capabilities::NONE,
        shows_messages_at: &Event::ALL,
        env: HostEnv::NONE,
        first: None,
        steps: &[],
        blind: &[],
        checked: Checked::Documentation,
        by_name_only: false,
        programs: &[],
        traces: &[],
        user: &[],
        project: &[],
        lists_plugins_under: None,
        borrows: None,
        wakes_after: None,
        guard: Guard::Quiet,
        shells: Shells::Usual,
        needs_timer: false,
        wire: Wire::USUAL,
        encode: |_| None,
    };

    /// What happened, or `None` for an event or a tool that does not concern us.
    ///
    /// The payload's own name for the event wins over `event`, which comes from the command line.
    pub fn decode(&self, event: Event, payload: &Value) -> Result<Option<Moment>, DecodeError> {
        self.wire.decode(event, payload)
    }

    /// The line to print in answer to `payload`, or `None` to print nothing. JSON is pure ASCII.
    pub fn encode(&self, event: Event, payload: &Value, answer: &Answer) -> Option<String> {
        let entry = self.wire.entry_for(event, payload).or_else(|| generic::entry_for(event))?;
        (self.encode)(&Reply::new(self.can, entry, answer)).map(|value| match value {
            Value::String(text) => text,
            value => wire::ascii(&value),
        })
    }

    /// The line that means "nothing to say", for a host that needs one whatever has gone wrong.
    pub fn silence(&self, event: Event) -> Option<String> {
        self.encode(event, &Value::Null, &Answer::default())
    }

    /// Who is really calling one of this agent's entries, or `None` when the entry should stay silent.
    pub fn host(&'static self, payload: &Value, env: Env) -> Option<&'static Agent> {
        let own_session = self.env.session_id.and_then(env);
        if own_session.is_some() && own_session == wire::optional(payload, self.wire.session) {
            return Some(self);
        }
        let borrower = crate::ALL.iter().find_map(|&agent| {
            let borrows = agent.borrows.filter(|borrows| borrows.from.contains(&self.id))?;
            (borrows.is_calling)(payload, env).then_some(borrows.serves.then_some(agent))
        });
        borrower.unwrap_or(Some(self))
    }

    /// Whether it has a hook for this event.
    pub fn reports(&self, event: Event) -> bool {
        self.wire.first_entry(event).is_some()
    }

    /// Whether its hooks are shown shell commands.
    pub fn shows_commands(&self) -> bool {
        shapes_of(self.wire.tools).any(|shape| matches!(shape, Shape::Shell(..)))
    }

    pub fn can_wake(&self) -> bool {
        self.wakes_after.is_some()
    }

    /// Whether `init --tools` has entries to commit for it.
    pub fn has_project_hooks(&self) -> bool {
        !self.project.is_empty()
    }
}

/// How far an adapter has been checked against its agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checked {
    /// The test suite runs this version against a scripted model.
    Live(&'static str),
    Documentation,
}

impl std::fmt::Display for Checked {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Live(version) => write!(out, "run live, {version}"),
            Self::Documentation => write!(out, "documentation only"),
        }
    }
}

/// Names of the environment variables that an agent gives its hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostEnv {
    pub project_dir: Option<&'static str>,
    pub session_id: Option<&'static str>,
    /// A variable, and the values it has when a person is watching.
    pub interactive: Option<(&'static str, &'static [&'static str])>,
}

impl HostEnv {
    pub(crate) const NONE: Self = Self { project_dir: None, session_id: None, interactive: None };

    pub(crate) const fn project(name: &'static str) -> Self {
        Self { project_dir: Some(name), ..Self::NONE }
    }
}
