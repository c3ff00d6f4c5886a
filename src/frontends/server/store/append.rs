//! Writing to logs. Whatever has queued up during one commit goes into the next, so many writers share a
//! flush to disk and, on PostgreSQL, six round trips.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use analysis::protocol::draft::{Draft, Effect};
use analysis::protocol::policy::Scope;
use anyhow::{Context, Result, anyhow};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::purges::purge;
use super::records::{Entry, digest};
use super::rooms::{self, AuditContext, Room, RoomId, note};
use super::sql::{Bulk, Param, Sql, params};
use super::{Signal, Store, Writer};

/// A commit takes no further requests once it has this many records.
const MAX_IN_A_COMMIT: usize = 2000;

/// A subquery looks each id up in the index. A join could be planned as a scan while the table is still small.
const FIND: Bulk = Bulk {
    each: "SELECT room, id, seq FROM records WHERE room = $1 AND id = $2",
    arrays: "SELECT room, id, (SELECT seq FROM records WHERE records.room = new.room AND records.id = new.id)
             FROM unnest($1::BIGINT[], $2::TEXT[]) AS new (room, id)",
};
const INSERT: Bulk = Bulk {
    each: "INSERT INTO records VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
    arrays: "INSERT INTO records SELECT * FROM unnest($1::BIGINT[], $2::BIGINT[], $3::TEXT[], $4::TEXT[],
             $5::BIGINT[], $6::BIGINT[], $7::BIGINT[], $8::TEXT[], $9::TEXT[])",
};
const RAISE_HEADS: Bulk = Bulk {
    each: "UPDATE rooms SET seq = $2 WHERE id = $1",
    arrays: "UPDATE rooms SET seq = ($2::BIGINT[])[array_position($1::BIGINT[], id)] WHERE id = ANY($1)",
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// `affected` counts the records that a purge changed.
    Stored {
        seq: i64,
        affected: u64,
    },
    Duplicate {
        seq: i64,
    },
    /// A purge, or newer settings, came first.
    Purged,
    RoomDeleted,
}

/// The records that one commit added to one room.
#[derive(Debug, Serialize, Deserialize)]
pub struct Batch {
    pub room: RoomId,
    pub entries: Vec<Entry>,
    /// These never reach the database, whose queue of notifications may be written to disk.
    #[serde(skip)]
    pub diffs: Vec<Value>,
    /// The diffs held in memory are to be dropped, before those of this batch are added.
    pub forget_diffs: bool,
}

struct Request {
    room: RoomId,
    actor: String,
    now: i64,
    drafts: Vec<Draft>,
    answer: mpsc::SyncSender<Result<Vec<Outcome>>>,
}

pub(super) struct Queue(mpsc::Sender<Request>);

impl Queue {
    pub fn start(writer: Arc<Writer>) -> Result<Self> {
        let (sender, requests) = mpsc::channel::<Request>();
        std::thread::Builder::new().name("writer".into()).spawn(move || {
            while let Ok(first) = requests.recv() {
                let mut size = first.drafts.len();
                let mut group = vec![first];
                while size < MAX_IN_A_COMMIT
                    && let Ok(next) = requests.try_recv()
                {
                    size += next.drafts.len();
                    group.push(next);
                }
                let commit = || writer.write(|db, signals| append(db, &mut group, signals));
                let outcomes = catch_unwind(AssertUnwindSafe(commit))
                    .unwrap_or_else(|_| Err(anyhow!("the writer panicked")));
                for (index, request) in group.iter().enumerate() {
                    let own = outcomes.as_ref().map(|all| all[index].clone());
                    let _ = request.answer.send(own.map_err(|error| anyhow!("{error:#}")));
                }
            }
        })?;
        Ok(Self(sender))
    }
}

impl Store {
    /// Adds records to a room's log, and says what became of each once that is durable.
    pub fn append(&self, audit: AuditContext<'_>, drafts: Vec<Draft>) -> Result<Vec<Outcome>> {
        if drafts.is_empty() {
            return Ok(Vec::new());
        }
        let (answer, outcomes) = mpsc::sync_channel(1);
        let request =
            Request { room: audit.room, actor: audit.actor.to_owned(), now: audit.now, drafts, answer };
        let sent = self.queue.0.send(request).ok();
        sent.and_then(|()| outcomes.recv().ok()).context("the writer has stopped")?
    }
}

/// A row that is still to be inserted.
struct NewRow {
    seq: i64,
    id: String,
    kind: String,
    ts: i64,
    received: i64,
    path: Option<i64>,
    hint: Option<String>,
    body: String,
}

/// A locked room, and what this commit does to it.
struct Open {
    room: Room,
    known: HashMap<String, i64>,
    rows: Vec<NewRow>,
    diffs: Vec<Value>,
    purges: Vec<Purge>,
    forget_diffs: bool,
    changed: bool,
}

struct Purge {
    scope: Scope,
    ts: i64,
    /// The one developer whose records it is about.
    whose: Option<String>,
    /// The request and the record in it.
    place: (usize, usize),
}

