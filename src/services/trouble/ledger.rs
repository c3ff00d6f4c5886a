//! What the person has been told, as one file for each trouble, named by its digest.
//!
//! The room may be the very thing that is broken, and an empty file can usually be made on a full disk. Where the
//! home cannot be written they go to the log's spare folder. With nothing wrong there are none to read.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::base::home::{Home, create_private};
use crate::base::trouble::Trouble;
use crate::base::{faults, ids};

/// An intermittent trouble is over once it has not been met for this long.
const HEALED_AFTER: Duration = Duration::from_hours(1);
/// Blindness that lasts is told again at the first session after this long.
const REMINDER: Duration = Duration::from_hours(24);
const KEPT: Duration = Duration::from_hours(90 * 24);

/// A trouble that comes and goes, so that one hook without it does not prove it gone.
#[derive(Debug, Clone, Copy)]
pub enum Intermittent {
    Slowness,
    Fault,
    BackgroundFault,
}

impl Intermittent {
    const ALL: [Self; 3] = [Self::Slowness, Self::Fault, Self::BackgroundFault];

    /// A busy moment, or a checkout that changed under a worker, is not worth a word until it happens again.
    fn is_forgiven_once(self) -> bool {
        !matches!(self, Self::Fault)
    }
}

/// A message that the person has yet to get, and the name of the file that will record that they did.
pub struct Due {
    pub words: String,
    pub blinds: bool,
    name: String,
    replaces: Option<String>,
}

/// The part of the ledger that is about one repository.
pub struct Ledger {
    prefix: String,
    /// Each file's name after the prefix, and its path.
    files: Vec<(String, PathBuf)>,
}

fn folders() -> impl Iterator<Item = PathBuf> {
    Home::find().ok().map(|home| home.dir.join("run/told")).into_iter().chain([faults::spare_folder()])
}

fn short(text: &str) -> String {
    ids::hex(&xxhash_rust::xxh3::xxh3_64(text.as_bytes()).to_be_bytes())
}

fn age(path: &Path) -> Duration {
    let modified = fs::metadata(path).and_then(|found| found.modified());
    modified.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

fn files() -> impl Iterator<Item = fs::DirEntry> {
    folders().filter(|dir| faults::is_ours(dir)).flat_map(fs::read_dir).flatten().flatten()
}

/// Deletes what was told about checkouts that have long been out of use.
pub fn prune() {
    for path in files().map(|entry| entry.path()).filter(|path| age(path) > KEPT) {
        let _ = fs::remove_file(path);
    }
}

impl Ledger {
    pub fn of(git_dir: &Path) -> Self {
        let prefix = format!("{}.", short(&git_dir.to_string_lossy()));
        let ours = |entry: fs::DirEntry| {
            Some((entry.file_name().to_str()?.strip_prefix(&prefix)?.to_owned(), entry.path()))
        };
        Self { files: files().filter_map(ours).collect(), prefix }
    }

    fn find(&self, name: &str) -> Option<&Path> {
        self.files.iter().find(|(known, _)| known == name).map(|(_, path)| path.as_path())
    }

    fn create(&mut self, name: &str) -> io::Result<File> {
        let mut outcome = Err(io::ErrorKind::PermissionDenied.into());
        for dir in folders().filter(|dir| create_private(dir).is_ok() && faults::is_ours(dir)) {
            let path = dir.join(format!("{}{name}", self.prefix));
            outcome = File::create_new(&path);
            if outcome.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::AlreadyExists) {
                self.files.push((name.to_owned(), path));
                break;
            }
        }
        outcome
    }

    fn forget(&mut self, is_over: impl Fn(&str, &Path) -> bool) {
        self.files.retain(|(name, path)| !(is_over(name, path) && fs::remove_file(path).is_ok()));
    }

    /// Those of `troubles` that have not been told.
    pub fn untold(&self, subject: &str, troubles: &[Trouble]) -> Vec<Due> {
        let due = |trouble: &Trouble| Due {
            words: trouble.sentence(),
            blinds: trouble.blinds,
            name: name_of(subject, trouble),
            replaces: None,
        };
        troubles.iter().map(due).filter(|due| self.find(&due.name).is_none()).collect()
    }

    /// Takes `troubles` as all that is wrong with `subject`. Any other has healed, and is told again if it recurs.
    pub fn heal(&mut self, subject: &str, troubles: &[Trouble]) {
        if !self.files.is_empty() {
            let start = format!("{}.", short(subject));
            let standing: Vec<String> = troubles.iter().map(|trouble| name_of(subject, trouble)).collect();
            self.forget(|name, _| name.starts_with(&start) && !standing.iter().any(|known| known == name));
        }
    }

    pub fn remind(&mut self) {
        self.forget(|name, path| name.ends_with(".blind") && age(path) > REMINDER);
    }

    /// Notes one more sign of an intermittent trouble, for whichever hook can next be heard.
    pub fn note(&mut self, kind: Intermittent, trouble: &Trouble) {
        let [seen, due, told] = ["seen", "due", "told"].map(|state| format!("{kind:?}.{state}"));
        self.forget(|name, path| [&*seen, &*due, &*told].contains(&name) && age(path) > HEALED_AFTER);
        if let Some(path) = self.find(&told) {
            let _ =
                File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
        } else if kind.is_forgiven_once() && self.find(&seen).is_none() {
            let _ = self.create(&seen);
        } else {
            let _ = self.create(&due).and_then(|mut file| file.write_all(trouble.sentence().as_bytes()));
        }
    }

    /// The intermittent troubles that wait to be told.
    pub fn due_intermittent(&self) -> Vec<Due> {
        let due = |kind: Intermittent| {
            let name = format!("{kind:?}.due");
            let path = self.find(&name).filter(|path| age(path) <= HEALED_AFTER)?;
            let words = fs::read_to_string(path).ok().filter(|words| !words.is_empty());
            let words = words
                .unwrap_or_else(|| Trouble::of_fault("a look failed, and the disk may be full").sentence());
            Some(Due { words, blinds: true, name: format!("{kind:?}.told"), replaces: Some(name) })
        };
        Intermittent::ALL.into_iter().filter_map(due).collect()
    }

    /// Whether this process is the one to tell it. An error means that no file could be made.
    pub fn claim(&mut self, due: &Due) -> io::Result<bool> {
        self.forget(|name, _| due.replaces.as_deref() == Some(name));
        match self.create(&due.name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
            made => made.map(|_| true),
        }
    }
}

fn name_of(subject: &str, trouble: &Trouble) -> String {
    format!("{}.{}.{}", short(subject), short(&trouble.key), if trouble.blinds { "blind" } else { "told" })
}
