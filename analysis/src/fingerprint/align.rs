//! Sorting the differences between two states of a file into changes and mere formatting.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Fingerprint, Ink};
use crate::diff::{self, Hunk, Lines};

/// The most lines that a statement is followed over, on the side where it has fewer.
const MAX_WRAPPED: u32 = 64;
/// The most lines, and the fewest tokens, of a statement that is recognised between two changes.
const MAX_SOUGHT: u32 = 16;
const MIN_TOKENS: u32 = 3;

#[derive(Debug, Default)]
pub(super) struct Alignment {
    /// In order.
    pub(super) changes: Vec<Hunk>,
    /// Lines that say the same on both sides, in order.
    pub(super) restyled: Vec<Hunk>,
    /// Imports that went elsewhere.
    pub(super) sorted: Vec<Hunk>,
}

pub(super) fn align(before: &Fingerprint, after: &Fingerprint) -> Alignment {
    let hunks = diff::diff(&before.lines, &after.lines);
    if hunks.is_empty() || before.lines.is_empty() || after.lines.is_empty() {
        let has_ink = before.lines.iter().chain(&after.lines).any(|ink| !ink.is_blank());
        return Alignment { changes: if has_ink { hunks } else { Vec::new() }, ..Alignment::default() };
    }
    let sides = Sides { before: before.gists(), after: after.gists() };
    let is_respaced = |hunk: &Hunk| {
        Ink::joined(diff::slice(&before.lines, &hunk.before))
            == Ink::joined(diff::slice(&after.lines, &hunk.after))
    };
    let (mut found, mut rest, mut at) = (Alignment::default(), Vec::new(), 0);
    while let Some(hunk) = hunks.get(at) {
        if let Some((pairs, count)) = sides.rejoin(&hunks[at..]) {
            found.restyled.extend(pairs);
            at += count;
            continue;
        }
        found.restyled.extend(if is_respaced(hunk) { vec![hunk.clone()] } else { sides.pairs_in(hunk) });
        at += 1;
    }
    // A blank line that the diff matched by chance can split one rewrapped statement over two hunks.
    let only_spaces = Ink::joined(&before.lines) == Ink::joined(&after.lines);
    for gap in gaps(&hunks, &found.restyled) {
        if only_spaces || is_respaced(&gap) { found.restyled.push(gap) } else { rest.push(gap) }
    }
    let moved = sides.sorted_imports(&rest, &mut found.sorted);
    for gap in rest {
        let says = |gists, run: &Lines| diff::slice(gists, run).iter().any(|gist| *gist != Ink::default());
        let unmoved = |lines: &Lines, gists, moved| {
            let mut runs = without(lines, moved);
            runs.retain(|run| run == lines || says(gists, run));
            runs
        };
        let old = unmoved(&gap.before, sides.before, &moved[0]);
        let new = unmoved(&gap.after, sides.after, &moved[1]);
        if !old.iter().any(|run| says(sides.before, run)) && !new.iter().any(|run| says(sides.after, run)) {
            found.restyled.push(gap);
            continue;
        }
        let run = |runs: &[Lines], at: usize, all: &Lines| runs.get(at).cloned().unwrap_or(all.end..all.end);
        let hunk = |at| Hunk { before: run(&old, at, &gap.before), after: run(&new, at, &gap.after) };
        found.changes.extend((0..old.len().max(new.len())).map(hunk));
    }
    found.restyled.sort_by_key(|hunk| (hunk.before.start, hunk.after.start));
    found
}

/// The runs that `lines` fall into when some are left out.
fn without(lines: &Lines, left_out: &HashSet<u32>) -> Vec<Lines> {
    diff::coalesce(lines.clone().filter(|line| !left_out.contains(line)).map(|line| line..line + 1))
}

