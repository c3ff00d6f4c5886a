//! The lines of our file in which an edit could change a forecast. An edit elsewhere needs no new merge.

use std::collections::{HashMap, HashSet};

use crate::diff::{self, Changed, Hunk, Lines};
use crate::merge::Rules;

/// Their changes in the numbering of `ours`, each grown until a line on either side cannot be taken for another.
pub fn around_theirs(rules: Rules, base: &[u64], ours: &[u64], theirs: &[u64]) -> Vec<Lines> {
    let our_hunks = rules.diff(base, ours);
    let regions = rules.regions_from([&our_hunks, &rules.diff(base, theirs)], ours, theirs);
    let counts = [base, ours].map(counts);
    let is_anchor = |line: &u32| {
        counts.iter().all(|counts| counts.get(&ours[*line as usize]) == Some(&1))
            && !regions.iter().any(|region| region.ours.contains(line))
    };
    let end = ours.len() as u32;
    let grown = |lines: &Lines| {
        (0..lines.start).rfind(is_anchor).unwrap_or(0)
            ..(lines.end..end).find(is_anchor).map_or(end, |at| at + 1)
    };
    let of_theirs = regions.iter().filter(|region| region.changed != Changed::Ours);
    let mut margins: Vec<Lines> = of_theirs.map(|region| grown(&region.ours)).collect();
    let moves = crossings(&our_hunks, base, ours).map(|span| grown(&diff::forward(&our_hunks, &span)));
    let moves: Vec<Lines> = moves.filter(|span| touch(&margins, std::slice::from_ref(span))).collect();
    margins.extend(moves);
    diff::coalesce(margins)
}

/// The lines of `before` that an edit disturbs, given its `hunks`.
pub fn disturbed(hunks: &[Hunk], before: &[u64], after: &[u64]) -> Vec<Lines> {
    diff::coalesce(hunks.iter().map(|hunk| hunk.before.clone()).chain(crossings(hunks, before, after)))
}

pub fn touch(ours: &[Lines], theirs: &[Lines]) -> bool {
    ours.iter().any(|ours| theirs.iter().any(|theirs| diff::touches(ours, theirs)))
}

fn counts(lines: &[u64]) -> HashMap<u64, u32> {
    let mut counts = HashMap::with_capacity(lines.len());
    lines.iter().for_each(|line| *counts.entry(*line).or_default() += 1);
    counts
}

/// The stretches of `before` that lines were moved across. A diff may as well say that the stretch moved, and a
/// little more or less of either decides which.
fn crossings<'a>(hunks: &'a [Hunk], before: &'a [u64], after: &'a [u64]) -> impl Iterator<Item = Lines> + 'a {
    hunks.iter().filter(|from| hunks.len() > 1 && !from.before.is_empty()).flat_map(move |from| {
        let mut gone: HashSet<u64> = diff::slice(before, &from.before).iter().copied().collect();
        let kept = before[..from.before.start as usize].iter().chain(&before[from.before.end as usize..]);
        kept.for_each(|line| _ = gone.remove(line));
        let has_any =
            move |to: &&Hunk| *to != from && diff::slice(after, &to.after).iter().any(|it| gone.contains(it));
        let span = |to: &Hunk| from.before.start.min(to.before.start)..from.before.end.max(to.before.end);
        hunks.iter().filter(has_any).map(span)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::collision::Verdict;
    use crate::collision::forecast::{Ours, Theirs, forecast};
    use crate::content::Version;

    /// A third of the lines are the few that code repeats, such as closing brackets.
    fn line(rng: &mut fastrand::Rng) -> u64 {
        if rng.u8(..3) == 0 { rng.u64(..4) } else { rng.u64(..) }
    }

    fn edited(rng: &mut fastrand::Rng, lines: &[u64], edits: usize) -> Vec<u64> {
        let mut lines = lines.to_vec();
        for _ in 0..edits {
            let at = rng.usize(..lines.len() - 6);
            let span = at..at + rng.usize(..6);
            let (written, to) = match rng.u8(..10) {
                0 => (lines.drain(span).collect(), rng.usize(..lines.len())),
                1 => (lines[span].to_vec(), rng.usize(..lines.len())),
                _ => (
                    lines
                        .drain(span)
                        .take(0)
                        .chain((0..rng.usize(..5)).map(|_| line(rng)))
                        .collect::<Vec<_>>(),
                    at,
                ),
            };
            lines.splice(to..to, written);
        }
        lines
    }

    #[test]
    fn an_edit_outside_the_margins_leaves_the_forecast_as_it_was() {
        let (mut rng, rules, mut spared) = (fastrand::Rng::with_seed(1), Rules::default(), 0);
        let rounds = 2000;
        for round in 0..rounds {
            let base: Vec<u64> = (0..150).map(|_| line(&mut rng)).collect();
            let (ours, theirs) = (edited(&mut rng, &base, round % 5), edited(&mut rng, &base, 1 + round % 3));
            let next = edited(&mut rng, &ours, 1 + round % 2);
            let margins = around_theirs(rules, &base, &ours, &theirs);
            let is_touched = touch(&disturbed(&rules.diff(&ours, &next), &ours, &next), &margins);
            let [base, ours, theirs, next] = [base, ours, theirs, next].map(Version::Lines);
            let verdict = |next| {
                let ours = Ours { start: &base, now: &ours, next, certain: true };
                forecast(rules, &base, ours, Theirs { start: &base, now: &theirs }).verdict
            };
            if !is_touched && verdict(&ours) == Verdict::Clean {
                spared += 1;
                assert_eq!(verdict(&next), Verdict::Clean, "round {round}");
            }
        }
        assert!(spared > rounds / 2, "only {spared} merges were spared");
    }
}
