//! What claims, resolutions and settled branches say.

use serde::{Deserialize, Serialize};

use super::ids::{CheckoutId, SessionId};
use crate::footprint::Landing;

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Pr,
    Merged,
    NoConflict,
    Dismissed,
}

impl Outcome {
    /// Each outcome as a request spells it.
    pub const WORDS: [&str; 4] = ["pr", "merged", "no_conflict", "dismissed"];
}

/// One side of a collision: a session, or with none named, all of a developer's work, as in protocol 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub developer: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<SessionId>,
}

impl Party {
    pub fn session(developer: &str, session_id: &SessionId) -> Self {
        Self { developer: developer.to_owned(), session_id: Some(session_id.clone()) }
    }

    pub(crate) fn developer(developer: &str) -> Self {
        Self { developer: developer.to_owned(), session_id: None }
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        match &self.session_id {
            Some(_) => self.session_id == other.session_id,
            None => same_developer(&self.developer, &other.developer),
        }
    }
}

/// The body of `POST /resolutions`, less who is asking and the file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ruling {
    pub outcome: Outcome,
    #[serde(default)]
    pub url: Option<String>,
    #[serde(default)]
    pub note: Option<String>,
}

/// What a resolution record says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resolution {
    #[serde(flatten)]
    pub ruling: Ruling,
    /// Everyone in `pairs`.
    pub developers: Vec<String>,
    pub pairs: Vec<[Party; 2]>,
}

/// The `state` of protocol 1's `/branches/settled`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Settled {
    Merged,
    /// Its changes reached trunk in other commits, as by a squash or a rebase.
    Landed,
    Gone,
}

/// Word from one machine that another checkout's work on the record's branch is over. That checkout may be gone, and
/// if it is not, it can report the work again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ending {
    pub checkout: CheckoutId,
    /// That of the checkout's newest record on the branch. Later ones are not ended.
    pub counter: i64,
    pub paths: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub landed: Option<Landing>,
    /// The work goes on in the record's own checkout.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub taken_over: bool,
}

/// Git and the forges take an address in any case for the same person, so one person's records may differ in it.
pub fn same_developer(a: &str, b: &str) -> bool {
    a == b || a.to_lowercase() == b.to_lowercase()
}
