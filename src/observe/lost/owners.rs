//! Whose uncommitted work a version of a file holds.

use analysis::blame::{Piece, blame};
use analysis::collision::Author;
use analysis::content::Content;
use analysis::fingerprint::Fingerprint;
use analysis::loss::layout;
use analysis::record::{Edit, Record};
use anyhow::Result;

use crate::base::clock;
use crate::store::room::Marked;
use crate::workspace::Workspace;

/// Some lines, and the edit that wrote them.
pub struct Owned {
    pub piece: Piece,
    pub author: Author,
    /// `None` where the room has lost it.
    pub record: Option<Record<Edit>>,
}

/// Whether one of these edits changed only layout. Its lines are found only in a fingerprint that has its text.
pub fn has_layout(edits: &[Marked]) -> bool {
    edits.iter().any(|edit| layout::is_marked(&edit.marks))
}

/// The work in a version with this `print` and `state`, going by `edits`, which come newest first. Lines that git
/// put there are nobody's, since git can give them back. `git_has_it` is asked only if there are no edits at all.
pub fn owners(
    workspace: &Workspace,
    edits: &[Marked],
    base: &Fingerprint,
    (print, state): (&Fingerprint, u64),
    git_has_it: impl FnOnce() -> Result<bool>,
) -> Result<Vec<Owned>> {
    let whole = |author| Piece { author, lines: 0..print.line_count(), spots: Vec::new() };
    if edits.is_empty() {
        let author = Author::unknown(workspace.recorder.developer(), 0);
        let all = Owned { piece: whole(None), author, record: None };
        return Ok(if git_has_it()? { Vec::new() } else { vec![all] });
    }
    let marks: Vec<_> = edits.iter().map(|edit| &edit.marks).collect();
    let mut pieces = blame(base, print, &marks);
    // An empty file, a move and a change of layout are work that wrote no line.
    // A deleted file is the work of whoever deleted it last, whatever lines it had then.
    let last = edits.iter().position(|edit| edit.state == state);
    if pieces.iter().all(|piece| piece.author.is_none())
        || (last.is_some() && state == Content::Absent.state())
    {
        pieces = Vec::from_iter(last.map(|at| whole(Some(at))));
    }
    if has_layout(edits) {
        pieces.extend(layout::pieces(base, print, &marks));
    }
    // Each edit's author and record, once they have been looked up.
    let mut known = vec![None; edits.len()];
    let mut owned = Vec::new();
    for piece in pieces {
        let Some(at) = piece.author else { continue };
        if known[at].is_none() {
            let record = workspace.room.edit(edits[at].seq)?.filter(|record| record.commit().is_none());
            let presence = |it: &Record<Edit>| workspace.room.presence(&it.session_id, clock::now());
            let presence = record.as_ref().map_or(Ok(None), presence)?;
            known[at] = Some(record.map(|record| (Author::of(&record, presence), record)));
        }
        let found = known[at].clone().flatten();
        owned.extend(found.map(|(author, record)| Owned { piece, author, record: Some(record) }));
    }
    Ok(owned)
}
