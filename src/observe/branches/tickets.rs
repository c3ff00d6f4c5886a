//! Indexing the tickets that branches name, so that a prompt's hook reads no branch but those that name its own.

use analysis::ticket::{in_branch, in_commit};
use anyhow::Result;
use githook::{Branch, ObjectId, Repo};

use crate::base::faults;
use crate::store::room::{Hex, ReadBranch, ReadBranches, Reference};
use crate::workspace::Workspace;

/// The most commits of one branch whose messages are read.
const MAX_COMMITS: usize = 100;

/// Runs once every branch has its standing. A branch is read once for each of its tips and forks.
pub fn index(workspace: &Workspace) -> Result<()> {
    let (Workspace { repo, room, .. }, repo_id) = (workspace, workspace.repo_id());
    let (before, mut standings) = (room.read_branches(&repo_id)?, room.standings(&repo_id)?);
    let mut now = ReadBranches::new();
    for name in room.unmerged_branches(&repo_id)? {
        let Some((tip, standing)) = standings.remove(&name) else { continue };
        let forks: Vec<Hex> = standing.forks.into_iter().flat_map(|fork| fork.bases).collect();
        let references = match before.get(&name).filter(|known| known.tip.0 == tip && known.forks == forks) {
            Some(known) => known.references.clone(),
            None => {
                let (branch, hidden) =
                    (Branch { name: name.clone(), tip }, Vec::from_iter(forks.iter().map(|id| id.0)));
                references(repo, &branch, &hidden).map_err(faults::fault).unwrap_or_default()
            }
        };
        now.insert(name, ReadBranch { tip: Hex(tip), forks, references });
    }
    if now == before { Ok(()) } else { room.index_tickets(&repo_id, &before, &now) }
}

/// The tickets in a branch's commits since `forks`, newest first, and then those in its name.
pub fn references(repo: &Repo, branch: &Branch, forks: &[ObjectId]) -> Result<Vec<Reference>> {
    let reference =
        |ticket, commit| Reference { ticket, branch: branch.name.clone(), tip: Hex(branch.tip), commit };
    let mut found = Vec::new();
    // With no fork, its own commits cannot be told from the rest of history.
    let commits = if forks.is_empty() { Vec::new() } else { repo.commits_between(forks, branch.tip)? };
    for (commit, _) in commits.into_iter().filter(|(_, parents)| parents.len() < 2).take(MAX_COMMITS) {
        found
            .extend(in_commit(&repo.message(commit)?).into_iter().map(|it| reference(it, Some(Hex(commit)))));
    }
    found.extend(in_branch(branch.short()).into_iter().map(|ticket| reference(ticket, None)));
    Ok(found)
}
