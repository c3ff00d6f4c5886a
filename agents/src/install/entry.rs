//! The entries we write, and how to recognise them, the Node client's and a user's wrappers.

use serde_json::{Value, json};

use crate::{Agent, Event};

const TIMEOUT_SECONDS: u64 = 5;
const SEARCH_PATH: &str = r#"PATH="$PATH:$HOME/.agentmash/bin""#;
const HOW_TO_INSTALL: &str = "This repository uses agentmash, which is missing on this machine: \
                              install agentmash (see its README), then run `agentmash init`";

/// One hook that an agent is asked to run.
#[derive(Debug)]
pub(crate) struct Entry {
    /// The agent's name for the event.
    pub trigger: &'static str,
    pub event: Event,
    /// Tool names joined by `|`.
    pub matcher: Option<&'static str>,
    /// The agent does not wait for the hook.
    pub background: bool,
}

impl Entry {
    pub const fn new(trigger: &'static str, event: Event) -> Self {
        Self { trigger, event, matcher: None, background: false }
    }

    pub const fn matching(self, tools: &'static str) -> Self {
        Self { matcher: Some(tools), ..self }
    }

    pub const fn in_background(self) -> Self {
        Self { background: true, ..self }
    }

    /// These strings are committed in people's repositories, so they never change: change the binary.
    pub fn command(&self, agent: &Agent) -> String {
        let run =
            format!("{SEARCH_PATH} agentmash hook {} --client {} 2>/dev/null", self.event.name(), agent.id);
        if self.event == Event::SessionStart {
            // The exit status cannot tell a missing binary from a broken one, so the shell looks for it.
            let exists = format!("({SEARCH_PATH}; command -v agentmash) >/dev/null 2>&1");
            format!("{run} || {exists} || echo '{}'", json!({"systemMessage": HOW_TO_INSTALL}))
        } else {
            format!("{run} || true")
        }
    }

    pub fn handler(&self, agent: &Agent) -> Value {
        let mut handler =
            json!({"type": "command", "command": self.command(agent), "timeout": TIMEOUT_SECONDS});
        if self.background {
            handler["async"] = true.into();
        }
        handler
    }

    pub fn group(&self, agent: &Agent) -> Value {
        match self.matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": [self.handler(agent)]}),
            None => json!({"hooks": [self.handler(agent)]}),
        }
    }

    /// Whether a group with this matcher may fire for one of the entry's tools. A real regex is assumed to.
    pub fn overlaps(&self, matcher: Option<&str>) -> bool {
        let (Some(ours), Some(theirs)) = (self.matcher, matcher) else { return true };
        let is_plain =
            theirs.chars().all(|character| character.is_alphanumeric() || "|_".contains(character));
        !is_plain || theirs.split('|').any(|tool| ours.split('|').any(|our_tool| our_tool == tool))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Us,
    NodeClient,
    /// A person's own command that runs our hook.
    Wrapper,
    Other,
}

pub(super) fn owner(agent: &Agent, handler: &Value) -> Owner {
    let arguments = handler["args"].as_array().into_iter().flatten();
    let parts: Vec<_> =
        std::iter::once(&handler["command"]).chain(arguments).filter_map(Value::as_str).collect();
    let line = parts.join(" ");
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    if agent.entries.iter().any(|entry| entry.command(agent) == line) {
        Owner::Us
    } else if words.windows(2).any(|pair| pair[0].ends_with("agentmash") && pair[1] == "hook") {
        Owner::Wrapper
    } else if is_node_entry(&line, &words) {
        Owner::NodeClient
    } else {
        Owner::Other
    }
}

/// The Node client writes `node <script>`, or one line that both sh and PowerShell can run.
fn is_node_entry(line: &str, words: &[&str]) -> bool {
    const SCRIPTS: [&str; 7] = [
        "session_start",
        "user_prompt_submit",
        "prompt_note",
        "pre_tool_use",
        "post_tool_use",
        "stop",
        "session_end",
    ];
    let is_script = |word: &&str| {
        let path = word.replace('\\', "/");
        let Some((folder, name)) = path.strip_suffix(".mjs").and_then(|path| path.rsplit_once('/')) else {
            return false;
        };
        SCRIPTS.contains(&name)
            && (folder.ends_with(".claude/agentmash") || folder.ends_with(".claude/agentmesh"))
    };
    match words {
        ["node", script] => is_script(script),
        _ => line.starts_with("set `# <#`") && line.ends_with("exit 0") && words.iter().any(is_script),
    }
}
