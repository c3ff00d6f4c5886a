//! Finding the commits made in a checkout that are new work, each once, whether or not a hook announced them.

mod records;

use anyhow::Result;
use githook::{Commit, Logged, Made, ObjectId, Reflog, object_id};

use crate::base::clock;
use crate::observe::withheld;
use crate::workspace::site::Site;

/// What the post-commit hook saw at the moment of a commit.
#[derive(Debug, Clone)]
pub struct Reported {
    pub commit: ObjectId,
    pub branch: Option<String>,
    /// The agent session whose shell ran git, if its environment says so.
    pub session: Option<String>,
}

/// Begins to follow a checkout. Commits from before this moment are history.
pub fn start_following(site: &Site) -> Result<()> {
    let since = clock::file_now();
    let last_move = site.repo.reflog().mark().unwrap_or_else(|| (since / 1000).to_string());
    let known = site.room.update_checkout(&site.id, &site.checkout().top, |known| {
        if known.since.is_none() {
            (known.since, known.repo, known.last_move) = (Some(since), Some(site.repo_id()), last_move);
            (known.head, known.branch) =
                (site.head.commit.map(|id| id.to_string()), site.head.branch.clone());
        }
    });
    known.map(drop)
}

pub fn catch_up(site: &Site, reported: Option<Reported>) -> Result<()> {
    let known = site.room.checkout(&site.id)?.unwrap_or_default();
    // HEAD is read first, so that a commit made meanwhile cannot look like one that the reflog lacks.
    let (head, is_rebasing) = (site.repo.head_of(site.checkout())?, site.checkout().is_rebasing());
    let reflog = site.repo.reflog();
    let old_head = known.head.as_deref().and_then(object_id);

    let mut made = reflog.commits_since(&known.last_move, head.label());
    let is_unlogged = head.commit != old_head && !head.commit.is_some_and(|id| reflog.has(id));
    if is_unlogged
        && !is_rebasing
        && head.branch == known.branch
        && old_head.zip(head.commit).map_or(Ok(true), |(old, new)| site.is_in(old, new))?
    {
        let found = |id| Logged { id, previous: None, made: Made::ByCommit, branch: head.label() };
        made.extend(site.repo.made_since(old_head, &head).into_iter().map(found));
    }
    if let Some(Reported { commit: id, branch, .. }) = reported.clone() {
        match made.iter_mut().find(|logged| logged.id == id) {
            Some(logged) => logged.branch = branch,
            None => {
                let previous = old_head.filter(|_| known.branch.is_none() || known.branch == branch);
                let logged = reflog.commit(id, branch.clone());
                made.push(logged.unwrap_or(Logged { id, previous, made: Made::ByCommit, branch }));
            }
        }
    }

    for logged in made.iter().filter(|logged| site.repo.has(logged.id)) {
        let reported = reported.as_ref().filter(|reported| reported.commit == logged.id);
        report(site, logged, reported.and_then(|reported| reported.session.as_deref()), &reflog)?;
        withheld::commits::forget(&site.home, logged.id);
    }
    let updated = site.room.update_checkout(&site.id, &site.checkout().top, |known| {
        // Git shows no reflog while HEAD is unborn, and the old entries come back afterwards.
        if let Some(mark) = reflog.mark() {
            known.last_move = mark;
        }
        // The commits that a rebase has yet to replay would look like new ones on top of this HEAD.
        if !is_rebasing {
            (known.head, known.branch) = (head.commit.map(|id| id.to_string()), head.branch.clone());
        }
    });
    updated.map(drop)
}

/// `session` is the one whose shell ran git, if that is known.
fn report(site: &Site, logged: &Logged, session: Option<&str>, reflog: &Reflog) -> Result<()> {
    let commit = site.repo.commit(logged.id)?;
    let parent = commit.parents.first().copied();
    // The same tree on the same parent is the same work, whatever its message or date.
    let key =
        format!("commit {} {} {}", site.id, commit.tree, parent.map(|id| id.to_string()).unwrap_or_default());
    if commit.parents.len() > 1
        || parent.is_some_and(|parent| !site.repo.has(parent))
        || site.room.recall::<bool>(&key)?.is_some()
        || crate::services::switching::has_reported(site.checkout(), commit.id)
    {
        return Ok(());
    }
    // To git, the oldest commit of a shallow clone has no parent, and so neither has an amend of it.
    let has_same_parents =
        |old: Commit| old.parents.iter().filter(|parent| site.repo.has(**parent)).eq(&commit.parents);
    let is_amended = |old: &ObjectId| *old != commit.id && site.repo.commit(*old).is_ok_and(has_same_parents);
    let amended = logged.previous.filter(is_amended);
    let base = amended.or(parent);
    let changes = site.repo.commit_changes(base, commit.id)?;
    // A squash brings no new work.
    let surveyed = site.room.branches(&site.repo_id())?.into_iter().map(|surveyed| surveyed.branch.tip);
    let is_squash = amended.is_none()
        && logged.made == Made::ByCommit
        && site.repo.is_squash(&commit, &changes, reflog, surveyed)?;
    let cleared = withheld::commits::clear(site, &commit, amended)?;
    if !is_squash {
        withheld::keeping_back(site, !cleared.is_sent, || {
            records::append(site, &commit, changes, logged.branch.as_deref(), session, cleared)
        })?;
    }
    site.room.remember(&key, &true)
}
