//! Times are epoch milliseconds, and the present is always an argument.

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// Whole minutes since `ts`, rounded, and never negative.
pub fn minutes_ago(ts: i64, now: i64) -> i64 {
    now.saturating_sub(ts).max(0).saturating_add(MINUTE / 2) / MINUTE
}

/// ISO 8601 in UTC with milliseconds, as protocol 1 writes times.
pub fn iso(ts: i64) -> String {
    format!("{:.3}", jiff::Timestamp::from_millisecond(ts).unwrap_or(jiff::Timestamp::UNIX_EPOCH))
}
