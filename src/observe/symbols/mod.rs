//! Working out which exports each piece of work changes and begins to use, so that a hook need not.

mod aliases;
pub mod ranges;
pub mod reexports;
mod survey;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use analysis::content::Content;
use analysis::record::{FileState, Provenance, Record};
use analysis::symbols::migration::Migration;
use analysis::symbols::shape::{Handling, Site, wire};
use analysis::symbols::words::{addition_cue, file_cue, kept_cue, migration_cue, module_word, name_cue};
use analysis::symbols::{
    Change, DEFAULT, Export, How, Language, Used, Work, compare, new_uses, split_member,
};
use anyhow::Result;
use githook::ObjectId;
pub use survey::{survey, survey_checkouts};

use crate::store::room::Leads;
use crate::workspace::Workspace;
use crate::workspace::resolve::Tree;
use crate::workspace::working_file::WorkingFile;

/// The most names of each kind that one record carries.
const MAX_SENT: usize = 200;
/// The most names in protocol 1's `symbols`, as its other clients send it.
const MAX_SYMBOLS: usize = 24;
/// The most received records that one hook reads.
const MAX_CAUGHT_UP: u32 = 200;
/// How long a report may spend on names, during which it may have the file's lock.
const REPORT_TIME: Duration = Duration::from_millis(800);

/// What it takes to turn `before` into `after`, with uses resolved in the `tree` that has the latter. It says what is
/// done with them only if it is given the file's `handling` since `before`.
fn work(
    workspace: &Workspace,
    path: &str,
    [before, after]: [&Content; 2],
    tree: Tree<'_>,
    deadline: Option<Instant>,
    handling: &dyn Fn() -> Option<Handling>,
) -> Option<Work> {
    let outliner = |path: &str, content: &Content| workspace.outlines.of(path, content, deadline);
    let (old, new) = (outliner(path, before)?, outliner(path, after)?);
    let resolver = tree.resolver(vec![path.to_owned()], &outliner).sharing(&workspace.outlines.packages);
    let (handling, mut uses) = (LazyCell::new(handling), BTreeMap::<Export, Option<Vec<Site>>>::new());
    for found in
        new_uses(&old, &new).into_iter().take_while(|_| deadline.is_none_or(|end| Instant::now() < end))
    {
        let trace = resolver.trace(path, after, &found.target);
        for export in &trace.exports {
            let sites =
                handling.as_ref().and_then(|handling| handling.sites(&found.target, trace.left_over()));
            let known = uses.entry(export.clone()).or_default();
            *known = sites.map(|sites| known.take().into_iter().flatten().chain(sites).collect());
        }
    }
    let loose = (!uses.is_empty()).then(|| Some(handling.as_ref()?.loose.clone())).flatten();
    let uses = uses.into_iter().map(|(Export { path, name }, sites)| Used { path, name, sites }).collect();
    Some(Work { changes: compare(&old, &new), uses, loose, kept: Vec::new() })
}

/// The word that a file spells if it uses what `change`, in the file at `path`, is about.
pub fn word_of<'a>(path: &'a str, change: &'a Change) -> &'a str {
    match split_member(&change.name).0 {
        DEFAULT => module_word(path),
        name => name,
    }
}

/// The index's rows for some work.
#[derive(Default)]
struct Index {
    leads: Leads,
    /// The words of changed exports, each with its path. Barrels may give them other names.
    words: BTreeSet<(String, String)>,
}

impl Index {
    fn add(&mut self, path: &str, work: &Work) {
        for change in &work.changes {
            if change.how == How::Added {
                self.leads.insert((addition_cue(&change.name), path.to_owned()));
            } else {
                self.add_word(word_of(path, change), path);
            }
        }
        self.leads.extend(work.kept.iter().map(|name| (kept_cue(path, name), path.to_owned())));
        let elsewhere = work.uses.iter().filter(|used| used.path != path);
        self.leads.extend(elsewhere.map(|used| (file_cue(&used.path), path.to_owned())));
    }

    fn add_word(&mut self, word: &str, path: &str) -> bool {
        self.leads.insert((name_cue(word), path.to_owned()));
        self.words.insert((word.to_owned(), path.to_owned()))
    }

    fn add_received(&mut self, record: &Record) {
        if let Some(file) = record.file() {
            self.add(&file.path, &received_work(file));
            self.add_new_file(&file.path);
        }
    }

    /// Adds to the room's index, and asks for a survey if barrels may know a new word by other names.
    fn store(&self, workspace: &Workspace) -> Result<()> {
        let known = workspace.room.cues()?;
        if self.words.iter().any(|(word, _)| known.binary_search(&name_cue(word)).is_err()) {
            workspace.outlines.wants_survey.set(true);
        }
        workspace.room.add_leads(&workspace.repo_id(), &self.leads)
    }

    fn add_new_file(&mut self, path: &str) {
        self.leads.extend(Migration::of(path).map(|migration| (migration_cue(&migration), path.to_owned())));
    }
}

/// What a record from another machine says of its file. Other clients give names alone, so nothing is known to
/// break.
pub fn received_work(file: &FileState) -> Work {
    file.exports.clone().unwrap_or_else(|| Work {
        changes: file.symbols.iter().map(|name| Change::new(name, How::Body)).collect(),
        ..Work::default()
    })
}

