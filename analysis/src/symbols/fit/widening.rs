//! Whether every value of one type is plainly a value of another.

use super::Judge;
use crate::symbols::Family;
use crate::symbols::shape::{Callable, LIST, Marks, Member, Plain, Record, TUPLE, Type, Word};

/// Types, each with those that take its values too.
const WIDER: [(&str, &[&str]); 9] = [
    (LIST, &["ReadonlyArray", "Iterable", "ArrayLike", "Sequence", "MutableSequence", "Collection"]),
    ("ReadonlyArray", &["Iterable", "ArrayLike"]),
    ("Sequence", &["Iterable", "Collection"]),
    ("Set", &["ReadonlySet", "Iterable"]),
    ("set", &["AbstractSet", "Iterable", "Collection"]),
    ("Map", &["ReadonlyMap"]),
    ("dict", &["Mapping", "MutableMapping"]),
    ("Iterator", &["Iterable"]),
    ("Promise", &["PromiseLike"]),
];
/// What a Rust reference to the first is taken for without a word.
const DEREFERENCED: [(&str, &str); 5] =
    [("Vec", LIST), (LIST, LIST), ("PathBuf", "Path"), ("OsString", "OsStr"), ("String", "str")];

fn all_same(old: &[Type], new: &[Type]) -> bool {
    old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
}

fn same_members(old: &[Member], new: &[Member]) -> bool {
    let is_alike = |(old, new): (&Member, &Member)| {
        (&old.name, old.marks) == (&new.name, new.marks) && is_same(&old.kind, &new.kind)
    };
    old.len() == new.len() && old.iter().zip(new).all(is_alike)
}

fn same_calls(old: &[Callable], new: &[Callable]) -> bool {
    let is_alike = |(old, new): (&Callable, &Callable)| {
        old.marks == new.marks
            && same_members(&old.generics, &new.generics)
            && same_members(&old.parameters, &new.parameters)
            && is_same(&old.result, &new.result)
    };
    old.len() == new.len() && old.iter().zip(new).all(is_alike)
}

/// Whether nothing differs but the traits that `new` has gained.
pub fn is_same(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::Generic(old), Type::Generic(new)) | (Type::Union(old), Type::Union(new)) => all_same(old, new),
        (Type::Named(was, old), Type::Named(is, new)) => was == is && all_same(old, new),
        (Type::Known(was, old), Type::Known(is, new)) => was == is && is_same(old, new),
        (Type::Function(old), Type::Function(new)) => same_calls(old, new),
        (Type::Record(old), Type::Record(new)) => {
            old.marks == new.marks
                && same_members(&old.members, &new.members)
                && same_calls(&old.calls, &new.calls)
                && all_same(&old.bases, &new.bases)
                && old.traits.iter().all(|name| new.traits.contains(name))
        }
        _ => old == new,
    }
}

pub(super) fn name_of(kind: &Type) -> Option<&Word> {
    if let Type::Named(name, _) | Type::Known(name, _) | Type::Plain(_, name) = kind {
        Some(name)
    } else {
        None
    }
}

