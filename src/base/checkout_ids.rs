//! The ids of checkouts and repositories.
//!
//! An id is first derived from the machine's name and the path, as the Node client does, which gives neither away.
//! From then on it belongs to the git directory: a small file for each path notes which directory was seen there, so
//! that the same directory at another path gets the same id.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use analysis::record::CheckoutId;
use anyhow::{Context, Result};
use githook::{Checkout, folders_beside};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use crate::base::home::Home;
use crate::base::machine::{Machine, birth};
use crate::base::{disk, ids, platform};

/// For how long after it was noted a checkout that is gone can turn up elsewhere, once there are many such.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MANY_PLACES: usize = 200;

/// What a git directory is recognised by.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Traits {
    /// The same after a rename and through a mount.
    inode: String,
    /// When git wrote a file that it never writes again. A move to another disk keeps that, and so may a copy.
    made: Option<String>,
}

impl Traits {
    /// `path` is the top of a checkout, or a repository's common directory.
    fn at(path: &Path) -> Option<Self> {
        let (kind, dir) = match Checkout::at(path) {
            Some(checkout) => ("checkout", checkout.git_dir),
            None => path.join("HEAD").is_file().then(|| ("repository", path.to_owned()))?,
        };
        let written = |name| disk::modified(&dir.join(name))?.duration_since(UNIX_EPOCH).ok();
        let made = ["commondir", "description"].into_iter().find_map(written);
        let name = dir.file_name()?.to_string_lossy();
        let made = made.map(|time| format!("{kind} {name} {}", time.as_nanos()));
        let inode = match birth(&dir) {
            Some((inode, born)) => format!("{kind} {inode} {born}"),
            // An inode's number alone is soon used again.
            None => format!("{kind} {:?} {made:?}", platform::inode(&dir, &fs::metadata(&dir).ok()?)),
        };
        Some(Self { inode, made })
    }
}

/// What was last seen at one path.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Place {
    id: CheckoutId,
    path: Vec<u8>,
    traits: Traits,
}

impl Place {
    fn read(file: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(file).ok()?).ok()
    }

    fn path(&self) -> PathBuf {
        githook::hooks::path_from_bytes(&self.path)
    }

    fn is_at(&self, path: &Path) -> bool {
        Traits::at(path).is_some_and(|traits| traits.inode == self.traits.inode)
    }

    /// Where its directory has been moved to, if that is close by.
    fn find_nearby(&self) -> Option<PathBuf> {
        let path = self.path();
        let (top, inner) = match path.parent().filter(|_| path.ends_with(".git")) {
            Some(top) => (top, Some(".git")),
            None => (&*path, None),
        };
        let worktrees = Checkout::at(top).into_iter().flat_map(|it| it.siblings()).map(|it| it.top);
        let nearby = folders_beside(top).chain(worktrees);
        nearby.map(|dir| inner.map_or(dir.clone(), |name| dir.join(name))).find(|dir| self.is_at(dir))
    }
}

#[derive(Clone)]
pub struct CheckoutIds {
    mac: Hmac<Sha256>,
    pub machine: Machine,
    known: RefCell<HashMap<PathBuf, CheckoutId>>,
}

