//! Making footprints, and keeping them true as HEAD, the upstream and trunk move.

use analysis::content::Content;
use analysis::footprint::{Base, Footprint, Shape};
use analysis::record::{Kind, Record, WORKTREE_TOOL};
use anyhow::Result;
use githook::{Branch, ObjectId, object_id};

use super::file::Look;
use crate::room::Origin;
use crate::site::Site;

const MOST_COMMITS: usize = 16;
/// The most files of one commit that get a footprint without being listed.
const MOST_FOLLOWED: usize = 1000;

/// `content` against `tip`, against its merge base with the upstream of `branch`, and against trunk.
fn footprint(site: &Site, branch: &str, tip: ObjectId, path: &str, content: &Content) -> Result<Footprint> {
    let upstream = site.repo.upstream(branch)?;
    let upstream_base =
        upstream.map_or(Ok(None), |upstream| site.merge_base(upstream.tip, &site.repo, tip))?;
    let fork = site.fork(&site.repo, tip)?;
    // An upstream from before the fork, as after a rebase, has nothing to add.
    let is_useful = |base: &ObjectId| fork.is_none_or(|fork| site.is_in(fork, *base).unwrap_or(false));
    let mut commits: Vec<ObjectId> =
        [Some(tip), upstream_base.filter(is_useful), fork].into_iter().flatten().collect();
    commits.dedup();

    let mut contents: Vec<Content> =
        commits.iter().map(|id| site.repo.content(Some(*id), path)).collect::<Result<_, _>>()?;
    if contents.iter().all(|base| base == content) {
        return Ok(Footprint::default());
    }
    let had_it = commits.iter().zip(&contents).rfind(|(_, base)| **base != Content::Absent);
    let moved_to = match had_it.filter(|_| *content == Content::Absent && contents[0] == Content::Absent) {
        Some((base, _)) => site.new_name(&site.repo, *base, tip, path)?,
        None => None,
    };
    let mut now = content.version();
    if let Some(to) = &moved_to {
        for (commit, base) in commits.iter().zip(&mut contents).filter(|(_, base)| **base == Content::Absent)
        {
            *base = site.repo.content(Some(*commit), to)?;
        }
        let is_checked_out = site.head.commit == Some(tip);
        now = if is_checked_out { Look::take(site, to)?.content.version() } else { contents[0].version() };
    }
    let mut bases = Vec::new();
    for (commit, base) in commits.iter().zip(&contents) {
        let shape = Shape::of(&base.version(), &now, site.repo.tree_of(*commit)?.as_bytes());
        bases.push(Base { commit: commit.to_string(), shape });
    }
    let mut unmerged = site.revisions(&site.repo, commits.last().copied(), tip, path)?;
    // Whoever shares any of them shares the oldest.
    unmerged.drain(..unmerged.len().saturating_sub(MOST_COMMITS));
    let commits = unmerged.iter().map(|revision| revision.commit.to_string()).collect();
    Ok(Footprint { bases, commits, moved_to })
}

fn digest(footprint: &Footprint) -> Result<Option<u64>> {
    Ok((!footprint.bases.is_empty()).then_some(xxhash_rust::xxh3::xxh3_64(&serde_json::to_vec(footprint)?)))
}

/// Numbers the record and notes its footprint as the newest. The caller is the room's writer.
fn issue(site: &Site, record: &mut Record, footprint: Footprint) -> Result<()> {
    let (branch, path) =
        (record.git_branch.as_deref().unwrap_or_default(), record.file_path.as_deref().unwrap_or_default());
    let worked = (record.event_type == Kind::Edit).then_some(record.ts);
    site.room.set_footprint(&site.id, branch, path, digest(&footprint)?, worked)?;
    // Starting from the clock keeps the order when a room is begun afresh.
    let known = site.room.update_checkout(&site.id, &site.checkout().top, |known| {
        known.counter = (known.counter + 1).max(known.since.unwrap_or(0))
    })?;
    (record.counter, record.footprint) = (Some(known.counter), Some(footprint));
    Ok(())
}

