//! What the post-commit hook saw of a commit's settings, for whichever process comes to report it, and the
//! subjects that are kept back.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use analysis::withheld::bare_subject;
use anyhow::{Context, Result};
use githook::{Commit, ObjectId, Repo};

use super::{files, pauses};
use crate::base::home::Home;
use crate::base::{clock, ids};
use crate::store::link;
use crate::workspace::Workspace;

const SEEN: &str = "run/commits";
const SUBJECTS: &str = "withheld/subjects";
const POLL: Duration = Duration::from_millis(5);

/// The settings that a commit was made under.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    Off,
    Unhinted,
    Open,
}

impl Seen {
    fn mark(self, home: &Home, commit: ObjectId) -> PathBuf {
        home.dir.join(SEEN).join(format!("{commit}.{self:?}"))
    }

    pub fn note(self, home: &Home, commit: ObjectId) -> Result<()> {
        home.folder(SEEN)?;
        fs::write(self.mark(home, commit), "").context("cannot note what may be sent of this commit")
    }

    fn of(home: &Home, commit: ObjectId) -> Option<Self> {
        [Self::Off, Self::Unhinted, Self::Open].into_iter().find(|seen| seen.mark(home, commit).exists())
    }

    /// Gives the hook of a commit that has only just been made the time to run, where the commit would be sent.
    fn awaited(workspace: &Workspace, commit: ObjectId) -> Option<Self> {
        let grace = workspace.settings.timeout_ms as i64 / 3;
        let written = workspace.link.as_ref().and_then(|_| workspace.repo.written_at(commit));
        let left = written.map_or(0, |written| (written + grace - clock::now()).clamp(0, grace));
        let until = Instant::now() + Duration::from_millis(left as u64);
        loop {
            match Self::of(&workspace.home, commit) {
                None if Instant::now() < until => std::thread::sleep(POLL),
                seen => return seen,
            }
        }
    }
}

/// For a commit that has been reported. Only a mark that allows something goes, since the same commit can be
/// found again from another checkout.
pub fn forget(home: &Home, commit: ObjectId) {
    let _ = fs::remove_file(Seen::Open.mark(home, commit));
}

/// A subject is known by its text, which is what an amend, a rebase and a cherry-pick keep.
fn subject_mark(home: &Home, subject: &str) -> PathBuf {
    home.dir.join(SUBJECTS).join(ids::derived(&[bare_subject(subject)]))
}

pub fn withhold_subject(home: &Home, subject: &str) -> Result<()> {
    home.folder(SUBJECTS)?;
    fs::write(subject_mark(home, subject), "").context("cannot note that this commit's subject is private")
}

pub fn is_subject_withheld(home: &Home, subject: &str) -> bool {
    subject_mark(home, subject).exists()
}

/// What the records of one commit may do.
#[derive(Debug, Clone, Copy)]
pub struct Clearance {
    pub is_sent: bool,
    pub has_subject: bool,
}

/// Decides a commit's clearance, and notes what later copies of the commit must keep back too. `amended` is the one it replaces.
pub fn clear(workspace: &Workspace, commit: &Commit, amended: Option<ObjectId>) -> Result<Clearance> {
    let Workspace { home, repo, room, .. } = workspace;
    let seen = Seen::awaited(workspace, commit.id);
    let is_off = match seen {
        Some(seen) => seen == Seen::Off,
        None => {
            pauses::last_unseen(workspace, 0)?.is_some_and(|pause| pause.may_cover(made_at(repo, commit)))
        }
    };
    if is_off {
        files::withhold_commit(home, repo, commit)?;
    }
    let amended = amended.and_then(|old| repo.commit(old).ok());
    let rewords_a_secret = amended.as_ref().is_some_and(|old| is_subject_withheld(home, &old.subject));
    let was_typed_earlier = match amended.filter(|old| old.subject == commit.subject) {
        Some(old) => link::is_before_acceptance(room, made_at(repo, &old))?,
        None => false,
    };
    // Where no hook saw the commit, nobody knows what its environment said.
    let is_vouched_for = seen.map_or(workspace.link.is_none(), |seen| seen == Seen::Open);
    if is_off || !is_vouched_for || rewords_a_secret || was_typed_earlier {
        withhold_subject(home, &commit.subject)?;
    }
    let is_earlier = seen.is_none() && link::is_before_acceptance(room, made_at(repo, commit))?;
    Ok(Clearance {
        is_sent: !is_off && !is_earlier,
        has_subject: workspace.settings.share_hints && !is_subject_withheld(home, &commit.subject),
    })
}

/// The object's own time has milliseconds, and does not follow GIT_COMMITTER_DATE.
fn made_at(repo: &Repo, commit: &Commit) -> i64 {
    repo.written_at(commit.id).unwrap_or(commit.ts)
}
