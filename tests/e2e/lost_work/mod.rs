//! Uncommitted work in a shared checkout: guarded from commands, told when it goes, and put back.

mod against_git;
mod layout;
mod refusing;
mod rescuing;
mod telling;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Said, Session, World};

const NEW: &str = "src/trash.ts";
const NEW_TEXT: &str = "export const keepDays = 30;\r\n\texport const bin = 'é';";

/// Alice has changed line 5 of the notes and made a new file. Bob works in the same checkout.
fn shared(world: &World) -> (PathBuf, Session<'_>, Session<'_>) {
    let shop = world.shop();
    let (alice, bob) = (world.teammate(&shop, "alice"), world.teammate(&shop, "bob"));
    alice.prompt("add soft deletes");
    bob.prompt("tidy the cart");
    work(&alice);
    (shop, alice, bob)
}

fn work(session: &Session<'_>) {
    session.set_line(5, "soft deletes");
    session.write(NEW, NEW_TEXT);
}

/// What the hook before a command says. The command does not run.
fn ask(session: &Session<'_>, command: &str) -> Said {
    session.begin("Bash", serde_json::json!({"command": command})).said
}

/// Runs a command that is refused once, and gives the refusal.
#[track_caller]
pub fn insist(session: &Session<'_>, command: &str) -> Said {
    let refusal = session.bash(command);
    refusal.refuses(&["[AgentMash: WORK AT RISK]", "if you repeat it"]);
    assert!(!session.bash(command).refused, "the repeat of {command} was refused");
    refusal
}

fn text(shop: &Path, path: &str) -> String {
    fs::read_to_string(shop.join(path)).unwrap_or_default()
}

/// Each loss that `rescue` lists, as "path how", sorted.
fn lost(world: &World, shop: &Path) -> Vec<String> {
    let listed = world.agentmash(shop, &["rescue", "--json"]).ok().json();
    let line =
        |it: &serde_json::Value| format!("{} {}", it["path"].as_str().unwrap(), it["how"].as_str().unwrap());
    let mut lines: Vec<String> = listed["lost"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}
