//! Factory Droid, from its documentation and as observed on 0.225.2.

use super::prelude::*;

pub const DROID: Agent = Agent {
    id: "droid",
    name: "Factory Droid",
    can: Capabilities::REFUSES,
    env: HostEnv::project("FACTORY_PROJECT_DIR"),
    steps: &["Use 0.202.0 or later."],
    blind: &["`droid exec` reports no prompt, so its edits have no task."],
    checked: Checked::Live("0.225.2"),
    programs: &["droid"],
    traces: &["~/.factory"],
    user: &[
        Part::hooks("~/.factory", "hooks.json", HOOKS).starting_from(hidden_hooks),
        Part::new("~/.factory", "mcp.json", Content::TYPED_MCP),
    ],
    project: &[Part::hooks(".factory", "hooks.json", HOOKS).starting_from(hidden_hooks)],
    borrows: Some(Borrows {
        from: &["claude"],
        is_calling: |payload, _| {
            let mode = payload["permission_mode"].as_str();
            matches!(mode, Some("off" | "spec" | "auto-low" | "auto-medium" | "auto-high"))
        },
        serves: true,
    }),
    shells: Shells::AlsoCmd,
    wire: Wire {
        entries: &usual_entries("Create|Edit|ApplyPatch|Execute", "Create|Edit|ApplyPatch|Execute|Read"),
        tools: &[
            ("Read", &[Read("file_path")]),
            ("Create", &[WRITE]),
            ("Edit", &[Replace("file_path", "old_str|old_string", "new_str|new_string"), Touch("file_path")]),
            ("ApplyPatch", &[Patch("patch|input|diff|command"), Touch("file_path")]),
            ("Execute", &[Shell("command", "")]),
        ],
        ..Wire::USUAL
    },
    encode: like_claude,
    ..Agent::BASE
};

const HOOKS: Hooks = Hooks { under: None, ..Hooks::GROUPED };

/// A new `hooks.json` hides the hooks in the older places, so it starts as a copy of them.
fn hidden_hooks(folder: &std::path::Path) -> Option<String> {
    let read = |name| std::fs::read_to_string(folder.join(name)).ok();
    let wrapped = |text: &String| {
        let hooks = crate::jsonc::members(text).ok()?.into_iter().rfind(|member| member.name == "hooks")?;
        Some(format!("{:#}\n", hooks.value))
    };
    let legacy = read("hooks/hooks.json").map(|text| wrapped(&text).unwrap_or(text));
    legacy.or_else(|| wrapped(&read("settings.json")?))
}
