//! Following a changed barrel's names in its own tree, and keeping the result for hooks.

use std::time::Instant;

use analysis::content::Content;
use analysis::symbols::reexports::{Reexports, Versions};
use anyhow::Result;

use super::Index;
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
    let [old, new] = trees.map(|tree| tree.resolver(Vec::new(), &outliner));
    let (was, is) = (old.file(path, Some(versions[0])), new.file(path, Some(versions[1])));
    let has_time = || deadline.is_none_or(|end| Instant::now() < end);
    Versions { path, before: &*before?, after: &*after? }.follow([&was, &is], &has_time)
}

pub(super) fn may_differ(workspace: &Workspace, path: &str, versions: [&Content; 2]) -> bool {
    let [old, new] = versions.map(|content| workspace.outlines.of(path, content, None));
    old.zip(new).is_some_and(|(old, new)| Versions { path, before: &old, after: &new }.may_differ())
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
