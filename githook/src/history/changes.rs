//! The files that differ between commits, with git's own pairing of renames and counts of lines.

use gix::ObjectId;
use gix::attrs::StateRef;

use super::source::{Detail, Pair, Source};
use crate::{Repo, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Changed {
    pub path: String,
    /// The old path of a renamed file.
    pub from: Option<String>,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
    /// Lines added and removed. `None` for a binary file, or when they were not asked for.
    pub counts: Option<(u32, u32)>,
}

impl Repo {
    /// The files that `commit` changed against `base`, or against nothing, with line counts.
    pub fn commit_changes(&self, base: Option<ObjectId>, commit: ObjectId) -> Result<Vec<Changed>> {
        let (sources, pair) = (&self.history.sources, [(base, commit)]);
        let mut changes = sources.changes(&pair, Detail::Counts)?.pop().unwrap_or_default();
        // libgit2 was given the contents alone, and attributes overrule those.
        for change in changes.iter_mut().filter(|_| sources.library().is_some()) {
            let says: Vec<bool> =
                change.from.iter().chain([&change.path]).filter_map(|path| self.is_binary(path)).collect();
            if says.contains(&true) {
                change.counts = None;
            } else if !says.is_empty() && change.counts.is_none() {
                let by_git = sources.program.diff_trees(&pair, Detail::Counts)?;
                return Ok(by_git.into_iter().flatten().next().unwrap_or_default());
            }
        }
        Ok(changes)
    }

    /// What the `diff` attribute says of a file, if anything.
    fn is_binary(&self, path: &str) -> Option<bool> {
        match self.attributes(path, &["diff"]).ok()?.iter_selected().next()?.assignment.state {
            StateRef::Set => Some(false),
            StateRef::Unset => Some(true),
            StateRef::Value(driver) => {
                self.gix.config_snapshot().boolean(format!("diff.{}.binary", driver.as_bstr()).as_str())
            }
            StateRef::Unspecified => None,
        }
    }

    /// The files changed in each pair of base and tip. Git is run once at most, for the pairs in which a file may
    /// have been both moved and changed.
    pub fn changes_between(&self, pairs: &[Pair]) -> Result<Vec<Vec<Changed>>> {
        self.history.sources.changes(pairs, Detail::Renames)
    }

    /// The same, where a moved file is one that went and one that came. No file's content is read.
    pub fn paths_between(&self, pairs: &[Pair]) -> Result<Vec<Vec<Changed>>> {
        self.history.sources.changes(pairs, Detail::Files)
    }

    /// The submodules that `tip` has added, removed or pointed at another commit since `base`.
    pub fn submodules_between(&self, base: Option<ObjectId>, tip: ObjectId) -> Result<Vec<Changed>> {
        let lists_any = |commit| self.blob_id(commit, ".gitmodules").map(|blob| blob.is_some());
        let mut found = Vec::new();
        if base.is_some() && (lists_any(Some(tip))? || lists_any(base)?) {
            for change in self.history.sources.changes(&[(base, tip)], Detail::Entries)?.into_iter().flatten()
            {
                let (old, new) =
                    (self.submodule_at(base, &change.path)?, self.submodule_at(Some(tip), &change.path)?);
                found.extend((old != new).then_some(Changed { old, new, ..change }));
            }
        }
        Ok(found)
    }
}
