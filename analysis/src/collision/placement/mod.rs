//! Nearby places for lines that an edit adds. Whether they merge there is for the caller to check.

mod peers;
#[cfg(test)]
mod tests;

use peers::{Format, indent};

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
    /// The farthest of those that is not blank, which the new lines then adjoin, unless it only closes something.
    pub beside: Option<String>,
}

/// The places nearest to where the edit from `now` to `next` adds lines at a conflict, each with the file that results.
///
/// The lines only change places with their peers, so an import stays among imports, and a function never lands in the
/// middle of another. Nothing is offered unless adding them is all that the edit writes at the `conflicts`.
pub fn nearby(path: &str, now: &Content, next: &Content, conflicts: &[Lines]) -> Vec<(Placement, Content)> {
    let mut hunks = diff::diff(now.version().lines(), next.version().lines());
    hunks.retain(|hunk| !hunk.after.is_empty() && conflicts.iter().any(|at| diff::touches(at, &hunk.before)));
    let ([hunk], Some(Ok(text))) = (&hunks[..], next.bytes().map(str::from_utf8)) else { return Vec::new() };
    let (format, lines) = (Format::of(path), Vec::from_iter(text.split_inclusive('\n')));
    let (mut start, mut end) = (hunk.after.start as usize, hunk.after.end as usize);
    // Where lines repeat, a diff may cut the new ones off in the middle of a declaration.
    let is_cut = |start: usize, end: usize| {
        level(&lines[start..end]).is_none() || format.introduces(lines[end - 1].trim())
    };
    while is_cut(start, end) && start > 0 && lines[start - 1] == lines[end - 1] {
        (start, end) = (start - 1, end - 1);
    }
    let Some(depth) = level(&lines[start..end]).filter(|_| hunk.before.is_empty()) else { return Vec::new() };

    // A deeper line belongs to the one before it, and a comment to the one after it, unless it heads the file.
    let is_boundary = |at: usize| {
        let following = lines[at..].iter().find(|line| !is_blank(line));
        following.is_none_or(|line| indent(line) < depth || (indent(line) == depth && !continues(line)))
            && !format.introduces(lines[at.saturating_sub(1)].trim())
    };
    // A paragraph that begins with its blank line has to go before another blank one, and the others after it.
    let keeps_spacing = |at: usize, passed: &[&str]| match (is_blank(lines[start]), is_blank(lines[end - 1]))
    {
        (true, false) => {
            at > 0 && !is_blank(lines[at - 1]) && lines.get(at).is_none_or(|line| is_blank(line))
        }
        (false, true) => lines.get(at).is_some_and(|line| !is_blank(line)),
        _ => !is_blank(passed[0]) && !is_blank(passed[passed.len() - 1]),
    };
    let passed_to = |at: usize| if at < start { &lines[at..start] } else { &lines[end..at] };
    let fits = |&at: &usize| {
        let passed = passed_to(at);
        level(passed) == Some(depth)
            && is_boundary(at)
            && keeps_spacing(at, passed)
            && format.are_peers(&lines[..at.min(start)], &lines[start..end], passed, at < start)
    };
    let higher = (start.saturating_sub(MAX_DISTANCE)..start).rev().filter(fits);
    let lower = (end + 1..=lines.len().min(end + MAX_DISTANCE)).filter(fits);

    let moved = |at: usize| {
        let (mut moved, is_higher, passed) = (lines.clone(), at < start, passed_to(at));
        match is_higher {
            true => moved[at..end].rotate_left(passed.len()),
            false => moved[start..at].rotate_right(passed.len()),
        }
        let mut written = passed.iter().filter(|line| !is_blank(line));
        let beside = if is_higher { written.next() } else { written.next_back() };
        let beside =
            beside.filter(|line| line.contains(char::is_alphanumeric)).map(|line| line.trim().to_owned());
        let placement = Placement { is_higher, distance: passed.len(), beside };
        // The file's last line may have no line end, and then has to stay the last.
        let is_whole = moved[..moved.len() - 1].iter().all(|line| line.ends_with('\n'));
        is_whole.then(|| (placement, Content::text(moved.concat())))
    };
    let mut found: Vec<_> = higher.take(MAX_STEPS).chain(lower.take(MAX_STEPS)).filter_map(moved).collect();
    found.sort_by_key(|(placement, _)| placement.distance);
    found
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Whether a line cannot begin anything, since it goes on with what came before it.
fn continues(line: &str) -> bool {
    let word = line.trim().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    line.trim().starts_with(['{', '?', ':', '|', '&'])
        || ["else", "elif", "except", "finally", "catch", "where"].contains(&word)
}

/// The indentation of these lines, if they are whole: none is further out than the first, and their brackets close.
fn level(lines: &[&str]) -> Option<usize> {
    let mut written = lines.iter().filter(|line| !is_blank(line));
    let depth = indent(written.next()?);
    let open = lines.iter().flat_map(|line| line.bytes()).try_fold(0_u32, |open, byte| match byte {
        b'(' | b'[' | b'{' => Some(open + 1),
        b')' | b']' | b'}' => open.checked_sub(1),
        _ => Some(open),
    });
    (open == Some(0) && written.all(|line| indent(line) >= depth)).then_some(depth)
}
