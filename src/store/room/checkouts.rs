//! The checkouts on this machine that belong to the room.

use std::path::{Path, PathBuf};

use analysis::record::CheckoutId;
use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Room, from_json, to_json};

/// How far a checkout has been followed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    /// When agentmash first ran there. `None` for a clone that was only noticed from outside.
    pub since: Option<i64>,
    /// The id of its repository, which cannot be worked out once the checkout is gone.
    pub repo: Option<String>,
    /// When its working tree was last compared.
    pub compared: Option<i64>,
    /// HEAD, its branch and its newest reflog entry when commits were last looked for.
    pub head: Option<String>,
    pub branch: Option<String>,
    pub last_move: String,
    /// The number of its newest footprint.
    pub counter: i64,
}

fn checkout_id(row: &Row<'_>) -> rusqlite::Result<CheckoutId> {
    row.get::<_, String>(0).map(CheckoutId::new)
}

fn top(row: &Row<'_>) -> rusqlite::Result<PathBuf> {
    Ok(githook::hooks::path_from_bytes(row.get_ref("top")?.as_blob()?))
}

impl Room {
    pub fn checkout(&self, id: &CheckoutId) -> Result<Option<Known>> {
        self.one("SELECT body FROM checkouts WHERE id = ?", [id.as_str()], |row| from_json(row, 0))
    }

    /// Where a checkout was last seen.
    pub fn top_of(&self, id: &CheckoutId) -> Result<Option<PathBuf>> {
        self.one("SELECT top FROM checkouts WHERE id = ?", [id.as_str()], top)
    }

    /// When a checkout's working tree was last compared.
    pub fn last_compared(&self, id: &CheckoutId) -> Result<Option<i64>> {
        Ok(self.checkout(id)?.and_then(|known| known.compared))
    }

    pub fn update_checkout(
        &self,
        id: &CheckoutId,
        top: &Path,
        change: impl FnOnce(&mut Known),
    ) -> Result<Known> {
        self.write(|| {
            let mut known = self.checkout(id)?.unwrap_or_default();
            change(&mut known);
            let values = params![id.as_str(), top.as_os_str().as_encoded_bytes(), to_json(&known)?];
            self.run("INSERT OR REPLACE INTO checkouts VALUES (?, ?, ?)", values)?;
            Ok(known)
        })
    }

    /// Each checkout's id and top.
    pub fn checkouts(&self) -> Result<Vec<(CheckoutId, PathBuf)>> {
        self.all("SELECT id, top FROM checkouts", [], |row| Ok((checkout_id(row)?, top(row)?)))
    }

    pub fn forget_checkout(&self, id: &CheckoutId) -> Result<()> {
        self.run("DELETE FROM checkouts WHERE id = ?", [id.as_str()])
    }

    /// The checkouts that an agent or a commit has reported from since `since`.
    pub fn reporting_checkouts(&self, since: i64) -> Result<Vec<CheckoutId>> {
        let sql = "SELECT DISTINCT checkout FROM records WHERE ts >= ? AND checkout IS NOT NULL AND session NOT LIKE 'worktree-%'";
        self.all(sql, [since], checkout_id)
    }
}
