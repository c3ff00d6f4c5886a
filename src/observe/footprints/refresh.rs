//! Replacing the footprints that no longer fit, without making that look like new work.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use analysis::content::Content;
use analysis::footprint::Footprint;
use analysis::record::{CheckoutId, FileState, Kind, Record};
use anyhow::Result;
use githook::{Branch, Head, ObjectId, object_id};

use super::draft::Draft;
use super::landing::{Arrival, arrival};
use super::make::{digest, footprint};
use crate::base::faults;
use crate::observe::{symbols, withheld};
use crate::store::room::FileLock;
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, branch_of};

/// A footprint is replaced once this many commits have been made on top of its newest base.
const MAX_BEHIND: usize = 200;

/// Looks at every footprint of this checkout.
pub fn refresh(workspace: &Workspace) -> Result<()> {
    refresh_where(workspace, |_| true)
}

/// Does as well as [`refresh`], if that ran at `since` and no ref has moved after it.
pub fn refresh_changed(workspace: &Workspace, since: i64) -> Result<()> {
    // The footprint of a missing file may be that of the one which it was moved to.
    let is_missing = |path: &str| workspace.checkout().top.join(path).symlink_metadata().is_err();
    refresh_where(workspace, |path| {
        is_missing(path) || workspace.changed_at(path).is_none_or(|when| *when.end() >= since)
    })
}

fn refresh_where(workspace: &Workspace, may_differ: impl Fn(&str) -> bool) -> Result<()> {
    let current = branch_of(&workspace.head_now()?).unwrap_or_default();
    if workspace.settings.disabled || workspace.checkout().is_rebasing() {
        return Ok(());
    }
    let mut live = workspace.room.footprints(&workspace.id)?;
    // Uncommitted work follows a switch of branch.
    let paths =
        |here: bool| live.iter().filter(|it| (it.0 == current) == here).map(|it| it.1.clone()).collect();
    let (here, elsewhere): (HashSet<String>, HashSet<String>) = (paths(true), paths(false));
    for (path, ..) in workspace.room.dirty_snapshots(&workspace.id)? {
        if elsewhere.contains(&path) && !here.contains(&path) {
            live.push((current.clone(), path, super::OWED));
        }
    }
    live.extend(renamed(workspace, &live)?);
    live.retain(|(_, path, digest)| *digest == super::OWED || may_differ(path));
    Refresh::here(workspace).replace_all(&live)
}

/// The footprints that are owed under the new names of branches that were renamed. Those under the old ones are emptied.
fn renamed(workspace: &Workspace, live: &[(String, String, u64)]) -> Result<Vec<(String, String, u64)>> {
    let (mut successors, mut owed) = (HashMap::new(), Vec::new());
    for (branch, path, _) in live.iter().filter(|(branch, ..)| !branch.is_empty()) {
        if !successors.contains_key(branch) {
            let is_gone = workspace.repo.tip(&Branch::local_ref(branch))?.is_none();
            successors.insert(branch, if is_gone { workspace.repo.renamed_to(branch)? } else { None });
        }
        let new =
            successors[branch].clone().filter(|new| !live.iter().any(|it| it.0 == *new && it.1 == *path));
        owed.extend(new.map(|new| (new, path.clone(), super::OWED)));
    }
    Ok(owed)
}

/// Does what [`refresh`] does for a removed worktree of this repository, of whose work only what its branches hold is left.
pub fn refresh_removed(workspace: &Workspace, id: &CheckoutId, top: &Path) -> Result<()> {
    if workspace.settings.disabled || workspace.link.is_none() {
        return Ok(());
    }
    Refresh { id, top, ..Refresh::here(workspace) }.replace_all(&workspace.room.footprints(id)?)
}

/// What has to be stored after the record of a commit of `path`. A commit is reported late, and its footprint must not
/// stand in place of a later edit's. The caller has the file's lock.
pub fn later_work<'a>(
    workspace: &'a Workspace,
    branch: Option<&str>,
    path: &str,
    commit: &Draft<'_>,
) -> Result<Vec<Draft<'a>>> {
    let (branch, mut drafts) = (branch.unwrap_or_default(), Vec::new());
    if let Some(given) = commit.given
        && workspace.room.has_footprint(&workspace.id, branch, path)?
    {
        for replacement in Refresh::here(workspace).due(branch, path, given.digest)? {
            drafts.extend(replacement.still_fits(workspace)?.then_some(replacement.draft));
        }
    }
    Ok(drafts)
}

