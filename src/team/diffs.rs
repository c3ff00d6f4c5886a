//! Streamed diffs. One goes from a hook's memory to the sync process's and on to the server, and is never stored.

use analysis::content::Content;
use analysis::edit::Change;
use analysis::text::{cut, mask_start};
use analysis::withheld::Telling;
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::observe::withheld;
use crate::store::link::diff_consent;
use crate::store::link::state::State;
use crate::workspace::{Workspace, branch_of};

const MAX_CHARS: usize = 4000;

/// Whether this machine's owner lets the text of edits go to the room, where that streams diffs.
pub fn has_consent(workspace: &Workspace) -> Result<bool> {
    let Workspace { link, settings, room, .. } = workspace;
    Ok(link.is_some() && settings.team.stream_diffs && diff_consent::is_given(room)?)
}

/// Whether to stream the edit of a file that has these `versions`, in HEAD and on disk.
pub fn are_streamed(workspace: &Workspace, path: &str, versions: [&Content; 2]) -> Result<bool> {
    let branch = branch_of(&workspace.head);
    let telling = |content| withheld::telling(workspace, branch.as_deref(), path, content);
    let are_open = || versions.into_iter().all(|it| matches!(telling(it), Ok(Telling::Everything)));
    Ok(has_consent(workspace)? && State::of(&workspace.room)?.stream_diffs && are_open())
}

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
        let (before, after) = (before.map(|text| mask_start(text, MAX_CHARS)), mask_start(after, MAX_CHARS));
        let truncated =
            edits > 1 || before.iter().chain([&after]).any(|text| text.chars().count() > MAX_CHARS);
        let before = before.map(|text| cut(&text, MAX_CHARS));
        let after = Some(cut(&after, MAX_CHARS));
        Some(Self { report_id: report_id.to_owned(), before, after, truncated, edits })
    }
}
