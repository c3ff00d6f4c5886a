//! Whether two sides make largely the same change. `docs/internals/duplicates.md` has the method and figures.

mod change;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use change::{FileChange, readable};

use self::change::Terms;
use crate::content::Content;
use crate::generated::is_lock_file;
use crate::text::among;

/// The share of their terms that two changes must have in common.
const ALIKE: f32 = 0.6;
/// With fewer terms in common, two changes are alike only if they are in one place too.
const SLIGHT: usize = 12;

/// Every piece of work adds to a changelog and has its lock files rewritten, so those say nothing.
pub fn is_telling(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, ending) = name.split_once('.').unwrap_or((name, ""));
    let is_log = among("changelog changes history news releases release-notes release_notes", stem)
        && (ending.is_empty() || among("md rst txt adoc", ending));
    let is_entry = folders.split('/').any(|it| among(".changeset .changes changelog.d newsfragments", it));
    !(is_log || is_entry || is_lock_file(&path))
}

/// `paths` are the files that each side changes. `change` gives what the first or the second side does to one of its
/// own, and is asked about those that the other lacks only while the answer may still be yes.
pub fn is_same<E>(
    paths: [&BTreeSet<&str>; 2],
    mut change: impl FnMut(usize, &str) -> Result<Rc<FileChange>, E>,
) -> Result<bool, E> {
    let mut tallies = Tallies::default();
    for path in paths[0].intersection(paths[1]).filter(|path| is_telling(path)) {
        tallies.add(&*change(0, path)?, &*change(1, path)?);
    }
    let nothing = FileChange::default();
    for path in paths[0].symmetric_difference(paths[1]).filter(|path| is_telling(path)) {
        if !tallies.are_alike(ALIKE) {
            return Ok(false);
        }
        match paths[0].contains(path) {
            true => tallies.add(&*change(0, path)?, &nothing),
            false => tallies.add(&nothing, &*change(1, path)?),
        }
    }
    Ok(tallies.are_alike(ALIKE))
}

/// The same for one file, given each side's version before and after.
pub fn is_same_in(path: &str, sides: [[&Content; 2]; 2]) -> bool {
    let are_alike = |[ours, theirs]: &[FileChange; 2], least| {
        let mut tallies = Tallies::default();
        tallies.add(ours, theirs);
        tallies.are_alike(least)
    };
    // A hook asks this, so the rest of the file is read only if the changed lines have a fair part in common.
    is_telling(path)
        && are_alike(&sides.map(|[before, after]| FileChange::of_hunks(path, before, after)), ALIKE / 2.0)
        && are_alike(&sides.map(|[before, after]| FileChange::of(path, before, after)), ALIKE)
}

/// Two fixes of one fault come with different tests and comments, so it is enough that the code is alike.
#[derive(Default)]
struct Tallies {
    code: Tally,
    all: Tally,
    share_a_place: bool,
}

#[derive(Default)]
struct Tally {
    written: Overlap,
    removed: Overlap,
}

#[derive(Default, Clone, Copy)]
struct Overlap {
    common: usize,
    each: [usize; 2],
}

impl Tallies {
    fn add(&mut self, ours: &FileChange, theirs: &FileChange) {
        self.code.add(&ours.code, &theirs.code);
        self.all.add(&ours.code, &theirs.code);
        self.all.add(&ours.rest, &theirs.rest);
        self.share_a_place |= common(&ours.places, &theirs.places) > 0;
    }

    fn are_alike(&self, least: f32) -> bool {
        [&self.code, &self.all].iter().any(|Tally { written, removed }| {
            let both = Overlap {
                common: written.common + removed.common,
                each: [0, 1].map(|side| written.each[side] + removed.each[side]),
            };
            // To replace the same lines with different ones is a conflict, and no more.
            let only_remove = written.each.contains(&0) && written.total() * 10 <= removed.common;
            both.share() >= least
                && (only_remove || written.share() >= least)
                && (self.share_a_place || both.common >= SLIGHT)
        })
    }
}

impl Tally {
    fn add(&mut self, ours: &Terms, theirs: &Terms) {
        self.written.add(&ours.written, &theirs.written);
        self.removed.add(&ours.removed, &theirs.removed);
    }
}

impl Overlap {
    fn add(&mut self, ours: &[u64], theirs: &[u64]) {
        self.common += common(ours, theirs);
        self.each = [self.each[0] + ours.len(), self.each[1] + theirs.len()];
    }

    fn total(self) -> usize {
        self.each[0] + self.each[1]
    }

    fn share(self) -> f32 {
        (2 * self.common) as f32 / self.total().max(1) as f32
    }
}

/// Both are sorted.
fn common(one: &[u64], other: &[u64]) -> usize {
    let (few, many) = if one.len() < other.len() { (one, other) } else { (other, one) };
    few.iter().filter(|term| many.binary_search(term).is_ok()).count()
}
