//! How each kind of agent calls its hooks and reads their answers, after the payloads in `agents/tests-data`.

use std::path::Path;

use serde_json::{Value, json};

use super::code::Rewrite;
use crate::support::World;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Event {
    Start,
    Prompt,
    Before,
    After,
    Stop,
    End,
}

/// agentmash's names for the events, in their order.
const EVENTS: [&str; 6] = ["session_start", "prompt", "pre_edit", "post_edit", "stop", "session_end"];
const USUAL: [&str; 6] =
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];

#[derive(Debug, Clone, Copy)]
enum Editor {
    /// The tool's name, and its keys for the path, the old text and the new.
    Replace(&'static str, [&'static str; 3]),
    Patch,
    /// The generic hook's own input.
    Normalized,
}

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    /// The agent's id, or the generic hook's dialect.
    pub name: &'static str,
    /// The file in the home that `login` writes. The generic hook has none.
    settings: Option<&'static str>,
    /// The agent's names for the events.
    triggers: [&'static str; 6],
    editor: Editor,
    /// The tool that reads, and its key for the path. Without one the agent uses `cat`.
    reader: Option<(&'static str, &'static str)>,
    shell: &'static str,
    /// Whether reading a file brings it a note.
    pub is_told_on_reading: bool,
    /// What else every payload has.
    extras: &'static [(&'static str, &'static str)],
    numbers_calls: bool,
}

const KEYS: [&str; 3] = ["file_path", "old_string", "new_string"];
const STAMPED: &[(&str, &str)] = &[("timestamp", "2026-12-25T02:39:57.010Z")];

const CLAUDE: Dialect = Dialect {
    name: "claude",
    settings: Some(".claude/settings.json"),
    triggers: USUAL,
    editor: Editor::Replace("Edit", KEYS),
    reader: Some(("Read", "file_path")),
    shell: "Bash",
    is_told_on_reading: true,
    extras: &[],
    numbers_calls: true,
};

pub const DIALECTS: [Dialect; 12] = [
    CLAUDE,
    Dialect {
        name: "codex",
        settings: Some(".codex/hooks.json"),
        editor: Editor::Patch,
        reader: None,
        ..CLAUDE
    },
    Dialect {
        name: "gemini",
        settings: Some(".gemini/settings.json"),
        triggers: ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"],
        editor: Editor::Replace("replace", KEYS),
        reader: Some(("read_file", "file_path")),
        shell: "run_shell_command",
        extras: STAMPED,
        numbers_calls: false,
        ..CLAUDE
    },
    Dialect {
        name: "cursor",
        settings: Some(".cursor/hooks.json"),
        triggers: ["sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop", "sessionEnd"],
        editor: Editor::Replace("StrReplace", KEYS),
        shell: "Shell",
        is_told_on_reading: false,
        extras: &[("cursor_version", "2026.10.01")],
        ..CLAUDE
    },
    Dialect {
        name: "copilot",
        settings: Some(".copilot/hooks/agentmash.json"),
        editor: Editor::Replace("Edit", ["path", "old_str", "new_str"]),
        reader: Some(("Read", "path")),
        extras: STAMPED,
        numbers_calls: false,
        ..CLAUDE
    },
    Dialect {
        name: "qwen",
        settings: Some(".qwen/settings.json"),
        editor: Editor::Replace("edit", KEYS),
        reader: Some(("read_file", "file_path")),
        shell: "run_shell_command",
        extras: STAMPED,
        ..CLAUDE
    },
    Dialect {
        name: "droid",
        settings: Some(".factory/hooks.json"),
        editor: Editor::Replace("Edit", ["file_path", "old_str", "new_str"]),
        shell: "Execute",
        is_told_on_reading: false,
        extras: &[("permission_mode", "auto-low")],
        numbers_calls: false,
        ..CLAUDE
    },
    Dialect {
        name: "crush",
        settings: Some(".config/crush/crush.json"),
        editor: Editor::Replace("edit", KEYS),
        reader: Some(("view", "file_path")),
        shell: "bash",
        numbers_calls: false,
        ..CLAUDE
    },
    Dialect { name: "json", settings: None, editor: Editor::Normalized, reader: None, ..CLAUDE },
    Dialect { name: "plain", settings: None, ..CLAUDE },
    Dialect { name: "deny-once", settings: None, is_told_on_reading: false, ..CLAUDE },
    Dialect { settings: None, ..CLAUDE },
];

