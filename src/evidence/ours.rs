//! Our side against any other tree: where the histories meet, and whether we have their work already.

use std::cell::OnceCell;

use analysis::content::{Content, Version};
use analysis::forecast::{Verdict, contains};
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::{Question, moves, symbols};

/// The most versions in our history, and in trunk's, that are searched for a teammate's work.
const MOST_VERSIONS: usize = 100;

/// Our side of every merge. Nothing is worked out until some rival needs it.
pub struct OurSide<'a> {
    pub question: &'a Question<'a>,
    /// The versions that have turned out to be holders.
    pub met: symbols::Versions,
    versions: OnceCell<(Version, Option<Version>)>,
    former_name: OnceCell<Option<String>>,
    overlap_verdict: OnceCell<Verdict>,
}

/// Where a rival's history meets ours and trunk's.
#[derive(Debug, Clone)]
pub struct Meeting {
    /// The file's path on their side, which is not ours if we have moved it.
    pub path: String,
    pub base_commit: Option<ObjectId>,
    /// `None` when there is no common base.
    pub base: Option<Content>,
    /// Where their own work begins: their fork from trunk, or the base if that is later.
    pub start_commit: Option<ObjectId>,
    pub start: Content,
}

impl<'a> OurSide<'a> {
    pub fn new(question: &'a Question<'a>) -> Self {
        Self {
            question,
            met: symbols::Versions::default(),
            versions: OnceCell::new(),
            former_name: OnceCell::new(),
            overlap_verdict: OnceCell::new(),
        }
    }

    pub fn overlap_verdict(&self) -> Result<Verdict> {
        if let Some(verdict) = self.overlap_verdict.get() {
            return Ok(*verdict);
        }
        let verdict = self.question.site.repo.overlap_verdict(&self.question.look.path)?;
        Ok(*self.overlap_verdict.get_or_init(|| verdict))
    }

    /// Where we left trunk.
    pub fn fork(&self) -> Result<Option<ObjectId>> {
        let site = self.question.site;
        site.head.commit.map_or(Ok(None), |head| site.fork(&site.repo, head))
    }

    /// The path that the file has on trunk, if we have moved it.
    pub fn former_name(&self) -> Result<Option<&String>> {
        let Question { site, look, .. } = self.question;
        if self.former_name.get().is_none() {
            let is_new = look.content != Content::Absent
                && site.repo.blob_id(site.trunk()?.map(|trunk| trunk.tip), &look.path)?.is_none();
            let _ = self.former_name.set(if is_new {
                moves::former_name(site, look, self.fork()?)?
            } else {
                None
            });
        }
        Ok(self.former_name.get().and_then(Option::as_ref))
    }

    pub fn now(&self) -> &Version {
        &self.versions().0
    }

    pub fn next(&self) -> &Version {
        self.versions().1.as_ref().unwrap_or(self.now())
    }

    fn versions(&self) -> &(Version, Option<Version>) {
        self.versions.get_or_init(|| (self.question.look.content.version(), self.question.next_version()))
    }

    /// Meets the history that ends at `tip` in `repo`. Trunk's own work begins at the base.
    pub fn meet(&self, repo: &Repo, tip: Option<ObjectId>, is_trunk: bool) -> Result<Meeting> {
        let Question { site, look, .. } = self.question;
        let base_commit = tip.map_or(Ok(None), |tip| site.common_base(repo, tip))?;
        let fork = tip.filter(|_| !is_trunk).map_or(Ok(None), |tip| site.fork(repo, tip))?;
        let start_commit = self.question.later(base_commit, fork)?;
        let path = match repo.blob_id(tip, &look.path)? {
            Some(_) => None,
            None => moves::former_name(site, look, base_commit)?,
        };
        let path = path.unwrap_or_else(|| look.path.clone());
        // Two checkouts without any commit start from nothing, which is a base they share.
        let has_base = base_commit.is_some() || (tip.is_none() && site.head.commit.is_none());
        let base = has_base.then(|| site.repo.content(base_commit, &path)).transpose()?;
        Ok(Meeting { start: site.repo.content(start_commit, &path)?, path, base_commit, base, start_commit })
    }

    /// Whether their work is in this checkout or on trunk, now or in any version since. `theirs` gives their
    /// version for comparing with one of ours.
    pub fn has(
        &self,
        meeting: &Meeting,
        is_trunk: bool,
        theirs: impl Fn(&Version) -> Option<Version>,
    ) -> Result<bool> {
        let Question { site, look, .. } = self.question;
        let start = meeting.start.version();
        let holds =
            |version: &Version| theirs(version).is_some_and(|theirs| contains(version, &start, &theirs));
        if holds(self.now()) {
            return Ok(true);
        }
        let trunk = site.trunk()?.filter(|_| !is_trunk).map(|trunk| trunk.tip);
        for (since, tip) in [(meeting.base_commit, site.head.commit), (meeting.start_commit, trunk)] {
            let Some(tip) = tip.filter(|_| since.is_some()) else { continue };
            let mut revisions = site.revisions(&site.repo, since, tip, &meeting.path)?;
            if meeting.path != look.path {
                // Our move took the file from their path, which is not their deletion arriving.
                revisions.retain(|revision| revision.blob.is_some());
                revisions.extend(site.revisions(&site.repo, since, tip, &look.path)?);
            }
            for revision in revisions.iter().take(MOST_VERSIONS) {
                if holds(&site.repo.blob(revision.blob)?.version()) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether they moved the file `to` a path where neither trunk nor this checkout has it.
    pub fn lacks_move(&self, to: Option<&str>, is_trunk: bool) -> Result<bool> {
        let (Question { site, look, .. }, Some(to)) = (self.question, to) else { return Ok(false) };
        let moved_on_trunk =
            !is_trunk && site.repo.blob_id(site.trunk()?.map(|trunk| trunk.tip), to)?.is_some();
        let we_moved_it_too =
            to == look.path || (look.content == Content::Absent && site.checkout().top.join(to).exists());
        Ok(!moved_on_trunk && !we_moved_it_too)
    }

    /// Names their work by its branch where that tells it from ours, so that it keeps its name when it is
    /// committed, pushed, or seen from another side.
    pub fn key(&self, branch: Option<&str>, otherwise: &str) -> String {
        match branch.filter(|branch| Some(*branch) != self.question.site.head.branch.as_deref()) {
            Some(branch) => format!("branch:{branch}"),
            None => otherwise.to_owned(),
        }
    }
}
