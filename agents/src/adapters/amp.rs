//! Amp, from the documentation of its plugin API. The payload is what `plugins/amp.js` makes of an event.

use super::prelude::*;

pub const AMP: Agent = Agent {
    id: "amp",
    name: "Amp",
    can: Capabilities::REFUSES,
    steps: &["Restart Amp, or run `plugins: reload`."],
    blind: &[
        "Threads in orbs load no plugins.",
        "With permission rules of your own, it reports edits but is not warned.",
    ],
    programs: &["amp"],
    traces: &[FOLDER, "$AMP_HOME/bin/amp|~/.amp/bin/amp"],
    user: &[
        Part::new(FOLDER, "plugins/agentmash.ts", PLUGIN),
        Part::new(FOLDER, "settings.json|settings.jsonc|settings.json", SERVER),
    ],
    wire: Wire {
        entries: &[
            Entry::new("session.start", Event::SessionStart),
            Entry::new("agent.start", Event::Prompt),
            Entry::new("tool.call", Event::PreEdit),
            Entry::new("tool.result", Event::PostEdit),
            Entry::new("agent.end", Event::Stop),
            Entry::new("dispose", Event::SessionEnd),
        ],
        // The keys of its edit tools are not documented, so the plugin adds the `files` that Amp says they change.
        tools: &[
            ("Read|read", &[Read("path")]),
            ("edit_file", &[Replace("path", "old_str", "new_str"), Touch("files")]),
            ("create_file", &[Write("path", "content"), Touch("files")]),
            ("apply_patch", &[Patch("patchText|patch|input"), Touch("files")]),
            ("undo_edit", &[Touch("files|path")]),
            ("Bash|shell_command", &[Shell("cmd|command", "cwd|workdir")]),
        ],
        trigger: "hook",
        session: "thread/id",
        cwd: "directory",
        call: "toolUseID",
        prompt: "message",
        tool: "tool",
        input: "input",
        failed: |payload| payload["status"] != "done",
        amend: |_, moment| Some(moment.beside_its_file()),
        ..Wire::USUAL
    },
    encode: plugin::encode,
    ..Agent::BASE
};

const FOLDER: &str = "$XDG_CONFIG_HOME/amp|~/.config/amp";
const PLUGIN: Content =
    Content::Whole(|setting| plugin::bundle(include_str!("../../plugins/amp.js"), setting));
const SERVER: Content = Content::Server("amp.mcpServers", Server::plain);
