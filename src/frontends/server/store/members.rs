//! A room's members: their roles, and ending what they hold.

use analysis::protocol::members::{Role, look_alike};
use analysis::record::same_developer;
use analysis::text::count;
use anyhow::{Context, Result, ensure};

use super::credentials::{self, Credential, Kind, end, hash};
use super::rooms::{AuditContext, RoomId, note};
use super::sql::{Row, Sql, params};
use super::{Denied, Store, keys};

const MAX_MEMBERS: usize = 5000;

#[derive(Debug, Clone)]
pub struct Member {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub joined: i64,
    pub removed: Option<i64>,
}

pub fn member_id(name: &str) -> String {
    hash(&name.to_lowercase())
}

pub(super) const COLUMNS: &str = "members.id, members.name, members.role, joined, removed";
/// The condition of the index `admins`.
pub(super) const IS_ADMIN: &str = "role = 'admin' AND removed IS NULL";

pub(super) fn member(row: &mut Row) -> Result<Member> {
    Ok(Member {
        id: row.text()?,
        name: row.text()?,
        role: Role::named(&row.text()?).context("the database has a member with an unknown role")?,
        joined: row.int()?,
        removed: row.maybe_int()?,
    })
}

fn all(db: &mut dyn Sql, room: RoomId) -> Result<Vec<Member>> {
    db.all(
        &format!("SELECT {COLUMNS} FROM members WHERE room = $1 ORDER BY joined, id"),
        params![room.0],
        member,
    )
}

/// The member, removed or not, whose name is `name` or looks like it.
pub(super) fn alike(db: &mut dyn Sql, room: RoomId, name: &str) -> Result<Option<Member>> {
    Ok(all(db, room)?.into_iter().find(|member| look_alike(&member.name, name)))
}

/// The member with this name, removed or not. Where there is none, one who is yet to be saved.
pub(super) fn known_or_new(db: &mut dyn Sql, audit: AuditContext<'_>, name: &str) -> Result<(Member, bool)> {
    let (id, members) = (member_id(name), all(db, audit.room)?);
    if let Some(known) = members.iter().find(|member| member.id == id) {
        return Ok((known.clone(), true));
    }
    ensure!(!members.iter().any(|member| look_alike(&member.name, name)), Denied::NameTaken);
    ensure!(members.len() < MAX_MEMBERS, Denied::TooMany);
    Ok((Member { id, name: name.to_owned(), role: Role::Member, joined: audit.now, removed: None }, false))
}

pub(super) fn save(db: &mut dyn Sql, room: RoomId, member: &Member) -> Result<()> {
    let sql = "INSERT INTO members VALUES ($1, $2, $3, $4, $5, $6)
               ON CONFLICT (room, id) DO UPDATE SET role = $4, removed = $6";
    let Member { id, name, role, joined, removed } = member;
    db.run(sql, params![room.0, &**id, &**name, role.name(), *joined, *removed]).map(drop)
}

/// Someone who is in the room. A developer token from before the room had members counts.
fn present(db: &mut dyn Sql, audit: AuditContext<'_>, name: &str) -> Result<Member> {
    let unknown = |error: anyhow::Error| match error.is::<Denied>() {
        true => Denied::NoSuchMember.into(),
        false => error,
    };
    let (member, is_known) = known_or_new(db, audit, name).map_err(unknown)?;
    let has_token =
        credentials::all(db, audit.room)?.iter().any(|it| it.is_live(audit.now) && it.is_of(&member));
    ensure!(member.removed.is_none() && (is_known || has_token), Denied::NoSuchMember);
    Ok(member)
}

impl Credential {
    fn is_of(&self, member: &Member) -> bool {
        self.member.as_ref() == Some(&member.id)
            || (self.kind == Kind::Developer && same_developer(&self.name, &member.name))
    }

    fn is_made_by(&self, member: &Member) -> bool {
        self.maker.as_ref() == Some(&member.id)
    }
}

/// How many machines can manage the room.
fn admins_machines(db: &mut dyn Sql, room: RoomId) -> Result<i64> {
    let sql = format!(
        "SELECT count(*) FROM credentials WHERE room = $1 AND kind = 'personal' AND revoked IS NULL
         AND member IN (SELECT id FROM members WHERE room = $1 AND {IS_ADMIN})"
    );
    Ok(db.number(&sql, params![room.0])?.unwrap_or(0))
}

impl Store {
    /// In the order in which they joined, with those who were removed.
    pub fn members(&self, room: RoomId) -> Result<Vec<Member>> {
        self.read(|db| all(db, room))
    }

