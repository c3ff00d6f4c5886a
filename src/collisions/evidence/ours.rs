//! Our side against any other tree: where the histories meet.

use std::cell::{Cell, OnceCell, RefCell};

use analysis::content::{Content, Version};
use analysis::merge::{Mode, Rules};
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::bases::{RenameCase, stored};
use super::theirs::TheirTree;
use super::unfetched::Unfetched;
use super::{PathQuery, Pending, moves};
use crate::base::once;
use crate::store::room::Room;
use crate::workspace::Workspace;
use crate::workspace::history::History;
use crate::workspace::working_file::WorkingFile;

/// Our side of every merge. Nothing is worked out until another side needs it.
pub struct OurSide<'a> {
    pub query: &'a PathQuery<'a>,
    // The parts of the query that most steps need.
    pub workspace: &'a Workspace,
    pub repo: &'a Repo,
    pub room: &'a Room,
    pub history: &'a History,
    pub file: &'a WorkingFile,
    pub path: &'a str,
    /// The trees in which holders have been found.
    pub met: RefCell<Vec<TheirTree>>,
    pub unfetched: RefCell<Unfetched>,
    pub seeks: Cell<Option<Sought>>,
    now: OnceCell<Version>,
    next: OnceCell<Version>,
    former_name: OnceCell<Option<String>>,
    names_on_trunk: OnceCell<Vec<String>>,
    rules: OnceCell<Rules>,
    incoming: OnceCell<Option<ObjectId>>,
}

/// Settled work that counts even without a conflict in this file, because it may cause one at another path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    /// The sign of a moved folder.
    Move,
    /// It is in the way of one of ours.
    File,
}

/// Where another side's history meets ours and trunk's.
#[derive(Debug, Clone)]
pub struct MergeBases {
    /// The file's path on their side, which is not ours if we have moved it.
    pub path: String,
    /// Newest first. There are several where merges have crossed.
    pub all: Vec<ObjectId>,
    pub rename_case: Option<RenameCase>,
    pub base_commit: Option<ObjectId>,
    /// Its path in the base, which is not theirs if both sides have made the same move.
    pub base_path: String,
    /// `None` when there is no common base.
    pub base: Option<Content>,
    pub base_mode: Option<Mode>,
    /// Where their own work begins: their fork from trunk, or the base if that is later.
    pub start_commit: Option<ObjectId>,
    pub start: Content,
    pub start_mode: Option<Mode>,
    /// It is known already that trunk has never had their work.
    pub is_unmerged: bool,
}

impl<'a> OurSide<'a> {
    pub fn new(query: &'a PathQuery<'a>) -> Self {
        let Workspace { repo, room, history, .. } = query.workspace;
        Self {
            query,
            workspace: query.workspace,
            repo,
            room,
            history,
            file: query.file,
            path: &query.file.path,
            met: RefCell::default(),
            unfetched: RefCell::default(),
            seeks: Cell::new(None),
            now: OnceCell::new(),
            next: OnceCell::new(),
            former_name: OnceCell::new(),
            names_on_trunk: OnceCell::new(),
            rules: OnceCell::new(),
            incoming: OnceCell::new(),
        }
    }

    /// How git would merge the file here.
    pub fn rules(&self) -> Result<Rules> {
        once::get_or_try(&self.rules, || self.history.merge_rules(self.path)).copied()
    }

    pub fn mode(&self) -> Result<Mode> {
        Ok(self.repo.working_mode(&self.repo.checkout.top, self.workspace.head.commit, self.path)?)
    }

