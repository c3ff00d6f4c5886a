//! Contests as people are shown them: whose lines lie where, and whether they will merge.

use serde::Serialize;

use super::{Few, name, path, words};
use crate::collision::{self, Collision, Side, Verdict};
use crate::diff::{self, Lines};

const MAX_PARTIES: usize = 8;
const MAX_RANGES: usize = 60;

/// The first and the last line, counted from 1.
pub type Span = (u32, u32);

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Contest {
    pub path: String,
    /// The gravest verdict, or `shared` for teammates in one working tree.
    pub outlook: &'static str,
    /// Those in the worst of it come first.
    pub parties: Few<Party>,
    pub conflicts: Vec<Span>,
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
    pub outlook: &'static str,
    pub ts: i64,
}

impl Contest {
    pub fn of(contest: &collision::Contest) -> Option<Self> {
        let party = |(side, worst): (&Side, &Collision)| Party {
            developer: name(&side.author.developer),
            branch: words(side.branch.as_deref()),
            task: words(side.author.hint.as_deref()),
            lines: spans(side.lines.clone()),
            deleted: side.deleted,
            outlook: outlook(worst),
            ts: side.author.ts,
        };
        Some(Self {
            path: path(&contest.path),
            outlook: outlook(contest.worst()?),
            parties: Few::of(contest.parties().into_iter().map(party).collect(), MAX_PARTIES),
            conflicts: spans(contest.conflicts()),
            line_count: contest.line_count,
            ts: contest.last_change()?,
        })
    }
}

fn outlook(collision: &Collision) -> &'static str {
    match collision.verdict {
        Verdict::Clean if collision.same_tree => "shared",
        Verdict::Clean => "clean",
        Verdict::Unknown => "unknown",
        Verdict::Conflict => "conflict",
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
