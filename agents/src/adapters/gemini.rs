//! Gemini CLI, as observed on 0.72.0.

use super::prelude::*;

pub const GEMINI: Agent = Agent {
    id: "gemini",
    name: "Gemini CLI",
    can: Capabilities { fails_closed: true, ..Capabilities::NOTES_AFTER },
    env: HostEnv::project("GEMINI_PROJECT_DIR"),
    steps: &["Trust each project's folder when Gemini asks. In any other it runs no hooks."],
    blind: &["A subagent's edits count as its session's."],
    checked: Checked::Live("0.72.0"),
    programs: &["gemini"],
    // Antigravity makes the folder too.
    traces: &["$GEMINI_CLI_HOME/.gemini/settings.json|~/.gemini/settings.json"],
    user: &[Part::hooks(FOLDER, "settings.json", HOOKS), Part::mcp(FOLDER, "settings.json")],
    project: &[Part::hooks(".gemini", "settings.json", HOOKS), Part::mcp(".gemini", "settings.json")],
    // Its timeout ends only the shell, and it then waits for the output to close.
    needs_timer: true,
    wire: Wire {
        entries: &[
            SESSION_START,
            Entry::new("BeforeAgent", Event::Prompt),
            Entry::new("BeforeTool", Event::PreEdit).matching("^(replace|write_file|run_shell_command)$"),
            Entry::new("AfterTool", Event::PostEdit)
                .matching("^(replace|write_file|run_shell_command|read_file)$"),
            Entry::new("AfterAgent", Event::Stop),
            SESSION_END,
        ],
        tools: &[
            ("read_file", &[Read("file_path")]),
            ("replace", &[EDIT]),
            ("write_file", &[WRITE]),
            ("run_shell_command", &[Shell("command", "dir_path")]),
        ],
        original: "tool_response/returnDisplay/originalContent",
        failed: |payload| !field(payload, "tool_response/error").is_null(),
        // Without a terminal, what a hook said at the start is put in front of the prompt.
        amend: |_, moment| Some(moment.with_prompt(|text| text.rsplit("</hook_context>").next())),
        ..Wire::USUAL
    },
    encode: |reply| reply.decision("deny").or_else(|| like_claude(reply)),
    ..Agent::BASE
};

const FOLDER: &str = "$GEMINI_CLI_HOME/.gemini|~/.gemini";
const HOOKS: Hooks = Hooks {
    finish: |entry, handler| {
        in_milliseconds(handler);
        handler["name"] = format!("agentmash-{}", entry.event.name()).into();
    },
    switch: ("hooksConfig/enabled", false),
    ..Hooks::GROUPED
};

pub(super) fn in_milliseconds(handler: &mut Value) {
    handler["timeout"] = handler["timeout"].as_u64().map(|seconds| seconds * 1000).into();
}
