//! Streamed diffs. One goes from a hook's memory to the sync process's and on to the server, and is never stored.

use analysis::edit::Change;
use analysis::text::{cut, mask_start};
use serde::{Deserialize, Serialize};

const MOST_CHARS: usize = 4000;

/// Protocol 1's `diff`, with the id of the record that it belongs to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    pub report_id: String,
    pub before: Option<String>,
    pub after: Option<String>,
    pub truncated: bool,
    pub edits: usize,
}

impl Diff {
    /// Of several replacements, only the first is shown.
    pub fn of(report_id: &str, change: &Change) -> Option<Self> {
        let (before, after, edits) = match change {
            Change::Replace(all) => (Some(&all.first()?.old), &all.first()?.new, all.len()),
            Change::Write(text) | Change::Append(text) => (None, text, 1),
            Change::Cell(cell) => (None, &cell.source, 1),
            _ => return None,
        };
        let (before, after) =
            (before.map(|text| mask_start(text, MOST_CHARS)), mask_start(after, MOST_CHARS));
        let truncated =
            edits > 1 || before.iter().chain([&after]).any(|text| text.chars().count() > MOST_CHARS);
        let before = before.map(|text| cut(&text, MOST_CHARS));
        Some(Self {
            report_id: report_id.to_owned(),
            before,
            after: Some(cut(&after, MOST_CHARS)),
            truncated,
            edits,
        })
    }
}
