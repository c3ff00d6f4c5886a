//! Keeping from the server what a person has kept back, however late it is found and wherever git moves it.
//!
//! A process that is switched off leaves notes in the home, and never opens a room. The work is recorded here like
//! any other, so that advice and copies on this machine go on, and the notes decide what of it is sent.

pub mod commits;
pub mod files;
pub mod pauses;
pub mod report;

use analysis::content::Content;
use analysis::record::{AuthorKind, FileState, Kind, Record};
use analysis::withheld::Telling;
use anyhow::Result;
use githook::ObjectId;

use crate::workspace::Workspace;

/// The commits that a remote has for this branch and for trunk.
fn pushed_tips(workspace: &Workspace, branch: Option<&str>) -> Result<Vec<ObjectId>> {
    let trunk = workspace.lines.trunk()?;
    let mut tips = Vec::from_iter(trunk.filter(|trunk| trunk.is_remote()).map(|trunk| trunk.tip));
    for name in branch.into_iter().chain(trunk.map(|trunk| trunk.short())) {
        tips.extend(workspace.repo.upstream(name)?.filter(|found| found.is_remote()).map(|found| found.tip));
        let namesake = workspace.repo.remote().map(|remote| format!("refs/remotes/{remote}/{name}"));
        tips.extend(namesake.and_then(|name| workspace.repo.tip(&name).ok()?));
    }
    Ok(tips)
}

/// What may be said of the file at `path` while it holds `content` on `branch`.
pub fn telling(
    workspace: &Workspace,
    branch: Option<&str>,
    path: &str,
    content: &Content,
) -> Result<Telling> {
    let Workspace { home, repo, .. } = workspace;
    let Some(work) = files::of(home, repo, path)? else { return Ok(Telling::Everything) };
    let tips = pushed_tips(workspace, branch)?.into_iter();
    let pushed: Vec<_> = tips.map(|tip| repo.content(Some(tip), path)).collect::<Result<_, _>>()?;
    Ok(work.telling(content, &pushed))
}

/// Has what is kept back of a file stay so at the path that it was moved `to`, where it holds `content`.
pub fn follow_move(
    workspace: &Workspace,
    branch: Option<&str>,
    [from, to]: [&str; 2],
    content: impl FnOnce() -> Result<Content>,
) -> Result<()> {
    let Some(work) = files::of(&workspace.home, &workspace.repo, from)? else { return Ok(()) };
    match telling(workspace, branch, from, &content()?)? {
        Telling::Everything => Ok(()),
        Telling::Name => files::add(&workspace.home, &workspace.repo, to, work.lines_alone()),
        Telling::Nothing => files::add(&workspace.home, &workspace.repo, to, work),
    }
}

/// As much of the record of a file that went from `before` to `after` as may be stored, and whether that may be sent.
pub fn clear(
    workspace: &Workspace,
    record: Record,
    before: &Content,
    after: &Content,
) -> Result<(Record, bool)> {
    let Some(file) = record.file().filter(|_| workspace.link.is_some()) else { return Ok((record, true)) };
    let tell = |path: &str, content| telling(workspace, record.branch.as_deref(), path, content);
    // A file that a record only mentions may have a name that is itself kept back.
    let is_nameless =
        |path: &str| !matches!(tell(path, &Content::Absent), Ok(Telling::Everything | Telling::Name));
    // Taking withheld lines out again says as much of them as putting them in.
    let mut allowed = tell(&file.path, before)?.max(tell(&file.path, after)?);
    let moved_to = record.edit().and_then(|edit| edit.moved_to.as_ref());
    if moved_to.into_iter().chain(file.moved_to()).any(|to| is_nameless(to)) {
        allowed = allowed.max(Telling::Name);
    }
    let is_withheld_work = || -> Result<bool> {
        let work = files::of(&workspace.home, &workspace.repo, &file.path)?.unwrap_or_default();
        Ok(record.author_kind() != AuthorKind::Agent && work.accounts_for(before, after))
    };
    let mut sent = record.clone();
    match (allowed, &mut sent.body) {
        (Telling::Everything, body) => {
            let exports = body.file_mut().and_then(|file| file.exports.as_mut());
            exports.into_iter().for_each(|work| work.uses.retain(|used| !is_nameless(&used.path)));
        }
        // With no footprint the forecast is `unknown`. One for the open part alone could say `clean` wrongly.
        (Telling::Name, Kind::Edit(edit)) if !is_withheld_work()? => {
            edit.file = FileState::at(&file.path);
            (edit.moved_to, edit.summary) = (None, None);
        }
        _ => return Ok((record, false)),
    }
    Ok((sent, true))
}
