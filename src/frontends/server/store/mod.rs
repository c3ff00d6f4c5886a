//! Everything the server keeps, as operations on rooms, credentials and logs. All of them block.

mod append;
mod checkouts;
mod credentials;
mod dates;
mod denied;
mod joining;
mod keys;
mod members;
mod postgres;
mod purges;
mod readers;
mod records;
mod rooms;
mod sql;
mod sqlite;
#[cfg(test)]
mod tests;
mod tls;

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub use append::{Batch, Outcome};
pub use credentials::{Credential, Holding, Kind, Minted, Use, hash};
pub use denied::Denied;
pub use joining::Joining;
pub use members::{Member, member_id};
use readers::{Connect, Readers};
pub use records::{Entry, Place};
pub use rooms::{Admitted, AuditContext, Room, RoomId};
use sql::Sql;

#[derive(Clone)]
pub enum Database {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Database {
    pub fn parse(text: &str) -> Result<Self> {
        match text.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Self::Postgres(text.to_owned())),
            Some(_) => bail!("the database is neither a file nor a postgres:// URL"),
            // An absolute path is never one of SQLite's special names.
            None => Ok(Self::Sqlite(std::path::absolute(text)?)),
        }
    }
}

/// A URL is never shown, since a password can stand in several places in it.
impl fmt::Display for Database {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(out),
            Self::Postgres(_) => out.write_str("the PostgreSQL database"),
        }
    }
}

/// What a commit changed, on this server or another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Signal {
    #[serde(serialize_with = "write_batch", deserialize_with = "read_batch")]
    Records(Arc<Batch>),
    /// The room has records that were too long to pass on.
    Grew(RoomId),
    /// The room's credentials or policy changed, or it was deleted.
    Changed(RoomId),
    /// Anything may have happened while this server was not listening.
    Missed,
}

fn write_batch<S: serde::Serializer>(batch: &Batch, to: S) -> Result<S::Ok, S::Error> {
    batch.serialize(to)
}

fn read_batch<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Arc<Batch>, D::Error> {
    Batch::deserialize(from).map(Arc::new)
}

pub type Listener = dyn Fn(Signal) + Send + Sync;

/// The one connection that writes.
struct Writer {
    db: Mutex<Box<dyn Sql>>,
    listener: Arc<Listener>,
}

impl Writer {
    /// Runs `work` in a transaction. The signals that it leaves are given out once that has committed.
    fn write<T>(&self, work: impl FnOnce(&mut dyn Sql, &mut Vec<Signal>) -> Result<T>) -> Result<T> {
        let mut db = self.db.lock().unwrap_or_else(|poisoned| {
            let mut db = poisoned.into_inner();
            db.roll_back();
            self.db.clear_poison();
            db
        });
        let mut signals = Vec::new();
        db.begin()?;
        let done = work(&mut **db, &mut signals).and_then(|answer| db.commit(&signals).map(|()| answer));
        match done {
            Ok(_) => signals.into_iter().for_each(&*self.listener),
            Err(_) => db.roll_back(),
        }
        done
    }
}

pub struct Store {
    readers: Readers,
    writer: Arc<Writer>,
    queue: append::Queue,
}

impl Store {
    /// Opens and migrates the database. `listener` hears of every commit, by any server, and must not block.
    pub fn open(database: &Database, listener: Arc<Listener>) -> Result<Self> {
        let sender = crate::base::ids::random(12)?;
        let mut shared = None;
        let connect: Connect = match database.clone() {
            Database::Sqlite(path) => {
                sqlite::create(&path)?;
                Box::new(move || Ok(Box::new(sqlite::Sqlite::open(&path)?)))
            }
            Database::Postgres(url) => {
                let (target, sender) = (shared.insert(tls::Target::new(&url)?).clone(), sender.clone());
                Box::new(move || Ok(Box::new(postgres::Postgres::new(target.clone(), sender.clone())?)))
            }
        };
        let writer = Arc::new(Writer { db: Mutex::new(connect()?), listener });
        writer.write(|db, _| sql::migrate(db, sql::MIGRATIONS))?;
        if let Some(target) = shared {
            postgres::listen(target, sender, Arc::downgrade(&writer.listener))?;
        }
        let queue = append::Queue::start(writer.clone())?;
        Ok(Self { readers: Readers::new(connect), writer, queue })
    }

    fn read<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        self.readers.lend(work)
    }

    pub fn ping(&self) -> Result<()> {
        self.read(|db| db.number("SELECT max(version) FROM migrations", Vec::new()).map(drop))
    }
}
