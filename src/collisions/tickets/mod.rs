//! Who else is at work on a ticket.
//!
//! Names only give leads. Whether the work is still there, unmerged and somebody else's is for the collision engine to
//! say, which is asked about a few of its files.

mod commits;
mod sessions;

use std::collections::{BTreeSet, HashSet};
use std::time::Instant;

use analysis::collision::{Asker, Holder};
use analysis::ledger::Told;
use analysis::ticket::{Rival, Ticket};
use anyhow::Result;
use githook::ObjectId;

use super::evidence::unmerged_in;
use crate::base::{faults, ids};
use crate::workspace::Workspace;
use analysis::path::is_plain;

/// The most files of one side that are looked at.
const MAX_FILES: usize = 4;
/// With this many there is enough to say.
const MAX_RIVALS: usize = 5;

struct Search<'a> {
    workspace: &'a Workspace,
    asker: &'a Asker,
    actor: i64,
    tickets: &'a [Ticket],
    deadline: Instant,
    remotes: Vec<String>,
    /// What the actor has been told of, now or before.
    told: HashSet<String>,
    rivals: Vec<Rival>,
}

/// The sides that name one of `tickets` and that the actor has not been told of. It now counts as told.
pub fn news(
    workspace: &Workspace,
    asker: &Asker,
    actor: i64,
    tickets: &[Ticket],
    deadline: Instant,
) -> Result<Vec<Rival>> {
    let Workspace { repo, room, id, .. } = workspace;
    let known: HashSet<String> = room.told(actor, id, "")?.into_iter().map(|(key, _)| key).collect();
    let remotes = repo.remote_url().into_iter().chain(repo.config("remote.upstream.url")).collect();
    let (told, rivals) = (known.clone(), Vec::new());
    let mut search = Search { workspace, asker, actor, tickets, deadline, remotes, told, rivals };
    // A session comes before its branch, since it knows the task.
    let sources = [
        sessions::gather(&mut search),
        commits::in_branches(&mut search),
        commits::in_checkouts(&mut search),
    ];
    sources.into_iter().filter_map(Result::err).for_each(faults::fault);
    if !search.rivals.is_empty() {
        let mut new = search.told.difference(&known);
        room.write(|| new.try_for_each(|key| room.set_told(actor, id, "", key, &Told::default())))?;
    }
    Ok(search.rivals)
}

impl<'a> Search<'a> {
    fn goes_on(&self) -> bool {
        self.rivals.len() < MAX_RIVALS && Instant::now() < self.deadline
    }

    /// The asker's ticket that `named` is.
    fn ours(&self, named: &Ticket) -> Option<&'a Ticket> {
        self.tickets.iter().find(|ours| ours.is(named, &self.remotes))
    }

    /// Whether a branch of this short name is somebody's own piece of work. Many may be at work on a line.
    fn is_topic(&self, short: &str) -> Result<bool> {
        Ok(!self.workspace.lines.is_line(short)?)
    }

    fn is_our_branch(&self, short: Option<&str>) -> bool {
        short.is_some() && self.workspace.head.branch.as_deref() == short
    }

    /// One side goes by several `names`, such as its session's and its branch's. They are hashed, since nothing of a
    /// prompt may be stored where hints are off.
    fn keys(ticket: &Ticket, names: &[String]) -> Vec<String> {
        names.iter().map(|name| format!("notice ticket {}", ids::derived(&[&ticket.id, name]))).collect()
    }

    fn is_news(&self, ticket: &Ticket, names: &[String]) -> bool {
        !Self::keys(ticket, names).iter().any(|key| self.told.contains(key))
    }

    fn add(&mut self, rival: Rival, names: &[String]) {
        self.told.extend(Self::keys(&rival.ticket, names));
        self.rivals.push(rival);
    }

    /// A holder that `is_it` in one of the first of `paths`. With `tips`, the branches at others are left out.
    fn holder(
        &self,
        paths: &[String],
        tips: Option<&BTreeSet<ObjectId>>,
        is_it: impl Fn(&Holder) -> bool,
    ) -> Result<Option<Holder>> {
        let counts = |path: &&String| is_plain(path) && !self.workspace.settings.ignore.has_path(path);
        for path in paths.iter().filter(counts).take(MAX_FILES).take_while(|_| self.goes_on()) {
            let holders = unmerged_in(self.workspace, (self.asker, self.actor), path, tips, self.deadline)?;
            if let Some(holder) = holders.into_iter().find(&is_it) {
                return Ok(Some(holder));
            }
        }
        Ok(None)
    }
}

/// Whether a holder's work is on a branch of this short name, on any remote.
fn is_on(holder: &Holder, short: &str) -> bool {
    let is_it =
        |label: &String| label == short || label.split_once('/').is_some_and(|(_, rest)| rest == short);
    holder.branch.iter().chain(&holder.also_on).any(is_it)
}
