//! Reading logs.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Store;
use super::rooms::{self, RoomId};
use super::sql::{Row, params};

/// A page ends once it has this many bytes.
const PAGE_BYTES: usize = 1 << 20;
/// Rows are fetched in steps, so that a page of long records is not read far beyond its end.
const STEP: i64 = 200;

/// A record as it is served: a JSON object that starts with its `seq`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub seq: i64,
    pub json: String,
}

impl Entry {
    /// `body` is an object with at least one field.
    pub(super) fn new(seq: i64, hint: Option<&str>, body: &str) -> Self {
        let fields = body.strip_prefix('{').unwrap_or("}");
        Self { seq, json: format!("{{\"seq\":{seq},\"task_hint\":{},{fields}", hint.unwrap_or("null")) }
    }
}

#[derive(Debug, Default)]
pub struct Page {
    pub entries: Vec<Entry>,
    /// Every record up to this number that still exists has been given.
    pub cursor: i64,
    pub more: bool,
}

fn entry(row: &mut Row) -> Result<Entry> {
    Ok(Entry::new(row.int()?, row.maybe_text()?.as_deref(), &row.text()?))
}

pub(super) fn digest(path: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(path.as_bytes()) as i64
}

/// The kinds never come from a client, so it is safe to put them into the SQL.
pub(super) fn kind_list(kinds: &[&'static str]) -> String {
    format!("'{}'", kinds.join("', '"))
}

impl Store {
    /// Up to `limit` records after the one numbered `after`.
    pub fn page(&self, room: RoomId, after: i64, limit: usize) -> Result<Page> {
        self.read(|db| {
            // The room's newest number is read first. Every record up to it has been committed, so one that
            // is missing was deleted, and the cursor may pass it.
            let head = db.number("SELECT seq FROM rooms WHERE id = $1", params![room.0])?.unwrap_or(0);
            let sql = "SELECT seq, hint, body FROM records WHERE room = $1 AND seq > $2 AND seq <= $3 ORDER BY seq LIMIT $4";
            let (mut page, mut bytes) = (Page { cursor: after, ..Page::default() }, 0);
            while page.cursor < head {
                let entries = db.all(sql, params![room.0, page.cursor, head, STEP], entry)?;
                if entries.is_empty() {
                    break;
                }
                for entry in entries {
                    if page.entries.len() >= limit || bytes >= PAGE_BYTES {
                        return Ok(Page { more: true, ..page });
                    }
                    (page.cursor, bytes) = (entry.seq, bytes + entry.json.len());
                    page.entries.push(entry);
                }
            }
            Ok(Page { cursor: head, ..page })
        })
    }

    /// Whether a reader's place is one in this log: the epoch is the room's, `after` is not beyond the end,
    /// and the record there, unless it is gone, is `last`.
    pub fn recognises(&self, room: RoomId, epoch: &str, after: i64, last: Option<&str>) -> Result<bool> {
        self.read(|db| {
            let sql = format!(
                "SELECT {}, (SELECT id FROM records WHERE room = $1 AND seq = $2) FROM rooms WHERE id = $1",
                rooms::COLUMNS
            );
            let found =
                db.one(&sql, params![room.0, after], |row| Ok((rooms::room(row)?, row.maybe_text()?)))?;
            Ok(found.is_some_and(|(room, there)| {
                room.epoch == epoch
                    && after <= room.seq
                    && there.zip(last).is_none_or(|(there, last)| there == last)
            }))
        })
    }

    /// The newest `most` records of some kinds since a time, newest first, that come before the record whose
    /// time and number are `before`.
    pub fn newest(
        &self,
        room: RoomId,
        kinds: &[&'static str],
        since: i64,
        before: Option<(i64, i64)>,
        most: i64,
    ) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT seq, hint, body FROM records WHERE room = $1 AND kind IN ({}) AND ts >= $2 AND ts <= $3
             AND (ts < $3 OR seq < $4) ORDER BY ts DESC, seq DESC LIMIT $5",
            kind_list(kinds)
        );
        let (ts, seq) = before.unwrap_or((i64::MAX, i64::MAX));
        self.read(|db| db.all(&sql, params![room.0, since, ts, seq, most], entry))
    }

    /// The newest `most` records about one file since a time. Very rarely, some are about another.
    pub fn about(&self, room: RoomId, path: &str, since: i64, most: i64) -> Result<Vec<Entry>> {
        let sql = "SELECT seq, hint, body FROM records WHERE room = $1 AND path = $2 AND ts >= $3 ORDER BY ts DESC LIMIT $4";
        self.read(|db| db.all(sql, params![room.0, digest(path), since, most], entry))
    }
}
