//! One hook file as it is on disk, and the few ways in which files are changed.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::chain::{self, Chain};
use super::manager::Manager;
use super::shim::{self, Shim};
use crate::{Error, Result};

/// No hook or settings file worth reading is longer.
const MAX_READ_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Absent,
    File,
    Symlink,
    Other,
}

#[derive(Debug)]
pub struct HookFile {
    pub path: PathBuf,
    pub kind: Kind,
    /// Read through a symlink, and empty where it cannot be read.
    pub text: String,
    pub executable: bool,
    /// Only a regular file is ever a shim: a symlink is somebody's own arrangement.
    pub shim: Option<Shim>,
}

impl HookFile {
    pub fn read(path: PathBuf) -> Self {
        let kind = match fs::symlink_metadata(&path) {
            Err(_) => Kind::Absent,
            Ok(meta) if meta.is_symlink() => Kind::Symlink,
            Ok(meta) if meta.is_file() => Kind::File,
            Ok(_) => Kind::Other,
        };
        let text = read_text(&path);
        let shim = shim::recognise(&text).filter(|_| kind == Kind::File);
        Self { executable: is_executable(&path), path, kind, text, shim }
    }

    pub fn is_ours(&self) -> bool {
        self.shim.is_some()
    }

    pub fn is_foreign(&self) -> bool {
        self.kind != Kind::Absent && !self.is_ours()
    }

    pub fn manager(&self) -> Option<Manager> {
        Manager::of_hook(&self.text)
    }

    /// Whether this is somebody's own hook with our line in it.
    pub fn calls_client(&self) -> bool {
        self.is_foreign() && shim::calls_client(&self.text)
    }

    /// How a shim would run this file as `post-commit.local`, if it can.
    pub fn chain(&self) -> Option<Chain> {
        if !self.is_foreign() {
            Some(Chain::Direct)
        } else if self.kind == Kind::Other || self.text.contains(shim::MARKER) {
            None
        } else {
            chain::plan(&self.text, self.kind == Kind::Symlink)
        }
    }
}

/// Empty for anything but a readable file, so that a named pipe cannot block.
pub fn read_text(path: &Path) -> String {
    let mut bytes = Vec::new();
    let read = path.is_file()
        && File::open(path).and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes)).is_ok();
    if read { String::from_utf8_lossy(&bytes).into_owned() } else { String::new() }
}

pub fn read_optional(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(Error::io(path)),
    }
}

/// Writes the bytes beside `path`, with its mode if it exists, ready for [`commit`].
pub fn stage(path: &Path, bytes: &[u8]) -> Result<NamedTempFile> {
    let write = || {
        let mut staged = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        staged.write_all(bytes)?;
        match fs::metadata(path) {
            Ok(meta) => staged.as_file().set_permissions(meta.permissions())?,
            Err(_) => set_mode(staged.path(), 0o644)?,
        }
        Ok(staged)
    };
    write().map_err(Error::io(path))
}

pub fn commit(staged: NamedTempFile, path: &Path) -> Result<()> {
    staged.persist(path).map(drop).map_err(|failure| Error::io(path)(failure.error))
}

pub fn rename(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).map_err(Error::io(from))
}

pub fn remove(path: &Path) -> Result<()> {
    fs::remove_file(path).map_err(Error::io(path))
}

/// Resolves symlinks in as much of the path as exists.
pub fn resolve(path: &Path) -> PathBuf {
    crate::canonical(path).unwrap_or_else(|_| match (fs::read_link(path), path.parent(), path.file_name()) {
        (Err(_), Some(parent), Some(name)) => resolve(parent).join(name),
        _ => path.to_owned(),
    })
}

pub use platform::{is_executable, path_from_bytes, set_mode};

#[cfg(unix)]
mod platform {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o100 != 0)
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        OsStr::from_bytes(bytes).into()
    }
}

/// There is no run bit here, and git runs any hook that exists.
#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        path.is_file()
    }

    pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }
}
