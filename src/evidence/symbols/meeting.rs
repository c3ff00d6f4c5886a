//! Setting one holder's work on one file against the asker's file, name by name.

use std::cell::OnceCell;
use std::rc::Rc;

use analysis::content::Content;
use analysis::diff;
use analysis::forecast::Verdict;
use analysis::holder::{Act, Holder, Place, Sight};
use analysis::symbols::overlap::{Confidence, Meets, Overlap, is_had, shared};
use analysis::symbols::reexports::Reexports;
use analysis::symbols::words::{Cue, Sketch, addition_cue, name_cue};
use analysis::symbols::{
    Change, DEFAULT, Export, How, Language, Outline, Use, Work, compare, new_uses, split_member,
};
use anyhow::Result;
use githook::ObjectId;

use super::Version;
use crate::evidence::Question;
use crate::observe::file::Look;
use crate::observe::symbols::{received_work, reexports};
use crate::resolve::{Resolver, Trace};

/// The asker's file with the pending edit applied. Nothing is parsed until some holder needs it.
pub struct Ours<'a> {
    question: &'a Question<'a>,
    next: &'a Content,
    resolver: &'a Resolver<'a>,
    /// The changed names that it spells, sorted.
    hits: &'a [Cue],
    /// The index says that somebody has begun to use one of its exports.
    is_used: bool,
    /// Its uses of those names, each with its last name and where it leads.
    traces: OnceCell<Vec<(String, Trace)>>,
}

/// What is known of a holder's work on one file.
enum Theirs {
    Files { start: Content, now: Content, reexports: Reexports },
    Names(Work),
}

impl<'a> Ours<'a> {
    pub fn new(
        question: &'a Question<'a>,
        next: &'a Content,
        resolver: &'a Resolver<'a>,
        hits: &'a [Cue],
        is_used: bool,
    ) -> Self {
        Self { question, next, resolver, hits, is_used, traces: OnceCell::new() }
    }

    fn path(&self) -> &str {
        &self.question.look.path
    }

    fn outline(&self, path: &str, content: &Content) -> Option<Rc<Outline>> {
        self.question.site.outline(path, content, self.question.deadline)
    }

    fn traces(&self) -> &[(String, Trace)] {
        self.traces.get_or_init(|| {
            let is_hit = |name: &String| name == DEFAULT || self.hits.binary_search(&name_cue(name)).is_ok();
            let outline = (!self.hits.is_empty()).then(|| self.outline(self.path(), self.next)).flatten();
            let uses = outline
                .iter()
                .flat_map(|outline| &outline.uses)
                .take_while(|_| self.question.in_time().is_ok());
            let traced = |found: &Use| {
                let name = found.target.path.iter().find(|name| is_hit(name))?;
                Some((name.clone(), self.resolver.trace(self.path(), self.next, &found.target)))
            };
            uses.filter_map(traced).collect()
        })
    }

    pub fn may_use(&self, path: &str) -> bool {
        self.traces()
            .iter()
            .any(|(_, trace)| trace.is_lost || trace.exports.iter().any(|export| export.path == path))
    }

