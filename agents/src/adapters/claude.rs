//! Claude Code, as observed on 2.1.358.

use super::prelude::*;

pub const CLAUDE: Agent = Agent {
    id: "claude",
    name: "Claude Code",
    can: Capabilities { note_at_stop: true, ..Capabilities::NOTES },
    env: HostEnv {
        project_dir: Some("CLAUDE_PROJECT_DIR"),
        session_id: Some("CLAUDE_CODE_SESSION_ID"),
        interactive: Some(("CLAUDE_CODE_ENTRYPOINT", &["cli", "claude-vscode", "claude-desktop"])),
    },
    blind: &["Sessions started with `--bare` run no hooks."],
    checked: Checked::Live("2.1.358"),
    programs: &["claude"],
    traces: &[FOLDER],
    user: &[
        Part::hooks(FOLDER, "settings.json", Hooks::GROUPED),
        Part::new("$CLAUDE_CONFIG_DIR|~", ".claude.json", Content::TYPED_MCP).under_its_lock(),
    ],
    project: &[
        Part::hooks(".claude", "settings.json", Hooks::GROUPED),
        Part::new("", ".mcp.json", Content::TYPED_MCP),
    ],
    lists_plugins_under: Some("enabledPlugins"),
    wire: Wire {
        entries: ENTRIES,
        tools: &[
            ("Read", &[Read("file_path")]),
            ("Edit", &[EDIT]),
            ("MultiEdit", &[MULTI_EDIT]),
            ("Write", &[WRITE]),
            ("NotebookEdit", &[Other(cell)]),
            ("Bash|PowerShell", &[Shell("command", "")]),
        ],
        // An edit reports a CRLF file with plain line feeds, in this text as in its old and new strings.
        original: "tool_response/originalFile|tool_response/original_file",
        amend: |_, moment| Some(moment.with_prompt(unless_a_notification)),
        ..Wire::USUAL
    },
    wakes_after: Some("Stop"),
    encode: like_claude,
    ..Agent::BASE
};

const FOLDER: &str = "$CLAUDE_CONFIG_DIR|~/.claude";

/// The names in lower case are for Devin, which runs these entries too.
const ENTRIES: &[Entry] = &[
    SESSION_START,
    PROMPT,
    BEFORE_TOOL.matching("Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|write|edit|apply_patch|exec"),
    AFTER_TOOL.matching("Edit|MultiEdit|Write|NotebookEdit|Read|write|edit|apply_patch|read"),
    AFTER_TOOL.matching("Bash|PowerShell|exec").in_background(),
    AFTER_FAILURE.matching("Bash|PowerShell|exec").in_background(),
    STOP,
    SUBAGENT_STOP,
    SESSION_END,
];

fn unless_a_notification(prompt: &str) -> Option<&str> {
    (!prompt.trim_start().starts_with("<task-notification>")).then_some(prompt)
}

fn cell(input: &Value) -> Result<FileChange, DecodeError> {
    let mode = match input["edit_mode"].as_str() {
        None | Some("replace") => CellMode::Replace,
        Some("insert") => CellMode::Insert,
        Some("delete") => CellMode::Delete,
        Some(_) => return Err(DecodeError::Missing("edit_mode")),
    };
    let source = if mode == CellMode::Delete { "" } else { text(input, "new_source")? }.to_owned();
    let (cell_id, cell_type) = (optional(input, "cell_id"), optional(input, "cell_type"));
    let change = Change::Cell(CellEdit { cell_id, mode, cell_type, source });
    Ok(FileChange::new(required(input, "notebook_path")?, change))
}

#[cfg(test)]
mod tests;
