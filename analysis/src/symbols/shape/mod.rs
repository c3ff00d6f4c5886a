//! What a declaration offers and what a file does with it, in a form that is the same for every language.

mod acts;
mod cues;
mod reshaping;
pub mod wire;

use serde::{Deserialize, Serialize};

pub use acts::{Act, Call, Handling, Site};
pub use reshaping::{MAX_DEPTH, Reshaper, Reshaping};

use super::words::{Cue, name_cue};

/// The names that stand for built-in types, however a language spells them.
pub const LIST: &str = "Array";
pub const TUPLE: &str = "tuple";
pub const FUTURE: &str = "Promise";
/// A type that the compiler works out from others.
pub const COMPUTED: &str = "extends ?";
/// Begins a word of which only the digest is known.
const VEILED: char = '~';

/// A name. One from another machine has no text, and still equals the same name here.
#[derive(Debug, Clone, Default, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Word {
    digest: Cue,
    text: Option<Box<str>>,
}

impl Word {
    pub fn new(text: &str) -> Self {
        Self { digest: name_cue(text), text: (text.len() <= 80).then(|| text.into()) }
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    pub fn cue(&self) -> Cue {
        self.digest
    }

    pub fn is(&self, text: &str) -> bool {
        self.digest == name_cue(text)
    }

    pub fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }
}

impl PartialEq for Word {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl std::hash::Hash for Word {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl From<String> for Word {
    fn from(text: String) -> Self {
        let digest = text.strip_prefix(VEILED).and_then(|hex| Cue::from_str_radix(hex, 16).ok());
        digest.map_or_else(|| Self::new(&text), |digest| Self { digest, text: None })
    }
}

impl From<Word> for String {
    fn from(Word { digest, text }: Word) -> Self {
        text.filter(|text| !text.starts_with(VEILED))
            .map_or_else(|| format!("{VEILED}{digest:x}"), Self::from)
    }
}

/// A set of flags. Their numbers are sent to other machines, so none may change its meaning.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Marks(u32);

impl Marks {
    pub const NONE: Self = Self(0);
    /// Nobody has to give, set or implement it.
    pub const OPTIONAL: Self = Self(1);
    /// It takes, or gives, any number of arguments by position.
    pub const REST: Self = Self(1 << 1);
    /// The same by name.
    pub const NAMED_REST: Self = Self(1 << 2);
    pub const BY_NAME: Self = Self(1 << 3);
    pub const NOT_BY_PLACE: Self = Self(1 << 4);
    pub const READ_ONLY: Self = Self(1 << 5);
    pub const STATIC: Self = Self(1 << 6);
    /// Only its own crate, or its own class and the heirs of that, can reach it.
    pub const INNER: Self = Self(1 << 7);
    pub const METHOD: Self = Self(1 << 8);
    /// A Rust method takes `self` in some way, or a call gives it before a dot.
    pub const RECEIVER: Self = Self(1 << 9);
    pub const CHANGES_RECEIVER: Self = Self(1 << 10);
    pub const TAKES_RECEIVER: Self = Self(1 << 11);
    pub const UNSAFE: Self = Self(1 << 12);
    /// Nothing checks how many arguments there are, as in JavaScript.
    pub const LAX: Self = Self(1 << 13);
    pub const OVERLOAD: Self = Self(1 << 14);
    pub const LIFETIME: Self = Self(1 << 15);
    /// Its members are the variants of an enum.
    pub const CHOICE: Self = Self(1 << 16);
    /// Its members are declarations of their own, and it lists only those that an heir must have.
    pub const CLASS: Self = Self(1 << 17);
    /// A Rust trait or a Go interface.
    pub const CONTRACT: Self = Self(1 << 18);
    /// It may have more members than it lists.
    pub const OPEN: Self = Self(1 << 19);
    /// It has private fields.
    pub const SEALED: Self = Self(1 << 20);
    pub const NON_EXHAUSTIVE: Self = Self(1 << 21);
    /// Its members go by their places.
    pub const ORDERED: Self = Self(1 << 22);
    pub const ABSTRACT: Self = Self(1 << 23);
    /// A Rust function may run while compiling, or a call does.
    pub const CONSTANT: Self = Self(1 << 24);

    pub fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub fn when(self, is_so: bool) -> Self {
        if is_so { self } else { Self::NONE }
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl std::ops::BitOr for Marks {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The kinds of value that a literal can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plain {
    Text,
    Integer,
    Number,
    Truth,
    /// `undefined`, `void`, `None` or `()`.
    Nothing,
    Null,
}

/// A type as it is written, or what can be seen of a value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// The source does not say.
    #[default]
    Unknown,
    /// The source turns checking off.
    Any,
    Plain(Plain, Word),
    Literal(Plain, Word),
    /// Any type within these bounds. The name of a type parameter means nothing to its users.
    Generic(Vec<Type>),
    Named(Word, Vec<Type>),
    /// A named type of the same file that a change has touched, with what it stands for.
    Known(Word, Box<Type>),
    Union(Vec<Type>),
    /// One for each overload.
    Function(Vec<Callable>),
    Record(Box<Record>),
}

/// A parameter, a type parameter, an argument, a field, a variant or a method.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Member {
    #[serde(skip_serializing_if = "is_default")]
    pub name: Word,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: Type,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Callable {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generics: Vec<Member>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Member>,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Type,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
}

/// Anything with members.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
    /// Its constructors or call signatures. A class that inherits its constructor has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Callable>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Type>,
    /// The Rust traits that it derives, or that its own file implements for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub traits: Vec<Word>,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub generics: Vec<Member>,
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub kind: Type,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
}

impl Member {
    pub fn new(name: &str, kind: Type, marks: Marks) -> Self {
        Self { name: Word::new(name), kind, marks }
    }

