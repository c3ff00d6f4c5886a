//! This machine's sessions and subagents, and what each has been told.

use analysis::ledger::Told;
use analysis::record::{CheckoutId, SessionId, Task};
use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::{Room, from_json, to_json};
use crate::base::clock;

/// A session, or one of its subagents.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Actor {
    #[serde(skip)]
    pub key: i64,
    pub session_id: SessionId,
    pub agent_id: Option<String>,
    pub agent_type: Option<String>,
    pub client: String,
    pub developer: String,
    pub began: i64,
    /// When a subagent finished.
    pub stopped: Option<i64>,
    /// A session's current prompt. A subagent gets one at its first edit, and keeps it.
    pub task: Option<Task>,
    /// When the log last heard from it.
    pub reported: i64,
    /// When its newest start was reported, and why it started.
    pub started: Option<(i64, String)>,
    pub heads_up_at: i64,
    pub heads_up_reasons: Vec<String>,
}

fn actor(row: &Row<'_>) -> rusqlite::Result<Actor> {
    Ok(Actor { key: row.get(0)?, ..from_json(row, 1)? })
}

impl Room {
    pub fn actor(&self, session: &SessionId, agent: Option<&str>) -> Result<Option<Actor>> {
        let sql = "SELECT key, body FROM actors WHERE session = ? AND agent = ?";
        self.one(sql, [session.as_str(), agent.unwrap_or_default()], actor)
    }

    pub fn actors_of(&self, session: &SessionId) -> Result<Vec<Actor>> {
        self.all("SELECT key, body FROM actors WHERE session = ?", [session.as_str()], actor)
    }

    /// Those that a hook has run for since `since`, give or take a minute.
    pub fn actors_since(&self, since: i64) -> Result<Vec<Actor>> {
        self.all("SELECT key, body FROM actors WHERE ts >= ?", [since], actor)
    }

    /// Gives a new actor its key.
    pub fn save_actor(&self, actor: &mut Actor) -> Result<()> {
        let sql = "INSERT INTO actors (session, agent, ts, body) VALUES (?, ?, ?, ?)
                   ON CONFLICT DO UPDATE SET ts = excluded.ts, body = excluded.body RETURNING key";
        let agent = actor.agent_id.as_deref().unwrap_or_default();
        let values = params![actor.session_id.as_str(), agent, clock::now(), to_json(actor)?];
        actor.key = self.value(sql, values)?.unwrap_or(actor.key);
        Ok(())
    }

    /// Changes an actor as it is now, which another hook may have changed since `actor` was read.
    pub fn update_actor<T>(&self, actor: &Actor, change: impl FnOnce(&mut Actor) -> T) -> Result<T> {
        self.write(|| {
            let stored = self.actor(&actor.session_id, actor.agent_id.as_deref())?;
            let mut actor = stored.unwrap_or_else(|| actor.clone());
            let value = change(&mut actor);
            self.save_actor(&mut actor)?;
            Ok(value)
        })
    }

    /// Forgets what an actor has read and been told, for when its own context has been cleared.
    pub fn forget_context(&self, actor: i64) -> Result<()> {
        self.run("DELETE FROM views WHERE actor = ?", [actor])?;
        self.run("DELETE FROM told WHERE actor = ? AND holder NOT LIKE 'notice %'", [actor])
    }

    /// What an actor has been told of a file, by holder.
    pub fn told(&self, actor: i64, checkout: &CheckoutId, path: &str) -> Result<Vec<(String, Told)>> {
        let sql = "SELECT holder, body FROM told WHERE actor = ? AND checkout = ? AND path = ?";
        // What another version noted in another form is only said once more.
        let read = |row: &Row<'_>| Ok(Some(row.get(0)?).zip(from_json(row, 1).ok()));
        Ok(self.all(sql, params![actor, checkout.as_str(), path], read)?.into_iter().flatten().collect())
    }

    /// The files of whose holders an actor has been told.
    pub fn advised_paths(&self, actor: i64, checkout: &CheckoutId) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT path FROM told WHERE actor = ? AND checkout = ? AND holder NOT GLOB 'notice *' AND holder NOT GLOB 'claim *'";
        self.all(sql, params![actor, checkout.as_str()], |row| row.get(0))
    }

    /// Keeps those of `items` whose key an actor has had no notice of for this file, and notes that it now has.
    /// Notices outlast the actor's context.
    pub fn keep_news<T>(
        &self,
        actor: i64,
        checkout: &CheckoutId,
        path: &str,
        items: &mut Vec<T>,
        key: impl Fn(&T) -> String,
    ) -> Result<()> {
        let key = |item: &T| format!("notice {}", key(item));
        self.write(|| {
            let known = self.told(actor, checkout, path)?;
            items.retain(|item| !known.iter().any(|(told, _)| *told == key(item)));
            let note = |item| self.set_told(actor, checkout, path, &key(item), &Told::default());
            items.iter().try_for_each(note)
        })
    }

    pub fn set_told(
        &self,
        actor: i64,
        checkout: &CheckoutId,
        path: &str,
        holder: &str,
        told: &Told,
    ) -> Result<()> {
        let values = params![actor, checkout.as_str(), path, holder, clock::now(), to_json(told)?];
        self.run("INSERT OR REPLACE INTO told VALUES (?, ?, ?, ?, ?, ?)", values)
    }
}
