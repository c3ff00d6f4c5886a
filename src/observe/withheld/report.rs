//! Taking withheld work out of a report that is about to leave the machine.

use std::collections::HashSet;

use analysis::digest::Touch;
use analysis::record::{Maker, Record};
use anyhow::Result;

use super::files;
use crate::workspace::site::Site;

/// Drops the commits and changes of files with withheld work, but for those that a server was allowed to have.
pub fn censor(site: &Site, records: &mut Vec<Record>, older: &mut Vec<Touch>) -> Result<()> {
    let since = records.iter().map(|record| record.ts).min().unwrap_or(i64::MAX);
    let kept_here: HashSet<String> = site.room.kept_here(since)?.into_iter().collect();
    let is_open = |path: &str| matches!(files::of(&site.home, &site.repo, path), Ok(None));
    records.retain(|record| {
        record.maker() == Maker::Agent
            || !kept_here.contains(&record.report_id)
            || record.file_path.as_deref().is_some_and(is_open)
    });
    older.retain(|touch| is_open(&touch.path));
    Ok(())
}
