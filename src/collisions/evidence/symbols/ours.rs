//! The asker's file, and what is needed to set a holder's work against it.

use std::cell::OnceCell;
use std::rc::Rc;

use analysis::collision::{Act, Holder, Place, Sight, Verdict};
use analysis::content::Content;
use analysis::symbols::overlap::Overlap;
use analysis::symbols::words::{Cue, Sketch, name_cue};
use analysis::symbols::{DEFAULT, Family, Outline};
use anyhow::Result;
use githook::ObjectId;

use super::comparison::{SymbolComparison, Theirs};
use super::mending::Mending;
use super::uses::Usage;
use crate::collisions::evidence::PathQuery;
use crate::collisions::evidence::theirs::TheirTree;
use crate::observe::symbols::{received_work, reexports};
use crate::workspace::resolve::{Resolver, Tree};
use crate::workspace::working_file::WorkingFile;

/// The asker's file with the pending edit applied. Nothing is parsed until some holder needs it.
pub struct Ours<'a> {
    pub query: &'a PathQuery<'a>,
    pub next: &'a Content,
    pub resolver: &'a Resolver<'a>,
    /// The changed names that it spells, sorted.
    hits: &'a [Cue],
    /// The index says that somebody has begun to use one of its exports.
    pub is_used: bool,
    /// The keys of its own holders, and those of their versions that are on this machine.
    sharers: (Vec<String>, &'a [TheirTree]),
    /// Its uses of those names.
    usages: OnceCell<Vec<Usage>>,
}

