//! One checkout with its settings and its room: what every hook and command works on.

pub mod caller;
pub mod history;
pub mod host;
pub mod lines;
pub mod neighbours;
pub mod nested;
mod opening;
pub mod outlines;
pub mod recorder;
pub mod relocation;
pub mod resolve;
pub mod strict;
pub mod working_file;

use std::ops::RangeInclusive;
use std::path::Path;
use std::rc::Rc;

use analysis::record::{CheckoutId, Edit, Record};
use anyhow::Result;
use githook::{Checkout, Head, Repo};

use crate::base::checkout_ids::CheckoutIds;
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::settings::Settings;
use crate::base::trouble::Trouble;
use crate::store::link::Link;
use crate::store::link::state::Freshness;
use crate::store::room::{FileLock, Room};
use crate::workspace::history::History;
use crate::workspace::lines::Lines;
use crate::workspace::outlines::Outlines;
use crate::workspace::recorder::Recorder;
pub use crate::workspace::recorder::branch_of;

/// It only opens and owns its parts. A function that needs one or two of them takes just those.
pub struct Workspace {
    pub home: Home,
    pub settings: Rc<Settings>,
    pub repo: Rc<Repo>,
    /// HEAD when the workspace was opened.
    pub head: Head,
    pub id: CheckoutId,
    pub ids: Rc<CheckoutIds>,
    pub room: Rc<Room>,
    /// The team server, if the checkout names one that this machine has accepted.
    pub link: Option<Link>,
    /// Why there is no link, where the repository has a team.
    pub cut_off: Option<Trouble>,
    pub history: Rc<History>,
    pub lines: Lines,
    pub outlines: Outlines,
    pub recorder: Recorder,
}

/// For a command that writes the config or acts on what it says, and so cannot make do without it.
pub fn settings_of(checkout: &Checkout) -> Result<Settings> {
    let settings = Settings::of(checkout);
    match settings.troubles.iter().find(|trouble| trouble.blinds) {
        Some(trouble) => Err(failure(&trouble.cause, format!("{} Then run the command again.", trouble.fix))),
        None => Ok(settings),
    }
}

impl Workspace {
    pub fn checkout(&self) -> &Checkout {
        &self.repo.checkout
    }

    /// HEAD as it is now. A worker may outlive a commit or a switch of branch.
    pub fn head_now(&self) -> Result<Head> {
        Ok(self.repo.head_of(self.checkout())?)
    }

    /// Waits for this process's turn to record what has become of a file of this checkout.
    pub fn lock_file(&self, path: &str) -> Result<FileLock> {
        FileLock::take(&self.home, &self.id, [path])
    }

    /// When a working file was last written, moved or deleted.
    pub fn changed_at(&self, path: &str) -> Option<RangeInclusive<i64>> {
        githook::changed_at(&self.checkout().top.join(path)).map(|(_, when)| when)
    }

    /// Everyone's edits of a file within the horizon, newest first.
    pub fn edits_of(&self, path: &str) -> Result<Vec<Record<Edit>>> {
        self.room.edits_of(path, self.settings.horizon())
    }

    /// Names the repository among the room's clones.
    pub fn repo_id(&self) -> String {
        self.ids.of_repo(self.checkout())
    }

    /// What people call the room.
    pub fn label(&self) -> String {
        let folder = || Some(self.checkout().main_top()?.file_name()?.to_string_lossy().into_owned());
        self.settings.label.clone().or_else(folder).unwrap_or_else(|| self.checkout().folder_name())
    }

    /// How current this machine's copy of a team's room is.
    pub fn freshness(&self) -> Result<Option<Freshness>> {
        self.link.as_ref().map(|link| Freshness::of(&self.room, &link.url)).transpose()
    }

    /// Names the room without giving its key away.
    pub fn room_ref(&self) -> String {
        let of_server = self.link.as_ref().and_then(|link| link.room_ref.clone());
        of_server.unwrap_or_else(|| format!("rm_{}", self.room.id))
    }

    /// Whether the `ignore` setting says that a change to `path` on `branch` is nobody's unmerged work.
    pub fn ignores_work(&self, branch: Option<&str>, path: &str) -> bool {
        self.lines.ignores(branch) || self.settings.ignore.has_path(path)
    }

    /// Whether git would never commit `path`, or it is agentmash's own configuration.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        Ok(is_ours(path)
            || (self.repo.blob_id(self.head.commit, path)?.is_none() && self.repo.is_excluded(path)?))
    }
}

/// Whether `path` is agentmash's own configuration.
pub fn is_ours(path: &str) -> bool {
    let is_in = |folder: &&str| path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
    agents::install::node::FOLDERS.iter().any(is_in)
}

/// A path that starts from `dir`, relative to the top of the checkout. The top itself is empty.
pub fn inside(checkout: &Checkout, dir: &Path, path: &Path) -> Result<String> {
    let full = githook::resolve_links(&dir.join(path));
    let is_inside = Checkout::containing(&full).is_some_and(|found| found == *checkout);
    let relative = if full == checkout.top { Some(String::new()) } else { checkout.relative(&full) };
    relative.filter(|_| is_inside).ok_or_else(|| {
        let cause = format!("{} is not part of the repository at {}", path.display(), checkout.top.display());
        failure(cause, "Name a file in this working tree, or choose its repository with --repo.")
    })
}
