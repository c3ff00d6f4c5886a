//! Setting a call, or an implementation, against a function's old and new parameters.

use super::{Judge, Verdict, Why, require};
use crate::symbols::Family;
use crate::symbols::shape::{Call, Callable, Marks, Member, Type, Word};

const SPREAD: [Marks; 2] = [Marks::REST, Marks::NAMED_REST];

fn by_place(callable: &Callable) -> Vec<&Member> {
    callable.parameters.iter().filter(|it| !it.marks.has(Marks::NOT_BY_PLACE | Marks::REST)).collect()
}

fn marked(callable: &Callable, mark: Marks) -> Option<&Member> {
    callable.parameters.iter().find(|parameter| parameter.marks.has(mark))
}

/// The parameter that takes the argument at `place`.
fn at(callable: &Callable, place: usize) -> Option<&Member> {
    by_place(callable).get(place).copied().or(marked(callable, Marks::REST))
}

fn named<'a>(callable: &'a Callable, name: &Word) -> Option<&'a Member> {
    callable.parameters.iter().find(|it| it.marks.has(Marks::BY_NAME) && it.name == *name)
}

fn least(callable: &Callable) -> usize {
    by_place(callable).iter().rposition(|parameter| parameter.is_required()).map_or(0, |last| last + 1)
}

/// The arguments of a call as one function sees them. A Rust method may be given its receiver as the first.
fn arguments<'a>(call: &'a Call, callable: &Callable) -> &'a [Member] {
    let has_receiver = callable.marks.has(Marks::RECEIVER) && !call.marks.has(Marks::RECEIVER);
    call.arguments.get(usize::from(has_receiver)..).unwrap_or_default()
}

/// The parameter for each argument, or none for one that is spread or comes after such a one.
fn bind<'a>(call: &Call, callable: &'a Callable) -> Result<Vec<Option<&'a Member>>, Why> {
    require(callable.marks.has(Marks::RECEIVER) || !call.marks.has(Marks::RECEIVER), || Why::Receiver)?;
    let given = arguments(call, callable);
    let [is_spread, has_more_names] = SPREAD.map(|mark| given.iter().any(|it| it.marks.has(mark)));
    let is_placed = |it: &&Member| it.marks == Marks::NONE;
    let (count, places) = (given.iter().filter(is_placed).count(), by_place(callable));
    let mut bound = Vec::new();
    for (place, argument) in given.iter().enumerate() {
        bound.push(if argument.marks.has(Marks::BY_NAME) {
            let parameter = named(callable, &argument.name);
            let is_twice = places.iter().take(count).any(|it| Some(*it) == parameter);
            require(!is_twice, || Why::Moved(count))?;
            Some(
                parameter
                    .or(marked(callable, Marks::NAMED_REST))
                    .ok_or_else(|| Why::Gone(argument.name.clone()))?,
            )
        } else if given[..=place].iter().all(|it| is_placed(&it)) && !call.marks.has(Marks::LAX) {
            Some(at(callable, place).ok_or(Why::TooMany { taken: places.len(), given: count })?)
        } else {
            at(callable, place).filter(|_| call.marks.has(Marks::LAX))
        });
    }
    let is_named = |it: &Member| {
        it.marks.has(Marks::BY_NAME) && (has_more_names || given.iter().any(|own| own.name == it.name))
    };
    let may_be_placed = is_spread || call.marks.has(Marks::OPEN) && places.len() > 1;
    if let Some(missing) =
        places[..least(callable)].iter().skip(count).find(|it| !is_named(it)).filter(|_| !may_be_placed)
    {
        let has_names = given.iter().any(|it| it.marks.has(Marks::BY_NAME));
        return Err(if has_names {
            Why::Missing(missing.name.clone())
        } else {
            Why::TooFew { needed: least(callable), given: count }
        });
    }
    let mut by_name =
        callable.parameters.iter().filter(|it| it.marks.has(Marks::NOT_BY_PLACE) && it.is_required());
    by_name.find(|it| !is_named(it)).map_or(Ok(bound), |missing| Err(Why::Missing(missing.name.clone())))
}

