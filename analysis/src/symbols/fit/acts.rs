//! Following an act through the old and the new type of what it is done to.

use std::borrow::Cow;

use super::widening::{is_same, name_of};
use super::{Judge, Verdict, Why, literals, require};
use crate::symbols::Family;
use crate::symbols::shape::{Act, FUTURE, LIST, Marks, Plain, TUPLE, Type, Word};

/// Types whose members are those of what they hold.
const POINTERS: [&str; 6] = ["&", "&mut", "*", "Box", "Rc", "Arc"];
const COLLECTIONS: [&str; 7] =
    [LIST, "IntoIterator", "ReadonlyArray", "Iterable", "Sequence", "Vec", "Iterator"];

/// The methods by which any collection is read.
const READERS: [&str; 10] =
    ["iter", "contains", "len", "is_empty", "join", "map", "forEach", "filter", "includes", "length"];
const MAPS: [&str; 3] = ["Map", "WeakMap", "ReadonlyMap"];

fn is_absence(kind: &Type) -> bool {
    matches!(kind, Type::Plain(Plain::Nothing | Plain::Null, _))
}

fn present(kind: &Type) -> Cow<'_, Type> {
    match kind {
        Type::Union(choices) if choices.iter().any(is_absence) => {
            Cow::Owned(Type::either(choices.iter().filter(|it| !is_absence(it)).cloned()))
        }
        _ => Cow::Borrowed(kind),
    }
}

/// The first argument of a type that has one of these names.
fn inside<'a>(kind: &'a Type, names: &[&str]) -> Option<&'a Type> {
    names.iter().find_map(|name| kind.arguments_of(name))?.first()
}

fn awaited(kind: &Type) -> Type {
    Type::either(kind.choices().iter().map(|choice| inside(choice, &[FUTURE]).unwrap_or(choice).clone()))
}

fn inside_last<'a>(kind: &'a Type, names: &[&str]) -> Option<&'a Type> {
    names.iter().find_map(|name| kind.arguments_of(name))?.last()
}

/// What a collection or an iterator holds.
fn element(kind: &Type) -> Option<&Type> {
    match opened(kind) {
        Type::Generic(bounds) => bounds.iter().find_map(element),
        // What can be looped over and has one type argument is a collection of that.
        Type::Named(name, held) if held.len() == 1 && !name.is_any(&["Option", "Result", FUTURE]) => {
            held.first()
        }
        kind => inside(kind, &COLLECTIONS),
    }
}

/// What a type stands for, as far as its members go.
pub(super) fn opened(kind: &Type) -> &Type {
    match kind {
        Type::Known(_, inner) => opened(inner),
        _ => inside(kind, &POINTERS).map_or(kind, opened),
    }
}

