//! The post-commit files of one folder: reading them, putting the shim among them and taking it out.

use std::path::{Path, PathBuf};

use super::chain::Chain;
use super::file::{self, HookFile, Kind};
use super::ledger::{Deed, Ledger};
use super::manager::Manager;
use super::shim;
use crate::{Error, Result};

#[derive(Debug)]
pub struct Folder {
    pub dir: PathBuf,
    pub hook: HookFile,
    /// Where we move a hook that was there first.
    pub local: HookFile,
    /// Where pre-commit and prek move one, and go on running it.
    pub legacy: HookFile,
    /// Where lefthook moves one, and never runs it.
    pub old: HookFile,
}

/// What `post-commit.local` is to us.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Local {
    Absent,
    /// The shim runs it.
    Chained,
    /// We moved it, and its manager has since written it afresh as `post-commit`.
    Superseded,
    /// We moved it, the shim is gone, and its old place is empty.
    Orphaned,
    /// Nothing shows that it is safe to move.
    Taken,
}

impl Folder {
    pub fn read(dir: &Path) -> Self {
        let read = |suffix| HookFile::read(dir.join(format!("post-commit{suffix}")));
        let [hook, local, legacy, old] = ["", ".local", ".legacy", ".old"].map(read);
        Self { dir: dir.to_owned(), hook, local, legacy, old }
    }

    /// Where a shim belongs. Renaming the hook of pre-commit or prek would break it at their next install.
    pub fn slot(&self) -> &HookFile {
        if self.hook.manager().is_some_and(Manager::runs_legacy) { &self.legacy } else { &self.hook }
    }

    pub fn shims(&self) -> impl Iterator<Item = &HookFile> {
        [&self.hook, &self.legacy, &self.old, &self.local].into_iter().filter(|file| file.is_ours())
    }

    pub fn local_state(&self, ledger: &Ledger) -> Local {
        let moved_by_us = ledger.has(Deed::Chained, &self.dir) || self.shims().next().is_some();
        let same_manager = self.local.manager().is_some() && self.local.manager() == self.hook.manager();
        if !self.local.is_foreign() {
            Local::Absent
        } else if moved_by_us && self.hook.is_foreign() && (same_manager || self.local_is_copy()) {
            Local::Superseded
        } else if self.slot().is_ours() {
            Local::Chained
        } else if moved_by_us && self.slot().kind == Kind::Absent && !self.old.is_ours() {
            Local::Orphaned
        } else {
            Local::Taken
        }
    }

    fn local_is_copy(&self) -> bool {
        let bytes = |file: &HookFile| (file.kind == Kind::File).then(|| std::fs::read(&file.path).ok())?;
        bytes(&self.local).is_some_and(|local| Some(local) == bytes(&self.hook))
    }

    /// The shim that suits the hook now in `post-commit.local`.
    pub fn wanted_shim(&self) -> String {
        shim::render(&self.local.chain().unwrap_or(Chain::Direct))
    }
}

/// Puts the shim in its slot, moving a hook that is there to `post-commit.local`. The folder is tidy.
pub fn place(dir: &Path, ledger: &mut Ledger, done: &mut Vec<String>) -> Result<()> {
    let folder = Folder::read(dir);
    let (slot, local) = (folder.slot(), &folder.local);
    let moves = slot.is_foreign();
    if moves && local.kind != Kind::Absent {
        return Err(Error::io(&local.path)(std::io::ErrorKind::AlreadyExists.into()));
    }
    let text =
        if moves { shim::render(&slot.chain().unwrap_or(Chain::Direct)) } else { folder.wanted_shim() };
    if slot.text != text || !slot.executable {
        ledger.create_dir(dir)?;
        // Staging comes first, so that a full disk leaves the user's hook where it was.
        let staged = file::stage(&slot.path, text.as_bytes())?;
        file::set_mode(staged.path(), 0o755).map_err(Error::io(&slot.path))?;
        if moves {
            ledger.note(Deed::Chained, dir)?;
            file::rename(&slot.path, &local.path)?;
            done.push(format!("Moved {} to post-commit.local, where it runs first.", slot.path.display()));
        }
        file::commit(staged, &slot.path)?;
        done.push(format!("Wrote the shim to {}.", slot.path.display()));
    }
    if local.is_foreign() {
        ledger.note(Deed::Chained, dir)?;
    }
    ledger.note(Deed::Placed, dir)
}

/// Clears what a manager's reinstall left of an earlier shim, and keeps a shim that is in its slot.
pub fn tidy(dir: &Path, ledger: &mut Ledger, done: &mut Vec<String>) -> Result<()> {
    let folder = Folder::read(dir);
    match folder.local_state(ledger) {
        Local::Superseded => retire(&folder, done)?,
        Local::Orphaned => restore(&folder.local, folder.slot(), done)?,
        Local::Absent | Local::Chained | Local::Taken => {}
    }
    for stray in folder.shims().filter(|shim| shim.path != folder.slot().path) {
        take_out(dir, stray, done)?;
    }
    if Folder::read(dir).local.is_foreign() { Ok(()) } else { ledger.forget(Deed::Chained, dir) }
}

/// Leaves the folder as it would be had the shim never been there.
pub fn clear(dir: &Path, ledger: &mut Ledger, done: &mut Vec<String>) -> Result<()> {
    tidy(dir, ledger, done)?;
    let folder = Folder::read(dir);
    if folder.slot().is_ours() {
        take_out(dir, folder.slot(), done)?;
    }
    if !Folder::read(dir).local.is_foreign() {
        ledger.forget(Deed::Chained, dir)?;
    }
    ledger.forget(Deed::Placed, dir)
}

/// The chained hook takes the shim's place, wherever a manager has moved that, unless another shim runs it.
fn take_out(dir: &Path, shim: &HookFile, done: &mut Vec<String>) -> Result<()> {
    let folder = Folder::read(dir);
    done.push(format!("Removed the shim {}.", shim.path.display()));
    let is_last = folder.shims().count() == 1;
    if is_last && folder.local.is_foreign() {
        restore(&folder.local, shim, done)
    } else {
        file::remove(&shim.path)
    }
}

fn restore(local: &HookFile, place: &HookFile, done: &mut Vec<String>) -> Result<()> {
    file::rename(&local.path, &place.path)?;
    done.push(format!("Moved post-commit.local back to {}.", place.path.display()));
    Ok(())
}

/// An exact copy can go. One that differs may hold somebody's edits, so it is only set aside.
fn retire(folder: &Folder, done: &mut Vec<String>) -> Result<()> {
    let local = &folder.local.path;
    if folder.local_is_copy() {
        done.push(format!("Removed {}, an exact copy of post-commit.", local.display()));
        return file::remove(local);
    }
    let mut aside = folder.dir.join("post-commit.before-agentmash");
    for number in 2_u64.. {
        if aside.symlink_metadata().is_err() {
            break;
        }
        aside.set_file_name(format!("post-commit.before-agentmash.{number}"));
    }
    done.push(format!("Kept {}, which its manager has replaced, as {}.", local.display(), aside.display()));
    file::rename(local, &aside)
}
