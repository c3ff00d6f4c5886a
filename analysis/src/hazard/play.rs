//! Plays a line's commands through on one checkout, in order, since each changes what the next one finds.

use std::collections::HashSet;
use std::path::Path;

use super::{Action, Files, Hazard, Reset};

/// A file in git's status.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    /// The index differs from HEAD.
    pub staged: bool,
    /// The working file differs from the index.
    pub unstaged: bool,
    pub untracked: bool,
    /// HEAD does not have it.
    pub new: bool,
    pub missing: bool,
}

/// What is asked of the checkout.
pub trait Tree {
    fn top(&self) -> &Path;
    fn branch(&self) -> Option<&str>;
    /// Asked once at most, and only for a command that acts on files.
    fn status(&self) -> Vec<Entry>;
    fn has_file(&self, revision: &str, path: &str) -> bool;
    /// Whether HEAD has this folder.
    fn has_folder(&self, path: &str) -> bool;
    /// Whether a merge, a rebase or the like has stopped half-way.
    fn is_interrupted(&self) -> bool;
    fn stash_count(&self) -> usize;
}

/// What becomes of a file's uncommitted work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Deleted,
    Reverted,
    Stashed,
    Committed,
    Staged,
}

impl Fate {
    pub fn discards(self) -> bool {
        self <= Self::Reverted
    }
}

/// Which of a file's changes are meant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    All,
    Staged,
    Unstaged,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Threat {
    File(Entry, Fate, Part),
    /// The commits of HEAD that this revision lacks leave the branch.
    Uncommit(String),
    Amend,
    Switch {
        to: Option<String>,
        creates: bool,
    },
    Rebase,
    /// These two count entries as the stash list has them before the line runs.
    PopStash(usize),
    DropStash(usize),
}

/// What each of `hazards` threatens in this checkout, with its index. Whose work that is remains to be asked.
pub fn threats(hazards: &[&Hazard], tree: &dyn Tree) -> Vec<(usize, Threat)> {
    let mut play = Play { tree, status: None, stash: None, head_moved: false, at: 0, found: Vec::new() };
    for (at, hazard) in hazards.iter().enumerate() {
        play.at = at;
        play.step(hazard);
    }
    play.found
}

enum Stashed {
    ByThisLine(Vec<Entry>),
    Before(usize),
    /// Its work is in the tree again, so dropping it loses nothing.
    Applied,
}

struct Play<'a> {
    tree: &'a dyn Tree,
    status: Option<Vec<Entry>>,
    stash: Option<Vec<Stashed>>,
    /// HEAD is no longer the commit that can be asked about.
    head_moved: bool,
    at: usize,
    found: Vec<(usize, Threat)>,
}

