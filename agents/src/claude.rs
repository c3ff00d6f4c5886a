//! Claude Code, as observed on 2.1.358.

use analysis::edit::{CellEdit, CellMode, Change, FileChange, Replacement};
use serde_json::{Map, Value, json};

use crate::install::Entry;
use crate::wire::{optional, required, text};
use crate::{Agent, Answer, Capabilities, DecodeError, Event, HostEnv, Kind, Moment, StartCause, Tool};

pub const CLAUDE: Agent = Agent {
    id: "claude",
    name: "Claude Code",
    can: Capabilities {
        note_before_tool: true,
        note_after_read: true,
        refuse: true,
        reports_after_tool: true,
        sees_prompts: true,
        ends_sessions: true,
        fails_closed: false,
    },
    env: HostEnv {
        project_dir: Some("CLAUDE_PROJECT_DIR"),
        session_id: Some("CLAUDE_CODE_SESSION_ID"),
        interactive: Some(("CLAUDE_CODE_ENTRYPOINT", "cli")),
    },
    project_settings: ".claude/settings.json",
    entries: ENTRIES,
    decode,
    encode,
};

/// The first entry for each of our events also names it when a payload does not.
const ENTRIES: &[Entry] = &[
    Entry::new("SessionStart", Event::SessionStart),
    Entry::new("UserPromptSubmit", Event::Prompt),
    Entry::new("PreToolUse", Event::PreEdit).matching("Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell"),
    Entry::new("PostToolUse", Event::PostEdit).matching("Edit|MultiEdit|Write|NotebookEdit|Read"),
    Entry::new("PostToolUse", Event::PostEdit).matching("Bash|PowerShell").in_background(),
    Entry::new("PostToolUseFailure", Event::PostEdit).matching("Bash|PowerShell").in_background(),
    Entry::new("Stop", Event::Stop),
    Entry::new("SubagentStop", Event::Stop),
    Entry::new("SessionEnd", Event::SessionEnd),
];

fn entry_for(event: Event, payload: &Value) -> Option<&'static Entry> {
    match payload["hook_event_name"].as_str() {
        Some(name) => ENTRIES.iter().find(|entry| entry.trigger == name),
        None => ENTRIES.iter().find(|entry| entry.event == event),
    }
}

/// Cursor, Copilot, Grok and Droid run Claude Code's entries too, with payloads of their own.
fn is_from_another_agent(payload: &Value) -> bool {
    const FOREIGN_KEYS: [&str; 4] = ["cursor_version", "timestamp", "sessionId", "hookEventName"];
    const DROID_MODES: [&str; 5] = ["off", "spec", "auto-low", "auto-medium", "auto-high"];
    FOREIGN_KEYS.iter().any(|key| payload.get(key).is_some())
        || payload["permission_mode"].as_str().is_some_and(|mode| DROID_MODES.contains(&mode))
}

fn decode(event: Event, payload: &Value) -> Result<Option<Moment>, DecodeError> {
    let Some(entry) = entry_for(event, payload).filter(|_| !is_from_another_agent(payload)) else {
        return Ok(None);
    };
    let session_id = required(payload, "session_id")?.to_owned();
    let agent_id = optional(payload, "agent_id");
    let kind =
        match entry.event {
            Event::SessionStart => Some(Kind::SessionStart(match payload["source"].as_str() {
                Some("resume") => StartCause::Resumed,
                Some("compact") => StartCause::Compacted,
                _ => StartCause::New,
            })),
            Event::Prompt => Some(Kind::Prompt(optional(payload, "prompt").filter(|prompt| {
                agent_id.is_none() && !prompt.trim_start().starts_with("<task-notification>")
            }))),
            Event::PreEdit => tool(payload)?.map(Kind::BeforeTool),
            Event::PostEdit => tool(payload)?.map(|tool| {
                // An edit reports a CRLF file with plain line feeds, in this text as in its old and new strings.
                let response = &payload["tool_response"];
                let original = text(response, "originalFile").or_else(|_| text(response, "original_file"));
                Kind::AfterTool {
                    tool,
                    failed: entry.trigger == "PostToolUseFailure",
                    duration_ms: payload["duration_ms"].as_u64(),
                    original: original.ok().map(str::to_owned),
                }
            }),
            // Without its id, a subagent's stop would pass for the end of the whole turn.
            Event::Stop if entry.trigger == "SubagentStop" && agent_id.is_none() => None,
            Event::Stop => Some(Kind::Stop { continued: payload["stop_hook_active"] == true }),
            Event::SessionEnd => Some(Kind::SessionEnd { reason: optional(payload, "reason") }),
        };
    Ok(kind.map(|kind| Moment {
        session_id,
        agent_id,
        agent_type: optional(payload, "agent_type"),
        cwd: optional(payload, "cwd").map(Into::into),
        call_id: optional(payload, if entry.event == Event::Prompt { "prompt_id" } else { "tool_use_id" }),
        kind,
    }))
}