impl Judge {
    /// A call breaks if no overload that it may have meant has a successor that it fits.
    pub(super) fn call(self, old: &[Callable], new: &[Callable], call: &Call) -> Verdict {
        let is_meant = |callable: &&Callable| {
            let is_wrong = |(parameter, argument): (&Option<&Member>, &Member)| {
                parameter.is_some_and(|it| self.holds(&argument.kind, &it.kind) == Some(false))
            };
            bind(call, callable).is_ok_and(|bound| {
                old.len() == 1 || !bound.iter().zip(arguments(call, callable)).any(is_wrong)
            })
        };
        let meant: Vec<&Callable> = old.iter().filter(is_meant).collect();
        let pairs = meant.iter().flat_map(|old| new.iter().map(move |new| self.overload(old, new, call)));
        let verdicts: Vec<Verdict> = match (&meant[..], old) {
            ([_, ..], _) => pairs.collect(),
            ([], [old]) if old.marks.has(Marks::LAX) => {
                new.iter().map(|new| self.lax(old, new, call)).collect()
            }
            // It was written for the new signature, or is not what it seems, as with a decorated function.
            _ if self.is_loose || !old.is_empty() => Vec::new(),
            _ => new.iter().map(|new| bind(call, new).map(drop)).collect(),
        };
        let closest = verdicts.into_iter().min_by_key(|verdict| verdict.as_ref().err().map(Why::is_certain));
        closest.unwrap_or(Ok(()))
    }

    /// A JavaScript call that gave too few or too many arguments already breaks only if one of them has moved.
    fn lax(self, old: &Callable, new: &Callable, call: &Call) -> Verdict {
        (0..call.arguments.len()).try_for_each(|place| self.stays(old, new, place))
    }

    /// Whether the argument at `place` still means what it did, going by the names of the parameters.
    fn stays(self, old: &Callable, new: &Callable, place: usize) -> Verdict {
        let (olds, news) = (by_place(old), by_place(new));
        let Some((was, is)) = olds.get(place).zip(news.get(place)) else { return Ok(()) };
        let has = |all: &[&Member], name: &Word| {
            !name.is("") && *name != Word::default() && all.iter().any(|it| it.name == *name)
        };
        require(was.name == is.name || !(has(&news, &was.name) || has(&olds, &is.name)), || {
            Why::Moved(place + 1)
        })
    }

    fn overload(self, old: &Callable, new: &Callable, call: &Call) -> Verdict {
        let (was, is) = (bind(call, old)?, bind(call, new)?);
        let gained = |mark: Marks| new.marks.has(mark) && !old.marks.has(mark);
        require(!gained(Marks::UNSAFE) || call.marks.has(Marks::UNSAFE), || Why::Unsafe)?;
        let is_constant = |marks: Marks| marks.has(Marks::CONSTANT);
        require(is_constant(new.marks) || !is_constant(old.marks) || !is_constant(call.marks), || {
            Why::NotConstant
        })?;
        require(!gained(Marks::INNER) || call.marks.has(Marks::INNER), || Why::Hidden)?;
        let asks_more = gained(Marks::TAKES_RECEIVER) || gained(Marks::CHANGES_RECEIVER);
        require(!asks_more, || Why::Receiver)?;
        if call.generics > 0 {
            self.type_arguments(&old.generics, &new.generics, call.generics, None)?;
        }
        for (place, ((was, is), argument)) in was.iter().zip(&is).zip(arguments(call, new)).enumerate() {
            let Some((was, is)) = was.zip(*is) else { continue };
            let is_named = argument.marks.has(Marks::BY_NAME);
            if !is_named {
                self.stays(old, new, place)?;
            }
            self.given(&argument.kind, &self.taken(was), &self.taken(is)).map_err(|why| match why {
                Why::Type if is_named => Why::MemberType(argument.name.clone()),
                Why::Type => Why::ArgumentType(place + 1),
                why => why,
            })?;
        }
        // What is spread cannot be counted, so whatever it may have been must still do.
        let is_spread = call.arguments.iter().any(|it| it.marks.has(Marks::REST | Marks::NAMED_REST));
        let is_counted = call.marks.has(Marks::OPEN) && by_place(old).len() > 1;
        require(!(is_spread || is_counted) || self.takes_all(new, old), || Why::Value)?;
        self.act(&old.result, &new.result, &call.result)
            .map_err(|why| if why == Why::Type { Why::Result } else { why })
    }

