//! What strict mode keeps in the room: whose each token is, the reasons given, and the notes owed to reports.

use analysis::record::{CheckoutId, Edit, Record, SessionId};
use analysis::strict::{Acks, VALID_FOR};
use analysis::text::cut;
use anyhow::Result;

use crate::base::clock;
use crate::store::room::{Batch, Room};
use crate::workspace::Workspace;

const MAX_SUMMARY: usize = 300;

/// Reads, changes and stores a session's acknowledgements as the room's only writer.
pub fn with_acks<T>(room: &Room, session_id: &SessionId, work: impl FnOnce(&mut Acks) -> T) -> Result<T> {
    room.update_memo(&format!("acks {session_id}"), work)
}

pub fn issue(room: &Room, token: &str, session_id: &SessionId) -> Result<()> {
    room.remember(&format!("token {token}"), &session_id)
}

/// Takes a reason down for the session that was given this token. Tells whether any was.
pub fn acknowledge(room: &Room, token: &str, reason: &str) -> Result<bool> {
    let Some(session_id) = room.recall::<SessionId>(&format!("token {token}"))? else { return Ok(false) };
    with_acks(room, &session_id, |acks| acks.add(token, reason)).map(|()| true)
}

fn note_key(id: &CheckoutId, session_id: &SessionId, path: &str) -> String {
    format!("overrode {session_id} {id} {path}")
}

pub fn owe_note(workspace: &Workspace, session_id: &SessionId, path: &str, note: &str) -> Result<()> {
    workspace.room.remember(&note_key(&workspace.id, session_id, path), &(clock::now(), note))
}

/// Adds to an edit's summary the note that its session owes for that file. The `batch` that stores the edit pays it off.
pub fn add_owed_note<'a>(workspace: &'a Workspace, edit: &mut Record<Edit>, batch: &Batch<'a>) -> Result<()> {
    let key = note_key(&workspace.id, &edit.session_id, &edit.file.path);
    let Some((since, note)) = workspace.room.recall::<(i64, String)>(&key)? else { return Ok(()) };
    if clock::now() - since < VALID_FOR {
        let space = MAX_SUMMARY.saturating_sub(note.chars().count() + 1);
        let summary = cut(edit.summary.as_deref().unwrap_or_default(), space);
        edit.body.summary = Some(format!("{summary} {note}").trim_start().to_owned());
    }
    batch.add(move || workspace.room.remember(&key, &()));
    Ok(())
}
