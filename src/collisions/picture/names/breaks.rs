//! The exports that one side changes and another has begun to use.
//!
//! Nearly every pair of files that share a word has no such name, and parsing is most of what a picture costs. So a pair
//! is first skimmed without the functions that neither side has touched, and read whole only if that shows a break.

use std::cell::{LazyCell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use analysis::content::Content;
use analysis::symbols::overlap::{Confidence, Meets, Overlap, is_had};
use analysis::symbols::reexports::Versions;
use analysis::symbols::words::name_cue;
use analysis::symbols::{Change, DEFAULT, Use, abridge, compare, new_uses};
use anyhow::Result;
use githook::ObjectId;

use super::source::Source;
use crate::collisions::evidence::uses::{self, Changed, Usage, UsingFile};
use crate::observe::symbols::word_of;
use crate::workspace::Workspace;
use crate::workspace::resolve::{Outliner, Resolver, Tree};

/// The most trees that are kept at hand, each with all that has been looked up in it.
const MAX_TREES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Which {
    Before(Option<ObjectId>),
    After,
    /// The same, for following uses.
    Traced,
}

type BySource<T> = RefCell<HashMap<(usize, Option<ObjectId>, String), Rc<T>>>;

/// What a source has begun to use.
struct Uses {
    texts: Option<[Content; 2]>,
    /// Each use, and where it leads once somebody has asked.
    leads: Vec<(Use, OnceCell<Usage>)>,
}

/// One way to read sources, and what has been found by it.
pub struct Reading<'a> {
    workspace: &'a Workspace,
    is_skimming: bool,
    /// For the files whose declarations are compared.
    outliner: Outliner<'a>,
    /// For those that a use is only followed through.
    tracer: Outliner<'a>,
    trees: RefCell<HashMap<(usize, Which), Rc<Resolver<'a>>>>,
    changes: BySource<[Change]>,
    /// For the names of other files, and for those of the file itself.
    uses: [BySource<Uses>; 2],
}

impl<'a> Reading<'a> {
    pub fn whole(workspace: &'a Workspace, outliner: Outliner<'a>) -> Self {
        let (trees, changes, uses) = Default::default();
        Self { workspace, is_skimming: false, outliner, tracer: outliner, trees, changes, uses }
    }

    pub fn skimming(workspace: &'a Workspace, outliner: Outliner<'a>, tracer: Outliner<'a>) -> Self {
        Self { is_skimming: true, tracer, ..Self::whole(workspace, outliner) }
    }

    /// Each break, with the zero-based line of its use where that is known.
    pub fn breaks(&self, changer: &Source<'a>, user: &Source<'a>) -> Result<Vec<(Overlap, Option<u32>)>> {
        let Workspace { room, outlines, .. } = self.workspace;
        let uses = self.uses(user, self.is_skimming && user.path == changer.path);
        let Uses { texts, leads } = &*uses;
        let received = user.reported.map(|work| uses::received(work, &self.before(user), &|| true));
        let is_written = |name: &String| name == DEFAULT || user.sketch.written.contains(&name_cue(name));
        let is_altered = |name: &String| name == DEFAULT || changer.sketch.altered.contains(&name_cue(name));
        let those = |fits: &dyn Fn(&String) -> bool| {
            let leads = leads.iter().filter(|(found, _)| found.target.path.iter().any(fits));
            let own = leads.filter_map(|(found, usage)| {
                let [_, new] = texts.as_ref()?;
                let usage = usage.get_or_init(|| Usage::of(&self.to_trace(user), &user.path, new, found));
                Some((usage, found.lines.last().copied()))
            });
            let all = own.chain(received.iter().flatten().map(|usage| (usage, None)));
            Vec::from_iter(
                all.filter(|(usage, _)| usage.trace.exports.iter().any(|it| it.path == changer.path)),
            )
        };
        // Most words that two files share come from somewhere else, which the user's imports tell.
        if self.is_skimming && those(&is_altered).is_empty() {
            return Ok(Vec::new());
        }
        let changes = self.changes(changer);
        let is_spelled = |change: &&Change| {
            let member = change.name.rsplit('.').next().unwrap_or_default();
            [word_of(&changer.path, change), member]
                .iter()
                .any(|word| user.sketch.written.contains(&name_cue(word)))
        };
        let changes = Vec::from_iter(changes.iter().filter(is_spelled));
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let (before, after) = (self.before(changer), changer.texts.as_ref().map(|_| self.after(changer)));
        let changed = Changed {
            room,
            path: &changer.path,
            is_gone: matches!(changer.texts, Some([_, Content::Absent])),
            before: &before,
            after: after.as_deref(),
            meets: Meets::WeUse,
            mended: &|_, _, overlap| overlap,
        };
        let handling = LazyCell::new(|| match texts {
            Some(texts) => {
                let [was, is] = texts.each_ref().map(|text| outlines.handling(&user.path, text, None));
                Some(Arc::new(is?.since(&*was?)))
            }
            None => user.reported.map(|work| Arc::new(uses::received_handling(work))),
        });
        let text = user.texts.as_ref().and_then(|[_, new]| new.bytes());
        let file = UsingFile { path: &user.path, text, handling: &|| handling.clone() };
        let mut breaks = Vec::new();
        for change in changes {
            let owner = analysis::symbols::split_member(&change.name).0;
            let usages = those(&|name| {
                if self.is_skimming {
                    name == owner || is_altered(name)
                } else {
                    is_written(name) || name == owner
                }
            });
            for (usage, line) in usages {
                let overlap = changed.overlap(change, std::slice::from_ref(usage), &file)?;
                if let Some(overlap) = overlap.filter(|overlap| overlap.confidence == Confidence::High) {
                    breaks.extend((!self.has_it(user, changer, change)?).then_some((overlap, line)));
                    break;
                }
            }
        }
        Ok(breaks)
    }

