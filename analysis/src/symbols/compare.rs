//! What became of each export between two versions of a file.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::shape::{Reshaper, Reshaping, wire};
use super::{Declaration, EVERYTHING, Link, MODULE, Outline, Use, split_member};
use crate::diff::Lines;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "change", content = "to")]
pub enum How {
    Removed,
    Renamed(String),
    Signature,
    /// It was a value, and is now exported as a type alone.
    TypeOnly,
    Body,
    Added,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// As it was spelled before the change.
    pub name: String,
    #[serde(flatten)]
    pub how: How,
    /// What uses are set against. A new signature without it breaks them all. A body has it where users may be
    /// broken all the same, as by a data class's new field, or by a change to a type that a function takes.
    #[serde(default, deserialize_with = "wire::if_readable", skip_serializing_if = "Option::is_none")]
    pub shape: Option<Box<Reshaping>>,
}

impl Change {
    pub fn new(name: &str, how: How) -> Self {
        Self { name: name.to_owned(), how, shape: None }
    }

    /// Whether code that uses the export may stop working.
    pub fn may_break(&self) -> bool {
        self.shape.is_some() || !matches!(self.how, How::Body | How::Added)
    }

    /// Whether what it breaks depends on what a file does with the export, and not only on its naming it.
    pub fn needs_handling(&self) -> bool {
        self.shape.is_some() || self.may_break() && split_member(&self.name).1.is_some()
    }

    /// Whether the declaration's own text is as it was.
    pub fn is_indirect(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.is_indirect)
    }

    /// Its name in the later version.
    pub fn new_name(&self) -> &str {
        if let How::Renamed(to) = &self.how { to } else { &self.name }
    }

    /// Whether only the export is gone, so that the file's own uses of the name still work.
    pub fn spares_own_file(&self, before: &Outline, after: &Outline) -> bool {
        let is_kept = |was: &Declaration| {
            after.private.iter().any(|(name, is)| *name == was.name && *is == was.signature)
        };
        match self.how {
            How::TypeOnly => true,
            How::Removed | How::Renamed(_) => before.declaration(&self.name).is_some_and(is_kept),
            _ => false,
        }
    }

    /// Where it is in `after`. What was removed lies somewhere between the neighbours that are left.
    pub fn lines(&self, before: &Outline, after: &Outline) -> Lines {
        let name = self.new_name();
        if let Some(shape) = self.shape.as_ref().filter(|shape| shape.is_indirect) {
            let types = after.declarations.iter().chain(&after.own_types).filter(|found| found.is_type);
            let causes = types.filter(|found| found.name == name || shape.rests_on(&found.name));
            // Attributes and decorators stand above what they are about.
            let lines = causes.map(|found| found.lines.start.saturating_sub(2)..found.lines.end);
            return lines
                .reduce(|all, one| all.start.min(one.start)..all.end.max(one.end))
                .unwrap_or(0..u32::MAX);
        }
        let statement = match after.declaration(split_member(name).0) {
            Some(found) => found.listed.clone().filter(|_| self.how == How::TypeOnly),
            None => after.link(split_member(name).0).map(|link| link.statement.clone()),
        };
        let is_rerouted = matches!(self.how, How::Signature | How::TypeOnly | How::Body);
        if let Some(lines) = statement.filter(|_| is_rerouted) {
            return lines;
        }
        let place = |outline: &Outline| {
            let link = || outline.link(split_member(name).0).map(|link| link.line..link.line + 1);
            outline.declaration(name).map(|found| found.lines.clone()).or_else(link)
        };
        let globs = |outline: &Outline, other: &Outline| {
            let lines: Vec<u32> = outline.globs_beyond(other).map(|link| link.line).collect();
            Some(*lines.first()?..*lines.last()? + 1)
        };
        let may_be_by_glob = matches!(self.how, How::Added | How::TypeOnly);
        if let Some(lines) = place(after).or_else(|| globs(after, before).filter(|_| may_be_by_glob)) {
            return lines;
        }
        let Some(old) = place(before).or_else(|| globs(before, after)) else { return 0..u32::MAX };
        // Each neighbour's old first line, and where a gap below and above it may begin and end now.
        let declarations = before.declarations.iter().filter_map(|was| {
            let start = after.declaration(&was.name)?.lines.start;
            Some((was.lines.start, start, start))
        });
        let links = before.links.iter().filter_map(|was| {
            let line = after.links.iter().find(|is| is.name == was.name && is.target == was.target)?.line;
            Some((was.line, if was.line == old.start { line } else { line + 1 }, line))
        });
        let neighbours: Vec<(u32, u32, u32)> = declarations.chain(links).collect();
        let start = neighbours.iter().filter(|one| one.0 <= old.start).max().map_or(0, |one| one.1);
        let end = neighbours.iter().filter(|one| one.0 >= old.end).min().map_or(u32::MAX, |one| one.2);
        start.min(end)..start.max(end)
    }
}

