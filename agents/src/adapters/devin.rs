//! Devin, the CLI and Desktop, from its documentation. It also runs Claude Code's entries.

use super::prelude::*;

pub const DEVIN: Agent = Agent {
    id: "devin",
    name: "Devin",
    can: Capabilities::NOTES_AFTER,
    env: HostEnv::project("DEVIN_PROJECT_DIR"),
    blind: &["The older Cascade agent in Devin Desktop has other hooks, and is not connected."],
    programs: &["devin"],
    traces: &[FOLDER],
    user: &[
        Part::hooks(FOLDER, "config.json", Hooks::GROUPED),
        Part::mcp(FOLDER, "mcp_config.json|config.json"),
    ],
    project: &[Part::hooks(".devin", "hooks.v1.json", Hooks { under: None, ..Hooks::GROUPED })],
    borrows: Some(Borrows {
        from: &["claude"],
        is_calling: |payload, env| {
            payload.get("transcript_path").is_none() && env("DEVIN_PROJECT_DIR").is_some()
        },
        serves: true,
    }),
    wire: Wire {
        entries: &usual_entries("^(write|edit|apply_patch|exec)$", "^(write|edit|apply_patch|exec|read)$"),
        tools: &[
            ("read", &[Read(PATH)]),
            ("edit", &[Replace(PATH, "old_string", "new_string"), Touch(PATH)]),
            ("write", &[Write(PATH, "content"), Touch(PATH)]),
            ("apply_patch", &[Patch("command|patch|input|.")]),
            ("exec", &[Shell("command", "")]),
        ],
        ..Wire::USUAL
    },
    encode: |reply| reply.decision("block").or_else(|| only_specific(reply)),
    ..Agent::BASE
};

const FOLDER: &str = "$XDG_CONFIG_HOME/devin|~/.config/devin";
const PATH: &str = "file_path|path";
