//! Files on this machine: their last known state, what each actor has read of them, and edits on their way.

use analysis::blame::Marks;
use analysis::content::Version;
use analysis::diff::Lines;
use analysis::fingerprint::Fingerprint;
use analysis::record::{CheckoutId, Edit, Record};
use analysis::time::MINUTE;
use anyhow::Result;
use githook::{ObjectId, object_id};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Room, from_json, to_json};
use crate::base::clock;

/// An edit that is waiting this long for the person's approval is no longer about to happen.
const INTENT_LIFE: i64 = 10 * MINUTE;

/// A working file as it was last seen.
#[derive(Debug, Clone)]
pub struct Snapshot {
    pub ts: i64,
    pub state: u64,
    /// Its blob in HEAD at the time.
    pub head: Option<ObjectId>,
    pub dirty: bool,
    pub print: Fingerprint,
}

impl Snapshot {
    /// Stands for a state that the file had under another path. It equals no content's, so the move is a change.
    pub const ELSEWHERE: u64 = u64::MAX;
}

/// A file as one actor knows it.
#[derive(Debug, Clone)]
pub struct View {
    /// The end of the log when the actor last knew all of the file.
    pub seq: i64,
    pub head: Option<ObjectId>,
    pub print: Fingerprint,
}

/// An edit that was let through and has not been reported yet.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Intent {
    #[serde(skip)]
    pub actor: i64,
    /// The edit's record, but for its time and footprint.
    pub record: Record<Edit>,
    pub call: Option<String>,
    /// The state that the file will have.
    pub state: u64,
    pub quoted: Vec<Lines>,
    /// Someone saw the result on disk before the edit's own report, and recorded it.
    pub landed: bool,
    #[serde(skip)]
    pub version: Option<Version>,
    #[serde(skip)]
    pub marks: Marks,
}

