//! A pull request as the tool calls of an agent that redoes it.

use std::ops::{Range, RangeInclusive};

use super::stage::Stage;
use crate::support::{Said, Session};

/// What counts as a pull request of moderate size.
const EDITS: RangeInclusive<usize> = 2..=30;
const MOST_FILES: usize = 15;

/// `text` is the whole file afterwards.
#[derive(Debug)]
pub enum Step {
    Read { path: String },
    Edit { path: String, mode: String, text: String, old: String, new: String },
    Write { path: String, mode: String, text: String },
    Remove { path: String },
    Move { from: String, path: String },
}

impl Step {
    pub fn is_edit(&self) -> bool {
        !matches!(self, Self::Read { .. })
    }

    pub fn name(&self) -> String {
        match self {
            Self::Read { path } => format!("Read {path}"),
            Self::Edit { path, .. } => format!("Edit {path}"),
            Self::Write { path, .. } => format!("Write {path}"),
            Self::Remove { path } => format!("rm '{path}'"),
            Self::Move { from, path } => match path.rsplit_once('/') {
                Some((folder, _)) => format!("mkdir -p '{folder}' && mv '{from}' '{path}'"),
                None => format!("mv '{from}' '{path}'"),
            },
        }
    }

    pub fn take(&self, session: &Session<'_>) -> Said {
        match self {
            Self::Read { path } => session.read(path),
            Self::Edit { path, old, new, .. } => session.edit(path, old, new),
            Self::Write { path, text, .. } => session.write(path, text),
            Self::Remove { .. } | Self::Move { .. } => session.bash(&self.name()),
        }
    }
}

/// A file that differs between two commits. Both paths are the same unless it was moved.
pub struct Change {
    pub paths: [String; 2],
    pub status: char,
    modes: [String; 2],
    blobs: [String; 2],
}

/// With no `paths`, the whole trees are compared.
pub fn changes(stage: &Stage, from: &str, to: &str, paths: &[&str]) -> Vec<Change> {
    let args = ["--literal-pathspecs", "diff-tree", "-r", "-z", "-M", from, to, "--"];
    let listed = stage.git(&[&args, paths].concat(), "");
    let (mut words, mut changes) = (listed.split('\0'), Vec::new());
    while let (Some(facts), Some(path)) = (words.next(), words.next()) {
        let facts: Vec<&str> = facts[1..].split(' ').collect();
        let status = facts[4].chars().next().unwrap();
        let to = if status == 'R' { words.next().unwrap() } else { path };
        let [paths, modes, blobs] =
            [[path, to], [facts[0], facts[1]], [facts[2], facts[3]]].map(|pair| pair.map(str::to_owned));
        changes.push(Change { paths, status, modes, blobs });
    }
    changes
}

/// `None` where the work is not of moderate size, or has what these tools cannot make: a binary file, a link, a mode.
pub fn steps(stage: &Stage, changes: &[Change]) -> Option<Vec<Step>> {
    if changes.len() > MOST_FILES {
        return None;
    }
    let text_of = |blob: &str| {
        Some(stage.git(&["cat-file", "blob", blob], ""))
            .filter(|text| !text.contains(['\0', '\r', '\u{fffd}']))
    };
    let mut steps = Vec::new();
    for Change { paths: [from, path], status, modes: [old_mode, mode], blobs } in changes {
        let is_plain = match status {
            'A' => mode == "100644",
            'D' => old_mode.starts_with("100"),
            _ => mode == old_mode && mode.starts_with("100"),
        };
        if !is_plain || [from, path].iter().any(|path| path.contains(['\'', '"', '\\', '\n'])) {
            return None;
        }
        let write = |text| Step::Write { path: path.clone(), mode: mode.clone(), text };
        match status {
            'A' => steps.push(write(text_of(&blobs[1])?)),
            'D' => steps.push(Step::Remove { path: path.clone() }),
            'R' => steps.push(Step::Move { from: from.clone(), path: path.clone() }),
            _ => (),
        }
        if matches!(status, 'M' | 'R') && blobs[0] != blobs[1] {
            let (before, after) = (text_of(&blobs[0])?, text_of(&blobs[1])?);
            steps.push(Step::Read { path: path.clone() });
            if before.is_empty() {
                steps.push(write(after));
                continue;
            }
            let diff =
                stage.git(&["diff", "--text", "-U1", "--inter-hunk-context=4", &blobs[0], &blobs[1]], "");
            let hunks: Vec<_> = diff.lines().filter_map(hunk).collect();
            if hunks.len() > *EDITS.end() {
                return None;
            }
            let edit = |[text, old, new]: [String; 3]| Step::Edit {
                path: path.clone(),
                mode: mode.clone(),
                text,
                old,
                new,
            };
            steps.extend(replacements(&before, &after, &hunks).into_iter().map(edit));
        }
    }
    EDITS.contains(&steps.iter().filter(|step| step.is_edit()).count()).then_some(steps)
}

/// The old and the new lines of a hunk's header, counted from 0.
fn hunk(line: &str) -> Option<[Range<usize>; 2]> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    Some([old, new].map(|range| {
        let (first, count) = range.split_once(',').unwrap_or((range, "1"));
        let (first, count): (usize, usize) = (first.parse().unwrap(), count.parse().unwrap());
        let start = if count == 0 { first } else { first - 1 };
        start..start + count
    }))
}

/// For each hunk, the file after it, and the old and new text. These grow until the old is in the file only once, as
/// the Edit tool demands.
fn replacements(before: &str, after: &str, hunks: &[[Range<usize>; 2]]) -> Vec<[String; 3]> {
    let [mut lines, wanted] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let replace = |[old, new]: &[Range<usize>; 2]| {
        let (text, place) = (lines.concat(), new.start..new.start + old.len());
        let around = |more: usize| place.start.saturating_sub(more)..(place.end + more).min(lines.len());
        let is_unique = |quoted: &Range<usize>| {
            let quoted = lines[quoted.clone()].concat();
            text.find(&quoted) == text.rfind(&quoted)
        };
        let quoted = (0..).map(around).find(is_unique).unwrap();
        let old_text = lines[quoted.clone()].concat();
        lines.splice(place, wanted[new.clone()].iter().copied());
        [lines.concat(), old_text, lines[quoted.start..quoted.end + new.len() - old.len()].concat()]
    };
    hunks.iter().map(replace).collect()
}
