//! What a source file exports and uses, and how two versions of it differ in that.
//!
//! An [`Outline`] holds names, shapes, hashes and line numbers, never code. Finding the file that an import means
//! needs the disk, so that is the caller's job.

pub mod abridge;
mod bindings;
mod builder;
mod compare;
pub mod fit;
mod hash;
mod languages;
mod layout;
pub mod migration;
pub mod overlap;
mod reading;
pub mod reexports;
pub mod shape;
pub mod sketch;
pub mod spelling;
mod syntax;
#[cfg(test)]
mod tests;
pub mod wording;
pub mod words;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use compare::{Change, How, compare, new_uses};
pub use languages::{Family, Language};

use self::shape::{Handling, Shape, Site, wire};
use crate::diff::Lines;

/// A larger file has no outline, and is compared by its lines alone.
pub const SIZE_LIMIT: usize = 512 << 10;
/// The name of a link that passes on every name of its module.
pub const EVERYTHING: &str = "*";
/// Stands for a CommonJS module as the owner of names that it may set later on.
const MODULE: &str = "exports";
/// The name of a JavaScript module's default export.
pub const DEFAULT: &str = "default";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outline {
    /// What other files can use, in the order of the source.
    pub declarations: Vec<Declaration>,
    pub links: Vec<Link>,
    /// Sorted by target.
    pub uses: Vec<Use>,
    /// A hash of the text that could not be parsed, if there is any.
    pub flaws: Option<u64>,
    /// What it declares beside its exports, each with its signature: JavaScript's own names, the methods of
    /// Rust's trait implementations, and the attributes that methods set.
    pub private: Vec<(String, u64)>,
    /// A hash of the code through which it may export more than can be read, if there is any.
    pub openings: Option<u64>,
    /// The types that it does not export, on which its exports may rest.
    pub own_types: Vec<Declaration>,
    /// It is large and seldom needed, so only an outline that has just been parsed has it.
    #[serde(skip)]
    pub handling: Option<Arc<Handling>>,
}

/// An export. A method is one of its own, named `Type.method`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    /// Neither hash depends on layout, comments or the declaration's own name.
    pub signature: u64,
    pub body: u64,
    pub shape: Shape,
    pub lines: Lines,
    pub is_function: bool,
    /// An annotation can name it.
    pub is_type: bool,
    /// It is only another name for something, or for a call's result, whose shape is not known here.
    pub is_alias: bool,
    /// It has the members of another type too.
    pub inherits: bool,
    /// Part of it could not be parsed.
    pub is_flawed: bool,
    /// Other files get no value by it: it is an interface or the like, or is exported with `export type`.
    pub is_type_only: bool,
    /// The statement that exports it, if that stands apart.
    pub listed: Option<Lines>,
}

/// A name that a file passes on from another module: a re-export, or any import in Python and Rust.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    pub name: String,
    pub target: Reference,
    pub line: u32,
    /// The whole statement, any line of which may say where it leads.
    pub statement: Lines,
    /// It passes on types, and no values.
    pub is_type_only: bool,
}

/// A module as the source spells it, and the names that lead on from there. No module means the file's own scope.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reference {
    pub module: String,
    pub path: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Use {
    pub target: Reference,
    /// Each line that spells it, once for each time.
    pub lines: Vec<u32>,
    /// How many of those times it stands for a value, and not just for a type.
    pub values: usize,
    /// A sorted hash of each different thing that the file does with it.
    pub manners: Vec<u32>,
}

/// An export and the file that has it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Export {
    pub path: String,
    pub name: String,
}

/// An export that some work has begun to use, or to use in a new way.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Used {
    pub path: String,
    pub name: String,
    /// What the work does with it, if that is known.
    #[serde(default, deserialize_with = "wire::if_readable", skip_serializing_if = "Option::is_none")]
    pub sites: Option<Vec<Site>>,
}

/// What one checkout's unmerged work has done to one file, in names and shapes. This is all that other machines get.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub changes: Vec<Change>,
    /// The exports that it has begun to use.
    pub uses: Vec<Used>,
    /// What it has begun to do with values that may be of the types among those.
    #[serde(deserialize_with = "wire::if_readable", skip_serializing_if = "Option::is_none")]
    pub loose: Option<Vec<Site>>,
    /// The names that it still passes on, by a new way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
}

impl Reference {
    pub fn new(module: &str, path: &[&str]) -> Self {
        Self { module: module.to_owned(), path: path.iter().map(|&name| name.to_owned()).collect() }
    }

    pub fn then(&self, names: &[&str]) -> Self {
        let mut longer = self.clone();
        longer.path.extend(names.iter().map(|&name| name.to_owned()));
        longer
    }
}

impl Link {
    /// Equal for links that pass on the same, under whatever name.
    fn lead(&self) -> (&Reference, bool) {
        (&self.target, self.is_type_only)
    }
}

impl Outline {
    /// `None` for text that is too large, or once `has_time` says no. Broken source gives what can be read.
    pub fn of(language: &Language, bytes: &[u8], has_time: &mut dyn FnMut() -> bool) -> Option<Self> {
        if bytes.len() > SIZE_LIMIT {
            return None;
        }
        crate::effort::Effort::Parse.note();
        let text = String::from_utf8_lossy(bytes);
        let parsed = syntax::parse(language, &text, has_time)?;
        let tree = syntax::Tree::flatten(language, &parsed, &text)?;
        has_time().then(|| builder::outline(language, tree.root()))
    }

    pub fn declaration(&self, name: &str) -> Option<&Declaration> {
        self.declarations.iter().find(|declaration| declaration.name == name)
    }

    pub fn link(&self, name: &str) -> Option<&Link> {
        self.links.iter().find(|link| link.name == name)
    }

    pub fn use_of(&self, target: &Reference) -> Option<&Use> {
        Some(&self.uses[self.uses.binary_search_by(|known| known.target.cmp(target)).ok()?])
    }

    /// The links that pass on every name of a module.
    pub fn globs(&self) -> impl Iterator<Item = &Link> {
        self.links.iter().filter(|link| link.name == EVERYTHING)
    }

    /// Those of its globs that `other` lacks.
    fn globs_beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Link> {
        self.globs().filter(|glob| !other.globs().any(|known| known.lead() == glob.lead()))
    }

    /// The exports that it spells out, methods aside.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let declared = self.declarations.iter().map(|declaration| declaration.name.as_str());
        let linked = self.links.iter().map(|link| link.name.as_str());
        declared.chain(linked).filter(|name| *name != EVERYTHING && split_member(name).1.is_none())
    }
}

/// The export that a declaration's name belongs to, and the method if it is one.
pub fn split_member(name: &str) -> (&str, Option<&str>) {
    name.split_once('.').map_or((name, None), |(owner, member)| (owner, Some(member)))
}
