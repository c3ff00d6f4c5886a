//! Merging two footprints without the repository, as a server has to.
//!
//! Each stretch between the ends of their hunks stands in the base as one line, and each hunk's new text as one
//! line more. Hunks then touch just where they do in the real file, so the usual merge gives the verdict.

use super::forecast::{Ours, Theirs, Verdict, contains};
use super::judge::{Merge, Modes, Moves};
use super::reported::Reported;
use crate::content::Version;
use crate::diff::Lines;
use crate::footprint::{Print, Shape};
use crate::merge::Rules;

/// The verdict, and where in the base the two conflict. `None` when one side has all that the other has.
pub fn merge(rules: Rules, a: &Reported<'_>, b: &Reported<'_>) -> Option<(Verdict, Vec<Lines>)> {
    let unknown = Some((Verdict::Unknown, Vec::new()));
    let Some((ours, theirs)) = a.file.footprint.as_ref().zip(b.file.footprint.as_ref()) else {
        return unknown;
    };
    let shared = ours.bases.iter().find_map(|base| Some([base, b.base(&base.commit)?]));
    let Some(bases) = shared.filter(|_| !a.has_uncommitted_move() && !b.has_uncommitted_move()) else {
        return unknown;
    };
    let hunks = bases.iter().flat_map(|base| base.shape.hunks());
    let mut ends: Vec<u32> = hunks.flat_map(|hunk| [hunk.lines().start, hunk.lines().end]).collect();
    ends.sort_unstable();
    ends.dedup();
    let base = Version::Lines((0..ends.len() as u64).collect());
    let [next, now] =
        [0, 1].map(|side| shrunk(&bases[side].shape, &ends, &base).unwrap_or(Version::Opaque(side as u64)));

    let is_plain = ours.moved_to == theirs.moved_to && ours.mode == theirs.mode;
    if is_plain && (contains(&next, &base, &now) || contains(&now, &base, &next)) {
        return None;
    }
    // Two new files conflict if their modes differ, and a footprint does not say that a file is new.
    if ours.mode != theirs.mode && ends == [0] && next == now {
        return unknown;
    }
    // A footprint gives a mode if the file has a special one now, or had one in a base.
    let was = ours.mode.zip(theirs.mode).map(|(mode, _)| mode).unwrap_or_default();
    let forecast = Merge {
        rules,
        base: &base,
        // Our work counts as pending, so that conflicts are numbered as in the base.
        ours: Ours { start: &base, now: &base, next: &next, certain: true },
        theirs: Theirs { start: &base, now: &now },
        modes: Modes {
            base: was,
            ours: [was, ours.mode.unwrap_or(was)],
            theirs: [was, theirs.mode.unwrap_or(was)],
        },
        moves: Moves {
            we_moved: ours.moved_to.is_some(),
            they_moved: theirs.moved_to.is_some() && theirs.moved_to != ours.moved_to,
            ..Moves::default()
        },
    }
    .judge();
    // If both sides have a commit that the base lacks, and one changed those lines again, the conflict is false.
    let is_fork = ours.bases.last() == Some(bases[0]) && theirs.bases.last() == Some(bases[1]);
    let share_commits = || ours.commits.iter().any(|commit| theirs.commits.contains(commit));
    if forecast.verdict == Verdict::Conflict && is_fork && share_commits() {
        return unknown;
    }
    let grown = |lines: &Lines| Some(*ends.get(lines.start as usize)?..*ends.get(lines.end as usize)?);
    Some((forecast.verdict, forecast.conflicts.iter().filter_map(grown).collect()))
}

/// One side's version of the shrunken `base`, whose lines begin at `ends`.
fn shrunk(shape: &Shape, ends: &[u32], base: &Version) -> Option<Version> {
    let Shape::Text { hunks, .. } = shape else { return shape.rebuild(base, &[], &[]) };
    let rank = |line: u32| ends.partition_point(|end| *end < line) as u32;
    let shrink = |hunk: &Print| {
        let (start, end) = (rank(hunk.lines().start), rank(hunk.lines().end));
        Print(start, end - start, hunk.2.min(1), hunk.3.clone())
    };
    Shape::Text { hunks: hunks.iter().map(shrink).collect(), echoes: Vec::new() }.rebuild(base, &[], &[])
}
