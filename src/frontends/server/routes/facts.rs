//! Gathers the records that an answer is computed from.

use analysis::claims::MAX_TTL_MINUTES;
use analysis::presence::Presence;
use analysis::protocol::memory::{MAX_DAYS, Memory};
use analysis::protocol::settlement::SETTLEMENT_KIND;
use analysis::protocol::view::{Gathering, View};
use analysis::record::Tag;
use analysis::time::{DAY, MINUTE};
use anyhow::Result;

use super::{Access, Call, Refusal};
use crate::frontends::server::store::{Entry, Place};

/// No answer looks at more than this many of the newest records of one sort.
const MAX_RECORDS: i64 = 20_000;
/// An answer from more records than this waits for its turn.
const FEW: usize = 500;

pub fn retention_days(call: &Call, access: &Access) -> i64 {
    access.room().policy.settings.retention_days.unwrap_or(call.app.config.retention_days)
}

/// The `minutes` of a request, which cannot reach back further than the room keeps records.
pub fn minutes(call: &Call, access: &Access, default: i64) -> i64 {
    call.amount("minutes", default, retention_days(call, access) * DAY / MINUTE)
}

pub fn memory<'a>(call: &Call, access: &'a Access) -> Memory<'a> {
    let settings = &access.room().policy.settings;
    Memory {
        on: settings.branch_memory != "off",
        days: retention_days(call, access).min(MAX_DAYS),
        default_branch: settings.default_branch.as_deref(),
    }
}

/// Hands over the room's records at these `places`, in that order.
pub fn read(call: &Call, access: &Access, places: &[Place], take: impl FnMut(Entry)) -> Result<(), Refusal> {
    if places.len() > FEW && call.turn.get().is_none() {
        let _ = call.turn.set(call.app.turns.wait(places.len())?);
    }
    Ok(call.app.store.visit(access.room().id, places, take)?)
}

pub struct Facts<'a> {
    call: &'a Call,
    access: &'a Access,
    places: Vec<Place>,
}

impl<'a> Facts<'a> {
    /// Starts with what claims, resolutions and settled branches are known from.
    pub fn new(call: &'a Call, access: &'a Access) -> Result<Self> {
        Self { call, access, places: Vec::new() }
            .and(&["claim", "release", "resolution", "settled", SETTLEMENT_KIND], call.now - MAX_DAYS * DAY)?
            .and(&["session_end"], call.now - MAX_TTL_MINUTES * MINUTE)
    }

    fn and(mut self, kinds: &[&'static str], since: i64) -> Result<Self> {
        let room = self.access.room().id;
        self.places.extend(self.call.app.store.places(room, kinds, since, MAX_RECORDS)?);
        Ok(self)
    }

    /// What sessions have done lately.
    pub fn recent(self, minutes: i64) -> Result<Self> {
        let since = self.call.now - (minutes * MINUTE).max(Presence::SILENT_AFTER);
        self.and(&Tag::ACTIVITY.map(Tag::name), since)
    }

    /// All the work that the room remembers.
    pub fn remembered(self) -> Result<Self> {
        let memory = memory(self.call, self.access);
        let since = memory.since(self.call.now);
        if memory.on { self.and(&["edit"], since)?.and(&["footprint"], since) } else { Ok(self) }
    }

    /// The remembered work in one file.
    pub fn about(mut self, path: &str) -> Result<Self> {
        let since = self.call.now - MAX_DAYS * DAY;
        self.places.extend(self.call.app.store.places_about(
            self.access.room().id,
            path,
            since,
            MAX_RECORDS,
        )?);
        Ok(self)
    }

    pub fn view(mut self) -> Result<View, Refusal> {
        self.places.sort_unstable_by_key(|place| std::cmp::Reverse(*place));
        self.places.dedup();
        let mut gathering = Gathering::default();
        read(self.call, self.access, &self.places, |entry| gathering.add(entry.seq, &entry.json))?;
        Ok(gathering.view(self.call.now))
    }
}
