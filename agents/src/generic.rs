//! The generic hook, for agents that have no adapter: its events, and the four dialects that it answers in.

use serde_json::{Value, json};

use crate::answers::Reply;
use crate::install::Entry;
use crate::usual::{AFTER_TOOL, BEFORE_TOOL, PROMPT, SESSION_END, SESSION_START, STOP};
use crate::{Agent, CLAUDE, Capabilities, Event, HostEnv};

pub(crate) const ENTRIES: &[Entry] = &[SESSION_START, PROMPT, BEFORE_TOOL, AFTER_TOOL, STOP, SESSION_END];

pub(crate) fn entry_for(event: Event) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.event == event)
}

/// An agent that reads Claude Code's payload and answers in this dialect.
pub(crate) fn dialect(name: &str) -> Option<Agent> {
    let notes = Agent { env: HostEnv::NONE, user: &[], project: &[], ..CLAUDE };
    Some(match name {
        "claude" => notes,
        "json" => Agent { encode: in_json, ..notes },
        "plain" => Agent {
            can: Capabilities { refuse: false, ..Capabilities::NOTES },
            encode: |reply| reply.note.or(reply.for_person).map(Value::from),
            ..notes
        },
        "deny-once" => Agent {
            can: Capabilities::REFUSES,
            encode: |reply| reply.decision("deny").or(Some(json!({}))),
            ..notes
        },
        _ => return None,
    })
}

fn in_json(reply: &Reply) -> Option<Value> {
    let text = reply.refusal.or(reply.note).or(reply.for_person);
    let action = if reply.refusal.is_some() { "deny" } else { text.map_or("allow", |_| "advise") };
    // Every advisory begins with its tag, and these are the tags' first words from the loudest down.
    let is_tagged = |word: &&str| text.is_some_and(|text| text.contains(&format!("[AgentMash: {word}")));
    let level =
        ["ACTIVE", "STALE", "PARALLEL", "RECENT", "NEARBY", "CLAIMED", "OVERLAP"].into_iter().find(is_tagged);
    let files: Vec<_> = reply.about.files.iter().map(|path| path.to_string_lossy()).collect();
    Some(json!({
        "agentmash": 1, "event": reply.event.name(), "action": action, "level": level.map(str::to_lowercase),
        "text": text, "files": files, "strict": reply.about.strict,
    }))
}
