//! Cursor, the editor and `cursor-agent`, from its documentation and reports of its behaviour.

use super::prelude::*;

pub const CURSOR: Agent = Agent {
    id: "cursor",
    name: "Cursor",
    can: Capabilities { fails_closed: true, may_drop_notes: true, ..Capabilities::NOTES_AFTER },
    env: HostEnv::project("CURSOR_PROJECT_DIR"),
    blind: &["Tab completions are found only by comparing the working tree."],
    programs: &["cursor", "cursor-agent"],
    traces: &["~/.cursor", "mac:/Applications/Cursor.app"],
    user: &[Part::hooks("~/.cursor", "hooks.json", HOOKS), Part::new("~/.cursor", "mcp.json", SERVER)],
    project: &[Part::hooks(".cursor", "hooks.json", HOOKS), Part::mcp(".cursor", "mcp.json")],
    // What it makes of an answer given through Claude Code's entries is not documented.
    borrows: Some(Borrows {
        from: &["claude"],
        is_calling: |payload, _| payload.get("cursor_version").is_some(),
        serves: false,
    }),
    needs_timer: true,
    wire: Wire {
        entries: &[
            Entry::new("sessionStart", Event::SessionStart),
            Entry::new("beforeSubmitPrompt", Event::Prompt),
            Entry::new("preToolUse", Event::PreEdit).matching("Write|StrReplace|ApplyPatch|Delete|Shell"),
            Entry::new("postToolUse", Event::PostEdit).matching("Read|Delete|Shell"),
            Entry::new("afterFileEdit", Event::PostEdit),
            Entry::new("sessionEnd", Event::SessionEnd),
        ],
        tools: &[
            ("Read", &[Read(PATH)]),
            (
                "Write|StrReplace",
                &[Replace(PATH, "old_string", "new_string"), Write(PATH, "content|contents"), Touch(PATH)],
            ),
            ("ApplyPatch", &[Patch("patch|input|.")]),
            ("Delete", &[Delete(PATH)]),
            ("Shell", &[Shell("command", "working_directory")]),
            ("afterFileEdit", &[MULTI_EDIT, Touch("file_path")]),
        ],
        session: "conversation_id|session_id",
        cwd: "cwd|workspace_roots/0",
        // The report of an edit has no call id to pair it with, and is its own tool and input.
        call: "",
        tool: "tool_name|hook_event_name",
        input: "tool_input|.",
        ..Wire::USUAL
    },
    encode,
    ..Agent::BASE
};

const PATH: &str = "path|file_path|target_file";
const HOOKS: Hooks = Hooks { versioned: true, ..Hooks::FLAT };
/// It starts a user-level server in the home folder.
const SERVER: Content =
    Content::Server("mcpServers", |server| server.in_workspace("${workspaceFolder}").plain());

/// Before a tool, no output blocks it, and an empty object is no opinion. The CLI gives its model the message for
/// the user, so both carry the reason.
fn encode(reply: &Reply) -> Option<Value> {
    match (reply.trigger, reply.refusal) {
        (_, Some(reason)) => {
            Some(json!({"permission": "deny", "agent_message": reason, "user_message": reason}))
        }
        ("preToolUse", None) => Some(json!({})),
        ("afterFileEdit", None) => None,
        _ => reply.note_under("additional_context"),
    }
}
