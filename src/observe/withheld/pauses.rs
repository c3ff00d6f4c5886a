//! Signs that agentmash was switched off in a checkout. An unreported change that may date from such a pause is
//! treated as if it did.

use std::fs;
use std::path::Path;

use analysis::content::Content;
use analysis::time::{DAY, SECOND};
use anyhow::Result;

use super::files;
use crate::base::settings::CONFIG_PATH;
use crate::base::{clock, disk};
use crate::store::pauses::folder;
use crate::workspace::Workspace;
use crate::workspace::working_file::WorkingFile;

/// Deletes the signs that a comparison of the working tree has long since dealt with.
pub fn prune(workspace: &Workspace) -> Result<()> {
    let compared = workspace.room.last_compared(&workspace.id)?.unwrap_or(0);
    for sign in disk::entries(&workspace.home.dir.join(folder(workspace.checkout()))) {
        if touched(&sign.path()).is_some_and(|ts| ts < compared - DAY) {
            let _ = fs::remove_file(sign.path());
        }
    }
    Ok(())
}

fn touched(path: &Path) -> Option<i64> {
    path.exists().then(|| Some(*githook::changed_at(path)?.1.end()))?
}

/// When a file that can switch agentmash off last changed, came or went. It may have done so with no process running.
fn switch_touched(top: &Path) -> Option<i64> {
    let personal = |config: &str| {
        let config = top.join(config);
        let (folder, written) = (touched(config.parent()?)?, touched(&config));
        // A `.env` that was deleted shows only in its folder's time, which a new config moves too.
        let is_configs = written.is_some_and(|written| (folder - written).abs() < SECOND / 50);
        touched(&config.with_file_name(".env")).max((!is_configs).then_some(folder))
    };
    touched(&top.join(".env")).max(personal(CONFIG_PATH))
}

/// What is known of the pauses since a checkout was last looked at.
#[derive(Debug, Clone, Copy)]
pub struct Pause {
    /// A process was switched off at this time. Its shell may have stayed so for longer.
    heard: Option<i64>,
    /// A file may have had it switched off up to this time.
    switched: Option<i64>,
}

impl Pause {
    pub fn may_cover(self, ts: i64) -> bool {
        self.heard.is_some() || self.reaches(ts)
    }

    fn reaches(self, ts: i64) -> bool {
        Some(ts) <= self.heard.max(self.switched)
    }
}

/// The pauses since the working tree was last compared, or since `seen` if that is later.
pub fn last_unseen(workspace: &Workspace, seen: i64) -> Result<Option<Pause>> {
    let compared = workspace.room.last_compared(&workspace.id)?;
    let (since, mut checkouts) = (seen.max(compared.unwrap_or(0)), workspace.checkout().around());
    checkouts.push(workspace.checkout().clone());
    let signs = checkouts.iter().flat_map(|checkout| fs::read_dir(workspace.home.dir.join(folder(checkout))));
    // One that is empty is being written.
    let until =
        |sign: fs::DirEntry| Some(fs::read_to_string(sign.path()).ok()?.parse().unwrap_or(clock::now()));
    let heard = signs.flatten().flatten().filter_map(until).max().filter(|until| *until >= since);
    let tops = checkouts.iter().flat_map(|checkout| checkout.main_top().into_iter().chain([&*checkout.top]));
    let switched = tops.filter_map(switch_touched).max().filter(|ts| compared.is_some() && *ts > since);
    Ok(heard.or(switched).map(|_| Pause { heard, switched }))
}

/// Withholds a change found on disk at the time `ts`, if it may be from a pause, and tells whether it did. The file
/// was last looked at when `seen`.
pub fn withhold_found(workspace: &Workspace, file: &WorkingFile, seen: i64, ts: i64) -> Result<bool> {
    let is_paused = last_unseen(workspace, seen)?.is_some_and(|pause| pause.may_cover(ts));
    if is_paused {
        files::withhold(&workspace.home, &workspace.repo, &file.path, &file.committed, &file.content)?;
    }
    Ok(is_paused)
}

/// The same for a version that was first seen in a commit made in the open, which may have swept it up.
pub fn withhold_swept(workspace: &Workspace, path: &str, [before, after]: [&Content; 2]) -> Result<()> {
    let seen = workspace.room.snapshot(&workspace.id, path)?.map_or(0, |snapshot| snapshot.ts);
    let Some(pause) = last_unseen(workspace, seen)? else { return Ok(()) };
    let written = workspace.changed_at(path).map_or(0, |when| *when.start());
    if pause.reaches(written) && !workspace.room.has_recorded(&workspace.id, path, after)? {
        files::withhold(&workspace.home, &workspace.repo, path, before, after)?;
    }
    Ok(())
}
