//! A developer's unmerged branches, and the report that one was merged.

use analysis::protocol::memory;
use analysis::protocol::settlement::{self, Settlement};
use serde_json::json;

use super::claims::author;
use super::facts::{self, Facts};
use super::{Access, Answer, Call, Refusal, reply};

pub fn list(call: &Call, access: &Access) -> Answer {
    let developer = call.name("developer").ok_or_else(|| Refusal::invalid("developer is required"))?;
    let (memory, view) = (facts::memory(call, access), Facts::new(call, access)?.remembered()?.view()?);
    let claims = if call.is_on("claims") { view.claims() } else { Vec::new() };
    let branches = memory::branches(memory.open(&view), &developer, &claims);
    Ok(reply(200, json!({"memory_days": memory.days, "branches": branches})))
}

pub fn settle(call: &Call, access: &Access) -> Answer {
    let (mut settlement, by) = (Settlement::of(call.body()?)?, author(call, access)?);
    settlement.own_only = access.sender(call)?.is_confined;
    let (memory, view) = (facts::memory(call, access), Facts::new(call, access)?.remembered()?.view()?);
    let (drafts, answer) = settlement::settle(&settlement, &by, &view, memory);
    access.append(call, drafts)?;
    Ok(reply(200, answer))
}
