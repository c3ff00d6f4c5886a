//! The log of what kept a hook or a command from doing its job.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

use crate::base::home::{Home, create_private};
use crate::base::{clock, platform};

const FILE: &str = "hooks.jsonl";
const ROLL_AT: u64 = 256 << 10;
const MAX_UNTOLD: usize = 10;

/// This process's faults that nobody has been told of.
static UNTOLD: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn untold() -> MutexGuard<'static, Vec<String>> {
    UNTOLD.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Something went wrong, and advice or a report may have been lost.
    Fault,
    /// There was nothing to do, as for an ignored file.
    Skipped,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    pub ts: i64,
    pub kind: Kind,
    /// The hook's arguments.
    pub hook: String,
    pub pid: u32,
    pub dir: PathBuf,
    pub message: String,
}

/// For when the home cannot be written.
pub fn spare_folder() -> PathBuf {
    std::env::temp_dir().join(format!("agentmash-{}", platform::user_id()))
}

fn folders() -> impl Iterator<Item = PathBuf> {
    let lasting = Home::find().ok().filter(|_| !crate::base::home::is_stand_in());
    lasting.map(|home| home.dir.join("log")).into_iter().chain([spare_folder()])
}

/// Anyone can make a folder or a link of that name in the temporary directory.
pub fn is_ours(dir: &Path) -> bool {
    fs::symlink_metadata(dir).is_ok_and(|found| found.is_dir() && platform::is_owned(&found))
}

pub fn fault(message: impl std::fmt::Display) {
    let message = format!("{message:#}");
    write(Kind::Fault, &message);
    let mut untold = untold();
    if untold.len() < MAX_UNTOLD && !untold.contains(&message) {
        untold.push(message);
    }
}

/// This process's faults since they were last taken, so that an answer can say what it may lack.
pub fn take() -> Vec<String> {
    replace(Vec::new())
}

pub fn are_untold() -> bool {
    !untold().is_empty()
}

pub fn replace(faults: Vec<String>) -> Vec<String> {
    std::mem::replace(&mut untold(), faults)
}

pub fn skipped(message: impl std::fmt::Display) {
    write(Kind::Skipped, &message.to_string());
}

fn write(kind: Kind, message: &str) {
    let words = std::env::args_os().skip(1).take(4).map(|word| word.to_string_lossy().into_owned());
    let entry = Entry {
        ts: clock::now(),
        kind,
        hook: words.collect::<Vec<_>>().join(" "),
        pid: std::process::id(),
        dir: std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned().into(),
        message: analysis::text::cut(&analysis::text::mask(message), 1000),
    };
    if let Ok(line) = serde_json::to_string(&entry) {
        folders().any(|dir| append(&dir, &format!("{line}\n")).is_ok());
    }
}

fn append(dir: &Path, line: &str) -> io::Result<()> {
    create_private(dir)?;
    if !is_ours(dir) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let path = dir.join(FILE);
    if fs::metadata(&path).is_ok_and(|file| file.len() > ROLL_AT) {
        fs::rename(&path, dir.join(format!("{FILE}.1")))?;
    }
    File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
}

/// Faults since `since`, oldest first, each with the file that holds it.
pub fn since(since: i64) -> Vec<(PathBuf, Entry)> {
    let mut entries: Vec<(PathBuf, Entry)> = Vec::new();
    let files = |dir: PathBuf| [dir.join(format!("{FILE}.1")), dir.join(FILE)];
    for path in folders().filter(|dir| is_ours(dir)).flat_map(files) {
        let text = fs::read(&path).unwrap_or_default();
        let read = text.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Entry>);
        let faults = read.filter(|entry| entry.kind == Kind::Fault && entry.ts >= since);
        entries.extend(faults.map(|entry| (path.clone(), entry)));
    }
    entries.sort_by_key(|(_, entry)| entry.ts);
    entries
}
