//! Finding the commits made in a checkout that are new work, each once, whether or not a hook announced them.

mod node_client;
mod records;

use anyhow::Result;
use githook::{Changed, Commit, Logged, Made, ObjectId, Reflog, object_id};

use crate::observe::withheld;
use crate::workspace::Workspace;

/// So many of a commit's files are searched for a session's edit.
const MAX_SAMPLED: usize = 20;

/// What the post-commit hook saw at the moment of a commit.
#[derive(Debug, Clone)]
pub struct Reported {
    pub commit: ObjectId,
    pub branch: Option<String>,
    /// The agent session whose shell ran git, if its environment says so.
    pub session: Option<String>,
}

pub fn catch_up(workspace: &Workspace, reported: Option<Reported>) -> Result<()> {
    let known = workspace.room.checkout(&workspace.id)?.unwrap_or_default();
    // HEAD is read first, so that a commit made meanwhile cannot look like one that the reflog lacks.
    let (head, is_rebasing) = (workspace.head_now()?, workspace.checkout().is_rebasing());
    let reflog = workspace.repo.reflog();
    let old_head = known.head.as_deref().and_then(object_id);

    let mut made = reflog.commits_since(&known.last_move, head.label());
    let is_unlogged = head.commit != old_head && !head.commit.is_some_and(|id| reflog.has(id));
    if is_unlogged
        && !is_rebasing
        && head.branch == known.branch
        && old_head.zip(head.commit).map_or(Ok(true), |(old, new)| workspace.history.is_in(old, new))?
    {
        let found = |id| Logged { id, previous: None, made: Made::ByCommit, branch: head.label() };
        made.extend(workspace.repo.made_since(old_head, &head).into_iter().map(found));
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

    for logged in made.iter().filter(|logged| workspace.repo.has(logged.id)) {
        let reported = reported.as_ref().filter(|reported| reported.commit == logged.id);
        report(workspace, logged, reported.and_then(|reported| reported.session.as_deref()), &reflog)?;
        withheld::commits::forget(&workspace.home, logged.id);
    }
    let updated = workspace.room.update_checkout(&workspace.id, &workspace.checkout().top, |known| {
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
fn report(workspace: &Workspace, logged: &Logged, session: Option<&str>, reflog: &Reflog) -> Result<()> {
    let Workspace { repo, room, id, .. } = workspace;
    let commit = repo.commit(logged.id)?;
    let parent = commit.parents.first().copied();
    // The same tree on the same parent is the same work, whatever its message or date.
    let key = format!("commit {id} {} {}", commit.tree, parent.map(|id| id.to_string()).unwrap_or_default());
    if commit.parents.len() > 1
        || parent.is_some_and(|parent| !repo.has(parent))
        || room.recall::<bool>(&key)?.is_some()
        || node_client::has_reported(&repo.checkout, commit.id)
    {
        return Ok(());
    }
    // To git, the oldest commit of a shallow clone has no parent, and so neither has an amend of it.
    let has_same_parents = |old: Commit| old.parents.iter().filter(|it| repo.has(**it)).eq(&commit.parents);
    let is_amended = |old: &ObjectId| *old != commit.id && repo.commit(*old).is_ok_and(has_same_parents);
    let amended = logged.previous.filter(is_amended);
    let changes = repo.commit_changes(amended.or(parent), commit.id)?;
    // A squash brings no new work.
    let is_squash = amended.is_none()
        && logged.made == Made::ByCommit
        && !has_fresh_edit(workspace, logged, parent, &changes)?
        && {
            let surveyed =
                room.branches(&workspace.repo_id())?.into_iter().map(|surveyed| surveyed.branch.tip);
            repo.is_squash(&commit, &changes, reflog, surveyed)?
        };
    let cleared = withheld::commits::clear(workspace, &commit, amended)?;
    if !is_squash {
        let branch = logged.branch.as_deref();
        let append = || records::append(workspace, &commit, changes, branch, session, cleared);
        room.keeping_back(!cleared.is_sent, append)?;
    }
    room.remember(&key, &true)
}

/// Whether the commit has a file just as a session left it, on this branch and after the `parent` was made. Then it is
/// no squash, and the repository's other branches need not be read to see that.
fn has_fresh_edit(
    workspace: &Workspace,
    logged: &Logged,
    parent: Option<ObjectId>,
    changes: &[Changed],
) -> Result<bool> {
    let Workspace { repo, room, id, .. } = workspace;
    let since = parent.map_or(Ok(0), |parent| repo.commit(parent).map(|parent| parent.ts))?;
    for change in changes.iter().take(MAX_SAMPLED).filter(|change| change.new.is_some()) {
        if let Some(newest) = room.marked_in(id, &change.path)?.first()
            && let Some(edit) = room.edit(newest.seq)?
            && (edit.commit().is_none() && edit.owner().is_some())
            && (edit.branch == logged.branch && edit.ts >= since)
            && newest.state == repo.blob(change.new)?.state()
        {
            return Ok(true);
        }
    }
    Ok(false)
}
