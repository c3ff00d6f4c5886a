//! Where a checkout changed a file, in a form that can leave the machine: line ranges and digests, no code.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::content::Version;
use crate::diff::{self, Lines};

/// A file with more hunks than this has a footprint that says only "changed".
const MOST_HUNKS: usize = 400;
/// No text file within the size limit has more lines.
const MOST_LINES: u64 = crate::content::TEXT_LIMIT as u64;

/// No bases means that the work was undone, or has reached trunk.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Footprint {
    /// Newest first: HEAD, the merge base with the upstream, the merge base with trunk.
    pub bases: Vec<Base>,
    /// The unmerged commits that changed the file, so that a receiver can tell when it shares some.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<String>,
    /// Where a commit has moved the file. The hunks then lead to the file at that path, and start from it too in
    /// a base that has the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Base {
    pub commit: String,
    #[serde(flatten)]
    pub shape: Shape,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Shape {
    Text {
        hunks: Vec<Print>,
    },
    Deleted,
    /// Binary or huge, and the same as in this base.
    Unchanged,
    /// Changed in a way that has no lines.
    #[serde(other)]
    Opaque,
}

/// A hunk: its zero-based start and length in the base, its new length, and a digest of its new text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Print(pub u32, pub u32, pub u32, pub String);

/// `key` is the base commit's tree id. Only people who have the repository know it, so nobody else can
/// confirm a guess at the text.
fn digest(key: &[u8], lines: &[u64]) -> String {
    let mut hash = Sha256::new_with_prefix(key);
    lines.iter().for_each(|line| hash.update(line.to_le_bytes()));
    hash.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

impl Shape {
    pub fn of(base: &Version, now: &Version, key: &[u8]) -> Self {
        let lines = match now {
            Version::Absent => return Self::Deleted,
            Version::Opaque(_) if base == now => return Self::Unchanged,
            Version::Lines(lines) if !base.is_opaque() => lines,
            _ => return Self::Opaque,
        };
        let hunks = diff::diff(base.lines(), lines);
        if hunks.len() > MOST_HUNKS {
            return Self::Opaque;
        }
        let print = |hunk: &diff::Hunk| {
            let text = digest(key, diff::slice(lines, &hunk.after));
            Print(hunk.before.start, hunk.before.len() as u32, hunk.after.len() as u32, text)
        };
        Self::Text { hunks: hunks.iter().map(print).collect() }
    }

    /// Their version, with placeholders for the lines we cannot know. Where `donor` made the same change to
    /// `base`, its lines are used, so that the same change on both sides is no conflict. `None` when the
    /// footprint does not say enough, or does not fit the base.
    pub fn rebuild(&self, base: &Version, key: &[u8], donor: &Version) -> Option<Version> {
        let hunks = match self {
            Self::Deleted => return Some(Version::Absent),
            Self::Unchanged => return Some(base.clone()),
            Self::Text { hunks } if !base.is_opaque() && hunks.len() <= MOST_HUNKS => hunks,
            _ => return None,
        };
        if hunks.iter().map(|print| u64::from(print.2)).sum::<u64>() > MOST_LINES {
            return None;
        }
        let (base, donor) = (base.lines(), donor.lines());
        let donor_hunks = diff::diff(base, donor);
        let mut lines = Vec::with_capacity(base.len());
        let mut copied = 0;
        for Print(start, old_len, new_len, text) in hunks {
            let replaced = *start..start.checked_add(*old_len)?;
            lines.extend(base.get(copied..*start as usize)?);
            copied = replaced.end as usize;
            match find_text(donor, &donor_hunks, &replaced, *new_len, |lines| digest(key, lines) == *text) {
                Some(known) => lines.extend(known),
                None => {
                    let seed = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
                    lines.extend((0..u64::from(*new_len)).map(|line| seed.wrapping_add(line)));
                }
            }
        }
        lines.extend(base.get(copied..)?);
        Some(Version::Lines(lines))
    }
}

/// Looks for a hunk's text among the lines that the donor wrote in the same place.
fn find_text<'a>(
    donor: &'a [u64],
    donor_hunks: &[diff::Hunk],
    place: &Lines,
    len: u32,
    matches: impl Fn(&[u64]) -> bool,
) -> Option<&'a [u64]> {
    const MOST_TRIES: usize = 32;
    let near = donor_hunks.iter().filter(|hunk| len > 0 && diff::touches(&hunk.before, place));
    let windows = near.flat_map(|hunk| diff::slice(donor, &hunk.after).windows(len as usize));
    windows.take(MOST_TRIES).find(|window| matches(window))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(letters: &str) -> Version {
        Version::Lines(letters.bytes().map(u64::from).collect())
    }

    #[test]
    fn a_rebuilt_version_has_their_shape_and_none_of_their_text() {
        let (base, theirs) = (version("abcdef"), version("aXYcdf"));
        let rebuilt = Shape::of(&base, &theirs, b"tree").rebuild(&base, b"tree", &base).unwrap();
        assert_eq!(diff::diff(base.lines(), rebuilt.lines()), diff::diff(base.lines(), theirs.lines()));
        assert!(!rebuilt.lines().contains(&u64::from(b'X')));
    }

    #[test]
    fn the_same_change_is_recognised_only_with_the_key() {
        let (base, theirs) = (version("abcdef"), version("aXYcdef"));
        let shape = Shape::of(&base, &theirs, b"tree");
        assert_eq!(shape.rebuild(&base, b"tree", &version("aXYcdeZ")), Some(theirs.clone()));
        assert_ne!(shape.rebuild(&base, b"other", &theirs), Some(theirs));
    }

    #[test]
    fn a_footprint_that_does_not_fit_is_refused() {
        let base = version("abc");
        let print = |start, old, new| Print(start, old, new, String::new());
        for hunks in [
            vec![print(9, 1, 1)],
            vec![print(1, u32::MAX, 1)],
            vec![print(0, 1, u32::MAX)],
            vec![print(2, 1, 1), print(0, 1, 1)],
        ] {
            assert_eq!(Shape::Text { hunks }.rebuild(&base, b"", &base), None);
        }
    }

    #[test]
    fn a_later_versions_shape_reads_as_opaque() {
        let base: Base = serde_json::from_str(r#"{"commit":"abc","state":"folded","folds":[1]}"#).unwrap();
        assert_eq!(base.shape, Shape::Opaque);
    }
}
