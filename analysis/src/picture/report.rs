//! What a reader is shown of a picture, in whichever form: which pairs come first, and the phrases for them.

use std::cmp::Reverse;

use super::{Kind, Meeting, Pair, Picture, Side};
use crate::collision::{Place, Verdict};
use crate::record::AuthorKind;
use crate::text::{ago, count, listed};

pub const NOT_ALL_COMPARED: &str = "their other common files were not compared";

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    /// Only this side's pairs are wanted.
    pub only: Option<usize>,
    pub now: i64,
    pub show_hints: bool,
}

/// The pairs under their headings. One can be under several.
pub struct Sections<'a> {
    pub conflicts: Vec<&'a Pair>,
    /// Those that conflict only in files that are regenerated, and so need nobody's thought.
    pub regenerated: Vec<&'a Pair>,
    pub breaks: Vec<&'a Pair>,
    pub unknown: Vec<&'a Pair>,
    pub duplicates: Vec<&'a Pair>,
}

impl<'a> Sections<'a> {
    /// The asker's own come first, then those that somebody is at, and then the larger.
    pub fn of(picture: &'a Picture, only: Option<usize>) -> Self {
        let mut pairs: Vec<&Pair> =
            picture.pairs.iter().filter(|pair| only.is_none_or(|it| pair.sides.contains(&it))).collect();
        pairs.sort_by_key(|pair| {
            let [a, b] = pair.sides.map(|at| &picture.sides[at]);
            let size = pair.conflicts().filter(|file| file.generated.is_none()).count();
            (
                Reverse((a.is_ours || b.is_ours, u8::from(a.is_active) + u8::from(b.is_active), size)),
                &a.name,
                &b.name,
            )
        });
        let those = |fits: &dyn Fn(&Pair) -> bool| pairs.iter().copied().filter(|pair| fits(pair)).collect();
        let needs_thought = |pair: &Pair| pair.conflicts().any(|file| file.generated.is_none());
        Self {
            conflicts: those(&needs_thought),
            regenerated: those(&|pair| pair.is_conflict() && !needs_thought(pair)),
            breaks: those(&|pair| pair.files.iter().any(|file| file.kind == Kind::Symbol)),
            unknown: those(&|pair| pair.files.iter().any(|file| file.verdict == Verdict::Unknown)),
            duplicates: those(&|pair| pair.duplicate),
        }
    }

    /// The files in which these pairs conflict, those with the most pairs first.
    pub fn busiest(pairs: &[&'a Pair]) -> Vec<(&'a str, usize)> {
        let paths = pairs.iter().flat_map(|pair| pair.conflicts()).map(|file| file.path.as_str());
        let mut files = Vec::from_iter(crate::group::counts(paths));
        files.sort_by_key(|(_, pairs)| Reverse(*pairs));
        files
    }

    /// One sentence on the whole. `name` spells a side's name.
    pub fn summary(&self, picture: &Picture, only: Option<usize>, name: &dyn Fn(&str) -> String) -> String {
        let conflicts = self.conflicts.len() + self.regenerated.len();
        let unmerged = picture.sides.iter().filter(|side| !side.is_trunk()).count();
        if let Some(side) = only.map(|at| &picture.sides[at]).filter(|it| it.files == 0 && !it.is_trunk()) {
            return format!("{} has no unmerged work.", name(&side.name));
        }
        let trunk = picture.sides.iter().find(|side| side.is_trunk()).map(|trunk| name(&trunk.name));
        let known = if self.unknown.is_empty() { "" } else { " as far as is known" };
        let outcome = match (only, conflicts) {
            (Some(side), 0) => {
                format!("{} conflicts with no other side{known}", name(&picture.sides[side].name))
            }
            (Some(side), _) => format!(
                "{} conflicts with {}",
                name(&picture.sides[side].name),
                count(conflicts, "other side")
            ),
            (None, 0) => format!("None conflict{known}"),
            (None, 1) => "1 pair conflicts".to_owned(),
            (None, _) => format!("{conflicts} pairs conflict"),
        };
        match (unmerged, trunk) {
            (0, _) => "Nobody has unmerged work.".to_owned(),
            (_, Some(trunk)) => {
                format!("{} with work that {trunk} lacks. {outcome}.", count(unmerged, "side"))
            }
            (_, None) => format!("{} with work. {outcome}.", count(unmerged, "side")),
        }
    }
}

/// Where in the file, such as "lines 4-9 in createUser".
pub fn place(file: &Meeting) -> Option<String> {
    let span =
        |[first, last]: &[u32; 2]| if first == last { first.to_string() } else { format!("{first}-{last}") };
    let word = if matches!(file.lines[..], [[first, last]] if first == last) { "line" } else { "lines" };
    let lines = listed(&file.lines.iter().map(span).collect::<Vec<_>>(), 4, 30);
    let within =
        (!file.declarations.is_empty()).then(|| format!(" in {}", listed(&file.declarations, 3, 60)));
    (!file.lines.is_empty() && file.generated.is_none())
        .then(|| format!("{word} {lines}{}", within.unwrap_or_default()))
}

pub fn nature(file: &Meeting) -> &'static str {
    match file.kind {
        _ if file.verdict == Verdict::Unknown => "cannot be compared",
        Kind::Symbol => "merges, and breaks",
        _ if file.verdict == Verdict::Clean => "both change it, and it merges",
        _ if file.generated.is_some() => "regenerate it",
        Kind::SameLines if file.lines.is_empty() => "both change it",
        Kind::SameLines => "both change these lines",
        Kind::BothAdd if file.lines.is_empty() => "both add it",
        Kind::BothAdd => "both add here",
        Kind::Delete => "one deletes it",
        Kind::Move => "moved",
    }
}

/// Who is at a side, and where it is.
pub fn facts(side: &Side, now: i64) -> Vec<String> {
    let is_agent = side.author.kind == AuthorKind::Agent;
    let who = format!("{}{}", side.author.developer, if is_agent { "'s agent" } else { "" });
    let when = match side.author.presence.filter(|presence| presence.is_here()) {
        Some(presence) => presence.word().to_owned(),
        None => ago(now.saturating_sub(side.author.ts)),
    };
    let place = match side.place {
        _ if side.is_ours => Some("this checkout"),
        Place::Elsewhere => Some("another machine"),
        _ => None,
    };
    let notes =
        place.into_iter().chain(side.has_uncommitted.then_some("not all committed")).map(str::to_owned);
    [who, when].into_iter().chain(notes).collect()
}
