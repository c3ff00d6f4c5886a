//! Whether a file is plain, executable or a link, in a commit or as git would add it.

use std::fs::Metadata;
use std::path::Path;

use analysis::merge::Mode;
use gix::ObjectId;

use crate::{Repo, Result};

impl Repo {
    pub fn mode(&self, commit: Option<ObjectId>, path: &str) -> Result<Option<Mode>> {
        Ok(self.file_entry(commit, path)?.map(|(_, mode)| match mode {
            _ if mode.is_link() => Mode::Link,
            _ if mode.is_executable() => Mode::Executable,
            _ => Mode::Plain,
        }))
    }

    /// The mode of `path` in the working tree at `top`, whose HEAD is `head`. What the disk cannot tell is as committed.
    pub fn working_mode(&self, top: &Path, head: Option<ObjectId>, path: &str) -> Result<Mode> {
        let committed = self.mode(head, path)?.unwrap_or_default();
        let is_kept = |key: &str| self.gix.config_snapshot().boolean(key).unwrap_or(true);
        let Some(file) = top.join(path).symlink_metadata().ok().filter(|file| !file.is_dir()) else {
            return Ok(committed);
        };
        Ok(match is_executable(&file).filter(|_| is_kept("core.fileMode")) {
            _ if file.is_symlink() || (committed == Mode::Link && !is_kept("core.symlinks")) => Mode::Link,
            Some(true) => Mode::Executable,
            None if committed == Mode::Executable => committed,
            _ => Mode::Plain,
        })
    }
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> Option<bool> {
    Some(std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> Option<bool> {
    None
}
