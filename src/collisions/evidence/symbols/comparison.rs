//! Setting one holder's work on one file against the asker's file, name by name.

use std::cell::LazyCell;
use std::sync::Arc;

use analysis::collision::{Holder, Place, Sight};
use analysis::content::Content;
use analysis::diff;
use analysis::symbols::overlap::{Confidence, Meets, Overlap, is_added_apart, is_had, shared};
use analysis::symbols::reexports::{Reexports, Versions};
use analysis::symbols::shape::Handling;
use analysis::symbols::{Change, Family, How, Use, Work, compare, new_uses, split_member};
use anyhow::Result;
use githook::ObjectId;

use super::ours::Ours;
use super::uses::{self, Changed, Usage, UsingFile};
use crate::workspace::resolve::Resolver;
use crate::workspace::working_file::WorkingFile;

/// What is known of a holder's work on one file.
pub enum Theirs {
    Files { start: Content, now: Content, reexports: Reexports },
    Names(Work),
}

/// The asker and one holder of the file that this checkout has as `file`.
pub struct SymbolComparison<'a> {
    pub ours: &'a Ours<'a>,
    pub file: &'a WorkingFile,
    pub holder: &'a Holder,
    pub theirs: Theirs,
    /// Their commit, if that is all of their work.
    pub their_tip: Option<ObjectId>,
    /// The tree before the work of either, the asker's with the pending edit, and theirs if it is on this machine.
    pub base: Resolver<'a>,
    pub our_tree: Resolver<'a>,
    pub their_tree: Option<Resolver<'a>>,
}