impl Judge {
    pub(super) fn act(self, old: &Type, new: &Type, act: &Act) -> Verdict {
        if is_same(old, new) {
            return Ok(());
        }
        let [was_later, is_later] = [old, new].map(|kind| inside(kind, &[FUTURE]));
        let whole = || match (old, new) {
            (Type::Function(_), Type::Function(_)) => require(self.still_gives(old, new), || Why::Value),
            _ => require(self.still_gives(old, new), || Why::Type),
        };
        match act {
            Act::Several(acts) => acts.iter().try_for_each(|act| self.act(old, new, act)),
            Act::Await(then) => {
                let is_plain = is_later.is_none() && was_later.is_some() && !self.is(Family::JavaScript);
                require(!is_plain, || Why::NoLongerAsync)?;
                self.act(&awaited(old), &awaited(new), then)
            }
            // Elsewhere than in JavaScript, what is not awaited never runs.
            Act::Nothing => {
                require(self.is(Family::JavaScript) || is_later.is_none() || was_later.is_some(), || {
                    Why::NowAsync
                })
            }
            Act::Part(name, _) if is_later.is_some() && name.is_any(&["then", "catch", "finally"]) => {
                if name.is("then") { whole() } else { Ok(()) }
            }
            Act::Set(value) => self.given(value, old, new),
            _ if is_later.is_some() && was_later.is_none() && *old != Type::Any => Err(Why::NowAsync),
            _ if was_later.is_some() && is_later.is_none() && *new != Type::Any => Err(Why::NoLongerAsync),
            // A record's index signature and operators are not read, and Python gives type arguments this way.
            Act::Element(_) | Act::Items(_) | Act::Unwrap(_)
                if matches!((old, new), (Type::Record(_), Type::Record(_))) =>
            {
                Ok(())
            }
            Act::Hold(then) => self.held(old, new, then),
            Act::Guard(then) => self.act(&present(old), &present(new), then),
            Act::Unwrap(then) => match [old, new].map(|kind| inside(kind, &["Result", "Option"])) {
                [Some(was), Some(is)] if name_of(old) == name_of(new) => self.act(was, is, then),
                _ => whole(),
            },
            Act::Element(then) => match [old, new].map(element) {
                [Some(was), Some(is)] => self.act(was, is, then),
                _ => whole(),
            },
            Act::Items(acts) => self.items(old, new, acts).unwrap_or_else(whole),
            Act::Demand => match (opened(old), opened(new)) {
                (Type::Record(was), Type::Record(is)) => {
                    let added = is.members.iter().find(|member| was.member(&member.name).is_none());
                    added.map_or(Ok(()), |member| Err(Why::Missing(member.name.clone())))
                }
                _ => Ok(()),
            },
            Act::Spell(word) => require(self.has_literal(new, word) || !self.has_literal(old, word), || {
                Why::Gone(word.clone())
            }),
            Act::Name(..) | Act::Earlier => Ok(()),
            Act::Whole => match (old, new) {
                (Type::Record(was), Type::Record(is)) if self.is(Family::Rust) => {
                    require(was.members == is.members && was.calls == is.calls, || Why::Fields)
                }
                _ => whole(),
            },
            Act::Part(..) | Act::Call(_) | Act::Cover(_) | Act::Implement(_) => {
                let is_now_absent =
                    new.choices().iter().any(is_absence) && !old.choices().iter().any(is_absence);
                require(
                    !is_now_absent || *old == Type::Unknown || !matches!(act, Act::Part(..) | Act::Call(_)),
                    || Why::Type,
                )?;
                self.on_members(opened(&present(old)), opened(&present(new)), act).unwrap_or_else(whole)
            }
        }
    }

    /// A variable of a type has whatever that type is now, so only what is done to its members can break.
    pub(super) fn held(self, old: &Type, new: &Type, act: &Act) -> Verdict {
        match (act, old, new) {
            (Act::Several(acts), ..) => acts.iter().try_for_each(|act| self.held(old, new, act)),
            (Act::Guard(then), ..) => self.held(&present(old), &present(new), then),
            (Act::Whole, Type::Record(was), Type::Record(is)) => {
                let lost = was
                    .traits
                    .iter()
                    .find(|it| !is.traits.contains(it) && it.is_any(&["Copy", "PartialEq", "Debug"]));
                lost.map_or(Ok(()), |name| Err(Why::Lost(name.clone())))
            }
            (Act::Whole | Act::Nothing | Act::Await(_) | Act::Set(Type::Unknown | Type::Named(..)), ..) => {
                Ok(())
            }
            (Act::Set(value), Type::Record(_), _) if !matches!(value, Type::Record(_)) => Ok(()),
            (Act::Call(_), Type::Record(was), _) if was.calls.is_empty() || was.marks.has(Marks::CLASS) => {
                Ok(())
            }
            _ => self.act(old, new, act),
        }
    }

