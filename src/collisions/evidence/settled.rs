//! Whether we have a teammate's work already, and whether it will be merged again all the same.

use analysis::collision::forecast::contains;
use analysis::content::{Content, Version};
use analysis::merge::Mode;
use anyhow::Result;
use githook::{Changed, ObjectId, Repo};

use super::ours::{MergeBases, OurSide};

/// The most versions in our history, and in trunk's, that a hook searches for a teammate's work.
const MAX_VERSIONS: usize = 100;

impl OurSide<'_> {
    /// Whether their work is in this checkout or on trunk, now or in any version since. `theirs` gives their
    /// version for comparing with one of ours.
    pub fn has(
        &self,
        bases: &MergeBases,
        is_trunk: bool,
        theirs: impl Fn(&Version) -> Option<Version>,
    ) -> Result<bool> {
        let start = bases.start.version();
        let holds =
            |version: &Version| theirs(version).is_some_and(|theirs| contains(version, &start, &theirs));
        Ok(holds(self.now()) || self.has_had(bases, is_trunk, holds)?)
    }

    /// The same for a version on this machine. What history says of it is the same before every edit, so it is kept.
    pub fn has_content(&self, bases: &MergeBases, is_trunk: bool, content: &Content) -> Result<bool> {
        let (start, theirs) = (bases.start.version(), content.version());
        let holds = |version: &Version| contains(version, &start, &theirs);
        let search = || self.has_had(bases, is_trunk, holds);
        if holds(self.now()) {
            return Ok(true);
        }
        if bases.is_unmerged || is_trunk {
            return search();
        }
        let tips = [
            bases.base_commit,
            bases.start_commit,
            self.workspace.head.commit,
            self.workspace.lines.trunk_tip()?,
        ];
        let about = (
            tips,
            bases.start.state(),
            content.state(),
            self.query.deadline.is_some(),
            &bases.path,
            self.path,
        );
        self.room
            .memo(&format!("had {:x}", xxhash_rust::xxh3::xxh3_128(format!("{about:?}").as_bytes())), search)
    }

    fn has_had(&self, bases: &MergeBases, is_trunk: bool, holds: impl Fn(&Version) -> bool) -> Result<bool> {
        let trunk = self.workspace.lines.trunk_tip()?.filter(|_| !is_trunk);
        // What trunk has never had can only have come in a commit of our own.
        let spans = match bases.is_unmerged {
            true => [
                (self.query.later(bases.base_commit, self.fork()?)?, self.workspace.head.commit),
                (None, None),
            ],
            false => [(bases.base_commit, self.workspace.head.commit), (bases.start_commit, trunk)],
        };
        for (since, tip) in spans {
            let Some(tip) = tip.filter(|_| since.is_some()) else { continue };
            let mut revisions = self.history.revisions(self.repo, since, tip, &bases.path)?;
            if bases.path != self.path {
                // Our move took the file from their path, which is not their deletion arriving.
                revisions.retain(|revision| revision.blob.is_some());
                revisions.extend(self.history.revisions(self.repo, since, tip, self.path)?);
            }
            if Some(tip) == trunk {
                for name in self.names_on_trunk()? {
                    let moved = self.history.revisions(self.repo, since, tip, name)?;
                    revisions.extend(moved.into_iter().filter(|revision| revision.blob.is_some()));
                }
            }
            for revision in revisions.iter().take(self.query.deadline.map_or(usize::MAX, |_| MAX_VERSIONS)) {
                if holds(&self.repo.blob(revision.blob)?.version()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether they moved the file `to` a path where neither trunk nor this checkout has it.
    pub fn lacks_move(&self, bases: &MergeBases, to: Option<&str>, is_trunk: bool) -> Result<bool> {
        let Some(to) = to else { return Ok(false) };
        let moved_on_trunk = !is_trunk && self.on_trunk(to)?.is_some();
        let we_moved_it_too = to == self.path
            || (self.file.content == Content::Absent && self.repo.checkout.top.join(to).exists());
        // We have trunk's move and one of our own, and git pairs the file with ours.
        let is_outdone = bases.base_path != self.path && self.repo.blob_id(self.fork()?, to)?.is_some();
        Ok((!moved_on_trunk || is_outdone) && !we_moved_it_too)
    }

    /// Whether their move `to` a path is their own work, and not one that they took from trunk.
    pub fn is_their_move(&self, bases: &MergeBases, to: Option<&str>) -> Result<bool> {
        let Some(to) = to.filter(|to| *to != self.path) else { return Ok(false) };
        Ok(self.repo.blob_id(bases.start_commit, to)?.is_none())
    }

    /// Whether both sides moved the file `to` one path. Under its old name it would seem to be one that we deleted.
    pub fn is_old_name(&self, to: Option<&str>) -> bool {
        let is_there =
            |to: &str| to != self.path && self.repo.checkout.top.join(to).symlink_metadata().is_ok();
        self.file.content == Content::Absent && to.is_some_and(is_there)
    }

    /// Whether their file's `mode` is the one that they started from, or one that this branch or trunk has.
    pub fn has_mode(&self, bases: &MergeBases, mode: Mode) -> Result<bool> {
        let start = bases.start_mode;
        let mut known = Vec::new();
        for commit in [self.workspace.head.commit, self.workspace.lines.trunk_tip()?] {
            known.extend(self.repo.mode(commit, self.path)?);
        }
        Ok(start == Some(mode) || known.contains(&mode) || (known.is_empty() && start.is_none()))
    }

    /// Whether the commits up to `tip` have any change that this checkout and trunk both lack. They will then be merged,
    /// and git will compare the files that came in by a squash or a cherry-pick along with the rest.
    pub fn goes_on(&self, repo: &Repo, tip: ObjectId, start: Option<ObjectId>) -> Result<bool> {
        let trunk = self.workspace.lines.trunk_tip()?;
        let is_had = |change: &Changed| -> Result<bool> {
            let mode = repo.mode(Some(tip), &change.path)?;
            if change.from.is_none()
                && self.repo.blob_id(trunk, &change.path)? == change.new
                && self.repo.mode(trunk, &change.path)? == mode
            {
                return Ok(true);
            }
            self.at(&change.path, |ours| {
                let (bases, theirs) = (ours.meet(repo, Some(tip), false)?, repo.blob(change.new)?.version());
                Ok(ours.has(&bases, false, |_| Some(theirs.clone()))?
                    && mode.map_or(Ok(true), |mode| ours.has_mode(&bases, mode))?)
            })
        };
        let key = format!("goes on {tip} {start:?} {:?} {trunk:?}", self.workspace.head.commit);
        self.room.memo(&key, || {
            for change in repo.changes_between(&[(start, tip)])?.into_iter().flatten() {
                if !is_had(&change)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }
}
