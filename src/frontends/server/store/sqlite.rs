//! One connection to a SQLite file.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ToSql, params_from_iter};

use super::Signal;
use super::sql::{Bulk, Cell, Param, Row, Sql};

pub struct Sqlite(Connection);

/// Makes the file for its owner alone. SQLite gives its side files the same mode.
pub fn create(path: &Path) -> std::io::Result<()> {
    match crate::base::platform::private_file().write(true).create_new(true).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        db.busy_timeout(Duration::from_secs(10))?;
        db.set_prepared_statement_cache_capacity(64);
        // A record is on disk before it is acknowledged, and what is purged is overwritten.
        db.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
                          PRAGMA journal_size_limit = 16777216; PRAGMA cache_size = -2000",
        )?;
        Ok(Self(db))
    }
}

impl ToSql for Param<'_> {
    fn to_sql(&self, to: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Int(number) => number.to_sql(to),
            Self::Text(text) => text.to_sql(to),
        }
    }
}

fn row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Row> {
    let cell = |index| {
        row.get_ref(index).map(|value| match value {
            ValueRef::Integer(number) => Cell::Int(number),
            ValueRef::Text(text) => Cell::Text(String::from_utf8_lossy(text).into_owned()),
            _ => Cell::Null,
        })
    };
    (0..row.as_ref().column_count()).map(cell).collect::<Result<_, _>>().map(Row::new)
}

/// SQLite numbers `$2` by where it first stands, and `?2` by its digit.
fn numbered(sql: &str) -> String {
    sql.replace('$', "?")
}

impl Sql for Sqlite {
    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>> {
        let mut statement = self.0.prepare_cached(&numbered(sql))?;
        Ok(statement.query_map(params_from_iter(params), row)?.collect::<rusqlite::Result<_>>()?)
    }

    fn bulk(&mut self, sql: &Bulk, rows: &[Vec<Param<'_>>]) -> Result<Vec<Row>> {
        let (mut statement, mut found) = (self.0.prepare_cached(&numbered(sql.each))?, Vec::new());
        for params in rows {
            for answer in statement.query_map(params_from_iter(params), row)? {
                found.push(answer?);
            }
        }
        Ok(found)
    }

    fn run(&mut self, sql: &str, params: Vec<Param<'_>>) -> Result<u64> {
        Ok(self.0.prepare_cached(&numbered(sql))?.execute(params_from_iter(params))? as u64)
    }

    fn script(&mut self, sql: &str) -> Result<()> {
        Ok(self.0.execute_batch(sql)?)
    }

    fn begin(&mut self) -> Result<()> {
        self.script("BEGIN IMMEDIATE")
    }

    fn commit(&mut self, _: &[Signal]) -> Result<()> {
        self.script("COMMIT")
    }

    fn roll_back(&mut self) {
        // This fails only when an error has already ended the transaction.
        let _ = self.script("ROLLBACK");
    }

    /// The transaction already has the whole file to itself.
    fn lock_schema(&mut self) -> Result<()> {
        Ok(())
    }
}
