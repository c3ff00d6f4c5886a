//! Which sides meet in which files. A file is known by the path that trunk has it at, whoever has moved it since.

use std::collections::{BTreeMap, BTreeSet};

use analysis::collision::Verdict;
use analysis::merge::moved_folder;
use analysis::path::{covers, folder};
use analysis::picture::{Kind, Meeting};
use anyhow::{Context, Result};

use super::found::Found;
use super::merges::{Ancestry, Entry, Merges};
use super::work::{File, State, Work};
use crate::base::faults;
use crate::workspace::Workspace;

/// A side's place among all, and one of its files.
type Holding<'a> = (usize, &'a File);

pub struct Paths<'a> {
    workspace: &'a Workspace,
    works: &'a [Work],
    trunk: Option<(usize, &'a Work)>,
    by_identity: BTreeMap<String, Vec<Holding<'a>>>,
    /// The files that sides have added or moved, by where they put them.
    arrivals: BTreeMap<&'a str, Vec<Holding<'a>>>,
}

impl<'a> Paths<'a> {
    pub fn of(workspace: &'a Workspace, works: &'a [Work]) -> Result<Self> {
        let trunk = works.iter().enumerate().find(|(_, work)| work.side.is_trunk());
        let mut paths =
            Self { workspace, works, trunk, by_identity: BTreeMap::new(), arrivals: BTreeMap::new() };
        let (trunk_tip, mut left) = (trunk.and_then(|(_, trunk)| trunk.tip), Vec::new());
        for (at, work) in works.iter().enumerate() {
            for file in &work.files {
                match (&file.was, work.fork_of(file).zip(trunk_tip)) {
                    (Some(was), Some(span)) if workspace.repo.blob_id(trunk_tip, was)?.is_none() => {
                        left.push((at, file, was, span))
                    }
                    (was, _) => paths
                        .by_identity
                        .entry(was.as_ref().unwrap_or(&file.path).clone())
                        .or_default()
                        .push((at, file)),
                }
                if file.was.as_ref() != Some(&file.path) && !work.is_deleted(file)? {
                    paths.arrivals.entry(&file.path).or_default().push((at, file));
                }
            }
        }
        workspace.history.expect_renames(left.iter().map(|(.., span)| *span))?;
        for (at, file, was, (fork, trunk)) in left {
            let on_trunk = workspace.history.new_name(&workspace.repo, fork, trunk, was)?;
            paths.by_identity.entry(on_trunk.unwrap_or_else(|| was.clone())).or_default().push((at, file));
        }
        Ok(paths)
    }

    /// A file that cannot be compared is logged, and the rest go on.
    pub fn compare(&self, ancestry: &Ancestry<'_>, found: &mut Found) -> Result<()> {
        for (path, holdings) in &self.by_identity {
            let compared = self.compare_file(ancestry, path, holdings, found);
            compared
                .with_context(|| format!("could not compare the sides in {path}"))
                .unwrap_or_else(faults::fault);
        }
        self.find_paths_taken_twice(found)?;
        if self.workspace.repo.merge_stops_at_moved_folders() {
            self.find_moved_folders(found)?;
        }
        Ok(())
    }

