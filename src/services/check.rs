//! From the paths that someone names to the files that they mean, in this repository or one inside it.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use analysis::path::covers;
use analysis::record::CheckoutId;
use anyhow::Result;
use githook::{Checkout, resolve_links};

use super::repo_arg::RepoArg;
use crate::collisions::checking::{Checked, changed_here, examine};
use crate::observe::unmerged;
use crate::team::claims;
use crate::workspace::caller::Caller;
use crate::workspace::{Workspace, inside, nested};

/// The newest records that are searched for the files under a folder.
const MAX_RECORDS: u32 = 50_000;

/// The repository inside this checkout that a path from `dir` lies in, surveyed, and the folder that it is.
pub fn nested_workspace(checkout: &Checkout, dir: &Path, path: &Path) -> Result<Option<(Workspace, String)>> {
    let Some(inner) = Checkout::containing(&resolve_links(&dir.join(path))) else { return Ok(None) };
    let folder = checkout.relative(&inner.top).filter(|_| nested::is_within(&inner, checkout));
    folder.map(|folder| Ok((RepoArg { repo: Some(inner.top) }.surveyed_workspace()?, folder))).transpose()
}

/// Examines the files that `given` stands for, each in the room of its own repository. All paths in the answer start
/// from the top of `workspace`.
pub fn examine_named(
    workspace: &Workspace,
    caller: &Caller,
    dir: &Path,
    given: &[PathBuf],
) -> Result<Vec<Checked>> {
    let mut groups: Vec<(Option<Checkout>, Vec<PathBuf>)> = Vec::new();
    for path in given {
        let checkout = Checkout::containing(&resolve_links(&dir.join(path)));
        match groups.iter_mut().find(|(known, _)| *known == checkout) {
            Some((_, paths)) => paths.push(path.clone()),
            None => groups.push((checkout, vec![path.clone()])),
        }
    }
    let mut files = Vec::new();
    for (_, given) in groups {
        let examine_in = |workspace: &Workspace, caller: &Caller| -> Result<Vec<Checked>> {
            named(workspace, dir, &given)?.into_iter().map(|path| examine(workspace, caller, path)).collect()
        };
        match nested_workspace(workspace.checkout(), dir, &given[0])? {
            None => files.extend(examine_in(workspace, caller)?),
            Some((inner, folder)) => {
                let examined = examine_in(&inner, &caller.within(&inner)?)?;
                files.extend(examined.into_iter().map(|file| file.under(&folder)));
            }
        }
    }
    Ok(files)
}

/// The files with unmerged work of anyone's, and those that trunk has changed since this checkout left it.
fn changed_anywhere(workspace: &Workspace) -> Result<BTreeSet<String>> {
    let mut changed: BTreeSet<String> = changed_here(workspace)?.into_iter().collect();
    changed.extend(workspace.room.branch_files(&workspace.repo_id())?.into_iter().map(|(_, path)| path));
    let uncommitted = unmerged::checkouts(workspace)?.into_iter().flat_map(|seen| seen.uncommitted);
    changed.extend(uncommitted.map(|(path, _)| path));
    let window = workspace.room.window(workspace.settings.horizon(), MAX_RECORDS)?;
    let received = window.into_iter().map(|(_, record)| record);
    let here: Vec<CheckoutId> = workspace.room.checkouts()?.into_iter().map(|(id, _)| id).collect();
    let elsewhere = received.filter(|record| record.checkout_id.as_ref().is_none_or(|id| !here.contains(id)));
    changed.extend(elsewhere.filter_map(|record| record.path().map(str::to_owned)));
    if let Some((head, trunk)) = workspace.head.commit.zip(workspace.lines.trunk()?)
        && let Some(fork) = workspace.lines.fork(&workspace.repo, head)?
    {
        let gained = workspace.repo.changes_between(&[(Some(fork), trunk.tip)])?.into_iter().flatten();
        changed.extend(gained.map(|change| change.from.unwrap_or(change.path)));
    }
    Ok(changed)
}

/// A folder stands for the files under it that anyone has changed, and the paths there that are claimed.
fn named(workspace: &Workspace, dir: &Path, given: &[PathBuf]) -> Result<Vec<String>> {
    let top = &workspace.checkout().top;
    // A path in a teammate's record could lead anywhere.
    let is_plain = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let mut paths: Vec<String> = Vec::new();
    for path in given {
        let relative = inside(workspace.checkout(), dir, path)?;
        let full = top.join(&relative);
        if !full.is_dir() {
            paths.push(relative);
            continue;
        }
        let mut found = changed_anywhere(workspace)?;
        let claimed = claims::live(&workspace.room)?.into_iter().flat_map(|claim| claim.terms.paths);
        found.extend(claimed.map(|path| if covers(&path, &relative) { relative.clone() } else { path }));
        paths.extend(found.into_iter().filter(|path| is_plain(path) && top.join(path).starts_with(&full)));
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| !path.is_empty() && seen.insert(path.clone()));
    Ok(paths)
}