struct Replacement<'a> {
    path: String,
    draft: Draft<'a>,
    /// What it was made from, if that is a working file.
    seen: Option<(Head, Content)>,
}

impl Replacement<'_> {
    /// An edit that was reported meanwhile has brought a newer footprint, and what git is writing is not this branch's.
    fn still_fits(&self, workspace: &Workspace) -> Result<bool> {
        let Some((head, content)) = &self.seen else { return Ok(true) };
        Ok(WorkingFile::take(workspace, &self.path)?.content == *content
            && head_at_rest(workspace)?.as_ref() == Some(head))
    }
}

fn head_at_rest(workspace: &Workspace) -> Result<Option<Head>> {
    workspace.head_now().map(|head| (!workspace.checkout().is_rebasing()).then_some(head))
}

/// One look at the footprints that the checkout `id` at `top` has given out.
struct Refresh<'a> {
    workspace: &'a Workspace,
    id: &'a CheckoutId,
    top: &'a Path,
    /// [`Self::unshared_past`] by branch and tip.
    pasts: RefCell<HashMap<(String, ObjectId), Vec<ObjectId>>>,
}

impl<'a> Refresh<'a> {
    fn here(workspace: &'a Workspace) -> Self {
        Self { workspace, id: &workspace.id, top: &workspace.checkout().top, pasts: RefCell::default() }
    }

    /// Each is a branch, a path and the digest of the footprint that was given out.
    fn replace_all(&self, footprints: &[(String, String, u64)]) -> Result<()> {
        let workspace = self.workspace;
        for (branch, path, digest) in footprints {
            for replacement in self.due(branch, path, Some(*digest))? {
                let _turn = FileLock::take(&workspace.home, self.id, [replacement.path.as_str()])?;
                if replacement.still_fits(workspace)? {
                    workspace.room.write(|| replacement.draft.append())?;
                }
            }
        }
        Ok(())
    }

