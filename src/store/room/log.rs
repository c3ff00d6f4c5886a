//! The records, and the marks that tie an edit to its lines.

use std::collections::HashSet;

use analysis::blame::Marks;
use analysis::content::Content;
use analysis::presence::Presence;
use analysis::record::{Body, CheckoutId, Edit, Kind, Record, RecordId, SessionId, Tag};
use anyhow::Result;
use rusqlite::{Row, params};

use super::sync::EVENTS;
use super::{Room, from_json, to_json};
use crate::base::clock;

/// Of one file's edits, only the newest are asked for the authors of its lines.
const MAX_MARKED: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Here = 0,
    /// Written here, and used only to tell whose lines are whose in its own checkout.
    Private = 1,
    /// Written on another machine.
    Received = 2,
}

/// An edit's place in the log, and the lines it wrote.
#[derive(Debug, Clone)]
pub struct Marked {
    pub seq: i64,
    /// The file's state after the edit.
    pub state: u64,
    pub marks: Marks,
}

fn marked(row: &Row<'_>) -> rusqlite::Result<Marked> {
    let marks = Marks::from_bytes(row.get_ref(2)?.as_blob()?);
    Ok(Marked { seq: row.get(0)?, state: row.get::<_, i64>(1)? as u64, marks })
}

/// The time is read from its column, which is what the indexes go by.
pub(super) fn record<B: Body>(row: &Row<'_>) -> rusqlite::Result<Record<B>> {
    Ok(Record { ts: row.get(0)?, ..from_json(row, 1)? })
}

