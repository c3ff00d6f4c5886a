//! The faults that a world's processes logged, against those that its test declared.
//!
//! A hook exits 0 and says nothing whatever goes wrong, so only its log tells a crash from "nothing to say".
//! Running out of time is a fault like any other, because a hook that gave up is quiet too. A world gives its
//! hooks the longest budget there is, so that a busy machine does not cause that.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Output;

use serde_json::Value;

use super::World;

/// In a world's root: what hooks wrote to standard error, and how those ended that did not exit with 0.
const STRAY: &str = "hooks.stderr";
/// Workers hold this lock as their standard error, so their last words are in the file.
const WORKERS: &str = "run/workers.lock";
const ENDED: &str = "a hook ended with status";

pub(super) struct Declared {
    fragment: String,
    must_come: bool,
}

impl World {
    /// Declares that a fault whose message holds `fragment` is logged, once or more, before the world ends.
    pub fn expects_fault(&self, fragment: &str) {
        self.declare(fragment, true);
    }

    /// Declares a fault that comes or not, as a race falls out. Prefer [`Self::expects_fault`].
    pub fn may_race_into_fault(&self, fragment: &str) {
        self.declare(fragment, false);
    }

    /// Gives the faults so far, for a benchmark that reports them, and does not fail on those.
    pub fn excuse_faults(&self) -> Vec<String> {
        let excuse = |Fault { message, line }| {
            self.declared.lock().unwrap().push(Declared { fragment: message, must_come: false });
            line
        };
        self.faults().into_iter().map(excuse).collect()
    }

    fn declare(&self, fragment: &str, must_come: bool) {
        assert!(fragment.trim().len() > 5, "{fragment:?} would match faults that nobody meant");
        self.declared.lock().unwrap().push(Declared { fragment: fragment.to_owned(), must_come });
    }

    /// An installed command line, changed so that what it hides from an agent counts as a fault: the hook's
    /// standard error, and any status but 0, which is also how a shell reports a signal. It answers as before.
    #[track_caller]
    pub fn unmasked(&self, entry: &str) -> String {
        assert!(entry.contains(" 2>/dev/null"), "{entry}");
        let file = self.root.join(STRAY).display().to_string();
        let told = format!(r#" 2>>"{file}" || {{ echo "{ENDED} $?" >>"{file}"; false; }}"#);
        // A line with a timer has to know the hook's own process, so it shows only standard error.
        let told = if entry.contains("timer=$!") { format!(r#" 2>>"{file}""#) } else { told };
        let hook = entry.rfind("agentmash hook ").expect(entry);
        entry[..hook].to_owned() + &entry[hook..].replacen(" 2>/dev/null", &told, 1)
    }

    /// The same for a hook that was started directly.
    pub(super) fn note_manners(&self, hook: &Output) {
        let mut stray = String::from_utf8_lossy(&hook.stderr).into_owned();
        if !hook.status.success() {
            let status = hook.status.code().or(hook.status.signal().map(|signal| 128 + signal));
            stray += &format!("{ENDED} {}\n", status.unwrap());
        }
        if !stray.is_empty() {
            let mut file = File::options().create(true).append(true).open(self.root.join(STRAY)).unwrap();
            file.write_all(stray.as_bytes()).unwrap();
        }
    }

    /// No fault has been logged so far, not even one that is declared for later.
    #[track_caller]
    pub fn assert_no_faults(&self) {
        let lines: Vec<String> = self.faults().into_iter().map(|fault| fault.line).collect();
        assert!(lines.is_empty(), "{}", lines.join("\n"));
    }

    /// Waits for the workers of every home, and gives a line for each fault that was not declared or never came.
    pub(super) fn surprises(&self) -> Vec<String> {
        for folder in folders(&self.root) {
            let _ = File::open(folder.join(WORKERS)).and_then(|file| file.lock());
        }
        let (faults, declared) = (self.faults(), self.declared.lock().unwrap());
        let covers = |declared: &Declared, fault: &Fault| fault.message.contains(&declared.fragment);
        let undeclared = faults.iter().filter(|fault| !declared.iter().any(|it| covers(it, fault)));
        let missing =
            declared.iter().filter(|it| it.must_come && !faults.iter().any(|fault| covers(it, fault)));
        undeclared
            .map(|fault| format!("a fault that the test did not declare: {}", fault.line))
            .chain(missing.map(|it| format!("a declared fault never came: {}", it.fragment)))
            .collect()
    }

    fn faults(&self) -> Vec<Fault> {
        let read = |path: PathBuf| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let (mut stray, mut logs) = (read(self.root.join(STRAY)), String::new());
        for folder in folders(&self.root) {
            stray += &read(folder.join(WORKERS));
            for name in ["log/hooks.jsonl.1", "log/hooks.jsonl", "hooks.jsonl.1", "hooks.jsonl"] {
                logs += &read(folder.join(name));
            }
        }
        let printed =
            |line: &str| Fault { message: line.to_owned(), line: format!("on standard error: {line}") };
        let logged = |line: &str| {
            let entry: Value = serde_json::from_str(line).unwrap_or_default();
            let message = entry["message"].as_str().unwrap_or(line).to_owned();
            (entry["kind"] != "skipped").then(|| Fault { message, line: line.to_owned() })
        };
        stray.lines().map(printed).chain(logs.lines().filter_map(logged)).collect()
    }
}

struct Fault {
    message: String,
    line: String,
}

/// The homes and spare folders under `dir`. Tests move `HOME`, `AGENTMASH_HOME` and `TMPDIR` about, so these are
/// found by their names.
fn folders(dir: &Path) -> Vec<PathBuf> {
    let is_spare =
        |name: &str| name.strip_prefix("agentmash-").is_some_and(|user| user.parse::<u32>().is_ok());
    let inside = |entry: fs::DirEntry| match &*entry.file_name().to_string_lossy() {
        ".git" => Vec::new(),
        name if name == ".agentmash" || is_spare(name) => vec![entry.path()],
        _ => folders(&entry.path()),
    };
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).flat_map(inside).collect()
}