/// Gives an edit its footprint: `content` is the file after it, and `tip` is HEAD at the time.
pub fn attach(site: &Site, record: &mut Record, tip: Option<ObjectId>, content: &Content) -> Result<()> {
    let (Some(tip), Some(path)) = (tip, &record.file_path) else { return Ok(()) };
    let footprint = footprint(site, record.git_branch.as_deref().unwrap_or_default(), tip, path, content)?;
    super::symbols::attach(site, record, tip, content).unwrap_or_else(crate::faults::fault);
    issue(site, record, footprint)
}

/// Has the next refresh give footprints to files that got no record of their own.
pub fn follow<'a>(site: &Site, branch: Option<&str>, paths: impl Iterator<Item = &'a str>) -> Result<()> {
    paths.take(MOST_FOLLOWED).try_for_each(|path| {
        site.room.set_footprint(&site.id, branch.unwrap_or_default(), path, Some(0), None)
    })
}

fn moved_key(site: &Site, path: &str) -> String {
    format!("moved from {} {path}", site.id)
}

/// Notes where this checkout has the files that other machines still change under a name from before a move.
pub fn note_moves(site: &Site) -> Result<()> {
    let Some(head) = site.head.commit else { return Ok(()) };
    for path in site.room.received_paths()? {
        if site.repo.blob_id(Some(head), &path)?.is_some() {
            continue;
        }
        let footprints = site.room.received_for(&path)?.into_iter().filter_map(|record| record.footprint);
        let forks = footprints.filter_map(|footprint| object_id(&footprint.bases.last()?.commit));
        for fork in forks.filter(|fork| site.repo.commit(*fork).is_ok()) {
            if site.repo.blob_id(Some(fork), &path)?.is_some()
                && let Some(to) = site.new_name(&site.repo, fork, head, &path)?
            {
                site.room.remember(&moved_key(site, &to), &path)?;
            }
        }
    }
    Ok(())
}

/// The name under which other machines change the file at `path`, as [`note_moves`] last found.
pub fn name_elsewhere(site: &Site, path: &str) -> Result<Option<String>> {
    site.room.recall(&moved_key(site, path))
}

/// Replaces each footprint that no longer fits, without making it look like new work.
pub fn refresh(site: &Site) -> Result<()> {
    let head = site.repo.head_of(site.checkout())?;
    let current = head.label().and_then(|name| analysis::text::branch_name(&name)).unwrap_or_default();
    if site.settings.disabled || site.checkout().is_rebasing() {
        return Ok(());
    }
    let mut live = site.room.footprints(&site.id)?;
    // Uncommitted work follows a switch of branch.
    for (path, ..) in site.room.dirty_snapshots(&site.id)? {
        let of_path = || live.iter().filter(|(_, known, _)| *known == path);
        if of_path().next().is_some() && !of_path().any(|(branch, ..)| *branch == current) {
            live.push((current.clone(), path, 0));
        }
    }
    for (branch, path, old) in live {
        let look = || Look::take(site, &path).map(|look| look.content);
        let (tip, content) = match site.repo.tip(&Branch::local_ref(&branch))? {
            _ if branch == current => (head.commit, look()?),
            tip => (tip, site.repo.content(tip, &path)?),
        };
        let footprint =
            tip.map_or(Ok(Footprint::default()), |tip| footprint(site, &branch, tip, &path, &content))?;
        if digest(&footprint)? == Some(old) {
            continue;
        }
        site.room.write(|| {
            // An edit that was reported meanwhile has brought a newer footprint.
            if branch == current && look()? != content {
                return Ok(());
            }
            let mut record = Record {
                tool: Some(WORKTREE_TOOL.to_owned()),
                git_branch: Some(branch.clone()).filter(|branch| !branch.is_empty()),
                file_path: Some(path.clone()),
                ..site.record(Kind::Footprint, &site.developer(), &site.authorless_session())?
            };
            if let Some(tip) = tip {
                super::symbols::attach(site, &mut record, tip, &content).unwrap_or_else(crate::faults::fault);
            }
            issue(site, &mut record, footprint)?;
            site.room.append(&record, Origin::Here).map(drop)
        })?;
    }
    Ok(())
}
