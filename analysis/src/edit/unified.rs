//! Reads unified diffs, with or without git's extended headers.

use std::iter::{Peekable, Zip};
use std::ops::RangeFrom;

use super::{Change, FileChange, PatchError, PatchHunk, PatchLine, Reach};

type Lines<'a> = Peekable<Zip<std::str::Lines<'a>, RangeFrom<usize>>>;

const NO_FILE: &str = "/dev/null";

/// The changes in a diff, without the `a/` and `b/` of its paths. Text between files is ignored.
pub fn parse_unified(text: &str) -> Result<Vec<FileChange>, PatchError> {
    parse_unified_stripping(text, None)
}

/// Like [`parse_unified`], but drops `strip` leading components from each path, as `patch -p` does.
pub(crate) fn parse_unified_stripping(
    text: &str,
    strip: Option<usize>,
) -> Result<Vec<FileChange>, PatchError> {
    let mut lines: Lines = text.lines().zip(1..).peekable();
    let mut sections: Vec<Section> = Vec::new();
    while let Some((line, number)) = lines.next() {
        if let Some(names) = line.strip_prefix("diff --git ") {
            let (old, new) = git_names(names).unwrap_or_default();
            sections.push(Section { old, new, awaits_names: true, ..Section::default() });
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some((new, _)) = lines.next_if(|(next, _)| next.starts_with("+++ "))
        {
            let section = sections.pop_if(|section| section.awaits_names).unwrap_or_default();
            sections.push(Section { old: name(old), new: name(&new[4..]), awaits_names: false, ..section });
        } else if let Some(section) = sections.last_mut() {
            if line.starts_with("@@") {
                section.hunks.push(hunk(line, number, &mut lines)?);
            } else if section.awaits_names {
                section.read_header(line);
            }
        }
    }
    let files: Vec<_> = sections.into_iter().filter_map(|section| section.finish(strip)).collect();
    if files.is_empty() { Err(PatchError::NotAPatch) } else { Ok(files) }
}

/// What a diff says about one file.
#[derive(Default)]
struct Section {
    old: String,
    new: String,
    /// A `diff --git` line has been read, and its `---` and `+++` lines have not.
    awaits_names: bool,
    renamed_from: Option<String>,
    renamed_to: Option<String>,
    copied_to: Option<String>,
    created: bool,
    deleted: bool,
    binary: bool,
    hunks: Vec<PatchHunk>,
}

impl Section {
    fn read_header(&mut self, line: &str) {
        self.created |= line.starts_with("new file mode ");
        self.deleted |= line.starts_with("deleted file mode ");
        self.binary |= line.starts_with("Binary files ") || line == "GIT binary patch";
        for (header, field) in [
            ("rename from ", &mut self.renamed_from),
            ("rename to ", &mut self.renamed_to),
            ("copy to ", &mut self.copied_to),
        ] {
            if let Some(path) = line.strip_prefix(header) {
                *field = Some(name(path)).filter(|path| !path.is_empty());
            }
        }
    }

    fn finish(self, strip: Option<usize>) -> Option<FileChange> {
        if let Some(path) = self.copied_to {
            return Some(FileChange::new(path, Change::Opaque(Reach::Whole)));
        }
        let (created, deleted) = (self.created || self.old == NO_FILE, self.deleted || self.new == NO_FILE);
        let prefixed = (created || self.old.starts_with("a/")) && (deleted || self.new.starts_with("b/"));
        let strip = strip.unwrap_or(usize::from(prefixed));
        let named = if deleted { &self.old } else { &self.new };
        let path =
            self.renamed_from.as_deref().or_else(|| named.splitn(strip.saturating_add(1), '/').nth(strip));
        let path = path.filter(|path| !path.is_empty() && named != NO_FILE)?;
        let change = match self.hunks {
            _ if deleted => Change::Delete,
            _ if self.binary => Change::Opaque(if created { Reach::Whole } else { Reach::InPlace }),
            hunks if created => Change::Write(added_text(&hunks)),
            hunks if hunks.is_empty() => Change::Keep,
            hunks => Change::Patch(hunks),
        };
        Some(FileChange { path: path.into(), change, move_to: self.renamed_to.map(Into::into) })
    }
}

fn added_text(hunks: &[PatchHunk]) -> String {
    let mut text = String::new();
    for line in hunks.iter().flat_map(|hunk| &hunk.lines) {
        if let PatchLine::Added(line) = line {
            text.extend([line, "\n"]);
        }
    }
    if hunks.last().is_some_and(|hunk| hunk.final_newline == Some(false)) {
        text.pop();
    }
    text
}

fn hunk(header: &str, number: usize, lines: &mut Lines) -> Result<PatchHunk, PatchError> {
    let mut fields = header.split(' ').skip(1);
    let mut range = |sign: char| {
        let field = fields.next()?.strip_prefix(sign)?;
        let (start, len) = field.split_once(',').unwrap_or((field, "1"));
        start.parse::<usize>().ok().zip(len.parse::<usize>().ok())
    };
    let ((start, mut old), (_, mut new)) = range('-')
        .zip(range('+'))
        .ok_or(PatchError::Malformed { line: number, expected: "a header like `@@ -1,2 +1,3 @@`" })?;
    // An empty range names the line before it, which is already the zero-based place.
    let mut hunk =
        PatchHunk { start: Some(start.saturating_sub(usize::from(old > 0))), ..PatchHunk::default() };
    while old > 0 || new > 0 {
        let (line, number) = lines.next().ok_or(PatchError::Truncated)?;
        let malformed =
            || PatchError::Malformed { line: number, expected: "a line that the hunk's header counts" };
        let line = PatchLine::parse(line).ok_or_else(malformed)?;
        let removed = matches!(line, PatchLine::Removed(_));
        old = old.checked_sub(usize::from(line.old().is_some())).ok_or_else(malformed)?;
        new = new.checked_sub(usize::from(!removed)).ok_or_else(malformed)?;
        hunk.lines.push(line);
        if lines.next_if(|(next, _)| next.starts_with('\\')).is_some() {
            hunk.at_end = true;
            hunk.final_newline = Some(removed && hunk.final_newline != Some(false));
        }
    }
    Ok(hunk)
}

/// The two names of a `diff --git` line. They differ in length only where other headers repeat them.
fn git_names(names: &str) -> Option<(String, String)> {
    let (old, new) = names.split_at_checked(names.len() / 2)?;
    Some((name(old), name(new.strip_prefix(' ')?)))
}

/// A path without its timestamp or git's C-style quoting.
fn name(field: &str) -> String {
    let Some(quoted) = field.strip_prefix('"') else {
        return field.split('\t').next().unwrap_or_default().trim_end().to_owned();
    };
    let mut bytes = quoted.bytes();
    let mut out = Vec::new();
    while let Some(byte) = bytes.next().filter(|&byte| byte != b'"') {
        out.push(match if byte == b'\\' { bytes.next() } else { None } {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first & 7, |sum, digit| sum << 3 | digit & 7)
            }
            Some(letter) => {
                b"abtnvfr".iter().zip(7..).find(|(known, _)| **known == letter).map_or(letter, |e| e.1)
            }
        });
    }
    String::from_utf8_lossy(&out).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(diff: &str, path: &str, change: Change) {
        assert_eq!(parse_unified(diff), Ok(vec![FileChange::new(path, change)]));
    }

    #[test]
    fn headers_name_the_file_and_its_fate() {
        check("--- /dev/null\n+++ b/n\n@@ -0,0 +1 @@\n+a\n\\ No newline\n", "n", Change::Write("a".into()));
        check("--- a/x y\t2020\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", "x y", Change::Delete);
        check("diff --git a/x y b/x y\nnew file mode 100644\n", "x y", Change::Write(String::new()));
        check("diff --git \"a/\\303\\251\\t\" \"b/\\303\\251\\t\"\nold mode 100644\n", "é\t", Change::Keep);
        check("diff --git a/p b/p\nGIT binary patch\nliteral 1\n", "p", Change::Opaque(Reach::InPlace));
        check("diff --git a/p b/p\nrename to \ncopy to \"\"\n", "p", Change::Keep);
        check("diff --git a/p b/qq\ncopy from p\ncopy to qq\n", "qq", Change::Opaque(Reach::Whole));
    }

    #[test]
    fn renames_and_lines_that_look_like_headers() {
        let diff = "diff --git a/a b/long\nrename from a\nrename to long\n\
                    diff --git f f\n--- f\n+++ f\n@@ -3 +3 @@ fn\n--- x\n+++ y\n";
        let lines = vec![PatchLine::Removed("-- x".into()), PatchLine::Added("++ y".into())];
        let files = vec![
            FileChange { move_to: Some("long".into()), ..FileChange::new("a", Change::Keep) },
            FileChange::new(
                "f",
                Change::Patch(vec![PatchHunk { start: Some(2), lines, ..PatchHunk::default() }]),
            ),
        ];
        assert_eq!(parse_unified(diff), Ok(files));
    }

    #[test]
    fn broken_diffs_say_why() {
        assert_eq!(parse_unified("hello"), Err(PatchError::NotAPatch));
        assert_eq!(parse_unified("--- f\n+++ f\n@@ -1,2 +1,2 @@\n a\n"), Err(PatchError::Truncated));
        assert!(matches!(parse_unified("--- f\n+++ f\n@@ x\n"), Err(PatchError::Malformed { line: 3, .. })));
    }
}
