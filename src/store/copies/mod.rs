//! Copies of uncommitted files, in `~/.agentmash/copies`. They are the only place where a file's text is stored.
//!
//! Each checkout has a [`Shelf`] with the last seen content of each uncommitted file. When work vanishes, that
//! copy is filed as a [`Loss`]. They are plain files, so that they outlive a damaged room and erasing them is final.

mod entry;
mod limits;
pub mod watchlist;

use std::fs;
use std::path::{Path, PathBuf};

use analysis::record::CheckoutId;
use anyhow::Result;
use sha2::{Digest, Sha256};

pub use entry::{Form, Kept, Loss, Who};
pub use limits::{KEPT_DAYS, erase_all, keep_within_size, prune};

use crate::base::home::Home;
use crate::base::{disk, ids};

const FOLDER: &str = "copies";
/// Names the shelf's room and checkout.
const LABEL: &str = "checkout";
/// Is there while the shelf has a deleted file that may only have been moved.
const UNREVIEWED: &str = "unreviewed";
const LOST: &str = "lost";

fn is_lost_folder(dir: &Path) -> bool {
    dir.extension().is_some_and(|ending| ending == LOST)
}

#[derive(Debug, Clone)]
pub struct Shelf {
    dir: PathBuf,
    pub checkout_id: CheckoutId,
    pub room_id: String,
    pub top: PathBuf,
}

impl Shelf {
    pub fn of(home: &Home, checkout_id: &CheckoutId, room_id: &str, top: &Path) -> Self {
        let dir = home.dir.join(FOLDER).join(checkout_id.as_str());
        Self { dir, checkout_id: checkout_id.to_owned(), room_id: room_id.to_owned(), top: top.to_owned() }
    }

    pub fn by_id(home: &Home, checkout_id: &CheckoutId) -> Option<Self> {
        let label = fs::read(home.dir.join(FOLDER).join(checkout_id.as_str()).join(LABEL)).ok()?;
        let (room_id, top) = label.split_at(label.iter().position(|&byte| byte == b'\n')?);
        let top = githook::hooks::path_from_bytes(&top[1..]);
        Some(Self::of(home, checkout_id, str::from_utf8(room_id).ok()?, &top))
    }

    /// Every shelf on this machine.
    pub fn all(home: &Home) -> Vec<Self> {
        let shelf = |dir: PathBuf| Self::by_id(home, &CheckoutId::new(dir.file_name()?.to_str()?));
        disk::paths(&home.dir.join(FOLDER)).filter_map(shelf).collect()
    }

    /// Makes the shelf, or brings its label up to date.
    pub fn label(&self) -> Result<()> {
        let label = [self.room_id.as_bytes(), b"\n", self.top.as_os_str().as_encoded_bytes()].concat();
        if fs::read(self.dir.join(LABEL)).is_ok_and(|known| known == label) {
            return Ok(());
        }
        entry::write_whole(&self.dir.join(LABEL), &label)
    }

    fn file(&self, path: &str) -> PathBuf {
        self.dir.join(ids::hex(&Sha256::digest(path)[..12]))
    }

    fn lost_folder(&self, path: &str) -> PathBuf {
        self.file(path).with_extension(LOST)
    }

    /// Replaces the copy of a file. `bytes` are left out where the form has none.
    pub fn keep(&self, kept: &Kept, bytes: &[u8]) -> Result<()> {
        self.label()?;
        limits::spend(bytes.len())?;
        entry::write(&self.file(&kept.path), kept, bytes)
    }

    pub fn has(&self, path: &str) -> bool {
        self.file(path).exists()
    }

    pub fn kept(&self, path: &str) -> Option<(Kept, Vec<u8>)> {
        entry::read(&self.file(path))
    }

    pub fn kept_paths(&self) -> Vec<String> {
        let files = disk::paths(&self.dir).filter(|file| file.extension().is_none());
        files.filter_map(|file| Some(entry::header::<Kept>(&file)?.path)).collect()
    }

    pub fn forget(&self, path: &str) -> Result<()> {
        disk::remove(&self.file(path))
    }

    pub fn file_loss(&self, loss: &Loss, bytes: &[u8]) -> Result<()> {
        self.label()?;
        entry::write(&self.lost_folder(&loss.file.path).join(&loss.id), loss, bytes)?;
        if loss.left_nothing {
            entry::write_whole(&self.dir.join(UNREVIEWED), b"")?;
        }
        Ok(())
    }

    /// Whether a file has been lost whole since this was last asked.
    pub fn take_unreviewed(&self) -> bool {
        fs::remove_file(self.dir.join(UNREVIEWED)).is_ok()
    }

    pub fn losses_of(&self, path: &str) -> Vec<Loss> {
        disk::paths(&self.lost_folder(path)).filter_map(|file| entry::header(&file)).collect()
    }

    pub fn losses(&self) -> Vec<Loss> {
        let folders = disk::paths(&self.dir).filter(|dir| is_lost_folder(dir));
        folders.flat_map(|dir| disk::paths(&dir)).filter_map(|file| entry::header(&file)).collect()
    }

    /// The file as it was before the loss.
    pub fn lost_bytes(&self, loss: &Loss) -> Option<Vec<u8>> {
        let (_, bytes) = entry::read::<Loss>(&self.lost_folder(&loss.file.path).join(&loss.id))?;
        (xxhash_rust::xxh3::xxh3_64(&bytes) == loss.file.checksum).then_some(bytes)
    }

    pub fn close(&self, loss: &Loss) -> Result<()> {
        let folder = self.lost_folder(&loss.file.path);
        disk::remove(&folder.join(&loss.id))?;
        // It stays while the file has other losses.
        let _ = fs::remove_dir(folder);
        Ok(())
    }
}
