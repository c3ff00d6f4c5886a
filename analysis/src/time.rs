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

/// Reads `90m`, `24h` or `7d`. A bare number is of days.
pub fn duration(text: &str) -> Result<i64, &'static str> {
    let units = [('m', MINUTE), ('h', HOUR), ('d', DAY)];
    let suffixed = units.iter().find_map(|&(letter, unit)| Some((text.strip_suffix(letter)?, unit)));
    let (number, unit) = suffixed.unwrap_or((text, DAY));
    let length = number.parse::<f64>().ok().map(|number| (number * unit as f64) as i64);
    length
        .filter(|length| (MINUTE..=3650 * DAY).contains(length))
        .ok_or("write a time from a minute to ten years, like 90m, 24h or 7d")
}

/// A length of time in words, in the largest unit that divides it.
pub fn span(length: i64) -> String {
    let whole =
        [(DAY, "day"), (HOUR, "hour")].into_iter().find(|&(unit, _)| length % unit == 0 && length > unit);
    let (unit, name) = whole.unwrap_or((MINUTE, "minute"));
    crate::text::count((length / unit) as usize, name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_and_said() {
        let said = ["7", "1d", "1.5h", "48h"].map(|text| duration(text).map(span).unwrap());
        assert_eq!(said, ["7 days", "24 hours", "90 minutes", "2 days"]);
        for text in ["", "d", "0", "-1d", "1w", "NaN", "inf", "1e30d"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