fn by_name(outline: &Outline) -> HashMap<&str, &Declaration> {
    outline.declarations.iter().map(|declaration| (declaration.name.as_str(), declaration)).collect()
}

fn links_by_name(outline: &Outline) -> HashMap<&str, &Link> {
    let named = outline.links.iter().filter(|link| link.name != EVERYTHING);
    named.map(|link| (link.name.as_str(), link)).collect()
}

/// Whether a field has become a method or the reverse, as with a getter, or has gained or lost its annotation.
fn is_recast(was: &Declaration, is: &Declaration) -> bool {
    let form = |found: &Declaration| (found.is_function, found.signature == 0);
    split_member(&was.name).1.is_some() && form(was) != form(is)
}

pub fn compare(before: &Outline, after: &Outline) -> Vec<Change> {
    let (old, new) = (by_name(before), by_name(after));
    let (old_links, new_links) = (links_by_name(before), links_by_name(after));
    // Syntax that the grammar lacks is the same flaw in both versions, and hides the same things in both.
    let is_alike = before.flaws == after.flaws;
    // A new glob may pass on what seems to be gone, unless it is one of a Rust enum's variants.
    let is_of_variants =
        |glob: &Link| glob.target.path.last().is_some_and(|name| name.starts_with(char::is_uppercase));
    let has_new_glob = after.globs_beyond(before).any(|glob| !is_of_variants(glob));
    let sees_removals = (is_alike || after.flaws.is_none())
        && !has_new_glob
        && after.openings.is_none_or(|now| before.openings == Some(now));
    let sees_additions = is_alike || before.flaws.is_none();

    let was_there = |name: &str| old.contains_key(name) || old_links.contains_key(name);
    let is_there = |name: &str| new.contains_key(name) || new_links.contains_key(name);
    // A method comes and goes with its type, and an alias hides those that it has.
    let has_own =
        |names: &HashMap<&str, &Declaration>, owner: &str| names.get(owner).map(|found| !found.is_alias);
    let follows_type = |name: &str| {
        let (owner, member) = split_member(name);
        member.is_some() && has_own(&old, owner) != has_own(&new, owner)
    };
    // A member may still be there by way of a base class, a trait or a constructor.
    let beside: HashSet<&str> = after.private.iter().map(|(name, _)| name.as_str()).collect();
    let may_be_kept = |name: &str| match split_member(name) {
        (owner, Some(_)) => beside.contains(name) || new.get(owner).is_some_and(|found| found.inherits),
        _ => beside.contains(format!("{MODULE}.{name}").as_str()),
    };
    let is_added = |found: &&Declaration| !was_there(&found.name) && !follows_type(&found.name);
    let is_gone = |found: &&Declaration| !is_there(&found.name) && !follows_type(&found.name);
    let mut added: Vec<&Declaration> = after.declarations.iter().filter(is_added).collect();
    let gone: Vec<&Declaration> = before.declarations.iter().filter(is_gone).collect();
    let mut renamed = renames(&gone, &mut added, sees_removals);

    let mut changes = Vec::new();
    let reshaper = Reshaper::new(before, after);
    for was in &before.declarations {
        let how = match new.get(was.name.as_str()) {
            Some(is) if (was.is_flawed || is.is_flawed) && !is_alike => None,
            Some(is) if was.is_alias != is.is_alias || is_recast(was, is) => Some(How::Body),
            Some(is) if was.signature != is.signature => Some(How::Signature),
            Some(is) if is.is_type_only && !was.is_type_only => Some(How::TypeOnly),
            Some(is) => (was.body != is.body).then_some(How::Body),
            None if is_there(&was.name) || follows_type(&was.name) => None,
            None => {
                let removed = (sees_removals && !may_be_kept(&was.name)).then_some(How::Removed);
                renamed.remove(was.name.as_str()).map(How::Renamed).or(removed)
            }
        };
        let is_sound = |is: &&&Declaration| is_alike || !was.is_flawed && !is.is_flawed;
        let is = new.get(was.name.as_str()).filter(is_sound).filter(|_| how != Some(How::TypeOnly));
        let shape = is.and_then(|is| reshaper.reshaping(was, is)).map(Box::new);
        let how = how.or(shape.as_ref().map(|_| How::Body));
        changes.extend(how.map(|how| Change { name: was.name.clone(), how, shape }));
    }
    let mut note = |name: &str, how: How| changes.push(Change::new(name, how));
    let fresh = new_links.values().filter(|link| !was_there(&link.name));
    let mut fresh: HashMap<_, _> = fresh.map(|link| (&link.target, &link.name)).collect();
    let mut seen = HashSet::new();
    for link in before.links.iter().filter(|link| link.name != EVERYTHING && !is_there(&link.name)) {
        if sees_removals && !old.contains_key(link.name.as_str()) && seen.insert(&link.name) {
            note(&link.name, fresh.remove(&link.target).cloned().map_or(How::Removed, How::Renamed));
        }
    }
    for found in added.iter().filter(|found| sees_additions && !found.is_flawed) {
        note(&found.name, How::Added);
    }
    changes
}