    fn compare_file(
        &self,
        ancestry: &Ancestry<'_>,
        path: &str,
        holdings: &[Holding<'_>],
        found: &mut Found,
    ) -> Result<()> {
        let repo = &self.workspace.repo;
        let mut behind = Vec::new();
        for (at, file) in holdings {
            let (fork, was) = (self.works[*at].fork_of(file), file.was.as_deref().unwrap_or(&file.path));
            let entry = |commit, path| anyhow::Ok((repo.blob_id(commit, path)?, repo.mode(commit, path)?));
            // Where another machine left trunk at a commit that we lack, our trunk has nothing that theirs had not.
            let trunk = self.trunk.and_then(|(_, trunk)| trunk.tip).filter(|_| fork.is_some());
            behind.push(trunk.is_some() && (was != path || entry(fork, was)? != entry(trunk, path)?));
        }
        if holdings.len() == 1 && !behind[0] {
            return Ok(());
        }
        let merges = Merges::new(ancestry, path)?;
        let entries: Vec<_> =
            holdings.iter().map(|(at, file)| Entry::new(*at, &self.works[*at], (*file).clone())).collect();
        let on_trunk = File { was: None, path: path.to_owned(), state: State::Committed };
        let trunk = self.trunk.map(|(at, trunk)| Entry::new(at, trunk, on_trunk));
        for (at, entry) in entries.iter().enumerate() {
            for other in entries[at + 1..].iter().chain(trunk.as_ref().filter(|_| behind[at])) {
                let [a, b] = if entry.at < other.at { [entry, other] } else { [other, entry] };
                let worst = if a.is_blind || b.is_blind { Verdict::Unknown } else { Verdict::Conflict };
                if a.at != b.at && found.share([a.at, b.at], worst) {
                    merges.meet(a, b)?.into_iter().for_each(|meeting| found.add([a.at, b.at], meeting));
                }
            }
        }
        Ok(())
    }

    /// Two different files at one path, and a file where another side has a folder.
    fn find_paths_taken_twice(&self, found: &mut Found) -> Result<()> {
        for (path, holdings) in &self.arrivals {
            let inner = format!("{path}/");
            let below =
                self.arrivals.range(inner.as_str()..).take_while(|(other, _)| other.starts_with(&inner));
            let below: Vec<_> = below.flat_map(|(_, holdings)| holdings).collect();
            for (nth, (at, file)) in holdings.iter().enumerate() {
                let work = &self.works[*at];
                let is_another = |(_, other): &&Holding<'_>| other.was != file.was;
                for (other_at, other) in
                    holdings[nth + 1..].iter().filter(is_another).chain(below.iter().copied())
                {
                    let rival = &self.works[*other_at];
                    if at != other_at
                        && (other.path != file.path || work.content(file)? != rival.content(other)?)
                    {
                        let kind =
                            if file.is_moved() || other.is_moved() { Kind::Move } else { Kind::BothAdd };
                        found.add_unordered([(*at, &file.path), (*other_at, &other.path)], kind);
                    }
                }
                if let Some((trunk_at, trunk)) = self.trunk
                    && self.is_taken_on_trunk(work, file, trunk)?
                {
                    let kind = if file.is_moved() { Kind::Move } else { Kind::BothAdd };
                    found.add([*at, trunk_at], Meeting::new(path, Verdict::Conflict, kind));
                }
            }
        }
        Ok(())
    }

    /// Whether trunk has since put something else where a side has put a file. A new file at the very path of a new one
    /// is merged like any other.
    fn is_taken_on_trunk(&self, work: &Work, file: &File, trunk: &Work) -> Result<bool> {
        let (repo, path, Some(fork)) = (&self.workspace.repo, &file.path, work.fork_of(file)) else {
            return Ok(false);
        };
        let is_new_file = |path: &str| {
            anyhow::Ok(repo.blob_id(trunk.tip, path)?.is_some() && repo.blob_id(Some(fork), path)?.is_none())
        };
        for (at, _) in path.match_indices('/') {
            if is_new_file(&path[..at])? {
                return Ok(true);
            }
        }
        let keeps_the_old = file.was.as_ref().map_or(Ok(None), |was| repo.blob_id(trunk.tip, was))?.is_some();
        Ok((repo.folder_id(trunk.tip, path)?.is_some() && repo.folder_id(Some(fork), path)?.is_none())
            || (keeps_the_old
                && is_new_file(path)?
                && work.content(file)? != Some(repo.content(trunk.tip, path)?)))
    }

    /// A file that one side has put in a folder which another has moved. Git stops to ask whether it should follow.
    fn find_moved_folders(&self, found: &mut Found) -> Result<()> {
        let Workspace { repo, history, .. } = self.workspace;
        let mut movers = BTreeMap::<&str, BTreeSet<usize>>::new();
        for (at, work) in self.works.iter().enumerate() {
            for file in work.files.iter().filter(|file| file.is_moved()) {
                let was = file.was.as_deref().unwrap_or_default();
                for old in was.match_indices('/').map(|(end, _)| &was[..end]) {
                    if moved_folder(old, was, &file.path).is_some_and(|new| new != old)
                        && self.has_emptied(work, old)?
                    {
                        movers.entry(old).or_default().insert(at);
                    }
                }
            }
        }
        for (old, at) in movers.iter().flat_map(|(old, movers)| movers.iter().map(move |at| (*old, *at))) {
            let Some((trunk_at, trunk)) = self.trunk else { break };
            let fork = self.works[at].files.iter().find_map(|file| self.works[at].fork_of(file));
            for (name, _) in repo.entries(trunk.tip, old)?.into_iter().filter(|(_, is_folder)| !is_folder) {
                let path = format!("{old}/{name}");
                if repo.blob_id(fork, &path)?.is_none() {
                    found.add([at, trunk_at], Meeting::new(&path, Verdict::Conflict, Kind::Move));
                }
            }
        }
        for (at, file) in self.arrivals.values().flatten() {
            let (work, home) = (&self.works[*at], folder(&file.path));
            // Git follows only the folder that the file is directly in, and only if the base had that folder.
            let Some(fork) =
                work.fork_of(file).filter(|fork| matches!(repo.folder_id(Some(*fork), home), Ok(Some(_))))
            else {
                continue;
            };
            for mover in movers.get(home).into_iter().flatten().filter(|mover| *mover != at) {
                // What a branch was built on is not new to it.
                let knows_it = self.works[*mover]
                    .tip
                    .zip(work.tip)
                    .filter(|(one, other)| repo.has(*one) && repo.has(*other));
                let base = knows_it.map_or(Ok(None), |(one, other)| history.merge_base(one, repo, other))?;
                if repo.blob_id(base, &file.path)?.is_none() {
                    found.add_unordered([(*at, &file.path), (*mover, &file.path)], Kind::Move);
                }
            }
            if let Some((trunk_at, Work { tip: Some(trunk), .. })) = self.trunk
                && !home.is_empty()
                && repo.folder_id(Some(*trunk), home)?.is_none()
                && history
                    .renames(repo, fork, *trunk)?
                    .iter()
                    .any(|(from, to)| moved_folder(home, from, to).is_some())
            {
                found.add([*at, trunk_at], Meeting::new(&file.path, Verdict::Conflict, Kind::Move));
            }
        }
        Ok(())
    }

    /// Whether a side has left no file in a folder.
    fn has_emptied(&self, work: &Work, old: &str) -> Result<bool> {
        if work.files.iter().all(|file| matches!(file.state, State::Committed)) {
            return Ok(work.repo.folder_id(work.tip, old)?.is_none());
        }
        let mut gone = BTreeSet::new();
        for file in work
            .files
            .iter()
            .filter(|file| file.was.as_ref().is_some_and(|was| covers(old, was)) || covers(old, &file.path))
        {
            if covers(old, &file.path) && !work.is_deleted(file)? {
                return Ok(false);
            }
            gone.extend(file.was.as_ref());
        }
        let fork = work.files.iter().find_map(|file| work.fork_of(file));
        let had = crate::collisions::evidence::committed_under(&work.repo, fork, old, gone.len() + 1)?;
        Ok(had.iter().all(|path| gone.contains(path)))
    }
}
