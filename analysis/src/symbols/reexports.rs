//! What became of the names that a file passes on, which its two versions alone do not tell.
//!
//! A lost `export *` takes along whatever its module declares, and a re-export that points elsewhere has changed
//! as much as the two declarations differ.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{
    Change, DEFAULT, Declaration, Export, Family, How, Link, Outline, Reference, Work, compare, split_member,
};

/// The most names of one file that are followed.
const MAX_FOLLOWED: usize = 2000;

/// What a reference stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Meaning {
    /// Its declaration and those of its methods, as the declaring file spells them.
    Declared(Export, Vec<Declaration>),
    Module,
    /// Every file on the way was read, and none has it.
    Nothing,
    /// The way leads out of the repository, or through a file that cannot be found or read.
    Unsure,
}

impl Meaning {
    fn is_found(&self) -> bool {
        matches!(self, Self::Declared(..) | Self::Module)
    }
}

/// One version of a file, in the tree that it belongs to.
pub trait Scope {
    fn meaning(&self, target: &Reference) -> Meaning;
    /// The names of the module that `target` stands for.
    fn names(&self, target: &Reference) -> BTreeSet<String>;
}

/// What to put right in the result of [`compare`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reexports {
    pub changes: Vec<Change>,
    /// The names that it provided and now comes by otherwise, if at all.
    pub followed: BTreeSet<String>,
    /// Those of them that it still provides.
    pub kept: BTreeSet<String>,
}

/// How a file comes by a name.
#[derive(PartialEq)]
enum Way<'a> {
    Declared,
    Link((&'a Reference, bool)),
    Globs,
}

fn way<'a>(outline: &'a Outline, name: &str) -> Way<'a> {
    match outline.link(name) {
        _ if outline.declaration(name).is_some() => Way::Declared,
        Some(link) => Way::Link(link.lead()),
        None => Way::Globs,
    }
}

fn own(name: &str) -> Reference {
    Reference::new("", &[name])
}

/// Two versions of one file.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub path: &'a str,
    pub before: &'a Outline,
    pub after: &'a Outline,
}

impl<'a> Versions<'a> {
    /// A Go file passes nothing on, and a half-typed one shows nothing.
    fn family(&self) -> Option<Family> {
        let is_readable = self.after.flaws.is_none() || self.before.flaws == self.after.flaws;
        Family::of(self.path).filter(|family| *family != Family::Go && is_readable)
    }

    /// Whether there is anything to follow.
    pub fn may_differ(&self) -> bool {
        let Self { before, after, .. } = self;
        self.family().is_some()
            && (before.globs_beyond(after).next().is_some()
                || self.rerouted().chain(self.newly_spelled()).next().is_some()
                || self.tells_additions() && after.globs_beyond(before).next().is_some())
    }

    /// Elsewhere than in JavaScript, a new link is mostly an import for the file's own use.
    fn tells_additions(&self) -> bool {
        self.family() == Some(Family::JavaScript)
            && (self.before.flaws.is_none() || self.before.flaws == self.after.flaws)
    }

    /// The names that were spelled out before, and may now come another way.
    fn rerouted(&self) -> impl Iterator<Item = &'a str> {
        let Self { path, before, after } = *self;
        // A Python package provides its modules without naming them.
        let has_more = after.globs().next().is_some() || path.rsplit('/').next() == Some("__init__.py");
        before.names().filter(move |name| match way(after, name) {
            Way::Globs => has_more,
            now => now != way(before, name),
        })
    }

    /// New re-exports, and new declarations that may hide what a glob gave.
    fn newly_spelled(&self) -> impl Iterator<Item = &'a str> {
        let Self { before, after, .. } = *self;
        let (tells, had_globs) = (self.tells_additions(), before.globs().next().is_some());
        after.names().filter(move |name| {
            tells && (had_globs || after.link(name).is_some()) && way(before, name) == Way::Globs
        })
    }

    /// Follows each such name in both trees. `None` once `has_time` says no.
    pub fn follow(&self, [was, is]: [&dyn Scope; 2], has_time: &dyn Fn() -> bool) -> Option<Reexports> {
        let Self { before, after, .. } = self;
        let mut found = Reexports::default();
        if !self.may_differ() {
            return Some(found);
        }
        // A glob leaves the default out, and what the file spells out itself hides the glob's.
        let behind = |scope: &dyn Scope, outline: &Outline, other: &Outline| -> BTreeSet<String> {
            let names = outline.globs_beyond(other).flat_map(|glob| scope.names(&glob.target));
            names.filter(|name| name != DEFAULT && way(outline, name) == Way::Globs).collect()
        };
        let mut old = behind(was, before, after);
        old.extend(self.rerouted().map(str::to_owned));
        let mut new = if self.tells_additions() { behind(is, after, before) } else { BTreeSet::new() };
        new.extend(self.newly_spelled().map(str::to_owned));

        for name in old.iter().chain(new.difference(&old)).take(MAX_FOLLOWED) {
            has_time().then_some(())?;
            if old.contains(name) || was.meaning(&own(name)).is_found() {
                self.judge(name, [was, is], &mut found);
            } else if matches!(way(after, name), Way::Link(_)) {
                found.changes.push(Change::new(name, How::Added));
            }
        }
        // A parse that was cut short looks like a file that cannot be read.
        has_time().then_some(found)
    }

    /// Replaces what was `found` of these names by what the trees say now.
    pub fn follow_again(&self, found: &mut Reexports, names: BTreeSet<&str>, scopes: [&dyn Scope; 2]) {
        for name in names {
            if found.followed.contains(name) {
                found.changes.retain(|change| split_member(&change.name).0 != name);
                found.kept.remove(name);
                self.judge(name, scopes, found);
            }
        }
    }

    fn judge(&self, name: &str, [was, is]: [&dyn Scope; 2], found: &mut Reexports) {
        found.followed.insert(name.to_owned());
        match (was.meaning(&own(name)), self.meaning_now(is, name), self.family()) {
            (_, Meaning::Unsure, _) | (Meaning::Nothing, Meaning::Nothing, _) | (_, _, None) => {}
            (earlier, Meaning::Nothing, _) => {
                let successor = |link: &&str| match (&earlier, is.meaning(&own(link))) {
                    (Meaning::Declared(old, _), Meaning::Declared(new, _)) => *old == new,
                    _ => false,
                };
                let renamed = self.newly_spelled().find(successor).map(|to| How::Renamed(to.to_owned()));
                found.changes.push(Change::new(name, renamed.unwrap_or(How::Removed)));
            }
            (earlier, now, Some(family)) => {
                found.changes.extend(differences(family, name, &own(name), [(was, earlier), (is, now)]));
                found.kept.insert(name.to_owned());
            }
        }
    }

    /// A glob that was there all along is no reason to doubt that a name is gone, even if it cannot be followed.
    fn meaning_now(&self, is: &dyn Scope, name: &str) -> Meaning {
        let is_unsure = |glob: &Link| is.meaning(&glob.target.then(&[name])) == Meaning::Unsure;
        let mut new_globs = self.after.globs_beyond(self.before);
        match is.meaning(&own(name)) {
            Meaning::Unsure if way(self.after, name) == Way::Globs && !new_globs.any(is_unsure) => {
                Meaning::Nothing
            }
            meaning => meaning,
        }
    }
}

