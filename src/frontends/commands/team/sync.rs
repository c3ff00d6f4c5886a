//! `agentmash sync`

use std::io::Write;

use analysis::text::count;
use anyhow::Result;

use super::Connected;
use crate::base::clock;
use crate::frontends::commands::{RepoArg, style};
use crate::services::{survey, verdicts};
use crate::store::link::state::State;
use crate::team::exchange;

pub fn run(repo_arg: &RepoArg, out: &mut dyn Write) -> Result<()> {
    let (Connected { workspace, link, .. }, started) = (Connected::at(repo_arg)?, clock::now());
    workspace.settings.require_enabled()?;
    survey::run(&workspace, None)?;
    let mut moved = exchange::once(&workspace, &link, None)?;
    // What has just arrived may call for a verdict.
    verdicts::report(&workspace)?;
    if workspace.room.unsent_count()? > 0 {
        moved.sent += exchange::once(&workspace, &link, None)?.sent;
    }
    workspace.room.tidy()?;
    writeln!(out, "Sent {} to {} and received {}.", count(moved.sent, "record"), link.url, moved.received)?;
    if let Some(refusal) = State::of(&workspace.room)?.refusal.filter(|refusal| refusal.ts >= started) {
        writeln!(out, "{} {}", style::caution("The server refused at least one:"), refusal.message)?;
    }
    Ok(())
}
