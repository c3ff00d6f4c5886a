//! A branch's work that has not reached trunk, in the shape of protocol 1's `unmerged`.

use std::cmp::Reverse;

use serde::Serialize;

use crate::record::CheckoutId;
use crate::time::minutes_ago;

const MAX_BRANCHES: usize = 8;
const MAX_FILES: usize = 10;

#[derive(Debug, Clone, Serialize)]
pub struct Work {
    pub developer: String,
    pub branch: String,
    pub last_ts: i64,
    pub minutes_ago: i64,
    pub task_hint: Option<String>,
    pub checkout_id: Option<CheckoutId>,
    /// Newest first.
    pub files: Vec<File>,
    /// How many files there are, where `files` is cut short.
    pub file_count: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct File {
    pub file_path: String,
    pub minutes_ago: i64,
    pub last_ts: i64,
    pub commit: Option<String>,
    pub changed_since_commit: bool,
    pub uncommitted: bool,
}

impl File {
    /// As it is in `commit`, or with none, on disk.
    pub fn new(file_path: String, last_ts: i64, commit: Option<String>, now: i64) -> Self {
        let (uncommitted, minutes_ago) = (commit.is_none(), minutes_ago(last_ts, now));
        Self { file_path, minutes_ago, last_ts, commit, changed_since_commit: false, uncommitted }
    }
}

impl Work {
    /// Its times and its count are set by [`newest_first`].
    pub fn new(developer: &str, branch: &str, task_hint: Option<String>, files: Vec<File>) -> Self {
        let (developer, branch) = (developer.to_owned(), branch.to_owned());
        let (last_ts, minutes_ago, checkout_id, file_count) = Default::default();
        Self { developer, branch, last_ts, minutes_ago, task_hint, checkout_id, files, file_count }
    }
}

/// Dates each piece of work by its newest file, and leaves out those that have none.
pub fn newest_first(all: impl IntoIterator<Item = Work>) -> Vec<Work> {
    let dated = |mut work: Work| {
        work.files.sort_by_key(|file| Reverse(file.last_ts));
        let File { last_ts, minutes_ago, .. } = *work.files.first()?;
        Some(Work { last_ts, minutes_ago, file_count: work.files.len(), ..work })
    };
    let mut all: Vec<Work> = all.into_iter().filter_map(dated).collect();
    all.sort_by_key(|work| Reverse(work.last_ts));
    all
}

/// As much as an answer about the whole room holds.
pub fn at_a_glance(mut all: Vec<Work>) -> Vec<Work> {
    all.truncate(MAX_BRANCHES);
    all.iter_mut().for_each(|work| work.files.truncate(MAX_FILES));
    all
}
