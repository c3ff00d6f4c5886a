//! Tests on plain text that say whether a file is worth parsing. They may say yes in vain.

use xxhash_rust::xxh3::xxh3_64;

use super::Family;
use super::migration::Migration;

/// The hash of something to look out for in a file that is about to be edited.
pub type Cue = u32;

fn is_in_word(byte: u8) -> bool {
    // Every byte of a file is tested before each edit, and a table is twice as quick.
    const TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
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

/// Sorted cues, with one bit for each that turns away nearly every other word without a search.
pub(super) struct Sieve<'a> {
    cues: &'a [Cue],
    bits: [u64; 1024],
}

impl<'a> Sieve<'a> {
    pub fn of(cues: &'a [Cue]) -> Self {
        let mut bits = [0; 1024];
        cues.iter().for_each(|cue| bits[(cue >> 6) as usize % 1024] |= 1 << (cue % 64));
        Self { cues, bits }
    }

    pub fn place(&self, cue: Cue) -> Option<usize> {
        (self.bits[(cue >> 6) as usize % 1024] & 1 << (cue % 64) != 0)
            .then(|| self.cues.binary_search(&cue).ok())?
    }
}

/// Those of the sorted `cues` that are words of `text`.
pub fn spelled(text: &[u8], cues: &[Cue]) -> Vec<Cue> {
    if cues.is_empty() {
        return Vec::new();
    }
    let (sieve, mut is_spelled) = (Sieve::of(cues), vec![false; cues.len()]);
    words(text).filter_map(|word| sieve.place(name_cue(word))).for_each(|at| is_spelled[at] = true);
    cues.iter().zip(is_spelled).filter(|(_, is)| *is).map(|(cue, _)| *cue).collect()
}

/// The words in a name such as `ViteDevServer` or `get_name`.
pub fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.split('_').flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let mut pairs = rest.char_indices().zip(rest.char_indices().skip(1));
            let hump = pairs.find(|((_, one), (_, next))| one.is_lowercase() && next.is_uppercase());
            let part;
            (part, rest) = rest.split_at(hump.map_or(rest.len(), |(_, (at, _))| at));
            (!part.is_empty()).then_some(part)
        })
    })
}
