//! Carrying out an install, a repair or a removal.

use std::path::PathBuf;

use super::config::{self, Registration};
use super::folder::{self, Folder};
use super::ledger::{Deed, Ledger};
use super::survey::Survey;
use super::way::{self, Obstacle, Way};
use super::{Installation, Options, exclude, husky, inspect};
use crate::{Checkout, Error, Result};

/// Makes git run the client after each commit, in exactly one way. A second call changes nothing.
pub fn install(checkout: &Checkout, options: &Options) -> Result<Installation> {
    let mut work = Work::begin(checkout, options)?;
    if let Some(obstacle) = work.install()? {
        let (why, advice) = work.survey.explain(obstacle);
        return Ok(Installation::Refused { why, advice });
    }
    let after = Survey::take(checkout)?;
    let how = after.running_ways().into_iter().next().ok_or_else(|| Error::Repository {
        path: checkout.top.clone(),
        message: format!("the hook was installed, but git would not run it from {}", after.describe_dir()),
    })?;
    Ok(Installation::Done { changed: !work.done.is_empty(), how })
}

/// Removes the client from every checkout of the repository, with a sentence for each thing done or left.
pub fn uninstall(checkout: &Checkout, options: &Options) -> Result<Vec<String>> {
    let mut work = Work::begin(checkout, options)?;
    work.unregister()?;
    work.clear(work.survey.all_dirs())?;
    for dir in work.survey.ledger.paths(Deed::Chained) {
        let local = Folder::read(&dir).local.path;
        work.left.push(format!("Left {}, because another hook has taken its old place.", local.display()));
        work.survey.ledger.forget(Deed::Chained, &dir)?;
    }
    work.finish()?;
    if let Some(place) = Survey::take(checkout)?.by_hand() {
        work.left.push(format!("Left the line that was added by hand to {place}."));
    }
    Ok([work.done, work.left].concat())
}

/// Fixes the findings that [`inspect`] calls repairable, with a sentence for each thing done.
pub fn repair(checkout: &Checkout) -> Result<Vec<String>> {
    if !inspect(checkout)?.findings.iter().any(|finding| finding.repairable) {
        return Ok(Vec::new());
    }
    let mut work = Work::begin(checkout, &Options::default())?;
    if work.install()?.is_some() {
        // There is no way in, but the user's hooks can still be freed of what an earlier shim left.
        work.tidy()?;
        if work.survey.config.registration() == Registration::Damaged {
            work.unregister()?;
        }
        work.finish()?;
    }
    Ok(work.done)
}

/// Follows what others have done to a shim inside this working tree. It costs one file read where there is none.
///
/// husky writes its hooks afresh at every package install, so there the shim is put back. Anywhere else, a hook that
/// has taken the shim's place is let show in `git status`.
pub fn keep_up(checkout: &Checkout) -> Result<()> {
    let ledger = Ledger::read(&checkout.common_dir)?;
    for dir in ledger.paths(Deed::Placed).iter().filter(|dir| !dir.starts_with(&checkout.common_dir)) {
        let Ok(inside) = dir.strip_prefix(&checkout.top) else { continue };
        let folder = Folder::read(dir);
        let is_displaced = !folder.hook.is_ours();
        if (is_displaced && husky::generated(&folder)) || husky::was_placed_among_scripts(dir, &ledger) {
            let mut work = Work::begin(checkout, &Options::default())?;
            let is_in_use = work.survey.hooks.iter().chain(&work.survey.husky).any(|used| used.dir == *dir);
            if !is_in_use || work.install()?.is_some() {
                work.finish()?;
            }
        } else if is_displaced && exclude::lists(&checkout.common_dir, &inside.join("post-commit"))? {
            Work::begin(checkout, &Options::default())?.finish()?;
        }
    }
    Ok(())
}

struct Work<'a> {
    survey: Survey<'a>,
    forced: bool,
    done: Vec<String>,
    left: Vec<String>,
}

impl<'a> Work<'a> {
    fn begin(checkout: &'a Checkout, options: &Options) -> Result<Self> {
        let survey = Survey::take(checkout)?;
        Ok(Self { survey, forced: options.force_hooks_path, done: Vec::new(), left: Vec::new() })
    }

    /// The new way goes in before the old one comes out, so that a failure never leaves neither.
    fn install(&mut self) -> Result<Option<Obstacle>> {
        // Force is spent on the choice: it is no licence to take a shared shim from other repositories.
        let facts = self.survey.facts(std::mem::take(&mut self.forced));
        let target = self.survey.target().map(|folder| folder.dir.clone());
        match (way::choose(&facts), target) {
            (Way::Refuse(obstacle), _) => return Ok(Some(obstacle)),
            (Way::Shim, None) => return Ok(Some(Obstacle::HooksOff)),
            (Way::Provided, _) => {
                self.unregister()?;
                self.clear(self.survey.nearby_dirs())?;
            }
            (Way::Config, _) => {
                if facts.registration != Registration::Complete || self.survey.config.is_outdated() {
                    config::register(self.survey.checkout)?;
                    self.done.push("Registered the config hook hook.agentmash.".to_owned());
                }
                self.clear(self.survey.all_dirs())?;
            }
            (Way::Shim, Some(dir)) => {
                let others = self.survey.nearby_dirs().into_iter().filter(|other| *other != dir).collect();
                folder::tidy(&dir, &mut self.survey.ledger, &mut self.done)?;
                folder::place(&dir, &mut self.survey.ledger, &mut self.done)?;
                self.hide()?;
                self.unregister()?;
                self.clear(others)?;
            }
        }
        self.finish()?;
        Ok(None)
    }

    fn unregister(&mut self) -> Result<()> {
        if self.survey.config.registration() != Registration::Absent {
            config::unregister(self.survey.checkout)?;
            self.done.push("Removed the config hook hook.agentmash.".to_owned());
        }
        Ok(())
    }

    fn tidy(&mut self) -> Result<()> {
        for dir in self.changeable(self.survey.nearby_dirs()) {
            folder::tidy(&dir, &mut self.survey.ledger, &mut self.done)?;
        }
        Ok(())
    }

    fn clear(&mut self, dirs: Vec<PathBuf>) -> Result<()> {
        for dir in self.changeable(dirs) {
            folder::clear(&dir, &mut self.survey.ledger, &mut self.done)?;
        }
        Ok(())
    }

    /// Drops the folders whose shim is not this repository's to remove, and says so.
    fn changeable(&mut self, mut dirs: Vec<PathBuf>) -> Vec<PathBuf> {
        dirs.retain(|dir| {
            let folder = Folder::read(dir);
            let Some(shim) = folder.shims().next() else { return true };
            let reason = if self.survey.is_tracked(&shim.path) {
                "it is tracked by git"
            } else if self.forced || self.survey.owns(dir) {
                return true;
            } else {
                "another repository put it there; uninstall from that one, or pass --force-hooks-path"
            };
            self.left.push(format!("Left the shim {}, because {reason}.", shim.path.display()));
            false
        });
        dirs
    }

    fn hide(&mut self) -> Result<()> {
        let files = self.survey.files_to_hide();
        if exclude::list(&self.survey.checkout.common_dir, &files, &mut self.survey.ledger)? {
            let list = self.survey.checkout.common_dir.join("info/exclude");
            self.done.push(format!("Updated {}.", list.display()));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.hide()?;
        self.survey.ledger.sweep()
    }
}
