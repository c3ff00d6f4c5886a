//! What this machine adds to the room's records: its repository's picture, and who is unseen.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use analysis::picture::Picture;
use analysis::record::Record;
use analysis::text::printable;
use analysis::view::{self, Facts, Glimpse, Sight, Snapshot};
use anyhow::Result;

use crate::base::trouble::Trouble;
use crate::base::{clock, faults};
use crate::collisions::contests::OnDisk;
use crate::collisions::picture;
use crate::observe::unmerged;
use crate::services::trouble;
use crate::team::claims;
use crate::workspace::Workspace;

/// How much of trunk is read for the names of people whom the room does not see.
const MAX_TRUNK_COMMITS: usize = 200;

/// How long to wait after a survey, so that surveys take no more than a fifth of one core.
pub fn rest_after(began: Instant) -> Duration {
    (4 * began.elapsed()).max(Duration::from_secs(3))
}

/// What only a machine with the repository can know.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Survey {
    pub picture: Option<Picture>,
    /// Only of the picture's files that have a resolution, to tell whether it still holds.
    on_disk: OnDisk,
    glimpses: Vec<Glimpse>,
    /// Why some work may be missing from the picture.
    pub unseen: Vec<String>,
}

/// `workspace` has just been surveyed.
pub fn survey(workspace: &Workspace) -> Result<Survey> {
    let (picture, _) = picture::around(workspace, None)?;
    let files = picture.pairs.iter().flat_map(|pair| &pair.files);
    let mut resolved = BTreeSet::new();
    for path in
        BTreeSet::from_iter(files.flat_map(|file| std::iter::once(&file.path).chain(&file.other_path)))
    {
        resolved.extend(workspace.room.resolutions_of(path)?.first().map(|_| path));
    }
    let on_disk = match resolved.is_empty() {
        true => OnDisk::default(),
        false => OnDisk::gather_in(workspace, &|path| resolved.contains(path))?,
    };
    let (glimpses, shallow) = (glimpses(workspace)?, trouble::of_depth(workspace)?);
    let unseen =
        shallow.into_iter().chain(faults::take().into_iter().map(|message| Trouble::of_fault(&message)));
    let unseen = unseen.map(|trouble| printable(&trouble.sentence())).collect();
    Ok(Survey { picture: Some(picture), on_disk, glimpses, unseen })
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

    let (mut waiting, mut read) =
        (Vec::from_iter(workspace.lines.trunk()?.map(|trunk| trunk.tip)), Vec::new());
    while let Some(id) = waiting.pop().filter(|_| read.len() < MAX_TRUNK_COMMITS) {
        // A shallow clone's history ends at a commit that it lacks.
        let Ok(commit) = workspace.repo.commit(id) else { continue };
        if commit.ts < workspace.settings.horizon() || read.contains(&id) {
            continue;
        }
        read.push(id);
        waiting.extend(commit.parents);
        let name = commit.author;
        if !name.eq_ignore_ascii_case(&workspace.recorder.developer()) {
            glimpses.push(Glimpse { name, sight: Sight::Unseen, branch: None, ts: Some(commit.ts) });
        }
    }
    Ok(glimpses)
}

/// The newest `most` records of a period, less their tasks if this checkout keeps those out.
pub fn records(workspace: &Workspace, since: i64, until: i64, most: usize) -> Result<Vec<Record>> {
    let mut records = workspace.room.between(since, until, most)?;
    if !workspace.settings.share_hints {
        records.iter_mut().for_each(|record| record.body.forget_hint());
    }
    Ok(records)
}

pub fn snapshot(workspace: &Workspace, survey: &Survey) -> Result<Snapshot> {
    let records = records(workspace, workspace.settings.horizon(), i64::MAX, view::MAX_RECORDS)?;
    Ok(view::snapshot(Facts {
        claims: claims::live(&workspace.room)?,
        picture: survey.picture.as_ref(),
        contests: &survey.on_disk.with_log(workspace, &records, workspace.settings.horizon()),
        records,
        glimpses: &survey.glimpses,
        window_minutes: workspace.settings.activity_min.into(),
        now: clock::now(),
    }))
}
