//! An agent is told what changes its next step, and nothing else.

mod later;
mod remedies;
mod settings;
mod silence;

use crate::support::{Session, Team};

/// Alice's agent, at work in a worktree whose branch is `soft-deletes`.
fn alice(team: &Team) -> Session<'_> {
    let alice = team.world.teammate(&team.in_worktree("soft-deletes", ""), "alice");
    alice.prompt("Add soft deletes for users");
    alice
}

/// A hook that has nothing to do with `notes.txt`.
fn elsewhere(session: &Session<'_>) -> crate::support::Said {
    session.read(".gitignore")
}
