//! What this machine adds to the room's records: its repository's word on conflicts, and on who is unseen.

use std::time::{Duration, Instant};

use analysis::diff;
use analysis::record::{Kind, Record};
use analysis::view::contests::Contest;
use analysis::view::{self, Facts, Glimpse, Sight, Snapshot, Survey};
use anyhow::Result;

use crate::base::{clock, faults};
use crate::collisions::checking::{changed_here, examine};
use crate::collisions::resolutions;
use crate::observe::file::WorkingFile;
use crate::observe::unmerged;
use crate::team::claims;
use crate::workspace::Workspace;
use crate::workspace::caller::Caller;

/// Of this checkout's changed files, so many are compared with other trees. Footprints speak for the rest.
const MAX_EXAMINED: usize = 200;
/// How much of trunk is read for the names of people whom the room does not see.
const MAX_TRUNK_COMMITS: usize = 200;

/// How long to wait after a survey, so that surveys take no more than a fifth of one core.
pub fn rest_after(began: Instant) -> Duration {
    (4 * began.elapsed()).max(Duration::from_secs(3))
}

/// `workspace` has just been surveyed.
pub fn survey(workspace: &Workspace) -> Result<Survey> {
    let mut survey =
        Survey { checkout_id: workspace.id.clone(), glimpses: glimpses(workspace)?, ..Survey::default() };
    let caller = Caller::of_command(workspace)?;
    for path in changed_here(workspace)?.into_iter().take(MAX_EXAMINED) {
        match contest(workspace, &caller, &path) {
            Ok(contest) => drop(survey.examined.insert(path, contest)),
            Err(error) => faults::fault(error),
        }
    }
    Ok(survey)
}

fn contest(workspace: &Workspace, caller: &Caller, path: &str) -> Result<Option<Contest>> {
    let mut checked = examine(workspace, caller, path.to_owned())?;
    let Some(head) = workspace.head.commit.filter(|_| !checked.holders.is_empty()) else { return Ok(None) };
    let start =
        workspace.repo.content(workspace.fork(&workspace.repo, head)?.or(Some(head)), path)?.version();
    let now = WorkingFile::take(workspace, path)?.content.version();
    let lines = diff::diff(start.lines(), now.lines()).into_iter().map(|hunk| hunk.after).collect();
    let edits = workspace.room.edits_of(path, workspace.horizon())?;
    let edit = edits.into_iter().find(|edit| edit.checkout_id.as_ref() == Some(&workspace.id));
    let unreported = Record { ts: 0, ..workspace.record(Kind::Edit, &workspace.developer(), "")? };
    let mut ours = Record { git_branch: workspace.head.label(), ..edit.unwrap_or(unreported) };
    resolutions::drop_settled(workspace, path, &ours.editor(), &mut checked.holders)?;
    if !workspace.settings.share_hints {
        ours.task_hint = None;
        checked.holders.iter_mut().for_each(|holder| holder.author.hint = None);
    }
    Ok(Contest::of_holders(path, checked.line_count, (&ours, lines), &checked.holders))
}

fn glimpses(workspace: &Workspace) -> Result<Vec<Glimpse>> {
    let silent = unmerged::unreported(workspace, unmerged::checkouts(workspace)?)?;
    let on_disk = silent.iter().filter(|seen| seen.uncommitted_files > 0).map(|seen| Glimpse {
        name: format!("{}/", seen.path.file_name().unwrap_or_default().to_string_lossy()),
        sight: Sight::Disk,
        branch: seen.branch.clone(),
        ts: seen.uncommitted.iter().map(|(_, written)| *written).max(),
    });
    let branches = unmerged::work(workspace, &[])?.into_iter().map(|work| Glimpse {
        name: work.developer,
        sight: Sight::Branch,
        branch: Some(work.branch),
        ts: Some(work.last_ts),
    });
    let mut glimpses: Vec<Glimpse> = on_disk.chain(branches).collect();

    let (mut waiting, mut read) = (Vec::from_iter(workspace.trunk()?.map(|trunk| trunk.tip)), Vec::new());
    while let Some(id) = waiting.pop().filter(|_| read.len() < MAX_TRUNK_COMMITS) {
        // A shallow clone's history ends at a commit that it lacks.
        let commit =
            workspace.repo.commit(id).ok().filter(|it| it.ts >= workspace.horizon() && !read.contains(&id));
        let Some(commit) = commit else { continue };
        read.push(id);
        waiting.extend(commit.parents);
        if !commit.author.eq_ignore_ascii_case(&workspace.developer()) {
            glimpses.push(Glimpse {
                name: commit.author,
                sight: Sight::Unseen,
                branch: None,
                ts: Some(commit.ts),
            });
        }
    }
    Ok(glimpses)
}

/// The newest `most` records of a period, less their tasks if this checkout keeps those out.
pub fn records(workspace: &Workspace, since: i64, until: i64, most: usize) -> Result<Vec<Record>> {
    let mut records = workspace.room.between(since, until, most)?;
    if !workspace.settings.share_hints {
        records.iter_mut().for_each(|record| record.task_hint = None);
    }
    Ok(records)
}

pub fn snapshot(workspace: &Workspace, survey: &Survey) -> Result<Snapshot> {
    let records = records(workspace, workspace.horizon(), i64::MAX, view::MAX_RECORDS)?;
    Ok(view::snapshot(Facts {
        claims: claims::live(workspace)?,
        records,
        survey,
        window_minutes: workspace.settings.activity_min.into(),
        now: clock::now(),
    }))
}
