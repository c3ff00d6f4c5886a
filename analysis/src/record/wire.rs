//! A record as JSON: flat, with the field names of wire protocol 1. Rooms store it, SQL reads into it and servers
//! pass it on, so its shape never changes.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::agreements::{Ending, Resolution, Settled, Terms};
use super::ids::{CheckoutId, RecordId, SessionId};
use super::kinds::{Edit, FileState, Kind, Provenance, Task, Undone, WORKTREE_TOOL};
use crate::collision::finding::{Finding, MAX_FINDINGS};
use crate::footprint::Footprint;
use crate::symbols::Work;

/// A record's kind without what it says: the `event_type`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tag {
    Edit,
    Prompt,
    SessionStart,
    SessionEnd,
    Heartbeat,
    Footprint,
    Undone,
    Claim,
    Release,
    Resolution,
    Settled,
    #[default]
    #[serde(other)]
    Other,
}

impl Tag {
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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WireRecord {
    pub report_id: RecordId,
    pub ts: i64,
    pub event_type: Tag,
    pub developer: String,
    pub session_id: SessionId,
    tool: Option<String>,
    pub file_path: Option<String>,
    pub git_branch: Option<String>,
    pub(super) task_hint: Option<String>,
    prompt_id: Option<String>,
    pub checkout_id: Option<CheckoutId>,
    change_summary: Option<String>,
    agent_type: Option<String>,
    end_reason: Option<String>,
    pub(super) client: Option<String>,
    agent_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author_session: Option<SessionId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    moved_to: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counter: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub footprint: Option<Footprint>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "names")]
    symbols: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "work")]
    exports: Option<Work>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "findings")]
    verdicts: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    claim: Option<Terms>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    released: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resolution: Option<Resolution>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settled: Option<Settled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Box<Ending>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undone: Option<Undone>,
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

/// The same goes for kinds of conflict.
fn findings<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Finding>, D::Error> {
    let value = serde_json::Value::deserialize(from)?;
    Ok(value
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| Finding::deserialize(it).ok())
        .take(MAX_FINDINGS)
        .collect())
}

/// What a record says besides who made it, where and when: any [`Kind`], or the one that is known to be there.
pub trait Body: Clone {
    /// Takes its fields out of `wire`, unless the record is of another kind.
    fn read(wire: &mut WireRecord) -> Option<Self>;
    fn write(self, wire: &mut WireRecord);
    fn provenance(&self) -> Option<&Provenance>;
}

/// The start of an edit whose file is not known yet, as of a command that is still running.
impl Body for Provenance {
    fn read(wire: &mut WireRecord) -> Option<Self> {
        Some(Self {
            tool: wire.tool.take(),
            task: Task { prompt_id: wire.prompt_id.take(), hint: wire.task_hint.take() },
            agent_id: wire.agent_id.take(),
            agent_type: wire.agent_type.take(),
            commit: wire.commit.take(),
            author_session: wire.author_session.take(),
        })
    }

    fn write(self, wire: &mut WireRecord) {
        (wire.event_type, wire.tool) = (Tag::Edit, self.tool);
        (wire.prompt_id, wire.task_hint) = (self.task.prompt_id, self.task.hint);
        (wire.agent_id, wire.agent_type) = (self.agent_id, self.agent_type);
        (wire.commit, wire.author_session) = (self.commit, self.author_session);
    }

    fn provenance(&self) -> Option<&Provenance> {
        Some(self)
    }
}

impl FileState {
    fn read(wire: &mut WireRecord) -> Option<Self> {
        Some(Self {
            path: wire.file_path.take()?,
            counter: wire.counter,
            footprint: wire.footprint.take(),
            symbols: std::mem::take(&mut wire.symbols),
            exports: wire.exports.take(),
            verdicts: std::mem::take(&mut wire.verdicts),
        })
    }

    fn write(self, wire: &mut WireRecord) {
        (wire.file_path, wire.counter, wire.footprint) = (Some(self.path), self.counter, self.footprint);
        (wire.symbols, wire.exports, wire.verdicts) = (self.symbols, self.exports, self.verdicts);
    }
}

impl Body for Edit {
    fn read(wire: &mut WireRecord) -> Option<Self> {
        let file = (wire.event_type == Tag::Edit).then(|| FileState::read(wire))??;
        let by = Provenance::read(wire)?;
        Some(Self { file, by, summary: wire.change_summary.take(), moved_to: wire.moved_to.take() })
    }

