//! Whether this machine's owner lets the text of edits go to the team's room.

use anyhow::Result;

use crate::store::room::Room;

const CONSENT: &str = "diffs allowed";

/// Only a command gives consent. A variable cannot, since a repository's files can set an agent's environment.
pub fn set(room: &Room, is_given: bool) -> Result<()> {
    room.set_meta(CONSENT, &is_given)
}

pub fn is_given(room: &Room) -> Result<bool> {
    Ok(room.meta(CONSENT)? == Some(true))
}