impl Room {
    /// The record's number in the log, or `None` when its id is there already.
    pub fn append<B: Body>(&self, record: &Record<B>, origin: Origin) -> Result<Option<i64>> {
        let wire = record.to_wire();
        let added = self.run_counting(
            "INSERT OR IGNORE INTO records (id, kind, ts, session, checkout, branch, path, counter, origin, stored, server_seq, emptied, body)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                wire.report_id.as_str(),
                wire.event_type.name(),
                wire.ts,
                wire.session_id.as_str(),
                wire.checkout_id.as_deref(),
                wire.git_branch,
                wire.file_path,
                wire.counter,
                origin as i32,
                clock::now(),
                (origin == Origin::Here && self.is_to_be_sent(&wire)?).then_some(super::Sending::Waiting.code()),
                wire.footprint.as_ref().is_some_and(|footprint| footprint.bases.is_empty()),
                to_json(&wire)?
            ],
        )?;
        let seq = (added > 0).then(|| self.db.last_insert_rowid());
        wire.ended.map_or(Ok(()), |ending| self.apply_ending(wire.git_branch.as_deref(), &ending))?;
        Ok(seq)
    }

    pub fn has_record(&self, id: &RecordId) -> Result<bool> {
        self.exists("SELECT 1 FROM records WHERE id = ?", [id.as_str()])
    }

    pub fn mark(&self, seq: i64, state: u64, marks: &Marks) -> Result<()> {
        let values = params![seq, state as i64, marks.to_bytes()];
        self.run("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", values)
    }

    /// Takes a record of this machine's out of what the room shows, and of what waits for the server.
    pub fn make_private(&self, seq: i64) -> Result<()> {
        let sql =
            "UPDATE records SET origin = 1, server_seq = nullif(server_seq, ?) WHERE seq = ? AND origin = 0";
        self.run(sql, [super::Sending::Waiting.code(), seq])
    }

    pub fn last_seq(&self) -> Result<i64> {
        Ok(self.value("SELECT max(seq) FROM records", [])?.unwrap_or(0))
    }

    /// The edit with this number in the log, unless it has been pruned.
    pub fn edit(&self, seq: i64) -> Result<Option<Record<Edit>>> {
        self.one("SELECT ts, body FROM records WHERE seq = ?", [seq], record)
    }

    /// One checkout's edits of a file, newest first.
    pub fn marked_in(&self, checkout: &CheckoutId, path: &str) -> Result<Vec<Marked>> {
        let sql = "SELECT seq, state, marks FROM marks WHERE seq IN (
                       SELECT seq FROM records WHERE path = ? AND origin IN (0, 1) AND checkout = ? AND kind = 'edit'
                       ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC";
        self.all(sql, params![path, checkout.as_str(), MAX_MARKED], marked)
    }

    /// Whether one of those edits left the file with this `content`, which is then nobody's new work.
    pub fn has_recorded(&self, checkout: &CheckoutId, path: &str, content: &Content) -> Result<bool> {
        Ok(self.marked_in(checkout, path)?.iter().any(|edit| edit.state == content.state()))
    }

    /// Whom a session's newest record is filed under.
    pub fn developer_of(&self, session: &SessionId) -> Result<Option<String>> {
        let sql = "SELECT body ->> '$.developer' FROM records WHERE session = ? ORDER BY ts DESC LIMIT 1";
        self.value(sql, [session.as_str()])
    }

    /// This machine's edits of a file on one branch, newest first.
    pub fn marked_on(&self, branch: &str, path: &str) -> Result<Vec<Marked>> {
        let sql = "SELECT seq, state, marks FROM records JOIN marks USING (seq)
                   WHERE path = ? AND origin = 0 AND branch = ? ORDER BY seq DESC LIMIT ?";
        self.all(sql, params![path, branch, MAX_MARKED], marked)
    }

    /// Everyone's edits of a file since `since`, newest first.
    pub fn edits_of(&self, path: &str, since: i64) -> Result<Vec<Record<Edit>>> {
        let sql = "SELECT ts, body FROM records INDEXED BY records_by_path
                   WHERE path = ? AND origin IN (0, 2) AND kind = 'edit' AND ts >= ? ORDER BY seq DESC LIMIT ?";
        self.all(sql, params![path, since, MAX_MARKED], record)
    }

    /// Edits since `since` of the files directly in `folder`, which is empty or ends in a slash. Newest first.
    pub fn edits_beside(&self, folder: &str, since: i64) -> Result<Vec<Record<Edit>>> {
        let sql = "SELECT ts, body FROM records INDEXED BY records_by_time
                   WHERE ts >= ?2 AND kind = 'edit' AND origin != 1 AND substr(path, 1, length(?1)) = ?1
                   AND instr(substr(path, length(?1) + 1), '/') = 0 ORDER BY ts DESC LIMIT ?3";
        self.all(sql, params![folder, since, MAX_MARKED], record)
    }

    /// Up to `most` of the newest records since `since`, with their numbers.
    pub fn window(&self, since: i64, most: u32) -> Result<Vec<(i64, Record)>> {
        let sql = "SELECT ts, body, seq FROM records WHERE ts >= ? AND origin != 1 AND kind != 'footprint' ORDER BY ts DESC LIMIT ?";
        self.all(sql, params![since, most], |row| Ok((row.get(2)?, record(row)?)))
    }

    /// Up to `most` of the newest records of a period, of every kind.
    pub fn between(&self, since: i64, until: i64, most: usize) -> Result<Vec<Record>> {
        let sql =
            "SELECT ts, body FROM records WHERE ts BETWEEN ? AND ? AND origin != 1 ORDER BY ts DESC LIMIT ?";
        self.all(sql, params![since, until, most as i64], record)
    }

    /// A session's newest edit of each of its `most` latest files.
    pub fn files_of(&self, session: &SessionId, most: u32) -> Result<Vec<Record<Edit>>> {
        let sql = "SELECT max(ts), body FROM records WHERE session = ? AND kind = 'edit' AND path IS NOT NULL GROUP BY checkout, path ORDER BY 1 DESC LIMIT ?";
        self.all(sql, params![session.as_str(), most], record)
    }

    /// The files of a checkout that this session has edited and nobody else has.
    pub fn paths_edited_only_by(
        &self,
        checkout: &CheckoutId,
        session: &SessionId,
    ) -> Result<HashSet<String>> {
        let sql = "SELECT path FROM records WHERE path IS NOT NULL AND checkout = ? AND kind = 'edit'
                   GROUP BY path HAVING min(session = ?)";
        Ok(self.all(sql, [checkout.as_str(), session.as_str()], |row| row.get(0))?.into_iter().collect())
    }

    /// The files of a checkout that any of these sessions has edited.
    pub fn paths_edited_by(&self, checkout: &CheckoutId, sessions: &[&str]) -> Result<HashSet<String>> {
        let sql = "SELECT path FROM records WHERE session IN (SELECT value FROM json_each(?))
                   AND path IS NOT NULL AND +checkout = ? AND kind = 'edit'";
        Ok(self
            .all(sql, [&super::to_json(&sessions)?, checkout.as_str()], |row| row.get(0))?
            .into_iter()
            .collect())
    }

    /// The newest edit since `since` of each agent's session on each branch of each checkout, and the newest commit
    /// there. Newest first.
    pub fn latest_edits(&self, since: i64) -> Result<Vec<Record>> {
        let sql = "SELECT max(ts), body FROM records WHERE ts >= ? AND kind = 'edit' AND origin != 1
                   GROUP BY checkout, branch, iif(session GLOB 'commit-*', '', session) ORDER BY 1 DESC";
        self.all(sql, [since], record)
    }

    /// The sessions that have changed a file of a checkout since `since`.
    pub fn editors_in(&self, checkout: &CheckoutId, since: i64) -> Result<Vec<SessionId>> {
        let sql = "SELECT DISTINCT coalesce(body ->> '$.author_session', session) FROM records INDEXED BY records_by_time
                   WHERE ts >= ? AND checkout = ? AND kind = 'edit' AND origin != 1";
        self.all(sql, params![since, checkout.as_str()], |row| Ok(SessionId::new(row.get::<_, String>(0)?)))
    }

    pub fn presence(&self, session: &SessionId, now: i64) -> Result<Option<Presence>> {
        // Nobody on another machine can end a session that someone else began.
        let began = "SELECT body ->> '$.developer' FROM records WHERE session = ?1 ORDER BY ts LIMIT 1";
        let sql = format!(
            "SELECT kind = 'session_end', ts FROM records WHERE session = ?1 AND {EVENTS}
             AND (kind != 'session_end' OR origin != 2 OR body ->> '$.developer' = ({began})) ORDER BY ts DESC, seq DESC LIMIT 1"
        );
        let kind = |ended: bool| if ended { Tag::SessionEnd } else { Tag::Heartbeat };
        self.one(&sql, [session.as_str()], |row| Ok(Presence::of(kind(row.get(0)?), row.get(1)?, now)))
    }

    /// Copies one checkout's records from the room that it has left.
    pub fn adopt(&self, former: &Self, checkout: &CheckoutId) -> Result<()> {
        let sql = "SELECT ts, body, origin, state, marks FROM records LEFT JOIN marks USING (seq) WHERE checkout = ? AND origin < 2 ORDER BY seq";
        let read = |row: &Row<'_>| {
            let marks = row.get::<_, Option<i64>>(3)?.zip(row.get::<_, Option<Vec<u8>>>(4)?);
            Ok((record::<Kind>(row)?, row.get::<_, bool>(2)?, marks))
        };
        for (record, private, marks) in former.all(sql, [checkout.as_str()], read)? {
            let seq = self.append(&record, if private { Origin::Private } else { Origin::Here })?;
            if let Some((seq, (state, marks))) = seq.zip(marks) {
                self.mark(seq, state as u64, &Marks::from_bytes(&marks))?;
            }
        }
        Ok(())
    }
}
