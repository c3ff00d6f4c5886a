//! What the log needs for a server: records on their way out, and records coming in.

use analysis::record::{Record, SessionId, Tag, WireRecord};
use anyhow::Result;
use rusqlite::params;
use serde_json::Value;

use super::{Origin, Room, from_json, to_json};

/// Where a record of ours stands with the server. It is kept in `server_seq`, which is null for a record that
/// was written before the server was accepted, or in a checkout that does not name it, and so is never sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sending {
    Waiting,
    /// The server took it, and it has not come back in the log yet.
    Accepted,
    /// Refused or purged.
    Dropped,
    /// At this place in the server's log, or at 1 when the place is not known.
    Logged(i64),
}

impl Sending {
    pub(super) fn code(self) -> i64 {
        match self {
            Self::Waiting => 0,
            Self::Accepted => -1,
            Self::Dropped => -2,
            Self::Logged(place) => place,
        }
    }
}

/// The records that say who is at work, which is all but claims, resolutions and their ends.
pub(super) const EVENTS: &str = "kind NOT IN ('claim', 'release', 'resolution', 'settled')";

impl Room {
    /// Has the records that this process appends from now on wait for the server.
    pub fn send_new_records(&self) {
        self.sends.set(true);
    }

    /// Keeps the records that `work` appends on this machine.
    pub fn without_sending<T>(&self, work: impl FnOnce() -> T) -> T {
        let (sends, value) = (self.sends.replace(false), work());
        self.sends.set(sends);
        value
    }

    /// Runs `work`, whose records stay on this machine if they `are_kept_back`.
    pub fn keeping_back<T>(&self, are_kept_back: bool, work: impl FnOnce() -> T) -> T {
        if are_kept_back { self.without_sending(work) } else { work() }
    }

    pub(super) fn is_to_be_sent(&self, record: &WireRecord) -> Result<bool> {
        if !self.sends.get() {
            return Ok(false);
        }
        if !matches!(record.event_type, Tag::Footprint | Tag::Undone) {
            return Ok(true);
        }
        // These follow up earlier work, and must not be the first to name a file whose work stayed here.
        let sql =
            "SELECT max(server_seq IS NOT NULL) FROM records WHERE path = ? AND origin = 0 AND checkout = ?";
        Ok(self.value(sql, [record.file_path.as_deref(), record.checkout_id.as_deref()])?.unwrap_or(true))
    }

    /// Whether a session's prompt with this hint was typed while nothing was being sent. Its later edits and
    /// follow-ups carry the hint too.
    pub fn was_typed_apart(&self, session: &SessionId, hint: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM records WHERE session = ? AND kind = 'prompt' AND server_seq IS NULL AND body ->> '$.task_hint' = ?";
        self.exists(sql, [session.as_str(), hint])
    }

    /// Has the sessions' standing tasks, and the commands and edits that are under way, go on without their hints.
    pub fn forget_standing_hints(&self) -> Result<()> {
        self.run("UPDATE commands SET body = json_replace(body, '$.author.task_hint', NULL)", [])?;
        self.run("UPDATE intents SET body = json_replace(body, '$.record.task_hint', NULL)", [])?;
        self.run("UPDATE actors SET body = json_replace(body, '$.task.hint', NULL)", [])
    }

    /// Whether this is the Node client's report of a session or a commit that our own hooks recorded too, as
    /// happens between `login` and `init`.
    pub fn has_own_account_of(&self, record: &Record) -> Result<bool> {
        let is_event = matches!(record.tag(), Tag::Edit | Tag::Prompt | Tag::SessionEnd);
        if !is_event || record.client.is_some() || record.commit().is_some() {
            return Ok(false);
        }
        // Its hook for the session's first event may have run a moment before ours.
        let sql = "SELECT 1 FROM actors WHERE session = ?1 AND body ->> '$.developer' = ?2 AND body ->> '$.began' <= ?3 + 5000
                   UNION ALL SELECT 1 FROM records WHERE session = ?1 AND ?1 LIKE 'commit-%' AND origin = 0 AND body -> '$.commit' IS NOT NULL";
        self.exists(sql, params![record.session_id.as_str(), record.developer, record.ts])
    }

