//! Claims, their release, and resolutions.

use analysis::claims::{self, Claim, Denied, Which};
use analysis::protocol::agreements::{self, claimed_path};
use analysis::protocol::body::{file_path, is_id};
use analysis::protocol::draft::Draft;
use analysis::protocol::joined;
use analysis::record::{Record, RecordId, SessionId};
use analysis::text::sanitise;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::facts::{self, Facts};
use super::{Access, Answer, Call, Refusal, reply, shapes};
use crate::frontends::server::call::{fresh, fresh_id};

/// A new record by the request's developer and session.
pub fn author(call: &Call, access: &Access) -> Result<Record<()>, Refusal> {
    let body = call.body()?;
    Ok(Record {
        id: RecordId::new(fresh_id()?),
        ts: call.now,
        developer: access.sender(call)?.name(body)?,
        session_id: SessionId::new(sanitise(body.text("session_id", 200)?.unwrap_or_default())),
        ..Record::default()
    })
}

fn ok(answer: &impl serde::Serialize) -> Value {
    joined(json!({"ok": true}), json!(answer))
}

/// Claim paths, or renew an until-merged claim
#[utoipa::path(
    post, path = "/api/v1/claims",
    request_body = shapes::NewClaim,
    responses((status = "2XX", description = "Done", body = shapes::Granted))
)]
pub fn claim(call: &Call, access: &Access) -> Answer {
    let body = call.body()?;
    let by = Record {
        id: RecordId::new(fresh("claim_", 16)?),
        session_id: SessionId::new(body.name("session_id", 200)?),
        branch: body.branch("branch")?,
        ..author(call, access)?
    };
    let mut granted =
        agreements::claim(body, by, &Facts::new(call, access)?.view()?, facts::memory(call, access))?;
    access.append(call, vec![Draft::of(&granted.record)])?;
    // Overlaps are read after the claim is in, so of two that race at least one learns of the other.
    let (own, live) = (&granted.claim, Facts::new(call, access)?.view()?.claims());
    granted.overlaps = own.overlaps(&live, |claim| !claim.is_by(&own.developer));
    Ok(reply(if granted.renewed { 200 } else { 201 }, ok(&granted)))
}

#[derive(Serialize, ToSchema)]
struct Claims {
    #[schema(value_type = Vec<shapes::Claim>)]
    claims: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    you: Vec<String>,
}

/// List the claims that stand
#[utoipa::path(
    get, path = "/api/v1/claims",
    params(
        ("path" = Option<String>, Query),
        ("paths" = Option<String>, Query),
        ("symbols" = Option<String>, Query),
        ("exclude" = Option<String>, Query),
        ("developer" = Option<String>, Query),
    ),
    responses((status = "2XX", description = "Done", body = Claims))
)]
pub fn list(call: &Call, access: &Access) -> Answer {
    let asked: Vec<String> =
        call.param("path").map(str::to_owned).into_iter().chain(call.list("paths", 100)).collect();
    let paths: Vec<String> = asked.iter().filter_map(|path| claimed_path(path)).collect();
    let (symbols, excluded) = (call.list("symbols", 100), call.name("exclude"));
    let shown = |claim: &Claim| match () {
        () if excluded.as_ref().is_some_and(|name| claim.is_by(name)) => None,
        () if asked.is_empty() && symbols.is_empty() => Some(json!(claim)),
        () => claim.meeting(&paths, &symbols).map(|found| json!(found)),
    };
    let claims: Vec<Value> = Facts::new(call, access)?.view()?.claims().iter().filter_map(shown).collect();
    let you = call.name("developer").iter().map(|name| name.to_lowercase()).collect();
    Ok(reply(200, Claims { claims, you }))
}

/// Release one claim, or a session's
#[utoipa::path(
    post, path = "/api/v1/claims/release",
    request_body = shapes::Release,
    responses((status = "2XX", description = "Done", body = shapes::Released))
)]
pub fn release(call: &Call, access: &Access) -> Answer {
    let (body, by) = (call.body()?, author(call, access)?);
    // Here null is not absent: a client that lost the id must not release everything.
    let which = match body.0.get("claim_id") {
        Some(Value::String(id)) if is_id(id) => Which::Id(id),
        Some(_) => return Err(Refusal::invalid("claim_id must be a claim's id, or be left out")),
        None if by.session_id.is_empty() => return Err(Refusal::invalid("session_id is required")),
        None => Which::Session { all: body.flag("all")?.unwrap_or(false) },
    };
    let records = Facts::new(call, access)?.view()?.agreements();
    let released = claims::release(&records, which, by).map_err(|denied| match denied {
        Denied::Unknown => Refusal::not_found(denied),
        Denied::NotYours => Refusal::new(403, "not_yours", denied.to_string()),
    })?;
    access.append(call, released.record.iter().map(Draft::of).collect())?;
    Ok(reply(200, ok(&released)))
}

/// Say that a collision has been dealt with
#[utoipa::path(
    post, path = "/api/v1/resolutions",
    request_body = shapes::NewResolution,
    responses((status = "2XX", description = "Done", body = shapes::Resolved))
)]
pub fn resolve(call: &Call, access: &Access) -> Answer {
    let (body, by) = (call.body()?, author(call, access)?);
    let path = file_path(body.text("file_path", 1024)?)?;
    let view = Facts::new(call, access)?.about(&path)?.view()?;
    let resolved = agreements::resolve(body, by, &path, &view)?;
    access.append(call, vec![Draft::of(&resolved.record)])?;
    Ok(reply(201, ok(&resolved)))
}
