//! A stretch of a room's log, and what protocol 1 reads from it.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::settlement::{SETTLEMENT_KIND, Settlement};
use crate::activity::{MAX_EVENTS, is_event};
use crate::claims::{self, Claim};
use crate::collision::Contest;
use crate::footprint::Shape;
use crate::group::{self, distinct};
use crate::presence::Presence;
use crate::record::{AuthorKind, Kind, Record, Tag};

#[derive(Debug, Clone)]
pub(super) struct Logged {
    pub seq: i64,
    pub record: Record,
    pub settlement: Option<Settlement>,
    /// Our own client says that work is merged or undone by emptying its footprint.
    pub is_emptied: bool,
}

impl Logged {
    fn parse(seq: i64, json: &str) -> Option<Self> {
        let record: Record = serde_json::from_str(json).ok()?;
        let settlement = || {
            let mut fields: Value = serde_json::from_str(json).ok()?;
            let said = (fields["event_type"] == SETTLEMENT_KIND).then(|| fields["settlement"].take())?;
            serde_json::from_value(said).ok()
        };
        let settlement = (record.tag() == Tag::Other).then(settlement).flatten();
        Some(Self { seq, settlement, is_emptied: is_emptied(&record), record })
    }

    pub fn summary(&self) -> Option<&str> {
        self.record.edit()?.summary.as_deref()
    }

    pub fn path(&self) -> &str {
        self.record.path().unwrap_or_default()
    }
}

fn is_emptied(record: &Record) -> bool {
    let is_empty = |shape: &Shape| match shape {
        Shape::Text { hunks, .. } => hunks.is_empty(),
        other => *other == Shape::Unchanged,
    };
    let Kind::Footprint(file) = &record.body else { return false };
    file.footprint
        .as_ref()
        .is_some_and(|print| !print.is_open() || print.bases.iter().all(|base| is_empty(&base.shape)))
}

/// The records of a view, as they are read. They come newest first, each once.
#[derive(Default)]
pub struct Gathering {
    records: Vec<Logged>,
    events: usize,
}

impl Gathering {
    /// Takes a record as a server serves it. Only the newest events are ever shown whole, so the others lose the parts
    /// that take most of their memory.
    pub fn add(&mut self, seq: i64, json: &str) {
        let Some(mut logged) = Logged::parse(seq, json) else { return };
        let is_shown = is_event(&logged.record) && self.events < MAX_EVENTS;
        self.events += usize::from(is_shown);
        if let Some(file) = logged.record.body.file_mut().filter(|_| !is_shown) {
            (file.footprint, file.exports) = (None, None);
        }
        self.records.push(logged);
    }

    pub fn view(self, now: i64) -> View {
        View::of(self.records, now)
    }
}

pub struct View {
    /// Newest first.
    pub(super) records: Vec<Logged>,
    pub(super) now: i64,
    resolutions: BTreeMap<String, Vec<Record>>,
    heard: HashMap<String, (Presence, i64)>,
}

impl View {
    fn of(mut records: Vec<Logged>, now: i64) -> Self {
        records.sort_by_key(|logged| std::cmp::Reverse((logged.record.ts, logged.seq)));
        let of_tag = |is_meant: fn(Tag) -> bool| records.iter().filter(move |it| is_meant(it.record.tag()));
        let resolutions = of_tag(|tag| tag == Tag::Resolution);
        let resolutions = group::by_key(resolutions.map(|it| (it.path().to_owned(), it.record.clone())));
        let mut sessions = HashMap::new();
        for Logged { record, .. } in of_tag(Tag::is_work) {
            sessions.entry((&record.developer, &record.session_id)).or_insert(record);
        }
        let mut heard: HashMap<String, (Presence, i64)> = HashMap::new();
        for record in sessions.into_values() {
            let kind =
                if record.author_kind() == AuthorKind::Commit { Tag::SessionEnd } else { record.tag() };
            let presence = Presence::of(kind, record.ts, now);
            let known = heard.entry(record.developer.clone()).or_insert((presence, record.ts));
            *known = (known.0.min(presence), known.1.max(record.ts));
        }
        Self { records, now, resolutions, heard }
    }

    /// Edits that name a file, newest first.
    pub(super) fn edits(&self, since: i64) -> impl Iterator<Item = &Logged> {
        let recent = self.records.iter().take_while(move |logged| logged.record.ts >= since);
        recent.filter(|logged| logged.record.edit().is_some())
    }

    /// That of the developer's liveliest session, and when any was last heard.
    pub(super) fn presence(&self, developer: &str) -> Option<(Presence, i64)> {
        self.heard.get(developer).copied()
    }

    pub(super) fn resolutions(&self, path: &str) -> &[Record] {
        self.resolutions.get(path).map_or(&[], Vec::as_slice)
    }

    /// The contest in one file, whose `sides` are its developers' edits, each newest first.
    pub(super) fn contest(&self, path: &str, sides: &[Vec<&Logged>]) -> Contest {
        Contest::of_editors(sides.iter().map(|edits| &edits[0].record), self.resolutions(path))
    }

    /// What claims are worked out from, in the log's order.
    pub fn agreements(&self) -> Vec<Record> {
        let matters = |kind: Tag| kind.is_agreement() || kind == Tag::SessionEnd;
        let mut found: Vec<&Logged> =
            self.records.iter().filter(|logged| matters(logged.record.tag())).collect();
        found.sort_by_key(|logged| logged.seq);
        found.into_iter().map(|logged| logged.record.clone()).collect()
    }

    pub fn claims(&self) -> Vec<Claim> {
        claims::live(&self.agreements(), self.now)
    }

    /// The claims that would stand again if the ends of sessions were forgotten.
    pub fn claims_ended_with_sessions(&self) -> Vec<Claim> {
        let (records, standing) = (self.agreements(), self.claims());
        let mut claims =
            claims::live(records.iter().filter(|record| record.tag() != Tag::SessionEnd), self.now);
        claims.retain(|claim| !standing.contains(claim));
        claims
    }
}

/// The names that some edits changed, each once.
pub(super) fn symbols_of<'a>(edits: &[&'a Logged]) -> Vec<&'a str> {
    let files = edits.iter().filter_map(|edit| edit.record.file());
    distinct(files.flat_map(|file| &file.symbols).map(String::as_str)).collect()
}
