//! Making footprints, and keeping them true as HEAD, the upstream and trunk move.

use std::collections::HashSet;
use std::path::Path;

use analysis::content::Content;
use analysis::footprint::{Base, Footprint, Shape};
use analysis::merge::Mode;
use analysis::record::{CheckoutId, Edit, FileState, Kind, Record};
use anyhow::Result;
use githook::{Branch, ObjectId, object_id};

use super::{symbols, withheld};
use crate::base::faults;
use crate::workspace::working_file::WorkingFile;
use crate::workspace::{Workspace, branch_of};

const MAX_COMMITS: usize = 16;
/// The most files of one commit that get a footprint without being listed.
const MAX_FOLLOWED: usize = 1000;

/// `content` against `tip`, against its merge base with the upstream of `branch`, and against trunk.
fn footprint(
    workspace: &Workspace,
    branch: &str,
    tip: ObjectId,
    path: &str,
    content: &Content,
) -> Result<Footprint> {
    let Workspace { repo, history, lines, .. } = workspace;
    let upstream_base = history.upstream_base(branch, tip)?;
    let fork = lines.fork(repo, tip)?;
    // An upstream from before the fork, as after a rebase, has nothing to add.
    let is_useful = |base: &ObjectId| fork.is_none_or(|fork| history.is_in(fork, *base).unwrap_or(false));
    let mut commits: Vec<_> =
        [Some(tip), upstream_base.filter(is_useful), fork].into_iter().flatten().collect();
    commits.dedup();

    let mut contents: Vec<Content> =
        commits.iter().map(|id| repo.content(Some(*id), path)).collect::<Result<_, _>>()?;
    let modes: Vec<_> = commits.iter().map(|id| repo.mode(Some(*id), path)).collect::<Result<_, _>>()?;
    let is_checked_out = workspace.head.commit == Some(tip);
    let mode_of = |path: &str| match is_checked_out {
        true => repo.working_mode(&repo.checkout.top, Some(tip), path),
        false => repo.mode(Some(tip), path).map(Option::unwrap_or_default),
    };
    let mut mode = mode_of(path)?;
    if contents.iter().all(|base| base == content) && modes.iter().flatten().all(|base| *base == mode) {
        return Ok(Footprint::default());
    }
    let had_it = commits.iter().zip(&contents).rfind(|(_, base)| **base != Content::Absent);
    let had_it = had_it.filter(|_| *content == Content::Absent && contents[0] == Content::Absent);
    let moved_to = had_it.map_or(Ok(None), |(base, _)| history.new_name(repo, *base, tip, path))?;
    let mut now = content.version();
    if let Some(to) = &moved_to {
        for (commit, base) in commits.iter().zip(&mut contents).filter(|(_, it)| **it == Content::Absent) {
            *base = repo.content(Some(*commit), to)?;
        }
        mode = mode_of(to)?;
        let moved = if is_checked_out { &WorkingFile::take(workspace, to)?.content } else { &contents[0] };
        now = moved.version();
    }
    let mut bases = Vec::new();
    for (commit, base) in commits.iter().zip(&contents) {
        let shape = Shape::of(&base.version(), &now, repo.tree_of(*commit)?.as_bytes());
        bases.push(Base { commit: commit.to_string(), shape });
    }
    let mut unmerged = history.revisions(repo, commits.last().copied(), tip, path)?;
    // Whoever shares any of them shares the oldest.
    unmerged.drain(..unmerged.len().saturating_sub(MAX_COMMITS));
    let commits = unmerged.iter().map(|revision| revision.commit.to_string()).collect();
    let is_plain = modes.iter().flatten().chain([&mode]).all(|mode| *mode == Mode::Plain);
    Ok(Footprint { bases, commits, moved_to, mode: (!is_plain).then_some(mode) })
}

fn digest(footprint: &Footprint) -> Result<Option<u64>> {
    Ok((!footprint.bases.is_empty()).then_some(xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(footprint)?)))
}

/// Gives the file of a `record` from the checkout at `top` its footprint and its number, and notes that footprint as
/// the newest. `worked` is when the file was edited, if it has just been. The caller is the room's writer.
fn issue<B>(
    workspace: &Workspace,
    top: &Path,
    record: &Record<B>,
    mut file: FileState,
    footprint: Footprint,
    worked: Option<i64>,
) -> Result<FileState> {
    let (id, branch) = (record.checkout_id.as_ref().unwrap_or(&workspace.id), record.branch.as_deref());
    workspace.room.set_footprint(id, branch.unwrap_or_default(), &file.path, digest(&footprint)?, worked)?;
    // Starting from the clock keeps the order when a room is begun afresh.
    let known = workspace.room.update_checkout(id, top, |known| {
        known.counter = (known.counter + 1).max(known.since.unwrap_or(0))
    })?;
    (file.counter, file.footprint) = (Some(known.counter), Some(footprint));
    Ok(file)
}

