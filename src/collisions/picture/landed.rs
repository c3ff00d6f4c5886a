//! Telling the work that trunk has taken in from that which is still a side.

use analysis::collision::forecast::contains;
use analysis::content::Version;
use anyhow::Result;
use githook::{Branch, Repo};

use super::sides::Finder;
use super::work::{File, Work};
use crate::workspace::Workspace;

/// The most of trunk's versions of a file that are searched for work which it has taken in.
const MAX_REVISIONS: usize = 100;

impl Finder<'_> {
    /// Whether trunk has all that a checkout has committed, as after a squash.
    pub fn has_landed(&self, work: &Work) -> Result<bool> {
        let Workspace { room, lines, .. } = self.workspace;
        if let Some(short) = work.short.as_deref()
            && let Some(surveyed) = room.branch(&self.workspace.repo_id(), &Branch::local_ref(short))?
            && Some(surveyed.branch.tip) == work.tip
            && surveyed.ts >= self.workspace.settings.horizon()
            && !lines.is_line(short)?
        {
            return Ok(!self.unmerged.contains(&surveyed.branch.name));
        }
        for file in &work.files {
            let now = work.content(file)?.map(|content| content.version());
            if !self.trunk_has(work, file, |_| Ok(now.clone()))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a side changes a file's mode or a submodule in a way that trunk has never had. The survey of branches looks
    /// only at contents.
    pub fn has_work_without_lines(&self, work: &Work) -> Result<bool> {
        let Workspace { repo, lines, .. } = self.workspace;
        let entry = |repo: &Repo, commit, path| {
            anyhow::Ok((repo.mode(commit, path)?, repo.submodule_at(commit, path)?))
        };
        let (trunk, mut paths) =
            (lines.trunk_tip()?, Vec::from_iter(work.submodules.iter().map(|it| &*it.path)));
        for File { path, .. } in &work.files {
            let [was, is] = [work.fork, work.tip].map(|commit| work.repo.mode(commit, path));
            paths.extend(was?.zip(is?).is_some_and(|(was, is)| was != is).then_some(&**path));
        }
        let Some(trunk) = trunk.filter(|_| !paths.is_empty()) else { return Ok(!paths.is_empty()) };
        let gained = repo.commits_between(work.fork.as_slice(), trunk)?;
        for path in paths {
            let own = entry(&work.repo, work.tip, path)?;
            if !gained.iter().any(|(commit, _)| entry(repo, Some(*commit), path).is_ok_and(|it| it == own)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether trunk has ever had a side's change to a file. `theirs` gives the side's version, given one of trunk's.
    pub fn trunk_has(
        &self,
        work: &Work,
        file: &File,
        theirs: impl Fn(&Version) -> Result<Option<Version>>,
    ) -> Result<bool> {
        let Workspace { repo, history, lines, .. } = self.workspace;
        let (Some(trunk), Some(fork)) = (lines.trunk_tip()?, work.fork_of(file)) else { return Ok(false) };
        let start = work.start(file)?.version();
        for revision in history.revisions(repo, Some(fork), trunk, &file.path)?.iter().take(MAX_REVISIONS) {
            let version = repo.past_blob(revision.blob)?.version();
            if theirs(&version)?.is_some_and(|theirs| contains(&version, &start, &theirs)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
