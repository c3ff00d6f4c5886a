//! Moving each run of changed lines to the place that git gives it, where equal lines leave a choice.

use std::ops::Range;

use super::{Side, myers};

/// A run of changed lines in one version, and the run at the same place in the other. Either may be empty.
struct Cursor<'a> {
    side: &'a mut Side,
    other: &'a mut Side,
    run: Range<usize>,
    facing: Range<usize>,
}

/// Puts each run of `side` as low as it goes, or at the lowest place where it faces a change in `other`.
pub fn settle(side: &mut Side, other: &mut Side, rediffs: bool) {
    let (run, facing) = (0..side.run_end(0), 0..other.run_end(0));
    let mut cursor = Cursor { side, other, run, facing };
    loop {
        if !cursor.run.is_empty() {
            let was = cursor.run.clone();
            cursor.place();
            if rediffs && cursor.run != was && !cursor.facing.is_empty() {
                myers::mark(cursor.side, cursor.other, [cursor.run.clone(), cursor.facing.clone()], false);
            }
        }
        if cursor.run.end == cursor.side.lines.len() {
            return;
        }
        cursor.run = following(cursor.side, &cursor.run);
        cursor.facing = following(cursor.other, &cursor.facing);
    }
}

fn following(side: &Side, run: &Range<usize>) -> Range<usize> {
    run.end + 1..side.run_end(run.end + 1)
}

impl Cursor<'_> {
    fn place(&mut self) {
        // A run that bumps into another takes it in, and the longer run may have more room.
        let can_face = loop {
            let len = self.run.len();
            while self.up() {}
            let mut can_face = !self.facing.is_empty();
            while self.down() {
                can_face |= !self.facing.is_empty();
            }
            if self.run.len() == len {
                break can_face;
            }
        };
        while can_face && self.facing.is_empty() && self.up() {}
    }

    fn up(&mut self) -> bool {
        let Range { start, end } = self.run;
        if start == 0 || self.side.lines[start - 1] != self.side.lines[end - 1] {
            return false;
        }
        self.side.changed.swap(start - 1, end - 1);
        self.run = self.side.run_start(start - 1)..end - 1;
        self.facing = self.other.run_start(self.facing.start - 1)..self.facing.start - 1;
        true
    }

    fn down(&mut self) -> bool {
        let Range { start, end } = self.run;
        if self.side.lines.get(end) != Some(&self.side.lines[start]) {
            return false;
        }
        self.side.changed.swap(start, end);
        self.run = start + 1..self.side.run_end(end);
        self.facing = following(self.other, &self.facing);
        true
    }
}
