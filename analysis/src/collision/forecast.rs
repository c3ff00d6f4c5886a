//! Whether our version of a file and one in another tree will merge.

use serde::{Deserialize, Serialize};

use super::clash::{self, Clash};
use crate::content::Version;
use crate::diff::{self, Changed, Hunk, Lines, Region};
use crate::merge::{Driver, Rules};

/// From best to worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Clean,
    #[default]
    Unknown,
    Conflict,
}

#[derive(Debug, Clone, Copy)]
pub struct Ours<'a> {
    /// The file where this branch left trunk.
    pub start: &'a Version,
    pub now: &'a Version,
    /// With the pending edit applied; `now` if there is none.
    pub next: &'a Version,
    /// False when the pending edit may change any line, and `next` is only what we know so far.
    pub certain: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Theirs<'a> {
    /// The file where their branch left trunk.
    pub start: &'a Version,
    pub now: &'a Version,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Forecast {
    pub verdict: Verdict,
    /// What they changed and we lack, in our present numbering.
    pub lines: Vec<Lines>,
    /// Where the two sides conflict, in our present numbering.
    pub conflicts: Vec<Lines>,
    /// Their side of the first conflict that `clash` is about, in their numbering.
    pub their_side: Option<Lines>,
    pub clash: Clash,
    /// For each of their hunks, names for its place that do not depend on line numbers.
    pub spots: Vec<Vec<u32>>,
}

impl Forecast {
    /// With a verdict that the lines have no say in.
    pub(super) fn overruled(self, verdict: Verdict) -> Self {
        Self { verdict, lines: self.lines, spots: self.spots, ..Self::default() }
    }
}

/// Whether `version` holds everything that `theirs` changed since `base`.
pub fn contains(version: &Version, base: &Version, theirs: &Version) -> bool {
    if theirs == base || theirs == version {
        return true;
    }
    let (Version::Lines(base), Version::Lines(version), Version::Lines(theirs)) = (base, version, theirs)
    else {
        return false;
    };
    let regions = diff::regions(base, version, theirs);
    regions.iter().all(|region| matches!(region.changed, Changed::Ours | Changed::Alike))
}

/// Merges the three versions. Only conflicts between our own work and their own count: a conflict that either
/// side has with trunk belongs to trunk.
pub fn forecast(rules: Rules, base: &Version, ours: Ours<'_>, theirs: Theirs<'_>) -> Forecast {
    let forecast = as_text(rules, base, ours, theirs);
    // Git asks the driver only for a file that both sides have, and changed differently.
    let sides = [ours.next, theirs.now];
    let is_for_the_driver = !sides.contains(&&Version::Absent)
        && ![base, theirs.start].contains(&theirs.now)
        && (!ours.certain || (ours.has_changed(base) && ours.next != theirs.now));
    let verdict = match rules.driver {
        _ if !is_for_the_driver => return forecast,
        Driver::Text => return forecast,
        Driver::Binary => {
            return Forecast { conflicts: forecast.lines.clone(), ..forecast.overruled(Verdict::Conflict) };
        }
        Driver::Union if !base.is_opaque() && !sides.iter().any(|side| side.is_opaque()) => Verdict::Clean,
        Driver::Union | Driver::Program => Verdict::Unknown,
    };
    forecast.overruled(verdict)
}

impl Ours<'_> {
    /// Whether we differ from the base by our own doing.
    fn has_changed(&self, base: &Version) -> bool {
        self.next != base && (self.next != self.start || self.next != self.now)
    }
}

