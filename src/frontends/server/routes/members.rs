//! Listing a room's members, changing their roles, and removing them.

use analysis::protocol::members::Role;
use analysis::time::iso;
use serde_json::{Value, json};

use super::facts::Facts;
use super::purges::releases;
use super::{Access, Answer, Call, Refusal, reply};
use crate::frontends::server::call::fresh_key;
use crate::frontends::server::store::{Credential, Kind, Member, member_id};
use crate::frontends::server::{journal, uses};

fn described(credential: &Credential, members: &[Member]) -> Value {
    let name = |id: &Option<String>| members.iter().find(|it| Some(&it.id) == id.as_ref()).map(|it| &it.name);
    json!({
        "id": credential.id, "kind": credential.kind.name(), "name": Some(&credential.name).filter(|it| !it.is_empty()),
        "developer": name(&credential.member), "made_by": name(&credential.maker), "role": credential.role,
        "version": credential.version, "last_seen": credential.used.map(iso), "expires_at": credential.expires.map(iso),
    })
}

fn all_described(call: &Call, access: &Access, credentials: &[Credential]) -> Result<Vec<Value>, Refusal> {
    let members = call.app.store.members(access.room().id)?;
    Ok(credentials.iter().map(|credential| described(credential, &members)).collect())
}

pub fn list(call: &Call, access: &Access) -> Answer {
    uses::save(&call.app)?;
    let (store, room) = (&call.app.store, access.room().id);
    let (members, all) = (store.members(room)?, store.credentials(room)?);
    let live = || all.iter().filter(|it| it.is_live(call.now));
    let listed = |member: &Member| {
        let is_theirs = |it: &&Credential| it.member.as_ref() == Some(&member.id);
        let machines = live().filter(is_theirs).filter(|it| it.kind == Kind::Personal);
        json!({
            "developer": member.name, "role": member.role, "joined_at": iso(member.joined),
            "removed_at": member.removed.map(iso), "last_seen": all.iter().filter(is_theirs).filter_map(|it| it.used).max().map(iso),
            "machines": Vec::from_iter(machines.map(|it| described(it, &members))),
        })
    };
    let own = access.member().map(|member| &member.id);
    let links = live().filter(|it| matches!(it.kind, Kind::Invitation | Kind::Viewer | Kind::Ci));
    let links = links.filter(|it| access.is_admin() || (own.is_some() && it.member.as_ref() == own));
    let answer = json!({
        "you": access.developer(), "has_admin": access.has_admin(), "members": Vec::from_iter(members.iter().map(listed)),
        "links": Vec::from_iter(links.map(|it| described(it, &members))),
    });
    Ok(reply(200, answer))
}

pub fn set_role(call: &Call, access: &Access) -> Answer {
    let body = call.body()?;
    let role =
        Role::of(body)?.ok_or_else(|| Refusal::invalid("role is required: viewer, member or admin"))?;
    let (member, ended) = call.app.store.set_role(access.audit(call), &body.name("developer", 200)?, role)?;
    let ended = all_described(call, access, &ended)?;
    Ok(reply(200, json!({"ok": true, "developer": member.name, "role": role, "ended": ended})))
}

pub fn remove(call: &Call, access: &Access) -> Answer {
    let name = call.body()?.name("developer", 200)?;
    // The answer has the new key.
    if access.member().is_some_and(|own| own.id == member_id(&name)) {
        return Err(Refusal::new(409, "last_admin", "nobody can remove themselves; another admin has to"));
    }
    let (key, store) = (fresh_key()?, &call.app.store);
    let (members, held) = (store.members(access.room().id)?, store.credentials(access.room().id)?);
    let is_unowned = |it: &&Credential| it.kind == Kind::Api && it.maker.is_none() && it.is_live(call.now);
    let claims = releases(call, Facts::new(call, access)?.view()?.claims(), Some(&name))?;
    let (member, ended) = store.remove_member(access.audit(call), &name, &key)?;
    // The key is told only once, so nothing may fail from here on. A claim that stays runs out by itself.
    if let Err(error) = store.append(access.audit(call), claims) {
        journal::error("cannot release a removed member's claims", &error);
    }
    let answer = json!({
        "ok": true, "developer": member.name, "room": key, "unowned_api_tokens": held.iter().filter(is_unowned).count(),
        "ended": Vec::from_iter(ended.iter().map(|it| described(it, &members))),
    });
    Ok(reply(200, answer))
}

pub fn revoke(call: &Call, access: &Access) -> Answer {
    let (id, owner) = (call.body()?.name("id", 64)?, access.member().filter(|_| !access.is_admin()));
    let ended = call.app.store.revoke_credential(access.audit(call), &id, owner)?;
    Ok(reply(200, json!({"ok": true, "ended": all_described(call, access, &[ended])?})))
}
