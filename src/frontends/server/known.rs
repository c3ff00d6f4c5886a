//! A cache of credentials and their rooms, so that most requests are admitted without a query.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use analysis::protocol::members::Names;
use anyhow::Result;

use super::store::{Holding, Signal};
use super::{App, lock};

/// A signal clears the cache at every change. Entries also expire, in case the signal is late.
const REMEMBERED_FOR: Duration = Duration::from_secs(2);
const MAX_REMEMBERED: usize = 20_000;

pub type Found = Arc<Cached>;

pub struct Cached {
    holding: Holding,
    names: OnceLock<Names>,
}

impl std::ops::Deref for Cached {
    type Target = Holding;

    fn deref(&self) -> &Holding {
        &self.holding
    }
}

impl Cached {
    /// The names of the room's members. They are read only for a credential that writes under any name.
    pub fn names(&self, app: &App) -> Result<&Names> {
        if let Some(names) = self.names.get() {
            return Ok(names);
        }
        let members = app.store.members(self.room.id)?;
        Ok(self.names.get_or_init(|| Names::of(members.iter().map(|member| member.name.as_str()))))
    }
}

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
        known.by_hash.retain(|_, (_, found)| changed.is_some_and(|room| room != found.room.id));
    }
}

pub fn look_up(app: &App, hash: &str) -> Result<Option<Found>> {
    app.known.recall(hash).map_or_else(|| look_up_afresh(app, hash), |found| Ok(Some(found)))
}

/// Sees too what another process has just done to a SQLite file, of which no signal tells.
pub fn look_up_afresh(app: &App, hash: &str) -> Result<Option<Found>> {
    let changes = lock(&app.known.0).changes;
    let Some(holding) = app.store.credential(hash)? else { return Ok(None) };
    let found = Arc::new(Cached { holding, names: OnceLock::new() });
    let mut known = lock(&app.known.0);
    if known.by_hash.len() >= MAX_REMEMBERED {
        known.by_hash.clear();
    }
    if known.changes == changes {
        known.by_hash.insert(hash.to_owned(), (Instant::now(), found.clone()));
    }
    Ok(Some(found))
}
