//! A stretch of a room's log, and what protocol 1 reads from it.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::memory::Settlement;
use crate::claims::{self, Claim};
use crate::presence::Presence;
use crate::record::{Kind, Maker, Record};
use crate::resolutions::{self, Editor, Party};
use crate::time::iso;

#[derive(Debug, Clone)]
pub struct Logged {
    pub seq: i64,
    pub record: Record,
    /// The exported names that an edit changed.
    pub symbols: Vec<String>,
    pub settlement: Option<Settlement>,
}

impl Logged {
    /// From a record as a server serves it.
    pub fn parse(json: &str) -> Option<Self> {
        #[derive(Deserialize)]
        struct Rest {
            seq: i64,
            #[serde(default)]
            symbols: Value,
            #[serde(default)]
            settlement: Value,
        }
        let rest: Rest = serde_json::from_str(json).ok()?;
        let symbols = rest.symbols.as_array().into_iter().flatten().filter_map(Value::as_str);
        Some(Self {
            seq: rest.seq,
            record: serde_json::from_str(json).ok()?,
            symbols: symbols.map(str::to_owned).collect(),
            settlement: serde_json::from_value(rest.settlement).ok().flatten(),
        })
    }

    pub fn path(&self) -> &str {
        self.record.file_path.as_deref().unwrap_or_default()
    }

    pub fn editor(&self) -> Editor {
        let session_id = Some(self.record.session_id.clone());
        (Party { developer: self.record.developer.clone(), session_id }, self.record.ts)
    }
}

/// The kinds that protocol 1 calls events.
pub const EVENT_KINDS: &[&str] = &["edit", "prompt", "session_end", "other"];

/// A served record as a row of `GET /events`, which has every field even when it is null.
pub fn event_row(record: &Value) -> Value {
    let kind = record.get("reported_type").unwrap_or(&record["event_type"]);
    let mut row = json!({"id": record["seq"], "ts": record["ts"], "event_type": kind});
    row["timestamp"] = iso(record["ts"].as_i64().unwrap_or(0)).into();
    let fields = "developer session_id tool file_path git_branch task_hint prompt_id checkout_id change_summary \
                  agent_type end_reason report_id";
    fields.split(' ').for_each(|name| row[name] = record[name].clone());
    row["symbols"] = record.get("symbols").cloned().unwrap_or(json!([]));
    row
}

pub struct View {
    /// Newest first.
    pub records: Vec<Logged>,
    pub now: i64,
    resolutions: HashMap<String, Vec<Record>>,
    heard: HashMap<String, (Presence, i64)>,
}

impl View {
    /// The records may come in any order, and more than once.
    pub fn new(mut records: Vec<Logged>, now: i64) -> Self {
        records.sort_by_key(|logged| std::cmp::Reverse((logged.record.ts, logged.seq)));
        records.dedup_by_key(|logged| logged.seq);
        let mut resolutions: HashMap<String, Vec<Record>> = HashMap::new();
        let mut sessions = HashMap::new();
        for logged @ Logged { record, .. } in &records {
            match record.event_type {
                Kind::Resolution => {
                    resolutions.entry(logged.path().to_owned()).or_default().push(record.clone())
                }
                Kind::Edit | Kind::Prompt | Kind::SessionStart | Kind::SessionEnd | Kind::Heartbeat => {
                    sessions.entry((&record.developer, &record.session_id)).or_insert(record);
                }
                _ => {}
            }
        }
        let mut heard: HashMap<String, (Presence, i64)> = HashMap::new();
        for record in sessions.into_values() {
            let kind = if record.maker() == Maker::Commit { Kind::SessionEnd } else { record.event_type };
            let presence = Presence::of(kind, record.ts, now);
            let known = heard.entry(record.developer.clone()).or_insert((presence, record.ts));
            *known = (known.0.min(presence), known.1.max(record.ts));
        }
        Self { records, now, resolutions, heard }
    }

    /// Edits that name a file, newest first.
    pub fn edits(&self, since: i64) -> impl Iterator<Item = &Logged> {
        let recent = self.records.iter().take_while(move |logged| logged.record.ts >= since);
        recent.filter(|logged| logged.record.event_type == Kind::Edit && logged.record.file_path.is_some())
    }

    /// That of the developer's liveliest session, and when any was last heard.
    pub fn presence(&self, developer: &str) -> Option<(Presence, i64)> {
        self.heard.get(developer).copied()
    }

    pub fn resolutions(&self, path: &str) -> &[Record] {
        self.resolutions.get(path).map_or(&[], Vec::as_slice)
    }

    /// Whether a resolution has closed the pair since both these edits of one file.
    pub fn is_closed(&self, a: &Logged, b: &Logged) -> bool {
        resolutions::is_closed(self.resolutions(a.path()), &a.editor(), &b.editor())
    }

    /// What claims are worked out from, in the log's order.
    pub fn agreements(&self) -> Vec<Record> {
        let matters = |kind: Kind| kind.is_agreement() || kind == Kind::SessionEnd;
        let mut found: Vec<&Logged> =
            self.records.iter().filter(|logged| matters(logged.record.event_type)).collect();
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
            claims::live(records.iter().filter(|record| record.event_type != Kind::SessionEnd), self.now);
        claims.retain(|claim| !standing.contains(claim));
        claims
    }
}

/// Groups in the order of their first items, each with its items in order.
pub fn grouped<T, K: std::hash::Hash + Eq>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<T>>::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => group.push(item),
            None => groups.push(vec![item]),
        }
    }
    groups
}

/// The names that some edits changed, each once.
pub fn symbols_of<'a>(edits: &[&'a Logged]) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    edits
        .iter()
        .flat_map(|edit| &edit.symbols)
        .map(String::as_str)
        .filter(|name| seen.insert(*name))
        .collect()
}
