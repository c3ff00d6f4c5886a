//! Following a changed barrel's names in its own tree, and keeping the result for hooks.

use std::time::Instant;

use analysis::content::Content;
use analysis::symbols::reexports::{Reexports, Versions};
use analysis::symbols::words::{Cue, name_cue};
use anyhow::{Context, Result};
use githook::ObjectId;

use super::ranges::Range;
use super::{Index, word_of};
use crate::base::faults;
use crate::workspace::Workspace;
use crate::workspace::resolve::Tree;

fn key(path: &str, [before, after]: [u64; 2]) -> String {
    format!("reexports {before:x} {after:x} {path}")
}

/// What the newest report or survey found for these two versions of a file.
pub fn recall(workspace: &Workspace, path: &str, versions: [&Content; 2]) -> Result<Reexports> {
    Ok(workspace.room.recall(&key(path, versions.map(Content::state)))?.unwrap_or_default())
}

pub(super) fn follow(
    workspace: &Workspace,
    path: &str,
    versions: [&Content; 2],
    trees: [Tree<'_>; 2],
    deadline: Option<Instant>,
) -> Option<Reexports> {
    let outliner = |path: &str, content: &Content| workspace.outlines.of(path, content, deadline);
    let [before, after] = versions.map(|content| outliner(path, content));
    let [old, new] =
        trees.map(|tree| tree.resolver(Vec::new(), &outliner).sharing(&workspace.outlines.packages));
    let (was, is) = (old.file(path, Some(versions[0])), new.file(path, Some(versions[1])));
    let has_time = || deadline.is_none_or(|end| Instant::now() < end);
    Versions { path, before: &*before?, after: &*after? }.follow([&was, &is], &has_time)
}

pub(super) fn may_differ(
    workspace: &Workspace,
    path: &str,
    versions: [&Content; 2],
    deadline: Option<Instant>,
) -> bool {
    let [old, new] = versions.map(|content| workspace.outlines.of(path, content, deadline));
    old.zip(new).is_some_and(|(old, new)| Versions { path, before: &old, after: &new }.may_differ())
}

/// Follows a file's names in the commits of a range, and keeps the result for [`recall`].
pub fn of_range(
    workspace: &Workspace,
    Range { base, tip }: Range,
    path: &str,
    versions: [&Content; 2],
    deadline: Option<Instant>,
) -> Result<Reexports> {
    if !may_differ(workspace, path, versions, deadline) {
        return Ok(Reexports::default());
    }
    let top = &workspace.checkout().top;
    let trees = [base, tip].map(|id| Tree::Commit { repo: &workspace.repo, commit: Some(id), top });
    let followed =
        || follow(workspace, path, versions, trees, deadline).context("ran out of time in a barrel");
    let found = workspace.room.memo(&format!("followed {base} {tip} {path}"), followed)?;
    Index::default().add_reexports(workspace, path, versions.map(Content::state), &found);
    Ok(found)
}

/// The cues of the names that a working file passes on otherwise than it did in `commit`.
pub fn passed_on(
    workspace: &Workspace,
    path: &str,
    versions: [&Content; 2],
    commit: Option<ObjectId>,
    deadline: Option<Instant>,
) -> Vec<Cue> {
    let top = &workspace.checkout().top;
    let trees = [Tree::Commit { repo: &workspace.repo, commit, top }, Tree::Disk(top)];
    let changes = follow(workspace, path, versions, trees, deadline).unwrap_or_default().changes;
    changes.iter().map(|change| name_cue(word_of(path, change))).collect()
}

impl Index {
    pub(super) fn add_reexports(
        &mut self,
        workspace: &Workspace,
        path: &str,
        states: [u64; 2],
        found: &Reexports,
    ) {
        // What a name leads to may change later, in a file that the barrel's other users know nothing of.
        for name in &found.followed {
            self.add_word(name, path);
        }
        let key = key(path, states);
        let keep = |known: Option<Reexports>| match known.unwrap_or_default() == *found {
            true => Ok(()),
            false => workspace.room.remember(&key, found),
        };
        workspace.room.recall(&key).and_then(keep).unwrap_or_else(faults::fault);
    }
}
