//! The folder of the small files by which one session's hooks take turns.

use std::fs;
use std::time::Duration;

use crate::base::disk;
use crate::base::home::Home;

pub const TURNS: &str = "run/turns";
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// Deletes the files of sessions that have long been quiet.
pub fn prune(home: &Home) {
    for entry in disk::entries(&home.dir.join(TURNS)) {
        if entry.metadata().is_ok_and(|found| disk::is_older(&found, MAX_AGE)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
