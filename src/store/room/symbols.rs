//! The index from what a file may spell to the files in which teammates' work may concern it.
//!
//! It only says where to look. A row that has gone stale costs a look, and never causes an advisory.

use std::collections::BTreeSet;

use analysis::record::{CheckoutId, Record};
use analysis::symbols::words::Cue;
use anyhow::Result;
use rusqlite::params;

use super::{Room, from_json, to_json};
use crate::base::clock;

/// Every cue, sorted and packed into one value, so that a hook reads a single row.
const DIGEST: &str = "symbol cues";
/// The number of the newest received record that a hook has put in the index.
const INDEXED: &str = "symbols received";

/// Each cue with a path that it leads to.
pub type Leads = BTreeSet<(Cue, String)>;

impl Room {
    pub fn cues(&self) -> Result<Vec<Cue>> {
        self.digest(DIGEST)
    }

    pub(super) fn digest(&self, key: &str) -> Result<Vec<Cue>> {
        let unpack = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|cue| Cue::from_le_bytes(*cue)).collect();
        let read = |row: &rusqlite::Row| Ok(unpack(row.get_ref(0)?.as_bytes()?));
        Ok(self.one("SELECT value FROM meta WHERE key = ?", [key], read)?.unwrap_or_default())
    }

    pub(super) fn set_digest(&self, key: &str, cues: &[Cue]) -> Result<()> {
        if cues == self.digest(key)? {
            return Ok(());
        }
        let packed: Vec<u8> = cues.iter().copied().flat_map(Cue::to_le_bytes).collect();
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", params![key, packed])
    }

    pub(super) fn add_to_digest(&self, key: &str, more: impl Iterator<Item = Cue>) -> Result<()> {
        let mut cues = self.digest(key)?;
        cues.extend(more);
        cues.sort();
        cues.dedup();
        self.set_digest(key, &cues)
    }

    /// The paths that any of these cues lead to, each with the cue.
    pub fn paths_cued(&self, cues: &[Cue]) -> Result<Vec<(String, Cue)>> {
        if cues.is_empty() {
            return Ok(Vec::new());
        }
        let sql = "SELECT DISTINCT path, cue FROM symbols WHERE cue IN (SELECT value FROM json_each(?))";
        self.all(sql, [to_json(&cues)?], |row| row.try_into())
    }

    pub fn add_leads(&self, repo: &str, leads: &Leads) -> Result<()> {
        self.write(|| {
            for (cue, path) in leads {
                let values = params![cue, path, repo, clock::now()];
                self.run("INSERT OR REPLACE INTO symbols VALUES (?, ?, ?, ?)", values)?;
            }
            self.add_to_digest(DIGEST, leads.iter().map(|(cue, _)| *cue))
        })
    }

    /// Makes `leads` all that one repository's survey knows of. Edits reported since it `began` keep theirs.
    pub fn replace_leads(&self, repo: &str, mut leads: Leads, began: i64, horizon: i64) -> Result<()> {
        self.write(|| {
            self.run("DELETE FROM symbols WHERE cue >= 0 AND ts < ?", [horizon])?;
            let sql = "SELECT cue, path FROM symbols WHERE cue >= 0 AND repo = ? AND ts < ?";
            for old in self.all(sql, params![repo, began], |row| Ok((row.get(0)?, row.get(1)?)))? {
                if !leads.remove(&old) {
                    let sql = "DELETE FROM symbols WHERE cue = ? AND path = ? AND repo = ?";
                    self.run(sql, params![old.0, old.1, repo])?;
                }
            }
            self.add_leads(repo, &leads)?;
            let sql = "SELECT DISTINCT cue FROM symbols WHERE cue >= 0 ORDER BY cue";
            self.set_digest(DIGEST, &self.all(sql, [], |row| row.get(0))?)
        })
    }

    /// For each checkout, branch and path, the newest record from another machine that says anything of names.
    /// Work that is undone or merged is left out. With no `path`, only the newest records of all are searched.
    pub fn received_names(&self, path: Option<&str>, horizon: i64) -> Result<Vec<Record>> {
        let among = match path {
            Some(_) => "path = ?1",
            None => "seq IN (SELECT seq FROM records WHERE origin = 2 ORDER BY seq DESC LIMIT 20000)",
        };
        let sql = format!(
            "SELECT body, max(coalesce(counter, ts)) FROM records WHERE {among} AND origin = 2 AND ts >= ?2
             AND (emptied OR body -> 'exports' IS NOT NULL OR body -> 'symbols' IS NOT NULL)
             GROUP BY path, checkout, iif(checkout IS NULL, session, NULL), branch HAVING NOT emptied"
        );
        self.all(&sql, params![path, horizon], |row| from_json(row, 0))
    }

    /// The newest `most` records that other machines have sent since this was last asked.
    pub fn take_unindexed(&self, most: u32) -> Result<Vec<Record>> {
        let sql = "SELECT seq, body FROM records WHERE origin = 2
                   AND seq > coalesce((SELECT value + 0 FROM meta WHERE key = ?), 0) ORDER BY seq DESC LIMIT ?";
        let found: Vec<(i64, Option<Record>)> =
            self.all(sql, params![INDEXED, most], |row| Ok((row.get(0)?, from_json(row, 1).ok())))?;
        found.first().map_or(Ok(()), |(newest, _)| self.set_meta(INDEXED, newest))?;
        Ok(found.into_iter().filter_map(|(_, record)| record).collect())
    }

    /// The files that sessions in a checkout have read, each with the blob that HEAD had then.
    pub fn viewed_blobs(&self, checkout: &CheckoutId) -> Result<Vec<(String, String)>> {
        let sql = "SELECT DISTINCT path, head FROM views WHERE checkout = ? AND head IS NOT NULL";
        self.all(sql, [checkout.as_str()], |row| Ok((row.get(0)?, row.get(1)?)))
    }
}