impl CheckoutIds {
    pub fn of_home(home: &Home) -> Result<Self> {
        let path = home.dir.join("checkout-key");
        let key = match fs::read_to_string(&path) {
            Err(error) if disk::is_absent(&error) => Self::create_key(home, &path),
            other => other.map_err(Into::into),
        };
        let key = key.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self::new(key.trim(), Machine::find(home, &path)))
    }

    fn create_key(home: &Home, path: &Path) -> Result<String> {
        let mut file = tempfile::NamedTempFile::new_in(home.folder("")?)?;
        file.write_all(ids::hex(&ids::random_bytes()?).as_bytes())?;
        file.as_file().sync_all()?;
        // Of several first hooks, one wins and all read its key.
        let _ = file.persist_noclobber(path);
        Ok(fs::read_to_string(path)?)
    }

    fn new(key: &str, machine: Machine) -> Self {
        let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes a key of any length");
        Self { mac: mac.chain_update(&machine.name).chain_update([0]), machine, known: RefCell::default() }
    }

    fn derive(&self, path: &Path, salt: &str) -> CheckoutId {
        let mac = self.mac.clone().chain_update(path.as_os_str().as_encoded_bytes()).chain_update(salt);
        CheckoutId::new(format!("co_{}", ids::encode(&mac.finalize().into_bytes(), 22)))
    }

    fn file(&self, path: &Path) -> PathBuf {
        self.machine.dir.join(self.derive(path, "").as_str())
    }

    /// The id of the checkout or the repository that is at `path`, or was last.
    pub fn of(&self, path: &Path) -> CheckoutId {
        if let Some(id) = self.known.borrow().get(path) {
            return id.clone();
        }
        let id = match (Place::read(&self.file(path)), Traits::at(path)) {
            (Some(last), now) if now.as_ref().is_none_or(|now| now.inode == last.traits.inode) => last.id,
            (last, Some(now)) => {
                let id = self.choose(path, &now, last);
                self.note(path, &id, now);
                id
            }
            (_, None) => self.derive(path, ""),
        };
        self.known.borrow_mut().insert(path.to_owned(), id.clone());
        id
    }

    /// Names the repository of `checkout` among a room's clones.
    pub fn of_repo(&self, checkout: &Checkout) -> String {
        self.of(&checkout.common_dir).to_string()
    }

    /// The id for a directory that has not been seen at `path`. Processes that choose at once choose alike.
    fn choose(&self, path: &Path, now: &Traits, last: Option<Place>) -> CheckoutId {
        let places = self.places();
        if let Some(same) = places.iter().find(|place| place.traits.inode == now.inode) {
            return same.id.clone();
        }
        let is_taken =
            |id: &CheckoutId| places.iter().any(|place| place.id == *id && place.is_at(&place.path()));
        if let Some(last) = last.filter(|last| !is_taken(&last.id)) {
            // What was here has either been renamed, or been put back from a copy.
            match last.find_nearby() {
                Some(moved_to) => self.note(&moved_to, &last.id, last.traits),
                None => return last.id,
            }
            return self.derive(path, &now.inode);
        }
        let has_come = |place: &&Place| {
            now.made.is_some()
                && place.traits.made == now.made
                && !is_taken(&place.id)
                && !place.path().exists()
                && place.find_nearby().is_none()
        };
        let plain = self.derive(path, "");
        match places.iter().find(has_come) {
            Some(moved) => moved.id.clone(),
            None if is_taken(&plain) => self.derive(path, &now.inode),
            None => plain,
        }
    }

    /// In a home that cannot be written, the choice is made again each time.
    fn note(&self, path: &Path, id: &CheckoutId, traits: Traits) {
        let place = Place { id: id.to_owned(), path: path.as_os_str().as_encoded_bytes().to_vec(), traits };
        if let Ok(bytes) = serde_json::to_vec(&place) {
            let _ = disk::write_whole(&self.file(path), &bytes);
        }
    }

    fn places(&self) -> Vec<Place> {
        files(&self.machine.dir).iter().filter_map(|file| Place::read(file)).collect()
    }

    /// Where the checkout `id` is now, if it has left `top`.
    pub fn moved_to(&self, id: &CheckoutId, top: &Path) -> Option<PathBuf> {
        if Checkout::at(top).is_some() && self.of(top) == *id {
            return None;
        }
        let places: Vec<Place> = self.places().into_iter().filter(|place| place.id == *id).collect();
        let seen = places.iter().find(|place| place.is_at(&place.path())).map(Place::path);
        seen.or_else(|| places.iter().find_map(Place::find_nearby))
    }

    /// Gives the checkout at `top` an id from before places were noted, unless some machine of this home has it.
    pub fn take_over(&self, top: &Path, id: &CheckoutId) {
        let machines = self.machine.dir.parent().map(files).unwrap_or_default();
        let mut places = machines.iter().flat_map(|dir| files(dir)).filter_map(|file| Place::read(&file));
        if let Some(traits) = Traits::at(top).filter(|_| !places.any(|place| place.id == *id)) {
            self.note(top, id, traits);
            self.known.borrow_mut().insert(top.to_owned(), id.to_owned());
        }
    }

    /// Forgets the places that have long been empty.
    pub fn prune(&self) {
        let all = files(&self.machine.dir);
        for file in all.iter().filter(|_| all.len() > MANY_PLACES) {
            let is_old = fs::metadata(file).is_ok_and(|found| disk::is_older(&found, KEPT_FOR));
            if is_old && Place::read(file).is_some_and(|place| !place.path().exists()) {
                let _ = fs::remove_file(file);
            }
        }
    }
}

/// What is in a folder, in a fixed order and less the drafts.
fn files(dir: &Path) -> Vec<PathBuf> {
    let mut files: Vec<PathBuf> = disk::paths(dir).collect();
    files.sort();
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkout_ids_follow_the_protocol() {
        let dir = tempfile::tempdir().unwrap();
        let machine = Machine { dir: dir.path().to_owned(), name: "host".to_owned(), since: 0 };
        assert_eq!(
            CheckoutIds::new(&"ab".repeat(32), machine).of(Path::new("/srv/shop")).as_str(),
            "co_XC3AvPaueWdDGRG5jj7TWa"
        );
    }
}
