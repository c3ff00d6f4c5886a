//! The tools that make, end and list claims.

use std::sync::PoisonError;

use analysis::claims::{Claim, Request};
use analysis::record::Until;
use analysis::text::listed;
use anyhow::Result;

use super::{Call, Made, prose, section};
use crate::base::clock;
use crate::base::failure::failure;
use crate::team::claims::{self, claimable, release_in_words};

const MAX_LISTED: usize = 20;

pub fn claim_work(call: &Call<'_>) -> Result<String> {
    let Call { workspace, caller, arguments, server, top } = call;
    let (mut paths, mut foreign) = (Vec::new(), Vec::new());
    for path in arguments.list("paths") {
        match claimable(workspace.checkout(), top, &[&path]) {
            Ok(inside) => paths.extend(inside),
            Err(_) => foreign.push(path),
        }
    }
    let request = Request {
        task: arguments.text("task").unwrap_or_default().to_owned(),
        paths,
        symbols: arguments.list("symbols"),
        ttl_minutes: arguments.number("ttl_minutes"),
        until: arguments.switch("until_merged").unwrap_or(true).then_some(Until::Merged),
    };
    let granted = claims::make(workspace, caller, &request)?;
    server.claims.lock().unwrap_or_else(PoisonError::into_inner).push(Made {
        id: granted.claim.terms.id.clone(),
        session_id: caller.session_id.clone(),
        top: workspace.checkout().top.clone(),
        ends_with_server: !granted.claim.is_until_merged(),
    });
    let left_out = match listed(&foreign, 8, 200) {
        foreign if foreign.is_empty() => foreign,
        foreign => format!("Left out, as not part of this repository: {foreign}.\n"),
    };
    Ok(left_out + &granted.words(&request, clock::now()))
}

pub fn release_claim(Call { workspace, caller, arguments, top, .. }: &Call<'_>) -> Result<String> {
    let (id, paths) = (arguments.text("claim_id"), arguments.list("paths"));
    if id.is_some() && !paths.is_empty() {
        return Err(failure("both `claim_id` and `paths` were given", "Give one of them, or neither."));
    }
    release_in_words(workspace, caller, id, claimable(workspace.checkout(), top, &paths)?)
}

pub fn list_claims(call: &Call<'_>) -> Result<String> {
    let nothing = if call.includes_self() { "No claim stands." } else { "No teammate holds a claim." };
    Ok(prose([claim_section(call, |_| true, MAX_LISTED)?], nothing.to_owned()))
}

pub fn claim_section(
    call: &Call<'_>,
    wanted: impl Fn(&Claim) -> bool,
    most: usize,
) -> Result<Option<String>> {
    let line = |claim: Claim| {
        let is_teammates = claims::is_teammates(&call.workspace, &call.caller.asker, &claim);
        let mark = if is_teammates { "" } else { " (yours)" };
        (is_teammates || call.includes_self()).then(|| format!("{}{mark}", claim.line(clock::now())))
    };
    Ok(section(
        "Claims:",
        claims::live(&call.workspace.room)?.into_iter().filter(wanted).filter_map(line).collect(),
        most,
    ))
}
