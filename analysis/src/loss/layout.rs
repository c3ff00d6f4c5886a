//! Work that changes only how lines are laid out. Fingerprints see through it, but in Python or YAML an indent is
//! the whole of a fix.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::Transition;
use crate::blame::{Marks, Piece};
use crate::diff::{self, Lines};
use crate::fingerprint::Fingerprint;

/// Is among the marks of an edit that changed only layout, so that no other file has to be read for them.
const OF_LAYOUT: u32 = 0x1656_67B1;

/// The lines of `now` whose bytes `base` does not have there, each with a hash of them. There are none unless both
/// fingerprints were made from text that is at hand.
fn retyped(base: &Fingerprint, now: &Fingerprint) -> Vec<(u32, u32)> {
    let hashes = |print: &Fingerprint| -> Option<Vec<u32>> {
        Some(print.text()?.lines().map(|line| xxh3_64(line.trim_ascii_end()) as u32).collect())
    };
    let Some((before, after)) = hashes(base).zip(hashes(now)) else { return Vec::new() };
    let lines = diff::diff(&before, &after).into_iter().flat_map(|hunk| hunk.after);
    let visible = lines.filter(|&line| !now.lines[line as usize].is_blank());
    visible.map(|line| (line, after[line as usize])).collect()
}

/// Those of them that say what they said before.
fn relaid(base: &Fingerprint, now: &Fingerprint) -> Vec<(u32, u32)> {
    let mut lines = retyped(base, now);
    if !lines.is_empty() {
        let written: HashSet<u32> = base.changes(now).into_iter().flat_map(|hunk| hunk.after).collect();
        lines.retain(|(line, _)| !written.contains(line));
    }
    lines
}

/// The marks of an edit that wrote no line, and left the file as `now`.
pub fn marks(committed: &Fingerprint, now: &Fingerprint) -> Marks {
    let mut keys: Vec<u32> = relaid(committed, now).into_iter().map(|(_, key)| key).collect();
    keys.extend((!keys.is_empty()).then_some(OF_LAYOUT));
    Marks::of_keys(keys)
}

pub fn is_marked(marks: &Marks) -> bool {
    marks.has(OF_LAYOUT)
}

/// The lines that `candidates`, which come newest first, have only laid out. Each edit marks all such lines that
/// it finds in the file, so a line belongs to the oldest that has it.
pub fn pieces(base: &Fingerprint, now: &Fingerprint, candidates: &[&Marks]) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for (line, key) in relaid(base, now) {
        let Some(at) = candidates.iter().rposition(|marks| is_marked(marks) && marks.has(key)) else {
            continue;
        };
        match pieces.last_mut() {
            Some(last) if last.author == Some(at) && last.lines.end == line => last.lines.end += 1,
            _ => pieces.push(Piece { author: Some(at), lines: line..line + 1, spots: Vec::new() }),
        }
    }
    pieces
}

/// Names the layout that these `lines` of `was` were given, for [`is_in`].
pub fn keys(base: &Fingerprint, was: &Fingerprint, lines: &[Lines]) -> Vec<u32> {
    let meant: HashSet<u32> = lines.iter().cloned().flatten().collect();
    relaid(base, was).into_iter().filter(|(line, _)| meant.contains(line)).map(|(_, key)| key).collect()
}

pub fn is_in(keys: &[u32], base: &Fingerprint, now: &Fingerprint) -> bool {
    keys.is_empty() || present(base, now).is_superset(&keys.iter().copied().collect())
}

/// The lines of `was` whose new layout `now` lacks.
pub(super) fn undone(Transition { base, was, now }: &Transition<'_>) -> HashSet<u32> {
    let present = present(base, now);
    relaid(base, was).into_iter().filter(|(_, key)| !present.contains(key)).map(|(line, _)| line).collect()
}

fn present(base: &Fingerprint, now: &Fingerprint) -> HashSet<u32> {
    retyped(base, now).into_iter().map(|(_, key)| key).collect()
}
