//! The gate's rules: what a trunk requires, what a landing commit states, and whether the two agree.
//!
//! Whether a signature is good is for `ssh-keygen` to say, so that is the caller's part.

mod statement;
#[cfg(test)]
mod tests;

use crate::group::distinct;

use serde_json::Value;

pub use statement::{Evidence, Statement};

/// Evidence is signed in a namespace of its own, so that no signed commit or tag can pass for it.
pub const NAMESPACE: &str = "agentmash-gate";

const DEFAULT_SIGNERS: &str = ".claude/agentmash/allowed_signers";

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Check {
    pub name: String,
    pub command: String,
}

/// The `gate` key of one commit's config.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Policy {
    pub checks: Vec<Check>,
    /// The path of an allowed-signers file in the same commit.
    pub signers: String,
}

/// What git itself says of a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    pub tree: String,
    pub parents: Vec<String>,
    pub message: String,
}

/// Why a commit's evidence does not hold. Each message is printed after the commit's id.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("has no evidence")]
    Absent,
    #[error("has evidence that cannot be read")]
    Malformed,
    #[error("has evidence for another tree")]
    OtherTree,
    #[error("has evidence for a merge of other commits")]
    OtherParents,
    #[error("has evidence for {0}, which is another branch")]
    OtherTrunk(String),
    #[error("has no evidence that the check `{}` passed as `{}`", .0.name, .0.command)]
    Unchecked(Check),
}

impl Policy {
    /// A misspelt key is an error, since passing over it would require less than was meant.
    pub fn read(gate: &Value) -> Result<Self, String> {
        let gate = gate.as_object().ok_or("`gate` must be an object")?;
        if let Some(key) = gate.keys().find(|key| !["checks", "signers"].contains(&key.as_str())) {
            return Err(format!("`gate` has the unknown key `{key}`"));
        }
        let checks = gate.get("checks").and_then(Value::as_object).filter(|checks| !checks.is_empty());
        let checks = checks.ok_or("`gate.checks` must name at least one check")?.iter().map(|(name, run)| {
            let command = run.as_str().filter(|command| !command.trim().is_empty());
            let command = command.ok_or(format!("the check `{name}` must be a command"))?;
            Ok(Check { name: name.clone(), command: command.to_owned() })
        });
        let signers = gate.get("signers").map_or(Some(DEFAULT_SIGNERS), Value::as_str);
        let signers = signers.filter(|path| path.split('/').all(|part| !["", ".", ".."].contains(&part)));
        let checks = checks.collect::<Result<_, String>>()?;
        let signers = signers.ok_or("`gate.signers` must be a path from the top of the repository")?;
        Ok(Self { checks, signers: signers.to_owned() })
    }
}

/// Every check of these policies, once. A check whose command changes counts in both forms.
pub fn required<'a>(policies: impl IntoIterator<Item = &'a Policy>) -> Vec<Check> {
    distinct(policies.into_iter().flat_map(|policy| &policy.checks)).cloned().collect()
}

/// Whether an allowed-signers file has a line with a key in it. Without one, nothing could land again.
pub fn lists_a_key(signers: &str) -> bool {
    let mut lines = signers.lines().filter(|line| !line.trim_start().starts_with('#'));
    // Every public key begins with the length of its type's name, which is this in base64.
    lines.any(|line| line.split_whitespace().skip(2).any(|word| word.starts_with("AAAA")))
}

impl Statement {
    /// Whether this is about exactly `commit`, on `trunk`, and covers the `required` checks.
    pub fn vouches_for(&self, commit: &Commit, trunk: &str, required: &[Check]) -> Result<(), Flaw> {
        if self.tree != commit.tree {
            return Err(Flaw::OtherTree);
        }
        if commit.parents != [self.onto.as_str(), self.merges.as_str()] {
            return Err(Flaw::OtherParents);
        }
        if self.trunk != trunk {
            return Err(Flaw::OtherTrunk(self.trunk.clone()));
        }
        let missing = required.iter().find(|check| !self.checks.contains(check));
        missing.map_or(Ok(()), |check| Err(Flaw::Unchecked(check.clone())))
    }
}
