//! The ways into a room: making invitations, and exchanging one for a personal credential.

use analysis::protocol::members::{Role, look_alike};
use anyhow::{Result, ensure};

use super::credentials::{self, Credential, Holding, Kind, insert};
use super::members::{self, Member};
use super::rooms::{AuditContext, RoomId, note};
use super::sql::Sql;
use super::{Denied, Store};

/// The most live credentials in a room, and of one member.
const MAX_IN_A_ROOM: usize = 20_000;
const MAX_OF_A_MEMBER: usize = 200;

pub struct Joining<'a> {
    /// The room's key or an invitation.
    pub link: &'a Credential,
    pub name: &'a str,
    /// The request has shown that it may have this name, should someone have it already.
    pub is_proven: bool,
    /// What the machine gets, unless it has a credential under this name already.
    pub new: Option<Credential>,
    /// The machine's credential under another name. It ends, and a new member takes over its role.
    pub former: Option<&'a Holding>,
}

/// Stores a credential, as that of `member` if there is one.
pub(super) fn add(db: &mut dyn Sql, room: RoomId, member: Option<&Member>, new: Credential) -> Result<()> {
    let new = Credential { member: member.map(|member| member.id.clone()), ..new };
    let mut live = credentials::all(db, room)?;
    live.retain(|it| it.is_live(new.created));
    let theirs = live.iter().filter(|it| it.member.is_some() && it.member == new.member).count();
    ensure!(live.len() < MAX_IN_A_ROOM && theirs < MAX_OF_A_MEMBER, Denied::TooMany);
    member.map_or(Ok(()), |member| members::save(db, room, member))?;
    insert(db, room, &new).map(drop)
}

impl Store {
    pub fn join(&self, audit: AuditContext<'_>, joining: Joining<'_>) -> Result<Member> {
        let Joining { link, name, is_proven, new, former } = joining;
        self.keeping_an_admin(audit, |db| {
            let (mut member, is_known) = members::known_or_new(db, audit, name)?;
            ensure!(member.removed.is_none(), Denied::Removed);
            let (held, machine) =
                (credentials::all(db, audit.room)?, new.as_ref().and_then(|new| new.machine.as_ref()));
            let is_same_machine = |it: &Credential| {
                it.member.as_ref() == Some(&member.id) && machine.is_some() && it.machine.as_ref() == machine
            };
            let mut tokens = held.iter().filter(|it| it.kind == Kind::Developer && it.is_live(audit.now));
            let is_taken = is_known || tokens.any(|token| look_alike(&token.name, name));
            ensure!(!is_taken || is_proven || held.iter().any(is_same_machine), Denied::NameTaken);

            if let Some(Holding { credential, member: Some(former), .. }) = former {
                let now = credentials::holding(db, &credential.hash)?
                    .filter(|now| now.credential.is_live(audit.now));
                let role = now.and_then(|now| now.member).ok_or(Denied::Lapsed)?.role;
                member.role = if is_known { member.role } else { role };
                credentials::spend(db, &credential.hash, audit.now)?;
                note(db, AuditContext { actor: &former.name, ..audit }, "leave", &credential.name)?;
            }
            member.role = link.role.map_or(member.role, |role| role.max(member.role));
            let host = new.as_ref().map(|new| format!(" on {}", new.name)).unwrap_or_default();
            match new {
                Some(new) => add(db, audit.room, Some(&member), new)?,
                None => members::save(db, audit.room, &member)?,
            }
            let by = if link.kind == Kind::Invitation {
                credentials::spend(db, &link.hash, audit.now)?;
                format!("the invitation {}", link.id)
            } else {
                "the room's key".to_owned()
            };
            let audit = AuditContext { actor: &member.name, ..audit };
            note(db, audit, "join", &format!("as {}{host}, with {by}", member.role.name()))?;
            Ok(member)
        })
    }

    /// Stores an invitation, a viewer's link or a credential for CI. One for a `name` makes that a member's, even if
    /// they were removed. Nobody becomes an admin before they have used theirs.
    pub fn invite(&self, audit: AuditContext<'_>, name: Option<&str>, link: Credential) -> Result<()> {
        let role = link.role.unwrap_or(Role::Viewer);
        let whose = name.map(|name| format!(" for {name}")).unwrap_or_default();
        let detail = format!("{} {}{whose}, as {}", link.kind.name(), link.id, role.name());
        self.change(audit, |db| {
            let member = name.map(|name| members::known_or_new(db, audit, name)).transpose()?;
            let member = member.map(|(member, is_known)| match is_known && member.removed.is_none() {
                true => member,
                false => Member { role: role.min(Role::Member), removed: None, ..member },
            });
            add(db, audit.room, member.as_ref(), link)?;
            note(db, audit, "invite", &detail)
        })
    }

    /// For the server's operator. Gives the host names of the machines that can now manage the room as `name`.
    pub fn name_admin(
        &self,
        audit: AuditContext<'_>,
        name: &str,
        invitation: Credential,
    ) -> Result<Vec<String>> {
        self.change(audit, |db| {
            let (member, _) = members::known_or_new(db, audit, name)?;
            let member = Member { role: Role::Admin, removed: None, ..member };
            note(
                db,
                audit,
                "role",
                &format!("{}, to admin, with the invitation {}", member.name, invitation.id),
            )?;
            add(db, audit.room, Some(&member), invitation)?;
            let is_theirs = |it: &Credential| it.member.as_ref() == Some(&member.id) && it.is_live(audit.now);
            let held = credentials::all(db, audit.room)?.into_iter().filter(is_theirs);
            Ok(held.filter(|it| it.kind == Kind::Personal).map(|it| it.name).collect())
        })
    }
}
