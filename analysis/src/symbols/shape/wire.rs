//! What other machines get of shapes and uses: counts, flags and digests, within a bounded size.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Act, Reshaping, Site, Type, Word};
use crate::symbols::Work;
use crate::symbols::fit::is_same;

/// The most bytes of one record that are shapes, and as many again for uses.
const MAX_BYTES: usize = 12 << 10;
/// The most of those that one change may take.
const MAX_SHAPE_BYTES: usize = 4 << 10;
/// JSON readers refuse what is nested too deeply, and would lose the whole record with it.
const MAX_NESTING: usize = 48;

/// A form that this version does not know counts as absent, and the rest of its record is still read.
pub fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<Option<T>, D::Error> {
    let value = serde_json::Value::deserialize(from)?;
    // Setting one type against another takes time that doubles with their depth.
    Ok(size_of(&value).and_then(|_| serde_json::from_value(value).ok()))
}

/// Takes all text out of the shapes and uses of `work`, and drops those for which there is no room.
pub fn veil(work: &mut Work) {
    let mut room = MAX_BYTES;
    work.changes.retain_mut(|change| {
        let is_indirect = change.is_indirect();
        change.shape = change.shape.take().and_then(|mut shape| {
            veil_shape(&mut shape);
            let size = size_of(&shape).filter(|size| *size <= MAX_SHAPE_BYTES)?;
            room = room.checked_sub(size)?;
            Some(shape)
        });
        change.shape.is_some() || !is_indirect
    });
    let mut room = MAX_BYTES;
    for sites in work.uses.iter_mut().map(|used| &mut used.sites).chain([&mut work.loose]) {
        *sites = sites.take().and_then(|mut sites| {
            sites.retain(|site| !matches!(site.act, Act::Spell(_)));
            sites.iter_mut().for_each(veil_site);
            let mut seen = std::collections::HashSet::new();
            sites.retain(|site| seen.insert((site.owners.clone(), site.act.clone())));
            room = room.checked_sub(size_of(&sites)?)?;
            Some(sites)
        });
    }
}

/// `None` for what is nested too deeply.
fn size_of(value: &impl Serialize) -> Option<usize> {
    let json = serde_json::to_vec(value).ok()?;
    let step = |depth: usize, byte: &u8| match byte {
        b'[' | b'{' => (depth < MAX_NESTING).then_some(depth + 1),
        b']' | b'}' => depth.checked_sub(1),
        _ => Some(depth),
    };
    json.iter().try_fold(0, step).map(|_| json.len())
}

fn veil_word(word: &mut Word) {
    word.text = None;
}

fn veil_shape(Reshaping { before, after, .. }: &mut Reshaping) {
    // The types of members that stay as they were decide nothing.
    if let (Type::Record(old), Type::Record(new)) = (&mut before.kind, &mut after.kind) {
        for was in &mut old.members {
            let is = new.members.iter_mut().find(|is| is.name == was.name && is_same(&was.kind, &is.kind));
            if let Some(is) = is {
                (was.kind, is.kind) = (Type::Unknown, Type::Unknown);
            }
        }
    }
    for shape in [before, after] {
        let bounds = shape.generics.iter_mut().map(|generic| &mut generic.kind);
        bounds.chain([&mut shape.kind]).for_each(|kind| kind.each_word(&mut veil_word));
    }
}

fn veil_site(site: &mut Site) {
    site.owners.iter_mut().for_each(veil_word);
    site.nickname = None;
    veil_act(&mut site.act);
}

/// A literal may be a secret that is short enough to guess, so not even its digest is sent.
fn veil_value(value: &mut Type) {
    fn forget_literals(value: &mut Type) {
        if let Type::Literal(plain, _) = value {
            *value = Type::Plain(*plain, Word::default());
        }
        value.each_inner(&mut forget_literals);
    }
    forget_literals(value);
    value.each_word(&mut veil_word);
}

fn veil_act(act: &mut Act) {
    match act {
        Act::Nothing | Act::Earlier | Act::Whole | Act::Name(..) => (),
        Act::Spell(_) => *act = Act::Nothing,
        Act::Part(name, then) => {
            veil_word(name);
            veil_act(then);
        }
        Act::Call(call) => {
            for argument in &mut call.arguments {
                veil_word(&mut argument.name);
                veil_value(&mut argument.kind);
            }
            veil_act(&mut call.result);
        }
        Act::Await(then) | Act::Unwrap(then) | Act::Guard(then) | Act::Element(then) | Act::Hold(then) => {
            veil_act(then);
        }
        Act::Items(acts) | Act::Several(acts) => acts.iter_mut().for_each(veil_act),
        Act::Set(value) => veil_value(value),
        Act::Implement(record) => {
            let mut whole = Type::Record(std::mem::take(record));
            veil_value(&mut whole);
            if let Type::Record(veiled) = whole {
                *record = veiled;
            }
        }
        Act::Cover(names) => names.iter_mut().for_each(veil_word),
    }
}
