//! Where tickets are named: an index of the branches, and searches of the log.

use std::collections::BTreeMap;

use analysis::record::{Record, SessionId};
use analysis::ticket::Ticket;
use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::log::record;
use super::{Hex, Room, from_json};

/// The log has no index of tickets, so a search reads only this many of its newest records.
const MAX_SEARCHED: i64 = 20_000;
/// Of one session's records, a search reads this many of each kind.
const MAX_OF_SESSION: u32 = 200;

/// A branch that names a ticket.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub ticket: Ticket,
    /// The full name of its ref.
    pub branch: String,
    pub tip: Hex,
    /// `None` if it is the branch's name that does.
    pub commit: Option<Hex>,
}

/// What was read of each branch with unmerged work, by its name.
pub type ReadBranches = BTreeMap<String, ReadBranch>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadBranch {
    pub tip: Hex,
    /// Its own commits are those that these lack.
    pub forks: Vec<Hex>,
    pub references: Vec<Reference>,
}

fn key(repo: &str) -> String {
    format!("tickets {repo}")
}

fn by_ticket(branches: &ReadBranches) -> BTreeMap<&str, Vec<&Reference>> {
    let mut index = BTreeMap::<&str, Vec<&Reference>>::new();
    for reference in branches.values().flat_map(|branch| &branch.references) {
        index.entry(&reference.ticket.id).or_default().push(reference);
    }
    index
}

impl Room {
    pub fn read_branches(&self, repo: &str) -> Result<ReadBranches> {
        Ok(self.cached(&key(repo))?.unwrap_or_default())
    }

    /// Writes the entries of only those tickets that differ from `before`.
    pub fn index_tickets(&self, repo: &str, before: &ReadBranches, now: &ReadBranches) -> Result<()> {
        let (old, new, all) = (by_ticket(before), by_ticket(now), key(repo));
        self.write(|| {
            if before.is_empty() {
                self.forget_tickets(repo)?;
            }
            for id in old.keys().filter(|id| !new.contains_key(*id)) {
                self.run("DELETE FROM meta WHERE key = ?", [format!("{all} {id}")])?;
            }
            for (id, references) in new.iter().filter(|(id, references)| old.get(*id) != Some(references)) {
                self.set_meta(&format!("{all} {id}"), references)?;
            }
            self.set_meta(&all, now)
        })
    }

    pub(super) fn forget_tickets(&self, repo: &str) -> Result<()> {
        // `!` comes right after the space.
        self.run("DELETE FROM meta WHERE key >= ?1 AND key < ?1 || '!'", [key(repo)])
    }

    /// The surveyed branches with unmerged work that name a ticket with this one's id.
    pub fn references_to(&self, repo: &str, ticket: &Ticket) -> Result<Vec<Reference>> {
        Ok(self.cached(&format!("{} {}", key(repo), ticket.id))?.unwrap_or_default())
    }

    /// Notes the tickets of a whole prompt, of which the log has only the start. They never leave this machine.
    pub fn note_prompt_tickets(
        &self,
        session: &SessionId,
        prompt_id: &str,
        tickets: &[Ticket],
    ) -> Result<()> {
        self.remember(&format!("prompt tickets {prompt_id}"), &(session, tickets))
    }

    /// The prompts on this machine that may name a ticket: the id, the session and all the tickets of each.
    pub fn prompts_near(&self, ticket: &Ticket) -> Result<Vec<(String, SessionId, Vec<Ticket>)>> {
        let sql =
            "SELECT substr(key, 16), body FROM memos WHERE key GLOB 'prompt tickets *' AND instr(body, ?)";
        let rows = self.all(sql, [&ticket.id], |row| {
            let id: String = row.get(0)?;
            Ok(from_json(row, 1).ok().map(|(session, tickets)| (id, session, tickets)))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// The newest record since `since` of each session, branch and task, where the task or the branch has one
    /// of `digits` in it. Newest first.
    pub fn records_near(&self, digits: &[&str], since: i64) -> Result<Vec<Record>> {
        let has = |text: &str| {
            Vec::from_iter((0..digits.len()).map(|at| format!("instr({text}, ?{})", at + 1))).join(" OR ")
        };
        // An agent's edit only repeats its prompt's task, so most bodies need not be read.
        let sql = format!(
            "SELECT max(ts), body FROM records NOT INDEXED
             WHERE seq > (SELECT max(seq) FROM records) - {MAX_SEARCHED} AND ts >= {since} AND origin != 1
             AND kind IN ('prompt', 'edit', 'heartbeat') AND ({} OR ((kind = 'prompt' OR session GLOB 'commit-*') AND ({})))
             GROUP BY session, branch, body ->> '$.task_hint' ORDER BY 1 DESC",
            has("branch"),
            has("body ->> '$.task_hint'"),
        );
        self.all(&sql, rusqlite::params_from_iter(digits), record)
    }

    /// A session's newest prompts and edits since `since` and its last sign of work, newest first.
    pub fn story_of(&self, session: &SessionId, since: i64) -> Result<Vec<Record>> {
        let newest = |kind: &str, most: u32| {
            let sql = "SELECT ts, body FROM records INDEXED BY records_by_session
                       WHERE session = ? AND ts >= ? AND kind = ? AND origin != 1 ORDER BY ts DESC, seq DESC LIMIT ?";
            self.all(sql, params![session.as_str(), since, kind, most], record)
        };
        let mut story: Vec<Record> =
            [newest("heartbeat", 1)?, newest("edit", MAX_OF_SESSION)?, newest("prompt", MAX_OF_SESSION)?]
                .concat();
        story.sort_by_key(|record| std::cmp::Reverse(record.ts));
        Ok(story)
    }
}
