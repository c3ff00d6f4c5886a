//! Second looks: whether a loss still stands, and what the checkouts that have been removed took with them.

use std::cell::OnceCell;
use std::collections::HashMap;

use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::loss::{How, Transition, layout};
use anyhow::Result;
use githook::{Branch, Checkout, OnDisk, Repo, object_id};

use super::changer::Changer;
use super::follow::{report, welcome_back};
use super::owners::owners;
use crate::base::{clock, once};
use crate::store::copies::{Form, Loss, Shelf};
use crate::store::room::{FileLock, Run};
use crate::workspace::working_file::name;
use crate::workspace::{Workspace, neighbours};

/// Of the new files with another name, this many are compared with a deleted one.
const MAX_CANDIDATES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Lost,
    /// A new file is much like it. It was probably moved and then changed, so it is kept but nobody is alarmed.
    Resembled,
    /// The work is there after all, and the loss has been closed.
    Closed,
}

/// What the work was done on. A commit that was rewritten long ago may have taken the blob with it.
pub fn base_of(repo: &Repo, loss: &Loss) -> Result<Content> {
    Ok(repo.blob(loss.file.base.as_deref().and_then(object_id).filter(|id| repo.has(*id)))?)
}

/// Whether `content` holds the work that was lost.
pub(super) fn has_work(repo: &Repo, loss: &Loss, content: &Content) -> Result<bool> {
    if content.state() == loss.file.state {
        return Ok(true);
    }
    let (base, was) = (Fingerprint::of(&base_of(repo, loss)?), loss.print());
    let all = || base.changes(&was).into_iter().map(|hunk| hunk.after).collect();
    let lines: Vec<_> = loss.lines.clone().unwrap_or_else(all);
    let is_deletion = loss.file.state == Content::Absent.state();
    let now = Fingerprint::of(content);
    let has_lines = !lines.is_empty() || !loss.layout.is_empty();
    Ok(has_lines
        && !is_deletion
        && *content != Content::Absent
        && Transition { base: &base, was: &was, now: &now }.has(&lines)
        && layout::is_in(&loss.layout, &base, &now))
}

fn working_content(workspace: &Workspace, checkout: &Checkout, path: &str) -> Result<Content> {
    let head = workspace.repo.blob_id(workspace.head.commit, path)?;
    Ok(workspace.repo.working_content(checkout, path, &OnDisk::read(&checkout.top.join(path))?, head)?)
}

/// Judges losses against one checkout as it is now.
pub struct Review<'a> {
    workspace: &'a Workspace,
    /// The files that HEAD lacks, by the last part of their paths.
    uncommitted: OnceCell<HashMap<String, Vec<String>>>,
}

impl<'a> Review<'a> {
    pub fn of(workspace: &'a Workspace) -> Self {
        Self { workspace, uncommitted: OnceCell::new() }
    }

    pub fn judge(&self, shelf: &Shelf, loss: &Loss) -> Result<Standing> {
        let workspace = self.workspace;
        if shelf.checkout_id != workspace.id && shelf.room_id != workspace.room.id {
            return Ok(Standing::Lost);
        }
        let (repo, checkout) = (&workspace.repo, workspace.checkout());
        if has_work(repo, loss, &working_content(workspace, checkout, &loss.file.path)?)? {
            // Under its lock no look at the file is half-way through, which would file the loss again.
            let _turn = workspace.lock_file(&loss.file.path)?;
            welcome_back(workspace, shelf, loss)?;
            return Ok(Standing::Closed);
        }
        if loss.how != How::Deleted {
            return Ok(Standing::Lost);
        }
        let (was, mut standing) = (loss.print(), Standing::Lost);
        for path in self.new_files(loss)? {
            let content = working_content(workspace, checkout, &path)?;
            let is_alike = was.closest([((), Fingerprint::of(&content))]).is_some();
            let is_same = content.state() == loss.file.state;
            if is_same && (is_alike || name(&path) == name(&loss.file.path))
                || is_alike && has_work(repo, loss, &content)?
            {
                return shelf.close(loss).map(|()| Standing::Closed);
            }
            // A file that was there before this one was last seen is no move of it.
            if is_alike && workspace.changed_at(&path).is_some_and(|when| *when.end() >= loss.file.ts) {
                standing = Standing::Resembled;
            }
        }
        Ok(standing)
    }

