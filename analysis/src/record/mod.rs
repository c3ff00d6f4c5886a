//! The entries of a room's log. Field names are those of wire protocol 1; the others extend it.

mod agreements;

pub use agreements::{Outcome, Party, Resolution, Ruling, Terms, Until};
use serde::{Deserialize, Serialize};

use crate::footprint::Footprint;
use crate::symbols::Work;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Edit,
    Prompt,
    SessionStart,
    SessionEnd,
    /// The session is at work, though it has had nothing to report for a minute.
    Heartbeat,
    /// Replaces a path's footprint without being a new edit.
    Footprint,
    /// Some sessions' uncommitted work in `file_path` has vanished, or has come back.
    Undone,
    /// Makes a claim, or renews the one with the same id.
    Claim,
    /// Ends the claims in `released`.
    Release,
    /// Closes a collision in `file_path`.
    Resolution,
    /// The developer's `git_branch` has no unmerged work left.
    Settled,
    /// A kind that this version does not know. It is kept and never counted.
    #[default]
    #[serde(other)]
    Other,
}

impl Kind {
    /// The kinds that say that their session was at work.
    pub const WORK: [Self; 5] =
        [Self::Edit, Self::Prompt, Self::SessionStart, Self::SessionEnd, Self::Heartbeat];

    /// The kinds that the room at a glance is worked out from.
    pub const ACTIVITY: [Self; 6] =
        [Self::Edit, Self::Prompt, Self::SessionStart, Self::SessionEnd, Self::Heartbeat, Self::Undone];

    pub fn name(self) -> &'static str {
        match self {
            Self::Edit => "edit",
            Self::Prompt => "prompt",
            Self::SessionStart => "session_start",
            Self::SessionEnd => "session_end",
            Self::Heartbeat => "heartbeat",
            Self::Footprint => "footprint",
            Self::Undone => "undone",
            Self::Claim => "claim",
            Self::Release => "release",
            Self::Resolution => "resolution",
            Self::Settled => "settled",
            Self::Other => "other",
        }
    }

    pub(crate) fn is_work(self) -> bool {
        Self::WORK.contains(&self)
    }

    /// Whether it is about claims or collisions, and so says nothing of who is at work.
    pub fn is_agreement(self) -> bool {
        matches!(self, Self::Claim | Self::Release | Self::Resolution | Self::Settled)
    }
}

/// The `tool` of a commit's edits.
pub const COMMIT_TOOL: &str = "git-commit";
/// The `tool` of a change that was found on disk and that no session can be credited with.
pub const WORKTREE_TOOL: &str = "worktree";
/// The `tool` of a save that was made while its person ran `agentmash watch`.
pub const WATCH_TOOL: &str = "watch";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Made where the record was written, so storing it twice changes nothing.
    pub report_id: String,
    /// Epoch milliseconds.
    pub ts: i64,
    pub event_type: Kind,
    pub developer: String,
    /// `commit-<7 hex>` for a commit, and `worktree-…` for changes with no known author.
    pub session_id: String,
    pub tool: Option<String>,
    pub file_path: Option<String>,
    pub git_branch: Option<String>,
    pub task_hint: Option<String>,
    pub prompt_id: Option<String>,
    pub checkout_id: Option<String>,
    pub change_summary: Option<String>,
    pub agent_type: Option<String>,
    pub end_reason: Option<String>,
    /// The id of the agent program.
    pub client: Option<String>,
    /// The subagent that acted.
    pub agent_id: Option<String>,
    /// The full id of the commit that this edit is part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// For a commit: the session that made it, or wrote what it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author_session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    /// Orders one checkout's footprints, whatever its clock does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Footprint>,
    /// The exported names that the edit's work has changed.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "names")]
    pub symbols: Vec<String>,
    /// What became of each, and what the file has begun to use. Like a footprint, it replaces earlier ones.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "work")]
    pub exports: Option<Work>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claim: Option<Box<Terms>>,
    /// The ids of the claims that a release ends.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub released: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<Box<Resolution>>,
    /// How a branch was settled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settled: Option<Settled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undone: Option<Undone>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Undone {
    /// Those whose earlier edits of the file, in the record's checkout, have no line left.
    pub sessions: Vec<String>,
    /// The lines are there again.
    pub back: bool,
}

/// The `state` of protocol 1's `/branches/settled`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settled {
    Merged,
    /// Its changes reached trunk in other commits, as by a squash or a rebase.
    Landed,
    Gone,
}

/// Protocol 1 has junk among the names filtered out, and not the record refused.
fn names<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let value = serde_json::Value::deserialize(from)?;
    let names = value.as_array().into_iter().flatten().filter_map(serde_json::Value::as_str);
    Ok(names.filter(|name| (1..=120).contains(&name.chars().count())).take(500).map(str::to_owned).collect())
}

/// A later version may know kinds of change that this one does not.
fn work<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Work>, D::Error> {
    Ok(serde_json::from_value(serde_json::Value::deserialize(from)?).ok())
}

/// What kind of writer is behind a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AuthorKind {
    Agent,
    Commit,
    /// A person who has their saves reported.
    Person,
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

impl Record {
    pub fn author_kind(&self) -> AuthorKind {
        // The Node client prefixes the tool with its agent's id.
        match self.tool.as_deref().map(|tool| tool.rsplit(':').next().unwrap_or(tool)) {
            Some(COMMIT_TOOL) => AuthorKind::Commit,
            Some(WATCH_TOOL) => AuthorKind::Person,
            Some(WORKTREE_TOOL) => AuthorKind::Unknown,
            _ => AuthorKind::Agent,
        }
    }

    /// The agent session whose work this is, if any.
    pub fn owner(&self) -> Option<&str> {
        match self.author_kind() {
            AuthorKind::Agent => Some(&self.session_id),
            AuthorKind::Commit => self.author_session.as_deref(),
            AuthorKind::Person | AuthorKind::Unknown => None,
        }
    }

    /// The session that its work is counted under: its owner, or else the stand-in that it was recorded with.
    pub fn acting_session(&self) -> &str {
        self.owner().unwrap_or(&self.session_id)
    }
}

/// Git and the forges take an address in any case for the same person, so one person's records may differ in it.
pub(crate) fn same_developer(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}
