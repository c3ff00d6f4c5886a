//! Who may do what in which room. A request's room comes from its credential and from nowhere else.

use analysis::protocol::draft::Draft;
use analysis::protocol::intake::Sender;
use anyhow::Result;

use super::call::Call;
use super::known::{Found, look_up};
use super::limits::Rate;
use super::refusal::Refusal;
use super::store::{AuditContext, Credential, Kind, Outcome, Room, hash};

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
    /// Every machine of a team syncs with one key, so these get protocol 1's higher rate limits.
    SyncRead,
    SyncWrite,
    /// Any of the room's keys.
    Key,
    /// Any of its keys, even after the room is deleted.
    Audit,
    /// The current key. One that was rotated out because it leaked must not be able to take the room back.
    Admin,
}

pub struct Access {
    found: Found,
    /// The owner of the developer token that came with a write.
    developer: Option<String>,
}

impl Access {
    /// For a reader whose key has been checked.
    pub fn reading(found: Found) -> Self {
        Self { found, developer: None }
    }

    pub fn credential(&self) -> &Credential {
        &self.found.0
    }

    pub fn room(&self) -> &Room {
        &self.found.1
    }

    pub fn is_admin(&self) -> bool {
        self.credential().kind == Kind::Key && self.credential().expires.is_none()
    }

    pub fn sender(&self, call: &Call) -> Sender<'_> {
        Sender { developer: self.developer.as_deref(), now: call.now }
    }

    pub fn audit(&self, call: &Call) -> AuditContext<'_> {
        let credential = self.credential();
        let by_credential = if credential.kind == Kind::Api { &credential.id } else { "room-key" };
        let actor = self.developer.as_deref().unwrap_or(by_credential);
        AuditContext { room: self.room().id, actor, now: call.now }
    }

    pub fn append(&self, call: &Call, drafts: Vec<Draft>) -> Result<Vec<Outcome>, Refusal> {
        let outcomes = call.app.store.append(self.audit(call), drafts)?;
        call.app.metrics.records(&outcomes);
        if outcomes.contains(&Outcome::RoomDeleted) { Err(Refusal::deleted()) } else { Ok(outcomes) }
    }
}

fn unauthorized() -> Refusal {
    let message = "the room key is missing, unknown or no longer valid; ask a teammate for the join link";
    Refusal::new(401, "room_unauthorized", message)
}

/// The room's key or ref, as the header or else the URL gives it.
pub fn named_room(call: &Call) -> Option<&str> {
    call.header("x-agentmash-room").or(call.param("room"))
}

/// The secret that the request shows, and the ref by which it names its room.
fn shown(call: &Call, right: Right) -> Result<(&str, Option<&str>), Refusal> {
    let bad = |code, message| Err(Refusal::new(400, code, message));
    let named = named_room(call);
    let (room_ref, secret) = match named {
        Some(named) if named.starts_with("rm_") => (Some(named), None),
        secret => (None, secret),
    };
    if call.v1 && right != Right::Stream && secret.is_some() && call.header("x-agentmash-room").is_none() {
        return bad("key_in_url", "send the key in a header, since URLs end up in logs");
    }
    // A proxy in front of old clients may have a bearer token of its own.
    let is_ours = |token: &&str| call.v1 || token.starts_with("mash_") || token.starts_with("amp_");
    match (call.bearer().filter(is_ours), secret) {
        (Some(token), _) if token.starts_with("amt_") => {
            bad("invalid_credentials", "a developer token goes in x-agentmash-token, beside the room key")
        }
        (Some(token), _) | (_, Some(token)) if !call.v1 && token.starts_with("amp_") => {
            Err(Refusal::new(401, "api_token_v1_only", "an API token works only under /api/v1"))
        }
        (Some(one), Some(other)) if one != other => {
            bad("ambiguous_credentials", "send one credential, not two")
        }
        (Some(secret), _) | (_, Some(secret)) => Ok((secret, room_ref)),
        (None, None) => Err(unauthorized()),
    }
}

pub fn admit(call: &Call, right: Right) -> Result<Access, Refusal> {
    let (secret, room_ref) = shown(call, right)?;
    let opens = |found: &Found| found.0.kind != Kind::Developer && found.0.is_live(call.now);
    let Some(found) = look_up(&call.app, &hash(secret), call.now)?.filter(opens) else {
        let is_token = call.v1 && call.bearer().is_some() && !secret.starts_with("mash_");
        let invalid = || Refusal::new(401, "invalid_token", "the API token is unknown, expired or revoked");
        return Err(if is_token { invalid() } else { unauthorized() });
    };
    let (credential, room) = &*found;
    call.room.set(Some(room.id));
    let writes = matches!(right, Right::Write | Right::SyncWrite);
    let rate = match (right, call.v1) {
        (Right::Check, true) => Rate::V1_CHECK,
        (Right::Check, false) => Rate::CHECK,
        (Right::SyncWrite, _) | (Right::Write, false) => Rate::WRITE,
        (Right::Write, true) => Rate::V1_WRITE,
        (Right::Admin, _) => Rate::ADMIN,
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
    let lacks = |message| refuse(403, "insufficient_scope", message);
    match right {
        Right::Key | Right::Audit | Right::Admin if is_api => return lacks("this takes the room key"),
        Right::Admin if credential.expires.is_some() => {
            return lacks("this takes the room's current key, not one that was rotated out");
        }
        _ if writes && !credential.writes => return lacks("the API token can only read"),
        _ => {}
    }
    if !credential.repos.is_empty()
        && let Some(repo) = call.param("repo").or_else(|| call.body().ok()?.get("repo")?.as_str())
        && !credential.repos.iter().any(|own| own.eq_ignore_ascii_case(repo))
    {
        return refuse(403, "token_repo_forbidden", "the API token is not for that repository");
    }
    let developer = if writes || right == Right::Admin { developer(call, room)? } else { None };
    if writes && developer.is_none() && room.policy.settings.needs_token() {
        return refuse(401, "token_required", "this room takes writes only with a developer token");
    }
    Ok(Access { found, developer })
}

/// The owner of the request's developer token. One that is revoked, or from another room, counts as none.
fn developer(call: &Call, room: &Room) -> Result<Option<String>> {
    let Some(token) = call.header("x-agentmash-token") else { return Ok(None) };
    let counts =
        |found: &Found| found.0.kind == Kind::Developer && found.1.id == room.id && found.0.is_live(call.now);
    Ok(look_up(&call.app, &hash(token), call.now)?.filter(counts).map(|found| found.0.name.clone()))
}

/// Whether the request may create rooms, and under what name the audit trail puts it.
pub fn server_admin(call: &Call) -> Result<&'static str, Refusal> {
    let config = &call.app.config;
    // A proxy that the server was not told about makes everyone look local.
    let is_relayed =
        ["x-forwarded-for", "forwarded", "x-real-ip"].iter().any(|name| call.headers.contains_key(*name));
    let message = match &config.admin_token {
        // Comparing hashes keeps the time taken from saying how much of a guess was right.
        Some(token) if call.bearer().is_some_and(|shown| hash(shown) == hash(token)) => return Ok("admin"),
        Some(_) => "creating a room on this server takes its admin token; set AGENTMASH_ADMIN_TOKEN",
        None if config.private && !is_relayed => return Ok("local"),
        None => "this server creates no rooms until it is started with AGENTMASH_ADMIN_TOKEN",
    };
    Err(Refusal::new(401, "admin_required", message))
}
