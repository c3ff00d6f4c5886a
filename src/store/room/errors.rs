//! What SQLite's errors mean for a room, and what to do about each.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::base::failure::{failure, fix_of, unwritable};

const MAKE_USABLE: &str =
    "Check that its folder is writable and its disk is not full, or set AGENTMASH_HOME to another place.";
const ONCE_SET_ASIDE: &str = "Try again: a damaged room is set aside, and a fresh one serves.";

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())
}

pub fn is_busy(error: &anyhow::Error) -> bool {
    code(error) == Some(ErrorCode::DatabaseBusy) || error.is::<super::file_lock::Taken>()
}

pub fn is_damaged(error: &anyhow::Error) -> bool {
    fix_of(error) == Some(ONCE_SET_ASIDE)
}

pub(super) fn damaged(path: &Path, why: &str) -> anyhow::Error {
    failure(format!("the room {} is damaged: {why}", path.display()), ONCE_SET_ASIDE)
}

pub(super) fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    match code(&error) {
        None => error,
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => damaged(path, &error.to_string()),
        Some(ErrorCode::DatabaseBusy) => {
            error.context(format!("another process keeps the room {} locked", path.display()))
        }
        Some(_) => unwritable(format!("cannot use the room {}: {error}", path.display()), MAKE_USABLE),
    }
}
