//! Room keys, developer tokens and API tokens. Only their hashes are kept.

use analysis::time::HOUR;
use anyhow::{Result, bail};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Store;
use super::rooms::{self, AuditContext, Room, RoomId, note};
use super::sql::{Row, Sql, params};

const MAX_API_TOKENS: usize = 25;
const MAX_NEW_IN_AN_HOUR: usize = 10;
const MAX_DEVELOPER_TOKENS: usize = 1000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Key,
    Developer,
    Api,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Developer => "developer",
            Self::Api => "api",
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Credential {
    pub hash: String,
    pub kind: Kind,
    /// An API token's public id.
    pub id: String,
    /// The developer, or an API token's name.
    pub name: String,
    pub writes: bool,
    pub repos: Vec<String>,
    pub created: i64,
    /// A key has this once it has been rotated out.
    pub expires: Option<i64>,
    pub revoked: Option<i64>,
    pub used: Option<i64>,
}

/// The secrets are long and random, so a fast hash with no salt is enough.
pub fn hash(secret: &str) -> String {
    crate::base::ids::hex(&Sha256::digest(secret))
}

impl Credential {
    pub fn key(secret: &str, now: i64) -> Self {
        Self { hash: hash(secret), kind: Kind::Key, writes: true, created: now, ..Self::default() }
    }

    pub fn is_live(&self, now: i64) -> bool {
        self.revoked.is_none() && self.expires.is_none_or(|expires| now < expires)
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Minted {
    Yes,
    NameTaken,
    TooMany,
    TooFast,
}

const COLUMNS: &str = "hash, kind, credentials.id, name, writes, repos, created, expires, revoked, used";

fn credential(row: &mut Row) -> Result<Credential> {
    Ok(Credential {
        hash: row.text()?,
        kind: match row.text()?.as_str() {
            "key" => Kind::Key,
            "developer" => Kind::Developer,
            "api" => Kind::Api,
            other => bail!("the database has a credential of the unknown kind {other}"),
        },
        id: row.text()?,
        name: row.text()?,
        writes: row.int()? != 0,
        repos: serde_json::from_str(&row.text()?)?,
        created: row.int()?,
        expires: row.maybe_int()?,
        revoked: row.maybe_int()?,
        used: row.maybe_int()?,
    })
}

/// False when the hash is there already.
pub(super) fn insert(db: &mut dyn Sql, room: RoomId, new: &Credential) -> Result<bool> {
    let sql = "INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL, NULL) ON CONFLICT DO NOTHING";
    let Credential { hash, kind, id, name, created, expires, .. } = new;
    let (repos, writes) = (json!(new.repos).to_string(), i64::from(new.writes));
    let row = params![&**hash, room.0, kind.name(), &**id, &**name, writes, &*repos, *created, *expires];
    Ok(db.run(sql, row)? > 0)
}

fn of_kind(db: &mut dyn Sql, room: RoomId, kind: Kind) -> Result<Vec<Credential>> {
    let sql =
        format!("SELECT {COLUMNS} FROM credentials WHERE room = $1 AND kind = $2 ORDER BY created, hash");
    db.all(&sql, params![room.0, kind.name()], credential)
}

impl Store {
    /// The credential with this hash, live or not, and its room.
    pub fn credential(&self, hash: &str) -> Result<Option<(Credential, Room)>> {
        let sql = format!(
            "SELECT {COLUMNS}, {} FROM credentials JOIN rooms ON rooms.id = room WHERE hash = $1",
            rooms::COLUMNS
        );
        self.read(|db| db.one(&sql, params![hash], |row| Ok((credential(row)?, rooms::room(row)?))))
    }

    pub fn credentials(&self, room: RoomId, kind: Kind) -> Result<Vec<Credential>> {
        self.read(|db| of_kind(db, room, kind))
    }

    pub fn mark_used(&self, hash: &str, now: i64) -> Result<()> {
        let sql = "UPDATE credentials SET used = $2 WHERE hash = $1";
        self.writer.write(|db, _| db.run(sql, params![hash, now]).map(drop))
    }

    /// Makes `key` the room's key. No earlier one lasts beyond `until`.
    pub fn rotate(&self, audit: AuditContext<'_>, key: &str, until: i64) -> Result<()> {
        self.change(audit.room, |db| {
            let sql = "UPDATE credentials SET expires = $2
                       WHERE room = $1 AND kind = 'key' AND (expires IS NULL OR expires > $2)";
            db.run(sql, params![audit.room.0, until])?;
            if until <= audit.now {
                end_grace(db, audit)?;
            }
            insert(db, audit.room, &Credential::key(key, audit.now))?;
            note(db, audit, "rotate", &format!("the old key ends at {}", analysis::time::iso(until)))
        })
    }

    /// Ends the keys that are in their grace period, and gives their number.
    pub fn revoke_old_keys(&self, audit: AuditContext<'_>) -> Result<u64> {
        self.change(audit.room, |db| {
            let ended = end_grace(db, audit)?;
            note(db, audit, "revoke", &analysis::text::count(ended as usize, "key"))?;
            Ok(ended)
        })
    }

    pub fn mint(&self, audit: AuditContext<'_>, token: &Credential) -> Result<Minted> {
        self.change(audit.room, |db| {
            let all = of_kind(db, audit.room, token.kind)?;
            let live: Vec<&Credential> = all.iter().filter(|other| other.is_live(audit.now)).collect();
            let recent = all.iter().filter(|other| other.created > audit.now - HOUR).count();
            Ok(match token.kind {
                Kind::Developer if live.iter().any(|other| other.name == token.name) => Minted::NameTaken,
                Kind::Developer if live.len() >= MAX_DEVELOPER_TOKENS => Minted::TooMany,
                Kind::Api if live.len() >= MAX_API_TOKENS => Minted::TooMany,
                Kind::Api if recent >= MAX_NEW_IN_AN_HOUR => Minted::TooFast,
                kind => {
                    insert(db, audit.room, token)?;
                    note(db, audit, &format!("{}_token_create", kind.name()), &token.name)?;
                    Minted::Yes
                }
            })
        })
    }

    /// Revokes a developer's token by their name, or an API token by its id. Gives the number revoked.
    pub fn revoke_token(&self, audit: AuditContext<'_>, kind: Kind, which: &str) -> Result<u64> {
        let column = if kind == Kind::Api { "id" } else { "name" };
        let sql = format!(
            "UPDATE credentials SET revoked = $4 WHERE room = $1 AND kind = $2 AND {column} = $3 AND revoked IS NULL"
        );
        self.change(audit.room, |db| {
            let revoked = db.run(&sql, params![audit.room.0, kind.name(), which, audit.now])?;
            if revoked > 0 {
                note(db, audit, &format!("{}_token_revoke", kind.name()), which)?;
            }
            Ok(revoked)
        })
    }
}

/// A revoked key is dead on every server, whatever its clock says.
fn end_grace(db: &mut dyn Sql, audit: AuditContext<'_>) -> Result<u64> {
    let sql = "UPDATE credentials SET revoked = $2 WHERE room = $1 AND kind = 'key' AND expires >= $2 AND revoked IS NULL";
    db.run(sql, params![audit.room.0, audit.now])
}
