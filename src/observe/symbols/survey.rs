//! Rebuilding the index of names from every checkout and received record.

use std::collections::{BTreeSet, HashSet};

use analysis::content::Content;
use analysis::symbols::migration::Migration;
use analysis::symbols::reexports::Reexports;
use analysis::symbols::{Language, Work};
use anyhow::{Context, Result};
use githook::{Checkout, Head, ObjectId, OnDisk, Repo, object_id};
use serde::{Deserialize, Serialize};

use super::{Index, aliases, ranges, reexports, work};
use crate::base::{clock, faults};
use crate::workspace::resolve::Tree;
use crate::workspace::{Workspace, neighbours};

/// The most source files of one piece of work that are outlined.
pub(super) const MAX_FILES: usize = 1000;

pub fn survey(workspace: &Workspace) -> Result<()> {
    [ranges::survey(workspace), ranges::answer_hooks(workspace)]
        .into_iter()
        .filter_map(Result::err)
        .for_each(faults::fault);
    survey_checkouts(workspace)
}

/// The same without the branches and trunk, whose index serves only questions about one file.
pub fn survey_checkouts(workspace: &Workspace) -> Result<()> {
    let began = clock::now();
    let mut survey = Survey { workspace, index: Index::default(), ranges: HashSet::new(), dirty: Vec::new() };
    let mut groups = neighbours::by_repository(workspace)?;
    groups[0].push(workspace.checkout().clone());
    for (group, checkouts) in groups.iter().enumerate() {
        for checkout in checkouts.iter().filter(|checkout| checkout.exists()) {
            let mut visit = || match group {
                0 => survey.checkout(&workspace.repo, checkout),
                _ => survey.checkout(&Repo::open(checkout.clone())?, checkout),
            };
            let passed_over = || format!("passed over the names in {}", checkout.top.display());
            visit().with_context(passed_over).unwrap_or_else(faults::fault);
        }
    }
    let sources = [survey.arrivals(), survey.received()];
    sources.into_iter().filter_map(Result::err).for_each(faults::fault);
    let Survey { mut index, dirty, .. } = survey;
    aliases::add(workspace, &dirty, &mut index).unwrap_or_else(faults::fault);
    let horizon = workspace.room.kept_since(&workspace.settings)?;
    workspace.room.replace_leads(&workspace.repo_id(), index.leads, began, horizon)
}

pub(super) fn is_followed(path: &str) -> bool {
    Language::of(path).is_some() || Migration::of(path).is_some()
}

/// Where the work that ends at `tip` may be taken to begin: where it left trunk, and where it left us.
pub(super) fn bases(workspace: &Workspace, repo: &Repo, tip: ObjectId) -> Result<BTreeSet<ObjectId>> {
    let Workspace { history, lines, .. } = workspace;
    let (fork, common) = (lines.fork(repo, tip)?, history.common_base(repo, tip)?);
    // What lies between an older common base and the fork is trunk's work, and is added once as such.
    let is_later = |common: &ObjectId| fork.is_none_or(|fork| history.is_in(fork, *common).unwrap_or(false));
    Ok(fork.into_iter().chain(common.filter(is_later)).collect())
}

/// One file's work.
#[derive(Serialize, Deserialize)]
struct Found {
    path: String,
    is_new: bool,
    work: Option<Work>,
    /// The states of its two versions, and what became of the names that it passes on.
    reexports: Option<([u64; 2], Reexports)>,
}

struct Survey<'a> {
    workspace: &'a Workspace,
    index: Index,
    /// The ranges of commits that have been added.
    ranges: HashSet<(ObjectId, ObjectId)>,
    /// The uncommitted source files of the workspace's own checkout.
    dirty: Vec<String>,
}

