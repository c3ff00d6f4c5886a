//! Branch memory: work that was reported on a branch, and that nobody has said is merged.

use serde_json::{Value, json};

use super::joined;
use super::view::{Logged, View};
use crate::claims::Claim;
use crate::collision::resolutions::is_closed;
use crate::group::grouped;
use crate::record::{AuthorKind, Party, Record, Tag, same_developer};
use crate::time::{DAY, SECOND, iso};
use crate::unmerged::{File, Work, at_a_glance, newest_first};

pub const MAX_DAYS: i64 = 7;

/// An id of either of git's hashes, whole or cut short.
pub(super) fn is_commit(text: &str) -> bool {
    matches!(text.len(), 7..=40 | 64) && text.bytes().all(|b| b.is_ascii_hexdigit())
}

/// One developer's work in one file on one branch.
#[derive(Debug, Clone)]
pub struct Row<'a> {
    pub(super) last: &'a Logged,
    /// The newest commit's id and time.
    pub(super) commit: Option<(&'a str, i64)>,
    pub(super) changed_since_commit: bool,
    /// It was seen on disk after the newest commit.
    pub(super) uncommitted: bool,
    pub(super) settled: bool,
    /// The commit that brought it to trunk under another id.
    pub(super) landed_at: Option<&'a str>,
}

fn commit_of(record: &Record) -> Option<&str> {
    let id = record.commit().or(record.session_id.strip_prefix("commit-"));
    id.filter(|id| record.author_kind() == AuthorKind::Commit && is_commit(id))
}

impl<'a> Row<'a> {
    /// `edits` come newest first, and `ends` are the records that can settle work.
    fn new(edits: &[&'a Logged], ends: &[&'a Logged]) -> Self {
        let last = edits[0];
        let commit = edits.iter().find_map(|edit| Some((commit_of(&edit.record)?, edit.record.ts)));
        // A commit's date is in whole seconds.
        let covered = commit.map_or(i64::MIN, |(_, ts)| ts.saturating_add(SECOND));
        let later =
            || edits.iter().filter(|edit| edit.record.ts > covered).map(|edit| edit.record.author_kind());
        let mut row = Self {
            last,
            commit,
            changed_since_commit: commit.is_some() && later().next().is_some(),
            uncommitted: later().any(AuthorKind::is_handwork),
            settled: false,
            landed_at: None,
        };
        let since_last = ends.iter().take_while(|end| end.record.ts >= last.record.ts);
        for Logged { record: end, settlement, .. } in since_last {
            let theirs = same_developer(&end.developer, row.developer()) && end.branch == last.record.branch;
            let same_copy = end.path() == last.record.path() && end.checkout_id == last.record.checkout_id;
            match settlement {
                Some(settlement) if settlement.covers(&end.developer, &row) => {
                    (row.settled, row.landed_at) = (true, row.landed_at.or(settlement.at.as_deref()));
                }
                Some(_) => {}
                None if end.ending().is_some() => row.settled |= end.ends(&last.record),
                None => row.settled |= theirs && (end.tag() == Tag::Settled || same_copy),
            }
        }
        row
    }

    pub(super) fn developer(&self) -> &'a str {
        &self.last.record.developer
    }

    pub(super) fn branch(&self) -> &'a str {
        self.last.record.branch.as_deref().unwrap_or_default()
    }

    /// The commit that holds all of this work.
    pub(super) fn whole_commit(&self) -> Option<&'a str> {
        self.commit.filter(|_| !self.changed_since_commit).map(|(id, _)| id)
    }

    fn file(&self, now: i64) -> File {
        let (path, commit) = (self.last.path().to_owned(), self.commit.map(|(id, _)| id.to_owned()));
        let Self { changed_since_commit, uncommitted, .. } = *self;
        File { changed_since_commit, uncommitted, ..File::new(path, self.last.record.ts, commit, now) }
    }

    /// An item of the `unmerged` of `/check`.
    pub(super) fn described(&self, now: i64) -> Value {
        let record = &self.last.record;
        let more = json!({
            "kind": "branch", "developer": record.developer, "branch": record.branch,
            "last_touched": iso(record.ts), "commit_ts": self.commit.map(|(_, ts)| ts), "task_hint": record.hint(),
            "change_summary": self.last.summary(), "checkout_id": record.checkout_id,
        });
        joined(json!(self.file(now)), more)
    }
}

/// What a room remembers.
#[derive(Debug, Clone, Copy)]
pub struct Memory<'a> {
    pub on: bool,
    pub days: i64,
    pub default_branch: Option<&'a str>,
}

