//! Qwen Code, as observed on 0.24.4.

use super::prelude::*;

pub const QWEN: Agent = Agent {
    id: "qwen",
    name: "Qwen Code",
    can: Capabilities::NOTES_AFTER,
    env: HostEnv::project("QWEN_PROJECT_DIR"),
    blind: &["A run with `-p` reports no end of its session."],
    checked: Checked::Live("0.24.4"),
    programs: &["qwen"],
    traces: &[FOLDER],
    user: &[Part::hooks(FOLDER, "settings.json", HOOKS), Part::mcp(FOLDER, "settings.json")],
    project: &[Part::hooks(".qwen", "settings.json", HOOKS), Part::mcp(".qwen", "settings.json")],
    shells: Shells::AlsoCmd,
    wire: Wire {
        entries: &[
            SESSION_START,
            PROMPT,
            BEFORE_TOOL.matching(WRITERS),
            AFTER_TOOL.matching("^(edit|write_file|notebook_edit|run_shell_command|read_file)$"),
            AFTER_FAILURE.matching(WRITERS),
            STOP,
            SUBAGENT_STOP,
            SESSION_END,
        ],
        tools: &[
            ("read_file", &[Read("file_path")]),
            ("edit", &[EDIT]),
            ("write_file", &[WRITE]),
            ("notebook_edit", &[Touch("notebook_path")]),
            ("run_shell_command", &[Shell("command", "directory")]),
        ],
        prompt: "submitted_prompt",
        original: "tool_response/returnDisplay/originalContent",
        // The prompt event also follows every batch of tools, with nothing submitted.
        amend: |_, moment| (moment.kind != Kind::Prompt(None)).then_some(moment),
        ..Wire::USUAL
    },
    encode: like_claude,
    ..Agent::BASE
};

const FOLDER: &str = "$QWEN_HOME|~/.qwen";
const WRITERS: &str = "^(edit|write_file|notebook_edit|run_shell_command)$";
/// Older releases count in milliseconds, and newer ones take a value this large for milliseconds too.
const HOOKS: Hooks = Hooks { finish: |_, handler| super::gemini::in_milliseconds(handler), ..Hooks::GROUPED };