/// How what `target` stood for differs from what it stands for now, as changes to `name`. A module's names are
/// its members.
pub fn differences(
    family: Family,
    name: &str,
    target: &Reference,
    sides: [(&dyn Scope, Meaning); 2],
) -> Vec<Change> {
    let [(_, earlier), (_, now)] = &sides;
    match (earlier, now) {
        // A change to that declaration is its own file's, but the way there may have lost its value.
        (Meaning::Declared(old, was), Meaning::Declared(new, is)) if old == new => {
            let is_lost = is[0].is_type_only && !was[0].is_type_only;
            return Vec::from_iter(is_lost.then(|| Change::new(name, How::TypeOnly)));
        }
        (Meaning::Declared(..), Meaning::Declared(..)) | (Meaning::Module, Meaning::Module) => {}
        (Meaning::Module, Meaning::Declared(_, found)) if found[0].is_function => {
            return vec![Change::new(name, How::Signature)];
        }
        _ => return Vec::new(),
    }
    let [before, after] = sides.map(|(scope, meaning)| {
        let mut outline = Outline::default();
        let mut declare = |member: Option<&str>, found: &Declaration| {
            let name = member.map_or(name.to_owned(), |member| format!("{name}.{member}"));
            outline.declarations.push(Declaration { name, ..found.clone() });
        };
        if let Meaning::Declared(_, declarations) = meaning {
            declarations.iter().for_each(|found| declare(split_member(&found.name).1, found));
        } else {
            for member in scope.names(target).iter().take(MAX_FOLLOWED) {
                if let Meaning::Declared(_, declarations) = scope.meaning(&target.then(&[member])) {
                    declarations.first().into_iter().for_each(|found| declare(Some(member), found));
                }
            }
        }
        outline
    });
    // A Rust type's methods may be in any file of its crate.
    let is_sure = |change: &Change| match change.how {
        How::Added => false,
        How::Removed | How::Renamed(_) => family != Family::Rust,
        How::Signature | How::TypeOnly | How::Body => true,
    };
    compare(&before, &after).into_iter().filter(is_sure).collect()
}

impl Reexports {
    pub fn amend_work(&self, work: &mut Work) {
        work.changes = self.amend(std::mem::take(&mut work.changes));
        work.kept = self.kept.iter().cloned().collect();
    }

    /// `changes` are what [`compare`] makes of the same two versions.
    pub fn amend(&self, mut changes: Vec<Change>) -> Vec<Change> {
        // A declaration that takes the place of what a glob gave is no new name.
        changes.retain(|change| {
            !(matches!(change.how, How::Removed | How::Added) && self.kept.contains(&change.name))
        });
        let told: BTreeSet<String> = changes.iter().map(|change| change.name.clone()).collect();
        changes.extend(self.changes.iter().filter(|change| !told.contains(&change.name)).cloned());
        let renames = changes.iter().filter(|change| matches!(change.how, How::Renamed(_)));
        let successors: BTreeSet<String> = renames.map(|change| change.new_name().to_owned()).collect();
        changes.retain(|change| change.how != How::Added || !successors.contains(&change.name));
        changes
    }
}
