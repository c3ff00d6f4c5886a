//! The footprints that this machine's checkouts have given out, so that one which no longer fits can be replaced.

use analysis::footprint::Footprint;
use analysis::record::{CheckoutId, Record};
use anyhow::Result;
use rusqlite::params;

use super::Room;
use crate::base::clock;

impl Room {
    /// Whether any of a checkout's footprints that are not empty was meant for a server.
    pub fn has_shared_footprints(&self, checkout: &CheckoutId) -> Result<bool> {
        let sql = "SELECT 1 FROM footprints CROSS JOIN records USING (checkout, path)
                   WHERE checkout = ? AND origin = 0 AND server_seq IS NOT NULL";
        self.exists(sql, [checkout.as_str()])
    }

    /// The branch, path and digest of each footprint of a checkout that is not empty.
    pub fn footprints(&self, checkout: &CheckoutId) -> Result<Vec<(String, String, u64)>> {
        let sql = "SELECT branch, path, digest FROM footprints WHERE checkout = ?";
        self.all(sql, [checkout.as_str()], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)? as u64)))
    }

    pub fn has_footprint(&self, checkout: &CheckoutId, branch: &str, path: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM footprints WHERE checkout = ? AND branch = ? AND path = ?";
        self.exists(sql, [checkout.as_str(), branch, path])
    }

    /// The oldest base of the footprint that a checkout last gave out for a path.
    pub fn footprint_fork(&self, checkout: &CheckoutId, branch: &str, path: &str) -> Result<Option<String>> {
        let sql = "SELECT body ->> '$.footprint.bases[#-1].commit' AS fork FROM records
                   WHERE path = ?3 AND checkout = ?1 AND coalesce(branch, '') = ?2 AND fork IS NOT NULL
                   ORDER BY seq DESC LIMIT 1";
        self.value(sql, [checkout.as_str(), branch, path])
    }

    /// The newest base of that footprint, and whether the footprint was meant for a server.
    pub fn footprint_tip(
        &self,
        checkout: &CheckoutId,
        branch: &str,
        path: &str,
    ) -> Result<Option<(String, bool)>> {
        let sql = "SELECT body ->> '$.footprint.bases[0].commit' AS tip, server_seq IS NOT NULL FROM records
                   WHERE path = ?3 AND origin = 0 AND checkout = ?1 AND coalesce(branch, '') = ?2 AND tip IS NOT NULL
                   ORDER BY seq DESC LIMIT 1";
        self.one(sql, [checkout.as_str(), branch, path], |row| row.try_into())
    }

    /// That footprint itself, and the same. There is none if the newest record went without one.
    pub fn last_footprint(
        &self,
        checkout: &CheckoutId,
        branch: &str,
        path: &str,
    ) -> Result<Option<(Footprint, bool)>> {
        let sql = "SELECT coalesce(body -> '$.footprint', '{}'), server_seq IS NOT NULL FROM records
                   WHERE path = ?3 AND origin = 0 AND checkout = ?1 AND coalesce(branch, '') = ?2 AND counter IS NOT NULL
                   ORDER BY counter DESC LIMIT 1";
        self.one(sql, [checkout.as_str(), branch, path], |row| Ok((super::from_json(row, 0)?, row.get(1)?)))
    }

    /// `None` for a footprint that has been emptied. Only new work, with its `ts`, puts off its expiry.
    pub fn set_footprint(
        &self,
        checkout: &CheckoutId,
        branch: &str,
        path: &str,
        digest: Option<u64>,
        ts: Option<i64>,
    ) -> Result<()> {
        let Some(digest) = digest else {
            let sql = "DELETE FROM footprints WHERE checkout = ? AND branch = ? AND path = ?";
            return self.run(sql, [checkout.as_str(), branch, path]);
        };
        let sql = "INSERT INTO footprints VALUES (?1, ?2, ?3, coalesce(?4, ?5), ?6)
                   ON CONFLICT DO UPDATE SET ts = coalesce(?4, ts), digest = ?6";
        self.run(sql, params![checkout.as_str(), branch, path, ts, clock::now(), digest as i64])
    }

    /// What this machine has sent of a file, as [`Self::received_for`] gives another's. Work whose newest state stayed
    /// here is left out.
    pub fn sent_for(&self, path: &str) -> Result<Vec<Record>> {
        let sql = "SELECT ts, body, max(counter) FROM records INDEXED BY records_by_path
                   WHERE path = ? AND origin = 0 AND server_seq IS NOT NULL AND kind IN ('edit', 'footprint')
                   GROUP BY checkout, branch, kind";
        let mut records: Vec<Record> = self.all(sql, [path], super::log::record)?;
        let mut kept_back = Vec::new();
        for Record { checkout_id, branch, .. } in &records {
            let is_of_it = |it: &&Record| it.checkout_id == *checkout_id && it.branch == *branch;
            let sent = records.iter().filter(is_of_it).filter_map(|it| it.file()?.counter).max();
            let newest = checkout_id
                .as_ref()
                .map_or(Ok(None), |id| self.newest_counter(id, branch.as_deref(), path))?;
            kept_back.extend((sent != newest).then(|| (checkout_id.clone(), branch.clone())));
        }
        records.retain(|it| !kept_back.contains(&(it.checkout_id.clone(), it.branch.clone())));
        Ok(records)
    }

    /// That of a checkout's newest footprint of a file on a branch.
    pub fn newest_counter(
        &self,
        checkout: &CheckoutId,
        branch: Option<&str>,
        path: &str,
    ) -> Result<Option<i64>> {
        let sql =
            "SELECT max(counter) FROM records WHERE path = ? AND origin = 0 AND checkout = ? AND branch IS ?";
        self.value(sql, params![path, checkout.as_str(), branch])
    }

    /// The checkouts that have a footprint in a file of which the log has a record after `seq`.
    pub fn footprints_changed_since(&self, seq: i64) -> Result<Vec<CheckoutId>> {
        let sql = "SELECT DISTINCT checkout FROM footprints WHERE path IN (SELECT path FROM records NOT INDEXED WHERE seq > ?)";
        self.all(sql, [seq], |row| Ok(CheckoutId::new(row.get::<_, String>(0)?)))
    }
}
