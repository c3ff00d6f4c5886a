//! A version of the file in another tree on this machine, and those that have been found so far.

use std::path::Path;

use analysis::content::Content;
use analysis::holder::{Act, Author, Holder, Place, Source};
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::ours::{Meeting, OurSide};
use super::symbols;

/// A content's state, and the path that it was moved to.
pub type State = (u64, Option<String>);

#[derive(Default)]
pub struct Found {
    pub holders: Vec<Holder>,
    /// The states of the file that have been dealt with, so that one piece of work is one holder.
    pub states: Vec<State>,
    /// The branches that other checkouts have out, with their HEADs.
    pub checked_out: Vec<(String, ObjectId)>,
}

/// A version of the file on this machine.
pub struct Rival<'a> {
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

impl Rival<'_> {
    pub fn state(&self) -> State {
        (self.content.state(), self.moved_to.clone())
    }

    /// Whether there is work here that we lack.
    pub fn has_news(&self, ours: &OurSide<'_>, meeting: &Meeting) -> Result<bool> {
        let look = ours.question.look;
        if ours.lacks_move(self.moved_to.as_deref(), self.place == Place::Trunk)? {
            return Ok(true);
        }
        let is_untouched = self.content == meeting.start
            || meeting.base.as_ref().map_or(self.content == Content::Absent, |base| self.content == *base);
        if is_untouched || self.content == look.content {
            return Ok(false);
        }
        let theirs = self.content.version();
        Ok(!ours.has(meeting, self.place == Place::Trunk, |_| Some(theirs.clone()))?)
    }

    pub fn into_holder(
        self,
        ours: &OurSide<'_>,
        meeting: &Meeting,
        author: Author,
        source: Source,
    ) -> Result<Holder> {
        ours.met.borrow_mut().push(symbols::Version {
            key: self.key.clone(),
            base: meeting.base_commit,
            start: meeting.start.clone(),
            now: self.content.clone(),
            top: self.top.map(Path::to_owned),
            tip: self.tip,
        });
        let act = self.moved_to.filter(|to| *to != ours.question.look.path).map_or(Act::Changed, Act::Moved);
        let holder = Holder {
            branch: self.branch,
            act,
            ..Holder::new(self.key, author, source, self.place, &meeting.path)
        };
        ours.holder(holder, meeting, &self.content.version(), Some(&self.content))
    }
}
