//! A cache of credentials and their rooms, so that most requests are admitted without a query.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use analysis::time::MINUTE;
use anyhow::Result;

use super::store::{Credential, Kind, Room, Signal};
use super::{App, lock};

/// A signal clears the cache at every change. Entries also expire, in case the signal is late.
const REMEMBERED_FOR: Duration = Duration::from_secs(2);
const MAX_REMEMBERED: usize = 20_000;

pub type Found = Arc<(Credential, Room)>;

#[derive(Default)]
pub struct Known(Mutex<Remembered>);

#[derive(Default)]
struct Remembered {
    /// Counts the signals, so that a row which was read before a change is not cached after it.
    changes: u64,
    by_hash: HashMap<String, (Instant, Found)>,
}

impl Known {
    /// This never blocks. The room's `seq` may be stale, since new records do not clear the cache.
    pub fn recall(&self, hash: &str) -> Option<Found> {
        let known = lock(&self.0);
        let (at, found) = known.by_hash.get(hash)?;
        (at.elapsed() < REMEMBERED_FOR).then(|| found.clone())
    }

    pub fn hear(&self, signal: &Signal) {
        let changed = match signal {
            Signal::Changed(room) => Some(*room),
            Signal::Missed => None,
            Signal::Records(_) | Signal::Grew(_) => return,
        };
        let mut known = lock(&self.0);
        known.changes += 1;
        known.by_hash.retain(|_, (_, found)| changed.is_some_and(|room| room != found.1.id));
    }
}

pub fn look_up(app: &App, hash: &str, now: i64) -> Result<Option<Found>> {
    if let Some(found) = app.known.recall(hash) {
        return Ok(Some(found));
    }
    let changes = lock(&app.known.0).changes;
    let Some(found) = app.store.credential(hash)?.map(Arc::new) else { return Ok(None) };
    if found.0.kind != Kind::Key && found.0.is_live(now) && found.0.used < Some(now - MINUTE) {
        app.store.mark_used(hash, now)?;
    }
    let mut known = lock(&app.known.0);
    if known.by_hash.len() >= MAX_REMEMBERED {
        known.by_hash.clear();
    }
    if known.changes == changes {
        known.by_hash.insert(hash.to_owned(), (Instant::now(), found.clone()));
    }
    Ok(Some(found))
}
