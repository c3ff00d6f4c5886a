//! Inviting, and exchanging an invitation for a personal credential.

use analysis::protocol::joined;
use analysis::protocol::members::{Role, name_in};
use analysis::protocol::policy::MAX_MINUTES;
use analysis::record::same_developer;
use analysis::text::clean;
use analysis::time::{DAY, HOUR, MINUTE, iso};
use serde_json::json;

use super::rooms::link;
use super::{Access, Answer, Call, Refusal, Right, reply};
use crate::frontends::server::access::{admit, needs_admin, role_of, standing};
use crate::frontends::server::call::{fresh, fresh_key};
use crate::frontends::server::identity::{Shown, secret_and_ref};
use crate::frontends::server::limits::Rate;
use crate::frontends::server::store::{Credential, Joining, Kind, member_id};

/// A new secret for the request's machine, and its credential.
pub fn personal(call: &Call) -> Result<(String, Credential), Refusal> {
    let secret = fresh("amt_", 40)?;
    let credential = Credential {
        name: clean(call.body()?.text("machine", 255)?.unwrap_or("an unnamed machine"), 80),
        machine: call.machine(),
        version: call.version().map(str::to_owned),
        used: Some(call.now),
        ..Credential::new(Kind::Personal, &secret, call.now)
    };
    Ok((secret, credential))
}

/// The answer has a `token` unless the request's own credential is to serve as it is.
pub fn join(call: &Call) -> Answer {
    let (secret, room_ref) = secret_and_ref(call, false)?;
    let shown = Shown::of(call, secret, room_ref, true)?;
    let is_invitation = |kind| matches!(kind, Kind::Key | Kind::Invitation);
    let Some(link) = shown.live_link(call.now).filter(|link| is_invitation(link.credential.kind)) else {
        // A token that has ended does not spoil a viewer's link.
        return Ok(reply(
            200,
            match shown.live_link(call.now).filter(|_| shown.live_token(call.now).is_none()) {
                Some(link) if link.room.deleted.is_none() => standing(link),
                _ => standing(admit(call, Right::Read)?.found()),
            },
        ));
    };
    call.room.set(Some(link.room.id));
    call.spend(Rate::ADMIN, &link.credential.hash)?;
    if link.room.deleted.is_some() {
        return Err(Refusal::deleted());
    }
    let (body, token) = (call.body()?, shown.live_token(call.now));
    let held = token.map(|token| token.member.as_ref().map_or(&token.credential.name, |member| &member.name));
    let invited = link.member.as_ref().map(|member| &member.name);
    let name = match invited.or(held.filter(|_| body.get("rename") != Some(&true.into()))) {
        Some(name) => name.clone(),
        None => name_in(body, "developer")?,
    };
    let is_held = held.is_some_and(|held| same_developer(held, &name));
    let own = token.filter(|token| token.credential.kind == Kind::Personal);
    let (kept, former) = (own.filter(|_| is_held), own.filter(|_| !is_held).map(|token| &***token));
    if former.is_some() && invited.is_some() {
        let message = "this machine is in the room under one name, and the invitation is for another";
        return Err(Refusal::new(409, "not_your_invitation", message));
    }
    if let (Some(token), Kind::Key) = (kept, link.credential.kind) {
        return Ok(reply(200, standing(token)));
    }
    // Whoever manages the room could invite themselves under any name.
    let is_proven = is_held || invited.is_some() || role_of(link) == Role::Admin;
    let (secret, new) = kept.is_none().then(|| personal(call)).transpose()?.unzip();
    let joining = Joining { link: &link.credential, name: &name, is_proven, new, former };
    let member = call.app.store.join(Access::alone(link.clone()).audit(call), joining)?;
    let answer = json!({"credential": Kind::Personal.name(), "role": member.role, "developer": member.name, "token": secret});
    Ok(reply(201, answer))
}

pub fn invite(call: &Call, access: &Access) -> Answer {
    let (body, own) = (call.body()?, access.member());
    let name = match (body.flag("own")?, own) {
        (Some(true), Some(own)) => Some(own.name.clone()),
        (Some(true), None) => return Err(Refusal::invalid("the room's key is nobody's own; join first")),
        _ => body.get("developer").map(|_| name_in(body, "developer")).transpose()?,
    };
    let id = name.as_deref().map(member_id);
    let is_own = own.is_some_and(|own| Some(&own.id) == id.as_ref());
    let members = call.app.store.members(access.room().id)?;
    let has = members.iter().find(|it| Some(&it.id) == id.as_ref() && it.removed.is_none()).map(|it| it.role);
    let is_for_ci = body.flag("ci")? == Some(true);
    let usual = has.unwrap_or(Role::Member);
    let role = Role::of(body)?.unwrap_or(if is_for_ci { usual.min(Role::Member) } else { usual });
    if !access.is_admin() && (!is_own || role > access.role()) {
        return Err(needs_admin());
    }
    let (kind, lasts) = match role {
        Role::Viewer => (Kind::Viewer, 90 * DAY),
        Role::Admin if is_for_ci => return Err(Refusal::invalid("a credential for CI cannot be an admin's")),
        _ if is_for_ci && name.is_none() => return Err(Refusal::invalid("a credential for CI needs a name")),
        _ if is_for_ci && usual < role => {
            return Err(Refusal::invalid("that member is a viewer; change their role first"));
        }
        _ if is_for_ci => (Kind::Ci, 90 * DAY),
        _ if role < usual => {
            return Err(Refusal::invalid("that member is an admin; change their role first"));
        }
        _ => (Kind::Invitation, if is_own { HOUR } else { 7 * DAY }),
    };
    let usually = (!body.0.contains_key("expires_in_minutes")).then_some(lasts);
    let lasts =
        body.number("expires_in_minutes", 1..=MAX_MINUTES)?.map(|minutes| minutes * MINUTE).or(usually);
    let secret = fresh_key()?;
    let new = Credential {
        role: Some(role),
        maker: own.map(|own| own.id.clone()),
        expires: lasts.map(|lasts| call.now + lasts),
        ..Credential::new(kind, &secret, call.now)
    };
    let answer = json!({"id": new.id, "kind": kind.name(), "role": role, "developer": name, "expires_at": new.expires.map(iso)});
    call.app.store.invite(access.audit(call), name.as_deref(), new)?;
    Ok(reply(201, joined(answer, json!({"key": secret, "link": link(call, &secret)}))))
}
