//! The forms of answer that several agents share. None of them can approve a tool call.

use serde_json::{Map, Value, json};

use crate::install::Entry;
use crate::{About, Answer, Capabilities, Event};

/// An answer, less what this agent cannot take at this event.
pub(crate) struct Reply<'a> {
    pub event: Event,
    /// The agent's name for the event.
    pub trigger: &'static str,
    /// The reason, when the call is refused. There is then no note.
    pub refusal: Option<&'a str>,
    pub note: Option<&'a str>,
    pub for_person: Option<&'a str>,
    pub about: &'a About,
}

impl<'a> Reply<'a> {
    pub fn new(can: Capabilities, entry: &Entry, answer: &'a Answer) -> Self {
        let said = |text: &'a Option<String>| text.as_deref().filter(|text| !text.is_empty());
        let refuses = answer.refuse && can.refuse && entry.event == Event::PreEdit;
        let takes_note = match entry.event {
            Event::PreEdit => can.note_before_tool && !refuses,
            Event::PostEdit => can.note_after_read,
            Event::SessionStart | Event::Prompt => true,
            Event::Stop => can.note_at_stop && entry.trigger == "Stop",
            Event::SessionEnd => false,
        };
        Self {
            event: entry.event,
            trigger: entry.trigger,
            refusal: refuses.then(|| said(&answer.note).unwrap_or("agentmash refused this call.")),
            note: said(&answer.note).filter(|_| takes_note),
            for_person: said(&answer.tell_person),
            about: &answer.about,
        }
    }

    /// The `hookSpecificOutput` of Claude Code's format.
    pub fn specific(&self) -> Option<Value> {
        let event = self.trigger;
        let deny = |reason| json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason});
        let context = |note| json!({"hookEventName": event, "additionalContext": note});
        self.refusal.map(deny).or_else(|| self.note.map(context))
    }

    /// A note as the only field, for which agents have different keys.
    pub fn note_under(&self, key: &str) -> Option<Value> {
        self.note.map(|note| json!({key: note}))
    }

    /// A refusal as a top-level `decision`, for which agents have different words.
    pub fn decision(&self, word: &str) -> Option<Value> {
        self.refusal.map(|reason| json!({"decision": word, "reason": reason}))
    }
}

/// An object of the fields that are there, or `None` when none is.
pub(crate) fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Option<Value> {
    let object: Map<_, _> =
        fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
    (!object.is_empty()).then_some(object.into())
}

pub(crate) fn like_claude(reply: &Reply) -> Option<Value> {
    object([("hookSpecificOutput", reply.specific()), ("systemMessage", reply.for_person.map(Value::from))])
}

/// The same, for an agent that shows the person nothing.
pub(crate) fn only_specific(reply: &Reply) -> Option<Value> {
    object([("hookSpecificOutput", reply.specific())])
}