impl Judge {
    /// Whether a value of the type `from` may stand where one of `to` is wanted.
    pub(super) fn fits(self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Unknown, _) | (_, Type::Unknown | Type::Any) => true,
            // Whoever has a value of a named type has whatever that type is now.
            (Type::Known(one, _), Type::Known(other, _) | Type::Named(other, _))
            | (Type::Named(one, _), Type::Known(other, _))
                if one == other =>
            {
                true
            }
            // A type that has only been renamed, and a new Go interface in the place of what implements it.
            (Type::Known(_, one), Type::Known(_, other)) if is_same(one, other) => true,
            (Type::Named(..), Type::Known(_, inner))
                if self.is(Family::Go)
                    && matches!(&**inner, Type::Record(it) if it.marks.has(Marks::CONTRACT)) =>
            {
                true
            }
            (Type::Union(choices), _) => choices.iter().all(|choice| self.fits(choice, to)),
            (Type::Generic(has), Type::Generic(needs)) => {
                needs.iter().all(|need| has.iter().any(|bound| self.fits(bound, need)))
            }
            // A parameter that has become generic nearly always takes what it took.
            (_, Type::Generic(needs)) => self.is_exact() || needs.iter().all(|need| self.fits(from, need)),
            (_, Type::Union(choices)) if choices.iter().any(|choice| self.fits(from, choice)) => true,
            (Type::Generic(has), _) => !self.is_exact() && has.iter().any(|bound| self.fits(bound, to)),
            (Type::Known(_, inner), _) if self.is_transparent(inner) => self.fits(inner, to),
            (_, Type::Known(_, inner)) if self.is_transparent(inner) => self.fits(from, inner),
            (Type::Literal(..) | Type::Plain(..), Type::Plain(..)) if !self.is_exact() => {
                self.holds(from, to) == Some(true)
            }
            (Type::Named(was, old), Type::Named(is, new)) => self.named_fits((was, old), (is, new)),
            (Type::Function(from), Type::Function(to)) => self.serves_all(from, to),
            (Type::Record(from), Type::Record(to)) if !self.is_exact() => self.record_fits(from, to),
            // A type that has gained only what may be left out takes what it took.
            (Type::Named(..), Type::Record(to)) if self.is(Family::JavaScript) && !to.bases.is_empty() => {
                let is_had = |base: &Type| base.arguments_of("Partial").is_some() || self.fits(from, base);
                to.bases.iter().all(is_had) && !to.members.iter().any(Member::is_required)
            }
            (Type::Record(from), Type::Named(..)) if self.is(Family::JavaScript) => {
                from.bases.iter().any(|base| self.fits(base, to))
            }
            (Type::Named(name, _), _) if name.is("never") => true,
            _ => is_same(from, to),
        }
    }

    /// Whether a type's name is only short for what it stands for.
    pub(super) fn is_transparent(self, inner: &Type) -> bool {
        match inner {
            Type::Record(record) => !self.is_exact() && !record.marks.has(Marks::CLASS | Marks::CHOICE),
            _ => !self.is(Family::Go),
        }
    }

    /// For Rust and Go, where both must be the one type.
    pub(super) fn is_exactly(self, one: &Type, other: &Type) -> bool {
        let is_generic = |kind: &Type| matches!(kind, Type::Generic(_));
        is_generic(one) == is_generic(other) && self.fits(one, other) && self.fits(other, one)
    }

    fn named_fits(self, (was, old): (&Word, &[Type]), (is, new): (&Word, &[Type])) -> bool {
        let pairs = || old.iter().zip(new);
        if !self.is_exact() {
            let is_wider = WIDER.iter().any(|(name, wider)| was.is(name) && is.is_any(wider));
            let is_as_long = old.len() == new.len() || !was.is(TUPLE);
            return (was == is || is_wider) && is_as_long && pairs().all(|(old, new)| self.fits(old, new));
        }
        if let ([old], [new]) = (old, new)
            && (is.is("&") && was.is_any(&["&", "&mut"]) || is.is("&mut") && was == is)
        {
            let is_seen_as = |(owned, seen): &(&str, &str)| {
                name_of(old).is_some_and(|it| it.is(owned)) && name_of(new).is_some_and(|it| it.is(seen))
            };
            let is_alike = |old: &Type, new: &Type| match (old, new) {
                (Type::Named(_, old), Type::Named(_, new)) => all_same(&old[..old.len().min(1)], new),
                _ => true,
            };
            return DEREFERENCED.iter().any(is_seen_as) && is_alike(old, new) || self.fits(old, new);
        }
        // `Result<T>` is an alias of `Result<T, E>` as a rule.
        let is_as_long = old.len() == new.len() || was.is("Result") || old.is_empty() || new.is_empty();
        let is_alike = |(old, new): (&Type, &Type)| {
            self.is_exactly(old, new) || matches!(new, Type::Generic(_)) && self.fits(old, new)
        };
        was == is && is_as_long && pairs().all(is_alike)
    }

    fn record_fits(self, from: &Record, to: &Record) -> bool {
        let (from, to) = (&*self.flat(from), &*self.flat(to));
        let has = |wanted: &Member| match from.member(&wanted.name) {
            Some(own) => (own.is_required() || !wanted.is_required()) && self.fits(&own.kind, &wanted.kind),
            None => !wanted.is_required(),
        };
        to.members.iter().all(has)
            && to.bases.iter().all(|base| from.bases.iter().any(|own| self.fits(own, base)))
            && self.serves_all(&from.calls, &to.calls)
    }

    /// Whether a result or a field that was `old` can still be used in every way.
    pub(super) fn still_gives(self, old: &Type, new: &Type) -> bool {
        match (old, new) {
            (_, Type::Any) => true,
            // Nobody can have made anything of no result.
            (Type::Plain(Plain::Nothing, _), _) if !self.is_exact() => true,
            (Type::Generic(_), Type::Generic(_)) if !self.is_exact() => true,
            (Type::Generic(bounds), _) if self.is(Family::Go) && bounds.is_empty() => self.fits(old, new),
            _ => self.fits(new, old),
        }
    }

    /// Whether a literal is of this type. `None` where that cannot be told.
    pub(super) fn holds(self, value: &Type, kind: &Type) -> Option<bool> {
        let (Type::Literal(plain, _) | Type::Plain(plain, _)) = value else { return None };
        match kind {
            Type::Unknown | Type::Any => Some(true),
            Type::Known(_, inner) => self.holds(value, inner),
            Type::Generic(bounds) => {
                bounds.iter().all(|bound| self.holds(value, bound) == Some(true)).then_some(true)
            }
            Type::Union(choices) => {
                let verdicts: Vec<_> = choices.iter().map(|choice| self.holds(value, choice)).collect();
                [Some(true), None].into_iter().find(|it| verdicts.contains(it)).unwrap_or(Some(false))
            }
            Type::Literal(own, _) if matches!(value, Type::Plain(..)) => (own != plain).then_some(false),
            Type::Literal(..) => Some(value == kind),
            Type::Plain(own, _) => Some(
                own == plain || (*plain, *own) == (Plain::Integer, Plain::Number) && !self.is(Family::Rust),
            ),
            Type::Named(name, inner) if name.is("&") && inner.len() == 1 => {
                self.holds(value, &inner[0]).filter(|_| *plain == Plain::Text)
            }
            Type::Named(name, _) if name.is_any(&["*", LIST]) => {
                Some(self.is(Family::Go) && *plain == Plain::Null)
            }
            Type::Function(_) => Some(self.is(Family::Go) && *plain == Plain::Null),
            Type::Named(..) | Type::Record(_) => None,
        }
    }
}
