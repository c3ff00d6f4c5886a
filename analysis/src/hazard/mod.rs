//! Commands that discard or take uncommitted work.
//!
//! The shell parser turns a line into [`Hazard`]s, which say what each command does and to which [`Files`].
//! [`threats`] plays them through on one checkout's status, and [`warning`] words what is at stake for others.

mod files;
mod play;
#[cfg(test)]
mod tests;
mod wording;

use std::path::PathBuf;

pub use files::{Files, Glob, State};
pub use play::{Entry, Fate, Part, Threat, Tree, threats};
pub use wording::{Holding, Risk, Subject, warning};

/// One command of a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hazard {
    /// The command as it was spelled.
    pub command: String,
    /// The folder that it runs in. A git command acts on the checkout around it.
    pub dir: PathBuf,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Deletes files, in whichever checkouts they are.
    Delete(Files),
    /// Empties files or puts old content in them, in whichever checkouts they are.
    Overwrite(Files),
    /// `git clean -ff`, for the repositories inside the checkout. Submodules are spared.
    DeleteRepositories {
        files: Files,
        ignored_too: bool,
    },
    /// `git worktree remove --force`. Git takes a path, or the last parts of one.
    RemoveWorktree {
        path: PathBuf,
        name: String,
    },
    /// Writes files from the index, or from the commit `source`.
    Restore {
        files: Files,
        source: Option<String>,
        /// Files that the source lacks stay.
        overlay: bool,
    },
    Reset {
        mode: Reset,
        to: Option<String>,
    },
    /// Gives up a merge, a rebase or the like, if one is under way.
    Abort(Reset),
    Clean {
        files: Files,
        /// It goes into folders that hold nothing tracked.
        folders: bool,
    },
    Stage(Files),
    Unstage(Files),
    Commit {
        /// Files that go in as they are on disk.
        files: Files,
        /// Whatever is staged goes in too.
        staged: bool,
        amend: bool,
    },
    Stash(Files),
    /// Stashes the tracked files, and puts them back at the end.
    Autostash,
    Unstash {
        entry: usize,
        drops: bool,
    },
    /// Drops one entry, or all.
    DropStash(Option<usize>),
    Switch {
        to: Option<String>,
        creates: bool,
        /// Where `-B` puts the branch, which may be the one that is checked out.
        start: Option<String>,
        force: bool,
    },
    Rebase,
}

/// What a reset does besides moving the branch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reset {
    Soft,
    Mixed,
    /// Discards what is staged.
    Merge,
    Hard,
}

impl Action {
    /// Whether it can destroy work, and not only take it somewhere else.
    pub fn discards(&self) -> bool {
        match self {
            Self::Reset { mode, .. } => matches!(mode, Reset::Merge | Reset::Hard),
            Self::Switch { force, .. } => *force,
            Self::Stage(_)
            | Self::Unstage(_)
            | Self::Commit { .. }
            | Self::Stash(_)
            | Self::Autostash
            | Self::Unstash { .. }
            | Self::Rebase => false,
            _ => true,
        }
    }

    /// Whether uncommitted lines can leave the working tree by it.
    pub fn removes_work(&self) -> bool {
        self.discards() || matches!(self, Self::Stash(_) | Self::Autostash)
    }
}
