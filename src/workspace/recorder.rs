//! Who works in a checkout, and the start of each record that is made there.

use std::rc::Rc;

use analysis::record::{CheckoutId, Record, SessionId};
use analysis::text;
use anyhow::Result;
use githook::{Commit, Head, Repo};

use crate::base::home::env;
use crate::base::settings::Settings;
use crate::base::{clock, ids};
use crate::store::room::Room;

pub struct Recorder {
    pub(super) repo: Rc<Repo>,
    pub(super) room: Rc<Room>,
    pub(super) settings: Rc<Settings>,
    pub(super) id: CheckoutId,
    pub(super) branch: Option<String>,
}

impl Recorder {
    pub fn developer(&self) -> String {
        self.settings.filed_as.clone().unwrap_or_else(|| self.chosen_name())
    }

    /// The name that this person goes by, whatever a server calls them.
    pub fn chosen_name(&self) -> String {
        let login = || ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(env);
        let name = self.settings.developer.clone().or_else(|| self.email()).or_else(login);
        let name = name.map(|name| text::quote(&name, 200)).filter(|name| !name.is_empty());
        name.unwrap_or_else(|| "unknown".to_owned())
    }

    /// Who a commit is by: the name that it was reported under, else its author.
    pub fn author_of(&self, commit: &Commit) -> Result<String> {
        let reported = self.room.developer_of(&SessionId::of_commit(&githook::short_id(commit.id)))?;
        Ok(reported.unwrap_or_else(|| commit.author.clone()))
    }

    /// A nested repository that names nobody is worked in by whoever works in the checkout around it.
    fn email(&self) -> Option<String> {
        let outer =
            || self.repo.checkout.around().into_iter().find_map(|outer| Repo::open(outer).ok()?.own_email());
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
            branch: self.branch.clone(),
            client: None,
            body,
        })
    }

    /// A record of something that no session is behind.
    pub fn authorless_record<B>(&self, body: B) -> Result<Record<B>> {
        self.record(&self.developer(), &self.authorless_session(), body)
    }
}

/// The `git_branch` of a record that is made at this HEAD.
pub fn branch_of(head: &Head) -> Option<String> {
    head.label().and_then(|name| text::branch_name(&name))
}
