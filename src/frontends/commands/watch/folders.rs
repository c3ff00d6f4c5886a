//! The folders of a working tree under watch, and waiting for a burst of changes in them to end.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::Result;
use githook::Checkout;
use notify::event::{EventKind, ModifyKind};
use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::failure::failure;
use crate::base::platform::TOO_MANY_OPEN_FILES;
use crate::workspace::Workspace;

/// Long enough for an editor to finish an atomic save, and for an agent's own hook to report its edit first.
const QUIET: Duration = Duration::from_millis(750);
/// A file that is written without pause does not keep the others from being reported.
const MAX_BURST: Duration = Duration::from_secs(5);
/// macOS and Windows follow a whole tree at once. Elsewhere each folder costs a watch, so ignored ones are left out.
const WATCHES_TREES: bool = cfg!(any(target_os = "macos", windows));

pub struct Folders {
    checkout: Checkout,
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    watched: BTreeSet<PathBuf>,
    /// Folders or ignore rules have changed since the tree was last walked.
    is_stale: bool,
}

impl Folders {
    pub fn watch(checkout: &Checkout) -> Result<Self> {
        let (sender, events) = channel();
        // Reads are left out, or each comparison would set off the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watcher =
            RecommendedWatcher::new(sender, config).map_err(|error| explain(error, &checkout.top))?;
        // A commit or a switch of branch may change no working file.
        let git_dir = &checkout.git_dir;
        watcher.watch(git_dir, RecursiveMode::NonRecursive).map_err(|error| explain(error, git_dir))?;
        let mut folders =
            Self { checkout: checkout.clone(), watcher, events, watched: BTreeSet::new(), is_stale: false };
        folders.walk()?;
        Ok(folders)
    }

    /// Watches each folder in which git would see a change, and no other.
    fn walk(&mut self) -> Result<()> {
        let top = &self.checkout.top;
        let ignored: HashSet<PathBuf> =
            self.checkout.ignored_folders()?.iter().map(|name| top.join(name)).collect();
        let (mut pending, mut wanted) = (vec![top.clone()], BTreeSet::new());
        while let Some(folder) = pending.pop() {
            let mode = if WATCHES_TREES { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            if !self.watched.contains(&folder) {
                match self.watcher.watch(&folder, mode) {
                    Err(error) if is_out_of_reach(&error) => continue,
                    other => other.map_err(|error| explain(error, &folder))?,
                }
            }
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let inner =
                entries.filter(|entry| !WATCHES_TREES && entry.file_type().is_ok_and(|kind| kind.is_dir()));
            // A folder with a `.git` of its own is another checkout.
            pending.extend(inner.map(|entry| entry.path()).filter(|inner| {
                !inner.ends_with(".git") && !ignored.contains(inner) && !inner.join(".git").exists()
            }));
            wanted.insert(folder);
        }
        for folder in self.watched.difference(&wanted) {
            // The watch of a deleted folder is gone already.
            let _ = self.watcher.unwatch(folder);
        }
        self.watched = wanted;
        Ok(())
    }

    /// Returns once something that git would notice has changed, and the tree has gone quiet again.
    pub fn wait(&mut self, workspace: &Workspace) -> Result<()> {
        let mut verdicts = HashMap::new();
        loop {
            let stopped = |_| failure("the file watcher has stopped", "Run `agentmash watch` again.");
            let event = self.events.recv().map_err(stopped)?;
            if self.matters(event, workspace, &mut verdicts)? {
                break;
            }
        }
        let (first, mut last) = (Instant::now(), Instant::now());
        // Git's half-written checkout is nobody's work, however long it takes.
        while last.elapsed() < QUIET
            && (first.elapsed() < MAX_BURST || self.checkout.git_dir.join("index.lock").exists())
            && let Ok(event) = self.events.recv_timeout(QUIET.saturating_sub(last.elapsed()))
        {
            if self.matters(event, workspace, &mut verdicts)? {
                last = Instant::now();
            }
        }
        if !self.checkout.top.join(".git").exists() {
            let cause = format!("{} is no longer a working tree", self.checkout.top.display());
            return Err(failure(cause, "Run `agentmash watch` again where your work is now."));
        }
        if std::mem::take(&mut self.is_stale) { self.walk() } else { Ok(()) }
    }

    /// `verdicts` saves asking git's ignore rules about one path again and again.
    fn matters(
        &mut self,
        event: notify::Result<Event>,
        workspace: &Workspace,
        verdicts: &mut HashMap<PathBuf, bool>,
    ) -> Result<bool> {
        let event = event.map_err(|error| explain(error, &self.checkout.top))?;
        if event.need_rescan() {
            self.forget(&self.checkout.top.clone());
            return Ok(true);
        }
        let comes_or_goes = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut matters = false;
        for path in event.paths {
            self.is_stale |= path.ends_with(".gitignore");
            if comes_or_goes && (self.watched.contains(&path) || path.is_dir()) {
                self.forget(&path);
            }
            matters |= *verdicts.entry(path).or_insert_with_key(|path| match self.checkout.relative(path) {
                Some(name) => !workspace.ignores(&name).unwrap_or(false),
                None => path.parent() == Some(&self.checkout.git_dir) || *path == self.checkout.top,
            });
        }
        Ok(matters)
    }

    /// A watch stays with its folder, so a new folder of the same name needs a new one.
    fn forget(&mut self, folder: &Path) {
        let within =
            self.watched.range(folder.to_owned()..).take_while(|watched| watched.starts_with(folder));
        for watched in within.cloned().collect::<Vec<_>>() {
            let _ = self.watcher.unwatch(&watched);
            self.watched.remove(&watched);
        }
        self.is_stale = true;
    }
}

/// The folder went away since it was listed, or may not be read, and then git sees nothing in it either.
fn is_out_of_reach(error: &notify::Error) -> bool {
    match &error.kind {
        notify::ErrorKind::Io(error) => {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied)
        }
        other => matches!(other, notify::ErrorKind::PathNotFound),
    }
}

fn explain(error: notify::Error, folder: &Path) -> anyhow::Error {
    let (cause, fix) = match &error.kind {
        notify::ErrorKind::MaxFilesWatch => (
            "the system's limit on watched folders is reached".to_owned(),
            "Raise it with `sudo sysctl fs.inotify.max_user_watches=524288`, or add generated folders to .gitignore.",
        ),
        notify::ErrorKind::Io(error) if error.raw_os_error() == Some(TOO_MANY_OPEN_FILES) => (
            "the system's limit on watching programs or open files is reached".to_owned(),
            "Close a program that watches files, or run `sudo sysctl fs.inotify.max_user_instances=1024`.",
        ),
        _ => (error.to_string(), "Saves are still noticed at each prompt and by `agentmash status`."),
    };
    failure(format!("cannot watch {}: {cause}", folder.display()), fix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::failure::fix_of;

    fn check(error: notify::Error, setting: &str) {
        let error = explain(error, Path::new("/srv/shop"));
        assert!(error.to_string().starts_with("cannot watch /srv/shop: the system's limit"), "{error}");
        assert!(fix_of(&error).is_some_and(|fix| fix.contains(setting)));
    }

    #[test]
    fn a_limit_is_named_with_the_setting_that_raises_it() {
        check(notify::Error::new(notify::ErrorKind::MaxFilesWatch), "max_user_watches");
        check(
            notify::Error::io(std::io::Error::from_raw_os_error(TOO_MANY_OPEN_FILES)),
            "max_user_instances",
        );
    }
}
