//! Conflicts between different paths: a file where the other side has a folder, and a new file in a folder that the
//! other side has moved.
//!
//! A search of each source gives the paths that may be in the way. Who holds those is then asked as for any file.

use std::collections::BTreeSet;

use analysis::collision::{Act, Holder, Verdict};
use analysis::content::Version;
use analysis::fingerprint::Fingerprint;
use analysis::merge::moved_folder;
use analysis::path::folder as folder_of;
use analysis::record::{FileState, Record};
use anyhow::Result;
use githook::{ObjectId, object_id};

use super::ours::{OurSide, Sought};
use super::search::{MAX_LISTED, NameSearch, committed_under, folders_above, on_disk_under};
use super::theirs::{Found, TheirTree};
use super::{Pending, branches, checkouts, moves, received};
use crate::store::room::quiet_path;
use crate::workspace::Workspace;

/// Old and new paths.
type Moves = Vec<(String, String)>;

/// The most files below one of ours whose holders are asked for.
const MAX_ASKED: usize = 64;
/// The most files of a folder by which its move is looked for.
const MAX_WITNESSES: usize = 6;

pub fn gather(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    // Only a file that is new on our side can be in anyone's way.
    if ours.repo.blob_id(our_fork(ours.workspace)?, ours.path)?.is_some()
        || (*ours.next() == Version::Absent && !matches!(ours.query.pending, Pending::Unknown))
    {
        return Ok(());
    }
    let search = NameSearch::take(ours.workspace)?;
    for holder in in_the_way(ours, &search)?.into_iter().chain(moving_our_folder(ours, &search)?) {
        match found.holders.iter_mut().find(|known| known.key == holder.key) {
            Some(known) if holder.verdict > known.verdict => *known = holder,
            Some(_) => (),
            None => found.holders.push(holder),
        }
    }
    Ok(())
}

/// Those who have a file where we have a folder, or files below our file.
fn in_the_way(ours: &OurSide<'_>, search: &NameSearch<'_>) -> Result<Vec<Holder>> {
    let mut paths: Vec<String> = search.files_under(ours.path)?.into_iter().take(MAX_ASKED).collect();
    let disputed: BTreeSet<String> = ours.disputed_paths()?.into_iter().map(|(path, _)| path).collect();
    for above in folders_above(ours.path) {
        paths.extend((disputed.contains(above) || search.may_have_file(above)?).then(|| above.to_owned()));
    }
    let mut holders = Vec::new();
    for path in paths {
        // Their edits follow a file that we have moved out of the way.
        if ours.workspace.ignores(&path)? || our_moves(ours.workspace)?.iter().any(|(from, _)| *from == path)
        {
            continue;
        }
        for holder in holders_of(ours, &path, Sought::File)?.0 {
            let verdict = match holder.act {
                // A merge of ours dropped the file for the folder, and theirs kept it under another name.
                Act::Moved(_) if disputed.contains(&path) && holder.verdict == Verdict::Conflict => {
                    Verdict::Conflict
                }
                Act::Deleted | Act::Moved(_) => continue,
                Act::Changed if holder.verdict == Verdict::Unknown => Verdict::Unknown,
                _ => Verdict::Conflict,
            };
            holders.push(without_lines(holder, verdict));
        }
    }
    Ok(holders)
}

/// Those who have moved the folder that our new file is in. Git stops to ask whether the file should follow.
fn moving_our_folder(ours: &OurSide<'_>, search: &NameSearch<'_>) -> Result<Vec<Holder>> {
    let folder = folder_of(ours.path);
    if folder.is_empty() || !ours.repo.merge_stops_at_moved_folders() {
        return Ok(Vec::new());
    }
    // Whoever moved the folder has moved or deleted each file that they knew in it. They may have left trunk before
    // it gained some, so several that we still have are asked about.
    let known = committed_under(ours.repo, our_fork(ours.workspace)?, folder, MAX_ASKED)?.into_iter();
    let is_there = |path: &String| ours.repo.checkout.top.join(path).symlink_metadata().is_ok();
    let (mut files, gone): (Vec<String>, Vec<String>) = known.partition(is_there);
    if files.is_empty() {
        files = gone;
    }
    let mut movers = Vec::new();
    for witness in files.iter().step_by(files.len().div_ceil(MAX_WITNESSES).max(1)) {
        if search.may_lack_folder(folder, witness)? {
            movers.extend(movers_of(ours, folder, witness)?);
        }
    }
    Ok(movers)
}

