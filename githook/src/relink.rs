//! Pairing a linked worktree with its git directory after either has moved.
//!
//! Git joins the two by absolute paths, which lead nowhere once the project is moved or mounted elsewhere. This
//! finds what `git worktree repair` would write, and writes nothing.

use std::fs;
use std::path::{Path, PathBuf};

use gix::discover::parse;
use gix::discover::path::from_plain_file_relative_to_file;

/// The most folders beside a checkout that are looked into.
const MAX_NEIGHBOURS: usize = 500;

/// The folders that are in the same folder as `path`, which need not exist.
pub fn folders_beside(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = path.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(|entry| entry.path()).take(MAX_NEIGHBOURS)
}

/// The git directory that a worktree's `.git` file names.
pub(crate) fn named_git_dir(top: &Path) -> Option<PathBuf> {
    Some(top.join(parse::gitdir(&fs::read(top.join(".git")).ok()?).ok()?))
}

/// The worktree that a git directory names.
pub(crate) fn named_top(git_dir: &Path) -> Option<PathBuf> {
    Some(from_plain_file_relative_to_file(&git_dir.join("gitdir"))?.ok()?.parent()?.to_owned())
}

/// Where `old` would be if it had moved along with some folder above `anchor`.
fn carried_along<'a>(old: &'a Path, anchor: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    let tails = move || old.ancestors().skip(1).filter_map(move |above| old.strip_prefix(above).ok());
    anchor.ancestors().skip(1).flat_map(move |above| tails().map(move |tail| above.join(tail)))
}

/// Whether the two were a pair at the paths that they name, and have either moved as one or the git directory alone.
fn belong_together(top: &Path, git_dir: &Path) -> bool {
    let (Some(old_git_dir), Some(old_top)) = (named_git_dir(top), named_top(git_dir)) else { return false };
    let moved_as_one = old_top.ancestors().zip(top.ancestors()).any(|(from, to)| {
        let have_same_tail = |old: &Path, new: &Path| {
            old.strip_prefix(from).is_ok_and(|tail| new.strip_prefix(to) == Ok(tail))
        };
        have_same_tail(&old_top, top) && have_same_tail(&old_git_dir, git_dir)
    });
    moved_as_one || (old_top == top && !old_git_dir.exists())
}

/// The git directory of the worktree at `top`, whose `.git` file names one that is not there.
pub(crate) fn git_dir_of(top: &Path) -> Option<PathBuf> {
    let old = named_git_dir(top)?;
    let (name, common_dir) =
        (old.file_name()?, old.parent().filter(|dir| dir.ends_with("worktrees"))?.parent()?);
    let old_main = common_dir.parent().filter(|_| common_dir.ends_with(".git")).unwrap_or(common_dir);
    let renamed = [old_main, top].into_iter().flat_map(folders_beside);
    let renamed =
        renamed.flat_map(|dir| [".git/worktrees", "worktrees"].map(|inner| dir.join(inner).join(name)));
    let found =
        carried_along(&old, top).chain(renamed).find(|dir| dir.is_dir() && belong_together(top, dir))?;
    // Git is told of it by `GIT_DIR`, which skips its own check of the owner.
    gix::sec::identity::is_path_owned_by_current_user(&found).ok()?.then(|| crate::canonical(found).ok())?
}

/// The worktree of `git_dir`, which is no longer at `old`.
pub(crate) fn top_of(git_dir: &Path, old: &Path) -> Option<PathBuf> {
    let common_dir = git_dir.parent()?.parent()?;
    let top = carried_along(old, common_dir).find(|top| top.is_dir() && belong_together(top, git_dir))?;
    crate::canonical(top).ok()
}
