//! The connections that read. They are opened as they are needed, and lent to one thread at a time.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Result, bail};

use super::sql::Sql;
use crate::frontends::server::lock;

const MAX_READERS: usize = 8;
const FREE_WITHIN: Duration = Duration::from_secs(5);

pub type Connect = Box<dyn Fn() -> Result<Box<dyn Sql>> + Send + Sync>;

#[derive(Default)]
struct Pool {
    idle: Vec<Box<dyn Sql>>,
    busy: usize,
}

pub struct Readers {
    connect: Connect,
    pool: Mutex<Pool>,
    returned: Condvar,
}

impl Readers {
    pub fn new(connect: Connect) -> Self {
        Self { connect, pool: Mutex::default(), returned: Condvar::new() }
    }

    pub fn lend<T>(&self, work: impl FnOnce(&mut dyn Sql) -> Result<T>) -> Result<T> {
        let waited =
            self.returned.wait_timeout_while(lock(&self.pool), FREE_WITHIN, |pool| pool.busy == MAX_READERS);
        let (mut pool, waited) = waited.unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            bail!("every connection to the database is busy");
        }
        pool.busy += 1;
        let mut loan = Loan { readers: self, db: pool.idle.pop() };
        drop(pool);
        match &mut loan.db {
            Some(db) => work(&mut **db),
            none => work(&mut **none.insert((self.connect)()?)),
        }
    }
}

struct Loan<'a> {
    readers: &'a Readers,
    db: Option<Box<dyn Sql>>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut pool = lock(&self.readers.pool);
        pool.idle.extend(self.db.take());
        pool.busy -= 1;
        self.readers.returned.notify_one();
    }
}
