//! The files that an actor's next hooks have to look at again, and what in the log makes them due.

use analysis::record::{CheckoutId, SessionId};
use analysis::symbols::Work;
use analysis::time::HOUR;
use anyhow::Result;
use rusqlite::params;

use super::{Actor, Room, from_json};
use crate::base::clock;

/// Why a file is due.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// A command of the actor's wrote it.
    Written,
    /// Somebody else's work has changed.
    Others,
}

impl Reason {
    /// Marks such a file among what an actor has been told. Like a notice, it outlasts the actor's context.
    fn mark(self) -> &'static str {
        match self {
            Self::Written => "notice due written",
            Self::Others => "notice due",
        }
    }
}

pub struct Due {
    /// The actor that it is due to, which may be a subagent that has finished.
    actor: i64,
    pub checkout: CheckoutId,
    pub path: String,
    pub reason: Reason,
    ts: i64,
}

/// The newest change that somebody else has made to a file in one checkout.
pub struct Foreign {
    pub checkout: Option<CheckoutId>,
    pub path: String,
    pub exports: Option<Work>,
}

impl Room {
    pub fn set_due(&self, actor: i64, checkout: &CheckoutId, path: &str, reason: Reason) -> Result<()> {
        let sql = "INSERT INTO told VALUES (?, ?, ?, ?, ?, '{}') ON CONFLICT DO UPDATE SET ts = max(ts + 1, excluded.ts)";
        self.run(sql, params![actor, checkout.as_str(), path, reason.mark(), clock::now()])
    }

    /// Up to `most` files, first those that the room knows somebody else to be in. A session inherits those of its
    /// subagents when they finish.
    pub fn due(&self, actor: &Actor, most: u32) -> Result<Vec<Due>> {
        let sql = "SELECT actor, checkout, path, told.ts, holder FROM actors CROSS JOIN told ON actor = key
                   WHERE session = ?1 AND (key = ?2 OR (?3 AND actors.body ->> '$.stopped')) AND holder GLOB 'notice due*'
                   ORDER BY EXISTS (SELECT 1 FROM records WHERE path = told.path AND checkout IS NOT told.checkout)
                       OR EXISTS (SELECT 1 FROM branch_files WHERE path = told.path
                                  AND repo IN (SELECT substr(key, 8) FROM meta WHERE key GLOB 'survey *')) DESC,
                       told.ts DESC LIMIT ?4";
        let values = params![actor.session_id.as_str(), actor.key, actor.agent_id.is_none(), most];
        self.all(sql, values, |row| {
            let checkout = CheckoutId::new(row.get::<_, String>(1)?);
            let reason = if row.get_ref(4)?.as_str()? == Reason::Written.mark() {
                Reason::Written
            } else {
                Reason::Others
            };
            Ok(Due { actor: row.get(0)?, checkout, path: row.get(2)?, reason, ts: row.get(3)? })
        })
    }

    /// Whether [`Self::due`] may have anything. Every hook asks, and this is the cheaper question.
    pub fn has_due(&self, session: &SessionId) -> Result<bool> {
        let sql = "SELECT 1 FROM actors CROSS JOIN told ON actor = key WHERE session = ? AND holder GLOB 'notice due*'";
        self.exists(sql, [session.as_str()])
    }

    /// The file has been looked at, unless it has become due again meanwhile.
    pub fn clear_due(&self, Due { actor, checkout, path, reason, ts }: &Due) -> Result<()> {
        let sql = "DELETE FROM told WHERE actor = ? AND checkout = ? AND path = ? AND holder = ? AND ts = ?";
        self.run(sql, params![actor, checkout.as_str(), path, reason.mark(), ts])
    }

    /// The file stays due, after all the others.
    pub fn put_off(&self, Due { actor, checkout, path, reason, ts }: &Due) -> Result<()> {
        let sql = "UPDATE told SET ts = ts - ? WHERE actor = ? AND checkout = ? AND path = ? AND holder = ? AND ts = ?";
        self.run(sql, params![HOUR, actor, checkout.as_str(), path, reason.mark(), ts])
    }

    /// What has changed in the log after `seq`, other than by this session in its `own` checkout. A commit there
    /// changes no file.
    pub fn foreign_since(&self, seq: i64, session: &SessionId, own: &CheckoutId) -> Result<Vec<Foreign>> {
        let sql = "SELECT checkout, path, body -> '$.exports', max(seq) FROM records NOT INDEXED
                   WHERE seq > ? AND path IS NOT NULL AND (checkout IS NOT ?
                       OR (kind = 'edit' AND session != ? AND body ->> '$.commit' IS NULL))
                   GROUP BY checkout, path";
        self.all(sql, params![seq, own.as_str(), session.as_str()], |row| {
            let checkout = row.get::<_, Option<String>>(0)?.map(CheckoutId::new);
            Ok(Foreign { checkout, path: row.get(1)?, exports: from_json(row, 2).ok() })
        })
    }

    /// Whether a session of this developer's that has ended left work in a file of the checkout, as before `/clear`.
    pub fn has_left_work(&self, developer: &str, checkout: &CheckoutId, path: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM records AS edit INDEXED BY records_by_path
                   WHERE path = ? AND origin = 0 AND checkout = ? AND kind = 'edit' AND body ->> '$.developer' = ?
                   AND (SELECT kind FROM records WHERE session = edit.session ORDER BY ts DESC LIMIT 1) = 'session_end'";
        self.exists(sql, [path, checkout.as_str(), developer])
    }

    /// The `most` files that an actor has changed last. A session answers for its subagents' in its `own` checkout.
    pub fn work_of(&self, actor: &Actor, own: &CheckoutId, most: u32) -> Result<Vec<(CheckoutId, String)>> {
        let sql = "SELECT checkout, path FROM records INDEXED BY records_by_session
                   WHERE session = ?1 AND kind = 'edit' AND path IS NOT NULL AND checkout IS NOT NULL
                   AND ((?2 IS NULL AND checkout = ?3) OR body ->> '$.agent_id' IS ?2)
                   GROUP BY checkout, path ORDER BY max(ts) DESC LIMIT ?4";
        let values = params![actor.session_id.as_str(), actor.agent_id, own.as_str(), most];
        self.all(sql, values, |row| Ok((CheckoutId::new(row.get::<_, String>(0)?), row.get(1)?)))
    }
}
