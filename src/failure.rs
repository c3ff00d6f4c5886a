//! Errors that know what to do next.

use std::fmt;

/// A cause, and apart from it the step that mends it.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub fix: String,
    is_misuse: bool,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

pub fn failure(cause: impl fmt::Display, fix: impl Into<String>) -> anyhow::Error {
    Failure { cause: cause.to_string(), fix: fix.into(), is_misuse: false }.into()
}

/// A failure that lies in how the command was written.
pub fn misuse(cause: &str, fix: &str) -> anyhow::Error {
    Failure { cause: cause.to_owned(), fix: fix.to_owned(), is_misuse: true }.into()
}

pub fn is_misuse(error: &anyhow::Error) -> bool {
    error.downcast_ref::<Failure>().is_some_and(|failure| failure.is_misuse)
}

pub fn fix_of(error: &anyhow::Error) -> Option<&str> {
    let of_server = || crate::team::http::Refusal::of(error).map(|refusal| refusal.fix());
    error.downcast_ref::<Failure>().map(|failure| failure.fix.as_str()).or_else(of_server)
}

/// A path as a shell needs it, for a command that the person is to copy.
pub fn shell_quoted(path: &std::path::Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
