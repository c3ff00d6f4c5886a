//! Making, renewing and releasing a claim: the record that each adds to the log, and its answer.

use serde::{Deserialize, Serialize};

use super::{
    Claim, MAX_PATHS, MAX_SYMBOLS, MAX_TASK_CHARS, MAX_TTL_MINUTES, Match, SHORTEST_TTL_MINUTES, live,
    relative_path,
};
use crate::group;
use crate::record::{Kind, Record, SessionId, Terms, Until};
use crate::text::clean;
use crate::time::MINUTE;

const DEFAULT_TTL_MINUTES: i64 = 120;
/// Renewals add paths and symbols, up to this many times what one request may hold.
const MAX_GROWTH: usize = 4;

/// The body of `POST /claims`, less who is asking.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub task: String,
    pub paths: Vec<String>,
    pub symbols: Vec<String>,
    pub ttl_minutes: Option<i64>,
    pub until: Option<Until>,
}

/// What the room knows that bears on a request.
#[derive(Debug, Clone, Copy)]
pub struct Standing<'a> {
    pub live: &'a [Claim],
    /// The asker is on the branch that work is merged into, where no claim can last until a merge.
    pub on_default_branch: bool,
    /// How long the room remembers unmerged work, in milliseconds.
    pub memory: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("a claim needs a task that says what the work is")]
    NoTask,
    #[error("a claim needs at least one path inside the repository")]
    NoPath,
}

/// The answer to `POST /claims`, less `ok`, and the record to append.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Granted {
    #[serde(skip)]
    pub record: Record,
    pub claim: Claim,
    pub overlaps: Vec<Match>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub renewed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced: Option<Replaced>,
}

/// The other session whose claim a renewal took over.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Replaced {
    pub developer: String,
    pub session_id: SessionId,
    pub task: String,
}

/// Makes a claim, or renews the asker's until-merged claim on the same branch.
///
/// `by` gives the record its id, which a new claim takes too, and its time, developer, session and branch.
/// `is_teammates` picks the claims that count as overlaps: in protocol 1, those of other developers.
pub fn grant(
    request: &Request,
    by: Record<()>,
    standing: Standing<'_>,
    is_teammates: impl Fn(&Claim) -> bool,
) -> Result<Granted, Invalid> {
    let task = Some(clean(&request.task, MAX_TASK_CHARS)).filter(|task| !task.is_empty());
    let task = task.ok_or(Invalid::NoTask)?;
    let paths = distinct(request.paths.iter().filter_map(|path| relative_path(path)), MAX_PATHS);
    let symbols = distinct(request.symbols.iter().map(|symbol| clean(symbol, 200)), MAX_SYMBOLS);
    if paths.is_empty() {
        return Err(Invalid::NoPath);
    }
    let until = request.until.filter(|_| by.branch.is_some() && !standing.on_default_branch);
    let ttl = request.ttl_minutes.unwrap_or(DEFAULT_TTL_MINUTES).clamp(SHORTEST_TTL_MINUTES, MAX_TTL_MINUTES);
    let expires_ts = by.ts.saturating_add(if until.is_some() { standing.memory } else { ttl * MINUTE });
    let mut terms =
        Terms { id: by.id.to_string(), task, paths, symbols, until, created_ts: by.ts, expires_ts };

    let mut own = standing.live.iter().filter(|claim| claim.is_by(&by.developer) && !is_teammates(claim));
    let former = own.find(|claim| until.is_some() && claim.is_until_merged() && claim.branch == by.branch);
    if let Some(Claim { terms: former, .. }) = former {
        // What was just asked for comes first, so that the cap drops the oldest.
        let unite = |new: &[String], old: &[String], most| distinct(new.iter().chain(old).cloned(), most);
        terms.paths = unite(&terms.paths, &former.paths, MAX_GROWTH * MAX_PATHS);
        terms.symbols = unite(&terms.symbols, &former.symbols, MAX_GROWTH * MAX_SYMBOLS);
        (terms.id, terms.created_ts) = (former.id.clone(), former.created_ts);
    }
    let replaced = former.filter(|former| former.session_id != by.session_id).map(|former| Replaced {
        developer: former.developer.clone(),
        session_id: former.session_id.clone(),
        task: former.terms.task.clone(),
    });
    let record = by.with(Kind::Claim(terms));
    let claim = Claim::of(&record).ok_or(Invalid::NoPath)?;
    let overlaps = claim.overlaps(standing.live, is_teammates);
    Ok(Granted { record, claim, overlaps, renewed: former.is_some(), replaced })
}

fn distinct(items: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    group::distinct(items).filter(|item| !item.is_empty()).take(most).collect()
}

/// Which claims a release is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Which<'a> {
    /// One claim, from any session of its owner.
    Id(&'a str),
    /// The session's ordinary claims, and with `all` its until-merged ones too.
    Session { all: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    /// Protocol 1 answers 404.
    #[error("there is no claim with that id")]
    Unknown,
    /// Protocol 1 answers 403.
    #[error("that claim is someone else's")]
    NotYours,
}

/// The answer to `POST /claims/release`, less `ok`, and the record to append if anything ends.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Released {
    #[serde(skip)]
    pub record: Option<Record>,
    /// `released` or `already_released`.
    pub outcome: &'static str,
    pub released: usize,
}

/// `records` are as for [`live`], with the claims that have ended, and `by` is as for [`grant`].
pub fn release(records: &[Record], which: Which<'_>, by: Record<()>) -> Result<Released, Denied> {
    if let Which::Id(id) = which {
        let claim = records.iter().filter_map(Claim::of).find(|claim| claim.terms.id == id);
        if !claim.ok_or(Denied::Unknown)?.is_by(&by.developer) {
            return Err(Denied::NotYours);
        }
    }
    let is_meant = |claim: &Claim| match which {
        Which::Id(id) => claim.terms.id == id,
        Which::Session { all } => claim.session_id == by.session_id && (all || !claim.is_until_merged()),
    };
    let ending =
        live(records, by.ts).into_iter().filter(|claim| claim.is_by(&by.developer) && is_meant(claim));
    let ids: Vec<String> = ending.map(|claim| claim.terms.id).collect();
    Ok(Released {
        outcome: if ids.is_empty() { "already_released" } else { "released" },
        released: ids.len(),
        record: (!ids.is_empty()).then(|| by.with(Kind::Release(ids))),
    })
}
