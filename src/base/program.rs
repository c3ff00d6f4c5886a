//! The binary that hooks run, `~/.agentmash/bin/agentmash`.
//!
//! It is a link where the installed binary stays in its place, so that an upgrade takes effect by itself. It is a
//! copy where a package manager may clear or move the original.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::base::{disk, platform};

/// The only argument of a process that does nothing but [`keep`] itself. It is not for people.
pub const COMMAND: &str = "--keep";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Beside the binary: which one it is.
const NOTE: &str = ".kept.json";
/// The folders in which npm and its kin, pip, pipx, uv, Homebrew, Nix and agents' plugins keep packages.
const MANAGED: &str =
    "node_modules _npx site-packages pipx uv archive-v0 Cellar Caskroom nix plugins .cache cache Caches";

/// Where hook lines look first. They name the user's home, whatever `AGENTMASH_HOME` says.
pub fn kept_path() -> Option<PathBuf> {
    let path = std::env::home_dir().filter(|home| home.is_absolute())?.join(".agentmash/bin/agentmash");
    Some(path.with_extension(std::env::consts::EXE_EXTENSION))
}

/// A file's length and time, which change when it is replaced.
type Stamp = (u64, SystemTime);

fn stamp(path: &Path) -> io::Result<Stamp> {
    fs::metadata(path).and_then(|found| Ok((found.len(), found.modified()?)))
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Build {
    version: String,
    path: PathBuf,
    stamp: Stamp,
}

#[derive(Serialize, Deserialize)]
struct Note {
    source: Build,
    is_copy: bool,
    /// Of the kept binary when this was written.
    stamp: Stamp,
}

impl Build {
    fn running() -> Result<Self> {
        let path = std::env::current_exe().and_then(githook::canonical).context("cannot find this binary")?;
        Ok(Self { version: VERSION.into(), stamp: stamp(&path)?, path })
    }

    /// Orders versions, with a pre-release before its release.
    fn rank(&self) -> (Vec<u64>, bool) {
        let numbers = self.version.split(['-', '+']).next().unwrap_or_default().split('.');
        (numbers.map_while(|number| number.parse().ok()).collect(), !self.version.contains('-'))
    }

    /// A path to it that outlasts upgrades and cleared caches, if it has one.
    fn lasting_path(&self) -> Option<PathBuf> {
        let is_managed = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            MANAGED.split(' ').any(|known| known == name)
                || name.contains(&self.version)
                || folder.join("pyvenv.cfg").exists()
        };
        if !self.path.ancestors().skip(1).any(is_managed) {
            return Some(self.path.clone());
        }
        // Homebrew points `opt/NAME` at whichever version in `Cellar/NAME` is current.
        let keg = self
            .path
            .ancestors()
            .find(|keg| keg.ancestors().nth(2).is_some_and(|it| it.ends_with("Cellar")))?;
        let current = keg.ancestors().nth(3)?.join("opt").join(keg.parent()?.file_name()?);
        Some(current.join(self.path.strip_prefix(keg).ok()?)).filter(|path| self.is_at(path))
    }

    fn is_at(&self, path: &Path) -> bool {
        githook::canonical(path).is_ok_and(|target| target == self.path)
    }

    /// Whether `kept` leads to it by a path that may not last, as a link of release 0.1.0 may.
    fn is_loosely_linked(&self, kept: &Path) -> bool {
        self.is_at(kept) && fs::read_link(kept).is_ok_and(|target| Some(target) != self.lasting_path())
    }

    /// Whether it should take the place of the kept binary, which has this stamp now, without being asked to.
    fn supersedes(&self, note: &Note, kept: Stamp) -> bool {
        let (old, is_as_noted) = (&note.source, note.stamp == kept);
        if !note.is_copy {
            // A link's target may have been upgraded since, to a version that is not known.
            return is_as_noted && self.rank() > old.rank();
        }
        let was_reinstalled = self.path == old.path && self.stamp != old.stamp;
        !is_as_noted || was_reinstalled || (self.rank(), self.stamp.1) > (old.rank(), old.stamp.1)
    }

    fn keep_at(self, kept: &Path) -> io::Result<()> {
        let folder = kept.parent().unwrap_or(kept);
        if !self.is_at(kept) || self.is_loosely_linked(kept) {
            disk::make_folder_of(kept)?;
            let drafts = tempfile::TempDir::with_prefix_in(".draft-", folder)?;
            let draft = drafts.path().join("new");
            match self.lasting_path() {
                Some(path) => platform::link_program(&path, &draft)?,
                None => drop(fs::copy(&self.path, &draft)?),
            }
            // Windows lets a running program be moved, but not replaced.
            fs::rename(&draft, kept).or_else(|_| {
                fs::rename(kept, drafts.path().join("old")).and_then(|()| fs::rename(&draft, kept))
            })?;
        }
        let is_copy = !kept.is_symlink() && !self.is_at(kept);
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        // A path that is not UTF-8 leaves the note empty, which only ends the renewing.
        file.write_all(
            &serde_json::to_vec(&Note { is_copy, stamp: stamp(kept)?, source: self }).unwrap_or_default(),
        )?;
        Ok(file.persist(folder.join(NOTE)).map(drop)?)
    }
}

