//! Which pairs of sides make largely the same change.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use analysis::collision::Place;
use analysis::content::Content;
use analysis::same_change::{FileChange, is_same, is_telling, readable};
use anyhow::Result;
use githook::ObjectId;

use super::found::Found;
use super::merges::Ancestry;
use super::work::{File, Work};
use crate::base::faults;
use crate::collisions::evidence::generated;
use crate::workspace::Workspace;

/// Two sides that share more files are compared in full only if they are alike in a sample of those.
const MAX_UNSAMPLED: u16 = 100;
const SAMPLE: usize = 16;
/// The most common files that are named for one pair.
const MAX_NAMED: usize = 30;

/// Those that do, each with files that both change. One that cannot be compared is logged and left out.
pub fn among(
    workspace: &Workspace,
    works: &[Work],
    ancestry: &Ancestry<'_>,
    found: &Found,
) -> BTreeMap<[usize; 2], Vec<String>> {
    let files: Vec<BTreeMap<&str, &File>> = works
        .iter()
        .map(|work| {
            work.files.iter().map(|file| (file.was.as_ref().unwrap_or(&file.path).as_str(), file)).collect()
        })
        .collect();
    let paths: Vec<BTreeSet<&str>> = files.iter().map(|files| files.keys().copied().collect()).collect();
    let mut changes = Changes { workspace, works, ancestry, files: &files, known: HashMap::new() };
    let is_placed = Vec::from_iter(
        works.iter().map(|work| work.top.is_some() || work.files.iter().any(|it| work.fork_of(it).is_some())),
    );
    let common =
        |[a, b]: [usize; 2]| paths[a].intersection(&paths[b]).copied().filter(|path| is_telling(path));
    let is_duplicate = |sides: &[usize; 2]| {
        let [a, b] = sides.map(|at| &works[at]);
        // A branch and its pushed copy from before a rebase are one piece of work.
        let are_copies =
            a.short.is_some() && a.short == b.short && [a, b].iter().any(|it| it.side.place == Place::Branch);
        if are_copies || sides.iter().any(|at| !is_placed[*at]) {
            return false;
        }
        let mut are_alike = |paths: [&BTreeSet<&str>; 2]| {
            let change = |side: usize, path: &str| changes.of([sides[side], sides[1 - side]], path);
            is_same(paths, change).map_err(faults::fault).unwrap_or(false)
        };
        let shared = found.tally(*sides).shared;
        let sample = || {
            let both = paths[sides[0]].intersection(&paths[sides[1]]).copied();
            BTreeSet::from_iter(both.step_by(usize::from(shared) / SAMPLE))
        };
        (shared <= MAX_UNSAMPLED || are_alike([&sample(); 2])) && are_alike(sides.map(|at| &paths[at]))
    };
    let named = |sides: [usize; 2]| {
        (sides, common(sides).take(MAX_NAMED).map(|path| files[sides[0]][path].path.clone()).collect())
    };
    found.sharing().filter(is_duplicate).map(named).collect()
}

struct Changes<'a> {
    workspace: &'a Workspace,
    works: &'a [Work],
    ancestry: &'a Ancestry<'a>,
    /// Each side's, by their paths where it left trunk.
    files: &'a [BTreeMap<&'a str, &'a File>],
    /// By the side, the commit that its change starts from, and the path.
    known: HashMap<(usize, Option<ObjectId>, String), Rc<FileChange>>,
}

impl Changes<'_> {
    /// What the first side has done to a file since the commits that it shares with the second.
    fn of(&mut self, [at, other_at]: [usize; 2], path: &str) -> Result<Rc<FileChange>> {
        let (work, other) = (&self.works[at], &self.works[other_at]);
        let (file, theirs) = (self.files[at][path], self.files[other_at].get(path).copied());
        let start = self.start((work, file), (other, theirs))?;
        let key = (at, start, path.to_owned());
        let has_donor = file.report().is_some() && theirs.is_some_and(|theirs| theirs.report().is_none());
        if self.share_unfetched_commits((work, file), (other, theirs))? {
            return Ok(Rc::default());
        } else if let Some(known) = self.known.get(&key).filter(|_| !has_donor) {
            return Ok(known.clone());
        }
        if generated(self.workspace, &file.path)?.is_some() {
            return Ok(Rc::default());
        }
        let before = match work.repo.content(start, path)? {
            Content::Absent => work.repo.content(start, &file.path)?,
            before => before,
        };
        if let Some(after) = work.content(file)? {
            return Ok(self
                .known
                .entry(key)
                .or_insert(Rc::new(FileChange::of(path, &before, &after)))
                .clone());
        }
        // Another machine's lines are known only where the other side has written the same.
        let donor = theirs.map_or(Ok(None), |theirs| other.content(theirs))?.unwrap_or(Content::Absent);
        let fetched = work.repo.content(work.tip_of(file), path)?;
        let after =
            work.rebuilt(file, &[&donor.version()])?.map(|it| readable(&it, &[&before, &fetched, &donor]));
        let after = after.filter(|_| start.is_some());
        let unknown = || Content::opaque(&at.to_le_bytes());
        let change = Rc::new(FileChange::of(path, &before, &after.unwrap_or_else(unknown)));
        if !has_donor {
            self.known.insert(key, change.clone());
        }
        Ok(change)
    }

    fn start(
        &self,
        (work, file): (&Work, &File),
        (other, theirs): (&Work, Option<&File>),
    ) -> Result<Option<ObjectId>> {
        let (fork, any) = (work.fork_of(file), theirs.or(other.files.first()));
        let tips = work.tip_of(file).zip(any.and_then(|it| other.tip_of(it)));
        let Some((tip, other_tip)) = tips.filter(|(tip, _)| Some(*tip) != fork) else { return Ok(fork) };
        let bases = self.ancestry.bases((&work.repo, tip), (&other.repo, other_tip))?;
        let forks = [fork, any.and_then(|it| other.fork_of(it))];
        bases.first().map_or(Ok(fork), |base| self.ancestry.start(&work.repo, *base, forks).map(Some))
    }

    /// Whether a footprint starts from before a commit that both sides have, so that its lines would count for both.
    fn share_unfetched_commits(
        &self,
        ours: (&Work, &File),
        (other, theirs): (&Work, Option<&File>),
    ) -> Result<bool> {
        let (Workspace { repo, history, .. }, Some(theirs)) = (self.workspace, theirs) else {
            return Ok(false);
        };
        let has = |(work, file): (&Work, &File), commit: ObjectId| {
            work.tip_of(file)
                .filter(|tip| repo.has(*tip) && repo.has(commit))
                .map_or(Ok(false), |tip| history.is_in(commit, tip))
        };
        for (one, other) in [(ours, (other, theirs)), ((other, theirs), ours)] {
            for commit in one.1.report().iter().flat_map(|report| &report.commits) {
                let is_reported = other.1.report().is_some_and(|report| report.commits.contains(commit));
                if (is_reported || has(other, *commit)?) && !has(one, *commit)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
