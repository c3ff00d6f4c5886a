//! Setting one holder's work on one file against the asker's file, name by name.

use std::cell::{LazyCell, OnceCell};
use std::rc::Rc;

use analysis::content::Content;
use analysis::diff;
use analysis::forecast::Verdict;
use analysis::holder::{Act, Holder, Place, Sight};
use analysis::symbols::overlap::{Confidence, Meets, Overlap, is_added_apart, is_had, shared};
use analysis::symbols::reexports::{Reexports, Versions};
use analysis::symbols::words::{Cue, Sketch, name_cue};
use analysis::symbols::{
    Change, DEFAULT, How, Language, Outline, Use, Work, compare, new_uses, split_member,
};
use anyhow::Result;
use githook::ObjectId;

use super::Version;
use super::mending::Mending;
use super::uses::{self, Changed, Usage};
use crate::evidence::Question;
use crate::observe::file::Look;
use crate::observe::symbols::{received_work, reexports};
use crate::resolve::{Resolver, Tree};

/// The asker's file with the pending edit applied. Nothing is parsed until some holder needs it.
pub struct Ours<'a> {
    question: &'a Question<'a>,
    next: &'a Content,
    resolver: &'a Resolver<'a>,
    /// The changed names that it spells, sorted.
    hits: &'a [Cue],
    /// The index says that somebody has begun to use one of its exports.
    is_used: bool,
    /// The keys of its own holders, and those of their versions that are on this machine.
    sharers: (Vec<String>, &'a [Version]),
    /// Its uses of those names.
    usages: OnceCell<Vec<Usage>>,
}

/// What is known of a holder's work on one file.
enum Theirs {
    Files { start: Content, now: Content, reexports: Reexports },
    Names(Work),
}

/// The asker and one holder of the file that this checkout has as `look`.
struct Meeting<'a> {
    ours: &'a Ours<'a>,
    look: &'a Look,
    holder: &'a Holder,
    theirs: Theirs,
    /// The tree before the work of either, the asker's with the pending edit, and theirs if it is on this machine.
    base: Resolver<'a>,
    our_tree: Resolver<'a>,
    their_tree: Option<Resolver<'a>>,
}

