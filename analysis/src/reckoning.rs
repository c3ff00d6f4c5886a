//! The time that may be trusted with deleting things.
//!
//! A clock can be set wrongly and put right again, and what was pruned meanwhile does not come back. So time counts
//! as far as the machine's uptime vouches for it. Any more than that, as after a jump or a fortnight switched off,
//! is believed once the clock has kept to it for a day.

use serde::{Deserialize, Serialize};

use crate::time::{DAY, HOUR, MINUTE};

/// Clocks that differ by no more than this agree.
pub const SLACK: i64 = 5 * MINUTE;
/// How long a clock must keep to a time that nothing vouches for.
pub const PROBATION: i64 = DAY;
/// The most that one unvouched step counts towards that. A machine that runs only briefly gets there by such steps.
const MAX_STEP: i64 = 6 * HOUR;

/// Both of a machine's clocks at one moment.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub wall: i64,
    /// The time since the machine started, which nobody sets.
    pub uptime: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reckoning {
    believed: i64,
    last: Reading,
    /// The least by which the clock has been ahead of `believed`, or behind it, since the two last agreed.
    lead: i64,
    /// For how long that has been so.
    held: i64,
}

impl Reckoning {
    /// Begins with a time that is known to have come.
    pub fn starting_from(known: i64, now: Reading) -> Self {
        Self { believed: known, last: now, lead: 0, held: 0 }.at(now)
    }

    pub fn at(self, now: Reading) -> Self {
        // After a restart this is less than the time that has passed, and never more.
        let passed = if now.uptime >= self.last.uptime { now.uptime - self.last.uptime } else { now.uptime };
        let believed = self.believed + passed;
        let lead = now.wall - believed;
        if lead.abs() <= SLACK {
            return Self { believed: now.wall, last: now, lead: 0, held: 0 };
        }
        if lead.signum() != self.lead.signum() {
            return Self { believed, last: now, lead, held: 0 };
        }
        let lead = lead.signum() * lead.abs().min(self.lead.abs());
        match self.held + passed.max((now.wall - self.last.wall).min(MAX_STEP)) {
            held if held < PROBATION => Self { believed, last: now, lead, held },
            _ => Self::starting_from(believed + lead, now),
        }
    }

    /// A time that has surely come.
    pub fn trusted(&self) -> i64 {
        self.believed.min(self.last.wall)
    }

    /// What the clock said when it was last read.
    pub fn wall(&self) -> i64 {
        self.last.wall
    }

    /// Whether the clock says less than is believed. Then what seems to lie in the future may be dated rightly.
    pub fn is_clock_behind(&self) -> bool {
        self.lead < 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: i64 = 1000 * DAY;

    /// Each reading is the clock's distance from the start, and the uptime.
    fn after(readings: &[(i64, i64)]) -> Reckoning {
        let first = Reckoning::starting_from(START, Reading { wall: START, uptime: HOUR });
        readings
            .iter()
            .fold(first, |so_far, &(wall, uptime)| so_far.at(Reading { wall: START + wall, uptime }))
    }

    #[test]
    fn time_that_the_uptime_vouches_for_counts_at_once() {
        assert_eq!(after(&[(14 * DAY, 14 * DAY + HOUR)]).trusted(), START + 14 * DAY);
    }

    #[test]
    fn a_jump_does_not_count_however_often_the_clock_is_read() {
        let ahead: Vec<_> = (1..20).map(|hours| (30 * DAY + hours * HOUR, HOUR + hours * HOUR)).collect();
        assert_eq!(after(&ahead).trusted(), START + 19 * HOUR);
        assert_eq!(after(&[(30 * DAY, HOUR), (60 * DAY, HOUR), (400 * DAY, HOUR)]).trusted(), START);
        let back = after(&[(30 * DAY, HOUR), (HOUR, 2 * HOUR)]);
        assert_eq!((back.trusted(), back.is_clock_behind()), (START + HOUR, false));
    }

    #[test]
    fn a_fortnight_switched_off_counts_a_day_later_and_a_jump_on_top_does_not() {
        assert_eq!(after(&[(14 * DAY, MINUTE)]).trusted(), START + MINUTE);
        assert_eq!(after(&[(14 * DAY, MINUTE), (15 * DAY, DAY + MINUTE)]).trusted(), START + 15 * DAY);
        assert_eq!(after(&[(14 * DAY, MINUTE), (90 * DAY, DAY + MINUTE)]).trusted(), START + 15 * DAY);
    }

    #[test]
    fn a_machine_that_runs_for_a_minute_a_week_gets_there_too() {
        let weekly: Vec<_> = (1..=9).map(|weeks| (weeks * 7 * DAY, MINUTE)).collect();
        assert_eq!(after(&weekly).trusted(), START + 5 * 7 * DAY);
    }

    #[test]
    fn a_clock_that_falls_behind_is_doubted_for_a_day() {
        let behind = after(&[(-30 * DAY, HOUR)]);
        assert_eq!((behind.trusted(), behind.is_clock_behind()), (START - 30 * DAY, true));
        assert!(!after(&[(-30 * DAY, HOUR), (-29 * DAY, DAY + HOUR)]).is_clock_behind());
    }
}
