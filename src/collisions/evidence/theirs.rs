//! A version of the file in another tree on this machine, and those that have been found so far.

use std::path::{Path, PathBuf};

use analysis::collision::{Act, Author, Holder, Place, Source, Verdict};
use analysis::content::Content;
use analysis::merge::Mode;
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::ours::{MergeBases, OurSide};

/// A content's state, and the path that it was moved to.
pub type State = (u64, Option<String>);

#[derive(Default)]
pub struct Found {
    pub holders: Vec<Holder>,
    /// The states of the file that have been dealt with, so that one piece of work is one holder.
    /// Each has the key of its work, if that is the state that the work is in now.
    pub states: Vec<(State, Option<String>)>,
    /// The keys of the work that is named beside another's holder.
    named: Vec<String>,
    /// The branches that other checkouts have out, with their HEADs.
    pub checked_out: Vec<(String, ObjectId)>,
    /// An agent has reported edits of the file on one of the branches.
    pub has_reports: bool,
}

impl Found {
    /// Whether this state has been dealt with. If so, the `branch` with this `key` is named beside its holder.
    pub fn takes_in(&mut self, state: &State, key: &str, branch: Option<&str>) -> bool {
        let Some((_, first)) = self.states.iter().find(|(known, _)| known == state) else { return false };
        let holder = self.holders.iter_mut().find(|holder| Some(&holder.key) == first.as_ref());
        if let Some((holder, branch)) = holder.zip(branch).filter(|(holder, _)| holder.key != key)
            && !self.named.iter().any(|named| named == key)
        {
            holder.also_on.push(branch.to_owned());
            self.named.push(key.to_owned());
        }
        true
    }
}

/// A tree on this machine that a holder was found in.
pub struct TheirTree {
    pub key: String,
    /// The newest commit that it shares with the asker.
    pub base: Option<ObjectId>,
    /// The commits at which their own work and ours begin.
    pub their_start: Option<ObjectId>,
    pub our_start: Option<ObjectId>,
    pub file: TheirFile,
    /// Their other files are in the checkout at `top`, or else in the commit `tip`.
    pub top: Option<PathBuf>,
    pub tip: Option<ObjectId>,
}

/// The file before their work, and now.
pub enum TheirFile {
    Read([Content; 2]),
    /// Two blobs, which cost more to read than all else about their holder.
    Stored([ObjectId; 2]),
}

impl TheirFile {
    pub fn contents(&self, repo: &Repo) -> Result<[Content; 2]> {
        Ok(match self {
            Self::Read(contents) => contents.clone(),
            Self::Stored([start, now]) => [repo.blob(Some(*start))?, repo.blob(Some(*now))?],
        })
    }
}

/// A version of the file on this machine.
pub struct TheirSide<'a> {
    pub key: String,
    pub place: Place,
    pub branch: Option<String>,
    pub repo: &'a Repo,
    pub tip: Option<ObjectId>,
    /// Their working tree, if they have one.
    pub top: Option<&'a Path>,
    pub content: Content,
    /// Where they moved the file. `content` is then what is at the new path.
    pub moved_to: Option<String>,
}

impl TheirSide<'_> {
    pub fn state(&self) -> State {
        (self.content.state(), self.moved_to.clone())
    }

    fn mode(&self, bases: &MergeBases) -> Result<Mode> {
        let path = self.moved_to.as_ref().unwrap_or(&bases.path);
        Ok(match self.top {
            Some(top) => self.repo.working_mode(top, self.tip, path)?,
            None => self.repo.mode(self.tip, path)?.unwrap_or_default(),
        })
    }

    /// Whether there is work here that we lack, or work that we have and that git will conflict on all the same.
    pub fn has_news(&self, ours: &OurSide<'_>, bases: &MergeBases) -> Result<bool> {
        let (file, is_trunk) = (ours.file, self.place == Place::Trunk);
        if self.moved_to.is_none() && ours.is_being_merged(&bases.path, &self.content)? {
            return Ok(false);
        }
        if ours.lacks_move(bases, self.moved_to.as_deref(), is_trunk)? {
            return Ok(true);
        }
        let is_moved = self.moved_to.as_ref().is_some_and(|to| *to != file.path);
        let is_old_name = ours.is_old_name(self.moved_to.as_deref());
        let is_their_move = ours.is_their_move(bases, self.moved_to.as_deref())?;
        if bases.rename_case.is_some()
            && !is_old_name
            && ours.verdict_on_rename_case(bases, &self.content.version(), is_moved).is_some()
        {
            return Ok(true);
        }
        let is_untouched = self.content == bases.start
            || bases.base.as_ref().map_or(self.content == Content::Absent, |base| self.content == *base);
        let mode = self.mode(bases)?;
        let keeps_mode = bases.start_mode.or(bases.base_mode).is_none_or(|was| was == mode);
        if is_untouched && !is_their_move && (self.content == Content::Absent || keeps_mode) {
            return Ok(false);
        }
        let theirs = self.content.version();
        if !is_untouched
            && self.content != file.content
            && !ours.has_content(bases, is_trunk, &self.content)?
        {
            return Ok(true);
        }
        let goes_on = || self.tip.map_or(Ok(false), |tip| ours.goes_on(self.repo, tip, bases.start_commit));
        Ok(!is_old_name
            && (ours.is_sought(is_their_move, self.content != Content::Absent && self.moved_to.is_none())
                || ours.forecast(bases, &theirs, Some(mode), is_moved)?.verdict == Verdict::Conflict)
            && (is_trunk || (self.content != Content::Absent && !ours.has_mode(bases, mode)?) || goes_on()?))
    }

    pub fn into_holder(
        self,
        ours: &OurSide<'_>,
        bases: &MergeBases,
        author: Author,
        source: Source,
    ) -> Result<Holder> {
        ours.met.borrow_mut().push(TheirTree {
            key: self.key.clone(),
            base: bases.base_commit,
            their_start: bases.start_commit,
            our_start: ours.query.later(bases.base_commit, ours.fork()?)?,
            file: TheirFile::Read([bases.start.clone(), self.content.clone()]),
            top: self.top.map(Path::to_owned),
            tip: self.tip,
        });
        let mode = self.mode(bases)?;
        let act = self.moved_to.filter(|to| *to != ours.path).map_or(Act::Changed, Act::Moved);
        let holder = Holder {
            checkout: self.top.map(|top| ours.workspace.ids.of(top)),
            branch: self.branch,
            act,
            ..Holder::new(self.key, author, source, self.place, &bases.path)
        };
        ours.holder(holder, bases, (&self.content.version(), Some(mode)), Some(&self.content))
    }
}
