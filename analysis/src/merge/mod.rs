//! Git's merge of one file. Where lines repeat there are many right diffs, and only git's own choice among them
//! gives git's verdict, so every tie here is broken as git breaks it.

mod entry;
mod histogram;
mod myers;
mod patience;
mod slide;
mod text;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Range;

pub use entry::{Entry, Mode, modes_conflict, moved_folder};
pub use text::common_base;

use crate::diff::{self, Changed, Hunk, Region};

/// The values of `diff.algorithm`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Algorithm {
    #[default]
    Histogram,
    Myers,
    Minimal,
    Patience,
}

/// What a path's `merge` attribute has git do when both sides changed it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Driver {
    #[default]
    Text,
    /// Any two changes conflict.
    Binary,
    /// No two changes conflict: both are kept.
    Union,
    /// A program decides.
    Program,
}

/// How one git, as it is configured, merges one path.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Rules {
    pub driver: Driver,
    pub algorithm: Algorithm,
    /// A histogram hunk that has slid is searched again for common lines.
    pub rediffs: bool,
    /// Conflicts show the base, as in `diff3`. Git then does not notice that different hunks gave the same lines.
    pub shows_base: bool,
}

impl Rules {
    pub fn diff(&self, before: &[u64], after: &[u64]) -> Vec<Hunk> {
        crate::effort::Effort::Diff.note();
        if before == after {
            return Vec::new();
        }
        let mut numbers = Table::with_capacity_and_hasher(before.len(), Default::default());
        let [mut old, mut new] = [before, after].map(|lines| {
            let number = |line: &u64| {
                let next = numbers.len() as u32;
                *numbers.entry(*line).or_insert(next)
            };
            Side { changed: vec![false; lines.len()], lines: lines.iter().map(number).collect() }
        });
        let whole = [0..before.len(), 0..after.len()];
        match self.algorithm {
            Algorithm::Histogram => histogram::mark(&mut old, &mut new, numbers.len()),
            Algorithm::Patience => patience::mark(&mut old, &mut new),
            Algorithm::Myers => myers::mark(&mut old, &mut new, whole, false),
            Algorithm::Minimal => myers::mark(&mut old, &mut new, whole, true),
        }
        let rediffs = self.rediffs && self.algorithm == Algorithm::Histogram;
        slide::settle(&mut old, &mut new, rediffs);
        slide::settle(&mut new, &mut old, rediffs);
        hunks(&old, &new)
    }

    pub fn regions(&self, base: &[u64], ours: &[u64], theirs: &[u64]) -> Vec<Region> {
        self.regions_from([&self.diff(base, ours), &self.diff(base, theirs)], ours, theirs)
    }

    /// The same, from each side's diff against the base.
    pub fn regions_from(&self, hunks: [&[Hunk]; 2], ours: &[u64], theirs: &[u64]) -> Vec<Region> {
        let mut regions = diff::regions_from(hunks, ours, theirs);
        for region in regions.iter_mut().filter(|it| self.shows_base && it.changed == Changed::Alike) {
            if !hunks.iter().all(|side| side.iter().any(|hunk| hunk.before == region.base)) {
                region.changed = Changed::Both;
            }
        }
        regions
    }
}

/// One version in a diff. Equal lines have equal numbers, counted from zero.
struct Side {
    lines: Vec<u32>,
    changed: Vec<bool>,
}

/// A stretch of the old version, and one of the new.
type Area = [Range<usize>; 2];

impl Side {
    /// Where the run of changed lines that starts at `at` ends.
    fn run_end(&self, at: usize) -> usize {
        at + self.changed[at..].iter().take_while(|changed| **changed).count()
    }

    /// Where the run of changed lines that ends before `at` starts.
    fn run_start(&self, at: usize) -> usize {
        at - self.changed[..at].iter().rev().take_while(|changed| **changed).count()
    }
}

fn replace_all(old: &mut Side, new: &mut Side, [gone, come]: Area) {
    old.changed[gone].fill(true);
    new.changed[come].fill(true);
}

/// How many items two sequences start with alike.
fn shared<'a>(one: impl IntoIterator<Item = &'a u32>, other: impl IntoIterator<Item = &'a u32>) -> usize {
    one.into_iter().zip(other).take_while(|(one, other)| one == other).count()
}

fn hunks(old: &Side, new: &Side) -> Vec<Hunk> {
    let (mut hunks, mut x, mut y) = (Vec::new(), 0, 0);
    while x <= old.lines.len() {
        let (x_end, y_end) = (old.run_end(x), new.run_end(y));
        if (x_end, y_end) != (x, y) {
            hunks.push(Hunk { before: x as u32..x_end as u32, after: y as u32..y_end as u32 });
        }
        (x, y) = (x_end + 1, y_end + 1);
    }
    hunks
}

/// The keys are hashes or small numbers already, so one multiplication spreads them well enough.
type Table<V> = HashMap<u64, V, BuildHasherDefault<Spread>>;

#[derive(Default)]
struct Spread(u64);

impl Hasher for Spread {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.write_u64(u64::from(*byte)));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