/// What is left of `hunks` around the `pairs`, which may reach from one hunk into the next.
fn gaps(hunks: &[Hunk], pairs: &[Hunk]) -> Vec<Hunk> {
    let (mut gaps, mut pairs, mut done) = (Vec::new(), pairs.iter().peekable(), (0, 0));
    for hunk in hunks {
        let mut from = (done.0.max(hunk.before.start), done.1.max(hunk.after.start));
        let mut leave = |from: (u32, u32), to: (u32, u32)| {
            let gap = Hunk { before: from.0.min(to.0)..to.0, after: from.1.min(to.1)..to.1 };
            gaps.extend((!gap.before.is_empty() || !gap.after.is_empty()).then_some(gap));
        };
        while let Some(pair) =
            pairs.next_if(|pair| pair.before.start < hunk.before.end || pair.after.start < hunk.after.end)
        {
            leave(from, (pair.before.start.min(hunk.before.end), pair.after.start.min(hunk.after.end)));
            done = (pair.before.end, pair.after.end);
            from = (done.0.max(hunk.before.start), done.1.max(hunk.after.start));
        }
        leave(from, (hunk.before.end, hunk.after.end));
    }
    gaps
}

/// The gists of both states.
struct Sides<'a> {
    before: &'a [Ink],
    after: &'a [Ink],
}

