//! One file's unmerged work in each checkout, known only by its footprints.
//!
//! Two footprints against one base commit are compared without the repository, so a server can do it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::contests::Outlook;
use crate::diff::{self, Lines};
use crate::footprint::{Base, Footprint, Print, Shape};
use crate::record::{Kind, Record, same_developer};

/// Of one file, only the newest trees are compared, each with every other.
const MAX_TREES: usize = 24;

/// One checkout's work on one branch, in one file.
pub struct Tree<'a> {
    pub newest: &'a Record,
    /// Oldest first.
    edits: Vec<&'a Record>,
}

impl<'a> Tree<'a> {
    pub fn bases(&self) -> &'a [Base] {
        self.newest.footprint.as_ref().map_or(&[], |footprint| &footprint.bases)
    }

    pub fn last_edit(&self) -> &'a Record {
        self.edits.last().copied().unwrap_or(self.newest)
    }

    /// The newest edit of each teammate who wrote here.
    pub fn hands(&self) -> BTreeMap<&'a str, &'a Record> {
        self.edits.iter().copied().chain([self.last_edit()]).map(|edit| (hand(edit), edit)).collect()
    }

    /// Each teammate's newest edit, with their lines. A hunk belongs to the first edit whose footprint had it.
    pub fn shares(&self, shape: Option<&'a Shape>) -> Vec<(&'a Record, Vec<Lines>)> {
        let (hands, hunks) = (self.hands(), shape.map_or(&[][..], hunks));
        if hunks.is_empty() || hands.len() == 1 {
            return vec![(self.last_edit(), hunks.iter().map(place).collect())];
        }
        let mut writers: HashMap<(u32, &str), &str> = HashMap::new();
        for edit in &self.edits {
            let bases = edit.footprint.iter().flat_map(|footprint| &footprint.bases);
            for print in bases.flat_map(|base| self::hunks(&base.shape)) {
                writers.entry((print.0, &print.3)).or_insert(hand(edit));
            }
        }
        let mut shares: BTreeMap<&str, Vec<Lines>> = BTreeMap::new();
        for print in hunks {
            let writer = writers.get(&(print.0, print.3.as_str())).copied().unwrap_or(hand(self.last_edit()));
            shares.entry(writer).or_default().push(place(print));
        }
        shares.into_iter().filter_map(|(writer, lines)| Some((*hands.get(writer)?, lines))).collect()
    }
}

pub fn hand(edit: &Record) -> &str {
    edit.owner().unwrap_or(&edit.developer)
}

fn hunks(shape: &Shape) -> &[Print] {
    if let Shape::Text { hunks, .. } = shape { hunks } else { &[] }
}

fn place(print: &Print) -> Lines {
    print.0..print.0.saturating_add(print.1)
}

/// The trees with unmerged work in one file, newest first.
pub fn trees<'a>(records: &[&'a Record], settled: &[&Record], since: i64) -> Vec<Tree<'a>> {
    let order = |record: &Record| record.counter.unwrap_or(record.ts);
    let mut trees: BTreeMap<(&str, &Option<String>), Tree<'a>> = BTreeMap::new();
    for &record in records.iter().filter(|it| matches!(it.event_type, Kind::Edit | Kind::Footprint)) {
        let key = (record.checkout_id.as_deref().unwrap_or(&record.developer), &record.git_branch);
        let tree = trees.entry(key).or_insert(Tree { newest: record, edits: Vec::new() });
        if order(record) >= order(tree.newest) {
            tree.newest = record;
        }
        tree.edits.extend((record.event_type == Kind::Edit).then_some(record));
    }
    let is_open = |tree: &Tree<'_>| {
        let Record { footprint, ts, developer, git_branch, .. } = tree.newest;
        let ends = |end: &&Record| {
            end.ts >= *ts && end.git_branch == *git_branch && same_developer(&end.developer, developer)
        };
        // Without a footprint, work cannot be seen to land, so it counts only while it is fresh.
        footprint.as_ref().map_or(*ts >= since, |it| !it.bases.is_empty()) && !settled.iter().any(ends)
    };
    let mut trees: Vec<Tree<'a>> = trees.into_values().filter(is_open).collect();
    trees.sort_by_key(|tree| Reverse(tree.last_edit().ts));
    trees.truncate(MAX_TREES);
    trees
}

/// Adds where two trees conflict. `None` when one of them has all that the other has.
pub fn meet(a: Option<&Footprint>, b: Option<&Footprint>, conflicts: &mut Vec<Lines>) -> Option<Outlook> {
    let Some((a, b)) = a.zip(b) else { return Some(Outlook::Unknown) };
    let same_base = |ours: &Base| b.bases.iter().find(|theirs| theirs.commit == ours.commit);
    let Some((ours, theirs)) = a.bases.iter().find_map(|ours| Some((ours, same_base(ours)?))) else {
        return Some(Outlook::Unknown);
    };
    // Work that both have and their base has not would pass for a conflict where one of them changed it again.
    let is_fork = a.bases.last() == Some(ours) && b.bases.last() == Some(theirs);
    let hides_shared_work = is_fork && a.commits.iter().any(|commit| b.commits.contains(commit));
    let is_idle = |shape: &Shape| matches!(shape, Shape::Text { hunks, .. } if hunks.is_empty());
    match (&ours.shape, &theirs.shape) {
        (Shape::Unchanged, _) | (_, Shape::Unchanged) | (Shape::Deleted, Shape::Deleted) => None,
        (ours, theirs) if is_idle(ours) || is_idle(theirs) => None,
        (Shape::Text { hunks: ours, .. }, Shape::Text { hunks: theirs, .. }) => {
            let only = |these: &[Print], those: &[Print]| -> Vec<Lines> {
                these.iter().filter(|print| !those.contains(print)).map(place).collect()
            };
            let (ours, theirs) = (only(ours, theirs), only(theirs, ours));
            if ours.is_empty() || theirs.is_empty() {
                return None;
            }
            let clash = |ours: &Lines| {
                let theirs = theirs.iter().filter(|theirs| diff::touches(ours, theirs));
                theirs.map(|it| it.start.min(ours.start)..it.end.max(ours.end)).reduce(|a, b| a.start..b.end)
            };
            let found: Vec<Lines> = ours.iter().filter_map(clash).collect();
            Some(match (found.is_empty(), hides_shared_work) {
                (true, _) => Outlook::Clean,
                (false, true) => Outlook::Unknown,
                (false, false) => {
                    conflicts.extend(found);
                    Outlook::Conflict
                }
            })
        }
        (Shape::Deleted, _) | (_, Shape::Deleted) if !hides_shared_work => Some(Outlook::Conflict),
        _ => Some(Outlook::Unknown),
    }
}
