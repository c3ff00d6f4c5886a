//! Which of an actor's files may have come into conflict since it wrote them.
//!
//! Every hook asks, so the usual answer costs a few small queries. A file becomes due when a command of the actor's
//! writes it, which `observe` notes, and for the reasons here.

use std::collections::BTreeMap;
use std::fs;

use analysis::collision::{Act, Holder};
use analysis::record::CheckoutId;
use analysis::symbols::words::{Cue, name_cue, spelled};
use analysis::symbols::{Language, SIZE_LIMIT};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::observe::symbols::word_of;
use crate::store::room::{Actor, Foreign, Reason};
use crate::workspace::Workspace;

/// An actor's newest files that are followed.
const MAX_FILES: u32 = 1000;
/// Of those, the newest that are searched for a name that a teammate has changed.
const MAX_SEARCHED: usize = 40;
/// Those that are looked at again at each prompt, for changes that nothing reports, such as by hand in another checkout.
const AT_A_PROMPT: usize = 8;

/// How far an actor has been kept up to date.
#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    /// The place in the log.
    seq: i64,
    /// Stands for the survey of branches.
    survey: u64,
    /// For each of its files, stands for the branches that have changed it.
    branches: BTreeMap<String, u64>,
    /// For each checkout and file of others', stands for the names that its work breaks or has begun to use.
    names: BTreeMap<String, u64>,
}

/// Notes which of the actor's files have become due since it was last asked.
pub fn catch_up(workspace: &Workspace, actor: &Actor, at_a_prompt: bool) -> Result<()> {
    let Workspace { room, id, .. } = workspace;
    let key = format!("followed {}", actor.key);
    let (known, seq) = (room.recall::<Seen>(&key)?, room.last_seq()?);
    let survey = room.survey(&workspace.repo_id())?.map_or(0, |survey| digest(survey.stamp));
    let mut seen = known.clone().unwrap_or(Seen { seq, ..Seen::default() });
    let foreign =
        if seq > seen.seq { room.foreign_since(seen.seq, &actor.session_id, id)? } else { Vec::new() };
    let have_moved = survey != seen.survey;
    // Its own records cost little to pass over again, and less than to note that they were.
    if known.is_some() && foreign.is_empty() && !have_moved && !at_a_prompt && seq - seen.seq < 64 {
        return Ok(());
    }
    (seen.seq, seen.survey) = (seq, survey);

    let mut changed: Vec<(&Foreign, String)> = foreign.iter().map(|it| (it, it.path.clone())).collect();
    for it in &foreign {
        changed.extend(room.recall(&move_key(id, &it.path))?.map(|ours| (it, ours)));
    }
    let (breaks, used) = new_names(&foreign, &mut seen.names);
    let mut due = Vec::new();
    for (at, (checkout, path)) in room.work_of(actor, id, MAX_FILES)?.into_iter().enumerate() {
        let is_others = |it: &Foreign| it.checkout.as_ref() != Some(&checkout) || checkout == *id;
        let has_new_branches = have_moved && {
            let branches = branches_in(workspace, &path)?;
            seen.branches.insert(path.clone(), branches).unwrap_or(0) != branches
        };
        if has_new_branches
            || (at_a_prompt && at < AT_A_PROMPT)
            || changed.iter().any(|(it, ours)| *ours == path && is_others(it))
            || used.contains(&&path)
            || (at < MAX_SEARCHED && spells(workspace, (&checkout, &path), &breaks))
        {
            due.push((checkout, path));
        }
    }
    for (it, path) in changed.into_iter().filter(|_| actor.agent_id.is_none()) {
        if it.checkout.as_ref() != Some(id) && room.has_left_work(&actor.developer, id, &path)? {
            due.push((id.clone(), path));
        }
    }
    seen.branches.retain(|_, branches| *branches != 0);
    if due.is_empty() && known.as_ref() == Some(&seen) {
        return Ok(());
    }
    room.write(|| {
        due.iter()
            .rev()
            .try_for_each(|(checkout, path)| room.set_due(actor.key, checkout, path, Reason::Others))?;
        room.remember(&key, &seen)
    })
}

/// Notes where these holders have moved our file at `path`, since their next changes to it are recorded there.
pub fn note_moves(Workspace { room, id, .. }: &Workspace, path: &str, holders: &[Holder]) -> Result<()> {
    for holder in holders {
        if let Act::Moved(to) = &holder.act
            && room.recall::<String>(&move_key(id, to))?.as_deref() != Some(path)
        {
            room.remember(&move_key(id, to), &path)?;
        }
    }
    Ok(())
}

fn move_key(checkout: &CheckoutId, to: &str) -> String {
    format!("moved by others {checkout} {to}")
}

fn digest(value: impl std::fmt::Debug) -> u64 {
    xxh3_64(format!("{value:?}").as_bytes())
}

/// Stands for what other branches and trunk have done to a file, and is zero if that is nothing.
fn branches_in(workspace: &Workspace, path: &str) -> Result<u64> {
    let Workspace { repo, room, lines, head, settings, .. } = workspace;
    let mut versions = Vec::new();
    for surveyed in room.branches_in(&workspace.repo_id(), path, settings.horizon())? {
        versions.extend((Some(surveyed.branch.tip) != head.commit).then_some(Some(surveyed.branch.tip)));
    }
    let (trunk, fork) = (lines.trunk_tip()?, lines.own_fork()?);
    if trunk != fork {
        let on_trunk = repo.blob_id(trunk, path)?;
        versions.extend((on_trunk != repo.blob_id(fork, path)?).then_some(on_trunk));
    }
    Ok(if versions.is_empty() { 0 } else { digest(versions) })
}

/// The names that others' work has begun to break, sorted, and the files that it has begun to use.
fn new_names<'a>(foreign: &'a [Foreign], known: &mut BTreeMap<String, u64>) -> (Vec<Cue>, Vec<&'a String>) {
    let (mut breaks, mut used) = (Vec::new(), Vec::new());
    for Foreign { checkout, path, exports } in foreign {
        let Some(work) = exports else { continue };
        let changes: Vec<_> = work.changes.iter().filter(|change| change.may_break()).collect();
        let key = format!("{} {path}", checkout.as_deref().unwrap_or_default());
        if changes.is_empty() && work.uses.is_empty() {
            known.remove(&key);
        } else if known.insert(key, digest((&changes, &work.uses))) != Some(digest((&changes, &work.uses))) {
            breaks.extend(changes.iter().map(|change| name_cue(word_of(path, change))));
            used.extend(work.uses.iter().map(|export| &export.path));
        }
    }
    breaks.sort();
    (breaks, used)
}

fn spells(workspace: &Workspace, (checkout, path): (&CheckoutId, &str), names: &[Cue]) -> bool {
    if names.is_empty() || Language::of(path).is_none() {
        return false;
    }
    let file = workspace.checkout().top.join(path);
    let is_source = fs::symlink_metadata(&file).is_ok_and(|it| it.is_file() && it.len() <= SIZE_LIMIT as u64);
    *checkout != workspace.id
        || (is_source && fs::read(file).is_ok_and(|text| !spelled(&text, names).is_empty()))
}
