//! Pairs of sides whose text merges and whose names do not: one changes an export that the other has begun to use, or
//! both take one number for a migration.
//!
//! A file is parsed only where a word that one side writes may name something that another alters.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use analysis::collision::Verdict;
use analysis::content::Content;
use analysis::path::folder;
use analysis::picture::{Kind, Meeting};
use analysis::symbols::migration::Migration;
use analysis::symbols::overlap::{Confidence, Meets, Overlap, is_had};
use analysis::symbols::reexports::Versions;
use analysis::symbols::sketch::{Cues, Sketch};
use analysis::symbols::words::{Cue, has_word, module_word, name_cue};
use analysis::symbols::{Change, Family, Language, compare, new_uses, wording};
use anyhow::{Context, Result};
use githook::ObjectId;

use super::Found;
use super::merges::Ancestry;
use super::work::{File, Work};
use crate::base::faults;
use crate::collisions::evidence::uses::{self, Changed, Usage, UsingFile};
use crate::observe::symbols::word_of;
use crate::workspace::Workspace;
use crate::workspace::resolve::{Resolver, Tree};

/// The most source files of one side that are read for names.
const MAX_FILES: usize = 300;

/// One side's work on one source file.
struct Source<'a> {
    at: usize,
    work: &'a Work,
    /// Git carries an edit across a move, but an import of the old path finds nothing. So a move is a deletion here too.
    path: String,
    /// Before and after, unless it is on another machine.
    texts: Option<[Content; 2]>,
    /// The commit that has the first of those.
    start: Option<ObjectId>,
    reported: Option<&'a analysis::symbols::Work>,
    altered: Cues,
    written: Cues,
}

pub struct Names<'a> {
    pub workspace: &'a Workspace,
    pub works: &'a [Work],
    pub ancestry: &'a Ancestry<'a>,
}

impl<'a> Names<'a> {
    pub fn compare(&self, found: &mut Found) -> Result<()> {
        let mut sources = Vec::new();
        for (at, work) in self.works.iter().enumerate() {
            for file in work.files.iter().filter(|file| Language::of(&file.path).is_some()).take(MAX_FILES) {
                sources.extend(Source::of(at, work, file)?);
            }
        }
        let mut writers = HashMap::<Cue, Vec<usize>>::new();
        for (nth, source) in sources.iter().enumerate() {
            source.written.iter().for_each(|cue| writers.entry(*cue).or_default().push(nth));
        }
        for changer in &sources {
            let users: BTreeSet<&usize> =
                changer.altered.iter().filter_map(|cue| writers.get(cue)).flatten().collect();
            let users = users.into_iter().map(|nth| &sources[*nth]).filter(|user| user.at != changer.at);
            let users: Vec<_> =
                users.filter(|user| Family::of(&user.path) == Family::of(&changer.path)).collect();
            let compared = self.add_breaks(changer, &users, found);
            compared
                .with_context(|| format!("could not compare the names in {}", changer.path))
                .unwrap_or_else(faults::fault);
        }
        self.add_trunks_breaks(&sources, found)?;
        self.add_same_numbers(found)
    }