/// Those who have moved `folder`, found by the file `witness` in it.
fn movers_of(ours: &OurSide<'_>, folder: &str, witness: &str) -> Result<Vec<Holder>> {
    let (holders, versions) = holders_of(ours, witness, Sought::Move)?;
    let mut movers = Vec::new();
    for holder in holders.into_iter().filter(|holder| matches!(holder.act, Act::Deleted | Act::Moved(_))) {
        let version = versions.iter().find(|version| version.key == holder.key);
        // A file from a commit that we share is not new to them, and their move took it along.
        if let Some(version) = version.filter(|version| version.base.is_some()) {
            let tip = version.tip.filter(|tip| ours.repo.has(*tip));
            let bases = tip
                .map_or(Ok(Vec::from_iter(version.base)), |tip| ours.history.common_bases(ours.repo, tip))?;
            if ours.base_of(&bases, ours.path)?.1.is_some() {
                if let (Some(tip), None) = (tip, &version.top) {
                    movers.extend(branches::holder_at(ours, tip)?);
                }
                continue;
            }
        }
        let (moves, verdict) = match version {
            Some(version) => (moves_emptying(ours, folder, version, &holder)?, Verdict::Conflict),
            None => reported_moves_emptying(ours, folder, &holder.key)?,
        };
        if let Some(to) = moves.iter().find_map(|(from, to)| moved_folder(folder, from, to)) {
            let holder = Holder { file_path: folder.to_owned(), act: Act::Moved(to), ..holder };
            movers.push(without_lines(holder, verdict));
        }
    }
    Ok(movers)
}

/// The moves of a tree on this machine, if they leave nothing in `folder`.
fn moves_emptying(ours: &OurSide<'_>, folder: &str, tree: &TheirTree, holder: &Holder) -> Result<Moves> {
    let OurSide { workspace, repo, history, .. } = *ours;
    let is_empty = match &tree.top {
        Some(top) => on_disk_under(top, folder).iter().all(|path| workspace.ignores(path).unwrap_or(false)),
        None => repo.folder_id(tree.tip, folder)?.is_none(),
    };
    let mut moves = Vec::new();
    if let (true, Act::Moved(to)) = (is_empty, &holder.act) {
        moves.push((holder.file_path.clone(), to.clone()));
    }
    if is_empty && let Some((base, tip)) = tree.base.zip(tree.tip).filter(|(_, tip)| repo.has(*tip)) {
        moves.extend(history.renames(repo, base, tip)?);
    }
    Ok(moves)
}

/// The same for the work called `key` on another machine, with the verdict on a new file there.
fn reported_moves_emptying(ours: &OurSide<'_>, folder: &str, key: &str) -> Result<(Moves, Verdict)> {
    let mut records = ours.room.received_under(folder)?;
    records.retain(|record| received::key(ours, record) == key);
    let (repo, fork) = (ours.repo, records.iter().find_map(reported_fork));
    let files = committed_under(repo, fork.filter(|fork| repo.has(*fork)), folder, MAX_LISTED)?;
    let reported: BTreeSet<&str> = records.iter().filter_map(|record| record.path()).collect();
    let unreported: Vec<&String> = files.iter().filter(|path| !reported.contains(path.as_str())).collect();
    // What trunk added to the folder may have followed the move in a merge, which is not reported.
    let base = fork.filter(|_| !unreported.is_empty());
    let base = base.map_or(Ok(None), |fork| ours.history.common_base(repo, fork))?;
    let came_later = |path: &&String| base.is_some() && matches!(repo.blob_id(base, path), Ok(None));
    let states = || records.iter().filter_map(|record| record.file());
    if !states().all(FileState::has_left) || !unreported.iter().all(came_later) {
        return Ok((Vec::new(), Verdict::Clean));
    }
    let moves = states().filter_map(|file| Some((file.path.clone(), file.moved_to()?.clone()))).collect();
    Ok((moves, if unreported.is_empty() { Verdict::Conflict } else { Verdict::Unknown }))
}

/// Where the work in a record from another machine left trunk.
fn reported_fork(record: &Record) -> Option<ObjectId> {
    object_id(&record.file()?.footprint.as_ref()?.bases.last()?.commit)
}

