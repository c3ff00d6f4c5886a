//! One side's change, file by file, as far as this machine has it.

use analysis::content::Content;
use analysis::footprint::Shape;
use analysis::merge::Mode;
use analysis::patch::{self, FilePatch, Version};
use analysis::path::covers;
use analysis::picture::Side;
use anyhow::Result;
use githook::{Changed, ObjectId};

use super::picture::work::{File, State, Work};
use super::picture::{ask_for, sides};
use crate::workspace::Workspace;

pub struct Shown {
    pub side: Side,
    pub files: Vec<FilePatch>,
}

/// What the side called `name` has changed in `paths`, or everywhere if there are none.
pub fn show(workspace: &Workspace, name: &str, paths: &[String]) -> Result<Shown> {
    let mut works = sides::gather(workspace)?;
    let at = ask_for(workspace, &mut works, name)?;
    let work = works.swap_remove(at);
    let base = match (work.tip, workspace.head.commit) {
        (Some(tip), Some(head)) => workspace.history.merge_base(head, &work.repo, tip)?,
        _ => None,
    };
    Ok(Shown { files: since(&work, base, paths)?, side: work.side })
}

/// A side's change since `base`, a commit that it shares with another. What it only took from trunk is left out, and
/// where the other has all its commits, those are shown all the same.
pub fn since(work: &Work, base: Option<ObjectId>, paths: &[String]) -> Result<Vec<FilePatch>> {
    let repo = &work.repo;
    let is_later = |base: &ObjectId| {
        let is_after = |fork| repo.merge_bases(&[fork], repo, *base).is_ok_and(|bases| bases == [fork]);
        work.fork != Some(*base) && work.fork.is_none_or(is_after)
    };
    let has_more =
        |base: &ObjectId| work.tip != Some(*base) || (work.side.has_uncommitted && !work.side.is_ours);
    let start = base.filter(is_later).filter(|base| has_more(base) && !work.side.is_ours);
    let mut files = work.files.clone();
    if let Some((start, tip)) = start.zip(work.tip) {
        files.retain(|file| !matches!(file.state, State::Committed));
        for file in &mut files {
            let is_there = |path: &String| matches!(repo.blob_id(Some(start), path), Ok(Some(_)));
            file.was = [Some(file.path.clone()), file.was.take()].into_iter().flatten().find(is_there);
        }
        let committed =
            repo.changes_between(&[(Some(start), tip)])?.into_iter().flatten().map(File::committed);
        let committed: Vec<File> = committed
            .filter(|it| files.iter().all(|file| file.path != it.path && file.was.as_ref() != Some(&it.path)))
            .collect();
        files.extend(committed);
    }
    let is_asked =
        |path: &String| paths.is_empty() || paths.iter().any(|asked| asked.is_empty() || covers(asked, path));
    files.retain(|file| is_asked(&file.path) || file.was.as_ref().is_some_and(is_asked));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    let patches = files.iter().map(|file| patch_of(work, start.or(work.fork_of(file)), file));
    let mut patches: Vec<FilePatch> = patches.filter_map(Result::transpose).collect::<Result<_>>()?;
    let submodules =
        work.tip.map_or(Ok(Vec::new()), |tip| repo.submodules_between(start.or(work.fork), tip))?;
    for Changed { path, old, new, .. } in submodules.into_iter().filter(|change| is_asked(&change.path)) {
        patches.push(patch::of_submodule(&path, old.map(|id| id.to_string()), new.map(|id| id.to_string())));
    }
    Ok(patches)
}

fn patch_of(work: &Work, start: Option<ObjectId>, file: &File) -> Result<Option<FilePatch>> {
    let was = file.was.as_ref().unwrap_or(&file.path);
    let Some(content) = work.content(file)? else { return Ok(Some(ranges_of(file))) };
    let before = if file.was.is_some() { work.repo.content(start, was)? } else { Content::Absent };
    let old =
        Version { path: was, content: &before, mode: work.repo.mode(start, was)?.unwrap_or(Mode::Plain) };
    let new = Version { path: &file.path, content: &content, mode: work.mode(file)? };
    let (old_text, new_text) = (before.bytes().unwrap_or_default(), content.bytes().unwrap_or_default());
    Ok(patch::of_versions(old, new, githook::unified_hunks(old_text, new_text)?))
}

fn ranges_of(file: &File) -> FilePatch {
    let report = file.report();
    let fallback = report.and_then(|report| report.fallback.as_ref());
    let (base, shape): (Option<&str>, Option<&Shape>) =
        fallback.map(|(commit, shape)| (commit.as_str(), shape)).unzip();
    patch::of_footprint(file.was.as_deref(), &file.path, base, shape)
}
