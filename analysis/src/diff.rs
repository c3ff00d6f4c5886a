//! Line diffs, and arithmetic on line ranges.

use std::hash::Hash;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, InternedInput};

use crate::effort::Effort;

/// Zero-based lines. An empty range is the gap before that line.
pub type Lines = Range<u32>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub before: Lines,
    pub after: Lines,
}

/// A quick diff for following lines from one version to the next. Where lines repeat it may not be the one that
/// git's merge picks, so a verdict comes from `merge::Rules`.
pub fn diff<T: Hash + Eq + Copy + Default>(before: &[T], after: &[T]) -> Vec<Hunk> {
    if before == after {
        return Vec::new();
    }
    diff_by(Algorithm::Histogram, before.iter().copied(), after.iter().copied())
}

pub(crate) fn diff_by<T: Hash + Eq + Default>(
    algorithm: Algorithm,
    before: impl Iterator<Item = T>,
    after: impl Iterator<Item = T>,
) -> Vec<Hunk> {
    Effort::Diff.note();
    let mut input = InternedInput::default();
    input.reserve(before.size_hint().0 as u32, after.size_hint().0 as u32);
    input.update_before(before);
    input.update_after(after);
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().map(|hunk| Hunk { before: hunk.before, after: hunk.after }).collect()
}

pub fn slice<'a, T>(items: &'a [T], lines: &Lines) -> &'a [T] {
    &items[lines.start as usize..lines.end as usize]
}

/// Overlapping or adjacent: near enough for git to call two changes a conflict.
pub fn touches(a: &Lines, b: &Lines) -> bool {
    a.start <= b.end && b.start <= a.end
}

/// Sharing a line, or a gap that is the other range or lies inside it.
pub fn overlaps(a: &Lines, b: &Lines) -> bool {
    (a.start < b.end && b.start < a.end) || a == b
}

/// Where `lines` of the old version lie in the new one. A range that ends inside a hunk grows to all of it.
pub fn forward(hunks: &[Hunk], lines: &Lines) -> Lines {
    project(hunks.iter().map(|hunk| (&hunk.before, &hunk.after)), lines)
}

/// Where `lines` of the new version lie in the old one.
pub fn backward(hunks: &[Hunk], lines: &Lines) -> Lines {
    project(hunks.iter().map(|hunk| (&hunk.after, &hunk.before)), lines)
}

fn project<'a>(hunks: impl Iterator<Item = (&'a Lines, &'a Lines)>, lines: &Lines) -> Lines {
    let (mut start, mut end) = (lines.start, lines.end);
    for (from, to) in hunks {
        if from.end <= lines.start {
            start = to.end + (lines.start - from.end);
        } else if from.start <= lines.start {
            start = to.start;
        }
        if from.start < lines.end {
            end = to.end + lines.end.saturating_sub(from.end);
        }
    }
    start..end.max(start)
}

/// Sorted, with touching ranges joined.
pub fn coalesce(ranges: impl IntoIterator<Item = Lines>) -> Vec<Lines> {
    let mut ranges: Vec<Lines> = ranges.into_iter().collect();
    ranges.sort_by_key(|range| (range.start, range.end));
    ranges.dedup_by(|next, kept| {
        let joins = next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    ranges
}

/// A stretch of the base that one side or both changed, in each version's numbering.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub base: Lines,
    pub ours: Lines,
    pub theirs: Lines,
    pub changed: Changed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Changed {
    Ours,
    Theirs,
    /// Both sides, to the same lines.
    Alike,
    /// Both sides, differently: a conflict.
    Both,
}

/// The regions of a three-way merge. Hunks that touch form one region, as they do in git.
pub fn regions<T: Hash + Eq + Copy + Default>(base: &[T], ours: &[T], theirs: &[T]) -> Vec<Region> {
    regions_from([&diff(base, ours), &diff(base, theirs)], ours, theirs)
}

/// The same, from each side's diff against the base.
pub fn regions_from<T: Eq>(hunks: [&[Hunk]; 2], ours: &[T], theirs: &[T]) -> Vec<Region> {
    let mut sides = hunks.map(|side| side.iter().peekable());
    let mut shift = [0_i64; 2];
    let mut regions = Vec::new();
    while let Some(start) = sides.iter_mut().filter_map(|side| Some(side.peek()?.before.start)).min() {
        let (mut end, mut changed, shift_before) = (start, [false; 2], shift);
        while let Some((side, hunk)) =
            (0..2).find_map(|side| Some((side, sides[side].next_if(|hunk| hunk.before.start <= end)?)))
        {
            end = end.max(hunk.before.end);
            shift[side] += hunk.after.len() as i64 - hunk.before.len() as i64;
            changed[side] = true;
        }
        let [our_lines, their_lines] = [0, 1].map(|side| {
            (i64::from(start) + shift_before[side]) as u32..(i64::from(end) + shift[side]) as u32
        });
        let changed = match changed {
            [_, false] => Changed::Ours,
            [false, _] => Changed::Theirs,
            _ if slice(ours, &our_lines) == slice(theirs, &their_lines) => Changed::Alike,
            _ => Changed::Both,
        };
        regions.push(Region { base: start..end, ours: our_lines, theirs: their_lines, changed });
    }
    regions
}

/// One-based and inclusive, as people count. A gap is named by the line after it, or the last line.
pub fn numbered(lines: &Lines, total: u32) -> [u32; 2] {
    let first = (lines.start + 1).min(total.max(1));
    [first, lines.end.max(first)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(base: &str, ours: &str, theirs: &str) -> Vec<Changed> {
        regions(base.as_bytes(), ours.as_bytes(), theirs.as_bytes())
            .iter()
            .map(|region| region.changed)
            .collect()
    }

    #[test]
    fn adjacent_changes_conflict_and_one_line_between_them_is_enough() {
        assert_eq!(changes("abcd", "Xbcd", "aYcd"), [Changed::Both]);
        assert_eq!(changes("abcd", "Xbcd", "abYd"), [Changed::Ours, Changed::Theirs]);
        assert_eq!(changes("abcd", "abXcd", "abYcd"), [Changed::Both]);
        assert_eq!(changes("abcd", "aXcd", "aXcd"), [Changed::Alike]);
    }

    #[test]
    fn regions_are_numbered_in_each_version() {
        let found = regions(b"abcdef", b"XYabcdef", b"abcZf");
        assert_eq!(found[1], Region { base: 3..5, ours: 5..7, theirs: 3..4, changed: Changed::Theirs });
    }

    #[test]
    fn ranges_follow_their_lines_through_a_diff() {
        let hunks = diff(b"abcdef", b"XYabZef");
        assert_eq!(forward(&hunks, &(0..1)), 2..3);
        assert_eq!(forward(&hunks, &(3..4)), 4..5);
        assert_eq!(forward(&hunks, &(4..6)), 5..7);
        assert_eq!(backward(&hunks, &(4..5)), 2..4);
        assert_eq!(backward(&hunks, &(0..2)), 0..0);
    }

    #[test]
    fn a_gap_is_named_by_a_line_that_exists() {
        assert_eq!(numbered(&(2..5), 9), [3, 5]);
        assert_eq!(numbered(&(2..2), 9), [3, 3]);
        assert_eq!(numbered(&(9..9), 9), [9, 9]);
        assert_eq!(numbered(&(0..0), 0), [1, 1]);
    }
}
