//! Values by key. A memo is forgotten with the records of its age, and the rest stay.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Room, from_json, to_json};
use crate::base::clock;

impl Room {
    pub fn meta<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.one("SELECT value FROM meta WHERE key = ?", [key], |row| from_json(row, 0))
    }

    /// A value of `meta` that can be worked out again, so that one in another version's form counts as none.
    pub(super) fn cached<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.readable("SELECT value FROM meta WHERE key = ?", key)
    }

    /// The JSON that `sql` selects by `key`, unless it is in another version's form.
    fn readable<T: DeserializeOwned>(&self, sql: &str, key: &str) -> Result<Option<T>> {
        Ok(self.one(sql, [key], |row| Ok(from_json(row, 0).ok()))?.flatten())
    }

    pub fn set_meta(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", params![key, to_json(value)?])
    }

    /// A fact that was worked out before. Its key names everything that it depends on, such as object ids.
    pub fn recall<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.readable("SELECT body FROM memos WHERE key = ?", key)
    }

    pub fn remember(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO memos VALUES (?, ?, ?)", params![key, clock::now(), to_json(value)?])
    }

    /// Reads, changes and stores a memo as the room's only writer. A missing one starts as the default.
    pub fn update_memo<M, T>(&self, key: &str, change: impl FnOnce(&mut M) -> T) -> Result<T>
    where
        M: Default + Serialize + DeserializeOwned,
    {
        self.write(|| {
            let mut memo = self.recall(key)?.unwrap_or_default();
            let value = change(&mut memo);
            self.remember(key, &memo).map(|()| value)
        })
    }

    /// Whether [`Self::memo`] has an answer.
    pub fn has_memo(&self, key: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM memos WHERE key = ?", [format!("{} {key}", env!("CARGO_PKG_VERSION"))])
    }

    /// What `compute` gave before, in this version. Another version's answer may mean something else.
    pub fn memo<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.memoised(key)? {
            return Ok(value);
        }
        let value = compute()?;
        self.remember(&of_this_version(key), &value)?;
        Ok(value)
    }

    /// What [`Self::memo`] has worked out already.
    pub fn memoised<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.recall(&of_this_version(key))
    }
}

fn of_this_version(key: &str) -> String {
    format!("{} {key}", env!("CARGO_PKG_VERSION"))
}
