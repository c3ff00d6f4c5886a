//! A throwaway home, and sessions in it that call the hooks as Claude Code does.

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const NOTES: &str = "docs/notes.txt";

pub fn binary() -> PathBuf {
    env::var_os("AGENTMASH_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_agentmash").into()).into()
}

/// Files have Windows' line ends, and git stores them with `\n`, as Git for Windows does by default.
pub fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text.replace('\n', "\r\n")).unwrap();
}

/// Tries until it holds. The deadline only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Whether a detached process has this lock file as its standard error.
#[cfg(unix)]
fn is_held(lock: &Path) -> bool {
    fs::File::open(lock).is_ok_and(|file| file.try_lock().is_err())
}

#[cfg(windows)]
fn is_held(lock: &Path) -> bool {
    use std::os::windows::fs::OpenOptionsExt;
    lock.exists() && fs::File::options().read(true).share_mode(0).open(lock).is_err()
}

/// When it is dropped, it fails its test on any logged fault.
pub struct Machine {
    dir: TempDir,
    pub home: PathBuf,
    calls: Cell<u32>,
}

impl Machine {
    pub fn new(name: &str) -> Self {
        let dir = TempDir::with_prefix("agentmash-test-").unwrap();
        let home = dir.path().join(format!("{name} é"));
        let config = format!(
            "[user]\nname = {name}\nemail = {name}@example.com\n[init]\ndefaultBranch = main\n\
             [core]\nautocrlf = true\n[maintenance]\nauto = false\n"
        );
        write(&home.join(".gitconfig"), &config);
        Self { dir, home, calls: Cell::new(0) }
    }

    pub fn command(&self, program: impl AsRef<OsStr>, dir: &Path) -> Command {
        let mut command = Command::new(program);
        let needed = ["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        command.env_clear().envs(needed).current_dir(dir).stdin(Stdio::null());
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, &self.home)));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, self.dir.path())));
        command.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("AGENTMASH_TIMEOUT_MS", "4000")]);
        command
    }

    /// Runs a command that must succeed, waits for the workers that it starts, and gives its output.
    fn run(&self, command: &mut Command, input: &str) -> String {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        assert!(output.status.success(), "{:?}: {}\n{stdout}{stderr}", command.get_args(), output.status);
        eventually("the workers", || !is_held(&self.home.join(".agentmash/run/workers.lock")));
        stdout
    }

    pub fn agentmash(&self, dir: &Path, args: &[&str]) -> String {
        self.run(self.command(binary(), dir).args(args), "")
    }

    pub fn json(&self, dir: &Path, args: &[&str]) -> Value {
        serde_json::from_str(&self.agentmash(dir, args)).unwrap()
    }

    pub fn git(&self, dir: &Path, args: &[&str]) {
        self.run(self.command("git", dir).args(args), "");
    }

    pub fn shop(&self) -> PathBuf {
        let shop = self.home.join("shop");
        write(&shop.join(NOTES), &(1..=40).map(|number| format!("line {number}\n")).collect::<String>());
        write(&shop.join("src/lib/sum.ts"), "export function total() {\n  return 1;\n}\n");
        write(
            &shop.join("src/cart.ts"),
            "import { total } from \"./lib/sum\";\n\nexport const due = total();\n",
        );
        for args in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "Start"]] {
            self.git(&shop, args);
        }
        shop
    }

    pub fn worktree(&self, name: &str) -> PathBuf {
        self.git(&self.home.join("shop"), &["worktree", "add", "-q", "-b", name, &format!("../{name}")]);
        self.home.join(name)
    }

    pub fn session(&self, dir: &Path, prompt: &str) -> Session<'_> {
        let session = Session { machine: self, id: prompt.replace(' ', "-"), dir: dir.to_owned() };
        session.hook("session_start", "SessionStart", json!({"source": "startup"}));
        session.hook("prompt", "UserPromptSubmit", json!({"prompt": prompt}));
        session
    }

    /// The files in a folder of `~/.agentmash` whose names end so.
    pub fn kept(&self, folder: &str, ending: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.home.join(".agentmash").join(folder)).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with(ending)).collect()
    }

    fn log(&self) -> PathBuf {
        self.home.join(".agentmash/log/hooks.jsonl")
    }

    pub fn forget_faults(&self) {
        let _ = fs::remove_file(self.log());
    }
}

impl Drop for Machine {
    fn drop(&mut self) {
        let faults = fs::read_to_string(self.log()).unwrap_or_default();
        // A sync process ends when its room has no server any more.
        for lock in self.kept("run", "-sync.lock") {
            let _ = self.command(binary(), &self.home.join("shop")).arg("leave").output();
            eventually("the end of the sync process", || !is_held(&lock));
        }
        match std::thread::panicking() {
            true => eprintln!("{faults}"),
            false => assert_eq!(faults, ""),
        }
    }
}

pub struct Session<'a> {
    machine: &'a Machine,
    pub id: String,
    dir: PathBuf,
}

impl Session<'_> {
    fn hook(&self, event: &str, trigger: &str, mut payload: Value) -> String {
        (payload["session_id"], payload["hook_event_name"]) = (json!(self.id), json!(trigger));
        payload["cwd"] = json!(self.dir);
        let mut command = self.machine.command(binary(), &self.dir);
        self.machine.run(command.args(["hook", event, "--client", "claude"]), &payload.to_string())
    }

    fn call(&self, tool: &str, input: Value) -> Value {
        let id = self.machine.calls.replace(self.machine.calls.get() + 1);
        json!({"tool_name": tool, "tool_input": input, "tool_use_id": id.to_string()})
    }

    /// Makes an edit unless it is refused, and gives what the hook printed before it.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> String {
        let file: PathBuf = self.dir.join(path).components().collect();
        let call = self.call("Edit", json!({"file_path": file, "old_string": old, "new_string": new}));
        let said = self.hook("pre_edit", "PreToolUse", call.clone());
        if !said.contains("\"deny\"") {
            fs::write(&file, fs::read_to_string(&file).unwrap().replacen(old, new, 1)).unwrap();
            self.hook("post_edit", "PostToolUse", call);
        }
        said
    }

    /// Announces a shell command, and gives what the hook printed.
    pub fn command(&self, line: &str) -> String {
        self.hook("pre_edit", "PreToolUse", self.call("Bash", json!({"command": line})))
    }
}
