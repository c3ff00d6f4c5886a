//! Telling this machine from others that share or copied its home, whatever it is called today.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::base::home::{Home, create_private};
use crate::base::{disk, ids, platform};

const NAMES: &str = "machines/names";
/// More than this many come from sandboxes and containers that are long gone.
const MAX_NAMES: usize = 1000;

#[derive(Debug, Clone)]
pub struct Machine {
    /// Where the home keeps what is this machine's alone.
    pub dir: PathBuf,
    /// The host name that it had when it was first seen.
    pub name: String,
    /// It has been this machine, with this home, since this time in epoch milliseconds, as far as is known.
    pub since: i64,
}

/// A file's inode and its birth time in nanoseconds. They survive a move, and a copy has others.
pub fn birth(path: &Path) -> Option<(u64, u128)> {
    let found = fs::metadata(path).ok()?;
    let born = found.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|age| !age.is_zero())?;
    Some((platform::inode(path, &found).unwrap_or(0), born.as_nanos()))
}

impl Machine {
    /// `key_file` is written once in each home, so its birth tells a home from a copy of it.
    pub fn find(home: &Home, key_file: &Path) -> Self {
        let host = gethostname::gethostname().to_string_lossy().into_owned();
        let system = platform::system_id();
        // Containers of one image have one system id, and each has a root of its own.
        let (root, key) = (birth(Path::new(platform::INSTALLATION)), birth(key_file));
        let container = root.is_none().then(platform::container_root).flatten();
        let is_told_apart = root.is_some() || system.is_some() || container.is_some();
        let traits = is_told_apart.then(|| format!("{system:?} {root:?} {container:?} {key:?}"));
        // A sandbox has a root of its own too, and is known for the same machine by its host name.
        let names = home.dir.join(NAMES);
        let files = traits.iter().chain([&host]).map(|alias| names.join(ids::derived(&[alias])));
        let read = |file: &Path| fs::read_to_string(file).ok().filter(|name| !name.is_empty());
        let found: Vec<(Option<String>, PathBuf)> = files.map(|file| (read(&file), file)).collect();
        let name = found.iter().find_map(|(name, _)| name.clone()).unwrap_or(host);
        for (_, file) in found.iter().filter(|(name, _)| name.is_none()) {
            // A home that cannot be written leaves today's name in use.
            let _ = create_private(&names).and_then(|()| fs::write(file, &name));
        }
        let dir = home.dir.join("machines/places").join(ids::derived(&[&name]));
        let since = [root, key].into_iter().flatten().map(|(_, born)| (born / 1_000_000) as i64).max();
        Self { dir, name, since: since.unwrap_or(0) }
    }

    /// Forgets some names once there are too many.
    pub fn prune(home: &Home) {
        let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
        let mut files: Vec<_> = disk::entries(&home.dir.join(NAMES)).filter_map(dated).collect();
        files.sort();
        // The oldest are the lasting machines', and the newest may be in use.
        for (_, file) in files.iter().rev().skip(MAX_NAMES / 2).take(files.len().saturating_sub(MAX_NAMES)) {
            let _ = fs::remove_file(file);
        }
    }
}
