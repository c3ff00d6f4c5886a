//! Claims: who has said that they mean to work where. A claim advises and never locks.
//!
//! The log holds what was said, and these functions say what still stands. Their answers serialise to the
//! shapes of protocol 1.

pub mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::record::{Kind, Record};
use crate::text::{clean, printable};
use crate::time::{MINUTE, iso};

pub const DEFAULT_TTL_MINUTES: i64 = 120;
pub const SHORTEST_TTL_MINUTES: i64 = 5;
pub const LONGEST_TTL_MINUTES: i64 = 480;
pub const MOST_TASK_CHARS: usize = 300;
pub const MOST_PATHS: usize = 50;
pub const MOST_SYMBOLS: usize = 100;
/// Renewals add paths and symbols, up to this many times what one request may hold.
const MOST_GROWTH: usize = 4;
const MOST_PATH_BYTES: usize = 1000;
/// The path that covers the whole repository.
pub const EVERYTHING: &str = ".";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Until {
    /// The claim outlives its session, and ends when its branch is settled.
    Merged,
}

/// What a claim record says. A renewal says all of it again, so the newest record of an id is the claim.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub id: String,
    pub task: String,
    pub paths: Vec<String>,
    pub symbols: Vec<String>,
    pub until: Option<Until>,
    pub created_ts: i64,
    /// For an until-merged claim, this is when it passes the memory horizon.
    pub expires_ts: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Claim {
    #[serde(flatten)]
    pub terms: Terms,
    pub developer: String,
    pub branch: Option<String>,
    pub created_at: String,
    pub expires_at: String,
    pub session_id: String,
    pub checkout_id: Option<String>,
    /// The agent that made it. A person's claim has none.
    pub client: Option<String>,
    /// When it was made or last renewed.
    #[serde(skip)]
    pub ts: i64,
}

/// A claim, and the part of it that meets what was asked about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Match {
    #[serde(flatten)]
    pub claim: Claim,
    pub overlap: Overlap,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Overlap {
    pub paths: Vec<String>,
    pub symbols: Vec<String>,
}

impl Claim {
    pub fn of(record: &Record) -> Option<Self> {
        let terms = record.claim.as_deref().filter(|_| record.event_type == Kind::Claim)?.clone();
        Some(Self {
            developer: record.developer.clone(),
            branch: record.git_branch.clone(),
            created_at: iso(terms.created_ts),
            expires_at: iso(terms.expires_ts),
            session_id: record.session_id.clone(),
            checkout_id: record.checkout_id.clone(),
            client: record.client.clone(),
            ts: record.ts,
            terms,
        })
    }

    pub fn is_until_merged(&self) -> bool {
        self.terms.until.is_some()
    }

    pub fn is_by(&self, developer: &str) -> bool {
        same_developer(&self.developer, developer)
    }

    /// Two claims overlap when a path of one contains a path of the other, or they share a symbol.
    pub fn meeting(&self, paths: &[String], symbols: &[String]) -> Option<Match> {
        let meets = |ours: &&String| paths.iter().any(|path| covers(ours, path) || covers(path, ours));
        let overlap = Overlap {
            paths: self.terms.paths.iter().filter(meets).cloned().collect(),
            symbols: self.terms.symbols.iter().filter(|symbol| symbols.contains(symbol)).cloned().collect(),
        };
        (!overlap.paths.is_empty() || !overlap.symbols.is_empty())
            .then(|| Match { claim: self.clone(), overlap })
    }

    fn is_ended_by(&self, record: &Record) -> bool {
        match record.event_type {
            // A release names its claims, so it holds whatever the clocks say.
            Kind::Release => record.released.contains(&self.terms.id) && self.is_by(&record.developer),
            Kind::SessionEnd => {
                !self.is_until_merged() && record.session_id == self.session_id && record.ts >= self.ts
            }
            Kind::Settled => {
                self.is_until_merged()
                    && record.git_branch == self.branch
                    && self.is_by(&record.developer)
                    && record.ts >= self.ts
            }
            _ => false,
        }
    }
}

pub fn same_developer(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}

/// A path covers itself and everything below it.
pub fn covers(outer: &str, inner: &str) -> bool {
    outer == EVERYTHING
        || inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The stored spelling of a path, or `None` for one that is not relative or leaves the repository.
pub fn relative_path(path: &str) -> Option<String> {
    let has_drive =
        matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic());
    let is_refused = path.trim().is_empty()
        || path.len() > MOST_PATH_BYTES
        || path.starts_with(['/', '\\'])
        || has_drive
        || printable(path) != path;
    let parts: Vec<&str> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
    (!is_refused && !parts.contains(&".."))
        .then(|| if parts.is_empty() { EVERYTHING.to_owned() } else { parts.join("/") })
}

