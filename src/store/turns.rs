//! The folder of the small files by which one session's hooks take turns.

use std::fs;
use std::time::Duration;

use crate::base::home::Home;

pub const TURNS: &str = "run/turns";
const KEPT: Duration = Duration::from_secs(24 * 60 * 60);

/// Deletes the files of sessions that have long been quiet.
pub fn prune(home: &Home) {
    for entry in fs::read_dir(home.dir.join(TURNS)).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|found| found.modified());
        if modified.is_ok_and(|modified| modified.elapsed().is_ok_and(|age| age > KEPT)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