fn append(db: &mut dyn Sql, group: &mut [Request], signals: &mut Vec<Signal>) -> Result<Vec<Vec<Outcome>>> {
    let mut open = lock(db, group)?;
    let mut outcomes = Vec::new();
    for (index, request) in group.iter_mut().enumerate() {
        let mut own = Vec::new();
        let audit = AuditContext::new(request.room, &request.actor, request.now);
        for draft in request.drafts.drain(..) {
            own.push(match open.get_mut(&request.room).filter(|open| open.room.deleted.is_none()) {
                Some(open) => open.add(db, audit, draft, (index, own.len()))?,
                None => Outcome::RoomDeleted,
            });
        }
        outcomes.push(own);
    }
    open.retain(|_, open| !open.rows.is_empty());

    let rows = open.values().flat_map(|open| open.rows.iter().map(|row| row.params(open.room.id)));
    db.bulk(&INSERT, &rows.collect::<Vec<_>>())?;
    let heads: Vec<_> = open.values().map(|open| params![open.room.id.0, open.room.seq]).collect();
    db.bulk(&RAISE_HEADS, &heads)?;

    for (id, open) in open {
        for Purge { scope, ts, whose, place: (request, record) } in &open.purges {
            let count = purge(db, id, *scope, *ts, whose.as_deref())?;
            let audit = AuditContext::new(id, &group[*request].actor, group[*request].now);
            let action = if whose.is_some() { "purge_own" } else { "purge" };
            note(db, audit, action, &format!("{}, {count} affected", scope.name()))?;
            if let Outcome::Stored { affected, .. } = &mut outcomes[*request][*record] {
                *affected = count;
            }
        }
        if open.changed {
            let policy = json!(open.room.policy).to_string();
            db.run("UPDATE rooms SET policy = $2 WHERE id = $1", params![id.0, policy.as_str()])?;
            signals.push(Signal::Changed(id));
        }
        let entries =
            open.rows.iter().map(|row| Entry::new(row.seq, row.hint.as_deref(), &row.body)).collect();
        let batch = Batch { room: id, entries, diffs: open.diffs, forget_diffs: open.forget_diffs };
        signals.push(Signal::Records(Arc::new(batch)));
    }
    Ok(outcomes)
}

/// Locks the rooms, and finds which of the records they have.
fn lock(db: &mut dyn Sql, group: &[Request]) -> Result<BTreeMap<RoomId, Open>> {
    let ids: BTreeSet<RoomId> = group.iter().map(|request| request.room).collect();
    let mut open = BTreeMap::new();
    for row in &mut db.bulk(&rooms::LOCK, &ids.iter().map(|id| params![id.0]).collect::<Vec<_>>())? {
        let (room, (known, rows, diffs, purges, forget_diffs, changed)) =
            (rooms::room(row)?, Default::default());
        open.insert(room.id, Open { room, known, rows, diffs, purges, forget_diffs, changed });
    }
    let asked = group
        .iter()
        .flat_map(|request| request.drafts.iter().map(|draft| params![request.room.0, &*draft.id]));
    for row in &mut db.bulk(&FIND, &asked.collect::<Vec<_>>())? {
        let (room, id, seq) = (RoomId(row.int()?), row.text()?, row.maybe_int()?);
        if let Some((open, seq)) = open.get_mut(&room).zip(seq) {
            open.known.insert(id, seq);
        }
    }
    Ok(open)
}

impl Open {
    fn add(
        &mut self,
        db: &mut dyn Sql,
        audit: AuditContext<'_>,
        mut draft: Draft,
        place: (usize, usize),
    ) -> Result<Outcome> {
        if let Some(&seq) = self.known.get(&draft.id) {
            return Ok(Outcome::Duplicate { seq });
        }
        let seq = self.room.seq + 1;
        if !self.room.policy.admit(&mut draft, seq) {
            return Ok(Outcome::Purged);
        }
        match &draft.effect {
            Effect::None => {}
            Effect::Settings(changes) => note(db, audit, "settings", &json!(changes).to_string())?,
            Effect::Purge(scope) => {
                self.purges.push(Purge { scope: *scope, ts: draft.ts, whose: None, place })
            }
            Effect::Erase(scope, name) => {
                self.purges.push(Purge { scope: *scope, ts: draft.ts, whose: Some(name.clone()), place })
            }
        }
        if draft.effect != Effect::None {
            self.changed = true;
            let ends_events =
                matches!(draft.effect, Effect::Purge(Scope::Events) | Effect::Erase(Scope::Events, _));
            if ends_events || !self.room.policy.settings.stream_diffs {
                self.forget_diffs = true;
                self.diffs.clear();
            }
        }
        self.diffs.extend(draft.diff_frame(seq));
        self.room.seq = seq;
        self.known.insert(draft.id.clone(), seq);
        self.rows.push(NewRow {
            seq,
            received: audit.now,
            path: draft.text("file_path").map(digest),
            hint: draft.hint.as_ref().map(|hint| json!(hint).to_string()),
            body: draft.body(),
            ts: draft.ts,
            id: draft.id,
            kind: draft.kind,
        });
        Ok(Outcome::Stored { seq, affected: 0 })
    }
}

impl NewRow {
    fn params(&self, room: RoomId) -> Vec<Param<'_>> {
        let Self { seq, id, kind, ts, received, path, hint, body } = self;
        params![room.0, *seq, &**id, &**kind, *ts, *received, *path, hint.as_deref(), &**body]
    }
}

impl Outcome {
    /// The word for it in answers and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stored { .. } => "stored",
            Self::Duplicate { .. } => "duplicate",
            Self::Purged => "purged",
            Self::RoomDeleted => "refused",
        }
    }
}
