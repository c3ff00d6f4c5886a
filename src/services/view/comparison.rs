//! Both sides' changes to a file that they meet in, as far as this machine has them.

use analysis::collision::Verdict;
use analysis::patch::FilePatch;
use analysis::picture::{Meeting, Side};
use analysis::view::comparison::{Half, Marks};
use anyhow::Result;
use githook::ObjectId;

use crate::collisions::picture::work::Work;
use crate::collisions::picture::{of_works, sides};
use crate::collisions::show::since;
use crate::workspace::Workspace;

/// `None` if one of the two has gone since the picture was drawn.
pub fn of(workspace: &Workspace, asked: [&Side; 2], meeting: &Meeting) -> Result<Option<[Half; 2]>> {
    let paths: Vec<String> = std::iter::once(&meeting.path).chain(&meeting.other_path).cloned().collect();
    let place = |work: &Work| asked.iter().position(|side| side.name == work.side.name);
    let mut works = sides::gather(workspace)?;
    if works.iter().filter_map(place).count() < 2 {
        return Ok(None);
    }
    works.retain(|work| place(work).is_some() || work.side.is_trunk());
    works.sort_by_key(|work| place(work).unwrap_or(2));
    for work in &mut works {
        work.files.retain(|file| {
            paths.contains(&file.path) || file.was.as_ref().is_some_and(|was| paths.contains(was))
        });
        work.submodules.retain(|change| paths.contains(&change.path));
        // Both are shown from where they part, whichever checkout the view was started in.
        work.side.is_ours = false;
    }
    let base = base(&works[0], &works[1])?;
    let first = half(workspace, &works, base, &paths, meeting)?;
    works.swap(0, 1);
    Ok(Some([first, half(workspace, &works, base, &paths, meeting)?]))
}

fn base(one: &Work, other: &Work) -> Result<Option<ObjectId>> {
    let tip = |work: &Work| work.files.iter().find_map(|file| work.tip_of(file)).or(work.tip);
    let Some((ours, theirs)) = tip(one).zip(tip(other)) else { return Ok(None) };
    Ok(one.repo.merge_bases(&[ours], &other.repo, theirs)?.first().copied())
}

/// The change of the first of `works`. A picture numbers a conflict's lines as its first side has them, so each half
/// has one drawn of its own.
fn half(
    workspace: &Workspace,
    works: &[Work],
    base: Option<ObjectId>,
    paths: &[String],
    meeting: &Meeting,
) -> Result<Half> {
    let (work, mut lines) = (&works[0], Vec::new());
    if meeting.verdict == Verdict::Conflict {
        let picture = of_works(workspace, works)?;
        let theirs = picture.pairs.iter().filter(|pair| pair.sides == [0, 1]);
        lines.extend(theirs.flat_map(|pair| pair.conflicts()).flat_map(|file| &file.lines));
    }
    let hunks = |patch: &FilePatch| {
        let report = work.files.iter().find(|file| file.path == patch.path)?.report()?;
        Some(report.fallback.as_ref()?.1.hunks())
    };
    let patches = since(work, base, paths)?;
    // A path that the other side has as a file may be a folder here, with files that the picture does not name.
    let named = patches.iter().filter(|patch| paths.contains(&patch.path));
    let named = named.map(|patch| (patch, hunks(patch).unwrap_or_default()));
    Ok(Half::of(&work.side, named, Marks::of(meeting, &lines)))
}
