//! The tools that make, end and list claims.

use std::sync::PoisonError;

use analysis::claims::{
    Claim, MAX_PATHS, MAX_SYMBOLS, MAX_TASK_CHARS, MAX_TTL_MINUTES, Request, SHORTEST_TTL_MINUTES,
};
use analysis::record::Until;
use analysis::text::listed;
use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::MAX_NAME;
use super::{Call, Made, prose, section};
use crate::base::clock;
use crate::base::failure::failure;
use crate::team::claims::{self, claimable, release_in_words};

const MAX_LISTED: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Work {
    /// What the work is, in a sentence for teammates.
    #[schemars(length(min = 3, max = MAX_TASK_CHARS))]
    task: String,
    /// Files or folders, relative to the top of the repository.
    #[schemars(length(min = 1, max = MAX_PATHS), inner(length(min = 1, max = MAX_NAME)))]
    paths: Vec<String>,
    /// Functions or types that the work will change.
    #[serde(default)]
    #[schemars(length(max = MAX_SYMBOLS), inner(length(min = 1, max = MAX_NAME)))]
    symbols: Vec<String>,
    /// How long the claim lasts, unless it lasts until a merge. Default 120.
    #[schemars(range(min = SHORTEST_TTL_MINUTES, max = MAX_TTL_MINUTES))]
    ttl_minutes: Option<i64>,
    /// On a branch other than trunk, keep the claim until the branch is merged. Default true.
    until_merged: Option<bool>,
}

pub fn claim_work(Call { workspace, caller, server, top }: &Call<'_>, work: Work) -> Result<String> {
    let (mut paths, mut foreign) = (Vec::new(), Vec::new());
    for path in work.paths {
        match claimable(workspace.checkout(), top, &[&path]) {
            Ok(inside) => paths.extend(inside),
            Err(_) => foreign.push(path),
        }
    }
    let until = work.until_merged.unwrap_or(true).then_some(Until::Merged);
    let request =
        Request { task: work.task, paths, symbols: work.symbols, ttl_minutes: work.ttl_minutes, until };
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

#[derive(Deserialize, JsonSchema)]
pub struct Release {
    /// The id that claim_work gave.
    #[schemars(length(min = 1, max = 200))]
    claim_id: Option<String>,
    /// End your claims that lie wholly inside these.
    #[serde(default)]
    #[schemars(length(min = 1, max = MAX_PATHS), inner(length(min = 1, max = MAX_NAME)))]
    paths: Vec<String>,
}

pub fn release_claim(Call { workspace, caller, top, .. }: &Call<'_>, release: Release) -> Result<String> {
    let (id, paths) = (release.claim_id.as_deref(), release.paths);
    if id.is_some() && !paths.is_empty() {
        return Err(failure("both `claim_id` and `paths` were given", "Give one of them, or neither."));
    }
    release_in_words(workspace, caller, id, claimable(workspace.checkout(), top, &paths)?)
}

#[derive(Deserialize, JsonSchema)]
pub struct List {
    /// List this session's own too. Default false.
    #[serde(default)]
    include_self: bool,
}

pub fn list_claims(call: &Call<'_>, List { include_self }: List) -> Result<String> {
    let nothing = if include_self { "No claim stands." } else { "No teammate holds a claim." };
    Ok(prose([claim_section(call, include_self, |_| true, MAX_LISTED)?], nothing))
}

pub fn claim_section(
    call: &Call<'_>,
    include_self: bool,
    wanted: impl Fn(&Claim) -> bool,
    most: usize,
) -> Result<Option<String>> {
    let line = |claim: Claim| {
        let is_teammates = claims::is_teammates(&call.workspace, &call.caller.asker, &claim);
        let mark = if is_teammates { "" } else { " (yours)" };
        (is_teammates || include_self).then(|| format!("{}{mark}", claim.line(clock::now())))
    };
    let live = claims::live(&call.workspace.room)?;
    Ok(section("Claims:", live.into_iter().filter(wanted).filter_map(line), most))
}