fn tool(payload: &Value) -> Result<Option<Tool>, DecodeError> {
    let (name, input) = (required(payload, "tool_name")?, &payload["tool_input"]);
    let edit = |path_key, change: Result<Change, DecodeError>| {
        let file = FileChange::new(required(input, path_key)?, change?);
        Ok(Tool::Edit { name: name.to_owned(), files: vec![file] })
    };
    let tool = match name {
        "Read" => Ok(Tool::Read { paths: vec![required(input, "file_path")?.into()] }),
        "Edit" => edit("file_path", replacements(std::slice::from_ref(input))),
        "MultiEdit" => {
            let edits = input["edits"].as_array().ok_or(DecodeError::Missing("edits"));
            edit("file_path", edits.and_then(|edits| replacements(edits)))
        }
        "Write" => edit("file_path", text(input, "content").map(|content| Change::Write(content.to_owned()))),
        "NotebookEdit" => edit("notebook_path", cell(input)),
        "Bash" | "PowerShell" => text(input, "command")
            .map(|command| Tool::Shell { name: name.to_owned(), command: command.to_owned() }),
        _ => return Ok(None),
    };
    Ok(Some(tool.unwrap_or_else(|error| Tool::Unreadable { name: name.to_owned(), why: error.to_string() })))
}

fn replacements(edits: &[Value]) -> Result<Change, DecodeError> {
    let replacement = |edit| {
        let (old, new) = (text(edit, "old_string")?.to_owned(), text(edit, "new_string")?.to_owned());
        Ok(Replacement { old, new, all: edit["replace_all"] == true })
    };
    let replacements = edits.iter().map(replacement).collect::<Result<Vec<_>, _>>()?;
    Ok(match replacements.as_slice() {
        // An empty old text is how the tool creates a file.
        [only] if only.old.is_empty() => Change::Write(only.new.clone()),
        _ => Change::Replace(replacements),
    })
}

fn cell(input: &Value) -> Result<Change, DecodeError> {
    let mode = match input["edit_mode"].as_str() {
        None | Some("replace") => CellMode::Replace,
        Some("insert") => CellMode::Insert,
        Some("delete") => CellMode::Delete,
        Some(_) => return Err(DecodeError::Missing("edit_mode")),
    };
    let source = if mode == CellMode::Delete { "" } else { text(input, "new_source")? }.to_owned();
    let (cell_id, cell_type) = (optional(input, "cell_id"), optional(input, "cell_type"));
    Ok(Change::Cell(CellEdit { cell_id, mode, cell_type, source }))
}

fn encode(event: Event, payload: &Value, answer: &Answer) -> Option<Value> {
    let entry = entry_for(event, payload)?;
    let note = answer.note.as_deref().filter(|note| !note.is_empty());
    let for_model = match entry.event {
        Event::PreEdit if answer.refuse => Some(json!({
            "hookEventName": entry.trigger,
            "permissionDecision": "deny",
            "permissionDecisionReason": note.unwrap_or("agentmash refused this call."),
        })),
        // Context given at a stop starts another model request, and after the end nobody reads it.
        Event::Stop | Event::SessionEnd => None,
        _ => note.map(|note| json!({"hookEventName": entry.trigger, "additionalContext": note})),
    };
    let for_person = answer.tell_person.as_deref().filter(|message| !message.is_empty()).map(Value::from);
    let fields = [("hookSpecificOutput", for_model), ("systemMessage", for_person)];
    let output: Map<_, _> =
        fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect();
    (!output.is_empty()).then_some(output.into())
}

#[cfg(test)]
mod tests;