impl Sides<'_> {
    /// The fewest lines at the start of both ranges that say the same, past any that say nothing.
    fn pair(&self, old: Lines, new: Lines) -> Option<Hunk> {
        let first = |gists: &[Ink], mut lines: Lines| lines.find(|&line| gists[line as usize].len > 0);
        let starts = (first(self.before, old.clone())?, first(self.after, new.clone())?);
        let (mut ends, mut inks) = (starts, (Ink::default(), Ink::default()));
        while inks.0.len == 0 || inks.0.len != inks.1.len {
            let (gists, end, limit, ink) = if inks.0.len <= inks.1.len {
                (self.before, &mut ends.0, old.end, &mut inks.0)
            } else {
                (self.after, &mut ends.1, new.end, &mut inks.1)
            };
            let gist = gists.get(*end as usize).filter(|_| *end < limit)?;
            (*ink, *end) = (Ink::joined(&[*ink, *gist]), *end + 1);
            if (ends.0 - starts.0).min(ends.1 - starts.1) > MAX_WRAPPED {
                return None;
            }
        }
        (inks.0 == inks.1).then_some(Hunk { before: starts.0..ends.0, after: starts.1..ends.1 })
    }

    /// The pairs that lead from the first of `hunks` back to lines that the diff matched, and how many hunks they
    /// pass. A bracket that it matched by chance can split one statement over several.
    fn rejoin(&self, hunks: &[Hunk]) -> Option<(Vec<Hunk>, usize)> {
        let (mut at, mut pairs, mut passed) = ((hunks[0].before.start, hunks[0].after.start), Vec::new(), 0);
        loop {
            let is_reached = |next: &&Hunk| next.before.start < at.0 || next.after.start < at.1;
            passed += hunks[passed + 1..].iter().take_while(is_reached).count();
            let last = &hunks[passed];
            let is_past =
                |gists: &[Ink], at: u32, end: u32| (at..end).all(|line| gists[line as usize].len == 0);
            let beyond =
                |gists: &[Ink], at: u32, end: u32| Ink::joined(diff::slice(gists, &(end..at.max(end)))).len;
            if is_past(self.before, at.0, last.before.end)
                && is_past(self.after, at.1, last.after.end)
                && beyond(self.before, at.0, last.before.end) == beyond(self.after, at.1, last.after.end)
            {
                return Some((pairs, passed + 1));
            }
            // Repeated lines can stay in step for ever, beside the lines that the diff matched.
            if at.0.saturating_sub(last.before.end).max(at.1.saturating_sub(last.after.end)) > MAX_WRAPPED {
                return None;
            }
            let pair = self.pair(at.0..self.before.len() as u32, at.1..self.after.len() as u32)?;
            at = (pair.before.end, pair.after.end);
            pairs.push(pair);
        }
    }

    /// The lines that say the same within a hunk that has changes too.
    fn pairs_in(&self, hunk: &Hunk) -> Vec<Hunk> {
        if hunk.before.is_empty() || hunk.after.is_empty() {
            return Vec::new();
        }
        let runs = |gists: &[Ink], start: u32, end: u32| {
            let lines = diff::slice(gists, &(start..end.min(start + MAX_SOUGHT)));
            let joined = lines.iter().take_while(|_| lines[0].len > 0).scan(Ink::default(), |all, gist| {
                *all = Ink::joined(&[*all, *gist]);
                Some(*all)
            });
            joined.filter(|ink| ink.len >= MIN_TOKENS).collect::<Vec<_>>()
        };
        let mut starts: HashMap<Ink, Vec<u32>> = HashMap::new();
        for line in hunk.after.clone() {
            for ink in runs(self.after, line, hunk.after.end) {
                starts.entry(ink).or_default().push(line);
            }
        }
        let (mut pairs, mut old, mut new, mut in_step) =
            (Vec::new(), hunk.before.start, hunk.after.start, true);
        while old < hunk.before.end {
            let pair_at = |new: u32| self.pair(old..hunk.before.end, new..hunk.after.end);
            let sought = || {
                // The longest run is the least likely to match by chance.
                let later = |ink: &Ink| {
                    starts.get(ink).and_then(|lines| lines.get(lines.partition_point(|&line| line < new)))
                };
                pair_at(*runs(self.before, old, hunk.before.end).iter().rev().find_map(later)?)
            };
            let pair = in_step.then(|| pair_at(new)).flatten().or_else(sought);
            in_step = pair.is_some();
            (old, new) = pair.as_ref().map_or((old + 1, new), |pair| (pair.before.end, pair.after.end));
            pairs.extend(pair);
        }
        // Short lines after the last change, such as a closing bracket, are found from the end.
        let starts = (hunk.before.start, hunk.after.start);
        let floor = pairs.last().map_or(starts, |pair| (pair.before.end, pair.after.end));
        let mut ends = (hunk.before.end, hunk.after.end);
        let at = pairs.len();
        while ends.0 > floor.0 && ends.1 > floor.1 {
            let gist = self.before[ends.0 as usize - 1];
            if gist.len == 0 || gist != self.after[ends.1 as usize - 1] {
                break;
            }
            ends = (ends.0 - 1, ends.1 - 1);
            pairs.push(Hunk { before: ends.0..ends.0 + 1, after: ends.1..ends.1 + 1 });
        }
        pairs[at..].reverse();
        pairs
    }

    /// The lines of each side, within `gaps`, whose imports are on the other side too. They are added to `sorted`.
    fn sorted_imports(&self, gaps: &[Hunk], sorted: &mut Vec<Hunk>) -> [HashSet<u32>; 2] {
        let imports = |gists: &[Ink], lines: &Lines| {
            let numbered = lines.clone().map(|line| (line, gists[line as usize]));
            numbered.filter(|(_, gist)| gist.is_import()).collect::<Vec<_>>()
        };
        let mut places: HashMap<Ink, VecDeque<u32>> = HashMap::new();
        for (line, gist) in gaps.iter().flat_map(|gap| imports(self.after, &gap.after)) {
            places.entry(gist).or_default().push_back(line);
        }
        let mut old = Vec::new();
        for (line, gist) in gaps.iter().flat_map(|gap| imports(self.before, &gap.before)) {
            match places.get_mut(&gist).and_then(VecDeque::pop_front) {
                Some(place) => sorted.push(Hunk { before: line..line + 1, after: place..place + 1 }),
                None => old.push(line),
            }
        }
        let mut new: Vec<u32> = places.into_values().flatten().collect();
        new.sort_unstable();
        // Names that were sorted or wrapped within an import add up to the same over a few lines.
        let sum = |gists: &[Ink], lines: &[u32]| {
            lines.iter().fold(0_u32, |sum, &line| sum.wrapping_add(gists[line as usize].hash))
        };
        let runs = |count: usize| {
            let short =
                (1..=MAX_SOUGHT as usize).flat_map(move |len| (len..=count).map(move |end| end - len..end));
            short.chain((count > 0).then_some(0..count))
        };
        let sums: HashMap<u32, _> =
            runs(new.len()).map(|run| (sum(self.after, &new[run.clone()]), run)).collect();
        let paired = sorted.iter().map(|pair| (pair.before.start, pair.after.start));
        let mut moved = <[HashSet<u32>; 2]>::from(paired.collect::<(_, _)>());
        for from in runs(old.len()).map(|run| &old[run]) {
            let Some(to) = sums.get(&sum(self.before, from)).map(|run| &new[run.clone()]) else { continue };
            if from.iter().all(|line| !moved[0].contains(line))
                && to.iter().all(|line| !moved[1].contains(line))
            {
                moved[0].extend(from);
                moved[1].extend(to);
                let span = |lines: &[u32]| lines[0]..lines[lines.len() - 1] + 1;
                sorted.push(Hunk { before: span(from), after: span(to) });
            }
        }
        moved
    }
}
