//! Where a checkout changed a file, in a form that can leave the machine: line ranges and digests, no code.

mod trail;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

pub use trail::{Side, Step, Trail, WrappedKey};

use crate::content::Version;
use crate::diff::{self, Hunk, Lines};
use crate::merge::Mode;

/// A file with more hunks than this has a footprint that says only "changed".
const MAX_HUNKS: usize = 400;
/// Further repeated lines are rebuilt as new ones.
const MAX_ECHOES: usize = 1000;
/// No text file within the size limit has more lines.
const MAX_LINES: u64 = crate::content::TEXT_LIMIT as u64;

/// No bases means that the work was undone or given up.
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
    /// Left out for a file that is plain, and was so in every base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    /// Leads to the file in the last base, for a receiver who lacks that commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trail: Option<Trail>,
    /// The branch has been pushed with this very file, to the remote of which this is the [`remote_digest`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pushed: Option<String>,
    /// The work has reached trunk, and counts only for those who have yet to fetch that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landed: Option<Landing>,
}

/// The commit with which trunk has some work.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Landing {
    pub commit: String,
    /// The committer's time, which is all that a shallow clone can go by.
    pub ts: i64,
}

impl Footprint {
    /// Whether the work has yet to be merged.
    pub fn is_open(&self) -> bool {
        !self.bases.is_empty() && self.landed.is_none()
    }

