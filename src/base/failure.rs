//! Errors that know what to do next.

use std::fmt;
use std::io::{self, ErrorKind};

use agents::install::file::FileError;
use rusqlite::ErrorCode;

use super::refusal::Refusal;

/// A cause, and apart from it the step that mends it.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub fix: String,
    kind: Kind,
}

#[derive(Debug, PartialEq, Eq)]
enum Kind {
    Misuse,
    Unwritable,
    Other,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

pub fn failure(cause: impl fmt::Display, fix: impl Into<String>) -> anyhow::Error {
    Failure { cause: cause.to_string(), fix: fix.into(), kind: Kind::Other }.into()
}

/// A failure that lies in how the command was written.
pub fn misuse(cause: &str, fix: &str) -> anyhow::Error {
    Failure { cause: cause.to_owned(), fix: fix.to_owned(), kind: Kind::Misuse }.into()
}

/// A failure to write in agentmash's home.
pub fn unwritable(cause: String, fix: &str) -> anyhow::Error {
    Failure { cause, fix: fix.to_owned(), kind: Kind::Unwritable }.into()
}

fn is_of_kind(error: &anyhow::Error, kind: Kind) -> bool {
    error.downcast_ref::<Failure>().is_some_and(|failure| failure.kind == kind)
}

pub fn is_misuse(error: &anyhow::Error) -> bool {
    is_of_kind(error, Kind::Misuse)
}

pub fn fix_of(error: &anyhow::Error) -> Option<&str> {
    let of_server = || Refusal::of(error).map(Refusal::fix);
    error.downcast_ref::<Failure>().map(|failure| failure.fix.as_str()).or_else(of_server)
}

/// What a person should do about any error: its own fix, or else the usual one for its kind. There is none only
/// where the message itself says it.
pub fn next_step(error: &anyhow::Error) -> Option<&str> {
    if matches!(error.downcast_ref(), Some(FileError::Broken { .. })) {
        return None;
    }
    let fix = fix_of(error).or_else(|| error.chain().find_map(usual_fix));
    fix.or(Some("Run `agentmash doctor` to check the set-up, then try again."))
}

fn usual_fix(cause: &(dyn std::error::Error + 'static)) -> Option<&'static str> {
    if cause.downcast_ref().and_then(rusqlite::Error::sqlite_error_code) == Some(ErrorCode::DatabaseBusy) {
        let fix = "Try again. If it lasts, close whatever has that file open, such as a database browser.";
        return Some(fix);
    }
    match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(githook::Error::Spawn(_)), _) => Some("Install git, and put it on PATH."),
        (Some(githook::Error::Failed { .. } | githook::Error::Repository { .. }), _) => {
            Some("Mend what git complains of, then try again. `git status` and `git fsck` may say more.")
        }
        (Some(githook::Error::Signing(_)), _) => Some(
            "Check that ssh-keygen is installed, and that git's user.signingKey names a key that you can use.",
        ),
        (Some(githook::Error::Io { cause, .. }), _) | (_, Some(FileError::Io { error: cause, .. })) => {
            io_fix(cause)
        }
        _ => io_fix(cause.downcast_ref()?),
    }
}

fn io_fix(error: &io::Error) -> Option<&'static str> {
    Some(match error.kind() {
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "Check the owner and permissions of that path, and that its disk can be written."
        }
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "Make room on that disk, then try again.",
        ErrorKind::NotADirectory | ErrorKind::IsADirectory | ErrorKind::AlreadyExists => {
            "A file stands where a folder belongs, or the reverse. Move it aside, then try again."
        }
        ErrorKind::NotFound => "Check that the path exists, and that no link on it dangles.",
        _ => return None,
    })
}

/// Whether the home cannot be written, for its permissions or for want of space.
pub fn is_unwritable(error: &anyhow::Error) -> bool {
    let of_disk = |cause: &(dyn std::error::Error + 'static)| {
        use ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        matches!(kind, Some(PermissionDenied | ReadOnlyFilesystem | StorageFull | QuotaExceeded))
    };
    is_of_kind(error, Kind::Unwritable) || error.chain().any(of_disk)
}