impl Play<'_> {
    fn step(&mut self, Hazard { action, .. }: &Hazard) {
        let tree = self.tree;
        match action {
            Action::Delete(files) => self.wipe(files, |entry| !entry.missing, |_| Fate::Deleted),
            Action::Overwrite(files) => self.wipe(files, |_| true, |_| Fate::Reverted),
            Action::DeleteRepositories { .. } | Action::RemoveWorktree { .. } => {
                self.wipe(&Files::EVERY, |entry| !entry.missing, |_| Fate::Deleted);
            }
            Action::Restore { files, source: None, .. } => {
                for entry in self.take(files, |entry| entry.unstaged) {
                    self.note(Threat::File(entry.clone(), Fate::Reverted, Part::Unstaged));
                    self.put(Entry { unstaged: false, missing: false, ..entry });
                }
            }
            Action::Restore { files, source: Some(source), overlay } => self.restore(files, source, *overlay),
            Action::Reset { mode, to } => {
                self.reset(*mode, to.as_deref());
                if let Some(to) = to.as_ref().filter(|_| !self.head_moved) {
                    self.note(Threat::Uncommit(to.clone()));
                }
            }
            Action::Abort(mode) if tree.is_interrupted() => self.reset(*mode, None),
            Action::Abort(_) => (),
            Action::Clean { files, folders } => {
                let staged = self.status().iter().filter(|it| it.staged).map(|it| &it.path);
                let with_staged: HashSet<String> = staged
                    .flat_map(|path| path.match_indices('/').map(|(at, _)| path[..at].to_owned()))
                    .collect();
                let is_reached = |entry: &Entry| {
                    let folder = crate::path::folder(&entry.path);
                    *folders || folder.is_empty() || with_staged.contains(folder) || tree.has_folder(folder)
                };
                self.wipe(files, |entry| entry.untracked && is_reached(entry), |_| Fate::Deleted);
            }
            Action::Stage(files) => {
                for entry in self.take(files, |entry| entry.unstaged || entry.untracked) {
                    self.note(Threat::File(entry.clone(), Fate::Staged, Part::Unstaged));
                    self.put(Entry { staged: true, unstaged: false, untracked: false, ..entry });
                }
            }
            Action::Unstage(files) => self.unstage(files),
            Action::Commit { files, staged, amend } => {
                if *amend && !self.head_moved {
                    self.note(Threat::Amend);
                }
                self.commit(files, *staged);
            }
            Action::Stash(files) => {
                let taken = self.take(files, |_| true);
                taken.iter().for_each(|it| self.note(Threat::File(it.clone(), Fate::Stashed, Part::All)));
                if !taken.is_empty() {
                    self.stash().insert(0, Stashed::ByThisLine(taken));
                }
            }
            Action::Autostash => {
                for entry in self.take(&Files::EVERY, |entry| !entry.untracked) {
                    self.note(Threat::File(entry.clone(), Fate::Stashed, Part::All));
                    self.put(entry);
                }
            }
            Action::Unstash { entry, drops } => self.unstash(*entry, *drops),
            Action::DropStash(entry) => self.drop_stash(*entry),
            Action::Switch { to, creates, start, force } => {
                if *force {
                    self.reset(Reset::Hard, if *creates { start } else { to }.as_deref());
                }
                if !to.as_deref().is_some_and(|to| to == "HEAD" || Some(to) == tree.branch()) {
                    self.note(Threat::Switch { to: to.clone(), creates: *creates });
                    self.head_moved |= !creates || start.is_some();
                } else if let Some(start) = start.as_ref().filter(|_| !self.head_moved) {
                    self.note(Threat::Uncommit(start.clone()));
                }
            }
            Action::Rebase => {
                self.note(Threat::Rebase);
                self.head_moved = true;
            }
        }
    }

    fn note(&mut self, threat: Threat) {
        self.found.push((self.at, threat));
    }

    fn status(&mut self) -> &mut Vec<Entry> {
        self.status.get_or_insert_with(|| self.tree.status())
    }

    fn stash(&mut self) -> &mut Vec<Stashed> {
        self.stash.get_or_insert_with(|| (0..self.tree.stash_count()).map(Stashed::Before).collect())
    }

    /// Takes the `wanted` among `files` out of the status.
    fn take(&mut self, files: &Files, wanted: impl Fn(&Entry) -> bool) -> Vec<Entry> {
        let top = self.tree.top();
        let is_meant = |entry: &mut Entry| files.has(&top.join(&entry.path), Some(entry)) && wanted(entry);
        self.status().extract_if(.., is_meant).collect()
    }

    fn put(&mut self, entry: Entry) {
        if entry.staged || entry.unstaged || entry.untracked {
            self.status().push(entry);
        }
    }

    fn wipe(&mut self, files: &Files, wanted: impl Fn(&Entry) -> bool, fate: impl Fn(&Entry) -> Fate) {
        for entry in self.take(files, wanted) {
            let fate = fate(&entry);
            self.note(Threat::File(entry, fate, Part::All));
        }
    }

    /// An untracked file is in the way only where the source has one of its name.
    fn restore(&mut self, files: &Files, source: &str, overlay: bool) {
        let tree = self.tree;
        let has = |entry: &Entry| match source {
            "HEAD" | "@" => !entry.new,
            _ => tree.has_file(source, &entry.path),
        };
        let fate = |entry: &Entry| if entry.new && !has(entry) { Fate::Deleted } else { Fate::Reverted };
        self.wipe(files, |entry| !(overlay || entry.untracked) || has(entry), fate);
    }

    fn reset(&mut self, mode: Reset, to: Option<&str>) {
        match mode {
            Reset::Soft => (),
            Reset::Mixed => self.unstage(&Files::EVERY),
            Reset::Merge => self.restore(&Files::That(super::State::Staged), "HEAD", false),
            Reset::Hard => self.restore(&Files::EVERY, to.unwrap_or("HEAD"), false),
        }
    }

    fn unstage(&mut self, files: &Files) {
        let taken = self.take(files, |entry| entry.staged);
        let paths: HashSet<&str> = taken.iter().map(|entry| &*entry.path).collect();
        self.found
            .retain(|(_, it)| !matches!(it, Threat::File(it, Fate::Staged, _) if paths.contains(&*it.path)));
        for entry in taken {
            self.put(Entry { staged: false, unstaged: !entry.new, untracked: entry.new, ..entry });
        }
    }

    fn commit(&mut self, files: &Files, staged: bool) {
        self.wipe(files, |entry| !entry.untracked, |_| Fate::Committed);
        for entry in self.take(&Files::EVERY, |entry| staged && entry.staged) {
            let part = if entry.unstaged { Part::Staged } else { Part::All };
            self.note(Threat::File(entry.clone(), Fate::Committed, part));
            self.put(Entry { staged: false, new: false, ..entry });
        }
        self.head_moved = true;
    }

    fn unstash(&mut self, entry: usize, drops: bool) {
        let Some(stashed) = self.stash().get_mut(entry) else { return };
        match std::mem::replace(stashed, Stashed::Applied) {
            Stashed::ByThisLine(entries) => self.status().extend(entries),
            Stashed::Before(index) if drops => self.note(Threat::PopStash(index)),
            Stashed::Before(_) | Stashed::Applied => (),
        }
        if drops {
            self.stash().remove(entry);
        }
    }

    fn drop_stash(&mut self, entry: Option<usize>) {
        let count = self.stash().len();
        let range = entry.map_or(0..count, |entry| entry.min(count)..entry.saturating_add(1).min(count));
        for stashed in self.stash().drain(range).collect::<Vec<_>>() {
            match stashed {
                Stashed::ByThisLine(entries) => {
                    entries.into_iter().for_each(|it| self.note(Threat::File(it, Fate::Reverted, Part::All)));
                }
                Stashed::Before(index) => self.note(Threat::DropStash(index)),
                Stashed::Applied => (),
            }
        }
    }
}
