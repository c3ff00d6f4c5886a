//! When each session's shell commands ran, and which paths they named. Their text is never stored.

use analysis::credit::MAX_COMMAND;
use analysis::edit::summary;
use analysis::record::{CheckoutId, Edit, Provenance, Record};
use analysis::shell::Effect;
use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Room, from_json, to_json};

/// One command, as it bears on one checkout.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    #[serde(skip)]
    pub checkout: CheckoutId,
    #[serde(skip)]
    pub started: i64,
    #[serde(skip)]
    pub actor: i64,
    #[serde(skip)]
    pub call: String,
    #[serde(skip)]
    pub ended: Option<i64>,
    pub effect: Effect,
    /// It has a git command that makes commits.
    pub commits: bool,
    /// Hashes of the paths that it plainly writes, and of the other words that could be paths.
    pub writes: Vec<u32>,
    pub names: Vec<u32>,
    /// The files that it shows.
    pub reads: Vec<String>,
    /// The stretches of them that it shows, by the hash of the path. A file with none is shown whole.
    pub parts: Vec<(u32, analysis::part::Part)>,
    /// The files that it was let through to write.
    pub announced: Vec<String>,
    /// It has a command that can destroy uncommitted work.
    pub discards: bool,
    /// Hashes of the uncommitted files that it was expected to discard or stash.
    pub threatens: Vec<u32>,
    /// The key of the refusal that it repeated, which is forgotten when it ends.
    pub excuse: Option<String>,
    /// Who ran it and for which task: the start of each edit credited to it.
    pub author: Record<Provenance>,
}

impl Run {
    /// A run that lists this many files may threaten more.
    pub const MAX_THREATENED: usize = 256;

    pub fn hash(path: &str) -> u32 {
        xxhash_rust::xxh3::xxh3_64(path.as_bytes()) as u32
    }

    /// The record of this command's change to `path`.
    pub fn edit_of(&self, path: &str) -> Record<Edit> {
        self.author.clone().editing(path, self.author.tool.as_deref().map(summary::of_command))
    }
}

fn run(row: &Row<'_>) -> rusqlite::Result<Run> {
    Ok(Run {
        checkout: CheckoutId::new(row.get::<_, String>(0)?),
        started: row.get(1)?,
        actor: row.get(2)?,
        call: row.get(3)?,
        ended: row.get(4)?,
        ..from_json(row, 5)?
    })
}

impl Room {
    pub fn save_run(&self, run: &Run) -> Result<()> {
        let Run { checkout, started, actor, call, ended, .. } = run;
        let values = params![checkout.as_str(), started, actor, call, ended, to_json(run)?];
        self.run("INSERT OR REPLACE INTO commands VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    /// Removes and returns an actor's commands that have not ended: the one with this call id, or all.
    pub fn take_open_runs(&self, actor: i64, call: Option<&str>) -> Result<Vec<Run>> {
        let sql = "DELETE FROM commands WHERE actor = ?1 AND ended IS NULL AND (?2 IS NULL OR call = ?2) RETURNING *";
        self.all(sql, params![actor, call], run)
    }

    /// The commands that may have been running in a checkout at some time from `from` to `to`.
    pub fn runs_during(&self, checkout: &CheckoutId, from: i64, to: i64) -> Result<Vec<Run>> {
        let sql = "SELECT * FROM commands WHERE checkout = ?1 AND ts BETWEEN ?2 - ?4 AND ?3 AND (ended IS NULL OR ended >= ?2)";
        self.all(sql, params![checkout.as_str(), from, to, 2 * MAX_COMMAND], run)
    }
}
