//! Picking the three versions to merge, and putting the forecast into a holder.

use analysis::content::{Content, Version};
use analysis::forecast::{self, Forecast, Ours, Theirs, Verdict};
use analysis::holder::{Act, Holder};
use anyhow::Result;

use super::ours::{Meeting, OurSide};
use super::{Pending, Question};

impl OurSide<'_> {
    fn forecast(&self, meeting: &Meeting, theirs: &Version) -> Result<Forecast> {
        let Question { site, look, pending, .. } = self.question;
        let Some(base) = &meeting.base else {
            return Ok(Forecast { spots: vec![vec![0]], ..Forecast::default() });
        };
        let our_start = match self.question.later(meeting.base_commit, self.fork()?)? {
            commit if commit == meeting.base_commit => base.clone(),
            commit => match site.repo.content(commit, &look.path)? {
                Content::Absent => site.repo.content(commit, &meeting.path)?,
                content => content,
            },
        };
        let base_version = base.version();
        let unless_base = |content: &Content| (content != base).then(|| content.version());
        let (our_start, their_start) = (unless_base(&our_start), unless_base(&meeting.start));
        let certain = !matches!(pending, Pending::Unknown);
        let ours = Ours {
            start: our_start.as_ref().unwrap_or(&base_version),
            now: self.now(),
            next: self.next(),
            certain,
        };
        Ok(forecast::forecast(
            &base_version,
            ours,
            Theirs { start: their_start.as_ref().unwrap_or(&base_version), now: theirs },
        ))
    }

    /// Completes a holder with the forecast against `theirs`, whose text is given where it is on this machine.
    pub fn holder(
        &self,
        holder: Holder,
        meeting: &Meeting,
        theirs: &Version,
        text: Option<&Content>,
    ) -> Result<Holder> {
        let mut forecast = self.forecast(meeting, theirs)?;
        let act = match holder.act {
            Act::Changed if *theirs == Version::Absent => Act::Deleted,
            Act::Changed if meeting.base == Some(Content::Absent) => Act::Created,
            other => other,
        };
        let Question { site, look, .. } = self.question;
        if forecast.their_side.is_some() {
            forecast.verdict = self.overlap_verdict()?;
            if forecast.verdict != Verdict::Conflict {
                (forecast.conflicts, forecast.their_side) = (Vec::new(), None);
            }
        }
        // Git cannot merge our move with their deletion, or with their move to another place.
        if matches!(act, Act::Deleted | Act::Moved(_))
            && meeting.path != look.path
            && site.repo.blob_id(self.fork()?, &look.path)?.is_none()
        {
            forecast.verdict = Verdict::Conflict;
        }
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