    /// A side that has the new declaration too was written against it.
    fn has_it(&self, user: &Source<'a>, changer: &Source<'a>, change: &Change) -> Result<bool> {
        let has = match user.work.files.iter().find(|file| file.path == changer.path) {
            Some(own) => user.work.content(own)?,
            None => Some(user.work.repo.content(user.start, &changer.path)?),
        };
        let outline = |content: &Content| (self.outliner)(&changer.path, content);
        let new = changer.texts.as_ref().and_then(|[_, after]| outline(after));
        Ok(has.as_ref().and_then(outline).is_some_and(|has| is_had(change, &has, new.as_deref())))
    }

    fn is_sound(&self, path: &str, abridged: &Content) -> bool {
        self.workspace.outlines.of(path, abridged, None).is_some_and(|outline| outline.flaws.is_none())
    }

    /// To a skim, every use that is left in the file is new, which spares the earlier version's parse. Its uses of its own
    /// names are seen only beside their declarations.
    fn texts_of_user(&self, user: &Source<'a>, is_of_own_names: bool) -> Option<[Content; 2]> {
        let texts @ [old, new] = user.texts.as_ref()?;
        let text = match (self.is_skimming, is_of_own_names) {
            (false, _) => return Some([old.clone(), new.clone()]),
            (true, false) => user.excerpt(&self.workspace.outlines)?.clone(),
            (true, true) => {
                let [_, abridged] = abridge::change(&user.path, texts.each_ref());
                if self.is_sound(&user.path, &abridged) { abridged } else { new.clone() }
            }
        };
        Some([Content::Absent, text])
    }

    fn uses(&self, user: &Source<'a>, is_of_own_names: bool) -> Rc<Uses> {
        let texts = || self.texts_of_user(user, is_of_own_names);
        let find = |texts: &[Content; 2]| {
            let [was, is] = texts.each_ref().map(|text| self.workspace.outlines.of(&user.path, text, None));
            let (was, is) = was.zip(is)?;
            Some(new_uses(&was, &is).into_iter().map(|found| (found.clone(), OnceCell::new())).collect())
        };
        let uses = || {
            let texts = texts();
            Rc::new(Uses { leads: texts.as_ref().and_then(find).unwrap_or_default(), texts })
        };
        self.uses[usize::from(is_of_own_names)].borrow_mut().entry(user.key()).or_insert_with(uses).clone()
    }

    /// Those that may break a use.
    fn changes(&self, source: &Source<'a>) -> Rc<[Change]> {
        let of_texts = || {
            let texts = source.texts.as_ref()?;
            let abridged = self.is_skimming.then(|| abridge::change(&source.path, texts.each_ref()));
            let abridged =
                abridged.filter(|texts| texts.iter().all(|text| self.is_sound(&source.path, text)));
            let [old, new] = abridged.as_ref().unwrap_or(texts);
            let outline = |content| self.workspace.outlines.of(&source.path, content, None);
            let (was, is) = (outline(old)?, outline(new)?);
            let (versions, changes) =
                (Versions { path: &source.path, before: &was, after: &is }, compare(&was, &is));
            if !versions.may_differ() {
                return Some(changes);
            }
            let (before, after) = (self.before(source), self.after(source));
            let (was, is) = (before.file(&source.path, Some(old)), after.file(&source.path, Some(new)));
            Some(versions.follow([&was, &is], &|| true).unwrap_or_default().amend(changes))
        };
        let find = || {
            let all = source.reported.map(|work| work.changes.clone()).or_else(of_texts);
            all.into_iter().flatten().filter(Change::may_break).collect()
        };
        self.changes.borrow_mut().entry(source.key()).or_insert_with(find).clone()
    }

    fn before(&self, source: &Source<'a>) -> Rc<Resolver<'a>> {
        self.resolver(source, Which::Before(source.start))
    }

    fn after(&self, source: &Source<'a>) -> Rc<Resolver<'a>> {
        self.resolver(source, Which::After)
    }

    fn to_trace(&self, source: &Source<'a>) -> Rc<Resolver<'a>> {
        self.resolver(source, if self.is_skimming { Which::Traced } else { Which::After })
    }

    fn resolver(&self, &Source { at, work, .. }: &Source<'a>, which: Which) -> Rc<Resolver<'a>> {
        let in_commit =
            |commit| Tree::Commit { repo: &work.repo, commit, top: &self.workspace.checkout().top };
        let tree = match (which, &work.top) {
            (Which::Before(commit), _) => in_commit(commit),
            (_, Some(top)) if work.side.has_uncommitted => Tree::Disk(top),
            _ => in_commit(work.tip),
        };
        let mut trees = self.trees.borrow_mut();
        if trees.len() >= MAX_TREES {
            trees.clear();
        }
        let outliner = if which == Which::Traced { self.tracer } else { self.outliner };
        let new = || tree.resolver(Vec::new(), outliner).sharing(&self.workspace.outlines.packages);
        trees.entry((at, which)).or_insert_with(|| Rc::new(new())).clone()
    }
}
