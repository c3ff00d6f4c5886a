//! Following a use to the declaration that it means, through a working tree's modules and barrels.

mod built;
mod files;
mod go;
mod javascript;
mod packages;
mod python;
mod rust;
mod scope;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use analysis::content::Content;
use analysis::symbols::words::has_word;
use analysis::symbols::{DEFAULT, Export, Family, Language, Outline, Reference};
use githook::{ObjectId, Repo};

pub use packages::Packages;
pub use scope::Outcome;

use self::files::{Files, Kind, folders, join, parent, read_small};

/// The most links that lead from one use to its declaration.
const MAX_HOPS: usize = 32;

/// Gives the outline of some content, or nothing when it cannot be had in time.
pub type Outliner<'a> = &'a dyn Fn(&str, &Content) -> Option<Rc<Outline>>;

/// What a module's name stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Module {
    /// One file, or all those of a Go package.
    Files(Vec<String>),
    /// A declaration file and the script that it describes.
    Twins(String, String),
    /// Something outside the repository.
    External,
    Unknown,
}

/// Where a use leads.
#[derive(Debug, Default)]
pub struct Trace {
    /// Each export on the way. For a name that is not there, each file that could have had it.
    pub exports: Vec<Export>,
    /// A module on the way could not be found.
    pub is_lost: bool,
    /// The way left the repository, or led through a file that may have more names than can be read from it.
    is_blind: bool,
    /// A link on the way passes on no value.
    is_type_only: bool,
    reached: Reached,
    seen: HashSet<(String, Vec<String>)>,
}

impl Trace {
    /// How many names of the use lie beyond the declaration that it leads to.
    pub fn left_over(&self) -> usize {
        self.reached.unwrap_or(0)
    }
}

/// Where one version of a repository's files is.
#[derive(Clone, Copy)]
pub enum Tree<'a> {
    Disk(&'a Path),
    /// Its manifests and installed packages are taken from the working tree at `top`.
    Commit {
        repo: &'a Repo,
        commit: Option<ObjectId>,
        top: &'a Path,
    },
}

impl<'a> Tree<'a> {
    /// `assumed` paths count as files even where they are missing.
    pub fn resolver(self, assumed: Vec<String>, outliner: Outliner<'a>) -> Resolver<'a> {
        let files = Arc::new(match self {
            Self::Disk(top) => Files::on_disk(top, assumed),
            Self::Commit { top, .. } => Files::in_commit(top, assumed),
        });
        let (packages, javascript, crates, contents, modules) = Default::default();
        Resolver { tree: self, files, outliner, packages, javascript, crates, contents, modules }
    }

    /// For the tree as it will be once `path` has this content.
    pub fn resolver_with(self, path: &str, content: &Content, outliner: Outliner<'a>) -> Resolver<'a> {
        let assumed = (*content != Content::Absent).then(|| path.to_owned());
        let resolver = self.resolver(assumed.into_iter().collect(), outliner);
        resolver.contents.borrow_mut().insert(path.to_owned(), content.clone());
        resolver
    }
}

pub struct Resolver<'a> {
    tree: Tree<'a>,
    files: Arc<Files>,
    outliner: Outliner<'a>,
    packages: Packages,
    javascript: OnceCell<javascript::Modules>,
    crates: OnceCell<Vec<(String, String)>>,
    contents: RefCell<HashMap<String, Content>>,
    modules: RefCell<HashMap<(String, String), Module>>,
}

impl Resolver<'_> {
    /// Has it find a workspace's packages together with the other resolvers that share these.
    pub fn sharing(self, packages: &Packages) -> Self {
        Self { packages: packages.clone(), ..self }
    }

