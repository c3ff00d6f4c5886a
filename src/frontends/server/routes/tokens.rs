//! Developer tokens, which put a name on writes, and API tokens, which stand in for the key.

use analysis::protocol::members::{Role, name_in};
use analysis::record::same_developer;
use analysis::text::sanitise;
use analysis::time::{DAY, iso};
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::joining::personal;
use super::{Access, Answer, Call, Refusal, reply, shapes};
use crate::frontends::server::access::needs_admin;
use crate::frontends::server::call::fresh;
use crate::frontends::server::store::{Credential, Joining, Kind, Minted};
use crate::frontends::server::uses;

const SECRET_LENGTH: usize = 40;
const DEFAULT_DAYS: i64 = 90;

fn mint(call: &Call, access: &Access, token: &Credential) -> Result<(), Refusal> {
    Err(match call.app.store.mint(access.audit(call), token)? {
        Minted::Yes => return Ok(()),
        Minted::NameTaken => {
            Refusal::new(409, "name_taken", "that developer has a token already; revoke it to make another")
        }
        Minted::TooMany => {
            Refusal::new(409, "token_limit", "the room has as many tokens as it may; revoke one first")
        }
        Minted::TooFast => {
            Refusal::new(429, "rate_limited", "a room can make 10 API tokens an hour").retry_after(3600)
        }
    })
}

/// This is how the Node client joins. In a room that has an admin, the token is a member's own credential.
pub fn mint_developer(call: &Call, access: &Access) -> Answer {
    let (name, (secret, new)) = (name_in(call.body()?, "developer")?, personal(call)?);
    if !access.has_admin() && (access.is_admin() || access.credential().kind == Kind::Key) {
        mint(
            call,
            access,
            &Credential { kind: Kind::Developer, name: name.clone(), ..Credential::key(&secret, call.now) },
        )?;
    } else if access.credential().kind == Kind::Key || access.is_admin() {
        let new = Credential { maker: access.member().map(|member| member.id.clone()), ..new };
        let joining = Joining {
            link: access.credential(),
            name: &name,
            is_proven: false,
            new: Some(new),
            former: None,
        };
        call.app.store.join(access.audit(call), joining)?;
    } else {
        return Err(needs_admin());
    }
    let room_ref = access.room().id.to_string();
    Ok(reply(201, json!({"token": secret, "developer": name, "source": "room-key", "room_ref": room_ref})))
}

pub fn list_developers(call: &Call, access: &Access) -> Answer {
    uses::save(&call.app)?;
    let (members, all) =
        (call.app.store.members(access.room().id)?, call.app.store.credentials(access.room().id)?);
    let listed = |token: &Credential| {
        let member = members.iter().find(|member| Some(&member.id) == token.member.as_ref());
        let name = member.map_or(&token.name, |member| &member.name);
        json!({"developer": name, "source": "room-key", "revoked": token.revoked.is_some(), "last_used": token.used.map(iso)})
    };
    let tokens: Vec<Value> = all.iter().filter(|token| token.kind.is_token()).map(listed).collect();
    Ok(reply(200, json!({"token_mode": access.room().policy.settings.token_mode, "tokens": tokens})))
}

/// With `own`, or for anyone but an admin who names themselves, this ends only the token that the request shows.
pub fn revoke_developer(call: &Call, access: &Access) -> Answer {
    let (body, store) = (call.body()?, &call.app.store);
    let name = body.name("developer", 200)?;
    let is_named = access.developer().is_some_and(|own| same_developer(own, &name));
    if body.flag("own")? == Some(true) || (is_named && !access.is_admin()) {
        let token =
            access.token().ok_or_else(|| Refusal::invalid("the request has no live token of its own"))?;
        let was_last = !store.leave(access.audit(call), token)? && access.has_admin() && access.is_admin();
        return Ok(reply(200, json!({"ok": true, "revoked": 1, "was_last_admin": was_last})));
    }
    if !access.is_admin() {
        return Err(needs_admin());
    }
    Ok(reply(200, json!({"ok": true, "revoked": store.revoke_developer(access.audit(call), &name)?})))
}

#[derive(Serialize, ToSchema)]
struct Token<'a> {
    id: &'a str,
    name: &'a str,
    #[schema(value_type = Vec<shapes::Scope>)]
    scopes: &'a [&'a str],
    repos: Option<&'a [String]>,
    created_at: String,
    expires_at: Option<String>,
    last_used: Option<String>,
    revoked_at: Option<String>,
}

