//! The one-line `change_summary` of an edit. Other clients parse its words, so they are fixed.

use std::fmt;

use gix_imara_diff::Algorithm;

use super::{CellMode, Change, PatchHunk, PatchLine, Reach};
use crate::content::Content;
use crate::declaration;
use crate::diff::{Hunk, diff_by};
use crate::group::distinct;
use crate::text::{ago, count};

const MAX_NAMES: usize = 3;

/// A commit with more files than this says how many it has.
const LARGE_COMMIT: usize = 50;

/// What a commit did to one file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommitFile {
    Lines { added: u32, removed: u32 },
    Deleted,
    Binary,
}

/// Lines added and removed, as `git diff --numstat` counts them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Counts {
    added: usize,
    removed: usize,
}

impl Counts {
    pub fn of(hunks: &[Hunk]) -> Self {
        let sum = |size: fn(&Hunk) -> usize| hunks.iter().map(size).sum();
        Self { added: sum(|hunk| hunk.after.len()), removed: sum(|hunk| hunk.before.len()) }
    }

    /// `None` unless both versions are text or absent.
    pub fn between(before: &Content, after: &Content) -> Option<Self> {
        changed_lines(before, after).map(|hunks| Self::of(&hunks))
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "+{}/-{} lines", self.added, self.removed)
    }
}

/// The hunks of `git diff`, which has another algorithm than git's merge and overlooks no whitespace.
pub(crate) fn changed_lines(before: &Content, after: &Content) -> Option<Vec<Hunk>> {
    let has_lines = |content: &Content| !matches!(content, Content::Opaque(_));
    (has_lines(before) && has_lines(after)).then(|| myers(before.lines(), after.lines()))
}

fn myers<'a>(before: impl Iterator<Item = &'a [u8]>, after: impl Iterator<Item = &'a [u8]>) -> Vec<Hunk> {
    diff_by(Algorithm::Myers, before, after)
}

/// Describes a tool's edit by its own text, where the file is not known as it was before.
pub fn of_change(change: &Change) -> String {
    of_result(change, None)
}

/// Describes a tool's edit. `counts` are those of the file before and after it.
pub fn of_result(change: &Change, counts: Option<Counts>) -> String {
    let lines = |text: &str| count(text.lines().count(), "line");
    match change {
        // Only the file shows how many places there were.
        Change::Replace(edits) if counts.is_none() && edits.iter().any(|edit| edit.all) => {
            of_change(&Change::Opaque(Reach::InPlace))
        }
        Change::Replace(edits) => {
            let several = if edits.len() > 1 { format!("{} edits, ", edits.len()) } else { String::new() };
            let counts = counts.unwrap_or_else(|| {
                let hunks = edits.iter().flat_map(|edit| myers(pieces(&edit.old), pieces(&edit.new)));
                Counts::of(&hunks.collect::<Vec<_>>())
            });
            let names = declared("touching", edits.iter().map(|edit| edit.new.as_str()));
            format!("{several}{counts}{names}")
        }
        Change::Write(text) => format!("wrote {}{}", lines(text), declared("defining", [text.as_str()])),
        Change::Append(text) => format!("appended {}", lines(text)),
        Change::Cell(edit) => match edit.mode {
            CellMode::Replace => format!("notebook cell replace, {}", lines(&edit.source)),
            CellMode::Insert => format!("notebook cell insert, {}", lines(&edit.source)),
            CellMode::Delete => "notebook cell delete".to_owned(),
        },
        Change::Patch(hunks) => {
            let own = || Counts::of(&hunks.iter().flat_map(changed_by).collect::<Vec<_>>());
            format!("{}, in a patch", counts.unwrap_or_else(own))
        }
        Change::Steps(steps) => {
            let hunks =
                steps.iter().flat_map(|step| if let Change::Patch(hunks) = step { &hunks[..] } else { &[] });
            of_result(&Change::Patch(hunks.cloned().collect()), counts)
        }
        Change::Delete => "deleted".to_owned(),
        Change::Keep => "content unchanged".to_owned(),
        Change::Opaque(Reach::End) => "appended to".to_owned(),
        Change::Lines(_) | Change::Opaque(Reach::InPlace) => "edited in place".to_owned(),
        Change::Opaque(Reach::Whole) => "rewritten".to_owned(),
    }
}

/// A replacement may end within a line, so what follows its last line end is a line too.
fn pieces(text: &str) -> impl Iterator<Item = &[u8]> {
    text.split('\n').map(str::as_bytes)
}

