//! A contest in a line, for `status` and MCP.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::collision::{Contest, Verdict};
use crate::diff::{self, Lines};
use crate::group;
use crate::record::Record;
use crate::text::{count, listed};
use crate::time::iso;

const MAX_RANGES: usize = 60;

/// The first and the last line, counted from 1.
pub type Span = (u32, u32);

#[derive(Debug, Clone, Serialize)]
pub struct ContestedFile {
    pub file_path: String,
    /// The gravest among its teammates.
    pub forecast: Verdict,
    /// That forecast is for teammates in one working tree, who have nothing to merge.
    pub same_tree: bool,
    pub conflicts: Vec<Span>,
    /// Every collision in it has been marked as dealt with.
    pub resolved: bool,
    pub developers: Vec<String>,
    /// How many teammates: sessions, checkouts and branches.
    pub parties: usize,
    /// How many edits of it were reported in the window.
    pub count: usize,
    pub last_touched: String,
}

impl ContestedFile {
    /// `window` holds the records of the time that was asked about.
    pub fn all(contests: &[Contest], window: &[(i64, Record)]) -> Vec<Self> {
        let edits = group::counts(window.iter().filter_map(|(_, record)| Some(&record.edit()?.file.path)));
        let file = |contest: &Contest| {
            let resolved = contest.worst().is_none();
            let contest = if resolved { &contest.reopened() } else { contest };
            let (worst, parties) = (contest.worst()?, contest.parties());
            let names = parties.iter().map(|(side, _)| &side.author.developer);
            let spellings = BTreeMap::from_iter(names.map(|name| (name.to_lowercase(), name.clone())));
            Some(Self {
                file_path: contest.path.clone(),
                forecast: worst.verdict,
                same_tree: worst.same_tree,
                resolved,
                conflicts: spans(contest.conflicts()),
                developers: spellings.into_values().collect(),
                parties: parties.len(),
                count: edits.get(&contest.path).copied().unwrap_or(0),
                last_touched: iso(contest.last_change()?),
            })
        };
        contests.iter().filter_map(file).collect()
    }

    /// "2 teammates (ann, bob): will conflict at lines 3-4".
    pub fn facts(&self) -> String {
        let outcome = match (self.forecast, self.conflicts.first()) {
            _ if self.resolved => "resolved".to_owned(),
            (Verdict::Conflict, Some((first, last))) if first == last => {
                format!("will conflict at line {first}")
            }
            (Verdict::Conflict, Some((first, last))) => format!("will conflict at lines {first}-{last}"),
            (Verdict::Conflict, None) => "will conflict".to_owned(),
            (Verdict::Unknown, _) => "cannot be compared".to_owned(),
            (Verdict::Clean, _) if self.same_tree => "in one working tree".to_owned(),
            (Verdict::Clean, _) => "no clash".to_owned(),
        };
        format!("{} ({}): {outcome}", count(self.parties, "teammate"), listed(&self.developers, 5, 80))
    }
}

/// An insertion is shown at the line before it. Ranges beyond the limit become one.
pub fn spans(lines: Vec<Lines>) -> Vec<Span> {
    let span = |lines: Lines| (lines.start.saturating_add(1).min(lines.end).max(1), lines.end.max(1));
    let mut spans: Vec<Span> = diff::coalesce(lines).into_iter().map(span).collect();
    if spans.len() > MAX_RANGES {
        spans[MAX_RANGES - 1].1 = spans[spans.len() - 1].1;
        spans.truncate(MAX_RANGES);
    }
    spans
}
