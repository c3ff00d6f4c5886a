//! Commits that were made with `AGENTMASH_HINTS=0`. Another process, without that variable, may come to report them.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use githook::ObjectId;

use crate::clock;
use crate::home::Home;
use crate::site::Site;

const FOLDER: &str = "run/unhinted";
/// How long after a commit its hook may take to say so, in milliseconds.
const GRACE: i64 = 100;

fn mark(home: &Home, commit: ObjectId) -> PathBuf {
    home.dir.join(FOLDER).join(commit.to_string())
}

pub fn note(home: &Home, commit: ObjectId) -> Result<()> {
    home.folder(FOLDER)?;
    fs::write(mark(home, commit), "").context("cannot note that this commit's subject is private")
}

/// Gives the hook of a commit that has only just been made the time to run, where its subject would be sent.
pub fn wait_for_hook(site: &Site, commit: ObjectId) {
    if let Some(written) = site.link.as_ref().and_then(|_| site.repo.written_at(commit)) {
        std::thread::sleep(Duration::from_millis((written + GRACE - clock::now()).clamp(0, GRACE) as u64));
    }
}

pub fn has(home: &Home, commit: ObjectId) -> bool {
    mark(home, commit).exists()
}

/// For a commit that has been reported. A mark that stays behind does no harm.
pub fn forget(home: &Home, commit: ObjectId) {
    let _ = fs::remove_file(mark(home, commit));
}
