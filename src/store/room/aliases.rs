//! Which room a repository belongs to.
//!
//! A room has a random id. Each alias is a small file that holds it, named by a hash of a remote or of a git
//! directory, so that clones of one remote meet, and adding a remote or moving the checkout loses nothing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use githook::remote::{self, Remote};
use githook::{Checkout, Repo};
use sha2::{Digest, Sha256};

use super::Room;
use crate::base::checkout_ids::CheckoutIds;
use crate::base::home::Home;
use crate::base::machine::birth;
use crate::base::{faults, ids};

const SPARES: &str = "run/rooms";

fn alias_file(home: &Home, alias: &str) -> PathBuf {
    home.dir.join("rooms/aliases").join(ids::hex(&Sha256::digest(alias)[..16]))
}

/// A second copy of an alias, which outlives the rooms' folder, so that deleting that is not taken for a first use.
fn spare_file(home: &Home, alias: &str) -> PathBuf {
    home.dir.join(SPARES).join(ids::derived(&[alias]))
}

fn room_of(home: &Home, alias: &str) -> Option<String> {
    id_in(&alias_file(home, alias))
}

fn id_in(file: &Path) -> Option<String> {
    let id = fs::read_to_string(file).ok()?;
    (id.len() == 24 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

fn room_file(home: &Home, id: &str) -> PathBuf {
    home.dir.join(format!("rooms/{id}.db"))
}

fn by_path(dir: &Path) -> String {
    format!("path {}", dir.display())
}

/// A directory's inode and birth time survive a move, and are not shared by a new repository at the old path.
fn by_identity(dir: &Path) -> String {
    // A platform without inodes gives 0.
    match birth(dir).filter(|(inode, _)| *inode != 0) {
        Some((inode, born)) => format!("inode {inode} {born}"),
        None => by_path(dir),
    }
}

/// The aliases of where the repository came from. A clone of a local clone goes back to that one's remote.
///
/// An address that `insteadOf` sends to a mirror counts too, since other clones may use it as it is.
fn by_origin(repo: &Repo, hops: u8) -> Vec<String> {
    let written = repo.written_url().filter(|url| remote::is_full_address(url));
    let mut urls: Vec<String> = repo.remote_url().into_iter().chain(written).collect();
    urls.dedup();
    let aliases = |remote| match remote {
        Remote::Hosted(name) => vec![format!("remote {name}")],
        Remote::Local(dir) => {
            let parent = dir.parent().and_then(Checkout::at).filter(|it| it.common_dir == dir && hops > 0);
            let further = parent.and_then(|parent| Some(by_origin(&Repo::open(parent).ok()?, hops - 1)));
            further.filter(|aliases| !aliases.is_empty()).unwrap_or_else(|| vec![by_identity(&dir)])
        }
    };
    urls.iter().filter_map(|url| remote::identify(url, &repo.checkout.top)).flat_map(aliases).collect()
}

/// The clones of one repository have at least one of these in common.
pub fn lineage(repo: &Repo) -> Vec<String> {
    let origins = by_origin(repo, 3);
    if origins.is_empty() { vec![by_identity(&repo.checkout.common_dir)] } else { origins }
}

/// The id of the room that this repository was last opened in.
pub fn known_room(home: &Home, checkout: &Checkout) -> Option<String> {
    room_of(home, &by_identity(&checkout.common_dir))
}

/// Whether agentmash has opened this repository before.
pub fn has_room(home: &Home, checkout: &Checkout) -> bool {
    known_room(home, checkout).is_some()
}

/// The repository's room, made if there is none. Usually this reads one alias and no remote.
pub fn open(home: &Home, repo: &Repo) -> Result<Room> {
    match known_room(home, &repo.checkout).filter(|id| room_file(home, id).exists()) {
        Some(id) => Room::open(id.clone(), room_file(home, &id)),
        None => reconcile(home, repo).map(|(room, _)| room),
    }
}

/// Opens the room with every alias brought up to date. When a new remote leads to another room than the one
/// that the repository has used, the remote's wins, and the former one comes second.
pub fn reconcile(home: &Home, repo: &Repo) -> Result<(Room, Option<Room>)> {
    let dir = &repo.checkout.common_dir;
    let (origin, identity, path) = (by_origin(repo, 3), by_identity(dir), by_path(dir));
    let own = format!("repository {}", CheckoutIds::of_home(home)?.of(dir));
    let lock = home.lock("rooms")?;
    let former = room_of(home, &identity);
    let id = match origin.is_empty() {
        // Where two addresses have a room each, every clone must choose the same one.
        false => origin.iter().filter_map(|alias| room_of(home, alias)).min().or(former.clone()),
        // A repository that was copied back to its place, or moved to another disk, has a new inode.
        true => former.clone().or_else(|| room_of(home, &own)).or_else(|| room_of(home, &path)),
    };
    let spare = spare_file(home, &identity);
    let last = id_in(&spare);
    let id = id.or_else(|| last.clone());
    let was_known = id.is_some();
    let id = id.map_or_else(|| ids::random_bytes().map(|bytes| ids::hex(&bytes[..12])), Ok)?;
    let file = room_file(home, &id);
    let failed = || format!("cannot create the room {}", file.display());
    home.folder("rooms/aliases")?;
    if !was_known {
        Room::announce(&file).with_context(failed)?;
    }
    // The identity goes last, because finding it is what lets others skip all this.
    let aliases = origin.iter().chain([&own, &path, &identity]);
    for alias in aliases.filter(|alias| room_of(home, alias).as_ref() != Some(&id)) {
        let target = alias_file(home, alias);
        agents::write_atomically(&target, id.as_bytes())
            .with_context(|| format!("cannot write {}", target.display()))?;
    }
    // The file comes after its aliases, so that a kill in between leaves no room that nothing leads to.
    if !file.exists() {
        Room::provide(&file, was_known).with_context(failed)?;
    }
    if last.as_ref() != Some(&id) {
        let noted = home.folder(SPARES).and_then(|_| Ok(fs::write(&spare, &id)?));
        noted.unwrap_or_else(faults::skipped);
    }
    drop(lock);
    let former = former.filter(|former| *former != id);
    let former = former.and_then(|id| Room::open(id.clone(), room_file(home, &id)).ok());
    Ok((Room::open(id, file)?, former))
}
