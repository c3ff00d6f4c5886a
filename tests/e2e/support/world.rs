//! A throwaway home with a cleared environment. Every process that a test starts comes from here.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use serde_json::Value;
use tempfile::TempDir;

use super::faults::Declared;

pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// The binary under test: the one that cargo built, unless `AGENTMASH_TEST_BINARY` names another.
pub fn binary() -> PathBuf {
    std::env::var_os("AGENTMASH_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_agentmash").into()).into()
}

/// When it is dropped, it fails its test on any logged fault that the test did not declare.
pub struct World {
    dir: TempDir,
    pub root: PathBuf,
    pub home: PathBuf,
    /// First on `PATH`; holds a link to the binary under test.
    pub bin: PathBuf,
    pub env: BTreeMap<String, OsString>,
    pub(super) declared: Mutex<Vec<Declared>>,
}

impl World {
    pub fn new() -> Self {
        let dir = tempfile::Builder::new().prefix("agentmash-test-").tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        let (home, bin, tmp) = (root.join("home"), root.join("bin"), root.join("tmp"));
        for folder in [&home, &bin, &tmp] {
            fs::create_dir(folder).unwrap();
        }
        std::os::unix::fs::symlink(binary(), bin.join("agentmash")).unwrap();
        let config = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n\
                      [gc]\nauto = 0\n[maintenance]\nauto = false\n[protocol \"file\"]\nallow = always\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let inherited = std::env::var_os("PATH").unwrap();
        let others = std::env::split_paths(&inherited).filter(|dir| !dir.join("agentmash").exists());
        let path = std::env::join_paths(std::iter::once(bin.clone()).chain(others)).unwrap();
        let env = [
            ("PATH", path),
            ("HOME", home.clone().into()),
            ("TMPDIR", tmp.into()),
            ("LANG", "C.UTF-8".into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("GIT_EDITOR", "true".into()),
            // A debug build on a busy machine can overrun the default budget.
            ("AGENTMASH_TIMEOUT_MS", "4000".into()),
        ];
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        Self { dir, root, home, bin, env, declared: Mutex::default() }
    }

    /// Leaves the world's folder in place, for a look at what went wrong.
    pub fn keep(&mut self) -> &Path {
        self.dir.disable_cleanup(true);
        &self.root
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.env.insert(name.to_owned(), value.as_ref().to_owned());
    }

    pub fn command(&self, program: impl AsRef<OsStr>, dir: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.env).current_dir(dir).stdin(Stdio::null());
        command
    }

    /// Runs a command to its end, then waits for any background work it started.
    pub fn run(&self, command: &mut Command, stdin: &[u8]) -> Ran {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || pipe.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        if is_hook(command) {
            self.note_manners(&output);
        }
        self.settle();
        Ran {
            command: format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn agentmash(&self, dir: &Path, args: &[&str]) -> Ran {
        self.run(self.command(binary(), dir).args(args), b"")
    }

    /// Runs a shell script that must succeed, and gives its output.
    pub fn sh(&self, dir: &Path, script: &str) -> String {
        self.run(self.command("sh", dir).args(["-ec", script]), b"").ok().stdout.trim_end().to_owned()
    }

    /// Builds the repositories of `repos/<name>.sh` in this world's root.
    pub fn recipe(&self, name: &str, args: &[&str]) {
        let script = Path::new(PROJECT).join(format!("repos/{name}.sh"));
        self.run(self.command("sh", &self.root).arg(script).args(args), b"").ok();
    }

    /// Waits until no background worker is left. Each holds a shared lock on this file from before it starts.
    pub fn settle(&self) {
        if let Ok(file) = File::open(self.home.join(".agentmash/run/workers.lock")) {
            file.lock().unwrap();
        }
    }

    /// Kills this home's sync process, whose id is in the lock file that it holds. Tells whether there was one.
    pub fn kill_sync(&self) -> bool {
        let entries = fs::read_dir(self.home.join(".agentmash/run")).into_iter().flatten().flatten();
        let locks =
            entries.map(|entry| entry.path()).filter(|path| path.to_string_lossy().ends_with("-sync.lock"));
        let kill = |path: &PathBuf| {
            let lock = File::open(path).unwrap();
            let pid = fs::read_to_string(path)
                .unwrap()
                .trim()
                .parse()
                .ok()
                .and_then(rustix::process::Pid::from_raw);
            let running = pid.filter(|_| lock.try_lock_shared().is_err());
            let killed = running
                .is_some_and(|pid| rustix::process::kill_process(pid, rustix::process::Signal::KILL).is_ok());
            killed && lock.lock().is_ok()
        };
        locks.filter(kill).count() > 0
    }

    /// The hooks' log of faults.
    pub fn log(&self) -> String {
        fs::read_to_string(self.home.join(".agentmash/log/hooks.jsonl")).unwrap_or_default()
    }
}

/// `hook --print-command` and `hook --help` are ordinary commands.
fn is_hook(command: &Command) -> bool {
    let words: Vec<_> = command.get_args().take(2).map(OsStr::to_string_lossy).collect();
    matches!(&words[..], [first, event] if first == "hook" && !event.starts_with('-'))
}

impl Drop for World {
    fn drop(&mut self) {
        self.settle();
        self.kill_sync();
        let surprises = self.surprises().join("\n");
        // A second panic would abort every test, and the faults may well explain the first.
        assert!(surprises.is_empty() || std::thread::panicking(), "{surprises}");
        eprint!("{surprises}");
    }
}

#[derive(Debug)]
pub struct Ran {
    pub command: String,
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{}\n{}{}", self.command, self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
