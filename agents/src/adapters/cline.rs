//! Cline's CLI, as observed on 3.0.76. Only a plugin can refuse one call, so the payload is what
//! `plugins/cline.js` makes of it.

use super::prelude::*;

pub const CLINE: Agent = Agent {
    id: "cline",
    name: "Cline CLI",
    can: Capabilities { ends_sessions: false, ..Capabilities::NOTES },
    blind: &[
        "It reports no end of a session.",
        "A subagent counts as a session of its own.",
        "On a very busy machine it drops a plugin that is slow to load or answer.",
    ],
    checked: Checked::Live("3.0.76"),
    programs: &["cline"],
    traces: &[FOLDER],
    user: &[
        Part::new(FOLDER, "plugins/agentmash.js", PLUGIN),
        Part::mcp("$CLINE_DATA_DIR|$CLINE_DIR/data|~/.cline/data", "settings/cline_mcp_settings.json"),
    ],
    wire: Wire {
        entries: &[
            Entry::new("beforeRun", Event::Prompt),
            Entry::new("beforeTool", Event::PreEdit),
            Entry::new("afterTool", Event::PostEdit),
        ],
        tools: TOOLS,
        trigger: "hook",
        session: "snapshot/conversationId",
        call: "toolCall/toolCallId",
        prompt: "snapshot/messages/0/content/0/text",
        tool: "toolCall/toolName",
        input: "input",
        failed: |payload| {
            *field(payload, "result/isError") == true || *field(payload, "result/output/success") == false
        },
        amend: |_, moment| Some(moment.with_prompt(user_input)),
        ..Wire::USUAL
    },
    shows_messages_at: &[],
    encode: plugin::encode,
    ..Agent::BASE
};

const FOLDER: &str = "$CLINE_DIR|~/.cline";
const PLUGIN: Content =
    Content::Whole(|setting| plugin::bundle(include_str!("../../plugins/cline.js"), setting));

/// The last four are the names in older releases of the editor extension.
pub(super) const TOOLS: Tools = &[
    ("read_files", &[Read("files")]),
    ("editor", &[Replace("path", "old_text", "new_text"), Other(create_or_insert)]),
    ("apply_patch", &[Patch("input|.")]),
    ("run_commands", &[Shell("commands", "")]),
    ("read_file", &[Read("path")]),
    ("write_to_file", &[Write("path", "content")]),
    ("replace_in_file", &[Touch("path")]),
    ("execute_command", &[Shell("command", "")]),
];

fn create_or_insert(input: &Value) -> Result<FileChange, DecodeError> {
    let content = text(input, "new_text")?.to_owned();
    let change =
        if input["insert_line"].is_null() { Change::Write(content) } else { Change::Opaque(Reach::InPlace) };
    Ok(FileChange::new(required(input, "path")?, change))
}

fn user_input(prompt: &str) -> Option<&str> {
    Some(between(prompt, "<user_input", "</user_input>")?.split_once('>')?.1)
}