impl<'a> Ours<'a> {
    pub fn new(
        query: &'a PathQuery<'a>,
        next: &'a Content,
        resolver: &'a Resolver<'a>,
        hits: &'a [Cue],
        is_used: bool,
        sharers: (Vec<String>, &'a [TheirTree]),
    ) -> Self {
        Self { query, next, resolver, hits, is_used, sharers, usages: OnceCell::new() }
    }

    pub fn path(&self) -> &str {
        &self.query.file.path
    }

    pub fn outline(&self, path: &str, content: &Content) -> Option<Rc<Outline>> {
        self.query.workspace.outlines.of(path, content, self.query.deadline)
    }

    pub fn has_time(&self) -> bool {
        self.query.in_time().is_ok()
    }

    pub fn usages(&self) -> &[Usage] {
        self.usages.get_or_init(|| {
            let is_hit = |name: &String| name == DEFAULT || self.hits.binary_search(&name_cue(name)).is_ok();
            let outline = (!self.hits.is_empty()).then(|| self.outline(self.path(), self.next)).flatten();
            let uses = outline.iter().flat_map(|outline| &outline.uses).take_while(|_| self.has_time());
            let uses = uses.filter(|found| found.target.path.iter().any(is_hit));
            uses.map(|found| Usage::of(self.resolver, self.path(), self.next, found)).collect()
        })
    }

    pub fn may_use(&self, path: &str) -> bool {
        let mut traces = self.usages().iter().map(|usage| &usage.trace);
        traces.any(|trace| trace.is_lost || trace.exports.iter().any(|export| export.path == path))
    }

    /// The overlaps with `holder`, who holds the file that this checkout has as `file`.
    pub fn meet(&self, file: &WorkingFile, holder: &Holder, versions: &[TheirTree]) -> Result<Vec<Overlap>> {
        let workspace = self.query.workspace;
        let version = versions.iter().find(|version| version.key == holder.key);
        let is_kin = Family::of(&file.path).is_some_and(|family| Family::of(self.path()) == Some(family));
        let Some(theirs) = is_kin.then(|| self.theirs(file, holder, version)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
        let commit = self.start(holder, version.and_then(|version| version.base))?;
        let start = match holder.place {
            Place::Here => self.query.file.content.clone(),
            _ => workspace.repo.content(commit, self.path())?,
        };
        if file.path == self.path() && !self.may_meet(holder, &start, &theirs) {
            return Ok(Vec::new());
        }

        let outliner = |path: &str, content: &Content| self.outline(path, content);
        let top = workspace.checkout().top.as_path();
        let in_commit = |commit| Tree::Commit { repo: &workspace.repo, commit, top };
        let their_tree = match (&holder.place, version) {
            (Place::Here, _) => Some(Tree::Disk(top)),
            (Place::Elsewhere, _) | (_, None) => None,
            (_, Some(version)) => Some(version.top.as_deref().map_or(in_commit(version.tip), Tree::Disk)),
        };
        let comparison = SymbolComparison {
            ours: self,
            file,
            holder,
            theirs,
            base: in_commit(commit).resolver(Vec::new(), &outliner),
            our_tree: Tree::Disk(top).resolver_with(self.path(), self.next, &outliner),
            their_tree: their_tree.map(|tree| tree.resolver(Vec::new(), &outliner)),
        };
        comparison.overlaps(&start)
    }

    fn theirs(
        &self,
        file: &WorkingFile,
        holder: &Holder,
        version: Option<&TheirTree>,
    ) -> Result<Option<Theirs>> {
        let PathQuery { workspace, actor, .. } = self.query;
        let files = |start: Content, now: Content| {
            let reexports = reexports(workspace, &file.path, [&start, &now])?;
            Ok(Some(Theirs::Files { start, now, reexports }))
        };
        if holder.place == Place::Here {
            // A commit is a holder here only to a session that read the file before it came.
            let reader = actor.filter(|_| holder.sight == Sight::Stale);
            let view =
                reader.map_or(Ok(None), |actor| workspace.room.view(actor, &workspace.id, &file.path))?;
            let start = workspace.repo.blob(view.map_or(file.head, |view| view.head))?;
            return files(start, file.content.clone());
        }
        if let Some(TheirTree { start, now, .. }) = version.filter(|_| holder.place != Place::Elsewhere) {
            // Git carries an edit across a move, but an import of the old path finds nothing.
            let is_gone = matches!(holder.act, Act::Moved(_)) && file.path != self.path();
            return files(start.clone(), if is_gone { Content::Absent } else { now.clone() });
        }
        let mut records = workspace.room.received_names(Some(&file.path), workspace.settings.horizon())?;
        records.retain(|record| record.branch == holder.branch && holder.place == Place::Elsewhere);
        let record = records.iter().max_by_key(|record| {
            (record.checkout_id == holder.checkout, record.developer == holder.author.developer, record.ts)
        });
        Ok(record.and_then(|record| record.file()).map(|state| Theirs::Names(received_work(state))))
    }

    /// The commit before the asker's work that `holder` lacks. In one tree, that work is only the pending edit.
    fn start(&self, holder: &Holder, base: Option<ObjectId>) -> Result<Option<ObjectId>> {
        let workspace = self.query.workspace;
        if holder.place == Place::Here || workspace.head.commit.is_none() {
            return Ok(workspace.head.commit);
        }
        Ok(self.query.later(base, workspace.lines.own_fork()?)?.or(workspace.head.commit))
    }

    /// `None` unless `holder` has changed this file too, in another tree. `start` is it before the asker's work.
    pub fn mending(&self, holder: &Holder, start: &Content) -> Option<Mending<'_>> {
        let (keys, versions) = &self.sharers;
        (holder.place != Place::Here && keys.contains(&holder.key)).then_some(())?;
        let version = versions.iter().find(|version| version.key == holder.key);
        let outlined = |content| Some((content, self.outline(self.path(), content)?));
        let theirs = version.and_then(|version| outlined(&version.now));
        Some(Mending::new(version.map_or(start, |version| &version.start), outlined(self.next)?, theirs))
    }

    /// Whether two changes to one file are worth parsing it for.
    fn may_meet(&self, holder: &Holder, start: &Content, theirs: &Theirs) -> bool {
        if start == self.next || self.query.deadline.is_none() {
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