    /// `None` if these types have no members to go by.
    fn on_members(self, old: &Type, new: &Type, act: &Act) -> Option<Verdict> {
        Some(match (act, old, new) {
            _ if is_same(old, new) => Ok(()),
            (Act::Call(call), Type::Function(was), Type::Function(is)) => self.call(was, is, call),
            (Act::Call(call), Type::Unknown | Type::Named(..), Type::Function(is)) => {
                self.call(&[], is, call)
            }
            (_, Type::Record(was), Type::Record(is)) => self.on_record(&self.flat(was), &self.flat(is), act),
            (Act::Cover(names), Type::Union(_) | Type::Literal(..), _) => {
                let [was, is] = [old, new].map(cases);
                let is_covered = !was.is_empty() && was.iter().all(|case| names.contains(case));
                let gone = was.iter().find(|case| !is.contains(case) && !self.has_literal(new, case));
                let fresh = is.iter().find(|case| !names.contains(case) && !was.contains(case));
                let why =
                    gone.map(|it| Why::Gone((*it).clone())).or(fresh.map(|it| Why::Unmatched((*it).clone())));
                why.filter(|_| is_covered).map_or(Ok(()), Err)
            }
            // Which member of a union a value is cannot be seen, so one in which the act still fits will do.
            (Act::Part(name, _), Type::Union(_), _) | (Act::Part(name, _), _, Type::Union(_)) => {
                let has =
                    |kind: &&Type| matches!(opened(kind), Type::Record(it) if super::records::has(it, name));
                let Some(was) = old.choices().iter().find(has) else {
                    return (self.is_loose || literals(old).next().is_some() || old.choices().len() > 1)
                        .then_some(Ok(()));
                };
                let verdicts =
                    new.choices().iter().filter(has).map(|is| self.act(opened(was), opened(is), act));
                let is_open = new.choices().iter().any(|it| matches!(it, Type::Named(..)));
                verdicts
                    .min_by_key(Result::is_err)
                    .unwrap_or_else(|| require(is_open, || Why::Gone(name.clone())))
            }
            (Act::Part(name, _), Type::Record(was), _) if self.is_loose && was.member(name).is_none() => {
                Ok(())
            }
            (Act::Part(name, then), ..)
                if let [Some(was), Some(is)] = [old, new].map(|it| inside_last(it, &MAPS)) =>
            {
                match &**then {
                    Act::Call(call) if name.is("get") => self.act(was, is, &call.result),
                    Act::Call(call) if name.is("set") => self.given(&call.arguments.get(1)?.kind, was, is),
                    _ => return name.is_any(&["has", "delete", "clear", "keys", "size"]).then_some(Ok(())),
                }
            }
            (Act::Part(name, _), Type::Named(was, _), Type::Named(is, _))
                if [was, is].iter().all(|it| it.is_any(&MAPS) || it.is("Set"))
                    && name.is_any(&["has", "delete", "clear", "size"]) =>
            {
                Ok(())
            }
            (Act::Part(name, _), Type::Named(..), Type::Named(..))
                if name.is_any(&READERS)
                    && element(old).zip(element(new)).is_some_and(|(was, is)| self.still_gives(was, is)) =>
            {
                Ok(())
            }
            // Nearly everything can be made into text.
            (Act::Part(name, _), ..)
                if name.is_any(&["to_string", "toString"])
                    && name_of(old) != name_of(new)
                    && inside(new, &["Option", "Result"]).is_none() =>
            {
                Ok(())
            }
            // A list's own members are the same whatever it holds.
            (Act::Part(name, _), Type::Named(was, _), Type::Named(is, _))
                if was == is
                    && name.is_any(&[
                        "length", "size", "len", "is_empty", "is_ok", "is_err", "is_some", "is_none",
                    ]) =>
            {
                Ok(())
            }
            _ => return None,
        })
    }

