//! Grok Build, as observed on 1.0.41. It also runs Claude Code's entries, and Cursor's by its documentation.

use super::prelude::*;

pub const GROK: Agent = Agent {
    id: "grok",
    name: "Grok Build",
    can: Capabilities::NOTES,
    env: HostEnv::project("GROK_WORKSPACE_ROOT"),
    blind: &[
        "It drops the heads-up at the start of a session.",
        "A very large edit is found by comparing the working tree.",
    ],
    checked: Checked::Live("1.0.41"),
    programs: &["grok"],
    traces: &[FOLDER],
    user: &[
        Part::hooks(FOLDER, "hooks/agentmash.json", Hooks::GROUPED),
        Part::new(FOLDER, "config.toml", Content::Toml),
    ],
    project: &[Part::hooks(".grok", "hooks/agentmash.json", Hooks::GROUPED)],
    borrows: Some(Borrows {
        from: &["claude", "cursor"],
        is_calling: |payload, env| payload.get("workspaceRoot").is_some() || env("GROK_HOOK_EVENT").is_some(),
        serves: true,
    }),
    wire: Wire {
        entries: &usual_entries("Edit|Write|Bash", "Edit|Write|Bash|Read"),
        tools: &[
            ("read_file", &[Read("target_file")]),
            ("search_replace", &[EDIT]),
            ("write", &[WRITE]),
            ("run_terminal_command", &[Shell("command", "")]),
        ],
        trigger: "hook_event_name|hookEventName",
        session: "sessionId|session_id",
        call: "toolUseId|tool_use_id",
        tool: "toolName|tool_name",
        input: "toolInput|tool_input",
        // One more stop follows the end of the session.
        amend: |payload, moment| {
            (moment.kind.event() != Event::Stop || payload["reason"] != "shutdown").then_some(moment)
        },
        ..Wire::USUAL
    },
    encode: only_specific,
    ..Agent::BASE
};

const FOLDER: &str = "$GROK_HOME|~/.grok";
