//! Rooms, their audit trails, and removing what has expired.

use std::fmt;

use analysis::protocol::members::Role;
use analysis::protocol::policy::Policy;
use analysis::text::mask;
use analysis::time::DAY;
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::credentials::{Credential, holding, insert};
use super::members::{self, Member};
use super::sql::{Bulk, Row, Sql, params};
use super::{Denied, Signal, Store, joining};
use crate::base::ids;

const MAX_AUDIT_ENTRIES: i64 = 1000;
/// Pruning gives way to writers after this many records.
const PRUNED_AT_ONCE: i64 = 500;

/// Random, and shown as the room's public ref.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RoomId(pub(super) i64);

impl fmt::Display for RoomId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "rm_{:016x}", self.0)
    }
}

#[derive(Debug, Clone)]
pub struct Room {
    pub id: RoomId,
    pub label: Option<String>,
    pub epoch: String,
    /// The number of the newest record.
    pub seq: i64,
    pub policy: Policy,
    pub deleted: Option<i64>,
}

pub struct AuditEntry {
    pub ts: i64,
    pub action: String,
    pub actor: String,
    pub detail: String,
}

pub(super) const COLUMNS: &str = "rooms.id, label, epoch, seq, policy, deleted";
/// Takes the rooms' row locks, in one order on every server. A transaction on SQLite has the whole file.
pub(super) const LOCK: Bulk = Bulk {
    each: "SELECT id, label, epoch, seq, policy, deleted FROM rooms WHERE id = $1",
    arrays: "SELECT id, label, epoch, seq, policy, deleted FROM rooms WHERE id = ANY($1) ORDER BY id FOR UPDATE",
};

pub(super) fn room(row: &mut Row) -> Result<Room> {
    Ok(Room {
        id: RoomId(row.int()?),
        label: row.maybe_text()?,
        epoch: row.text()?,
        seq: row.int()?,
        policy: serde_json::from_str(&row.text()?)?,
        deleted: row.maybe_int()?,
    })
}

/// Who did something to a room, and when.
#[derive(Clone, Copy)]
pub struct AuditContext<'a> {
    pub room: RoomId,
    pub actor: &'a str,
    pub now: i64,
    pub admitted: Option<Admitted<'a>>,
}

/// What a request was admitted on. Someone who is being removed must not slip one more change in behind that.
#[derive(Clone, Copy)]
pub struct Admitted<'a> {
    /// The credential's.
    pub hash: &'a str,
    /// Its member's.
    pub role: Option<Role>,
    pub has_admin: bool,
}

impl<'a> AuditContext<'a> {
    pub fn new(room: RoomId, actor: &'a str, now: i64) -> Self {
        Self { room, actor, now, admitted: None }
    }
}

/// The caller holds the room's lock.
pub(super) fn note(db: &mut dyn Sql, audit: AuditContext<'_>, action: &str, detail: &str) -> Result<()> {
    let last = db.number("SELECT max(seq) FROM audit WHERE room = $1", params![audit.room.0])?.unwrap_or(0);
    let (actor, detail) = (mask(audit.actor), mask(detail));
    let entry = params![audit.room.0, last + 1, audit.now, action, &*actor, &*detail];
    db.run("INSERT INTO audit VALUES ($1, $2, $3, $4, $5, $6)", entry).map(drop)
}

impl Store {
    /// How long an audit entry is kept, and so how long a deleted room is remembered.
    pub const AUDIT_DAYS: i64 = 90;

    /// A transaction under the room's lock, after which every server checks the room's credentials again.
    pub(super) fn change<T>(
        &self,
        audit: AuditContext<'_>,
        work: impl FnOnce(&mut dyn Sql) -> Result<T>,
    ) -> Result<T> {
        self.writer.write(|db, signals| {
            db.bulk(&LOCK, &[params![audit.room.0]])?;
            if let Some(Admitted { hash, role, has_admin }) = audit.admitted {
                let now = holding(db, hash)?.filter(|now| now.credential.is_live(audit.now));
                let now = now.map(|now| (now.member.map(|member| member.role), now.has_admin));
                ensure!(now.is_some_and(|now| now.0 >= role && now.1 == has_admin), Denied::Lapsed);
            }
            signals.push(Signal::Changed(audit.room));
            work(db)
        })
    }

