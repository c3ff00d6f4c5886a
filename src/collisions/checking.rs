//! Checking files at rest, for a command, an MCP tool or the view: which files are meant, and who else is in each.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use analysis::advisory::{Context, Occasion, advisory};
use analysis::claims::{Match, words};
use analysis::collision::{Act, Holder, Place};
use analysis::path::covers;
use analysis::record::CheckoutId;
use anyhow::Result;
use githook::{Checkout, resolve_links};

use crate::base::clock;
use crate::base::failure::failure;
use crate::collisions::evidence::{PathQuery, former_name, stranded};
use crate::observe::file::{Cause, WorkingFile, observe};
use crate::observe::unmerged;
use crate::services::repo_arg::RepoArg;
use crate::team::claims;
use crate::workspace::caller::Caller;
use crate::workspace::{Workspace, nested};

/// The newest records that are searched for the files under a folder.
const MAX_RECORDS: u32 = 50_000;

pub struct Checked {
    pub path: String,
    pub line_count: u32,
    pub holders: Vec<Holder>,
    /// A person's own agents in this tree. They are in the file, and are no collision.
    pub own: Vec<Holder>,
    pub claims: Vec<Match>,
}

impl Checked {
    /// With its paths as they are from outside the `folder` that its repository is.
    fn under(mut self, folder: &str) -> Self {
        let lengthen = |path: &mut String| *path = format!("{folder}/{path}");
        lengthen(&mut self.path);
        for holder in self.holders.iter_mut().chain(&mut self.own) {
            lengthen(&mut holder.file_path);
            if let Act::Moved(to) = &mut holder.act {
                lengthen(to);
            }
        }
        self
    }

    pub fn level(&self) -> Option<&'static str> {
        let claimed = (!self.claims.is_empty()).then_some(words::TAG);
        self.holders.first().map(|holder| holder.level(clock::now()).tag()).or(claimed)
    }

    pub fn advisory(&self, workspace: &Workspace) -> Option<String> {
        let (path, line_count, show_hints) = (&self.path, self.line_count, workspace.settings.share_hints);
        let context = Context { path, line_count, occasion: Occasion::Look, now: clock::now(), show_hints };
        let written = advisory(&self.holders.iter().collect::<Vec<_>>(), context);
        written.into_iter().chain(words::advisory(&self.claims, context)).reduce(|a, b| format!("{a}\n\n{b}"))
    }
}

/// Finds everyone else in one file, whatever has been said of them before.
pub fn examine(workspace: &Workspace, caller: &Caller, path: String) -> Result<Checked> {
    let (asker, actor) = (&caller.asker, caller.key());
    let claims = claims::on_path(workspace, asker, &claims::live(workspace)?, &path);
    if workspace.ignores(&path)? || workspace.checkout().top.join(&path).is_dir() {
        return Ok(Checked { path, line_count: 0, holders: Vec::new(), own: Vec::new(), claims });
    }
    let look = observe(workspace, &path, Cause::FOUND)?;
    let everyone = PathQuery::at_rest(workspace, asker, actor, &look).holders();
    let is_own = |holder: &Holder| {
        caller.is_person && holder.place == Place::Here && holder.author.is_by(&asker.developer)
    };
    let (own, holders) = everyone.into_iter().partition(is_own);
    Ok(Checked { path, line_count: look.content.lines().count() as u32, holders, own, claims })
}

/// The repository inside this checkout that a path from `dir` lies in, surveyed, and the folder that it is.
pub fn nested_workspace(
    workspace: &Workspace,
    dir: &Path,
    path: &Path,
) -> Result<Option<(Workspace, String)>> {
    let ours = workspace.checkout();
    let inner =
        Checkout::containing(&resolve_links(&dir.join(path))).filter(|inner| nested::is_within(inner, ours));
    let Some((folder, inner)) = inner.and_then(|inner| Some((ours.relative(&inner.top)?, inner))) else {
        return Ok(None);
    };
    Ok(Some((RepoArg { repo: Some(inner.top) }.surveyed_workspace()?, folder)))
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
        match nested_workspace(workspace, dir, &given[0])? {
            None => files.extend(examine_in(workspace, caller)?),
            Some((inner, folder)) => {
                files.extend(
                    examine_in(&inner, &caller.within(&inner)?)?.into_iter().map(|file| file.under(&folder)),
                );
            }
        }
    }
    Ok(files)
}