impl SymbolComparison<'_> {
    /// `start` is the asker's file before its own work.
    pub fn overlaps(&self, start: &Content) -> Result<Vec<Overlap>> {
        let Self { ours, file, holder, .. } = self;
        let (path, is_same_file) = (ours.path(), file.path == ours.path());
        let room = &ours.query.workspace.room;
        let mut changes = self.their_changes().unwrap_or_default();
        let outlines = ((is_same_file || ours.is_used) && start != ours.next)
            .then(|| ours.outline(path, start).zip(ours.outline(path, ours.next)));
        let mut overlaps = Vec::new();
        if let Some((before, after)) = outlines.flatten() {
            let our_changes = self.our_changes(start, Versions { path, before: &before, after: &after });
            if is_same_file {
                overlaps = shared(&our_changes, &changes);
                changes.retain(|change| !self.spares_own_file(change));
                overlaps.extend(self.own_uses(start, new_uses(&before, &after), &changes));
            }
            if our_changes.iter().any(|change| change.how != How::Added) {
                let changed = Changed {
                    room,
                    path,
                    is_gone: *ours.next == Content::Absent,
                    before: &self.base,
                    after: Some(&self.our_tree),
                    meets: Meets::TheyUse,
                    mended: &|_, _, overlap| overlap,
                };
                let (usages, text) = self.their_usages().unwrap_or_default();
                let handling = LazyCell::new(|| self.their_handling().map(Arc::new));
                let user = UsingFile { path: &file.path, text, handling: &|| handling.clone() };
                let may_reach = |change: &&Change| !(is_same_file && change.spares_own_file(&before, &after));
                for change in our_changes.iter().filter(may_reach) {
                    let found = changed.overlap(change, &usages, &user)?;
                    overlaps.extend(found.filter(|overlap| overlap.confidence > Confidence::Low));
                }
            }
        }
        let is_gone = matches!(self.theirs, Theirs::Files { now: Content::Absent, .. });
        let (before, after) = (&self.base, self.their_tree.as_ref());
        let mending = LazyCell::new(|| ours.mending(holder, start, self.their_tip));
        let mended = &|change: &Change, usage: &Usage, overlap: Overlap| match &*mending {
            Some(mending) => mending.left((&file.path, change), usage, overlap),
            None => overlap,
        };
        let changed = Changed { room, path: &file.path, is_gone, before, after, meets: Meets::WeUse, mended };
        let user = UsingFile { path, text: ours.next.bytes(), handling: &|| ours.handling(path, ours.next) };
        for change in changes.iter().filter(|change| !is_same_file && change.how != How::Added) {
            overlaps.extend(changed.overlap(change, ours.usages(), &user)?);
        }
        // An asker who has read the new signature is writing against it, unless the use plainly does not fit.
        for overlap in overlaps.iter_mut().filter(|overlap| overlap.meets == Meets::WeUse(How::Signature)) {
            if holder.place == Place::Here && holder.sight == Sight::Read && !overlap.is_certain_break() {
                *overlap = overlap.clone().unsure();
            }
        }
        Ok(overlaps)
    }

    /// How their changes to the asker's file meet its new uses of its own names.
    fn own_uses(&self, start: &Content, uses: Vec<&Use>, changes: &[Change]) -> Vec<Overlap> {
        let (ours, path) = (self.ours, self.ours.path());
        let handling = LazyCell::new(|| ours.handling_since(path, [start, ours.next]).map(Arc::new));
        let user = UsingFile { path, text: ours.next.bytes(), handling: &|| handling.clone() };
        let mut overlaps = Vec::new();
        for found in uses.into_iter().filter(|found| found.target.module.is_empty()) {
            let is_its = |change: &&Change| {
                found.target.path.first().is_some_and(|name| name == split_member(&change.name).0)
            };
            let usage = LazyCell::new(|| Usage {
                needs_value: true,
                ..Usage::of(ours.resolver, path, ours.next, found)
            });
            overlaps.extend(
                changes
                    .iter()
                    .filter(is_its)
                    .filter_map(|change| usage.overlap((path, change), &user, Meets::WeUse)),
            );
        }
        overlaps
    }

    /// What their file has begun to do with what it uses.
    fn their_handling(&self) -> Option<Handling> {
        match &self.theirs {
            Theirs::Files { start, now, .. } => self.ours.handling_since(&self.file.path, [start, now]),
            Theirs::Names(work) => Some(uses::received_handling(work)),
        }
    }

    /// Which of their changes spare the file's own uses. Of another machine's, only the kind tells.
    fn spares_own_file(&self, change: &Change) -> bool {
        let Theirs::Files { start, now, .. } = &self.theirs else { return change.how == How::TypeOnly };
        let [before, after] = [start, now].map(|content| self.ours.outline(&self.file.path, content));
        before.zip(after).is_some_and(|(before, after)| change.spares_own_file(&before, &after))
    }

    fn our_changes(&self, start: &Content, versions: Versions<'_>) -> Vec<Change> {
        let earlier = if self.holder.place == Place::Here { &self.our_tree } else { &self.base };
        let (was, is) = (earlier.file(versions.path, Some(start)), self.our_tree.file(versions.path, None));
        let reexports = versions.follow([&was, &is], &|| self.ours.has_time()).unwrap_or_default();
        reexports.amend(compare(versions.before, versions.after))
    }

    /// Their changes, less those that this checkout has, and in one tree less those of the file's other authors.
    fn their_changes(&self) -> Option<Vec<Change>> {
        let Self { ours, file, holder, .. } = self;
        let (mut changes, after) = match &self.theirs {
            Theirs::Names(work) => (work.changes.clone(), None),
            Theirs::Files { start, now, reexports } => {
                let (before, after) = (ours.outline(&file.path, start)?, ours.outline(&file.path, now)?);
                let versions = Versions { path: &file.path, before: &before, after: &after };
                let mut changes =
                    self.refreshed(reexports, versions, [start, now]).amend(compare(&before, &after));
                if holder.place == Place::Here {
                    changes.retain(|change| wrote(holder, &change.lines(&before, &after)));
                    return Some(changes);
                }
                (changes, Some(after))
            }
        };
        let is_same_file = file.path == ours.path();
        if let Some(here) = ours.outline(&file.path, if is_same_file { ours.next } else { &file.content }) {
            // In Python, the same definition twice is as good as once.
            let may_repeat = Family::of(&file.path) == Some(Family::Python);
            let is_added_twice = |change: &Change| match (&self.theirs, &after) {
                (Theirs::Files { start, now, .. }, Some(after))
                    if here.names().any(|name| name == change.name) =>
                {
                    is_added_apart(&change.name, start, [(now, after), (ours.next, &here)])
                }
                _ => false,
            };
            let is_ours_too = |change: &Change| match &change.how {
                // In the asker's own file, a name may be gone because both sides did different things to it.
                How::Renamed(to) if is_same_file => {
                    here.declaration(to).is_some() && here.declaration(&change.name).is_none()
                }
                How::Added if is_same_file && !may_repeat && is_added_twice(change) => false,
                _ => is_had(change, &here, after.as_deref()),
            };
            changes.retain(|change| !is_ours_too(change));
        }
        Some(changes)
    }

    /// What a survey found may be stale, or another tree's, so the names that the asker uses are followed again.
    fn refreshed(&self, found: &Reexports, versions: Versions<'_>, [start, now]: [&Content; 2]) -> Reexports {
        let mut found = found.clone();
        if let Some(tree) = self.their_tree.as_ref().filter(|_| !found.followed.is_empty()) {
            let used = self.ours.usages().iter().flat_map(|usage| &usage.trace.exports);
            let names = used.filter(|export| export.path == versions.path).map(|export| export.name.as_str());
            let (was, is) = (self.base.file(versions.path, Some(start)), tree.file(versions.path, Some(now)));
            versions.follow_again(&mut found, names.collect(), [&was, &is]);
        }
        found
    }

    /// What their file has begun to use, and its text if that is known.
    fn their_usages(&self) -> Option<(Vec<Usage>, Option<&[u8]>)> {
        let Self { ours, file, holder, .. } = self;
        let (start, now) = match &self.theirs {
            Theirs::Files { start, now, .. } => (start, now),
            Theirs::Names(work) => {
                return Some((uses::received(work, &self.base, &|| ours.has_time()), None));
            }
        };
        // In one tree, a file that the pending edit deletes must still be found.
        let tree = if holder.place == Place::Here { ours.resolver } else { self.their_tree.as_ref()? };
        let (before, after) = (ours.outline(&file.path, start)?, ours.outline(&file.path, now)?);
        let is_theirs = |found: &&Use| {
            holder.place != Place::Here || found.lines.iter().any(|&line| wrote(holder, &(line..line + 1)))
        };
        let uses = new_uses(&before, &after).into_iter().filter(is_theirs).take_while(|_| ours.has_time());
        Some((uses.map(|found| Usage::of(tree, &file.path, now, found)).collect(), now.bytes()))
    }
}

/// Whether a holder in the asker's own tree wrote any of these lines. One who deleted the file has no lines.
fn wrote(holder: &Holder, lines: &diff::Lines) -> bool {
    let meets = |theirs: &diff::Lines| {
        if theirs.is_empty() { diff::touches(theirs, lines) } else { diff::overlaps(theirs, lines) }
    };
    holder.lines.is_empty() || holder.lines.iter().any(meets)
}
