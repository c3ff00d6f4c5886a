//! The holders of other files whose work meets the asker's in a name.

use std::borrow::Cow;
use std::collections::BTreeSet;

use analysis::collision::{Act, Holder, Place, Source};
use analysis::content::Content;
use analysis::symbols::migration::Migration;
use analysis::symbols::overlap::{Confidence, Meets, Overlap};
use analysis::symbols::shape::Word;
use analysis::symbols::words::{Cue, name_cue};
use analysis::symbols::{Change, DEFAULT, Export, Family, How, compare, split_member};
use analysis::time::MINUTE;
use anyhow::Result;
use githook::ObjectId;

use super::leads::{Lead, Leads};
use super::ours::Ours;
use super::remembered::{Finding, Grounds, Remembered};
use super::uses::Usage;
use crate::base::clock;
use crate::collisions::evidence::theirs::TheirTree;
use crate::collisions::evidence::{PathQuery, Pending};
use crate::observe::symbols::ranges::Range;
use crate::observe::symbols::{note_additions, reexports};
use crate::workspace::working_file::WorkingFile;

/// Tells `add` of each as it is found, so that those count even if time runs out.
pub fn find(ours: &Ours<'_>, leads: &Leads, mut add: impl FnMut(Holder, Vec<Overlap>)) -> Result<()> {
    let mut remembered = Remembered::open(ours.query, ours.next, leads)?;
    let is_live = |lead: &Lead| !lead.changed.is_empty() || lead.is_using;
    let (live, resting): (Vec<_>, Vec<_>) = leads.by_path.iter().partition(|(_, lead)| is_live(lead));
    let outcome = live.into_iter().chain(resting).try_for_each(|(path, lead)| {
        // A number is compared whatever the file's lines say.
        let memory = remembered.as_mut().filter(|_| Migration::of(path).is_none());
        let recall = |lead: &Lead| memory.as_ref().map_or(Ok(None), |memory| memory.recall(path, lead));
        let (mut lead, mut recalled) = (Cow::Borrowed(lead), recall(lead)?);
        // Most live work near a file is the asker's own, and to see that takes no parse.
        if recalled.is_none() && is_live(&lead) && !has_live_holders(ours.query, path)? {
            lead = Cow::Owned(Lead { changed: Default::default(), is_using: false, ..lead.into_owned() });
            recalled = if lead.changing.is_empty() && lead.using.is_empty() {
                Some(Vec::new())
            } else {
                recall(&lead)?
            };
        }
        if let Some(known) = recalled {
            known.into_iter().for_each(|(holder, overlaps)| add(holder, overlaps));
            return Ok(());
        }
        let lead = &*lead;
        ours.query.in_time()?;
        let finding = look(ours, path, lead)?;
        ours.query.in_time()?;
        // What a checkout or another machine holds may change at any moment. That we do not use it stays true.
        if let Some(memory) = memory.filter(|_| !is_live(lead) || !finding.is_looked_at) {
            memory.keep(path, lead, &finding)?;
        }
        finding.holders.into_iter().for_each(|(holder, _, overlaps)| add(holder, overlaps));
        Ok(())
    });
    remembered.map_or(Ok(()), Remembered::save).and(outcome)
}

/// Whether anyone may hold `path` but trunk and the surveyed branches.
fn has_live_holders(query: &PathQuery<'_>, path: &str) -> Result<bool> {
    query.in_time()?;
    if query.workspace.room.has_news_from_others(&query.workspace.id, path, clock::now() - 10 * MINUTE)? {
        return Ok(true);
    }
    let file = WorkingFile::take(query.workspace, path)?;
    let about = PathQuery { file: &file, pending: &Pending::Nothing, shown: false, ..*query };
    Ok(about.file_holders(Some(&BTreeSet::new())).0.holders.iter().any(|holder| holder.place != Place::Trunk))
}

/// Whether a use may be of the name with this cue in the file at `path`.
fn may_be_of(usage: &Usage, path: &str, cue: Cue) -> bool {
    let is_it = |name: &String| name == DEFAULT || name_cue(name) == cue;
    usage.trace.exports.iter().any(|export| export.path == path && is_it(&export.name))
        || (usage.trace.is_lost && usage.target.path.iter().any(|name| name_cue(name) == cue))
}