    /// The unmerged commits that have the file just as it is, newest first.
    pub fn whole_commits(&self) -> impl Iterator<Item = &str> {
        let is_whole = |(at, base): &(usize, &Base)| match &base.shape {
            Shape::Text { hunks, .. } => hunks.is_empty(),
            // Every base says so of a deleted file, so this goes by whether a commit has touched it.
            Shape::Deleted => *at == 0 && !self.commits.is_empty(),
            shape => *shape == Shape::Unchanged,
        };
        let unmerged = self.bases.iter().take(self.bases.len().saturating_sub(1).min(2));
        unmerged.enumerate().filter(is_whole).map(|(_, base)| base.commit.as_str())
    }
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
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        echoes: Vec<Echo>,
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

/// New lines that repeat lines of the base: their start in the new version, their start in the base, and how many.
/// Which lines are equal is all that a diff goes by, so with these the receiver gets git's diff without the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Echo(pub u32, pub u32, pub u32);

fn echoes(base: &[u64], lines: &[u64], hunks: &[Hunk]) -> Vec<Echo> {
    let written = || hunks.iter().flat_map(|hunk| hunk.after.clone());
    if written().next().is_none() {
        return Vec::new();
    }
    let places: HashMap<u64, u32> = base.iter().copied().zip(0..base.len() as u32).rev().collect();
    let mut echoes: Vec<Echo> = Vec::new();
    for at in written() {
        let line = &lines[at as usize];
        let goes_on = |&Echo(start, from, len): &Echo| {
            start + len == at && base.get((from + len) as usize) == Some(line)
        };
        match echoes.last_mut() {
            Some(echo) if goes_on(echo) => echo.2 += 1,
            _ => echoes.extend(places.get(line).map(|from| Echo(at, *from, 1))),
        }
    }
    echoes.truncate(MAX_ECHOES);
    echoes
}

/// `key` is the base commit's tree id. Only people who have the repository know it, so nobody else can
/// confirm a guess at the text.
fn digest(key: &[u8], lines: &[u64]) -> String {
    let mut hash = Sha256::new_with_prefix(key);
    lines.iter().for_each(|line| hash.update(line.to_le_bytes()));
    hex(&hash.finalize()[..8])
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A digest of anything but a hunk. `what` keeps the kinds apart.
fn keyed(key: &[u8], what: &str, bytes: &[u8]) -> String {
    hex(&Sha256::new_with_prefix(what).chain_update(key).chain_update(bytes).finalize()[..8])
}

/// Tells a remote from a fork of it without giving its address away. `key` is the last base's tree id.
pub fn remote_digest(key: &[u8], address: &[u8]) -> String {
    keyed(key, "remote", address)
}

impl Print {
    /// The lines of the base that it replaces.
    pub fn lines(&self) -> Lines {
        self.0..self.0.saturating_add(self.1)
    }
}

impl Shape {
    pub fn hunks(&self) -> &[Print] {
        if let Self::Text { hunks, .. } = self { hunks } else { &[] }
    }

    pub fn of(base: &Version, now: &Version, key: &[u8]) -> Self {
        let lines = match now {
            Version::Absent => return Self::Deleted,
            Version::Opaque(_) if base == now => return Self::Unchanged,
            Version::Lines(lines) if !base.is_opaque() => lines,
            _ => return Self::Opaque,
        };
        let hunks = diff::diff(base.lines(), lines);
        if hunks.len() > MAX_HUNKS {
            return Self::Opaque;
        }
        let print = |hunk: &diff::Hunk| {
            let text = digest(key, diff::slice(lines, &hunk.after));
            Print(hunk.before.start, hunk.before.len() as u32, hunk.after.len() as u32, text)
        };
        Self::Text { hunks: hunks.iter().map(print).collect(), echoes: echoes(base.lines(), lines, &hunks) }
    }

    /// Their version, with placeholders for the lines we cannot know. Where one of `donors` made the same change to
    /// `base`, its lines are used, so that the same change on both sides is no conflict. `None` when the
    /// footprint does not say enough, or does not fit the base.
    pub fn rebuild(&self, base: &Version, key: &[u8], donors: &[&Version]) -> Option<Version> {
        self.rebuild_with(base, key, donors, |print| xxhash_rust::xxh3::xxh3_64(print.3.as_bytes()))
    }

    /// The same, where `seed` gives the first placeholder of a hunk.
    fn rebuild_with(
        &self,
        base: &Version,
        key: &[u8],
        donors: &[&Version],
        seed: impl Fn(&Print) -> u64,
    ) -> Option<Version> {
        let (hunks, echoes) = match self {
            Self::Deleted => return Some(Version::Absent),
            Self::Unchanged => return Some(base.clone()),
            Self::Text { hunks, echoes } if !base.is_opaque() => (hunks, echoes),
            _ => return None,
        };
        if hunks.len() > MAX_HUNKS
            || hunks.iter().map(|print| u64::from(print.2)).sum::<u64>() > MAX_LINES
            || echoes.iter().map(|echo| u64::from(echo.2)).sum::<u64>() > MAX_LINES
        {
            return None;
        }
        let base = base.lines();
        let donors: Vec<_> =
            donors.iter().map(|donor| (donor.lines(), diff::diff(base, donor.lines()))).collect();
        let mut lines = Vec::with_capacity(base.len());
        let mut copied = 0;
        for print @ Print(start, old_len, new_len, text) in hunks {
            let replaced = *start..start.checked_add(*old_len)?;
            lines.extend(base.get(copied..*start as usize)?);
            copied = replaced.end as usize;
            let is_it = |lines: &[u64]| digest(key, lines) == *text;
            match donors.iter().find_map(|(donor, hunks)| find_text(donor, hunks, &replaced, *new_len, is_it))
            {
                Some(known) => lines.extend(known),
                None => {
                    let seed = seed(print);
                    lines.extend((0..u64::from(*new_len)).map(|line| seed.wrapping_add(line)));
                }
            }
        }
        lines.extend(base.get(copied..)?);
        for Echo(start, from, len) in echoes {
            let repeated = base.get(*from as usize..)?.get(..*len as usize)?;
            lines.get_mut(*start as usize..)?.get_mut(..repeated.len())?.copy_from_slice(repeated);
        }
        Some(Version::Lines(lines))
    }
}

/// Looks for a hunk's text among the lines that the donor wrote in about the same place.
fn find_text<'a>(
    donor: &'a [u64],
    donor_hunks: &[Hunk],
    place: &Lines,
    len: u32,
    matches: impl Fn(&[u64]) -> bool,
) -> Option<&'a [u64]> {
    const MAX_TRIES: usize = 48;
    /// Among repeated lines, two diffs can put one change this far apart.
    const SLACK: u32 = 8;
    let around = place.start.saturating_sub(SLACK)..place.end.saturating_add(SLACK);
    let near =
        |place: Lines| donor_hunks.iter().filter(move |hunk| len > 0 && diff::touches(&hunk.before, &place));
    let within =
        near(place.clone()).flat_map(|hunk| hunk.after.start..(hunk.after.end + 1).saturating_sub(len));
    let across =
        near(around).flat_map(|hunk| hunk.after.start.saturating_sub(SLACK.min(len - 1))..hunk.after.end);
    let mut windows =
        within.chain(across).take(MAX_TRIES).filter_map(|at| donor.get(at as usize..)?.get(..len as usize));
    windows.find(|window| matches(window))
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
        let rebuilt = Shape::of(&base, &theirs, b"tree").rebuild(&base, b"tree", &[]).unwrap();
        assert_eq!(diff::diff(base.lines(), rebuilt.lines()), diff::diff(base.lines(), theirs.lines()));
        assert!(!rebuilt.lines().contains(&u64::from(b'X')));
    }

    #[test]
    fn the_same_change_is_recognised_only_with_the_key() {
        let (base, theirs) = (version("abcdef"), version("aXYcdef"));
        let shape = Shape::of(&base, &theirs, b"tree");
        assert_eq!(shape.rebuild(&base, b"tree", &[&version("aXYcdeZ")]), Some(theirs.clone()));
        assert_ne!(shape.rebuild(&base, b"other", &[&theirs]), Some(theirs));
    }

    #[test]
    fn moved_lines_are_rebuilt_without_a_donor() {
        let (base, theirs) = (version("bfabcde"), version("deabfbc"));
        assert_eq!(Shape::of(&base, &theirs, b"tree").rebuild(&base, b"tree", &[]), Some(theirs));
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
            assert_eq!(Shape::Text { hunks, echoes: Vec::new() }.rebuild(&base, b"", &[&base]), None);
        }
        for echo in [Echo(3, 0, 1), Echo(0, 2, 2), Echo(0, u32::MAX, u32::MAX)] {
            assert_eq!(Shape::Text { hunks: Vec::new(), echoes: vec![echo] }.rebuild(&base, b"", &[]), None);
        }
    }

    #[test]
    fn a_later_versions_shape_reads_as_opaque() {
        let base: Base = serde_json::from_str(r#"{"commit":"abc","state":"folded","folds":[1]}"#).unwrap();
        assert_eq!(base.shape, Shape::Opaque);
    }
}