    /// Asks about another of our files, as it is.
    pub fn at<T>(&self, path: &str, ask: impl FnOnce(&OurSide<'_>) -> Result<T>) -> Result<T> {
        self.query.in_time()?;
        let file = WorkingFile::take(self.workspace, path)?;
        ask(&OurSide::new(&PathQuery { file: &file, pending: &Pending::Nothing, ..*self.query }))
    }

    /// Whether git has stopped in a merge that brings this very `content`. The file's edits then settle its conflicts.
    pub fn is_being_merged(&self, path: &str, content: &Content) -> Result<bool> {
        let incoming = *self.incoming.get_or_init(|| self.repo.checkout.merge_head());
        Ok(incoming.is_some() && self.repo.content(incoming, path)? == *content)
    }

    /// Where we left trunk.
    pub fn fork(&self) -> Result<Option<ObjectId>> {
        self.workspace.lines.own_fork()
    }

    /// The blob that trunk has at `path`.
    pub fn on_trunk(&self, path: &str) -> Result<Option<ObjectId>> {
        Ok(self.repo.blob_id(self.workspace.lines.trunk_tip()?, path)?)
    }

    /// The path that the file had where we left trunk, if we have moved it.
    pub fn former_name(&self) -> Result<Option<&String>> {
        let find = || moves::former_name(self.workspace, self.file, self.fork()?);
        Ok(once::get_or_try(&self.former_name, find)?.as_ref())
    }

    /// The paths that trunk has moved the file to since we left it. Those who left later change it there.
    pub fn names_on_trunk(&self) -> Result<&[String]> {
        let find = || moves::names_on_trunk(self.workspace, self.path, self.fork()?);
        Ok(once::get_or_try(&self.names_on_trunk, find)?)
    }

    /// Whether their work is what is sought: a move of their own, or a file that they keep at this path.
    pub fn is_sought(&self, is_their_move: bool, is_kept: bool) -> bool {
        self.seeks.get().is_some_and(|sought| match sought {
            Sought::Move => is_their_move,
            Sought::File => is_kept,
        })
    }

    pub fn now(&self) -> &Version {
        self.now.get_or_init(|| self.file.content.version())
    }

    /// The file after the pending edit, as far as that is known.
    pub fn next(&self) -> &Version {
        match self.query.pending {
            Pending::Known { content, .. } => self.next.get_or_init(|| content.version()),
            _ => self.now(),
        }
    }

    /// Meets the history that ends at `tip` in `repo`. Trunk's own work begins at the base.
    pub fn meet(&self, repo: &Repo, tip: Option<ObjectId>, is_trunk: bool) -> Result<MergeBases> {
        let all = tip.map_or(Ok(Vec::new()), |tip| self.history.common_bases(repo, tip))?;
        let base_commit = all.first().copied();
        let fork = tip.filter(|_| !is_trunk).map_or(Ok(None), |tip| self.workspace.lines.fork(repo, tip))?;
        let start_commit = self.query.later(base_commit, fork)?;
        let (path, base_path) = match (self.names_in(&all)?.pop_first(), tip) {
            (Some(former), Some(tip)) if repo.blob_id(Some(tip), self.path)?.is_some() => {
                match self.new_name(&all, repo, tip, &former)? {
                    Some(to) if to == self.path => (to, former),
                    // Git pairs the file with another of theirs, whatever they have at our path.
                    Some(_) => (former.clone(), former),
                    None => (self.path.to_owned(), self.path.to_owned()),
                }
            }
            (Some(former), _) => (former.clone(), former),
            (None, _) => (self.path.to_owned(), self.path.to_owned()),
        };
        // Two checkouts without any commit start from nothing, which is a base they share.
        let has_base = base_commit.is_some() || (tip.is_none() && self.workspace.head.commit.is_none());
        let merged = self.base_of(&all, &base_path)?;
        let (start, start_mode) = match self.repo.blob_id(start_commit, &path)? {
            _ if start_commit == base_commit => merged.clone(),
            Some(_) => stored(self.repo, start_commit, &path)?,
            None => {
                // Trunk may have moved the file before they left it.
                let to = match start_commit.filter(|_| merged.1.is_some()) {
                    Some(start) if self.repo.blob_id(start_commit, &base_path)?.is_none() => {
                        self.new_name(&all, self.repo, start, &base_path)?
                    }
                    _ => None,
                };
                stored(self.repo, start_commit, to.as_ref().unwrap_or(&base_path))?
            }
        };
        let (base, base_mode) = (has_base.then_some(merged.0), merged.1);
        let bases = MergeBases {
            path,
            all,
            rename_case: None,
            base_commit,
            base_path,
            base,
            base_mode,
            start_commit,
            start,
            start_mode,
            is_unmerged: false,
        };
        Ok(MergeBases { rename_case: self.rename_case(&bases, repo, tip)?, ..bases })
    }

    /// Names their work by its branch where that tells it from ours, so that it keeps its name when it is
    /// committed, pushed, or seen from another side.
    pub fn key(&self, branch: Option<&str>, otherwise: &str) -> String {
        match branch.filter(|branch| Some(*branch) != self.workspace.head.branch.as_deref()) {
            Some(branch) => format!("branch:{branch}"),
            None => otherwise.to_owned(),
        }
    }
}
