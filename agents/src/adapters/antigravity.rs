//! Antigravity, from its documentation. Its hook before a tool refuses the tool on any failure and on a
//! timeout, so none is registered.

use super::prelude::*;

pub const ANTIGRAVITY: Agent = Agent {
    id: "antigravity",
    name: "Antigravity",
    can: Capabilities {
        reports_after_tool: true,
        sees_prompts: true,
        fails_closed: true,
        ..Capabilities::NONE
    },
    first: Some("Connect it by name: `agentmash tools add antigravity`."),
    blind: &["It gets a heads-up at the start of a turn, and no warning before an edit."],
    by_name_only: true,
    programs: &["agy"],
    traces: &["~/.gemini/antigravity-cli", "~/.gemini/antigravity-ide"],
    user: &[Part::hooks(FOLDER, "hooks.json", HOOKS), Part::mcp(FOLDER, "mcp_config.json")],
    needs_timer: true,
    wire: Wire {
        entries: &[
            Entry::new("PreInvocation", Event::Prompt),
            AFTER_TOOL.matching(
                "^(write_to_file|replace_file_content|multi_replace_file_content|view_file|run_command)$",
            ),
        ],
        tools: &[
            ("view_file", &[Read("AbsolutePath")]),
            ("write_to_file", &[Write(FILE, "CodeContent")]),
            ("replace_file_content", &[Replace(FILE, "TargetContent", "ReplacementContent")]),
            ("multi_replace_file_content", &[CHUNKS, Touch(FILE)]),
            ("run_command", &[Shell("CommandLine", "Cwd")]),
        ],
        session: "conversationId",
        cwd: "workspacePaths/0",
        tool: "toolCall/name",
        input: "toolCall/args",
        failed: |payload| required(payload, "error").is_ok(),
        amend,
        ..Wire::USUAL
    },
    // Any other field is an error, which replaces the tool's result or ends the turn.
    encode: |reply| {
        Some(reply.note.map_or(json!({}), |note| json!({"injectSteps": [{"ephemeralMessage": note}]})))
    },
    ..Agent::BASE
};

const FOLDER: &str = "~/.gemini/config";
const FILE: &str = "TargetFile";
const CHUNKS: Shape = Replacements(FILE, "ReplacementChunks", "TargetContent", "ReplacementContent");
const HOOKS: Hooks = Hooks {
    under: Some("agentmash"),
    is_flat: |entry| entry.matcher.is_none(),
    switch: ("agentmash/enabled", false),
    ..Hooks::GROUPED
};

fn amend(payload: &Value, mut moment: Moment) -> Option<Moment> {
    let file = required(payload, "toolCall/args/TargetFile").map(std::path::Path::new);
    let is_artifact = *field(payload, "toolCall/args/IsArtifact") == true
        || required(payload, "artifactDirectoryPath")
            .is_ok_and(|dir| file.is_ok_and(|it| it.starts_with(dir)));
    // The event comes before every model request, and only the first begins a turn.
    if is_artifact || payload["invocationNum"].as_u64().is_some_and(|number| number > 0) {
        return None;
    }
    if let Kind::Prompt(_) = moment.kind {
        let prompt = required(payload, "transcriptPath").ok().and_then(last_request);
        moment.kind =
            prompt.map_or(Kind::SessionStart(StartCause::Resumed), |prompt| Kind::Prompt(Some(prompt)));
    }
    Some(moment.beside_its_file())
}

/// No payload holds the prompt, so it is looked for near the end of the transcript.
fn last_request(transcript: &str) -> Option<String> {
    use std::io::{Read as _, Seek as _, SeekFrom};
    const TAIL: u64 = 256 << 10;
    let length = std::fs::metadata(transcript).ok().filter(|found| found.is_file())?.len();
    let (mut file, mut tail) = (std::fs::File::open(transcript).ok()?, Vec::new());
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    let mut steps =
        tail.rsplit(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice::<Value>(line).ok());
    let step = steps.find(|step| step["type"] == "USER_INPUT")?;
    between(step["content"].as_str()?, "<USER_REQUEST>", "</USER_REQUEST>").map(str::to_owned)
}