impl<'a> Ours<'a> {
    pub fn new(
        question: &'a Question<'a>,
        next: &'a Content,
        resolver: &'a Resolver<'a>,
        hits: &'a [Cue],
        is_used: bool,
        sharers: (Vec<String>, &'a [Version]),
    ) -> Self {
        Self { question, next, resolver, hits, is_used, sharers, usages: OnceCell::new() }
    }

    fn path(&self) -> &str {
        &self.question.look.path
    }

    fn outline(&self, path: &str, content: &Content) -> Option<Rc<Outline>> {
        self.question.site.outline(path, content, self.question.deadline)
    }

    fn has_time(&self) -> bool {
        self.question.in_time().is_ok()
    }

    fn usages(&self) -> &[Usage] {
        self.usages.get_or_init(|| {
            let is_hit = |name: &String| name == DEFAULT || self.hits.binary_search(&name_cue(name)).is_ok();
            let outline = (!self.hits.is_empty()).then(|| self.outline(self.path(), self.next)).flatten();
            let uses = outline.iter().flat_map(|outline| &outline.uses).take_while(|_| self.has_time());
            let uses = uses.filter(|found| found.target.path.iter().any(is_hit));
            uses.map(|found| usage(self.resolver, self.path(), self.next, found)).collect()
        })
    }

    pub fn may_use(&self, path: &str) -> bool {
        let mut traces = self.usages().iter().map(|usage| &usage.trace);
        traces.any(|trace| trace.is_lost || trace.exports.iter().any(|export| export.path == path))
    }

    /// The overlaps with `holder`, who holds the file that this checkout has as `look`.
    pub fn meet(&self, look: &Look, holder: &Holder, versions: &[Version]) -> Result<Vec<Overlap>> {
        let site = self.question.site;
        let family = |path| Language::of(path).map(|language| language.family);
        let version = versions.iter().find(|version| version.key == holder.key);
        let is_kin = family(&look.path).is_some() && family(&look.path) == family(self.path());
        let Some(theirs) = is_kin.then(|| self.theirs(look, holder, version)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let commit = self.start(holder, version.and_then(|version| version.base))?;
        let start = match holder.place {
            Place::Here => self.question.look.content.clone(),
            _ => site.repo.content(commit, self.path())?,
        };
        if look.path == self.path() && !self.may_meet(holder, &start, &theirs) {
            return Ok(Vec::new());
        }

        let outliner = |path: &str, content: &Content| self.outline(path, content);
        let top = site.checkout().top.as_path();
        let in_commit = |commit| Tree::Commit { repo: &site.repo, commit, top };
        let their_tree = match (&holder.place, version) {
            (Place::Here, _) => Some(Tree::Disk(top)),
            (Place::Elsewhere, _) | (_, None) => None,
            (_, Some(version)) => Some(version.top.as_deref().map_or(in_commit(version.tip), Tree::Disk)),
        };
        let meeting = Meeting {
            ours: self,
            look,
            holder,
            theirs,
            base: in_commit(commit).resolver(Vec::new(), &outliner),
            our_tree: Tree::Disk(top).resolver_with(self.path(), self.next, &outliner),
            their_tree: their_tree.map(|tree| tree.resolver(Vec::new(), &outliner)),
        };
        meeting.overlaps(&start)
    }

    fn theirs(&self, look: &Look, holder: &Holder, version: Option<&Version>) -> Result<Option<Theirs>> {
        let Question { site, actor, .. } = self.question;
        let files = |start: Content, now: Content| {
            let reexports = reexports(site, &look.path, [&start, &now])?;
            Ok(Some(Theirs::Files { start, now, reexports }))
        };
        if holder.place == Place::Here {
            // A commit is a holder here only to a session that read the file before it came.
            let view = actor
                .filter(|_| holder.sight == Sight::Stale)
                .map(|actor| site.room.view(actor, &site.id, &look.path));
            let start = site.repo.blob(view.transpose()?.flatten().map_or(look.head, |view| view.head))?;
            return files(start, look.content.clone());
        }
        if let Some(Version { start, now, .. }) = version.filter(|_| holder.place != Place::Elsewhere) {
            // Git carries an edit across a move, but an import of the old path finds nothing.
            let is_gone = matches!(holder.act, Act::Moved(_)) && look.path != self.path();
            return files(start.clone(), if is_gone { Content::Absent } else { now.clone() });
        }
        let mut records = site.room.received_names(Some(&look.path), site.horizon())?;
        records.retain(|record| record.git_branch == holder.branch && holder.place == Place::Elsewhere);
        let is_theirs = |id: Option<&String>| id.is_some_and(|id| *id == holder.key);
        let record = records.iter().max_by_key(|record| {
            (is_theirs(record.checkout_id.as_ref()), record.developer == holder.author.developer, record.ts)
        });
        Ok(record.map(|record| Theirs::Names(received_work(record))))
    }

    /// The commit before the asker's work that `holder` lacks. In one tree, that work is only the pending edit.
    fn start(&self, holder: &Holder, base: Option<ObjectId>) -> Result<Option<ObjectId>> {
        let site = self.question.site;
        let Some(head) = site.head.commit.filter(|_| holder.place != Place::Here) else {
            return Ok(site.head.commit);
        };
        Ok(self.question.later(base, site.fork(&site.repo, head)?)?.or(Some(head)))
    }

    /// `None` unless `holder` has changed this file too, in another tree. `start` is it before the asker's work.
    fn mending(&self, holder: &Holder, start: &Content) -> Option<Mending<'_>> {
        let (keys, versions) = &self.sharers;
        (holder.place != Place::Here && keys.contains(&holder.key)).then_some(())?;
        let version = versions.iter().find(|version| version.key == holder.key);
        let outlined = |content| Some((content, self.outline(self.path(), content)?));
        let theirs = version.and_then(|version| outlined(&version.now));
        Some(Mending::new(version.map_or(start, |version| &version.start), outlined(self.next)?, theirs))
    }

    /// Whether two changes to one file are worth parsing it for.
    fn may_meet(&self, holder: &Holder, start: &Content, theirs: &Theirs) -> bool {
        if start == self.next || self.question.deadline.is_none() {
            return start != self.next;
        }
        let theirs = match theirs {
            Theirs::Files { start, now, reexports } => Sketch::of(start, now).with(&reexports.changes),
            Theirs::Names(work) => Sketch::of_work(work),
        };
        let ours = Sketch::of(start, self.next);
        // A conflict between two bodies is as loud as it can be already, and its advisory names the declaration.
        let is_told = holder.place != Place::Here && holder.verdict == Verdict::Conflict;
        ours.may_meet(&theirs) && (!is_told || ours.changes_heading || theirs.changes_heading)
    }
}

impl Meeting<'_> {
    /// `start` is the asker's file before its own work.
    fn overlaps(&self, start: &Content) -> Result<Vec<Overlap>> {
        let Self { ours, look, holder, .. } = self;
        let (path, text, is_same_file) = (ours.path(), ours.next.bytes(), look.path == ours.path());
        let room = &ours.question.site.room;
        let mut changes = self.their_changes().unwrap_or_default();
        let outlines = ((is_same_file || ours.is_used) && start != ours.next)
            .then(|| ours.outline(path, start).zip(ours.outline(path, ours.next)));
        let mut overlaps = Vec::new();
        if let Some((before, after)) = outlines.flatten() {
            let our_changes = self.our_changes(start, Versions { path, before: &before, after: &after });
            if is_same_file {
                overlaps = shared(&our_changes, &changes);
                let own =
                    new_uses(&before, &after).into_iter().filter(|found| found.target.module.is_empty());
                let names: Vec<&String> = own.filter_map(|found| found.target.path.first()).collect();
                changes.retain(|change| names.iter().any(|name| *name == split_member(&change.name).0));
                changes.retain(|change| !self.spares_own_file(change));
                let of_use = |change| Overlap::of_use(change, text, true, Meets::WeUse);
                overlaps.extend(changes.iter().filter_map(of_use));
            }
            if our_changes.iter().any(|change| change.how != How::Added) {
                let (is_gone, meets) = (*ours.next == Content::Absent, Meets::TheyUse);
                let changed = Changed {
                    room,
                    path,
                    is_gone,
                    before: &self.base,
                    after: Some(&self.our_tree),
                    meets,
                    is_mended: &|_, _| false,
                };
                let (usages, text) = self.their_usages().unwrap_or_default();
                let may_reach = |change: &&Change| !(is_same_file && change.spares_own_file(&before, &after));
                for change in our_changes.iter().filter(may_reach) {
                    let found = changed.overlap(change, &usages, text)?;
                    overlaps.extend(found.filter(|overlap| overlap.confidence > Confidence::Low));
                }
            }
        }
        let is_gone = matches!(self.theirs, Theirs::Files { now: Content::Absent, .. });
        let (before, after) = (&self.base, self.their_tree.as_ref());
        let mending = LazyCell::new(|| ours.mending(holder, start));
        let is_mended = &|change: &Change, usage: &Usage| {
            mending.as_ref().is_some_and(|mending| mending.covers(change, &usage.target))
        };
        let changed =
            Changed { room, path: &look.path, is_gone, before, after, meets: Meets::WeUse, is_mended };
        for change in changes.iter().filter(|change| !is_same_file && change.how != How::Added) {
            overlaps.extend(changed.overlap(change, ours.usages(), text)?);
        }
        // An asker who has read the new signature is writing against it.
        for overlap in overlaps.iter_mut().filter(|overlap| overlap.meets == Meets::WeUse(How::Signature)) {
            if holder.place == Place::Here && holder.sight == Sight::Read {
                overlap.confidence = overlap.confidence.min(Confidence::Medium);
            }
        }
        Ok(overlaps)
    }

