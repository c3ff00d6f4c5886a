//! Two sides' changes to the file that they meet in, as rows for the page, with those in trouble marked.

use std::collections::HashSet;

use serde::Serialize;

use super::resolved::is_of;
use super::{Few, path};
use crate::collision::finding::Against;
use crate::collision::reported::{Reported, by_tree};
use crate::collision::{self, Author, Verdict};
use crate::footprint::Print;
use crate::patch::{self, Body, FilePatch, WHY_NO_TEXT};
use crate::picture::{Kind, Meeting, Side};
use crate::record::Record;
use crate::symbols::words::has_word;
use crate::text::{cut, mask, printable};

const MAX_ROWS: usize = 300;
const MAX_ROW_CHARS: usize = 300;

const WHY_NONE_ON_A_SERVER: &str = "The server has no repository and stores no code, so it knows only the line \
    ranges that were reported to it. To read the change, run agentmash view in a clone that has it.";

/// One side's part of a comparison.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Half {
    pub side: String,
    pub changes: Vec<Change>,
    /// Why there is no more to see.
    pub limit: Option<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Change {
    pub path: String,
    /// What was done to the file as a whole.
    pub notes: Vec<String>,
    /// Of too many, those nearest to a marked one.
    pub rows: Few<Row>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sign {
    Same,
    Removed,
    Added,
    /// A hunk in words, where its text is not at hand.
    Range,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Row {
    pub sign: Sign,
    /// In the side's version. A removed line has the number of the one that follows it there.
    pub line: u32,
    pub text: String,
    pub is_marked: bool,
}

/// Where the trouble is in one side's version.
#[derive(Debug, Clone, Copy)]
pub enum Marks<'a> {
    Lines(&'a [[u32; 2]]),
    /// The changed lines that have this name.
    Name(&'a str),
}

impl<'a> Marks<'a> {
    /// `lines` are those in conflict. A conflict that has none, as over a deleted file, takes in the whole change.
    pub fn of(meeting: &'a Meeting, lines: &'a [[u32; 2]]) -> Self {
        match meeting.declarations.first() {
            Some(name) if meeting.kind == Kind::Symbol => Self::Name(name),
            _ if meeting.verdict != Verdict::Conflict || meeting.kind == Kind::Move => Self::Lines(&[]),
            _ if meeting.kind == Kind::Delete || meeting.lines.is_empty() => Self::Lines(&[[0, u32::MAX]]),
            _ => Self::Lines(lines),
        }
    }

    /// Whether they reach the `count` new lines from `first` on, or the place where lines were only removed.
    fn reach(self, first: u32, count: u32) -> bool {
        let [from, to] = if count == 0 {
            [first.saturating_sub(1), first]
        } else {
            [first, first.saturating_add(count - 1)]
        };
        matches!(self, Self::Lines(lines) if lines.iter().any(|[start, end]| *start <= to && from <= *end))
    }

    /// Whether they reach each hunk, whose place follows from what those before it added and removed.
    fn of_hunks(self, hunks: &[Print]) -> Vec<bool> {
        let mut shift = 0;
        let is_marked = |hunk: &Print| {
            let first = u32::try_from(i64::from(hunk.0) + shift + 1).unwrap_or(u32::MAX);
            shift += i64::from(hunk.2) - i64::from(hunk.1);
            self.reach(first, hunk.2)
        };
        hunks.iter().map(is_marked).collect()
    }

    fn apply(self, rows: &mut [Row]) {
        let runs = rows.chunk_by_mut(|a, b| (a.sign == Sign::Same) == (b.sign == Sign::Same));
        for run in runs.filter(|run| run[0].sign != Sign::Same) {
            let added = run.iter().filter(|row| row.sign == Sign::Added).count();
            let is_reached = self.reach(run[0].line, added as u32);
            for row in run {
                row.is_marked = match self {
                    Self::Name(name) => has_word(row.text.as_bytes(), name),
                    _ if row.sign == Sign::Added => self.reach(row.line, 1),
                    _ => is_reached,
                };
            }
        }
    }
}

impl Half {
    /// Each patch comes with the hunks of the footprint that it was made from, if it was.
    pub fn of<'a>(
        side: &Side,
        patches: impl Iterator<Item = (&'a FilePatch, &'a [Print])>,
        marks: Marks<'_>,
    ) -> Self {
        let mut half = Self { side: path(&side.name), changes: Vec::new(), limit: None };
        for (patch, hunks) in patches {
            half.limit = half.limit.or(matches!(patch.body, Body::Ranges(_)).then_some(WHY_NO_TEXT));
            half.changes.push(change(patch, marks, &marks.of_hunks(hunks)));
        }
        half
    }
}

/// The comparison for one who has nothing but the log.
pub fn of_log(records: &[Record], sides: [&Side; 2], meeting: &Meeting) -> [Half; 2] {
    let trees = by_tree(records.iter().filter(|record| record.path() == Some(&meeting.path)));
    let tree_of = |side: &Side| {
        let is_its =
            |it: &&Reported<'_>| is_of(side, &collision::Side::of(it.newest, Author::of(it.edit, None)));
        trees.iter().find(is_its).filter(|_| !side.is_trunk())
    };
    [sides, [sides[1], sides[0]]].map(|[side, other]| Half {
        side: path(&side.name),
        changes: Vec::from_iter(tree_of(side).map(|tree| of_tree(tree, tree_of(other), meeting))),
        limit: Some(WHY_NONE_ON_A_SERVER),
    })
}

/// With no `rival`, the other side is trunk. Where the two share no base, only the tree's own machine can have said
/// which of its hunks conflict.
fn of_tree(tree: &Reported<'_>, rival: Option<&Reported<'_>>, meeting: &Meeting) -> Change {
    let theirs = |commit: &str| rival?.bases().iter().find(|base| base.commit == commit);
    let shared = tree.bases().iter().find_map(|base| Some((base, theirs(&base.commit)?)));
    let base = shared.map(|(ours, _)| ours).or(tree.bases().last());
    let hunks = base.map_or(&[][..], |base| base.shape.hunks());
    let marked = match shared.filter(|_| meeting.verdict == Verdict::Conflict && meeting.kind != Kind::Delete)
    {
        Some((_, theirs)) => {
            let touch = |a: &Print, b: &Print| a != b && a.0 <= b.lines().end && b.0 <= a.lines().end;
            hunks.iter().map(|ours| theirs.shape.hunks().iter().any(|it| touch(ours, it))).collect()
        }
        None => {
            let is_about_it = |against: &Against| match rival {
                Some(rival) => *against == Against::work(rival),
                None => matches!(against, Against::Trunk(_)),
            };
            let finding = tree.file.verdicts.iter().find(|finding| is_about_it(&finding.against));
            Marks::of(meeting, finding.map_or(&[], |finding| &finding.lines)).of_hunks(hunks)
        }
    };
    let (was, (commit, shape)) = (&tree.file.path, base.map(|it| (it.commit.as_str(), &it.shape)).unzip());
    let patch = patch::of_footprint(Some(was), tree.moved_to().unwrap_or(was), commit, shape);
    change(&patch, Marks::Lines(&[]), &marked)
}

/// `marks` are for a diff, and `marked` tells of each range whether it is.
fn change(patch: &FilePatch, marks: Marks<'_>, marked: &[bool]) -> Change {
    let (notes, rows) = match &patch.body {
        Body::Diff(diff) => {
            let (notes, mut rows) = read(&String::from_utf8_lossy(diff));
            marks.apply(&mut rows);
            hide_secrets(&mut rows);
            (notes, rows)
        }
        Body::Ranges(lines) => {
            let named = format!("{}: ", printable(&patch.path));
            let note = lines.first().map(|line| path(line.strip_prefix(&named).unwrap_or(line)));
            let row = |(text, is_marked): (&String, &bool)| Row {
                sign: Sign::Range,
                line: 0,
                text: text.trim().to_owned(),
                is_marked: *is_marked,
            };
            (Vec::from_iter(note), lines.iter().skip(1).zip(marked).map(row).collect())
        }
    };
    let mut rows = nearest(rows);
    for row in &mut rows.items {
        row.text = printable(&cut(&row.text, MAX_ROW_CHARS).replace('\t', "    "));
    }
    Change { path: path(&patch.path), notes, rows }
}

/// What a patch's head says of the file, and its hunks' lines.
fn read(diff: &str) -> (Vec<String>, Vec<Row>) {
    let (head, hunks) = diff.split_at(diff.find("\n@@ ").unwrap_or(diff.len()));
    let note = |line: &str| match line.splitn(3, ' ').collect::<Vec<_>>()[..] {
        ["new", "file", _] => Some("a new file".to_owned()),
        ["deleted", "file", _] => Some("deleted".to_owned()),
        ["new", "mode", mode] => Some(format!("its mode is now {mode}")),
        ["rename", "from", was] => Some(format!("moved here from {}", path(was))),
        ["Binary", ..] => Some("binary or too large, so there are no lines to show".to_owned()),
        _ => None,
    };
    let (mut rows, mut line) = (Vec::new(), 0);
    for text in hunks.lines() {
        let sign = match text.as_bytes().first() {
            Some(b' ') => Sign::Same,
            Some(b'-') => Sign::Removed,
            Some(b'+') => Sign::Added,
            Some(b'@') => {
                let start =
                    text.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next()?.parse().ok());
                line = start.unwrap_or(line);
                continue;
            }
            _ => continue,
        };
        rows.push(Row { sign, line, text: text[1..].to_owned(), is_marked: false });
        line += u32::from(sign != Sign::Removed);
    }
    (head.lines().filter_map(note).collect(), rows)
}

/// A secret such as a private key can be told only as a whole, so the rows are masked together.
fn hide_secrets(rows: &mut [Row]) {
    let masked = mask(&rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>().join("\n"));
    let lines: Vec<&str> = masked.split('\n').collect();
    if lines.len() == rows.len() {
        return rows.iter_mut().zip(lines).for_each(|(row, line)| line.clone_into(&mut row.text));
    }
    // Some secret took line ends with it, so a row stays only if it came through whole.
    let whole: HashSet<&str> = lines.into_iter().collect();
    rows.iter_mut()
        .filter(|row| !whole.contains(row.text.as_str()))
        .for_each(|row| row.text = "[hidden]".to_owned());
}

fn nearest(rows: Vec<Row>) -> Few<Row> {
    let marked: Vec<usize> = (0..rows.len()).filter(|at| rows[*at].is_marked).collect();
    let distance = |at: usize| {
        let next = marked.partition_point(|it| *it < at);
        marked[next.saturating_sub(1)..].iter().take(2).map(|it| it.abs_diff(at)).min()
    };
    let (total, mut rows) = (rows.len(), Vec::from_iter(rows.into_iter().enumerate()));
    rows.sort_by_cached_key(|(at, _)| distance(*at));
    rows.truncate(MAX_ROWS);
    rows.sort_by_key(|(at, _)| *at);
    Few { items: rows.into_iter().map(|(_, row)| row).collect(), total }
}
