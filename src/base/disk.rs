//! Small operations on the files that agentmash keeps.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use super::platform::create_private;

/// The file appears whole or not at all, and only its owner can read it. This does not wait for the disk.
pub fn write_whole(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(make_folder_of(file)?)?;
    draft.write_all(bytes)?;
    draft.persist(file).map(drop).map_err(|failed| failed.error)
}

pub fn make_folder_of(file: &Path) -> io::Result<&Path> {
    let folder = file.parent().unwrap_or(file);
    create_private(folder).map(|()| folder)
}

/// Deletes a file, if it is there.
pub fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.with_context(|| format!("cannot delete {}", file.display())),
    }
}

/// What can be read of a folder. A missing one is empty.
pub fn entries(dir: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten()
}

/// The paths in a folder, less the drafts of [`write_whole`].
pub fn paths(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(dir).filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")).map(|it| it.path())
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

pub fn is_older(found: &Metadata, age: Duration) -> bool {
    found.modified().is_ok_and(|at| at.elapsed().is_ok_and(|elapsed| elapsed > age))
}

/// Whether the error only says that nothing is at the path.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}
