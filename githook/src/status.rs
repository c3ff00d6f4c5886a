//! What differs from HEAD in a working tree, as the git program says.

use std::collections::HashMap;

use analysis::hazard::Entry;

use crate::{Checkout, Git, ObjectId, Result, object_id};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dirty {
    pub path: String,
    /// HEAD does not have the file.
    pub new: bool,
    pub unmerged: bool,
    /// The index has the file just as it is on disk.
    pub staged: bool,
}

/// A working tree's status in full. Ignored files, submodules and names that are not UTF-8 are left out.
#[derive(Debug, Clone, Default)]
pub struct Status {
    /// In the order of their paths.
    pub files: Vec<StatusLine>,
    /// The untracked folders that are repositories of their own.
    pub repositories: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct StatusLine {
    pub entry: Entry,
    pub unmerged: bool,
    /// Its blob in the index.
    pub index: Option<ObjectId>,
}

impl Checkout {
    /// Git for a command that reads the index, which must not start a file system monitor.
    fn unmonitored_git(&self) -> Git {
        self.git().args(["-c", "core.fsmonitor=false"])
    }

    fn status_command(&self) -> Git {
        let git = self.unmonitored_git().args(["status", "--porcelain=v2", "-z", "--untracked-files=all"]);
        git.args(["--no-renames", "--ignore-submodules=all"])
    }

    /// The folders that an ignore rule names and that hold nothing tracked.
    pub fn ignored_folders(&self) -> Result<Vec<String>> {
        let output = self.status_command().args(["--ignored=matching"]).text()?;
        let folders = output.split('\0').filter_map(|entry| entry.strip_prefix("! ")?.strip_suffix('/'));
        Ok(folders.map(str::to_owned).collect())
    }

    /// The status at and below `paths`, or with none of everything.
    pub fn status(&self, paths: &[&str]) -> Result<Status> {
        let output = self.status_command().args(["--"]).args(paths).bytes()?;
        let lines = output.split(|&byte| byte == 0).filter_map(parse);
        let (mut files, folders): (Vec<_>, Vec<_>) = lines.partition(|line| !line.entry.path.ends_with('/'));
        if let Some(head) = self.lost_head() {
            self.compare_index_with(head, paths, &mut files)?;
        }
        files.sort_by(|a, b| a.entry.path.cmp(&b.entry.path));
        // A file taken out of the index and left on disk is listed twice.
        files.dedup_by(|untracked, removed| {
            let is_one = untracked.entry.path == removed.entry.path;
            if is_one {
                (removed.entry.untracked, removed.entry.missing) = (true, false);
            }
            is_one
        });
        if !self.is_populated() {
            files.retain(|line| !line.entry.missing);
        }
        let repositories =
            folders.iter().map(|line| line.entry.path.trim_end_matches('/').to_owned()).collect();
        Ok(Status { files, repositories })
    }

    /// Git takes a branch whose ref is damaged for one without commits, and so every file for a newly staged one.
    fn compare_index_with(&self, head: ObjectId, paths: &[&str], files: &mut Vec<StatusLine>) -> Result<()> {
        let git = self.unmonitored_git().args(["diff-index", "--cached", "--name-status"]);
        let listing = git.args(["--ignore-submodules", "-z", &head.to_string(), "--"]).args(paths).text()?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let staged: HashMap<&str, &str> =
            fields.as_chunks().0.iter().map(|&[how, path]| (path, how)).collect();
        files.retain_mut(|StatusLine { entry, .. }| {
            let how = staged.get(entry.path.as_str()).filter(|_| !entry.untracked);
            (entry.staged, entry.new) = (how.is_some(), entry.untracked || how == Some(&"A"));
            entry.staged || entry.unstaged || entry.untracked
        });
        let removed = staged.into_iter().filter(|(_, how)| *how == "D").map(|(path, _)| StatusLine {
            entry: Entry { path: path.to_owned(), staged: true, missing: true, ..Entry::default() },
            unmerged: false,
            index: None,
        });
        files.splice(..0, removed);
        Ok(())
    }

    /// The changed, new and deleted files, or only the one at `path`.
    pub fn dirty(&self, path: Option<&str>) -> Result<Vec<Dirty>> {
        let dirty = |StatusLine { entry, unmerged, .. }| Dirty {
            staged: entry.staged && !entry.unstaged,
            new: entry.new,
            path: entry.path,
            unmerged,
        };
        Ok(self.status(path.as_slice())?.files.into_iter().map(dirty).collect())
    }

    /// The folders that the index has as repositories of their own, whether or not they are checked out.
    pub fn submodules(&self) -> Result<Vec<String>> {
        let output = self.unmonitored_git().args(["ls-files", "--stage", "-z"]).bytes()?;
        let links = output.split(|&byte| byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        let paths = links.filter_map(|entry| Some(str::from_utf8(entry).ok()?.split_once('\t')?.1));
        Ok(paths.map(str::to_owned).collect())
    }
}

fn parse(line: &[u8]) -> Option<StatusLine> {
    let (kind, rest) = str::from_utf8(line).ok()?.split_once(' ')?;
    if kind == "?" {
        let entry = Entry { path: rest.to_owned(), untracked: true, new: true, ..Entry::default() };
        return Some(StatusLine { entry, unmerged: false, index: None });
    }
    let unmerged = kind == "u";
    let fields: Vec<&str> = rest.splitn(if unmerged { 10 } else { 8 }, ' ').collect();
    let ([states, _, _, _, on_disk, _, index, path] | [states, _, _, _, _, on_disk, _, index, _, path]) =
        fields[..]
    else {
        return None;
    };
    let entry = Entry {
        path: path.to_owned(),
        staged: !states.starts_with('.'),
        unstaged: !states.ends_with('.'),
        untracked: false,
        new: states.contains('A'),
        missing: on_disk == "000000",
    };
    Some(StatusLine { entry, unmerged, index: object_id(index).filter(|id| !id.is_null()) })
}