fn note_of(kept: &Path) -> Option<Note> {
    serde_json::from_slice(&fs::read(kept.with_file_name(NOTE)).ok()?).ok()
}

/// Whether hooks run this very build, as itself or as a copy.
fn is_kept(build: &Build, kept: &Path) -> bool {
    let is_intact = |note: &Note| stamp(kept).is_ok_and(|now| now == note.stamp);
    !build.is_loosely_linked(kept)
        && note_of(kept)
            .filter(is_intact)
            .is_some_and(|note| note.source == *build || (note.is_copy && build.is_at(kept)))
}

/// Has hooks run this binary from now on.
pub fn keep() -> Result<()> {
    let (kept, build) = (kept_path().context("there is no home directory")?, Build::running()?);
    if is_kept(&build, &kept) {
        return Ok(());
    }
    build.keep_at(&kept).with_context(|| format!("cannot put this binary at {}", kept.display()))
}

/// A path to this binary that a script may hold on to.
pub fn lasting_path() -> Result<PathBuf> {
    match Build::running()?.lasting_path() {
        Some(path) => Ok(path),
        None => keep().and_then(|()| kept_path().context("there is no home directory")),
    }
}

/// What [`is_due`] says where no binary is kept yet.
#[derive(Clone, Copy, PartialEq)]
pub enum Absent {
    Leave,
    /// Keep one from a package, since a hook that runs it has probably come through a launcher.
    Keep,
    /// Keep this one wherever it is, since committed entries and git's hook would not find a plugin's.
    KeepAny,
}

/// Whether this binary should be kept without being asked to, because the one that hooks run is older or gone.
pub fn is_due(absent: Absent) -> bool {
    let (Some(kept), Ok(build)) = (kept_path(), Build::running()) else { return false };
    match stamp(&kept) {
        Ok(_) if build.is_at(&kept) => kept.is_symlink() && !is_kept(&build, &kept),
        Ok(now) => note_of(&kept).is_some_and(|note| build.supersedes(&note, now)),
        Err(_) => {
            kept.is_symlink()
                || absent == Absent::KeepAny
                || (absent == Absent::Keep && build.lasting_path().as_ref() != Some(&build.path))
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::*;

    fn build(version: &str, path: &str, second: u64) -> Build {
        Build {
            version: version.into(),
            path: path.into(),
            stamp: (1, UNIX_EPOCH + Duration::from_secs(second)),
        }
    }

    #[test]
    fn only_a_binary_that_no_package_manager_may_clear_is_linked() {
        let lasts = |folder| build("1.2.3", &format!("{folder}/agentmash"), 0).lasting_path().is_some();
        for folder in
            ["/usr/local/bin", "/home/a/.cargo/bin", "/home/a/.local/bin", "/home/a/agentmash/target/debug"]
        {
            assert!(lasts(folder), "{folder}");
        }
        for folder in [
            "/home/a/.nvm/versions/node/v22/lib/node_modules/a/bin",
            "/home/a/.local/share/uv/tools/a/bin",
            "/home/a/.local/share/pipx/venvs/a/bin",
            "/home/a/.local/share/mise/installs/a/1.2.3/bin",
            "/Users/a/Library/Caches/pnpm/dlx/f00",
            "/nix/store/f00-a/bin",
        ] {
            assert!(!lasts(folder), "{folder}");
        }
    }

    #[test]
    fn only_a_newer_or_reinstalled_binary_takes_over_unasked() {
        let stamp = (7, UNIX_EPOCH);
        let takes_over = |new: Build| {
            [true, false].map(|is_copy| {
                new.supersedes(&Note { source: build("0.9.0", "/a", 5), is_copy, stamp }, stamp)
            })
        };
        assert_eq!(takes_over(build("0.10.0", "/b", 1)), [true, true]);
        assert_eq!(takes_over(build("0.9.0", "/b", 9)), [true, false]);
        assert_eq!(takes_over(build("0.8.0", "/a", 9)), [true, false]);
        assert_eq!(takes_over(build("0.8.0", "/b", 9)), [false, false]);
        assert_eq!(takes_over(build("0.9.0-rc.1", "/b", 9)), [false, false]);
        assert_eq!(takes_over(build("0.9.0", "/a", 5)), [false, false]);
    }
}
