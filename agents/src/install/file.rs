//! Installs into a settings file on disk, and remembers enough to put it back as it was.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::lock::Lock;
use super::{Content, Installed, Setting, SettingsError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{}, {error}. The file was left alone; fix it, then run the command again", path.display())]
    Broken { path: PathBuf, error: SettingsError },
    #[error("could not {action} {}: {error}", path.display())]
    Io { action: &'static str, path: PathBuf, error: io::Error },
    #[error("another program keeps rewriting {}. The file was left alone; run the command again", .0.display())]
    Contended(PathBuf),
}

/// How often a file is read anew when another program has written it in the meantime.
const TRIES: usize = 5;

/// What a file was before our entries went in.
#[derive(Serialize, Deserialize)]
struct Memo {
    /// What to go back to while the file still equals `installed`.
    original: String,
    installed: String,
    /// What we started the file from, if it did not exist.
    created_from: Option<String>,
    /// How many of the folders above it we made.
    created_folders: usize,
}

impl Setting {
    /// How much of what we write is in the file now.
    pub fn state(&self) -> Result<Installed, FileError> {
        read(&self.path)?
            .map_or(Ok(Installed::Absent), |text| self.inspect(&text).map_err(broken(&self.path)))
    }

    /// Adds our entries. `memo_dir` is a private folder outside the repository, made if need be.
    pub fn install(&self, memo_dir: &Path) -> Result<Outcome, FileError> {
        self.renewing_wake(|| self.undisturbed(|| self.try_install(memo_dir)))
    }

    /// Runs `edit` under the agent's own lock if it has one, and again whenever the file changed beneath it.
    fn undisturbed<T>(&self, edit: impl Fn() -> Result<T, FileError>) -> Result<T, FileError> {
        let lock = self.parts.iter().any(|part| part.has_lock).then(|| Lock::take(&self.path));
        let _held = lock.transpose().map_err(failed("lock", &self.path))?;
        let mut tries = std::iter::repeat_with(edit).take(TRIES);
        let outcome = tries.find(|outcome| !matches!(outcome, Err(FileError::Contended(_))));
        outcome.unwrap_or_else(|| Err(FileError::Contended(self.path.clone())))
    }

    fn try_install(&self, memo_dir: &Path) -> Result<Outcome, FileError> {
        let (path, folder) = (&self.path, folder_of(&self.path));
        let current = read(path)?;
        let start = || self.parts.iter().find_map(|part| (part.start)(folder)).unwrap_or_default();
        let text = current.clone().unwrap_or_else(start);
        let installed = self.add(Some(&text)).map_err(broken(path))?;
        if current.as_ref() == Some(&installed) {
            return Ok(Outcome::Unchanged);
        }
        let original = self.remove(&text).map_err(broken(path))?;
        let mut memo = Memo {
            created_from: current.is_none().then(|| original.clone()),
            created_folders: folder.ancestors().take_while(|folder| !folder.exists()).count(),
            original,
            installed,
        };
        fs::create_dir_all(folder).map_err(failed("create", folder))?;

        let memo_path = memo_path(path, memo_dir)?;
        let is_repair = current.is_some() && memo.original != text;
        if let Some(earlier) = Memo::load(&memo_path).filter(|_| is_repair) {
            (memo.created_from, memo.created_folders) = (earlier.created_from, earlier.created_folders);
            if earlier.installed == text {
                memo.original = earlier.original;
            }
        }
        memo.save(&memo_path).map_err(failed("write", &memo_path))?;
        let is_script = self.contents().any(|content| matches!(content, Content::Script(_)));
        replace(path, current.as_deref(), &memo.installed, if is_script { 0o777 } else { 0o666 })?;
        Ok(if current.is_some() { Outcome::Updated } else { Outcome::Created })
    }

    /// Takes our entries out, and says whether the file changed.
    ///
    /// The file is deleted when nothing is left of it and it is not known to have existed before us, and so are
    /// the folders that were made for it if they are then empty.
    pub fn uninstall(&self, memo_dir: &Path) -> Result<bool, FileError> {
        self.undisturbed(|| self.try_uninstall(memo_dir))
    }

    fn try_uninstall(&self, memo_dir: &Path) -> Result<bool, FileError> {
        let path = &self.path;
        // A file that does not mention us is none of our business, even when it is broken.
        let Some(current) = read(path)?.filter(|text| text.contains("agentmash")) else {
            return Ok(false);
        };
        let memo_path = memo_path(path, memo_dir)?;
        let memo = Memo::load(&memo_path);
        let restored = match &memo {
            Some(memo) if memo.installed == current => memo.original.clone(),
            _ => self.remove(&current).map_err(broken(path))?,
        };
        let changed = restored != current;
        let is_blank = matches!(restored.trim_start_matches('\u{feff}').trim(), "" | "{}");
        let is_whole = self.contents().any(Content::is_whole);
        let is_spent = match memo.as_ref().map(|memo| &memo.created_from) {
            _ if is_whole => is_blank,
            Some(Some(start)) => is_blank || *start == restored,
            Some(None) => false,
            None => is_blank && !path.is_symlink(),
        };
        if changed && is_spent {
            follow_links(path).and_then(fs::remove_file).map_err(failed("delete", path))?;
            for folder in folder_of(path).ancestors().take(memo.map_or(1, |memo| memo.created_folders)) {
                // This fails, as it should, when the folder holds anything else.
                let _ = fs::remove_dir(folder);
            }
        } else if changed {
            replace(path, Some(&current), &restored, 0o666)?;
        }
        // A memo that cannot be deleted does no harm: the next install replaces it.
        let _ = fs::remove_file(memo_path);
        Ok(changed)
    }
}

/// Replaces a file in one step, through symbolic links and keeping its mode. Its folder must exist.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_with_mode(path, bytes, 0o666)
}

