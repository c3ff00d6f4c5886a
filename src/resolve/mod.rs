//! Following a use to the declaration that it means, through a working tree's modules and barrels.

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
use std::path::{Path, PathBuf};
use std::rc::Rc;

use analysis::content::Content;
use analysis::symbols::words::has_word;
use analysis::symbols::{DEFAULT, Export, Family, Language, Outline, Reference, SIZE_LIMIT};
use githook::{ObjectId, Repo};

pub use scope::Tree;

/// The most links that lead from one use to its declaration.
const MOST_HOPS: usize = 32;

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
    reached: Reached,
    seen: HashSet<(String, Vec<String>)>,
}

/// The files of a working tree, by the paths that git knows them by.
pub struct Files {
    top: PathBuf,
    /// Paths that count as files though they are not on disk, because one side deleted or has yet to write them.
    assumed: Vec<String>,
}

impl Files {
    fn has(&self, path: &str) -> bool {
        self.assumed.iter().any(|assumed| assumed == path) || self.top.join(path).is_file()
    }

    fn text(&self, path: &str) -> Option<String> {
        read_small(&self.top.join(path)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// The paths of what is directly in `folder`, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.top.join(folder)).into_iter().flatten().flatten();
        let mut paths: Vec<String> =
            entries.filter_map(|entry| Some(join(folder, entry.file_name().to_str()?))).collect();
        paths.extend(self.assumed.iter().filter(|path| parent(path) == folder).cloned());
        paths.sort();
        paths.dedup();
        paths
    }
}

/// Reads a regular file within the size limit. Opening a pipe would wait for ever.
fn read_small(path: &Path) -> std::io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    match metadata.is_file() && metadata.len() <= SIZE_LIMIT as u64 {
        true => std::fs::read(path),
        false => Err(std::io::ErrorKind::InvalidData.into()),
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders that hold `path`, innermost first, ending with the top.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

fn join(folder: &str, name: &str) -> String {
    [folder, name].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("/")
}

pub struct Resolver<'a> {
    files: Files,
    outliner: Outliner<'a>,
    /// Where source files are read from instead of the disk.
    commit: Option<(&'a Repo, Option<ObjectId>)>,
    javascript: OnceCell<javascript::Modules>,
    crates: OnceCell<Vec<(String, String)>>,
    contents: RefCell<HashMap<String, Content>>,
    modules: RefCell<HashMap<(String, String), Module>>,
}

impl<'a> Resolver<'a> {
    /// `assumed` paths count as files even where they are missing.
    pub fn new(top: &Path, assumed: Vec<String>, outliner: Outliner<'a>) -> Self {
        let (javascript, crates, contents, modules) = Default::default();
        Self {
            files: Files { top: top.to_owned(), assumed },
            outliner,
            commit: None,
            javascript,
            crates,
            contents,
            modules,
        }
    }

    /// Follows a use in the file at `from`, whose own links are taken from `content` and not from the disk.
    pub fn trace(&self, from: &str, content: &Content, target: &Reference) -> Trace {
        let mut trace = Trace::default();
        let Some(language) = Language::of(from) else { return trace };
        let on_disk = self.contents.borrow_mut().insert(from.to_owned(), content.clone());
        let mut search = Search { resolver: self, family: language.family, trace: &mut trace };
        trace.reached = search.reference(from, target, &[], 0);
        match on_disk {
            Some(content) => self.contents.borrow_mut().insert(from.to_owned(), content),
            None => self.contents.borrow_mut().remove(from),
        };
        trace
    }

    fn content(&self, path: &str) -> Content {
        let read = || match self.commit {
            Some((repo, commit)) => repo.content(commit, path).unwrap_or(Content::Absent),
            None => read_small(&self.files.top.join(path)).map_or(Content::Absent, Content::text),
        };
        self.contents.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn module(&self, family: Family, from: &str, name: &str) -> Module {
        let find = || match family {
            Family::Go => go::module(&self.files, from, name),
            _ if name.is_empty() => Module::Files(vec![from.to_owned()]),
            Family::JavaScript => self.javascript.get_or_init(|| javascript::Modules::new(&self.files)).find(
                &self.files,
                from,
                name,
            ),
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
        if hops > MOST_HOPS {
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
            return self.reference(file, &link.target, rest, hops);
        }
        // A macro or a branch may declare a name that the outline lacks.
        self.trace.is_blind |=
            outline.flaws.is_some() || self.family != Family::JavaScript && has_word(text, name);
        // A Go file's dot imports are its own, and `export *` leaves the default out.
        let globs = outline.globs().filter(|_| name != DEFAULT || has_word(text, "require"));
        let is_private = self.family == Family::Go && hops > 1;
        self.among(globs.filter(|_| !is_private), |search, glob| {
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
