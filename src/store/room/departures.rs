//! Files that have left their path, kept as they were last known in case they turn up at another.
//!
//! Their snapshots and views lie in the usual tables, under a checkout id of their own, and age with the rest.

use analysis::record::CheckoutId;
use anyhow::Result;
use githook::ObjectId;
use rusqlite::params;

use super::{Room, Snapshot};

fn gone(checkout: &CheckoutId) -> CheckoutId {
    CheckoutId::new(format!("{checkout} gone"))
}

/// Naming the actors lets the search use the index of views.
const OF_PATH: &str = "actor IN (SELECT key FROM actors) AND checkout = ?1 AND path = ?2";

impl Room {
    pub fn departure(&self, checkout: &CheckoutId, path: &str) -> Result<Option<Snapshot>> {
        self.snapshot(&gone(checkout), path)
    }

    /// Sets aside a file's `last` state, and what each actor had read of it.
    pub fn set_departure(&self, checkout: &CheckoutId, path: &str, last: &Snapshot) -> Result<()> {
        let gone = gone(checkout);
        self.set_snapshot(&gone, path, last)?;
        self.run(&format!("DELETE FROM views WHERE {OF_PATH}"), [&gone, path])?;
        let sql = format!(
            "INSERT INTO views SELECT actor, ?3, path, ts, seq, NULL, print FROM views WHERE {OF_PATH}"
        );
        self.run(&sql, [checkout.as_str(), path, &gone])
    }

    /// Gives the views of a file that has left to the one at `to`, whose blob in HEAD is `head`.
    pub fn pass_views(
        &self,
        checkout: &CheckoutId,
        from: &str,
        to: &str,
        head: Option<ObjectId>,
    ) -> Result<()> {
        let gone = gone(checkout);
        let sql = format!(
            "INSERT OR REPLACE INTO views SELECT actor, ?3, ?4, ts, seq, ?5, print FROM views WHERE {OF_PATH}"
        );
        self.run(&sql, params![gone.as_str(), from, checkout.as_str(), to, head.map(|id| id.to_string())])
    }

    /// Notes that a file which left has turned up at `ts`.
    pub fn end_departure(&self, checkout: &CheckoutId, path: &str, ts: i64) -> Result<()> {
        let sql = "UPDATE snapshots SET ts = ?, state = 0, print = x'' WHERE checkout = ? AND path = ?";
        self.run(sql, params![ts, gone(checkout).as_str(), path])
    }

    /// The files that have left and not turned up, each with its last state.
    pub fn departures(&self, checkout: &CheckoutId) -> Result<Vec<(String, u64)>> {
        self.last_states(&gone(checkout))
    }

    /// The files that were there when last seen, each with its state. Uncommitted and recent ones come first.
    pub fn last_states(&self, checkout: &CheckoutId) -> Result<Vec<(String, u64)>> {
        let sql = "SELECT path, state FROM snapshots WHERE checkout = ? AND state != 0 ORDER BY dirty DESC, ts DESC";
        self.all(sql, [checkout.as_str()], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)))
    }
}
