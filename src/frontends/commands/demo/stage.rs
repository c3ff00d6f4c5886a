//! The demo's throwaway home and repository, and the scripted sessions that act in them.

use std::cell::Cell;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::base::platform;

pub struct Stage {
    dir: TempDir,
    /// The hook entries that `init` wrote.
    hooks: Value,
    calls: Cell<u32>,
}

/// What the hooks of one step told the model.
#[derive(Default)]
pub struct Heard {
    pub text: String,
    pub refused: bool,
    /// The hooks' log, which explains a silence.
    pub log: String,
}

impl Stage {
    /// The repository `shop` with these files, and its worktree `roles`.
    pub fn build(files: &[(&str, &str)]) -> Result<Self> {
        Command::new("git").arg("--version").output().map_err(githook::Error::Spawn)?;
        let dir = TempDir::with_prefix("agentmash-demo-").context("cannot make a temporary folder")?;
        let mut stage = Self { dir, hooks: Value::Null, calls: Cell::new(0) };
        for folder in ["home", "bin", "shop/src"] {
            fs::create_dir_all(stage.path(folder))?;
        }
        let link = stage.path("bin/agentmash").with_extension(std::env::consts::EXE_EXTENSION);
        platform::link_program(&std::env::current_exe()?, &link)?;
        let config = "[user]\nname = Dana\nemail = dana@example.com\n[maintenance]\nauto = false\n";
        fs::write(stage.path("home/.gitconfig"), config)?;
        files.iter().try_for_each(|(path, text)| fs::write(stage.path("shop").join(path), text))?;
        // The room starts afresh after these commits, which are no part of the story.
        stage.sh(
            "git init -q && git symbolic-ref HEAD refs/heads/main && git add . && git commit -qm 'Start the shop' \
             && agentmash init --no-git-hook && git add . && git commit -qm 'Add agentmash'",
        )?;
        fs::remove_dir_all(stage.path("home/.agentmash/rooms"))?;
        stage.sh("agentmash init && git worktree add -q -b roles ../roles")?;
        let settings = fs::read(&agents::CLAUDE.project_settings(&stage.path("shop"))[0].path)?;
        stage.hooks = serde_json::from_slice::<Value>(&settings)?["hooks"].take();
        Ok(stage)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Runs a script with none of the caller's environment but `PATH`, and waits for the workers it starts.
    fn run(&self, dir: &Path, script: &str, env: &[(&str, &OsStr)], input: &str) -> Result<String> {
        let inherited = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
        let path =
            std::env::join_paths(std::iter::once(self.path("bin")).chain(std::env::split_paths(&inherited)))?;
        let mut shell = githook::shell(script)?;
        // Windows cannot start a program without `SYSTEMROOT`.
        for (name, _) in std::env::vars_os().filter(|(name, _)| !name.eq_ignore_ascii_case("SYSTEMROOT")) {
            shell.env_remove(name);
        }
        let mut child = shell
            .current_dir(dir)
            .env("PATH", path)
            .envs(["HOME", "USERPROFILE"].map(|name| (name, self.path("home"))))
            .envs(["TMPDIR", "TMP"].map(|name| (name, self.dir.path())))
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("AGENTMASH_TIMEOUT_MS", "4000")])
            .envs(env.iter().copied())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("cannot start a shell")?;
        child.stdin.take().map_or(Ok(()), |mut pipe| pipe.write_all(input.as_bytes()))?;
        let output = child.wait_with_output()?;
        let workers = self.path("home/.agentmash/run/workers.lock");
        if workers.exists() {
            platform::wait_for_holders(&workers).context("cannot wait for the background workers")?;
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "a step of the demo failed: {}", stderr.trim());
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn sh(&self, script: &str) -> Result<String> {
        self.run(&self.path("shop"), script, &[], "")
    }

    /// Dana's plain `git commit` of one file.
    pub fn commit(&self, path: &str, text: &str, message: &str) -> Result<()> {
        fs::write(self.path("shop").join(path), text)?;
        self.sh(&format!("git commit -qm '{message}' {path}")).map(drop)
    }

    /// It is asked for colour, which our own output drops again where it is no terminal.
    pub fn status(&self) -> Result<String> {
        self.sh("CLICOLOR_FORCE=1 agentmash status")
    }

    pub fn session(&self, name: &'static str, checkout: &str, prompt: &str) -> Result<Session<'_>> {
        let session = Session { stage: self, name, dir: self.path(checkout) };
        session.hook("SessionStart", &json!({"source": "startup"}))?;
        session.hook("UserPromptSubmit", &json!({"prompt": prompt}))?;
        Ok(session)
    }

    /// Deletes everything. Dropping does so too, but cannot tell of a failure.
    pub fn delete(self) -> Result<()> {
        self.dir.close().context("cannot delete the demo's folder")
    }
}

pub struct Session<'a> {
    stage: &'a Stage,
    name: &'static str,
    dir: PathBuf,
}

impl Session<'_> {
    /// Runs the installed commands for an event, as the agent would.
    fn hook(&self, event: &str, fields: &Value) -> Result<Heard> {
        let mut payload = fields.clone();
        (payload["session_id"], payload["hook_event_name"]) = (self.name.into(), event.into());
        payload["cwd"] = self.dir.to_string_lossy().into();
        let developer = format!("{}@example.com", self.name);
        let env = [("AGENTMASH_DEV", developer.as_ref()), ("CLAUDE_PROJECT_DIR", self.dir.as_os_str())];
        let has_tool = |names: &str| names.split('|').any(|name| fields["tool_name"] == name);
        let fires = |group: &&Value| group["matcher"].as_str().is_none_or(has_tool);
        let mut heard = Heard::default();
        for group in self.stage.hooks[event].as_array().into_iter().flatten().filter(fires) {
            let command = group["hooks"][0]["command"].as_str().context("a hook entry has no command")?;
            let printed = self.stage.run(&self.dir, command, &env, &payload.to_string())?;
            let answer =
                serde_json::from_str::<Value>(&printed).unwrap_or_default()["hookSpecificOutput"].take();
            heard.refused |= answer["permissionDecision"] == "deny";
            let keys = ["additionalContext", "permissionDecisionReason"];
            heard.text.extend(keys.iter().filter_map(|key| answer[key].as_str()));
        }
        heard.log =
            fs::read_to_string(self.stage.path("home/.agentmash/log/hooks.jsonl")).unwrap_or_default();
        Ok(heard)
    }

    /// One tool call, which leaves `text` in the file unless it is refused.
    fn tool(&self, name: &str, path: &str, mut input: Value, text: Option<&str>) -> Result<Heard> {
        let file = self.dir.join(path);
        input["file_path"] = file.to_string_lossy().into();
        let id = self.stage.calls.replace(self.stage.calls.get() + 1).to_string();
        let fields = json!({"tool_name": name, "tool_input": input, "tool_use_id": id});
        let before = self.hook("PreToolUse", &fields)?;
        if before.refused {
            return Ok(before);
        }
        text.map_or(Ok(()), |text| fs::write(&file, text))?;
        let after = self.hook("PostToolUse", &fields)?;
        Ok(Heard { text: before.text + &after.text, ..after })
    }

    pub fn read(&self, path: &str) -> Result<Heard> {
        self.tool("Read", path, json!({}), None)
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<Heard> {
        let text = fs::read_to_string(self.dir.join(path))?.replacen(old, new, 1);
        self.tool("Edit", path, json!({"old_string": old, "new_string": new}), Some(&text))
    }

    pub fn write(&self, path: &str, text: &str) -> Result<Heard> {
        self.tool("Write", path, json!({"content": text}), Some(text))
    }
}