fn look(ours: &Ours<'_>, path: &str, lead: &Lead) -> Result<Finding> {
    let (query, mut finding) = (ours.query, Finding::default());
    let cues: BTreeSet<Cue> =
        lead.changing.iter().map(|(_, cue)| *cue).chain(lead.changed.iter().copied()).collect();
    let usages = if cues.is_empty() { &[] } else { ours.usages() };
    let is_spelled = |usage: &&Usage| {
        let names = usage.target.path.iter().chain(usage.trace.exports.iter().map(|export| &export.name));
        names.map(name_cue).any(|cue| cues.contains(&cue))
            || usage.target.path.iter().any(|name| name == DEFAULT)
    };
    let on_the_way = usages.iter().filter(is_spelled).flat_map(|usage| &usage.trace.exports);
    finding.grounds.files = on_the_way.map(|export| export.path.clone()).chain([path.to_owned()]).collect();
    finding.grounds.files.remove(ours.path());

    let changing =
        lead.changing.iter().filter(|(_, cue)| usages.iter().any(|usage| may_be_of(usage, path, *cue)));
    let tips: BTreeSet<ObjectId> =
        changing.map(|(range, _)| range).chain(&lead.using).map(|range| range.tip).collect();
    let leads_there = |usage: &Usage| usage.trace.exports.iter().any(|export| export.path == path);
    let is_used = !lead.changed.is_empty()
        && usages.iter().any(|usage| leads_there(usage) || (usage.trace.is_lost && is_spelled(&usage)));
    if tips.is_empty() && !is_used && !lead.is_using {
        return Ok(finding);
    }
    finding.is_looked_at = true;
    let theirs = WorkingFile::take(query.workspace, path)?;
    let about = PathQuery { file: &theirs, pending: &Pending::Nothing, shown: false, ..*query };
    let (found, versions) = about.file_holders(Some(&tips));
    finding.is_personal = found.has_reports;
    for holder in found.holders {
        let version = versions.iter().find(|version| version.key == holder.key);
        let tip = version.and_then(|version| version.tip);
        let is_resting =
            matches!(holder.place, Place::Branch | Place::Trunk) && holder.source == Source::Branch;
        let is_cued = tip.is_some_and(|tip| tips.contains(&tip));
        if !(is_used || lead.is_using || is_cued) || (is_resting && holder.place == Place::Trunk && !is_cued)
        {
            continue;
        }
        let mut overlaps = match version.filter(|version| version.top.is_none()) {
            Some(version) => meet_committed(ours, &theirs, &holder, version, &mut finding)?,
            None => ours.meet(&theirs, &holder, version)?,
        };
        overlaps.extend(same_number(query, &theirs, &holder)?);
        // A changed body in work that nobody is at needs nothing of an agent.
        let is_a_body =
            |overlap: &Overlap| matches!(&overlap.meets, Meets::WeUse(How::Body) | Meets::TheyUse(How::Body));
        overlaps.retain(|overlap| !(is_resting && query.deadline.is_some() && is_a_body(overlap)));
        // A break is less sure while they may have seen to all our uses themselves.
        let is_mended = |overlap: &Overlap| overlap.confidence == Confidence::Medium && !is_a_body(overlap);
        finding.grounds.has_fine_points |= overlaps.iter().any(is_mended);
        let has_our_line =
            |overlap: &Overlap| overlap.broken.is_some() && matches!(overlap.meets, Meets::WeUse(_));
        finding.grounds.has_lines |= overlaps.iter().any(has_our_line);
        if !overlaps.is_empty() {
            finding.holders.push((holder, tip, overlaps));
        }
    }
    Ok(finding)
}

/// No survey has parsed a branch's files, so this finds what one would have.
fn meet_committed(
    ours: &Ours<'_>,
    file: &WorkingFile,
    holder: &Holder,
    version: &TheirTree,
    finding: &mut Finding,
) -> Result<Vec<Overlap>> {
    let PathQuery { workspace, deadline, .. } = *ours.query;
    let Some((base, tip)) = version.their_start.zip(version.tip) else {
        return ours.meet(file, holder, Some(version));
    };
    let (range, contents) = (Range { base, tip }, version.file.contents(&workspace.repo)?);
    let passed_on = reexports::of_range(workspace, range, &file.path, contents.each_ref(), deadline)?;
    if let [Some(before), Some(after)] = contents.each_ref().map(|content| ours.outline(&file.path, content))
    {
        let changes = passed_on.amend(compare(&before, &after));
        note_shapes(ours, &file.path, &changes, &mut finding.grounds);
        finding.grounds.has_fine_points |= changes.iter().any(|change| change.how == How::TypeOnly);
        finding
            .grounds
            .members
            .extend(changes.iter().filter_map(|change| split_member(&change.name).1).map(name_cue));
    }
    let overlaps = ours.meet(file, holder, Some(version))?;
    let removed = overlaps.iter().filter(|overlap| overlap.meets == Meets::WeUse(How::Removed));
    let mut may_have_moved = false;
    for overlap in removed {
        may_have_moved |= note_additions(workspace, range, &overlap.name, deadline)?;
    }
    if may_have_moved { ours.meet(file, holder, Some(version)) } else { Ok(overlaps) }
}

/// Notes the words by which our file may touch the shapes that have changed in the file at `path`.
fn note_shapes(ours: &Ours<'_>, path: &str, changes: &[Change], grounds: &mut Grounds) {
    for change in changes.iter().filter(|change| change.needs_handling()) {
        let is_it = |export: &Export| export.path == path && export.name == split_member(&change.name).0;
        for usage in ours.usages().iter().filter(|usage| usage.trace.exports.iter().any(is_it)) {
            let handling = ours.handling(ours.path(), ours.next);
            let sites = handling.and_then(|handling| handling.sites(&usage.target, usage.trace.left_over()));
            let names = sites.iter().flatten().flat_map(|site| &site.owners).map(Word::cue);
            match change.shape.as_ref().zip(Family::of(path)) {
                Some((shape, family)) => grounds.members.extend(shape.cues(family, names)),
                None => grounds.members.extend(names),
            }
            grounds.has_shapes = true;
        }
    }
}

fn same_number(query: &PathQuery<'_>, theirs: &WorkingFile, holder: &Holder) -> Result<Option<Overlap>> {
    let PathQuery { workspace, file, pending, .. } = query;
    let Some((ours, their)) = Migration::of(&file.path).zip(Migration::of(&theirs.path)) else {
        return Ok(None);
    };
    let is_leaving = matches!(pending, Pending::Known { content: Content::Absent, .. });
    if !ours.clashes_with(&their) || is_leaving || matches!(holder.act, Act::Deleted | Act::Moved(_)) {
        return Ok(None);
    }
    let fork = workspace.lines.own_fork()?.or(workspace.head.commit);
    let are_new = workspace.repo.blob_id(fork, &file.path)?.is_none()
        && workspace.repo.blob_id(fork, &theirs.path)?.is_none();
    let meets = if their.is_document { Meets::SameDocument } else { Meets::SameMigration };
    Ok(are_new.then(|| Overlap::new(their.number, meets, Confidence::High)))
}
