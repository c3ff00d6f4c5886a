//! Whether a session is still there.

use serde::Serialize;

use crate::record::Tag;
use crate::time::MINUTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Presence {
    #[serde(rename = "active")]
    Working,
    #[serde(rename = "idle")]
    Idle,
    #[serde(rename = "stale")]
    Silent,
    #[serde(rename = "ended")]
    Ended,
}

impl Presence {
    /// A session is silent once nothing has been heard of it for this long.
    pub const SILENT_AFTER: i64 = 15 * MINUTE;

    /// From the kind and time of the session's newest record.
    pub fn of(kind: Tag, ts: i64, now: i64) -> Self {
        match now.saturating_sub(ts) {
            _ if kind == Tag::SessionEnd => Self::Ended,
            age if age <= 2 * MINUTE => Self::Working,
            age if age <= Self::SILENT_AFTER => Self::Idle,
            _ => Self::Silent,
        }
    }

    pub fn is_here(self) -> bool {
        self <= Self::Idle
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Idle => "idle",
            Self::Silent => "silent",
            Self::Ended => "ended",
        }
    }

    /// A verb phrase to follow a name.
    pub fn label(self) -> &'static str {
        match self {
            Self::Working => "is still working",
            Self::Idle => "is idle",
            Self::Silent => "has gone silent",
            Self::Ended => "has finished",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fades_at_two_and_fifteen_minutes() {
        let after = |age| Presence::of(Tag::Edit, 0, age);
        assert_eq!([after(2 * MINUTE), after(2 * MINUTE + 1)], [Presence::Working, Presence::Idle]);
        assert_eq!([after(15 * MINUTE), after(15 * MINUTE + 1)], [Presence::Idle, Presence::Silent]);
        assert_eq!(Presence::of(Tag::SessionEnd, 0, 0), Presence::Ended);
    }
}
