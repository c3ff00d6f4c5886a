//! A room on this machine: one SQLite file that every hook and command reads and writes directly.
//!
//! The store appends, prunes and answers indexed queries. What the records mean is for `analysis` to say.

mod actors;
pub mod aliases;
mod branches;
mod checkouts;
mod claims;
mod commands;
mod files;
mod log;
mod past;
mod schema;
mod symbols;
mod sync;

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use actors::{Actor, Task};
pub use branches::Surveyed;
pub use commands::Run;
pub use files::{Intent, Snapshot, View};
pub use log::{Marked, Origin};
pub use symbols::Leads;
pub use sync::Sending;

use crate::failure::{failure, shell_quoted};

/// Every process that opens the room reads the whole write-ahead log, so a longer one is worth folding in.
const LONGEST_WAL: u64 = 384 << 10;

/// Set by a purge, whose deleted text is still in the file's free space.
const MUST_SCRUB: &str = "must scrub";

thread_local! {
    static PATIENCE: Cell<Duration> = const { Cell::new(Duration::from_secs(10)) };
}

/// How long to wait for another process's write.
pub fn set_patience(patience: Duration) {
    PATIENCE.set(patience);
}

/// SQLite's own handler backs off to long sleeps, which starves a hook among many.
fn wait_a_moment(tries: i32) -> bool {
    thread_local! {
        static SINCE: Cell<Option<std::time::Instant>> = const { Cell::new(None) };
    }
    if tries == 0 {
        SINCE.set(Some(std::time::Instant::now()));
    }
    std::thread::sleep(Duration::from_micros(250 * tries.clamp(1, 16) as u64));
    SINCE.get().is_some_and(|since| since.elapsed() < PATIENCE.get())
}

fn code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code())
}

pub fn is_busy(error: &anyhow::Error) -> bool {
    code(error) == Some(ErrorCode::DatabaseBusy)
}

pub struct Room {
    db: Connection,
    pub id: String,
    pub path: PathBuf,
    /// New records are for a server too.
    sends: Cell<bool>,
}

