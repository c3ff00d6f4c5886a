//! The moments that the settings make of their periods.

use analysis::time::{DAY, MINUTE};

use super::Settings;
use crate::base::clock;

impl Settings {
    /// For how long work counts.
    pub fn memory(&self) -> i64 {
        i64::from(self.memory_days) * DAY
    }

    /// Work from before this time is forgotten.
    pub fn horizon(&self) -> i64 {
        clock::now() - self.memory()
    }

    /// An edit from before this time is no longer fresh.
    pub fn window_start(&self) -> i64 {
        clock::now() - i64::from(self.window_min) * MINUTE
    }

    /// What happened before this time no longer counts as activity.
    pub fn activity_start(&self) -> i64 {
        clock::now() - i64::from(self.activity_min) * MINUTE
    }
}