/// The files that differ from where this checkout left trunk. A moved file is checked under its new name, and
/// a moved folder stands for what others have added to it as well.
pub fn changed_here(workspace: &Workspace) -> Result<Vec<String>> {
    let mut paths: BTreeSet<String> =
        workspace.checkout().dirty(None)?.into_iter().map(|entry| entry.path).collect();
    let Some(head) = workspace.head.commit else { return Ok(paths.into_iter().collect()) };
    let upstream =
        workspace.head.branch.as_deref().map(|branch| workspace.repo.upstream(branch)).transpose()?.flatten();
    let from_upstream =
        || upstream.map_or(Ok(None), |upstream| workspace.merge_base(upstream.tip, &workspace.repo, head));
    let fork = workspace
        .fork(&workspace.repo, head)?
        .map_or_else(from_upstream, |fork| Ok(Some(fork)))?
        .unwrap_or(head);
    let new: Vec<String> = paths
        .iter()
        .filter(|path| matches!(workspace.repo.blob_id(Some(head), path), Ok(None)))
        .cloned()
        .collect();
    paths.extend(
        workspace
            .repo
            .changes_between(&[(Some(fork), head)])?
            .into_iter()
            .flatten()
            .map(|change| change.path),
    );
    if workspace.room.dirty_snapshots(&workspace.id)?.iter().any(|(_, _, missing)| *missing) {
        for path in new {
            former_name(workspace, &WorkingFile::take(workspace, &path)?, Some(head))?
                .map(|former| paths.remove(&former));
        }
    }
    paths.extend(stranded(workspace)?);
    Ok(paths.into_iter().collect())
}

/// The files with unmerged work of anyone's, and those that trunk has changed since this checkout left it.
fn changed_anywhere(workspace: &Workspace) -> Result<BTreeSet<String>> {
    let mut changed: BTreeSet<String> = changed_here(workspace)?.into_iter().collect();
    changed.extend(workspace.room.branch_files(&workspace.repo_id())?.into_iter().map(|(_, path)| path));
    changed.extend(
        unmerged::checkouts(workspace)?.into_iter().flat_map(|seen| seen.uncommitted).map(|(path, _)| path),
    );
    let received =
        workspace.room.window(workspace.horizon(), MAX_RECORDS)?.into_iter().map(|(_, record)| record);
    let here: Vec<CheckoutId> = workspace.room.checkouts()?.into_iter().map(|(id, _)| id).collect();
    let elsewhere = received.filter(|record| record.checkout_id.as_ref().is_none_or(|id| !here.contains(id)));
    changed.extend(elsewhere.filter_map(|record| record.path().map(str::to_owned)));
    if let Some((head, trunk)) = workspace.head.commit.zip(workspace.trunk()?)
        && let Some(fork) = workspace.fork(&workspace.repo, head)?
    {
        let gained = workspace.repo.changes_between(&[(Some(fork), trunk.tip)])?.into_iter().flatten();
        changed.extend(gained.map(|change| change.from.unwrap_or(change.path)));
    }
    Ok(changed)
}

/// A path that starts from `dir`, relative to the top of the checkout. The top itself is empty.
pub fn inside(workspace: &Workspace, dir: &Path, path: &Path) -> Result<String> {
    let (checkout, full) = (workspace.checkout(), resolve_links(&dir.join(path)));
    let is_inside = Checkout::containing(&full).is_some_and(|found| found == *checkout);
    let relative = if full == checkout.top { Some(String::new()) } else { checkout.relative(&full) };
    relative.filter(|_| is_inside).ok_or_else(|| {
        failure(
            format!("{} is not part of the repository at {}", path.display(), checkout.top.display()),
            "Name a file in this working tree, or choose its repository with --repo.",
        )
    })
}

/// A folder stands for the files under it that anyone has changed, and the paths there that are claimed.
fn named(workspace: &Workspace, dir: &Path, given: &[PathBuf]) -> Result<Vec<String>> {
    let top = &workspace.checkout().top;
    // A path in a teammate's record could lead anywhere.
    let is_plain = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    let mut paths: Vec<String> = Vec::new();
    for path in given {
        let relative = inside(workspace, dir, path)?;
        let full = top.join(&relative);
        if !full.is_dir() {
            paths.push(relative);
            continue;
        }
        let mut found = changed_anywhere(workspace)?;
        let claimed = claims::live(workspace)?.into_iter().flat_map(|claim| claim.terms.paths);
        found.extend(claimed.map(|path| if covers(&path, &relative) { relative.clone() } else { path }));
        paths.extend(found.into_iter().filter(|path| is_plain(path) && top.join(path).starts_with(&full)));
    }
    let mut seen = BTreeSet::new();
    paths.retain(|path| !path.is_empty() && seen.insert(path.clone()));
    Ok(paths)
}
