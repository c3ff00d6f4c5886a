//! Crush, from its documentation. Its only hook runs before a tool.

use super::prelude::*;

pub const CRUSH: Agent = Agent {
    id: "crush",
    name: "Crush",
    can: Capabilities { note_before_tool: true, note_after_read: true, refuse: true, ..Capabilities::NONE },
    env: HostEnv::project("CRUSH_PROJECT_DIR"),
    steps: &["Use 0.63.0 or later. An older Crush ignores hooks without a word."],
    blind: &[
        "Prompts, subagents and `lsp_rename` fire no hook.",
        "A write that a command does not spell out is found at the next tool call.",
    ],
    programs: &["crush"],
    traces: &[FOLDER],
    user: &[Part::hooks(FOLDER, "crush.json", HOOKS), Part::new(FOLDER, "crush.json", SERVER)],
    project: &[Part::hooks("", PROJECT_FILES, HOOKS), Part::new("", PROJECT_FILES, SERVER)],
    // It has a shell built in.
    shells: Shells::Posix,
    wire: Wire {
        entries: &[BEFORE_TOOL.matching("^(edit|multiedit|write|lsp_replace_symbol|download|view|bash)$")],
        tools: &[
            ("view", &[Read("file_path")]),
            ("edit", &[EDIT]),
            ("multiedit", &[MULTI_EDIT]),
            ("write", &[WRITE]),
            ("lsp_replace_symbol|download", &[Touch("file_path")]),
            ("bash", &[Shell("command", "working_dir")]),
        ],
        trigger: "event",
        ..Wire::USUAL
    },
    encode: |reply| reply.decision("deny").or_else(|| reply.note_under("context")),
    ..Agent::BASE
};

const FOLDER: &str = "$CRUSH_GLOBAL_CONFIG|$XDG_CONFIG_HOME/crush|~/.config/crush";
const PROJECT_FILES: &str = ".crush.json|crush.json";
const SERVER: Content = Content::Server("mcp", Server::typed);
const HOOKS: Hooks = Hooks {
    finish: |_, handler| {
        handler.as_object_mut().map(|fields| fields.shift_remove("type"));
        handler["name"] = "agentmash".into();
    },
    ..Hooks::FLAT
};
