//! Names that merge cleanly and still break: one side changed an export that the other began to use.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use analysis::content::Content;
use analysis::symbols::fit::Manner;
use analysis::symbols::overlap::{Confidence, Meets, Overlap, User, is_had};
use analysis::symbols::reexports::Versions;
use analysis::symbols::{Change, Export, Language, Outline, compare, new_uses, split_member, wording};
use anyhow::Result;
use githook::gate::Scratch;
use githook::{ObjectId, Repo};

use crate::workspace::resolve::{Outcome, Tree};

/// The most characters of one name that a refusal quotes.
const MAX_NAME_CHARS: usize = 80;

pub struct Merged<'a> {
    repo: &'a Repo,
    base: ObjectId,
    merge: ObjectId,
    outlines: RefCell<HashMap<String, Option<Rc<Outline>>>>,
    scratch: OnceCell<Scratch>,
}

impl<'a> Merged<'a> {
    /// `merge` is the merge of two sides that parted at `base`.
    pub fn new(repo: &'a Repo, base: ObjectId, merge: ObjectId) -> Self {
        Self { repo, base, merge, outlines: RefCell::default(), scratch: OnceCell::new() }
    }

    /// The merge on disk, where imports can be followed.
    fn top(&self) -> Result<&Path> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(&scratch.top);
        }
        let scratch = Scratch::of(&self.repo.checkout, self.merge)?;
        Ok(&self.scratch.get_or_init(|| scratch).top)
    }

    fn tree(&self, commit: ObjectId) -> Result<Tree<'_>> {
        Ok(Tree::Commit { repo: self.repo, commit: Some(commit), top: self.top()? })
    }

    /// Nobody is waiting on a hook, so parsing has no time limit and the answer does not depend on load.
    fn outline(&self, path: &str, content: &Content) -> Option<Rc<Outline>> {
        let language = Language::of(path)?;
        if *content == Content::Absent {
            return Some(Rc::default());
        }
        let parse = || Outline::of(language, content.bytes()?, &mut || true).map(Rc::new);
        let key = format!("{} {:x}", language.name, content.state());
        self.outlines.borrow_mut().entry(key).or_insert_with(parse).clone()
    }

    fn outline_at(&self, commit: ObjectId, path: &str) -> Result<Option<Rc<Outline>>> {
        if Language::of(path).is_none() {
            return Ok(None);
        }
        Ok(self.outline(path, &self.repo.content(Some(commit), path)?))
    }

    /// What `side` did that can break a user, less what `other` did too, and whether it spares its own file.
    fn breaking(&self, side: ObjectId, other: ObjectId) -> Result<Vec<(String, Change, bool)>> {
        let mut found = Vec::new();
        let outliner = |path: &str, content: &Content| self.outline(path, content);
        for file in self.repo.changes_between(&[(Some(self.base), side)])?.into_iter().flatten() {
            // Git carries an edit across a move, but an import of the old path finds nothing.
            let path = &file.from.unwrap_or(file.path);
            let [before, after, theirs] =
                [self.base, side, other].map(|commit| self.outline_at(commit, path));
            let (Some(before), Some(after), Some(theirs)) = (before?, after?, theirs?) else { continue };
            let mut changes = compare(&before, &after);
            let versions = Versions { path, before: &before, after: &after };
            if versions.may_differ() {
                let [old, new] = [self.tree(self.base)?, self.tree(side)?]
                    .map(|tree| tree.resolver(Vec::new(), &outliner));
                let followed = versions.follow([&old.file(path, None), &new.file(path, None)], &|| true);
                changes = followed.unwrap_or_default().amend(changes);
            }
            changes.retain(|change| change.may_break() && !is_had(change, &theirs, Some(&after)));
            for change in changes {
                let spares_own_file = change.spares_own_file(&before, &after);
                found.push((path.clone(), change, spares_own_file));
            }
        }
        Ok(found)
    }

    /// A phrase for each export that `side`, which goes by `name`, changed and `other` began to use.
    pub fn broken_by(&self, name: &str, side: ObjectId, other: ObjectId) -> Result<Vec<String>> {
        let changes = self.breaking(side, other)?;
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let outliner = |path: &str, content: &Content| self.outline(path, content);
        let trees = [self.tree(self.base)?, self.tree(other)?, Tree::Disk(self.top()?)];
        let [base, theirs, merged] = trees.map(|tree| tree.resolver(Vec::new(), &outliner));
        let mut breaks = Vec::new();
        // Whatever the merge has and `side` lacked is the other side's work.
        for file in self.repo.changes_between(&[(Some(side), self.merge)])?.into_iter().flatten() {
            let (user, content) = (&file.path, self.repo.blob(file.new)?);
            let before = self.outline(user, &self.repo.blob(file.old)?);
            let Some((before, after)) = before.zip(self.outline(user, &content)) else { continue };
            let [earlier, later] =
                [&before, &after].map(|outline| outline.handling.clone().unwrap_or_default());
            let handling = later.since(&earlier);
            for found in new_uses(&before, &after) {
                let trace = theirs.trace(user, &content, &found.target);
                let sites = handling.sites(&found.target, trace.left_over());
                let manner = sites.as_ref().map(|sites| Manner {
                    path: user,
                    sites,
                    loose: &handling.loose,
                    is_veiled: false,
                });
                let using = User { text: content.bytes(), needs_value: found.values > 0, manner };
                let [was, is] = [&base, &merged].map(|tree| tree.file(user, Some(&content)));
                for (path, change, spares_own_file) in &changes {
                    let export = Export { path: path.clone(), name: split_member(&change.name).0.to_owned() };
                    if !trace.exports.contains(&export) || *spares_own_file && user == path {
                        continue;
                    }
                    let changes = match is.outcome(&was, &found.target, &export) {
                        Outcome::Becomes(changes) => changes,
                        Outcome::Stands | Outcome::Unsure => vec![change.clone()],
                    };
                    let overlaps = changes
                        .iter()
                        .filter_map(|change| Overlap::of_use((path, change), using, Meets::WeUse));
                    for overlap in overlaps.filter(|overlap| overlap.confidence == Confidence::High) {
                        let Meets::WeUse(how) = &overlap.meets else { continue };
                        let what = wording::deed(&overlap.name, how, MAX_NAME_CHARS);
                        let why = overlap
                            .broken
                            .map(|it| format!(": {}", wording::reason(&it, "", MAX_NAME_CHARS)));
                        let why = why.unwrap_or_default();
                        breaks.push(format!("{name} {what} in {path}, and {user} has begun to use it{why}"));
                    }
                }
            }
        }
        Ok(breaks)
    }
}
