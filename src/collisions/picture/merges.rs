//! Merging two sides' versions of one file.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, hash_map};
use std::rc::Rc;

use analysis::collision::forecast::{Forecast, Ours, Theirs};
use analysis::collision::judge::{Merge, Modes, Moves};
use analysis::collision::{Verdict, clash};
use analysis::content::{Content, Version};
use analysis::declaration;
use analysis::diff::{self, Lines};
use analysis::merge::{Driver, Mode, Rules};
use analysis::picture::{Kind, Meeting};
use anyhow::Result;
use githook::{ObjectId, Repo};

use super::work::{File, Work};
use crate::base::once;
use crate::collisions::evidence::merged_base;
use crate::workspace::Workspace;

/// One side's version of a file.
pub struct Entry<'a> {
    /// The side's place among all.
    pub at: usize,
    pub work: &'a Work,
    pub file: File,
    /// Another machine has said too little of it for any verdict.
    pub is_blind: bool,
    /// `None` on another machine.
    loaded: OnceCell<Option<(Content, Version)>>,
    mode: OnceCell<Mode>,
    /// For a text that has stayed at its path: its blob where the side left trunk, and the lines of that which it changes.
    changed: OnceCell<Option<(ObjectId, Vec<Lines>)>>,
}

impl<'a> Entry<'a> {
    pub fn new(at: usize, work: &'a Work, file: File) -> Self {
        let is_blind = file.report().is_some_and(|report| report.against.is_none());
        let (loaded, mode, changed) = Default::default();
        Self { at, work, file, is_blind, loaded, mode, changed }
    }

    fn mode(&self) -> Result<Mode> {
        once::get_or_try(&self.mode, || self.work.mode(&self.file)).copied()
    }

    fn loaded(&self) -> Result<Option<&(Content, Version)>> {
        let load = || Ok(self.work.content(&self.file)?.map(|content| (content.clone(), content.version())));
        Ok(once::get_or_try(&self.loaded, load)?.as_ref())
    }

    /// `other` is the other side's version, in which the same change can be recognised.
    fn version(&self, other: Option<&Version>) -> Result<Option<std::borrow::Cow<'_, Version>>> {
        Ok(match self.loaded()? {
            Some((_, version)) => Some(std::borrow::Cow::Borrowed(version)),
            None => self.work.rebuilt(&self.file, other.as_slice())?.map(std::borrow::Cow::Owned),
        })
    }
}

/// Where sides' histories meet, each pair of commits worked out once.
pub struct Ancestry<'a> {
    workspace: &'a Workspace,
    bases: RefCell<HashMap<[ObjectId; 2], Rc<[ObjectId]>>>,
}

impl<'a> Ancestry<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace, bases: RefCell::default() }
    }

    /// Newest first.
    pub fn bases(
        &self,
        (repo, tip): (&Repo, ObjectId),
        (other_repo, other): (&Repo, ObjectId),
    ) -> Result<Rc<[ObjectId]>> {
        let key = [tip.min(other), tip.max(other)];
        if let Some(known) = self.bases.borrow().get(&key) {
            return Ok(known.clone());
        }
        let bases: Rc<[ObjectId]> = match self.workspace.lines.trunk_tip()? {
            _ if tip == other => vec![tip],
            Some(trunk) if trunk == other => self.workspace.history.merge_bases(trunk, repo, tip)?,
            _ => repo.merge_bases(&[tip], other_repo, other)?,
        }
        .into();
        self.bases.borrow_mut().insert(key, bases.clone());
        Ok(bases)
    }

    /// Where a side's own work begins as against another's: its fork, or their base if that is later.
    pub fn start(&self, repo: &Repo, base: ObjectId, forks: [Option<ObjectId>; 2]) -> Result<ObjectId> {
        Ok(match forks {
            [Some(fork), other]
                if other == Some(base) || self.bases((repo, base), (repo, fork))?.contains(&base) =>
            {
                fork
            }
            _ => base,
        })
    }
}

/// The merges of one file. Many pairs share a base, so its versions are kept.
pub struct Merges<'a> {
    ancestry: &'a Ancestry<'a>,
    path: &'a str,
    rules: Rules,
    /// What each base has at that path.
    blobs: RefCell<HashMap<ObjectId, Option<ObjectId>>>,
    versions: RefCell<HashMap<(ObjectId, String), Rc<Stored>>>,
}

type Stored = (Version, Option<Mode>);

impl<'a> Merges<'a> {
    pub fn new(ancestry: &'a Ancestry<'a>, path: &'a str) -> Result<Self> {
        Ok(Self {
            ancestry,
            path,
            blobs: RefCell::default(),
            rules: ancestry.workspace.history.merge_rules(path)?,
            versions: RefCell::default(),
        })
    }

