//! The lock that an agent holds on a settings file while it rewrites it: a folder named after the file.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// A living holder touches its lock more often than this, and the agent itself takes over an older one.
const STALE: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(15);
const PAUSE: Duration = Duration::from_millis(25);

pub(super) struct Lock(PathBuf);

impl Lock {
    /// Waits for the lock on `file`. Where its folder is missing or read-only, there is no other writer to wait for.
    pub fn take(file: &Path) -> io::Result<Option<Self>> {
        let (folder, started) = (file.with_added_extension("lock"), Instant::now());
        loop {
            match fs::create_dir(&folder) {
                Ok(()) => return Ok(Some(Self(folder))),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => (),
                Err(_) => return Ok(None),
            }
            if started.elapsed() > PATIENCE {
                return Err(io::Error::other(format!("another program holds {}", folder.display())));
            }
            let age = fs::metadata(&folder)
                .and_then(|found| found.modified())
                .ok()
                .and_then(|at| at.elapsed().ok());
            if age.is_none_or(|age| age < STALE) || fs::remove_dir(&folder).is_err() {
                std::thread::sleep(PAUSE);
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
