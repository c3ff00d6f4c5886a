//! Keys, links and tokens. Only their hashes are kept.

use analysis::protocol::members::{Role, look_alike};
use analysis::time::HOUR;
use anyhow::{Context, Result};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Store;
use super::members::{self, Member};
use super::rooms::{self, AuditContext, Room, RoomId, note};
use super::sql::{Bulk, Row, Sql, params};

const MAX_API_TOKENS: usize = 25;
const MAX_NEW_IN_AN_HOUR: usize = 10;
const MAX_DEVELOPER_TOKENS: usize = 1000;

/// It waits for no row, so it cannot deadlock with a removal. A use that is passed over is noted the next time.
const NOTE_USES: Bulk = Bulk {
    each: "UPDATE credentials SET used = $2, version = coalesce(nullif($3, ''), version) WHERE hash = $1",
    arrays: "UPDATE credentials SET used = new.used, version = coalesce(nullif(new.version, ''), credentials.version)
             FROM unnest($1::TEXT[], $2::BIGINT[], $3::TEXT[]) AS new (hash, used, version)
             WHERE credentials.hash = new.hash
             AND new.hash IN (SELECT hash FROM credentials WHERE hash = ANY($1) FOR UPDATE SKIP LOCKED)",
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// The room's shared key, which is in the teammates' link.
    #[default]
    Key,
    /// Stands in for a key in a browser. It only reads, and lasts as long as that key.
    Page,
    /// Puts a name on what is written with the key, and opens nothing alone.
    Developer,
    Api,
    /// A member's own, on one machine.
    Personal,
    /// A member's, for any number of CI jobs and cloud agents. It never manages anything.
    Ci,
    /// Is exchanged for a personal credential, once.
    Invitation,
    Viewer,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Key => "key",
            Self::Page => "page",
            Self::Developer => "developer",
            Self::Api => "api",
            Self::Personal => "personal",
            Self::Ci => "ci",
            Self::Invitation => "invitation",
            Self::Viewer => "viewer",
        }
    }

    fn named(name: &str) -> Option<Self> {
        use Kind::*;
        [Key, Page, Developer, Api, Personal, Ci, Invitation, Viewer]
            .into_iter()
            .find(|kind| kind.name() == name)
    }

    /// Whether it goes in `x-agentmash-token`, and nowhere else.
    pub fn is_token(self) -> bool {
        matches!(self, Self::Developer | Self::Personal)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Credential {
    pub hash: String,
    pub kind: Kind,
    /// The public id by which it is revoked.
    pub id: String,
    /// The developer, an API token's name, or a personal credential's host name.
    pub name: String,
    pub writes: bool,
    pub repos: Vec<String>,
    pub created: i64,
    /// A key has this once it has been rotated out.
    pub expires: Option<i64>,
    pub revoked: Option<i64>,
    pub used: Option<i64>,
    /// The ids of the member that it stands for, and of the one who made it.
    pub member: Option<String>,
    pub maker: Option<String>,
    /// What an invitation gives.
    pub role: Option<Role>,
    /// The hash of the secret by which a personal credential's machine is known again.
    pub machine: Option<String>,
    pub version: Option<String>,
}

/// A credential with all that admitting a request takes.
#[derive(Debug)]
pub struct Holding {
    pub credential: Credential,
    pub room: Room,
    pub member: Option<Member>,
    pub has_admin: bool,
}

/// When a credential was last used, and by which version of a client. That is empty where it was not said.
pub struct Use {
    pub ts: i64,
    pub version: String,
}

/// The secrets are long and random, so a fast hash with no salt is enough.
pub fn hash(secret: &str) -> String {
    crate::base::ids::hex(&Sha256::digest(secret))
}

impl Credential {
    pub fn key(secret: &str, now: i64) -> Self {
        Self { hash: hash(secret), kind: Kind::Key, writes: true, created: now, ..Self::default() }
    }

    /// With an id that gives nothing of the secret away.
    pub fn new(kind: Kind, secret: &str, now: i64) -> Self {
        Self { kind, id: format!("cr_{}", &hash(&format!("id {secret}"))[..12]), ..Self::key(secret, now) }
    }

    pub fn is_current_key(&self) -> bool {
        self.kind == Kind::Key && self.expires.is_none()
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

const COLUMNS: &str = "hash, kind, credentials.id, credentials.name, writes, repos, created, expires, revoked, used, \
                       member, maker, credentials.role, machine, version";

fn credential(row: &mut Row) -> Result<Credential> {
    Ok(Credential {
        hash: row.text()?,
        kind: Kind::named(&row.text()?).context("the database has a credential of an unknown kind")?,
        id: row.text()?,
        name: row.text()?,
        writes: row.int()? != 0,
        repos: serde_json::from_str(&row.text()?)?,
        created: row.int()?,
        expires: row.maybe_int()?,
        revoked: row.maybe_int()?,
        used: row.maybe_int()?,
        member: row.maybe_text()?,
        maker: row.maybe_text()?,
        role: row.maybe_text()?.as_deref().and_then(Role::named),
        machine: row.maybe_text()?,
        version: row.maybe_text()?,
    })
}

/// False when the hash is there already.
pub(super) fn insert(db: &mut dyn Sql, room: RoomId, new: &Credential) -> Result<bool> {
    let sql = "INSERT INTO credentials VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, NULL, $10, $11, $12, $13, $14, $15)
               ON CONFLICT DO NOTHING";
    let Credential { hash, kind, id, name, created, expires, used, role, .. } = new;
    let (repos, writes) = (json!(new.repos).to_string(), i64::from(new.writes));
    let mut row =
        params![&**hash, room.0, kind.name(), &**id, &**name, writes, &*repos, *created, *expires, *used];
    let (member, maker) = (new.member.as_deref(), new.maker.as_deref());
    row.extend(params![member, maker, role.map(Role::name), new.machine.as_deref(), new.version.as_deref()]);
    Ok(db.run(sql, row)? > 0)
}

/// A room's credentials, live or not, oldest first.
pub(super) fn all(db: &mut dyn Sql, room: RoomId) -> Result<Vec<Credential>> {
    let sql = format!("SELECT {COLUMNS} FROM credentials WHERE room = $1 ORDER BY created, hash");
    db.all(&sql, params![room.0], credential)
}

/// Revokes the credentials that are meant, and gives those that were live. Their machines prove nothing from then on.
pub(super) fn end(
    db: &mut dyn Sql,
    audit: AuditContext<'_>,
    is_meant: impl Fn(&Credential) -> bool,
) -> Result<Vec<Credential>> {
    let sql = "UPDATE credentials SET revoked = coalesce(revoked, $2), machine = NULL WHERE hash = $1";
    let mut meant = all(db, audit.room)?;
    meant.retain(is_meant);
    for credential in &meant {
        db.run(sql, params![credential.hash.as_str(), audit.now])?;
    }
    meant.retain(|credential| credential.is_live(audit.now));
    Ok(meant)
}

/// Revokes a credential that has served its turn.
pub(super) fn spend(db: &mut dyn Sql, hash: &str, now: i64) -> Result<()> {
    db.run("UPDATE credentials SET revoked = $2 WHERE hash = $1", params![hash, now]).map(drop)
}

pub(super) fn holding(db: &mut dyn Sql, hash: &str) -> Result<Option<Holding>> {
    let sql = format!(
        "SELECT {COLUMNS}, {}, (SELECT count(*) FROM members WHERE room = rooms.id AND {}), {}
         FROM credentials JOIN rooms ON rooms.id = credentials.room
         LEFT JOIN members ON members.room = rooms.id AND members.id = member WHERE hash = $1",
        rooms::COLUMNS,
        members::IS_ADMIN,
        members::COLUMNS,
    );
    db.one(&sql, params![hash], |row| {
        let (credential, room, has_admin) = (credential(row)?, rooms::room(row)?, row.int()? > 0);
        let member = credential.member.is_some().then(|| members::member(row)).transpose()?;
        Ok(Holding { credential, room, member, has_admin })
    })
}

impl Store {
    /// The credential with this hash, live or not.
    pub fn credential(&self, hash: &str) -> Result<Option<Holding>> {
        self.read(|db| holding(db, hash))
    }

    pub fn credentials(&self, room: RoomId) -> Result<Vec<Credential>> {
        self.read(|db| all(db, room))
    }

    /// `uses` are by the hash of each credential.
    pub fn note_uses(&self, uses: &[(String, Use)]) -> Result<()> {
        let rows: Vec<_> =
            uses.iter().map(|(hash, last)| params![&**hash, last.ts, &*last.version]).collect();
        self.writer.write(|db, _| db.bulk(&NOTE_USES, &rows).map(drop))
    }

    pub fn mint(&self, audit: AuditContext<'_>, token: &Credential) -> Result<Minted> {
        self.change(audit, |db| {
            let mut all = all(db, audit.room)?;
            all.retain(|other| other.kind == token.kind);
            let is_members = members::alike(db, audit.room, &token.name)?.is_some();
            let live: Vec<&Credential> = all.iter().filter(|other| other.is_live(audit.now)).collect();
            let recent = all.iter().filter(|other| other.created > audit.now - HOUR).count();
            Ok(match token.kind {
                Kind::Developer
                    if is_members || live.iter().any(|other| look_alike(&other.name, &token.name)) =>
                {
                    Minted::NameTaken
                }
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

    /// Tells whether the token was live.
    pub fn revoke_api_token(&self, audit: AuditContext<'_>, id: &str) -> Result<bool> {
        let sql = "UPDATE credentials SET revoked = $3 WHERE room = $1 AND kind = 'api' AND id = $2 AND revoked IS NULL";
        self.change(audit, |db| {
            let was_live = db.run(sql, params![audit.room.0, id, audit.now])? > 0;
            if was_live {
                note(db, audit, "api_token_revoke", id)?;
            }
            Ok(was_live)
        })
    }
}
