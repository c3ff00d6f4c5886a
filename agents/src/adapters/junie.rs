//! Junie's CLI, from its documentation. It has no hook after a tool, and names no session at a stop.

use super::prelude::*;

pub const JUNIE: Agent = Agent {
    id: "junie",
    name: "Junie",
    can: Capabilities { reports_after_tool: false, ends_sessions: false, ..Capabilities::NOTES },
    steps: &["Use 26.9.22 or later, whose tool events name their session."],
    blind: &[
        "Junie in the IDE runs no hooks.",
        "A write that a command does not spell out is found at the next tool call or prompt.",
    ],
    programs: &["junie"],
    traces: &["$JUNIE_DATA|~/.local/share/junie"],
    user: &[Part::hooks(FOLDER, "config.json", Hooks::GROUPED), Part::mcp(FOLDER, "mcp/mcp.json")],
    // What its timeout does is not documented.
    needs_timer: true,
    shells: Shells::AlsoCmd,
    wire: Wire {
        entries: &[SESSION_START, PROMPT, BEFORE_TOOL.matching("Edit|Write|Read|Bash")],
        // The keys of its edit tools are not documented.
        tools: &[
            ("Read", &[Read(PATH)]),
            (
                "Edit|Write",
                &[
                    Replace(PATH, "old_string|search", "new_string|replace"),
                    Write(PATH, "content"),
                    Patch("patch|diff|input|command"),
                    Touch(PATH),
                ],
            ),
            ("Bash", &[Shell("command", "")]),
        ],
        // Its `cwd` is its own folder of settings.
        cwd: "project_path",
        amend: |_, moment| Some(moment.beside_its_file()),
        ..Wire::USUAL
    },
    encode,
    ..Agent::BASE
};

const FOLDER: &str = "$JUNIE_HOME|~/.junie";
const PATH: &str = "file_path|path";

fn encode(reply: &Reply) -> Option<Value> {
    let Some(reason) = reply.refusal else { return reply.note_under("additionalContext") };
    Some(json!({"decision": "block", "reason": reason, "hookSpecificOutput": reply.specific()}))
}
