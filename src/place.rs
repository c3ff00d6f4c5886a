//! From the folder that a command was run in to its checkout and room.

use std::path::PathBuf;

use anyhow::Result;
use githook::Checkout;

use crate::failure::failure;
use crate::observe;
use crate::site::{Site, settings_of};

/// Where a command was asked to work.
#[derive(Clone)]
pub struct Place {
    pub repo: Option<PathBuf>,
}

impl Place {
    /// What relative paths start from.
    pub fn dir(&self) -> Result<PathBuf> {
        let dir = self.repo.clone().unwrap_or_else(|| ".".into());
        dir.canonicalize().map_err(|error| {
            failure(
                format!("cannot open {}: {error}", dir.display()),
                "Run this in a repository, or give the path of one that exists.",
            )
        })
    }

    pub fn checkout(&self) -> Result<Checkout> {
        let dir = self.dir()?;
        Checkout::containing(&dir).ok_or_else(|| {
            failure(
                format!("{} is not in a git working tree", dir.display()),
                "Run this inside one, or name one with --repo.",
            )
        })
    }

    /// The checkout, for a command that writes files into it.
    pub fn project(&self) -> Result<Checkout> {
        let checkout = self.checkout()?;
        if std::env::home_dir()
            .and_then(|home| home.canonicalize().ok())
            .is_some_and(|home| home == checkout.top)
        {
            let cause = "the enclosing repository is your home directory, where the settings of all your projects are kept";
            return Err(failure(cause, "Run this inside a project, or name one with --repo."));
        }
        Ok(checkout)
    }

    /// The site as it was last surveyed.
    pub fn site(&self) -> Result<Site> {
        let checkout = self.checkout()?;
        let settings = settings_of(&checkout)?;
        Site::open(checkout, settings)
    }

    /// The site after a full survey, so that a command never answers from stale knowledge.
    pub fn surveyed_site(&self) -> Result<Site> {
        let checkout = self.checkout()?;
        let settings = settings_of(&checkout)?;
        Self::surveyed(Site::open_carefully(checkout, settings)?)
    }

    pub fn surveyed(site: Site) -> Result<Site> {
        observe::survey(&site, None)?;
        // Commits that no hook reported may be waiting in the other checkouts that agentmash follows.
        for other in observe::clones::others(&site)?.into_iter().flatten().filter(Checkout::exists) {
            if site.room.checkout(&site.ids.of(&other.top))?.is_some_and(|known| known.since.is_some()) {
                let caught_up = settings_of(&other)
                    .and_then(|settings| observe::checkout(&Site::open(other, settings)?, None));
                caught_up.unwrap_or_else(crate::faults::fault);
            }
        }
        crate::team::exchange::refresh(&site);
        site.room.tidy()?;
        Ok(site)
    }
}
