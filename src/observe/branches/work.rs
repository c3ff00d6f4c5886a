//! What a survey has found on a branch, in the form that lets the next one go on from it.

use anyhow::Result;
use githook::Changed;
use serde::{Deserialize, Serialize};

use super::routes::Target;
use crate::store::room::{Hex, Standing, Surveyed, quiet_path};
use crate::workspace::Workspace;

/// A transaction ends once it has written this many rows, so that no hook waits long for it.
const MAX_ROWS: usize = 1000;

pub struct Finding {
    pub surveyed: Surveyed,
    pub standing: Standing,
    /// `None` for a branch that is not followed.
    pub work: Option<Work>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub tip: Hex,
    pub start: Hex,
    pub targets: Vec<Target>,
    pub open: Vec<Change>,
    /// The paths of the changes that a target has.
    pub landed: Vec<String>,
    /// The paths at which only the mode changes.
    pub modes: Vec<String>,
    /// The files that its commits changed and its tip has as its start did. That is no work to trunk, but it
    /// conflicts with a branch that shares the first commit and edits its lines.
    pub undone: Vec<String>,
}

/// A change that has not landed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub from: Option<String>,
    pub old: Option<Hex>,
    pub new: Option<Hex>,
    /// Trunk no longer has the file at its old path.
    pub is_lost: bool,
    /// Where trunk has moved it.
    pub on_trunk: Option<String>,
}

impl Change {
    pub fn new(Changed { path, from, old, new, .. }: Changed) -> Self {
        Self { path, from, old: old.map(Hex), new: new.map(Hex), is_lost: false, on_trunk: None }
    }

    pub fn old_path(&self) -> &str {
        self.from.as_ref().unwrap_or(&self.path)
    }
}

impl Work {
    pub fn key(repo: &str, branch: &str) -> String {
        format!("unmerged {repo} {branch}")
    }

    /// The paths to list. What has landed still matters, quietly, if the branch will be merged again.
    fn files(&self) -> Vec<String> {
        let open = self.open.iter().flat_map(|it| it.on_trunk.iter().chain(&it.from).chain([&it.path]));
        let goes_on = !(self.open.is_empty() && self.modes.is_empty());
        let quiet = self.modes.iter().chain(&self.undone).chain(self.landed.iter().filter(|_| goes_on));
        open.cloned().chain(quiet.map(|path| quiet_path(path))).collect()
    }
}

/// Each branch is saved whole or not at all. `is_listed` says whether one may have rows from before.
pub fn save(workspace: &Workspace, findings: &[Finding], is_listed: impl Fn(&str) -> bool) -> Result<()> {
    let (room, repo_id) = (&workspace.room, workspace.repo_id());
    let mut rest = findings.iter().peekable();
    while rest.peek().is_some() {
        let (mut batch, mut rows) = (Vec::new(), 0);
        while let Some(finding) = rest.next_if(|_| rows < MAX_ROWS) {
            let files = finding.work.as_ref().map(Work::files).unwrap_or_default();
            rows += files.len() + 2;
            batch.push((finding, files));
        }
        let names = batch.iter().map(|(finding, _)| &finding.surveyed.branch.name);
        let replaced: Vec<&String> = names.filter(|name| is_listed(name)).collect();
        room.write(|| {
            room.forget_branches(&repo_id, &replaced)?;
            for (Finding { surveyed, standing, work }, files) in &batch {
                room.add_branch(&repo_id, surveyed, files)?;
                room.set_standing(&repo_id, &surveyed.branch, standing)?;
                if let Some(work) = work.as_ref().filter(|work| !work.open.is_empty()) {
                    room.remember(&Work::key(&repo_id, &surveyed.branch.name), work)?;
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
