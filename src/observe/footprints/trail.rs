//! Making a footprint's trail, and following a teammate's from a commit that this clone has.

use analysis::content::{Content, Version};
use analysis::footprint::{Footprint, Side, Step, Trail, WrappedKey};
use analysis::merge::Mode;
use analysis::same_change::readable;
use anyhow::Result;
use githook::{Branch, ObjectId, Repo, object_id};

use crate::workspace::Workspace;
use crate::workspace::history::short;

/// A committed file of random letters. It is the one secret that two shallow clones at different commits share.
pub const SALT_PATH: &str = ".claude/agentmash/salt";

/// The trail of the file that `line` has at `path` in `fork`. Its steps are kept by object id.
pub(super) fn of(workspace: &Workspace, line: &Branch, fork: ObjectId, path: &str) -> Result<Option<Trail>> {
    let Workspace { repo, room, history, .. } = workspace;
    // A version does not tell a link from a file.
    if repo.mode(Some(fork), path)? == Some(Mode::Link) {
        return Ok(None);
    }
    let (tree, anchor, hex) = (repo.tree_of(fork)?, history.anchor(fork)?, fork.to_string());
    let wrap = |commit, secret: ObjectId| WrappedKey::new(tree.as_bytes(), &hex, commit, secret.as_bytes());
    let mut keys = Vec::from_iter(repo.blob_id(Some(fork), SALT_PATH)?.map(|salt| wrap(None, salt)));
    if anchor != fork {
        keys.push(wrap(Some(anchor.to_string()), repo.tree_of(anchor)?));
    }
    if keys.is_empty() {
        return Ok(None);
    }
    let blob = repo.blob_id(Some(fork), path)?;
    let at_fork = repo.blob(blob)?.version();
    let steps = |side: Side, end: ObjectId| -> Result<Vec<Step>> {
        let last = repo.blob_id(Some(end), path)?;
        if last == blob {
            return Ok(Vec::new());
        }
        room.memo(&format!("steps {} {side:?} {:?} {path}", short(fork), last.map(short)), || {
            let versions = match side {
                Side::Earlier => versions_along(workspace, &history.spine(fork)?, path, side)?,
                Side::Later => versions_along(workspace, &since(workspace, fork, end)?, path, side)?,
            };
            let read = |(commit, other): (ObjectId, Option<String>)| {
                Ok((repo.content(Some(commit), other.as_deref().unwrap_or(path))?.version(), other))
            };
            let versions: Vec<_> = versions.into_iter().map(read).collect::<Result<_>>()?;
            Ok(Trail::steps(&at_fork, &versions, tree.as_bytes()))
        })
    };
    Ok(Some(Trail {
        line: line.short().to_owned(),
        ts: repo.commit(fork)?.ts,
        keys,
        id: Trail::id_of(&at_fork, tree.as_bytes()),
        earlier: steps(Side::Earlier, anchor)?,
        later: steps(Side::Later, line.tip)?,
    }))
}

/// `fork`, and the commits that its line has been at since, up to `tip`.
fn since(workspace: &Workspace, fork: ObjectId, tip: ObjectId) -> Result<Vec<ObjectId>> {
    let spine = workspace.history.spine(tip)?;
    let later = spine.iter().position(|commit| *commit == fork).unwrap_or(1);
    Ok([fork].into_iter().chain(spine[..later].iter().rev().copied()).collect())
}

/// A commit for each further version of the file that the first of `commits` has at `path`, with any other path that
/// it has there. Moves are followed only back in time.
fn versions_along(
    Workspace { repo, history, .. }: &Workspace,
    commits: &[ObjectId],
    path: &str,
    side: Side,
) -> Result<Vec<(ObjectId, Option<String>)>> {
    let (mut versions, mut at, mut name) = (Vec::new(), 0, path.to_owned());
    while versions.len() < Trail::MAX_STEPS
        && let Some(next) = history.next_version(commits, at, &name)?
    {
        if repo.blob_id(Some(commits[next]), &name)?.is_none() {
            if side == Side::Later {
                break;
            }
            name = history.old_name(commits[next], commits[next - 1], &name)?.unwrap_or(name);
        }
        versions.push((commits[next], (name != path).then(|| name.clone())));
        at = next;
    }
    Ok(versions)
}

