//! The end of a turn, when the person is told of files that others changed too.

use std::rc::Rc;
use std::time::{Duration, Instant};

use agents::Answer;
use analysis::collision::{Holder, Place, Verdict};
use analysis::notice::{Overlap, notice};
use analysis::record::Party;
use analysis::shell::Effect;
use anyhow::Result;

use super::call::Call;
use super::follow_up;
use super::session::close_open_work;
use crate::base::{clock, faults};
use crate::collisions::evidence::overlap_in;
use crate::collisions::resolutions;
use crate::observe;
use crate::store::room::Actor;
use crate::workspace::Workspace;
use crate::workspace::caller::asker;

/// The session's newest files that are checked.
pub const MAX_FILES: u32 = 40;

pub fn run(call: &Call, continued: bool) -> Result<Answer> {
    let Some(workspace) = call.own() else { return Ok(Answer::default()) };
    let actor = call.actor(&workspace)?;
    close_open_work(call, &workspace, &actor)?;
    if actor.agent_id.is_some() {
        for (workspace, actor) in call.everywhere(&workspace, &actor)? {
            workspace.room.update_actor(&actor, |actor| actor.stopped = Some(call.began))?;
        }
        return Ok(Answer::default());
    }
    if continued || call.is_late || !workspace.settings.overlap_notice {
        return Ok(Answer::default());
    }
    let mut news = Vec::new();
    for (room, actor) in call.everywhere(&workspace, &actor)? {
        news.extend(news_in(call, &workspace, &room, &actor)?);
    }
    let for_model = follow_up::tell_at_stop(call).map_err(faults::fault).unwrap_or_default();
    Ok(for_model.and(Answer::for_person(notice(news, clock::now(), workspace.settings.share_hints))))
}

/// The overlaps in the room of `workspace` that the person has not heard of. `own` is the session's own checkout.
fn news_in(call: &Call, own: &Workspace, workspace: &Rc<Workspace>, actor: &Actor) -> Result<Vec<Overlap>> {
    let folder = own.checkout().relative(&workspace.checkout().top);
    // The turn's last command may have written files that no worker has found yet.
    let compared =
        workspace.room.checkout(&workspace.id)?.and_then(|known| known.compared).unwrap_or(actor.began);
    let runs = workspace.room.runs_during(&workspace.id, compared, clock::now())?;
    if runs.iter().any(|run| run.actor == actor.key && run.effect != Effect::ReadOnly) {
        observe::checkout(workspace, None)?;
    }

    let mut news = Vec::new();
    for (workspace, mut overlap) in overlaps(call, workspace, actor, MAX_FILES)? {
        // A forecast that turns into a conflict is news again.
        let key = |holder: &Holder| {
            format!("{} {}", holder.place != Place::Here && holder.verdict == Verdict::Conflict, holder.key)
        };
        workspace.room.keep_news(actor.key, &workspace.id, &overlap.file_path, &mut overlap.theirs, key)?;
        if let Some(folder) = &folder {
            overlap.file_path = format!("{folder}/{}", overlap.file_path);
        }
        news.extend((!overlap.theirs.is_empty()).then_some(overlap));
    }
    Ok(news)
}

/// The session's `most` newest files that others have changed too, as far as there is time to look. The next
/// look begins with the files that this one did not get to.
pub fn overlaps(
    call: &Call,
    own: &Rc<Workspace>,
    actor: &Actor,
    most: u32,
) -> Result<Vec<(Rc<Workspace>, Overlap)>> {
    let key = format!("overlaps left {} {most}", actor.key);
    let left_before = own.room.recall::<Option<String>>(&key)?.flatten();
    let mut edits = own.room.files_of(&actor.session_id, most)?;
    let first = edits.iter().position(|edit| Some(&edit.file.path) == left_before.as_ref());
    edits.rotate_left(first.unwrap_or(0));

    let (mut overlaps, mut left, deadline) = (Vec::new(), None, call.deadline());
    // A file that has been begun may take half of the time that is kept in reserve.
    let last_moment = deadline + deadline.saturating_duration_since(Instant::now()) / 4;
    let mut last_took = Duration::ZERO;
    for edit in edits {
        let (path, Some(checkout)) = (edit.body.file.path, edit.checkout_id) else { continue };
        let began = Instant::now();
        if began + last_took > deadline {
            faults::skipped(format!("the look for overlaps ran out of time, and will go on at {path}"));
            left = Some(path);
            break;
        }
        let Some(workspace) = call.workspace_by_id(own, &checkout)? else { continue };
        let mut overlap =
            overlap_in(&workspace, &asker(&workspace, actor)?, actor.key, &path, Some(last_moment))?;
        let ours = (Party::session(&actor.developer, &actor.session_id), edit.ts);
        resolutions::drop_settled(&workspace.room, &path, &ours, &mut overlap.theirs)?;
        last_took = began.elapsed();
        if !overlap.theirs.is_empty() {
            overlaps.push((workspace, overlap));
        }
    }
    if left != left_before {
        own.room.remember(&key, &left)?;
    }
    Ok(overlaps)
}
