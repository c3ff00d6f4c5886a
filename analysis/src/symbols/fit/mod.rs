//! Whether a file's use of an export still fits once its declaration has changed.
//!
//! Only what differs between the two shapes can break a use, so a use that is misread is seldom an alarm.

mod acts;
mod calls;
mod records;
mod widening;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub use widening::is_same;

use self::acts::opened;
use super::shape::{Act, COMPUTED, Marks, Member, Plain, Record, Reshaping, Shape, Site, Type, Word};
use super::words::parts_of;
use super::{Family, split_member};

/// Why a use breaks. Arguments are counted from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Why {
    TooFew {
        needed: usize,
        given: usize,
    },
    TooMany {
        taken: usize,
        given: usize,
    },
    /// A parameter or a field must now be given.
    Missing(Word),
    /// A parameter or a member is gone.
    Gone(Word),
    Moved(usize),
    ArgumentType(usize),
    MemberType(Word),
    TypeArguments,
    Results {
        given: usize,
        taken: usize,
    },
    Result,
    NowAsync,
    NoLongerAsync,
    Receiver,
    Unsafe,
    NotConstant,
    ReadOnly(Word),
    /// A Rust type no longer has this trait.
    Lost(Word),
    Unmatched(Word),
    Unimplemented(Word),
    Implemented(Word),
    /// A literal or a pattern has to name all the fields, and no longer does or can.
    Fields,
    Bases,
    Hidden,
    /// A function is used as a value, and not every old call would fit.
    Value,
    Type,
    /// The reason lies in this member.
    In(Word, Box<Why>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Break {
    /// In the file that has the use, from 0.
    pub line: u32,
    pub why: Why,
}

impl Why {
    /// Whether the use is wrong whatever the types of its values are. If not, it may have been adapted already.
    pub fn is_certain(&self) -> bool {
        use Why::*;
        if let In(_, inner) = self {
            return inner.is_certain();
        }
        !matches!(
            self,
            Moved(_)
                | ArgumentType(_)
                | MemberType(_)
                | Lost(_)
                | Result
                | Receiver
                | Implemented(_)
                | Bases
                | Value
                | Type
        )
    }
}

/// What one file does with one export.
#[derive(Clone, Copy)]
pub struct Manner<'a> {
    pub path: &'a str,
    pub sites: &'a [Site],
    pub loose: &'a [Site],
    /// The file is on another machine, which does not say what strings it spells.
    pub is_veiled: bool,
}

impl Manner<'_> {
    /// What the file calls the export `name`, and its own heirs of that.
    fn names(&self, name: &str) -> HashSet<Word> {
        self.sites.iter().flat_map(|site| &site.owners).cloned().chain([Word::new(name)]).collect()
    }

    /// Whether it takes this member from anything that may be of the type `owner`.
    pub fn touches(&self, owner: &str, member: &str) -> bool {
        let (names, member) = (self.names(owner), Word::new(member));
        let may_be_ours =
            |site: &&Site| site.owners.is_empty() || site.owners.iter().any(|it| names.contains(it));
        self.sites.iter().chain(self.loose.iter().filter(may_be_ours)).any(|site| site.act.touches(&member))
    }
}

#[derive(Clone, Copy)]
struct Judge {
    family: Family,
    /// The use is in another crate than the declaration.
    is_foreign: bool,
    /// The act may be on something else altogether, so it counts only if it fitted before.
    is_loose: bool,
}

type Verdict = Result<(), Why>;

fn require(holds: bool, why: impl FnOnce() -> Why) -> Verdict {
    if holds { Ok(()) } else { Err(why()) }
}