#[cfg_attr(not(unix), allow(unused_variables, reason = "only Unix has modes"))]
fn draft_in(folder: &Path, mode: u32) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    builder.prefix(".agentmash-").tempfile_in(folder)
}

fn write_with_mode(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<()> {
    let (draft, target) = draft_for(path, bytes, new_mode)?;
    Ok(draft.persist(target).map(drop)?)
}

/// Writes `new` only if the file still is `old` once the slow part, the wait for the disk, is over.
fn replace(path: &Path, old: Option<&str>, new: &str, new_mode: u32) -> Result<(), FileError> {
    let (draft, target) = draft_for(path, new.as_bytes(), new_mode).map_err(failed("write", path))?;
    if read(path)?.as_deref() != old {
        return Err(FileError::Contended(path.to_owned()));
    }
    draft.persist(target).map(drop).map_err(|failure| failed("write", path)(failure.error))
}

/// The bytes on disk, and the file that they are to replace. `new_mode`, less the umask, is for one that is not there.
fn draft_for(path: &Path, bytes: &[u8], new_mode: u32) -> io::Result<(tempfile::NamedTempFile, PathBuf)> {
    let target = follow_links(path)?;
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = draft_in(folder_of(&target), if existing.is_some() { 0o600 } else { new_mode })?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    Ok((file, target))
}

/// Unlike `canonicalize`, this also follows a link whose target does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(super) fn read(path: &Path) -> Result<Option<String>, FileError> {
    let bytes = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::read(path),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => Err(error),
    };
    String::from_utf8(bytes.map_err(failed("read", path))?).map(Some).map_err(|error| {
        let (text, offset) = (String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to());
        broken(path)(SettingsError::at(&text, offset, "the text is not UTF-8"))
    })
}

/// A memo is named by the FNV-1a hash of its file's real place, which is the same in every release.
fn memo_path(path: &Path, memo_dir: &Path) -> Result<PathBuf, FileError> {
    let folder = folder_of(path).canonicalize().map_err(failed("find", path))?;
    let place = folder.join(path.file_name().unwrap_or_default());
    let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
    let hash = place.as_os_str().as_encoded_bytes().iter().fold(0xcbf2_9ce4_8422_2325, mix);
    Ok(memo_dir.join(format!("{hash:016x}.json")))
}

impl Memo {
    /// A damaged memo counts as none, which only costs the exact restore.
    fn load(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?).ok()
    }

    /// Settings can hold secrets, so only their owner may read the copy.
    fn save(&self, path: &Path) -> io::Result<()> {
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(folder_of(path))?;
        write_with_mode(path, &serde_json::to_vec(self)?, 0o600)
    }
}

pub(super) fn broken(path: &Path) -> impl FnOnce(SettingsError) -> FileError {
    move |error| FileError::Broken { path: path.to_owned(), error }
}

pub(super) fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> FileError {
    move |error| FileError::Io { action, path: path.to_owned(), error }
}

#[cfg(test)]
mod tests {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::CLAUDE;

    struct Place {
        dir: tempfile::TempDir,
        path: PathBuf,
    }

    impl Place {
        fn new(text: Option<&str>) -> Self {
            let dir = tempfile::tempdir().unwrap();
            let path = dir.path().join(".claude/settings.json");
            if let Some(text) = text {
                fs::create_dir(folder_of(&path)).unwrap();
                fs::write(&path, text).unwrap();
            }
            Self { dir, path }
        }

        fn install(&self) -> Result<Outcome, FileError> {
            CLAUDE.project_settings(self.dir.path())[0].install(&self.dir.path().join("memos"))
        }

