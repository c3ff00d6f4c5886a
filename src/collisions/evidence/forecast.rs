//! Picking the three versions to merge, and putting the forecast into a holder.

use analysis::collision::forecast::{Forecast, Ours, Theirs};
use analysis::collision::judge::{Merge, Modes, Moves};
use analysis::collision::{Act, Holder, Verdict};
use analysis::content::{Content, Version};
use analysis::declaration;
use analysis::merge::Mode;
use analysis::same_change::{is_same_in, readable};
use anyhow::Result;
use githook::ObjectId;

use super::bases::{RenameCase, stored};
use super::ours::{MergeBases, OurSide};
use super::{Pending, folders};

impl OurSide<'_> {
    /// The commit at which our own work begins, and the file's path there.
    fn start<'a>(&'a self, bases: &'a MergeBases) -> Result<(Option<ObjectId>, &'a str)> {
        let commit = self.query.later(bases.base_commit, self.fork()?)?;
        let has_our_path = commit != bases.base_commit && self.repo.blob_id(commit, self.path)?.is_some();
        Ok((commit, if has_our_path { self.path } else { &bases.base_path }))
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
        let Some(base) = &bases.base else {
            return Ok(Forecast { spots: vec![vec![0]], ..Forecast::default() });
        };
        let (start_commit, start_path) = self.start(bases)?;
        let base_mode = bases.base_mode.unwrap_or_default();
        let (our_start, our_start_mode) = match start_commit == bases.base_commit {
            true => (base.clone(), bases.base_mode),
            false => stored(self.repo, start_commit, start_path)?,
        };
        let base_version = base.version();
        let unless_base = |content: &Content| (content != base).then(|| content.version());
        let (our_start, their_start) = (unless_base(&our_start), unless_base(&bases.start));
        let [our_start, their_start] =
            [&our_start, &their_start].map(|it| it.as_ref().unwrap_or(&base_version));
        let certain = !matches!(self.query.pending, Pending::Unknown);
        let their_start_mode = bases.start_mode.unwrap_or_default();
        let we_moved = bases.base_path != self.path && self.repo.blob_id(self.fork()?, self.path)?.is_none();
        let is_theirs_alone =
            [&base_version, self.next(), theirs].map(|it| *it == Version::Absent) == [true, true, false];
        let merge = Merge {
            rules: self.rules()?,
            base: &base_version,
            ours: Ours { start: our_start, now: self.now(), next: self.next(), certain },
            theirs: Theirs { start: their_start, now: theirs },
            modes: Modes {
                base: base_mode,
                ours: [our_start_mode.unwrap_or_default(), self.mode()?],
                theirs: [their_start_mode, mode.unwrap_or(their_start_mode)],
            },
            moves: Moves {
                we_moved,
                we_alone_moved: we_moved && bases.path != self.path,
                they_moved: moved,
                are_ignored: (we_moved || moved) && !self.repo.merge_follows_moves(),
                is_stranded: is_theirs_alone
                    && folders::is_in_a_folder_we_moved(self.workspace, &bases.path)?,
                decided: self.verdict_on_rename_case(bases, theirs, moved),
            },
        };
        Ok(merge.judge())
    }

    /// The verdict, where the file's name decides it.
    pub fn verdict_on_rename_case(
        &self,
        bases: &MergeBases,
        theirs: &Version,
        moved: bool,
    ) -> Option<Verdict> {
        let [we_keep, they_keep] = [self.next(), theirs].map(|side| *side != Version::Absent);
        let is_apart = moved || bases.path != self.path;
        match bases.rename_case? {
            RenameCase::Copied(verdict) => Some(verdict),
            RenameCase::Doubled => Some(Verdict::Unknown),
            RenameCase::SetAside => {
                (we_keep != they_keep || (we_keep && is_apart)).then_some(Verdict::Conflict)
            }
        }
    }

    /// Whether their work on the file is largely what ours is, or will be after the pending edit.
    fn is_same_change(&self, bases: &MergeBases, theirs: &Version, text: Option<&Content>) -> Result<bool> {
        let ours = match self.query.pending {
            Pending::Known { content, exact: true, .. } => content,
            _ => &self.file.content,
        };
        let (commit, path) = self.start(bases)?;
        let start = match &bases.base {
            Some(base) if commit == bases.base_commit => base.clone(),
            _ => self.repo.content(commit, path)?,
        };
        let theirs = text.cloned().unwrap_or_else(|| readable(theirs, &[&bases.start, ours]));
        Ok(is_same_in(self.path, [[&start, ours], [&bases.start, &theirs]]))
    }

    /// Completes a holder with the forecast against `theirs`, whose text is given where it is on this machine.
    pub fn holder(
        &self,
        holder: Holder,
        bases: &MergeBases,
        (theirs, mode): (&Version, Option<Mode>),
        text: Option<&Content>,
    ) -> Result<Holder> {
        let mut forecast = self.forecast(bases, theirs, mode, matches!(holder.act, Act::Moved(_)))?;
        forecast.clash.is_duplicate =
            forecast.verdict == Verdict::Conflict && self.is_same_change(bases, theirs, text)?;
        let act = match holder.act {
            Act::Changed if *theirs == Version::Absent => Act::Deleted,
            Act::Changed if bases.base == Some(Content::Absent) => Act::Created,
            other => other,
        };
        let excerpt =
            forecast.their_side.zip(text).map(|(lines, text)| analysis::text::excerpt(text, &lines));
        let has_file = matches!(act, Act::Changed | Act::AboutToWrite | Act::Moved(_));
        let conflict = forecast.clash.at.first().or(forecast.conflicts.first()).filter(|_| has_file);
        Ok(Holder {
            declaration: conflict.and_then(|lines| declaration::around(&self.file.content, lines)),
            act,
            verdict: forecast.verdict,
            lines: forecast.lines,
            conflicts: forecast.conflicts,
            clash: forecast.clash,
            excerpt: excerpt.filter(|text| !text.is_empty()),
            spots: forecast.spots,
            ..holder
        })
    }
}
