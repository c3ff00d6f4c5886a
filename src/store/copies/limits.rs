//! How much is kept, and for how long.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use analysis::time::DAY;
use anyhow::{Context, Result, ensure};

use super::entry::{self, Form, Kept, Loss};
use super::{FOLDER, LABEL, Shelf, is_lost_folder};
use crate::base::disk;
use crate::base::home::Home;

pub const KEPT_DAYS: i64 = 7;
/// For all checkouts of a machine together, as stored.
const MAX_BYTES: u64 = 256 << 20;

/// What this process has been given to keep since it last checked the total.
static SPENT: AtomicU64 = AtomicU64::new(0);

/// Stops one comparison of a flood of large files from filling the disk before the total is checked.
pub(super) fn spend(bytes: usize) -> Result<()> {
    let spent = SPENT.fetch_add(bytes as u64, Ordering::Relaxed);
    let is_allowed = spent < 2 * MAX_BYTES || bytes < 64 << 10;
    ensure!(is_allowed, "too many large files changed at once to copy them all");
    Ok(())
}

/// Every file under `dir`, with its size and its time in epoch milliseconds.
fn files(dir: &Path) -> Vec<(PathBuf, u64, i64)> {
    let list = |entry: fs::DirEntry| match entry.metadata() {
        Ok(found) if found.is_dir() => files(&entry.path()),
        Ok(found) => {
            let written = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            vec![(entry.path(), found.len(), written.map_or(0, |time| time.as_millis() as i64))]
        }
        Err(_) => Vec::new(),
    };
    disk::entries(dir).flat_map(list).collect()
}

/// Deletes what is more than [`KEPT_DAYS`] older than `now`, which has to be a time that can be trusted: in one
/// room's shelves, or with none named everywhere.
pub fn prune(home: &Home, room_id: Option<&str>, now: i64) -> Result<()> {
    let folders = match room_id {
        Some(id) => Shelf::all(home).into_iter().filter(|it| it.room_id == id).map(|it| it.dir).collect(),
        None => vec![home.dir.join(FOLDER)],
    };
    for (file, _, written) in folders.iter().flat_map(|folder| files(folder)) {
        if written < now - KEPT_DAYS * DAY && !file.ends_with(LABEL) {
            disk::remove(&file)?;
            let _ = file.parent().filter(|dir| dir.extension().is_some()).map(fs::remove_dir);
        }
    }
    for shelf in Shelf::all(home).iter().filter(|shelf| !shelf.top.exists() && files(&shelf.dir).len() == 1) {
        let _ = fs::remove_dir_all(&shelf.dir);
    }
    shrink(home, MAX_BYTES)
}

/// Checks the total, if this process has added much to it.
pub fn keep_within_size(home: &Home) -> Result<()> {
    if SPENT.load(Ordering::Relaxed) < 1 << 20 {
        return Ok(());
    }
    SPENT.store(0, Ordering::Relaxed);
    shrink(home, MAX_BYTES)
}

/// The largest go first, because generated files are large and what people write is small. Their descriptions
/// stay, so that a loss is still told and the file is not copied again.
fn shrink(home: &Home, most: u64) -> Result<()> {
    let mut all = files(&home.dir.join(FOLDER));
    let mut total: u64 = all.iter().map(|(_, size, _)| size).sum();
    all.sort_by_key(|(_, size, _)| std::cmp::Reverse(*size));
    for (file, size, _) in all {
        if total <= most {
            break;
        }
        let emptied = |kept| Kept { form: Form::NotKept, ..kept };
        if file.parent().is_some_and(is_lost_folder) {
            match entry::header::<Loss>(&file).filter(Loss::can_be_rescued) {
                Some(loss) => entry::write(&file, &Loss { file: emptied(loss.file), ..loss }, &[])?,
                None => disk::remove(&file)?,
            }
        } else if let Some(kept) = entry::header::<Kept>(&file) {
            entry::write(&file, &emptied(kept), &[])?;
        }
        total = total - size + fs::metadata(&file).map_or(0, |left| left.len());
    }
    Ok(())
}

/// Erases these shelves, and gives the number of copies that they had.
pub fn erase_all(shelves: &[Shelf]) -> Result<usize> {
    let erase = |shelf: &Shelf| {
        let count = shelf.kept_paths().len() + shelf.losses().len();
        fs::remove_dir_all(&shelf.dir).with_context(|| format!("cannot delete {}", shelf.dir.display()))?;
        Ok(count)
    };
    shelves.iter().map(erase).sum()
}

#[cfg(test)]
mod tests {
    use analysis::record::CheckoutId;

    use super::*;

    fn shelf_with(sizes: &[usize]) -> (tempfile::TempDir, Home, Shelf) {
        let dir = tempfile::tempdir().unwrap();
        let home = Home { dir: dir.path().to_owned() };
        let shelf = Shelf::of(&home, &CheckoutId::new("co_1"), "room", dir.path());
        let mut random = fastrand::Rng::with_seed(1);
        for size in sizes {
            let (path, form) = (size.to_string(), Form::File);
            let kept =
                Kept { path, ts: 0, state: 1, base: None, branch: None, form, private: false, checksum: 0 };
            shelf.keep(&kept, &(0..*size).map(|_| random.u8(..)).collect::<Vec<_>>()).unwrap();
        }
        (dir, home, shelf)
    }

    #[test]
    fn the_largest_copies_make_room() {
        let (_dir, home, shelf) = shelf_with(&[100, 9000, 5000, 7000]);
        shrink(&home, 8000).unwrap();
        let left = ["100", "5000", "7000", "9000"].map(|path| shelf.kept(path).unwrap().1.len());
        assert_eq!(left, [100, 5000, 0, 0]);
        assert_eq!(shelf.kept("9000").unwrap().0.form, Form::NotKept);
    }

    #[test]
    fn copies_last_a_week() {
        let (_dir, home, shelf) = shelf_with(&[10]);
        prune(&home, None, crate::base::clock::now() + 6 * DAY).unwrap();
        prune(&home, Some("another"), crate::base::clock::now() + 8 * DAY).unwrap();
        assert!(shelf.has("10"));
        prune(&home, Some("room"), crate::base::clock::now() + 8 * DAY).unwrap();
        assert!(!shelf.has("10"));
    }
}