/// Gives an edit its footprint: `content` is the file after it, and `tip` is HEAD at the time.
pub fn attach(
    workspace: &Workspace,
    edit: &mut Record<Edit>,
    tip: Option<ObjectId>,
    content: &Content,
) -> Result<()> {
    let (Some(tip), mut file) = (tip, edit.file.clone()) else { return Ok(()) };
    let footprint =
        footprint(workspace, edit.branch.as_deref().unwrap_or_default(), tip, &file.path, content)?;
    symbols::attach(workspace, &mut file, Some(&edit.by), tip, content).unwrap_or_else(faults::fault);
    edit.body.file = issue(workspace, &workspace.checkout().top, edit, file, footprint, Some(edit.ts))?;
    Ok(())
}

/// Has the next refresh give footprints to files that got no record of their own.
pub fn follow<'a>(
    workspace: &Workspace,
    branch: Option<&str>,
    paths: impl Iterator<Item = &'a str>,
) -> Result<()> {
    paths.take(MAX_FOLLOWED).try_for_each(|path| {
        workspace.room.set_footprint(&workspace.id, branch.unwrap_or_default(), path, Some(0), None)
    })
}

fn moved_key(id: &CheckoutId, path: &str) -> String {
    format!("moved from {id} {path}")
}

/// Notes where this checkout has the files that other machines still change under a name from before a move.
pub fn note_moves(workspace: &Workspace) -> Result<()> {
    let Workspace { repo, room, history, id, .. } = workspace;
    let Some(head) = workspace.head.commit else { return Ok(()) };
    for paths in room.received_forks()?.chunk_by(|(one, _), (other, _)| one == other) {
        let Some(fork) = object_id(&paths[0].0).filter(|fork| repo.commit(*fork).is_ok()) else { continue };
        let mut lost = HashSet::new();
        for (_, path) in paths {
            if repo.blob_id(Some(head), path)?.is_none()
                && repo.can_look_up(fork, path)
                && repo.blob_id(Some(fork), path)?.is_some()
            {
                lost.insert(path);
            }
        }
        if !lost.is_empty() {
            let mut moves =
                history.renames(repo, fork, head)?.into_iter().filter(|(from, _)| lost.contains(from));
            room.write(|| moves.try_for_each(|(from, to)| room.remember(&moved_key(id, &to), &from)))?;
        }
    }
    Ok(())
}

/// The name under which other machines change the file at `path`, as [`note_moves`] last found.
pub fn name_elsewhere(workspace: &Workspace, path: &str) -> Result<Option<String>> {
    workspace.room.recall(&moved_key(&workspace.id, path))
}

/// Replaces each footprint that no longer fits, without making it look like new work.
pub fn refresh(workspace: &Workspace) -> Result<()> {
    let current = branch_of(&workspace.head_now()?).unwrap_or_default();
    if workspace.settings.disabled || workspace.checkout().is_rebasing() {
        return Ok(());
    }
    let mut live = workspace.room.footprints(&workspace.id)?;
    // Uncommitted work follows a switch of branch.
    for (path, ..) in workspace.room.dirty_snapshots(&workspace.id)? {
        let of_path = || live.iter().filter(|(_, known, _)| *known == path);
        if of_path().next().is_some() && !of_path().any(|(branch, ..)| *branch == current) {
            live.push((current.clone(), path, 0));
        }
    }
    live.iter().try_for_each(|(branch, path, old)| {
        Issued::here(workspace, branch, path, Some(*old)).follow(workspace)
    })
}

/// Runs `report`, which records a commit of `path` and gives the state that it recorded. A commit is reported late, and its
/// footprint must not stand in place of a later edit's. The caller is the room's writer.
pub fn keeping_later_work(
    workspace: &Workspace,
    branch: Option<&str>,
    path: &str,
    report: impl FnOnce() -> Result<FileState>,
) -> Result<()> {
    let branch = branch.unwrap_or_default();
    let had_one = workspace.room.has_footprint(&workspace.id, branch, path)?;
    match report()?.footprint.filter(|_| had_one) {
        Some(given) => Issued::here(workspace, branch, path, digest(&given)?).follow(workspace),
        None => Ok(()),
    }
}

