//! `POST /branches/settled`: word that a branch's work is merged, has landed or is gone.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::body::{Body, Invalid, invalid, relative};
use super::draft::Draft;
use super::memory::{Memory, Row, is_commit};
use super::view::View;
use crate::claims::Claim;
use crate::record::{CheckoutId, Record, Settled, same_developer};

/// The kind of the record that holds a [`Settlement`].
pub const SETTLEMENT_KIND: &str = "branch_settled";

/// The body of `POST /branches/settled`, less who is asking.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Settlement {
    state: Settled,
    branch: Option<String>,
    commits: Vec<String>,
    files: Vec<String>,
    dirty: Vec<String>,
    into: Option<String>,
    checkout_id: Option<CheckoutId>,
    pub(super) at: Option<String>,
    /// Its commits settle nobody's work but its sender's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub own_only: bool,
}

impl Settlement {
    pub fn of(body: &Body) -> Result<Self, Invalid> {
        let commit = |value: &Value| match value.as_str().filter(|id| is_commit(id)) {
            Some(id) => Ok(id.to_ascii_lowercase()),
            None => invalid("a commit must be 7 to 40 hexadecimal digits"),
        };
        let paths = |name| Ok(body.texts(name, 5000)?.filter_map(|path| relative(path).ok()).collect());
        let branch = body.branch("branch")?;
        let state = match body.choice("state", &["merged", "landed", "gone"])? {
            Some("merged") => Settled::Merged,
            Some("landed") => Settled::Landed,
            Some(_) if branch.is_some() => Settled::Gone,
            Some(_) => return invalid("the state gone needs a branch"),
            None => return invalid("state is required: merged, landed or gone"),
        };
        Ok(Self {
            state,
            branch,
            commits: body.list("commits", 20)?.iter().map(commit).collect::<Result<_, _>>()?,
            files: paths("files")?,
            dirty: paths("dirty")?,
            into: body.branch("into")?,
            checkout_id: body.id("checkout_id").map(CheckoutId::new),
            at: body.get("at").map(commit).transpose()?,
            own_only: false,
        })
    }

    pub(super) fn covers(&self, by: &str, row: &Row<'_>) -> bool {
        let theirs = &row.last.record;
        let checkouts = self.checkout_id.as_ref().zip(theirs.checkout_id.as_ref());
        let by_branch = self.branch.is_some()
            && self.branch == theirs.branch
            && same_developer(by, &theirs.developer)
            && checkouts.is_none_or(|(one, other)| one == other);
        let is_listed = |id: &str| self.commits.iter().any(|other| id.get(..7) == other.get(..7));
        let by_commit = row.whole_commit().is_some_and(is_listed)
            && (!self.own_only || same_developer(by, &theirs.developer));
        let names = |paths: &[String]| paths.iter().any(|path| path == row.last.path());
        match self.state {
            Settled::Merged => by_commit || (by_branch && !names(&self.dirty)),
            Settled::Landed => (by_commit || by_branch) && names(&self.files),
            Settled::Gone => by_branch,
        }
    }
}

/// What a settlement adds to the log, and the answer to it.
///
/// What follows from it is spelled out, in records that readers of the log know without these rules. Their ids
/// are made from that of `by`.
pub fn settle(
    settlement: &Settlement,
    by: &Record<()>,
    view: &View,
    memory: Memory<'_>,
) -> (Vec<Draft>, Value) {
    let said = json!({"developer": by.developer, "session_id": by.session_id, "settlement": settlement});
    let mut drafts = vec![Draft::new(by.id.to_string(), SETTLEMENT_KIND, by.ts, said)];
    let next_id = |drafts: &[Draft]| format!("{}-{}", by.id, drafts.len());
    if let (None, Some(into), false) = (memory.default_branch, &settlement.into, settlement.own_only) {
        let changes = Map::from_iter([("default_branch".to_owned(), json!(into))]);
        drafts.push(Draft::settings(next_id(&drafts), changes, by.ts));
    }
    let (settled, done) = closed(&memory.open(view), settlement, &by.developer);
    let (claims, state, mut released) = (view.claims(), settlement.state, 0);
    for (developer, branch) in done {
        let ends = |claim: &&Claim| {
            claim.is_until_merged() && claim.is_by(developer) && claim.branch.as_deref() == Some(branch)
        };
        let ids: Vec<&String> = claims.iter().filter(ends).map(|claim| &claim.terms.id).collect();
        released += ids.len();
        if !ids.is_empty() {
            let release =
                json!({"developer": developer, "git_branch": branch, "released": ids, "reason": state});
            drafts.push(Draft::new(next_id(&drafts), "release", by.ts, release));
        }
        let fields = json!({"developer": developer, "git_branch": branch, "settled": state, "cause": by.id});
        drafts.push(Draft::new(next_id(&drafts), "settled", by.ts, fields));
    }
    (drafts, json!({"ok": true, "settled": settled, "claims_released": released}))
}

/// How many of the open rows a settlement closes, and the developers and branches left with no open work.
fn closed<'a>(open: &[Row<'a>], settlement: &'a Settlement, by: &'a str) -> (usize, Vec<(&'a str, &'a str)>) {
    let (closed, left): (Vec<&Row<'_>>, Vec<&Row<'_>>) =
        open.iter().partition(|row| settlement.covers(by, row));
    let named = settlement.branch.as_deref().map(|branch| (by, branch));
    let mut done: Vec<(&str, &str)> =
        closed.iter().map(|row| (row.developer(), row.branch())).chain(named).collect();
    done.sort_unstable();
    done.dedup();
    done.retain(|&(who, branch)| {
        !left.iter().any(|row| same_developer(row.developer(), who) && row.branch() == branch)
    });
    (closed.len(), done)
}
