//! The time, in epoch milliseconds.

use std::time::{SystemTime, UNIX_EPOCH};

pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64)
}

/// The time that a file written now would get. Linux stamps files from a clock that lags by up to one tick,
/// so a command's start is taken from that clock too, or its first writes would seem to come before it.
pub fn file_now() -> i64 {
    #[cfg(target_os = "linux")]
    {
        let time = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
        time.tv_sec * 1000 + time.tv_nsec / 1_000_000
    }
    #[cfg(not(target_os = "linux"))]
    now()
}
