//! How much one client, and all of them, may ask of this server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use analysis::time::{MINUTE, SECOND};
use tokio::sync::Semaphore;

use super::refusal::Refusal;
use super::{Config, lock};

pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The bodies of all requests in progress.
const MAX_BUFFERED_BYTES: usize = 64 << 20;

/// A budget that lasts a minute. Each credential, or for rooms each address, has its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Rate {
    what: &'static str,
    most: u32,
}

impl Rate {
    pub const CHECK: Self = Self { what: "checks", most: 6000 };
    pub const READ: Self = Self { what: "reads", most: 6000 };
    pub const WRITE: Self = Self { what: "writes", most: 6000 };
    pub const V1_CHECK: Self = Self { what: "checks", most: 1200 };
    pub const V1_READ: Self = Self { what: "reads", most: 600 };
    pub const V1_WRITE: Self = Self { what: "writes", most: 600 };
    /// Counted separately from writes, so that flooding a room with a leaked key cannot block the key's rotation.
    pub const ADMIN: Self = Self { what: "changes to the room", most: 600 };
    pub const CREATE: Self = Self { what: "new rooms", most: 30 };
}

/// Where a budget stands after a request.
#[derive(Debug, Clone, Copy)]
pub struct Spent {
    what: &'static str,
    pub limit: u32,
    used: u32,
    /// Seconds until the budget is new.
    pub reset: i64,
}

impl Spent {
    pub fn remaining(self) -> u32 {
        self.limit.saturating_sub(self.used)
    }

    pub fn allowed(self) -> Result<(), Refusal> {
        if self.used <= self.limit {
            return Ok(());
        }
        let message = format!("over {} {} a minute; try again in {} s", self.limit, self.what, self.reset);
        Err(Refusal::new(429, "rate_limited", message).retry_after(self.reset))
    }
}

#[derive(Default)]
struct Minute {
    number: i64,
    used: HashMap<(Rate, String), u32>,
}

pub struct Limits {
    pub connections: Arc<Semaphore>,
    pub buffered: Semaphore,
    scale: u32,
    minute: Mutex<Minute>,
}

impl Limits {
    pub fn new(config: &Config) -> Self {
        Self {
            connections: Arc::new(Semaphore::new(config.max_connections as usize)),
            buffered: Semaphore::new(MAX_BUFFERED_BYTES),
            scale: config.rate_scale,
            minute: Mutex::default(),
        }
    }

    pub fn spend(&self, rate: Rate, who: &str, now: i64) -> Spent {
        let mut minute = lock(&self.minute);
        // A slow request from the previous minute must not reset this minute's counts.
        if !(minute.number - 1..=minute.number).contains(&(now / MINUTE)) {
            *minute = Minute { number: now / MINUTE, used: HashMap::new() };
        }
        let used = minute.used.entry((rate, who.to_owned())).or_default();
        *used = used.saturating_add(1);
        let reset = 60 - now % MINUTE / SECOND;
        Spent { what: rate.what, limit: rate.most * self.scale, used: *used, reset }
    }
}
