//! Following a changed barrel's names in its own tree, and keeping the result for hooks, which have only the file.

use std::time::Instant;

use analysis::content::Content;
use analysis::symbols::Language;
use analysis::symbols::reexports::{Reexports, Versions};
use anyhow::Result;

use super::Index;
use crate::faults;
use crate::resolve::Tree;
use crate::site::Site;

fn key(path: &str, [before, after]: [u64; 2]) -> String {
    format!("reexports {before:x} {after:x} {path}")
}

/// What the newest report or survey found for these two versions of a file.
pub fn recall(site: &Site, path: &str, versions: [&Content; 2]) -> Result<Reexports> {
    Ok(site.room.recall(&key(path, versions.map(Content::state)))?.unwrap_or_default())
}

pub(super) fn follow(
    site: &Site,
    path: &str,
    versions: [&Content; 2],
    trees: [Tree<'_>; 2],
    deadline: Option<Instant>,
) -> Option<Reexports> {
    let outliner = |path: &str, content: &Content| site.outline(path, content, deadline);
    Tree::reexports(trees, &outliner, path, versions, &|| deadline.is_none_or(|end| Instant::now() < end))
}

/// Puts a question to the outlines of two versions, if there are any.
pub(super) fn ask(
    site: &Site,
    path: &str,
    versions: [&Content; 2],
    deadline: Option<Instant>,
    question: impl Fn(&Versions<'_>) -> bool,
) -> bool {
    let [before, after] = versions.map(|content| site.outline(path, content, deadline));
    Language::of(path).zip(before.zip(after)).is_some_and(|(language, (before, after))| {
        question(&Versions { family: language.family, before: &before, after: &after })
    })
}

impl Index {
    pub(super) fn add_reexports(&mut self, site: &Site, path: &str, states: [u64; 2], found: &Reexports) {
        for name in &found.unsure {
            self.add_word(name, path);
        }
        let key = key(path, states);
        let keep = |known: Option<Reexports>| match known.unwrap_or_default() == *found {
            true => Ok(()),
            false => site.room.remember(&key, found),
        };
        site.room.recall(&key).and_then(keep).unwrap_or_else(faults::fault);
    }
}
