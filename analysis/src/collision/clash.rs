//! How two changes to one file conflict, as far as that decides what to do about it.

use xxhash_rust::xxh3::xxh3_64;

use crate::collision::placement::Placement;
use crate::diff::{self, Hunk, Lines, Region};

/// From the easiest to settle to the hardest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// Both sides only add lines, at one place.
    BothAdd,
    /// They share no line, and git wants an untouched one between them.
    Touching,
    SameLines,
}

/// All but `spots` and `our_change` are about the conflicts that the pending edit has a part in, or about all if it has none.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Clash {
    /// `None` where lines do not decide, as for a deleted or a binary file.
    pub kind: Option<Kind>,
    /// In our present numbering.
    pub at: Vec<Lines>,
    /// Equal for teammates who have made the same change there.
    pub their_change: Option<u64>,
    /// Stands for what the pending edit makes of those lines.
    pub attempt: Option<u64>,
    /// Stands for our lines in all the conflicts.
    pub our_change: Option<u64>,
    /// Our side has no file.
    pub we_delete: bool,
    /// For each hunk of theirs that conflicts, names for its place that do not depend on line numbers.
    pub spots: Vec<Vec<u32>>,
    /// Where the lines that the pending edit adds would merge.
    pub way_out: Option<Placement>,
    /// The two sides make largely the same change to the file.
    pub is_duplicate: bool,
    /// The asker has been told of this conflict, and is trying again.
    pub is_repeat: bool,
}

/// The hunks of one side that make up a region of the base.
pub(super) fn within<'a>(hunks: &'a [Hunk], region: &'a Region) -> impl Iterator<Item = &'a Hunk> + Clone {
    hunks.iter().filter(|hunk| diff::touches(&hunk.before, &region.base))
}

pub(super) fn kind(region: &Region, ours: &[Hunk], theirs: &[Hunk]) -> Kind {
    let shares_a_line = |our: &Hunk| {
        within(theirs, region)
            .any(|their| our.before.start.max(their.before.start) < our.before.end.min(their.before.end))
    };
    match region.base.is_empty() {
        true => Kind::BothAdd,
        false if within(ours, region).any(shares_a_line) => Kind::SameLines,
        false => Kind::Touching,
    }
}

/// Stands for these stretches of lines, in their order.
pub(super) fn digest<'a>(parts: impl Iterator<Item = &'a [u64]>) -> u64 {
    let bytes = parts.flat_map(|lines| lines.iter().chain(&[0])).flat_map(|line| line.to_le_bytes());
    xxh3_64(&bytes.collect::<Vec<_>>())
}