    fn stored(&self, repo: &Repo, commit: ObjectId, path: &str) -> Result<Rc<Stored>> {
        let Some(blob) = repo.blob_id(Some(commit), path)? else {
            return Ok(Rc::new((Version::Absent, None)));
        };
        let mode = repo.mode(Some(commit), path)?;
        let key = (blob, format!("{mode:?}"));
        if let Some(known) = self.versions.borrow().get(&key) {
            return Ok(known.clone());
        }
        let stored = Rc::new((repo.blob(Some(blob))?.version(), mode));
        self.versions.borrow_mut().insert(key, stored.clone());
        Ok(stored)
    }

    /// The file in a commit, and its path there, which is the first of `paths` that has one.
    fn find<'p>(
        &self,
        repo: &Repo,
        commit: ObjectId,
        paths: &[&'p String],
    ) -> Result<(Rc<Stored>, &'p String)> {
        for path in paths {
            let stored = self.stored(repo, commit, path)?;
            if stored.1.is_some() {
                return Ok((stored, path));
            }
        }
        Ok((Rc::new((Version::Absent, None)), paths[0]))
    }

    fn changed<'e>(&self, entry: &'e Entry<'_>) -> Result<Option<&'e (ObjectId, Vec<Lines>)>> {
        let Entry { work, file, .. } = entry;
        let find = || {
            let fork = work.fork_of(file).filter(|_| file.path == self.path && !file.is_moved());
            let Some((fork, blob)) = fork.zip(work.repo.blob_id(fork, self.path)?) else { return Ok(None) };
            let (start, now) = (self.stored(&work.repo, fork, self.path)?, entry.version(None)?);
            let (Version::Lines(start), Some(Version::Lines(now))) = (&start.0, now.as_deref()) else {
                return Ok(None);
            };
            Ok(Some((blob, self.rules.diff(start, now).into_iter().map(|hunk| hunk.before).collect())))
        };
        Ok(once::get_or_try(&entry.changed, find)?.as_ref())
    }

    /// Whether both change one version of a text, in lines that do not touch. Most pairs do, and need no diff of their own.
    fn lie_apart(&self, a: &Entry<'_>, b: &Entry<'_>) -> Result<bool> {
        let (Driver::Text, Some((blob, ours)), Some((other_blob, theirs))) =
            (self.rules.driver, self.changed(a)?, self.changed(b)?)
        else {
            return Ok(false);
        };
        let touches = |lines: &Lines| {
            let next = theirs.get(theirs.partition_point(|it| it.end < lines.start));
            next.is_some_and(|it| diff::touches(it, lines))
        };
        let tips = a.work.tip_of(&a.file).zip(b.work.tip_of(&b.file));
        let Some((one, other)) = tips.filter(|_| blob == other_blob && !ours.iter().any(touches)) else {
            return Ok(false);
        };
        let [base] = self.ancestry.bases((&a.work.repo, one), (&b.work.repo, other))?[..] else {
            return Ok(false);
        };
        let in_base = match self.blobs.borrow_mut().entry(base) {
            hash_map::Entry::Occupied(known) => *known.get(),
            hash_map::Entry::Vacant(new) => *new.insert(a.work.repo.blob_id(Some(base), self.path)?),
        };
        Ok(in_base == Some(*blob) && a.mode()? == b.mode()?)
    }

