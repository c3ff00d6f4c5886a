//! Myers' diff in linear space, with the short cuts that git takes before it and when it grows costly.

use super::{Area, Side, Table, shared};

/// No short cut is taken in a search that has cost fewer edits than this.
const CHEAP: isize = 256;
/// A run of this many common lines is a good place to split a costly search.
const LONG_RUN: isize = 20;
/// How far from a frequent line its surroundings are looked at.
const SURROUNDINGS: usize = 100;

/// Marks the changes in `area` afresh. With `minimal`, no short cut is taken.
pub fn mark(old: &mut Side, new: &mut Side, [xs, ys]: Area, minimal: bool) {
    let (before, after) = (&old.lines[xs.clone()], &new.lines[ys.clone()]);
    let (head, tail) = common_ends(before, after);
    let kept_x = worth_matching(before, after, head..before.len() - tail, minimal);
    let kept_y = worth_matching(after, before, head..after.len() - tail, minimal);
    let a: Vec<u32> = kept_x.iter().map(|x| before[*x]).collect();
    let b: Vec<u32> = kept_y.iter().map(|y| after[*y]).collect();
    for (changed, kept) in [(&mut old.changed[xs.clone()], &kept_x), (&mut new.changed[ys.clone()], &kept_y)]
    {
        let end = changed.len() - tail;
        changed.fill(false);
        changed[head..end].fill(true);
        kept.iter().for_each(|at| changed[*at] = false);
    }

    let most_cost = (rough_root(a.len() + b.len() + 3) as isize).max(CHEAP);
    let mut areas = vec![([0..a.len(), 0..b.len()], minimal)];
    while let Some(([x, y], exact)) = areas.pop() {
        let (head, tail) = common_ends(&a[x.clone()], &b[y.clone()]);
        let (x, y) = (x.start + head..x.end - tail, y.start + head..y.end - tail);
        if x.is_empty() || y.is_empty() {
            kept_x[x].iter().for_each(|at| old.changed[xs.start + at] = true);
            kept_y[y].iter().for_each(|at| new.changed[ys.start + at] = true);
            continue;
        }
        let split = split(&a[x.clone()], &b[y.clone()], (!exact).then_some(most_cost));
        let (mid_x, mid_y) = (x.start + split.x, y.start + split.y);
        areas.push(([x.start..mid_x, y.start..mid_y], split.exact[0]));
        areas.push(([mid_x..x.end, mid_y..y.end], split.exact[1]));
    }
}

fn common_ends(a: &[u32], b: &[u32]) -> (usize, usize) {
    let head = shared(a, b);
    (head, shared(a[head..].iter().rev(), b[head..].iter().rev()))
}

/// The power of two next above the square root.
fn rough_root(number: usize) -> usize {
    1 << (usize::BITS - number.leading_zeros()).div_ceil(2)
}

/// The places in `within` that take part in the search. A line that `other` lacks does not, and nor does a
/// frequent one, such as a blank, that lies among many of those.
fn worth_matching(lines: &[u32], other: &[u32], within: std::ops::Range<usize>, minimal: bool) -> Vec<usize> {
    let mut counts: Table<usize> = Table::default();
    other.iter().for_each(|line| *counts.entry((*line).into()).or_default() += 1);
    let frequent = if minimal { usize::MAX } else { rough_root(lines.len()).min(1024) };
    let matches: Vec<usize> =
        lines[within.clone()].iter().map(|line| counts.get(&(*line).into()).copied().unwrap_or(0)).collect();
    // The unmatched lines and the frequent ones up to the nearest ordinary line. The line itself counts on each side.
    let tally = |neighbours: &mut dyn Iterator<Item = &usize>| {
        let odd = neighbours.take(SURROUNDINGS).take_while(|count| **count == 0 || **count >= frequent);
        odd.fold((0, 1), |(none, many), count| if *count == 0 { (none + 1, many) } else { (none, many + 1) })
    };
    let is_stray = |at: usize| {
        let (above, below) = (tally(&mut matches[..at].iter().rev()), tally(&mut matches[at + 1..].iter()));
        above.0 > 0 && below.0 > 0 && above.0 + below.0 > 3 * (above.1 + below.1)
    };
    let is_kept = |at: &usize| matches[*at] > 0 && (matches[*at] < frequent || !is_stray(*at));
    (0..matches.len()).filter(is_kept).map(|at| within.start + at).collect()
}

struct Split {
    x: usize,
    y: usize,
    /// Whether the part before the point, and the part after it, must be searched without short cuts.
    exact: [bool; 2],
}

