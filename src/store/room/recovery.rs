//! Starting afresh when a room's file is damaged or gone. The fresh room keeps the id, and with it the aliases and
//! the accepted server.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Room;
use crate::base::home::Home;
use crate::base::{clock, disk, platform};
use crate::store::copies::Shelf;
use crate::store::stand_in;

const FRESH_START: &str = "fresh start";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FreshStart {
    pub ts: i64,
    /// Where the damaged file now is. `None` for one that was deleted.
    pub kept_at: Option<PathBuf>,
}

/// Tells one file at a path from the next. `None` where there is none.
pub(super) type Identity = Option<(Option<u64>, Option<std::time::SystemTime>)>;

pub(super) fn identity(path: &Path) -> Identity {
    fs::metadata(path).ok().map(|found| (platform::inode(path, &found), platform::birth(&found)))
}

fn home_of(room: &Path) -> Home {
    Home { dir: room.ancestors().nth(2).unwrap_or(room).to_owned() }
}

fn verdict(path: &Path) -> PathBuf {
    path.with_extension("db.given-up")
}

/// Sets aside a file that this process has open. Where that cannot be done, it is left to the next that opens it.
pub(super) fn give_up(path: &Path, opened: Identity) -> Result<()> {
    match platform::MOVES_OPEN_DATABASES {
        true => set_aside(path, opened),
        false => Ok(fs::write(verdict(path), format!("{opened:?}"))?),
    }
}

pub(super) fn is_given_up(path: &Path, opened: Identity) -> bool {
    !platform::MOVES_OPEN_DATABASES
        && fs::read_to_string(verdict(path)).is_ok_and(|it| it == format!("{opened:?}"))
}

/// Moves the file away and starts a fresh one, unless another process has done so since it was `opened`.
pub(super) fn set_aside(path: &Path, opened: Identity) -> Result<()> {
    let _alone = home_of(path).lock("rooms")?;
    if opened.is_none() || identity(path) != opened {
        return Ok(());
    }
    let aside = path.with_extension(format!("{}.damaged", clock::now()));
    fs::rename(path, &aside).with_context(|| format!("cannot move the damaged room {}", path.display()))?;
    // The log holds the newest records, and SQLite finds it by this name.
    let _ = fs::rename(path.with_extension("db-wal"), aside.with_extension("damaged-wal"));
    let _ = fs::remove_file(verdict(path));
    start_afresh(path, Some(aside))
}

fn start_afresh(path: &Path, kept_at: Option<PathBuf>) -> Result<()> {
    Room::create(path)?;
    let id = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let room = Room::connect(id, path.to_owned())?;
    room.set_meta(FRESH_START, &FreshStart { ts: clock::now(), kept_at })?;
    // Git does not know of other clones, but the copies of their uncommitted files name them.
    let mut shelves = Shelf::all(&home_of(path)).into_iter().filter(|shelf| shelf.room_id == room.id);
    shelves.try_for_each(|shelf| room.update_checkout(&shelf.checkout_id, &shelf.top, |_| ()).map(drop))
}

impl Room {
    /// Leaves a draft for a room that is about to get its first aliases, so that it does not pass for a deleted one
    /// if this process is killed before it has made the file.
    pub(super) fn announce(path: &Path) -> Result<()> {
        Ok(fs::write(path.with_extension("db.new"), "")?)
    }

    /// Deletes this room's files that were set aside, since nothing can erase a part of a damaged file.
    pub(super) fn erase_set_aside(&self) -> Result<()> {
        let Some(folder) = self.path.parent() else { return Ok(()) };
        for entry in fs::read_dir(folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(&format!("{}.", self.id)) && name.contains(".damaged") {
                disk::remove(&entry.path())?;
            }
        }
        Ok(())
    }

    /// Makes the file of a room that has none. The caller holds the lock on the rooms' folder.
    pub(super) fn provide(path: &Path, was_known: bool) -> Result<()> {
        // A draft is what a first attempt leaves when it is killed, or meets a full disk.
        let was_made = was_known && !path.with_extension("db.new").exists();
        match stand_in::copy_room(path)? {
            true => Ok(()),
            false if was_made => start_afresh(path, None),
            false => Self::create(path),
        }
    }

    /// False once the file that this has open was deleted or set aside.
    pub fn is_in_place(&self) -> bool {
        identity(&self.path) == self.identity && !is_given_up(&self.path, self.identity)
    }

    /// For after work that passes over its errors, one of which may have had the file set aside.
    pub fn require_in_place(&self) -> Result<()> {
        let replaced = || super::errors::damaged(&self.path, "it was replaced while in use");
        self.is_in_place().then_some(()).ok_or_else(replaced)
    }

    pub fn fresh_start(&self) -> Result<Option<FreshStart>> {
        self.cached(FRESH_START)
    }
}
