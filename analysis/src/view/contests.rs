//! Files that more than one teammate has changed: whose lines lie where, and whether they will merge.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::trees::{Tree, hand, meet, trees};
use super::{Few, Survey, name, path, words};
use crate::collision::{Act, Holder, Place, Verdict, resolutions};
use crate::diff::{self, Lines};
use crate::footprint::Shape;
use crate::record::{Kind, Record, same_developer};

const MAX_PARTIES: usize = 8;
const MAX_RANGES: usize = 60;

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
        let (parties, conflicts) = (Few::of(parties, MAX_PARTIES), spans(conflicts));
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
    if spans.len() > MAX_RANGES {
        spans[MAX_RANGES - 1].1 = spans[spans.len() - 1].1;
        spans.truncate(MAX_RANGES);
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

fn compare(file: &str, trees: &[Tree<'_>], closed: &[Record], here: &HashSet<&str>) -> Option<Contest> {
    let (mut worst, mut conflicts) = (vec![None; trees.len()], Vec::new());
    for (i, a) in trees.iter().enumerate() {
        for (j, b) in trees.iter().enumerate().skip(i + 1) {
            if closed.is_empty()
                || !resolutions::is_closed(closed, &a.last_edit().editor(), &b.last_edit().editor())
            {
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
        let is_shared =
            shares.iter().any(|(edit, _)| !same_developer(&edit.developer, &shares[0].0.developer))
                || shares.iter().filter(|(edit, _)| here.contains(hand(edit))).count() > 1;
        let Some(outlook) = worst[i].max(is_shared.then_some(Outlook::Shared)) else { continue };
        let deleted = shape == Some(&Shape::Deleted);
        parties.extend(
            shares.into_iter().map(|(edit, lines)| Party { deleted, ..Party::of(edit, lines, outlook) }),
        );
    }
    Contest::new(file, parties, conflicts, None)
}
