//! Working out one file's footprint.

use analysis::content::Content;
use analysis::footprint::{Base, Footprint, Shape, Trail, remote_digest};
use analysis::merge::Mode;
use anyhow::Result;
use githook::remote::Remote;
use githook::{Branch, ObjectId, Repo};

use super::landing::landing_at;
use super::trail;
use crate::base::faults;
use crate::store::room::Hex;
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

const MAX_COMMITS: usize = 16;

/// `content` against `tip`, against its merge base with the upstream of `branch`, and against trunk. `tip` goes by the
/// name of `named`, which is itself or an earlier commit with the same file.
pub(super) fn footprint(
    workspace: &Workspace,
    branch: &str,
    [tip, named]: [ObjectId; 2],
    path: &str,
    content: &Content,
) -> Result<Footprint> {
    let Workspace { repo, history, lines, .. } = workspace;
    let upstream_base = history.upstream_base(branch, tip)?;
    let fork = lines.fork(repo, tip)?;
    // An upstream from before the fork, as after a rebase, has nothing to add.
    let is_useful = |base: &ObjectId| fork.is_none_or(|fork| history.is_in(fork, *base).unwrap_or(false));
    let mut commits: Vec<_> =
        [Some(named), upstream_base.filter(is_useful), fork].into_iter().flatten().collect();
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
    let at_fork = contents.last().cloned();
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
    let mut unmerged = history.revisions(repo, commits.last().copied(), named, path)?;
    // Whoever shares any of them shares the oldest.
    unmerged.drain(..unmerged.len().saturating_sub(MAX_COMMITS));
    let (mut trail, mut pushed) = (None, None);
    if let Some(fork) = fork {
        if at_fork.as_ref() == contents.last() {
            trail = trail_of(workspace, tip, fork, path).map_err(faults::fault).unwrap_or_default();
        }
        let there = commits.iter().zip(&contents).find(|(commit, _)| Some(**commit) == upstream_base);
        if upstream_base != Some(fork) && there.is_some_and(|(_, there)| there.version() == now) {
            pushed = remote_of(workspace, branch, fork)?;
        }
    }
    let commits = unmerged.iter().map(|revision| revision.commit.to_string()).collect();
    let is_plain = modes.iter().flatten().chain([&mode]).all(|mode| *mode == Mode::Plain);
    Ok(Footprint { bases, commits, moved_to, mode: (!is_plain).then_some(mode), trail, pushed, landed: None })
}

fn trail_of(workspace: &Workspace, tip: ObjectId, fork: ObjectId, path: &str) -> Result<Option<Trail>> {
    let Workspace { repo, lines, head, .. } = workspace;
    let line = match head.commit == Some(tip) {
        true => lines.trunk()?,
        false => lines.departure(repo, tip, None)?.lines.first().map(|line| &line.branch),
    };
    line.map_or(Ok(None), |line| trail::of(workspace, line, fork, path))
}

/// The digest of the remote that has `branch` under that name, unless a teammate has seen it deleted since.
fn remote_of(workspace: &Workspace, branch: &str, fork: ObjectId) -> Result<Option<String>> {
    let Workspace { repo, room, .. } = workspace;
    let tip = pushed_tip(repo, branch)?;
    if tip.is_none() || room.recall(&deleted_key(workspace, branch))? == tip.map(Hex) {
        return Ok(None);
    }
    digest_of_remote(repo, fork)
}

fn pushed_tip(repo: &Repo, branch: &str) -> Result<Option<ObjectId>> {
    Ok(repo.remote().map_or(Ok(None), |remote| repo.tip(&Branch::remote_ref(&remote, branch)))?)
}

fn deleted_key(workspace: &Workspace, branch: &str) -> String {
    format!("deleted {} {branch}", workspace.repo_id())
}

/// Notes that the remote no longer has `branch`, though this clone may not have pruned its copy.
pub fn note_deleted(workspace: &Workspace, branch: &str) -> Result<()> {
    let tip = pushed_tip(&workspace.repo, branch)?;
    tip.map_or(Ok(()), |tip| workspace.room.remember(&deleted_key(workspace, branch), &Hex(tip)))
}

/// What [`Footprint::pushed`] is for this clone's remote, and for work that left trunk at `fork`.
pub fn digest_of_remote(repo: &Repo, fork: ObjectId) -> Result<Option<String>> {
    let address = match repo.remote_identity() {
        Some(Remote::Hosted(name)) => name.into_bytes(),
        Some(Remote::Local(path)) => path.into_os_string().into_encoded_bytes(),
        None => return Ok(None),
    };
    Ok(Some(remote_digest(repo.tree_of(fork)?.as_bytes(), &address)))
}

/// The footprint of a `commit` that was pushed to trunk before it could be reported.
pub(super) fn of_landed_commit(workspace: &Workspace, commit: ObjectId, path: &str) -> Result<Footprint> {
    let Workspace { repo, history, lines, .. } = workspace;
    let parent = repo.commit(commit)?.parents.first().copied().filter(|id| repo.can_look_up(*id, path));
    let Some((parent, trunk)) = parent.zip(lines.trunk()?.filter(|trunk| trunk.is_remote())) else {
        return Ok(Footprint::default());
    };
    let [before, after] = [repo.content(Some(parent), path)?, repo.content(Some(commit), path)?];
    // A file that has gone may have been moved, which the record of its new path tells.
    if before == after || after == Content::Absent || !history.is_in(commit, trunk.tip)? {
        return Ok(Footprint::default());
    }
    let shape = Shape::of(&before.version(), &after.version(), repo.tree_of(parent)?.as_bytes());
    Ok(Footprint {
        bases: vec![Base { commit: parent.to_string(), shape }],
        mode: repo.mode(Some(commit), path)?.filter(|mode| *mode != Mode::Plain),
        trail: trail::of(workspace, trunk, parent, path)?,
        landed: Some(landing_at(workspace, commit)?),
        ..Footprint::default()
    })
}

/// `None` for a footprint that will never need to be replaced.
pub(super) fn digest(footprint: &Footprint) -> Result<Option<u64>> {
    Ok(footprint.is_open().then_some(xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(footprint)?)))
}
