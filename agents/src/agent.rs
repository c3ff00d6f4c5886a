//! What describes an agent: data, and two functions for its formats.

use serde_json::Value;

use crate::install::Entry;
use crate::{Answer, Event, Moment, wire};

#[derive(Debug)]
pub struct Agent {
    /// The `<id>` of `--client <id>`.
    pub id: &'static str,
    pub name: &'static str,
    pub can: Capabilities,
    pub env: HostEnv,
    /// The file that holds its hook entries, relative to the top of a repository.
    pub project_settings: &'static str,
    pub(crate) entries: &'static [Entry],
    pub(crate) decode: fn(Event, &Value) -> Result<Option<Moment>, DecodeError>,
    pub(crate) encode: fn(Event, &Value, &Answer) -> Option<Value>,
}

impl Agent {
    /// What happened, or `None` for an event, a tool or another agent's payload that does not concern us.
    ///
    /// The payload's own name for the event wins over `event`, which comes from the command line.
    pub fn decode(&self, event: Event, payload: &Value) -> Result<Option<Moment>, DecodeError> {
        (self.decode)(event, payload)
    }

    /// The line to print in answer to `payload`, as pure ASCII, or `None` to print nothing.
    pub fn encode(&self, event: Event, payload: &Value, answer: &Answer) -> Option<String> {
        (self.encode)(event, payload, answer).map(|value| wire::ascii(&value))
    }
}

/// What an agent's hooks can do. The hook flow picks a delivery from these, never from the agent's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// A note given before a tool runs reaches the model.
    pub note_before_tool: bool,
    /// A note given after a file is read reaches the model.
    pub note_after_read: bool,
    pub refuse: bool,
    pub reports_after_tool: bool,
    pub sees_prompts: bool,
    pub ends_sessions: bool,
    /// A hook that fails makes the agent refuse the tool call.
    pub fails_closed: bool,
}

/// Names of the environment variables that an agent gives its hooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct HostEnv {
    pub project_dir: Option<&'static str>,
    pub session_id: Option<&'static str>,
    /// A variable, and the value it has when a person is at the terminal.
    pub interactive: Option<(&'static str, &'static str)>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the payload has no usable `{0}`; the agent's hook format may have changed")]
    Missing(&'static str),
}
