//! A declaration's shape before a change and after it, with the changed types of its own file written out.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::{Marks, Member, Record, Shape, Type, Word, is_default};
use crate::symbols::fit::is_same;
use crate::symbols::{Declaration, Outline, split_member};

/// How many named types in a row are written out.
pub const MAX_DEPTH: usize = 4;
/// The most that are written out in one shape.
const MAX_WRITTEN: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reshaping {
    pub before: Shape,
    pub after: Shape,
    /// Nothing has changed in the declaration's own text but what users hardly see, such as an attribute.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_indirect: bool,
}

impl Reshaping {
    /// Whether it has the type of this name written out.
    pub fn rests_on(&self, name: &str) -> bool {
        names_any(&mut self.after.kind.clone(), &HashSet::from([Word::new(name)]))
    }
}

/// The types that two versions of a file declare.
pub struct Reshaper {
    types: [HashMap<Word, Type>; 2],
    /// Those that differ, or rest on one that does.
    changed: HashSet<Word>,
}

impl Reshaper {
    pub fn new(before: &Outline, after: &Outline) -> Self {
        let mut types = [before, after].map(types_of);
        let differs = |name: &&Word| match types.each_ref().map(|types| types.get(*name)) {
            [Some(old), Some(new)] => !is_same(old, new),
            _ => true,
        };
        let mut changed: HashSet<Word> =
            types.iter().flat_map(HashMap::keys).filter(differs).cloned().collect();
        let mut fresh = changed.clone();
        for _ in 1..MAX_DEPTH {
            let mut resting = HashSet::new();
            for (name, kind) in
                types.iter_mut().flatten().filter(|(name, _)| !fresh.is_empty() && !changed.contains(name))
            {
                resting.extend(names_any(kind, &fresh).then(|| name.clone()));
            }
            changed.extend(resting.iter().cloned());
            fresh = resting;
        }
        Self { types, changed }
    }

    /// `None` if the two offer the same, or if the shape of either cannot be seen.
    pub fn reshaping(&self, was: &Declaration, is: &Declaration) -> Option<Reshaping> {
        let is_hidden = was.is_alias != is.is_alias;
        if is_hidden || self.changed.is_empty() && was.shape == is.shape && was.signature == is.signature {
            return None;
        }
        let owner = Word::new(split_member(&was.name).0);
        let [before, after] = [(was, &self.types[0]), (is, &self.types[1])].map(|(declaration, types)| {
            let (mut shape, mut room) = (declaration.shape.clone(), MAX_WRITTEN);
            self.write_out(&mut shape.kind, types, &mut vec![owner.clone()], &mut room);
            shape
        });
        let is_alike = (&before.generics, before.marks) == (&after.generics, after.marks)
            && is_same(&before.kind, &after.kind);
        let is_indirect = (was.signature, was.body) == (is.signature, is.body);
        (!is_alike || was.signature != is.signature).then_some(Reshaping { before, after, is_indirect })
    }

    fn write_out(
        &self,
        kind: &mut Type,
        types: &HashMap<Word, Type>,
        within: &mut Vec<Word>,
        room: &mut usize,
    ) {
        if let Type::Named(name, _) = kind
            && self.changed.contains(name)
            && within.len() <= MAX_DEPTH
            && *room > 0
            && !within.contains(name)
            && let Some(mut inner) = types.get(name).cloned()
        {
            *room -= 1;
            within.push(name.clone());
            self.write_out(&mut inner, types, within, room);
            *kind = Type::Known(within.pop().unwrap_or_default(), Box::new(inner));
        } else {
            kind.each_inner(&mut |inner| self.write_out(inner, types, within, room));
            if let Some(record) = derived(kind) {
                *kind = record.into();
            }
        }
    }
}

/// What one of TypeScript's `Partial`, `Required`, `Pick` and `Omit` makes of a record that is known.
fn derived(kind: &Type) -> Option<Record> {
    let Type::Named(name, arguments) = kind else { return None };
    let inner = if let Type::Known(_, inner) = arguments.first()? { inner } else { &arguments[0] };
    let Type::Record(record) = inner else { return None };
    name.is_any(&["Partial", "Required", "Pick", "Omit"]).then_some(())?;
    let mut record = Record::clone(record);
    let is_named = |member: &Member| {
        let mut keys = arguments.get(1).into_iter().flat_map(Type::choices);
        keys.any(|key| matches!(key, Type::Literal(_, word) if *word == member.name))
    };
    record.members.retain(|member| if name.is("Pick") { is_named(member) } else { !is_named(member) });
    for member in &mut record.members {
        member.marks = (member.marks | Marks::OPTIONAL.when(name.is("Partial")))
            .without(Marks::OPTIONAL.when(name.is("Required")));
    }
    // The same is done to its bases.
    for base in &mut record.bases {
        let applied =
            Type::Named(name.clone(), [base.clone()].into_iter().chain(arguments.get(1).cloned()).collect());
        *base = derived(&applied).map_or(applied, Type::from);
    }
    Some(record)
}

fn names_any(kind: &mut Type, names: &HashSet<Word>) -> bool {
    let mut is_found = matches!(kind, Type::Named(name, _) | Type::Known(name, _) if names.contains(name));
    kind.each_inner(&mut |inner| is_found = is_found || names_any(inner, names));
    is_found
}

/// Each with its methods among its members.
fn types_of(outline: &Outline) -> HashMap<Word, Type> {
    let all = outline
        .declarations
        .iter()
        .chain(&outline.own_types)
        .filter(|found| found.is_type && !found.is_flawed);
    let mut types: HashMap<Word, Type> =
        all.map(|found| (Word::new(&found.name), found.shape.kind.clone())).collect();
    for Declaration { name, shape, .. } in &outline.declarations {
        if let (owner, Some(member)) = split_member(name)
            && let Some(Type::Record(record)) = types.get_mut(&Word::new(owner))
        {
            let marks = shape.marks | Marks::OPTIONAL | Marks::METHOD;
            record.members.push(Member::new(member, shape.kind.clone(), marks));
        }
    }
    types
}
