//! One commit checked out in a temporary folder, of which the person's repository keeps no record.

use std::fs;
use std::path::PathBuf;

use gix::ObjectId;
use tempfile::TempDir;

use super::Store;
use crate::{Checkout, Error, Git, Result};

/// The person's hooks are for their own checkouts, and would inherit the way to this one.
const NO_HOOKS: &str = "core.hooksPath=/dev/null";

/// Settings of the person's that would leave files out, hide a change, or write in their git directory.
const OVERRIDES: [&str; 11] = [
    NO_HOOKS,
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "core.trustCtime=true",
    "core.checkStat=default",
    "submodule.recurse=false",
    "diff.autoRefreshIndex=true",
];

/// The folder is removed when this is dropped.
pub struct Scratch {
    folder: TempDir,
    git_dir: PathBuf,
    pub top: PathBuf,
}

impl Scratch {
    /// The files are written by the person's repository, so its filters apply and a partial clone is filled in.
    pub fn of(checkout: &Checkout, commit: ObjectId) -> Result<Self> {
        let folder = private_folder()?;
        let top = crate::canonical(folder.path()).map_err(Error::io(folder.path()))?.join("tree");
        fs::create_dir(&top).map_err(Error::io(&top))?;
        let scratch = Self { folder, git_dir: checkout.git_dir.clone(), top };
        scratch.git(&["read-tree", "--reset", "-u", &commit.to_string()]).bytes()?;
        scratch.make_repository(checkout, commit)?;
        Ok(scratch)
    }

    /// This index lies outside the tree, so nothing that a check does with git can hide a change from it.
    fn index(&self) -> PathBuf {
        self.top.with_file_name("index")
    }

    fn git(&self, args: &[&str]) -> Git {
        let git = Store::at(&self.top).git(&[]).args(OVERRIDES.iter().flat_map(|setting| ["-c", setting]));
        let git = git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top);
        git.env("GIT_INDEX_FILE", self.index()).args(args)
    }

    /// Checks often call git. They get a repository of their own, which borrows the objects and has no remote.
    fn make_repository(&self, checkout: &Checkout, commit: ObjectId) -> Result<()> {
        let (own, common_dir) = (Store::at(&self.top), &checkout.common_dir);
        let format = self.git(&["rev-parse", "--show-object-format"]).text()?;
        own.git(&["-c", NO_HOOKS, "init", "-q", "--template=", &format!("--object-format={format}")])
            .bytes()?;
        let dot_git = self.top.join(".git");
        let borrow = || {
            let objects = common_dir.join("objects");
            fs::write(dot_git.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
            if checkout.is_shallow() {
                fs::copy(common_dir.join("shallow"), dot_git.join("shallow"))?;
            }
            fs::copy(self.index(), dot_git.join("index"))
        };
        borrow().map_err(Error::io(&dot_git))?;
        own.git(&["-c", NO_HOOKS, "update-ref", "--no-deref", "HEAD", &commit.to_string()]).bytes().map(drop)
    }

    /// The commit's files that are no longer as they were checked out.
    pub fn changed(&self) -> Result<Vec<String>> {
        let names =
            self.git(&["diff", "--name-only", "-z", "--no-ext-diff", "--ignore-submodules=dirty"]).text()?;
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Some build tools leave folders that cannot be written to, and so cannot be emptied.
        if fs::remove_dir_all(&self.top).is_err() {
            let _ =
                std::process::Command::new("chmod").args(["-R", "u+rwX"]).arg(self.folder.path()).output();
        }
    }
}

pub(super) fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("agentmash-gate-").tempdir().map_err(Error::io(std::env::temp_dir()))
}