/// A tool's name and input.
pub type Tool = (&'static str, Value);

/// A hook's command string, and what it is registered for.
pub struct Entry {
    trigger: String,
    /// Empty for every tool.
    tools: Vec<String>,
    pub command: String,
}

impl Entry {
    pub fn fires_for(&self, trigger: &str, tool: Option<&str>) -> bool {
        self.trigger == trigger
            && (self.tools.is_empty() || self.tools.iter().any(|name| Some(&**name) == tool))
    }
}

#[derive(Clone, Default)]
pub struct Answer {
    pub text: String,
    pub refused: bool,
}

impl Dialect {
    /// The ids to give `login`.
    pub fn installed() -> String {
        let installed = DIALECTS.iter().filter(|dialect| dialect.settings.is_some());
        installed.map(|dialect| dialect.name).collect::<Vec<_>>().join(",")
    }

    /// The entries that `login` wrote in this home, or that the generic hook prints.
    pub fn entries(&self, world: &World) -> Vec<Entry> {
        let Some(file) = self.settings else {
            let print = |(event, trigger): (&str, &str)| {
                let asked =
                    format!("hook --print-command --client acme --event {event} --dialect {}", self.name);
                let command = world.agentmash(&world.root, &asked.split(' ').collect::<Vec<_>>()).ok().stdout;
                Entry { trigger: trigger.to_owned(), tools: Vec::new(), command }
            };
            return EVENTS.into_iter().zip(self.triggers).map(print).collect();
        };
        let settings: Value = serde_json::from_slice(&std::fs::read(world.home.join(file)).unwrap()).unwrap();
        let mut entries = Vec::new();
        for (trigger, groups) in settings.get("hooks").unwrap_or(&settings).as_object().unwrap() {
            for group in groups.as_array().unwrap() {
                let names = group["matcher"].as_str().unwrap_or_default().trim_matches(['^', '(', ')', '$']);
                let handlers = group["hooks"].as_array().map_or(std::slice::from_ref(group), Vec::as_slice);
                entries.extend(handlers.iter().map(|handler| Entry {
                    trigger: trigger.clone(),
                    tools: names.split_terminator('|').map(str::to_owned).collect(),
                    command: handler["command"].as_str().unwrap().to_owned(),
                }));
            }
        }
        entries
    }

    pub fn read(&self, dir: &Path, path: &str) -> Tool {
        self.reader.map_or_else(
            || self.run(&format!("cat {path}")),
            |(tool, key)| (tool, json!({key: dir.join(path)})),
        )
    }

    pub fn run(&self, command: &str) -> Tool {
        (self.shell, json!({"command": command}))
    }

    pub fn edit(&self, dir: &Path, rewrite: &Rewrite) -> Tool {
        let Rewrite { path, old, new, .. } = rewrite;
        match self.editor {
            Editor::Replace(tool, keys) => {
                (tool, json!({keys[0]: dir.join(path), keys[1]: old, keys[2]: new}))
            }
            Editor::Patch => ("apply_patch", json!({"command": rewrite.as_patch()})),
            Editor::Normalized => ("", json!({"files": [{"path": path, "before": old, "after": new}]})),
        }
    }

    /// The agent's name for the event, and its payload. `fields` are in Claude Code's words.
    pub fn payload(&self, event: Event, mut fields: Value) -> (&'static str, Value) {
        let mut trigger = self.triggers[event as usize];
        let (input, object) = (fields["tool_input"].clone(), fields.as_object_mut().unwrap());
        object.extend(self.extras.iter().map(|(key, value)| ((*key).to_owned(), json!(value))));
        if !self.numbers_calls {
            object.remove("tool_use_id");
        }
        match self.name {
            "json" => {
                object.retain(|key, _| !key.starts_with("tool_"));
                object.extend(input.as_object().cloned().unwrap_or_default());
                fields["agentmash"] = json!(1);
                return (trigger, fields);
            }
            "crush" => {
                fields["event"] = json!(trigger);
                return (trigger, fields);
            }
            "cursor" if event == Event::After && input["old_string"].is_string() => {
                object.retain(|key, _| !key.starts_with("tool_"));
                (trigger, fields["file_path"]) = ("afterFileEdit", input["file_path"].clone());
                fields["edits"] =
                    json!([{"old_string": input["old_string"], "new_string": input["new_string"]}]);
            }
            "qwen" if event == Event::Prompt => fields["submitted_prompt"] = fields["prompt"].clone(),
            _ => (),
        }
        fields["hook_event_name"] = json!(trigger);
        (trigger, fields)
    }

    /// `None` for output that the agent could not use.
    pub fn answer(&self, event: Event, output: &str) -> Option<Answer> {
        let must_answer = event == Event::Before && ["cursor", "json", "deny-once"].contains(&self.name);
        if self.name == "plain" || (output.is_empty() && !must_answer) {
            return Some(Answer { text: output.to_owned(), refused: false });
        }
        let answer: Value = serde_json::from_str(output).ok()?;
        let specific = &answer["hookSpecificOutput"];
        let decisions = ["decision", "permission", "action"].map(|key| &answer[key]);
        let texts =
            ["reason", "agent_message", "context", "additional_context", "text"].map(|key| &answer[key]);
        let mut texts =
            texts.into_iter().chain([&specific["additionalContext"], &specific["permissionDecisionReason"]]);
        Some(Answer {
            text: texts.find_map(Value::as_str).unwrap_or_default().to_owned(),
            refused: decisions
                .into_iter()
                .chain([&specific["permissionDecision"]])
                .any(|word| word == "deny"),
        })
    }
}