/// The places that break when the export `name` of the file at `path` is reshaped, the certain ones first.
pub fn breaks(path: &str, name: &str, change: &Reshaping, manner: Manner<'_>) -> Vec<Break> {
    let Some(family) = Family::of(path) else { return Vec::new() };
    let judge = Judge {
        family,
        is_foreign: family == Family::Rust && is_in_another_crate(manner.path, path),
        is_loose: false,
    };
    let (owner, member) = split_member(name);
    let [old, new] = [&change.before, &change.after].map(|shape| match member {
        Some(member) => as_member(member, shape),
        None => shape.clone(),
    });
    let names = manner.names(owner);
    let is_ours = |name: &Word| names.contains(name);
    // A trait's methods are called on values of other types.
    let is_anyones =
        family == Family::Rust && matches!(&old.kind, Type::Record(it) if it.marks.has(Marks::CONTRACT));
    let direct = manner
        .sites
        .iter()
        .filter(|site| site.act != Act::Earlier)
        .map(|site| (site, judge.declaration(&old, &new, &site.act, member.is_some())));
    let loose = manner
        .loose
        .iter()
        .filter(|site| is_anyones || site.owners.is_empty() || site.owners.iter().any(is_ours));
    let loose = loose.map(|site| {
        let is_owned = site.owners.iter().any(is_ours);
        let verdict = Judge { is_loose: !is_owned, ..judge }.loosely(&old.kind, &new.kind, &site.act);
        // A common name on a value that is called something else is too little to doubt a type on.
        let is_strange =
            || !is_owned && !is_anyones && site.nickname.as_ref().is_some_and(|it| !may_stand_for(it, owner));
        (site, verdict.or_else(|why| require(!why.is_certain() && is_strange(), || why)))
    });
    // What is done with a variable is noted where that is declared, and as a rule also at the very place.
    let is_held = |site: &Site| match &site.act {
        Act::Several(acts) => acts.iter().any(|act| matches!(act, Act::Hold(_))),
        act => matches!(act, Act::Hold(_)),
    };
    let mut verdicts: Vec<_> =
        direct.chain(loose).filter_map(|(site, verdict)| Some((site, verdict.err()?))).collect();
    verdicts.sort_by_key(|(site, why)| (!why.is_certain(), is_held(site), site.line));
    let mut found: Vec<Break> = verdicts
        .into_iter()
        .map(|(site, why)| match why {
            // The change is named after the member already.
            Why::In(name, why) if member.is_some_and(|member| name.is(member)) => {
                Break { line: site.line, why: *why }
            }
            why => Break { line: site.line, why },
        })
        .collect();
    if manner.is_veiled
        && let Some(lost) = literals(&old.kind).find(|word| !judge.has_literal(&new.kind, word))
        && let Some(site) = manner.sites.iter().find(|site| !matches!(site.act, Act::Nothing | Act::Earlier))
    {
        found.push(Break { line: site.line, why: Why::MemberType(lost.clone()) });
    }
    found.dedup();
    found
}

/// Whether a variable's name is a word of a type's name, or short for one.
fn may_stand_for(nickname: &str, name: &str) -> bool {
    let short = nickname.strip_suffix('s').filter(|short| !short.is_empty()).unwrap_or(nickname);
    parts_of(name).map(str::to_lowercase).any(|word| {
        let mut letters = word.chars();
        word.chars().next() == short.chars().next()
            && short.chars().all(|letter| letters.any(|it| it == letter))
    })
}

/// Goes by the usual layout, in which a test or an example is a crate of its own.
fn is_in_another_crate(user: &str, path: &str) -> bool {
    let root = format!("/{path}").rfind("/src/").map(|at| &path[..at + "src/".len()]);
    root.is_some_and(|root| user.strip_prefix(root).is_none_or(|inside| inside.starts_with("bin/")))
}

/// A method or a class's field is judged as the one member of its type.
fn as_member(name: &str, shape: &Shape) -> Shape {
    let marks = shape.marks | Marks::OPTIONAL | Marks::METHOD.when(matches!(shape.kind, Type::Function(_)));
    let member = Member::new(name, shape.kind.clone(), marks);
    let kind = if shape.marks.has(Marks::OPTIONAL) {
        Type::either([member.kind, Type::nothing()])
    } else {
        member.kind
    };
    let record = Record { members: vec![Member { kind, ..member }], marks: Marks::OPEN, ..Record::default() };
    Shape { kind: record.into(), ..Shape::default() }
}

/// The strings of a union.
fn literals(kind: &Type) -> impl Iterator<Item = &Word> {
    kind.choices()
        .iter()
        .filter_map(|choice| if let Type::Literal(Plain::Text, word) = choice { Some(word) } else { None })
}

impl Judge {
    fn is(self, family: Family) -> bool {
        self.family == family
    }

    /// Rust and Go tell types apart by their names, and convert next to nothing.
    fn is_exact(self) -> bool {
        self.is(Family::Rust) || self.is(Family::Go)
    }

    fn has_literal(self, kind: &Type, word: &Word) -> bool {
        self.holds(&Type::Literal(Plain::Text, word.clone()), kind) != Some(false)
    }

