//! Codex, as observed on 0.177.3.

use super::prelude::*;

pub const CODEX: Agent = Agent {
    id: "codex",
    name: "Codex",
    can: Capabilities::NOTES,
    steps: &["Start Codex and approve the hooks (`/hooks`). Until then it skips them without a word."],
    blind: &["A command left running in the background is credited only when the turn ends."],
    checked: Checked::Live("0.177.3"),
    programs: &["codex"],
    traces: &[FOLDER],
    user: &[Part::hooks(FOLDER, "hooks.json", HOOKS), Part::new(FOLDER, "config.toml", Content::Toml)],
    project: &[Part::hooks(".codex", "hooks.json", HOOKS), Part::new(".codex", "config.toml", Content::Toml)],
    wire: Wire {
        entries: &[
            SESSION_START,
            PROMPT,
            BEFORE_TOOL.matching("apply_patch|Bash"),
            AFTER_TOOL.matching("apply_patch|Bash"),
            STOP,
            SUBAGENT_STOP,
            SESSION_END.within(3),
        ],
        tools: &[("apply_patch", &[Patch("command")]), ("Bash", &[Shell("command", "")])],
        amend: |payload, moment| {
            let comes_again = matches!(&moment.kind, Kind::BeforeTool(Tool::Shell { command, .. }) if is_only_a_patch(command));
            (!comes_again && payload["tool_target_is_remote"] != true).then_some(moment)
        },
        ..Wire::USUAL
    },
    encode: like_claude,
    ..Agent::BASE
};

const FOLDER: &str = "$CODEX_HOME|~/.codex";
const HOOKS: Hooks = Hooks {
    pinned: true,
    feature: Some(("config.toml", "features", &["hooks", "codex_hooks"])),
    ..Hooks::GROUPED
};

/// Codex takes such a command over: it arrives again as `apply_patch`, and no end of the command is ever reported.
fn is_only_a_patch(command: &str) -> bool {
    let first_line = command.trim_start().lines().next().unwrap_or_default();
    let after_cd = first_line.strip_prefix("cd ").and_then(|rest| rest.split_once("&&"));
    let (line, commands) = after_cd.map_or((first_line, 1), |(_, rest)| (rest.trim_start(), 2));
    line.strip_prefix("apply_patch").is_some_and(|rest| rest.trim_start().starts_with("<<"))
        && analysis::shell::commands(command).len() == commands
}
