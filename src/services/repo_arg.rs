//! From the folder that a command was run in to its checkout and room.

use std::path::PathBuf;

use anyhow::Result;
use githook::Checkout;

use crate::base::failure::failure;
use crate::base::faults;
use crate::base::settings::Settings;
use crate::observe;
use crate::services::survey::{self, Reach};
use crate::store::room;
use crate::workspace::{Workspace, neighbours};

/// Where a command was asked to work.
#[derive(Clone)]
pub struct RepoArg {
    pub repo: Option<PathBuf>,
}

impl RepoArg {
    /// What relative paths start from.
    pub fn dir(&self) -> Result<PathBuf> {
        let dir = self.repo.clone().unwrap_or_else(|| ".".into());
        let fix = "Run this in a repository, or give the path of one that exists.";
        githook::canonical(&dir)
            .map_err(|error| failure(format!("cannot open {}: {error}", dir.display()), fix))
    }

    pub fn checkout(&self) -> Result<Checkout> {
        let dir = self.dir()?;
        let fix = "Run this inside one, or name one with --repo.";
        Checkout::containing(&dir)
            .ok_or_else(|| failure(format!("{} is not in a git working tree", dir.display()), fix))
    }

    /// The checkout, for a command that writes files into it.
    pub fn project(&self) -> Result<Checkout> {
        let checkout = self.checkout()?;
        if std::env::home_dir().and_then(|home| githook::canonical(home).ok()).as_ref() == Some(&checkout.top)
        {
            let cause = "the enclosing repository is your home directory, where the settings of all your projects are kept";
            return Err(failure(cause, "Run this inside a project, or name one with --repo."));
        }
        Ok(checkout)
    }

    /// The workspace as it was last surveyed.
    pub fn workspace(&self) -> Result<Workspace> {
        let checkout = self.checkout()?;
        Workspace::open(checkout.clone(), Settings::of(&checkout))
    }

    /// The workspace after a full survey, so that a command never answers from stale knowledge.
    pub fn surveyed_workspace(&self) -> Result<Workspace> {
        once_more_if_damaged(|| Self::surveyed(self.careful_workspace()?))
    }

    /// Works an answer out after a survey of whatever can be seen. What cannot is logged, for the answer's caveats.
    pub fn look<T>(&self, work: impl Fn(Workspace) -> Result<T>) -> Result<T> {
        self.look_within(Reach::Everything, work)
    }

    pub fn look_within<T>(&self, reach: Reach, work: impl Fn(Workspace) -> Result<T>) -> Result<T> {
        let met_before = faults::take();
        once_more_if_damaged(|| {
            faults::replace(met_before.clone());
            let workspace = self.careful_workspace()?;
            match survey::within(&workspace, reach, None) {
                // Without git there is next to nothing left to see with.
                Err(error) if matches!(error.downcast_ref(), Some(githook::Error::Spawn(_))) => {
                    return Err(error);
                }
                surveyed => surveyed.unwrap_or_else(faults::fault),
            }
            catch_up(&workspace).unwrap_or_else(faults::fault);
            workspace.room.require_in_place()?;
            work(workspace)
        })
    }

    fn careful_workspace(&self) -> Result<Workspace> {
        let checkout = self.checkout()?;
        Workspace::open_carefully(checkout.clone(), Settings::of(&checkout))
    }

    pub fn surveyed(workspace: Workspace) -> Result<Workspace> {
        survey::run(&workspace, None)?;
        catch_up(&workspace).map(|()| workspace)
    }
}

/// Damage shows only when its part of the room is read, and by then a fresh room has taken the file's place.
pub fn once_more_if_damaged<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    work().or_else(|error| if room::is_damaged(&error) { work() } else { Err(error) })
}

/// Takes in what the other checkouts and the server have.
fn catch_up(workspace: &Workspace) -> Result<()> {
    // Commits that no hook reported may be waiting in the other checkouts that agentmash follows.
    for other in neighbours::all(workspace)? {
        if workspace.room.checkout(&workspace.ids.of(&other.top))?.is_some_and(|known| known.since.is_some())
        {
            let settings = Settings::of(&other);
            Workspace::open(other, settings)
                .and_then(|workspace| observe::checkout(&workspace, None))
                .unwrap_or_else(faults::fault);
        }
    }
    crate::team::exchange::refresh(workspace);
    // What has just arrived may be under a name that the file does not have here.
    observe::footprints::note_moves(workspace)?;
    workspace.room.tidy()
}
