//! Whether some work has reached trunk, and whether this clone has fetched that.

use analysis::collision::forecast::contains;
use analysis::diff;
use analysis::footprint::{Footprint, Landing};
use anyhow::Result;
use githook::{ObjectId, object_id};
use serde::{Deserialize, Serialize};

use crate::workspace::Workspace;

/// The most of trunk's versions that are searched.
const MAX_VERSIONS: usize = 100;

/// What trunk has made of some work.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Arrival {
    pub landing: Landing,
    /// Otherwise trunk has only changed all of the same places, as when a review touched the work up.
    pub is_exact: bool,
}

pub(super) fn landing_at(workspace: &Workspace, commit: ObjectId) -> Result<Landing> {
    Ok(Landing { commit: commit.to_string(), ts: workspace.repo.commit(commit)?.ts })
}

/// The first commit up to `tip` that has the work in a `footprint` of `path`.
pub fn arrival(
    workspace: &Workspace,
    path: &str,
    footprint: &Footprint,
    tip: ObjectId,
) -> Result<Option<Arrival>> {
    let Workspace { repo, room, history, .. } = workspace;
    let Some(base) = footprint.bases.last() else { return Ok(None) };
    let Some(fork) = object_id(&base.commit).filter(|fork| repo.can_look_up(*fork, path)) else {
        return Ok(None);
    };
    let now_at = footprint.moved_to.as_deref().unwrap_or(path);
    let blob = repo.blob_id(Some(tip), now_at)?;
    if blob == repo.blob_id(Some(fork), now_at)? {
        return Ok(None);
    }
    let found = |commit, is_exact| Ok(Some(Arrival { landing: landing_at(workspace, commit)?, is_exact }));
    if let Some(commit) = footprint.whole_commits().last().and_then(object_id)
        && history.is_in(commit, tip)?
    {
        return found(commit, true);
    }
    let about = xxhash_rust::xxh3::xxh3_128(format!("{base:?} {blob:?} {path} {now_at}").as_bytes());
    room.memo(&format!("arrival {about:x}"), || {
        let (start, key) = (repo.content(Some(fork), path)?.version(), repo.tree_of(fork)?);
        let mut reworked = None;
        for revision in history.revisions(repo, Some(fork), tip, now_at)?.iter().take(MAX_VERSIONS).rev() {
            let version = repo.blob(revision.blob)?.version();
            let theirs = base.shape.rebuild(&start, key.as_bytes(), &[&version]);
            if theirs.is_some_and(|theirs| contains(&version, &start, &theirs)) {
                return found(revision.commit, true);
            }
            let changed = diff::diff(start.lines(), version.lines());
            let is_changed = |lines| changed.iter().any(|hunk| diff::touches(&hunk.before, &lines));
            if reworked.is_none() && base.shape.hunks().iter().all(|hunk| is_changed(hunk.lines())) {
                reworked = Some(revision.commit);
            }
        }
        reworked.map_or(Ok(None), |commit| found(commit, false))
    })
}

/// Whether the work has landed, and this checkout or its trunk has that. Git then tells all there is to know.
pub fn is_fetched(workspace: &Workspace, footprint: &Footprint) -> Result<bool> {
    let Workspace { repo, room, history, lines, .. } = workspace;
    let Some(landing) = &footprint.landed else { return Ok(false) };
    // Once that is so it stays so, and is not worth a walk whenever trunk moves.
    let key = format!("fetched {} {}", workspace.repo_id(), landing.commit);
    if room.recall::<bool>(&key)?.is_some() {
        return Ok(true);
    }
    let trunk = lines.trunk_tip()?;
    match object_id(&landing.commit).filter(|commit| repo.can_look_up(*commit, "")) {
        Some(commit) => {
            for line in lines.all()? {
                if history.is_in(commit, line.branch.tip)? {
                    return room.remember(&key, &true).map(|()| true);
                }
            }
            history.is_in_head(commit)
        }
        // A shallow clone that was made afterwards never gets the commit.
        None if repo.checkout.is_shallow() => {
            trunk.map_or(Ok(false), |tip| Ok(repo.commit(tip)?.ts > landing.ts))
        }
        None => Ok(false),
    }
}
