//! Whatever keeps agentmash from seeing is told to the person once, and what is left keeps working.

mod hosts;
mod machine;
mod sandbox;
mod team;

use std::path::PathBuf;

use crate::support::{Session, World};

const CONFIG: &str = ".claude/agentmash/config.json";

/// A shop in whose other worktree an agent has changed line 5 of `notes.txt`.
fn rivals(world: &World) -> PathBuf {
    let shop = world.shop();
    world.teammate(&world.worktree(&shop, "rival"), "alice").set_line(5, "alice");
    shop
}

/// What the person is shown during a turn.
fn turn(session: &Session<'_>) -> String {
    let said =
        [session.prompt("Tidy the greeting"), session.write("greeting.txt", "hello\n"), session.stop()];
    said.map(|said| said.message).concat()
}

/// Turns go by until the person is shown something. It holds all of `parts`, and is not shown again.
#[track_caller]
fn is_told_once(session: &Session<'_>, parts: &[&str]) {
    let told = crate::support::eventually("a word to the person", || {
        Some(turn(session)).filter(|told| !told.is_empty())
    });
    assert!(parts.iter().all(|part| told.contains(part)), "{parts:?} in {told}");
    assert_eq!(told.matches("agentmash:").count(), 1, "{told}");
    assert_eq!(turn(session), "");
}

#[track_caller]
fn is_warned(session: &Session<'_>) {
    session.begin_edit("notes.txt", "line 5\n", "bob\n").said.notes(&["conflict"]);
}
