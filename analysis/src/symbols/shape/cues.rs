//! The words that a file must spell for a changed shape to matter to it. What a hook has found out about a branch holds
//! until the code around one of them changes, so each needless word costs a parse.

use super::{Callable, Marks, Member, Record, Reshaping, Type};
use crate::symbols::Family;
use crate::symbols::fit::is_same;
use crate::symbols::sketch::Cues;
use crate::symbols::words::{name_cue, words};

/// What makes TypeScript ask for an optional member too.
const DEMANDING: [&str; 2] = ["Required", "keyof"];

impl Reshaping {
    /// `names` are those by which a file knows the export.
    pub fn cues(&self, family: Family, names: impl Iterator<Item = u32>) -> Cues {
        let (Self { before, after, .. }, mut cues) = (self, Cues::new());
        let has_only_gained = note(&before.kind, &after.kind, &mut cues)
            && (&before.generics, before.marks) == (&after.generics, after.marks);
        cues.extend(DEMANDING.map(name_cue));
        if !has_only_gained || family != Family::JavaScript {
            cues.extend(names);
        }
        cues
    }
}

/// Notes the members and literals that a difference concerns. Tells whether `new` has only gained optional members.
fn note(old: &Type, new: &Type, cues: &mut Cues) -> bool {
    let pairs: Vec<(&Type, &Type)> = match (old, new) {
        _ if is_same(old, new) => return true,
        (Type::Known(was, old), Type::Known(is, new)) if was == is => vec![(old, new)],
        (Type::Named(was, old), Type::Named(is, new)) if was == is && old.len() == new.len() => {
            old.iter().zip(new).collect()
        }
        (Type::Union(old), Type::Union(new)) if old.len() == new.len() => old.iter().zip(new).collect(),
        (Type::Function(old), Type::Function(new)) if let Some(pairs) = in_calls(old, new) => pairs,
        (Type::Record(old), Type::Record(new))
            if are_alike(old, new)
                && let Some(pairs) = in_calls(&old.calls, &new.calls) =>
        {
            let has_only_gained = note_members(old, new, cues);
            return note_pairs(pairs.into_iter().chain(old.bases.iter().zip(&new.bases)), cues)
                && has_only_gained;
        }
        _ => {
            [old, new].into_iter().for_each(|kind| note_all(&mut kind.clone(), cues));
            return false;
        }
    };
    note_pairs(pairs.into_iter(), cues)
}

fn note_pairs<'a>(pairs: impl Iterator<Item = (&'a Type, &'a Type)>, cues: &mut Cues) -> bool {
    pairs.filter(|(old, new)| !note(old, new, cues)).count() == 0
}

/// Whether nothing but their members, bases and calls can differ, each of which concerns only those who use it.
fn are_alike(old: &Record, new: &Record) -> bool {
    (old.marks, &old.traits, old.bases.len()) == (new.marks, &new.traits, new.bases.len())
        && !old.marks.has(Marks::CHOICE | Marks::ORDERED)
}

fn note_members(old: &Record, new: &Record, cues: &mut Cues) -> bool {
    cues.extend(new.members.iter().filter(|is| old.member(&is.name).is_none()).map(|is| is.name.digest));
    let mut has_only_gained = new.newly_required(old).next().is_none();
    if !has_only_gained {
        // A literal that now lacks a member has all that used to be required, or if none was, any of the others.
        let has_required = old.members.iter().any(Member::is_required);
        cues.extend(
            old.members.iter().filter(|was| was.is_required() || !has_required).map(|was| was.name.digest),
        );
    }
    for was in &old.members {
        let is = new.member(&was.name);
        if !note(&was.kind, is.map_or(&Type::Unknown, |is| &is.kind), cues)
            || is.is_none_or(|is| is.marks != was.marks)
        {
            cues.insert(was.name.digest);
            has_only_gained = false;
        }
    }
    has_only_gained
}

/// The types that stand in the same places, if nothing else differs.
fn in_calls<'a>(old: &'a [Callable], new: &'a [Callable]) -> Option<Vec<(&'a Type, &'a Type)>> {
    let mut pairs = Vec::new();
    (old.len() == new.len()).then_some(())?;
    for (old, new) in old.iter().zip(new) {
        let outline = |call: &'a Callable| call.parameters.iter().map(|it| (&it.name, it.marks));
        ((old.marks, &old.generics) == (new.marks, &new.generics) && outline(old).eq(outline(new)))
            .then_some(())?;
        pairs.extend(old.parameters.iter().zip(&new.parameters).map(|(old, new)| (&old.kind, &new.kind)));
        pairs.push((&old.result, &new.result));
    }
    Some(pairs)
}

fn note_all(kind: &mut Type, cues: &mut Cues) {
    match kind {
        Type::Record(record) => cues.extend(record.members.iter().map(|member| member.name.digest)),
        Type::Literal(_, word) => {
            cues.extend(words(word.text().unwrap_or_default().as_bytes()).map(name_cue))
        }
        _ => (),
    }
    kind.each_inner(&mut |inner| note_all(inner, cues));
}
