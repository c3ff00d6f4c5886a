//! Finding out who a request is from: what it shows, and which of that counts.

use anyhow::Result;

use super::call::Call;
use super::known::{Found, look_up, look_up_afresh};
use super::refusal::Refusal;
use super::store::{Kind, hash};

pub fn unauthorized() -> Refusal {
    let message = "the room key is missing, unknown or no longer valid; ask a teammate for the join link";
    Refusal::new(401, "room_unauthorized", message)
}

/// The room's key or ref, as the header or else the URL gives it.
pub fn named_room(call: &Call) -> Option<&str> {
    call.header("x-agentmash-room").or(call.param("room"))
}

/// The secret that the request shows, and the ref by which it names its room.
pub fn secret_and_ref(call: &Call, may_be_in_url: bool) -> Result<(Option<&str>, Option<&str>), Refusal> {
    let bad = |code, message| Err(Refusal::new(400, code, message));
    let named = named_room(call);
    let (room_ref, secret) = match named {
        Some(named) if named.starts_with("rm_") => (Some(named), None),
        secret => (None, secret),
    };
    if call.v1 && !may_be_in_url && secret.is_some() && call.header("x-agentmash-room").is_none() {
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
        (Some(secret), _) | (_, Some(secret)) => Ok((Some(secret), room_ref)),
        (None, None) => Ok((None, room_ref)),
    }
}

/// The credentials of a request that the server knows, live or not. They are of one room.
pub struct Shown {
    /// What stands where the room's key does.
    pub link: Option<Found>,
    /// What is in `x-agentmash-token`.
    pub token: Option<Found>,
}

impl Shown {
    /// A token counts only in the room that the request names, by its `secret` or else by its ref.
    pub fn of(call: &Call, secret: Option<&str>, room_ref: Option<&str>, afresh: bool) -> Result<Self> {
        let find = |secret: Option<&str>, is_token: bool| -> Result<Option<Found>> {
            let Some(hash) = secret.map(hash) else { return Ok(None) };
            let found = if afresh { look_up_afresh(&call.app, &hash) } else { look_up(&call.app, &hash) }?;
            Ok(found.filter(|found| found.credential.kind.is_token() == is_token))
        };
        let link = find(secret, false)?;
        // A server that was restored from a backup may know a member, and not the newest key.
        let room_ref = room_ref.or(call.header("x-agentmash-room-ref"));
        let token = find(call.header("x-agentmash-token"), true)?.filter(|token| match &link {
            Some(link) => link.room.id == token.room.id,
            None => room_ref == Some(&token.room.id.to_string()),
        });
        Ok(Self { link, token })
    }

    pub fn live_link(&self, now: i64) -> Option<&Found> {
        self.link.as_ref().filter(|link| link.credential.is_live(now))
    }

    pub fn live_token(&self, now: i64) -> Option<&Found> {
        self.token.as_ref().filter(|token| token.credential.is_live(now))
    }

    /// The credential that the request acts on. A personal one outlives the link that it came with.
    pub fn deciding(&self, now: i64) -> Result<Option<&Found>, Refusal> {
        let personal = self.token.as_ref().filter(|token| token.credential.kind == Kind::Personal);
        let stands_alone = |link: &&Found| matches!(link.credential.kind, Kind::Api | Kind::Ci);
        let Some(found) = self.live_link(now).filter(stands_alone).or(personal).or(self.link.as_ref()) else {
            return Ok(None);
        };
        let ended = |code, message| Err(Refusal::new(401, code, message));
        match found.credential.kind {
            _ if found.credential.is_live(now) => Ok(Some(found)),
            Kind::Key | Kind::Api => Ok(None),
            _ if found.member.as_ref().is_some_and(|member| member.removed.is_some()) => {
                ended("member_removed", "you were removed from this room")
            }
            Kind::Personal => ended("credential_revoked", "this machine's credential was revoked"),
            Kind::Invitation => ended("link_ended", "this invitation was used, revoked or has expired"),
            _ => ended("link_ended", "this link was revoked or has expired"),
        }
    }
}