/// Who is asking, so that their own work is left out.
#[derive(Debug, Clone, Copy, Default)]
pub struct Caller<'a> {
    pub developer: Option<&'a str>,
    pub checkout_id: Option<&'a str>,
}

impl Memory<'_> {
    pub fn since(&self, now: i64) -> i64 {
        now - self.days * DAY
    }

    /// Whether work on this branch still has to be merged somewhere.
    pub(super) fn is_side_branch(&self, branch: &str) -> bool {
        let is_default = match self.default_branch {
            Some(default) => branch == default,
            None => matches!(branch, "main" | "master" | "default"),
        };
        !(is_default || matches!(branch, "" | "develop" | "dev" | "trunk") || is_commit(branch))
    }

    /// Every row, settled or not, newest first.
    pub(super) fn rows<'v>(&self, view: &'v View) -> Vec<Row<'v>> {
        let can_settle = |logged: &&Logged| {
            logged.settlement.is_some() || logged.record.tag() == Tag::Settled || logged.is_emptied
        };
        let ends: Vec<&Logged> = view.records.iter().filter(can_settle).collect();
        let key = |edit: &&'v Logged| (&edit.record.developer, &edit.record.branch, edit.path());
        grouped(view.edits(self.since(view.now)), key).iter().map(|edits| Row::new(edits, &ends)).collect()
    }

    pub fn open<'v>(&self, view: &'v View) -> Vec<Row<'v>> {
        let mut rows = if self.on { self.rows(view) } else { Vec::new() };
        rows.retain(|row| !row.settled && self.is_side_branch(row.branch()));
        rows
    }

    /// The open work of others that the caller has not resolved with them.
    pub fn shown_to<'v>(&self, view: &'v View, caller: Caller<'_>) -> Vec<Row<'v>> {
        let is_resolved = |row: &Row<'_>, developer: &str| {
            let asker = (Party::developer(developer), i64::MIN);
            is_closed(view.resolutions(row.last.path()), &asker, &row.last.record.editor())
        };
        let mut rows = self.open(view);
        rows.retain(|row| {
            let own_copy =
                caller.checkout_id.is_some() && caller.checkout_id == row.last.record.checkout_id.as_deref();
            !own_copy
                && caller.developer.is_none_or(|name| name != row.developer() && !is_resolved(row, name))
        });
        rows
    }
}

/// The `unmerged` of `/team` and `/activity`.
pub fn by_branch(rows: Vec<Row<'_>>, now: i64) -> Vec<Work> {
    let work = |rows: &Vec<Row<'_>>| {
        let (newest, files) = (&rows[0].last.record, rows.iter().map(|row| row.file(now)).collect());
        let work = Work::new(&newest.developer, rows[0].branch(), newest.hint().map(str::to_owned), files);
        Work { checkout_id: newest.checkout_id.clone(), ..work }
    };
    at_a_glance(newest_first(grouped(rows, |row| (row.developer(), row.branch())).iter().map(work)))
}

/// The `branches` of `GET /branches`: one developer's open work, and then the branches that only `claims` hold.
pub fn branches(rows: Vec<Row<'_>>, developer: &str, claims: &[Claim]) -> Vec<Value> {
    let own = rows.into_iter().filter(|row| row.developer() == developer);
    let groups = grouped(own, |row| (row.branch(), row.last.record.checkout_id.clone()));
    let branch = |rows: &Vec<Row<'_>>| {
        let mut commits: Vec<(&str, i64)> = rows.iter().filter_map(|row| row.commit).collect();
        commits.sort_by_key(|&(id, ts)| std::cmp::Reverse((ts, id)));
        commits.dedup();
        let newest = &rows[0].last.record;
        json!({
            "branch": newest.branch, "checkout_id": newest.checkout_id, "last_ts": newest.ts,
            "commits": commits.iter().take(5).map(|(id, _)| id).collect::<Vec<_>>(),
            "files": rows.iter().take(50).map(|row| row.last.path()).collect::<Vec<_>>(),
        })
    };
    let has_work = |claim: &Claim| groups.iter().any(|rows| rows[0].last.record.branch == claim.branch);
    let claimed =
        claims.iter().filter(|claim| claim.is_until_merged() && claim.is_by(developer) && !has_work(claim));
    let claimed = claimed.map(|claim| {
        json!({
            "branch": claim.branch, "checkout_id": null, "last_ts": claim.ts, "commits": [],
            "files": claim.terms.paths, "claimed": true,
        })
    });
    groups.iter().map(branch).chain(claimed).collect()
}
