//! What a file does with the names that it uses.

use std::collections::{BTreeSet, HashMap};
use std::hash::BuildHasher;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::{Marks, Member, Record, Type, Word, is_default};
use crate::symbols::Reference;

/// What is done with a value or a type, and then with whatever that gives.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// It is only imported, or dropped.
    #[default]
    Nothing,
    /// Whatever is done was done before the work in question, and is not its concern.
    Earlier,
    /// It goes where it cannot be followed.
    Whole,
    Part(Word, Box<Act>),
    Call(Box<Call>),
    Await(Box<Act>),
    /// A Rust `Result` or `Option` is opened.
    Unwrap(Box<Act>),
    /// Its absence is allowed for.
    Guard(Box<Act>),
    /// An element of a collection is taken.
    Element(Box<Act>),
    /// Several results are taken by their places.
    Items(Vec<Act>),
    Several(Vec<Act>),
    /// This value is assigned to it, or is built as one of its type.
    Set(Type),
    /// A type is named with so many type arguments. Lifetimes are counted where they cannot be left out.
    Name(u8, Option<u8>),
    /// A value of a type is held in a variable.
    Hold(Box<Act>),
    /// A class, an `impl` or a Go type has these members.
    Implement(Box<Record>),
    /// A match or a pattern names these members, and allows for no other.
    Cover(Vec<Word>),
    /// A string is spelled, which may be a member of a union.
    Spell(Word),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Member>,
    /// How many type arguments it gives.
    #[serde(skip_serializing_if = "is_default")]
    pub generics: u8,
    #[serde(skip_serializing_if = "is_default")]
    pub marks: Marks,
    #[serde(skip_serializing_if = "is_default")]
    pub result: Act,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Site {
    pub line: u32,
    /// What the file calls the type that is acted on, as far as it says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<Word>,
    /// What it calls a value of no known type, where the member's name alone says little.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nickname: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub act: Act,
}

/// All that one version of a file does with what others declare.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handling {
    /// The places that spell each use, sorted by its target.
    pub uses: Vec<(Reference, Vec<Site>)>,
    /// Members, literals and matches, which may be of any type that the file uses.
    pub loose: Vec<Site>,
}

impl Site {
    pub fn new(line: u32, owners: Vec<Word>, act: Act) -> Self {
        Self { line, owners, nickname: None, act }
    }
}

impl Act {
    /// Whether it takes, or sets in a literal, a member of this name.
    pub fn touches(&self, member: &Word) -> bool {
        match self {
            Self::Part(name, _) => name == member,
            Self::Call(call) => call.result.touches(member),
            Self::Guard(then) | Self::Hold(then) => then.touches(member),
            Self::Several(acts) => acts.iter().any(|act| act.touches(member)),
            Self::Set(Type::Record(record)) => record.member(member).is_some(),
            _ => false,
        }
    }

    pub fn part(name: &str, then: Self) -> Self {
        Self::Part(Word::new(name), Box::new(then))
    }

    pub fn several(acts: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Vec::new();
        for act in acts {
            if act != Self::Nothing && !all.contains(&act) {
                all.push(act);
            }
        }
        if all.len() > 1 { Self::Several(all) } else { all.pop().unwrap_or_default() }
    }
}

impl Handling {
    /// The sites of a use, as acts on the export that it leads to. The last `left` names of `target` lie beyond that.
    pub fn sites(&self, target: &Reference, left: usize) -> Option<Vec<Site>> {
        let found = self.uses.binary_search_by(|(known, _)| known.cmp(target)).ok()?;
        let (within, beyond) = target.path.split_at(target.path.len().saturating_sub(left));
        let on_export = |site: &Site| Site {
            line: site.line,
            nickname: None,
            owners: site.owners.iter().cloned().chain(within.last().map(|name| Word::new(name))).collect(),
            act: beyond
                .iter()
                .filter(|_| site.act != Act::Earlier)
                .rfold(site.act.clone(), |act, name| Act::part(name, act)),
        };
        Some(self.uses[found].1.iter().map(on_export).collect())
    }

    /// What it does beyond what `before` did. An old site stays only to say what the file calls things.
    pub fn since(&self, before: &Self) -> Self {
        let earlier: HashMap<_, _> = before.uses.iter().map(|(target, sites)| (target, &sites[..])).collect();
        let uses = self.uses.iter().map(|(target, sites)| {
            (target.clone(), beyond(sites, earlier.get(target).copied().unwrap_or_default()))
        });
        let mut loose = beyond(&self.loose, &before.loose);
        loose.retain(|site| site.act != Act::Earlier);
        Self { uses: uses.collect(), loose }
    }

    /// For each use, the sorted hashes of what is done with it and with values that are said to be of its type.
    pub fn manners(&self) -> impl Iterator<Item = Vec<u32>> {
        let digest = |site: &Site| Xxh3DefaultBuilder.hash_one(&site.act) as u32;
        let mut by_owner: HashMap<&Word, Vec<u32>> = HashMap::new();
        for site in &self.loose {
            site.owners.iter().for_each(|owner| by_owner.entry(owner).or_default().push(digest(site)));
        }
        self.uses.iter().map(move |(target, sites)| {
            let owned = target.path.last().and_then(|name| by_owner.get(&Word::new(name)));
            let all: BTreeSet<u32> =
                sites.iter().map(digest).chain(owned.into_iter().flatten().copied()).collect();
            all.into_iter().collect()
        })
    }
}

fn beyond(sites: &[Site], earlier: &[Site]) -> Vec<Site> {
    let mut counts: HashMap<_, usize> = HashMap::new();
    earlier.iter().for_each(|site| *counts.entry((&site.owners, &site.act)).or_default() += 1);
    let mut fresh = Vec::new();
    for site in sites {
        match counts.get_mut(&(&site.owners, &site.act)).filter(|count| **count > 0) {
            Some(count) => {
                *count -= 1;
                fresh.push(Site::new(site.line, site.owners.clone(), Act::Earlier));
            }
            None => fresh.push(site.clone()),
        }
    }
    fresh
}
