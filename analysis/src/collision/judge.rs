//! The one place that decides whether two trees' changes to a file will merge.

use super::clash::Clash;
use super::forecast::{Forecast, Ours, Theirs, Verdict, forecast};
use crate::content::Version;
use crate::merge::{Entry, Mode, Rules, modes_conflict};

/// All that git would look at to merge one file.
#[derive(Debug, Clone, Copy)]
pub struct Merge<'a> {
    pub rules: Rules,
    pub base: &'a Version,
    pub ours: Ours<'a>,
    pub theirs: Theirs<'a>,
    pub modes: Modes,
    pub moves: Moves,
}

/// The file's mode in the base, and on each side where its own work starts and now.
#[derive(Debug, Clone, Copy, Default)]
pub struct Modes {
    pub base: Mode,
    pub ours: [Mode; 2],
    pub theirs: [Mode; 2],
}

/// What became of the file's path.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moves {
    pub we_moved: bool,
    /// We moved it, and they still have it under its old name.
    pub we_alone_moved: bool,
    /// They moved it, and not to where we have it.
    pub they_moved: bool,
    /// Git is set to merge without looking for moves.
    pub are_ignored: bool,
    /// They added it to a folder that we moved.
    pub is_stranded: bool,
    /// Which file git pairs with which decides the verdict, as when one was copied to two places.
    pub decided: Option<Verdict>,
}

impl Merge<'_> {
    pub fn judge(&self) -> Forecast {
        let lines = forecast(self.rules, self.base, self.ours, self.theirs);
        let in_the_tree = |lines: Forecast| {
            let clash = Clash { we_delete: lines.clash.we_delete, ..Clash::default() };
            Forecast { verdict: Verdict::Conflict, clash, ..lines }
        };
        match self.moves.decided {
            Some(Verdict::Conflict) => in_the_tree(lines),
            Some(verdict) => lines.overruled(verdict),
            None if self.conflicts_in_the_tree() => in_the_tree(lines),
            None => lines,
        }
    }

    /// Whether git stops at the file's path or its mode, before it looks at any line.
    fn conflicts_in_the_tree(&self) -> bool {
        let Self { modes, moves, .. } = self;
        let entry = |mode, version| Entry { mode, version };
        let (ours, theirs) = (entry(modes.ours[1], self.ours.next), entry(modes.theirs[1], self.theirs.now));
        let we_changed =
            !ours.is_same(&entry(modes.ours[0], self.ours.start)) || self.ours.next != self.ours.now;
        let they_changed = !theirs.is_same(&entry(modes.theirs[0], self.theirs.start));
        let [we_keep, they_keep] = [ours, theirs].map(|side| *side.version != Version::Absent);
        let move_meets_change =
            (moves.we_alone_moved && they_changed) || (moves.they_moved && we_changed && we_keep);
        // Git cannot merge a move with a deletion, or with a move to another place.
        (moves.we_moved && (moves.they_moved || !they_keep))
            || (move_meets_change && moves.are_ignored)
            || moves.is_stranded
            || (we_changed && they_changed && modes_conflict(entry(modes.base, self.base), ours, theirs))
    }
}
