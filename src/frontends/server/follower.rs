//! Streams a room's log to one reader: in order, with no gap, for as long as its credential is valid.
//!
//! The hub pushes each commit to it. When a commit does not start right after its cursor, it reads from the
//! store instead, so a lost or late signal delays records and never drops one.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};

use super::App;
use super::access::{Access, standing};
use super::call::Call;
use super::hub::{Quota, Seat};
use super::known::look_up;
use super::store::{Batch, RoomId, Signal};
use crate::base::clock;

/// How often a follower checks that its credential is still valid and that it has missed no record.
const PULSE: Duration = Duration::from_secs(8);
const RETRY: Duration = Duration::from_millis(500);
pub const MAX_IN_A_PAGE: usize = 1000;

/// A WebSocket close code, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Close(pub u16, pub &'static str);

impl Close {
    pub const RESTART: Self = Self(1001, "the server is restarting");
    pub const REVOKED: Self = Self(4001, "the credential is no longer valid");
    pub const DELETED: Self = Self(4003, "the room was deleted");
    pub const TOO_SLOW: Self = Self(1013, "the reader is too far behind");
}

/// Some records, or none to say that the reader is up to date.
pub struct Step {
    pub batch: Arc<Batch>,
    pub more: bool,
}

pub struct Follower {
    app: Arc<App>,
    seat: Seat,
    room: RoomId,
    credential: String,
    pub epoch: String,
    pub cursor: i64,
    pub stream_diffs: bool,
    /// How the reader stands, as JSON.
    pub you: String,
    pub limit: usize,
    /// The last record sent. If the store has another under its number, the database was restored from a backup.
    last: Option<(i64, String)>,
    pulse: Instant,
    /// The cursor at the previous check of access.
    checked: Option<i64>,
    doubts: Doubts,
    /// Diffs that came with a commit which has to be read from the store.
    diffs: Vec<Value>,
}

/// What has to be checked in the store before anything more is sent.
#[derive(Default)]
struct Doubts {
    /// The credential may have been revoked.
    access: bool,
    /// The log may have been replaced by an older copy.
    log: bool,
    /// The store may have records after the cursor.
    behind: bool,
    /// The reader is due a step even if it is empty, as a sign of life.
    silent: bool,
}