/// Searches from both ends until the two meet, or until a short cut is due.
fn split(a: &[u32], b: &[u32], most_cost: Option<isize>) -> Split {
    let (mut ahead, mut back) = (Front::new(a, b, false), Front::new(a, b, true));
    let meet_going_ahead = (a.len() + b.len()) % 2 == 1;
    let mut cost = 0;
    loop {
        cost += 1;
        if let Some(point) = ahead.advance(meet_going_ahead.then_some(&back)) {
            return ahead.split_at(point, true);
        }
        if let Some(point) = back.advance((!meet_going_ahead).then_some(&ahead)) {
            return back.split_at(point, true);
        }
        let Some(most_cost) = most_cost else { continue };
        if cost > CHEAP && (ahead.found_long_run || back.found_long_run) {
            for front in [&ahead, &back] {
                if let Some(point) = front.promising(cost) {
                    return front.split_at(point, false);
                }
            }
        }
        if cost >= most_cost {
            let (one, other) = (ahead.furthest(), back.furthest());
            return match one.0 + one.1 > other.0 + other.1 {
                true => ahead.split_at(one, false),
                false => back.split_at(other, false),
            };
        }
    }
}

/// How many lines of each version lie behind a search.
type Point = (isize, isize);

/// The search from one end. It counts from that end, and a diagonal is the points with one value of `x - y`.
struct Front<'a> {
    a: &'a [u32],
    b: &'a [u32],
    from_end: bool,
    /// The greatest `x` reached on each diagonal, or -1.
    reach: Vec<isize>,
    /// Every second diagonal from `low` to `high` was reached by the last step.
    low: isize,
    high: isize,
    found_long_run: bool,
}

impl<'a> Front<'a> {
    fn new(a: &'a [u32], b: &'a [u32], from_end: bool) -> Self {
        let mut reach = vec![-1; a.len() + b.len() + 3];
        reach[b.len() + 1] = 0;
        Self { a, b, from_end, reach, low: 0, high: 0, found_long_run: false }
    }

    fn size(&self) -> Point {
        (self.a.len() as isize, self.b.len() as isize)
    }

    fn slot(&self, diagonal: isize) -> usize {
        (diagonal + self.b.len() as isize + 1) as usize
    }

    fn on(&self, diagonal: isize) -> isize {
        self.reach[self.slot(diagonal)]
    }

    fn is_match(&self, (x, y): Point) -> bool {
        let (x, y) = (x as usize, y as usize);
        match self.from_end {
            _ if x >= self.a.len() || y >= self.b.len() => false,
            true => self.a[self.a.len() - 1 - x] == self.b[self.b.len() - 1 - y],
            false => self.a[x] == self.b[y],
        }
    }

    /// In the order that decides ties: from most lines deleted to most added, as seen from the start of the file.
    fn diagonals(&self) -> impl Iterator<Item = isize> + use<> {
        let (first, step) = if self.from_end { (self.low, 2) } else { (self.high, -2) };
        (0..=(self.high - self.low) / 2).map(move |at| first + at * step)
    }

    /// Spends one more edit. Gives the first point at which that meets `other`.
    fn advance(&mut self, other: Option<&Self>) -> Option<Point> {
        let (width, height) = self.size();
        self.low += if self.low > -height { -1 } else { 1 };
        self.high += if self.high < width { 1 } else { -1 };
        self.found_long_run = false;
        for diagonal in self.diagonals() {
            let start = (self.on(diagonal - 1) + 1).max(self.on(diagonal + 1));
            let mut x = start;
            while self.is_match((x, x - diagonal)) {
                x += 1;
            }
            self.found_long_run |= x - start > LONG_RUN;
            let slot = self.slot(diagonal);
            self.reach[slot] = x;
            let theirs = width - height - diagonal;
            if other.is_some_and(|it| (it.low..=it.high).contains(&theirs) && x + it.on(theirs) >= width) {
                return Some((x, x - diagonal));
            }
        }
        None
    }

    /// The point after a long run that has come furthest for its cost, if any has come far.
    fn promising(&self, cost: isize) -> Option<Point> {
        let (width, height) = self.size();
        let (mut best, mut best_gain) = (None, 4 * cost);
        for diagonal in self.diagonals() {
            let (x, y) = (self.on(diagonal), self.on(diagonal) - diagonal);
            let gain = x + y - diagonal.abs();
            if gain > best_gain
                && (LONG_RUN..width).contains(&x)
                && (LONG_RUN..height).contains(&y)
                && (1..=LONG_RUN).all(|back| self.is_match((x - back, y - back)))
            {
                (best, best_gain) = (Some((x, y)), gain);
            }
        }
        best
    }

    fn furthest(&self) -> Point {
        let (width, height) = self.size();
        let points = self.diagonals().map(|diagonal| {
            let x = self.on(diagonal).min(width).min(height + diagonal);
            (x, x - diagonal)
        });
        points.fold((0, -1), |best, point| if point.0 + point.1 > best.0 + best.1 { point } else { best })
    }

    /// What lies behind the point has been searched in full. So has the rest if the two searches `met`.
    fn split_at(&self, (x, y): Point, met: bool) -> Split {
        let (width, height) = self.size();
        match self.from_end {
            true => Split { x: (width - x) as usize, y: (height - y) as usize, exact: [met, true] },
            false => Split { x: x as usize, y: y as usize, exact: [true, met] },
        }
    }
}