    pub fn is_required(&self) -> bool {
        !self.marks.has(Marks::OPTIONAL | Marks::REST | Marks::NAMED_REST)
    }
}

impl Record {
    pub fn member(&self, name: &Word) -> Option<&Member> {
        self.members.iter().find(|member| member.name == *name)
    }

    /// The members that it requires, and that `old` did not.
    pub fn newly_required<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a Member> {
        let was_required = |is: &Member| old.member(&is.name).is_some_and(Member::is_required);
        self.members.iter().filter(move |is| is.is_required() && !was_required(is))
    }
}

impl From<Record> for Type {
    fn from(record: Record) -> Self {
        Self::Record(Box::new(record))
    }
}

impl Type {
    pub fn named(name: &str, arguments: Vec<Self>) -> Self {
        Self::Named(Word::new(name), arguments)
    }

    pub fn nothing() -> Self {
        Self::Plain(Plain::Nothing, Word::default())
    }

    /// One flat union of these.
    pub fn either(choices: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for choice in choices {
            match choice {
                Self::Union(inner) => all.extend(inner),
                choice => all.push(choice),
            }
        }
        if all.len() == 1 { all.remove(0) } else { Self::Union(all) }
    }

    pub fn choices(&self) -> &[Self] {
        if let Self::Union(choices) = self { choices } else { std::slice::from_ref(self) }
    }

    /// Its arguments, if it goes by this name.
    pub fn arguments_of(&self, name: &str) -> Option<&[Self]> {
        if let Self::Named(own, arguments) = self { own.is(name).then_some(arguments) } else { None }
    }

    /// Calls `visit` for each type directly inside it.
    fn each_inner(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        fn in_calls(calls: &mut [Callable], visit: &mut dyn FnMut(&mut Type)) {
            for Callable { generics, parameters, result, .. } in calls {
                generics.iter_mut().chain(parameters).for_each(|member| visit(&mut member.kind));
                visit(result);
            }
        }
        match self {
            Self::Unknown | Self::Any | Self::Plain(..) | Self::Literal(..) => (),
            Self::Generic(inner) | Self::Named(_, inner) | Self::Union(inner) => {
                inner.iter_mut().for_each(visit)
            }
            Self::Known(_, inner) => visit(inner),
            Self::Function(calls) => in_calls(calls, visit),
            Self::Record(record) => {
                record.bases.iter_mut().for_each(&mut *visit);
                in_calls(&mut record.calls, visit);
                record.members.iter_mut().for_each(|member| visit(&mut member.kind));
            }
        }
    }

    /// Calls `visit` for each word of its own, and of every type inside it.
    fn each_word(&mut self, visit: &mut dyn FnMut(&mut Word)) {
        fn parameters(calls: &mut [Callable]) -> impl Iterator<Item = &mut Word> {
            calls.iter_mut().flat_map(|call| &mut call.parameters).map(|parameter| &mut parameter.name)
        }
        match self {
            Self::Plain(_, word) | Self::Literal(_, word) | Self::Named(word, _) | Self::Known(word, _) => {
                visit(word);
            }
            Self::Function(calls) => parameters(calls).for_each(&mut *visit),
            Self::Record(record) => {
                let names = record.members.iter_mut().map(|member| &mut member.name);
                names.chain(parameters(&mut record.calls)).chain(&mut record.traits).for_each(&mut *visit);
            }
            Self::Unknown | Self::Any | Self::Generic(_) | Self::Union(_) => (),
        }
        self.each_inner(&mut |inner| inner.each_word(visit));
    }
}

impl Shape {
    /// Takes in another declaration of the same name: an overload, a setter or more of an interface.
    pub fn merge(&mut self, other: Self) {
        if !other.marks.has(Marks::READ_ONLY) {
            self.marks = self.marks.without(Marks::READ_ONLY);
        }
        match (&mut self.kind, other.kind) {
            (Type::Function(calls), Type::Function(more)) => add_overloads(calls, more),
            (Type::Record(record), Type::Record(more)) => {
                record.members.extend(more.members);
                record.bases.extend(more.bases);
                add_overloads(&mut record.calls, more.calls);
            }
            (Type::Unknown, kind) => (self.kind, self.generics) = (kind, other.generics),
            _ => (),
        }
    }
}

/// The signature that implements overloads is not one of them.
pub fn add_overloads(calls: &mut Vec<Callable>, more: Vec<Callable>) {
    let has_overloads = calls.iter().any(|call| call.marks.has(Marks::OVERLOAD));
    calls.extend(more.into_iter().filter(|call| !has_overloads || call.marks.has(Marks::OVERLOAD)));
}
