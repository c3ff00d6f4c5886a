//! Members that are read, literals that are built, cases that are matched and contracts that are implemented.

use std::borrow::Cow;

use super::acts::opened;
use super::widening::{is_same, name_of};
use super::{Judge, Verdict, Why, require};
use crate::symbols::Family;
use crate::symbols::shape::{Act, Marks, Member, Record, Type, Word};

/// The methods that come with a Rust trait which is often derived.
const DERIVED: [(&str, &str); 3] = [("Clone", "clone"), ("Default", "default"), ("Display", "to_string")];

/// Whether a literal with no type of its own has the very fields of a record.
pub(super) fn resembles(value: &Record, record: &Record) -> bool {
    let required = || record.members.iter().filter(|member| member.is_required());
    !record.marks.has(Marks::CLASS | Marks::CHOICE | Marks::OPEN)
        && (value.members.len() > 1 || required().count() == 1)
        && value.members.iter().all(|field| record.member(&field.name).is_some())
        && required().all(|member| value.member(&member.name).is_some())
}

/// Whether it has a member of this name, or one of its known bases has.
pub(super) fn has(record: &Record, name: &Word) -> bool {
    record.member(name).is_some()
        || record.bases.iter().any(|base| matches!(opened(base), Type::Record(inner) if has(inner, name)))
}

