//! The conflicts that git finds in a tree, before it looks at any line.

use serde::{Deserialize, Serialize};

use crate::content::Version;
use crate::path;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Executable,
    Link,
    #[default]
    #[serde(other)]
    Plain,
}

/// A path in one tree. The mode of an absent file means nothing.
#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub mode: Mode,
    pub version: &'a Version,
}

impl Entry<'_> {
    fn exists(&self) -> bool {
        *self.version != Version::Absent
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.version == other.version && (self.mode == other.mode || !self.exists())
    }
}

/// Whether two changes conflict whatever their lines are: a change of any kind against a deletion, a link against a
/// file or another link, and two new files of which one is executable.
pub fn modes_conflict(base: Entry<'_>, ours: Entry<'_>, theirs: Entry<'_>) -> bool {
    if ours.is_same(&base) || theirs.is_same(&base) || ours.is_same(&theirs) {
        return false;
    }
    if !ours.exists() || !theirs.exists() {
        return true;
    }
    let keeps_mode = |side: Entry<'_>| base.exists() && side.mode == base.mode;
    match (ours.mode, theirs.mode) {
        (Mode::Link, Mode::Link) => ours.version != base.version && theirs.version != base.version,
        (Mode::Link, _) | (_, Mode::Link) => true,
        (one, other) => one != other && !keeps_mode(ours) && !keeps_mode(theirs),
    }
}

/// Where `folder` has gone, if git takes the move of a file `from` one path `to` another as a sign of that. The file
/// must lie in the folder itself, or keep the names of the folders in between.
pub fn moved_folder(folder: &str, from: &str, to: &str) -> Option<String> {
    let between = path::folder(from).strip_prefix(folder).filter(|_| path::covers(folder, from))?;
    let new = format!("/{}", path::folder(to));
    let new = new.strip_suffix(between)?.trim_start_matches('/');
    Some(if new.is_empty() { path::EVERYTHING } else { new }.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_moves_with_its_own_files_or_with_whole_folders_in_it() {
        assert_eq!(moved_folder("src/old", "src/old/a", "lib/b").as_deref(), Some("lib"));
        assert_eq!(moved_folder("old", "old/deep/a", "new/deep/a").as_deref(), Some("new"));
        assert_eq!(moved_folder("old", "old/deep/a", "deep/a").as_deref(), Some("."));
        assert_eq!(moved_folder("old", "old/deep/a", "new/a"), None);
        assert_eq!(moved_folder("old", "older/a", "new/a"), None);
    }
}
