//! Cline's extension for VS Code, from its documentation. A hook is a file named after its event.

use super::prelude::*;

pub const CLINE_VSCODE: Agent = Agent {
    id: "cline-vscode",
    name: "Cline for VS Code",
    can: Capabilities {
        note_after_read: true,
        reports_after_tool: true,
        sees_prompts: true,
        ..Capabilities::NONE
    },
    blind: &["It reports no end of a session."],
    traces: &[
        "mac:~/Library/Application Support/Code/User/globalStorage/saoudrizwan.claude-dev",
        "~/.config/Code/User/globalStorage/saoudrizwan.claude-dev",
        "~/Documents/Cline/Hooks/PreToolUse",
    ],
    user: &[
        Part::new(FOLDER, "UserPromptSubmit", SCRIPT),
        Part::new(FOLDER, "PreToolUse", SCRIPT),
        Part::new(FOLDER, "PostToolUse", SCRIPT),
    ],
    // A hook file has no timeout to set, and the CLI waits two minutes for one.
    needs_timer: true,
    shells: Shells::Posix,
    wire: Wire {
        entries: &[PROMPT, BEFORE_TOOL, AFTER_TOOL],
        // The CLI runs these files too, under other names for the events, and is left to its plugin.
        passed_over: &["tool_call", "tool_result"],
        tools: super::cline::TOOLS,
        trigger: "hookName",
        session: "taskId",
        subagent: "",
        cwd: "workspaceRoots/0",
        prompt: "userPromptSubmit/prompt",
        tool: "preToolUse/toolName|postToolUse/toolName",
        input: "preToolUse/parameters|postToolUse/parameters",
        // It leaves out fields that are false.
        failed: |payload| *field(payload, "postToolUse/success") != true,
        ..Wire::USUAL
    },
    encode: |reply| reply.note.map(|note| json!({"cancel": false, "contextModification": note})),
    ..Agent::BASE
};

const FOLDER: &str = "~/Documents/Cline/Hooks";
const SCRIPT: Content = Content::Script(|setting| {
    let entries = setting.agent.wire.entries.iter().filter(|entry| setting.path.ends_with(entry.trigger));
    entries.map(|entry| format!("#!/bin/sh\n# {WRITTEN_BY_US}\n{}\n", entry.command(setting))).collect()
});
