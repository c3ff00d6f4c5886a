//! The asker's file, and what is needed to set a holder's work against it.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use analysis::collision::{Act, Holder, Place, Sight, Source, Verdict};
use analysis::content::Content;
use analysis::symbols::overlap::Overlap;
use analysis::symbols::shape::Handling;
use analysis::symbols::sketch::Sketch;
use analysis::symbols::words::{Cue, name_cue};
use analysis::symbols::{DEFAULT, Family, Outline};
use anyhow::Result;
use githook::ObjectId;

use super::comparison::{SymbolComparison, Theirs};
use super::mending::Mending;
use super::uses::Usage;
use crate::collisions::evidence::PathQuery;
use crate::collisions::evidence::theirs::{TheirFile, TheirTree};
use crate::observe::symbols::{ranges, received_work, reexports};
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
    /// Its work since each commit.
    sketches: RefCell<HashMap<Option<ObjectId>, Rc<Sketch>>>,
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
        Self {
            query,
            next,
            resolver,
            hits,
            is_used,
            sharers,
            usages: OnceCell::new(),
            sketches: RefCell::default(),
        }
    }

    pub fn path(&self) -> &str {
        &self.query.file.path
    }

    pub fn outline(&self, path: &str, content: &Content) -> Option<Rc<Outline>> {
        self.query.workspace.outlines.of(path, content, self.query.deadline)
    }

    pub fn handling(&self, path: &str, content: &Content) -> Option<Arc<Handling>> {
        self.query.workspace.outlines.handling(path, content, self.query.deadline)
    }

    /// What the later of two versions of a file does beyond the earlier.
    pub fn handling_since(&self, path: &str, [before, after]: [&Content; 2]) -> Option<Handling> {
        Some(self.handling(path, after)?.since(&*self.handling(path, before)?))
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

    /// The overlaps with `holder`, who holds the file that this checkout has as `file`.
    pub fn meet(
        &self,
        file: &WorkingFile,
        holder: &Holder,
        version: Option<&TheirTree>,
    ) -> Result<Vec<Overlap>> {
        let workspace = self.query.workspace;
        let commit = self.start(holder, version)?;
        if let Some(version) = version.filter(|_| file.path == self.path() && holder.place == Place::Branch)
            && !self.may_meet_branch(holder, commit, version)?
        {
            return Ok(Vec::new());
        }
        let is_kin = Family::of(&file.path).is_some_and(|family| Family::of(self.path()) == Some(family));
        let Some(theirs) = is_kin.then(|| self.theirs(file, holder, version)).transpose()?.flatten() else {
            return Ok(Vec::new());
        };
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
            their_tip: version.filter(|version| version.top.is_none()).and_then(|version| version.tip),
            base: in_commit(commit).resolver(Vec::new(), &outliner).sharing(&workspace.outlines.packages),
            our_tree: Tree::Disk(top)
                .resolver_with(self.path(), self.next, &outliner)
                .sharing(&workspace.outlines.packages),
            their_tree: their_tree
                .map(|tree| tree.resolver(Vec::new(), &outliner).sharing(&workspace.outlines.packages)),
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
            let reexports = reexports::recall(workspace, &file.path, [&start, &now])?;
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
        if let Some(version) = version.filter(|_| holder.place != Place::Elsewhere) {
            let [start, now] = version.file.contents(&workspace.repo)?;
            // Git carries an edit across a move, but an import of the old path finds nothing.
            let is_gone = matches!(holder.act, Act::Moved(_)) && file.path != self.path();
            return files(start, if is_gone { Content::Absent } else { now });
        }
        let mut records = workspace.room.received_names(Some(&file.path), workspace.settings.horizon())?;
        records.retain(|record| record.branch == holder.branch && holder.place == Place::Elsewhere);
        let record = records.iter().max_by_key(|record| {
            (record.checkout_id == holder.checkout, record.developer == holder.author.developer, record.ts)
        });
        Ok(record.and_then(|record| record.file()).map(|state| Theirs::Names(received_work(state))))
    }

    /// The commit before the asker's work that `holder` lacks. In one tree, that work is only the pending edit.
    fn start(&self, holder: &Holder, version: Option<&TheirTree>) -> Result<Option<ObjectId>> {
        let workspace = self.query.workspace;
        if holder.place == Place::Here || workspace.head.commit.is_none() {
            return Ok(workspace.head.commit);
        }
        let start = version.map_or_else(|| workspace.lines.own_fork(), |version| Ok(version.our_start))?;
        Ok(start.or(workspace.head.commit))
    }

    /// `None` unless `holder` answers for the older uses in this file. `start` is it before the asker's work.
    ///
    /// They do if they have changed the file too, in another tree. So does a resting branch at `tip`, as far as an
    /// agent cares: its own build has met the uses that it has, and those that trunk gained are not the agent's doing.
    pub fn mending(&self, holder: &Holder, start: &Content, tip: Option<ObjectId>) -> Option<Mending<'_>> {
        let PathQuery { workspace, deadline, .. } = self.query;
        if tip.is_some() && holder.source == Source::Branch && deadline.is_some() {
            let now = workspace.repo.content(tip, self.path()).ok()?;
            let outline = self.outline(self.path(), &now)?;
            return Mending::new(self, start, Some((now, outline)));
        }
        let (keys, versions) = &self.sharers;
        (holder.place != Place::Here && keys.contains(&holder.key)).then_some(())?;
        let version = versions.iter().find(|version| version.key == holder.key);
        let contents = version.and_then(|version| version.file.contents(&workspace.repo).ok());
        let theirs =
            contents.as_ref().and_then(|[_, now]| Some((now.clone(), self.outline(self.path(), now)?)));
        Mending::new(self, contents.as_ref().map_or(start, |[start, _]| start), theirs)
    }

    /// Whether a branch's change to our file is worth reading it for. Our work begins at `start`.
    fn may_meet_branch(&self, holder: &Holder, start: Option<ObjectId>, version: &TheirTree) -> Result<bool> {
        let (PathQuery { workspace, deadline, .. }, path) = (self.query, self.path());
        let known = self.sketches.borrow().get(&start).cloned();
        let ours = match known {
            Some(sketch) => sketch,
            None => Rc::new(Sketch::of(path, &workspace.repo.content(start, path)?, self.next)),
        };
        self.sketches.borrow_mut().insert(start, ours.clone());
        if ours.is_empty() {
            return Ok(false);
        }
        let theirs = match &version.file {
            TheirFile::Read([start, now]) => Sketch::of(path, start, now),
            TheirFile::Stored(blobs) => ranges::sketch(workspace, path, blobs.map(Some))?,
        };
        // A changed body in work that nobody is at needs nothing of an agent.
        let counts_bodies = deadline.is_none() || holder.source != Source::Branch;
        if ours.changes_a_glob || theirs.changes_a_glob || (counts_bodies && ours.may_meet(&theirs)) {
            return Ok(true);
        }
        if !ours.may_break(&theirs) {
            return Ok(false);
        }
        // Much of what looks like more than a body is private, or a value. One parse of theirs settles that for good.
        let key = format!("breaks {:?} {:?} {path}", version.their_start, version.tip);
        let changes = super::leads::changes(self.query, &key, || version.file.contents(&workspace.repo))?;
        Ok(changes.is_none_or(|changes| ours.may_break(&theirs.confirmed(&changes))))
    }

    /// Whether two changes to one file are worth parsing it for.
    fn may_meet(&self, holder: &Holder, start: &Content, theirs: &Theirs) -> bool {
        if start == self.next || self.query.deadline.is_none() {
            return start != self.next;
        }
        let theirs = match theirs {
            Theirs::Files { start, now, reexports } => {
                Sketch::of(self.path(), start, now).with(&reexports.changes)
            }
            Theirs::Names(work) => Sketch::of_work(work),
        };
        let ours = Sketch::of(self.path(), start, self.next);
        // A conflict between two bodies is as loud as it can be already, and its advisory names the declaration.
        let is_told = holder.place != Place::Here && holder.verdict == Verdict::Conflict;
        ours.may_meet(&theirs)
            && (!is_told || ours.changes_more_than_bodies() || theirs.changes_more_than_bodies())
    }
}
