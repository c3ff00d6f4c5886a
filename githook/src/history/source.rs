//! The primitives that all of history is read through, and the choice of who answers them.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use analysis::scan;
use gix::ObjectId;

use super::Changed;
use super::library::Library;
use super::program::Program;
use super::reflog::Move;
use crate::{Git, Result};

/// A commit's place in history. The oldest commits of a shallow clone have no parents, as in git.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub id: ObjectId,
    pub parents: Vec<ObjectId>,
    /// The committer's time, in epoch seconds.
    pub time: i64,
}

/// A base and a tip. Without a base, the tip is compared with its only parent, or with nothing if it has none.
pub type Pair = (Option<ObjectId>, ObjectId);

/// How much a comparison of trees tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Files and submodules.
    Entries,
    Files,
    /// Files, with those that moved paired as `git diff-tree -M` pairs them.
    Renames,
    /// The same, with counts of lines.
    Counts,
}

pub trait Source {
    /// The commits `tips`, and as many of their ancestors as are worth reading at once. Those that `hidden` have
    /// may be left out.
    fn commits(&self, tips: &[ObjectId], hidden: &[ObjectId]) -> Result<Vec<Node>>;

    /// What differs in each pair, or `None` where this source cannot be sure to answer as git does.
    fn diff_trees(&self, pairs: &[Pair], detail: Detail) -> Result<Vec<Option<Vec<Changed>>>>;

    /// The latest entries of HEAD's reflog or of a full ref name's, newest first.
    fn reflog(&self, name: &str) -> Result<Vec<Move>>;

    /// What `tip` gained since a time in epoch seconds, beginning with the tip, with authors and messages.
    fn log(&self, tip: ObjectId, since: i64) -> Result<Vec<scan::Commit>>;
}

/// libgit2 where it can answer, and the git program for the rest.
pub struct Sources {
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// It is opened by the first question, since most hooks ask none.
    pub(super) library: OnceCell<Option<Library>>,
    pub(super) program: Program,
}

impl Sources {
    pub fn new(git_dir: &Path, common_dir: &Path, git: impl Fn() -> Git + 'static) -> Self {
        let (git_dir, common_dir) = (git_dir.to_owned(), common_dir.to_owned());
        Self { git_dir, common_dir, library: OnceCell::new(), program: Program::new(git) }
    }

    pub fn library(&self) -> Option<&Library> {
        let open = || Library::open(&self.git_dir, &self.common_dir).ok();
        self.library.get_or_init(|| if self.has_replacements() { None } else { open() }).as_ref()
    }

    /// Whether `git replace` or grafts make git see other commits than those that are stored.
    pub fn has_replacements(&self) -> bool {
        let at = |name: &str| self.common_dir.join(name);
        let is_listed = |refs: Vec<u8>| memchr::memmem::find(&refs, b" refs/replace/").is_some();
        at("info/grafts").exists()
            || fs::read_dir(at("refs/replace")).is_ok_and(|mut refs| refs.next().is_some())
            || fs::read(at("packed-refs")).is_ok_and(is_listed)
    }

    pub fn ask<T>(&self, question: impl Fn(&dyn Source) -> Result<T>) -> Result<T> {
        let answer = self.library().and_then(|library| question(library).ok());
        answer.map_or_else(|| question(&self.program), Ok)
    }

    /// What differs in each pair. Those that libgit2 leaves open go to one run of git.
    pub fn changes(&self, pairs: &[Pair], detail: Detail) -> Result<Vec<Vec<Changed>>> {
        if pairs.is_empty() {
            return Ok(Vec::new());
        }
        let lists = self.ask(|source| source.diff_trees(pairs, detail))?;
        let open = pairs.iter().zip(&lists).filter(|(_, list)| list.is_none()).map(|(pair, _)| *pair);
        let mut rest = self.program.diff_trees(&Vec::from_iter(open), detail)?.into_iter().flatten();
        Ok(lists.into_iter().map(|list| list.or_else(|| rest.next()).unwrap_or_default()).collect())
    }
}
