//! One checkout with its settings and its room: what every hook and command works on.

pub mod caller;
pub mod history;
pub mod host;
pub mod lines;
pub mod neighbours;
pub mod nested;
pub mod outlines;
pub mod relocation;
pub mod resolve;
pub mod strict;
pub mod trunk;
pub mod working_file;

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use analysis::record::{CheckoutId, Record, SessionId};
use analysis::text;
use analysis::time::{DAY, MINUTE};
use anyhow::Result;
use githook::{Branch, Checkout, Commit, Head, Repo};

use crate::base::checkout_ids::CheckoutIds;
use crate::base::failure::failure;
use crate::base::home::{Home, env};
use crate::base::settings::Settings;
use crate::base::trouble::Trouble;
use crate::base::{clock, ids};
use crate::store::link::state::Freshness;
use crate::store::link::{self, Link, membership};
use crate::store::room::{Room, aliases};
use crate::workspace::lines::Line;
use crate::workspace::outlines::Outlines;

pub struct Workspace {
    pub home: Home,
    pub settings: Settings,
    pub repo: Repo,
    pub head: Head,
    /// The checkout's id.
    pub id: CheckoutId,
    pub ids: CheckoutIds,
    pub room: Rc<Room>,
    pub outlines: Outlines,
    /// The team server, if the checkout names one that this machine has accepted.
    pub link: Option<Link>,
    /// Why there is no link, where the repository has a team.
    pub cut_off: Option<Trouble>,
    /// What [`Workspace::trunk`] and [`Workspace::lines`] have found.
    pub trunk: OnceCell<Option<Branch>>,
    pub lines: OnceCell<Vec<Line>>,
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
        relocation::follow(&workspace).unwrap_or_else(crate::base::faults::fault);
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
        let (id, head) = (ids.of(&repo.checkout.top), repo.head_of(&repo.checkout)?);
        let workspace = Self {
            home,
            settings,
            repo,
            head,
            id,
            ids,
            room: Rc::new(room),
            link,
            cut_off,
            outlines: Outlines::default(),
            trunk: OnceCell::new(),
            lines: OnceCell::new(),
        };
        if last_top.is_some_and(|top| top != workspace.checkout().top) {
            relocation::follow(&workspace).unwrap_or_else(crate::base::faults::fault);
        }
        if workspace.settings.disabled || workspace.settings.sends_nothing {
            crate::store::pauses::note(&workspace.home, workspace.checkout(), "", clock::now())
                .unwrap_or_else(crate::base::faults::skipped);
        }
        if workspace.room.checkout(&workspace.id)?.is_none_or(|known| known.since.is_none()) {
            start_following(&workspace)?;
        }
        Ok(workspace)
    }

    pub fn checkout(&self) -> &Checkout {
        &self.repo.checkout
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

    /// For how long work counts.
    pub fn memory(&self) -> i64 {
        i64::from(self.settings.memory_days) * DAY
    }

    /// Work from before this time is forgotten.
    pub fn horizon(&self) -> i64 {
        clock::now() - self.memory()
    }

    /// The horizon for what a survey stores, which must still be there if the clock turns out to be ahead.
    pub fn kept_since(&self) -> Result<i64> {
        Ok(self.room.trusted_time()? - self.memory())
    }

    /// An edit from before this time is no longer fresh.
    pub fn window_start(&self) -> i64 {
        clock::now() - i64::from(self.settings.window_min) * MINUTE
    }

    /// What happened before this time no longer counts as activity.
    pub fn activity_start(&self) -> i64 {
        clock::now() - i64::from(self.settings.activity_min) * MINUTE
    }

    /// Names the room without giving its key away.
    pub fn room_ref(&self) -> String {
        let of_server = self.link.as_ref().and_then(|link| link.room_ref.clone());
        of_server.unwrap_or_else(|| format!("rm_{}", self.room.id))
    }

    pub fn developer(&self) -> String {
        let name = self
            .settings
            .developer
            .clone()
            .or_else(|| self.email())
            .or_else(|| env("USER"))
            .or_else(|| env("LOGNAME"));
        name.map(|name| text::quote(&name, 200))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| "unknown".to_owned())
    }

    /// Who a commit is by: the name that it was reported under, else its author.
    pub fn author_of(&self, commit: &Commit) -> Result<String> {
        let reported = self.room.developer_of(&SessionId::of_commit(&githook::short_id(commit.id)))?;
        Ok(reported.unwrap_or_else(|| commit.author.clone()))
    }

    /// A nested repository that names nobody is worked in by whoever works in the checkout around it.
    fn email(&self) -> Option<String> {
        let outer =
            || self.checkout().around().into_iter().find_map(|outer| Repo::open(outer).ok()?.own_email());
        self.repo.own_email().is_none().then(outer).flatten().or_else(|| self.repo.user_email())
    }

    /// The session id of this checkout's records that no session is behind.
    pub fn authorless_session(&self) -> SessionId {
        SessionId::new(format!("worktree-{}", &self.id[3..11]))
    }

    /// A record that is made here and now.
    pub fn record<B>(&self, developer: &str, session_id: &SessionId, body: B) -> Result<Record<B>> {
        Ok(Record {
            id: ids::fresh_record()?,
            ts: clock::now(),
            developer: developer.to_owned(),
            session_id: session_id.clone(),
            checkout_id: Some(self.id.clone()),
            branch: branch_of(&self.head),
            client: None,
            body,
        })
    }

    /// A record of something that no session is behind.
    pub fn authorless_record<B>(&self, body: B) -> Result<Record<B>> {
        self.record(&self.developer(), &self.authorless_session(), body)
    }

    /// How git would merge the file at `path` here.
    pub fn merge_rules(&self, path: &str) -> Result<analysis::merge::Rules> {
        let ask = || Ok(githook::GitTraits::ask(&self.checkout().top)?);
        Ok(self
            .repo
            .merge_rules(path, self.room.memo(&format!("git {}", githook::GitTraits::stamp()), ask)?)?)
    }

    /// Another checkout of the same room, to look at. That does not have agentmash follow it or report its work.
    pub fn beside(&self, checkout: Checkout) -> Result<Self> {
        let (id, repo) = (self.ids.of(&checkout.top), Repo::open(checkout)?);
        Ok(Self {
            home: self.home.clone(),
            settings: self.settings.clone(),
            head: repo.head_of(&repo.checkout)?,
            repo,
            id,
            ids: self.ids.clone(),
            room: self.room.clone(),
            link: None,
            cut_off: None,
            outlines: Outlines::default(),
            trunk: OnceCell::new(),
            lines: OnceCell::new(),
        })
    }

    /// Whether git would never commit `path`, or it is agentmash's own configuration.
    pub fn ignores(&self, path: &str) -> Result<bool> {
        Ok(is_ours(path)
            || (self.repo.blob_id(self.head.commit, path)?.is_none() && self.repo.is_excluded(path)?))
    }
}

/// The `git_branch` of a record that is made at this HEAD.
pub fn branch_of(head: &Head) -> Option<String> {
    head.label().and_then(|name| text::branch_name(&name))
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
        failure(
            format!("{} is not part of the repository at {}", path.display(), checkout.top.display()),
            "Name a file in this working tree, or choose its repository with --repo.",
        )
    })
}

/// Begins to follow a checkout. Commits from before this moment are history.
fn start_following(workspace: &Workspace) -> Result<()> {
    let since = clock::file_now();
    let last_move = workspace.repo.reflog().mark().unwrap_or_else(|| (since / 1000).to_string());
    let known = workspace.room.update_checkout(&workspace.id, &workspace.checkout().top, |known| {
        if known.since.is_none() {
            (known.since, known.repo, known.last_move) = (Some(since), Some(workspace.repo_id()), last_move);
            (known.head, known.branch) =
                (workspace.head.commit.map(|id| id.to_string()), workspace.head.branch.clone());
        }
    });
    known.map(drop)
}
