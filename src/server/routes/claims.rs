//! Claims, their release, and resolutions.

use analysis::claims::{self, Claim, Denied, EVERYTHING, Standing, Until, Which};
use analysis::protocol::body::{is_id, relative};
use analysis::protocol::intake::Draft;
use analysis::protocol::memory::joined;
use analysis::protocol::view::grouped;
use analysis::record::Record;
use analysis::resolutions::{self, Editor, LOOK_BACK, MOST_NOTE_CHARS, Party};
use analysis::text::sanitise;
use analysis::time::DAY;
use serde_json::{Value, json};

use super::facts::{self, Facts};
use crate::server::access::Access;
use crate::server::call::{Answer, Call, fresh, fresh_id, reply};
use crate::server::refusal::Refusal;

/// A new record by the request's developer and session.
pub fn author(call: &Call, access: &Access) -> Result<Record, Refusal> {
    let body = call.body()?;
    Ok(Record {
        report_id: fresh_id()?,
        ts: call.now,
        developer: access.sender(call).name(body)?,
        session_id: sanitise(body.text("session_id", 200)?.unwrap_or_default()),
        ..Record::default()
    })
}

fn claimed_path(path: &str) -> Option<String> {
    let stored = relative(path).ok().filter(|_| !path.trim().is_empty())?;
    Some(if stored.is_empty() { EVERYTHING.to_owned() } else { stored })
}

fn ok(answer: &impl serde::Serialize) -> Value {
    joined(json!({"ok": true}), json!(answer))
}

pub fn claim(call: &Call, access: &Access) -> Answer {
    let body = call.body()?;
    let by = Record {
        report_id: fresh("claim_", 16)?,
        session_id: body.name("session_id", 200)?,
        git_branch: body.branch("branch")?,
        ..author(call, access)?
    };
    let request = claims::Request {
        task: body.text("task", 2000)?.unwrap_or_default().to_owned(),
        paths: body.texts("paths", 500)?.filter_map(claimed_path).collect(),
        symbols: body.texts("symbols", 500)?.map(str::to_owned).collect(),
        ttl_minutes: body.number("ttl_minutes", i64::MIN..=i64::MAX)?,
        until: body.choice("until", &["merged"])?.map(|_| Until::Merged),
    };
    let memory = facts::memory(call, access);
    let on_default_branch =
        !memory.on || !memory.is_side_branch(by.git_branch.as_deref().unwrap_or_default());
    let live = Facts::new(call, access)?.view().claims();
    let standing = Standing { live: &live, on_default_branch, memory: memory.days * DAY };
    let mut granted = claims::grant(&request, by, standing, |_| false).map_err(Refusal::invalid)?;
    access.append(call, vec![Draft::of(&granted.record)])?;
    // Overlaps are read after the claim is in, so of two that race at least one learns of the other.
    let (own, live) = (&granted.claim, Facts::new(call, access)?.view().claims());
    let others = live.iter().filter(|claim| !claim.is_by(&own.developer));
    granted.overlaps =
        others.filter_map(|claim| claim.meeting(&own.terms.paths, &own.terms.symbols)).collect();
    Ok(reply(if granted.renewed { 200 } else { 201 }, ok(&granted)))
}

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
    let claims: Vec<Value> = Facts::new(call, access)?.view().claims().iter().filter_map(shown).collect();
    let you = call.name("developer").map(|name| json!({"you": [name.to_lowercase()]}));
    Ok(reply(200, joined(json!({"claims": claims}), you.unwrap_or_default())))
}

pub fn release(call: &Call, access: &Access) -> Answer {
    let (body, by) = (call.body()?, author(call, access)?);
    // Here null is not absent: a client that lost the id must not release everything.
    let which = match body.0.get("claim_id") {
        Some(Value::String(id)) if is_id(id) => Which::Id(id),
        Some(_) => return Err(Refusal::invalid("claim_id must be a claim's id, or be left out")),
        None if by.session_id.is_empty() => return Err(Refusal::invalid("session_id is required")),
        None => Which::Session { all: body.flag("all")?.unwrap_or(false) },
    };
    let records = Facts::new(call, access)?.view().agreements();
    let released = claims::release(&records, which, by).map_err(|denied| match denied {
        Denied::Unknown => Refusal::not_found(denied),
        Denied::NotYours => Refusal::new(403, "not_yours", denied.to_string()),
    })?;
    access.append(call, released.record.iter().map(Draft::of).collect())?;
    Ok(reply(200, ok(&released)))
}

pub fn resolve(call: &Call, access: &Access) -> Answer {
    let (body, by) = (call.body()?, author(call, access)?);
    let path = relative(body.text("file_path", 1024)?.unwrap_or_default())?;
    if path.is_empty() {
        return Err(Refusal::invalid("file_path is required"));
    }
    let outcome = body.choice("outcome", &["pr", "merged", "no_conflict", "dismissed"])?;
    let request = resolutions::Request {
        outcome: serde_json::from_value(outcome.into())
            .map_err(|_| Refusal::invalid("outcome is required"))?,
        url: body.text("url", 2000)?.map(str::to_owned),
        note: body.text("note", MOST_NOTE_CHARS)?.map(str::to_owned),
    };
    let view = Facts::new(call, access)?.about(&path)?.view();
    // In protocol 1 a party is a developer, whatever sessions they had.
    let party = |developer: &str| Party { developer: developer.to_owned(), session_id: None };
    let edits = view.edits(call.now - LOOK_BACK).filter(|edit| edit.path() == path);
    let editors = grouped(edits.map(|edit| &edit.record), |edit| edit.developer.clone());
    let editors: Vec<Editor> =
        editors.iter().map(|edits| (party(&edits[0].developer), edits[0].ts)).collect();
    // A resolution only closes what is older, and an edit may have come in the same millisecond.
    let ts = editors.iter().map(|(_, ts)| ts + 1).fold(call.now, i64::max);
    let (caller, earlier) = (party(&by.developer), view.resolutions(&path));
    let resolved = resolutions::resolve(
        &request,
        Record { file_path: Some(path), ts, ..by },
        &caller,
        &editors,
        earlier,
    );
    access.append(call, vec![Draft::of(&resolved.record)])?;
    Ok(reply(201, ok(&resolved)))
}
