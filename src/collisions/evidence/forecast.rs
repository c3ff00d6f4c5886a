//! Picking the three versions to merge, and putting the forecast into a holder.

use analysis::collision::forecast::{self, Forecast, Ours, Theirs};
use analysis::collision::{Act, Holder, Verdict};
use analysis::content::{Content, Version};
use analysis::merge::{Entry, Mode, modes_conflict};
use anyhow::Result;
use githook::ObjectId;

use super::bases::Tangle;
use super::ours::{MergeBases, OurSide};
use super::{PathQuery, Pending, folders};

impl OurSide<'_> {
    /// The commit at which our own work begins, and the file's path there.
    fn start<'a>(&'a self, meeting: &'a MergeBases) -> Result<(Option<ObjectId>, &'a str)> {
        let PathQuery { workspace, look, .. } = self.question;
        let commit = self.question.later(meeting.base_commit, self.fork()?)?;
        let has_our_path =
            commit != meeting.base_commit && workspace.repo.blob_id(commit, &look.path)?.is_some();
        Ok((commit, if has_our_path { &look.path } else { &meeting.base_path }))
    }

    /// Merges our file with theirs, which they have `moved` to another path than ours or not. Without a `mode`,
    /// theirs is taken to be the one that they started from.
    pub fn forecast(
        &self,
        meeting: &MergeBases,
        theirs: &Version,
        mode: Option<Mode>,
        moved: bool,
    ) -> Result<Forecast> {
        let PathQuery { workspace, look, pending, .. } = self.question;
        let Some(base) = &meeting.base else {
            return Ok(Forecast { spots: vec![vec![0]], ..Forecast::default() });
        };
        let (start_commit, start_path) = self.start(meeting)?;
        let our_start = match start_commit == meeting.base_commit {
            true => base.clone(),
            false => workspace.repo.content(start_commit, start_path)?,
        };
        let base_version = base.version();
        let unless_base = |content: &Content| (content != base).then(|| content.version());
        let (our_start, their_start) = (unless_base(&our_start), unless_base(&meeting.start));
        let [our_start, their_start] =
            [&our_start, &their_start].map(|it| it.as_ref().unwrap_or(&base_version));
        let certain = !matches!(pending, Pending::Unknown);
        let ours = Ours { start: our_start, now: self.now(), next: self.next(), certain };
        let mut forecast = forecast::forecast(
            self.rules()?,
            &base_version,
            ours,
            Theirs { start: their_start, now: theirs },
        );

        let base = Entry { mode: meeting.base_mode.unwrap_or_default(), version: &base_version };
        let our_start = match start_commit == meeting.base_commit {
            true => base,
            false => Entry {
                mode: workspace.repo.mode(start_commit, start_path)?.unwrap_or_default(),
                version: our_start,
            },
        };
        let their_start = Entry { mode: meeting.start_mode.unwrap_or_default(), version: their_start };
        let ours = Entry { mode: self.mode()?, version: self.next() };
        let theirs = Entry { mode: mode.unwrap_or(their_start.mode), version: theirs };
        let we_changed = !ours.is_same(&our_start) || self.next() != self.now();
        let they_changed = !theirs.is_same(&their_start);
        let we_moved =
            meeting.base_path != look.path && workspace.repo.blob_id(self.fork()?, &look.path)?.is_none();
        let we_alone_moved = we_moved && meeting.path != look.path;
        let is_gone = |side: Entry<'_>| *side.version == Version::Absent;
        // Git cannot merge a move with a deletion, or with a move to another place.
        let moves_conflict = (we_moved && (moved || is_gone(theirs)))
            || (((we_alone_moved && they_changed) || (moved && we_changed && !is_gone(ours)))
                && !workspace.repo.merge_follows_moves());
        let is_theirs_alone = is_gone(base) && is_gone(ours) && !is_gone(theirs);
        if moves_conflict
            || (we_changed && they_changed && modes_conflict(base, ours, theirs))
            || (is_theirs_alone && folders::is_in_a_folder_we_moved(workspace, &meeting.path)?)
        {
            forecast.verdict = Verdict::Conflict;
        }
        match self.verdict_on_tangle(meeting, theirs.version, moved) {
            Some(verdict @ (Verdict::Unknown | Verdict::Clean)) => {
                (forecast.verdict, forecast.conflicts, forecast.their_side) = (verdict, Vec::new(), None)
            }
            verdict => forecast.verdict = verdict.unwrap_or(forecast.verdict),
        }
        Ok(forecast)
    }

    /// The verdict, where the file's name decides it.
    pub fn verdict_on_tangle(&self, meeting: &MergeBases, theirs: &Version, moved: bool) -> Option<Verdict> {
        let [we_keep, they_keep] = [self.next(), theirs].map(|side| *side != Version::Absent);
        let is_apart = moved || meeting.path != self.question.look.path;
        match meeting.tangle? {
            Tangle::Copied(verdict) => Some(verdict),
            Tangle::Doubled => Some(Verdict::Unknown),
            Tangle::SetAside => (we_keep != they_keep || (we_keep && is_apart)).then_some(Verdict::Conflict),
        }
    }

    /// Completes a holder with the forecast against `theirs`, whose text is given where it is on this machine.
    pub fn holder(
        &self,
        holder: Holder,
        meeting: &MergeBases,
        theirs: &Version,
        text: Option<&Content>,
    ) -> Result<Holder> {
        self.holder_with_mode(holder, meeting, (theirs, None), text)
    }

    pub fn holder_with_mode(
        &self,
        holder: Holder,
        meeting: &MergeBases,
        (theirs, mode): (&Version, Option<Mode>),
        text: Option<&Content>,
    ) -> Result<Holder> {
        let forecast = self.forecast(meeting, theirs, mode, matches!(holder.act, Act::Moved(_)))?;
        let act = match holder.act {
            Act::Changed if *theirs == Version::Absent => Act::Deleted,
            Act::Changed if meeting.base == Some(Content::Absent) => Act::Created,
            other => other,
        };
        let excerpt =
            forecast.their_side.zip(text).map(|(lines, text)| analysis::text::excerpt(text, &lines));
        let enclosing = |lines: &analysis::diff::Lines| {
            analysis::declaration::enclosing(&self.question.look.content, lines.start)
        };
        Ok(Holder {
            declaration: forecast
                .conflicts
                .first()
                .filter(|_| matches!(act, Act::Changed | Act::AboutToWrite | Act::Moved(_)))
                .and_then(enclosing),
            act,
            verdict: forecast.verdict,
            lines: forecast.lines,
            conflicts: forecast.conflicts,
            excerpt: excerpt.filter(|text| !text.is_empty()),
            spots: forecast.spots,
            ..holder
        })
    }
}
