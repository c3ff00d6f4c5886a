//! The one-line `change_summary` of an edit. Other clients parse its words, so they are fixed.

use super::{CellMode, Change, PatchLine, Reach};
use crate::declaration;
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

/// Describes a tool's edit. The counts are the sizes of its old and new text, not a diff.
pub fn of_change(change: &Change) -> String {
    let lines = |text: &str| count(text.lines().count(), "line");
    match change {
        Change::Replace(edits) => {
            let several = if edits.len() > 1 { format!("{} edits, ", edits.len()) } else { String::new() };
            let added: usize = edits.iter().map(|edit| edit.new.lines().count()).sum();
            let removed: usize = edits.iter().map(|edit| edit.old.lines().count()).sum();
            let names = declared("touching", edits.iter().map(|edit| edit.new.as_str()));
            format!("{several}+{added}/-{removed} lines{names}")
        }
        Change::Write(text) => format!("wrote {}{}", lines(text), declared("defining", [text.as_str()])),
        Change::Append(text) => format!("appended {}", lines(text)),
        Change::Cell(edit) => match edit.mode {
            CellMode::Replace => format!("notebook cell replace, {}", lines(&edit.source)),
            CellMode::Insert => format!("notebook cell insert, {}", lines(&edit.source)),
            CellMode::Delete => "notebook cell delete".to_owned(),
        },
        Change::Patch(hunks) => {
            let all = || hunks.iter().flat_map(|hunk| &hunk.lines);
            let added = all().filter(|line| matches!(line, PatchLine::Added(_))).count();
            let removed = all().filter(|line| matches!(line, PatchLine::Removed(_))).count();
            format!("+{added}/-{removed} lines, in a patch")
        }
        Change::Steps(steps) => {
            let hunks =
                steps.iter().flat_map(|step| if let Change::Patch(hunks) = step { &hunks[..] } else { &[] });
            of_change(&Change::Patch(hunks.cloned().collect()))
        }
        Change::Delete => "deleted".to_owned(),
        Change::Keep => "content unchanged".to_owned(),
        Change::Opaque(Reach::End) => "appended to".to_owned(),
        Change::Opaque(Reach::InPlace) => "edited in place".to_owned(),
        Change::Opaque(Reach::Whole) => "rewritten".to_owned(),
    }
}

/// Describes a change found after a shell command.
pub fn of_command(tool: &str) -> String {
    format!("changed by a {tool} command")
}

/// Describes a change found in the working tree at a prompt.
pub fn of_worktree(first_look: bool, age_ms: i64) -> String {
    let when = if first_look {
        "uncommitted before this session started"
    } else {
        "changed between prompts, by hand or in the background"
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
    if files_in_commit > LARGE_COMMIT {
        format!("commit {short_sha} · {what}, {files_in_commit} files in this commit")
    } else {
        format!("commit {short_sha} · {what}")
    }
}

/// Adds how many changed files went unreported, if any did.
pub fn with_overflow(summary: String, more: usize) -> String {
    if more == 0 { summary } else { format!("{summary} (and {})", count(more, "more file")) }
}

/// `, <verb> a, b, c` for the first names that the texts declare.
fn declared<'a>(verb: &str, texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = Vec::new();
    for name in texts.into_iter().flat_map(declaration::names) {
        if !names.contains(&name) {
            names.push(name);
        }
        if names.len() == MAX_NAMES {
            break;
        }
    }
    if names.is_empty() { String::new() } else { format!(", {verb} {}", names.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::{CellEdit, PatchHunk, Replacement};

    #[test]
    fn edits_are_counted_and_named() {
        let edit = Replacement { old: "a".into(), new: "const fn f() {\n let mut x;\n".into(), all: false };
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
