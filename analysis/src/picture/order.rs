//! The order of merging that lands as many sides as can be before any conflict.

use std::collections::{BTreeMap, BTreeSet};

use super::{Pair, Picture};

/// How often the search may try both ways. Past that it takes the side with the fewest conflicts, which can land a few less.
const MAX_BRANCHINGS: u32 = 2000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step<'a> {
    pub side: usize,
    /// Its pairs with trunk and with the sides before it.
    pub meets: Vec<&'a Pair>,
}

impl<'a> Step<'a> {
    pub fn must_rebase(&self) -> bool {
        self.meets.iter().any(|pair| pair.is_conflict())
    }

    /// The files that it will have to resolve, each with the sides that it conflicts with there.
    pub fn files(&self) -> BTreeMap<&'a str, Vec<usize>> {
        let of_pair = |pair: &&'a Pair| {
            let other = pair.other(self.side).unwrap_or(self.side);
            let is_second = pair.sides[1] == self.side;
            let files = pair
                .conflicts()
                .map(move |it| it.other_path.as_ref().filter(|_| is_second).unwrap_or(&it.path));
            files.map(move |path| (path.as_str(), other)).collect::<Vec<_>>()
        };
        crate::group::by_key(self.meets.iter().flat_map(of_pair))
    }
}

/// Every side but trunk. Those that have to rebase come last.
pub fn order(picture: &Picture) -> Vec<Step<'_>> {
    let (sides, mut rivals) = (&picture.sides, vec![BTreeSet::new(); picture.sides.len()]);
    for [a, b] in picture.pairs.iter().filter(|pair| pair.is_conflict()).map(|pair| pair.sides) {
        rivals[a].insert(b);
        rivals[b].insert(a);
    }
    let (mut landed, mut rest): (BTreeSet<usize>, BTreeSet<usize>) =
        (0..sides.len()).partition(|at| sides[*at].is_trunk());
    // Of two that are as good, finished work goes first, and a branch before one that is built on it.
    let mut ranked = Vec::from_iter(rest.iter().copied());
    ranked.sort_by_key(|at| {
        let side = &sides[*at];
        (side.has_uncommitted, side.commits, side.author.ts, &side.name)
    });
    let mut rank = vec![0; sides.len()];
    ranked.iter().enumerate().for_each(|(place, at)| rank[*at] = place);

    let open = rest.iter().copied().filter(|at| rivals[*at].is_disjoint(&landed)).collect();
    let mut free = Search { rivals: &rivals, rank: &rank, branchings: MAX_BRANCHINGS }.largest(open);
    free.sort_by_key(|at| rank[*at]);
    let (mut free, mut steps) = (free.into_iter(), Vec::new());
    loop {
        let least_trouble =
            || rest.iter().copied().min_by_key(|at| (rivals[*at].intersection(&landed).count(), rank[*at]));
        let Some(side) = free.next().or_else(least_trouble) else { return steps };
        let is_behind = |pair: &&Pair| pair.other(side).is_some_and(|other| landed.contains(&other));
        steps.push(Step { side, meets: picture.pairs.iter().filter(is_behind).collect() });
        rest.remove(&side);
        landed.insert(side);
    }
}

/// Looks for a largest independent set in the graph of conflicts.
struct Search<'a> {
    rivals: &'a [BTreeSet<usize>],
    rank: &'a [usize],
    branchings: u32,
}

impl Search<'_> {
    fn among(&self, side: usize, open: &BTreeSet<usize>) -> Vec<usize> {
        self.rivals[side].iter().copied().filter(|rival| open.contains(rival)).collect()
    }

    fn without_it_or_its_rivals(&self, side: usize, mut open: BTreeSet<usize>) -> BTreeSet<usize> {
        open.retain(|other| *other != side && !self.rivals[side].contains(other));
        open
    }

    fn largest(&mut self, mut open: BTreeSet<usize>) -> Vec<usize> {
        let mut chosen = Vec::new();
        loop {
            let mut by_rivals: Vec<(usize, Vec<usize>)> =
                open.iter().map(|side| (*side, self.among(*side, &open))).collect();
            by_rivals.sort_by_key(|(side, rivals)| (rivals.len(), self.rank[*side]));
            let (Some(calmest), Some((busiest, _))) = (by_rivals.first(), by_rivals.last()) else {
                return chosen;
            };
            // Of rivals that all conflict with each other at most one can land, and this side is as good as any.
            let are_at_odds = |all: &[usize]| {
                all.iter()
                    .enumerate()
                    .all(|(at, one)| all[..at].iter().all(|other| self.rivals[*one].contains(other)))
            };
            let sure = by_rivals.iter().find(|(_, rivals)| are_at_odds(rivals));
            if let Some((side, _)) = sure.or((self.branchings == 0).then_some(calmest)) {
                chosen.push(*side);
                open = self.without_it_or_its_rivals(*side, open);
                continue;
            }
            // Groups that have no conflict with each other are searched apart.
            let (mut group, mut waiting) = (BTreeSet::new(), vec![*busiest]);
            while let Some(side) = waiting.pop() {
                waiting.extend(if group.insert(side) { self.among(side, &open) } else { Vec::new() });
            }
            open.retain(|side| !group.contains(side));
            self.branchings -= 1;
            let with = [vec![*busiest], self.largest(self.without_it_or_its_rivals(*busiest, group.clone()))]
                .concat();
            group.remove(busiest);
            let without = self.largest(group);
            chosen.extend(if with.len() > without.len() { with } else { without });
        }
    }
}
