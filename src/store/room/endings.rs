//! Work on other machines that is over, though its own checkout has not said so.

use analysis::record::{CheckoutId, Ending, Record};
use anyhow::Result;
use githook::Branch;
use rusqlite::params;

use super::log::record;
use super::{Hex, Room, to_json};
use crate::base::clock;

/// The received records that an ending covers.
const COVERED: &str = "path IN (SELECT value FROM json_each(?1)) AND origin = 2 AND checkout = ?2 AND branch IS ?3 AND counter <= ?4";

impl Room {
    /// Notes that a clone has just been found to have lost a fetched branch.
    pub fn note_pruned(&self, repo: &str, branch: &Branch) -> Result<()> {
        self.remember(
            &format!("pruned {repo} {}", branch.short()),
            &(&branch.name, Hex(branch.tip), clock::now()),
        )
    }

    /// The last such branch with this short name, and when that was.
    pub fn pruned(&self, repo: &str, short: &str) -> Result<Option<(Branch, i64)>> {
        let noted = self.recall(&format!("pruned {repo} {short}"))?;
        Ok(noted.map(|(name, Hex(tip), ts)| (Branch { name, tip }, ts)))
    }

    /// Marks the records that an ending on `branch` covers, so that no query of received work need look for endings.
    pub fn apply_ending(&self, branch: Option<&str>, ending: &Ending) -> Result<()> {
        let (paths, checkout) = (to_json(&ending.paths)?, ending.checkout.as_str());
        match &ending.landed {
            Some(landing) => self.run(
                &format!("UPDATE records SET body = json_insert(body, '$.footprint.landed', json(?5)) WHERE {COVERED} AND NOT emptied"),
                params![paths, checkout, branch, ending.counter, to_json(landing)?],
            ),
            None => self.run(
                &format!("UPDATE records SET emptied = 1 WHERE {COVERED}"),
                params![paths, checkout, branch, ending.counter],
            ),
        }
    }

    /// The endings since `since` that came after the record `seq`.
    pub fn endings(&self, since: i64, seq: i64) -> Result<Vec<Record>> {
        let sql = "SELECT ts, body FROM records INDEXED BY claim_ends
                   WHERE kind IN ('release', 'settled', 'session_end') AND ts >= ? AND seq > ?
                   AND kind = 'settled' AND body -> '$.ended' IS NOT NULL";
        self.all(sql, [since, seq], record)
    }

    pub fn has_heard_from(&self, checkout: &CheckoutId, since: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM records INDEXED BY records_by_time WHERE ts >= ? AND checkout = ?";
        self.exists(sql, params![since, checkout.as_str()])
    }

    /// Whether one of this machine's checkouts has edited a branch since its record with this `counter`.
    pub fn has_edited_after(&self, checkout: &CheckoutId, branch: &str, counter: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM footprints CROSS JOIN records USING (checkout, branch, path)
                   WHERE checkout = ? AND branch = ? AND origin = 0 AND kind = 'edit' AND counter > ?";
        self.exists(sql, params![checkout.as_str(), branch, counter])
    }

    /// The name that a server has filed a checkout's records under, since it began to report.
    pub fn filed_name(&self, checkout: &CheckoutId, since: i64) -> Result<Option<String>> {
        let sql = "SELECT body ->> '$.developer' FROM records INDEXED BY records_by_time
                   WHERE ts >= ? AND checkout = ? AND server_seq > 0 AND body -> '$.commit' IS NULL ORDER BY ts DESC LIMIT 1";
        self.value(sql, params![since, checkout.as_str()])
    }
}