    /// A change that is refused if it leaves nobody able to manage a room that somebody could.
    pub(super) fn keeping_an_admin<T>(
        &self,
        audit: AuditContext<'_>,
        work: impl FnOnce(&mut dyn Sql) -> Result<T>,
    ) -> Result<T> {
        let has_admin = format!("SELECT count(*) FROM members WHERE room = $1 AND {IS_ADMIN}");
        self.change(audit, |db| {
            let admins = |db: &mut dyn Sql| db.number(&has_admin, params![audit.room.0]);
            let before = (admins(db)?, admins_machines(db, audit.room)?);
            let done = work(db)?;
            let after = (admins(db)?, admins_machines(db, audit.room)?);
            ensure!(after.1 > 0 || after == before, Denied::LastAdmin);
            Ok(done)
        })
    }

    /// Gives the member, and the credentials that ended since the new role could not have made them.
    pub fn set_role(
        &self,
        audit: AuditContext<'_>,
        name: &str,
        role: Role,
    ) -> Result<(Member, Vec<Credential>)> {
        self.keeping_an_admin(audit, |db| {
            let before = present(db, audit, name)?;
            let member = Member { role, ..before.clone() };
            save(db, audit.room, &member)?;
            let is_beyond = |it: &Credential| match it.is_of(&member) {
                true => it.kind == Kind::Invitation || (it.kind == Kind::Developer && role == Role::Viewer),
                false => it.is_made_by(&member),
            };
            let ended = end(db, audit, |it| role < before.role && is_beyond(it))?;
            note(
                db,
                audit,
                "role",
                &format!("{}, from {} to {}", member.name, before.role.name(), role.name()),
            )?;
            Ok((member, ended))
        })
    }

    /// Ends all that the member held or made. They may know the room's key, so `key` takes its place at once.
    pub fn remove_member(
        &self,
        audit: AuditContext<'_>,
        name: &str,
        key: &str,
    ) -> Result<(Member, Vec<Credential>)> {
        self.keeping_an_admin(audit, |db| {
            let member = Member { removed: Some(audit.now), ..present(db, audit, name)? };
            save(db, audit.room, &member)?;
            // They may have joined under a second name too.
            let held = credentials::all(db, audit.room)?.into_iter().filter(|it| it.is_of(&member));
            let machines: Vec<String> = held.filter_map(|it| it.machine).collect();
            let is_on_their_machine = |it: &Credential| {
                it.machine.as_ref().is_some_and(|machine| machines.contains(machine))
                    && audit.admitted.is_none_or(|remover| remover.hash != it.hash)
            };
            let ended =
                end(db, audit, |it| it.is_of(&member) || it.is_made_by(&member) || is_on_their_machine(it))?;
            note(
                db,
                audit,
                "remove",
                &format!("{}, {} ended", member.name, count(ended.len(), "credential")),
            )?;
            keys::rotate(db, audit, key, audit.now)?;
            Ok((member, ended))
        })
    }

    /// Ends the tokens of a developer's machines, and gives their number. The developer stays a member.
    pub fn revoke_developer(&self, audit: AuditContext<'_>, name: &str) -> Result<usize> {
        let id = Some(member_id(name));
        let is_theirs = |it: &Credential| match it.kind {
            Kind::Developer => same_developer(&it.name, name),
            kind => kind == Kind::Personal && it.member == id,
        };
        self.keeping_an_admin(audit, |db| {
            let ended = end(db, audit, is_theirs)?.len();
            if ended > 0 {
                note(db, audit, "developer_token_revoke", name)?;
            }
            Ok(ended)
        })
    }

    /// Ends one link or machine by its id. With `owner`, only if it is that member's.
    pub fn revoke_credential(
        &self,
        audit: AuditContext<'_>,
        id: &str,
        owner: Option<&Member>,
    ) -> Result<Credential> {
        let is_meant = |it: &Credential| it.id == id && owner.is_none_or(|owner| it.is_of(owner));
        self.keeping_an_admin(audit, |db| {
            let ended = end(db, audit, is_meant)?.pop().ok_or(Denied::NoSuchCredential)?;
            note(db, audit, "credential_revoke", &format!("{} {id}", ended.kind.name()))?;
            Ok(ended)
        })
    }

    /// Ends a machine's token at its own wish, so it may come back. Tells whether any machine can still manage the room.
    pub fn leave(&self, audit: AuditContext<'_>, token: &Credential) -> Result<bool> {
        self.change(audit, |db| {
            credentials::spend(db, &token.hash, audit.now)?;
            note(db, audit, "leave", &token.name)?;
            Ok(admins_machines(db, audit.room)? > 0)
        })
    }
}
