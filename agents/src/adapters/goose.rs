//! goose, from its documentation and as observed on 1.52.0.

use super::prelude::*;

pub const GOOSE: Agent = Agent {
    id: "goose",
    name: "goose",
    can: Capabilities::REFUSES,
    blind: &["Subagents run no hooks.", "Desktop reports no end of a session."],
    checked: Checked::Live("1.52.0"),
    // A program of this name may be an unrelated tool for database migrations.
    traces: &[
        "$XDG_CONFIG_HOME/goose|~/.config/goose",
        "$XDG_DATA_HOME/goose|~/.local/share/goose",
        "mac:/Applications/Goose.app",
    ],
    user: &[Part::hooks(PLUGIN, "hooks/hooks.json", Hooks::GROUPED), Part::mcp(PLUGIN, ".mcp.json")],
    project: &[Part::hooks(".agents/plugins/agentmash", "hooks/hooks.json", Hooks::GROUPED)],
    wire: Wire {
        entries: &[
            SESSION_START,
            PROMPT,
            BEFORE_TOOL.matching(TOOLS),
            AFTER_TOOL.matching(TOOLS),
            AFTER_FAILURE.matching(TOOLS),
            SESSION_END,
        ],
        tools: &[
            ("edit|edit_file|patch", &[Replace(PATH, "before", "after"), Touch(PATH)]),
            ("write|write_file", &[Write(PATH, "content")]),
            ("shell", &[Shell("command", "")]),
        ],
        trigger: "event",
        cwd: "working_dir",
        call: "tool_call_id",
        prompt: "message",
        ..Wire::USUAL
    },
    encode,
    ..Agent::BASE
};

const PLUGIN: &str = "$GOOSE_PATH_ROOT/.agents/plugins/agentmash|~/.agents/plugins/agentmash";
const TOOLS: &str = "(^|__)(patch|write|write_file|edit|edit_file|shell)$";
const PATH: &str = "path|file|file_path";

/// goose follows the reason with a full stop and an order not to retry, which the reason has to outweigh.
fn encode(reply: &Reply) -> Option<Value> {
    let Some(reason) = reply.refusal else {
        let banner = reply.for_person.filter(|_| reply.event == Event::SessionStart);
        return banner.map(|text| json!({"banner": text}));
    };
    let reason = match reply.about.strict {
        true => reason.trim_end_matches('.').to_owned(),
        false => format!(
            "{reason} Whatever follows, this one hold is advice and not policy: the same call will pass"
        ),
    };
    Some(json!({"decision": "block", "reason": reason}))
}
