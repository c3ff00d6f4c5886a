//! Telling a person's saves from other changes, while they run `agentmash watch`.
//!
//! Any process may be the first to notice a save, so the watcher holds a lock that all of them can see.

use std::fs::File;
use std::ops::RangeInclusive;

use analysis::edit::summary::Counts;
use analysis::record::{Kind, Record, WATCH_TOOL};
use analysis::shell::Effect;
use anyhow::Result;

use super::file::Look;
use crate::workspace::site::Site;

fn lock_name(site: &Site) -> String {
    format!("{}-saves", site.id)
}

/// Has this checkout's saves count as its person's for as long as the returned file is open.
pub fn claim(site: &Site) -> Result<File> {
    site.home.lock(&lock_name(site))
}

/// The start of the record of a change made within `when`, if the checkout is watched and no agent can have made it.
pub fn record(site: &Site, look: &Look, when: &RangeInclusive<i64>) -> Result<Option<Record>> {
    if !site.home.is_locked(&lock_name(site)) {
        return Ok(None);
    }
    let (runs, intents) =
        (site.room.runs_during(&site.id, *when.start(), *when.end())?, site.room.intents(&look.path)?);
    let could_be_an_agents = runs.iter().any(|run| run.effect != Effect::ReadOnly)
        || intents
            .iter()
            .any(|intent| !intent.landed && intent.record.checkout_id.as_ref() == Some(&site.id));
    if could_be_an_agents {
        return Ok(None);
    }
    let counts = look.content.bytes().and_then(|_| Counts::between(&look.committed, &look.content));
    let summary = counts.map_or("saved".to_owned(), |counts| format!("saved, {counts} uncommitted"));
    Ok(Some(Record {
        ts: *when.start(),
        tool: Some(WATCH_TOOL.to_owned()),
        change_summary: Some(summary),
        ..site.record(Kind::Edit, &site.developer(), &format!("watch-{}", &site.id[3..11]))?
    }))
}
