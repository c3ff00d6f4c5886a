//! Errors that know what to do next.

use std::fmt;

/// A cause, and apart from it the step that mends it.
#[derive(Debug)]
pub struct Failure {
    pub cause: String,
    pub fix: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.cause)
    }
}

impl std::error::Error for Failure {}

pub fn failure(cause: impl fmt::Display, fix: impl Into<String>) -> anyhow::Error {
    Failure { cause: cause.to_string(), fix: fix.into() }.into()
}

pub fn fix_of(error: &anyhow::Error) -> Option<&str> {
    let of_server = || crate::team::http::Refusal::of(error).map(|refusal| refusal.fix());
    error.downcast_ref::<Failure>().map(|failure| failure.fix.as_str()).or_else(of_server)
}

/// A path as a shell needs it, for a command that the person is to copy.
pub fn shell_quoted(path: &std::path::Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}
