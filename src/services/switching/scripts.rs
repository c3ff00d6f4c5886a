//! The scripts that the Node client keeps in a repository.

use std::fs;
use std::path::Path;

use agents::install::node::{ENDING, FOLDERS, SCRIPTS};
use anyhow::{Context, Result};
use githook::Git;

use crate::services::crew::plan::remove_with_empty_folders;

/// Agents' settings that git ignores, and so would not search.
const UNSEARCHED: [&str; 2] = [".claude/settings.json", ".claude/settings.local.json"];

/// The scripts in a checkout, by their paths from its top.
pub struct Scripts {
    /// Those that git can bring back as they are.
    pub committed: Vec<String>,
    /// The rest, which may hold somebody's changes.
    pub uncommitted: Vec<String>,
    /// The other files that name one, and so may run it.
    pub named_in: Vec<String>,
}

impl Scripts {
    /// `None` when there are none.
    pub fn find(top: &Path) -> Result<Option<Self>> {
        let paths = |folder| SCRIPTS.split(' ').map(move |script| format!("{folder}/{script}{ENDING}"));
        let found: Vec<_> = FOLDERS.iter().flat_map(paths).filter(|path| top.join(path).is_file()).collect();
        if found.is_empty() {
            return Ok(None);
        }
        let lines = |text: &str| text.split_terminator('\0').map(str::to_owned).collect::<Vec<_>>();
        let git = |args: &[&str]| Git::at(top).args(args);
        let tracked = lines(&git(&["ls-files", "-z", "--"]).args(&found).text()?);
        let changed = git(&["status", "--porcelain", "-z", "--"]).args(&found).text()?;
        let names = found.iter().flat_map(|path| ["-e", path]);
        let search = git(&["grep", "-zlIF", "--untracked"]).args(names);
        let mut named_in = lines(&search.optional_text()?.unwrap_or_default());
        named_in.retain(|file| !found.contains(file));
        let names_one = |file: &&str| {
            fs::read_to_string(top.join(file)).is_ok_and(|text| found.iter().any(|path| text.contains(path)))
        };
        named_in.extend(UNSEARCHED.into_iter().filter(names_one).map(str::to_owned));
        named_in.sort();
        named_in.dedup();
        let (committed, uncommitted) =
            found.into_iter().partition(|path| tracked.contains(path) && !changed.contains(path));
        Ok(Some(Self { committed, uncommitted, named_in }))
    }

    /// The scripts import each other, so none goes while any is named.
    pub fn removable(&self) -> &[String] {
        if self.named_in.is_empty() { &self.committed } else { &[] }
    }

    pub fn remove(&self, top: &Path) -> Result<()> {
        let remove =
            |path| remove_with_empty_folders(top, path).with_context(|| format!("cannot remove {path}"));
        self.removable().iter().map(String::as_str).try_for_each(remove)
    }

    /// Why some have to stay, and what the person can do about it.
    pub fn obstacle(&self) -> Option<(String, &'static str)> {
        let (named_in, uncommitted) = (self.named_in.join(", "), self.uncommitted.join(", "));
        if !named_in.is_empty() {
            let fix =
                "Run `agentmash init` with no `--tools`. Take out by hand what it leaves, and run it again.";
            return Some((format!("The Node client's scripts are still named in {named_in}."), fix));
        }
        let why = format!("These scripts of the Node client are not as committed: {uncommitted}.");
        (!uncommitted.is_empty())
            .then_some((why, "Nothing runs them. Delete them unless they hold work of yours."))
    }
}
