//! The part of a file that a read shows, which is known before the file's length is.

use serde::{Deserialize, Serialize};

use crate::diff::Lines;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cut {
    /// From the first of these lines to the last, counted from 1.
    Span(u32, u32),
    Last(u32),
}

impl Cut {
    /// For lines that are picked in a way that cannot be followed. Taking them for read could cost someone's work.
    pub const UNKNOWN: Self = Self::Last(0);
}

/// Cuts made one after another, as in a pipeline. With none, it is the whole file.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part(pub Vec<Cut>);

impl Part {
    pub fn lines(&self, total: u32) -> Lines {
        self.0.iter().fold(0..total, |Lines { start, end }, cut| match *cut {
            Cut::Span(first, last) => {
                let end = end.min(start.saturating_add(last));
                end.min(start.saturating_add(first.saturating_sub(1)))..end
            }
            Cut::Last(count) => start.max(end.saturating_sub(count))..end,
        })
    }
}