fn as_text(rules: Rules, base: &Version, ours: Ours<'_>, theirs: Theirs<'_>) -> Forecast {
    let clean_if_certain = if ours.certain { Verdict::Clean } else { Verdict::Unknown };
    match (base, ours.next, theirs.now) {
        (Version::Lines(_), Version::Lines(_), Version::Lines(_)) => {
            let mut forecast = by_lines(rules, base.lines(), ours, theirs);
            if forecast.conflicts.is_empty() {
                forecast.verdict = clean_if_certain;
            }
            forecast
        }
        (_, next, now) => {
            let we_changed = ours.has_changed(base);
            let gone = |version: &Version| *version == Version::Absent;
            // Two new files are merged as changes to an empty one.
            let fills_an_empty_file = gone(base)
                && matches!((next, now), (Version::Lines(a), Version::Lines(b)) if a.is_empty() || b.is_empty());
            let verdict = if next == now || fills_an_empty_file {
                clean_if_certain
            } else if (we_changed || !ours.certain) && (gone(now) || gone(base)) || we_changed && gone(next) {
                Verdict::Conflict
            } else if [base, next, now].iter().any(|version| version.is_opaque()) {
                Verdict::Unknown
            } else {
                clean_if_certain
            };
            let lines = match (base, ours.now, now) {
                (Version::Lines(base), Version::Lines(_), Version::Lines(_)) => {
                    by_lines(rules, base, Ours { next: ours.now, ..ours }, theirs).lines
                }
                (_, Version::Lines(all), _) => std::iter::once(0..all.len() as u32).collect(),
                _ => Vec::new(),
            };
            let conflicts = if verdict == Verdict::Conflict { lines.clone() } else { Vec::new() };
            let clash = Clash { we_delete: gone(next), ..Clash::default() };
            Forecast {
                verdict,
                lines,
                conflicts,
                clash,
                spots: vec![vec![u32::from(gone(now))]],
                ..Forecast::default()
            }
        }
    }
}

fn by_lines(rules: Rules, base: &[u64], ours: Ours<'_>, theirs: Theirs<'_>) -> Forecast {
    let (next, their_lines) = (ours.next.lines(), theirs.now.lines());
    let pending = rules.diff(ours.now.lines(), next);
    let (our_hunks, their_hunks) = (rules.diff(base, next), rules.diff(base, their_lines));
    // A side that left trunk at the base has no changes but its own.
    let own =
        |start: &Version, lines: &[u64]| (start.lines() != base).then(|| rules.diff(start.lines(), lines));
    let (our_work, their_work) = (own(ours.start, next), own(theirs.start, their_lines));
    let hits = |hunks: &[Hunk], lines: &Lines| hunks.iter().any(|hunk| diff::touches(&hunk.after, lines));
    // Work elsewhere in a file can change how its repeated lines pair up, and so cause a conflict far from itself.
    let is_there_without = |start: &Version, other: &[u64], region: &Region| {
        let is_it = |it: &Region| it.changed == Changed::Both && diff::touches(&it.base, &region.base);
        !matches!(start, Version::Lines(_)) || rules.regions(base, start.lines(), other).iter().any(is_it)
    };
    let is_theirs = |region: &Region| {
        their_work.as_ref().is_none_or(|work| hits(work, &region.theirs))
            || !is_there_without(theirs.start, next, region)
    };
    let is_ours = |region: &Region| {
        our_work.as_ref().is_none_or(|work| hits(work, &region.ours))
            || hits(&pending, &region.ours)
            || !is_there_without(ours.start, their_lines, region)
    };

    let mut regions = rules.regions_from([&our_hunks, &their_hunks], next, their_lines);
    regions.retain(|region| region.changed == Changed::Both && is_theirs(region) && is_ours(region));
    let places =
        |regions: &[Region]| diff::coalesce(regions.iter().map(|it| diff::backward(&pending, &it.ours)));
    let in_conflict = regions.iter().flat_map(|region| clash::within(&their_hunks, region));
    let (conflicts, spots_in_conflict) =
        (places(&regions), in_conflict.map(|it| spots(base, &it.before)).collect());
    let our_side =
        |regions: &[Region]| clash::digest(regions.iter().map(|region| diff::slice(next, &region.ours)));
    let our_change = (!regions.is_empty()).then(|| our_side(&regions));
    let is_attempt = regions.iter().any(|region| hits(&pending, &region.ours));
    regions.retain(|region| !is_attempt || hits(&pending, &region.ours));
    // Our edit may stretch a region over lines that they never changed.
    let their_part = || regions.iter().flat_map(|region| clash::within(&their_hunks, region));
    let both_texts = |hunk: &Hunk| [diff::slice(base, &hunk.before), diff::slice(their_lines, &hunk.after)];
    let clash = Clash {
        kind: regions.iter().map(|region| clash::kind(region, &our_hunks, &their_hunks)).max(),
        at: places(&regions),
        their_change: their_part().next().map(|_| clash::digest(their_part().flat_map(both_texts))),
        attempt: is_attempt.then(|| our_side(&regions)),
        our_change,
        spots: spots_in_conflict,
        ..Clash::default()
    };
    let their_side = their_part().next().map(|hunk| hunk.after.clone());
    let mut forecast =
        Forecast { verdict: Verdict::Conflict, conflicts, their_side, clash, ..Forecast::default() };
    // The places named are their hunks alone, whatever our edit adds to a conflict around them.
    let to_ours = if pending.is_empty() { our_hunks } else { rules.diff(base, ours.now.lines()) };
    for hunk in their_hunks {
        let same = |other: &Hunk| {
            other.before == hunk.before
                && diff::slice(ours.now.lines(), &other.after) == diff::slice(their_lines, &hunk.after)
        };
        if !to_ours.iter().any(same) && their_work.as_ref().is_none_or(|work| hits(work, &hunk.after)) {
            forecast.lines.push(diff::forward(&to_ours, &hunk.before));
            forecast.spots.push(spots(base, &hunk.before));
        }
    }
    if forecast.lines.is_empty() {
        // What conflicts is work of theirs that we have, and are changing again.
        forecast.lines = forecast.conflicts.clone();
        forecast.spots.extend(forecast.conflicts.iter().map(|lines| spots(ours.now.lines(), lines)));
    }
    forecast.lines = diff::coalesce(forecast.lines);
    forecast
}

