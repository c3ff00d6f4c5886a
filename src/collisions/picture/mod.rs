//! Every pair of sides in a repository, for `conflicts`, its MCP tool and the view.
//!
//! Only sides that change one file are merged, and only in that file, so the cost follows how much they overlap.

mod duplicates;
mod merges;
mod names;
mod paths;
mod received;
pub mod sides;
pub mod work;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use analysis::collision::Verdict;
use analysis::picture::{Kind, Meeting, Pair, Picture};
use anyhow::Result;

use self::merges::Ancestry;
use self::names::Names;
use self::paths::Paths;
use self::work::Work;
use super::evidence::generated;
use crate::base::faults;
use crate::workspace::Workspace;

#[derive(Default)]
struct Found {
    /// By the places of the two sides, the lower first.
    meetings: BTreeMap<[usize; 2], Vec<Meeting>>,
    /// The pairs that change some file, whatever comes of it.
    shares: BTreeSet<[usize; 2]>,
}

impl Found {
    fn add(&mut self, sides: [usize; 2], meeting: Meeting) {
        let known = self.meetings.entry(sides).or_default();
        let is_same = |it: &Meeting| {
            it.path == meeting.path && it.verdict == meeting.verdict && it.cause == meeting.cause
        };
        if !known.iter().any(is_same) {
            known.push(meeting);
        }
    }

    /// A conflict of paths, between two sides in either order.
    fn add_unordered(&mut self, mut sides: [(usize, &String); 2], kind: Kind) {
        sides.sort();
        let [(a, path), (b, other)] = sides;
        let other_path = (other != path).then(|| other.clone());
        self.add([a, b], Meeting { other_path, ..Meeting::new(path, Verdict::Conflict, kind) });
    }
}

/// The picture, and the place in it of the side called `name`. A branch that is asked for is a side however old it is.
pub fn around(workspace: &Workspace, name: Option<&str>) -> Result<(Picture, Option<usize>)> {
    let mut works = sides::gather(workspace)?;
    let only = name.map(|name| sides::ask_for(workspace, &mut works, name)).transpose()?;
    Ok((of_works(workspace, &works)?, only))
}

/// The repository's branches must have been surveyed.
pub fn of_works(workspace: &Workspace, works: &[Work]) -> Result<Picture> {
    let (ancestry, mut found) = (Ancestry::new(workspace), Found::default());
    Paths::of(workspace, works)?.compare(&ancestry, &mut found)?;
    Names { workspace, works, ancestry: &ancestry }.compare(&mut found).unwrap_or_else(faults::fault);

    let duplicates = duplicates::among(workspace, works, &ancestry, &found.shares);
    duplicates.iter().for_each(|sides| _ = found.meetings.entry(*sides).or_default());

    let mut kinds = HashMap::new();
    for file in found.meetings.values_mut().flatten().filter(|file| file.kind != Kind::Symbol) {
        if !kinds.contains_key(&file.path) {
            kinds.insert(file.path.clone(), generated(workspace, &file.path)?);
        }
        file.generated = kinds[&file.path];
    }
    let pair = |(sides, mut files): (_, Vec<Meeting>)| {
        files.sort_by_cached_key(|file| {
            (std::cmp::Reverse(file.verdict), file.generated.is_some(), file.path.clone())
        });
        Pair { sides, files, duplicate: duplicates.contains(&sides) }
    };
    Ok(Picture {
        sides: works.iter().map(|work| work.side.clone()).collect(),
        pairs: found.meetings.into_iter().map(pair).collect(),
    })
}
