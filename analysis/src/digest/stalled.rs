//! Work that was begun and has gone nowhere.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Touch, busiest, developers};
use crate::group;
use crate::presence::Presence;
use crate::record::{Record, Tag};
use crate::time::DAY;

const MIN_EDITS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Stalled {
    pub branches: Vec<Branch>,
    /// Those that had a prompt, made no edit, and are gone.
    pub sessions: Vec<Session>,
}

#[derive(Debug, Serialize)]
pub struct Branch {
    pub branch: String,
    pub developers: Vec<String>,
    pub edits: usize,
    pub idle_days: i64,
}

#[derive(Debug, Serialize)]
pub struct Session {
    pub developer: String,
    pub branch: Option<String>,
    pub last_ts: i64,
}

impl Stalled {
    pub(super) fn of(
        touches: &[&Touch],
        records: &[&Record],
        unmerged: &BTreeSet<String>,
        days: u32,
        now: i64,
    ) -> Self {
        let stalled = |(branch, on_it): (&str, Vec<&Touch>)| {
            // Committing earlier edits adds none, and still shows that the branch is alive.
            let latest = |kind| {
                let own = records.iter().filter(|record| record.branch.as_deref() == Some(branch));
                let goes_on = |record: &Record| record.ending().is_some_and(|it| it.taken_over);
                own.filter(|record| record.tag() == kind && !goes_on(record)).map(|record| record.ts).max()
            };
            let last = latest(Tag::Edit).max(on_it.last().map(|touch| touch.ts));
            let idle_days = (now - last?) / DAY;
            if latest(Tag::Settled) >= last || on_it.len() < MIN_EDITS || idle_days < days.into() {
                return None;
            }
            Some(Branch {
                branch: branch.to_owned(),
                developers: developers(&on_it),
                edits: on_it.len(),
                idle_days,
            })
        };
        let mut open = busiest(touches, |touch| touch.branch.as_deref());
        open.retain(|(branch, _)| unmerged.contains(*branch));
        let branches = open.into_iter().filter_map(stalled).take(3).collect();
        Self { branches, sessions: fruitless(records, now) }
    }
}

fn fruitless(records: &[&Record], now: i64) -> Vec<Session> {
    let work = records.iter().filter(|record| !record.tag().is_agreement());
    let sessions = group::by_key(work.map(|&record| (record.acting_session(), record)));
    let judge = |own: Vec<&Record>| {
        let has = |kind| own.iter().any(|record| record.tag() == kind);
        let last = own.iter().max_by_key(|record| (record.ts, record.tag() == Tag::SessionEnd))?;
        let is_gone = !Presence::of(last.tag(), last.ts, now).is_here();
        (has(Tag::Prompt) && !has(Tag::Edit) && is_gone).then(|| Session {
            developer: last.developer.to_lowercase(),
            branch: last.branch.clone(),
            last_ts: last.ts,
        })
    };
    sessions.into_values().filter_map(judge).collect()
}
