//! What a shell command line will read, write and discard, as far as its text can tell.

mod arguments;
mod cuts;
mod deleting;
mod expand;
mod find;
mod findings;
mod git;
mod listing;
mod plain;
mod programs;
mod syntax;
#[cfg(test)]
mod tests;
mod walk;
mod word;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::edit::FileChange;
use crate::hazard::Hazard;
use crate::text::among;
pub use plain::{makes_commits, plain_commands, wildcard_writes};
pub use walk::analyse_on;

/// A longer line is not looked at, and is simply [`Effect::Any`].
pub const MAX_LINE_BYTES: usize = 256 * 1024;

/// The files of one command line. Every path is absolute and lexically normalised.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Script {
    /// Files it plainly writes, each once.
    pub writes: Vec<FileChange>,
    /// Words that are written only if they turn out to be existing files.
    pub guesses: Vec<PathBuf>,
    /// Moves and copies. Only the disk can say whether a destination is a directory.
    pub transfers: Vec<Transfer>,
    /// Files whose content a plain command shows to the agent.
    pub reads: Vec<PathBuf>,
    /// Each stretch of those files that it shows.
    pub parts: Vec<(PathBuf, crate::part::Part)>,
    /// Every write target, and every word that could be a path in a command that is not read-only.
    pub named: Vec<PathBuf>,
    /// Directories it runs commands in, starting with the one it was given.
    pub dirs: Vec<PathBuf>,
    /// The commands that can discard or take uncommitted work, in order.
    pub hazards: Vec<Hazard>,
    pub effect: Effect,
}

/// What a line's meaning depends on beyond its text. Each is asked only by a command that needs it.
pub trait Machine {
    /// A variable of the shell's environment.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// An absolute path with its links followed.
    fn real(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn is_folder(&self, _path: &Path) -> bool {
        true
    }

    /// The top of the checkout around `dir`.
    fn top(&self, _dir: &Path) -> Option<PathBuf> {
        None
    }

    fn git_config(&self, _dir: &Path, _key: &str) -> Option<String> {
        None
    }

    /// Whether `git checkout` would take this name for a branch or a commit.
    fn is_revision(&self, _dir: &Path, _name: &str) -> bool {
        false
    }

    /// The tops of the submodules that are checked out in the checkout around `dir`, at any depth.
    fn submodules(&self, _dir: &Path) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// A machine of which nothing is known.
impl Machine for () {}

/// One `mv`, `cp`, `install` or `git mv`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Transfer {
    pub sources: Vec<PathBuf>,
    pub destination: PathBuf,
    /// The sources are gone afterwards.
    pub moves: bool,
}

/// The most that a line can do to a working tree. Each effect includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Every command is known to write no file and make no commit.
    ReadOnly,
    /// Git moves content that it already has, as in a stash, pull or checkout.
    Git,
    /// It runs `git commit`.
    Commit,
    #[default]
    Any,
}

/// Reads a POSIX shell line that starts in the absolute directory `cwd`.
///
/// Whatever cannot be understood makes the effect [`Effect::Any`].
pub fn analyse(command: &str, cwd: &Path, home: Option<&Path>) -> Script {
    analyse_on(&(), command, cwd, home)
}

/// The text of each simple command, a substitution's before the command that holds it.
///
/// Heredoc bodies are left out. A line over [`MAX_LINE_BYTES`] comes back whole.
pub fn commands(line: &str) -> Vec<String> {
    if line.len() > MAX_LINE_BYTES {
        return vec![line.to_owned()];
    }
    each_command(&syntax::parse(line, 0).commands, &|command| command.text.clone())
}

/// The words of each simple command, without their quotes and with nothing expanded.
pub fn words(line: &str) -> Vec<Vec<String>> {
    let words = |command: &syntax::Command| command.words.iter().map(|word| word.text.clone()).collect();
    each_command(&syntax::parse(line, 0).commands, &words)
}

fn each_command<T>(commands: &[syntax::Command], read: &impl Fn(&syntax::Command) -> T) -> Vec<T> {
    let mut out = Vec::new();
    for command in commands {
        out.extend(command.substitutions.iter().flat_map(|inner| each_command(inner, read)));
        match &command.group {
            Some((_, inner)) => out.extend(each_command(inner, read)),
            None if command.header => {}
            None => out.push(read(command)),
        }
    }
    out
}
