//! Files in which several teammates write in one working tree. They are one side, so the picture says nothing of them.

use std::collections::BTreeSet;

use serde::Serialize;

use super::contested::{Span, spans};
use super::{Few, name, path, words};
use crate::collision::{Contest, Side};

const MAX_WRITERS: usize = 8;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SharedFile {
    pub path: String,
    pub writers: Few<Writer>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Writer {
    pub developer: String,
    pub branch: Option<String>,
    pub task: Option<String>,
    pub lines: Vec<Span>,
}

impl SharedFile {
    /// `None` unless one of those who share a tree has changed the file since `since`.
    pub fn of(contest: &Contest, since: i64) -> Option<Self> {
        let places: BTreeSet<usize> =
            contest.open().filter(|it| it.same_tree).flat_map(|it| it.sides).collect();
        let sides: Vec<&Side> = places.into_iter().map(|at| &contest.sides[at]).collect();
        let writer = |side: &&Side| Writer {
            developer: name(&side.author.developer),
            branch: words(side.branch.as_deref()),
            task: words(side.author.hint.as_deref()),
            lines: spans(side.lines.clone()),
        };
        let file =
            || Self { path: path(&contest.path), writers: Few::of_mapped(&sides, MAX_WRITERS, writer) };
        sides.iter().any(|side| side.author.ts >= since).then(file)
    }
}
