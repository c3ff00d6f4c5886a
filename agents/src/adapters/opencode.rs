//! OpenCode, as observed on 1.19.5. The payload is what `plugins/opencode.js` makes of a call.

use super::prelude::*;

pub const OPENCODE: Agent = Agent {
    id: "opencode",
    name: "OpenCode",
    can: Capabilities { fails_closed: true, ..Capabilities::NOTES_AFTER },
    blind: &["`--pure` loads no plugins."],
    checked: Checked::Live("1.19.5"),
    programs: &["opencode"],
    traces: &[FOLDER],
    user: &[
        Part::new(FOLDER, "plugin/agentmash.js", PLUGIN),
        Part::new(FOLDER, "opencode.jsonc|opencode.json", SERVER),
    ],
    wire: Wire {
        entries: &[
            Entry::new("session.created", Event::SessionStart),
            Entry::new("chat.message", Event::Prompt),
            Entry::new("tool.execute.before", Event::PreEdit),
            Entry::new("tool.execute.after", Event::PostEdit),
            Entry::new("session.idle", Event::Stop),
            Entry::new("dispose", Event::SessionEnd),
        ],
        tools: &[
            ("read", &[Read("filePath")]),
            ("edit", &[Replace("filePath", "oldString", "newString")]),
            ("write", &[Write("filePath", "content")]),
            ("apply_patch", &[Patch("patchText")]),
            ("notebook_edit", &[Touch("filePath|path")]),
            ("bash", &[Shell("command", "workdir")]),
        ],
        trigger: "input/event/type|hook",
        session: "root|input/sessionID|input/event/properties/sessionID",
        subagent: "subagent",
        cwd: "directory",
        call: "input/callID",
        prompt: "output/parts/0/text",
        tool: "input/tool",
        input: "input/args|output/args",
        // `opencode run` puts quotes around a prompt of several words.
        amend: |_, moment| {
            Some(moment.with_prompt(|text| {
                text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).or(Some(text))
            }))
        },
        ..Wire::USUAL
    },
    encode: plugin::encode,
    ..Agent::BASE
};

const FOLDER: &str = "$XDG_CONFIG_HOME/opencode|~/.config/opencode";
pub(super) const PLUGIN: Content =
    Content::Whole(|setting| plugin::bundle(include_str!("../../plugins/opencode.js"), setting));
pub(super) const SERVER: Content = Content::Server(
    "mcp",
    |server| json!({"type": "local", "command": std::iter::once(&server.command).chain(&server.args).collect::<Vec<_>>()}),
);