fn spots(base: &[u64], lines: &Lines) -> Vec<u32> {
    let hash =
        |line: Option<u32>| line.and_then(|line| base.get(line as usize)).map_or(0, |&hash| hash as u32);
    let named = if lines.is_empty() { lines.start..lines.start + 1 } else { lines.clone() };
    named.take(64).map(|line| hash(line.checked_sub(1)).rotate_left(13) ^ hash(Some(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::Verdict::{Clean, Conflict, Unknown};
    use super::*;

    /// A letter is a line; `-` is no file, and `#n` a binary one.
    fn version(letters: &str) -> Version {
        match letters.strip_prefix('#') {
            Some(number) => Version::Opaque(number.parse().unwrap()),
            None if letters == "-" => Version::Absent,
            None => Version::Lines(letters.bytes().map(u64::from).collect()),
        }
    }

    fn run(
        base: &str,
        [start, now, next]: [&str; 3],
        [their_start, theirs]: [&str; 2],
        certain: bool,
    ) -> Forecast {
        let ours = Ours { start: &version(start), now: &version(now), next: &version(next), certain };
        let theirs = Theirs { start: &version(their_start), now: &version(theirs) };
        forecast(Rules::default(), &version(base), ours, theirs)
    }

    fn verdict(base: &str, next: &str, theirs: &str) -> Verdict {
        run(base, [base, base, next], [base, theirs], true).verdict
    }

    #[test]
    fn lines_decide() {
        assert_eq!(verdict("abcde", "aXcde", "aYcde"), Conflict);
        assert_eq!(verdict("abcde", "aXcde", "abcYe"), Clean);
        assert_eq!(verdict("abcde", "aXcde", "aXcde"), Clean);
    }

    #[test]
    fn repeated_lines_pair_up_as_in_git() {
        assert_eq!(verdict("bfabc", "bfabX", "abfbc"), Conflict);
        assert_eq!(verdict("baddab", "badXab", "bddaab"), Clean);
    }

    #[test]
    fn whole_files_conflict_as_in_git() {
        assert_eq!(verdict("ab", "aX", "-"), Conflict);
        assert_eq!(verdict("ab", "-", "aY"), Conflict);
        assert_eq!(verdict("-", "X", "Y"), Conflict);
        assert_eq!(verdict("#1", "#2", "-"), Conflict);
        assert_eq!(verdict("ab", "-", "-"), Clean);
        assert_eq!(verdict("-", "X", "X"), Clean);
        assert_eq!(verdict("ab", "ab", "-"), Clean);
        assert_eq!(verdict("#1", "#2", "#3"), Unknown);
    }

    #[test]
    fn an_edit_with_an_unknown_result_is_never_clean() {
        assert_eq!(run("abc", ["abc"; 3], ["abc", "abY"], false).verdict, Unknown);
        assert_eq!(run("abc", ["abc", "abX", "abX"], ["abc", "abY"], false).verdict, Conflict);
        assert_eq!(run("abc", ["abc"; 3], ["abc", "-"], false).verdict, Conflict);
    }

    #[test]
    fn a_quarrel_with_trunk_is_not_ours() {
        assert_eq!(run("abcde", ["Tbcde", "Tbcde", "TbcdX"], ["abcde", "Ybcde"], true).verdict, Clean);
        assert_eq!(run("abcde", ["Tbcde", "Tbcde", "Xbcde"], ["abcde", "Ybcde"], true).verdict, Conflict);
        assert_eq!(run("abcde", ["abcde", "abcde", "Xbcde"], ["Tbcde", "TbcdY"], true).verdict, Clean);
    }

    #[test]
    fn their_lines_are_given_in_our_numbering() {
        let forecast = run("abcde", ["abcde", "NNabcde", "NNabcXe"], ["abcde", "abcYe"], true);
        assert_eq!((&forecast.lines[0], &forecast.conflicts[0]), (&(5..6), &(5..6)));
        assert_eq!(forecast.their_side, Some(3..4));
        assert_eq!(run("abcde", ["abcde", "abcde", "X"], ["abcde", "abcYe"], true).their_side, Some(3..4));
    }

    #[test]
    fn a_conflict_has_a_kind() {
        use clash::Kind::{BothAdd, SameLines, Touching};
        let kind = |next, theirs| run("abcde", ["abcde", "abcde", next], ["abcde", theirs], true).clash.kind;
        assert_eq!(kind("abXcde", "abYcde"), Some(BothAdd));
        assert_eq!(kind("aXcde", "aYZde"), Some(SameLines));
        assert_eq!(kind("acde", "aYcde"), Some(SameLines));
        assert_eq!(kind("aXcde", "abYde"), Some(Touching));
        assert_eq!(kind("abXcde", "aYZde"), Some(Touching));
        assert_eq!((kind("aXcde", "abcYe"), kind("aXcde", "-")), (None, None));
    }

    #[test]
    fn the_clash_is_about_what_the_pending_edit_touches() {
        let clash = |next| run("abcdefg", ["abcdefg", "Xbcdefg", next], ["abcdefg", "YbcdefgZ"], true);
        let (new, old) = (clash("XbcdefgN"), clash("XbcNefg"));
        assert_eq!(
            (new.conflicts.len(), new.clash.kind, new.their_side),
            (2, Some(clash::Kind::BothAdd), Some(7..8))
        );
        assert_eq!((old.clash.attempt, old.their_side), (None, Some(0..1)));
        assert!(new.clash.attempt.is_some() && new.clash.attempt != clash("XbcdefgM").clash.attempt);
    }

    #[test]
    fn work_we_have_is_contained() {
        assert!(contains(&version("XbcdY"), &version("abcde"), &version("abcdY")));
        assert!(!contains(&version("Xbcde"), &version("abcde"), &version("abcdY")));
        assert!(!contains(&version("abcdZ"), &version("abcde"), &version("abcdY")));
    }
}
