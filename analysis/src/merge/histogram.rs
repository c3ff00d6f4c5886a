//! The histogram diff: keep a run of common lines that is long and has a rare line in it, then do the same on
//! either side of that run.

use super::{Area, Side, myers, replace_all, shared};

/// Where every common line occurs more often than this, the area goes to Myers' algorithm.
const MAX_OCCURRENCES: u32 = 64;
const NOWHERE: u32 = u32::MAX;

/// Where each line occurs in the old version's part of one area.
struct Index {
    /// By a line's number.
    count: Vec<u32>,
    first: Vec<u32>,
    /// By position: the next place with the same line.
    next: Vec<u32>,
}

enum Found {
    Run(Area),
    NothingCommon,
    TooRepetitive,
}

/// `distinct` is how many different lines the two versions have.
pub fn mark(old: &mut Side, new: &mut Side, distinct: usize) {
    let next = vec![NOWHERE; old.lines.len()];
    let mut index = Index { count: vec![0; distinct], first: vec![NOWHERE; distinct], next };
    let mut areas = vec![[0..old.lines.len(), 0..new.lines.len()]];
    while let Some(area) = areas.pop() {
        let [xs, ys] = area.clone();
        if xs.is_empty() || ys.is_empty() {
            replace_all(old, new, area);
            continue;
        }
        for at in xs.clone().rev() {
            let line = old.lines[at] as usize;
            index.next[at] = std::mem::replace(&mut index.first[line], at as u32);
            index.count[line] += 1;
        }
        let found = index.best_run(&old.lines, &new.lines, &area);
        for line in &old.lines[xs.clone()] {
            (index.count[*line as usize], index.first[*line as usize]) = (0, NOWHERE);
        }
        match found {
            Found::Run([x, y]) => {
                areas.extend([[xs.start..x.start, ys.start..y.start], [x.end..xs.end, y.end..ys.end]])
            }
            Found::NothingCommon => replace_all(old, new, area),
            Found::TooRepetitive => myers::mark(old, new, area, false),
        }
    }
}

impl Index {
    /// A run displaces the best so far if it is longer or rarer, so the order of the search is part of the result.
    fn best_run(&self, old: &[u32], new: &[u32], [xs, ys]: &Area) -> Found {
        let (mut best, mut best_len, mut best_rarity) = (None, 1, MAX_OCCURRENCES + 1);
        let (mut y, mut has_common) = (ys.start, false);
        while y < ys.end {
            let (line, mut resume) = (new[y] as usize, y + 1);
            has_common |= self.count[line] > 0;
            let mut place = if self.count[line] <= best_rarity { self.first[line] } else { NOWHERE };
            while place != NOWHERE {
                let x = place as usize;
                let above = shared(old[xs.start..x].iter().rev(), new[ys.start..y].iter().rev());
                let below = shared(&old[x..xs.end], &new[y..ys.end]);
                let run = x - above..x + below;
                let rarity =
                    old[run.clone()].iter().map(|line| self.count[*line as usize]).min().unwrap_or(0);
                if run.len() > best_len || rarity < best_rarity {
                    (best_len, best_rarity) = (run.len(), rarity);
                    best = Some([run.clone(), y - above..y + below]);
                }
                resume = resume.max(y + below);
                while place != NOWHERE && (place as usize) < run.end {
                    place = self.next[place as usize];
                }
            }
            y = resume;
        }
        match best {
            Some(run) if best_rarity <= MAX_OCCURRENCES => Found::Run(run),
            _ if has_common => Found::TooRepetitive,
            _ => Found::NothingCommon,
        }
    }
}
