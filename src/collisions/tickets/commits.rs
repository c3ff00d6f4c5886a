//! Tickets in what git has: the names and the commits of branches and of other checkouts.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use analysis::collision::{Holder, Place};
use analysis::ticket::{Naming, Rival, Ticket, in_branch};
use anyhow::Result;
use githook::{Branch, Checkout, ObjectId, Repo};

use super::{Search, is_on};
use crate::collisions::evidence::{author_of_commit, since_the_survey};
use crate::observe::branches::references;
use crate::store::room::{Hex, Reference};
use crate::workspace::neighbours;

/// Of the branches that have moved since the survey, so many are dated, and the commits of the newest few are read.
/// The rest wait for the survey.
const MAX_DATED: usize = 256;
const MAX_READ: usize = 16;

pub fn in_branches(search: &mut Search<'_>) -> Result<()> {
    let (workspace, repo, mut found) = (search.workspace, &*search.workspace.repo, Vec::new());
    for ticket in search.tickets {
        found.extend(workspace.room.references_to(&workspace.repo_id(), ticket)?);
    }
    if let Some((unmoved, mut moved)) = since_the_survey(workspace)? {
        found.retain(|it| unmoved.iter().any(|branch| branch.name == it.branch));
        let is_named = |branch: &Branch| in_branch(branch.short()).iter().any(|it| search.ours(it).is_some());
        moved.sort_by_cached_key(|branch| !is_named(branch));
        moved.truncate(MAX_DATED);
        moved.sort_by_cached_key(|it| {
            Reverse((is_named(it), repo.commit(it.tip).map_or(0, |commit| commit.ts)))
        });
        for branch in moved.iter().take(MAX_READ).take_while(|_| search.goes_on()) {
            if search.is_topic(branch.short())? && !search.is_our_branch(Some(branch.short())) {
                found.extend(references(repo, branch, workspace.lines.fork(repo, branch.tip)?.as_slice())?);
            }
        }
    }
    // Of stacked branches, the one that ends at the commit is the one that it was made for.
    found.sort_by_key(|it| (it.commit.is_none(), it.commit != Some(it.tip)));
    found.iter().try_for_each(|reference| follow(search, repo, reference, None))
}

/// The survey has the commits of this repository's branches. It lacks uncommitted work, and other clones' commits.
pub fn in_checkouts(search: &mut Search<'_>) -> Result<()> {
    let workspace = search.workspace;
    for checkout in neighbours::all(workspace)? {
        let is_clone = checkout.common_dir != workspace.checkout().common_dir;
        if !search.goes_on() {
            break;
        }
        let clone = is_clone.then(|| Repo::open(checkout.clone())).transpose()?;
        let repo = clone.as_ref().unwrap_or(&workspace.repo);
        // One that cannot be read is reported by whoever needs its files.
        let Ok(githook::Head { commit: Some(tip), branch, .. }) = repo.head_of(&checkout) else { continue };
        let fork = if is_clone || branch.is_none() { workspace.lines.fork(repo, tip)? } else { None };
        let branch = Branch { name: branch.as_deref().map(Branch::local_ref).unwrap_or_default(), tip };
        for reference in references(repo, &branch, fork.as_slice())? {
            follow(search, repo, &reference, Some(&checkout))?;
        }
    }
    Ok(())
}

fn follow(
    search: &mut Search<'_>,
    repo: &Repo,
    reference: &Reference,
    checkout: Option<&Checkout>,
) -> Result<()> {
    let workspace = search.workspace;
    let Some(ticket) = search.ours(&reference.ticket).filter(|_| search.goes_on()) else { return Ok(()) };
    let branch = Branch { name: reference.branch.clone(), tip: reference.tip.0 };
    let (short, commit) = (branch.short(), reference.commit.map(|Hex(commit)| commit));
    let is_topic = !short.is_empty() && search.is_topic(short)?;
    let names =
        Vec::from_iter(is_topic.then(|| short.to_owned()).into_iter().chain(commit.map(|it| it.to_string())));
    if names.is_empty() || (is_topic && search.is_our_branch(Some(short))) || !search.is_news(ticket, &names)
    {
        return Ok(());
    }
    // A branch that is stacked on ours, or that ours is stacked on, has the same commit and no other work.
    if let Some((commit, head)) = commit.zip(workspace.head.commit)
        && workspace.repo.has(commit)
        && workspace.history.is_in(commit, head)?
    {
        return Ok(());
    }
    let id = checkout.map(|checkout| workspace.ids.of(&checkout.top));
    let is_it = |holder: &Holder| {
        holder.place != Place::Here && (is_on(holder, short) || (id.is_some() && holder.checkout == id))
    };
    let paths = paths(search, repo, &branch, commit, checkout)?;
    let Some(holder) = search.holder(&paths, Some(&BTreeSet::from([branch.tip])), is_it)? else {
        return Ok(());
    };
    search.add(rival(search, repo, ticket, (&branch, commit), holder)?, &names);
    Ok(())
}

/// The files that the work changes, those first that the survey has found unmerged.
fn paths(
    search: &Search<'_>,
    repo: &Repo,
    branch: &Branch,
    commit: Option<ObjectId>,
    checkout: Option<&Checkout>,
) -> Result<Vec<String>> {
    let workspace = search.workspace;
    let mut changes = Vec::new();
    if let Some(commit) = commit {
        changes = repo.paths_between(&[(repo.commit(commit)?.parents.first().copied(), commit)])?.concat();
    }
    if changes.is_empty()
        && let Some(fork) = workspace.lines.fork(repo, branch.tip)?
    {
        changes = repo.paths_between(&[(Some(fork), branch.tip)])?.concat();
    }
    let mut paths: Vec<String> = changes.into_iter().map(|change| change.path).take(200).collect();
    let repo_id = workspace.repo_id();
    paths.sort_by_cached_key(|path| {
        !workspace.room.has_unmerged(&repo_id, &branch.name, path).unwrap_or(false)
    });
    if let Some(checkout) = checkout.filter(|_| commit.is_none()) {
        paths.splice(..0, checkout.dirty(None)?.into_iter().map(|entry| entry.path));
    }
    Ok(paths)
}

fn rival(
    search: &Search<'_>,
    repo: &Repo,
    ticket: &Ticket,
    (branch, commit): (&Branch, Option<ObjectId>),
    holder: Holder,
) -> Result<Rival> {
    let (naming, author) = match commit {
        Some(commit) => (Naming::Commit, author_of_commit(&search.workspace.recorder, repo.commit(commit)?)?),
        None => (Naming::Branch, holder.author),
    };
    let branch = (!branch.name.is_empty()).then(|| branch.label().to_owned());
    Ok(Rival { ticket: ticket.clone(), naming, branch, author, has_work: true, is_here: false })
}
