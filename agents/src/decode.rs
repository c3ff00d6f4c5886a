//! The one decoder. An adapter only says under which keys its agent sends things.

use std::path::Path;

use serde_json::Value;

use crate::install::Entry;
use crate::tools::{self, Tools};
use crate::wire::{Keys, field, optional, required, same_name, text};
use crate::{Event, Kind, Moment, StartCause, Tool};

pub(crate) const CHANGED: &str = "the agent's hook format may have changed";

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("the payload has no usable `{0}`; {CHANGED}")]
    Missing(&'static str),
    #[error("{0}")]
    Patch(#[from] analysis::edit::PatchError),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Wire {
    /// The first entry for each of our events also names it when a payload does not.
    pub entries: &'static [Entry],
    /// Events that come to those entries too, and are not ours to handle.
    pub passed_over: &'static [&'static str],
    pub tools: Tools,
    pub trigger: Keys,
    pub session: Keys,
    pub subagent: Keys,
    pub cwd: Keys,
    pub call: Keys,
    pub prompt: Keys,
    pub tool: Keys,
    pub input: Keys,
    /// The whole file as an edit found it.
    pub original: Keys,
    pub end_reason: Keys,
    /// Whether a tool failed, where that has no event of its own.
    pub failed: fn(&Value) -> bool,
    /// The last word on a moment, for what keys cannot say.
    pub amend: fn(&Value, Moment) -> Option<Moment>,
}

impl Wire {
    /// The keys that Claude Code introduced, and most others took over.
    pub const USUAL: Self = Self {
        entries: &[],
        passed_over: &[],
        tools: &[],
        trigger: "hook_event_name",
        session: "session_id",
        subagent: "agent_id",
        cwd: "cwd",
        call: "tool_use_id",
        prompt: "prompt",
        tool: "tool_name",
        input: "tool_input",
        original: "",
        end_reason: "reason",
        failed: |payload| *field(payload, "tool_response/success") == false,
        amend: |_, moment| Some(moment),
    };

    pub fn entry_for(&self, event: Event, payload: &Value) -> Option<&'static Entry> {
        match required(payload, self.trigger) {
            Ok(name) => self.entries.iter().find(|entry| same_name(entry.trigger, name)),
            Err(_) => self.first_entry(event),
        }
    }

    pub fn first_entry(&self, event: Event) -> Option<&'static Entry> {
        self.entries.iter().find(|entry| entry.event == event)
    }

    /// An edit under an event that we do not know is taken for the one that our entry was registered for.
    fn under_new_name(&self, event: Event, payload: &Value) -> Option<Moment> {
        let mut moment = self.decode_as(self.first_entry(event)?, payload).ok()??;
        let (Kind::BeforeTool(tool) | Kind::AfterTool { tool, .. }) = &mut moment.kind else { return None };
        let (Tool::Edit { name, .. } | Tool::Unreadable { name, .. }) = tool else { return None };
        let why = format!("the event `{}` is not known; {CHANGED}", required(payload, self.trigger).ok()?);
        *tool = Tool::Unreadable { name: name.clone(), why };
        Some(moment)
    }

    pub fn decode(&self, event: Event, payload: &Value) -> Result<Option<Moment>, DecodeError> {
        let is_passed_over = |name| self.passed_over.contains(&name);
        match self.entry_for(event, payload) {
            Some(entry) => self.decode_as(entry, payload),
            None if required(payload, self.trigger).is_ok_and(is_passed_over) => Ok(None),
            None => Ok(self.under_new_name(event, payload)),
        }
    }

    fn decode_as(&self, entry: &Entry, payload: &Value) -> Result<Option<Moment>, DecodeError> {
        let session_id = required(payload, self.session)?.to_owned();
        let agent_id = optional(payload, self.subagent);
        let mut cwd = optional(payload, self.cwd).map(Into::into);
        let given = cwd.clone();
        let mut tool = || {
            let name = required(payload, self.tool)?;
            Ok::<_, DecodeError>(tools::read(self.tools, name, field(payload, self.input), &mut cwd))
        };
        let kind = match entry.event {
            Event::SessionStart => Some(Kind::SessionStart(match payload["source"].as_str() {
                Some("resume") => StartCause::Resumed,
                Some("compact") => StartCause::Compacted,
                _ => StartCause::New,
            })),
            // A subagent's instructions are not the person's words.
            Event::Prompt if agent_id.is_some() => Some(Kind::Prompt(None)),
            Event::Prompt => Some(Kind::Prompt(optional(payload, self.prompt))),
            Event::PreEdit => tool()?.map(Kind::BeforeTool),
            Event::PostEdit => tool()?.map(|tool| Kind::AfterTool {
                tool: tools::as_shown(tool, payload),
                failed: entry.trigger.ends_with("Failure") || (self.failed)(payload),
                duration_ms: payload["duration_ms"].as_u64(),
                original: text(payload, self.original).ok().map(str::to_owned),
            }),
            // Without its id, a subagent's stop would pass for the end of the whole turn.
            Event::Stop if entry.trigger == "SubagentStop" && agent_id.is_none() => None,
            Event::Stop => {
                Some(Kind::Stop { continued: *field(payload, "stop_hook_active|stopHookActive") == true })
            }
            Event::SessionEnd => Some(Kind::SessionEnd { reason: optional(payload, self.end_reason) }),
        };
        let call_id = optional(payload, if entry.event == Event::Prompt { "prompt_id" } else { self.call });
        let agent_type = optional(payload, "agent_type");
        let project = given.filter(|given| Some(given) != cwd.as_ref());
        let Some(kind) = kind else { return Ok(None) };
        Ok((self.amend)(payload, Moment { session_id, agent_id, agent_type, cwd, project, call_id, kind }))
    }
}

impl Moment {
    /// The session of a normalized payload that names none.
    pub const NO_SESSION: &str = "unknown";

    /// Rewrites a prompt, to take off what the agent wrapped around the person's words.
    pub(crate) fn with_prompt(mut self, unwrap: impl Fn(&str) -> Option<&str>) -> Self {
        if let Kind::Prompt(prompt) = &mut self.kind {
            *prompt = prompt.as_deref().and_then(unwrap).map(str::to_owned);
        }
        self
    }

    /// Takes the folder of the call's first file for the working directory, unless that already holds the file.
    /// It is for agents that name no project, or serve several.
    pub(crate) fn beside_its_file(mut self) -> Self {
        let file = match self.kind.tool() {
            Some(Tool::Edit { files, .. }) => files.first().map(|file| &file.path),
            Some(Tool::Read { paths, .. }) => paths.first(),
            _ => None,
        };
        let is_elsewhere = |file: &Path| !self.cwd.as_ref().is_some_and(|cwd| file.starts_with(cwd));
        if let Some(file) = file.filter(|file| file.is_absolute() && is_elsewhere(file)) {
            self.cwd = file.parent().map(Into::into);
        }
        self
    }
}

/// The text between the last `open` and the `close` after it.
pub(crate) fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    Some(text.rsplit_once(open)?.1.split_once(close)?.0)
}
