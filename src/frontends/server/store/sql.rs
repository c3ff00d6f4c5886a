//! The little that the store asks of a database. Statements are written once, in SQL that both understand,
//! except for the few that run for every record.

use anyhow::{Context, Result, bail};

use super::Signal;

/// A released migration is never edited: a change is one more entry.
pub const MIGRATIONS: &[&str] = &[include_str!("migrations/001.sql"), include_str!("migrations/002.sql")];

#[derive(Debug, Clone, Copy)]
pub enum Param<'a> {
    Int(Option<i64>),
    Text(Option<&'a str>),
}

impl From<i64> for Param<'_> {
    fn from(number: i64) -> Self {
        Self::Int(Some(number))
    }
}

impl From<Option<i64>> for Param<'_> {
    fn from(number: Option<i64>) -> Self {
        Self::Int(number)
    }
}

impl<'a> From<&'a str> for Param<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(Some(text))
    }
}

impl<'a> From<Option<&'a str>> for Param<'a> {
    fn from(text: Option<&'a str>) -> Self {
        Self::Text(text)
    }
}

macro_rules! params {
    ($($value:expr),* $(,)?) => { vec![$($crate::frontends::server::store::sql::Param::from($value)),*] };
}
pub(super) use params;

#[derive(Debug)]
pub enum Cell {
    Null,
    Int(i64),
    Text(String),
}

/// A row, read from left to right.
#[derive(Debug)]
pub struct Row(std::vec::IntoIter<Cell>);

impl Row {
    pub fn new(cells: Vec<Cell>) -> Self {
        Self(cells.into_iter())
    }

    pub fn maybe_int(&mut self) -> Result<Option<i64>> {
        match self.0.next() {
            Some(Cell::Null) => Ok(None),
            Some(Cell::Int(number)) => Ok(Some(number)),
            _ => bail!("the database has something else where a number belongs"),
        }
    }

    pub fn maybe_text(&mut self) -> Result<Option<String>> {
        match self.0.next() {
            Some(Cell::Null) => Ok(None),
            Some(Cell::Text(text)) => Ok(Some(text)),
            _ => bail!("the database has something else where text belongs"),
        }
    }

    pub fn int(&mut self) -> Result<i64> {
        self.maybe_int()?.context("the database has null where a number belongs")
    }

    pub fn text(&mut self) -> Result<String> {
        self.maybe_text()?.context("the database has null where text belongs")
    }
}

/// A statement about many rows. SQLite runs it once for each row, which is cheap with no network between.
pub struct Bulk {
    pub each: &'static str,
    /// For PostgreSQL, which runs it once. Each parameter is an array of that column's values.
    pub arrays: &'static str,
}

pub trait Sql: Send {
    fn query(&mut self, sql: &str, params: &[Param<'_>]) -> Result<Vec<Row>>;
    fn bulk(&mut self, sql: &Bulk, rows: &[Vec<Param<'_>>]) -> Result<Vec<Row>>;
    /// Gives the number of rows changed.
    fn run(&mut self, sql: &str, params: Vec<Param<'_>>) -> Result<u64>;
    fn script(&mut self, sql: &str) -> Result<()>;
    fn begin(&mut self) -> Result<()>;
    /// Commits, and with that tells the other servers on this database.
    fn commit(&mut self, signals: &[Signal]) -> Result<()>;
    fn roll_back(&mut self);
    /// Keeps other servers from migrating until this transaction ends.
    fn lock_schema(&mut self) -> Result<()>;
}

type ReadRow<T> = fn(&mut Row) -> Result<T>;

impl dyn Sql + '_ {
    pub fn all<T>(&mut self, sql: &str, params: Vec<Param<'_>>, read: ReadRow<T>) -> Result<Vec<T>> {
        self.query(sql, &params)?.iter_mut().map(read).collect()
    }

    pub fn one<T>(&mut self, sql: &str, params: Vec<Param<'_>>, read: ReadRow<T>) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    pub fn number(&mut self, sql: &str, params: Vec<Param<'_>>) -> Result<Option<i64>> {
        Ok(self.one(sql, params, Row::maybe_int)?.flatten())
    }
}

/// Applies the migrations that the database lacks. The caller's transaction makes that all or none.
pub fn migrate(db: &mut dyn Sql, migrations: &[&str]) -> Result<()> {
    db.lock_schema()?;
    db.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")?;
    let from = db.number("SELECT max(version) FROM migrations", params![])?.unwrap_or(0) as usize;
    if from > migrations.len() {
        bail!("it has format {from}, and this version of agentmash knows formats up to {}", migrations.len());
    }
    for (done, sql) in migrations.iter().enumerate().skip(from) {
        db.script(sql)?;
        db.run("INSERT INTO migrations VALUES ($1)", params![done as i64 + 1])?;
    }
    Ok(())
}
