//! A stand-in for Claude Code that runs the hook commands which `init` really wrote, with payloads shaped like
//! the recorded ones, and really carries out each tool call in between.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::World;

/// Everything that the hooks of one step answered.
#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub struct Said {
    /// Text for the model, as a note or as the reason of a refusal.
    pub note: String,
    pub refused: bool,
    /// Text for the person.
    pub message: String,
}

impl Said {
    #[track_caller]
    pub fn is_quiet(&self) {
        assert_eq!(*self, Self::default());
    }

    /// A note, and no refusal, that holds all of `parts`.
    #[track_caller]
    pub fn notes(&self, parts: &[&str]) -> &Self {
        assert!(
            !self.refused && !self.note.is_empty() && parts.iter().all(|part| self.note.contains(part)),
            "{parts:?} in {self:#?}"
        );
        self
    }

    #[track_caller]
    pub fn refuses(&self, parts: &[&str]) -> &Self {
        assert!(self.refused && parts.iter().all(|part| self.note.contains(part)), "{parts:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn lacks(&self, parts: &[&str]) -> &Self {
        assert!(!parts.iter().any(|part| self.note.contains(part)), "none of {parts:?} in {self:#?}");
        self
    }

    fn and(mut self, other: Self) -> Self {
        self.note += &other.note;
        self.message += &other.message;
        self.refused |= other.refused;
        self
    }
}

#[derive(Clone)]
pub struct Session<'a> {
    world: &'a World,
    pub id: String,
    pub dir: PathBuf,
    pub agent_id: Option<String>,
    agent_type: &'static str,
    pub env: Vec<(String, String)>,
    hooks: Value,
}

/// A tool call whose first hook has run.
pub struct Call<'a> {
    session: &'a Session<'a>,
    fields: Value,
    started: Instant,
    pub said: Said,
}

/// Files are stamped by a clock that ticks every few milliseconds. People and models are slower than that.
pub fn tick() {
    std::thread::sleep(Duration::from_millis(12));
}

impl World {
    /// A session in `dir` that has sent no hook yet. It uses the entries of `dir`, or else of `shop`.
    pub fn session(&self, dir: &Path, id: &str) -> Session<'_> {
        let settings = [dir, &self.root.join("shop")]
            .iter()
            .find_map(|dir| fs::read(dir.join(".claude/settings.json")).ok());
        let hooks = serde_json::from_slice::<Value>(&settings.expect("run `agentmash init` first")).unwrap()
            ["hooks"]
            .take();
        Session {
            world: self,
            id: id.to_owned(),
            dir: dir.to_owned(),
            agent_id: None,
            agent_type: "general-purpose",
            env: Vec::new(),
            hooks,
        }
    }

    /// A started session of the developer `<name>@example.com`, whose id is the name.
    pub fn teammate(&self, dir: &Path, name: &str) -> Session<'_> {
        let session = self.session(dir, name).with("AGENTMASH_DEV", &format!("{name}@example.com"));
        session.start("startup");
        session
    }
}

impl<'a> Session<'a> {
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn subagent(&self, agent_id: &str) -> Self {
        Self { agent_id: Some(agent_id.to_owned()), ..self.clone() }
    }

    pub fn member(&self, agent_id: &str, agent_type: &'static str) -> Self {
        Self { agent_type, ..self.subagent(agent_id) }
    }

    /// Has every entry run twice, as when agentmash is installed for the user and for the project.
    pub fn installed_twice(mut self) -> Self {
        for groups in self.hooks.as_object_mut().unwrap().values_mut() {
            let groups = groups.as_array_mut().unwrap();
            groups.extend(groups.clone());
        }
        self
    }

    /// A process in the session's environment.
    pub fn command(&self, script: &str) -> Command {
        let mut command = self.world.command("sh", &self.dir);
        command
            .args(["-c", script])
            .env("CLAUDE_PROJECT_DIR", &self.dir)
            .env("CLAUDE_CODE_SESSION_ID", &self.id);
        command.envs(self.env.iter().cloned());
        command
    }

