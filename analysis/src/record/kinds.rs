//! What each kind of record says.

use serde::{Deserialize, Serialize};

use super::agreements::{Ending, Resolution, Settled, Terms};
use super::ids::SessionId;
use super::wire::WireRecord;
use crate::collision::finding::Finding;
use crate::footprint::{Base, Footprint, Shape};
use crate::symbols::Work;

/// The `tool` of a commit's edits.
pub const COMMIT_TOOL: &str = "git-commit";
/// The `tool` of a change that was found on disk and that no session can be credited with.
pub const WORKTREE_TOOL: &str = "worktree";
/// The `tool` of a save that was made while its person ran `agentmash watch`.
pub const WATCH_TOOL: &str = "watch";

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Edit(Box<Edit>),
    Prompt {
        task: Task,
        tool: Option<String>,
    },
    SessionStart,
    /// A commit counts as a session of its own, so `by` may name one.
    SessionEnd {
        reason: Option<String>,
        by: Box<Provenance>,
    },
    /// The session is at work, though it has had nothing to report for a minute.
    Heartbeat,
    /// Replaces what is known of a file's unmerged work, without being a new edit.
    Footprint(Box<FileState>),
    /// Some sessions' uncommitted work in a file has vanished, or has come back.
    Undone {
        path: String,
        undone: Undone,
    },
    /// Makes a claim, or renews the one with the same id.
    Claim(Terms),
    /// Ends the claims with these ids.
    Release(Vec<String>),
    /// Closes a collision in a file.
    Resolution {
        path: String,
        resolution: Resolution,
    },
    /// The developer's branch has no unmerged work left.
    Settled(Option<Settled>),
    /// Somebody else's has none left in some files. It is a `settled` record too.
    Ended(Box<Ending>),
    /// A kind that this version does not know, or a record that lacks what its kind needs. Known fields are kept.
    Unknown(Box<WireRecord>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edit {
    pub file: FileState,
    pub by: Provenance,
    pub summary: Option<String>,
    pub moved_to: Option<String>,
}

/// A checkout's unmerged work in one file. The newest for a checkout and a branch replaces the earlier ones.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FileState {
    pub path: String,
    /// Orders one checkout's footprints, whatever its clock does.
    pub counter: Option<i64>,
    pub footprint: Option<Footprint>,
    /// The exported names that the work has changed.
    pub symbols: Vec<String>,
    /// What became of each, and what the file has begun to use.
    pub exports: Option<Work>,
    /// How it stands with trunk and with others' work, where footprints do not tell.
    pub verdicts: Vec<Finding>,
}

/// How a change was made, and for what.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Provenance {
    pub tool: Option<String>,
    pub task: Task,
    /// The subagent that acted.
    pub agent_id: Option<String>,
    /// The crew member's name, if it is one.
    pub agent_type: Option<String>,
    /// The full id of the commit that the change is part of.
    pub commit: Option<String>,
    /// For a commit: the session that made it, or wrote what it holds.
    pub author_session: Option<SessionId>,
}

/// The prompt that a piece of work is for. A commit's hint is its subject.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Task {
    pub prompt_id: Option<String>,
    pub hint: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Undone {
    /// Those whose earlier edits of the file, in the record's checkout, have no line left.
    pub sessions: Vec<SessionId>,
    /// The lines are there again.
    pub back: bool,
}

/// What kind of writer is behind a record.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AuthorKind {
    Agent,
    Commit,
    /// A person who has their saves reported.
    Person,
    #[default]
    Unknown,
}

impl AuthorKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Agent => "agent",
            Self::Commit => "commit",
            Self::Person => "person",
            Self::Unknown => "unknown",
        }
    }

    /// An uncommitted change that no agent answers for.
    pub fn is_handwork(self) -> bool {
        matches!(self, Self::Person | Self::Unknown)
    }
}

impl FileState {
    /// A file of which only the path is known so far.
    pub fn at(path: &str) -> Self {
        Self { path: path.to_owned(), ..Self::default() }
    }

    pub(crate) fn bases(&self) -> &[Base] {
        self.footprint.as_ref().map_or(&[], |footprint| &footprint.bases)
    }

    /// Whether it has a footprint of work that has yet to be merged.
    pub fn is_open(&self) -> bool {
        self.footprint.as_ref().is_some_and(Footprint::is_open)
    }

    /// Whether the file was moved or deleted.
    pub fn has_left(&self) -> bool {
        self.moved_to().is_some() || self.bases().first().is_some_and(|base| base.shape == Shape::Deleted)
    }

    /// Where a commit has moved the file.
    pub fn moved_to(&self) -> Option<&String> {
        self.footprint.as_ref()?.moved_to.as_ref()
    }
}

impl Provenance {
    pub fn of_tool(tool: &str) -> Self {
        Self { tool: Some(tool.to_owned()), ..Self::default() }
    }

    pub fn author_kind(&self) -> AuthorKind {
        // The Node client prefixes the tool with its agent's id.
        match self.tool.as_deref().and_then(|tool| tool.rsplit(':').next()) {
            Some(COMMIT_TOOL) => AuthorKind::Commit,
            Some(WATCH_TOOL) => AuthorKind::Person,
            Some(WORKTREE_TOOL) => AuthorKind::Unknown,
            _ => AuthorKind::Agent,
        }
    }
}

impl Kind {
    pub fn edit(&self) -> Option<&Edit> {
        if let Self::Edit(edit) = self { Some(edit) } else { None }
    }

    pub fn ending(&self) -> Option<&Ending> {
        if let Self::Ended(ending) = self { Some(ending) } else { None }
    }

    pub fn file(&self) -> Option<&FileState> {
        if let Self::Footprint(file) = self { Some(file) } else { self.edit().map(|edit| &edit.file) }
    }

    pub fn file_mut(&mut self) -> Option<&mut FileState> {
        match self {
            Self::Edit(edit) => Some(&mut edit.file),
            Self::Footprint(file) => Some(file),
            _ => None,
        }
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Undone { path, .. } | Self::Resolution { path, .. } => Some(path),
            _ => self.file().map(|file| file.path.as_str()),
        }
    }

    pub fn task(&self) -> Option<&Task> {
        if let Self::Prompt { task, .. } = self { Some(task) } else { self.edit().map(|edit| &edit.by.task) }
    }

    pub fn hint(&self) -> Option<&str> {
        self.task()?.hint.as_deref()
    }

    pub fn forget_hint(&mut self) {
        match self {
            Self::Prompt { task, .. } => task.hint = None,
            Self::Edit(edit) => edit.by.task.hint = None,
            Self::SessionEnd { by, .. } => by.task.hint = None,
            Self::Unknown(wire) => wire.task_hint = None,
            _ => (),
        }
    }
}
