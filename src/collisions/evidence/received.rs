//! Holders on other machines, of whose files the room has only footprints.

use std::collections::HashMap;

use analysis::collision::reported::{Reported, by_tree};
use analysis::collision::{Act, Holder, Place, Source, Verdict, duplicates};
use analysis::content::{Content, Version};
use analysis::footprint::{Base, Footprint, Shape};
use analysis::path::is_plain;
use analysis::record::{Edit, FileState, Record};
use anyhow::Result;
use githook::{ObjectId, Repo, object_id};

use super::ours::OurSide;
use super::theirs::Found;
use super::unfetched;
use crate::base::faults;
use crate::observe::endings;
use crate::observe::footprints::{self, Bridge};

pub fn gather(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    let (room, path) = (ours.room, &ours.file.path);
    let mut records = room.received_for(path)?;
    // They may know the file by the name that it had at our fork, or by one from before a move on trunk.
    let moved_by_trunk = footprints::name_elsewhere(ours.workspace, path)?;
    let mut names: Vec<String> = ours.former_name()?.cloned().into_iter().chain(moved_by_trunk).collect();
    names.dedup();
    let mut copiers = Vec::new();
    for former in &names {
        let before_our_move = room.received_for(former)?;
        // Where they made the same move, the old path's footprint has their lines and the new one's has none.
        let moved_alike = |old: &&Record| old.file().and_then(FileState::moved_to) == Some(path);
        records.retain(|new| {
            !before_our_move.iter().filter(moved_alike).any(|old| old.checkout_id == new.checkout_id)
        });
        let old = by_tree(&before_our_move);
        for new in by_tree(&records) {
            let is_gone = old.iter().any(|old| old.is_same_tree(&new) && old.file.has_left());
            if !is_gone && is_another_new_file(ours, &new, former)? {
                copiers.push(key(ours, new.newest));
            }
        }
        gather_from(ours, &before_our_move, found)?;
    }
    gather_from(ours, &records, found)?;
    for later in ours.names_on_trunk()? {
        gather_from(ours, &room.received_for(later)?, found)?;
    }
    if let Some(later) = footprints::unfetched_name(ours.workspace, path)?
        && !names.contains(&later)
        && !ours.names_on_trunk()?.contains(&later)
    {
        gather_from(ours, &room.received_for(&later)?, found)?;
    }
    unfetched::gather(ours, found)?;
    // Git compares their file at the new path with the merge of ours and their old one, which takes the text.
    let is_copier = |holder: &&mut Holder| holder.place == Place::Elsewhere && copiers.contains(&holder.key);
    for holder in found.holders.iter_mut().filter(is_copier) {
        holder.doubt();
    }
    if ours.shares_deletion_with_trunk()? {
        gather_savers(ours, found)?;
    }
    ours.former_name()?.map_or(Ok(()), |former| gather_second_copies(ours, former, found))
}

/// Those who took trunk's deletion of the file that we deleted too, and keep it at a path that they moved it to.
/// Their footprints show a new file there, which git pairs with the old one if it is similar enough.
fn gather_savers(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    let OurSide { repo, room, path, .. } = *ours;
    for (checkout, to) in room.received_moves(path)?.iter().filter(|(_, to)| is_plain(to)) {
        ours.query.in_time()?;
        let records = room.received_for(to)?;
        for work in by_tree(&records).iter().filter(|it| it.newest.checkout_id == *checkout) {
            let Some(base) = work.bases().last() else { continue };
            let Some(fork) = fetched(repo, &base.commit, path) else { continue };
            if work.file.has_left() || repo.blob_id(Some(fork), path)?.is_some() {
                continue;
            }
            let shared = ours.meet(repo, Some(fork), false)?.base.as_ref().map(Content::version);
            let Some(original @ (Version::Lines(_) | Version::Opaque(_))) = shared else { continue };
            let theirs = base.shape.rebuild(&Version::Absent, repo.tree_of(fork)?.as_bytes(), &[&original]);
            let verdict =
                if theirs.as_ref() == Some(&original) { Verdict::Conflict } else { Verdict::Unknown };
            if let Some(Standing::Lacked(holder)) = ours.at(to, |ours| examine(ours, work))?
                && !found.holders.iter().any(|known| known.key == holder.key && known.place != Place::Branch)
            {
                let holder = Holder { file_path: path.to_owned(), act: Act::Moved(to.clone()), ..holder };
                duplicates::add_received(&mut found.holders, super::folders::without_lines(holder, verdict));
            }
        }
    }
    Ok(())
}

