//! Surveying the repositories inside a checkout in which something has changed.

use analysis::shell::Effect;
use anyhow::{Context, Result};
use githook::{Checkout, Status, resolve_links};

use super::Reach;
use crate::base::settings::Settings;
use crate::base::{clock, faults};
use crate::observe;
use crate::store::room::{Run, aliases};
use crate::workspace::{Workspace, nested};

/// Runs after the comparison of the working tree, which notes the repositories that git does not track.
pub fn survey(workspace: &Workspace, reach: Reach) -> Result<()> {
    let ours = workspace.checkout();
    let listed = std::fs::metadata(ours.top.join(".gitmodules")).and_then(|file| file.modified()).ok();
    let mut folders =
        workspace.room.memo(&format!("submodules {} {listed:?}", workspace.id), || Ok(ours.submodules()?))?;
    folders.extend(observe::nested::known(workspace)?);
    folders.sort();
    folders.dedup();
    // A link could lead back to this checkout.
    let tops = folders.iter().map(|folder| ours.top.join(folder)).filter(|top| *top == resolve_links(top));
    for inner in tops.filter_map(|top| Checkout::at(&top)).filter(|inner| nested::is_within(inner, ours)) {
        let top = inner.top.clone();
        look_into(workspace, inner, reach)
            .with_context(|| format!("passed over {}", top.display()))
            .unwrap_or_else(faults::fault);
    }
    Ok(())
}

fn look_into(outer: &Workspace, checkout: Checkout, reach: Reach) -> Result<()> {
    let settings = Settings::of(&checkout);
    if settings.disabled {
        return Ok(());
    }
    // Only a repository with work in it gets a room, and git's status leaves out what its submodules hold.
    let Status { files: dirty, repositories } = checkout.status(&[])?;
    let holds_more = !repositories.is_empty() || checkout.top.join(".gitmodules").exists();
    if dirty.is_empty() && !holds_more && !aliases::has_room(&outer.home, &checkout) {
        return Ok(());
    }
    let inner = Workspace::open_carefully(checkout, settings)?;
    let known = inner.room.checkout(&inner.id)?.unwrap_or_default();
    let has_changed = !dirty.is_empty()
        || known.head != inner.head.commit.map(|id| id.to_string())
        || !inner.room.dirty_snapshots(&inner.id)?.is_empty();
    if !has_changed && !holds_more {
        return super::prune(&inner);
    }
    let now = clock::now();
    share_commands(outer, &inner, known.compared.unwrap_or(now - analysis::credit::MAX_COMMAND), now)?;
    super::within(&inner, reach, None).and(crate::team::waking::wake(&inner, None)).and(inner.room.tidy())
}

/// A command that ran in the outer checkout may have written in the inner one without naming it, as a script does.
fn share_commands(outer: &Workspace, inner: &Workspace, since: i64, now: i64) -> Result<()> {
    let there = inner.room.runs_during(&inner.id, since, now)?;
    for run in outer.room.runs_during(&outer.id, since, now)? {
        let (session_id, agent_id) = (&run.author.session_id, run.author.agent_id.as_deref());
        let is_same = |other: &Run| other.call == run.call && other.author.session_id == *session_id;
        if run.effect == Effect::ReadOnly || there.iter().any(is_same) {
            continue;
        }
        nested::admit(outer, inner, session_id, agent_id)?;
        let Some(actor) = inner.room.actor(session_id, agent_id)? else { continue };
        let mut author = run.author.clone();
        (author.checkout_id, author.developer) = (Some(inner.id.clone()), actor.developer);
        author.body.task.hint = author.body.task.hint.filter(|_| inner.settings.share_hints);
        // No hook will end this copy, so a command that is still running is copied again by the next survey.
        inner.room.save_run(&Run {
            checkout: inner.id.clone(),
            actor: actor.key,
            call: format!("outer {}", run.call),
            started: run.started,
            ended: run.ended.or(Some(now)),
            effect: run.effect,
            author,
            ..Run::default()
        })?;
    }
    Ok(())
}