    /// The oldest records that are waiting.
    ///
    /// Here and below, SQLite uses the index `outbox` only if its condition is spelled out.
    pub fn unsent(&self, most: u32) -> Result<Vec<(i64, Value)>> {
        let sql = "SELECT seq, ts, body FROM records WHERE server_seq IN (0, -1) AND server_seq = 0 ORDER BY seq LIMIT ?";
        self.all(sql, [most], |row| {
            let mut body: Value = from_json(row, 2)?;
            body["ts"] = row.get::<_, i64>(1)?.into();
            Ok((row.get(0)?, body))
        })
    }

    pub fn unsent_count(&self) -> Result<usize> {
        let sql = "SELECT count(*) FROM records WHERE server_seq IN (0, -1) AND server_seq = 0";
        Ok(self.value::<u32>(sql, [])?.unwrap_or(0) as usize)
    }

    /// Has no effect on a record that has meanwhile come back in the log.
    pub fn set_sending(&self, seq: i64, sending: Sending) -> Result<()> {
        self.run("UPDATE records SET server_seq = ? WHERE seq = ? AND server_seq = 0", [sending.code(), seq])
    }

    /// Has the records that the server took, and that have not come back in its log, wait again.
    pub fn resend_accepted(&self) -> Result<()> {
        self.run("UPDATE records SET server_seq = 0 WHERE server_seq IN (0, -1) AND server_seq = -1", [])
    }

    /// Has all of our records that the server ever took wait again.
    pub fn resend_all(&self) -> Result<()> {
        let sql =
            "UPDATE records SET server_seq = 0 WHERE origin = 0 AND (server_seq > 0 OR server_seq = -1)";
        self.run(sql, [])
    }

    /// The ids of this machine's records since `since` that were never meant for a server.
    pub fn kept_here(&self, since: i64) -> Result<Vec<String>> {
        let sql = "SELECT id FROM records WHERE ts >= ? AND origin = 0 AND server_seq IS NULL";
        self.all(sql, [since], |row| row.get(0))
    }

    /// Whether this machine has sent records of that session. Release 0.1.0 gave `protocol-1-` ids to some that it
    /// had only received.
    pub fn has_sent_records_of(&self, session: &SessionId) -> Result<bool> {
        let sql = "SELECT 1 FROM records WHERE session = ? AND origin = 0 AND server_seq IS NOT NULL AND id NOT LIKE 'protocol-1-%'";
        self.exists(sql, [session.as_str()])
    }

    /// Stores the server's version of a record, which replaces ours but for its time. Tells whether it is new.
    pub fn receive(&self, record: &Record, body: &Value, place: i64) -> Result<bool> {
        let text = to_json(body)?;
        let values = params![record.id.as_str(), text, place];
        // Once a record has left the server, its id is free there, and someone else's must not take its place here.
        let sql = "SELECT (body = ?2 AND server_seq = ?3) OR checkout IS NOT ?4 FROM records WHERE id = ?1";
        let asked = params![record.id.as_str(), text, place, record.checkout_id.as_deref()];
        let known = self.one(sql, asked, |row| row.get::<_, Option<bool>>(0))?;
        if known.is_none() {
            if self.has_own_account_of(record)? {
                return Ok(false);
            }
            // Another program's report from one of our checkouts is not a teammate's on another machine.
            let ours = record.checkout_id.as_ref().map_or(Ok(None), |id| self.checkout(id))?;
            self.append(record, if ours.is_some() { Origin::Here } else { Origin::Received })?;
        }
        if known != Some(Some(true)) {
            self.run("UPDATE records SET body = ?2, server_seq = ?3 WHERE id = ?1", values)?;
        }
        if let Some(ending) = record.ending().filter(|_| known.is_some()) {
            // A log that is read again has just replaced the records that this marked.
            self.apply_ending(record.branch.as_deref(), ending)?;
        }
        Ok(known.is_none())
    }

    /// Forgets what came from a server, and that anything was meant for one.
    pub fn leave_server(&self) -> Result<()> {
        self.run("DELETE FROM records WHERE origin = 2", [])?;
        self.run("DELETE FROM past_edits WHERE origin = 2", [])?;
        self.run("UPDATE records SET server_seq = NULL WHERE server_seq IS NOT NULL", [])
    }
}