fn blob(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<ObjectId>> {
    Ok(row.get_ref(column)?.as_str_or_null()?.and_then(object_id))
}

fn print(row: &Row<'_>, column: usize) -> rusqlite::Result<Fingerprint> {
    Ok(Fingerprint::from_bytes(row.get_ref(column)?.as_blob()?))
}

fn snapshot(row: &Row<'_>) -> rusqlite::Result<Snapshot> {
    let state = row.get::<_, i64>(1)? as u64;
    Ok(Snapshot { ts: row.get(0)?, state, head: blob(row, 2)?, dirty: row.get(3)?, print: print(row, 4)? })
}

impl Room {
    pub fn snapshot(&self, checkout: &CheckoutId, path: &str) -> Result<Option<Snapshot>> {
        let sql = "SELECT ts, state, head, dirty, print FROM snapshots WHERE checkout = ? AND path = ?";
        self.one(sql, [checkout.as_str(), path], snapshot)
    }

    pub fn set_snapshot(&self, checkout: &CheckoutId, path: &str, snapshot: &Snapshot) -> Result<()> {
        let Snapshot { ts, state, head, dirty, print } = snapshot;
        let head = head.map(|id| id.to_string());
        let values = params![checkout.as_str(), path, ts, *state as i64, head, dirty, print.to_bytes()];
        self.run("INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?)", values)
    }

    /// The files that differed from HEAD when last seen: path, time, and whether the file was missing.
    pub fn dirty_snapshots(&self, checkout: &CheckoutId) -> Result<Vec<(String, i64, bool)>> {
        let sql = "SELECT path, ts, state = 0 FROM snapshots WHERE checkout = ? AND dirty";
        self.all(sql, [checkout.as_str()], |row| row.try_into())
    }

    /// Those of them that were missing.
    pub fn missing_paths(&self, checkout: &CheckoutId) -> Result<Vec<String>> {
        let dirty = self.dirty_snapshots(checkout)?.into_iter();
        Ok(dirty.filter_map(|(path, _, is_missing)| is_missing.then_some(path)).collect())
    }

    /// Whether a file has been found changed since `since`, in a way that no edit in the log tells of.
    pub fn has_unlisted_changes(&self, checkout: &CheckoutId, since: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM snapshots AS seen WHERE checkout = ?1 AND dirty AND ts >= ?2 AND NOT EXISTS (
                       SELECT 1 FROM records INDEXED BY records_by_path CROSS JOIN marks USING (seq)
                       WHERE path = seen.path AND origin = 0 AND checkout = ?1 AND stored >= ?2 AND marks.state = seen.state)";
        self.exists(sql, params![checkout.as_str(), since])
    }

    /// Whether any other checkout has reported on `path` since then.
    pub fn has_news_from_others(&self, checkout: &CheckoutId, path: &str, since: i64) -> Result<bool> {
        let sql =
            "SELECT 1 FROM records INDEXED BY records_by_path WHERE path = ? AND checkout != ? AND ts >= ?";
        self.exists(sql, params![path, checkout.as_str(), since])
    }

    /// The dirty files whose fingerprints are [outdated](Fingerprint::is_outdated), or whose move is half recorded.
    pub fn outdated_snapshots(&self, checkout: &CheckoutId) -> Result<Vec<String>> {
        let sql = "SELECT path FROM snapshots WHERE checkout = ? AND dirty
                   AND (state = ? OR length(print) > 0 AND length(print) % 8 = 0)";
        self.all(sql, params![checkout.as_str(), Snapshot::ELSEWHERE as i64], |row| row.get(0))
    }

    /// The actors that have a view of a file.
    pub fn readers(&self, checkout: &CheckoutId, path: &str) -> Result<Vec<i64>> {
        let sql =
            "SELECT actor FROM views WHERE actor IN (SELECT key FROM actors) AND checkout = ? AND path = ?";
        self.all(sql, [checkout.as_str(), path], |row| row.get(0))
    }

    pub fn view(&self, actor: i64, checkout: &CheckoutId, path: &str) -> Result<Option<View>> {
        let sql = "SELECT seq, head, print FROM views WHERE actor = ? AND checkout = ? AND path = ?";
        self.one(sql, params![actor, checkout.as_str(), path], |row| {
            Ok(View { seq: row.get(0)?, head: blob(row, 1)?, print: print(row, 2)? })
        })
    }

    pub fn set_view(&self, actor: i64, checkout: &CheckoutId, path: &str, view: &View) -> Result<()> {
        let head = view.head.map(|id| id.to_string());
        let values =
            params![actor, checkout.as_str(), path, clock::now(), view.seq, head, view.print.to_bytes()];
        self.run("INSERT OR REPLACE INTO views VALUES (?, ?, ?, ?, ?, ?, ?)", values)
    }

    /// The edits on their way to this path in any checkout, newest first.
    pub fn intents(&self, path: &str) -> Result<Vec<Intent>> {
        let sql =
            "SELECT actor, body, version, marks FROM intents WHERE path = ? AND ts >= ? ORDER BY rowid DESC";
        self.all(sql, params![path, clock::now() - INTENT_LIFE], |row| {
            let version = Version::from_bytes(row.get_ref(2)?.as_blob()?);
            let marks = Marks::from_bytes(row.get_ref(3)?.as_blob()?);
            Ok(Intent { actor: row.get(0)?, version, marks, ..from_json(row, 1)? })
        })
    }

    /// The same in one checkout.
    pub fn intents_in(&self, checkout: &CheckoutId, path: &str) -> Result<Vec<Intent>> {
        let intents = self.intents(path)?.into_iter();
        Ok(intents.filter(|intent| intent.record.checkout_id.as_ref() == Some(checkout)).collect())
    }

    /// The paths of a checkout's edits that have been let through and not seen on disk.
    pub fn announced_paths(&self, checkout: &CheckoutId) -> Result<Vec<String>> {
        let sql =
            "SELECT DISTINCT path FROM intents WHERE checkout = ? AND ts >= ? AND NOT body ->> '$.landed'";
        self.all(sql, params![checkout.as_str(), clock::now() - INTENT_LIFE], |row| row.get(0))
    }

    /// Replaces the actor's earlier intent for the same file.
    pub fn save_intent(&self, intent: &Intent) -> Result<()> {
        let Intent { actor, record, marks, .. } = intent;
        let (path, checkout) = (&record.file.path, record.checkout_id.as_deref());
        let sql = "DELETE FROM intents WHERE (path = ? AND checkout = ? AND actor = ?) OR ts < ?";
        self.run(sql, params![path, checkout, actor, self.trusted_time()? - INTENT_LIFE])?;
        let version = intent.version.as_ref().map(Version::to_bytes).unwrap_or_default();
        let values = params![path, checkout, actor, record.ts, to_json(intent)?, version, marks.to_bytes()];
        self.run("INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?, ?)", values)
    }

    /// The same, unless this intent has been dropped or replaced since it was read.
    pub fn update_intent(&self, intent: &Intent) -> Result<()> {
        let Intent { actor, record, .. } = intent;
        let sql = "SELECT 1 FROM intents WHERE path = ? AND checkout = ? AND actor = ? AND ts = ?";
        let stands =
            self.exists(sql, params![record.file.path, record.checkout_id.as_deref(), actor, record.ts])?;
        if stands { self.save_intent(intent) } else { Ok(()) }
    }

    /// Drops an actor's intents: those for one path, or all.
    pub fn drop_intents(&self, actor: i64, path: Option<&str>) -> Result<()> {
        self.run("DELETE FROM intents WHERE actor = ?1 AND (?2 IS NULL OR path = ?2)", params![actor, path])
    }
}