    /// Follows a use in the file at `from`, whose own links are taken from `content` and not from the tree.
    pub fn trace(&self, from: &str, content: &Content, target: &Reference) -> Trace {
        let Some(language) = Language::of(from) else { return Trace::default() };
        let in_tree = self.contents.borrow_mut().insert(from.to_owned(), content.clone());
        let search = || {
            let mut trace = Trace::default();
            let mut search = Search { resolver: self, family: language.family, trace: &mut trace };
            trace.reached = search.reference(from, target, &[], 0);
            (!self.was_misled()).then_some(trace)
        };
        let trace = (0..MAX_HOPS).find_map(|_| search());
        match in_tree {
            Some(content) => self.contents.borrow_mut().insert(from.to_owned(), content),
            None => self.contents.borrow_mut().remove(from),
        };
        trace.unwrap_or(Trace { is_lost: true, ..Trace::default() })
    }

    /// Whether the disk has answered wrongly for a commit. What was built on its answers is then forgotten.
    fn was_misled(&self) -> bool {
        let Tree::Commit { repo, commit, .. } = self.tree else { return false };
        let is_wrong = self.files.correct(|folder| repo.entries(commit, folder).unwrap_or_default());
        if is_wrong {
            self.modules.borrow_mut().clear();
            self.javascript.get().into_iter().for_each(javascript::Modules::forget);
        }
        is_wrong
    }

    fn content(&self, path: &str) -> Content {
        let read = || match self.tree {
            Tree::Commit { repo, commit, .. } => repo.content(commit, path).unwrap_or(Content::Absent),
            Tree::Disk(top) => read_small(&top.join(path)).map_or(Content::Absent, Content::text),
        };
        self.contents.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn module(&self, family: Family, from: &str, name: &str) -> Module {
        let javascript =
            || self.javascript.get_or_init(|| javascript::Modules::new(&self.files, &self.packages));
        let find = || match family {
            Family::Go => go::module(&self.files, from, name),
            _ if name.is_empty() => Module::Files(vec![from.to_owned()]),
            Family::JavaScript => javascript().find(&self.files, from, name),
            Family::Python => python::module(&self.files, from, name),
            Family::Rust => Module::Unknown,
        };
        self.modules.borrow_mut().entry((from.to_owned(), name.to_owned())).or_insert_with(find).clone()
    }
}

struct Search<'a> {
    resolver: &'a Resolver<'a>,
    family: Family,
    trace: &'a mut Trace,
}

/// How many names of a path were left over at the declaration that it led to. `None` when it led to none.
type Reached = Option<usize>;

