//! What is left of one session's work in a file.

use crate::blame::{Marks, Piece, blame};
use crate::content::Content;
use crate::diff::{overlaps, touches};
use crate::edit::summary::{Counts, changed_lines};
use crate::fingerprint::Fingerprint;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Share {
    /// It was undone or written over, or trunk has it.
    None,
    /// With its size, where its lines can be told from everybody else's.
    Some(Option<String>),
}

/// The file was `start` when the checkout left trunk. `edits` come newest first, each with whether it is the
/// session's. A change that nobody accounts for may be the session's too, unless it has been committed.
pub fn share(start: &Content, committed: &Content, now: &Content, edits: &[(&Marks, bool)]) -> Share {
    if now == start || !edits.iter().any(|(_, is_own)| *is_own) {
        return Share::None;
    }
    let (before, after) = (Fingerprint::of(start), Fingerprint::of(now));
    let pieces = blame(&before, &after, &edits.iter().map(|(marks, _)| *marks).collect::<Vec<_>>());
    let is_own = |piece: &Piece| piece.author.is_some_and(|at| edits[at].1);
    let could_be_own = |piece: &Piece| {
        // A file that was moved has lines of nobody's, and the move is work all the same.
        is_own(piece) || (piece.author.is_none() && (now != committed || *start == Content::Absent))
    };
    if !pieces.is_empty() && !pieces.iter().any(could_be_own) {
        return Share::None;
    }
    if *now == Content::Absent {
        return Share::Some(Some("deleted".to_owned()));
    }
    let is_alone = start == committed && edits.iter().all(|(_, is_own)| *is_own);
    let mut own = Vec::new();
    for hunk in changed_lines(start, now).into_iter().flatten() {
        let is_in = |piece: &&Piece| match piece.lines.is_empty() || hunk.after.is_empty() {
            true => touches(&piece.lines, &hunk.after),
            false => overlaps(&piece.lines, &hunk.after),
        };
        let owners: Vec<bool> = pieces.iter().filter(is_in).map(is_own).collect();
        match (owners.contains(&true), owners.contains(&false)) {
            (true, false) => own.push(hunk),
            (false, true) => (),
            (false, false) if is_alone => own.push(hunk),
            _ => return Share::Some(None),
        }
    }
    Share::Some((!own.is_empty()).then(|| Counts::of(&own).to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is whether the session made it, and the file after it, with a word for each line.
    fn after(start: &str, steps: &[(bool, &str)]) -> Share {
        let content = |words: &str| Content::text(words.replace(' ', "\n") + "\n");
        let states: Vec<Content> =
            [start].into_iter().chain(steps.iter().map(|it| it.1)).map(content).collect();
        let marks = |pair: &[Content]| Marks::of(&Fingerprint::of(&pair[0]), &Fingerprint::of(&pair[1]));
        let marks: Vec<Marks> = states.windows(2).map(marks).collect();
        let edits: Vec<_> = marks.iter().zip(steps).map(|(marks, step)| (marks, step.0)).rev().collect();
        share(&states[0], &states[0], &states[steps.len()], &edits)
    }

    #[test]
    fn only_the_sessions_lines_that_are_left_count() {
        let sized = |size: &str| Share::Some(Some(size.to_owned()));
        assert_eq!(after("a b c d", &[(true, "X b c d"), (true, "Y b c d Z")]), sized("+2/-1 lines"));
        assert_eq!(after("a b c d", &[(true, "X b c d"), (false, "X b c Z")]), sized("+1/-1 lines"));
        assert_eq!(after("a b c d", &[(true, "X b c d"), (false, "X Z c d")]), Share::Some(None));
    }

    #[test]
    fn undone_work_is_no_share() {
        assert_eq!(after("a b c d", &[(true, "X b c d"), (true, "a b c d")]), Share::None);
        assert_eq!(
            after("a b c d", &[(true, "X b c d"), (false, "X b c Z"), (true, "a b c Z")]),
            Share::None
        );
    }
}
