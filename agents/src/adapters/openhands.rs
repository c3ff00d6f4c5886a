//! OpenHands: the CLI as observed on 1.16.0, and Agent Canvas from the SDK's source.

use super::prelude::*;

pub const OPENHANDS: Agent = Agent {
    id: "openhands",
    name: "OpenHands",
    can: Capabilities { ends_sessions: false, ..Capabilities::REFUSES },
    env: HostEnv::project("OPENHANDS_PROJECT_DIR"),
    blind: &[
        "In the CLI, a repository's own `.openhands/hooks.json` replaces yours.",
        "An agent server inside Docker is not seen.",
        "It reports no end of a session.",
    ],
    checked: Checked::Live("1.16.0"),
    programs: &["openhands", "agent-canvas"],
    traces: &["~/.openhands"],
    user: &[
        Part::hooks("~/.openhands", "hooks.json", Hooks { follows_style: true, ..Hooks::GROUPED }),
        Part::new("$OPENHANDS_PERSISTENCE_DIR|~/.openhands", "mcp.json", SERVER),
        Part::new(CANVAS, ".plugin/plugin.json", Content::Whole(manifest)),
        Part::hooks(CANVAS, "hooks/hooks.json", Hooks::GROUPED),
        Part::mcp(CANVAS, ".mcp.json"),
    ],
    // Canvas loads goose's plugin too, whose matchers miss its main tools.
    borrows: Some(Borrows {
        from: &["goose"],
        is_calling: |payload, _| payload.get("event_type").is_some(),
        serves: false,
    }),
    wire: Wire {
        // With any hook for the end of a session, the CLI leaves with a traceback and skips its cleaning up.
        entries: &[PROMPT.matching("*"), BEFORE_TOOL.matching(TOOLS), AFTER_TOOL.matching(TOOLS)],
        tools: &[
            (
                "file_editor|planning_file_editor",
                &[
                    When("command", "view", &Read("path")),
                    When("command", "create", &Write("path", "file_text")),
                    When("command", "str_replace", &Replace("path", "old_str", "new_str")),
                    Touch("path"),
                ],
            ),
            ("edit", &[EDIT]),
            ("write_file", &[WRITE]),
            ("apply_patch", &[Patch("patch")]),
            ("terminal", &[Shell("command", "")]),
        ],
        trigger: "event_type",
        cwd: "working_dir",
        prompt: "message",
        original: "tool_response/old_content",
        failed: |payload| *field(payload, "tool_response/is_error") == true,
        ..Wire::USUAL
    },
    encode: |reply| reply.decision("deny").or_else(|| reply.note_under("additionalContext")),
    ..Agent::BASE
};

/// Canvas skips a plugin that has the name of one it has loaded already, such as goose's.
const CANVAS: &str =
    "$OH_PERSISTENCE_DIR/plugins/agentmash-openhands|~/.openhands/plugins/agentmash-openhands";
const TOOLS: &str = "file_editor|planning_file_editor|edit|write_file|apply_patch|terminal";

const SERVER: Content = Content::Server("mcpServers", server);

fn server(server: &Server) -> Value {
    json!({"command": server.command, "args": server.args, "transport": "stdio"})
}

fn manifest(_: &Setting) -> String {
    let about = "Tells the agent who else is in the code";
    format!("{:#}\n", json!({"name": "agentmash-openhands", "version": "1.0.0", "description": about}))
}
