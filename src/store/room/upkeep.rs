//! Keeping the room's file small and sound.

use std::cell::Cell;
use std::fs;
use std::time::Duration;

use anyhow::Result;

use super::errors::damaged;
use super::{PATIENCE, Room, schema};
use crate::base::clock;

/// Every process that opens the room reads the whole write-ahead log, so a longer one is worth folding in.
const MAX_WAL: u64 = 384 << 10;
/// A process that may wait for the disk stops to fold the log in whenever it has grown by this much.
const LONG_WAL: u64 = 6 << 20;
/// How long folding holds up writers for the sake of readers: as a rule, and for a log that it has failed to empty.
const BRIEFLY: Duration = Duration::from_millis(20);
const INSISTENTLY: Duration = Duration::from_millis(200);

thread_local! {
    static MAY_WAIT_FOR_DISK: Cell<bool> = const { Cell::new(true) };
}

/// For a hook, which leaves the write-ahead log to workers however long it is.
pub fn never_wait_for_the_disk() {
    MAY_WAIT_FOR_DISK.set(false);
}

/// Set by a purge, whose deleted text is still in the file's free space.
pub(super) const MUST_SCRUB: &str = "must scrub";

impl Room {
    /// Forgets what is older than `horizon`, in steps short enough for hooks to write in between.
    /// Who changed which file is kept back to `past_horizon`.
    pub fn prune(&self, horizon: i64, past_horizon: i64) -> Result<()> {
        const OLD: &str = "SELECT seq FROM records WHERE ts < ?1 AND stored < ?1 ORDER BY ts, seq LIMIT 2000";
        let step = || {
            self.keep_past(OLD, horizon)?;
            self.run(&format!("DELETE FROM marks WHERE seq IN ({OLD})"), [horizon])?;
            self.run_counting(&format!("DELETE FROM records WHERE seq IN ({OLD})"), [horizon])
        };
        while self.write(step)? > 0 {
            std::thread::sleep(Duration::from_millis(5));
        }
        self.forget_past(past_horizon)?;
        for table in ["actors", "commands", "snapshots", "views", "intents", "told", "footprints", "memos"] {
            self.run(&format!("DELETE FROM {table} WHERE ts < ?"), [horizon])?;
        }
        self.all("PRAGMA incremental_vacuum(20000)", [], |_| Ok(())).map(drop)
    }

    pub fn must_scrub(&self) -> bool {
        matches!(self.meta(MUST_SCRUB), Ok(Some(true)))
    }

    fn log_length(&self) -> u64 {
        fs::metadata(self.path.with_extension("db-wal")).map_or(0, |wal| wal.len())
    }

    pub fn needs_tidying(&self) -> bool {
        self.log_length() > MAX_WAL
    }

    /// Whether tidying cannot wait for a worker to finish.
    pub fn needs_tidying_now(&self) -> bool {
        self.log_length() > LONG_WAL
    }

    /// Runs after each write, so that whoever writes much goes no faster than the log can be folded in.
    pub(super) fn keep_log_short(&self) -> Result<()> {
        if !MAY_WAIT_FOR_DISK.get() || !self.db.is_autocommit() {
            return Ok(());
        }
        let length = self.log_length();
        // Another process may have emptied it since.
        let left = Some(self.unfolded.get()).filter(|left| *left <= length).unwrap_or(0);
        self.unfolded.set(left);
        if length - left > LONG_WAL / if left == 0 { 1 } else { 4 } {
            self.fold_log()?;
            self.unfolded.set(Some(self.log_length()).filter(|left| *left >= length).unwrap_or(0));
        }
        Ok(())
    }

    /// Folds the write-ahead log into the main file. It waits for the disk, so no hook calls it.
    pub fn tidy(&self) -> Result<()> {
        if self.must_scrub() {
            self.db.execute_batch("VACUUM")?;
            self.set_meta(MUST_SCRUB, &false)?;
        }
        self.fold_log()
    }

    fn fold_log(&self) -> Result<()> {
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        // The first pass does the slow part without holding up writers, and the second gives way to readers.
        let patience = PATIENCE.replace(if self.log_length() > 2 * LONG_WAL { INSISTENTLY } else { BRIEFLY });
        let fold = |mode| self.db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |_| Ok(()));
        let folded = fold("PASSIVE").and_then(|()| fold("TRUNCATE"));
        PATIENCE.set(patience);
        self.db.execute_batch("PRAGMA synchronous = OFF")?;
        self.explained(|| folded)
    }

    /// Reads the whole file, and proves that it can be written. Gives the format version.
    pub fn verify(&self) -> Result<usize> {
        let check = || {
            let verdict: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if verdict != "ok" {
                return Err(damaged(&self.path, &verdict));
            }
            self.set_meta("verified", &clock::now())?;
            Ok(schema::version(&self.db)?)
        };
        check().map_err(|error| self.failed(error))
    }
}
