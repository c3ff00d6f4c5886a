//! What is remembered of a file's state: enough to tell which lines changed, and none of its text.

mod align;
mod around;
mod dialect;
mod gist;
mod optional;
#[cfg(test)]
mod style_tests;
mod tokens;

use std::sync::OnceLock;

use align::align;

use crate::content::Content;
use crate::diff::{self, Hunk, Lines};
use crate::effort::Effort;

const MULTIPLIER: u32 = 0x9E37_79B1;
/// Ends a stored fingerprint that has gists. Release 0.1.0 stored only whole words.
const WITH_GISTS: u8 = 1;

fn mix(hash: u32, value: u32) -> u32 {
    (hash ^ value).wrapping_mul(MULTIPLIER).rotate_left(15)
}

/// A line without its whitespace. The hash is a polynomial, so that the hashes of several lines combine into
/// the hash of their concatenation and a rewrapped statement is seen to be the same.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Ink {
    pub(crate) hash: u32,
    len: u32,
}

impl Ink {
    fn of(line: &[u8]) -> Self {
        let visible = line.iter().filter(|byte| !byte.is_ascii_whitespace());
        visible.fold(Self::default(), |ink, &byte| Self {
            hash: ink.hash.wrapping_mul(MULTIPLIER).wrapping_add(byte.into()),
            len: ink.len + 1,
        })
    }

    fn joined(lines: &[Self]) -> Self {
        lines.iter().fold(Self::default(), |all, line| Self {
            hash: all.hash.wrapping_mul(MULTIPLIER.wrapping_pow(line.len)).wrapping_add(line.hash),
            len: all.len.wrapping_add(line.len),
        })
    }

    /// With one more token.
    fn and(self, hash: u32) -> Self {
        Self::joined(&[self, Self { hash, len: 1 }])
    }

    pub(crate) fn is_blank(self) -> bool {
        self.len == 0
    }

    fn is_import(self) -> bool {
        self.len == 0 && self.hash != 0
    }

    /// Whether a gist says enough to tell its line from most others.
    pub(crate) fn is_telling(self) -> bool {
        self.len > 2 || self.is_import()
    }
}

/// A file's lines as [`Ink`]. An opaque file is one line, so every rule applies to it as a whole.
#[derive(Debug, Clone, Default)]
pub struct Fingerprint {
    pub(crate) lines: Vec<Ink>,
    /// Worked out from `text` when first needed, which for most looks at a file is never.
    gists: OnceLock<Vec<Ink>>,
    text: Option<Content>,
}

impl PartialEq for Fingerprint {
    fn eq(&self, other: &Self) -> bool {
        self.lines == other.lines
    }
}

impl Eq for Fingerprint {}

impl Fingerprint {
    pub fn of(content: &Content) -> Self {
        let lines = match content {
            Content::Opaque(identity) => vec![Ink::of(format!("{identity:x}").as_bytes())],
            _ => content.lines().map(Ink::of).collect(),
        };
        Self { lines, gists: OnceLock::new(), text: Some(content.clone()) }
    }

    /// What each line says. Where that is not known, its ink stands in, and only whitespace is seen through.
    pub(crate) fn gists(&self) -> &[Ink] {
        match self.text.as_ref().and_then(Content::bytes) {
            Some(text) => self.gists.get_or_init(|| {
                Effort::Parse.note();
                gist::gists(text, self.lines.len(), dialect::Dialect::of(text))
            }),
            None => self.gists.get().unwrap_or(&self.lines),
        }
    }

    /// Whether release 0.1.0 stored it, which knew nothing of formatting but whitespace.
    pub fn is_outdated(&self) -> bool {
        !self.lines.is_empty() && self.text.is_none() && self.gists.get().is_none()
    }

    /// An outdated fingerprint, with what its lines say taken from the `known` states that have them too.
    pub fn updated(&self, known: &[&Self]) -> Self {
        let mut gists = self.gists().to_vec();
        for other in known.iter().filter(|other| !other.is_outdated()) {
            let end = Hunk { before: self.line_count()..0, after: other.line_count()..0 };
            let mut from = (0, 0);
            for hunk in diff::diff(&self.lines, &other.lines).into_iter().chain([end]) {
                let same = diff::slice(other.gists(), &(from.1..hunk.after.start));
                gists[from.0 as usize..hunk.before.start as usize].copy_from_slice(same);
                from = (hunk.before.end, hunk.after.end);
            }
        }
        Self { lines: self.lines.clone(), gists: gists.into(), text: None }
    }

    /// `None` for one that was stored.
    pub(crate) fn text(&self) -> Option<&Content> {
        self.text.as_ref()
    }

    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// The hunks from this state to `after`, less what a formatter could have done.
    pub fn changes(&self, after: &Self) -> Vec<Hunk> {
        align(self, after).changes
    }

    /// The lines of this state that `after` has in another format, each with what they became.
    pub fn rewraps(&self, after: &Self) -> Vec<Hunk> {
        let found = align(self, after);
        [found.restyled, found.sorted].concat()
    }

    /// What a session knows of a file after it changed `before` into `after`, having known `self`. It knows
    /// its own lines and those it `quoted`; the rest of what it had not read stays unread, however formatted.
    pub fn after_own_change(&self, before: &Self, after: &Self, quoted: &[Lines]) -> Self {
        let own = align(before, after);
        let mut steps = [own.changes.clone(), own.restyled].concat();
        steps.sort_by_key(|hunk| (hunk.before.start, hunk.before.end, hunk.after.start));
        let (mut parts, mut copied) = (Vec::new(), 0);
        for Hunk { before: known, after: unread } in self.changes(before) {
            let was_quoted =
                quoted.iter().any(|lines| lines.start <= unread.start && unread.end <= lines.end);
            // An edit that quotes its old text merely touches the unread lines. Any other has replaced them.
            let was_replaced =
                quoted.is_empty() && own.changes.iter().any(|hunk| diff::touches(&hunk.before, &unread));
            if !was_quoted && !was_replaced {
                let now = diff::forward(&steps, &unread);
                let start = now.start.clamp(copied, after.line_count());
                parts.extend([(after, copied..start), (self, known)]);
                copied = now.end.clamp(start, after.line_count());
            }
        }
        parts.push((after, copied..after.line_count()));
        Self::spliced(&parts)
    }

