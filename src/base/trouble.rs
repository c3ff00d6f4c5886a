//! Something that keeps agentmash from seeing, or from doing as it was told, in words for the person.

use analysis::text::{clean, mask};
use serde::Serialize;

use super::failure::next_step;

pub const SEE_DOCTOR: &str = "Run `agentmash doctor` for the details.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Trouble {
    /// What is wrong and what it costs, in whole sentences. It never quotes a setting's value, which could be a secret.
    pub cause: String,
    pub fix: String,
    /// Somebody's work may be missing from an answer.
    #[serde(skip)]
    pub blinds: bool,
    /// Stays the same for as long as this is the same trouble, however its wording changes.
    #[serde(skip)]
    pub key: String,
}

impl Trouble {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        let cause = cause.into();
        Self { key: cause.clone(), cause, fix: fix.into(), blinds: false }
    }

    pub fn blinding(self) -> Self {
        Self { blinds: true, ..self }
    }

    pub fn known_by(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// An error that stopped a whole hook or command.
    pub fn of_error(error: &anyhow::Error) -> Self {
        let fix = next_step(error).unwrap_or(SEE_DOCTOR);
        let cause = format!("Other people's work may go unseen: {}.", shown(&format!("{error:#}")));
        Self::new(cause, fix).blinding().known_by(fix)
    }

    /// One source that failed while the others went on.
    pub fn of_fault(message: &str) -> Self {
        Self::new(format!("Some work may have gone unseen: {}.", shown(message)), SEE_DOCTOR).blinding()
    }

    pub fn sentence(&self) -> String {
        format!("{} {}", self.cause, self.fix)
    }
}

/// Text from git, the system or a server, as part of one sentence.
pub fn shown(message: &str) -> String {
    clean(&mask(message), 400).trim_end_matches('.').to_owned()
}