impl Search<'_> {
    fn reference(&mut self, from: &str, target: &Reference, rest: &[String], hops: usize) -> Reached {
        let path = [&target.path, rest].concat();
        match self.resolver.module(self.family, from, &target.module) {
            Module::Files(files) => {
                self.among(files.iter(), |search, file| search.file(file, &path, hops + 1))
            }
            Module::Twins(types, script) => {
                self.file(&types, &path, hops + 1).max(self.file(&script, &path, hops + 1))
            }
            Module::External => self.blind(),
            Module::Unknown => {
                self.trace.is_lost = true;
                None
            }
        }
    }

    fn blind(&mut self) -> Reached {
        self.trace.is_blind = true;
        None
    }

    /// Tries each place. If any has the name, the others are no part of the way.
    fn among<T>(
        &mut self,
        places: impl Iterator<Item = T>,
        look: impl Fn(&mut Self, T) -> Reached,
    ) -> Reached {
        let (mut reached, mut in_vain) = (None, Vec::new());
        for place in places {
            let mark = self.trace.exports.len();
            match look(self, place) {
                None => in_vain.extend(self.trace.exports.drain(mark..)),
                found => reached = found,
            }
            // Go declares one name in several files, each for another platform.
            if reached.is_some() && self.family != Family::Go {
                break;
            }
        }
        self.trace.exports.extend(in_vain.into_iter().filter(|_| reached.is_none()));
        reached
    }

    fn file(&mut self, file: &str, path: &[String], hops: usize) -> Reached {
        let Some((name, rest)) = path.split_first() else { return Some(0) };
        if hops > MAX_HOPS {
            return self.blind();
        }
        let (files, is_rust) = (&self.resolver.files, self.family == Family::Rust);
        // Rust keeps modules apart from functions of the same name.
        if let Some(module) =
            is_rust.then(|| rust::module(files, file, name)).flatten().filter(|_| !rest.is_empty())
        {
            return self.file(&module, rest, hops + 1);
        }
        let is_first_visit = self.trace.seen.insert((file.to_owned(), path.to_vec()));
        if let Some(left) = is_first_visit.then(|| self.scope(file, path, hops)).flatten() {
            return Some(left);
        }
        match self.family {
            Family::Python => self.file(&python::submodule(files, file, name)?, rest, hops + 1),
            Family::Rust if !rest.is_empty() => {
                let crates = self.resolver.crates.get_or_init(|| rust::crates(files, file));
                match crates.iter().find(|(known, _)| known == name) {
                    Some((_, root)) => self.file(root, rest, hops + 1),
                    None => self.blind(),
                }
            }
            // The default import of a CommonJS module is all of its exports.
            Family::JavaScript if name == DEFAULT && !rest.is_empty() => self.file(file, rest, hops + 1),
            _ => None,
        }
    }

    /// Looks for the first name of `path` among what `file` declares and passes on.
    fn scope(&mut self, file: &str, path: &[String], hops: usize) -> Reached {
        let (name, rest) = path.split_first()?;
        self.trace.exports.push(Export { path: file.to_owned(), name: name.clone() });
        let content = self.resolver.content(file);
        let Some(text) = content.bytes() else { return self.blind() };
        if !self.may_provide(text, name) {
            return None;
        }
        let Some(outline) = (self.resolver.outliner)(file, &content) else { return self.blind() };
        if outline.declaration(name).is_some() {
            return Some(rest.len());
        }
        if let Some(link) = outline.link(name) {
            let reached = self.reference(file, &link.target, rest, hops);
            self.trace.is_type_only |= link.is_type_only && reached.is_some();
            return reached;
        }
        // A macro or a branch may declare a name that the outline lacks.
        self.trace.is_blind |= outline.flaws.is_some()
            || outline.openings.is_some()
            || self.family != Family::JavaScript && has_word(text, name);
        // A Go file's dot imports are its own, and `export *` leaves the default out.
        let mut globs: Vec<_> =
            outline.globs().filter(|_| name != DEFAULT || has_word(text, "require")).collect();
        // In Python a later import replaces an earlier one.
        if self.family == Family::Python {
            globs.reverse();
        }
        // A module that is passed on in both ways keeps its values.
        globs.sort_by_key(|link| link.is_type_only);
        let is_private = self.family == Family::Go && hops > 1;
        self.among(globs.into_iter().filter(|_| !is_private), |search, link| {
            let glob = &link.target;
            // A glob's own path must not be sought through the same globs again.
            let key = (format!("{file} *"), [std::slice::from_ref(&glob.module), &glob.path].concat());
            search.trace.seen.insert(key.clone()).then_some(())?;
            let mark = search.trace.exports.len();
            let reached = search.reference(file, glob, path, hops);
            search.trace.seen.remove(&key);
            // A glob of an enum's variants ends at the enum, and says nothing of the name.
            if reached.is_some_and(|left| left >= path.len()) {
                search.trace.exports.truncate(mark);
                return None;
            }
            search.trace.is_type_only |= link.is_type_only && reached.is_some();
            reached
        })
    }

    /// Most files behind a barrel neither spell the name nor pass on another module, and need no parsing.
    fn may_provide(&self, text: &[u8], name: &str) -> bool {
        let holds = |part: &str| memchr::memmem::find(text, part.as_bytes()).is_some();
        has_word(text, name)
            || match self.family {
                Family::JavaScript => {
                    name == DEFAULT || ["* from", "*from", "require("].into_iter().any(holds)
                }
                Family::Python => holds("import *"),
                Family::Rust => ["::*", "*,", "*}"].into_iter().any(holds),
                Family::Go => holds(". \""),
            }
    }
}