    /// What is to take the place of the footprint with the digest `given`. It follows the working file while the branch
    /// is checked out here, and else the branch.
    fn due(&self, branch: &str, path: &str, given: Option<u64>) -> Result<Vec<Replacement<'a>>> {
        let workspace = self.workspace;
        let mut head = None;
        if *self.id == workspace.id {
            let Some(now) = head_at_rest(workspace)? else { return Ok(Vec::new()) };
            head = Some(now).filter(|head| branch_of(head).unwrap_or_default() == branch);
        }
        let (tip, content) = match &head {
            Some(head) => (head.commit, WorkingFile::take(workspace, path)?.content),
            None => {
                let tip = workspace.repo.tip(&Branch::local_ref(branch))?;
                (tip, workspace.repo.content(tip, path)?)
            }
        };
        let mut made = Footprint::default();
        if let Some(tip) = tip {
            if given.is_some() && self.as_before(branch, path, tip, &content)? == given {
                return Ok(Vec::new());
            }
            made = footprint(workspace, branch, [tip; 2], path, &content)?;
        }
        if digest(&made)? == given {
            return Ok(Vec::new());
        }
        let mut due = Vec::new();
        // A merge or a rebase takes the work along to the file's new path, of which no edit was ever reported.
        // What is kept back under the old name must not get out under the new one.
        if let Some(tip) = tip.filter(|_| made.bases.is_empty() && content == Content::Absent)
            && let Some(to) = self.moved_by_trunk(branch, path, tip)?
            && !workspace.ignores(path)?
            && !workspace.ignores(&to)?
            && withheld::files::of(&workspace.home, &workspace.repo, path)?.is_none()
            && !workspace.room.has_footprint(self.id, branch, &to)?
        {
            due = self.due(branch, &to, None)?;
        }
        if made.bases.is_empty() {
            made = self.landed(branch, path, tip.is_none())?.unwrap_or(made);
        }
        let mut file = FileState::at(path);
        if let Some(tip) = tip.filter(|_| made.landed.is_none()) {
            symbols::attach(workspace, &mut file, None, tip, &content).unwrap_or_else(faults::fault);
        }
        let record = Record {
            checkout_id: Some(self.id.clone()),
            branch: Some(branch.to_owned()).filter(|branch| !branch.is_empty()),
            ..workspace.recorder.authorless_record(Kind::Footprint(Box::new(file)))?
        };
        let draft = Draft::new(workspace, self.top, record, Some(made), [&content; 2])?;
        due.push(Replacement { path: path.to_owned(), draft, seen: head.map(|head| (head, content)) });
        Ok(due)
    }

    /// The footprint that was last given out, if its work has gone because trunk has it. Teammates lack that work until
    /// they fetch. A merge into the local trunk counts, since nothing is reported when that is pushed.
    fn landed(&self, branch: &str, path: &str, is_deleted: bool) -> Result<Option<Footprint>> {
        let Workspace { repo, room, lines, link, .. } = self.workspace;
        let last =
            room.last_footprint(self.id, branch, path)?.filter(|(_, is_sent)| *is_sent || link.is_none());
        let Some(((last, _), trunk)) = last.filter(|(last, _)| last.is_open()).zip(lines.trunk()?) else {
            return Ok(None);
        };
        if !trunk.is_remote() {
            return Ok(None);
        }
        let left = last.trail.as_ref().map(|trail| trail.line.as_str());
        let line = lines.all()?.iter().map(|line| &line.branch).find(|line| Some(line.short()) == left);
        let line = line.unwrap_or(trunk);
        for tip in [line.tip].into_iter().chain(repo.tip(&Branch::local_ref(line.short()))?) {
            if let Some(Arrival { landing, is_exact }) = arrival(self.workspace, path, &last, tip)?
                && (is_exact || (is_deleted && last.pushed.is_some()))
            {
                return Ok(Some(Footprint { landed: Some(landing), pushed: None, ..last }));
            }
        }
        Ok(None)
    }

    /// The digest of the footprint against the tip that it was last made on, if that says as much as one against `tip`.
    ///
    /// It does while the commits in between are ordinary ones that nobody else has, and leave the file as it was.
    /// Whoever gets `tip` gets the older commit too, and finds the same file in the merge base of either.
    fn as_before(&self, branch: &str, path: &str, tip: ObjectId, content: &Content) -> Result<Option<u64>> {
        let Workspace { repo, room, link, .. } = self.workspace;
        // One that has not left this machine may be free to by now.
        let last =
            room.footprint_tip(self.id, branch, path)?.filter(|(_, is_sent)| *is_sent || link.is_none());
        let Some(old) = last.and_then(|(old, _)| object_id(&old)).filter(|old| *old != tip) else {
            return Ok(None);
        };
        let key = (branch.to_owned(), tip);
        if !self.pasts.borrow().contains_key(&key) {
            self.pasts.borrow_mut().insert(key.clone(), self.unshared_past(branch, tip)?);
        }
        let entry =
            |commit, path| anyhow::Ok((repo.blob_id(Some(commit), path)?, repo.mode(Some(commit), path)?));
        if !self.pasts.borrow()[&key].contains(&old) || entry(old, path)? != entry(tip, path)? {
            return Ok(None);
        }
        let made = footprint(self.workspace, branch, [tip, old], path, content)?;
        match made.moved_to.as_deref() {
            Some(to) if entry(old, to)? != entry(tip, to)? => Ok(None),
            _ => digest(&made),
        }
    }

    /// The commits before `tip`, back to the first that is a merge, or that trunk or a remote has.
    fn unshared_past(&self, branch: &str, tip: ObjectId) -> Result<Vec<ObjectId>> {
        let Workspace { repo, history, lines, .. } = self.workspace;
        let mut shared = vec![history.upstream_base(branch, tip)?, lines.fork(repo, tip)?];
        // A push need not set an upstream.
        if let Some(remote) = repo.remote()
            && let Ok(Some(pushed)) = repo.tip(&format!("refs/remotes/{remote}/{branch}"))
        {
            shared.push(history.merge_base(pushed, repo, tip)?);
        }
        let (mut past, mut at) = (Vec::new(), tip);
        while past.len() < MAX_BEHIND && !shared.contains(&Some(at)) {
            match repo.commit(at)?.parents[..] {
                [parent] if repo.has(parent) => at = parent,
                _ => break,
            }
            past.push(at);
        }
        Ok(past)
    }

    /// Where trunk has moved the file, between the fork that the footprint was made from and that of `tip`.
    fn moved_by_trunk(&self, branch: &str, path: &str, tip: ObjectId) -> Result<Option<String>> {
        let Workspace { repo, room, history, lines, .. } = self.workspace;
        let old = room.footprint_fork(self.id, branch, path)?;
        let old = old.as_deref().and_then(object_id).filter(|old| repo.can_look_up(*old, path));
        let Some((old, new)) = old.zip(lines.fork(repo, tip)?) else { return Ok(None) };
        history.new_name(repo, old, new, path)
    }
}
