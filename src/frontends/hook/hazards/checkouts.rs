//! Which checkouts a line's commands reach, and what each holds.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use analysis::hazard::{Action, Entry, Hazard, Tree};
use anyhow::Result;
use githook::{Checkout, Status, StatusLine};

use super::machine::submodules;
use crate::base::faults;
use crate::frontends::hook::call::Call;
use crate::store::copies::Shelf;
use crate::workspace::{Workspace, is_ours};

/// The most checkouts of one line that are looked into. Each costs a status.
const MAX_CHECKOUTS: usize = 16;
/// With more paths than this, the status of the whole checkout is taken.
const MAX_PATHSPECS: usize = 32;

/// One checkout, and the commands that act on it.
pub struct Reached<'a> {
    pub workspace: Rc<Workspace>,
    pub hazards: Vec<&'a Hazard>,
    status: OnceCell<Status>,
}

pub fn reached<'a>(call: &Call, hazards: &'a [Hazard]) -> Result<Vec<Reached<'a>>> {
    let mut finder = Finder { call, all: Vec::new() };
    for hazard in hazards {
        let around = Checkout::containing(&hazard.dir);
        match &hazard.action {
            Action::Delete(files) | Action::Overwrite(files) => {
                for root in files.roots().into_iter().filter(|root| root.symlink_metadata().is_ok()) {
                    finder.add(Checkout::containing(root), hazard)?;
                    let inside = if is_folder(root) { finder.known_inside(root)? } else { Vec::new() };
                    for top in inside.iter().filter(|top| files.reaches_into(top)) {
                        finder.add(Checkout::at(top), hazard)?;
                    }
                }
            }
            Action::RemoveWorktree { path, name } => {
                let all = around.iter().flat_map(|it| it.siblings().into_iter().chain([it.clone()]));
                let mut linked: Vec<Checkout> = all.filter(|it| it.git_dir != it.common_dir).collect();
                linked.sort_by_key(|it| it.top != *path);
                let meant = linked.into_iter().find(|it| it.top == *path || it.top.ends_with(name));
                finder.add(meant, hazard)?;
            }
            Action::DeleteRepositories { files, ignored_too } => {
                let Some(workspace) = call.workspace_of(around)? else { continue };
                let (top, spared) = (&workspace.checkout().top, submodules(&workspace.repo));
                let inside = finder.known_inside(top)?.into_iter().filter(|_| *ignored_too);
                let untracked =
                    workspace.checkout().status(&[])?.repositories.into_iter().map(|it| top.join(it));
                for inner in untracked.chain(inside).filter(|it| files.has(it, None) && !spared.contains(it))
                {
                    finder.add(Checkout::at(&inner), hazard)?;
                }
            }
            _ => finder.add(around, hazard)?,
        }
    }
    finder.add_those_in_each_status()?;
    Ok(finder.all)
}

fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

struct Finder<'a, 'c> {
    call: &'c Call<'c>,
    all: Vec<Reached<'a>>,
}

impl<'a> Finder<'a, '_> {
    fn add(&mut self, checkout: Option<Checkout>, hazard: &'a Hazard) -> Result<()> {
        let Some(checkout) = checkout else { return Ok(()) };
        let is_full = self.all.len() >= MAX_CHECKOUTS;
        match self.all.iter_mut().find(|known| *known.workspace.checkout() == checkout) {
            Some(known) if known.hazards.iter().any(|it| std::ptr::eq(*it, hazard)) => (),
            Some(known) => {
                known.hazards.push(hazard);
                // They all lie in one slice, in the order of the line.
                known.hazards.sort_by_key(|it| std::ptr::from_ref(*it));
            }
            None if is_full => faults::fault(format!("had no time to guard {}", checkout.top.display())),
            None => {
                let reached =
                    |workspace| Reached { workspace, hazards: vec![hazard], status: OnceCell::new() };
                self.all.extend(self.call.workspace_of(Some(checkout))?.map(reached));
            }
        }
        Ok(())
    }

    /// The checkouts below a folder that can be named without a search: those where uncommitted work has been seen,
    /// and the worktrees and submodules of the repository around it and of the session's own.
    fn known_inside(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let around = self.call.workspace_of(Checkout::containing(folder))?;
        let mut tops: Vec<PathBuf> =
            Shelf::all(&crate::base::home::Home::find()?).into_iter().map(|it| it.top).collect();
        for workspace in around.into_iter().chain(self.call.own()) {
            tops.extend(workspace.checkout().siblings().into_iter().map(|it| it.top));
            tops.extend(submodules(&workspace.repo).into_iter().chain([workspace.checkout().top.clone()]));
        }
        tops.retain(|top| top != folder && top.starts_with(folder));
        tops.sort();
        tops.dedup();
        Ok(tops)
    }

    /// A repository that merely lies in a folder is known only from the status of the checkout around it.
    fn add_those_in_each_status(&mut self) -> Result<()> {
        let mut at = 0;
        while let Some(outer) = self.all.get(at) {
            let mut found = Vec::new();
            for &hazard in &outer.hazards {
                let Action::Delete(files) = &hazard.action else { continue };
                let tops = outer.full_status().repositories.iter().map(|it| outer.top().join(it));
                found.extend(tops.filter(|top| files.reaches_into(top)).map(|top| (top, hazard)));
            }
            found.into_iter().try_for_each(|(top, hazard)| self.add(Checkout::at(&top), hazard))?;
            at += 1;
        }
        Ok(())
    }
}

