//! Nearby places for lines that an edit adds. Whether they merge there is for the caller to check.

use crate::content::Content;
use crate::diff::{self, Lines};

/// New lines are carried past at most this many others, which is a short declaration or two.
const MAX_DISTANCE: usize = 40;
/// How many places are offered in each direction.
const MAX_STEPS: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Placement {
    pub is_higher: bool,
    /// How many lines the new ones are carried past.
    pub distance: usize,
    /// The farthest of those that is not blank, which the new lines then adjoin.
    pub beside: Option<String>,
}

/// The places nearest to where the edit from `now` to `next` adds lines at a conflict, each with the file that results.
///
/// The lines only change places with their peers, so an import stays among imports, and a function never lands in the
/// middle of another. Nothing is offered unless adding them is all that the edit writes at the `conflicts`.
pub fn nearby(now: &Content, next: &Content, conflicts: &[Lines]) -> Vec<(Placement, Content)> {
    let mut hunks = diff::diff(now.version().lines(), next.version().lines());
    hunks.retain(|hunk| !hunk.after.is_empty() && conflicts.iter().any(|at| diff::touches(at, &hunk.before)));
    let [hunk] = &hunks[..] else { return Vec::new() };
    let lines: Vec<&[u8]> = next.lines().collect();
    let (mut start, mut end) = (hunk.after.start as usize, hunk.after.end as usize);
    // Where lines repeat, a diff may cut the new ones off in the middle of a declaration.
    while level(&lines[start..end]).is_none() && start > 0 && lines[start - 1] == lines[end - 1] {
        (start, end) = (start - 1, end - 1);
    }
    let Some(depth) = level(&lines[start..end]).filter(|_| hunk.before.is_empty()) else { return Vec::new() };

    // A deeper line belongs to the one before it, and so does a line that closes or continues something.
    let is_boundary = |at: usize| {
        let following = lines[at..].iter().find(|line| !is_blank(line));
        let preceding = lines[..at].last().map(|line| line.trim_ascii());
        following.is_none_or(|line| indent(line) < depth || (indent(line) == depth && !continues(line)))
            && preceding.is_none_or(|line| !introduces(line))
    };
    let are_peers = |passed: &[&[u8]]| level(passed) == Some(depth);
    // A paragraph that begins with its blank line has to go before another blank one, and the others after it.
    let keeps_spacing = |at: usize| match (is_blank(lines[start]), is_blank(lines[end - 1])) {
        (true, false) => {
            at > 0 && !is_blank(lines[at - 1]) && lines.get(at).is_none_or(|line| is_blank(line))
        }
        (false, true) => lines.get(at).is_some_and(|line| !is_blank(line)),
        _ => true,
    };
    let fits = |at: usize, passed: &[&[u8]]| are_peers(passed) && is_boundary(at) && keeps_spacing(at);
    let higher = (start.saturating_sub(MAX_DISTANCE)..start).rev().filter(|at| fits(*at, &lines[*at..start]));
    let lower = (end + 1..=lines.len().min(end + MAX_DISTANCE)).filter(|at| fits(*at, &lines[end..*at]));

    let moved = |at: usize| {
        let (mut moved, is_higher) = (lines.clone(), at < start);
        let passed = if is_higher { &lines[at..start] } else { &lines[end..at] };
        match is_higher {
            true => moved[at..end].rotate_left(passed.len()),
            false => moved[start..at].rotate_right(passed.len()),
        }
        let mut written = passed.iter().filter(|line| !is_blank(line));
        let beside = if is_higher { written.next() } else { written.next_back() };
        let beside = beside.map(|line| String::from_utf8_lossy(line.trim_ascii()).into_owned());
        let placement = Placement { is_higher, distance: passed.len(), beside };
        // The file's last line may have no line end, and then has to stay the last.
        let is_whole = moved[..moved.len() - 1].iter().all(|line| line.ends_with(b"\n"));
        is_whole.then(|| (placement, Content::text(moved.concat())))
    };
    let mut found: Vec<_> = higher.take(MAX_STEPS).chain(lower.take(MAX_STEPS)).filter_map(moved).collect();
    found.sort_by_key(|(placement, _)| placement.distance);
    found
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// Whether a line cannot begin anything, since it goes on with what came before it.
fn continues(line: &[u8]) -> bool {
    let word = line.trim_ascii().split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default();
    line.trim_ascii().first().is_some_and(|first| b".{?:|&".contains(first))
        || [&b"else"[..], b"elif", b"except", b"finally", b"catch", b"where"].contains(&word)
}

/// Whether a trimmed line is about the one after it, as a comment, a decorator or an attribute is.
fn introduces(line: &[u8]) -> bool {
    [&b"//"[..], b"#", b"@", b"/*"].iter().any(|start| line.starts_with(start)) || line.ends_with(b"*/")
}

/// The indentation of these lines, if they are whole: none is further out than the first, and their brackets close.
fn level(lines: &[&[u8]]) -> Option<usize> {
    let mut written = lines.iter().filter(|line| !is_blank(line));
    let depth = indent(written.next()?);
    let open = lines.iter().copied().flatten().try_fold(0_u32, |open, byte| match byte {
        b'(' | b'[' | b'{' => Some(open + 1),
        b')' | b']' | b'}' => open.checked_sub(1),
        _ => Some(open),
    });
    (open == Some(0) && written.all(|line| indent(line) >= depth)).then_some(depth)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The files on offer, where `+` begins each line that the edit adds.
    fn offers(marked: &str) -> Vec<String> {
        let lines = || marked.split_inclusive('\n');
        let now = Content::text(lines().filter(|line| !line.starts_with('+')).collect::<String>());
        let next = Content::text(lines().map(|line| line.trim_start_matches('+')).collect::<String>());
        let everywhere = 0..99;
        let found = nearby(&now, &next, &[everywhere]).into_iter();
        found.map(|(_, moved)| String::from_utf8_lossy(moved.bytes().unwrap()).into_owned()).collect()
    }

    #[test]
    fn an_entry_changes_places_with_its_neighbours_and_stays_in_its_list() {
        assert_eq!(
            offers("x = [\n  a,\n+  N,\n  b,\n]\ny\n"),
            ["x = [\n  N,\n  a,\n  b,\n]\ny\n", "x = [\n  a,\n  b,\n  N,\n]\ny\n"]
        );
    }

    #[test]
    fn a_function_goes_past_a_whole_function_and_its_comment() {
        assert_eq!(
            offers("use x;\n\n/// A.\nfn a() {\n    1\n}\n+\n+fn new() {\n+    2\n+}\n"),
            ["use x;\n\nfn new() {\n    2\n}\n\n/// A.\nfn a() {\n    1\n}\n"]
        );
        assert_eq!(
            offers("+def new():\n+    pass\n+\n@cached\ndef a():\n    one\n    two\n\ndef b():\n    pass\n"),
            ["@cached\ndef a():\n    one\n    two\n\ndef new():\n    pass\n\ndef b():\n    pass\n"]
        );
    }

    #[test]
    fn a_statement_does_not_part_the_branches_of_an_if() {
        assert_eq!(offers("if a:\n  b\nelse:\n  c\n+new\n"), ["new\nif a:\n  b\nelse:\n  c\n"]);
    }

    #[test]
    fn nothing_is_offered_for_a_rewrite_or_past_a_last_line_with_no_end() {
        let everywhere = 0..3;
        assert_eq!(nearby(&Content::text("a\nb\nc\n"), &Content::text("a\nN\nc\n"), &[everywhere]), []);
        assert_eq!(offers("+N\na"), [""; 0]);
    }
}
