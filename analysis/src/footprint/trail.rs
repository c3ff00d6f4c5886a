//! What trunk did to a file around the commit at which some work left it, for a clone that lacks that commit.
//!
//! Each of trunk's versions is named by a digest of its content, with the hunks that lead from it towards the fork.
//! Whoever has any one of them can so rebuild the file at the fork. All digests are keyed by the fork's tree id, which
//! travels wrapped in secrets that only clones of the repository have.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Print, Shape, hex, keyed};
use crate::content::Version;

/// The most hunks and echoes of all the steps on one side of the fork.
const MAX_RANGES: usize = 256;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trail {
    /// The short name of the line that the work left.
    pub line: String,
    /// The committer's time of the fork.
    pub ts: i64,
    pub keys: Vec<WrappedKey>,
    /// Names the file at the fork.
    pub id: String,
    /// Both lists begin beside the fork.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<Step>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub later: Vec<Step>,
}

/// One of trunk's versions, and how to get from it to the next one nearer the fork.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub id: String,
    /// Its path, if that is not the one at the fork.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(flatten)]
    pub shape: Shape,
}

/// The fork's tree id, hidden by a secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WrappedKey {
    /// The commit whose tree id is the secret. With none, it is the id of the repository's salt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    pub key: String,
}

/// On which side of the fork a version lies on trunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Earlier,
    Later,
}

/// Hides a key, or shows a hidden one. Each `fork` has one key, so no pad ever covers two.
fn padded(key: &[u8], secret: &[u8], fork: &str) -> Vec<u8> {
    let pad = Sha256::new_with_prefix("wrap").chain_update(secret).chain_update(fork).finalize();
    key.iter().zip(pad).map(|(byte, pad)| byte ^ pad).collect()
}

impl WrappedKey {
    pub fn new(key: &[u8], fork: &str, commit: Option<String>, secret: &[u8]) -> Self {
        Self { commit, key: hex(&padded(key, secret, fork)) }
    }

    /// A wrong secret gives a key under which no version is found.
    pub fn open(&self, fork: &str, secret: &[u8]) -> Option<Vec<u8>> {
        let byte = |at: usize| u8::from_str_radix(self.key.get(at..at + 2)?, 16).ok();
        let hidden: Vec<u8> = (0..self.key.len().min(64)).step_by(2).map(byte).collect::<Option<_>>()?;
        Some(padded(&hidden, secret, fork))
    }
}

impl Trail {
    /// The most steps on one side of the fork.
    pub const MAX_STEPS: usize = 16;

    pub fn id_of(version: &Version, key: &[u8]) -> String {
        keyed(key, "version", &version.to_bytes())
    }

    /// The steps for trunk's `versions` on one side of the fork, nearest first, each with any other path that it has.
    pub fn steps(at_fork: &Version, versions: &[(Version, Option<String>)], key: &[u8]) -> Vec<Step> {
        let (mut steps, mut nearer, mut ranges) = (Vec::new(), at_fork, 0);
        for (version, path) in versions.iter().take(Self::MAX_STEPS) {
            let shape = Shape::of(version, nearer, key);
            if let Shape::Text { hunks, echoes } = &shape {
                ranges += hunks.len() + echoes.len();
            }
            if shape == Shape::Opaque || ranges > MAX_RANGES {
                break;
            }
            steps.push(Step { id: Self::id_of(version, key), path: path.clone(), shape });
            nearer = version;
        }
        steps
    }

    fn side(&self, side: Side) -> &[Step] {
        let steps = if side == Side::Earlier { &self.earlier } else { &self.later };
        &steps[..steps.len().min(Self::MAX_STEPS)]
    }

    /// The paths that trunk had the file at before the fork, other than its last.
    pub fn former_paths(&self) -> Vec<&String> {
        let mut paths: Vec<_> = self.side(Side::Earlier).iter().filter_map(|it| it.path.as_ref()).collect();
        paths.dedup();
        paths
    }

    /// The file at the fork and how many steps away it is, if `known` is that or one of the versions on this `side`.
    /// `path` is where `known` lies, if not at the fork's path. Lines that neither it nor a donor has are placeholders.
    pub fn follow(
        &self,
        (known, path): (&Version, Option<&str>),
        side: Side,
        key: &[u8],
        donors: &[&Version],
    ) -> Option<(Version, usize)> {
        let (id, steps) = (Self::id_of(known, key), self.side(side));
        if id == self.id && path.is_none() {
            return Some((known.clone(), 0));
        }
        let at = steps.iter().position(|step| step.id == id && step.path.as_deref() == path)?;
        let (mut version, donors) = (known.clone(), [donors, &[known]].concat());
        for step in steps[..=at].iter().rev() {
            // Two teammates' keys differ, and both must end up with the same placeholders for one commit of trunk.
            let before = xxh3_64(&version.to_bytes());
            let seed = |print: &Print| xxh3_64_with_seed(&print.0.to_le_bytes(), before);
            version = step.shape.rebuild_with(&version, key, &donors, seed)?;
        }
        Some((version, at + 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version(letters: &str) -> Version {
        Version::Lines(letters.bytes().map(u64::from).collect())
    }

    /// Trunk's versions come oldest first, and the last is the fork.
    fn trail(trunk: &[&str], key: &[u8]) -> Trail {
        let mut versions = trunk.iter().rev().map(|letters| (version(letters), None));
        let fork = versions.next().unwrap().0;
        let earlier = Trail::steps(&fork, &Vec::from_iter(versions), key);
        Trail { id: Trail::id_of(&fork, key), earlier, ..Trail::default() }
    }

    fn followed(trail: &Trail, known: &str, key: &[u8]) -> Option<(Version, usize)> {
        trail.follow((&version(known), None), Side::Earlier, key, &[])
    }

    #[test]
    fn any_of_trunks_versions_leads_to_the_fork_and_only_with_the_key() {
        let trail = trail(&["abcdef", "abdef", "abde"], b"tree");
        for (known, distance) in [("abde", 0), ("abdef", 1), ("abcdef", 2)] {
            assert_eq!(followed(&trail, known, b"tree"), Some((version("abde"), distance)));
            assert_eq!(followed(&trail, known, b"guess"), None);
        }
        assert_eq!(followed(&trail, "abcde", b"tree"), None);
    }

    #[test]
    fn two_teammates_get_the_same_placeholders_for_one_commit() {
        let (one, other) = (trail(&["abcd", "aXcd"], b"one"), trail(&["abcd", "aXcd", "aXc"], b"other"));
        let (one, other) =
            (followed(&one, "abcd", b"one").unwrap(), followed(&other, "abcd", b"other").unwrap());
        assert_eq!(one.0.lines()[..3], *other.0.lines());
        assert!(!one.0.lines().contains(&u64::from(b'X')));
    }

    #[test]
    fn a_key_opens_with_its_secret_alone() {
        let wrapped = WrappedKey::new(b"the tree id", "fork", None, b"salt");
        assert_eq!(wrapped.open("fork", b"salt").unwrap(), b"the tree id");
        assert_ne!(wrapped.open("fork", b"pepper").unwrap(), b"the tree id");
        assert_ne!(wrapped, WrappedKey::new(b"the tree id", "another fork", None, b"salt"));
        assert_eq!(WrappedKey { key: "é0".into(), ..wrapped }.open("fork", b"salt"), None);
    }
}
