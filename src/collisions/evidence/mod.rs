//! Gathering who else is in one file, from the room, other checkouts and branches.
//!
//! This is the pre-edit path, so it looks at one path and remembers what it can by object id. A source that
//! fails is logged and passed over, and never silences the others.

mod authors;
mod bases;
mod branches;
mod checkouts;
mod folders;
mod forecast;
mod here;
mod moves;
mod nearby;
mod others;
mod ours;
mod received;
mod resting;
mod search;
mod settled;
mod standing;
mod symbols;
mod theirs;
mod unfetched;
mod way_out;

use std::collections::BTreeSet;
use std::time::Instant;

use analysis::collision::{Asker, Author, Holder, holder};
use analysis::content::Content;
use analysis::diff::Lines;
use analysis::edit::{Applied, Change, Reach};
use analysis::fingerprint::Fingerprint;
use analysis::record::{Body, Record};
use anyhow::{Result, ensure};
use githook::{ObjectId, Repo};

pub use authors::of_commit as author_of_commit;
pub use bases::merged_base;
pub use branches::since_the_survey;
pub use folders::stranded;
pub use moves::{former_name, moved_by_us, uncommitted as moved_uncommitted};
pub use others::{others_in, overlap_in, sessions_in, since_written, unmerged_in};
pub use search::committed_under;
pub use standing::generated;
pub use symbols::uses;

use crate::base::{clock, faults};
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

/// What the asker is about to do to the file.
#[derive(Debug, Clone)]
pub enum Pending {
    Nothing,
    /// The edit applied in memory. `exact` is false when lines whose text is not known stand in for the new ones.
    Known {
        content: Content,
        print: Fingerprint,
        quoted: Vec<Lines>,
        exact: bool,
    },
    /// It starts from the present content, and may change any line.
    Unknown,
}

impl Pending {
    pub fn of(repo: &Repo, file: &WorkingFile, change: &Change) -> Result<Self> {
        const UNKNOWN_LINE: &str = "\u{1}a line that the command will write\n";
        let (change, exact) = match change {
            Change::Keep => return Ok(Self::Nothing),
            Change::Opaque(Reach::End) => (&Change::Append(UNKNOWN_LINE.to_owned()), false),
            Change::Opaque(Reach::Whole) => (&Change::Write(UNKNOWN_LINE.to_owned()), false),
            other => (other, true),
        };
        let is_huge = matches!(file.raw, githook::OnDisk::Huge(_));
        let is_applicable = !is_huge || matches!(change, Change::Write(_) | Change::Delete);
        let applied = change.apply(file.raw.bytes()).ok().filter(|_| is_applicable);
        let Some(Applied { text, quoted }) = applied else { return Ok(Self::Unknown) };
        let content =
            text.map_or(Ok(Content::Absent), |text| repo.pending_content(&file.path, &text, file.head))?;
        Ok(Self::Known { print: Fingerprint::of(&content), content, quoted, exact })
    }
}

pub struct PathQuery<'a> {
    pub workspace: &'a Workspace,
    pub asker: &'a Asker,
    /// The asker's key in the room, if it is a session.
    pub actor: Option<i64>,
    /// The asker is reading the file, and will have seen it as it is by the time that it gets the answer.
    pub shown: bool,
    pub file: &'a WorkingFile,
    pub pending: &'a Pending,
    /// When to stop looking and answer with what has been found.
    pub deadline: Option<Instant>,
}

impl<'a> PathQuery<'a> {
    /// The later of a common base and a fork from trunk.
    fn later(&self, base: Option<ObjectId>, fork: Option<ObjectId>) -> Result<Option<ObjectId>> {
        Ok(match (base, fork) {
            (Some(base), Some(fork)) if !self.workspace.history.is_in(base, fork)? => Some(base),
            _ => fork.or(base),
        })
    }

    /// About the file as it is, with no edit pending and no hurry.
    pub fn at_rest(
        workspace: &'a Workspace,
        asker: &'a Asker,
        actor: Option<i64>,
        file: &'a WorkingFile,
    ) -> Self {
        Self { workspace, asker, actor, shown: false, file, pending: &Pending::Nothing, deadline: None }
    }

    /// Everyone else in the file, the one to describe first.
    pub fn holders(&self) -> Vec<Holder> {
        let (theirs::Found { mut holders, .. }, versions) = self.file_holders(None);
        if self.workspace.settings.scope_dir && holders.is_empty() {
            nearby::gather(self, &mut holders).unwrap_or_else(faults::fault);
        }
        symbols::gather(self, &versions, &mut holders).unwrap_or_else(faults::fault);
        standing::add(self, &mut holders).unwrap_or_else(faults::fault);
        holder::sort(&mut holders, clock::now());
        holders
    }

    /// The same, less those who only share names with it.
    pub fn holders_of_the_file(&self) -> Vec<Holder> {
        self.file_holders(None).0.holders
    }

    /// Those who changed the file itself, and the versions of it that they were found in. With `only`, the surveyed
    /// branches at other tips are left out.
    fn file_holders(&self, only: Option<&BTreeSet<ObjectId>>) -> (theirs::Found, Vec<theirs::TheirTree>) {
        let ours = ours::OurSide::new(self);
        let mut found = theirs::Found::default();
        here::gather(self, &mut found.holders).unwrap_or_else(faults::fault);
        if self.workspace.settings.ignore.has_path(&self.file.path) {
            return (found, Vec::new());
        }
        let sources = [
            checkouts::gather(&ours, &mut found),
            branches::gather(&ours, only, &mut found),
            received::gather(&ours, &mut found),
            folders::gather(&ours, &mut found),
        ];
        sources.into_iter().filter_map(Result::err).for_each(faults::fault);
        (found, ours.met.take())
    }

    fn in_time(&self) -> Result<()> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
        ensure!(!is_late, "ran out of time before every holder of {} was found", self.file.path);
        Ok(())
    }

    fn author<B: Body>(&self, record: &Record<B>) -> Result<Author> {
        Ok(Author::of(record, self.workspace.room.presence(&record.session_id, clock::now())?))
    }

    /// The author of the record at this place in the log, unless it has been pruned.
    fn author_at(&self, seq: i64) -> Result<Option<Author>> {
        self.workspace.room.edit(seq)?.map(|record| self.author(&record)).transpose()
    }
}
