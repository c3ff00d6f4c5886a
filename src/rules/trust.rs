//! Which rules this machine has accepted. It is kept outside the room, so rules hold when the room is broken.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result};
use githook::Checkout;
use serde_json::Value;

use crate::home::{Home, create_private};
use crate::ids;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Trusted,
    /// Other rules were accepted in this repository.
    Changed,
    Untrusted,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Trusted => "trusted",
            Self::Changed => "changed",
            Self::Untrusted => "untrusted",
        }
    }

    /// Why the rules do not run, if they do not.
    pub fn obstacle(self) -> Option<&'static str> {
        match self {
            Self::Trusted => None,
            Self::Changed => {
                Some("This repository's rules have changed since you trusted them, so none of them runs.")
            }
            Self::Untrusted => {
                Some("This repository has rules that you have not trusted, so none of them runs.")
            }
        }
    }
}

pub const HOW_TO_TRUST: &str = "Read them with `agentmash rules`, and accept them with `agentmash trust`.";

/// One repository's accepted rules, a file for each version, since its worktrees may be on different branches.
pub struct Trust(PathBuf);

impl Trust {
    pub fn of(home: &Home, checkout: &Checkout) -> Self {
        // The time tells a repository from a later one at the same path, whose scripts may be quite different.
        let born = fs::metadata(&checkout.common_dir).and_then(|found| found.created()).ok();
        let born = born.and_then(|born| born.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let path = ids::hex(checkout.common_dir.as_os_str().as_encoded_bytes());
        Self(home.dir.join("trust").join(ids::derived(&[&path, &born.as_nanos().to_string()])))
    }

    fn file(&self, rules: &Value) -> PathBuf {
        self.0.join(ids::derived(&[&rules.to_string()]))
    }

    pub fn standing(&self, rules: &Value) -> Standing {
        if self.file(rules).is_file() {
            Standing::Trusted
        } else if self.0.is_dir() {
            Standing::Changed
        } else {
            Standing::Untrusted
        }
    }

    pub fn accept(&self, rules: &Value) -> Result<()> {
        let written =
            create_private(&self.0).and_then(|()| fs::write(self.file(rules), format!("{rules}\n")));
        written.with_context(|| format!("cannot write in {}", self.0.display()))
    }

    /// Tells whether anything had been accepted.
    pub fn revoke(&self) -> Result<bool> {
        match fs::remove_dir_all(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).with_context(|| format!("cannot delete {}", self.0.display())),
        }
    }
}
