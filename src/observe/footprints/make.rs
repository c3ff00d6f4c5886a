//! Working out one file's footprint.

use analysis::content::Content;
use analysis::footprint::{Base, Footprint, Shape};
use analysis::merge::Mode;
use anyhow::Result;
use githook::ObjectId;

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
    let commits = unmerged.iter().map(|revision| revision.commit.to_string()).collect();
    let is_plain = modes.iter().flatten().chain([&mode]).all(|mode| *mode == Mode::Plain);
    Ok(Footprint { bases, commits, moved_to, mode: (!is_plain).then_some(mode) })
}

pub(super) fn digest(footprint: &Footprint) -> Result<Option<u64>> {
    Ok((!footprint.bases.is_empty()).then_some(xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(footprint)?)))
}
