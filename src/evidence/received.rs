//! Holders on other machines, of whose files the room has only footprints.

use analysis::content::Version;
use analysis::footprint::{Footprint, Shape};
use analysis::forecast::Verdict;
use analysis::holder::{Act, Holder, Place, Source};
use analysis::record::{Kind, Record};
use analysis::time::MINUTE;
use anyhow::Result;
use githook::{ObjectId, object_id};

use super::rival::{Found, OurSide};
use crate::site::Site;
use crate::{clock, faults};

pub fn gather(ours: &OurSide<'_>, found: &mut Found) -> Result<()> {
    let records = ours.question.site.room.received_for(&ours.question.look.path)?;
    let same_checkout = |a: &Record, b: &Record| {
        a.checkout_id == b.checkout_id && (a.checkout_id.is_some() || a.session_id == b.session_id)
    };
    let order = |record: &Record| record.counter.unwrap_or(record.ts);
    for newest in &records {
        let same_work =
            |other: &&Record| same_checkout(other, newest) && other.git_branch == newest.git_branch;
        if records.iter().filter(same_work).any(|other| order(other) > order(newest)) {
            continue;
        }
        ours.question.in_time()?;
        // A refreshed footprint has no author of its own. Its edit may be on the branch that the work came from.
        let edits =
            records.iter().filter(|other| other.event_type == Kind::Edit && same_checkout(other, newest));
        let edit =
            edits.max_by_key(|edit| (edit.git_branch == newest.git_branch, order(edit))).unwrap_or(newest);
        match examine(ours, edit, newest) {
            Ok(Some(holder)) => join(&mut found.holders, holder),
            Ok(None) => (),
            Err(error) => faults::fault(error),
        }
    }
    Ok(())
}

/// Their fetched branch is the same work. The room knows who and why, and the branch may know the lines better.
fn join(holders: &mut Vec<Holder>, new: Holder) {
    match holders.iter_mut().find(|holder| holder.place == Place::Branch && holder.key == new.key) {
        Some(fetched) if new.verdict == Verdict::Unknown || fetched.verdict >= new.verdict => {
            (fetched.author, fetched.source) = (new.author, Source::Room)
        }
        Some(fetched) => *fetched = new,
        None => holders.push(new),
    }
}

fn examine(ours: &OurSide<'_>, edit: &Record, newest: &Record) -> Result<Option<Holder>> {
    let (site, look) = (ours.question.site, ours.question.look);
    let author = ours.question.author(edit)?;
    let in_head = |commit: ObjectId| site.head.commit.map_or(Ok(false), |head| site.is_in(commit, head));
    if ours.question.asker.owns(&author) || author.ts < site.horizon() {
        return Ok(None);
    }
    let key =
        ours.key(newest.git_branch.as_deref(), newest.checkout_id.as_deref().unwrap_or(&newest.session_id));
    let act = edit.moved_to.clone().map_or(Act::Changed, Act::Moved);
    let unknown = Holder {
        branch: newest.git_branch.clone(),
        act,
        spots: vec![vec![0]],
        ..Holder::new(key, author, Source::Room, Place::Elsewhere, &look.path)
    };

    let Some(footprint) = &newest.footprint else {
        // Without a footprint, work cannot be seen to land, so it counts only while it is fresh or its commit is not ours.
        let is_fresh = edit.ts >= clock::now() - i64::from(site.settings.window_min) * MINUTE;
        return Ok(match edit.commit.as_deref().and_then(object_id) {
            Some(commit) => (!in_head(commit)?).then_some(unknown),
            None => is_fresh.then_some(unknown),
        });
    };
    if footprint.bases.is_empty() {
        return Ok(None);
    }
    let Some((commit, shape)) = usable_base(site, footprint)? else { return Ok(Some(unknown)) };
    let meeting = ours.meet(&site.repo, Some(commit), false)?;
    let (base, tree) = (site.repo.content(Some(commit), &look.path)?.version(), site.repo.tree_of(commit)?);
    let rebuild = |donor: &Version| shape.rebuild(&base, tree.as_bytes(), donor);
    let Some(theirs) = rebuild(ours.next()) else { return Ok(Some(unknown)) };
    if theirs == meeting.start.version() || ours.has(&meeting, false, rebuild)? {
        return Ok(None);
    }
    let mut holder = ours.holder(unknown, &meeting, &theirs, None)?;
    if matches!(holder.act, Act::Moved(_)) {
        // The footprint of the old path says only that it is gone, and git may well merge across the move.
        (holder.verdict, holder.conflicts) = (Verdict::Unknown, Vec::new());
    }
    Ok(Some(holder))
}

/// The newest base that we have, unless it hides commits of theirs that are in our history too: their hunks
/// would then seem to conflict with our copy of them.
fn usable_base<'a>(site: &Site, footprint: &'a Footprint) -> Result<Option<(ObjectId, &'a Shape)>> {
    let mut bases =
        footprint.bases.iter().take(3).filter_map(|base| Some((object_id(&base.commit)?, &base.shape)));
    let Some((base, shape)) = bases.find(|(commit, _)| site.repo.has(*commit)) else { return Ok(None) };
    for commit in footprint.commits.iter().take(32).filter_map(|hex| object_id(hex)) {
        let is_shared = site.head.commit.map_or(Ok(false), |head| site.is_in(commit, head))?;
        if is_shared && !site.is_in(commit, base)? {
            return Ok(None);
        }
    }
    Ok(Some((base, shape)))
}