impl Survey<'_> {
    fn add(&mut self, Found { path, is_new, work, reexports }: &Found) {
        work.iter().for_each(|work| self.index.add(path, work));
        if let Some((states, reexports)) = reexports {
            self.index.add_reexports(self.workspace, path, *states, reexports);
        }
        if *is_new {
            self.index.add_new_file(path);
        }
    }

    fn file(&self, path: &str, versions: [&Content; 2], trees: [Tree<'_>; 2]) -> Result<Found> {
        let (workspace, [before, after]) = (self.workspace, versions);
        let key = format!("names {:x} {:x} {path}", before.state(), after.state());
        let compute = || {
            let work = work(workspace, path, versions, trees[1], None, &|| None);
            Ok((work, reexports::may_differ(workspace, path, versions, None)))
        };
        let (mut work, follows) =
            if before == after { (None, false) } else { workspace.room.memo(&key, compute)? };
        // This depends on other files too, so it is not remembered with the rest.
        let followed = follows.then(|| reexports::follow(workspace, path, versions, trees, None)).flatten();
        if let Some((work, followed)) = work.as_mut().zip(followed.as_ref()) {
            followed.amend_work(work);
        }
        Ok(Found {
            path: path.to_owned(),
            is_new: *before == Content::Absent && *after != Content::Absent,
            work,
            reexports: followed.map(|followed| (versions.map(Content::state), followed)),
        })
    }

    /// What was committed from `base` to `tip`.
    fn range(&self, repo: &Repo, base: ObjectId, tip: ObjectId) -> Result<Vec<Found>> {
        if base == tip {
            return Ok(Vec::new());
        }
        self.workspace.room.memo(&format!("names {base} {tip}"), || {
            let changes = repo.changes_between(&[(Some(base), tip)])?.into_iter().flatten();
            let paths = changes.flat_map(|change| change.from.into_iter().chain([change.path]));
            let changed: Vec<String> = paths.filter(|path| is_followed(path)).take(MAX_FILES).collect();
            let top = &self.workspace.checkout().top;
            let trees = [base, tip].map(|id| Tree::Commit { repo, commit: Some(id), top });
            let file = |path: &String| {
                self.file(path, [&repo.content(Some(base), path)?, &repo.content(Some(tip), path)?], trees)
            };
            changed.iter().map(file).collect()
        })
    }

    fn add_range(&mut self, repo: &Repo, base: ObjectId, tip: ObjectId) -> Result<()> {
        if self.ranges.insert((base, tip)) {
            self.range(repo, base, tip)?.iter().for_each(|found| self.add(found));
        }
        Ok(())
    }

    fn checkout(&mut self, repo: &Repo, checkout: &Checkout) -> Result<()> {
        let (workspace, Head { commit: tip, branch, .. }) = (self.workspace, repo.head_of(checkout)?);
        // Work on another release line meets none of ours. A survey from there looks at its own.
        if checkout != workspace.checkout() && !workspace.lines.will_meet(repo, tip, branch.as_deref())? {
            return Ok(());
        }
        let mut starts = BTreeSet::from([tip]);
        if let Some(tip) = tip {
            for base in bases(workspace, repo, tip)? {
                self.add_range(repo, base, tip)?;
                starts.insert(Some(base));
            }
        }
        let dirty = checkout.dirty(None)?.into_iter().map(|entry| entry.path);
        let dirty: Vec<String> = dirty.filter(|path| is_followed(path)).take(MAX_FILES).collect();
        let top = &checkout.top;
        for path in &dirty {
            let raw = OnDisk::read(&top.join(path))?;
            let now = repo.working_content(checkout, path, &raw, repo.blob_id(tip, path)?)?;
            for &commit in &starts {
                let trees = [Tree::Commit { repo, commit, top }, Tree::Disk(top)];
                self.add(&self.file(path, [&repo.content(commit, path)?, &now], trees)?);
            }
        }
        if checkout == workspace.checkout() {
            self.dirty = dirty;
        }
        Ok(())
    }

    /// Commits that came into this checkout after a session had read their files.
    fn arrivals(&mut self) -> Result<()> {
        let Workspace { repo, room, id, .. } = self.workspace;
        let head = self.workspace.head_now()?.commit;
        for (path, read) in room.viewed_blobs(id)?.into_iter().filter(|(path, _)| is_followed(path)) {
            let (read, now) = (object_id(&read), repo.blob_id(head, &path)?);
            if read != now {
                // Which commit it was read in is not known, so its links are followed in the tree as it is.
                let trees = [Tree::Disk(&repo.checkout.top); 2];
                self.add(&self.file(&path, [&repo.blob(read)?, &repo.blob(now)?], trees)?);
            }
        }
        Ok(())
    }

    fn received(&mut self) -> Result<()> {
        let Workspace { room, settings, .. } = self.workspace;
        for record in room.received_names(None, room.kept_since(settings)?)? {
            self.index.add_received(&record);
        }
        Ok(())
    }
}