    /// An act at a place that spells the export's name.
    fn declaration(self, old: &Shape, new: &Shape, act: &Act, is_of_member: bool) -> Verdict {
        require(!self.is_foreign || !new.marks.has(Marks::INNER) || old.marks.has(Marks::INNER), || {
            Why::Hidden
        })?;
        let (was, is) = (&old.kind, &new.kind);
        match (act, was, is) {
            (Act::Several(acts), ..) => {
                acts.iter().try_for_each(|act| self.declaration(old, new, act, is_of_member))
            }
            (Act::Whole | Act::Name(..) | Act::Cover(_), ..) if is_of_member => Ok(()),
            (Act::Call(call), ..) if is_of_member => self.held(was, is, &call.result),
            (Act::Name(types, lifetimes), ..) => {
                self.type_arguments(&old.generics, &new.generics, *types, *lifetimes)?;
                self.alias(was, is)
            }
            (Act::Whole, Type::Record(was), Type::Record(is))
                if !was.calls.is_empty() || !is.calls.is_empty() =>
            {
                let is_unit = self.is(Family::Rust) && was.calls.len() != is.calls.len();
                require(!is_unit && (is.calls.is_empty() || self.serves_all(&is.calls, &was.calls)), || {
                    Why::Value
                })
            }
            (Act::Whole, Type::Record(was), Type::Record(is)) => require(
                !self.is(Family::Rust)
                    || !was.members.is_empty()
                    || is.members.is_empty()
                    || is.marks.has(Marks::CHOICE | Marks::CONTRACT),
                || Why::Fields,
            ),
            _ => self.act(was, is, act),
        }
    }

    /// Naming a type is safe while values can be told by what is done with them. Of any other alias, it is all that
    /// can be seen.
    fn alias(self, old: &Type, new: &Type) -> Verdict {
        let is_told_apart = |kind: &Type| match opened(kind) {
            Type::Union(choices) => !choices.iter().all(|choice| matches!(choice, Type::Plain(..))),
            Type::Named(name, _) => name.is_any(&[COMPUTED, "Pick", "Omit", "Partial", "Required"]),
            other => matches!(other, Type::Record(_) | Type::Function(_) | Type::Literal(..)),
        };
        require(is_told_apart(old) && is_told_apart(new) || self.fits(old, new), || Why::Type)
    }

    fn type_arguments(self, old: &[Member], new: &[Member], types: u8, lifetimes: Option<u8>) -> Verdict {
        let admits = |generics: &[Member]| {
            let (own, rest): (Vec<_>, Vec<_>) = generics.iter().partition(|it| it.marks.has(Marks::LIFETIME));
            let least = rest.iter().filter(|it| it.is_required()).count();
            (least..=rest.len()).contains(&usize::from(types))
                && lifetimes.is_none_or(|given| own.len() == usize::from(given))
        };
        require(admits(new) || !admits(old), || Why::TypeArguments)
    }

    /// An act that does not spell the export's name, in a file that does.
    fn loosely(self, old: &Type, new: &Type, act: &Act) -> Verdict {
        match (act, old) {
            (Act::Several(acts), _) => acts.iter().try_for_each(|act| self.loosely(old, new, act)),
            // Most of a file's members are some other type's, and are turned away at little cost.
            (Act::Part(name, _), Type::Record(record)) if self.is_loose && !records::has(record, name) => {
                Ok(())
            }
            (Act::Part(..), Type::Record(_) | Type::Union(_)) => self.act(old, new, act),
            (Act::Spell(word), _) if literals(old).any(|own| own == word) => self.act(old, new, act),
            (Act::Cover(_), Type::Record(record)) if record.marks.has(Marks::CHOICE) => {
                self.act(old, new, act)
            }
            (Act::Cover(_), Type::Union(_)) => self.act(old, new, act),
            (Act::Set(Type::Record(value)), Type::Record(record))
                if !self.is_loose || records::resembles(value, record) =>
            {
                self.act(old, new, act)
            }
            (Act::Implement(ours), Type::Record(record)) if record.marks.has(Marks::CONTRACT) => {
                let has = |member: &Member| ours.member(&member.name).is_some();
                if !record.members.is_empty() && record.members.iter().all(has) {
                    self.act(old, new, act)
                } else {
                    Ok(())
                }
            }
            (Act::Call(_) | Act::Cover(_), Type::Record(record))
                if !self.is_loose && !record.marks.has(Marks::OPEN) =>
            {
                self.act(old, new, act)
            }
            _ => Ok(()),
        }
    }
}
