//! What is remembered of a file's state: enough to tell which lines changed, and none of its text.

use crate::content::Content;
use crate::diff::{self, Changed, Hunk, Lines};

const MULTIPLIER: u32 = 0x9E37_79B1;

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

    pub(crate) fn is_blank(self) -> bool {
        self.len == 0
    }
}

/// A file's lines as [`Ink`]. An opaque file is one line, so every rule applies to it as a whole.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Fingerprint {
    pub(crate) lines: Vec<Ink>,
}

impl Fingerprint {
    pub fn of(content: &Content) -> Self {
        let lines = match content {
            Content::Opaque(identity) => vec![Ink::of(format!("{identity:x}").as_bytes())],
            _ => content.lines().map(Ink::of).collect(),
        };
        Self { lines }
    }

    pub fn line_count(&self) -> u32 {
        self.lines.len() as u32
    }

    /// The hunks from this state to `after`, less those that only move whitespace.
    pub fn changes(&self, after: &Self) -> Vec<Hunk> {
        let mut hunks = diff::diff(&self.lines, &after.lines);
        // A blank line that the diff matched by chance can split one rewrapped statement over two hunks.
        if !hunks.is_empty() && Ink::joined(&self.lines) == Ink::joined(&after.lines) {
            return Vec::new();
        }
        hunks.retain(|hunk| {
            Ink::joined(diff::slice(&self.lines, &hunk.before))
                != Ink::joined(diff::slice(&after.lines, &hunk.after))
        });
        hunks
    }

    /// The hunks from this state to `after` that only move whitespace.
    pub fn rewraps(&self, after: &Self) -> Vec<Hunk> {
        let (mut hunks, changes) = (diff::diff(&self.lines, &after.lines), self.changes(after));
        // Both lists are in order, and one is a part of the other.
        let mut changes = changes.iter().peekable();
        hunks.retain(|hunk| changes.next_if(|change| change.before == hunk.before).is_none());
        hunks
    }

    /// What a session knows of a file after it changed `before` into `after`, having known `self`. It knows
    /// its own lines and those it `quoted`; the rest of what it had not read stays unread.
    pub fn after_own_change(&self, before: &Self, after: &Self, quoted: &[Lines]) -> Self {
        let mut lines = Vec::with_capacity(after.lines.len());
        let mut copied = 0;
        for region in diff::regions(&before.lines, &after.lines, &self.lines) {
            let was_quoted =
                quoted.iter().any(|lines| lines.start <= region.base.start && region.base.end <= lines.end);
            let unread = match region.changed {
                Changed::Theirs => !was_quoted,
                // Our change merely touches the unread one, unless it replaced those lines.
                Changed::Both => !was_quoted && !quoted.is_empty(),
                Changed::Ours | Changed::Alike => false,
            };
            if unread {
                lines.extend(diff::slice(&after.lines, &(copied..region.ours.start)));
                lines.extend(diff::slice(&self.lines, &region.theirs));
                copied = region.ours.end;
            }
        }
        lines.extend(&after.lines[copied as usize..]);
        Self { lines }
    }

    /// The candidate that this file most likely became. As in git, half of the content has to be the same.
    pub fn closest<T>(&self, candidates: impl IntoIterator<Item = (T, Self)>) -> Option<T> {
        let weight = |lines: &[Ink]| lines.iter().map(|ink| u64::from(ink.len)).sum::<u64>();
        let score = |other: &Self| {
            let hunks = diff::diff(&self.lines, &other.lines);
            let lost: u64 = hunks.iter().map(|hunk| weight(diff::slice(&self.lines, &hunk.before))).sum();
            100 * (weight(&self.lines) - lost) / weight(&self.lines).max(weight(&other.lines)).max(1)
        };
        let scored = candidates.into_iter().map(|(name, other)| (score(&other), name));
        scored.filter(|(score, _)| *score >= 50).max_by_key(|(score, _)| *score).map(|(_, name)| name)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.lines.iter().flat_map(|ink| [ink.hash, ink.len]).flat_map(u32::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let words = bytes.as_chunks::<8>().0.iter().map(|word| u64::from_le_bytes(*word));
        Self { lines: words.map(|word| Ink { hash: word as u32, len: (word >> 32) as u32 }).collect() }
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
