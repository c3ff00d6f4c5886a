//! One copy on disk: a line of JSON that describes it, and then the file's bytes, compressed with LZ4.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use analysis::collision::Author;
use analysis::diff::Lines;
use analysis::fingerprint::Fingerprint;
use analysis::loss::How;
use analysis::record::{AuthorKind, SessionId};
use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::disk;

/// An uncommitted file as it was last seen.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Kept {
    pub path: String,
    pub ts: i64,
    /// The state that the room knows this content by.
    pub state: u64,
    /// Its blob in HEAD, and the branch, at the time.
    pub base: Option<String>,
    pub branch: Option<String>,
    pub form: Form,
    /// Only its owner could read it, as with a key.
    pub private: bool,
    /// Of the bytes, to notice a copy that a power cut has damaged.
    pub checksum: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    File,
    Program,
    Link,
    /// The work is that the file was deleted.
    Deletion,
    /// The content was not kept: it was too large, or copies are off.
    NotKept,
}

/// Work that has vanished.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    pub id: String,
    /// The file before it went.
    #[serde(flatten)]
    pub file: Kept,
    pub lost_ts: i64,
    pub how: How,
    /// The file was not there afterwards.
    pub left_nothing: bool,
    /// The id as a blob of what was left, if that was an earlier uncommitted version, such as the staged one.
    pub went_back_to: Option<String>,
    /// The lines that were lost, unless it was every change.
    pub lines: Option<Vec<Lines>>,
    /// Names the lost lines of which only the layout was work.
    pub layout: Vec<u32>,
    pub owners: Vec<Who>,
    pub by: Option<Who>,
    /// The sessions whose edits of the file the room has stopped showing.
    pub undone: Vec<SessionId>,
    /// The hashes of the file's lines, in base 64.
    pub hashes: String,
}

impl Loss {
    pub fn hashes_of(print: &Fingerprint) -> String {
        STANDARD_NO_PAD.encode(print.to_bytes())
    }

    pub fn print(&self) -> Fingerprint {
        Fingerprint::from_bytes(&STANDARD_NO_PAD.decode(&self.hashes).unwrap_or_default())
    }

    pub fn can_be_rescued(&self) -> bool {
        self.file.form != Form::NotKept
    }
}

/// A session, or with none a person. No task is stored here, so that a purge of prompts leaves none behind.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Who {
    pub developer: String,
    pub session_id: Option<SessionId>,
    pub agent_id: Option<String>,
}

impl Who {
    pub fn of(author: &Author) -> Self {
        let Author { developer, session_id, agent_id, .. } = author.clone();
        Self { developer, session_id, agent_id }
    }

    pub fn author(&self, ts: i64) -> Author {
        Author {
            kind: if self.session_id.is_some() { AuthorKind::Agent } else { AuthorKind::Unknown },
            session_id: self.session_id.clone(),
            agent_id: self.agent_id.clone(),
            ..Author::unknown(self.developer.clone(), ts)
        }
    }
}

pub(super) fn write(file: &Path, header: &impl Serialize, bytes: &[u8]) -> Result<()> {
    let packed = lz4_flex::block::compress_prepend_size(bytes);
    write_whole(file, &[&serde_json::to_vec(header)?[..], b"\n", &packed].concat())
}

pub(super) fn write_whole(file: &Path, bytes: &[u8]) -> Result<()> {
    disk::write_whole(file, bytes).with_context(|| format!("cannot write the copy {}", file.display()))
}

pub(super) fn header<T: DeserializeOwned>(file: &Path) -> Option<T> {
    let mut line = Vec::new();
    BufReader::new(File::open(file).ok()?).read_until(b'\n', &mut line).ok()?;
    serde_json::from_slice(&line).ok()
}

pub(super) fn read<T: DeserializeOwned>(file: &Path) -> Option<(T, Vec<u8>)> {
    let all = fs::read(file).ok()?;
    let (header, packed) = all.split_at(all.iter().position(|&byte| byte == b'\n')? + 1);
    Some((serde_json::from_slice(header).ok()?, lz4_flex::block::decompress_size_prepended(packed).ok()?))
}
