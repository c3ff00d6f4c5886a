//! The files that a command's operands stand for.
//!
//! Only uncommitted files can be at stake, so a glob, a pathspec or a `find` is never expanded on the disk. It
//! becomes a test, which is tried on the few files that git's status lists.

use std::path::{Path, PathBuf};

use crate::path::slashed;

use gix_glob::wildmatch::Mode;

use super::Entry;

/// A set of files and folders. Every path in it is absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Files {
    Exactly(PathBuf),
    /// What the pattern matches, starting from a folder.
    Matching(PathBuf, String, Glob),
    /// Whatever has a last part that matches.
    Named(String, Glob),
    /// Whatever has a path from this folder in which the regular expression is found.
    Mentioning(PathBuf, String),
    /// At most this many levels below a folder.
    Shallow(PathBuf, usize),
    That(State),
    /// The set, and everything inside its folders.
    Within(Box<Files>),
    Not(Box<Files>),
    Any(Vec<Files>),
    All(Vec<Files>),
}

/// How a pattern is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Glob {
    /// A wildcard stops at a slash, and passes over names that begin with a dot.
    Shell,
    /// A wildcard stops at a slash.
    Parts,
    /// A wildcard goes on through slashes, as in a pathspec.
    Through,
    AnyCase,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Folder,
    Staged,
    Unstaged,
    Untracked,
    Missing,
    /// HEAD does not have it.
    New,
}

impl Files {
    pub const NONE: Self = Self::Any(Vec::new());
    pub const EVERY: Self = Self::All(Vec::new());

    /// A file, or a folder with all that is in it.
    pub fn under(path: impl Into<PathBuf>) -> Self {
        Self::Exactly(path.into()).within()
    }

    pub fn within(self) -> Self {
        Self::Within(Box::new(self))
    }

    pub fn and(self, other: Self) -> Self {
        Self::All(vec![self, other])
    }

    pub fn except(self, other: Self) -> Self {
        self.and(Self::Not(Box::new(other)))
    }

    /// Whether it has the file at `path`, or with no `entry` the folder.
    pub fn has(&self, path: &Path, entry: Option<&Entry>) -> bool {
        let from = |folder: &Path| path.strip_prefix(folder).ok().map(slashed);
        match self {
            Self::Exactly(file) => path == file,
            Self::Matching(folder, pattern, glob) => {
                from(folder).is_some_and(|rest| glob.fits(pattern, &rest))
            }
            Self::Named(pattern, glob) => {
                path.file_name().is_some_and(|name| glob.fits(pattern, &name.to_string_lossy()))
            }
            Self::Mentioning(folder, regex) => from(folder)
                .is_some_and(|rest| regex_lite::Regex::new(regex).is_ok_and(|regex| regex.is_match(&rest))),
            Self::Shallow(folder, levels) => {
                path.strip_prefix(folder).is_ok_and(|rest| rest.iter().count() <= *levels)
            }
            Self::That(state) => entry.map_or(*state == State::Folder, |entry| match state {
                State::Folder => false,
                State::Staged => entry.staged,
                State::Unstaged => entry.unstaged,
                State::Untracked => entry.untracked,
                State::Missing => entry.missing,
                State::New => entry.new,
            }),
            Self::Within(files) => {
                files.has(path, entry) || path.ancestors().skip(1).any(|folder| files.has(folder, None))
            }
            Self::Not(files) => !files.has(path, entry),
            Self::Any(sets) => sets.iter().any(|files| files.has(path, entry)),
            Self::All(sets) => sets.iter().all(|files| files.has(path, entry)),
        }
    }

    /// Whether it may have anything inside this folder.
    pub fn reaches_into(&self, folder: &Path) -> bool {
        match self {
            Self::Exactly(path) => path != folder && path.starts_with(folder),
            Self::Matching(start, pattern, glob) => match folder.strip_prefix(start) {
                Ok(_) if matches!(glob, Glob::Through | Glob::AnyCase) || pattern.contains("**") => true,
                Ok(rest) => {
                    let (parts, depth) = (pattern.split('/').collect::<Vec<_>>(), rest.iter().count());
                    parts.len() > depth
                        && (depth == 0 || glob.fits(&parts[..depth].join("/"), &slashed(rest)))
                }
                Err(_) => start.starts_with(folder),
            },
            Self::Within(files) => self.has(folder, None) || files.reaches_into(folder),
            Self::Any(sets) => sets.iter().any(|files| files.reaches_into(folder)),
            Self::All(sets) => sets.iter().all(|files| files.reaches_into(folder)),
            _ => true,
        }
    }

    /// How many sets it is made of.
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::Within(files) | Self::Not(files) => 1 + files.size(),
            Self::Any(sets) | Self::All(sets) => 1 + sets.iter().map(Self::size).sum::<usize>(),
            _ => 1,
        }
    }

    /// Paths at or below which all of it lies. An intersection names its place first.
    pub fn roots(&self) -> Vec<&Path> {
        match self {
            Self::Exactly(path) | Self::Matching(path, ..) | Self::Shallow(path, _) => vec![path],
            Self::Named(..) | Self::Mentioning(..) | Self::That(_) | Self::Not(_) => Vec::new(),
            Self::Within(files) => files.roots(),
            Self::Any(sets) => sets.iter().flat_map(Self::roots).collect(),
            Self::All(sets) => sets.first().map(Self::roots).unwrap_or_default(),
        }
    }
}

impl Glob {
    fn fits(self, pattern: &str, path: &str) -> bool {
        let fits = |pattern: &str, path: &str, mode| gix_glob::wildmatch(pattern.into(), path.into(), mode);
        match self {
            Self::Through => fits(pattern, path, Mode::empty()),
            Self::AnyCase => fits(pattern, path, Mode::IGNORE_CASE),
            Self::Parts => fits(pattern, path, Mode::NO_MATCH_SLASH_LITERAL),
            Self::Shell => {
                let hidden = |text: &str| text.split('/').filter(|part| part.starts_with('.')).count();
                // `**` is one level to bash and any number to zsh. The wider reading is the safe one.
                !path.is_empty() && hidden(path) <= hidden(pattern) && Self::Parts.fits(pattern, path)
            }
        }
    }
}
