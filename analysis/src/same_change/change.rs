//! A change to one file as sets of terms. A term is a word or an operator, or two that follow each other.

use std::collections::HashMap;

use xxhash_rust::xxh3::xxh3_64;

use crate::content::{Content, Version};
use crate::diff;
use crate::text::among;

/// Any two functions have these in common.
const FILLERS: [&str; 36] = [
    "export", "import", "from", "function", "func", "fn", "def", "const", "let", "var", "pub", "public",
    "private", "static", "return", "if", "else", "for", "in", "new", "this", "self", "string", "str",
    "number", "int", "void", "async", "await", "the", "a", "to", "of", "is", "=", "=>",
];
const FILLER_HASHES: [u64; FILLERS.len()] = {
    let (mut hashes, mut at) = ([0; FILLERS.len()], 0);
    while at < hashes.len() {
        hashes[at] = hash(FILLERS[at].as_bytes());
        at += 1;
    }
    hashes
};

/// Sorted, each once.
#[derive(Debug, Default)]
pub(super) struct Terms {
    pub written: Vec<u64>,
    pub removed: Vec<u64>,
}

#[derive(Debug, Default)]
pub struct FileChange {
    pub(super) code: Terms,
    /// Of comments and tests.
    pub(super) rest: Terms,
    /// Stands for the lines that it replaces, or those around the lines that it adds.
    pub(super) places: Vec<u64>,
}

impl FileChange {
    /// What the file had already is left out of what is written: two additions that follow its pattern differ in
    /// little else than their new names.
    pub fn of(path: &str, before: &Content, after: &Content) -> Self {
        let mut change = Self::of_hunks(path, before, after);
        let lists = [&mut change.code.written, &mut change.rest.written];
        let mut are_old = lists.each_ref().map(|list| vec![false; list.len()]);
        if lists.iter().any(|list| !list.is_empty()) {
            each_term(before.lines(), |term| {
                for (list, is_old) in lists.iter().zip(&mut are_old) {
                    if let Ok(at) = list.binary_search(&term) {
                        is_old[at] = true;
                    }
                }
            });
        }
        // A change that brings nothing new is known by what it repeats.
        for (list, is_old) in lists.into_iter().zip(are_old).filter(|(_, is_old)| is_old.contains(&false)) {
            let mut is_old = is_old.into_iter();
            list.retain(|_| is_old.next() == Some(false));
        }
        change
    }

    pub(super) fn of_hunks(path: &str, before: &Content, after: &Content) -> Self {
        let mut change = Self::default();
        if [before, after].iter().any(|content| matches!(content, Content::Opaque(_))) {
            if before != after {
                (change.code.written, change.places) = (vec![after.state()], vec![before.state()]);
            }
            return change;
        }
        let [old, new] = [before, after].map(|content| content.lines().collect::<Vec<_>>());
        let (is_test, is_prose) = (is_test(path), path.ends_with(".md") || path.ends_with(".mdx"));
        let is_code = |line: &[u8]| !is_test && (is_prose || !is_comment(line));
        for hunk in diff::diff(before.version().lines(), after.version().lines()) {
            let sides = [diff::slice(&old, &hunk.before), diff::slice(&new, &hunk.after)];
            for (terms, of_code) in [(&mut change.code, true), (&mut change.rest, false)] {
                terms
                    .add(sides.map(|lines| {
                        lines.iter().copied().filter(|line| is_code(line) == of_code).collect()
                    }));
            }
            let (start, end) = (hunk.before.start as usize, hunk.before.end as usize);
            let has_words = |line: &&&[u8]| line.iter().any(u8::is_ascii_alphanumeric);
            let around = [old[..start].iter().rev().find(has_words), old[end..].iter().find(has_words)];
            // A line that repeats is no place by itself.
            let [above, below] = around.map(|line| line.map_or(0, |line| hash(line.trim_ascii())));
            let lines = sides[0].iter().filter(has_words).map(|line| hash(line.trim_ascii()));
            let run: Vec<u64> = [above].into_iter().chain(lines).chain([below]).collect();
            change.places.extend(run.windows(2).map(|two| pair(two[0], two[1])));
        }
        let Self { code, rest, places } = &mut change;
        for list in [&mut code.written, &mut code.removed, &mut rest.written, &mut rest.removed, places] {
            list.sort_unstable();
            list.dedup();
        }
        change
    }
}

impl Terms {
    fn add(&mut self, hunk: [Vec<&[u8]>; 2]) {
        let [old, new] = hunk.each_ref().map(|lines| {
            let mut terms = Vec::new();
            each_term(lines.iter().copied(), |term| terms.push(term));
            terms.sort_unstable();
            terms
        });
        let known = self.written.len() + self.removed.len();
        self.written.extend(new.iter().filter(|term| old.binary_search(term).is_err()));
        self.removed.extend(old.iter().filter(|term| new.binary_search(term).is_err()));
        if self.written.len() + self.removed.len() == known {
            // It changes only fillers or punctuation, so its text as a whole has to do.
            let [old, new] = hunk.map(|lines| {
                Vec::from_iter(lines.concat().into_iter().filter(|it| !it.is_ascii_whitespace()))
            });
            self.written.extend((old != new).then(|| pair(hash(&old), hash(&new))));
        }
    }
}

fn is_test(path: &str) -> bool {
    let words = "test tests spec specs testdata fixtures e2e playground snap";
    path.to_ascii_lowercase().split(['/', '.', '_', '-']).any(|word| among(words, word))
}

fn is_comment(line: &[u8]) -> bool {
    let line = line.trim_ascii();
    line == b"*"
        || ["//", "/*", "* ", "*/", "# ", "<!--"].iter().any(|mark| line.starts_with(mark.as_bytes()))
}

/// Layout, brackets, quotes and separators are passed over, since formatters and habits decide them.
fn each_term<'a>(lines: impl Iterator<Item = &'a [u8]>, mut visit: impl FnMut(u64)) {
    let class = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => 1,
        b'!' | b'%' | b'&' | b'*' | b'+' | b'-' | b'/' | b'<' | b'=' | b'>' | b'?' | b'^' | b'|' | b'~' => 2,
        _ => 0,
    };
    for line in lines {
        let mut last = None;
        for token in line.chunk_by(|one, other| class(*one) == class(*other)).filter(|it| class(it[0]) != 0) {
            let term = hash(token);
            if !FILLER_HASHES.contains(&term) {
                visit(term);
                last.replace(term).into_iter().for_each(|last| visit(pair(last, term)));
            }
        }
    }
}

/// FNV-1a, which suits short words and can be worked out at compile time.
const fn hash(bytes: &[u8]) -> u64 {
    let (mut hash, mut at) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    hash
}

fn pair(first: u64, second: u64) -> u64 {
    first.rotate_left(17).wrapping_mul(31) ^ second
}

/// Text for a version that was rebuilt from another machine's footprint. A line that none of `known` has gets made-up
/// words, about as many as a line of code has.
pub fn readable(version: &Version, known: &[&Content]) -> Content {
    let lines = match version {
        Version::Absent => return Content::Absent,
        Version::Opaque(identity) => return Content::Opaque(*identity),
        Version::Lines(lines) => lines,
    };
    let known: HashMap<u64, &[u8]> =
        known.iter().flat_map(|it| it.lines()).map(|line| (xxh3_64(line), line)).collect();
    let mut text = Vec::new();
    for line in lines {
        match known.get(line) {
            Some(line) => text.extend(*line),
            None => text.extend(format!("a{line:x} b{line:x}\n").bytes()),
        }
    }
    Content::text(text)
}
