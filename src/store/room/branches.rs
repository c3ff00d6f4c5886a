//! The last survey of each repository's branches: which of them have unmerged changes to which files.

use anyhow::Result;
use githook::{Branch, RefsStamp, Role, object_id};
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Room;

/// What a repository's last survey was made against.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    pub stamp: RefsStamp,
    /// Stands for what else it depends on. It is empty if the next survey cannot go by the stamp alone.
    pub against: String,
    pub lines: Vec<NotedLine>,
}

/// A line as a survey stores it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NotedLine {
    pub name: String,
    pub tip: String,
    pub role: Role,
    pub parted: i64,
}

/// A branch at the tip that it was surveyed at.
#[derive(Debug, Clone)]
pub struct Surveyed {
    pub branch: Branch,
    /// The time of that commit.
    pub ts: i64,
}

fn surveyed(row: &Row<'_>) -> rusqlite::Result<Surveyed> {
    let tip = object_id(row.get_ref(1)?.as_str()?).ok_or(rusqlite::Error::InvalidColumnIndex(1))?;
    Ok(Surveyed { branch: Branch { name: row.get(0)?, tip }, ts: row.get(2)? })
}

/// The path under which a change is listed if it can matter only as a conflict: one that trunk has, on a branch that
/// will be merged again, or one of mode alone. No real path starts with a slash.
pub fn quiet_path(path: &str) -> String {
    format!("/{path}")
}

impl Room {
    pub fn survey(&self, repo: &str) -> Result<Option<Survey>> {
        self.cached(&format!("survey {repo}"))
    }

    pub fn set_survey(&self, repo: &str, survey: &Survey) -> Result<()> {
        self.set_meta(&format!("survey {repo}"), survey)
    }

    /// Forgets the surveys of all repositories but `kept`, and gives their ids. The caller is the room's writer.
    pub fn forget_surveys_but(&self, kept: &[String]) -> Result<Vec<String>> {
        let sql = "DELETE FROM meta WHERE key GLOB 'survey *'
                   AND substr(key, 8) NOT IN (SELECT value FROM json_each(?)) RETURNING substr(key, 8)";
        let gone: Vec<String> = self.all(sql, [super::to_json(&kept)?], |row| row.get(0))?;
        for repo in &gone {
            self.run("DELETE FROM branches WHERE repo = ?", [repo])?;
            self.run("DELETE FROM branch_files WHERE repo = ?", [repo])?;
            self.forget_forks(repo)?;
            self.forget_tickets(repo)?;
        }
        Ok(gone)
    }

    pub fn branches(&self, repo: &str) -> Result<Vec<Surveyed>> {
        self.all("SELECT name, tip, ts FROM branches WHERE repo = ?", [repo], surveyed)
    }

    pub fn branch(&self, repo: &str, name: &str) -> Result<Option<Surveyed>> {
        self.one("SELECT name, tip, ts FROM branches WHERE repo = ? AND name = ?", [repo, name], surveyed)
    }

    /// The branches with unmerged changes to `path` since `horizon`, newest first.
    pub fn branches_in(&self, repo: &str, path: &str, horizon: i64) -> Result<Vec<Surveyed>> {
        let sql = "SELECT name, tip, ts FROM branch_files CROSS JOIN branches USING (repo, name)
                   WHERE repo = ? AND path = ? AND ts >= ? ORDER BY ts DESC, name";
        self.all(sql, params![repo, path, horizon], surveyed)
    }

    /// Each unmerged change as its branch's name and its path.
    pub fn branch_files(&self, repo: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT name, path FROM branch_files WHERE repo = ? AND path NOT GLOB '/*'";
        self.all(sql, [repo], |row| row.try_into())
    }

    /// The names of the branches that have any.
    pub fn unmerged_branches(&self, repo: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT name FROM branch_files WHERE repo = ? AND path NOT GLOB '/*'";
        self.all(sql, [repo], |row| row.get(0))
    }

    pub fn has_unmerged(&self, repo: &str, name: &str, path: &str) -> Result<bool> {
        self.exists("SELECT 1 FROM branch_files WHERE repo = ? AND path = ? AND name = ?", [repo, path, name])
    }

    /// The paths below `folder` that some branch has unmerged changes to.
    pub fn branch_files_under(&self, repo: &str, folder: &str) -> Result<Vec<String>> {
        // `0` comes right after `/`.
        let sql = "SELECT DISTINCT path FROM branch_files WHERE repo = ?1 AND path > ?2 || '/' AND path < ?2 || '0'";
        self.all(sql, [repo, folder], |row| row.get(0))
    }

    /// It reads all the files of the repository's branches, so it is best given many names at once.
    pub fn forget_branches(&self, repo: &str, names: &[&String]) -> Result<()> {
        for table in ["branches", "branch_files"].into_iter().filter(|_| !names.is_empty()) {
            let sql =
                format!("DELETE FROM {table} WHERE repo = ? AND name IN (SELECT value FROM json_each(?))");
            self.run(&sql, params![repo, super::to_json(&names)?])?;
        }
        Ok(())
    }

    /// Lists a branch with its unmerged files.
    pub fn add_branch(&self, repo: &str, Surveyed { branch, ts }: &Surveyed, paths: &[String]) -> Result<()> {
        let values = params![repo, branch.name, branch.tip.to_string(), ts];
        self.run("INSERT OR REPLACE INTO branches VALUES (?, ?, ?, ?)", values)?;
        let sql = "INSERT OR IGNORE INTO branch_files VALUES (?, ?, ?)";
        paths.iter().try_for_each(|path| self.run(sql, [repo, path, &branch.name]))
    }
}