impl Room {
    /// Opens the file and brings it up to this version's format. One that is newer or damaged is left as it is.
    fn open(id: String, path: PathBuf) -> Result<Self> {
        let connect = || -> Result<Connection> {
            let mut db = Connection::open_with_flags(
                &path,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            db.busy_handler(Some(wait_a_moment))?;
            // Nobody waits for the disk but `tidy`, which alone moves pages into the main file. A power cut
            // can lose the last records and cannot damage the room.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.execute_batch("PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0")?;
            let owner: i32 = db.query_row("PRAGMA application_id", [], |row| row.get(0))?;
            if owner != schema::APPLICATION_ID {
                return Err(damaged(&path, "it is not a room"));
            }
            match schema::version(&db)?.cmp(&schema::MIGRATIONS.len()) {
                std::cmp::Ordering::Less => schema::migrate(&mut db, schema::MIGRATIONS)?,
                std::cmp::Ordering::Equal => (),
                std::cmp::Ordering::Greater => {
                    let cause = format!("the room {} was written by a newer agentmash", path.display());
                    return Err(failure(cause, "Upgrade agentmash. The room has been left untouched."));
                }
            }
            Ok(db)
        };
        let db = connect().map_err(|error| explain(&path, error))?;
        Ok(Self { db, id, path, sends: Cell::new(false) })
    }

    /// The file appears whole or not at all. The caller holds the lock on the rooms' folder.
    fn create(path: &Path) -> Result<()> {
        let sibling = |suffix: &str| PathBuf::from(format!("{}{suffix}", path.display()));
        for leftover in ["-wal", "-shm", ".new", ".new-journal", ".new-wal", ".new-shm"] {
            let _ = fs::remove_file(sibling(leftover));
        }
        let mut db = Connection::open(sibling(".new"))?;
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = OFF")?;
        db.pragma_update(None, "application_id", schema::APPLICATION_ID)?;
        schema::migrate(&mut db, schema::MIGRATIONS)?;
        db.pragma_update(None, "journal_mode", "WAL")?;
        drop(db);
        fs::File::open(sibling(".new"))?.sync_all()?;
        Ok(fs::rename(sibling(".new"), path)?)
    }

    /// Runs `work` as the only writer, and keeps all of its writes or none.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.db.is_autocommit() {
            return work();
        }
        let transaction =
            rusqlite::Transaction::new_unchecked(&self.db, rusqlite::TransactionBehavior::Immediate)?;
        let value = work()?;
        self.explained(|| transaction.commit())?;
        Ok(value)
    }

    /// Damage or a full disk can show at any statement, long after the file opened well.
    fn explained<T>(&self, statement: impl FnOnce() -> rusqlite::Result<T>) -> Result<T> {
        statement().map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown) => error.into(),
            _ => explain(&self.path, error.into()),
        })
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        self.explained(|| self.db.prepare_cached(sql)?.execute(params))
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        self.explained(|| self.db.prepare_cached(sql)?.query_row(params, read).optional())
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.explained(|| self.db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }

    pub fn meta<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.one("SELECT value FROM meta WHERE key = ?", [key], |row| from_json(row, 0))
    }

    pub fn set_meta(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", params![key, to_json(value)?]).map(drop)
    }

    /// A fact that was worked out before. Its key names everything that it depends on, such as object ids.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let found =
            self.one("SELECT body FROM memos WHERE key = ?", [key], |row| Ok(from_json(row, 0).ok()))?;
        Ok(found.flatten())
    }

    pub fn remember(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run(
            "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)",
            params![key, crate::clock::now(), to_json(value)?],
        )
        .map(drop)
    }

    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.recall(key)? {
            return Ok(value);
        }
        let value = compute()?;
        self.remember(key, &value)?;
        Ok(value)
    }

    /// Forgets what is older than `horizon`, in steps short enough for hooks to write in between.
    /// Who changed which file is kept back to `past_horizon`.
    pub fn prune(&self, horizon: i64, past_horizon: i64) -> Result<()> {
        const OLD: &str = "SELECT seq FROM records WHERE ts < ?1 AND stored < ?1 ORDER BY ts, seq LIMIT 2000";
        while self.write(|| {
            self.keep_past(OLD, horizon)?;
            self.run(&format!("DELETE FROM marks WHERE seq IN ({OLD})"), [horizon])?;
            self.run(&format!("DELETE FROM records WHERE seq IN ({OLD})"), [horizon])
        })? > 0
        {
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

    pub fn needs_tidying(&self) -> bool {
        fs::metadata(format!("{}-wal", self.path.display())).is_ok_and(|wal| wal.len() > LONGEST_WAL)
    }

    /// Folds the write-ahead log into the main file. It waits for the disk, so no hook calls it.
    pub fn tidy(&self) -> Result<()> {
        if self.must_scrub() {
            self.db.execute_batch("VACUUM")?;
            self.set_meta(MUST_SCRUB, &false)?;
        }
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        // The first pass does the slow part without holding up writers, and the second gives way to readers.
        let patience = PATIENCE.replace(Duration::from_millis(20));
        let folded = ["PASSIVE", "TRUNCATE"].iter().try_for_each(|mode| {
            self.db.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |_| Ok(()))
        });
        PATIENCE.set(patience);
        self.db.execute_batch("PRAGMA synchronous = OFF")?;
        Ok(folded?)
    }

    /// Reads the whole file, and proves that it can be written. Gives the format version.
    pub fn verify(&self) -> Result<usize> {
        let check = || {
            let verdict: String = self.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
            if verdict != "ok" {
                return Err(damaged(&self.path, &verdict));
            }
            self.set_meta("verified", &crate::clock::now())?;
            Ok(schema::version(&self.db)?)
        };
        check().map_err(|error| explain(&self.path, error))
    }
}

fn damaged(path: &Path, why: &str) -> anyhow::Error {
    let aside = path.with_extension("damaged");
    let fix = format!(
        "Move it aside, and a new room starts by itself: mv {} {}",
        shell_quoted(path),
        shell_quoted(&aside)
    );
    failure(format!("the room {} is damaged: {why}", path.display()), fix)
}

fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    match code(&error) {
        None => error,
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => damaged(path, &error.to_string()),
        Some(ErrorCode::DatabaseBusy) => {
            error.context(format!("another process keeps the room {} locked", path.display()))
        }
        Some(_) => failure(
            format!("cannot use the room {}: {error}", path.display()),
            "Check that its folder is writable and its disk is not full, or set AGENTMASH_HOME to another place.",
        ),
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).context("cannot write a record")
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    let text = row.get_ref(column)?.as_bytes()?;
    serde_json::from_slice(text).map_err(|error| {
        rusqlite::Error::FromSqlConversionFailure(column, rusqlite::types::Type::Text, error.into())
    })
}
