//! Kiro, the IDE and the CLI, from its documentation. It refuses by exit status 2 alone.

use super::prelude::*;

pub const KIRO: Agent = Agent {
    id: "kiro",
    name: "Kiro",
    can: Capabilities { ends_sessions: false, ..Capabilities::REFUSES },
    steps: &["Run `kiro-cli` on its V3 engine (`--v3`)."],
    blind: &[
        "Subagents in the IDE run no hooks.",
        "Reads are not followed, because every hook shows a card in the chat.",
    ],
    programs: &["kiro", "kiro-cli"],
    traces: &["~/.kiro", "mac:/Applications/Kiro.app"],
    user: &[
        Part::new("~/.kiro", "hooks/agentmash.json", Content::Whole(hooks)),
        Part::mcp("$KIRO_HOME|~/.kiro", "settings/mcp.json"),
    ],
    project: &[Part::new(".kiro", "hooks/agentmash.json", Content::Whole(hooks))],
    guard: Guard::RefusesByStatus,
    // What its timeout does is not documented.
    needs_timer: true,
    wire: Wire {
        entries: &[PROMPT, BEFORE_TOOL.matching(TOOLS), AFTER_TOOL.matching(TOOLS)],
        tools: &[
            (
                "fs_write|write",
                &[
                    When("command", "str_replace", &Replace("path", "old_str", "new_str")),
                    When("command", "append", &Append("path", "new_str")),
                    Write("path", "text|file_text"),
                    Touch("path"),
                ],
            ),
            ("fs_append", &[Append("path", "text")]),
            ("str_replace", &[Replace("path", "oldStr", "newStr")]),
            ("delete_file", &[Delete("targetFile")]),
            ("execute_bash|shell", &[Shell("command", "cwd")]),
        ],
        amend,
        ..Wire::USUAL
    },
    encode: |reply| {
        let refusal = reply.refusal.map(|reason| format!("{}{reason}", Guard::REFUSAL).into());
        refusal.or_else(|| reply.note.map(Value::from))
    },
    ..Agent::BASE
};

const TOOLS: &str = "fs_write|fs_append|str_replace|delete_file|execute_bash";

fn hooks(setting: &Setting) -> String {
    let hook = |entry: &Entry| {
        object([
            ("name", Some(format!("agentmash-{}", entry.event.name()).into())),
            ("trigger", Some(entry.trigger.into())),
            ("matcher", entry.matcher.map(Value::from)),
            ("action", Some(json!({"type": "command", "command": entry.command(setting)}))),
            ("timeout", Some(entry.timeout(setting.agent).into())),
        ])
    };
    let hooks: Vec<_> = setting.agent.wire.entries.iter().map(hook).collect();
    format!("{:#}\n", json!({"version": "v1", "hooks": hooks}))
}

/// Some releases of the IDE send no input after a write, and name the file only in a sentence.
fn amend(payload: &Value, mut moment: Moment) -> Option<Moment> {
    let said = payload["tool_response"].as_str().unwrap_or_default();
    let written = ["Created the ", "Appended the text to the "]
        .iter()
        .find_map(|lead| said.strip_prefix(lead)?.split_once(" file."));
    let replaced =
        said.strip_prefix("Replaced text in ").map(|rest| rest.rsplit_once(" (").unwrap_or((rest, "")));
    if let (Kind::AfterTool { tool, .. }, Some((path, _))) = (&mut moment.kind, written.or(replaced))
        && let Tool::Unreadable { name, .. } = tool
    {
        let files = vec![FileChange::new(path.trim(), Change::Opaque(Reach::InPlace))];
        *tool = Tool::Edit { name: std::mem::take(name), files };
    }
    Some(moment)
}
