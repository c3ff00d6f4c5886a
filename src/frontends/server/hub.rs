//! Hands each commit to the followers of its room, and holds the diffs that are never stored.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::sync::broadcast;

use super::lock;
use super::store::{RoomId, Signal};

/// A follower that falls further behind than this many commits reads the rest from the store.
const BACKLOG: usize = 32;
const MAX_DIFFS: usize = 60;

/// What a limit on the number of open streams is counted by.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Quota {
    Room(RoomId),
    Address(IpAddr),
    /// Event streams have tighter limits: one for each credential, and one for the server.
    EventStreamsOf(String),
    EventStreams,
}

impl Quota {
    fn most(&self) -> (usize, &'static str) {
        match self {
            Self::Room(_) => (200, "a room can have 200 streams"),
            Self::Address(_) => (100, "an address can have 100 streams"),
            Self::EventStreamsOf(_) => (5, "a credential can have 5 event streams"),
            Self::EventStreams => (1000, "the server can have 1000 event streams"),
        }
    }
}

#[derive(Default)]
struct Rooms {
    feeds: HashMap<RoomId, broadcast::Sender<Signal>>,
    taken: HashMap<Quota, usize>,
    diffs: HashMap<RoomId, VecDeque<Value>>,
}

#[derive(Default)]
pub struct Hub(Mutex<Rooms>);

/// A follower's subscription. It counts against its quotas until it is dropped.
pub struct Seat {
    pub feed: broadcast::Receiver<Signal>,
    hub: Arc<Hub>,
    quotas: Vec<Quota>,
}

impl Hub {
    pub fn publish(&self, signal: Signal) {
        let mut rooms = lock(&self.0);
        let room = match &signal {
            Signal::Missed => return rooms.feeds.values().for_each(|feed| drop(feed.send(Signal::Missed))),
            Signal::Grew(room) | Signal::Changed(room) => *room,
            Signal::Records(batch) => {
                if batch.forget_diffs {
                    rooms.diffs.remove(&batch.room);
                }
                if !batch.diffs.is_empty() {
                    let recent = rooms.diffs.entry(batch.room).or_default();
                    recent.extend(batch.diffs.iter().cloned());
                    recent.drain(..recent.len().saturating_sub(MAX_DIFFS));
                }
                batch.room
            }
        };
        if let Some(feed) = rooms.feeds.get(&room) {
            let _ = feed.send(signal);
        }
    }

    /// The error names the limit that was reached.
    pub fn seat(self: &Arc<Self>, room: RoomId, mut quotas: Vec<Quota>) -> Result<Seat, &'static str> {
        quotas.push(Quota::Room(room));
        let mut rooms = lock(&self.0);
        let is_full = |quota: &&Quota| rooms.taken.get(quota).is_some_and(|taken| *taken >= quota.most().0);
        if let Some(full) = quotas.iter().find(is_full) {
            return Err(full.most().1);
        }
        quotas.iter().for_each(|quota| *rooms.taken.entry(quota.clone()).or_default() += 1);
        let feed = rooms.feeds.entry(room).or_insert_with(|| broadcast::Sender::new(BACKLOG)).subscribe();
        Ok(Seat { feed, hub: self.clone(), quotas })
    }

    pub fn followers(&self) -> usize {
        lock(&self.0).feeds.values().map(broadcast::Sender::receiver_count).sum()
    }

    /// The diffs of edits made after `since`, oldest first.
    pub fn recent_diffs(&self, room: RoomId, since: Option<i64>) -> Vec<Value> {
        let rooms = lock(&self.0);
        let diffs = rooms.diffs.get(&room).into_iter().flatten();
        diffs.filter(|diff| diff["ts"].as_i64() > since).cloned().collect()
    }

    pub fn forget_diffs(&self, room: RoomId) {
        lock(&self.0).diffs.remove(&room);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut rooms = lock(&self.hub.0);
        for quota in &self.quotas {
            let Some(taken) = rooms.taken.get_mut(quota) else { continue };
            *taken -= 1;
            if *taken == 0 {
                rooms.taken.remove(quota);
                if let Quota::Room(room) = quota {
                    rooms.feeds.remove(room);
                }
            }
        }
    }
}
