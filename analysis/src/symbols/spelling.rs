//! How a file spells some names, as numbers. While they stay the same, so does what it uses by those names.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ops::Range;

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Family;
use super::layout::{Layout, indent, is_a_link};
use super::sketch::Cues;
use super::words::{Cue, Sieve, name_cue, words};
use crate::content::Content;

#[derive(Debug, Clone, Copy, Default)]
pub struct Spelling {
    /// Changes with any line that spells the name.
    pub lines: u64,
    /// Changes only with the ways in which the file may come by it.
    pub ways: u64,
}

#[derive(Default)]
pub struct Spellings<'a> {
    layout: Option<Layout<'a>>,
    cues: Vec<Cue>,
    spellings: Vec<Spelling>,
    /// The lines that spell each name.
    places: Vec<Vec<usize>>,
    /// Changes with the file's imports.
    pub imports: u64,
}

impl<'a> Spellings<'a> {
    /// The `cues` are sorted.
    pub fn of(path: &str, content: &'a Content, cues: Vec<Cue>) -> Self {
        let Some(family) = Family::of(path) else { return Self::default() };
        let layout = Layout { lines: content.lines().collect(), family };
        let links =
            || layout.links().flat_map(|lines| &layout.lines[lines]).filter(|line| indent(line).is_some());
        let is_a_glob = |line: &&[u8]| line.contains(&b'*') && is_a_link(line.trim_ascii_start());
        // Elsewhere a word that stands alone is a name from another file only if an import spells it.
        let has_open_scope = family == Family::Go
            || (family != Family::JavaScript
                && (layout.lines.iter().any(is_a_glob) || links().any(|it| it.contains(&b'*'))));
        let (sieve, mut ways) = (Sieve::of(&cues), Vec::new());
        let mut spellings = vec![Spelling::default(); cues.len()];
        let mut places = vec![Vec::new(); cues.len()];
        for (number, line) in layout.lines.iter().enumerate() {
            let mut before: &[u8] = &[];
            let (hash, is_open) =
                (LazyCell::new(|| xxh3_64(line)), LazyCell::new(|| has_open_scope || may_import(line)));
            for word in words(line) {
                let owner = std::mem::replace(&mut before, word);
                let Some(at) = sieve.place(name_cue(word)) else { continue };
                spellings[at].lines = spellings[at].lines.wrapping_add(*hash);
                places[at].push(number);
                let start = &line[..word.as_ptr().addr() - line.as_ptr().addr()];
                if start.ends_with(b".") || start.ends_with(b"::") {
                    ways.push((at, xxh3_64(owner)));
                } else if *is_open {
                    ways.push((at, *hash));
                }
            }
        }
        ways.sort_unstable();
        ways.dedup();
        ways.into_iter().for_each(|(at, way)| spellings[at].ways ^= way);
        let imports = links().fold(0, |sum: u64, line| sum.rotate_left(1) ^ xxh3_64(line));
        Self { layout: Some(layout), spellings, places, imports, cues }
    }

    /// Changes with whatever the file may do with these names, and if `is_placed`, with the lines where it does.
    pub fn passages(&self, cues: impl Iterator<Item = Cue>, is_placed: bool) -> u64 {
        let Some(layout) = &self.layout else { return 0 };
        let (mut sum, mut end) = (0, 0);
        for line in self.lines_of(cues) {
            if line >= end {
                let passage = layout.passage(line);
                (sum, end) = (sum ^ if is_placed { passage.start as u64 } else { 0 }, passage.end);
                sum = layout.lines[passage].iter().fold(sum, |sum, line| xxh3_64_with_seed(line, sum));
            }
        }
        sum
    }

    /// Changes with the expressions that spell these names, or a variable that one of those is given to. Far fewer edits
    /// change it than [`Self::passages`], but it does not follow a value on into a second variable.
    pub fn expressions(&self, cues: impl Iterator<Item = Cue>) -> u64 {
        let Some(layout) = &self.layout else { return 0 };
        let mut is_used = vec![false; layout.lines.len()];
        let mut variables: Vec<(Range<usize>, Cues)> = Vec::new();
        for line in self.lines_of(cues) {
            let expression = layout.expression(line);
            let names = layout.variables(expression.start..expression.end.min(line + 1));
            is_used[expression].fill(true);
            if names.is_empty() {
                continue;
            }
            // A passage of the whole file must not widen those of the lines that follow.
            let is_around = |passage: &Range<usize>| passage.contains(&line) && passage.len() < is_used.len();
            let passage = variables.last().map(|(passage, _)| passage.clone()).filter(is_around);
            let (passage, names) =
                (passage.unwrap_or_else(|| layout.passage(line)), names.into_iter().map(name_cue));
            match variables.iter_mut().find(|(known, _)| *known == passage) {
                Some((_, known)) => known.extend(names),
                None => variables.push((passage, names.collect())),
            }
        }
        for (passage, names) in variables {
            let names = Vec::from_iter(names);
            let sieve = Sieve::of(&names);
            for at in passage {
                if words(layout.lines[at]).any(|word| sieve.place(name_cue(word)).is_some()) {
                    is_used[layout.expression(at)].fill(true);
                }
            }
        }
        let used = layout.lines.iter().zip(is_used).filter(|(_, is_used)| *is_used);
        used.fold(0, |sum, (line, _)| xxh3_64_with_seed(line, sum))
    }

    fn lines_of(&self, cues: impl Iterator<Item = Cue>) -> BTreeSet<usize> {
        let known = cues.filter_map(|cue| self.cues.binary_search(&cue).ok());
        known.flat_map(|at| &self.places[at]).copied().collect()
    }

    pub fn get(&self, cue: Cue) -> Option<Spelling> {
        self.cues.binary_search(&cue).ok().map(|at| self.spellings[at])
    }
}

/// Whether a line may be part of an import inside a block, or may take names out of a module.
fn may_import(line: &[u8]) -> bool {
    let has =
        |part: &[u8]| line.windows(part.len()).any(|it| it[0] == part[0] && it[1] == part[1] && it == part);
    let is_in_a_list =
        !line.iter().any(|byte| matches!(byte, b'(' | b'=' | b'.')) && words(line).nth(3).is_none();
    is_in_a_list || [&b"} ="[..], b"import", b"require", b"use "].into_iter().any(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_change_with_what_is_done_to_a_value_and_with_nothing_else() {
        let text = "function run(given) {\n  const loaded =\n    load(\n      first,\n    );\n  const {\n    part,\n  } = load();\n  \
                    if (load()) {\n    other();\n  }\n  switch (loaded.kind) {\n    case 1:\n  }\n  use(part);\n}\n";
        let sum = |text: &str| {
            let (content, cue) = (Content::text(text.as_bytes()), name_cue("load"));
            Spellings::of("a.ts", &content, vec![cue]).expressions([cue].into_iter())
        };
        for (old, new, matters) in [
            ("      first,\n", "", true),
            ("other();", "other(loaded.root);", true),
            ("case 1:", "case 2:", true),
            ("use(part)", "use(part.inner)", true),
            ("    part,\n", "    part,\n    more,\n", true),
            ("other();", "other(given);\n    more();", false),
            ("function", "// Runs.\nfunction", false),
        ] {
            assert_eq!(sum(text) != sum(&text.replacen(old, new, 1)), matters, "{new}");
        }
    }
}
