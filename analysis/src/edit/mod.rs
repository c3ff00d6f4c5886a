//! What a tool is about to do to a file, in one form for every agent.

mod apply;
mod envelope;
mod hunks;
mod notebook;
mod numbered;
mod replace;
pub mod summary;
mod unified;

use std::path::PathBuf;

pub use apply::{Applied, ApplyError};
pub use envelope::parse_envelope;
pub use numbered::LineEdit;
pub use unified::parse_unified;
pub(crate) use unified::parse_unified_stripping;

/// One file's part in a tool call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileChange {
    /// As the tool gave it: absolute, or relative to the call's working directory.
    pub path: PathBuf,
    pub change: Change,
    /// Where the file ends up, when the call also moves it.
    pub move_to: Option<PathBuf>,
}

impl FileChange {
    pub fn new(path: impl Into<PathBuf>, change: Change) -> Self {
        Self { path: path.into(), change, move_to: None }
    }
}

/// The shape of an edit.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Change {
    /// Replacements applied one after another.
    Replace(Vec<Replacement>),
    /// The whole file becomes this text.
    Write(String),
    /// This text is added at the end.
    Append(String),
    /// Lines that are named by their numbers.
    Lines(LineEdit),
    /// One cell of a Jupyter notebook.
    Cell(CellEdit),
    /// Hunks from an `apply_patch` envelope or a unified diff.
    Patch(Vec<PatchHunk>),
    /// Several sections of one patch for the same file, applied one after another.
    Steps(Vec<Change>),
    Delete,
    /// The content stays as it is, as in a plain move.
    Keep,
    /// The file is written, and the result cannot be known beforehand.
    Opaque(Reach),
}

/// How much of a file a write with an unknown result can disturb.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reach {
    /// Only its end, as `>>` does.
    End,
    /// Any line, starting from the current content, as `sed -i` does.
    InPlace,
    /// All of it, without looking at the current content, as `>` does.
    Whole,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    /// Every occurrence, not only the first.
    pub all: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CellEdit {
    pub cell_id: Option<String>,
    pub mode: CellMode,
    /// `code` or `markdown`, when the call names one.
    pub cell_type: Option<String>,
    pub source: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CellMode {
    Replace,
    Insert,
    Delete,
}

/// A run of context, removed and added lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct PatchHunk {
    /// Lines to find, in order, before looking for `old` (an envelope's `@@` headers).
    pub anchors: Vec<String>,
    /// The zero-based line where `old` is expected (a unified diff's `@@` header).
    pub start: Option<usize>,
    /// The lines of the hunk in order, without their line ends.
    pub lines: Vec<PatchLine>,
    /// The hunk must match at the end of the file.
    pub at_end: bool,
    /// Whether the file ends in a newline afterwards, where a unified diff says so.
    pub final_newline: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PatchLine {
    Context(String),
    Removed(String),
    Added(String),
}

impl PatchLine {
    /// Reads a line that starts with its marker. An empty line is context whose space was trimmed away.
    fn parse(line: &str) -> Option<Self> {
        let kind = match line.as_bytes().first() {
            None | Some(b' ') => Self::Context,
            Some(b'-') => Self::Removed,
            Some(b'+') => Self::Added,
            Some(_) => return None,
        };
        Some(kind(line.get(1..).unwrap_or_default().to_owned()))
    }

    /// The text this line expects to find in the file.
    fn old(&self) -> Option<&str> {
        match self {
            Self::Context(text) | Self::Removed(text) => Some(text),
            Self::Added(_) => None,
        }
    }
}

/// Why a text is not a patch.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PatchError {
    #[error("the text holds no patch")]
    NotAPatch,
    #[error("the patch stops before its end")]
    Truncated,
    #[error("line {line} of the patch should be {expected}")]
    Malformed { line: usize, expected: &'static str },
}
