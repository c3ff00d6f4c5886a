//! Which recorded edit wrote which of a file's present lines.
//!
//! An edit leaves [`Marks`]: hashes of the lines it wrote, alone and paired with their neighbours. Marks hold
//! no positions, so they survive other edits, stashes and rebases, and undone work loses its author by itself.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::diff::{Hunk, Lines, overlaps};
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Marks(Vec<u32>);

/// Keeps the marks of deleted lines apart from those of written ones.
const DELETED: u32 = 0x5BD1_E995;

/// Keeps the marks of what a line says apart from those of how it is written.
const GIST: u32 = 0x27D4_EB2F;

type Keys = [u32; 4];

/// A line alone, with the line before, with the line after, and in whichever format.
fn keys(file: &Fingerprint, line: u32) -> Keys {
    let hash = |at: Option<u32>| at.and_then(|at| file.lines.get(at as usize)).map_or(1, |ink| ink.hash);
    let pair =
        |first: u32, second: u32| (first.rotate_left(13) ^ 0x85EB_CA6B).wrapping_mul(0xC2B2_AE35) ^ second;
    let own = hash(Some(line));
    let gist =
        file.gists().get(line as usize).filter(|gist| gist.is_telling()).map_or(own, |gist| gist.hash ^ GIST);
    [own, pair(hash(line.checked_sub(1)), own), pair(own, hash(Some(line + 1))), gist]
}

fn visible(file: &Fingerprint, lines: Lines) -> impl Iterator<Item = u32> {
    lines.filter(|&line| !file.lines[line as usize].is_blank())
}

/// The keys of what a hunk wrote, each with the lines it stands for; for a pure deletion, of what it removed.
fn subjects(before: &Fingerprint, after: &Fingerprint, hunk: &Hunk) -> Vec<(Keys, Lines)> {
    let written: Vec<_> =
        visible(after, hunk.after.clone()).map(|line| (keys(after, line), line..line + 1)).collect();
    if !written.is_empty() {
        return written;
    }
    let gap = hunk.after.start..hunk.after.start;
    let removed = visible(before, hunk.before.clone());
    removed.map(|line| (keys(before, line).map(|key| key ^ DELETED), gap.clone())).collect()
}

impl Marks {
    /// The marks of a change from `before` to `after`.
    pub fn of(before: &Fingerprint, after: &Fingerprint) -> Self {
        Self::within(before, after, |_| true)
    }

    /// The marks of those lines of the change that `keep` accepts.
    pub fn within(before: &Fingerprint, after: &Fingerprint, keep: impl Fn(&Lines) -> bool) -> Self {
        let hunks = before.changes(after);
        let subjects = hunks.iter().flat_map(|hunk| subjects(before, after, hunk));
        Self::of_keys(subjects.filter(|(_, lines)| keep(lines)).flat_map(|(keys, _)| keys).collect())
    }

    pub(crate) fn of_keys(mut keys: Vec<u32>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    pub fn without(mut self, others: &[Self]) -> Self {
        self.0.retain(|key| !others.iter().any(|other| other.has(*key)));
        self
    }

    pub(crate) fn has(&self, key: u32) -> bool {
        self.0.binary_search(&key).is_ok()
    }

    /// How well these marks fit a line: 0 for not at all, and more for each neighbour that fits as well.
    fn fit(&self, keys: Keys) -> usize {
        let neighbours = || keys[1..3].iter().filter(|key| self.has(**key)).count();
        if self.has(keys[0]) { 2 + neighbours() } else { self.has(keys[3]).into() }
    }

    /// Whether every line that `other` wrote is among these, between the same neighbours.
    pub fn includes(&self, other: &Self) -> bool {
        !other.0.is_empty() && other.0.iter().all(|key| self.has(*key))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|key| key.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(bytes.as_chunks().0.iter().map(|key| u32::from_le_bytes(*key)).collect())
    }
}

/// A run of lines by one author.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// An index into the candidates, or `None` when no edit accounts for the lines.
    pub author: Option<usize>,
    /// In the later version's numbering. Empty for a deletion.
    pub lines: Lines,
    /// Names the place whatever happens to the line numbers: equal spots are the same lines of `before`.
    pub spots: Vec<u32>,
}