impl Follower {
    /// It starts at the first record unless `cursor` is set. The error names the stream limit that was reached.
    pub fn new(call: &Call, access: &Access, mut quotas: Vec<Quota>) -> Result<Self, &'static str> {
        let (room, address) = (access.room(), call.address());
        quotas.extend((!address.is_loopback()).then_some(Quota::Address(address)));
        Ok(Self {
            app: call.app.clone(),
            seat: call.app.hub.seat(room.id, quotas)?,
            room: room.id,
            credential: access.credential().hash.clone(),
            epoch: room.epoch.clone(),
            cursor: 0,
            stream_diffs: room.policy.settings.stream_diffs,
            you: standing(access.found()).to_string(),
            limit: MAX_IN_A_PAGE,
            last: None,
            pulse: Instant::now() + PULSE,
            checked: None,
            // Something may have changed between admitting the request and subscribing to the hub.
            doubts: Doubts { access: true, log: false, behind: true, silent: true },
            diffs: Vec::new(),
        })
    }

    /// This can be cancelled without losing anything.
    pub async fn next(&mut self) -> Result<Step, Close> {
        let app = self.app.clone();
        tokio::select! {
            biased;
            () = app.stopped() => Err(Close::RESTART),
            step = self.wait() => step,
        }
    }

    async fn wait(&mut self) -> Result<Step, Close> {
        loop {
            match self.ask_the_store().await {
                Ok(Some(step)) => return step,
                Ok(None) => {}
                // The reader hears nothing meanwhile, so it never takes a dead database for a quiet room.
                Err(_) => {
                    (self.doubts.log, self.doubts.behind) = (true, true);
                    sleep(RETRY).await;
                    continue;
                }
            }
            let signal = tokio::select! {
                biased;
                () = sleep_until(self.pulse) => None,
                signal = self.seat.feed.recv() => Some(signal.unwrap_or(Signal::Missed)),
            };
            match signal {
                None => {
                    (self.pulse, self.doubts.access, self.doubts.silent) =
                        (Instant::now() + PULSE, true, true)
                }
                Some(Signal::Changed(_)) => self.doubts.access = true,
                Some(Signal::Grew(_)) => self.doubts.behind = true,
                Some(Signal::Missed) => {
                    (self.doubts.access, self.doubts.log, self.doubts.behind) = (true, true, true)
                }
                Some(Signal::Records(batch)) => {
                    let Some((first, last)) = batch.entries.first().zip(batch.entries.last()) else {
                        continue;
                    };
                    let (first, last) = (first.seq, last.seq);
                    if first == self.cursor + 1 && batch.entries.len() <= self.limit {
                        return Ok(self.step(batch, last, false));
                    }
                    self.doubts.behind |= last > self.cursor;
                    self.doubts.silent |= !batch.diffs.is_empty();
                    self.diffs.extend(batch.diffs.iter().cloned());
                }
            }
        }
    }

    async fn ask_the_store(&mut self) -> Result<Option<Result<Step, Close>>> {
        let (room, cursor, limit) = (self.room, self.cursor, self.limit);
        if self.doubts.access
            && let Some(close) = self.check_access().await?
        {
            return Ok(Some(Err(close)));
        }
        if self.doubts.log {
            let last = self.last.as_ref().filter(|(seq, _)| *seq == cursor);
            let last: Option<Value> = last.and_then(|(_, json)| serde_json::from_str(json).ok());
            let epoch = self.epoch.clone();
            let same = move |app: &Arc<App>| {
                let last_id = last.as_ref().and_then(|last| last["report_id"].as_str());
                app.store.recognises(room, &epoch, cursor, last_id)
            };
            // The database was restored from a backup. The reader is told to start over when it reconnects.
            if !self.app.blocking(same).await?? {
                return Ok(Some(Err(Close::RESTART)));
            }
            self.doubts.log = false;
        }
        let (mut entries, mut reached) = (Vec::new(), cursor);
        if self.doubts.behind {
            let page = self.app.blocking(move |app| app.store.page(room, cursor, limit)).await??;
            (entries, reached, self.doubts.behind) = (page.entries, page.cursor.max(cursor), page.more);
        }
        if reached == cursor && !self.doubts.silent {
            return Ok(None);
        }
        let batch = Batch { room, entries, diffs: std::mem::take(&mut self.diffs), forget_diffs: false };
        Ok(Some(Ok(self.step(Arc::new(batch), reached, self.doubts.behind))))
    }

    /// Followers that connected together are all checked at once, so this asks the cache before the store.
    async fn check_access(&mut self) -> Result<Option<Close>> {
        let (room, hash, now) = (self.room, self.credential.clone(), clock::now());
        let found = match self.app.known.recall(&hash) {
            None => self.app.blocking(move |app| look_up(app, &hash)).await??,
            found => found,
        };
        let Some(found) = found.filter(|found| found.credential.is_live(now) && found.room.deleted.is_none())
        else {
            // A deleted room's tokens are gone, so only the room can tell which of the two it is.
            let room = self.app.blocking(move |app| app.store.room(room)).await??;
            let is_deleted = room.is_some_and(|room| room.deleted.is_some());
            return Ok(Some(if is_deleted { Close::DELETED } else { Close::REVOKED }));
        };
        let (room, you) = (&found.room, standing(&found).to_string());
        self.doubts.silent |= std::mem::replace(&mut self.you, you) != self.you;
        self.stream_diffs = room.policy.settings.stream_diffs;
        self.doubts.behind |= room.seq > self.cursor;
        // The cached `seq` may lag behind the cursor, but not behind the cursor of the previous check.
        // If it does, the log has shrunk.
        self.doubts.log |= room.seq < self.checked.replace(self.cursor).unwrap_or(self.cursor);
        self.doubts.access = false;
        Ok(None)
    }

    fn step(&mut self, batch: Arc<Batch>, cursor: i64, more: bool) -> Step {
        (self.cursor, self.doubts.silent) = (cursor, false);
        if let Some(last) = batch.entries.last() {
            self.last = Some((last.seq, last.json.clone()));
        }
        Step { batch, more }
    }
}