/// Those who took our move of the file `former` from trunk, and have a new file that git may pair it with instead.
/// Their footprints start from after the move, so none of them is of the old path.
fn gather_second_copies(ours: &OurSide<'_>, former: &str, found: &mut Found) -> Result<()> {
    let OurSide { workspace, repo, room, file, .. } = *ours;
    if !ours.shares_move_with_trunk()? {
        return Ok(());
    }
    for (hex, path) in room.received_forks()? {
        ours.query.in_time()?;
        let Some(fork) = fetched(repo, &hex, &file.path) else { continue };
        if !is_plain(&path) || repo.blob_id(Some(fork), &path)?.is_some() {
            continue;
        }
        let bases = ours.meet(repo, Some(fork), false)?;
        let Some(base) = bases.base.filter(|_| bases.path == file.path && bases.base_path == former) else {
            continue;
        };
        let (original, tree) = (base.version(), repo.tree_of(fork)?);
        let records = room.received_for(&path)?;
        for work in &by_tree(&records) {
            let against_fork = work.bases().last().filter(|it| it.commit == hex);
            let Some(shape) = against_fork.map(|base| &base.shape) else { continue };
            let has_changed_ours =
                by_tree(&room.received_for(&file.path)?).iter().any(|it| it.is_same_tree(work));
            let ours_is_exact = !has_changed_ours && repo.content(Some(fork), &file.path)? == base;
            let is_exact =
                shape.rebuild(&Version::Absent, tree.as_bytes(), &[&original]).as_ref() == Some(&original);
            let came_of_it = |edit: &Record<Edit>| {
                edit.checkout_id == work.newest.checkout_id
                    && edit.file.moved_to().or(edit.moved_to.as_ref()) == Some(&path)
            };
            // Git takes the first exact copy, and else the most similar one, which footprints do not tell.
            let verdict = match (is_exact, ours_is_exact) {
                (true, false) => Verdict::Conflict,
                (true, true) if path < file.path => Verdict::Conflict,
                (false, false) if workspace.edits_of(former)?.iter().any(came_of_it) => Verdict::Unknown,
                _ => continue,
            };
            if let Some(Standing::Lacked(holder)) = ours.at(&path, |ours| examine(ours, work))? {
                let holder = Holder { file_path: former.to_owned(), act: Act::Moved(path.clone()), ..holder };
                let holder = super::folders::without_lines(holder, verdict);
                match found.holders.iter_mut().find(|known| known.key == holder.key) {
                    // Their fetched branch has the text.
                    Some(known) if verdict == Verdict::Unknown && known.place != Place::Elsewhere => (),
                    Some(known) if verdict > known.verdict => *known = holder,
                    Some(_) => (),
                    None => found.holders.push(holder),
                }
            }
        }
    }
    Ok(())
}

/// The commit that a record names, if we have enough of it to look `path` up.
fn fetched(repo: &Repo, hex: &str, path: &str) -> Option<ObjectId> {
    object_id(hex).filter(|commit| repo.can_look_up(*commit, path))
}

/// Whether their work adds a file other than ours at our path, to a fork that has ours under its `former` name.
fn is_another_new_file(ours: &OurSide<'_>, work: &Reported<'_>, former: &str) -> Result<bool> {
    let OurSide { repo, path, .. } = *ours;
    let Some(base) = work.bases().last() else { return Ok(false) };
    let Some(fork) = fetched(repo, &base.commit, path) else { return Ok(false) };
    if !repo.can_look_up(fork, former)
        || work.file.has_left()
        || repo.blob_id(Some(fork), path)?.is_some()
        || repo.blob_id(Some(fork), former)?.is_none()
    {
        return Ok(false);
    }
    let theirs = base.shape.rebuild(&Version::Absent, repo.tree_of(fork)?.as_bytes(), &[ours.next()]);
    Ok(theirs.as_ref() != Some(ours.next()))
}

/// `records` are all of one path.
fn gather_from(ours: &OurSide<'_>, records: &[Record], found: &mut Found) -> Result<()> {
    for work in &by_tree(records) {
        ours.query.in_time()?;
        let holder = examine(ours, work).and_then(|standing| match standing {
            Some(Standing::Lacked(holder)) => Ok(Some(holder)),
            Some(Standing::Had(holder)) => Ok(goes_on(ours, work)?.then_some(holder)),
            None => Ok(None),
        });
        match holder {
            Ok(Some(holder)) => duplicates::add_received(&mut found.holders, holder),
            Ok(None) => (),
            Err(error) => faults::fault(error),
        }
    }
    Ok(())
}

enum Standing {
    Lacked(Holder),
    /// We have this work, and git will conflict on it if their branch is merged again.
    Had(Holder),
}