    /// Which of their changes spare the file's own uses. Of another machine's, only the kind tells.
    fn spares_own_file(&self, change: &Change) -> bool {
        let Theirs::Files { start, now, .. } = &self.theirs else { return change.how == How::TypeOnly };
        let [before, after] = [start, now].map(|content| self.ours.outline(&self.look.path, content));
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
        let Self { ours, look, holder, .. } = self;
        let (mut changes, after) = match &self.theirs {
            Theirs::Names(work) => (work.changes.clone(), None),
            Theirs::Files { start, now, reexports } => {
                let (before, after) = (ours.outline(&look.path, start)?, ours.outline(&look.path, now)?);
                let versions = Versions { path: &look.path, before: &before, after: &after };
                let mut changes =
                    self.refreshed(reexports, versions, [start, now]).amend(compare(&before, &after));
                if holder.place == Place::Here {
                    changes.retain(|change| wrote(holder, &change.lines(&before, &after)));
                    return Some(changes);
                }
                (changes, Some(after))
            }
        };
        let is_same_file = look.path == ours.path();
        if let Some(here) = ours.outline(&look.path, if is_same_file { ours.next } else { &look.content }) {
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
                How::Added if is_same_file && is_added_twice(change) => false,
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
        let Self { ours, look, holder, .. } = self;
        let (start, now) = match &self.theirs {
            Theirs::Files { start, now, .. } => (start, now),
            Theirs::Names(work) => {
                return Some((uses::received(&work.uses, &self.base, &|| ours.has_time()), None));
            }
        };
        // In one tree, a file that the pending edit deletes must still be found.
        let tree = if holder.place == Place::Here { ours.resolver } else { self.their_tree.as_ref()? };
        let (before, after) = (ours.outline(&look.path, start)?, ours.outline(&look.path, now)?);
        let is_theirs = |found: &&Use| {
            holder.place != Place::Here || found.lines.iter().any(|&line| wrote(holder, &(line..line + 1)))
        };
        let uses = new_uses(&before, &after).into_iter().filter(is_theirs).take_while(|_| ours.has_time());
        Some((uses.map(|found| usage(tree, &look.path, now, found)).collect(), now.bytes()))
    }
}

fn usage(tree: &Resolver<'_>, path: &str, content: &Content, found: &Use) -> Usage {
    let trace = tree.trace(path, content, &found.target);
    let (path, content) = (path.to_owned(), Some(content.clone()));
    Usage { path, content, target: found.target.clone(), needs_value: found.values > 0, trace }
}

/// Whether a holder in the asker's own tree wrote any of these lines. One who deleted the file has no lines.
fn wrote(holder: &Holder, lines: &diff::Lines) -> bool {
    holder.lines.is_empty()
        || holder.lines.iter().any(|theirs| {
            if theirs.is_empty() { diff::touches(theirs, lines) } else { diff::overlaps(theirs, lines) }
        })
}
