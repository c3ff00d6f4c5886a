//! What can go wrong in reading a repository.

use std::io;
use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("could not start git: {0}")]
    Spawn(io::Error),
    #[error("`git {command}` failed in {}: {message}", dir.display())]
    Failed { command: String, dir: PathBuf, code: Option<i32>, message: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("could not read the repository at {}: {message}", path.display())]
    Repository { path: PathBuf, message: String },
    #[error("{0}")]
    Signing(String),
}

impl Error {
    /// For `map_err`: names the file that an I/O error is about.
    pub fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}
