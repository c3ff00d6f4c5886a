//! The picture as the page draws it: the sides in the order to merge them, and the pairs that need attention.

use std::cmp::max_by_key;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::Serialize;

use super::{Few, name, path, words};
use crate::collision::{Place, Verdict};
use crate::group;
use crate::picture::order::{Step, order};
use crate::picture::report::{Sections, nature, place};
use crate::picture::{self, Kind, Meeting, Picture};

const MAX_SIDES: usize = 1000;
const MAX_PAIRS: usize = 500;
const MAX_FILES: usize = 30;
const MAX_REBASED_FILES: usize = 3;

#[derive(Debug, Clone, Serialize)]
pub struct Overview {
    /// Trunk, and then the rest in the order to merge them.
    pub sides: Few<Side>,
    /// The gravest first.
    pub pairs: Few<Pair>,
    pub counts: Counts,
}

/// Of pairs. One can count more than once.
#[derive(Debug, Clone, Serialize)]
pub struct Counts {
    pub conflicts: usize,
    pub breaks: usize,
    pub duplicates: usize,
    pub unknown: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Side {
    pub name: String,
    pub branch: Option<String>,
    pub is_trunk: bool,
    pub is_ours: bool,
    pub is_elsewhere: bool,
    pub developer: String,
    pub task: Option<String>,
    pub presence: &'static str,
    pub ts: i64,
    pub files: usize,
    pub has_uncommitted: bool,
    /// How many pairs it is in, and how many of those are with a side before it.
    pub pairs: usize,
    pub meets: usize,
    /// The files that it will have to resolve when its turn comes.
    pub rebase: Few<String>,
    /// Git will stop at some file that the page leaves out, since it was marked as resolved.
    pub has_resolved: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    Conflict,
    Break,
    Duplicate,
    /// A conflict in a file that is regenerated.
    Generated,
    Unknown,
}

#[derive(Debug, Clone, Serialize)]
pub struct Pair {
    /// Their places in [`Overview::sides`], the lower first.
    pub sides: [usize; 2],
    /// The gravest first.
    pub troubles: Vec<Trouble>,
    pub files: Few<File>,
}

#[derive(Debug, Clone, Serialize)]
pub struct File {
    /// See [`find`].
    pub id: String,
    pub path: String,
    pub other_path: Option<String>,
    pub trouble: Trouble,
    pub place: Option<String>,
    pub why: String,
}

/// It lasts while the two sides meet in the file, whichever comes first and wherever their lines move.
fn id(picture: &Picture, pair: &picture::Pair, meeting: &Meeting) -> String {
    let mut names = pair.sides.map(|at| &picture.sides[at].name);
    let mut paths = [&meeting.path, meeting.other_path.as_ref().unwrap_or(&meeting.path)];
    names.sort();
    paths.sort();
    let mut hasher = DefaultHasher::new();
    (names, paths, &meeting.cause).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The two sides and the file that a page asks about. It gives no name or path, so it gets nothing outside the picture.
pub fn find<'a>(picture: &'a Picture, asked: &str) -> Option<([&'a picture::Side; 2], &'a Meeting)> {
    let mut all = picture
        .pairs
        .iter()
        .flat_map(|pair| pair.files.iter().chain(&pair.alike).map(move |file| (pair, file)));
    let (pair, meeting) = all.find(|(pair, file)| id(picture, pair, file) == asked)?;
    Some((pair.sides.map(|at| &picture.sides[at]), meeting))
}

fn trouble(meeting: &Meeting) -> Trouble {
    match meeting.verdict {
        _ if meeting.kind == Kind::Symbol => Trouble::Break,
        Verdict::Conflict if meeting.generated.is_some() => Trouble::Generated,
        Verdict::Conflict => Trouble::Conflict,
        Verdict::Clean => Trouble::Duplicate,
        Verdict::Unknown => Trouble::Unknown,
    }
}

impl Overview {
    /// What has been resolved is left out of the pairs. It still counts for the order, which is that of `conflicts`.
    pub fn of(whole: &Picture, is_resolved: impl Fn([&picture::Side; 2], &Meeting) -> bool) -> Self {
        let (mut open, mut resolved) = (whole.clone(), HashSet::new());
        for pair in &mut open.pairs {
            let conflicts = pair.conflicts().count();
            pair.files.retain(|file| !is_resolved(pair.sides.map(|at| &whole.sides[at]), file));
            resolved.extend((pair.conflicts().count() < conflicts).then_some(pair.sides));
        }
        let trunk = whole.sides.iter().position(picture::Side::is_trunk);
        let steps: Vec<Step<'_>> =
            trunk.map(|side| Step { side, meets: Vec::new() }).into_iter().chain(order(whole)).collect();
        let mut places = vec![usize::MAX; whole.sides.len()];
        steps.iter().enumerate().for_each(|(place, step)| places[step.side] = place);

        let Sections { conflicts, regenerated, breaks, unknown, duplicates } = Sections::of(&open, None);
        let counts = Counts {
            conflicts: conflicts.len() + regenerated.len(),
            breaks: breaks.len(),
            duplicates: duplicates.len(),
            unknown: unknown.len(),
        };
        let (mut pairs, mut seen) =
            ([conflicts, breaks, duplicates, regenerated, unknown].concat(), HashSet::new());
        pairs.retain(|pair| seen.insert(pair.sides) && pair.sides.iter().all(|at| places[*at] < MAX_SIDES));
        let later = |pair: &&picture::Pair| max_by_key(pair.sides[0], pair.sides[1], |at| places[*at]);
        let (meets, is_in) =
            (group::counts(pairs.iter().map(later)), group::counts(pairs.iter().flat_map(|it| it.sides)));
        let pairs = fair_share(pairs, whole.sides.len());
        let pairs = Few::of_mapped(&pairs, MAX_PAIRS, |it| pair(whole, it, it.sides.map(|at| places[at])));
        let side = |step: &Step<'_>| Side {
            pairs: is_in.get(&step.side).copied().unwrap_or(0),
            meets: meets.get(&step.side).copied().unwrap_or(0),
            has_resolved: step.meets.iter().any(|pair| resolved.contains(&pair.sides)),
            ..side(&whole.sides[step.side], step)
        };
        Self {
            sides: Few::of_mapped(&steps, MAX_SIDES, side),
            pairs: Few { total: seen.len(), ..pairs },
            counts,
        }
    }
}

/// Of too many pairs, each side keeps its gravest, so that none seems to meet nobody.
fn fair_share(pairs: Vec<&picture::Pair>, sides: usize) -> Vec<&picture::Pair> {
    let mut counts = vec![0; sides];
    let mut turn = |pair: &picture::Pair| {
        pair.sides.iter().for_each(|at| counts[*at] += 1);
        counts[pair.sides[0]].min(counts[pair.sides[1]])
    };
    let mut ranked = Vec::from_iter(pairs.into_iter().enumerate().map(|(at, pair)| (turn(pair), at, pair)));
    ranked.sort_by_key(|(turn, ..)| *turn);
    ranked.truncate(MAX_PAIRS);
    ranked.sort_by_key(|(_, at, _)| *at);
    ranked.into_iter().map(|(.., pair)| pair).collect()
}

fn side(side: &picture::Side, step: &Step<'_>) -> Side {
    Side {
        name: path(&side.name),
        branch: words(side.branch.as_deref()),
        is_trunk: side.is_trunk(),
        is_ours: side.is_ours,
        is_elsewhere: side.place == Place::Elsewhere,
        developer: name(&side.author.developer),
        task: words(side.author.hint.as_deref()),
        presence: side.presence(),
        ts: side.author.ts,
        files: side.files,
        has_uncommitted: side.has_uncommitted,
        rebase: Few::of_mapped(&Vec::from_iter(step.files().into_keys()), MAX_REBASED_FILES, |it| path(it)),
        pairs: 0,
        meets: 0,
        has_resolved: false,
    }
}

fn pair(picture: &Picture, pair: &picture::Pair, [a, b]: [usize; 2]) -> Pair {
    let file = |meeting: &&Meeting| File {
        id: id(picture, pair, meeting),
        path: path(&meeting.path),
        other_path: meeting.other_path.as_deref().filter(|_| meeting.kind != Kind::Symbol).map(path),
        trouble: trouble(meeting),
        // A broken name's declaration is the name itself, which its cause gives.
        place: match meeting.kind {
            Kind::Symbol => place(&Meeting { declarations: Vec::new(), ..Meeting::clone(meeting) }),
            _ => place(meeting).as_deref().map(path),
        },
        why: path(meeting.cause.as_deref().unwrap_or(nature(meeting))),
    };
    let mut files = Vec::from_iter(pair.files.iter().chain(&pair.alike));
    files.sort_by_key(|file| trouble(file));
    let mut troubles: Vec<Trouble> =
        pair.files.iter().map(trouble).chain(pair.duplicate.then_some(Trouble::Duplicate)).collect();
    troubles.sort();
    troubles.dedup();
    Pair { sides: [a.min(b), a.max(b)], troubles, files: Few::of_mapped(&files, MAX_FILES, file) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn overview(sides: usize, pairs: Vec<picture::Pair>) -> Overview {
        let side = |n| picture::Side { name: format!("{n:03}"), ..picture::Side::default() };
        Overview::of(&Picture { sides: (0..sides).map(side).collect(), pairs }, |_, _| false)
    }

    fn meeting(sides: [usize; 2], verdict: Verdict) -> picture::Pair {
        picture::Pair {
            sides,
            files: vec![Meeting::new("a", verdict, Kind::SameLines)],
            ..picture::Pair::default()
        }
    }

    #[test]
    fn pairs_come_gravest_first_and_a_duplicate_needs_no_file() {
        let duplicate = |pair| picture::Pair { duplicate: true, ..pair };
        let alike = duplicate(picture::Pair { sides: [0, 2], ..picture::Pair::default() });
        let found = overview(
            3,
            vec![meeting([0, 1], Verdict::Unknown), alike, duplicate(meeting([1, 2], Verdict::Conflict))],
        );
        let troubles = Vec::from_iter(found.pairs.items.into_iter().map(|pair| pair.troubles));
        assert_eq!(
            troubles,
            [&[Trouble::Conflict, Trouble::Duplicate][..], &[Trouble::Duplicate], &[Trouble::Unknown]]
        );
    }

    #[test]
    fn of_too_many_pairs_every_side_keeps_one() {
        let all = (0..100).flat_map(|b| (0..b).map(move |a| meeting([a, b], Verdict::Conflict)));
        let found = overview(100, all.collect());
        let shown: HashSet<usize> = found.pairs.items.iter().flat_map(|pair| pair.sides).collect();
        assert_eq!((found.pairs.items.len(), found.pairs.total, shown.len()), (MAX_PAIRS, 4950, 100));
    }
}
