//! What is left of edits once their records are pruned: who changed which file when, on which branch, and with
//! which agent.

use analysis::collision::past::{Agent, Touch};
use analysis::record::Kind;
use anyhow::Result;
use rusqlite::params;

use super::Room;
use super::log::record;

/// The time of the oldest record that the room has ever pruned.
const BEGAN: &str = "began";
/// Edits up to this time may have been deleted.
const FORGOTTEN: &str = "forgotten";

/// The agent shares the branch's column, after a line end, which no branch's name has.
fn pack(branch: Option<String>, agent: Option<Agent>) -> Result<Option<String>> {
    let Some(agent) = agent else { return Ok(branch) };
    Ok(Some(format!("{}\n{}", branch.unwrap_or_default(), serde_json::to_string(&agent)?)))
}

fn unpack(column: Option<String>) -> (Option<String>, Option<Agent>) {
    let Some((branch, agent)) = column.as_deref().and_then(|text| text.split_once('\n')) else {
        return (column, None);
    };
    ((!branch.is_empty()).then(|| branch.to_owned()), serde_json::from_str(agent).ok())
}

impl Room {
    /// Notes the edits among the records that the query `doomed` selects, given `horizon`.
    pub(super) fn keep_past(&self, doomed: &str, horizon: i64) -> Result<()> {
        let sql = format!(
            "SELECT ts, body, origin FROM records WHERE seq IN ({doomed}) AND origin != 1 ORDER BY ts"
        );
        let rows = self.all(&sql, [horizon], |row| {
            // A record that cannot be read must not keep the room from being pruned.
            Ok((row.get::<_, i64>(0)?, record::<Kind>(row).ok(), row.get::<_, i64>(2)?))
        })?;
        if let Some((oldest, ..)) = rows.first() {
            self.set_meta(BEGAN, &self.meta(BEGAN)?.unwrap_or(i64::MAX).min(*oldest))?;
        }
        for (record, origin) in rows.into_iter().filter_map(|(_, record, origin)| Some((record?, origin))) {
            if let Some(Touch { ts, developer, path, branch, agent }) = Touch::of(&record) {
                let branch = pack(branch, agent)?;
                let values = params![record.id.as_str(), ts, origin, developer, path, branch];
                self.run("INSERT OR IGNORE INTO past_edits VALUES (?, ?, ?, ?, ?, ?)", values)?;
            }
        }
        Ok(())
    }

    /// Deletes what is left of edits up to `ts`, and notes that nothing is known up to then.
    pub fn forget_past(&self, ts: i64) -> Result<()> {
        self.write(|| {
            self.run("DELETE FROM past_edits WHERE ts <= ?", [ts])?;
            self.set_meta(FORGOTTEN, &self.meta(FORGOTTEN)?.unwrap_or(i64::MIN).max(ts))
        })
    }

    /// A server can send a pruned record again, and then the record counts instead.
    pub fn past_edits(&self, since: i64) -> Result<Vec<Touch>> {
        let sql = "SELECT ts, developer, path, branch FROM past_edits
                   WHERE ts >= ? AND NOT EXISTS (SELECT 1 FROM records WHERE records.id = past_edits.id)";
        self.all(sql, [since], |row| {
            let (branch, agent) = unpack(row.get(3)?);
            Ok(Touch { ts: row.get(0)?, developer: row.get(1)?, path: row.get(2)?, branch, agent })
        })
    }

    /// The time after which no edit is missing, or `None` for a room in which nothing has ever happened.
    pub fn known_since(&self) -> Result<Option<i64>> {
        let oldest = self.value::<i64>("SELECT min(ts) FROM records", [])?;
        let (began, forgotten) = (oldest.into_iter().chain(self.meta(BEGAN)?).min(), self.meta(FORGOTTEN)?);
        Ok(began.map(|began| forgotten.unwrap_or(began).max(began)))
    }
}