/// The way from one of our commits to a teammate's fork, which we lack.
#[derive(Debug, Clone)]
pub struct Bridge {
    /// The commit of our trunk that stands for their fork.
    pub commit: ObjectId,
    /// The file's path there, which is not theirs if trunk has moved it since.
    pub path: String,
    /// The file at their fork. Lines that we have never seen are made up.
    pub start: Content,
    /// How often trunk changed the file between the two.
    pub steps: usize,
    /// Their fork comes before our commit, beyond the reach of a shallow clone.
    pub is_behind: bool,
    /// The key of the digests in their last base.
    pub key: Vec<u8>,
}

impl Bridge {
    /// For a `footprint` of `path`. `known` are versions that may hold lines which trunk has gained.
    pub fn to(
        workspace: &Workspace,
        footprint: &Footprint,
        path: &str,
        known: &[&Content],
    ) -> Result<Option<Self>> {
        let Workspace { repo, history, lines, .. } = workspace;
        let Some((trail, fork)) = footprint.trail.as_ref().zip(footprint.bases.last()) else {
            return Ok(None);
        };
        let namesakes = lines.trunk()?.into_iter().chain(lines.all()?.iter().map(|line| &line.branch));
        let mut tips = namesakes.filter(|line| line.short() == trail.line).map(|line| line.tip);
        let Some(tip) = tips.find(|tip| repo.can_look_up(*tip, path)) else { return Ok(None) };
        let keys = keys(repo, trail, &fork.commit, tip)?;
        if keys.is_empty() {
            return Ok(None);
        }
        let sides =
            if repo.checkout.is_shallow() { &[Side::Earlier, Side::Later][..] } else { &[Side::Earlier] };
        let donors: Vec<Version> = known.iter().map(|content| content.version()).collect();
        let from = |commit: ObjectId, former: Option<&str>| -> Result<Option<Self>> {
            let ours = repo.content(Some(commit), former.unwrap_or(path))?;
            let version = ours.version();
            let mut ways = keys.iter().flat_map(|key| sides.iter().map(move |side| (key, *side)));
            Ok(ways.find_map(|(key, side)| {
                let (start, steps) = trail.follow((&version, former), side, key, &Vec::from_iter(&donors))?;
                Some(Self {
                    commit,
                    path: former.unwrap_or(path).to_owned(),
                    start: if steps == 0 {
                        ours.clone()
                    } else {
                        readable(&start, &[known, &[&ours]].concat())
                    },
                    steps,
                    is_behind: steps > 0 && side == Side::Later,
                    key: key.clone(),
                })
            }))
        };
        for former in [None].into_iter().chain(trail.former_paths().into_iter().map(|it| Some(it.as_str()))) {
            if let Some(bridge) = from(tip, former)? {
                return Ok(Some(bridge));
            }
        }
        // Our trunk has changes of its own, as after a rewrite, so the two parted earlier.
        for (commit, former) in versions_along(workspace, &history.spine(tip)?, path, Side::Earlier)? {
            if let Some(bridge) = from(commit, former.as_deref())? {
                return Ok(Some(bridge));
            }
        }
        Ok(None)
    }

    /// Of two sides, the one whose fork is their merge base, unless that is a commit that we have.
    pub fn shared(sides: [Option<&Self>; 2]) -> Option<&Self> {
        let place =
            |bridge: &&Self| if bridge.is_behind { -(bridge.steps as isize) } else { bridge.steps as isize };
        let earlier = sides.into_iter().flatten().min_by_key(place)?;
        let are_alike = matches!(sides, [Some(one), Some(other)] if one.commit == other.commit);
        (earlier.is_behind || are_alike).then_some(earlier)
    }
}

/// What the secrets that we have make of a trail's keys.
fn keys(repo: &Repo, trail: &Trail, fork: &str, tip: ObjectId) -> Result<Vec<Vec<u8>>> {
    let mut keys = Vec::new();
    for wrapped in trail.keys.iter().take(4) {
        let secret = match &wrapped.commit {
            Some(hex) => object_id(hex).filter(|id| repo.has(*id)).map(|id| repo.tree_of(id)).transpose()?,
            None => repo.blob_id(Some(tip), SALT_PATH)?,
        };
        keys.extend(secret.and_then(|secret| wrapped.open(fork, secret.as_bytes())));
    }
    keys.dedup();
    Ok(keys)
}
