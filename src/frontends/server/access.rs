//! Who may do what in which room. A request's room comes from its credential and from nowhere else.

use analysis::protocol::draft::Draft;
use analysis::protocol::intake::Sender;
use analysis::protocol::members::Role;
use anyhow::Result;
use serde_json::{Value, json};

use super::call::Call;
use super::identity::{Shown, secret_and_ref, unauthorized};
use super::known::Found;
use super::limits::Rate;
use super::refusal::Refusal;
use super::store::{Admitted, AuditContext, Credential, Holding, Kind, Member, Outcome, Room, hash};
use super::uses;

/// What a route asks of a credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Right {
    Read,
    Check,
    /// A browser cannot set a stream's headers, so the key may be in the URL.
    Stream,
    /// The route describes the credential itself, so an API token need not name its room.
    Identity,
    Write,
    /// Many machines may sync with one key, so these get protocol 1's higher rate limits.
    SyncRead,
    SyncWrite,
    /// Being on the team: a member's own machine, or any of the room's keys.
    Team,
    /// The same, even after the room is deleted.
    Audit,
    /// What an admin may do to anything, and a member to what is their own. The handler tells the two apart.
    Own,
    /// An admin's own machine. While the room has no admin, its current key: one that was rotated out because it
    /// leaked must not be able to take the room back.
    Admin,
    /// Ending the token that the request shows, whatever its role, or for an admin anyone's.
    Leave,
}

/// What a credential is good for, by itself.
pub fn role_of(found: &Holding) -> Role {
    let members = found.member.as_ref().map_or(Role::Viewer, |member| member.role);
    match found.credential.kind {
        Kind::Personal => members,
        Kind::Ci => members.min(Role::Member),
        Kind::Key if found.credential.is_current_key() && !found.has_admin => Role::Admin,
        Kind::Key | Kind::Api if found.credential.writes => Role::Member,
        _ => Role::Viewer,
    }
}

/// Tells a client how it stands, so that it can get a credential of its own, or keep from writing.
pub fn standing(found: &Holding) -> Value {
    let name = found.member.as_ref().map(|member| &member.name);
    json!({"credential": found.credential.kind.name(), "role": role_of(found), "developer": name})
}

pub fn needs_admin() -> Refusal {
    Refusal::new(403, "insufficient_scope", "this takes an admin of the room")
}

pub struct Access {
    found: Found,
    /// The live token that came with the request, which may be `found` itself.
    token: Option<Found>,
    /// The room's current key, if that is why the request may manage the room.
    key: Option<Found>,
}

impl Access {
    /// For a request that has nothing but this credential, which has been checked.
    pub fn alone(found: Found) -> Self {
        Self { found, token: None, key: None }
    }

    pub fn found(&self) -> &Holding {
        &self.found
    }

    pub fn credential(&self) -> &Credential {
        &self.found.credential
    }

    pub fn token(&self) -> Option<&Credential> {
        self.token.as_ref().map(|token| &token.credential)
    }

    pub fn room(&self) -> &Room {
        &self.found.room
    }

    pub fn has_admin(&self) -> bool {
        self.found.has_admin
    }

    pub fn role(&self) -> Role {
        role_of(self.key.as_ref().unwrap_or(&self.found))
    }

    pub fn is_admin(&self) -> bool {
        self.role() == Role::Admin
    }

    pub fn member(&self) -> Option<&Member> {
        self.found.member.as_ref().or_else(|| self.token.as_ref()?.member.as_ref())
    }

    /// The name that the request's credentials prove.
    pub fn developer(&self) -> Option<&str> {
        self.member().map(|member| member.name.as_str()).or_else(|| Some(&self.token()?.name))
    }

