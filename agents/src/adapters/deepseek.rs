//! DeepSeek Harness, from its source. Its own plugin for Claude Code's hooks runs our entries.

use super::prelude::*;

pub const DEEPSEEK: Agent = Agent {
    id: "deepseek",
    name: "DeepSeek Harness",
    can: Capabilities { ends_sessions: false, ..Capabilities::NOTES_AFTER },
    steps: &[
        "Check with `dsh --dump-config` that your profile has the packages `dsh-hooks-claude-code` and `dsh-mcp-client`.",
    ],
    blind: &["It does not say whether a tool failed.", "It reports no end of a session."],
    // A program named `dsh` may be the distributed shell.
    traces: &[FOLDER],
    user: &[
        Part::hooks(FOLDER, HOOKS, Hooks::GROUPED),
        Part::new(FOLDER, "cordis.patch.yml", Content::Yaml(None, plugins)),
    ],
    borrows: Some(Borrows {
        from: &["claude"],
        is_calling: |payload, _| payload["transcript_path"] == "",
        serves: true,
    }),
    wire: Wire {
        entries: &[
            SESSION_START,
            PROMPT,
            BEFORE_TOOL.matching("write|edit|apply_patch|str_replace_editor|bash"),
            AFTER_TOOL.matching("write|edit|apply_patch|str_replace_editor|bash|read"),
            STOP,
        ],
        tools: &[
            ("read", &[Read("file_path")]),
            ("edit", &[EDIT]),
            ("write", &[WRITE]),
            ("apply_patch", &[Patch("input")]),
            ("str_replace_editor", &[When("command", "view", &Read("path")), Touch("path")]),
            ("bash", &[Shell("command", "workdir")]),
        ],
        ..Wire::USUAL
    },
    encode: only_specific,
    ..Agent::BASE
};

const FOLDER: &str = "$DSH_HOME|~/.dsh";
const HOOKS: &str = "agentmash-hooks.json";

fn plugins(setting: &Setting) -> Value {
    let hooks = json!({"configPath": setting.path.with_file_name(HOOKS).to_string_lossy()});
    let Server { command, args } = &setting.server;
    let server = json!({"serverName": "agentmash", "transport": "stdio", "command": command, "args": args});
    json!({"insert": [
        {"id": "agentmash-hooks", "name": "@deepseek-ai/dsh-hooks-claude-code", "config": hooks},
        {"id": "agentmash-mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": server},
    ]})
}
