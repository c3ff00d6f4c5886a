//! Finds where a patch's hunks go, and applies them.

use super::apply::{ApplyError, Edited, is_crlf};
use super::{PatchHunk, PatchLine};

/// Repetitive files make the search quadratic, so it gives up after this many line comparisons.
const MAX_COMPARISONS: usize = 4_000_000;

type Likeness = fn(&[u8], &[u8]) -> bool;

/// The ways in which `apply_patch` accepts a line, strictest first.
const LIKENESSES: [Likeness; 4] = [
    |a, b| a == b,
    |a, b| a.trim_ascii_end() == b.trim_ascii_end(),
    |a, b| a.trim_ascii() == b.trim_ascii(),
    |a, b| match (str::from_utf8(a), str::from_utf8(b)) {
        (Ok(a), Ok(b)) => a.trim().chars().map(plain).eq(b.trim().chars().map(plain)),
        _ => false,
    },
];

fn plain(c: char) -> char {
    match c {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{2018}'..='\u{201B}' => '\'',
        '\u{201C}'..='\u{201F}' => '"',
        '\u{A0}' | '\u{2002}'..='\u{200A}' | '\u{202F}' | '\u{205F}' | '\u{3000}' => ' ',
        _ => c,
    }
}

pub(super) fn apply(hunks: &[PatchHunk], before: &[u8]) -> Result<Edited, ApplyError> {
    let lines: Vec<&[u8]> = before.split_inclusive(|&byte| byte == b'\n').collect();
    let mut search = Search { lines: &lines, from: 0, drift: 0, budget: MAX_COMPARISONS };
    let mut quoted = Vec::new();
    let mut placed = Vec::new();
    for hunk in hunks {
        for anchor in &hunk.anchors {
            let at = search.forward(&[anchor], false)?;
            quoted.push(at..at + 1);
            search.from = at + 1;
        }
        placed.push(search.place(hunk)?);
    }
    placed.sort_by_key(|&(at, _)| at);

    let line_end: &[u8] = if is_crlf(before) { b"\r\n" } else { b"\n" };
    let mut text = Vec::with_capacity(before.len());
    let mut push = |line: &[u8]| {
        text.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            text.extend_from_slice(line_end);
        }
    };
    let mut next = 0;
    for (at, body) in placed {
        let at = at.max(next);
        lines[next..at].iter().for_each(|line| push(line));
        next = at;
        for line in body {
            match line {
                PatchLine::Added(added) => push(added.as_bytes()),
                PatchLine::Context(_) => push(lines.get(next).ok_or(ApplyError::NotFound)?),
                PatchLine::Removed(_) => {}
            }
            next = lines.len().min(next + usize::from(line.old().is_some()));
        }
        quoted.push(at..next);
    }
    lines[next..].iter().for_each(|line| push(line));

    // An envelope always ends the file with a newline, while a unified diff keeps what was there.
    let terminated = hunks.iter().rev().find_map(|hunk| hunk.final_newline).unwrap_or_else(|| {
        before.is_empty() || before.ends_with(b"\n") || hunks.iter().any(|hunk| hunk.start.is_none())
    });
    if !terminated {
        text.truncate(content(&text).len());
    }
    Ok((text, quoted))
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line)
}

struct Search<'a> {
    lines: &'a [&'a [u8]],
    /// The first line that no earlier hunk has used.
    from: usize,
    /// How far the previous hunk was from where its header put it.
    drift: isize,
    budget: usize,
}