/// Does what [`refresh`] does for a removed worktree of this repository, of whose work only what its branches hold is left.
pub fn refresh_removed(workspace: &Workspace, id: &CheckoutId, top: &Path) -> Result<()> {
    if workspace.settings.disabled || workspace.link.is_none() {
        return Ok(());
    }
    let follow = |(branch, path, digest): &(String, String, u64)| {
        Issued { id, top, branch, path, digest: Some(*digest) }.follow_branch(workspace)
    };
    workspace.room.footprints(id)?.iter().try_for_each(follow)
}

/// A footprint that the checkout `id` at `top` has given out.
struct Issued<'a> {
    id: &'a CheckoutId,
    top: &'a Path,
    branch: &'a str,
    path: &'a str,
    digest: Option<u64>,
}

impl<'a> Issued<'a> {
    fn here(workspace: &'a Workspace, branch: &'a str, path: &'a str, digest: Option<u64>) -> Self {
        Self { id: &workspace.id, top: &workspace.checkout().top, branch, path, digest }
    }

    /// Follows the working file while the branch is checked out here, and else the branch.
    fn follow(&self, workspace: &Workspace) -> Result<()> {
        let at_rest =
            || workspace.head_now().map(|head| (!workspace.checkout().is_rebasing()).then_some(head));
        let Some(head) = at_rest()? else { return Ok(()) };
        if branch_of(&head).unwrap_or_default() != self.branch {
            return self.follow_branch(workspace);
        }
        let read = || WorkingFile::take(workspace, self.path).map(|file| file.content);
        let content = read()?;
        // An edit that was reported meanwhile has brought a newer footprint, and what git is writing is not this branch's.
        let is_still_so = || Ok(read()? == content && at_rest()?.as_ref() == Some(&head));
        self.replace(workspace, head.commit, &content, is_still_so)
    }

    fn follow_branch(&self, workspace: &Workspace) -> Result<()> {
        let tip = workspace.repo.tip(&Branch::local_ref(self.branch))?;
        self.replace(workspace, tip, &workspace.repo.content(tip, self.path)?, || Ok(true))
    }

    /// Where trunk has moved the file, between the fork that the footprint was made from and that of `tip`.
    fn moved_by_trunk(&self, workspace: &Workspace, tip: ObjectId) -> Result<Option<String>> {
        let Workspace { repo, room, history, lines, .. } = workspace;
        let old = room.footprint_fork(self.id, self.branch, self.path)?;
        let old = old.as_deref().and_then(object_id).filter(|old| repo.can_look_up(*old, self.path));
        let Some((old, new)) = old.zip(lines.fork(repo, tip)?) else { return Ok(None) };
        history.new_name(repo, old, new, self.path)
    }

    /// Gives out the footprint of `content` on `tip`, if that is another and `is_still_so`.
    fn replace(
        &self,
        workspace: &Workspace,
        tip: Option<ObjectId>,
        content: &Content,
        is_still_so: impl FnOnce() -> Result<bool>,
    ) -> Result<()> {
        let on_tip = |tip| footprint(workspace, self.branch, tip, self.path, content);
        let footprint = tip.map_or(Ok(Footprint::default()), on_tip)?;
        if digest(&footprint)? == self.digest {
            return Ok(());
        }
        // A merge or a rebase takes the work along to the file's new path, of which no edit was ever reported.
        // What is kept back under the old name must not get out under the new one.
        if let Some(tip) = tip.filter(|_| footprint.bases.is_empty() && *content == Content::Absent)
            && let Some(to) = self.moved_by_trunk(workspace, tip)?
            && !workspace.ignores(self.path)?
            && !workspace.ignores(&to)?
            && withheld::files::of(&workspace.home, &workspace.repo, self.path)?.is_none()
            && !workspace.room.has_footprint(self.id, self.branch, &to)?
        {
            let moved = Issued { path: &to, digest: None, ..*self };
            match *self.id == workspace.id {
                true => moved.follow(workspace)?,
                false => moved.follow_branch(workspace)?,
            }
        }
        workspace.room.write(|| {
            if !is_still_so()? {
                return Ok(());
            }
            let record = Record {
                checkout_id: Some(self.id.clone()),
                branch: Some(self.branch.to_owned()).filter(|branch| !branch.is_empty()),
                ..workspace.recorder.authorless_record(())?
            };
            let mut file = FileState::at(self.path);
            if let Some(tip) = tip {
                symbols::attach(workspace, &mut file, None, tip, content).unwrap_or_else(faults::fault);
            }
            let file = issue(workspace, self.top, &record, file, footprint, None)?;
            withheld::append(workspace, record.with(Kind::Footprint(Box::new(file))), content, content)
                .map(drop)
        })
    }
}
