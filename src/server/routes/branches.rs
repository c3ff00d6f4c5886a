//! A developer's unmerged branches, and word that one is merged.

use analysis::claims::Claim;
use analysis::protocol::intake::Draft;
use analysis::protocol::memory::{self, SETTLEMENT_KIND, Settlement};
use serde_json::{Map, json};

use super::claims::author;
use super::facts::{self, Facts};
use crate::server::access::Access;
use crate::server::call::{Answer, Call, fresh_id, reply};
use crate::server::refusal::Refusal;

pub fn list(call: &Call, access: &Access) -> Answer {
    let developer = call.name("developer").ok_or_else(|| Refusal::invalid("developer is required"))?;
    let (memory, view) = (facts::memory(call, access), Facts::new(call, access)?.remembered()?.view());
    let claims = if call.is_on("claims") { view.claims() } else { Vec::new() };
    let branches = memory::branches(memory.open(&view), &developer, &claims);
    Ok(reply(200, json!({"memory_days": memory.days, "branches": branches})))
}

pub fn settle(call: &Call, access: &Access) -> Answer {
    let (settlement, by) = (Settlement::of(call.body()?)?, author(call, access)?);
    let (memory, view) = (facts::memory(call, access), Facts::new(call, access)?.remembered()?.view());
    let (settled, done) = memory::settle(&memory.open(&view), &settlement, &by.developer);

    let said = json!({"developer": by.developer, "session_id": by.session_id, "settlement": settlement});
    let mut drafts = vec![Draft::new(by.report_id.clone(), SETTLEMENT_KIND, call.now, said)];
    if let (None, Some(into)) = (memory.default_branch, &settlement.into) {
        let changes = Map::from_iter([("default_branch".to_owned(), json!(into))]);
        drafts.push(Draft::settings(fresh_id()?, changes, call.now));
    }
    // What follows from it is spelled out, in records that readers of the log know without this route's rules.
    let (claims, mut released) = (view.claims(), 0);
    for (developer, branch) in done {
        let ends = |claim: &&Claim| {
            claim.is_until_merged() && claim.is_by(developer) && claim.branch.as_deref() == Some(branch)
        };
        let ids: Vec<&String> = claims.iter().filter(ends).map(|claim| &claim.terms.id).collect();
        released += ids.len();
        if !ids.is_empty() {
            let release = json!({"developer": developer, "git_branch": branch, "released": ids, "reason": settlement.state});
            drafts.push(Draft::new(fresh_id()?, "release", call.now, release));
        }
        let fields = json!({"developer": developer, "git_branch": branch, "settled": settlement.state, "cause": by.report_id});
        drafts.push(Draft::new(fresh_id()?, "settled", call.now, fields));
    }
    access.append(call, drafts)?;
    Ok(reply(200, json!({"ok": true, "settled": settled, "claims_released": released})))
}
