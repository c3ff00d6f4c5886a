//! A change that no edit accounts for: a shell command's, a person's, git's or nobody's.

use analysis::blame::Marks;
use analysis::content::Content;
use analysis::credit::MAX_COMMAND;
use analysis::edit::summary;
use analysis::record::{Edit, Provenance, Record, WORKTREE_TOOL};
use analysis::shell::Effect;
use anyhow::Result;

use super::moved;
use super::step::Step;
use crate::base::{clock, ids};
use crate::observe::cause::credited;
use crate::observe::{saves, withheld};
use crate::store::link;
use crate::store::room::{Intent, Origin, Reason, Run};
use crate::workspace::branch_of;

impl Step<'_> {
    pub(super) fn found(&self, landed: &[Intent], origin: Origin, more: usize) -> Result<()> {
        let (workspace, file, now) = (self.workspace, self.file, clock::now());
        let (modified, when) =
            githook::changed_at(&workspace.checkout().top.join(&file.path)).unwrap_or((now, now..=now));
        let arrived =
            if self.is_move() { moved::arrived_at(workspace, &file.path, self.before.ts)? } else { None };
        let (written, when) = arrived.map_or((modified, when), |when| (*when.start(), when));
        // A folder's time is that of its last change, so a deletion may have come any time before.
        let is_deleted = file.content == Content::Absent;
        let earliest =
            if is_deleted { self.before.ts.max(*when.start() - MAX_COMMAND) } else { *when.start() };
        let run = credited(workspace, &file.path, &when, earliest)?;
        let marks = self.rest(landed).without(&self.returned);
        // All deletions of a file look alike, so an earlier one says nothing of who made this one.
        let is_deleted_by_a_command = is_deleted && run.is_some();
        let is_plain_write = run.as_ref().is_some_and(|(_, writes)| *writes);
        let is_new_work = file.is_dirty()
            && ((landed.is_empty() && self.returned.is_empty()) || marks != Marks::default())
            && run.as_ref().is_none_or(|(run, _)| run.effect != Effect::Git)
            && (is_deleted_by_a_command || !self.is_recorded()?)
            && (is_plain_write
                || !workspace.repo.made_by_git(&file.path, &file.content, file.head.is_some(), modified)?);
        if is_new_work {
            let (mut record, origin) = match &run {
                Some((run, _)) => (self.credited_record(run, *when.start()), origin),
                None if let Some(save) = saves::record(workspace, file, &when)? => (save, origin),
                None => self.authorless_record(written.clamp(self.before.ts.min(now), now), origin)?,
            };
            let summary = if is_deleted { Some("deleted".to_owned()) } else { record.body.summary };
            record.body.summary = summary.map(|summary| summary::with_overflow(summary, more));
            record.id =
                ids::of_record(&[&workspace.id, &file.path, &format!("{} {when:?}", file.content.state())]);
            let marks = if is_plain_write { self.or_layout(marks) } else { marks };
            let ts = *when.start();
            let is_kept_back = !is_plain_write
                && (withheld::pauses::withhold_found(workspace, file, self.before.ts, ts)?
                    || link::is_before_acceptance(&workspace.room, ts)?);
            self.append(record, origin, &marks, is_kept_back)?;
        }
        let Some((run, _)) = run else { return Ok(()) };
        if file.is_dirty() || self.before.dirty {
            // Nothing could be forecast of it beforehand. It may also have ended a conflict.
            self.batch
                .add(move || workspace.room.set_due(run.actor, &workspace.id, &file.path, Reason::Written));
        }
        self.note_own(run.actor, &[])
    }

    fn credited_record(&self, run: &Run, ts: i64) -> Record<Edit> {
        let ts = ts.max(run.author.ts).min(run.ended.unwrap_or(i64::MAX));
        Record { ts, branch: branch_of(&self.workspace.head), ..run.edit_of(&self.file.path) }
    }

    fn authorless_record(&self, ts: i64, origin: Origin) -> Result<(Record<Edit>, Origin)> {
        let workspace = self.workspace;
        let known = workspace.room.checkout(&workspace.id)?.unwrap_or_default();
        let was_there_first = known.since.is_none_or(|since| ts < since);
        let was_here = self.file.head.is_some()
            || (self.before.state != 0 && self.file.content.bytes().is_some() && !self.is_move());
        // Untracked files that predate agentmash are mostly litter, and a formatter's work is no news.
        let is_noise = (was_there_first && self.file.head.is_none())
            || (was_here && self.before.print.changes(&self.file.print).is_empty());
        let summary = summary::of_worktree(was_there_first, clock::now() - ts);
        let found = workspace.recorder.authorless_record(Provenance::of_tool(WORKTREE_TOOL))?;
        let record = Record { ts, ..found.editing(&self.file.path, Some(summary)) };
        Ok((record, if is_noise || !workspace.settings.share_worktree { Origin::Private } else { origin }))
    }
}
