//! One side's work: its commits, and each file that it changes.

use std::path::PathBuf;
use std::rc::Rc;

use analysis::content::{Content, Version};
use analysis::footprint::Shape;
use analysis::merge::Mode;
use analysis::picture::Side;
use analysis::symbols;
use anyhow::Result;
use githook::{Changed, ObjectId, OnDisk, Repo};

pub struct Work {
    pub side: Side,
    /// Its branch, without the remote.
    pub short: Option<String>,
    /// The repository that has its commits, which may be another clone.
    pub repo: Rc<Repo>,
    pub tip: Option<ObjectId>,
    /// Where it left trunk. Trunk itself has none.
    pub fork: Option<ObjectId>,
    /// The working tree that has its uncommitted files.
    pub top: Option<PathBuf>,
    pub files: Vec<File>,
    /// What its commits do to submodules.
    pub submodules: Vec<Changed>,
}

#[derive(Debug, Clone)]
pub struct File {
    /// Its path where the side left trunk. `None` for a new file.
    pub was: Option<String>,
    /// Where it is now, or was deleted.
    pub path: String,
    pub state: State,
}

#[derive(Debug, Clone)]
pub enum State {
    /// As the side's tip has it.
    Committed,
    OnDisk,
    /// On another machine.
    Reported(Rc<Report>),
}

/// What another machine has said of a file.
#[derive(Debug, Default)]
pub struct Report {
    /// Its changes since the newest of its commits that this machine has. `None` where that leaves nothing to compare.
    pub against: Option<(ObjectId, Shape)>,
    pub fork: Option<ObjectId>,
    /// Its unmerged commits that changed the file.
    pub commits: Vec<ObjectId>,
    pub mode: Option<Mode>,
    pub exports: Option<symbols::Work>,
    /// The changed lines as it numbers them itself, for when there is nothing to compare.
    pub fallback: Option<(String, Shape)>,
}

impl File {
    pub fn committed(change: Changed) -> Self {
        let was = change.from.or_else(|| change.old.map(|_| change.path.clone()));
        Self { was, path: change.path, state: State::Committed }
    }

    pub fn report(&self) -> Option<&Report> {
        if let State::Reported(report) = &self.state { Some(report) } else { None }
    }

    pub fn is_moved(&self) -> bool {
        self.was.as_ref().is_some_and(|was| *was != self.path)
    }
}

impl Work {
    /// The commit that the side's version of a file goes on from.
    pub fn tip_of(&self, file: &File) -> Option<ObjectId> {
        file.report().map_or(self.tip, |report| Some(report.against.as_ref()?.0))
    }

    pub fn fork_of(&self, file: &File) -> Option<ObjectId> {
        file.report().map_or(self.fork, |report| report.fork)
    }

    /// The file where the side left trunk.
    pub fn start(&self, file: &File) -> Result<Content> {
        Ok(file.was.as_ref().map_or(Ok(Content::Absent), |was| self.repo.content(self.fork_of(file), was))?)
    }

    /// The file as it is now, unless that is on another machine.
    pub fn content(&self, file: &File) -> Result<Option<Content>> {
        let (repo, path) = (&self.repo, &file.path);
        Ok(match (&file.state, &self.top) {
            (State::Reported(_), _) => None,
            (State::OnDisk, Some(top)) => {
                let raw = OnDisk::read(&top.join(path))?;
                Some(repo.working_content(&repo.checkout, path, &raw, repo.blob_id(self.tip, path)?)?)
            }
            _ => Some(repo.content(self.tip, path)?),
        })
    }

    pub fn mode(&self, file: &File) -> Result<Mode> {
        Ok(match (&file.state, &self.top) {
            (State::OnDisk, Some(top)) => self.repo.working_mode(top, self.tip, &file.path)?,
            (State::Reported(report), _) if let Some(mode) = report.mode => mode,
            _ => self.repo.mode(self.tip_of(file), &file.path)?.unwrap_or_default(),
        })
    }

    /// Another machine's version, with placeholders for its new lines, except where one of the `donors` has them too.
    pub fn rebuilt(&self, file: &File, donors: &[&Version]) -> Result<Option<Version>> {
        let Some((commit, shape)) = file.report().and_then(|report| report.against.as_ref()) else {
            return Ok(None);
        };
        let mut base = self.repo.content(Some(*commit), file.was.as_ref().unwrap_or(&file.path))?;
        if base == Content::Absent {
            base = self.repo.content(Some(*commit), &file.path)?;
        }
        Ok(shape.rebuild(&base.version(), self.repo.tree_of(*commit)?.as_bytes(), donors))
    }

    pub fn is_deleted(&self, file: &File) -> Result<bool> {
        Ok(match (&file.state, &self.top) {
            (State::Reported(report), _) => matches!(report.against, Some((_, Shape::Deleted))),
            (State::OnDisk, Some(top)) => {
                !top.join(&file.path).symlink_metadata().is_ok_and(|it| !it.is_dir())
            }
            _ => self.repo.blob_id(self.tip, &file.path)?.is_none(),
        })
    }
}
