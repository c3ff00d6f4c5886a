//! The patience diff: keep the longest ordered chain of lines that occur once in each version, then do the same
//! between its links.

use super::{Area, Side, Table, myers, replace_all, shared};

pub fn mark(old: &mut Side, new: &mut Side) {
    let mut areas = vec![[0..old.lines.len(), 0..new.lines.len()]];
    while let Some(area) = areas.pop() {
        let Some(pairs) = unique_pairs(&old.lines, &new.lines, &area) else {
            replace_all(old, new, area);
            continue;
        };
        if pairs.is_empty() {
            myers::mark(old, new, area, false);
            continue;
        }
        let [xs, ys] = area;
        let (mut x, mut y) = (xs.start, ys.start);
        let mut add_gap = |xs: std::ops::Range<usize>, ys: std::ops::Range<usize>| {
            let alike = shared(&old.lines[xs.clone()], &new.lines[ys.clone()]);
            if xs.len().max(ys.len()) > alike {
                areas.push([xs.start + alike..xs.end, ys.start + alike..ys.end]);
            }
        };
        for (link_x, link_y) in longest_chain(&pairs) {
            let above = shared(old.lines[x..link_x].iter().rev(), new.lines[y..link_y].iter().rev());
            add_gap(x..link_x - above, y..link_y - above);
            (x, y) = (link_x + 1, link_y + 1);
        }
        add_gap(x..xs.end, y..ys.end);
    }
}

/// The places of the lines that occur once on each side, in the old order. `None` if no line at all is common.
fn unique_pairs(old: &[u32], new: &[u32], [xs, ys]: &Area) -> Option<Vec<(usize, usize)>> {
    #[derive(Default)]
    struct Seen {
        times: [u32; 2],
        new_place: usize,
    }
    let mut seen: Table<Seen> = Table::default();
    xs.clone().for_each(|x| seen.entry(old[x].into()).or_default().times[0] += 1);
    for y in ys.clone() {
        if let Some(line) = seen.get_mut(&new[y].into()) {
            (line.times[1], line.new_place) = (line.times[1] + 1, y);
        }
    }
    let pair =
        |x: usize| seen.get(&old[x].into()).filter(|it| it.times == [1, 1]).map(|it| (x, it.new_place));
    seen.values().any(|line| line.times[1] > 0).then(|| xs.clone().filter_map(pair).collect())
}

/// Patience sorting. Of chains that are equally long, this gives the one that ends earliest in the new version.
fn longest_chain(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tops, mut previous): (Vec<usize>, Vec<Option<usize>>) = Default::default();
    for (at, (_, y)) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|top| pairs[*top].1 < *y);
        previous.push(pile.checked_sub(1).map(|pile| tops[pile]));
        match tops.get_mut(pile) {
            Some(top) => *top = at,
            None => tops.push(at),
        }
    }
    let mut chain: Vec<_> =
        std::iter::successors(tops.last().copied(), |at| previous[*at]).map(|at| pairs[at]).collect();
    chain.reverse();
    chain
}
