//! From the folder that a command was run in to its checkout and room.

use std::path::PathBuf;

use anyhow::Result;
use githook::Checkout;

use crate::base::failure::failure;
use crate::base::faults;
use crate::base::settings::Settings;
use crate::observe;
use crate::store::room;
use crate::workspace::site::Site;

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
        let settings = Settings::of(&checkout);
        Site::open(checkout, settings)
    }

    /// The site after a full survey, so that a command never answers from stale knowledge.
    pub fn surveyed_site(&self) -> Result<Site> {
        once_more_if_damaged(|| Self::surveyed(self.careful_site()?))
    }

    /// Works an answer out after a survey of whatever can be seen. What cannot is logged, for the answer's caveats.
    pub fn look<T>(&self, work: impl Fn(Site) -> Result<T>) -> Result<T> {
        let met_before = faults::take();
        once_more_if_damaged(|| {
            faults::replace(met_before.clone());
            let site = self.careful_site()?;
            match observe::survey(&site, None) {
                // Without git there is next to nothing left to see with.
                Err(error) if matches!(error.downcast_ref(), Some(githook::Error::Spawn(_))) => {
                    return Err(error);
                }
                surveyed => surveyed.unwrap_or_else(faults::fault),
            }
            catch_up(&site).unwrap_or_else(faults::fault);
            site.room.require_in_place()?;
            work(site)
        })
    }

    fn careful_site(&self) -> Result<Site> {
        let checkout = self.checkout()?;
        let settings = Settings::of(&checkout);
        Site::open_carefully(checkout, settings)
    }

    pub fn surveyed(site: Site) -> Result<Site> {
        observe::survey(&site, None)?;
        catch_up(&site).map(|()| site)
    }
}

/// Damage shows only when its part of the room is read, and by then a fresh room has taken the file's place.
fn once_more_if_damaged<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    work().or_else(|error| if room::is_damaged(&error) { work() } else { Err(error) })
}

/// Takes in what the other checkouts and the server have.
fn catch_up(site: &Site) -> Result<()> {
    // Commits that no hook reported may be waiting in the other checkouts that agentmash follows.
    for other in observe::clones::others(site)?.into_iter().flatten().filter(Checkout::exists) {
        if site.room.checkout(&site.ids.of(&other.top))?.is_some_and(|known| known.since.is_some()) {
            let settings = Settings::of(&other);
            Site::open(other, settings)
                .and_then(|site| observe::checkout(&site, None))
                .unwrap_or_else(faults::fault);
        }
    }
    crate::team::exchange::refresh(site);
    site.room.tidy()
}
