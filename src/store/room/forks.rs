//! Where each surveyed branch left the long-lived lines, and which tips of theirs that holds for.
//!
//! A survey moves those tips and drops each fork that the move outdates in one transaction, so the two always agree.

use std::collections::HashMap;

use anyhow::Result;
use githook::{Branch, ObjectId, object_id};
use serde::{Deserialize, Serialize};

use super::{Room, from_json};

/// An object id that is stored as its digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hex(pub ObjectId);

impl From<Hex> for String {
    fn from(id: Hex) -> Self {
        id.0.to_string()
    }
}

impl TryFrom<String> for Hex {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        object_id(&hex).map(Self).ok_or("not an object id")
    }
}

/// What all that is stored about a repository's branches holds for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Basis {
    /// Stands for all that it depends on but the tips: which lines there are, and how deep the clone is.
    pub shape: String,
    /// In the order of the lines.
    pub tips: Vec<LineTips>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct LineTips {
    pub line: Hex,
    /// The local branch of the same name.
    pub local: Option<Hex>,
}

/// A [`githook::Fork`] from the line at this place in the [`Basis`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct NotedFork {
    pub line: usize,
    pub bases: Vec<Hex>,
    pub roots: Vec<Hex>,
}

/// How a branch stands to the lines. One without a standing has yet to be surveyed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Standing {
    /// The fork from the line that it left comes first.
    pub forks: Vec<NotedFork>,
    /// It is recent work, so its files are listed.
    pub is_followed: bool,
    /// Any move of any line may change what it has to merge.
    pub is_loose: bool,
    /// Some of it has landed only in a local copy of a line.
    pub is_unpushed: bool,
    /// It changes a file that trunk no longer has at that path.
    pub has_lost_files: bool,
}

fn basis_key(repo: &str) -> String {
    format!("forks {repo}")
}

/// The tip comes before the name, so that a fork can be found from the tip alone.
fn standing_key(repo: &str, branch: &Branch) -> String {
    format!("forks {repo} {} {}", branch.tip, branch.name)
}

/// The keys that begin with `?1` and a space. `!` comes right after the space.
const UNDER: &str = "key > ?1 || ' ' AND key < ?1 || '!'";

impl Room {
    pub fn basis(&self, repo: &str) -> Result<Option<Basis>> {
        self.cached(&basis_key(repo))
    }

    pub fn set_basis(&self, repo: &str, basis: &Basis) -> Result<()> {
        self.set_meta(&basis_key(repo), basis)
    }

    /// Each by its branch's name, with the tip that it is of.
    pub fn standings(&self, repo: &str) -> Result<HashMap<String, (ObjectId, Standing)>> {
        let sql = format!("SELECT substr(key, length(?1) + 2), value FROM meta WHERE {UNDER}");
        let rows = self.all(&sql, [basis_key(repo)], |row| {
            let branch = row.get_ref(0)?.as_str()?.split_once(' ');
            Ok(branch
                .and_then(|(tip, name)| Some((name.to_owned(), (object_id(tip)?, from_json(row, 1).ok()?)))))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    pub fn set_standing(&self, repo: &str, branch: &Branch, standing: &Standing) -> Result<()> {
        self.set_meta(&standing_key(repo, branch), standing)
    }

    pub fn forget_standing(&self, repo: &str, branch: &Branch) -> Result<()> {
        self.run("DELETE FROM meta WHERE key = ?", [standing_key(repo, branch)])
    }

    /// Forgets the basis and every standing.
    pub fn forget_forks(&self, repo: &str) -> Result<()> {
        self.run("DELETE FROM meta WHERE key >= ?1 AND key < ?1 || '!'", [basis_key(repo)])
    }

    /// The forks of the branches at `tip`, each after the tip of the line that it is from.
    pub fn forks_at(&self, repo: &str, tip: ObjectId) -> Result<Vec<(ObjectId, NotedFork)>> {
        let sql = format!("SELECT value, (SELECT value FROM meta WHERE key = ?2) FROM meta WHERE {UNDER}");
        let rows = self.all(&sql, [format!("forks {repo} {tip}"), basis_key(repo)], |row| {
            Ok(from_json::<Standing>(row, 0).ok().zip(from_json::<Basis>(row, 1).ok()))
        })?;
        let forks = rows.into_iter().flatten().flat_map(|(standing, basis)| {
            standing.forks.into_iter().filter_map(move |fork| Some((basis.tips.get(fork.line)?.line.0, fork)))
        });
        Ok(forks.collect())
    }
}
