//! Finding claims, what ends them, and resolutions in the log.

use analysis::record::{Record, SessionId};
use anyhow::Result;
use rusqlite::params;

use super::log::record;
use super::{Room, to_json};

impl Room {
    /// The claims that expire after `after`, followed by whatever may have ended them. In a room with no such
    /// claim this is one look into an index.
    pub fn claim_records(&self, after: i64) -> Result<Vec<Record>> {
        let sql = "SELECT ts, body, seq FROM records INDEXED BY claims_by_expiry
                   WHERE kind = 'claim' AND body ->> '$.claim.expires_ts' > ?";
        let mut claims = self.all(sql, [after], |row| Ok((row.get::<_, i64>(2)?, record(row)?)))?;
        claims.sort_by_key(|(seq, _)| *seq);
        let mut records: Vec<Record> = claims.into_iter().map(|(_, record)| record).collect();
        let Some(oldest) = records.iter().map(|record| record.ts).min() else { return Ok(records) };
        let sessions: Vec<&SessionId> = records.iter().map(|record| &record.session_id).collect();
        // A release may come from a machine whose clock is behind.
        let sql = "SELECT ts, body FROM records INDEXED BY claim_ends
                   WHERE kind IN ('release', 'settled', 'session_end') AND ts >= ?
                   AND (kind != 'session_end' OR session IN (SELECT value FROM json_each(?)))";
        let since = oldest.saturating_sub(analysis::time::DAY);
        records.extend(self.all(sql, params![since, to_json(&sessions)?], record)?);
        Ok(records)
    }

    pub fn resolutions_of(&self, path: &str) -> Result<Vec<Record>> {
        self.all("SELECT ts, body FROM records WHERE path = ? AND kind = 'resolution'", [path], record)
    }

    /// Whether a commit was reported on this branch since `since`.
    pub fn has_commit_on(&self, branch: &str, since: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM records WHERE ts >= ? AND branch = ? AND kind = 'edit'
                   AND body ->> '$.commit' IS NOT NULL LIMIT 1";
        self.exists(sql, params![since, branch])
    }
}
