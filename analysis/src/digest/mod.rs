//! A period of a room's work, summed up and compared with the period before.

pub mod chat;
mod stalled;
#[cfg(test)]
mod tests;
pub mod wording;
mod zones;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use stalled::Stalled;
pub use zones::{Pair, Zone, ZoneKind};

use crate::collision::past::{Lives, Touch};
use crate::group;
use crate::record::Record;
use crate::text::{percent, quote};
use crate::time::{DAY, iso};

/// Up to this many edits are listed one by one, since they make no pattern.
const MAX_THIN_EDITS: usize = 5;
const MAX_HINT_CHARS: usize = 110;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Thresholds {
    pub hot_min_devs: usize,
    pub hot_min_edits: usize,
    pub hot_window_ms: i64,
    pub pair_min_files: usize,
    pub stall_days: u32,
}

pub struct Facts {
    pub now: i64,
    /// The length of the period, which ends now.
    pub span: i64,
    pub thresholds: Thresholds,
    pub include_hints: bool,
    pub records: Vec<Record>,
    /// Edits whose records are gone.
    pub older: Vec<Touch>,
    /// No edit after this time is missing.
    pub known_since: i64,
    /// There were more records than were read.
    pub truncated: bool,
    /// The branches with work that has not reached trunk.
    pub unmerged: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct Digest {
    pub generated_at: String,
    pub period: Period,
    pub thresholds: Thresholds,
    pub quiet: bool,
    pub thin: bool,
    pub has_hints: bool,
    pub hints_included: bool,
    pub truncated: bool,
    pub totals: Totals,
    /// The edits of a thin period.
    pub edits: Vec<Touch>,
    pub people: Vec<Person>,
    pub areas: Vec<Area>,
    pub hot_zones: Vec<Zone>,
    pub pairs: Vec<Pair>,
    pub stalled: Stalled,
    /// Absent unless the whole of the period before is known.
    pub comparison: Option<Comparison>,
    /// The short name of each developer.
    #[serde(skip)]
    names: BTreeMap<String, String>,
}

#[derive(Debug, Serialize)]
pub struct Period {
    pub from: String,
    pub to: String,
    pub length_ms: i64,
    pub known_since: String,
    pub complete: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Totals {
    pub people: usize,
    pub edits: usize,
    pub files: usize,
}

#[derive(Debug, Serialize)]
pub struct Person {
    pub developer: String,
    pub edits: usize,
    pub files: usize,
    pub active_days: usize,
    pub directories: Vec<Area>,
    /// The busiest first.
    pub branches: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Area {
    /// A directory, or `.` for the top.
    pub path: String,
    pub edits: usize,
    pub percent: usize,
    pub people: usize,
}

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub previous: Totals,
    /// Absent when the period before had no edits.
    pub edits_change_percent: Option<i64>,
    pub previous_hot_zones: usize,
    pub cooled: Vec<Zone>,
}

pub fn digest(facts: Facts) -> Digest {
    let Facts { now, span, thresholds, known_since, .. } = facts;
    let (from, previous_from) = (now - span, now - 2 * span);
    let mut touches: Vec<Touch> = facts.records.iter().filter_map(Touch::of).chain(facts.older).collect();
    touches.sort_by_key(|touch| touch.ts);
    let between =
        |from, to| touches.iter().filter(|touch| from < touch.ts && touch.ts <= to).collect::<Vec<_>>();
    let (current, previous) = (between(from, now), between(previous_from, from));
    let records: Vec<&Record> =
        facts.records.iter().filter(|record| from < record.ts && record.ts <= now).collect();

    let lives = Lives::of(&facts.records, &touches);
    let mut hot_zones = zones::hot(&current, &lives, &thresholds);
    let comparison = (known_since <= previous_from).then(|| {
        let were_hot = zones::hot(&previous, &lives, &thresholds);
        let (before, change) = (previous.len() as f64, current.len() as f64 - previous.len() as f64);
        Comparison {
            previous: totals(&previous),
            edits_change_percent: (before > 0.0).then(|| (100.0 * change / before).round() as i64),
            previous_hot_zones: were_hot.len(),
            cooled: zones::compare(&mut hot_zones, were_hot),
        }
    });
    let hints = latest_hints(&records);
    let stalled = Stalled::of(&current, &records, &facts.unmerged, thresholds.stall_days, now);
    let people = people(&current, |developer| hints.get(developer).filter(|_| facts.include_hints).cloned());
    let named = people.iter().map(|person| &person.developer);
    let names = short_names(named.chain(stalled.sessions.iter().map(|session| &session.developer)).collect());
    let thin = (1..=MAX_THIN_EDITS).contains(&current.len());
    Digest {
        generated_at: iso(now),
        period: Period {
            from: iso(from),
            to: iso(now),
            length_ms: span,
            known_since: iso(known_since),
            complete: known_since <= from,
        },
        thresholds,
        quiet: current.is_empty() && stalled.sessions.is_empty(),
        thin,
        has_hints: !hints.is_empty(),
        hints_included: facts.include_hints,
        truncated: facts.truncated,
        totals: totals(&current),
        edits: current.iter().filter(|_| thin).map(|&touch| touch.clone()).collect(),
        people,
        areas: areas(&current).into_iter().filter(|area| area.edits * 20 >= current.len()).take(5).collect(),
        hot_zones,
        pairs: zones::pairs(&current, &lives, &thresholds),
        stalled,
        comparison,
        names,
    }
}

/// Each group keeps the order of `touches`.
fn grouped<'a>(touches: &[&'a Touch], key: fn(&Touch) -> Option<&str>) -> BTreeMap<&'a str, Vec<&'a Touch>> {
    group::by_key(touches.iter().filter_map(|&touch| Some((key(touch)?, touch))))
}

