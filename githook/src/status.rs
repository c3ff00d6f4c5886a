//! What differs from HEAD in a working tree, as the git program says.

use crate::{Checkout, Git, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Dirty {
    pub path: String,
    /// HEAD does not have the file.
    pub new: bool,
    pub unmerged: bool,
    /// The index has the file just as it is on disk.
    pub staged: bool,
}

impl Checkout {
    fn status(&self) -> Git {
        Git::at(&self.top)
            .args(["-c", "core.fsmonitor=false", "status", "--porcelain=v1", "-z", "--untracked-files=all"])
            .args(["--no-renames", "--ignore-submodules=all"])
    }

    /// The folders that an ignore rule names and that hold nothing tracked.
    pub fn ignored_folders(&self) -> Result<Vec<String>> {
        let output = self.status().args(["--ignored=matching"]).text()?;
        Ok(output
            .split('\0')
            .filter_map(|entry| Some(entry.strip_prefix("!! ")?.strip_suffix('/')?.to_owned()))
            .collect())
    }

    /// The changed, new and deleted files, or only the one at `path`. Ignored files, submodules and names that
    /// are not UTF-8 are left out.
    pub fn dirty(&self, path: Option<&str>) -> Result<Vec<Dirty>> {
        Ok(files(&self.status().args(["--"]).args(path).bytes()?))
    }

    /// All of those files, and the folders that are repositories of their own and neither tracked nor ignored.
    pub fn dirty_and_nested(&self) -> Result<(Vec<Dirty>, Vec<String>)> {
        let output = self.status().bytes()?;
        let folder =
            |entry| Some(str::from_utf8(entry).ok()?.strip_prefix("?? ")?.strip_suffix('/')?.to_owned());
        Ok((files(&output), output.split(|&byte| byte == 0).filter_map(folder).collect()))
    }

    /// The folders that the index has as repositories of their own, whether or not they are checked out.
    pub fn submodules(&self) -> Result<Vec<String>> {
        let output =
            Git::at(&self.top).args(["-c", "core.fsmonitor=false", "ls-files", "--stage", "-z"]).bytes()?;
        let links = output.split(|&byte| byte == 0).filter(|entry| entry.starts_with(b"160000 "));
        Ok(links
            .filter_map(|entry| Some(str::from_utf8(entry).ok()?.split_once('\t')?.1.to_owned()))
            .collect())
    }
}

fn files(status: &[u8]) -> Vec<Dirty> {
    let mut entries: Vec<Dirty> = status.split(|&byte| byte == 0).filter_map(parse).collect();
    // A file taken out of the index and left on disk is listed twice.
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    entries.dedup_by(|a, b| a.path == b.path);
    entries
}

fn parse(entry: &[u8]) -> Option<Dirty> {
    let [index, tree, b' ', path @ ..] = entry else { return None };
    let path = str::from_utf8(path).ok().filter(|path| !path.ends_with('/'))?;
    let unmerged = *index == b'U' || *tree == b'U' || (index == tree && matches!(index, b'A' | b'D'));
    let new = matches!(index, b'?' | b'A') || *tree == b'A';
    Some(Dirty { path: path.to_owned(), new, unmerged, staged: *tree == b' ' })
}