impl Judge {
    /// With the members of those bases that are known.
    pub(super) fn flat(self, record: &Record) -> Cow<'_, Record> {
        let mut flat = Cow::Borrowed(record);
        for base in &record.bases {
            let Type::Record(inner) = opened(base) else { continue };
            let (inner, whole) = (self.flat(inner), flat.to_mut());
            whole.bases.retain(|own| own != base);
            whole.bases.extend(inner.bases.iter().cloned());
            whole
                .members
                .extend(inner.members.iter().filter(|it| record.member(&it.name).is_none()).cloned());
            if whole.calls.is_empty() {
                whole.calls.clone_from(&inner.calls);
            }
        }
        flat
    }

    /// The bases that `record` has and `other` lacks.
    fn bases_beyond(self, record: &Record, other: &Record) -> usize {
        let is_shared = |base: &&Type| other.bases.iter().any(|own| name_of(own) == name_of(base));
        record.bases.iter().filter(|base| !is_shared(base)).count()
    }

    pub(super) fn on_record(self, old: &Record, new: &Record, act: &Act) -> Verdict {
        match act {
            Act::Part(name, then) => self.part(old, new, name, then),
            Act::Cover(names) => self.cover(old, new, names),
            Act::Implement(ours) => self.implemented(ours, old, new),
            Act::Call(call) => {
                let is_abstract = new.marks.has(Marks::ABSTRACT) && !old.marks.has(Marks::ABSTRACT);
                require(!is_abstract || call.marks.has(Marks::INNER), || Why::Hidden)?;
                require(!self.is_shut(old, new), || Why::Fields)?;
                require(!self.is(Family::Rust) || old.calls.is_empty() || !new.calls.is_empty(), || {
                    Why::Fields
                })?;
                if old.calls != new.calls {
                    self.call(&old.calls, &new.calls, call)?;
                }
                self.held(&old.clone().into(), &new.clone().into(), &call.result)
            }
            _ => Ok(()),
        }
    }

    /// Whether its fields can no longer all be named from where the use is.
    fn is_shut(self, old: &Record, new: &Record) -> bool {
        let gained = |mark: Marks| new.marks.has(mark) && !old.marks.has(mark);
        gained(Marks::SEALED) || self.is_foreign && gained(Marks::NON_EXHAUSTIVE)
    }

    /// The member of `new` that takes the place of one of `old`, if the use can still reach it.
    fn successor<'a>(self, old: &Record, new: &'a Record, was: &Member) -> Result<Option<&'a Member>, Why> {
        let Some(is) = new.member(&was.name) else {
            // A class's members have changes of their own, and a new base may have taken any member over.
            let may_be_kept = new.marks.has(Marks::OPEN)
                || new.marks.has(Marks::CLASS) && (!was.marks.has(Marks::OPTIONAL) || !new.bases.is_empty())
                || self.is_exact() && was.marks.has(Marks::METHOD) && !old.marks.has(Marks::CONTRACT)
                || self.bases_beyond(new, old) > 0;
            return require(may_be_kept, || Why::Gone(was.name.clone())).map(|()| None);
        };
        let is_hidden = is.marks.has(Marks::INNER) && !was.marks.has(Marks::INNER);
        require(!is_hidden || self.is(Family::Rust) && !self.is_foreign, || Why::Hidden)?;
        require(was.marks.has(Marks::STATIC) == is.marks.has(Marks::STATIC), || Why::Receiver)?;
        Ok(Some(is))
    }

    fn part(self, old: &Record, new: &Record, name: &Word, then: &Act) -> Verdict {
        let Some(was) = old.member(name) else {
            let is_lost = |(own, method): &(&str, &str)| {
                name.is(method)
                    && old.traits.iter().any(|it| it.is(own))
                    && !new.traits.iter().any(|it| it.is(own))
            };
            let was_inherited = self.bases_beyond(old, new) > 0
                && self.bases_beyond(new, old) == 0
                && !old.marks.has(Marks::CLASS)
                && !self.is_exact()
                && new.member(name).is_none();
            return require(self.is_loose || !(DERIVED.iter().any(is_lost) || was_inherited), || {
                Why::Gone(name.clone())
            });
        };
        // Rust keeps fields apart from methods of the same name.
        let is_called = matches!(then, Act::Call(call) if call.marks.has(Marks::RECEIVER));
        let is_method = was.marks.has(Marks::METHOD);
        if self.is(Family::Rust) && (is_called && !is_method || self.is_loose && is_method && !is_called) {
            return Ok(());
        }
        let Some(is) = self.successor(old, new, was)? else { return Ok(()) };
        let is_frozen = is.marks.has(Marks::READ_ONLY) && !was.marks.has(Marks::READ_ONLY);
        require(!is_frozen || !matches!(then, Act::Set(_)), || Why::ReadOnly(name.clone()))?;
        if was.marks == is.marks && is_same(&was.kind, &is.kind) {
            return Ok(());
        }
        let verdict = self.act(&self.read(was), &self.read(is), then);
        verdict.map_err(|why| match why {
            Why::Type => Why::MemberType(name.clone()),
            why @ Why::In(..) => why,
            why => Why::In(name.clone(), Box::new(why)),
        })
    }

    /// An optional field of TypeScript's may be `undefined`.
    fn read(self, member: &Member) -> Type {
        let may_be_absent = self.is(Family::JavaScript)
            && member.marks.has(Marks::OPTIONAL)
            && !member.marks.has(Marks::METHOD)
            && member.kind != Type::Unknown;
        Type::either([member.kind.clone()].into_iter().chain(may_be_absent.then(Type::nothing)))
    }

    fn cover(self, old: &Record, new: &Record, names: &[Word]) -> Verdict {
        let cases = |record: &'_ Record| -> Vec<Word> {
            let own = record.members.iter().filter(|it| !it.marks.has(Marks::METHOD));
            own.map(|member| member.name.clone()).collect()
        };
        let (was, is_choice) = (cases(old), old.marks.has(Marks::CHOICE));
        if was.is_empty() && is_choice || !was.iter().all(|name| names.contains(name)) {
            return Ok(());
        }
        require(!self.is_shut(old, new), || Why::Fields)?;
        match cases(new).into_iter().find(|name| !names.contains(name)) {
            Some(name) if is_choice => Err(Why::Unmatched(name)),
            Some(_) if new.marks.has(Marks::ORDERED) => Err(Why::Fields),
            fresh => fresh.map_or(Ok(()), |name| Err(Why::Missing(name))),
        }
    }

    /// Whether a literal could have been meant as this member of a union.
    pub(super) fn may_be(self, value: &Type, choice: &Type) -> bool {
        let (Type::Record(value), Type::Record(record)) = (value, opened(choice)) else {
            return matches!(choice, Type::Named(..));
        };
        record.members.iter().all(|member| match value.member(&member.name) {
            Some(field) => self.holds(&field.kind, &member.kind) != Some(false),
            None => !member.is_required() || value.marks.has(Marks::OPEN),
        })
    }

    pub(super) fn built(self, value: &Record, old: &Record, new: &Record) -> Verdict {
        require(!self.is_shut(old, new), || Why::Fields)?;
        if value.marks.has(Marks::ORDERED) {
            return self.built_in_order(value, old, new);
        }
        for field in &value.members {
            let is_field = |was: &&Member| !self.is_exact() || !was.marks.has(Marks::METHOD);
            let Some(was) = old.member(&field.name).filter(is_field) else { continue };
            let Some(is) = self.successor(old, new, was)? else { continue };
            let verdict = self.given(&field.kind, &self.read(was), &self.read(is));
            verdict
                .map_err(|why| if why == Why::Type { Why::MemberType(field.name.clone()) } else { why })?;
        }
        // A member that may have come from a lost base is not new.
        let may_have_moved = self.bases_beyond(old, new) > 0;
        let is_due = |is: &&Member| !may_have_moved || old.member(&is.name).is_some();
        let missing = new.newly_required(old).filter(is_due).find(|is| value.member(&is.name).is_none());
        missing
            .filter(|_| !value.marks.has(Marks::OPEN))
            .map_or(Ok(()), |is| Err(Why::Missing(is.name.clone())))
    }

    /// A Go literal with no keys gives every field.
    fn built_in_order(self, value: &Record, old: &Record, new: &Record) -> Verdict {
        if old.marks.has(Marks::OPEN) {
            return Ok(());
        }
        let [was, is] = [old, new]
            .map(|it| it.members.iter().filter(|it| !it.marks.has(Marks::METHOD)).collect::<Vec<_>>());
        require(is.len() == value.members.len() || is.len() == was.len(), || Why::Fields)?;
        for ((field, was), is) in value.members.iter().zip(&was).zip(&is).filter(|_| was.len() == is.len()) {
            require(was.name == is.name || new.member(&was.name).is_none(), || Why::Fields)?;
            self.given(&field.kind, &was.kind, &is.kind).map_err(|_| Why::MemberType(is.name.clone()))?;
        }
        Ok(())
    }

    fn implemented(self, ours: &Record, old: &Record, new: &Record) -> Verdict {
        let missing = new.newly_required(old).find(|is| ours.member(&is.name).is_none());
        let is_excused = ours.marks.has(Marks::ABSTRACT | Marks::OPEN) || self.bases_beyond(old, new) > 0;
        missing.filter(|_| !is_excused).map_or(Ok(()), |is| Err(Why::Unimplemented(is.name.clone())))?;
        for own in &ours.members {
            let Some(was) = old.member(&own.name) else { continue };
            let Some(is) = new.member(&own.name) else {
                // A Rust `impl` may have nothing that its trait lacks.
                require(!self.is(Family::Rust), || Why::Gone(own.name.clone()))?;
                continue;
            };
            let still_does = match (&own.kind, &was.kind, &is.kind) {
                (_, was, is) if is_same(was, is) => true,
                (Type::Function(_), Type::Function(_), Type::Function(_)) => {
                    self.given(&own.kind, &was.kind, &is.kind).is_ok()
                }
                (own, was, is) => self.fits(was, is) || *own != Type::Unknown && self.fits(own, is),
            };
            require(still_does, || Why::Implemented(own.name.clone()))?;
        }
        // Nearly every type has the traits that only say where it may go.
        let is_asked = |base: &&Type| {
            !old.bases.contains(base)
                && !name_of(base).is_some_and(|it| it.is_any(&["Send", "Sync", "Sized", "Debug"]))
        };
        require(
            !new.marks.has(Marks::CONTRACT)
                || !new.bases.iter().any(|base| is_asked(&base))
                || self.bases_beyond(new, old) == 0,
            || Why::Bases,
        )
    }
}