impl Search<'_> {
    /// The line where the hunk starts, and the part of the hunk that applies there.
    fn place<'h>(&mut self, hunk: &'h PatchHunk) -> Result<(usize, &'h [PatchLine]), ApplyError> {
        let mut body = hunk.lines.as_slice();
        let mut old: Vec<&str> = body.iter().filter_map(PatchLine::old).collect();
        let at = match hunk.start {
            Some(start) => self.nearest(&old, start, hunk.at_end)?,
            None if old.is_empty() => {
                // `apply_patch` puts a bare addition at the end, above a last line that is blank.
                let blank = self.lines.last().is_some_and(|line| content(line).is_empty());
                return Ok((self.lines.len() - usize::from(blank), body));
            }
            None => match (self.forward(&old, hunk.at_end), body) {
                // A last blank line may stand for the file's final newline.
                (Err(ApplyError::NotFound), [rest @ .., last]) if last.old() == Some("") => {
                    body = rest;
                    old.pop();
                    self.forward(&old, hunk.at_end)?
                }
                (found, _) => found?,
            },
        };
        self.from = at + old.len();
        Ok((at, body))
    }

    /// The first and last line at which `old` could start.
    fn room(&self, old: &[&str], at_end: bool) -> Result<(usize, usize), ApplyError> {
        let last = self.lines.len().checked_sub(old.len()).filter(|&last| last >= self.from);
        last.map(|last| (if at_end { last } else { self.from }, last)).ok_or(ApplyError::NotFound)
    }

    fn forward(&mut self, old: &[&str], at_end: bool) -> Result<usize, ApplyError> {
        let (first, last) = self.room(old, at_end)?;
        for alike in LIKENESSES {
            for at in first..=last {
                if self.matches(old, at, alike)? {
                    return Ok(at);
                }
            }
        }
        Err(ApplyError::NotFound)
    }

    fn nearest(&mut self, old: &[&str], start: usize, at_end: bool) -> Result<usize, ApplyError> {
        let (first, last) = self.room(old, at_end)?;
        let expected = start.saturating_add_signed(self.drift).clamp(first, last);
        for distance in 0..=last - first {
            let candidates = [Some(expected + distance), expected.checked_sub(distance)];
            for at in candidates.into_iter().flatten().filter(|at| (first..=last).contains(at)) {
                if self.matches(old, at, LIKENESSES[0])? {
                    self.drift = at.wrapping_sub(start).cast_signed();
                    return Ok(at);
                }
            }
        }
        Err(ApplyError::NotFound)
    }

    fn matches(&mut self, old: &[&str], at: usize, alike: Likeness) -> Result<bool, ApplyError> {
        for (wanted, line) in old.iter().zip(&self.lines[at..]) {
            self.budget = self.budget.checked_sub(1).ok_or(ApplyError::TooLarge)?;
            let wanted = if at == 0 { wanted.trim_start_matches('\u{FEFF}') } else { wanted };
            if !alike(content(line), wanted.as_bytes()) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use crate::edit::{Applied, ApplyError, parse_envelope, parse_unified};

    fn patched(before: &str, hunks: &str) -> Result<Applied, ApplyError> {
        let files = if hunks.starts_with("@@ -") {
            parse_unified(&format!("--- a/f\n+++ b/f\n{hunks}\n"))
        } else {
            parse_envelope(&format!("*** Begin Patch\n*** Update File: f\n{hunks}\n*** End Patch"))
        };
        files.unwrap()[0].change.apply(Some(before.as_bytes()))
    }

    #[track_caller]
    fn check(before: &str, hunks: &str, after: &str, quoted: &str) {
        let applied = patched(before, hunks).unwrap();
        assert_eq!(String::from_utf8(applied.text.unwrap()).unwrap(), after);
        assert_eq!(format!("{:?}", applied.quoted), quoted);
    }

    #[test]
    fn envelopes_match_ever_more_loosely() {
        check("a \na\n", "-a\n+b", "a \nb\n", "[1..2]");
        check(" a\na \n", "-a\n+b", " a\nb\n", "[1..2]");
        check("  a\n", "-a\n+b", "b\n", "[0..1]");
        check("“a” – b\n", "-\"a\" - b\n+c", "c\n", "[0..1]");
        check("\u{FEFF}a\r\nb\r\n", " a\n-b\n+c", "\u{FEFF}a\r\nc\r\n", "[0..2]");
        assert_eq!(patched("a\n", "-b"), Err(ApplyError::NotFound));
    }

    #[test]
    fn envelopes_follow_anchors_and_the_end_of_the_file() {
        check("x\nf\ng\ny\nx\n", "@@ f\n@@ g\n-x\n+z", "x\nf\ng\ny\nz\n", "[1..3, 4..5]");
        check("x\nx", "-x\n+y\n*** End of File", "x\ny\n", "[1..2]");
        check("a\nb\n", "@@\n+c\n@@\n-a", "b\nc\n", "[0..1]");
        check("a\n", "-a\n+b\n", "b\n", "[0..1]");
    }

    #[test]
    fn unified_hunks_take_the_nearest_place() {
        check("x\na\nb\nc\nx\n", "@@ -4 +4 @@\n-x\n+y", "x\na\nb\nc\ny\n", "[4..5]");
        check("a\nb", "@@ -1,0 +2 @@\n+x", "a\nx\nb", "[]");
        check("a", "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a", "a\n", "[0..1]");
        check("a\n", "@@ -1 +1 @@\n-a\n+b\n\\ No newline at end of file", "b", "[0..1]");
    }

    #[test]
    fn a_quadratic_search_is_abandoned() {
        assert_eq!(patched(&"a\n".repeat(9000), &(" a\n".repeat(3000) + "-b")), Err(ApplyError::TooLarge));
    }
}