/// The claims that stand at `now`, newest first. `records` come in the log's order; only claims, releases,
/// session ends and settled branches among them matter.
pub fn live<'a>(records: impl IntoIterator<Item = &'a Record>, now: i64) -> Vec<Claim> {
    let mut claims: BTreeMap<String, Claim> = BTreeMap::new();
    let mut ends = Vec::new();
    for record in records {
        match Claim::of(record) {
            Some(claim) if claims.get(&claim.terms.id).is_none_or(|known| known.is_by(&claim.developer)) => {
                claims.insert(claim.terms.id.clone(), claim);
            }
            None if matches!(record.event_type, Kind::Release | Kind::SessionEnd | Kind::Settled) => {
                ends.push(record);
            }
            _ => (),
        }
    }
    let stands =
        |claim: &Claim| claim.terms.expires_ts > now && !ends.iter().any(|end| claim.is_ended_by(end));
    let mut live: Vec<Claim> = claims.into_values().filter(stands).collect();
    live.sort_by_key(|claim| std::cmp::Reverse(claim.ts));
    live
}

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
    pub session_id: String,
    pub task: String,
}

/// Makes a claim, or renews the asker's until-merged claim on the same branch.
///
/// `by` gives the record its id, which a new claim takes too, and its time, developer, session and branch.
/// `is_teammates` picks the claims that count as overlaps: in protocol 1, those of other developers.
pub fn grant(
    request: &Request,
    by: Record,
    standing: Standing<'_>,
    is_teammates: impl Fn(&Claim) -> bool,
) -> Result<Granted, Invalid> {
    let task = Some(clean(&request.task, MOST_TASK_CHARS)).filter(|task| !task.is_empty());
    let task = task.ok_or(Invalid::NoTask)?;
    let paths = distinct(request.paths.iter().filter_map(|path| relative_path(path)), MOST_PATHS);
    let symbols = distinct(request.symbols.iter().map(|symbol| clean(symbol, 200)), MOST_SYMBOLS);
    if paths.is_empty() {
        return Err(Invalid::NoPath);
    }
    let until = request.until.filter(|_| by.git_branch.is_some() && !standing.on_default_branch);
    let ttl =
        request.ttl_minutes.unwrap_or(DEFAULT_TTL_MINUTES).clamp(SHORTEST_TTL_MINUTES, LONGEST_TTL_MINUTES);
    let expires_ts = by.ts.saturating_add(if until.is_some() { standing.memory } else { ttl * MINUTE });
    let mut terms =
        Terms { id: by.report_id.clone(), task, paths, symbols, until, created_ts: by.ts, expires_ts };

    let former = standing.live.iter().find(|claim| {
        until.is_some()
            && claim.is_until_merged()
            && claim.is_by(&by.developer)
            && claim.branch == by.git_branch
            && !is_teammates(claim)
    });
    if let Some(Claim { terms: former, .. }) = former {
        // What was just asked for comes first, so that the cap drops the oldest.
        let unite = |new: &[String], old: &[String], most| distinct(new.iter().chain(old).cloned(), most);
        terms.paths = unite(&terms.paths, &former.paths, MOST_GROWTH * MOST_PATHS);
        terms.symbols = unite(&terms.symbols, &former.symbols, MOST_GROWTH * MOST_SYMBOLS);
        (terms.id, terms.created_ts) = (former.id.clone(), former.created_ts);
    }
    let others = standing.live.iter().filter(|claim| claim.terms.id != terms.id && is_teammates(claim));
    let overlaps = others.filter_map(|claim| claim.meeting(&terms.paths, &terms.symbols)).collect();
    let replaced = former.filter(|former| former.session_id != by.session_id).map(|former| Replaced {
        developer: former.developer.clone(),
        session_id: former.session_id.clone(),
        task: former.terms.task.clone(),
    });
    let record = Record { event_type: Kind::Claim, claim: Some(Box::new(terms)), ..by };
    let claim = Claim::of(&record).ok_or(Invalid::NoPath)?;
    Ok(Granted { record, claim, overlaps, renewed: former.is_some(), replaced })
}

fn distinct(items: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    items.filter(|item| !item.is_empty() && seen.insert(item.clone())).take(most).collect()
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
pub fn release(records: &[Record], which: Which<'_>, by: Record) -> Result<Released, Denied> {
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
        record: (!ids.is_empty()).then_some(Record { event_type: Kind::Release, released: ids, ..by }),
    })
}

#[cfg(test)]
pub(crate) mod tests;