    /// Trunk changes far more than any branch, so only the files that a side names, or has beside its own in Go, are read.
    fn add_trunks_breaks(&self, sources: &[Source<'a>], found: &mut Found) -> Result<()> {
        let Some((at, work)) = self.works.iter().enumerate().find(|(_, work)| work.side.is_trunk()) else {
            return Ok(());
        };
        let (repo, Some(tip)) = (&self.workspace.repo, work.tip) else { return Ok(()) };
        let mut by_fork = BTreeMap::<ObjectId, Vec<&Source<'a>>>::new();
        for user in sources.iter().filter(|user| !user.written.is_empty()) {
            user.start
                .filter(|fork| *fork != tip)
                .into_iter()
                .for_each(|fork| by_fork.entry(fork).or_default().push(user));
        }
        let spans: Vec<_> = by_fork.keys().map(|fork| (Some(*fork), tip)).collect();
        let mut sketches = HashMap::new();
        for ((fork, users), changes) in by_fork.iter().zip(repo.paths_between(&spans)?) {
            for change in
                changes.into_iter().filter(|it| it.old.is_some() && Language::of(&it.path).is_some())
            {
                let users: Vec<&Source<'_>> =
                    users.iter().copied().filter(|user| user.may_import(&change.path)).collect();
                if users.is_empty() {
                    continue;
                }
                let texts = || anyhow::Ok([repo.blob(change.old)?, repo.blob(change.new)?]);
                let key = (change.path.clone(), change.old);
                if !sketches.contains_key(&key) {
                    let [before, after] = texts()?;
                    sketches.insert(key.clone(), Sketch::of(&change.path, &before, &after).altered);
                }
                let users: Vec<_> =
                    users.into_iter().filter(|user| !user.written.is_disjoint(&sketches[&key])).collect();
                if !users.is_empty() {
                    let (path, texts, start, (altered, written)) =
                        (change.path.clone(), Some(texts()?), Some(*fork), Default::default());
                    self.add_breaks(
                        &Source { at, work, path, texts, start, reported: None, altered, written },
                        &users,
                        found,
                    )?;
                }
            }
        }
        Ok(())
    }

    fn tree(&self, work: &'a Work) -> Tree<'a> {
        match &work.top {
            Some(top) if work.side.has_uncommitted => Tree::Disk(top),
            _ => Tree::Commit { repo: &work.repo, commit: work.tip, top: &self.workspace.checkout().top },
        }
    }

    fn add_breaks(&self, changer: &Source<'a>, users: &[&Source<'a>], found: &mut Found) -> Result<()> {
        if users.is_empty() {
            return Ok(());
        }
        let Workspace { room, outlines, .. } = self.workspace;
        let outliner = |path: &str, content: &Content| outlines.of(path, content, None);
        let resolver = |tree: Tree<'a>| tree.resolver(Vec::new(), &outliner).sharing(&outlines.packages);
        let at_start = |source: &Source<'a>| {
            resolver(Tree::Commit {
                repo: &source.work.repo,
                commit: source.start,
                top: &self.workspace.checkout().top,
            })
        };
        let (before, after) =
            (at_start(changer), changer.texts.as_ref().map(|_| resolver(self.tree(changer.work))));
        let changes = self.changes(changer, &before, after.as_ref());
        let changed = Changed {
            room,
            path: &changer.path,
            is_gone: matches!(changer.texts, Some([_, Content::Absent])),
            before: &before,
            after: after.as_ref(),
            meets: Meets::WeUse,
            mended: &|_, _, overlap| overlap,
        };
        for user in users {
            let is_written = |change: &&Change| {
                let member = change.name.rsplit('.').next().unwrap_or_default();
                [word_of(&changer.path, change), member]
                    .iter()
                    .any(|word| user.written.contains(&name_cue(word)))
            };
            let mut changes: Vec<&Change> = changes.iter().filter(is_written).collect();
            if changes.is_empty() || self.is_built_on(user, changer)? {
                continue;
            }
            // A side that has the new declaration too was written against it.
            let outline = |content: &Content| outliner(&changer.path, content);
            let own = user.work.files.iter().find(|file| file.path == changer.path);
            let has = own.map_or_else(
                || Ok(Some(user.work.repo.content(user.start, &changer.path)?)),
                |own| user.work.content(own),
            )?;
            let new = changer.texts.as_ref().and_then(|[_, after]| outline(after));
            if let Some(has) = has.as_ref().and_then(outline) {
                changes.retain(|change| !is_had(change, &has, new.as_deref()));
            }
            let (usages, lines) = match (&user.texts, user.reported) {
                _ if changes.is_empty() => continue,
                (Some([old, new]), _) => {
                    let Some((was, is)) = outliner(&user.path, old).zip(outliner(&user.path, new)) else {
                        continue;
                    };
                    let (tree, uses) = (resolver(self.tree(user.work)), new_uses(&was, &is));
                    let may_be_it = |path: &[String]| {
                        path.iter().any(|name| {
                            name == analysis::symbols::DEFAULT || user.written.contains(&name_cue(name))
                        })
                    };
                    let uses = uses.into_iter().filter(|found| may_be_it(&found.target.path));
                    uses.map(|found| (Usage::of(&tree, &user.path, new, found), found.lines.last().copied()))
                        .unzip()
                }
                (None, Some(work)) => (uses::received(work, &at_start(user), &|| true), Vec::new()),
                (None, None) => continue,
            };
            let handling = LazyCell::new(|| match (&user.texts, user.reported) {
                (Some([old, new]), _) => Some(Arc::new(
                    outlines
                        .handling(&user.path, new, None)?
                        .since(&*outlines.handling(&user.path, old, None)?),
                )),
                (None, work) => work.map(|work| Arc::new(uses::received_handling(work))),
            });
            let text = user.texts.as_ref().and_then(|[_, new]| new.bytes());
            let file = UsingFile { path: &user.path, text, handling: &|| handling.clone() };
            for change in changes {
                for (nth, usage) in usages.iter().enumerate() {
                    let overlap = changed.overlap(change, std::slice::from_ref(usage), &file)?;
                    if let Some(overlap) = overlap.filter(|overlap| overlap.confidence == Confidence::High) {
                        self.add_break(changer, user, &overlap, lines.get(nth).copied().flatten(), found);
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn changes(
        &self,
        source: &Source<'_>,
        before: &Resolver<'_>,
        after: Option<&Resolver<'_>>,
    ) -> Vec<Change> {
        let of_texts = || {
            let [old, new] = source.texts.as_ref()?;
            let outline = |content| self.workspace.outlines.of(&source.path, content, None);
            let (was, is) = (outline(old)?, outline(new)?);
            let (versions, changes) =
                (Versions { path: &source.path, before: &was, after: &is }, compare(&was, &is));
            if !versions.may_differ() {
                return Some(changes);
            }
            let (was, is) = (before.file(&source.path, Some(old)), after?.file(&source.path, Some(new)));
            Some(versions.follow([&was, &is], &|| true).unwrap_or_default().amend(changes))
        };
        let mut changes =
            source.reported.map(|work| work.changes.clone()).or_else(of_texts).unwrap_or_default();
        changes.retain(Change::may_break);
        changes
    }

    /// Whether the two sides share the commits that made the user's file what it is, so that the changer has seen it.
    fn is_built_on(&self, user: &Source<'_>, changer: &Source<'_>) -> Result<bool> {
        let (Some(one), Some(other), Some([_, text])) = (user.work.tip, changer.work.tip, &user.texts) else {
            return Ok(false);
        };
        let bases = self.ancestry.bases((&user.work.repo, one), (&changer.work.repo, other))?;
        Ok(user.work.repo.content(bases.first().copied(), &user.path)? == *text)
    }

    fn add_break(
        &self,
        changer: &Source<'_>,
        user: &Source<'_>,
        overlap: &Overlap,
        line: Option<u32>,
        found: &mut Found,
    ) {
        let Meets::WeUse(how) = &overlap.meets else { return };
        let why = overlap
            .broken
            .as_ref()
            .map(|broken| format!(": {}", wording::reason(broken, "", 80)))
            .unwrap_or_default();
        let ([changed_by, used_by], deed) =
            ([changer, user].map(|it| &it.work.side.name), wording::deed(&overlap.name, how, 80));
        let meeting = Meeting {
            other_path: Some(changer.path.clone()),
            lines: Vec::from_iter(line.filter(|_| overlap.broken.is_none()).map(|line| [line + 1; 2])),
            declarations: vec![overlap.name.clone()],
            cause: Some(format!(
                "{changed_by} {deed} in {}, and {used_by} has begun to use it{why}",
                changer.path
            )),
            ..Meeting::new(&user.path, Verdict::Clean, Kind::Symbol)
        };
        found.add([user.at.min(changer.at), user.at.max(changer.at)], meeting);
    }

    fn add_same_numbers(&self, found: &mut Found) -> Result<()> {
        let mut numbered: Vec<(usize, &File, Migration<'_>)> = Vec::new();
        for (at, work) in self.works.iter().enumerate() {
            for file in work.files.iter().filter(|file| file.was.is_none()) {
                let Some(migration) = Migration::of(&file.path) else { continue };
                let mut rivals: Vec<(usize, String)> = Vec::new();
                let is_rival = |(other, _, number): &&(usize, _, Migration<'_>)| {
                    *other != at && number.clashes_with(&migration)
                };
                rivals.extend(
                    numbered.iter().filter(is_rival).map(|(other, file, _)| (*other, file.path.clone())),
                );
                if let Some((trunk_at, trunk)) =
                    self.works.iter().enumerate().find(|(_, it)| it.side.is_trunk())
                {
                    let home = folder(&file.path);
                    for path in trunk
                        .repo
                        .entries(trunk.tip, home)?
                        .into_iter()
                        .map(|(name, _)| format!("{home}/{name}"))
                    {
                        let clashes =
                            Migration::of(&path).is_some_and(|other| other.clashes_with(&migration));
                        rivals.extend(
                            (clashes && trunk.repo.blob_id(work.fork_of(file), &path)?.is_none())
                                .then_some((trunk_at, path)),
                        );
                    }
                }
                for (other, path) in
                    rivals.into_iter().filter(|(_, path)| work.files.iter().all(|own| own.path != *path))
                {
                    let what = if migration.is_document { "document" } else { "migration" };
                    let cause = Some(format!("both add a {what} numbered {}", migration.number));
                    let meeting = Meeting {
                        cause,
                        other_path: Some(path),
                        ..Meeting::new(&file.path, Verdict::Clean, Kind::Symbol)
                    };
                    found.add([at.min(other), at.max(other)], meeting);
                }
                numbered.push((at, file, migration));
            }
        }
        Ok(())
    }
}

impl<'a> Source<'a> {
    fn of(at: usize, work: &'a Work, file: &'a File) -> Result<Vec<Self>> {
        let start = work.fork_of(file);
        let Some(now) = work.content(file)? else {
            let Some(names) = file.report().and_then(|report| report.exports.as_ref()) else {
                return Ok(Vec::new());
            };
            let path = file.was.clone().unwrap_or_else(|| file.path.clone());
            let altered = names
                .changes
                .iter()
                .filter(|it| it.may_break())
                .map(|it| name_cue(word_of(&path, it)))
                .collect();
            let written = names
                .uses
                .iter()
                .flat_map(|used| [&used.name, module_word(&used.path)])
                .map(name_cue)
                .collect();
            return Ok(vec![Self {
                at,
                work,
                path,
                texts: None,
                start,
                reported: Some(names),
                altered,
                written,
            }]);
        };
        let source = |path: &String, texts: [Content; 2]| {
            let Sketch { altered, written, .. } = Sketch::of(path, &texts[0], &texts[1]);
            Self { at, work, path: path.clone(), texts: Some(texts), start, reported: None, altered, written }
        };
        let before = work.start(file)?;
        let left = file
            .was
            .as_ref()
            .filter(|_| file.is_moved())
            .map(|was| source(was, [before.clone(), Content::Absent]));
        Ok(left.into_iter().chain([source(&file.path, [before, now])]).collect())
    }

    fn may_import(&self, path: &str) -> bool {
        let spells = |word: &str| match &self.texts {
            Some([_, now]) => now.bytes().is_some_and(|text| has_word(text, word)),
            None => self.reported.is_some_and(|work| work.uses.iter().any(|used| used.path == path)),
        };
        let (home, package) = (folder(path), folder(path).rsplit('/').next().unwrap_or_default());
        match Family::of(path) {
            family if family != Family::of(&self.path) => false,
            _ if path == self.path => true,
            Some(Family::Go) => home == folder(&self.path) || spells(package),
            // A name that is not imported from its own file mostly comes through the barrel of its folder.
            _ => {
                module_word(path).split('-').all(spells)
                    || (home != folder(&self.path) && spells(package) && package != "src")
            }
        }
    }
}
