//! The index from what a file may spell to the files and commits whose changes may be to that name.
//!
//! It is for branches and trunk, and shares the table of [`super::symbols`]: its rows are those with a negative cue.

use std::collections::HashMap;

use analysis::symbols::words::Cue;
use anyhow::Result;
use githook::{ObjectId, object_id};
use rusqlite::params;

use super::{Room, to_json};
use crate::base::clock;

/// Every cue for more than a body, packed as in [`Room::cues`].
const DIGEST: &str = "branch cues";
/// The cue of the row that says that a range has been indexed.
const DONE: i64 = i64::MIN;

/// A name that was changed, and whether only in a body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameCue {
    pub cue: Cue,
    pub is_body: bool,
}

/// Each cue with the path of the file that it leads to.
pub type BranchLeads = Vec<(NameCue, String)>;

impl NameCue {
    fn stored(self) -> i64 {
        !(i64::from(self.cue) | i64::from(self.is_body) << 32)
    }
}

impl Room {
    pub fn branch_cues(&self) -> Result<Vec<Cue>> {
        self.digest(DIGEST)
    }

    /// The rows for these cues, each as its cue, path and range.
    pub fn ranges_cued(&self, cues: impl Iterator<Item = NameCue>) -> Result<Vec<(Cue, String, String)>> {
        let sql = "SELECT cue, path, repo FROM symbols WHERE cue IN (SELECT value FROM json_each(?))";
        let cues = Vec::from_iter(cues.map(NameCue::stored));
        if cues.is_empty() {
            return Ok(Vec::new());
        }
        self.all(sql, [to_json(&cues)?], |row| Ok((!row.get::<_, i64>(0)? as Cue, row.get(1)?, row.get(2)?)))
    }

    /// Each range that has been indexed, with a word that stands for the files that were.
    pub fn indexed_ranges(&self) -> Result<HashMap<String, String>> {
        let rows = self.all("SELECT repo, path FROM symbols WHERE cue = ?", [DONE], |row| row.try_into())?;
        Ok(rows.into_iter().collect())
    }

    pub fn is_indexed(&self, range: &str, files: &str) -> Result<bool> {
        self.exists(
            "SELECT 1 FROM symbols WHERE cue = ? AND path = ? AND repo = ?",
            params![DONE, files, range],
        )
    }

    /// Adds ranges, each with the word for its files and its rows.
    pub fn index_ranges(&self, ranges: &[(String, String, BranchLeads)]) -> Result<()> {
        self.write(|| {
            for (range, files, leads) in ranges {
                for (cue, path) in leads.iter().map(|(cue, path)| (cue.stored(), path)).chain([(DONE, files)])
                {
                    let values = params![cue, path, range, clock::now()];
                    self.run("INSERT OR REPLACE INTO symbols VALUES (?, ?, ?, ?)", values)?;
                }
            }
            let cues = ranges.iter().flat_map(|(.., leads)| leads).filter(|(cue, _)| !cue.is_body);
            self.add_to_digest(DIGEST, cues.map(|(cue, _)| cue.cue))
        })
    }

    /// The cues for bodies too, in no order.
    pub fn all_branch_cues(&self) -> Result<Vec<Cue>> {
        let sql = "SELECT DISTINCT cue FROM symbols WHERE cue < 0 AND cue > ?";
        self.all(sql, [DONE], |row| Ok(!row.get::<_, i64>(0)? as Cue))
    }

    /// The tip of each surveyed branch since `horizon`, with each path that is listed for it.
    pub fn tip_files(&self, repo: &str, horizon: i64) -> Result<Vec<(ObjectId, String)>> {
        let sql = "SELECT tip, path FROM branch_files CROSS JOIN branches USING (repo, name) WHERE repo = ? AND ts >= ?";
        let rows = self.all(sql, params![repo, horizon], |row| {
            Ok((object_id(row.get_ref(0)?.as_str()?), row.get(1)?))
        })?;
        Ok(rows.into_iter().filter_map(|(tip, path)| Some((tip?, path))).collect())
    }

    /// It reads the whole index, so it is best given many ranges at once.
    pub fn forget_ranges(&self, ranges: &[&String]) -> Result<()> {
        self.write(|| {
            let sql = "DELETE FROM symbols WHERE cue < 0 AND repo IN (SELECT value FROM json_each(?))";
            self.run(sql, [to_json(&ranges)?])?;
            let sql = "SELECT DISTINCT cue FROM symbols WHERE cue < 0 AND cue >= ? ORDER BY cue DESC";
            let least = NameCue { cue: Cue::MAX, is_body: false }.stored();
            self.set_digest(DIGEST, &self.all(sql, [least], |row| Ok(!row.get::<_, i64>(0)? as Cue))?)
        })
    }
}
