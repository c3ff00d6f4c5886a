//! GitHub Copilot: the CLI as observed on 1.0.102, and VS Code's agent from its documentation.

use super::prelude::*;

pub const COPILOT: Agent = Agent {
    id: "copilot",
    name: "GitHub Copilot",
    can: Capabilities { fails_closed: true, ..Capabilities::NOTES },
    env: HostEnv::project("COPILOT_PROJECT_DIR"),
    blind: &["VS Code, which has not been run, reports no end of a session."],
    checked: Checked::Live("1.0.102"),
    programs: &["copilot"],
    traces: &[
        FOLDER,
        "mac:~/Library/Application Support/Code/User/globalStorage/github.copilot-chat",
        "~/.config/Code/User/globalStorage/github.copilot-chat",
    ],
    user: &[
        Part::hooks(FOLDER, "hooks/agentmash.json", HOOKS),
        Part::new(FOLDER, "mcp-config.json", Content::Server("mcpServers", server)),
        Part::new(VS_CODE, "mcp.json", Content::Server("servers", Server::typed)).if_folder_exists(),
    ],
    project: &[
        Part::hooks(".github/hooks", "agentmash.json", HOOKS),
        Part::new("", ".mcp.json", Content::TYPED_MCP),
    ],
    borrows: Some(Borrows {
        from: &["claude"],
        // Grok Build sends a time too, and a workspace.
        is_calling: |payload, _| payload.get("timestamp").is_some() && payload.get("workspaceRoot").is_none(),
        serves: true,
    }),
    // VS Code's timeout ends only the shell, and it then waits for the output to close.
    needs_timer: true,
    wire: Wire {
        entries: &[
            SESSION_START,
            PROMPT,
            BEFORE_TOOL.matching("Edit|Write|Bash"),
            AFTER_TOOL.matching("Edit|Write|Bash|Read"),
            AFTER_FAILURE.matching("Edit|Write|Bash"),
            STOP,
            SESSION_END,
        ],
        tools: &[
            ("Read|read_file", &[Read("path|filePath")]),
            ("Edit", &[Replace("path", "old_str", "new_str"), Patch(".")]),
            ("Write|create_file", &[Write("path|filePath", "file_text|content")]),
            ("Bash|run_in_terminal", &[Shell("command", "")]),
            ("replace_string_in_file", &[Replace("filePath", "oldString", "newString")]),
            (
                "multi_replace_string_in_file",
                &[Scattered("filePath", "replacements", "oldString", "newString"), Touch("replacements")],
            ),
            ("insert_edit_into_file|edit_notebook_file|editFiles", &[Touch("filePath|files")]),
            ("apply_patch", &[Patch("input|.")]),
        ],
        trigger: "hook_event_name|hookEventName",
        // A subagent has a session id of its own.
        session: "parent_agent_id|session_id|sessionId",
        ..Wire::USUAL
    },
    shows_messages_at: &[Event::Stop],
    encode,
    ..Agent::BASE
};

const FOLDER: &str = "$COPILOT_HOME|~/.copilot";
const VS_CODE: &str =
    "mac:~/Library/Application Support/Code/User|$XDG_CONFIG_HOME/Code/User|~/.config/Code/User";
const HOOKS: Hooks = Hooks { versioned: true, ..Hooks::FLAT };

fn server(server: &Server) -> Value {
    let mut entry = server.typed();
    entry["tools"] = json!(["*"]);
    entry
}

/// The CLI reads a note at the top and shows a progress line. VS Code reads Claude Code's fields.
fn encode(reply: &Reply) -> Option<Value> {
    let progress = reply.for_person.filter(|_| reply.event == Event::Stop);
    object([
        ("type", progress.map(|_| "progress".into())),
        ("message", progress.map(Value::from)),
        ("additionalContext", reply.note.map(Value::from)),
        ("hookSpecificOutput", reply.specific()),
        ("systemMessage", reply.for_person.map(Value::from)),
    ])
}
