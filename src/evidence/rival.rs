//! What is common to every holder in another tree: the three versions to merge, and whether we have the work already.

use std::cell::OnceCell;

use analysis::blame::blame;
use analysis::content::{Content, Version};
use analysis::fingerprint::Fingerprint;
use analysis::forecast::{self, Forecast, Ours, Theirs, Verdict, contains};
use analysis::holder::{Act, Author, Holder, Place, Source};
use analysis::record::Maker;
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::{Pending, Question, moves, symbols};
use crate::room::Marked;

/// The most versions in our history, and in trunk's, that are searched for a teammate's work.
const MOST_VERSIONS: usize = 100;

/// A content's state, and the path that it was moved to.
pub type State = (u64, Option<String>);

#[derive(Default)]
pub struct Found {
    pub holders: Vec<Holder>,
    /// The states of the file that have been dealt with, so that one piece of work is one holder.
    pub states: Vec<State>,
    /// The branches that other checkouts have out, with their HEADs.
    pub checked_out: Vec<(String, ObjectId)>,
}

impl Found {
    /// Adds a branch's holder. A copy of a branch from before an amend or a rebase is the same work over again, so
    /// of the two only the graver is kept, or else the one that was found first.
    pub fn add(&mut self, new: Holder) {
        let is_same = |known: &&mut Holder| {
            known.key == new.key
                && (known.author.developer == new.author.developer
                    || new.spots.iter().any(|hunk| known.spots.contains(hunk)))
        };
        match self.holders.iter_mut().find(is_same) {
            Some(known) if new.verdict > known.verdict => *known = new,
            Some(_) => (),
            None => self.holders.push(new),
        }
    }
}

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

    fn overlap_verdict(&self) -> Result<Verdict> {
        if let Some(verdict) = self.overlap_verdict.get() {
            return Ok(*verdict);
        }
        let verdict = self.question.site.repo.overlap_verdict(&self.question.look.path)?;
        Ok(*self.overlap_verdict.get_or_init(|| verdict))
    }

    /// Where we left trunk.
    fn fork(&self) -> Result<Option<ObjectId>> {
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

    /// The later of a common base and a fork from trunk.
    fn later(&self, base: Option<ObjectId>, fork: Option<ObjectId>) -> Result<Option<ObjectId>> {
        Ok(match (base, fork) {
            (Some(base), Some(fork)) if !self.question.site.is_in(base, fork)? => Some(base),
            _ => fork.or(base),
        })
    }

    /// Meets the history that ends at `tip` in `repo`. Trunk's own work begins at the base.
    pub fn meet(&self, repo: &Repo, tip: Option<ObjectId>, is_trunk: bool) -> Result<Meeting> {
        let Question { site, look, .. } = self.question;
        let base_commit = tip.map_or(Ok(None), |tip| site.common_base(repo, tip))?;
        let fork = tip.filter(|_| !is_trunk).map_or(Ok(None), |tip| site.fork(repo, tip))?;
        let start_commit = self.later(base_commit, fork)?;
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

    pub fn forecast(&self, meeting: &Meeting, theirs: &Version) -> Result<Forecast> {
        let Question { site, look, pending, .. } = self.question;
        let Some(base) = &meeting.base else {
            return Ok(Forecast { spots: vec![vec![0]], ..Forecast::default() });
        };
        let our_start = match self.later(meeting.base_commit, self.fork()?)? {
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

    /// The reported author of their work, from `edits`: the newest who is not the asker.
    pub fn reported_author(
        &self,
        meeting: &Meeting,
        theirs: &Content,
        edits: &[Marked],
    ) -> Result<Authorship> {
        let question = self.question;
        if edits.is_empty() {
            return Ok(Authorship::Unreported);
        }
        let marks: Vec<_> = edits.iter().map(|edit| &edit.marks).collect();
        let pieces = blame(&Fingerprint::of(&meeting.start), &Fingerprint::of(theirs), &marks);
        let mut indexes: Vec<Option<usize>> = pieces.iter().map(|piece| piece.author).collect();
        if indexes.is_empty() {
            indexes.push(edits.iter().position(|edit| edit.state == theirs.state()));
        }
        indexes.sort_unstable();
        indexes.dedup();
        let mut unreported = indexes.contains(&None);
        for at in indexes.into_iter().flatten() {
            match question
                .site
                .room
                .record(edits[at].seq)?
                .map(|record| question.author(&record))
                .transpose()?
            {
                Some(author) if question.asker.owns(&author) => (),
                Some(author) if author.maker != Maker::Unknown => return Ok(Authorship::Teammate(author)),
                _ => unreported = true,
            }
        }
        Ok(if unreported { Authorship::Unreported } else { Authorship::Asker })
    }

    /// The author of the newest commit of theirs that changed `path`.
    pub fn commit_author(&self, meeting: &Meeting, repo: &Repo, tip: ObjectId, path: &str) -> Result<Author> {
        let newest = self
            .question
            .site
            .revisions(repo, meeting.start_commit, tip, path)?
            .first()
            .map(|revision| revision.commit);
        let commit = repo.commit(newest.unwrap_or(tip))?;
        Ok(Author::of_commit(commit.author, commit.id.to_string(), commit.subject, commit.ts))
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
        let excerpt = forecast.their_side.zip(text).map(|(lines, text)| {
            let side = text.lines().skip(lines.start as usize).take(lines.len().min(8));
            side.map(|line| String::from_utf8_lossy(&line[..line.len().min(400)]).trim().to_owned())
                .collect::<Vec<_>>()
                .join(" ⏎ ")
        });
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

    /// Names their work by its branch where that tells it from ours, so that it keeps its name when it is
    /// committed, pushed, or seen from another side.
    pub fn key(&self, branch: Option<&str>, otherwise: &str) -> String {
        match branch.filter(|branch| Some(*branch) != self.question.site.head.branch.as_deref()) {
            Some(branch) => format!("branch:{branch}"),
            None => otherwise.to_owned(),
        }
    }
}

pub enum Authorship {
    /// All of it is the asker's own.
    Asker,
    Teammate(Author),
    Unreported,
}

impl Authorship {
    /// The author and the source, or `None` for the asker's own work. `from_git` says what git knows.
    pub fn or_else(
        self,
        source: Source,
        from_git: impl FnOnce() -> Result<Author>,
    ) -> Result<Option<(Author, Source)>> {
        Ok(match self {
            Self::Asker => None,
            Self::Teammate(author) => Some((author, Source::Room)),
            Self::Unreported => Some((from_git()?, source)),
        })
    }
}

/// A version of the file on this machine.
pub struct Rival<'a> {
    pub key: String,
    pub place: Place,
    pub branch: Option<String>,
    pub repo: &'a Repo,
    pub tip: Option<ObjectId>,
    pub content: Content,
    /// Where they moved the file. `content` is then what is at the new path.
    pub moved_to: Option<String>,
}

impl Rival<'_> {
    pub fn state(&self) -> State {
        (self.content.state(), self.moved_to.clone())
    }

    /// Whether there is work here that we lack.
    pub fn has_news(&self, ours: &OurSide<'_>, meeting: &Meeting) -> Result<bool> {
        let look = ours.question.look;
        if ours.lacks_move(self.moved_to.as_deref(), self.place == Place::Trunk)? {
            return Ok(true);
        }
        let is_untouched = self.content == meeting.start
            || meeting.base.as_ref().map_or(self.content == Content::Absent, |base| self.content == *base);
        if is_untouched || self.content == look.content {
            return Ok(false);
        }
        let theirs = self.content.version();
        Ok(!ours.has(meeting, self.place == Place::Trunk, |_| Some(theirs.clone()))?)
    }

    pub fn into_holder(
        self,
        ours: &OurSide<'_>,
        meeting: &Meeting,
        author: Author,
        source: Source,
    ) -> Result<Holder> {
        ours.met.borrow_mut().push(symbols::Version {
            key: self.key.clone(),
            base: meeting.base_commit,
            start: meeting.start.clone(),
            now: self.content.clone(),
        });
        let act = self.moved_to.filter(|to| *to != ours.question.look.path).map_or(Act::Changed, Act::Moved);
        let holder = Holder {
            branch: self.branch,
            act,
            ..Holder::new(self.key, author, source, self.place, &meeting.path)
        };
        ours.holder(holder, meeting, &self.content.version(), Some(&self.content))
    }
}
