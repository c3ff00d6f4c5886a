//! A room on this machine: one SQLite file that every hook and command reads and writes directly.
//!
//! The store appends, prunes and answers indexed queries. What the records mean is for `analysis` to say.

mod actors;
pub mod aliases;
mod batch;
mod branch_names;
mod branches;
mod checkouts;
mod claims;
mod commands;
mod dates;
mod departures;
mod errors;
mod file_lock;
mod files;
mod follow_ups;
mod footprints;
mod forks;
mod log;
mod memos;
mod past;
mod received;
mod recovery;
mod schema;
mod symbols;
mod sync;
mod tickets;
mod upkeep;

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use analysis::effort::Effort;
use anyhow::{Context, Result};
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::config::DbConfig;
use rusqlite::types::{FromSql, Type};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Result as SqlResult, Row, Transaction,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use actors::Actor;
pub use batch::Batch;
pub use branch_names::{BranchLeads, NameCue};
pub use branches::{NotedLine, Survey, Surveyed, quiet_path};
pub use commands::Run;
pub use errors::{is_busy, is_damaged};
pub use file_lock::FileLock;
pub use files::{Intent, Snapshot, View};
pub use follow_ups::{Due, Foreign, Reason};
pub use forks::{Basis, Hex, LineTips, NotedFork, Standing};
pub use log::{Marked, Origin};
pub use symbols::Leads;
pub use sync::Sending;
pub use tickets::{ReadBranch, ReadBranches, Reference};
pub use upkeep::never_wait_for_the_disk;

use crate::base::failure::failure;
use crate::base::{faults, ids};
use errors::{damaged, explain};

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

pub struct Room {
    db: Connection,
    pub id: String,
    pub path: PathBuf,
    identity: recovery::Identity,
    /// New records are for a server too.
    sends: Cell<bool>,
    /// The length that the write-ahead log was left with, when this last tried to fold it in.
    unfolded: Cell<u64>,
}

impl Room {
    /// Opens the file, or a fresh one in the place of a damaged one.
    fn open(id: String, path: PathBuf) -> Result<Self> {
        let found = recovery::identity(&path);
        match Self::connect(id.clone(), path.clone()) {
            // Another process may be in the middle of setting it aside, which this waits for.
            Err(error) if is_damaged(&error) || recovery::identity(&path) != found => {
                recovery::set_aside(&path, found)?;
                Self::connect(id, path)
            }
            opened => opened,
        }
    }

    /// Opens the file and brings it up to this version's format. One that is newer is left as it is.
    fn connect(id: String, path: PathBuf) -> Result<Self> {
        let identity = recovery::identity(&path);
        let connect = || -> Result<Connection> {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let mut db = Connection::open_with_flags(&path, flags)?;
            db.busy_handler(Some(wait_a_moment))?;
            // Nobody waits for the disk but `tidy`, which alone moves pages into the main file. A power cut
            // can lose the last records and cannot damage the room.
            db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            db.execute_batch("PRAGMA synchronous = OFF; PRAGMA wal_autocheckpoint = 0")?;
            let owner: i32 = db.query_row("PRAGMA application_id", [], |row| row.get(0))?;
            if owner != schema::APPLICATION_ID {
                return Err(damaged(&path, "it is not a room"));
            }
            let version = schema::version(&db)?;
            if version > schema::MIGRATIONS.len() {
                let cause = format!("the room {} was written by a newer agentmash", path.display());
                return Err(failure(cause, "Upgrade agentmash. The room has been left untouched."));
            } else if version < schema::MIGRATIONS.len() {
                schema::migrate(&mut db, schema::MIGRATIONS)?;
            }
            Ok(db)
        };
        let db = connect().map_err(|error| explain(&path, error))?;
        Ok(Self { db, id, path, identity, sends: Cell::new(false), unfolded: Cell::new(0) })
    }

    /// An empty room in `folder` that no repository leads to.
    pub fn scratch(folder: &Path) -> Result<Self> {
        let path = folder.join("room.db");
        Self::create(&path)?;
        Self::open(ids::hex(&ids::random_bytes()?[..12]), path)
    }

