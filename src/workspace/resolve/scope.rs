//! What a file's names stand for, and how that differs between two trees.

use std::collections::BTreeSet;
use std::rc::Rc;

use analysis::content::Content;
use analysis::symbols::reexports::{Meaning, Scope, differences};
use analysis::symbols::{Change, Declaration, Export, Family, Outline, Reference, split_member};

use super::{Resolver, Trace};

/// No file has this name, so a search for it visits every file behind a module.
const NO_NAME: &str = "\0";

/// One version of a file, in one tree.
pub struct File<'a> {
    resolver: &'a Resolver<'a>,
    path: &'a str,
    content: Content,
}

/// What a change comes to for one use, once that is followed in the tree that has the change.
pub enum Outcome {
    Stands,
    /// The use gets past the change by another way, to a declaration that differs in these ways if at all.
    Becomes(Vec<Change>),
    Unsure,
}

impl Resolver<'_> {
    /// The file at `path`, with this content instead of the tree's if there is any.
    pub fn file<'a>(&'a self, path: &'a str, content: Option<&Content>) -> File<'a> {
        File { resolver: self, path, content: content.cloned().unwrap_or_else(|| self.content(path)) }
    }
}

impl File<'_> {
    pub fn trace(&self, target: &Reference) -> Trace {
        self.resolver.trace(self.path, &self.content, target)
    }

    /// For a use that leads through `export`. This is the file that has the use, in the tree with the change, and
    /// `before` is the same in a tree without it.
    pub fn outcome(&self, before: &Self, target: &Reference, export: &Export) -> Outcome {
        let trace = self.trace(target);
        let Some(family) = Family::of(self.path) else { return Outcome::Unsure };
        // Go declares one name in several files, each for another platform, and one does not stand in for another.
        let is_twin = || {
            let known = before.trace(target).exports;
            trace.exports.iter().all(|reached| known.contains(reached))
        };
        match self.meaning_of(&trace) {
            Meaning::Unsure => Outcome::Unsure,
            Meaning::Nothing => Outcome::Stands,
            _ if trace.exports.contains(export) || family == Family::Go && is_twin() => Outcome::Stands,
            now => {
                let sides = [(before as &dyn Scope, before.meaning(target)), (self, now)];
                Outcome::Becomes(differences(family, &export.name, target, sides))
            }
        }
    }

    fn outline(&self, path: &str) -> Option<Rc<Outline>> {
        let content = if path == self.path { self.content.clone() } else { self.resolver.content(path) };
        (self.resolver.outliner)(path, &content)
    }

    fn meaning_of(&self, trace: &Trace) -> Meaning {
        match trace.reached {
            Some(_) => {
                let declared = |export| self.declared(export, trace.is_type_only);
                trace.exports.iter().find_map(declared).unwrap_or(Meaning::Module)
            }
            None if trace.is_lost || trace.is_blind => Meaning::Unsure,
            None => Meaning::Nothing,
        }
    }

    /// The declaration of an export, and then those of its methods.
    fn declared(&self, export: &Export, is_type_only: bool) -> Option<Meaning> {
        let outline = self.outline(&export.path)?;
        let mut declarations = vec![outline.declaration(&export.name)?.clone()];
        declarations[0].is_type_only |= is_type_only;
        let is_method = |found: &&Declaration| matches!(split_member(&found.name), (owner, Some(_)) if owner == export.name);
        declarations.extend(outline.declarations.iter().filter(is_method).cloned());
        let is_sound = declarations.iter().all(|found| !found.is_flawed);
        Some(if is_sound { Meaning::Declared(export.clone(), declarations) } else { Meaning::Unsure })
    }
}

impl Scope for File<'_> {
    fn meaning(&self, target: &Reference) -> Meaning {
        self.meaning_of(&self.trace(target))
    }

    fn names(&self, target: &Reference) -> BTreeSet<String> {
        let visited = self.trace(&target.then(&[NO_NAME])).exports;
        let files = visited.iter().filter(|export| export.name == NO_NAME && export.path != self.path);
        let outlines: Vec<_> = files.filter_map(|export| self.outline(&export.path)).collect();
        outlines.iter().flat_map(|outline| outline.names()).map(str::to_owned).collect()
    }
}