/// The new files of others that lie in a folder which this checkout has moved.
pub fn stranded(workspace: &Workspace) -> Result<Vec<String>> {
    let mut left = workspace.room.missing_paths(&workspace.id)?;
    left.extend(our_moves(workspace)?.into_iter().map(|(from, _)| from));
    let is_gone = |folder: &&str| !workspace.checkout().top.join(folder).is_dir();
    let gone: BTreeSet<&str> = left.iter().filter_map(|path| folders_above(path).find(is_gone)).collect();
    if gone.is_empty() {
        return Ok(Vec::new());
    }
    let (search, fork, mut paths) = (NameSearch::take(workspace)?, our_fork(workspace)?, Vec::new());
    for folder in gone {
        for path in search.files_under(folder)? {
            if (workspace.repo.blob_id(fork, &path)?.is_none() || is_still_new(workspace, &path)?)
                && is_in_a_folder_we_moved(workspace, &path)?
            {
                paths.push(path);
            }
        }
    }
    Ok(paths)
}

/// Whether a file that came to us by a squash is still a new one on the branch that it came from.
fn is_still_new(workspace: &Workspace, path: &str) -> Result<bool> {
    let Workspace { repo, room, history, settings, .. } = workspace;
    let mut tips: Vec<ObjectId> = Vec::new();
    for listed in [path.to_owned(), quiet_path(path)] {
        let branches = room.branches_in(&workspace.repo_id(), &listed, settings.horizon())?;
        tips.extend(branches.into_iter().map(|surveyed| surveyed.branch.tip));
    }
    tips.extend(room.received_for(path)?.iter().filter_map(reported_fork));
    for tip in tips.into_iter().filter(|tip| repo.can_look_up(*tip, path)) {
        // A base after our fork, as with our own branch, lacks the file because we moved it.
        if let Some((base, fork)) = history.common_base(repo, tip)?.zip(our_fork(workspace)?)
            && history.is_in(base, fork)?
            && repo.blob_id(Some(base), path)?.is_none()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn is_in_a_folder_we_moved(workspace: &Workspace, path: &str) -> Result<bool> {
    let (folder, checkout, repo) = (folder_of(path), workspace.checkout(), &workspace.repo);
    if checkout.top.join(folder).is_dir()
        || repo.folder_id(our_fork(workspace)?, folder)?.is_none()
        || !repo.merge_stops_at_moved_folders()
    {
        return Ok(false);
    }
    let moves = match committed_under(repo, workspace.head.commit, folder, 1)?.pop() {
        None => our_moves(workspace)?,
        Some(from) => {
            let print = Fingerprint::of(&repo.content(workspace.head.commit, &from)?);
            let to = moves::uncommitted(workspace, repo, checkout, &from, &print)?;
            Vec::from_iter(Some(from).zip(to))
        }
    };
    Ok(moves.iter().any(|(from, to)| moved_folder(folder, from, to).is_some()))
}

/// Where we left trunk, or else HEAD.
fn our_fork(workspace: &Workspace) -> Result<Option<ObjectId>> {
    Ok(workspace.lines.own_fork()?.or(workspace.head.commit))
}

/// What our commits have moved since they left trunk.
fn our_moves(workspace: &Workspace) -> Result<Moves> {
    let span = our_fork(workspace)?.zip(workspace.head.commit);
    span.map_or(Ok(Vec::new()), |(fork, head)| workspace.history.renames(&workspace.repo, fork, head))
}

/// The holders of another path in other trees, and the versions that those on this machine were found in.
fn holders_of(ours: &OurSide<'_>, path: &str, sought: Sought) -> Result<(Vec<Holder>, Vec<TheirTree>)> {
    ours.at(path, |ours| {
        ours.seeks.set(Some(sought));
        let mut found = Found::default();
        checkouts::gather(ours, &mut found)?;
        branches::gather(ours, None, &mut found)?;
        received::gather(ours, &mut found)?;
        Ok((found.holders, ours.met.take()))
    })
}

/// The lines of a holder of another path are not those of the asker's file.
pub fn without_lines(holder: Holder, verdict: Verdict) -> Holder {
    let (lines, conflicts, clash) = Default::default();
    Holder { verdict, lines, conflicts, clash, declaration: None, excerpt: None, ..holder }
}