/// Splits the change from `before` to `after` among `candidates`, which come newest first.
pub fn blame(before: &Fingerprint, after: &Fingerprint, candidates: &[&Marks]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for hunk in before.changes(after) {
        let first = pieces.len();
        for (keys, lines) in subjects(before, after, &hunk) {
            let last = pieces[first..].last_mut();
            let previous = last.as_ref().and_then(|piece| piece.author);
            // A common line, such as a closing brace, stays with the line above it when nothing else decides.
            let fits = candidates.iter().map(|marks| marks.fit(keys)).enumerate().filter(|(_, fit)| *fit > 0);
            let best = fits.max_by_key(|&(at, fit)| (fit, Some(at) == previous, Reverse(at)));
            let author = best.map(|(at, _)| at);
            match last {
                Some(piece) if piece.author == author => piece.lines.end = lines.end,
                _ => pieces.push(Piece { author, lines, spots: spots(before, &hunk.before) }),
            }
        }
    }
    pieces
}

/// The marks of those `candidates` whose lines the `hunks` reformatted, grown to fit the lines of `after`.
/// `pieces` give the authors of the file as it was before.
pub fn rewrapped(
    after: &Fingerprint,
    hunks: &[Hunk],
    pieces: &[Piece],
    candidates: &[&Marks],
) -> BTreeMap<usize, Marks> {
    let mut grown: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
    for hunk in hunks {
        let is_touched = |piece: &&Piece| !piece.lines.is_empty() && overlaps(&piece.lines, &hunk.before);
        for at in pieces.iter().filter(is_touched).filter_map(|piece| piece.author) {
            let known = grown.entry(at).or_insert_with(|| candidates[at].0.clone());
            known.extend(visible(after, hunk.after.clone()).flat_map(|line| keys(after, line)));
        }
    }
    grown.into_iter().map(|(at, keys)| (at, Marks::of_keys(keys))).collect()
}

/// The lines on both sides of a gap name it. At most a few name a longer range.
fn spots(file: &Fingerprint, lines: &Lines) -> Vec<u32> {
    let named = if lines.is_empty() { lines.start..lines.start + 1 } else { lines.clone() };
    named.take(64).map(|line| keys(file, line)[1]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fingerprint::tests::print;

    /// Each step is one edit; the answer gives each piece's step (from 1) and lines.
    fn check(steps: &[&str], now: &str, expected: &[(Option<usize>, Lines)]) {
        let marks: Vec<Marks> =
            steps.windows(2).rev().map(|pair| Marks::of(&print(pair[0]), &print(pair[1]))).collect();
        let pieces = blame(&print(steps[0]), &print(now), &marks.iter().collect::<Vec<_>>());
        let found: Vec<_> =
            pieces.into_iter().map(|piece| (piece.author.map(|at| marks.len() - at), piece.lines)).collect();
        assert_eq!(found, expected);
    }

    #[test]
    fn lines_keep_their_author_when_others_move_them() {
        check(&["a b c", "a b X c", "Y Z a b X c"], "Y Z a b X c", &[(Some(2), 0..2), (Some(1), 4..5)]);
    }

    #[test]
    fn overwritten_and_undone_work_has_no_author() {
        check(&["a b c", "a X c", "a Y c"], "a Y c", &[(Some(2), 1..2)]);
        check(&["a b c", "a X c"], "a b c", &[]);
    }

    #[test]
    fn common_lines_go_by_their_neighbours() {
        let last = "f{ } a b c g{ }";
        check(&["a b c", "f{ } a b c", last], last, &[(Some(1), 0..2), (Some(2), 5..7)]);
    }

    #[test]
    fn a_deletion_has_an_author() {
        check(&["a b c d e", "a c d e", "a c d X"], "a c d X", &[(Some(1), 1..1), (Some(2), 3..4)]);
    }

    #[test]
    fn unrecorded_lines_are_nobodys() {
        check(&["a b c", "a X c"], "a X N c", &[(Some(1), 1..2), (None, 2..3)]);
    }
}
