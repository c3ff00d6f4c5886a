//! `~/.agentmash`, which holds everything that agentmash keeps.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use crate::base::failure::{failure, unwritable};
pub use crate::base::platform::create_private;
use crate::base::{disk, platform};

const MAKE_WRITABLE: &str = "Make that folder writable, or set AGENTMASH_HOME to one that is.";

#[derive(Debug, Clone)]
pub struct Home {
    pub dir: PathBuf,
}

/// A variable of the process. An empty one is unset.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The real home, if there is one, and the throwaway copy that stands in for it where it cannot be written.
pub fn stand_in() -> MutexGuard<'static, Option<(Option<PathBuf>, PathBuf)>> {
    static IN_USE: Mutex<Option<(Option<PathBuf>, PathBuf)>> = Mutex::new(None);
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_stand_in() -> bool {
    stand_in().is_some()
}

impl Home {
    pub fn find() -> Result<Self> {
        if let Some((_, dir)) = stand_in().clone() {
            return Ok(Self { dir });
        }
        let parent = env("AGENTMASH_HOME").map(PathBuf::from).or_else(std::env::home_dir);
        let Some(parent) = parent.filter(|parent| parent.is_absolute()) else {
            let fix = "Set HOME or AGENTMASH_HOME to an absolute path.";
            return Err(failure("there is no home directory to keep the room in", fix));
        };
        Ok(Self { dir: parent.join(".agentmash") })
    }

    /// A folder inside, made for its owner alone if it is not there.
    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        let dir = self.dir.join(name);
        let failed = |error| unwritable(format!("cannot create {}: {error}", dir.display()), MAKE_WRITABLE);
        create_private(&dir).map_err(failed)?;
        Ok(dir)
    }

    pub fn lock_path(&self, name: &str) -> PathBuf {
        self.dir.join(format!("run/{name}.lock"))
    }

    /// A file to take a lock on. The system releases the lock when its holder dies, so none is ever stale.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        // Windows locks no file that is open only for appending.
        self.open_lock(name, |path| File::options().create(true).read(true).append(true).open(path))
    }

    /// Takes a lock that a detached child will keep, unless it is taken. Such a lock is opened in no other way.
    pub fn try_lock_for_child(&self, name: &str) -> Result<Option<File>> {
        self.open_lock(name, platform::try_lock_for_child)
    }

    fn open_lock<T>(&self, name: &str, open: fn(&Path) -> io::Result<T>) -> Result<T> {
        let open = || open(&self.lock_path(name));
        open().or_else(|_| {
            let dir = self.folder("run")?;
            open().map_err(|error| {
                unwritable(format!("cannot write in {}: {error}", dir.display()), MAKE_WRITABLE)
            })
        })
    }

    /// Waits for a lock, which is held for as long as the returned file is open.
    pub fn lock(&self, name: &str) -> Result<File> {
        let file = self.lock_file(name)?;
        file.lock().with_context(|| format!("cannot lock {}", self.lock_path(name).display()))?;
        Ok(file)
    }

    pub fn is_locked(&self, name: &str) -> bool {
        platform::is_locked(&self.lock_path(name))
    }

    /// Deletes the lock files of a checkout or a repository that is gone, unless they are still held.
    pub fn forget_locks(&self, id: &str) {
        for entry in disk::entries(&self.dir.join("run")) {
            let is_its = entry.file_name().to_str().is_some_and(|name| name.starts_with(id));
            if is_its && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
