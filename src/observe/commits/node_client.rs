//! The commits that the Node client reported before the switch.

use std::fs;

use githook::{Checkout, ObjectId};
use serde_json::Value;

/// Whether the Node client has noted that it reported this commit from this checkout.
pub fn has_reported(checkout: &Checkout, commit: ObjectId) -> bool {
    let Ok(bytes) = fs::read(checkout.git_dir.join("agentmash-reported.json")) else { return false };
    let noted: Vec<Value> = serde_json::from_slice(&bytes).unwrap_or_default();
    let commit = commit.to_string();
    noted.iter().any(|entry| entry.as_str().or(entry["sha"].as_str()) == Some(&commit))
}