    pub fn sender(&self, call: &Call) -> Result<Sender<'_>> {
        let (developer, is_confined) = (self.developer(), self.has_admin() && !self.is_admin());
        let members =
            (is_confined && developer.is_none()).then(|| self.found.names(&call.app)).transpose()?;
        Ok(Sender { developer, members, is_confined, now: call.now })
    }

    pub fn audit(&self, call: &Call) -> AuditContext<'_> {
        let credential = self.credential();
        let by_credential = if credential.kind == Kind::Api { &credential.id } else { "room-key" };
        let Holding { credential, member, has_admin, .. } = &***self.key.as_ref().unwrap_or(&self.found);
        let role = member.as_ref().map(|member| member.role);
        let admitted = Some(Admitted { hash: &credential.hash, role, has_admin: *has_admin });
        AuditContext {
            room: self.room().id,
            actor: self.developer().unwrap_or(by_credential),
            now: call.now,
            admitted,
        }
    }

    pub fn append(&self, call: &Call, drafts: Vec<Draft>) -> Result<Vec<Outcome>, Refusal> {
        let outcomes = call.app.store.append(self.audit(call), drafts)?;
        call.app.metrics.records(&outcomes);
        if outcomes.contains(&Outcome::RoomDeleted) { Err(Refusal::deleted()) } else { Ok(outcomes) }
    }

    fn check(&self, right: Right) -> Result<(), Refusal> {
        let (kind, role) = (self.credential().kind, self.role());
        let lacks = |message| Err(Refusal::new(403, "insufficient_scope", message));
        let is_on_team = matches!(kind, Kind::Key | Kind::Personal);
        match right {
            _ if kind == Kind::Invitation => Err(Refusal::new(
                401,
                "invitation_unused",
                "an invitation opens nothing until it has been used to join",
            )),
            Right::Read | Right::Check | Right::Stream | Right::Identity | Right::SyncRead => Ok(()),
            Right::Write | Right::SyncWrite => {
                let is_viewers = self.member().is_some_and(|member| member.role == Role::Viewer);
                if role == Role::Viewer || is_viewers {
                    return lacks("this credential can only read");
                }
                if self.developer().is_none() && self.room().policy.settings.needs_token() {
                    let message = "this room takes writes only with a developer token";
                    return Err(Refusal::new(401, "token_required", message));
                }
                Ok(())
            }
            _ if role == Role::Admin => Ok(()),
            Right::Team | Right::Audit if is_on_team && role == Role::Member => Ok(()),
            Right::Team | Right::Audit => lacks("this takes a member's own machine, or the room key"),
            Right::Own if kind == Kind::Personal && role == Role::Member => Ok(()),
            Right::Leave if is_on_team && self.token.is_some() => Ok(()),
            _ if !self.has_admin() => lacks("while the room has no admin, this takes its current key"),
            Right::Own | Right::Admin | Right::Leave => Err(needs_admin()),
        }
    }
}

pub fn admit(call: &Call, right: Right) -> Result<Access, Refusal> {
    let manages = matches!(right, Right::Own | Right::Admin | Right::Leave);
    let (secret, room_ref) = secret_and_ref(call, right == Right::Stream)?;
    let shown = Shown::of(call, secret, room_ref, manages)?;
    let Some(found) = shown.deciding(call.now)? else {
        let is_token = call.v1 && call.bearer().is_some_and(|secret| !secret.starts_with("mash_"));
        let invalid = || Refusal::new(401, "invalid_token", "the API token is unknown, expired or revoked");
        return Err(if is_token { invalid() } else { unauthorized() });
    };
    let Holding { credential, room, .. } = &***found;
    call.room.set(Some(room.id));
    let rate = match (right, call.v1) {
        _ if manages => Rate::ADMIN,
        (Right::Check, true) => Rate::V1_CHECK,
        (Right::Check, false) => Rate::CHECK,
        (Right::SyncWrite, _) | (Right::Write, false) => Rate::WRITE,
        (Right::Write, true) => Rate::V1_WRITE,
        (Right::SyncRead, _) | (_, false) => Rate::READ,
        (_, true) => Rate::V1_READ,
    };
    call.spend(rate, &credential.hash)?;
    if room.deleted.is_some() && right != Right::Audit {
        return Err(Refusal::deleted());
    }
    let is_api = credential.kind == Kind::Api;
    let refuse = |status, code, message| Err(Refusal::new(status, code, message));
    match room_ref.map(|named| named == room.id.to_string()) {
        Some(false) if is_api => {
            return refuse(403, "token_repo_forbidden", "the API token is for another room");
        }
        Some(false) => return Err(unauthorized()),
        None if is_api && right != Right::Identity => {
            return refuse(400, "room_required", "name the room by its ref, in x-agentmash-room or ?room=");
        }
        _ => {}
    }
    if !credential.repos.is_empty()
        && let Some(repo) = call.param("repo").or_else(|| call.body().ok()?.get("repo")?.as_str())
        && !credential.repos.iter().any(|own| own.eq_ignore_ascii_case(repo))
    {
        return refuse(403, "token_repo_forbidden", "the API token is not for that repository");
    }
    let key = shown.live_link(call.now).filter(|link| role_of(link) == Role::Admin).cloned();
    let access = Access { found: found.clone(), token: shown.live_token(call.now).cloned(), key };
    access.check(right)?;
    uses::note(call, credential);
    access
        .token()
        .into_iter()
        .filter(|token| token.hash != credential.hash)
        .for_each(|token| uses::note(call, token));
    Ok(access)
}

/// Whether the request may create rooms, and under what name the audit trail puts it.
pub fn server_admin(call: &Call) -> Result<&'static str, Refusal> {
    let config = &call.app.config;
    // A proxy that the server was not told about makes everyone look local.
    let is_relayed =
        ["x-forwarded-for", "forwarded", "x-real-ip"].iter().any(|name| call.headers.contains_key(*name));
    let message = match &config.admin_token {
        // Comparing hashes keeps the time taken from saying how much of a guess was right.
        Some(token) if call.bearer().is_some_and(|shown| hash(shown) == hash(token)) => {
            return Ok("server-admin");
        }
        Some(_) => "creating a room on this server takes its admin token; set AGENTMASH_ADMIN_TOKEN",
        None if config.private && !is_relayed => return Ok("local"),
        None => "this server creates no rooms until it is started with AGENTMASH_ADMIN_TOKEN",
    };
    Err(Refusal::new(401, "admin_required", message))
}