    /// The file appears whole or not at all. The caller holds the lock on the rooms' folder.
    fn create(path: &Path) -> Result<()> {
        let sibling = |suffix: &str| PathBuf::from(format!("{}{suffix}", path.display()));
        for leftover in ["-wal", "-shm", ".new-journal", ".new-wal", ".new-shm"] {
            let _ = fs::remove_file(sibling(leftover));
        }
        // An earlier draft is emptied in place, since it says that the room has never been made.
        Self::announce(path)?;
        let mut db = Connection::open(sibling(".new"))?;
        db.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA synchronous = OFF")?;
        db.pragma_update(None, "application_id", schema::APPLICATION_ID)?;
        schema::migrate(&mut db, schema::MIGRATIONS)?;
        db.pragma_update(None, "journal_mode", "WAL")?;
        drop(db);
        // Windows syncs no file that is open only for reading.
        fs::File::options().write(true).open(sibling(".new"))?.sync_all()?;
        Ok(fs::rename(sibling(".new"), path)?)
    }

    /// Runs `work` as the only writer, and keeps all of its writes or none.
    ///
    /// Every other hook waits meanwhile, so diffs, parses and git come before it, under a [`FileLock`] if need be.
    #[track_caller]
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.db.is_autocommit() {
            return work();
        }
        let transaction = self.explained(|| Transaction::new_unchecked(&self.db, Immediate))?;
        let (value, effort) = Effort::during(work);
        if let Some(effort) = effort {
            let place = std::panic::Location::caller();
            faults::fault(format!(
                "a bug in agentmash: slow work ({effort:?}) under the room's write lock at {place}"
            ));
        }
        let value = value?;
        self.explained(|| transaction.commit())?;
        self.keep_log_short()?;
        Ok(value)
    }

    /// Fails if the room stays locked. It comes before work that leaves traces elsewhere, and has to be stored.
    pub fn await_turn(&self) -> Result<()> {
        self.write(|| Ok(()))
    }

    /// Damage or a full disk can show at any statement, long after the file opened well.
    fn explained<T>(&self, statement: impl FnOnce() -> rusqlite::Result<T>) -> Result<T> {
        statement().map_err(|error| match error.sqlite_error_code() {
            Some(ErrorCode::ConstraintViolation | ErrorCode::Unknown) => error.into(),
            _ => self.failed(error.into()),
        })
    }

    /// Explains an error, and sets the file aside if it shows damage, so that the next to open the room finds it sound.
    fn failed(&self, error: anyhow::Error) -> anyhow::Error {
        let error = explain(&self.path, error);
        match is_damaged(&error).then(|| recovery::set_aside(&self.path, self.identity)) {
            Some(Err(stuck)) => stuck,
            _ => error,
        }
    }

    /// Undoes [`Self::send_new_records`].
    pub fn keep_new_records_here(&self) {
        self.sends.set(false);
    }

    pub fn has_written(&self) -> bool {
        self.db.total_changes() > 0
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.run_counting(sql, params).map(drop)
    }

    /// Gives the number of rows that were changed.
    fn run_counting(&self, sql: &str, params: impl Params) -> Result<usize> {
        let changed = self.explained(|| self.db.prepare_cached(sql)?.execute(params))?;
        self.keep_log_short().map(|()| changed)
    }

    fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        self.explained(|| self.db.prepare_cached(sql)?.exists(params))
    }

    /// The first column of the first row, unless there is no row or it is null.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.one(sql, params, |row| row.get(0))?.flatten())
    }

    fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl Fn(&Row) -> SqlResult<T>,
    ) -> Result<Option<T>> {
        self.explained(|| self.db.prepare_cached(sql)?.query_row(params, read).optional())
    }

    fn all<T>(&self, sql: &str, params: impl Params, read: impl Fn(&Row) -> SqlResult<T>) -> Result<Vec<T>> {
        self.explained(|| self.db.prepare_cached(sql)?.query_map(params, read)?.collect())
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).context("cannot write a record")
}

fn from_json<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    serde_json::from_slice(row.get_ref(column)?.as_bytes()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into()))
}
