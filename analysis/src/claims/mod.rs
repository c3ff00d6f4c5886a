//! Claims: who has said that they mean to work where. A claim advises and never locks.
//!
//! The log holds what was said, and these functions say what still stands. Their answers serialise to the
//! shapes of protocol 1.

mod requests;
pub mod words;

use std::collections::BTreeMap;

use serde::Serialize;

pub use requests::{Denied, Granted, Invalid, Released, Replaced, Request, Standing, Which, grant, release};

use crate::path::{EVERYTHING, covers, normalised};
use crate::record::{CheckoutId, Kind, Record, SessionId, Tag, Terms, same_developer};
use crate::text::printable;
use crate::time::iso;

pub const SHORTEST_TTL_MINUTES: i64 = 5;
pub const MAX_TTL_MINUTES: i64 = 480;
pub const MAX_TASK_CHARS: usize = 300;
pub const MAX_PATHS: usize = 50;
pub const MAX_SYMBOLS: usize = 100;
const MAX_PATH_BYTES: usize = 1000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Claim {
    #[serde(flatten)]
    pub terms: Terms,
    pub developer: String,
    pub branch: Option<String>,
    pub created_at: String,
    pub expires_at: String,
    pub session_id: SessionId,
    pub checkout_id: Option<CheckoutId>,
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
        let Kind::Claim(terms) = &record.body else { return None };
        Some(Self {
            developer: record.developer.clone(),
            branch: record.branch.clone(),
            created_at: iso(terms.created_ts),
            expires_at: iso(terms.expires_ts),
            session_id: record.session_id.clone(),
            checkout_id: record.checkout_id.clone(),
            client: record.client.clone(),
            ts: record.ts,
            terms: terms.clone(),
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

    /// Those of the `live` claims that meet this one and that `is_teammates` picks.
    pub fn overlaps(&self, live: &[Self], is_teammates: impl Fn(&Self) -> bool) -> Vec<Match> {
        let others = live.iter().filter(|other| other.terms.id != self.terms.id && is_teammates(other));
        others.filter_map(|other| other.meeting(&self.terms.paths, &self.terms.symbols)).collect()
    }

    fn is_ended_by(&self, record: &Record) -> bool {
        match &record.body {
            // A release names its claims, so it holds whatever the clocks say.
            Kind::Release(ids) => ids.contains(&self.terms.id) && self.is_by(&record.developer),
            _ if record.ts < self.ts => false,
            Kind::SessionEnd { .. } => {
                !self.is_until_merged()
                    && record.session_id == self.session_id
                    && self.is_by(&record.developer)
            }
            Kind::Settled(_) => {
                self.is_until_merged() && record.branch == self.branch && self.is_by(&record.developer)
            }
            Kind::Ended(ending) => {
                self.is_until_merged()
                    && !ending.taken_over
                    && record.branch == self.branch
                    && self.checkout_id.as_ref() == Some(&ending.checkout)
            }
            _ => false,
        }
    }
}

/// The stored spelling of a path, or `None` for one that is not relative or leaves the repository.
pub fn relative_path(path: &str) -> Option<String> {
    let is_refused = path.trim().is_empty() || path.len() > MAX_PATH_BYTES || printable(path) != path;
    let stored = normalised(path).filter(|_| !is_refused)?;
    Some(if stored.is_empty() { EVERYTHING.to_owned() } else { stored })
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
            None if matches!(record.tag(), Tag::Release | Tag::SessionEnd | Tag::Settled) => {
                ends.push(record)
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

#[cfg(test)]
pub(crate) mod tests;