fn busiest<'a>(touches: &[&'a Touch], key: fn(&Touch) -> Option<&str>) -> Vec<(&'a str, Vec<&'a Touch>)> {
    let mut groups: Vec<_> = grouped(touches, key).into_iter().collect();
    groups.sort_by_key(|(_, touches)| Reverse(touches.len()));
    groups
}

fn developers(touches: &[&Touch]) -> Vec<String> {
    busiest(touches, |touch| Some(&touch.developer)).into_iter().map(|(name, _)| name.to_owned()).collect()
}

fn totals(touches: &[&Touch]) -> Totals {
    let files = grouped(touches, |touch| Some(&touch.path)).len();
    Totals { people: developers(touches).len(), edits: touches.len(), files }
}

fn areas(touches: &[&Touch]) -> Vec<Area> {
    let area = |(path, inside): (&str, Vec<&Touch>)| Area {
        path: if path.is_empty() { "." } else { path }.to_owned(),
        edits: inside.len(),
        percent: percent(inside.len(), touches.len()),
        people: developers(&inside).len(),
    };
    busiest(touches, |touch| Some(touch.directory())).into_iter().map(area).collect()
}

fn people(touches: &[&Touch], hint: impl Fn(&str) -> Option<String>) -> Vec<Person> {
    let person = |(developer, own): (&str, Vec<&Touch>)| {
        let mut directories = areas(&own);
        let has_second = directories.get(1).is_some_and(|second| second.edits * 100 >= own.len() * 15);
        directories.truncate(1 + usize::from(has_second));
        let branches = busiest(&own, |touch| touch.branch.as_deref());
        Person {
            developer: developer.to_owned(),
            edits: own.len(),
            files: totals(&own).files,
            active_days: own.iter().map(|touch| touch.ts.div_euclid(DAY)).collect::<BTreeSet<_>>().len(),
            directories,
            branches: branches.into_iter().map(|(name, _)| name.to_owned()).collect(),
            hint: hint(developer),
        }
    };
    busiest(touches, |touch| Some(&touch.developer)).into_iter().map(person).collect()
}

fn latest_hints(records: &[&Record]) -> BTreeMap<String, String> {
    let mut hinted: Vec<_> = records.iter().filter_map(|record| Some((record, record.hint()?))).collect();
    hinted.sort_by_key(|(record, _)| record.ts);
    let latest: BTreeMap<_, _> =
        hinted.iter().map(|(record, hint)| (record.developer.to_lowercase(), hint)).collect();
    latest.into_iter().map(|(developer, hint)| (developer, quote(hint, MAX_HINT_CHARS))).collect()
}

/// An address is cut to what comes before the `@`, unless that would confuse two people.
fn short_names(developers: BTreeSet<&String>) -> BTreeMap<String, String> {
    let short = |name: &str| name.split('@').next().unwrap_or_default().to_owned();
    let uses = group::counts(developers.iter().map(|name| short(name)));
    let pairs = developers.into_iter().map(|name| (name.clone(), short(name)));
    pairs.filter(|(_, short)| !short.is_empty() && uses[short] == 1).collect()
}
