//! Files that more than one teammate has changed: whose lines lie where, and whether they will merge.
//!
//! Two footprints against one base commit are compared without the repository, so a server can do it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::{Few, Survey, name, path, words};
use crate::claims::same_developer;
use crate::diff::{self, Lines};
use crate::footprint::{Base, Footprint, Print, Shape};
use crate::forecast::Verdict;
use crate::holder::{Act, Holder, Place};
use crate::record::{Kind, Record};
use crate::resolutions;

/// Of one file, only the newest trees are compared, each with every other.
const MOST_TREES: usize = 24;
const MOST_PARTIES: usize = 8;
const MOST_RANGES: usize = 60;

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    Clean,
    /// They write in one working tree, so there is nothing to merge.
    Shared,
    Unknown,
    Conflict,
}

/// The first and the last line, counted from 1.
pub type Span = (u32, u32);

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contest {
    pub path: String,
    pub outlook: Outlook,
    /// Those in the worst of it come first.
    pub parties: Few<Party>,
    pub conflicts: Vec<Span>,
    /// The file's length, where it is known.
    pub line_count: Option<u32>,
    pub ts: i64,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Party {
    pub developer: String,
    pub branch: Option<String>,
    pub task: Option<String>,
    pub lines: Vec<Span>,
    pub deleted: bool,
    /// The worst between this party and any other.
    pub outlook: Outlook,
    pub ts: i64,
}

impl Contest {
    fn new(
        file: &str,
        mut parties: Vec<Party>,
        conflicts: Vec<Lines>,
        line_count: Option<u32>,
    ) -> Option<Self> {
        let outlook = parties.iter().map(|party| party.outlook).max().filter(|_| parties.len() > 1)?;
        let ts = parties.iter().map(|party| party.ts).max()?;
        parties.sort_by_cached_key(|it| (Reverse(it.outlook), it.developer.clone(), it.branch.clone()));
        let (parties, conflicts) = (Few::of(parties, MOST_PARTIES), spans(conflicts));
        Some(Self { path: path(file), outlook, parties, conflicts, line_count, ts })
    }

    /// From what a checkout found in other trees. `ours` is its own work, and `lines` are those it changed.
    pub fn of_holders(
        file: &str,
        line_count: u32,
        (ours, lines): (&Record, Vec<Lines>),
        holders: &[Holder],
    ) -> Option<Self> {
        let others = || holders.iter().filter(|it| it.place != Place::Here && it.act != Act::Neighbour);
        let party = |holder: &Holder| Party {
            developer: name(&holder.author.developer),
            branch: words(&holder.branch),
            task: words(&holder.author.hint),
            lines: spans(holder.lines.clone()),
            deleted: holder.act == Act::Deleted,
            outlook: match holder.verdict {
                Verdict::Clean => Outlook::Clean,
                Verdict::Unknown => Outlook::Unknown,
                Verdict::Conflict => Outlook::Conflict,
            },
            ts: holder.author.ts,
        };
        let mut parties: Vec<Party> = others().map(party).collect();
        parties.push(Party::of(ours, lines, parties.iter().map(|party| party.outlook).max()?));
        let conflicts = others().flat_map(|holder| holder.conflicts.clone()).collect();
        Self::new(file, parties, conflicts, Some(line_count))
    }

    pub fn is_conflict(&self) -> bool {
        self.outlook == Outlook::Conflict
    }
}

impl Party {
    fn of(edit: &Record, lines: Vec<Lines>, outlook: Outlook) -> Self {
        let (developer, branch, task) =
            (name(&edit.developer), words(&edit.git_branch), words(&edit.task_hint));
        Self { developer, branch, task, lines: spans(lines), deleted: false, outlook, ts: edit.ts }
    }
}

/// An insertion is shown at the line before it. Ranges beyond the limit become one.
fn spans(lines: Vec<Lines>) -> Vec<Span> {
    let span = |lines: Lines| (lines.start.saturating_add(1).min(lines.end).max(1), lines.end.max(1));
    let mut spans: Vec<Span> = diff::coalesce(lines).into_iter().map(span).collect();
    if spans.len() > MOST_RANGES {
        spans[MOST_RANGES - 1].1 = spans[spans.len() - 1].1;
        spans.truncate(MOST_RANGES);
    }
    spans
}

/// Conflicts come first and stay while the work is unmerged. Other files show only if changed since `since`.
/// `records` come oldest first, and `here` holds the sessions that are still there.
pub(super) fn all(records: &[Record], survey: &Survey, here: &HashSet<&str>, since: i64) -> Vec<Contest> {
    let settled: Vec<&Record> = records.iter().filter(|record| record.event_type == Kind::Settled).collect();
    let mut by_file: BTreeMap<&str, Vec<&Record>> =
        survey.examined.keys().map(|file| (file.as_str(), Vec::new())).collect();
    for record in records {
        if let Some(file) = &record.file_path {
            by_file.entry(file).or_default().push(record);
        }
    }
    let contest = |(file, records): (&str, Vec<&Record>)| {
        let closed: Vec<Record> =
            records.iter().filter(|it| it.event_type == Kind::Resolution).map(|it| (*it).clone()).collect();
        let mut trees = trees(&records, &settled, since);
        let judge = |trees: &[Tree<'_>]| compare(file, trees, &closed, here);
        let Some(examined) = survey.examined.get(file) else { return judge(&trees) };
        // Against other trees the repository knows better than this checkout's footprints do.
        let ours = trees.extract_if(.., |tree| tree.newest.checkout_id.as_ref() == Some(&survey.checkout_id));
        let ours: Vec<Tree<'_>> = ours.filter(|tree| tree.hands().len() > 1).take(1).collect();
        [judge(&ours), judge(&trees), examined.clone()].into_iter().flatten().max_by_key(|it| it.outlook)
    };
    let mut all: Vec<Contest> = by_file.into_iter().filter_map(contest).collect();
    all.retain(|contest| contest.is_conflict() || contest.ts >= since);
    all.sort_by_key(|contest| Reverse(contest.outlook));
    all
}

/// One checkout's work on one branch, in one file.
struct Tree<'a> {
    newest: &'a Record,
    /// Oldest first.
    edits: Vec<&'a Record>,
}

impl<'a> Tree<'a> {
    fn bases(&self) -> &'a [Base] {
        self.newest.footprint.as_ref().map_or(&[], |footprint| &footprint.bases)
    }

    fn last_edit(&self) -> &'a Record {
        self.edits.last().copied().unwrap_or(self.newest)
    }

    /// The newest edit of each teammate who wrote here.
    fn hands(&self) -> BTreeMap<&'a str, &'a Record> {
        self.edits.iter().copied().chain([self.last_edit()]).map(|edit| (hand(edit), edit)).collect()
    }

    /// Each teammate's newest edit, with their lines. A hunk belongs to the first edit whose footprint had it.
    fn shares(&self, shape: Option<&'a Shape>) -> Vec<(&'a Record, Vec<Lines>)> {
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

fn hand(edit: &Record) -> &str {
    edit.owner().unwrap_or(&edit.developer)
}

fn hunks(shape: &Shape) -> &[Print] {
    if let Shape::Text { hunks } = shape { hunks } else { &[] }
}

fn place(print: &Print) -> Lines {
    print.0..print.0.saturating_add(print.1)
}

/// The trees with unmerged work in one file, newest first.
fn trees<'a>(records: &[&'a Record], settled: &[&Record], since: i64) -> Vec<Tree<'a>> {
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
    trees.truncate(MOST_TREES);
    trees
}

