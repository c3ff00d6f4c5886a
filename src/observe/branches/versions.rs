//! The versions that files have had on the lines, which many branches are compared with.

use std::collections::HashMap;
use std::rc::Rc;

use analysis::content::Version;
use anyhow::Result;
use githook::{ObjectId, Repo};

/// The bytes that are kept of whole versions, and again of sieves.
const MAX_KEPT: usize = 12 << 20;

/// A Bloom filter of a version's lines. At an eighth of the size, it lets every version of a busy lock file be kept.
struct Sieve(Vec<u8>);

impl Sieve {
    fn of(lines: &[u64]) -> Self {
        let mut sieve = Self(vec![0; lines.len() + 8]);
        for line in lines {
            for (byte, bit) in sieve.places(*line) {
                sieve.0[byte] |= bit;
            }
        }
        sieve
    }

    fn places(&self, line: u64) -> [(usize, u8); 3] {
        [0, 21, 42]
            .map(|turn| line.rotate_right(turn) as u32 as usize)
            .map(|it| (it / 8 % self.0.len(), 1 << (it % 8)))
    }

    fn may_have(&self, line: u64) -> bool {
        self.places(line).iter().all(|(byte, bit)| self.0[*byte] & bit != 0)
    }
}

/// Values by blob, all forgotten when they outgrow [`MAX_KEPT`].
struct Kept<T> {
    values: HashMap<ObjectId, Rc<T>>,
    bytes: usize,
}

impl<T> Kept<T> {
    fn new() -> Self {
        Self { values: HashMap::new(), bytes: 0 }
    }

    fn keep(&mut self, blob: ObjectId, value: T, bytes: usize) -> Rc<T> {
        if self.bytes > MAX_KEPT {
            *self = Self::new();
        }
        self.bytes += bytes + 128;
        self.values.entry(blob).or_insert(Rc::new(value)).clone()
    }
}

pub struct Versions<'a> {
    repo: &'a Repo,
    whole: Kept<Version>,
    sieves: Kept<Sieve>,
}

impl<'a> Versions<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self { repo, whole: Kept::new(), sieves: Kept::new() }
    }

    pub fn get(&mut self, blob: ObjectId) -> Result<Rc<Version>> {
        if let Some(version) = self.whole.values.get(&blob) {
            return Ok(version.clone());
        }
        let version = self.repo.past_blob(Some(blob))?.version();
        let bytes = size_of_val(version.lines());
        Ok(self.whole.keep(blob, version, bytes))
    }

    /// If it says no, the blob lacks one of `lines`.
    pub fn may_have(&mut self, blob: ObjectId, lines: &[u64]) -> Result<bool> {
        let sieve = match self.sieves.values.get(&blob) {
            Some(sieve) => sieve.clone(),
            None => {
                let version = self.get(blob)?;
                self.sieves.keep(blob, Sieve::of(version.lines()), version.lines().len())
            }
        };
        Ok(lines.iter().all(|line| sieve.may_have(*line)))
    }
}
