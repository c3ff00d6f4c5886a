//! The marker files that a process leaves when agentmash is switched off, since it may not open a room.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use githook::Checkout;

use crate::base::home::Home;
use crate::base::ids;

pub fn folder(checkout: &Checkout) -> String {
    format!("run/pauses/{}", ids::derived(&[&checkout.git_dir.to_string_lossy()]))
}

fn sign(home: &Home, checkout: &Checkout, session: &str) -> PathBuf {
    home.dir.join(folder(checkout)).join(ids::derived(&[session]))
}

/// Notes that a session, or with no name git or a command, is switched off here up to the time `until`.
pub fn note(home: &Home, checkout: &Checkout, session: &str, until: i64) -> Result<()> {
    home.folder(&folder(checkout))?;
    fs::write(sign(home, checkout, session), until.to_string()).context("cannot note that agentmash is off")
}

/// When that session last left such a note.
pub fn noted_at(home: &Home, checkout: &Checkout, session: &str) -> Option<i64> {
    let sign = sign(home, checkout, session);
    sign.exists().then(|| Some(githook::changed_at(&sign)?.0))?
}
