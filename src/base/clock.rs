//! The time, in epoch milliseconds.

use std::time::{SystemTime, UNIX_EPOCH};

use analysis::reckoning::Reading;

use crate::base::platform;

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

pub fn reading() -> Reading {
    Reading { wall: now(), uptime: platform::uptime().as_millis() as i64 }
}

/// The time that a file written now would get. Linux stamps files from a clock that lags by up to one tick,
/// so a command's start is taken from that clock too, or its first writes would seem to come before it.
pub fn file_now() -> i64 {
    platform::file_clock().unwrap_or_else(now)
}
