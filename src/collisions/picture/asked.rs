//! The side that somebody means by a name.

use std::path::Path;

use analysis::picture::naming;
use analysis::text::{listed, quote};
use anyhow::Result;
use githook::Branch;

use super::sides::Finder;
use super::work::Work;
use crate::base::failure::failure;
use crate::workspace::Workspace;

/// Its place among `works`. A branch that is too old or merged to be a side is added.
pub fn ask_for(workspace: &Workspace, works: &mut Vec<Work>, name: &str) -> Result<usize> {
    let name = ["refs/heads/", "refs/remotes/"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    let mut found = naming::find(works.iter().map(|work| &work.side), name);
    // Nobody asks for their own work by a name that a teammate's has too.
    let is_shared = found.len() > 1;
    found.retain(|at| !(is_shared && works[*at].side.is_ours));
    let names: Vec<&String> = found.iter().map(|at| &works[*at].side.name).collect();
    match found[..] {
        [] => (),
        [at] => return Ok(at),
        _ => {
            let cause = format!("{} could mean {}", quote(name, 200), listed(&names, 8, 200));
            return Err(failure(cause, "Give one of those names."));
        }
    }
    let branches = workspace.repo.branches()?;
    let named = |spelt: fn(&Branch) -> &str| branches.iter().find(|branch| spelt(branch) == name);
    let Some(branch) = named(Branch::label).or(named(Branch::short)) else {
        let folder = Path::new(name).canonicalize().ok();
        return works.iter().position(|work| folder.is_some() && work.top == folder).ok_or_else(|| {
            let cause = format!("no side is called {}", quote(name, 200));
            failure(cause, "`agentmash conflicts --json` lists them all.")
        });
    };
    let Some(mut work) = Finder::new(workspace)?.of_branches(&[branch])?.pop() else {
        let fix = match workspace.checkout().is_shallow() {
            true => "This clone is shallow. Run `git fetch --unshallow`.",
            false => "Name a branch that can be merged into it.",
        };
        return Err(failure(format!("{} has no commit in common with trunk", quote(name, 200)), fix));
    };
    (work.side.name, work.side.files) = (name.to_owned(), work.files.len() + work.submodules.len());
    // Trunk stays last, and sides on other machines stay after those whose text is here.
    works.insert(0, work);
    Ok(0)
}
