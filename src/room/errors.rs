//! What SQLite's errors mean for a room, and what to do about each.

use std::path::Path;

use rusqlite::ErrorCode;

use crate::failure::{failure, shell_quoted};

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())
}

pub fn is_busy(error: &anyhow::Error) -> bool {
    code(error) == Some(ErrorCode::DatabaseBusy)
}

pub(super) fn damaged(path: &Path, why: &str) -> anyhow::Error {
    let aside = path.with_extension("damaged");
    let fix = format!(
        "Move it aside, and a new room starts by itself: mv {} {}",
        shell_quoted(path),
        shell_quoted(&aside)
    );
    failure(format!("the room {} is damaged: {why}", path.display()), fix)
}

pub(super) fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    match code(&error) {
        None => error,
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => damaged(path, &error.to_string()),
        Some(ErrorCode::DatabaseBusy) => {
            error.context(format!("another process keeps the room {} locked", path.display()))
        }
        Some(_) => failure(
            format!("cannot use the room {}: {error}", path.display()),
            "Check that its folder is writable and its disk is not full, or set AGENTMASH_HOME to another place.",
        ),
    }
}