    fn write(self, wire: &mut WireRecord) {
        self.file.write(wire);
        self.by.write(wire);
        (wire.change_summary, wire.moved_to) = (self.summary, self.moved_to);
    }

    fn provenance(&self) -> Option<&Provenance> {
        Some(&self.by)
    }
}

impl Kind {
    pub fn tag(&self) -> Tag {
        match self {
            Self::Edit(_) => Tag::Edit,
            Self::Prompt { .. } => Tag::Prompt,
            Self::SessionStart => Tag::SessionStart,
            Self::SessionEnd { .. } => Tag::SessionEnd,
            Self::Heartbeat => Tag::Heartbeat,
            Self::Footprint(_) => Tag::Footprint,
            Self::Undone { .. } => Tag::Undone,
            Self::Claim(_) => Tag::Claim,
            Self::Release(_) => Tag::Release,
            Self::Resolution { .. } => Tag::Resolution,
            Self::Settled(_) | Self::Ended(_) => Tag::Settled,
            Self::Unknown(wire) => wire.event_type,
        }
    }

    /// Takes nothing out of a record that does not fit its kind.
    fn read_known(wire: &mut WireRecord) -> Option<Self> {
        Some(match wire.event_type {
            Tag::Edit => Self::Edit(Box::new(Edit::read(wire)?)),
            Tag::Prompt => Provenance::read(wire).map(|by| Self::Prompt { task: by.task, tool: by.tool })?,
            Tag::SessionStart => Self::SessionStart,
            Tag::SessionEnd => {
                Self::SessionEnd { reason: wire.end_reason.take(), by: Box::new(Provenance::read(wire)?) }
            }
            Tag::Heartbeat => Self::Heartbeat,
            Tag::Footprint => Self::Footprint(Box::new(FileState::read(wire)?)),
            Tag::Undone => Self::Undone { path: wire.file_path.clone()?, undone: wire.undone.take()? },
            Tag::Claim => Self::Claim(wire.claim.take()?),
            Tag::Release => Self::Release(std::mem::take(&mut wire.released)),
            Tag::Resolution => {
                Self::Resolution { path: wire.file_path.clone()?, resolution: wire.resolution.take()? }
            }
            Tag::Settled => wire.ended.take().map_or(Self::Settled(wire.settled), Self::Ended),
            Tag::Other => return None,
        })
    }
}

impl Body for Kind {
    fn read(wire: &mut WireRecord) -> Option<Self> {
        Self::read_known(wire).or_else(|| Some(Self::Unknown(Box::new(wire.clone()))))
    }

    fn write(self, wire: &mut WireRecord) {
        let tag = self.tag();
        wire.tool = self.provenance().and_then(|by| by.tool.clone());
        match self {
            Self::Edit(edit) => edit.write(wire),
            Self::Prompt { task, tool } => Provenance { task, tool, ..Provenance::default() }.write(wire),
            Self::SessionStart | Self::Heartbeat => (),
            Self::SessionEnd { reason, by } => {
                by.write(wire);
                wire.end_reason = reason;
            }
            Self::Footprint(file) => file.write(wire),
            Self::Undone { path, undone } => (wire.file_path, wire.undone) = (Some(path), Some(undone)),
            Self::Claim(terms) => wire.claim = Some(terms),
            Self::Release(ids) => wire.released = ids,
            Self::Resolution { path, resolution } => {
                (wire.file_path, wire.resolution) = (Some(path), Some(resolution))
            }
            Self::Settled(how) => wire.settled = how,
            Self::Ended(ending) => wire.ended = Some(ending),
            Self::Unknown(whole) => *wire = *whole,
        }
        wire.event_type = tag;
    }

    fn provenance(&self) -> Option<&Provenance> {
        static FOUND_ON_DISK: LazyLock<Provenance> = LazyLock::new(|| Provenance::of_tool(WORKTREE_TOOL));
        match self {
            Self::Edit(edit) => Some(&edit.by),
            Self::SessionEnd { by, .. } => Some(by),
            Self::Footprint(_) | Self::Undone { .. } => Some(&FOUND_ON_DISK),
            _ => None,
        }
    }
}