    /// The overlaps with `holder`, who holds the file that this checkout has as `look`.
    pub fn meet(&self, look: &Look, holder: &Holder, versions: &[Version]) -> Result<Vec<Overlap>> {
        let family = |path| Language::of(path).map(|language| language.family);
        let version = versions.iter().find(|version| version.key == holder.key);
        let is_kin = family(&look.path).is_some() && family(&look.path) == family(self.path());
        let Some(theirs) = is_kin.then(|| self.theirs(look, holder, version)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let start = self.start(holder, version.and_then(|version| version.base))?;
        let is_same_file = look.path == self.path();
        if is_same_file && !self.may_meet(holder, &start, &theirs) {
            return Ok(Vec::new());
        }

        let mut changes = self.their_changes(look, holder, &theirs).unwrap_or_default();
        let ours = ((is_same_file || self.is_used) && start != *self.next)
            .then(|| self.outline(self.path(), &start).zip(self.outline(self.path(), self.next)));
        let mut overlaps = Vec::new();
        if let Some((before, after)) = ours.flatten() {
            let our_changes = self.our_reexports(&start).amend(compare(&before, &after));
            if is_same_file {
                // Both sides may have added one glob, which gives each name once.
                let is_spelled = |change: &&Change| change.how != How::Added || after.spells(&change.name);
                let spelled: Vec<Change> = our_changes.iter().filter(is_spelled).cloned().collect();
                overlaps = shared(&spelled, &changes);
                let own =
                    new_uses(&before, &after).into_iter().filter(|found| found.target.module.is_empty());
                let names: Vec<&String> = own.filter_map(|found| found.target.path.first()).collect();
                changes.retain(|change| names.iter().any(|name| *name == split_member(&change.name).0));
                overlaps.extend(
                    changes
                        .iter()
                        .filter_map(|change| Overlap::of_use(change, self.next.bytes(), Meets::WeUse)),
                );
            }
            overlaps.extend(self.used_by_them(look, holder, &theirs, &our_changes).unwrap_or_default());
        }
        for change in changes.iter().filter(|_| !is_same_file) {
            overlaps.extend(self.used_by_us(&look.path, change)?);
        }
        // An asker who has read the new signature is writing against it.
        for overlap in overlaps.iter_mut().filter(|overlap| overlap.meets == Meets::WeUse(How::Signature)) {
            if holder.place == Place::Here && holder.sight == Sight::Read {
                overlap.confidence = overlap.confidence.min(Confidence::Medium);
            }
        }
        Ok(overlaps)
    }

    /// What the asker has done to the names that its file passes on, with both versions followed on disk.
    fn our_reexports(&self, start: &Content) -> Reexports {
        let has_time = || self.question.in_time().is_ok();
        let followed = Resolver::reexports([self.resolver; 2], self.path(), [start, self.next], &has_time);
        followed.unwrap_or_default()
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

    /// The asker's file before the work that `holder` lacks. In one tree, that is only the pending edit.
    fn start(&self, holder: &Holder, base: Option<ObjectId>) -> Result<Content> {
        let Question { site, look, .. } = self.question;
        let Some(head) = site.head.commit.filter(|_| holder.place != Place::Here) else {
            return Ok(if holder.place == Place::Here { look.content.clone() } else { Content::Absent });
        };
        let commit = match (base, site.fork(&site.repo, head)?) {
            (Some(base), Some(fork)) if !site.is_in(base, fork)? => base,
            (base, fork) => fork.or(base).unwrap_or(head),
        };
        Ok(site.repo.content(Some(commit), &look.path)?)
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

    /// Their changes, less those that this checkout has, and in one tree less those of the file's other authors.
    fn their_changes(&self, look: &Look, holder: &Holder, theirs: &Theirs) -> Option<Vec<Change>> {
        let (mut changes, after) = match theirs {
            Theirs::Names(work) => (work.changes.clone(), None),
            Theirs::Files { start, now, reexports } => {
                let (before, after) = (self.outline(&look.path, start)?, self.outline(&look.path, now)?);
                let mut changes = reexports.amend(compare(&before, &after));
                if holder.place == Place::Here {
                    changes.retain(|change| wrote(holder, &change.lines(&before, &after)));
                    return Some(changes);
                }
                (changes, Some(after))
            }
        };
        if let Some(here) =
            self.outline(&look.path, if look.path == self.path() { self.next } else { &look.content })
        {
            let is_ours_too = |change: &Change| match &change.how {
                // In the asker's own file, a name may be gone because both sides did different things to it.
                How::Renamed(to) if look.path == self.path() => {
                    here.declaration(to).is_some() && here.declaration(&change.name).is_none()
                }
                _ => is_had(change, &here, after.as_deref()),
            };
            changes.retain(|change| !is_ours_too(change));
        }
        Some(changes)
    }

    fn used_by_us(&self, path: &str, change: &Change) -> Result<Option<Overlap>> {
        let Some(mut overlap) = Overlap::of_use(change, self.next.bytes(), Meets::WeUse) else {
            return Ok(None);
        };
        let export = Export { path: path.to_owned(), name: split_member(&change.name).0.to_owned() };
        let reaching: Vec<&Trace> = self
            .traces()
            .iter()
            .map(|(_, trace)| trace)
            .filter(|trace| trace.exports.contains(&export))
            .collect();
        if reaching.is_empty() {
            let may_be_it =
                |(name, trace): &(String, Trace)| trace.is_lost && *name == export.name && name != DEFAULT;
            return Ok(self
                .traces()
                .iter()
                .any(may_be_it)
                .then_some(Overlap { confidence: Confidence::Low, ..overlap }));
        }
        // A name that has turned up in another file may have moved behind the same barrel, or within a Go package.
        let is_direct = reaching.iter().any(|trace| trace.exports[0] == export) && !path.ends_with(".go");
        if change.how == How::Removed {
            let added_in = self.question.site.room.paths_cued(&[addition_cue(&change.name)])?;
            if added_in
                .iter()
                .any(|other| other != path && (!is_direct || module_of(other) == module_of(path)))
            {
                overlap.confidence = Confidence::Medium;
            }
        }
        Ok(Some(overlap))
    }

    fn used_by_them(
        &self,
        look: &Look,
        holder: &Holder,
        theirs: &Theirs,
        changes: &[Change],
    ) -> Option<Vec<Overlap>> {
        changes.iter().find(|change| change.how != How::Added)?;
        let (used, text) = match theirs {
            Theirs::Names(work) => (work.uses.clone(), None),
            Theirs::Files { start, now, .. } => {
                let (before, after) = (self.outline(&look.path, start)?, self.outline(&look.path, now)?);
                let is_theirs = |found: &&Use| {
                    holder.place != Place::Here
                        || found.lines.iter().any(|&line| wrote(holder, &(line..line + 1)))
                };
                let uses = new_uses(&before, &after)
                    .into_iter()
                    .filter(is_theirs)
                    .take_while(|_| self.question.in_time().is_ok());
                (
                    uses.flat_map(|found| self.resolver.trace(&look.path, now, &found.target).exports)
                        .collect(),
                    now.bytes(),
                )
            }
        };
        let is_used = |change: &&Change| {
            used.iter()
                .any(|export| export.path == self.path() && export.name == split_member(&change.name).0)
        };
        Some(
            changes
                .iter()
                .filter(is_used)
                .filter_map(|change| Overlap::of_use(change, text, Meets::TheyUse))
                .collect(),
        )
    }
}

/// Whether a holder in the asker's own tree wrote any of these lines. One who deleted the file has no lines.
fn wrote(holder: &Holder, lines: &diff::Lines) -> bool {
    holder.lines.is_empty()
        || holder.lines.iter().any(|theirs| {
            if theirs.is_empty() { diff::touches(theirs, lines) } else { diff::overlaps(theirs, lines) }
        })
}

/// The same for the files that one import can lead to, such as `a.js`, `a.ts` and `a/index.ts`.
fn module_of(path: &str) -> &str {
    let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
    ["/index", "/__init__", "/mod"].iter().find_map(|entry| stem.strip_suffix(entry)).unwrap_or(stem)
}