/// Pairs what is gone with what is new, and takes those out of `added`. A pair is made only where there is one
/// way to make it, and in a file that does not parse only of declarations that are the same throughout.
fn renames<'a>(
    gone: &[&'a Declaration],
    added: &mut Vec<&Declaration>,
    is_sound: bool,
) -> HashMap<&'a str, String> {
    type Likeness = fn(&Declaration) -> Option<(u64, u64)>;
    let likenesses: [Likeness; 3] = [
        |found| Some((found.signature, found.body)),
        |found| found.is_function.then_some((0, found.body)),
        |found| found.is_function.then_some((found.signature, 0)),
    ];
    let mut pairs = HashMap::new();
    for likeness in &likenesses[..if is_sound { 3 } else { 1 }] {
        let mut groups: HashMap<_, (Vec<&str>, Vec<&str>)> = HashMap::new();
        let key = |found: &Declaration| {
            let (owner, member) = split_member(&found.name);
            Some((member.map(|_| owner.to_owned()), likeness(found)?))
        };
        for old in gone.iter().filter(|old| !pairs.contains_key(old.name.as_str())) {
            key(old).into_iter().for_each(|key| groups.entry(key).or_default().0.push(&old.name));
        }
        for new in added.iter() {
            key(new).into_iter().for_each(|key| groups.entry(key).or_default().1.push(&new.name));
        }
        for (old, new) in groups.into_values() {
            if let ([old], [new]) = (&old[..], &new[..]) {
                pairs.insert(*old, (*new).to_owned());
            }
        }
        let taken: HashSet<&String> = pairs.values().collect();
        added.retain(|new| !taken.contains(&new.name));
    }
    pairs
}

/// The uses that `after` has more of than `before`, or has in a new manner.
pub fn new_uses<'a>(before: &Outline, after: &'a Outline) -> Vec<&'a Use> {
    let is_new = |found: &&Use| {
        let was = before.use_of(&found.target);
        was.is_none_or(|was| {
            found.lines.len() > was.lines.len()
                || found.values > was.values
                || found.manners.iter().any(|manner| was.manners.binary_search(manner).is_err())
        })
    };
    after.uses.iter().filter(is_new).collect()
}