    /// What is wrong between two sides' versions of one file, if anything.
    pub fn meet(&self, a: &Entry<'_>, b: &Entry<'_>) -> Result<Option<Meeting>> {
        if self.lie_apart(a, b)? {
            return Ok(None);
        }
        let (Ancestry { workspace, .. }, repo) = (self.ancestry, &*a.work.repo);
        let meeting = |verdict, kind| Meeting {
            other_path: (b.file.path != a.file.path).then(|| b.file.path.clone()),
            ..Meeting::new(&a.file.path, verdict, kind)
        };
        let unknown = || Ok(Some(meeting(Verdict::Unknown, Kind::SameLines)));
        let Some(ours) = a.version(b.loaded()?.map(|(_, version)| version))? else { return unknown() };
        let Some(theirs) = b.version(Some(&ours))? else { return unknown() };
        let modes = [a.mode()?, b.mode()?];
        let is_one_path = a.file.path == b.file.path;
        if ours == theirs && (*ours == Version::Absent || (is_one_path && modes[0] == modes[1])) {
            return Ok(None);
        }
        let tips = a.work.tip_of(&a.file).zip(b.work.tip_of(&b.file));
        let bases =
            tips.map(|(one, other)| self.ancestry.bases((repo, one), (&b.work.repo, other))).transpose()?;
        let Some((&base_commit, older)) = bases.as_deref().and_then(<[_]>::split_first) else {
            // Two checkouts without any commit start from nothing, which is a base they share.
            let are_unborn =
                a.work.top.is_some() && b.work.top.is_some() && a.work.tip.or(b.work.tip).is_none();
            return if are_unborn { Ok(Some(meeting(Verdict::Conflict, Kind::BothAdd))) } else { unknown() };
        };
        let paths: Vec<&String> =
            [&a.file.was, &b.file.was].into_iter().flatten().chain([&a.file.path, &b.file.path]).collect();
        let (mut base, base_path) = self.find(repo, base_commit, &paths)?;
        if !older.is_empty() && workspace.repo.has(base_commit) {
            let (content, mode) =
                merged_base(workspace, self.rules, &[&[base_commit], older].concat(), base_path)?;
            base = Rc::new((content.version(), mode));
        }
        let forks = [a.work.fork_of(&a.file), b.work.fork_of(&b.file)];
        let start = |entry: &Entry<'_>, forks| {
            let (repo, file) = (&*entry.work.repo, &entry.file);
            match self.ancestry.start(repo, base_commit, forks)? {
                start if start == base_commit => anyhow::Ok((base.clone(), base_path.clone())),
                start => {
                    let (stored, path) =
                        self.find(repo, start, &[file.was.as_ref().unwrap_or(&file.path)])?;
                    Ok((stored, path.clone()))
                }
            }
        };
        let [(our_start, our_path), (their_start, their_path)] =
            [start(a, forks)?, start(b, [forks[1], forks[0]])?];
        // One that has only what the other was built on has nothing to merge.
        let is_idle = |(version, mode): (&Version, Mode), start: &Stored, is_in_place: bool| {
            *version == start.0 && is_in_place && start.1.is_none_or(|was| was == mode)
        };
        if is_idle((&ours, modes[0]), &our_start, our_path == a.file.path)
            || is_idle((&theirs, modes[1]), &their_start, their_path == b.file.path)
        {
            return Ok(None);
        }

        let has_moved = |entry: &Entry<'_>, version: &Version| {
            base.1.is_some() && entry.file.path != *base_path && *version != Version::Absent
        };
        let (we_moved, they_moved) = (has_moved(a, &ours), has_moved(b, &theirs) && !is_one_path);
        let forecast = Merge {
            rules: self.rules,
            base: &base.0,
            ours: Ours { start: &our_start.0, now: &ours, next: &ours, certain: true },
            theirs: Theirs { start: &their_start.0, now: &theirs },
            modes: Modes {
                base: base.1.unwrap_or_default(),
                ours: [our_start.1.unwrap_or_default(), modes[0]],
                theirs: [their_start.1.unwrap_or_default(), modes[1]],
            },
            moves: Moves {
                we_moved,
                we_alone_moved: we_moved && !is_one_path && !they_moved,
                they_moved,
                are_ignored: (we_moved || they_moved) && !workspace.repo.merge_follows_moves(),
                ..Moves::default()
            },
        }
        .judge();
        if forecast.verdict == Verdict::Clean {
            return Ok(None);
        } else if forecast.verdict == Verdict::Unknown || self.hides_shared_commits(a, b, base_commit)? {
            return unknown();
        }
        let kind = match forecast.clash.kind {
            _ if [&*ours, &*theirs].contains(&&Version::Absent) => Kind::Delete,
            Some(clash::Kind::BothAdd) => Kind::BothAdd,
            None if base.1.is_none() => Kind::BothAdd,
            None if !is_one_path => Kind::Move,
            _ => Kind::SameLines,
        };
        Ok(Some(with_lines(meeting(Verdict::Conflict, kind), &forecast, a.loaded()?.map(|it| &it.0), &ours)))
    }

    /// Whether another machine's footprint starts from before a commit that both sides have. Its lines would then seem
    /// to conflict with the other's copy of them.
    fn hides_shared_commits(&self, a: &Entry<'_>, b: &Entry<'_>, base: ObjectId) -> Result<bool> {
        let Workspace { repo, history, .. } = self.ancestry.workspace;
        for (one, other) in [(a, b), (b, a)] {
            let tip = other.work.tip_of(&other.file).filter(|tip| repo.has(*tip));
            for commit in one.file.report().iter().flat_map(|report| &report.commits) {
                let is_reported = other.file.report().is_some_and(|report| report.commits.contains(commit));
                let is_shared = is_reported || tip.map_or(Ok(false), |tip| history.is_in(*commit, tip))?;
                if is_shared && !history.is_in(*commit, base)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn with_lines(meeting: Meeting, forecast: &Forecast, text: Option<&Content>, version: &Version) -> Meeting {
    let conflicts = &forecast.clash.at;
    let lines = conflicts.iter().map(|lines| diff::numbered(lines, version.lines().len() as u32)).collect();
    let mut declarations: Vec<String> =
        conflicts.iter().take(8).filter_map(|at| declaration::around(text?, at)).collect();
    declarations.dedup();
    Meeting { lines, declarations, ..meeting }
}