/// Puts what other machines have just sent in the index, and leaves the rest to a survey.
pub fn catch_up(workspace: &Workspace) -> Result<()> {
    let mut index = Index::default();
    workspace.room.take_unindexed(MAX_CAUGHT_UP)?.iter().for_each(|record| index.add_received(record));
    if index.leads.is_empty() { Ok(()) } else { index.store(workspace) }
}

/// Parses what a report of `path` will need, before other hooks in that file have to wait for it.
pub fn prepare(workspace: &Workspace, path: &str, deadline: Instant) -> Result<()> {
    if Language::of(path).is_some() {
        let file = WorkingFile::take(workspace, path)?;
        let (top, deadline) = (&workspace.checkout().top, Some(deadline.min(Instant::now() + REPORT_TIME)));
        let versions = [&file.committed, &file.content];
        let trees =
            [Tree::Commit { repo: &workspace.repo, commit: workspace.head.commit, top }, Tree::Disk(top)];
        work(workspace, path, versions, trees[1], deadline, &|| None);
        reexports::follow(workspace, path, versions, trees, deadline);
    }
    Ok(())
}

/// Gives `file` the names of its unmerged work, and puts them in the index at once. It now holds `content`, after
/// an edit if `edited_by` is given, and `tip` is HEAD at the time.
pub fn attach(
    workspace: &Workspace,
    file: &mut FileState,
    edited_by: Option<&Provenance>,
    tip: ObjectId,
    content: &Content,
) -> Result<()> {
    let path = file.path.clone();
    if Language::of(&path).is_none() && Migration::of(&path).is_none() {
        return Ok(());
    }
    if workspace.outlines.is_hurried.get() {
        workspace.outlines.wants_survey.set(true);
        return Ok(());
    }
    let deadline = Some(Instant::now() + REPORT_TIME);
    let mut index = Index::default();
    let committed = workspace.repo.content(Some(tip), &path)?;
    let base = shared_base(workspace, tip, edited_by.is_some_and(|by| by.commit.is_some()))?;
    let start = workspace.repo.content(base, &path)?;
    if start == Content::Absent {
        index.add_new_file(&path);
    }
    let [unmerged, uncommitted] =
        [(&start, base, true), (&committed, Some(tip), false)].map(|(before, commit, is_sent)| {
            if before == content || Language::of(&path).is_none() {
                return Some(Work::default());
            }
            let top = &workspace.checkout().top;
            let trees = [Tree::Commit { repo: &workspace.repo, commit, top }, Tree::Disk(top)];
            let of =
                |content| is_sent.then(|| workspace.outlines.handling(&path, content, deadline)).flatten();
            let handling = || Some(of(content)?.since(&*of(before)?));
            let mut work = work(workspace, &path, [before, content], trees[1], deadline, &handling)?;
            match reexports::follow(workspace, &path, [before, content], trees, deadline) {
                Some(followed) => {
                    followed.amend_work(&mut work);
                    index.add_reexports(workspace, &path, [before.state(), content.state()], &followed);
                }
                None => workspace.outlines.wants_survey.set(true),
            }
            Some(work)
        });
    unmerged.iter().chain(&uncommitted).for_each(|work| index.add(&path, work));
    if edited_by.is_some() {
        let changes =
            uncommitted.filter(|_| committed != *content).or(unmerged.clone()).unwrap_or_default().changes;
        let names = changes
            .iter()
            .filter(|change| !change.is_indirect())
            .flat_map(|change| [change.name.as_str(), change.new_name()]);
        let names: BTreeSet<&str> =
            names.map(|name| split_member(name).0).filter(|name| *name != DEFAULT).collect();
        file.symbols = names.into_iter().take(MAX_SYMBOLS).map(str::to_owned).collect();
    }
    file.exports = unmerged.map(|mut work| {
        work.changes.sort_by_key(|change| (change.is_indirect(), !change.may_break()));
        work.changes.truncate(MAX_SENT);
        work.uses.truncate(MAX_SENT);
        work.kept.truncate(MAX_SENT);
        wire::veil(&mut work);
        work
    });
    index.store(workspace)
}

/// Where a file's work begins. A commit that is on trunk already is still news to whoever lacks it.
fn shared_base(workspace: &Workspace, tip: ObjectId, is_commit: bool) -> Result<Option<ObjectId>> {
    match workspace.lines.fork(&workspace.repo, tip)?.unwrap_or(tip) {
        fork if fork == tip && is_commit => Ok(workspace.repo.commit(tip)?.parents.first().copied()),
        fork => Ok(Some(fork)),
    }
}

/// Indexes the places in a range where a name that it removes has been added. Whether there are any.
pub fn note_additions(
    workspace: &Workspace,
    range: ranges::Range,
    name: &str,
    deadline: Option<Instant>,
) -> Result<bool> {
    let ((owner, member), mut index) = (split_member(name), Index::default());
    for path in ranges::writing_in(workspace, range, member.unwrap_or(owner))? {
        let outline = |commit| {
            anyhow::Ok(workspace.outlines.of(&path, &workspace.repo.content(Some(commit), &path)?, deadline))
        };
        if let Some((before, after)) = outline(range.base)?.zip(outline(range.tip)?)
            && compare(&before, &after).iter().any(|change| change.how == How::Added && change.name == name)
        {
            index.leads.insert((addition_cue(name), path));
        }
    }
    if !index.leads.is_empty() {
        index.store(workspace)?;
    }
    Ok(!index.leads.is_empty())
}
