//! Which files a tree has, by the paths that git knows them by.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use analysis::symbols::{Language, SIZE_LIMIT};
use encoding_rs::UTF_8;

use crate::base::disk;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

#[derive(Default)]
pub struct Files {
    pub top: PathBuf,
    /// Paths that count as files though they are not there, because one side deleted or has yet to write them.
    pub assumed: Vec<String>,
    /// Present when the source files are a commit's. Manifests and packages are always those on disk.
    ledger: Option<Mutex<Ledger>>,
}

/// The resolver crate may not hold a repository, so the disk answers first and the commit corrects it afterwards.
#[derive(Default)]
struct Ledger {
    /// The commit's entries in each folder that has been asked about.
    folders: HashMap<String, HashMap<String, Kind>>,
    guesses: Vec<(String, Option<Kind>)>,
    /// Folders that were listed from the disk.
    listed: Vec<String>,
}

impl Ledger {
    fn kind(&self, path: &str) -> Option<Option<Kind>> {
        let kind = self.folders.get(parent(path))?.get(path).copied();
        Some(kind.filter(|kind| *kind == Kind::Folder || Language::of(path).is_some()))
    }
}

impl Files {
    pub fn on_disk(top: &Path, assumed: Vec<String>) -> Self {
        Self { top: top.to_owned(), assumed, ledger: None }
    }

    /// Its answers hold only once [`Files::correct`] has found none of them wrong.
    pub fn in_commit(top: &Path, assumed: Vec<String>) -> Self {
        Self { ledger: Some(Mutex::default()), ..Self::on_disk(top, assumed) }
    }

    fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        self.ledger.as_ref()?.lock().ok()
    }

    pub fn kind(&self, path: &str) -> Option<Kind> {
        if self.assumed.iter().any(|assumed| assumed == path) {
            return Some(Kind::File);
        }
        let found = self.top.join(path).metadata().ok().filter(|found| found.is_file() || found.is_dir());
        let on_disk = found.map(|found| if found.is_file() { Kind::File } else { Kind::Folder });
        let is_settled = on_disk.is_some() && Language::of(path).is_none() || path.contains("node_modules");
        let Some(mut ledger) = self.ledger().filter(|_| !is_settled) else { return on_disk };
        ledger.kind(path).unwrap_or_else(|| {
            ledger.guesses.push((path.to_owned(), on_disk));
            on_disk
        })
    }

    pub fn has(&self, path: &str) -> bool {
        self.kind(path) == Some(Kind::File)
    }

    pub fn text(&self, path: &str) -> Option<String> {
        read_small(&self.top.join(path)).ok().map(|bytes| UTF_8.decode(&bytes).0.into_owned())
    }

    /// The paths of what is directly in `folder` on disk, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = disk::entries(&self.top.join(folder));
        self.with_assumed(folder, entries.filter_map(|entry| Some(join(folder, entry.file_name().to_str()?))))
    }

    /// Those of them that are folders.
    pub fn folders_in(&self, folder: &str) -> Vec<String> {
        let is_folder = |entry: &std::fs::DirEntry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
        };
        let entries = disk::entries(&self.top.join(folder)).filter(is_folder);
        let mut paths =
            Vec::from_iter(entries.filter_map(|entry| Some(join(folder, entry.file_name().to_str()?))));
        paths.sort();
        paths
    }

    /// The paths in a folder of source files, which may be a commit's.
    pub fn sources(&self, folder: &str) -> Vec<String> {
        if let Some(mut ledger) = self.ledger() {
            if let Some(entries) = ledger.folders.get(folder) {
                return self.with_assumed(folder, entries.keys().cloned());
            }
            ledger.listed.push(folder.to_owned());
        }
        self.list(folder)
    }

    fn with_assumed(&self, folder: &str, paths: impl Iterator<Item = String>) -> Vec<String> {
        let assumed = self.assumed.iter().filter(|path| parent(path) == folder).cloned();
        let mut paths: Vec<String> = paths.chain(assumed).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Learns what the commit has where the disk was asked, and says whether any answer may have been wrong.
    /// `entries` gives the names in one of its folders, and whether each is a folder.
    pub fn correct(&self, entries: impl Fn(&str) -> Vec<(String, bool)>) -> bool {
        let Some(mut ledger) = self.ledger() else { return false };
        let (guesses, listed) = (std::mem::take(&mut ledger.guesses), std::mem::take(&mut ledger.listed));
        for folder in guesses.iter().map(|(path, _)| parent(path)).chain(listed.iter().map(String::as_str)) {
            let entry = |(name, is_folder): (String, bool)| {
                (join(folder, &name), if is_folder { Kind::Folder } else { Kind::File })
            };
            let learn = || entries(folder).into_iter().map(entry).collect();
            ledger.folders.entry(folder.to_owned()).or_insert_with(learn);
        }
        !listed.is_empty() || guesses.iter().any(|(path, guess)| ledger.kind(path) != Some(*guess))
    }
}

/// Reads a regular file within the size limit. Opening a pipe would wait for ever.
pub fn read_small(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    match metadata.is_file() && metadata.len() <= SIZE_LIMIT as u64 {
        true => std::fs::read(path),
        false => Err(std::io::ErrorKind::InvalidData.into()),
    }
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, innermost first, ending with the top.
pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub fn join(folder: &str, name: &str) -> String {
    [folder, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}
