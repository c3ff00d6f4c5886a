//! Ruling out that git would take one file for another that has moved.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};

use analysis::content::Content;
use gix::ObjectId;

use crate::{Repo, Result};

/// Git compares files by their lines, and cuts longer lines into pieces of this many bytes.
const PIECE: usize = 64;
/// Git tells pieces apart by a short hash, so in files with more of them it sees likeness that is not there.
const MAX_PIECES: usize = 8000;

/// What a file is made of. The default stands for a file that could be like any other.
#[derive(Debug, Default)]
pub struct Likeness {
    size: Option<usize>,
    /// How many bytes the file has of each piece.
    pieces: Option<HashMap<u64, usize>>,
}

impl Likeness {
    pub(super) fn of(data: &[u8]) -> Self {
        let mut pieces = HashMap::new();
        for line in data.split_inclusive(|byte| *byte == b'\n') {
            // Line ends count towards a piece's size and not towards what it is, so that CRLF is like LF.
            for piece in line.chunks(PIECE) {
                let mut hasher = DefaultHasher::new();
                hasher.write(piece.trim_ascii_end());
                *pieces.entry(hasher.finish()).or_default() += piece.len();
            }
        }
        Self { size: Some(data.len()), pieces: Some(pieces).filter(|pieces| pieces.len() <= MAX_PIECES) }
    }

    /// Git pairs files that share half of the larger one. This says yes from a quarter on, to be safe.
    pub fn may_pair_with(&self, other: &Self) -> bool {
        let Some((ours, theirs)) = self.size.zip(other.size) else { return true };
        let needed = ours.max(theirs) / 4;
        let shares_enough = |(one, other): (&HashMap<u64, usize>, &HashMap<u64, usize>)| {
            let shared = one.iter().filter_map(|(piece, bytes)| Some(other.get(piece)?.min(bytes)));
            shared.sum::<usize>() >= needed
        };
        ours.min(theirs) >= needed
            && self.pieces.as_ref().zip(other.pieces.as_ref()).is_none_or(shares_enough)
    }
}

impl Repo {
    pub fn likeness(&self, blob: ObjectId) -> Result<Likeness> {
        Ok(match self.past_blob(Some(blob))? {
            Content::Text(data) => Likeness::of(&data),
            _ => Likeness::default(),
        })
    }
}