/// A patch may remove a line and add it again.
fn changed_by(hunk: &PatchHunk) -> Vec<Hunk> {
    let new = hunk.lines.iter().filter_map(|line| match line {
        PatchLine::Context(text) | PatchLine::Added(text) => Some(text.as_bytes()),
        PatchLine::Removed(_) => None,
    });
    myers(hunk.lines.iter().filter_map(PatchLine::old).map(str::as_bytes), new)
}

/// Describes a change found after a shell command.
pub fn of_command(tool: &str) -> String {
    format!("changed by a {tool} command")
}

/// Describes a change found in the working tree at a prompt.
pub fn of_worktree(first_look: bool, age_ms: i64) -> String {
    let when = match first_look {
        true => "uncommitted before this session started",
        false => "changed between prompts, by hand or in the background",
    };
    format!("{when}, last written {}", ago(age_ms))
}

/// Describes one file of a commit.
pub fn of_commit(short_sha: &str, file: CommitFile, files_in_commit: usize) -> String {
    let what = match file {
        CommitFile::Lines { added, removed } => format!("+{added}/-{removed} lines"),
        CommitFile::Deleted => "deleted".to_owned(),
        CommitFile::Binary => "binary file".to_owned(),
    };
    let size = (files_in_commit > LARGE_COMMIT).then(|| format!(", {files_in_commit} files in this commit"));
    format!("commit {short_sha} · {what}{}", size.unwrap_or_default())
}

/// Adds how many changed files went unreported, if any did.
pub fn with_overflow(summary: String, more: usize) -> String {
    if more == 0 { summary } else { format!("{summary} (and {})", count(more, "more file")) }
}

/// `, <verb> a, b, c` for the first names that the texts declare.
fn declared<'a>(verb: &str, texts: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<_> = distinct(texts.into_iter().flat_map(declaration::names)).take(MAX_NAMES).collect();
    if names.is_empty() { String::new() } else { format!(", {verb} {}", names.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::{CellEdit, Replacement};

    #[test]
    fn edits_are_counted_and_named() {
        let edit = Replacement { old: "a".into(), new: "const fn f() {\n let mut x;".into(), all: false };
        let cell = CellEdit { cell_id: None, mode: CellMode::Insert, cell_type: None, source: "a".into() };
        let hunk = PatchHunk { lines: vec![PatchLine::Added("a".into())], ..PatchHunk::default() };
        for (change, summary) in [
            (Change::Replace(vec![edit.clone()]), "+2/-1 lines, touching f, x"),
            (Change::Replace(vec![edit.clone(), edit]), "2 edits, +4/-2 lines, touching f, x"),
            (
                Change::Write("// let me\nclass A: def b; var c; var d".into()),
                "wrote 2 lines, defining A, b, c",
            ),
            (Change::Write("func Run() {}".into()), "wrote 1 line, defining Run"),
            (Change::Write("a\n".into()), "wrote 1 line"),
            (Change::Cell(cell), "notebook cell insert, 1 line"),
            (Change::Patch(vec![hunk]), "+1/-0 lines, in a patch"),
            (Change::Delete, "deleted"),
        ] {
            assert_eq!(of_change(&change), summary);
        }
    }

    #[test]
    fn lines_that_an_edit_only_quotes_are_not_counted() {
        let replace = |old: &str, new: &str, all| {
            of_change(&Change::Replace(vec![Replacement { old: old.into(), new: new.into(), all }]))
        };
        assert_eq!(replace("a\nb\nc", "a\nB\nc", false), "+1/-1 lines");
        assert_eq!(replace("a\n", "", false), "+0/-1 lines");
        assert_eq!(replace("a", "b", true), "edited in place");
        let lines =
            vec![PatchLine::Removed("a".into()), PatchLine::Added("a".into()), PatchLine::Added("b".into())];
        let patch = Change::Patch(vec![PatchHunk { lines, ..PatchHunk::default() }]);
        assert_eq!(of_change(&patch), "+1/-0 lines, in a patch");
    }

    #[test]
    fn other_sources_use_the_protocols_words() {
        assert_eq!(with_overflow(of_command("Bash"), 1), "changed by a Bash command (and 1 more file)");
        assert_eq!(with_overflow("a".into(), 0), "a");
        assert_eq!(of_worktree(true, 0), "uncommitted before this session started, last written just now");
        assert_eq!(
            of_commit("abc1234", CommitFile::Lines { added: 1, removed: 0 }, 50),
            "commit abc1234 · +1/-0 lines"
        );
        assert_eq!(
            of_commit("abc1234", CommitFile::Binary, 51),
            "commit abc1234 · binary file, 51 files in this commit"
        );
    }
}
