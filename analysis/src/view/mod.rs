//! What people are shown of a room: the live view's snapshot, and history as work blocks.
//!
//! Every list is cut to a size that a page can draw, and says how long it really is. Text is made safe for a
//! terminal here, so no reader has to.

pub mod blocks;
pub mod comparison;
pub mod contested;
pub mod overview;
mod resolved;
pub mod shared;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::HashSet;

use serde::Serialize;

use self::overview::Overview;
use self::resolved::Resolved;
use self::shared::SharedFile;
use crate::activity::{self, activity};
use crate::picture::Picture;
use crate::presence::Presence;
use crate::record::{AuthorKind, Record, Tag};
use crate::text::{cut, printable, quote};
use crate::time::MINUTE;
use crate::{claims, collision};

/// A snapshot is worked out from this many of the newest records.
pub const MAX_RECORDS: usize = 10_000;
const MAX_SESSIONS: usize = 120;
const MAX_FILES: usize = 4;
const MAX_SHARED_FILES: usize = 30;
const MAX_CLAIMS: usize = 50;
const MAX_CLAIMED_PATHS: usize = 6;
const MAX_GLIMPSES: usize = 50;

/// A list that may have been cut short.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Few<T> {
    pub items: Vec<T>,
    pub total: usize,
}

impl<T> Few<T> {
    fn of(mut items: Vec<T>, most: usize) -> Self {
        let total = items.len();
        items.truncate(most);
        Self { items, total }
    }

