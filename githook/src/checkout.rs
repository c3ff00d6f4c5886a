//! Working trees and their git directories, found from the file system alone.

use std::fs;
use std::path::{Component, Path, PathBuf};

use gix::discover::path::from_plain_file_relative_to_file;

use crate::{Git, ObjectId, object_id, relink};

/// A working tree. All three paths are canonical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkout {
    pub top: PathBuf,
    pub git_dir: PathBuf,
    /// The git directory that all worktrees of the repository share.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The innermost checkout that holds `path`, which has been through [`resolve_links`] and need not exist.
    pub fn containing(path: &Path) -> Option<Self> {
        path.ancestors().find_map(Self::at)
    }

    /// The checkout whose top is exactly the canonical path `top`.
    pub fn at(top: &Path) -> Option<Self> {
        let dot_git = top.join(".git");
        let kind = fs::symlink_metadata(&dot_git).ok()?.file_type();
        let git_dir = if kind.is_dir() {
            dot_git
        } else if dot_git.is_file() {
            relink::named_git_dir(top)?.canonicalize().ok().or_else(|| relink::git_dir_of(top))?
        } else {
            dot_git.canonicalize().ok()?
        };
        let common_dir =
            match from_plain_file_relative_to_file(&git_dir.join("commondir")).and_then(Result::ok) {
                Some(common_dir) => common_dir.canonicalize().ok()?,
                None => git_dir.join("HEAD").exists().then(|| git_dir.clone())?,
            };
        Some(Self { top: top.to_owned(), git_dir, common_dir })
    }

    /// The top of the repository's main worktree, unless it is bare or its git directory is kept apart.
    pub fn main_top(&self) -> Option<&Path> {
        if self.git_dir == self.common_dir {
            return Some(&self.top);
        }
        self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"))
    }

    /// The checkouts of other repositories that this one lies in, innermost first. A home directory that is kept in
    /// git does not make nested repositories of all of its projects.
    pub fn around(&self) -> Vec<Self> {
        let home = || std::env::home_dir()?.canonicalize().ok();
        let is_home = |top: &Path| home().is_some_and(|home| home == top);
        let found = self.top.ancestors().skip(1).filter_map(Self::at);
        found.filter(|outer| outer.common_dir != self.common_dir && !is_home(&outer.top)).collect()
    }

    /// The repository's other worktrees. Some may have been deleted and not pruned: see [`Self::exists`].
    pub fn siblings(&self) -> Vec<Self> {
        let sibling =
            |top: &Path, git_dir| Self { top: top.to_owned(), git_dir, common_dir: self.common_dir.clone() };
        let main = self.main_top().map(|top| sibling(top, self.common_dir.clone()));
        let linked =
            fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten().filter_map(|entry| {
                let git_dir = entry.ok()?.path();
                let named = relink::named_top(&git_dir)?;
                let top = if named.components().any(|part| part == Component::ParentDir) {
                    named.canonicalize().ok()?
                } else if named.join(".git").exists() {
                    named
                } else {
                    relink::top_of(&git_dir, &named).unwrap_or(named)
                };
                Some(sibling(&top, git_dir))
            });
        let mut all: Vec<Self> =
            main.into_iter().chain(linked).filter(|other| other.git_dir != self.git_dir).collect();
        all.sort_by(|a, b| a.top.cmp(&b.top));
        all
    }

    /// Whether a working tree is still there. The folder above a bare `.git` is none.
    pub fn exists(&self) -> bool {
        let is_main = self.git_dir == self.common_dir;
        self.top.join(".git").exists() && (!is_main || self.is_populated())
    }

    /// `path` as git names it, or `None` when it is outside, under `.git`, or not UTF-8.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let inside = path.strip_prefix(&self.top).ok()?;
        let parts: Vec<&str> = inside.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
        let is_gits = parts.iter().any(|part| part.eq_ignore_ascii_case(".git"));
        (!parts.is_empty() && !is_gits).then(|| self.composed(parts.join("/")))
    }

    /// Under `core.precomposeUnicode` git names a file by its composed spelling, whichever the file system gives.
    fn composed(&self, name: String) -> String {
        let composed = gix::utils::str::precompose(name.as_str().into());
        if composed == name {
            return name;
        }
        // The setting travels with a copied repository, to systems where the two spellings are two files.
        let exists = |name: &str| self.top.join(name).symlink_metadata().is_ok();
        let is_on = || {
            let repo = crate::Repo::open(self.clone());
            repo.is_ok_and(|repo| repo.gix.config_snapshot().boolean("core.precomposeUnicode") == Some(true))
        };
        if (exists(&composed) || !exists(&name)) && is_on() { composed.into_owned() } else { name }
    }

    pub fn folder_name(&self) -> String {
        self.top.file_name().unwrap_or(self.top.as_os_str()).to_string_lossy().into_owned()
    }

    /// The folder in which git keeps a rebase or `git am` that is under way.
    pub(crate) fn rebase_dir(&self) -> Option<PathBuf> {
        ["rebase-merge", "rebase-apply"].iter().map(|name| self.git_dir.join(name)).find(|dir| dir.exists())
    }

    pub fn is_rebasing(&self) -> bool {
        self.rebase_dir().is_some_and(|dir| !dir.join("applying").exists())
    }

    /// Whether a merge, a rebase or the like has stopped half-way.
    pub fn is_interrupted(&self) -> bool {
        let has = |name: &str| self.git_dir.join(name).exists();
        self.rebase_dir().is_some()
            || ["MERGE_HEAD", "sequencer"].into_iter().any(has)
            || ((has("MERGE_MSG") || !self.uses_reftable())
                && !self.states(&["CHERRY_PICK_HEAD", "REVERT_HEAD"]).is_empty())
    }

    /// Those of `names`, such as `ORIG_HEAD`, that git has set in this checkout. Under reftable they are no files.
    pub(crate) fn states<'a>(&self, names: &[&'a str]) -> Vec<(&'a str, ObjectId)> {
        let values: Vec<String> = if self.uses_reftable() {
            let git = self.git().args(["cat-file", "--batch-check=%(objectname)"]);
            git.input(names.join("\n") + "\n").text().unwrap_or_default().lines().map(str::to_owned).collect()
        } else {
            names.iter().map(|name| fs::read_to_string(self.git_dir.join(name)).unwrap_or_default()).collect()
        };
        names.iter().zip(values).filter_map(|(name, value)| Some((*name, object_id(&value)?))).collect()
    }

    /// Git in this checkout. Where a move has broken the way to its git directory, git is told the way.
    pub fn git(&self) -> Git {
        let is_linked = self.git_dir != self.common_dir;
        if is_linked && relink::named_git_dir(&self.top).is_some_and(|named| !named.exists()) {
            return Git::at(&self.top).env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", &self.top);
        }
        Git::at(&self.top)
    }

    /// Git holds this lock for as long as it writes working files.
    pub fn is_index_locked(&self) -> bool {
        self.git_dir.join("index.lock").exists()
    }

    /// The commit that an unfinished merge is bringing in.
    pub fn merge_head(&self) -> Option<ObjectId> {
        object_id(fs::read_to_string(self.git_dir.join("MERGE_HEAD")).ok()?.lines().next()?)
    }

    /// Whether a rebase is under way that has not stopped to let its user make commits of their own.
    pub fn is_replaying(&self) -> bool {
        self.is_rebasing() && !self.is_at_edit_stop()
    }

    fn is_at_edit_stop(&self) -> bool {
        let done = fs::read_to_string(self.git_dir.join("rebase-merge/done")).unwrap_or_default();
        let command = done.lines().last().and_then(|line| line.split_whitespace().next());
        matches!(command, Some("edit" | "e" | "break" | "b" | "exec" | "x"))
    }

    /// Whether its history is cut short, so that two commits may have a common base that it lacks.
    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    pub(crate) fn uses_reftable(&self) -> bool {
        self.common_dir.join("reftable").is_dir()
    }

    /// Whether git has ever written its files. After `--no-checkout` it has not, and none of them is deleted.
    pub(crate) fn is_populated(&self) -> bool {
        self.git_dir.join("index").exists()
    }
}

/// An absolute path with every link followed, as a write to it would. Its last parts need not exist.
pub fn resolve_links(path: &Path) -> PathBuf {
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let nearest = path.ancestors().find_map(|dir| Some((dir, dir.canonicalize().ok()?)));
        let Some((existing, mut resolved)) = nearest else { break };
        let mut missing = path.strip_prefix(existing).unwrap_or(Path::new("")).components();
        let dangling = missing.clone().next().and_then(|first| fs::read_link(resolved.join(first)).ok());
        if let Some(target) = dangling {
            missing.next();
            path = resolved.join(target).components().chain(missing).collect();
            continue;
        }
        for part in missing {
            match part {
                Component::ParentDir => drop(resolved.pop()),
                part => resolved.push(part),
            }
        }
        return resolved;
    }
    path
}