    /// `founder` is its first admin's name and credential. `None` when a room has that key, or had it.
    pub fn create_room(
        &self,
        key: &str,
        label: Option<&str>,
        actor: &str,
        founder: Option<(&str, Credential)>,
        now: i64,
    ) -> Result<Option<RoomId>> {
        let [a, b, c, d, e, f, g, h, ..] = ids::random_bytes()?;
        let id = RoomId(i64::from_le_bytes([a, b, c, d, e, f, g, h]));
        let (epoch, policy) = (ids::random(16)?, json!(Policy::default()).to_string());
        self.writer.write(|db, _| {
            if !insert(db, id, &Credential::key(key, now))? {
                return Ok(None);
            }
            let row = params![id.0, label, epoch.as_str(), policy.as_str()];
            db.run("INSERT INTO rooms VALUES ($1, $2, $3, 0, $4, NULL)", row)?;
            let audit = AuditContext::new(id, founder.as_ref().map_or(actor, |(name, _)| name), now);
            note(db, audit, "create", label.unwrap_or_default())?;
            if let Some((name, credential)) = founder {
                let admin = Member { role: Role::Admin, ..members::known_or_new(db, audit, name)?.0 };
                joining::add(db, id, Some(&admin), credential)?;
            }
            Ok(Some(id))
        })
    }

    pub fn room(&self, id: RoomId) -> Result<Option<Room>> {
        self.read(|db| db.one(&format!("SELECT {COLUMNS} FROM rooms WHERE id = $1"), params![id.0], room))
    }

    /// Those that have not been deleted.
    pub fn rooms(&self) -> Result<Vec<Room>> {
        let sql = format!("SELECT {COLUMNS} FROM rooms WHERE deleted IS NULL ORDER BY label, id");
        self.read(|db| db.all(&sql, params![], room))
    }

    /// Gives the number of records removed. The keys and the members' own credentials stay, to read the audit trail.
    pub fn delete_room(&self, audit: AuditContext<'_>) -> Result<u64> {
        let id = audit.room.0;
        self.change(audit, |db| {
            let removed = db.run("DELETE FROM records WHERE room = $1", params![id])?;
            db.run(
                "DELETE FROM credentials WHERE room = $1 AND kind NOT IN ('key', 'personal')",
                params![id],
            )?;
            db.run("DELETE FROM checkouts WHERE room = $1", params![id])?;
            db.run("UPDATE rooms SET deleted = $2 WHERE id = $1", params![id, audit.now])?;
            note(db, audit, "delete", &analysis::text::count(removed as usize, "record"))?;
            Ok(removed)
        })
    }

    /// Newest first.
    pub fn audit(&self, id: RoomId) -> Result<Vec<AuditEntry>> {
        let sql = "SELECT ts, action, actor, detail FROM audit WHERE room = $1 ORDER BY seq DESC LIMIT $2";
        let entry = |row: &mut Row| {
            Ok(AuditEntry { ts: row.int()?, action: row.text()?, actor: row.text()?, detail: row.text()? })
        };
        self.read(|db| db.all(sql, params![id.0, MAX_AUDIT_ENTRIES], entry))
    }

    /// Removes what has outlived its room's retention, counted from receipt. Gives the number of records.
    pub fn prune(&self, default_days: i64, now: i64) -> Result<u64> {
        let mut pruned = 0;
        for room in self.read(|db| db.all(&format!("SELECT {COLUMNS} FROM rooms"), params![], room))? {
            let days = room.policy.settings.retention_days.unwrap_or(default_days);
            pruned += self.prune_room(&room, now - days * DAY)?;
        }
        let forgotten = now - Self::AUDIT_DAYS * DAY;
        self.writer.write(|db, _| {
            let sql = "DELETE FROM credentials WHERE room IN (SELECT id FROM rooms WHERE deleted < $1)
                       OR (kind != 'key' AND (revoked < $1 OR expires < $1))";
            db.run(sql, params![forgotten])?;
            db.run(
                "DELETE FROM members WHERE room IN (SELECT id FROM rooms WHERE deleted < $1)",
                params![forgotten],
            )?;
            db.run("DELETE FROM checkouts WHERE seen < $1", params![forgotten])?;
            db.run("DELETE FROM rooms WHERE deleted < $1", params![forgotten])?;
            db.run("DELETE FROM audit WHERE ts < $1", params![forgotten])
        })?;
        Ok(pruned)
    }

    /// Purges and the newest settings stay, since a copy that was away must still learn of them.
    fn prune_room(&self, room: &Room, before: i64) -> Result<u64> {
        let id = room.id.0;
        let sql = "SELECT seq FROM records WHERE room = $1 AND received >= $2 ORDER BY seq LIMIT 1";
        let first_kept = self.read(|db| db.number(sql, params![id, before]))?.unwrap_or(room.seq + 1);
        let sql = "DELETE FROM records WHERE room = $1 AND seq IN (
                       SELECT seq FROM records WHERE room = $1 AND seq < $2 AND kind NOT IN ('purge', 'erasure') AND seq != $3
                       ORDER BY seq LIMIT $4)";
        let mut pruned = 0;
        loop {
            let old = params![id, first_kept, room.policy.settings_seq, PRUNED_AT_ONCE];
            let removed = self.writer.write(|db, _| db.run(sql, old))?;
            pruned += removed;
            if removed < PRUNED_AT_ONCE as u64 {
                return Ok(pruned);
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    }
}
