//! What this repository did that the hook files cannot tell afterwards.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::file::{self, path_from_bytes};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    /// Put a shim in this folder.
    Placed,
    /// Has a `post-commit.local` in this folder that only a shim runs.
    Chained,
    /// Made this folder or file.
    Created,
}

impl Deed {
    fn prefix(self) -> &'static [u8] {
        match self {
            Self::Placed => b"placed ",
            Self::Chained => b"chained ",
            Self::Created => b"created ",
        }
    }
}

/// Kept in the common directory as NUL-ended records.
#[derive(Debug)]
pub struct Ledger {
    common_dir: PathBuf,
    deeds: BTreeSet<(Deed, PathBuf)>,
}

const FILE: &str = "agentmash-hooks";

/// Where the Node client noted the shared folder that it forced.
const NODE_FILE: &str = "agentmash-shared-hook.json";

impl Ledger {
    pub fn read(common_dir: &Path) -> Result<Self> {
        let bytes = file::read_optional(&common_dir.join(FILE))?.unwrap_or_default();
        let deeds = bytes.split(|byte| *byte == 0).filter_map(|record| {
            [Deed::Placed, Deed::Chained, Deed::Created].into_iter().find_map(|deed| {
                let path = path_from_bytes(record.strip_prefix(deed.prefix())?);
                Some((deed, file::resolve(&common_dir.join(path))))
            })
        });
        let mut deeds: BTreeSet<_> = deeds.collect();
        let node = serde_json::from_str::<serde_json::Value>(&file::read_text(&common_dir.join(NODE_FILE)));
        if let Some(dir) = node.ok().as_ref().and_then(|note| note.get("dir")?.as_str()) {
            deeds.insert((Deed::Placed, file::resolve(&common_dir.join(dir))));
        }
        Ok(Self { common_dir: common_dir.to_owned(), deeds })
    }

    pub fn has(&self, deed: Deed, path: &Path) -> bool {
        self.deeds.contains(&(deed, path.to_owned()))
    }

    pub fn paths(&self, wanted: Deed) -> Vec<PathBuf> {
        self.deeds.iter().filter(|(deed, _)| *deed == wanted).map(|(_, path)| path.clone()).collect()
    }

    pub fn note(&mut self, deed: Deed, path: &Path) -> Result<()> {
        if self.deeds.insert((deed, path.to_owned())) { self.save() } else { Ok(()) }
    }

    pub fn forget(&mut self, deed: Deed, path: &Path) -> Result<()> {
        if self.deeds.remove(&(deed, path.to_owned())) { self.save() } else { Ok(()) }
    }

    /// Makes a folder and its missing parents, noting each.
    pub fn create_dir(&mut self, dir: &Path) -> Result<()> {
        for missing in dir.ancestors().take_while(|dir| !dir.exists()) {
            self.note(Deed::Created, missing)?;
        }
        fs::create_dir_all(dir).map_err(Error::io(dir))
    }

    /// Removes whatever we made that is empty again, deepest first.
    pub fn sweep(&mut self) -> Result<()> {
        for path in self.paths(Deed::Created).iter().rev() {
            if fs::metadata(path).is_ok_and(|meta| meta.is_file() && meta.len() == 0) {
                file::remove(path)?;
            }
            // Removal fails on a folder that is in use, which is the test we want.
            let gone = fs::remove_dir(path).is_ok() || !path.exists();
            if gone || self.paths(Deed::Placed).is_empty() {
                self.forget(Deed::Created, path)?;
            }
        }
        Ok(())
    }

    fn save(&self) -> Result<()> {
        let mut bytes = Vec::new();
        for (deed, path) in &self.deeds {
            bytes.extend(deed.prefix());
            bytes.extend(self.portable(path).as_os_str().as_encoded_bytes());
            bytes.push(0);
        }
        let (ours, node) = (self.common_dir.join(FILE), self.common_dir.join(NODE_FILE));
        if !bytes.is_empty() {
            file::commit(file::stage(&ours, &bytes)?, &ours)?;
        } else if ours.exists() {
            file::remove(&ours)?;
        }
        if node.exists() { file::remove(&node) } else { Ok(()) }
    }

    /// A path inside the repository is kept relative, so that a moved or copied one means its own files.
    fn portable(&self, path: &Path) -> PathBuf {
        let top = self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"));
        match (path.strip_prefix(&self.common_dir), top.map(|top| path.strip_prefix(top))) {
            (Ok(inside), _) => inside.to_owned(),
            (_, Some(Ok(beside))) => Path::new("..").join(beside),
            _ => path.to_owned(),
        }
    }
}