fn described(token: &Credential) -> Token<'_> {
    Token {
        id: &token.id,
        name: &token.name,
        scopes: if token.writes { &["read", "write"] } else { &["read"] },
        repos: (!token.repos.is_empty()).then_some(&token.repos),
        created_at: iso(token.created),
        expires_at: token.expires.map(iso),
        last_used: token.used.map(iso),
        revoked_at: token.revoked.map(iso),
    }
}

#[derive(Serialize, ToSchema)]
struct MintedToken<'a> {
    token: String,
    room_ref: String,
    #[serde(flatten)]
    described: Token<'a>,
}

/// Make an API token. Its secret is given only here
#[utoipa::path(
    post, path = "/api/v1/tokens",
    request_body = shapes::NewToken,
    responses((status = "2XX", description = "Done", body = MintedToken))
)]
pub fn mint_api(call: &Call, access: &Access) -> Answer {
    let body = call.body()?;
    let scopes = body.list("scopes", 2)?;
    let writes = match scopes.iter().map(Value::as_str).collect::<Vec<_>>()[..] {
        [Some("read")] => false,
        [Some("read"), Some("write")] | [Some("write"), Some("read")] => true,
        _ => return Err(Refusal::invalid(r#"scopes must be ["read"] or ["read", "write"]"#)),
    };
    let default_days = (!body.0.contains_key("expires_in_days")).then_some(DEFAULT_DAYS);
    let days = body.number("expires_in_days", 1..=365)?.or(default_days);
    let secret = fresh("amp_", SECRET_LENGTH)?;
    let token = Credential {
        kind: Kind::Api,
        id: fresh("tok_", 12)?,
        name: body.name("name", 60)?,
        writes,
        maker: access.member().map(|member| member.id.clone()),
        repos: body.texts("repos", 50)?.map(|repo| analysis::text::quote(repo, 201)).collect(),
        expires: days.map(|days| call.now + days * DAY),
        ..Credential::key(&secret, call.now)
    };
    mint(call, access, &token)?;
    let room_ref = access.room().id.to_string();
    Ok(reply(201, MintedToken { token: secret, room_ref, described: described(&token) }))
}

#[derive(Serialize, ToSchema)]
struct Tokens<'a> {
    tokens: Vec<Token<'a>>,
}

/// List API tokens
#[utoipa::path(
    get, path = "/api/v1/tokens",
    responses((status = "2XX", description = "Done", body = Tokens))
)]
pub fn list_api(call: &Call, access: &Access) -> Answer {
    uses::save(&call.app)?;
    let mut tokens = call.app.store.credentials(access.room().id)?;
    tokens.retain(|token| token.kind == Kind::Api);
    Ok(reply(200, Tokens { tokens: tokens.iter().map(described).collect() }))
}

#[derive(Serialize, ToSchema)]
struct Revoked {
    ok: bool,
    id: String,
    revoked: u64,
}

/// Revoke an API token and close its streams
#[utoipa::path(
    delete, path = "/api/v1/tokens/{id}",
    params(("id" = String, Path)),
    responses((status = "2XX", description = "Done", body = Revoked))
)]
pub fn revoke_api(call: &Call, access: &Access) -> Answer {
    let id = sanitise(&call.tail);
    match call.app.store.revoke_api_token(access.audit(call), &id)? {
        false => Err(Refusal::not_found("the room has no live token with that id")),
        true => Ok(reply(200, Revoked { ok: true, id, revoked: 1 })),
    }
}

#[derive(Serialize, ToSchema)]
struct Me<'a> {
    #[schema(value_type = shapes::CredentialKind)]
    credential: &'a str,
    token: Option<Token<'a>>,
    #[schema(value_type = Vec<shapes::Scope>)]
    scopes: &'a [&'a str],
    expires_at: Option<String>,
    room_ref: String,
    label: Option<&'a str>,
    #[schema(value_type = shapes::Role)]
    role: Role,
    developer: Option<&'a str>,
}

/// Describe the credential
#[utoipa::path(get, path = "/api/v1/me", responses((status = "2XX", description = "Done", body = Me)))]
pub fn me(_: &Call, access: &Access) -> Answer {
    let (credential, room) = (access.credential(), access.room());
    let is_api = credential.kind == Kind::Api;
    let answer = Me {
        credential: match credential.kind {
            Kind::Api => "api_token",
            Kind::Key => "room_key",
            Kind::Page => Kind::Viewer.name(),
            kind => kind.name(),
        },
        role: access.role(),
        developer: access.developer(),
        token: is_api.then(|| described(credential)),
        scopes: if access.role() == Role::Viewer { &["read"] } else { &["read", "write"] },
        expires_at: credential.expires.map(iso),
        room_ref: room.id.to_string(),
        label: room.label.as_deref(),
    };
    Ok(reply(200, answer))
}
