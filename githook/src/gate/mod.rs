//! Git's part in the gate. A person asks for these things, so they may fetch, write objects and push.
//!
//! All of it goes through the git program, which alone can see into a push's quarantine.

mod landing;
mod scratch;
mod ssh;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use analysis::gate::Commit;
use gix::ObjectId;

pub use crate::merge::Merge;
pub use landing::Upstream;
pub use scratch::Scratch;
pub use ssh::{Signer, Verifier};

use crate::{Error, Git, Result, object_id};

/// The variables through which git shows a pre-receive hook the objects that it has not accepted yet.
const QUARANTINE: [&str; 3] = ["GIT_DIR", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"];
/// No settings file or list of signers is larger.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// A repository, bare or not, as its objects really are.
pub struct Store {
    dir: PathBuf,
    quarantine: Vec<(&'static str, OsString)>,
}

impl Store {
    pub fn at(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), quarantine: Vec::new() }
    }

    /// With the objects of the push that this process was started to judge, if there is one.
    pub fn receiving(dir: &Path) -> Self {
        let names = QUARANTINE.into_iter().filter(|_| std::env::var_os("GIT_QUARANTINE_PATH").is_some());
        let quarantine = names.filter_map(|name| Some((name, std::env::var_os(name)?))).collect();
        Self { dir: dir.to_owned(), quarantine }
    }

    pub(crate) fn git(&self, args: &[&str]) -> Git {
        // Anyone can push a ref under refs/replace, and so make trunk's settings read as they like.
        let git = Git::at(&self.dir).args(["--no-replace-objects", "-c", "core.useReplaceRefs=false"]);
        // A partial clone has to fetch what is merged and checked.
        let git = git.env("GIT_NO_LAZY_FETCH", "0").args(args);
        self.quarantine.iter().fold(git, |git, (name, value)| git.env(name, value))
    }

    fn fault(&self, message: String) -> Error {
        Error::Repository { path: self.dir.clone(), message }
    }

    fn id(&self, git: Git) -> Result<ObjectId> {
        let text = git.text()?;
        object_id(&text).ok_or_else(|| self.fault(format!("git gave {text:?} for an object id")))
    }

    /// `kind` is a type that `git config` knows, or `None` for plain text.
    fn config(&self, key: &str, kind: Option<&str>) -> Result<Option<String>> {
        let git = self.git(&["config"]).args(kind.map(|kind| format!("--type={kind}"))).args(["--get", key]);
        Ok(git.optional_text()?.filter(|value| !value.is_empty()))
    }

    pub fn is_bare(&self) -> Result<bool> {
        Ok(self.git(&["rev-parse", "--is-bare-repository"]).text()? == "true")
    }

    /// The full name of the ref that `name` stands for: itself, unless it is symbolic.
    pub fn target(&self, name: &str) -> Result<String> {
        let target = self.git(&["symbolic-ref", "-q", "--", name]).optional_text()?;
        Ok(target.unwrap_or_else(|| name.to_owned()))
    }

    /// The commit that a revision names, if this repository has it.
    pub fn resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        self.git(&[]).commit_named(revision)
    }

    pub fn commit(&self, id: ObjectId) -> Result<Commit> {
        let bytes = self.git(&["cat-file", "commit", &id.to_string()]).bytes()?;
        let commit = gix::objs::CommitRef::from_bytes(&bytes, id.kind())
            .map_err(|error| self.fault(format!("commit {id} is malformed: {error}")))?;
        Ok(Commit {
            tree: commit.tree().to_string(),
            parents: commit.parents().map(|parent| parent.to_string()).collect(),
            message: String::from_utf8_lossy(commit.message).into_owned(),
        })
    }

    /// The text at `path` in a commit or a tree. A link or a folder there is none.
    pub fn file(&self, tree: ObjectId, path: &str) -> Result<Option<String>> {
        let entry = self.git(&["ls-tree", "--full-tree", "-l", &tree.to_string(), "--", path]).text()?;
        let words: Vec<&str> = entry.split_whitespace().collect();
        let ["100644" | "100755", _, blob, size, ..] = words[..] else { return Ok(None) };
        if !size.parse().is_ok_and(|size: u64| size <= MAX_FILE_BYTES) {
            return Err(self.fault(format!("{path} is larger than the limit of 1 MiB")));
        }
        Ok(Some(String::from_utf8_lossy(&self.git(&["cat-file", "blob", blob]).bytes()?).into_owned()))
    }

    /// Whether `commit` is `tip` or comes before it.
    pub fn is_in(&self, commit: ObjectId, tip: ObjectId) -> Result<bool> {
        let git = self.git(&["merge-base", "--is-ancestor", &commit.to_string(), &tip.to_string()]);
        Ok(git.optional_text()?.is_some())
    }

    fn between(&self, how: &str, before: ObjectId, tip: ObjectId) -> Result<Vec<ObjectId>> {
        let text = self.git(&["rev-list", "--reverse", how, &format!("{before}..{tip}"), "--"]).text()?;
        Ok(text.lines().filter_map(object_id).collect())
    }

    /// The commits on the first-parent line of `tip` that `before` lacks, oldest first.
    pub fn line(&self, before: ObjectId, tip: ObjectId) -> Result<Vec<ObjectId>> {
        self.between("--first-parent", before, tip)
    }

    /// The commit on the first-parent line of `tip` with which `commit` arrived there. That may be itself.
    pub fn arrival(&self, commit: ObjectId, tip: ObjectId) -> Result<Option<ObjectId>> {
        let descendants: std::collections::HashSet<_> =
            self.between("--ancestry-path", commit, tip)?.into_iter().collect();
        Ok(match self.line(commit, tip)?.into_iter().find(|id| descendants.contains(id)) {
            Some(next) if self.commit(next)?.parents.first() == Some(&commit.to_string()) => Some(commit),
            Some(merge) => Some(merge),
            None => (commit == tip).then_some(commit),
        })
    }

    /// When a commit says it was made, in local time as `ssh-keygen` takes it.
    pub fn time_of(&self, commit: ObjectId) -> Result<String> {
        let format = ["--format=%cd", "--date=format-local:%Y%m%d%H%M%S"];
        self.git(&["log", "-1", "--no-show-signature"]).args(format).args([&commit.to_string(), "--"]).text()
    }
}