        fn uninstall(&self) -> bool {
            CLAUDE.project_settings(self.dir.path())[0].uninstall(&self.dir.path().join("memos")).unwrap()
        }

        fn text(&self) -> String {
            fs::read_to_string(&self.path).unwrap()
        }

        fn change(&self, old: &str, new: &str) {
            fs::write(&self.path, self.text().replacen(old, new, 1)).unwrap();
        }
    }

    #[test]
    fn uninstalling_restores_what_the_text_cannot_tell() {
        for text in
            ["", "\n", "// none", "{}", "{ }\n", "{\n}", r#"{"hooks":{}}"#, r#"{"hooks":{"Stop":[ ]}}"#]
        {
            let place = Place::new(Some(text));
            assert_eq!(place.install().unwrap(), Outcome::Updated);
            assert_eq!(place.install().unwrap(), Outcome::Unchanged);
            assert_eq!(fs::read_dir(folder_of(&place.path)).unwrap().count(), 1);
            assert!(place.uninstall());
            assert!(!place.uninstall());
            assert_eq!(place.text(), text);
        }
    }

    #[test]
    fn what_we_created_is_deleted_even_after_a_repair() {
        let place = Place::new(None);
        assert_eq!(place.install().unwrap(), Outcome::Created);
        place.change("\"timeout\": 5", "\"timeout\": 1");
        assert_eq!(place.install().unwrap(), Outcome::Updated);
        assert!(place.uninstall());
        assert!(!folder_of(&place.path).exists());
        assert!(!place.uninstall());
    }

    #[test]
    fn a_cloned_file_with_only_our_entries_is_deleted() {
        let place = Place::new(Some(&CLAUDE.project_settings(Path::new("/none"))[0].add(None).unwrap()));
        assert!(place.uninstall());
        assert!(!folder_of(&place.path).exists());
    }

    #[test]
    fn later_changes_are_kept() {
        let place = Place::new(None);
        place.install().unwrap();
        place.change("{", "{\n  \"model\": \"opus\",");
        assert!(place.uninstall());
        assert_eq!(place.text(), "{\n  \"model\": \"opus\"\n}\n");
    }

    #[test]
    fn links_and_modes_survive_and_the_memo_is_private() {
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        let place = Place::new(Some("{}"));
        let real = place.dir.path().join("real.json");
        fs::rename(&place.path, &real).unwrap();
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink("../real.json", &place.path).unwrap();
        place.install().unwrap();
        assert!(fs::read_to_string(&real).unwrap().contains("agentmash hook"));
        assert_eq!(mode(&memo_path(&place.path, &place.dir.path().join("memos")).unwrap()), 0o600);
        assert!(place.uninstall());
        assert_eq!((place.path.is_symlink(), mode(&real), place.text().as_str()), (true, 0o640, "{}"));
    }

    #[test]
    fn a_write_by_another_program_in_between_is_kept() {
        let place = Place::new(Some("{}"));
        let setting = CLAUDE.project_settings(place.dir.path()).remove(0);
        let edited = setting.undisturbed(|| {
            let old = place.text();
            place.change("{}", "theirs");
            replace(&place.path, Some(&old), &format!("{old}, ours"), 0o666)
        });
        assert_eq!((edited.is_ok(), place.text().as_str()), (true, "theirs, ours"));
    }

    #[test]
    fn the_agents_lock_is_waited_for_until_it_is_stale() {
        let home = tempfile::tempdir().unwrap();
        let setting = super::super::Machine { home: home.path(), env: &|_| None }.settings(&CLAUDE).remove(1);
        let lock = home.path().join(".claude.json.lock");
        fs::create_dir(&lock).unwrap();
        std::thread::scope(|scope| {
            let installing = scope.spawn(|| setting.install(&home.path().join("memos")));
            std::thread::sleep(std::time::Duration::from_millis(200));
            assert!(!setting.path.exists());
            fs::write(&setting.path, r#"{"numStartups": 2}"#).unwrap();
            fs::File::open(&lock).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            assert_eq!(installing.join().unwrap().unwrap(), Outcome::Updated);
        });
        assert!(fs::read_to_string(&setting.path).unwrap().contains("numStartups") && !lock.exists());
    }

    #[test]
    fn a_broken_file_is_named_and_left_alone() {
        for bytes in [&b"{\n\"a\" 1}"[..], b"{\n\"\xFF\": 1}"] {
            let place = Place::new(Some(""));
            fs::write(&place.path, bytes).unwrap();
            assert!(place.install().unwrap_err().to_string().contains("settings.json, line 2: "));
            assert_eq!(fs::read(&place.path).unwrap(), bytes);
        }
    }
}
