//! Reading logs.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Store;
use super::rooms::{self, RoomId};
use super::sql::{Param, Row, params};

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

/// A record's time and number.
pub type Place = (i64, i64);

fn place(row: &mut Row) -> Result<Place> {
    Ok((row.int()?, row.int()?))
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

    /// The newest `most` records of some kinds since a time, newest first, that come `before` another.
    pub fn newest(
        &self,
        room: RoomId,
        kinds: &[&'static str],
        since: i64,
        before: Option<Place>,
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

    /// Where the newest `most` records of some kinds since a time are.
    pub fn places(&self, room: RoomId, kinds: &[&'static str], since: i64, most: i64) -> Result<Vec<Place>> {
        let sql = format!(
            "SELECT ts, seq FROM records WHERE room = $1 AND kind IN ({}) AND ts >= $2 ORDER BY ts DESC, seq DESC LIMIT $3",
            kind_list(kinds)
        );
        self.read(|db| db.all(&sql, params![room.0, since, most], place))
    }

    /// The same for the records about one file. Very rarely, some are about another.
    pub fn places_about(&self, room: RoomId, path: &str, since: i64, most: i64) -> Result<Vec<Place>> {
        let sql = "SELECT ts, seq FROM records WHERE room = $1 AND path = $2 AND ts >= $3 ORDER BY ts DESC LIMIT $4";
        self.read(|db| db.all(sql, params![room.0, digest(path), since, most], place))
    }

    /// Hands over the records at these `places` in that order, less any that have gone. Only a few are in memory at once.
    pub fn visit(&self, room: RoomId, places: &[Place], mut take: impl FnMut(Entry)) -> Result<()> {
        let marks: Vec<String> = (0..STEP).map(|at| format!("${}", at + 2)).collect();
        let sql =
            format!("SELECT seq, hint, body FROM records WHERE room = $1 AND seq IN ({})", marks.join(", "));
        for some in places.chunks(STEP as usize) {
            // A short step is filled up with repeats, so that there is one statement to prepare.
            let mut params = params![room.0];
            params.extend(some.iter().cycle().take(STEP as usize).map(|(_, seq)| Param::from(*seq)));
            let found = self.read(|db| db.all(&sql, params, entry))?;
            let mut found: HashMap<i64, Entry> = found.into_iter().map(|entry| (entry.seq, entry)).collect();
            some.iter().filter_map(|(_, seq)| found.remove(seq)).for_each(&mut take);
        }
        Ok(())
    }
}