    /// `None` if the results cannot be counted.
    fn items(self, old: &Type, new: &Type, acts: &[Act]) -> Option<Verdict> {
        let count = |kind: &'_ Type| match kind.arguments_of(TUPLE) {
            Some(items) => {
                Some(items.to_vec()).filter(|items| !items.iter().any(|it| it.arguments_of("...").is_some()))
            }
            None if *kind == Type::nothing() => self.is(Family::Go).then(Vec::new),
            None => self.is(Family::Go).then(|| vec![kind.clone()]),
        };
        let (was, is) = (count(old)?, count(new)?);
        let suffices = is.len() == acts.len() || self.is(Family::JavaScript) && is.len() > acts.len();
        if !suffices && was.len() != is.len() && !(self.is_loose && was.len() != acts.len()) {
            return Some(Err(Why::Results { given: is.len(), taken: acts.len() }));
        }
        let mut each =
            was.iter().zip(&is).zip(acts).filter(|_| was.len() == acts.len() || !self.is(Family::Go));
        Some(each.try_for_each(|((was, is), act)| self.act(was, is, act)))
    }

    /// Whether a value that was good for `old` is good for `new`.
    pub(super) fn given(self, value: &Type, old: &Type, new: &Type) -> Verdict {
        if is_same(old, new) || *old == Type::Unknown {
            return Ok(());
        }
        let (was, is) = (present(old), present(new));
        let by_type = || {
            let is_told = !matches!(value, Type::Unknown | Type::Generic(_))
                && !value.choices().contains(&Type::Unknown);
            require(self.fits(old, new) || *value == Type::Any || is_told && self.fits(value, new), || {
                Why::Type
            })
        };
        match (value, opened(&was), opened(&is)) {
            // The annotation around a record's name has allowed for this.
            (_, Type::Record(_), Type::Record(_)) if is_absence(value) && matches!(old, Type::Record(_)) => {
                Ok(())
            }
            (Type::Literal(..) | Type::Plain(..), ..)
                if !self.is_exact() || name_of(value).is_none_or(|it| *it == Word::default()) =>
            {
                match (self.holds(value, old), self.holds(value, new), value) {
                    (_, Some(true), _) => Ok(()),
                    (Some(true), Some(false), Type::Literal(Plain::Text, word))
                        if literals(opened(&is)).next().is_some() =>
                    {
                        Err(Why::Gone(word.clone()))
                    }
                    (Some(true), Some(false), _) => Err(Why::Type),
                    _ => by_type(),
                }
            }
            (Type::Record(value), Type::Record(was), Type::Record(is)) => {
                self.built(value, &self.flat(was), &self.flat(is))
            }
            (Type::Record(_), Type::Union(was), is) => {
                let stays = |was: &Type| is.choices().iter().any(|is| self.given(value, was, is).is_ok());
                let meant: Vec<&Type> = was.iter().filter(|was| self.may_be(value, was)).collect();
                require(meant.is_empty() || meant.into_iter().any(stays), || Why::Type)
            }
            (Type::Record(_), was @ Type::Record(_), Type::Union(is)) => {
                require(is.iter().any(|is| self.given(value, was, is).is_ok()), || Why::Type)
            }
            (Type::Function(ours), Type::Function(was), Type::Function(is)) => {
                let pairs = || was.iter().flat_map(|was| is.iter().map(move |is| (was, is)));
                require(
                    ours.iter().all(|ours| pairs().any(|(was, is)| self.can_be_called(ours, was, is))),
                    || Why::Type,
                )
            }
            (Type::Named(name, elements), was, is)
                if name.is(LIST)
                    && !self.is_exact()
                    && let [Some(was), Some(is)] = [was, is].map(|it| inside(it, &COLLECTIONS)) =>
            {
                elements.iter().try_for_each(|element| self.given(element, was, is))
            }
            // What is given for part of a type is one of the whole, as a rule.
            (Type::Unknown | Type::Named(..), was, is)
                if let Some(whole) = inside(is, &["Pick", "Omit", "Partial"]) =>
            {
                require(self.fits(inside(was, &["Pick", "Omit"]).unwrap_or(was), whole), || Why::Type)
                    .or_else(|_| by_type())
            }
            _ => by_type(),
        }
    }
}

/// What a switch over a union has to name: its strings, or the string that tells each of its records apart.
fn cases(union: &Type) -> Vec<&Word> {
    let tags = union.choices().iter().filter_map(|choice| match opened(choice) {
        Type::Record(record) => record.members.iter().find_map(|member| literals(&member.kind).next()),
        _ => None,
    });
    literals(union).chain(tags).collect()
}
