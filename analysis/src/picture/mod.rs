//! The whole picture of a repository: every side, the pairs of them that need attention, and an order to merge them in.

mod markdown;
pub mod naming;
pub mod order;
pub(crate) mod report;
#[cfg(test)]
mod tests;
mod text;

use serde::{Deserialize, Serialize};

pub use markdown::{code, markdown};
pub use report::Options;
pub use text::{Tone, text};

use crate::collision::{Author, Place, Verdict};
use crate::generated::Generated;
use crate::record::CheckoutId;

/// One piece of unmerged work as a whole, or trunk.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Side {
    /// No other side has it. See [`naming`].
    pub name: String,
    /// As git lists it, so with its remote if it is a fetched one.
    pub branch: Option<String>,
    /// Never `Here`: the asker's own checkout is one like any other.
    pub place: Place,
    pub checkout: Option<CheckoutId>,
    /// It is the work of the checkout that was asked in.
    pub is_ours: bool,
    pub author: Author,
    pub is_active: bool,
    pub files: usize,
    pub commits: usize,
    pub has_uncommitted: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// They rewrite the same lines or ones that touch, or the file has no lines to tell by.
    SameLines,
    /// Both only add at one place, or add a file at one path.
    BothAdd,
    Delete,
    Move,
    /// The text merges, and a name that one side changes or adds does not fit the other's work.
    Symbol,
}

/// What is wrong between two sides in one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Meeting {
    /// As the pair's first side has it. For a broken name, the file that uses it.
    pub path: String,
    /// Where the second side has it, if that differs. For a broken name, the file that declares it.
    pub other_path: Option<String>,
    pub verdict: Verdict,
    pub kind: Kind,
    /// One-based and inclusive, in the first side's version. For a broken name, in that of the side that uses it.
    pub lines: Vec<[u32; 2]>,
    pub declarations: Vec<String>,
    /// For a broken name: what each side did, in a sentence.
    pub cause: Option<String>,
    pub generated: Option<Generated>,
}

/// Two sides that need attention, by their places in [`Picture::sides`]. Trunk is always the second.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pair {
    pub sides: [usize; 2],
    pub files: Vec<Meeting>,
    /// They make largely the same change.
    pub duplicate: bool,
    /// For a duplicate, some more files that both change, which merge.
    pub alike: Vec<Meeting>,
    /// The picture was so large that their other common files were passed over.
    pub is_cut: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Picture {
    pub sides: Vec<Side>,
    /// Any pair that is not here merges cleanly.
    pub pairs: Vec<Pair>,
}

impl Side {
    pub fn is_trunk(&self) -> bool {
        self.place == Place::Trunk
    }

    /// As protocol 1 words a session's presence, and `resting` for work that nobody is at.
    pub fn presence(&self) -> &'static str {
        match self.author.presence {
            _ if !self.is_active => "resting",
            Some(crate::presence::Presence::Idle) => "idle",
            _ => "active",
        }
    }
}

impl Meeting {
    pub fn new(path: &str, verdict: Verdict, kind: Kind) -> Self {
        let (other_path, lines, declarations, cause, generated) = Default::default();
        Self { path: path.to_owned(), other_path, verdict, kind, lines, declarations, cause, generated }
    }
}

impl Pair {
    pub fn conflicts(&self) -> impl Iterator<Item = &Meeting> {
        self.files.iter().filter(|file| file.verdict == Verdict::Conflict)
    }

    pub fn is_conflict(&self) -> bool {
        self.conflicts().next().is_some()
    }

    /// The side that is not `side`, if that is one of the two.
    pub fn other(&self, side: usize) -> Option<usize> {
        match self.sides {
            [a, b] if a == side => Some(b),
            [a, b] => (b == side).then_some(a),
        }
    }
}