/// Whether the branch of some work has more, in any other file, that we lack.
fn goes_on(ours: &OurSide<'_>, known: &Reported<'_>) -> Result<bool> {
    let paths =
        ours.room.received_paths(known.newest.checkout_id.as_deref(), known.newest.branch.as_deref())?;
    for path in paths.iter().filter(|path| known.file.path != **path && is_plain(path)) {
        let records = ours.room.received_for(path)?;
        if let Some(work) = by_tree(&records).iter().find(|work| work.is_same_tree(known))
            && let Some(Standing::Lacked(_)) = ours.at(path, |ours| examine(ours, work))?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The name of a record's work among the holders.
pub fn key(ours: &OurSide<'_>, record: &Record) -> String {
    ours.key(record.branch.as_deref(), record.checkout_id.as_deref().unwrap_or(&record.session_id))
}

fn examine(ours: &OurSide<'_>, work: &Reported<'_>) -> Result<Option<Standing>> {
    let Reported { edit, newest, file: state, .. } = *work;
    let OurSide { workspace, file, .. } = *ours;
    let author = ours.query.author(edit)?;
    if ours.query.asker.owns(&author)
        || author.ts < workspace.settings.horizon()
        || workspace.lines.ignores(newest.branch.as_deref())
    {
        return Ok(None);
    }
    let (path, followed_to) = (&state.path, state.moved_to());
    let to = work.moved_to().filter(|to| **to != file.path);
    let act = to.cloned().map_or(Act::Changed, Act::Moved);
    let unknown = Holder {
        checkout: newest.checkout_id.clone(),
        branch: newest.branch.clone(),
        act,
        spots: vec![vec![0]],
        ..Holder::new(key(ours, newest), author, Source::Room, Place::Elsewhere, path)
    };

    let Some(footprint) = &state.footprint else {
        // Without a footprint, work cannot be seen to land, so it counts only while it is fresh or its commit is not ours.
        let is_fresh = edit.ts >= workspace.settings.window_start();
        return Ok(match edit.commit().and_then(object_id) {
            Some(commit) => (!ours.history.is_in_head(commit)?).then_some(Standing::Lacked(unknown)),
            None => is_fresh.then_some(Standing::Lacked(unknown)),
        });
    };
    if footprint.bases.is_empty()
        || footprints::is_fetched(workspace, footprint)?
        || (footprint.is_open() && endings::is_predecessor(workspace, newest)?)
    {
        return Ok(None);
    }
    let Some(Footing { commit, shape, bridge }) = usable_base(ours, footprint, path)? else {
        return Ok(Some(Standing::Lacked(unknown)));
    };
    if !workspace.lines.will_meet(ours.repo, Some(commit), newest.branch.as_deref())? {
        return Ok(None);
    }
    let mut bases = ours.meet(ours.repo, Some(commit), false)?;
    // They took a move from trunk that we lack, and the record is of the file's new path.
    let is_theirs = |new: String| new == *path || Some(&new) == followed_to;
    let took_move = match bridge.as_ref().filter(|bridge| bridge.path != *path) {
        Some(bridge) if bridge.path == bases.path || ours.names_on_trunk()?.contains(&bridge.path) => true,
        // Our file at that path is not the one that trunk has moved there.
        Some(_) => return Ok(Some(Standing::Lacked(unknown))),
        None => {
            ours.names_on_trunk()?.contains(path)
                && ours.new_name(&bases.all, ours.repo, commit, &bases.path)?.is_some_and(is_theirs)
        }
    };
    if !took_move && bases.path != *path && *path != file.path && followed_to != Some(&file.path) {
        // They have the move too, so what they keep at the old path is another file.
        return Ok(None);
    }
    let mut base = ours.repo.content(Some(commit), path)?;
    for (content, commit) in [(&mut base, Some(commit)), (&mut bases.start, bases.start_commit)] {
        if let (Content::Absent, Some(to)) = (&content, followed_to) {
            *content = ours.repo.content(commit, to)?;
        }
    }
    let mut key = ours.repo.tree_of(commit)?.as_bytes().to_vec();
    let is_apart =
        bases.base_commit != Some(commit) || bridge.as_ref().is_some_and(|bridge| bridge.steps > 0);
    if let Some(bridge) = bridge {
        (base, key) = (bridge.start.clone(), bridge.key.clone());
        unfetched::cross(ours, &mut bases, bridge, footprint);
    }
    let base = base.version();
    let rebuild = |donor: &Version| shape.rebuild(&base, &key, &[donor]);
    // Where they undo something from before their base, the text is in the base that we share.
    let shared = bases.base.as_ref().filter(|_| is_apart).map(Content::version);
    let mut donors: Vec<&Version> = [ours.next(), ours.now()].into_iter().chain(&shared).collect();
    donors.dedup();
    let Some(theirs) = shape.rebuild(&base, &key, &donors) else {
        return Ok(Some(Standing::Lacked(unknown)));
    };
    // A footprint from before modes were sent has none.
    let mode = footprint.mode.or(ours.repo.mode(Some(commit), path)?).unwrap_or_default();
    let is_a_new_move = ours.lacks_move(&bases, followed_to.map(String::as_str), false)?;
    let is_untouched = theirs == bases.start.version();
    let lacks_mode = theirs != Version::Absent && !ours.has_mode(&bases, mode)?;
    let keeps_mode = theirs == Version::Absent || bases.start_mode.is_none_or(|was| was == mode);
    let is_had = !is_a_new_move && (is_untouched || ours.has(&bases, false, rebuild)?);
    let is_their_move = ours.is_their_move(&bases, followed_to.map(String::as_str))?;
    let is_old_name = ours.is_old_name(to.map(String::as_str).filter(|to| is_plain(to)));
    if is_had && ((is_untouched && keeps_mode && !is_their_move) || is_old_name) {
        return Ok(None);
    }
    let mut holder = unknown;
    if took_move {
        holder.file_path = bases.path.clone();
        // We may have moved it to the same place ourselves.
        if to.is_none() && theirs != Version::Absent && *followed_to.unwrap_or(path) != file.path {
            holder.act = Act::Moved(path.clone());
        }
    }
    let mut holder = ours.holder(holder, &bases, (&theirs, Some(mode)), None)?;
    if let Some(shared) = bases.base.as_ref().filter(|_| took_move).map(Content::version)
        && holder.verdict == Verdict::Clean
        && *ours.next() != shared
        && is_rewritten(&shared, &theirs)
    {
        // Git may take the move for a deletion. It goes by bytes, which a footprint does not count.
        holder.verdict = Verdict::Unknown;
    }
    if to.is_some() && work.has_uncommitted_move() {
        holder.doubt();
    }
    let is_sought = ours.is_sought(is_their_move, theirs != Version::Absent && to.is_none());
    if footprint.landed.is_some() {
        ours.unfetched.borrow_mut().landed.extend(holder.conflicts.iter().filter(|_| !is_had).cloned());
    }
    Ok(match holder.verdict {
        _ if !is_had => Some(Standing::Lacked(holder)),
        _ if footprint.landed.is_some() => None,
        Verdict::Conflict if lacks_mode => Some(Standing::Lacked(holder)),
        Verdict::Conflict => Some(Standing::Had(holder)),
        _ => is_sought.then_some(Standing::Had(holder)),
    })
}

/// Whether two versions share less than two thirds of the longer one's lines. Git follows a move down to half.
fn is_rewritten(old: &Version, new: &Version) -> bool {
    let (Version::Lines(old), Version::Lines(new)) = (old, new) else { return false };
    let mut left: HashMap<u64, usize> = HashMap::new();
    old.iter().for_each(|line| *left.entry(*line).or_default() += 1);
    let mut take = |line: &u64| left.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1);
    new.iter().filter_map(&mut take).count() * 3 < old.len().max(new.len()) * 2
}

/// Where a footprint meets this clone's history.
struct Footing<'a> {
    commit: ObjectId,
    shape: &'a Shape,
    /// For a base that we lack, and that `commit` stands for.
    bridge: Option<Bridge>,
}

/// The newest base that we have or can reach, unless it hides commits of theirs that are in our history too: their hunks
/// would then seem to conflict with our copy of them.
fn usable_base<'a>(ours: &OurSide<'_>, footprint: &'a Footprint, path: &str) -> Result<Option<Footing<'a>>> {
    let had = |base: &'a Base| {
        Some(Footing { commit: fetched(ours.repo, &base.commit, path)?, shape: &base.shape, bridge: None })
    };
    let footing = match (footprint.bases.iter().take(3).find_map(had), footprint.bases.last()) {
        (None, Some(fork)) => unfetched::bridge(ours, footprint, path)?.map(|bridge| Footing {
            commit: bridge.commit,
            shape: &fork.shape,
            bridge: Some(bridge),
        }),
        (footing, _) => footing,
    };
    let Some(footing) = footing else { return Ok(None) };
    for commit in footprint.commits.iter().take(32).filter_map(|hex| object_id(hex)) {
        if ours.history.is_in_head(commit)? && !ours.history.is_in(commit, footing.commit)? {
            return Ok(None);
        }
    }
    Ok(Some(footing))
}
