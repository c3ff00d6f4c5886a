//! Opening a checkout: finding its room, and following the checkout when it has moved.

use std::rc::Rc;

use anyhow::Result;
use githook::{Checkout, Repo};

use super::history::History;
use super::lines::Lines;
use super::outlines::Outlines;
use super::recorder::{Recorder, branch_of};
use super::{Workspace, relocation};
use crate::base::checkout_ids::CheckoutIds;
use crate::base::home::Home;
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::store::link::{self, Link, membership};
use crate::store::pauses;
use crate::store::room::{Room, aliases};

impl Workspace {
    /// Opens quickly, trusting that the repository is still in the room it was in.
    pub fn open(checkout: Checkout, settings: Settings) -> Result<Self> {
        let (home, repo) = (Home::find()?, Repo::open(checkout)?);
        let room = aliases::open(&home, &repo)?;
        Self::new(home, settings, repo, room)
    }

    /// Opens after checking the repository's remote, and follows it to another room if that is where it leads.
    pub fn open_carefully(checkout: Checkout, settings: Settings) -> Result<Self> {
        let (home, repo) = (Home::find()?, Repo::open(checkout)?);
        let (room, former) = aliases::reconcile(&home, &repo)?;
        let mut adopted = Vec::new();
        if let Some(former) = former {
            let ids = CheckoutIds::of_home(&home)?;
            for checkout in repo.checkout.siblings().iter().chain([&repo.checkout]) {
                let id = ids.of(&checkout.top);
                if let Some(known) = former.checkout(&id)? {
                    room.write(|| room.adopt(&former, &id))?;
                    room.update_checkout(&id, &checkout.top, |new| *new = known)?;
                    former.forget_checkout(&id)?;
                    adopted.push((id, checkout.top.clone()));
                }
            }
            link::carry_over(&home, &former, &room)?;
        }
        let workspace = Self::new(home, settings, repo, room)?;
        adopted.iter().try_for_each(|(id, top)| relocation::relabel(&workspace, id, top))?;
        relocation::follow(&workspace).unwrap_or_else(faults::fault);
        Ok(workspace)
    }

    fn new(home: Home, mut settings: Settings, repo: Repo, room: Room) -> Result<Self> {
        room.mend_dates()?;
        let (link, cut_off) = membership::find(&home, &repo, &room, &mut settings)?;
        let ids = CheckoutIds::of_home(&home)?;
        let last_top = room.top_of(&ids.of(&repo.checkout.top))?;
        if last_top.is_none() {
            relocation::keep_former_ids(&ids, &room)?;
        }
        let workspace =
            Self { link, cut_off, ..Self::of(home, Rc::new(settings), repo, Rc::new(room), Rc::new(ids))? };
        let Self { home, settings, room, repo, id, .. } = &workspace;
        if last_top.is_some_and(|top| top != repo.checkout.top) {
            relocation::follow(&workspace).unwrap_or_else(faults::fault);
        }
        if settings.disabled || settings.sends_nothing {
            pauses::note(home, &repo.checkout, "", clock::now()).unwrap_or_else(faults::skipped);
        }
        if room.checkout(id)?.is_none_or(|known| known.since.is_none()) {
            start_following(&workspace)?;
        }
        Ok(workspace)
    }

    /// Another checkout of the same room, to look at. That does not have agentmash follow it or report its work.
    pub fn beside(&self, checkout: Checkout) -> Result<Self> {
        let repo = Repo::open(checkout)?;
        Self::of(self.home.clone(), self.settings.clone(), repo, self.room.clone(), self.ids.clone())
    }

    /// This checkout as a visitor to another room, which it does not join.
    pub fn visiting(&self, room: Room, link: Link, settings: Settings) -> Result<Self> {
        let repo = Repo::open(self.checkout().clone())?;
        let visitor = Self::of(self.home.clone(), Rc::new(settings), repo, Rc::new(room), self.ids.clone())?;
        Ok(Self { link: Some(link), ..visitor })
    }

    fn of(
        home: Home,
        settings: Rc<Settings>,
        repo: Repo,
        room: Rc<Room>,
        ids: Rc<CheckoutIds>,
    ) -> Result<Self> {
        let (id, head, repo) = (ids.of(&repo.checkout.top), repo.head_of(&repo.checkout)?, Rc::new(repo));
        let history =
            Rc::new(History::new(repo.clone(), room.clone(), id.clone(), head.clone(), ids.clone()));
        let recorder = Recorder {
            repo: repo.clone(),
            room: room.clone(),
            settings: settings.clone(),
            id: id.clone(),
            branch: branch_of(&head),
        };
        let lines = Lines::new(history.clone(), settings.clone(), ids.clone());
        let outlines = Outlines::new(room.clone());
        Ok(Self {
            home,
            settings,
            repo,
            head,
            id,
            ids,
            room,
            link: None,
            cut_off: None,
            history,
            lines,
            outlines,
            recorder,
        })
    }
}

/// Begins to follow a checkout. Commits from before this moment are history.
fn start_following(workspace: &Workspace) -> Result<()> {
    let since = clock::file_now();
    let last_move = workspace.repo.reflog().mark().unwrap_or_else(|| (since / 1000).to_string());
    let known = workspace.room.update_checkout(&workspace.id, &workspace.checkout().top, |known| {
        if known.since.is_none() {
            (known.since, known.repo, known.last_move) = (Some(since), Some(workspace.repo_id()), last_move);
            known.head = workspace.head.commit.map(|id| id.to_string());
            known.branch = workspace.head.branch.clone();
        }
    });
    known.map(drop)
}