fn compare(file: &str, trees: &[Tree<'_>], closed: &[Record], here: &HashSet<&str>) -> Option<Contest> {
    let editor = |tree: &Tree<'_>| {
        let Record { developer, session_id, ts, .. } = tree.last_edit();
        (resolutions::Party { developer: developer.clone(), session_id: Some(session_id.clone()) }, *ts)
    };
    let (mut worst, mut conflicts) = (vec![None; trees.len()], Vec::new());
    for (i, a) in trees.iter().enumerate() {
        for (j, b) in trees.iter().enumerate().skip(i + 1) {
            if closed.is_empty() || !resolutions::is_closed(closed, &editor(a), &editor(b)) {
                let outlook = meet(a.newest.footprint.as_ref(), b.newest.footprint.as_ref(), &mut conflicts);
                (worst[i], worst[j]) = (worst[i].max(outlook), worst[j].max(outlook));
            }
        }
    }
    let mut parties = Vec::new();
    for (i, tree) in trees.iter().enumerate() {
        let others =
            || trees.iter().enumerate().filter(|(j, _)| *j != i).flat_map(|(_, other)| other.bases());
        let common = tree.bases().iter().find(|base| others().any(|other| other.commit == base.commit));
        let shape = common.filter(|_| worst[i].is_some()).or(tree.bases().last()).map(|base| &base.shape);
        let shares = tree.shares(shape);
        // What a person's earlier session left in the tree is what their next one was started on.
        let is_shared = shares.iter().any(|(edit, _)| edit.developer != shares[0].0.developer)
            || shares.iter().filter(|(edit, _)| here.contains(hand(edit))).count() > 1;
        let Some(outlook) = worst[i].max(is_shared.then_some(Outlook::Shared)) else { continue };
        let deleted = shape == Some(&Shape::Deleted);
        parties.extend(
            shares.into_iter().map(|(edit, lines)| Party { deleted, ..Party::of(edit, lines, outlook) }),
        );
    }
    Contest::new(file, parties, conflicts, None)
}

/// Adds where two trees conflict. `None` when one of them has all that the other has.
fn meet(a: Option<&Footprint>, b: Option<&Footprint>, conflicts: &mut Vec<Lines>) -> Option<Outlook> {
    let Some((a, b)) = a.zip(b) else { return Some(Outlook::Unknown) };
    let same_base = |ours: &Base| b.bases.iter().find(|theirs| theirs.commit == ours.commit);
    let Some((ours, theirs)) = a.bases.iter().find_map(|ours| Some((ours, same_base(ours)?))) else {
        return Some(Outlook::Unknown);
    };
    // Work that both have and their base has not would pass for a conflict where one of them changed it again.
    let is_fork = a.bases.last() == Some(ours) && b.bases.last() == Some(theirs);
    let hides_shared_work = is_fork && a.commits.iter().any(|commit| b.commits.contains(commit));
    let is_idle = |shape: &Shape| matches!(shape, Shape::Text { hunks } if hunks.is_empty());
    match (&ours.shape, &theirs.shape) {
        (Shape::Unchanged, _) | (_, Shape::Unchanged) | (Shape::Deleted, Shape::Deleted) => None,
        (ours, theirs) if is_idle(ours) || is_idle(theirs) => None,
        (Shape::Text { hunks: ours }, Shape::Text { hunks: theirs }) => {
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