    /// What a session knows of the file `now` after it was `shown` these lines, having known `self`.
    pub fn after_reading(&self, now: &Self, shown: &Lines) -> Self {
        let (mut parts, mut copied) = (Vec::new(), 0);
        for Hunk { before: known, after: changed } in self.changes(now) {
            if shown.is_empty() || changed.start < shown.start || shown.end < changed.end {
                let within = |line: u32| line.clamp(changed.start, changed.end);
                parts.push((now, copied..changed.start.max(copied)));
                parts.extend([(now, within(shown.start)..within(shown.end)), (self, known)]);
                copied = changed.end.max(copied);
            }
        }
        parts.push((now, copied..now.line_count()));
        Self::spliced(&parts)
    }

    fn spliced(parts: &[(&Self, Lines)]) -> Self {
        let lines = parts.iter().flat_map(|(from, range)| diff::slice(&from.lines, range));
        let gists = parts.iter().flat_map(|(from, range)| diff::slice(from.gists(), range));
        Self { lines: lines.copied().collect(), gists: Vec::from_iter(gists.copied()).into(), text: None }
    }

    /// The candidate that this file most likely became. As in git, half of the content has to be the same.
    pub fn closest<T>(&self, candidates: impl IntoIterator<Item = (T, Self)>) -> Option<T> {
        let weight = |lines: &[Ink]| lines.iter().map(|ink| u64::from(ink.len)).sum::<u64>();
        let score = |other: &Self| {
            let hunks = self.changes(other);
            let lost: u64 = hunks.iter().map(|hunk| weight(diff::slice(&self.lines, &hunk.before))).sum();
            100 * (weight(&self.lines) - lost) / weight(&self.lines).max(weight(&other.lines)).max(1)
        };
        let scored = candidates.into_iter().map(|(name, other)| (score(&other), name));
        scored.filter(|(score, _)| *score >= 50).max_by_key(|(score, _)| *score).map(|(_, name)| name)
    }

    /// Does the slow part of [`Self::to_bytes`] now, for this fingerprint and its later clones.
    pub fn ready_to_store(&self) {
        self.gists();
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let has_gists = !self.is_outdated() && !self.lines.is_empty();
        let inks = self.lines.iter().chain(if has_gists { self.gists() } else { &[] });
        let bytes = inks.flat_map(|ink| [ink.hash, ink.len]).flat_map(u32::to_le_bytes);
        bytes.chain(has_gists.then_some(WITH_GISTS)).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let (words, tag) = bytes.as_chunks::<8>();
        let words = words.iter().map(|word| u64::from_le_bytes(*word));
        let mut lines: Vec<Ink> =
            words.map(|word| Ink { hash: word as u32, len: (word >> 32) as u32 }).collect();
        let has_gists = tag == [WITH_GISTS] && lines.len().is_multiple_of(2);
        let gists = if has_gists { lines.split_off(lines.len() / 2).into() } else { OnceLock::new() };
        Self { lines, gists, text: None }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// One line for each word.
    pub(crate) fn print(words: &str) -> Fingerprint {
        Fingerprint::of(&Content::text(words.split(' ').map(|word| format!("{word}\n")).collect::<String>()))
    }

    fn changed(before: &str, after: &str) -> usize {
        Fingerprint::of(&Content::text(before)).changes(&Fingerprint::of(&Content::text(after))).len()
    }

    #[test]
    fn whitespace_is_no_change() {
        assert_eq!(changed("a(b, c)\nd\n", "  a(b,c)\r\n\nd"), 0);
        assert_eq!(changed("a(b, c)\nkeep\nd\n", "a(\n  b,\n  c\n)\nkeep\nd\n"), 0);
        assert_eq!(changed("a(b, c)\nkeep\nd\n", "a(\n  b,\n  c\n)\nkeep\ne\n"), 1);
        assert_eq!(changed("ab\n", "ba\n"), 1);
    }

    #[test]
    fn an_own_edit_does_not_make_other_lines_read() {
        let view = print("a b c d e").after_own_change(
            &print("a b c d THEIRS"),
            &print("MINE b c d THEIRS"),
            &[0..1, 1..2],
        );
        assert_eq!(view, print("MINE b c d e"));
    }

    #[test]
    fn quoted_lines_become_read() {
        let view = print("a b c d").after_own_change(
            &print("a b THEIRS d"),
            &print("MINE b THEIRS d"),
            &[0..3, 3..4],
        );
        assert_eq!(view, print("MINE b THEIRS d"));
    }

    #[test]
    fn a_moved_file_is_the_most_similar_one() {
        let candidates = [("far", "a x y z"), ("near", "a b c X"), ("half", "a b x y")]
            .map(|(name, words)| (name, print(words)));
        assert_eq!(print("a b c d").closest(candidates.clone()), Some("near"));
        assert_eq!(print("a b c d").closest(candidates.into_iter().take(1)), None);
    }

    #[test]
    fn survives_storage() {
        assert_eq!(Fingerprint::from_bytes(&print("a bb ccc").to_bytes()), print("a bb ccc"));
    }
}
