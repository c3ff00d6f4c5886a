//! The files that a shell command is about to write, as far as its text and the disk can tell.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use analysis::edit::{Change, FileChange, Reach};
use analysis::shell::{Script, Transfer};

use crate::base::disk;

/// The most paths of one command or patch that are looked up on disk.
pub const MAX_PATHS: usize = 64;
/// The most written paths among which those are chosen.
const MAX_NAMED: usize = 1000;
/// The most removed folders that are looked into, and the most files that are taken from each.
const MAX_REMOVED: usize = 8;

/// What the command plainly writes, now that the disk can be asked. Existing files come first.
pub fn writes(script: &Script) -> Vec<FileChange> {
    let mut writes: Vec<FileChange> = script.writes.iter().take(MAX_NAMED).cloned().collect();
    for Transfer { sources, destination, moves } in script.transfers.iter().take(MAX_PATHS) {
        for source in sources.iter().take(MAX_PATHS) {
            let into_folder = source.file_name().filter(|_| destination.is_dir());
            let to = into_folder.map_or_else(|| destination.clone(), |name| destination.join(name));
            let file = githook::OnDisk::read(source).ok();
            let text = file.and_then(|file| String::from_utf8(file.bytes()?.to_vec()).ok());
            writes.extend(moves.then(|| FileChange::new(source, Change::Opaque(Reach::InPlace))));
            writes.push(FileChange::new(to, text.map_or(Change::Opaque(Reach::Whole), Change::Write)));
        }
    }
    let guesses = script.guesses.iter().take(MAX_PATHS).filter(|path| path.is_file());
    writes.extend(guesses.map(|path| FileChange::new(path, Change::Opaque(Reach::InPlace))));
    let removed = script.writes.iter().filter(|write| write.change == Change::Delete).map(|it| &it.path);
    let folders = removed.filter(|path| path.is_dir() && !path.is_symlink()).take(MAX_REMOVED);
    writes.extend(folders.flat_map(|it| newest_files(it)).map(|path| FileChange::new(path, Change::Delete)));
    let mut seen = std::collections::HashSet::new();
    writes.retain(|write| seen.insert(write.path.clone()));
    writes.sort_by_cached_key(|write| !write.path.is_file());
    writes
}

/// The files in a folder that were written last, which are those most likely to hold someone's work.
fn newest_files(folder: &Path) -> Vec<PathBuf> {
    const MAX_ENTRIES: usize = 256;
    let (mut folders, mut files, mut entries) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(folder) = folders.pop() {
        for entry in disk::entries(&folder).take(MAX_ENTRIES.saturating_sub(entries)) {
            entries += 1;
            match entry.metadata() {
                Ok(found) if found.is_dir() => folders.push(entry.path()),
                Ok(found) if found.is_file() => files.push((Reverse(found.modified().ok()), entry.path())),
                _ => (),
            }
        }
    }
    files.sort();
    files.into_iter().take(MAX_REMOVED).map(|(_, path)| path).collect()
}
