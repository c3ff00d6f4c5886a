//! Uncommitted work that has vanished: telling it from an ordinary edit, putting it back, and saying so.

pub mod layout;
mod merge;
#[cfg(test)]
mod tests;
mod wording;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::blame::Piece;
use crate::diff::{self, Hunk, Lines};
use crate::fingerprint::Fingerprint;

pub use merge::put_back;
pub use wording::{Notice, by_whom, notice};

/// How the work went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum How {
    Discarded,
    Deleted,
    Overwritten,
    Stashed,
    CheckoutRemoved,
}

/// A file's move from one state with uncommitted work to the next.
#[derive(Debug, Clone, Copy)]
pub struct Transition<'a> {
    /// What the work was done on.
    pub base: &'a Fingerprint,
    pub was: &'a Fingerprint,
    pub now: &'a Fingerprint,
}

/// What is known of whoever changed the file, as it bears on one author's lines.
#[derive(Debug, Clone, Copy)]
pub enum Hand<'a> {
    /// An edit. `knew` is the file as its session had read it, and `quoted` are the lines that it replaced by name.
    Edit { own: bool, knew: Option<&'a Fingerprint>, quoted: &'a [Lines] },
    /// A session's command. It `discards` if it is one such as `git restore`.
    Command { own: bool, discards: bool },
    /// A person, or a tool that does not report.
    Unknown,
}

/// What has become of one piece of uncommitted work.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Kept,
    /// Some of it is gone, and something is written in its place or the rest is still there.
    Changed,
    /// All of it is gone, and the place is as it was before.
    Undone,
}

/// A file of fewer lines than this is wholly replaced by almost any edit.
const MIN_LINES_TO_REPLACE: u32 = 4;

impl Transition<'_> {
    /// The indexes of the `pieces` of `was` that are lost and not merely edited. Each comes with the changer as
    /// its author would see it. `wiped` says that the file is gone, empty, or back at what git has.
    pub fn lost(&self, pieces: &[(&Piece, Hand<'_>)], wiped: bool) -> Vec<usize> {
        let (step, work) = (self.was.changes(self.now), self.base.changes(self.now));
        let outcomes: Vec<Outcome> =
            pieces.iter().map(|(piece, _)| self.outcome(&piece.lines, &step, &work)).collect();
        // People trim what an agent wrote all the time. An edit of which nothing is left is another matter.
        let is_edit_undone = |piece: &Piece| {
            let mut all = pieces.iter().zip(&outcomes);
            all.all(|((other, _), outcome)| other.author != piece.author || *outcome == Outcome::Undone)
        };
        let replaced = self.was.line_count() >= MIN_LINES_TO_REPLACE
            && self.was.closest([((), self.now.clone())]).is_none();
        let written = self.base.changes(self.was);
        let is_layout = |piece: &Piece| {
            written.is_empty()
                || !piece.lines.is_empty()
                    && !written.iter().any(|it| diff::overlaps(&it.after, &piece.lines))
        };
        let undone = std::cell::LazyCell::new(|| layout::undone(self));
        let is_lost = |&at: &usize| match (pieces[at], outcomes[at]) {
            ((_, Hand::Edit { own: true, .. }), _) => false,
            ((piece, hand), outcome) if is_layout(piece) => {
                // Any other change may be a formatter's.
                let is_no_formatter =
                    matches!(hand, Hand::Edit { .. } | Hand::Command { discards: true, .. });
                wiped
                    || is_no_formatter
                        && outcome == Outcome::Kept
                        && piece.lines.clone().any(|line| undone.contains(&line))
            }
            (_, Outcome::Kept) => false,
            _ if wiped => true,
            ((_, Hand::Command { discards: true, .. }), _) => true,
            ((_, Hand::Command { own: true, .. }), _) => false,
            ((_, Hand::Command { .. }), outcome) => outcome == Outcome::Undone || replaced,
            ((piece, Hand::Edit { knew, quoted, .. }), _) => {
                is_edit_undone(piece) || !self.was_read(piece, &step, knew, quoted)
            }
            ((piece, Hand::Unknown), _) => is_edit_undone(piece) || replaced,
        };
        (0..pieces.len()).filter(is_lost).collect()
    }

    /// Whether `now` has all of these `lines` of `was`. An empty range is a deletion, which it has if the lines
    /// are not back.
    pub fn has(&self, lines: &[Lines]) -> bool {
        let (step, work) = (self.was.changes(self.now), self.base.changes(self.now));
        lines.iter().all(|lines| self.outcome(lines, &step, &work) == Outcome::Kept)
    }

    /// Whether this move took anything away that may have been work. It is cheap, and usually no.
    pub fn may_lose(&self) -> bool {
        let work: Vec<Lines> = self.base.changes(self.was).into_iter().map(|hunk| hunk.after).collect();
        !self.has(&work)
    }

    fn outcome(&self, lines: &Lines, step: &[Hunk], work: &[Hunk]) -> Outcome {
        let is_work = |lines: &Lines| work.iter().any(|hunk| diff::overlaps(&hunk.after, lines));
        let is_new = |hunk: &Hunk| !hunk.after.is_empty() && is_work(&hunk.after);
        if lines.is_empty() {
            let came_back =
                |hunk: &Hunk| diff::touches(&hunk.before, lines) && !hunk.after.is_empty() && !is_new(hunk);
            return if step.iter().any(came_back) { Outcome::Undone } else { Outcome::Kept };
        }
        let hunks: Vec<&Hunk> = step.iter().filter(|hunk| diff::overlaps(&hunk.before, lines)).collect();
        if hunks.is_empty() {
            return Outcome::Kept;
        }
        let moved: HashSet<_> = step.iter().flat_map(|it| diff::slice(&self.now.lines, &it.after)).collect();
        let visible = lines.clone().filter_map(|line| Some((line, self.was.lines.get(line as usize)?)));
        let (gone, kept): (Vec<_>, Vec<_>) =
            visible.filter(|(_, ink)| !ink.is_blank()).partition(|(line, ink)| {
                hunks.iter().any(|hunk| hunk.before.contains(line)) && !moved.contains(ink)
            });
        if gone.is_empty() {
            return Outcome::Kept;
        }
        // A brace or the like may have been matched with one that was there before.
        let is_left = kept.iter().any(|(line, _)| is_work(&diff::forward(step, &(*line..line + 1))));
        if is_left || hunks.into_iter().any(is_new) { Outcome::Changed } else { Outcome::Undone }
    }

    fn was_read(&self, piece: &Piece, step: &[Hunk], knew: Option<&Fingerprint>, quoted: &[Lines]) -> bool {
        let unread: Vec<Lines> =
            knew.unwrap_or(self.base).changes(self.was).into_iter().map(|it| it.after).collect();
        let is_blind = |line: u32| {
            step.iter().any(|hunk| hunk.before.contains(&line))
                && unread.iter().any(|lines| lines.contains(&line))
                && !quoted.iter().any(|lines| lines.contains(&line))
        };
        !piece.lines.clone().any(is_blind)
    }
}
