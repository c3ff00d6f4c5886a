//! Keeping from the server what a person has kept back, however late it is found and wherever git moves it.
//!
//! A process that is switched off leaves notes in the home, and never opens a room. The work is recorded here like
//! any other, so that advice and copies on this machine go on, and the notes decide what of it is sent.

pub mod commits;
pub mod files;
pub mod pauses;
pub mod report;

use analysis::content::Content;
use analysis::record::{AuthorKind, Kind, Record};
use analysis::withheld::Telling;
use anyhow::Result;
use githook::ObjectId;

use crate::store::room::Origin;
use crate::workspace::Workspace;

/// The commits that a remote has for this branch and for trunk.
fn pushed_tips(workspace: &Workspace, branch: Option<&str>) -> Result<Vec<ObjectId>> {
    let trunk = workspace.trunk()?;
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
    let Some(work) = files::of(&workspace.home, &workspace.repo, path)? else {
        return Ok(Telling::Everything);
    };
    let tips = pushed_tips(workspace, branch)?;
    let pushed: Vec<_> =
        tips.into_iter().map(|tip| workspace.repo.content(Some(tip), path)).collect::<Result<_, _>>()?;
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

/// Whether a file that a record only mentions has a name that is itself kept back.
fn is_nameless(workspace: &Workspace, record: &Record, path: &str) -> bool {
    let telling = telling(workspace, record.git_branch.as_deref(), path, &Content::Absent);
    telling.is_err() || telling.is_ok_and(|telling| telling == Telling::Nothing)
}

/// Appends the record of a file that went from `before` to `after`, and has as much of it sent as may be.
pub fn append(
    workspace: &Workspace,
    record: &Record,
    before: &Content,
    after: &Content,
) -> Result<Option<i64>> {
    let Some(path) = record.file_path.as_deref().filter(|_| workspace.link.is_some()) else {
        return workspace.room.append(record, Origin::Here);
    };
    let is_open_work = || -> Result<bool> {
        let work = files::of(&workspace.home, &workspace.repo, path)?.unwrap_or_default();
        Ok(record.event_type == Kind::Edit
            && (record.author_kind() == AuthorKind::Agent || !work.accounts_for(before, after)))
    };
    let mut record = record.clone();
    let keep_here =
        |record: &Record| workspace.room.without_sending(|| workspace.room.append(record, Origin::Here));
    let footprints_move = record.footprint.as_ref().and_then(|footprint| footprint.moved_to.as_ref());
    // Taking withheld lines out again says as much of them as putting them in.
    let branch = record.git_branch.as_deref();
    let mut allowed = telling(workspace, branch, path, before)?.max(telling(workspace, branch, path, after)?);
    if record.moved_to.iter().chain(footprints_move).any(|to| is_nameless(workspace, &record, to)) {
        allowed = allowed.max(Telling::Name);
    }
    match allowed {
        Telling::Everything => {
            let mut exports = record.exports.take();
            exports
                .iter_mut()
                .for_each(|work| work.uses.retain(|used| !is_nameless(workspace, &record, &used.path)));
            record.exports = exports;
        }
        // With no footprint the forecast is `unknown`. One for the open part alone could say `clean` wrongly.
        Telling::Name if is_open_work()? => {
            (record.footprint, record.exports, record.symbols) = (None, None, Vec::new());
            (record.moved_to, record.change_summary) = (None, None);
        }
        Telling::Name | Telling::Nothing => return keep_here(&record),
    }
    workspace.room.append(&record, Origin::Here)
}

/// Runs `work`, whose records stay on this machine if they `are_kept_back`.
pub fn keeping_back<T>(workspace: &Workspace, are_kept_back: bool, work: impl FnOnce() -> T) -> T {
    if are_kept_back { workspace.room.without_sending(work) } else { work() }
}