    /// An optional parameter of TypeScript's takes `undefined` too.
    fn taken(self, parameter: &Member) -> Type {
        let is_typed = !matches!(parameter.kind, Type::Unknown | Type::Any);
        let may_be_absent = self.is(Family::JavaScript) && is_typed && parameter.marks.has(Marks::OPTIONAL);
        Type::either([parameter.kind.clone()].into_iter().chain(may_be_absent.then(Type::nothing)))
    }

    /// Whether `new` takes every list of arguments that `old` did.
    fn takes_all(self, new: &Callable, old: &Callable) -> bool {
        let olds = by_place(old);
        let is_taken =
            |was: &Member, is: Option<&Member>| is.is_some_and(|is| self.fits(&was.kind, &is.kind));
        let has_name = |was: &Member| {
            !was.marks.has(Marks::BY_NAME)
                || is_taken(was, named(new, &was.name).or(marked(new, Marks::NAMED_REST)))
        };
        let was_required = |is: &Member| named(old, &is.name).is_some_and(Member::is_required);
        // A JavaScript function may be given more than it takes.
        let has_place = |(place, was): (usize, &&Member)| {
            is_taken(was, at(new, place)) && self.stays(old, new, place).is_ok()
                || self.is(Family::JavaScript) && at(new, place).is_none()
        };
        least(new) <= least(old)
            && olds.iter().enumerate().all(has_place)
            && old.parameters.iter().all(has_name)
            && SPREAD
                .iter()
                .all(|mark| marked(old, *mark).is_none_or(|was| is_taken(was, marked(new, *mark))))
            && new
                .parameters
                .iter()
                .all(|is| !is.marks.has(Marks::NOT_BY_PLACE) || !is.is_required() || was_required(is))
    }

    /// Whether a function of the shapes `from` may stand wherever one of the shapes `to` did.
    pub(super) fn serves_all(self, from: &[Callable], to: &[Callable]) -> bool {
        let serves = |from: &Callable, to: &Callable| match self.is_exact() {
            true => self.is_alike(from, to),
            false => self.takes_all(from, to) && self.still_gives(&to.result, &from.result),
        };
        to.iter().all(|to| from.iter().any(|from| serves(from, to)))
    }

    /// Whether two functions of Rust or Go have one type.
    pub(super) fn is_alike(self, one: &Callable, other: &Callable) -> bool {
        let is_alike = |(one, other): (&Member, &Member)| {
            one.marks == other.marks && self.is_exactly(&one.kind, &other.kind)
        };
        one.marks.without(Marks::CONSTANT) == other.marks.without(Marks::CONSTANT)
            && one.parameters.len() == other.parameters.len()
            && one.parameters.iter().zip(&other.parameters).all(is_alike)
            && self.is_exactly(&one.result, &other.result)
    }

    /// Whether our function, which was written to be called as `old`, can be called as `new`.
    pub(super) fn can_be_called(self, ours: &Callable, old: &Callable, new: &Callable) -> bool {
        if self.is_exact() {
            return self.is_alike(old, new) || self.is_alike(ours, new);
        }
        let takes = |(place, own): (usize, &&Member)| match (at(old, place), at(new, place)) {
            (Some(was), Some(is)) => {
                self.fits(&is.kind, &was.kind) || own.kind != Type::Unknown && self.fits(&is.kind, &own.kind)
            }
            (was, is) => was.is_none() || is.is_some() || !own.is_required(),
        };
        // Python refuses an argument that a function has no parameter for.
        let has_room = |callable: &Callable| {
            let is_taken = |it: &Member| named(ours, &it.name).or(marked(ours, Marks::NAMED_REST)).is_some();
            let mut by_name = callable.parameters.iter().filter(|it| it.marks.has(Marks::NOT_BY_PLACE));
            by_place(callable).len().checked_sub(1).is_none_or(|last| at(ours, last).is_some())
                && by_name.all(is_taken)
        };
        let is_typed = ours.result != Type::Unknown;
        by_place(ours).iter().enumerate().all(takes)
            && (!self.is(Family::Python) || has_room(new) || !has_room(old))
            && (self.fits(&old.result, &new.result)
                || new.result == Type::nothing()
                || is_typed && self.fits(&ours.result, &new.result))
    }
}
