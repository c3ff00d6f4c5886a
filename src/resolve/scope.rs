//! What a file's names stand for in one version of the tree.

use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;

use analysis::content::Content;
use analysis::symbols::reexports::{Meaning, Reexports, Scope, Versions};
use analysis::symbols::{Declaration, Export, Language, Outline, Reference, split_member};
use githook::{ObjectId, Repo};

use super::{Outliner, Resolver};

/// No file has this name, so a search for it visits every file behind a module.
const NO_NAME: &str = "\0";

/// Where one version of a repository's files is.
#[derive(Clone, Copy)]
pub enum Tree<'a> {
    Disk(&'a Path),
    /// Modules are found among the files under `top` and the `changed` paths, and then read from the commit.
    Commit {
        repo: &'a Repo,
        commit: Option<ObjectId>,
        top: &'a Path,
        changed: &'a [String],
    },
}

impl<'a> Tree<'a> {
    fn resolver(self, outliner: Outliner<'a>) -> Resolver<'a> {
        match self {
            Self::Disk(top) => Resolver::new(top, Vec::new(), outliner),
            Self::Commit { repo, commit, top, changed } => {
                Resolver { commit: Some((repo, commit)), ..Resolver::new(top, changed.to_vec(), outliner) }
            }
        }
    }

    /// As [`Resolver::reexports`].
    pub fn reexports(
        trees: [Self; 2],
        outliner: Outliner<'a>,
        path: &str,
        versions: [&Content; 2],
        has_time: &dyn Fn() -> bool,
    ) -> Option<Reexports> {
        Resolver::reexports(trees.map(|tree| tree.resolver(outliner)).each_ref(), path, versions, has_time)
    }
}

impl Resolver<'_> {
    /// What became of the names that `path` passes on, with each of its two versions followed by its own resolver.
    pub fn reexports(
        resolvers: [&Self; 2],
        path: &str,
        versions: [&Content; 2],
        has_time: &dyn Fn() -> bool,
    ) -> Option<Reexports> {
        let [was, is] = [0, 1].map(|at| File { resolver: resolvers[at], path, content: versions[at] });
        let [before, after] = [&was, &is].map(|file| (file.resolver.outliner)(path, file.content));
        Versions { family: Language::of(path)?.family, before: &*before?, after: &*after? }
            .follow([&was, &is], has_time)
    }
}

struct File<'a> {
    resolver: &'a Resolver<'a>,
    path: &'a str,
    content: &'a Content,
}

impl File<'_> {
    fn outline(&self, path: &str) -> Option<Rc<Outline>> {
        let content = if path == self.path { self.content.clone() } else { self.resolver.content(path) };
        (self.resolver.outliner)(path, &content)
    }

    /// The declaration of an export, and then those of its methods.
    fn declared(&self, export: &Export) -> Option<Meaning> {
        let outline = self.outline(&export.path)?;
        let mut declarations = vec![outline.declaration(&export.name)?.clone()];
        let is_method = |found: &&Declaration| matches!(split_member(&found.name), (owner, Some(_)) if owner == export.name);
        declarations.extend(outline.declarations.iter().filter(is_method).cloned());
        let is_sound = declarations.iter().all(|found| !found.is_flawed);
        Some(if is_sound { Meaning::Declared(export.clone(), declarations) } else { Meaning::Unsure })
    }
}

impl Scope for File<'_> {
    fn meaning(&self, target: &Reference) -> Meaning {
        let trace = self.resolver.trace(self.path, self.content, target);
        match trace.reached {
            Some(0) => {
                trace.exports.iter().find_map(|export| self.declared(export)).unwrap_or(Meaning::Module)
            }
            None if !trace.is_lost && !trace.is_blind => Meaning::Nothing,
            _ => Meaning::Unsure,
        }
    }

    fn names(&self, target: &Reference) -> BTreeSet<String> {
        let visited = self.resolver.trace(self.path, self.content, &target.then(&[NO_NAME])).exports;
        let files = visited.iter().filter(|export| export.name == NO_NAME && export.path != self.path);
        let outlines: Vec<_> = files.filter_map(|export| self.outline(&export.path)).collect();
        outlines.iter().flat_map(|outline| outline.names()).map(str::to_owned).collect()
    }
}