impl Reached<'_> {
    pub fn full_status(&self) -> &Status {
        self.status.get_or_init(|| self.take_status().map_err(faults::fault).unwrap_or_default())
    }

    /// Deleting some files needs only their status, and no git process where each is named or ignored.
    fn take_status(&self) -> Result<Status> {
        let (workspace, mut paths) = (&self.workspace, Vec::new());
        for hazard in &self.hazards {
            let (Action::Delete(files) | Action::Overwrite(files)) = &hazard.action else {
                return Ok(workspace.checkout().status(&[])?);
            };
            for root in files.roots() {
                if self.top().starts_with(root) {
                    return Ok(workspace.checkout().status(&[])?);
                }
                paths.extend(workspace.checkout().relative(root).filter(|_| root.symlink_metadata().is_ok()));
            }
        }
        let is_ignored = |path: &str| match is_folder(&self.top().join(path)) {
            true => {
                !self.has_folder(path) && workspace.repo.is_excluded(&format!("{path}/any")).unwrap_or(false)
            }
            false => workspace.ignores(path).unwrap_or(false),
        };
        paths.retain(|path| !is_ignored(path));
        if paths.iter().any(|path| is_folder(&self.top().join(path))) {
            let paths: Vec<&str> = paths.iter().map(String::as_str).collect();
            let pathspecs = if paths.len() > MAX_PATHSPECS { &[] } else { &paths[..] };
            return Ok(workspace.checkout().status(pathspecs)?);
        }
        paths.sort();
        paths.dedup();
        let line = |path: String| {
            let new = workspace.repo.blob_id(workspace.head.commit, &path)?.is_none();
            let entry = Entry { path, unstaged: !new, untracked: new, new, ..Entry::default() };
            Ok(StatusLine { entry, unmerged: false, index: None })
        };
        Ok(Status { files: paths.into_iter().map(line).collect::<Result<_>>()?, repositories: Vec::new() })
    }
}

impl Tree for Reached<'_> {
    fn top(&self) -> &Path {
        &self.workspace.checkout().top
    }

    fn branch(&self) -> Option<&str> {
        self.workspace.head.branch.as_deref()
    }

    fn status(&self) -> Vec<Entry> {
        let entries = self.full_status().files.iter().map(|line| line.entry.clone());
        entries.filter(|it| !is_ours(&it.path)).collect()
    }

    fn has_file(&self, revision: &str, path: &str) -> bool {
        let repo = &self.workspace.repo;
        // A revision that the line has yet to fetch is most likely close to HEAD.
        let commit = repo.commit_named(revision).or(self.workspace.head.commit);
        repo.blob_id(commit, path).is_ok_and(|blob| blob.is_some())
    }

    fn has_folder(&self, path: &str) -> bool {
        self.workspace.repo.entries(self.workspace.head.commit, path).is_ok_and(|entries| !entries.is_empty())
    }

    fn is_interrupted(&self) -> bool {
        self.workspace.checkout().is_interrupted()
    }

    fn stash_count(&self) -> usize {
        self.workspace.repo.stash_count()
    }
}
