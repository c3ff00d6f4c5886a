//! Picking the three versions to merge, and putting the forecast into a holder.

use analysis::collision::forecast::{Forecast, Ours, Theirs};
use analysis::collision::judge::{Merge, Modes, Moves};
use analysis::collision::{Act, Holder, Verdict};
use analysis::content::{Content, Version};
use analysis::merge::Mode;
use anyhow::Result;
use githook::ObjectId;

use super::bases::Tangle;
use super::ours::{MergeBases, OurSide};
use super::{PathQuery, Pending, folders};

impl OurSide<'_> {
    /// The commit at which our own work begins, and the file's path there.
    fn start<'a>(&'a self, bases: &'a MergeBases) -> Result<(Option<ObjectId>, &'a str)> {
        let PathQuery { workspace, file, .. } = self.query;
        let commit = self.query.later(bases.base_commit, self.fork()?)?;
        let has_our_path =
            commit != bases.base_commit && workspace.repo.blob_id(commit, &file.path)?.is_some();
        Ok((commit, if has_our_path { &file.path } else { &bases.base_path }))
    }

    /// Merges our file with theirs, which they have `moved` to another path than ours or not. Without a `mode`,
    /// theirs is taken to be the one that they started from.
    pub fn forecast(
        &self,
        bases: &MergeBases,
        theirs: &Version,
        mode: Option<Mode>,
        moved: bool,
    ) -> Result<Forecast> {
        let PathQuery { workspace, file, pending, .. } = self.query;
        let Some(base) = &bases.base else {
            return Ok(Forecast { spots: vec![vec![0]], ..Forecast::default() });
        };
        let (start_commit, start_path) = self.start(bases)?;
        let our_start = match start_commit == bases.base_commit {
            true => base.clone(),
            false => workspace.repo.content(start_commit, start_path)?,
        };
        let base_version = base.version();
        let unless_base = |content: &Content| (content != base).then(|| content.version());
        let (our_start, their_start) = (unless_base(&our_start), unless_base(&bases.start));
        let [our_start, their_start] =
            [&our_start, &their_start].map(|it| it.as_ref().unwrap_or(&base_version));
        let certain = !matches!(pending, Pending::Unknown);
        let base_mode = bases.base_mode.unwrap_or_default();
        let our_start_mode = match start_commit == bases.base_commit {
            true => base_mode,
            false => workspace.repo.mode(start_commit, start_path)?.unwrap_or_default(),
        };
        let their_start_mode = bases.start_mode.unwrap_or_default();
        let we_moved =
            bases.base_path != file.path && workspace.repo.blob_id(self.fork()?, &file.path)?.is_none();
        let is_theirs_alone =
            [&base_version, self.next(), theirs].map(|it| *it == Version::Absent) == [true, true, false];
        let merge = Merge {
            rules: self.rules()?,
            base: &base_version,
            ours: Ours { start: our_start, now: self.now(), next: self.next(), certain },
            theirs: Theirs { start: their_start, now: theirs },
            modes: Modes {
                base: base_mode,
                ours: [our_start_mode, self.mode()?],
                theirs: [their_start_mode, mode.unwrap_or(their_start_mode)],
            },
            moves: Moves {
                we_moved,
                we_alone_moved: we_moved && bases.path != file.path,
                they_moved: moved,
                are_ignored: (we_moved || moved) && !workspace.repo.merge_follows_moves(),
                is_stranded: is_theirs_alone && folders::is_in_a_folder_we_moved(workspace, &bases.path)?,
                decided: self.verdict_on_tangle(bases, theirs, moved),
            },
        };
        Ok(merge.judge())
    }

    /// The verdict, where the file's name decides it.
    pub fn verdict_on_tangle(&self, bases: &MergeBases, theirs: &Version, moved: bool) -> Option<Verdict> {
        let [we_keep, they_keep] = [self.next(), theirs].map(|side| *side != Version::Absent);
        let is_apart = moved || bases.path != self.query.file.path;
        match bases.tangle? {
            Tangle::Copied(verdict) => Some(verdict),
            Tangle::Doubled => Some(Verdict::Unknown),
            Tangle::SetAside => (we_keep != they_keep || (we_keep && is_apart)).then_some(Verdict::Conflict),
        }
    }

    /// Completes a holder with the forecast against `theirs`, whose text is given where it is on this machine.
    pub fn holder(
        &self,
        holder: Holder,
        bases: &MergeBases,
        theirs: &Version,
        text: Option<&Content>,
    ) -> Result<Holder> {
        self.holder_with_mode(holder, bases, (theirs, None), text)
    }

    pub fn holder_with_mode(
        &self,
        holder: Holder,
        bases: &MergeBases,
        (theirs, mode): (&Version, Option<Mode>),
        text: Option<&Content>,
    ) -> Result<Holder> {
        let forecast = self.forecast(bases, theirs, mode, matches!(holder.act, Act::Moved(_)))?;
        let act = match holder.act {
            Act::Changed if *theirs == Version::Absent => Act::Deleted,
            Act::Changed if bases.base == Some(Content::Absent) => Act::Created,
            other => other,
        };
        let excerpt =
            forecast.their_side.zip(text).map(|(lines, text)| analysis::text::excerpt(text, &lines));
        let enclosing = |lines: &analysis::diff::Lines| {
            analysis::declaration::enclosing(&self.query.file.content, lines.start)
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
