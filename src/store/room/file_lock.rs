//! Taking turns at one working file.
//!
//! What the room knows of a file is worked out under the file's lock, with diffs, parses and git, and then stored in one
//! short write. So only those who want the same file wait for that work. The lock comes first: nobody asks for it while
//! they are the room's writer.

use std::fs::{File, TryLockError};

use analysis::record::CheckoutId;
use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::wait_a_moment;
use crate::base::home::Home;

const FOLDER: &str = "run/files";
/// Files share this many locks, so that none ever has to be deleted.
const LOCKS: u64 = 1024;

#[derive(Debug, thiserror::Error)]
#[error("another process is still recording {0}")]
pub(super) struct Taken(String);

/// While it lives, no other process changes the snapshot, marks, views, footprint or copy of its files.
#[must_use]
pub struct FileLock {
    _held: Vec<File>,
}

impl FileLock {
    /// Waits as long as for the room. A process holds one at a time, so it names all the paths that it needs.
    pub fn take<'a>(
        home: &Home,
        checkout: &CheckoutId,
        paths: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self> {
        let number = |path: &str| (xxh3_64(checkout.as_bytes()) ^ xxh3_64(path.as_bytes())) % LOCKS;
        let mut wanted: Vec<(u64, &str)> = paths.into_iter().map(|path| (number(path), path)).collect();
        // Everyone takes them in one order, so no two wait for each other.
        wanted.sort_unstable();
        wanted.dedup_by_key(|(number, _)| *number);
        let held = wanted.into_iter().map(|(number, path)| wait_for(home, number, path));
        Ok(Self { _held: held.collect::<Result<_>>()? })
    }
}

fn wait_for(home: &Home, number: u64, path: &str) -> Result<File> {
    let open = || home.lock_file(&format!("files/{number}"));
    let file = open().or_else(|_| home.folder(FOLDER).and_then(|_| open()))?;
    let mut tries = 0;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if wait_a_moment(tries) => tries += 1,
            Err(TryLockError::WouldBlock) => return Err(Taken(path.to_owned()).into()),
            Err(TryLockError::Error(error)) => {
                return Err(error).with_context(|| format!("cannot lock {path}"));
            }
        }
    }
}
