//! The work that other machines have reported.

use analysis::footprint::Footprint;
use analysis::record::{CheckoutId, Record};
use anyhow::Result;
use rusqlite::{Row, params};

use super::Room;
use super::log::record;

/// The newest record of each path, checkout and branch, unless it says that the work is merged or undone.
const LIVE: &str = "(SELECT seq, branch, emptied, max(counter) FROM records INDEXED BY received_work
                     WHERE origin = 2 AND path IS NOT NULL GROUP BY path, checkout, branch) WHERE NOT emptied";

impl Room {
    /// What other machines have said of a file: for each of their checkouts and branches, the newest record of
    /// each kind, with commits apart. A checkout's counter decides which is newest, since its clock may be wrong.
    pub fn received_for(&self, path: &str) -> Result<Vec<Record>> {
        // Most of a busy file's records are of work that has been merged, which the index alone can tell.
        let sql = "SELECT checkout, emptied, max(counter) FROM records INDEXED BY received_work
                   WHERE path = ? AND origin = 2 GROUP BY checkout, branch";
        let newest: Vec<(Option<String>, bool, Option<i64>)> = self.all(sql, [path], |row| row.try_into())?;
        let mut live: Vec<_> =
            newest.into_iter().filter_map(|(id, emptied, _)| (!emptied).then_some(id)).collect();
        live.dedup();
        let sql = "SELECT ts, body, emptied, max(coalesce(counter, ts)) FROM records
                   WHERE path = ? AND origin = 2 AND checkout IS ? AND kind IN ('edit', 'footprint')
                   GROUP BY coalesce(checkout, session), branch, kind, session GLOB 'commit-*'";
        let read = |row: &Row<'_>| {
            let (mut record, is_emptied): (Record, bool) = (record(row)?, row.get(2)?);
            // Work that was seen to be over reads as if its own checkout had said so.
            if let Some(file) = record.body.file_mut().filter(|_| is_emptied) {
                file.footprint = Some(Footprint::default());
            }
            Ok(record)
        };
        let of_checkout = |checkout| self.all(sql, params![path, checkout], read);
        Ok(live.into_iter().map(of_checkout).collect::<Result<Vec<_>>>()?.concat())
    }

    /// Each checkout elsewhere that has ever reported a move of `path`, and where to.
    pub fn received_moves(&self, path: &str) -> Result<Vec<(Option<CheckoutId>, String)>> {
        let sql = "SELECT DISTINCT checkout, coalesce(body ->> '$.footprint.moved_to', body ->> '$.moved_to') AS new
                   FROM records WHERE path = ? AND origin = 2 AND new IS NOT NULL";
        self.all(sql, [path], |row| Ok((row.get::<_, Option<String>>(0)?.map(CheckoutId::new), row.get(1)?)))
    }

    /// The newest record of each path below `folder`, checkout and branch, unless the work is merged or undone.
    pub fn received_under(&self, folder: &str) -> Result<Vec<Record>> {
        let sql = "SELECT ts, body FROM records WHERE seq IN (SELECT seq FROM (
                       SELECT seq, emptied, max(counter) FROM records INDEXED BY received_work
                       WHERE origin = 2 AND path IS NOT NULL AND path > ?1 || '/' AND path < ?1 || '0'
                       GROUP BY path, checkout, branch) WHERE NOT emptied)";
        self.all(sql, [folder], record)
    }

    /// The paths of such work on one branch of one checkout.
    pub fn received_paths(&self, checkout: Option<&str>, branch: Option<&str>) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT path FROM records WHERE seq IN (SELECT seq FROM {LIVE}) AND checkout IS ? AND branch IS ?"
        );
        self.all(&sql, [checkout, branch], |row| row.get(0))
    }

    /// The paths of all such work.
    pub fn received_files(&self) -> Result<Vec<String>> {
        self.all(
            &format!("SELECT DISTINCT path FROM records WHERE seq IN (SELECT seq FROM {LIVE})"),
            [],
            |row| row.get(0),
        )
    }

    /// The branches on which another machine has work that it has not said is merged or undone.
    pub fn received_branches(&self) -> Result<Vec<String>> {
        let sql = format!(
            "SELECT DISTINCT branch FROM records WHERE seq IN (SELECT seq FROM {LIVE})
             AND branch IS NOT NULL AND body -> '$.footprint.landed' IS NULL"
        );
        self.all(&sql, [], |row| row.get(0))
    }

    /// The newest record of all work that is not merged or undone, or has landed where some clone here may lack it.
    pub fn received_work(&self) -> Result<Vec<Record>> {
        let sql = format!(
            "SELECT ts, body FROM records WHERE seq IN (SELECT seq FROM {LIVE}) AND counter IS NOT NULL"
        );
        self.all(&sql, [], record)
    }

    /// Each path of such work, after the commit at which that work left trunk.
    pub fn received_forks(&self) -> Result<Vec<(String, String)>> {
        let sql = format!(
            "SELECT DISTINCT body ->> '$.footprint.bases[#-1].commit' AS fork, path FROM records
             WHERE seq IN (SELECT seq FROM {LIVE}) AND fork IS NOT NULL ORDER BY fork"
        );
        self.all(&sql, [], |row| row.try_into())
    }
}
