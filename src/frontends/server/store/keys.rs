//! A room's shared key: rotating it, and standing in for it in a browser.

use anyhow::Result;

use super::Store;
use super::credentials::{Credential, Kind, holding, insert};
use super::rooms::{AuditContext, note};
use super::sql::{Sql, params};

impl Store {
    /// Makes `key` the room's key. No earlier one lasts beyond `until`.
    pub fn rotate(&self, audit: AuditContext<'_>, key: &str, until: i64) -> Result<()> {
        self.change(audit, |db| rotate(db, audit, key, until))
    }

    /// Ends the keys that are in their grace period, and gives their number.
    pub fn revoke_old_keys(&self, audit: AuditContext<'_>) -> Result<u64> {
        self.change(audit, |db| {
            let ended = end_grace(db, audit)?;
            note(db, audit, "revoke", &analysis::text::count(ended as usize, "key"))?;
            Ok(ended)
        })
    }

    /// Lets `secret` show the page for as long as the key with this hash lasts.
    pub fn add_page(&self, audit: AuditContext<'_>, key: &str, secret: &str) -> Result<()> {
        self.change(audit, |db| {
            let Some(found) = holding(db, key)? else { return Ok(()) };
            let (expires, new) = (found.credential.expires, Credential::key(secret, audit.now));
            insert(db, audit.room, &Credential { kind: Kind::Page, writes: false, expires, ..new }).map(drop)
        })
    }
}

pub(super) fn rotate(db: &mut dyn Sql, audit: AuditContext<'_>, key: &str, until: i64) -> Result<()> {
    let sql = "UPDATE credentials SET expires = $2
               WHERE room = $1 AND kind IN ('key', 'page') AND (expires IS NULL OR expires > $2)";
    db.run(sql, params![audit.room.0, until])?;
    if until <= audit.now {
        end_grace(db, audit)?;
    }
    insert(db, audit.room, &Credential::key(key, audit.now))?;
    note(db, audit, "rotate", &format!("the old key ends at {}", analysis::time::iso(until)))
}

/// A revoked key is dead on every server, whatever its clock says.
fn end_grace(db: &mut dyn Sql, audit: AuditContext<'_>) -> Result<u64> {
    let sql = "UPDATE credentials SET revoked = $2 WHERE room = $1 AND kind = $3 AND expires >= $2 AND revoked IS NULL";
    db.run(sql, params![audit.room.0, audit.now, Kind::Page.name()])?;
    db.run(sql, params![audit.room.0, audit.now, Kind::Key.name()])
}
