//! Tests on plain text that say whether a file is worth parsing. They may say yes in vain.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use super::migration::Migration;
use super::{Change, Family, How, Work};
use crate::content::Content;
use crate::diff::{self, Lines};

/// The hash of something to look out for in a file that is about to be edited.
pub type Cue = u32;

/// Words that begin declarations without naming them.
const KEYWORDS: &str = "export declare abstract async function class interface type enum const let var \
    namespace module exports def pub crate fn struct trait impl static unsafe func import from use";
/// How many words of a declaration's first line may be its name, allowing for a Go receiver.
const NAMING_WORDS: usize = 3;

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$' || !byte.is_ascii()
}

pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}

pub fn has_word(text: &[u8], word: &str) -> bool {
    let is_edge = |at: Option<usize>| !at.and_then(|at| text.get(at)).is_some_and(|&byte| is_in_word(byte));
    memchr::memmem::find_iter(text, word)
        .any(|at| is_edge(at.checked_sub(1)) && is_edge(Some(at + word.len())))
}

/// Whether `word` stands after `.` or `::`, or is a key in a Go literal, and not merely in prose or as a variable.
/// `path` is that of any file in the language.
pub fn has_member(path: &str, text: &[u8], word: &str) -> bool {
    let has_keys = Family::of(path) == Some(Family::Go);
    memchr::memmem::find_iter(text, word).any(|at| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_key =
            has_keys && after.starts_with(b":") && !before.last().is_some_and(|&byte| is_in_word(byte));
        is_key
            || (before.ends_with(b".") || before.ends_with(b"::"))
                && !after.first().is_some_and(|&byte| is_in_word(byte))
    })
}

/// For a file that spells this name.
pub fn name_cue(name: impl AsRef<[u8]>) -> Cue {
    xxh3_64(name.as_ref()) as Cue
}

/// For the file at this path, one of whose exports somebody has begun to use.
pub fn file_cue(path: &str) -> Cue {
    name_cue(format!("file {path}"))
}

/// For a name that somebody has added, which may be where they moved it to.
pub fn addition_cue(name: &str) -> Cue {
    name_cue(format!("added {name}"))
}

/// For a name that the barrel at this path now comes by in a new way.
pub fn kept_cue(path: &str, name: &str) -> Cue {
    name_cue(format!("kept {name} {path}"))
}

pub fn migration_cue(migration: &Migration<'_>) -> Cue {
    name_cue(format!("migration {}", migration.slot()))
}

/// A word that an import of this file or module spells, since its default export goes by any name.
pub fn module_word(path: &str) -> &str {
    let mut stems = path.rsplit('/').map(|part| part.split('.').next().unwrap_or(part));
    let stem = stems.find(|stem| !["", "index", "src"].contains(stem)).unwrap_or("index");
    stem.split(|c: char| c.is_ascii() && !is_in_word(c as u8)).max_by_key(|word| word.len()).unwrap_or(stem)
}

/// Those of the sorted `cues` that are words of `text`.
pub fn spelled(text: &[u8], cues: &[Cue]) -> Vec<Cue> {
    // One bit for each cue turns away nearly every word without a search.
    let mut bits = [0u64; 256];
    let bit = |cue: Cue| ((cue >> 6) as usize % 256, 1 << (cue % 64));
    cues.iter().map(|&cue| bit(cue)).for_each(|(at, mask)| bits[at] |= mask);
    let is_cue = |cue: &Cue| bits[bit(*cue).0] & bit(*cue).1 != 0 && cues.binary_search(cue).is_ok();
    let mut found: Vec<Cue> = words(text).map(name_cue).filter(is_cue).collect();
    found.sort_unstable();
    found.dedup();
    found
}

/// Roughly what a change is about, going by indentation.
#[derive(Default)]
pub struct Sketch {
    /// What may name the top-level declarations that it touches.
    subjects: HashSet<Cue>,
    /// Every word that it writes.
    written: HashSet<Cue>,
    /// It changes the first line of some declaration, and so more than a body.
    pub changes_heading: bool,
}

impl Sketch {
    pub fn of(before: &Content, after: &Content) -> Self {
        let (old, new): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
        let mut sketch = Self::default();
        for hunk in diff::diff(before.version().lines(), after.version().lines()) {
            sketch.add_subjects(&old, &hunk.before);
            sketch.add_subjects(&new, &hunk.after);
            let written = diff::slice(&new, &hunk.after);
            sketch.written.extend(written.iter().flat_map(|line| words(line)).map(name_cue));
        }
        sketch
    }

    /// For work on another machine, of which only names are known.
    pub fn of_work(work: &Work) -> Self {
        let written = work.uses.iter().map(|used| name_cue(&used.name)).collect();
        Self { written, ..Self::default() }.with(&work.changes)
    }

    /// Adds changes that the text does not show.
    pub fn with(mut self, changes: &[Change]) -> Self {
        let names = changes.iter().flat_map(|change| [change.name.as_str(), change.new_name()]);
        self.subjects.extend(names.flat_map(|name| name.split('.')).map(name_cue));
        self.changes_heading |= changes.iter().any(|change| change.how != How::Body);
        self
    }

    fn add_subjects(&mut self, lines: &[&[u8]], changed: &Lines) {
        let is_heading = |line: &&&[u8]| line.first().is_some_and(|&byte| is_in_word(byte));
        let (start, end) = (changed.start as usize, changed.end as usize);
        let around = lines[..end.min(start + 1)].iter().rev().find(is_heading);
        self.changes_heading |= lines[start..end].iter().any(|line| is_heading(&line));
        for heading in lines[start..end].iter().filter(is_heading).chain(around) {
            let is_keyword =
                |word: &&[u8]| KEYWORDS.split_whitespace().any(|known| known.as_bytes() == *word);
            let names = words(heading).filter(|word| !is_keyword(word)).take(NAMING_WORDS);
            self.subjects.extend(names.chain([*heading]).map(name_cue));
        }
    }

    /// Whether either change touches a declaration that the other touches or spells.
    pub fn may_meet(&self, other: &Self) -> bool {
        !(self.subjects.is_disjoint(&other.subjects)
            && self.subjects.is_disjoint(&other.written)
            && self.written.is_disjoint(&other.subjects))
    }
}
