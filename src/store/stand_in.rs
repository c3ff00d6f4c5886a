//! A throwaway copy of the home, for answering where the real one cannot be written, as in an agent's sandbox.
//!
//! Even a command that only asks has to write to the room, so it runs on the copy. Nothing that it finds is kept
//! or sent.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use githook::Checkout;
use tempfile::TempDir;

use crate::base::failure::failure;
use crate::base::home::{self, Home, create_private};
use crate::base::{disk, faults, platform};
use crate::store::copies::Shelf;

const PREFIX: &str = ".agentmash-stand-in-";
const INNER: &str = "home";
/// One that is older was left behind by a process that was killed.
const MAX_USE: Duration = Duration::from_hours(1);
/// A disk with less room than this will not hold what a look writes.
const PROBE_BYTES: usize = 128 << 10;
/// What no look reads, or reads only a part of.
const NOT_COPIED: [&str; 6] = ["bin", "copies", "installs", "log", "server", "turns"];

/// For as long as this lives, [`Home::find`] gives the copy.
pub struct StandIn {
    real: Option<Home>,
    dir: TempDir,
}

impl Drop for StandIn {
    fn drop(&mut self) {
        *home::stand_in() = None;
    }
}

fn probe(dir: &Path) -> io::Result<()> {
    tempfile::tempfile_in(dir)?.write_all(&vec![0; PROBE_BYTES])
}

impl StandIn {
    /// `None` where the real home will do.
    pub fn if_needed(checkout: &Checkout) -> Result<Option<Self>> {
        let rooms = Home::find().and_then(|home| home.folder("rooms"));
        if rooms.is_ok_and(|rooms| probe(&rooms).is_ok()) { Ok(None) } else { Self::new(checkout).map(Some) }
    }

    pub fn new(checkout: &Checkout) -> Result<Self> {
        let places = [std::env::temp_dir(), checkout.git_dir.clone(), checkout.top.clone()];
        let Some(dir) = places.iter().find_map(|place| folder_in(place).ok()) else {
            let cause = "neither the home, the temporary directory nor the checkout can be written";
            return Err(failure(cause, "Set TMPDIR or AGENTMASH_HOME to a folder that can."));
        };
        // It holds keys, so it lies in a folder that only its owner can enter.
        let (real, copy) = (Home::find().ok(), dir.path().join(INNER));
        create_private(&copy).with_context(|| format!("cannot create {}", copy.display()))?;
        if let Some(real) = &real {
            copy_folder(&real.dir, &copy);
        }
        *home::stand_in() = Some((real.as_ref().map(|real| real.dir.clone()), copy));
        Ok(Self { real, dir })
    }

    /// Brings in the copies of files that a rescue in this checkout can draw on.
    pub fn add_copies(&self, checkout: &Checkout) {
        let Some(real) = &self.real else { return };
        for shelf in Shelf::all(real) {
            if shelf.top.starts_with(&checkout.top) || Checkout::at(&shelf.top).is_none() {
                let folder = Path::new("copies").join(shelf.checkout_id.as_str());
                copy_folder(&real.dir.join(&folder), &self.dir.path().join(INNER).join(&folder));
            }
        }
    }
}

fn folder_in(place: &Path) -> io::Result<TempDir> {
    for entry in fs::read_dir(place)?.flatten() {
        let is_left = |found: fs::Metadata| platform::is_owned(&found) && disk::is_older(&found, MAX_USE);
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && entry.metadata().is_ok_and(is_left) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    let dir = tempfile::Builder::new().prefix(PREFIX).tempdir_in(place)?;
    fs::write(dir.path().join(".gitignore"), "*\n")?;
    probe(dir.path()).map(|()| dir)
}

/// A copy can be written whatever the original's mode.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?).map(drop)
}

/// Rooms are left for [`copy_room`]. What cannot be read is logged, so that the answer says that it may be incomplete.
fn copy_folder(from: &Path, to: &Path) {
    let copy = || {
        create_private(to)?;
        for entry in fs::read_dir(from)?.flatten() {
            let (name, Ok(kind)) = (entry.file_name(), entry.file_type()) else { continue };
            if NOT_COPIED.iter().any(|skipped| name == *skipped) {
                continue;
            } else if kind.is_dir() {
                copy_folder(&entry.path(), &to.join(name));
            } else if entry.path().is_file() && !from.ends_with("rooms") {
                copy_file(&entry.path(), &to.join(name)).or_else(unless_missing)?;
            }
        }
        Ok(())
    };
    if let Err(error) = copy().or_else(unless_missing) {
        faults::fault(format!("cannot read {}: {error}", from.display()));
    }
}

fn unless_missing(error: io::Error) -> io::Result<()> {
    if disk::is_absent(&error) { Ok(()) } else { Err(error) }
}

/// Puts the real home's room at `path` in the copy. Tells whether there is such a room.
pub fn copy_room(path: &Path) -> Result<bool> {
    let original = home::stand_in()
        .as_ref()
        .and_then(|(real, copy)| Some(real.as_ref()?.join(path.strip_prefix(copy).ok()?)));
    let Some(original) = original.filter(|original| original.exists()) else { return Ok(false) };
    let log_of = |room: &Path| room.with_extension("db-wal");
    let written = || fs::metadata(&original).map(|found| platform::change_stamp(&found)).ok();
    let log_length = || fs::metadata(log_of(&original)).map_or(0, |found| found.len());
    // Hooks outside the sandbox may append to the log meanwhile, which is harmless. Folding it in is not.
    for _ in 0..20 {
        let before = (written(), log_length());
        let _ = fs::remove_file(log_of(path));
        copy_file(&original, path)
            .and_then(|()| copy_file(&log_of(&original), &log_of(path)).or_else(unless_missing))
            .with_context(|| format!("cannot copy the room {}", original.display()))?;
        if written() == before.0 && log_length() >= before.1 {
            return Ok(true);
        }
    }
    bail!("the room {} kept changing while it was copied", original.display())
}