    /// The command strings that Claude Code would run for this event and tool.
    pub fn entries(&self, event: &str, tool: Option<&str>) -> Vec<String> {
        let matches = |group: &&Value| {
            group["matcher"].as_str().is_none_or(|names| names.split('|').any(|name| Some(name) == tool))
        };
        let groups = self.hooks[event].as_array().into_iter().flatten().filter(matches);
        groups
            .flat_map(|group| group["hooks"].as_array().unwrap())
            .map(|hook| hook["command"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn payload(&self, event: &str, fields: &Value) -> Value {
        let mut payload = json!({"session_id": self.id, "transcript_path": "/dev/null", "cwd": self.dir, "hook_event_name": event});
        if let Some(agent_id) = &self.agent_id {
            (payload["agent_id"], payload["agent_type"]) = (json!(agent_id), json!(self.agent_type));
        }
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        payload
    }

    /// Sends one event, and checks that each hook kept to its manners.
    pub fn hook(&self, event: &str, fields: &Value) -> Said {
        let input = self.payload(event, fields).to_string();
        let answer = |entry: String| {
            let ran = self.world.run(&mut self.command(&self.world.unmasked(&entry)), input.as_bytes()).ok();
            if ran.stdout.is_empty() {
                return Said::default();
            }
            let (answer, text) = (ran.json(), |value: &Value| value.as_str().unwrap_or_default().to_owned());
            let output = &answer["hookSpecificOutput"];
            assert!(output.is_null() || output["hookEventName"] == event, "{answer}");
            assert!(
                output["permissionDecision"].is_null() || output["permissionDecision"] == "deny",
                "{answer}"
            );
            let note = text(&output["additionalContext"]) + &text(&output["permissionDecisionReason"]);
            assert!(note.split("\n\n").all(|advisory| advisory.chars().count() < 900), "{note}");
            Said {
                note,
                refused: output["permissionDecision"] == "deny",
                message: text(&answer["systemMessage"]),
            }
        };
        self.entries(event, fields["tool_name"].as_str())
            .into_iter()
            .map(answer)
            .fold(Said::default(), Said::and)
    }

    pub fn start(&self, source: &str) -> Said {
        self.hook("SessionStart", &json!({"source": source}))
    }

    pub fn prompt(&self, text: &str) -> Said {
        self.hook("UserPromptSubmit", &json!({"prompt": text, "prompt_id": next_id()}))
    }

    pub fn stop(&self) -> Said {
        self.hook(
            if self.agent_id.is_some() { "SubagentStop" } else { "Stop" },
            &json!({"stop_hook_active": false}),
        )
    }

    pub fn end(&self, reason: &str) -> Said {
        self.hook("SessionEnd", &json!({"reason": reason}))
    }

    /// Runs the hooks before a tool, and leaves the tool to the caller.
    pub fn begin(&'a self, tool: &str, input: Value) -> Call<'a> {
        tick();
        let fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": next_id()});
        Call { said: self.hook("PreToolUse", &fields), session: self, fields, started: Instant::now() }
    }

    pub fn begin_edit(&'a self, path: &str, old: &str, new: &str) -> Call<'a> {
        self.begin("Edit", json!({"file_path": self.dir.join(path), "old_string": old, "new_string": new, "replace_all": false}))
    }

    pub fn read(&self, path: &str) -> Said {
        self.begin("Read", json!({"file_path": self.dir.join(path)})).finish(json!({"type": "text"}))
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Said {
        let (call, file) = (self.begin_edit(path, old, new), self.dir.join(path));
        if call.said.refused {
            return call.said;
        }
        let original = fs::read_to_string(&file).unwrap();
        assert!(original.contains(old), "{old:?} is not in {path}");
        fs::write(&file, original.replacen(old, new, 1)).unwrap();
        call.finish(json!({"originalFile": original}))
    }

    /// Rewrites one line of `notes.txt`.
    pub fn set_line(&self, number: u32, text: &str) -> Said {
        self.edit("notes.txt", &format!("line {number}\n"), &format!("{text}\n"))
    }

    pub fn write(&self, path: &str, content: &str) -> Said {
        let file = self.dir.join(path);
        let call = self.begin("Write", json!({"file_path": file, "content": content}));
        if call.said.refused {
            return call.said;
        }
        let original = fs::read_to_string(&file).ok();
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, content).unwrap();
        call.finish(json!({"originalFile": original}))
    }

    pub fn bash(&self, script: &str) -> Said {
        let call = self.begin("Bash", json!({"command": script}));
        if call.said.refused {
            return call.said;
        }
        match self.world.run(&mut self.command(script), b"").code {
            Some(0) => call.finish(json!({"stdout": ""})),
            _ => call.fail(),
        }
    }
}

impl Call<'_> {
    pub fn finish(self, response: Value) -> Said {
        self.report("PostToolUse", "tool_response", response)
    }

    pub fn fail(self) -> Said {
        self.report("PostToolUseFailure", "error", json!("Exit code 1"))
    }

    fn report(mut self, event: &str, key: &str, value: Value) -> Said {
        (self.fields[key], self.fields["duration_ms"]) =
            (value, json!(self.started.elapsed().as_millis() as u64));
        let said = self.said.and(self.session.hook(event, &self.fields));
        tick();
        said
    }
}

fn next_id() -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("call_{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