    /// The files that a deleted one may have become, those of its name first.
    fn new_files(&self, loss: &Loss) -> Result<Vec<String>> {
        let (repo, lost_name) = (&self.workspace.repo, name(&loss.file.path));
        let by_name = once::get_or_try(&self.uncommitted, || {
            let untracked = repo.checkout.dirty(None)?.into_iter().filter(|it| it.new).map(|it| it.path);
            let oldest = super::shelf(self.workspace).losses().iter().map(|loss| loss.file.ts).min();
            let mut commits = repo.commits_made_since(oldest.unwrap_or(loss.file.ts))?;
            commits.retain(|(previous, id)| previous.iter().chain([id]).all(|id| repo.has(*id)));
            let changes = repo.changes_between(&commits)?.into_iter().flatten();
            let added = changes.filter(|it| it.old.is_none() || it.from.is_some()).map(|it| it.path);
            let mut by_name: HashMap<String, Vec<String>> = HashMap::new();
            for path in untracked.chain(added) {
                by_name.entry(name(&path).to_owned()).or_default().push(path);
            }
            Ok(by_name)
        })?;
        let mut namesakes: Vec<&String> = by_name.get(lost_name).into_iter().flatten().collect();
        let shared_end = |path: &&String| {
            path.rsplit('/').zip(loss.file.path.rsplit('/')).take_while(|(a, b)| a == b).count()
        };
        namesakes.sort_by_cached_key(|path| std::cmp::Reverse(shared_end(path)));
        let others = by_name.iter().filter(|(known, _)| *known != lost_name).flat_map(|(_, paths)| paths);
        let candidates = namesakes.into_iter().take(MAX_CANDIDATES).chain(others.take(MAX_CANDIDATES));
        Ok(candidates.filter(|path| **path != loss.file.path).cloned().collect())
    }
}

/// Files as lost what was uncommitted in the checkouts that are gone: those of this room, and those inside this one.
pub fn sweep_removed(workspace: &Workspace) -> Result<()> {
    crate::workspace::relocation::follow(workspace)?;
    for shelf in super::shelves(workspace).iter().filter(|shelf| !shelf.top.join(".git").exists()) {
        let paths = shelf.kept_paths();
        if paths.is_empty() {
            continue;
        }
        let others = neighbours::all(workspace)?;
        let living: Vec<Checkout> = others.chain([workspace.checkout().clone()]).collect();
        for path in paths {
            let _turn = FileLock::take(&workspace.home, &shelf.checkout_id, [path.as_str()])?;
            workspace.room.await_turn()?;
            sweep(workspace, shelf, &path, &living)?;
            shelf.forget(&path)?;
        }
    }
    Ok(())
}

fn sweep(workspace: &Workspace, shelf: &Shelf, path: &str, living: &[Checkout]) -> Result<()> {
    let Some((file, bytes)) = shelf.kept(path).filter(|(file, _)| file.form != Form::Deletion) else {
        return Ok(());
    };
    let Workspace { repo, room, .. } = workspace;
    let seen = room.snapshot(&shelf.checkout_id, path)?.filter(|seen| seen.state == file.state);
    let print = seen.map_or_else(|| Fingerprint::of(&Content::text(&bytes)), |seen| seen.print);
    let loss = Loss {
        id: String::new(),
        lost_ts: clock::now(),
        how: How::CheckoutRemoved,
        left_nothing: false,
        went_back_to: None,
        lines: None,
        layout: Vec::new(),
        owners: Vec::new(),
        by: None,
        undone: Vec::new(),
        hashes: Loss::hashes_of(&print),
        file,
    };
    if shelf.room_id == room.id {
        // The work may have been committed first, or its checkout only moved.
        let tip = loss.file.branch.as_ref().map_or(Ok(None), |name| repo.tip(&Branch::local_ref(name)))?;
        let mut versions = vec![repo.content(tip, path)?];
        versions.extend(living.iter().filter_map(|checkout| working_content(workspace, checkout, path).ok()));
        for content in &versions {
            if has_work(repo, &loss, content)? {
                return Ok(());
            }
        }
    }
    let edits = room.marked_in(&shelf.checkout_id, path)?;
    let base = Fingerprint::of(&base_of(repo, &loss)?);
    let owned = owners(workspace, &edits, &base, (&print, loss.file.state), || Ok(false))?;
    let mut runs = room.runs_during(&shelf.checkout_id, loss.file.ts, clock::now())?;
    runs.retain(|run| run.threatens.contains(&Run::hash(path)));
    let changer =
        runs.iter().max_by_key(|run| run.started).map(|it| Changer::of_run(workspace, it)).transpose()?;
    report(workspace, shelf, loss, &bytes, &owned.iter().collect::<Vec<_>>(), changer.as_ref(), &[])
}
