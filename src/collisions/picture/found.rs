//! What has been found between each two sides so far.

use std::collections::BTreeMap;

use analysis::collision::Verdict;
use analysis::generated::is_lock_file;
use analysis::picture::{Kind, Meeting};

/// Sides times sides times files can come to millions. Past this many, a pair that has [`ENOUGH`] gets no more.
const MAX_MEETINGS: usize = 20_000;
const ENOUGH: u16 = 4;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// The files that both change, whatever comes of it.
    pub shared: u16,
    conflicts: u16,
    unknown: u16,
    /// Some of those files were passed over.
    pub is_cut: bool,
}

/// A pair is the places of its two sides, the lower first.
pub struct Found {
    /// One can be there twice.
    pub meetings: BTreeMap<[usize; 2], Vec<Meeting>>,
    count: usize,
    tallies: Vec<Vec<Tally>>,
}

impl Found {
    pub fn among(sides: usize) -> Self {
        let tallies = (0..sides).map(|lower| vec![Tally::default(); lower]).collect();
        Self { meetings: BTreeMap::new(), count: 0, tallies }
    }

    pub fn tally(&self, [a, b]: [usize; 2]) -> Tally {
        self.tallies[b][a]
    }

    /// The pairs that change some file.
    pub fn sharing(&self) -> impl Iterator<Item = [usize; 2]> {
        let all = (0..self.tallies.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        all.filter(|sides| self.tally(*sides).shared > 0)
    }

    /// Counts a file that both change, and says whether it is still worth comparing. `worst` is what could come of that.
    pub fn share(&mut self, [a, b]: [usize; 2], worst: Verdict) -> bool {
        let tally = &mut self.tallies[b][a];
        tally.shared = tally.shared.saturating_add(1);
        self.has_room([a, b], worst)
    }

    fn has_room(&mut self, [a, b]: [usize; 2], verdict: Verdict) -> bool {
        let tally = &mut self.tallies[b][a];
        let has_enough = match verdict {
            Verdict::Clean => false,
            Verdict::Unknown => tally.conflicts >= ENOUGH || tally.unknown >= ENOUGH,
            Verdict::Conflict => tally.conflicts >= ENOUGH,
        };
        let is_full = has_enough && self.count >= MAX_MEETINGS;
        tally.is_cut |= is_full;
        !is_full
    }

    pub fn add(&mut self, sides @ [a, b]: [usize; 2], meeting: Meeting) {
        if !self.has_room(sides, meeting.verdict) {
            return;
        }
        let Tally { conflicts, unknown, .. } = &mut self.tallies[b][a];
        match meeting.verdict {
            Verdict::Conflict if !is_lock_file(&meeting.path) => *conflicts = conflicts.saturating_add(1),
            Verdict::Unknown => *unknown = unknown.saturating_add(1),
            _ => (),
        }
        self.count += 1;
        self.meetings.entry(sides).or_default().push(meeting);
    }

    /// A conflict of paths, between two sides in either order.
    pub fn add_unordered(&mut self, mut sides: [(usize, &String); 2], kind: Kind) {
        sides.sort();
        let [(a, path), (b, other)] = sides;
        let other_path = (other != path).then(|| other.clone());
        self.add([a, b], Meeting { other_path, ..Meeting::new(path, Verdict::Conflict, kind) });
    }

    pub fn has_conflict_in(&self, sides: [usize; 2], path: &str) -> bool {
        let mut meetings = self.meetings.get(&sides).into_iter().flatten();
        meetings.any(|it| it.verdict == Verdict::Conflict && it.path == path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crowd_is_compared_only_until_each_pair_has_its_verdict() {
        let (mut found, mut compared) = (Found::among(30), 0);
        let pairs = Vec::from_iter((0..30).flat_map(|b| (0..b).map(move |a| [a, b])));
        for file in 0..997 {
            for sides in &pairs {
                // One pair meets in nothing but the last file.
                let conflicts = *sides != [0, 1] || file == 996;
                if found.share(*sides, Verdict::Conflict) && conflicts {
                    compared += 1;
                    found
                        .add(*sides, Meeting::new(&format!("{file}.ts"), Verdict::Conflict, Kind::SameLines));
                }
            }
        }
        assert_eq!((compared, found.meetings.len()), (MAX_MEETINGS + 1, pairs.len()));
        assert!(found.has_conflict_in([0, 1], "996.ts"));
        assert!(!found.tally([0, 1]).is_cut && found.tally([0, 2]).is_cut);
    }
}