    /// Only the items that are kept are passed to `show`.
    fn of_mapped<A>(all: &[A], most: usize, show: impl Fn(&A) -> T) -> Self {
        Self { items: all.iter().take(most).map(show).collect(), total: all.len() }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Snapshot {
    pub now: i64,
    pub window_minutes: i64,
    /// When there were more records than a snapshot reads, the time of the oldest that it did.
    pub cut_at: Option<i64>,
    /// Absent until the repository has been looked at.
    pub overview: Option<Overview>,
    pub shared: Few<SharedFile>,
    /// Of pairs of sides.
    pub conflict_count: usize,
    /// By presence and then by name, so that a session keeps its place while it works.
    pub sessions: Few<Session>,
    pub claims: Few<Claim>,
    pub glimpses: Few<Glimpse>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Session {
    pub id: String,
    pub developer: String,
    pub presence: &'static str,
    pub client: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
    pub ts: i64,
    pub files: Few<File>,
}

#[derive(Debug, Clone, Serialize)]
pub struct File {
    pub path: String,
    pub summary: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Claim {
    pub id: String,
    pub developer: String,
    pub task: String,
    pub paths: Few<String>,
    pub branch: Option<String>,
    /// Absent for a claim that lasts until its branch is merged.
    pub expires: Option<i64>,
}

/// How the room sees someone who has no agent session in the window, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sight {
    /// They have their saves reported.
    Saves,
    /// Their changes were found in a working tree.
    Disk,
    Commits,
    /// They report nothing, and have an unmerged branch here.
    Branch,
    /// Their agents have reported, though not lately.
    Quiet,
    /// They are in git's recent history, and nowhere else.
    Unseen,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Glimpse {
    /// A developer, or the folder of a checkout.
    pub name: String,
    pub sight: Sight,
    pub branch: Option<String>,
    pub ts: Option<i64>,
}

pub struct Facts<'a> {
    /// The newest [`MAX_RECORDS`] within the room's memory, in any order.
    pub records: Vec<Record>,
    pub claims: Vec<claims::Claim>,
    pub picture: Option<&'a Picture>,
    /// They tell only who shares a working tree and what is resolved: every verdict is the picture's.
    pub contests: &'a [collision::Contest],
    /// Those whom only a machine with the repository knows of.
    pub glimpses: &'a [Glimpse],
    pub window_minutes: i64,
    pub now: i64,
}

pub fn snapshot(facts: Facts<'_>) -> Snapshot {
    let Facts { mut records, claims, contests, window_minutes, now, .. } = facts;
    let since = now - window_minutes * MINUTE;
    records.sort_by_key(|record| (record.ts, record.tag() == Tag::SessionEnd));
    let cut_at = records.first().filter(|_| records.len() >= MAX_RECORDS).map(|oldest| oldest.ts);

    let recent = records.iter().filter(|record| record.ts >= since && Tag::ACTIVITY.contains(&record.tag()));
    let mut sessions = activity((0..).zip(recent.cloned()).collect(), now).sessions;
    sessions.retain(|session| session.author_kind == AuthorKind::Agent);
    sessions.sort_by_cached_key(|it| (it.presence, it.developer.clone(), it.session_id.clone()));
    let resolved = Resolved::of(contests, &records);
    let overview =
        facts.picture.map(|picture| Overview::of(picture, |sides, file| resolved.has(sides, file)));
    Snapshot {
        now,
        window_minutes,
        cut_at,
        conflict_count: overview.as_ref().map_or(0, |overview| overview.counts.conflicts),
        overview,
        shared: Few::of(
            contests.iter().filter_map(|it| SharedFile::of(it, since)).collect(),
            MAX_SHARED_FILES,
        ),
        glimpses: Few::of(glimpses(&records, &sessions, facts.glimpses), MAX_GLIMPSES),
        sessions: Few::of_mapped(&sessions, MAX_SESSIONS, session),
        claims: Few::of_mapped(&claims, MAX_CLAIMS, claim),
    }
}

pub fn name(text: &str) -> String {
    quote(text, 120)
}

fn words(text: Option<&str>) -> Option<String> {
    text.map(|text| quote(text, 200)).filter(|text| !text.is_empty())
}

fn path(text: &str) -> String {
    printable(&cut(text, 1000))
}

fn session(session: &activity::Session) -> Session {
    let file = |file: &activity::File| File {
        path: path(&file.file_path),
        summary: words(file.change_summary.as_deref()),
    };
    Session {
        id: quote(&session.session_id, 200),
        developer: name(&session.developer),
        presence: Presence::word(session.presence),
        client: words(session.client.as_deref()),
        branch: words(session.git_branch.as_deref()),
        task: words(session.task_hint.as_deref()),
        ts: session.last_seen_ts,
        files: Few::of_mapped(&session.files, MAX_FILES, file),
    }
}

fn claim(claim: &claims::Claim) -> Claim {
    Claim {
        id: quote(&claim.terms.id, 200),
        developer: name(&claim.developer),
        task: quote(&claim.terms.task, claims::MAX_TASK_CHARS),
        paths: Few::of_mapped(&claim.terms.paths, MAX_CLAIMED_PATHS, |it| path(it)),
        branch: words(claim.branch.as_deref()),
        expires: (!claim.is_until_merged()).then_some(claim.terms.expires_ts),
    }
}

/// Everyone known who has no session to show, each by the newest sign of them. `records` come oldest first.
fn glimpses(records: &[Record], sessions: &[activity::Session], surveyed: &[Glimpse]) -> Vec<Glimpse> {
    let mut seen: HashSet<String> = sessions.iter().map(|it| name(&it.developer).to_lowercase()).collect();
    let mut spellings = HashSet::new();
    let newest =
        records.iter().rev().filter(|record| record.tag().is_work() && spellings.insert(&record.developer));
    let reported = newest.map(|record| Glimpse {
        name: name(&record.developer),
        sight: match record.author_kind() {
            _ if record.owner().is_some() => Sight::Quiet,
            AuthorKind::Person => Sight::Saves,
            AuthorKind::Unknown => Sight::Disk,
            AuthorKind::Agent | AuthorKind::Commit => Sight::Commits,
        },
        branch: words(record.branch.as_deref()),
        ts: Some(record.ts),
    });
    let surveyed = surveyed.iter().map(|it| Glimpse {
        name: name(&it.name),
        branch: words(it.branch.as_deref()),
        ..*it
    });
    let mut all: Vec<Glimpse> =
        reported.chain(surveyed).filter(|glimpse| seen.insert(glimpse.name.to_lowercase())).collect();
    all.sort_by_key(|glimpse| (glimpse.sight, Reverse(glimpse.ts)));
    all
}
