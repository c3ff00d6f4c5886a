//! Values by key. A memo is forgotten with the records of its age, and the rest stay.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Room, from_json, to_json};

impl Room {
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
}
