//! `POST /claims` and `POST /resolutions`. In protocol 1 a party is a developer, whatever sessions they have.

use super::body::{Body, Invalid, relative};
use super::memory::{MAX_DAYS, Memory};
use super::view::View;
use crate::claims::{self, Granted, Standing};
use crate::collision::resolutions::{self, Editor, MAX_NOTE_CHARS, Resolved};
use crate::group::grouped;
use crate::path::EVERYTHING;
use crate::record::{Outcome, Party, Record, Ruling, Until};
use crate::time::DAY;

/// A path from a request as claims spell it, unless it leaves the repository.
pub fn claimed_path(path: &str) -> Option<String> {
    let stored = relative(path).ok().filter(|_| !path.trim().is_empty())?;
    Some(if stored.is_empty() { EVERYTHING.to_owned() } else { stored })
}

/// The overlaps are left for the caller to find, once the claim is in the log.
pub fn claim(body: &Body, by: Record<()>, view: &View, memory: Memory<'_>) -> Result<Granted, Invalid> {
    let request = claims::Request {
        task: body.text("task", 2000)?.unwrap_or_default().to_owned(),
        paths: body.texts("paths", 500)?.filter_map(claimed_path).collect(),
        symbols: body.texts("symbols", 500)?.map(str::to_owned).collect(),
        ttl_minutes: body.number("ttl_minutes", i64::MIN..=i64::MAX)?,
        until: body.choice("until", &["merged"])?.map(|_| Until::Merged),
    };
    let on_default_branch = !memory.on || !memory.is_side_branch(by.branch.as_deref().unwrap_or_default());
    let standing = Standing { live: &view.claims(), on_default_branch, memory: memory.days * DAY };
    claims::grant(&request, by, standing, |_| false).map_err(|why| Invalid::Request(why.to_string()))
}

/// `view` has the records of the file at `path`.
pub fn resolve(body: &Body, by: Record<()>, path: &str, view: &View) -> Result<Resolved, Invalid> {
    let outcome = body.choice("outcome", &Outcome::WORDS)?;
    let request = Ruling {
        outcome: serde_json::from_value(outcome.into())
            .map_err(|_| Invalid::Request("outcome is required".to_owned()))?,
        url: body.text("url", 2000)?.map(str::to_owned),
        note: body.text("note", MAX_NOTE_CHARS)?.map(str::to_owned),
    };
    let edits = view.edits(by.ts - MAX_DAYS * DAY).filter(|edit| edit.path() == path);
    let editors = grouped(edits.map(|edit| &edit.record), |edit| edit.developer.clone());
    let editors: Vec<Editor> =
        editors.iter().map(|edits| (Party::developer(&edits[0].developer), edits[0].ts)).collect();
    let (caller, earlier) = (Party::developer(&by.developer), view.resolutions(path));
    Ok(resolutions::resolve(&request, by, path, &caller, &editors, earlier))
}
