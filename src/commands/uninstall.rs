//! `agentmash uninstall`

use std::fs;
use std::io::Write;

use anyhow::{Context, Result};

use super::init::{config_was_there, memo_dir};
use super::{Place, git_hook};
use crate::failure::failure;
use crate::home::Home;
use crate::settings::CONFIG_PATH;

/// Undo `init` in this repository, restoring what was there. The room's records stay until they expire
#[derive(clap::Args)]
pub struct Args {
    /// Also remove the post-commit hook from a hooks folder that other repositories share
    #[arg(long)]
    force_hooks_path: bool,
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<()> {
    let (checkout, home) = (place.project()?, Home::find()?);
    let mut removed = git_hook::uninstall(&checkout, args.force_hooks_path, out)?;

    let (config, marker) = (checkout.top.join(CONFIG_PATH), config_was_there(&home, &checkout)?);
    let agent = &agents::CLAUDE;
    let entries = checkout.top.join(agent.project_settings);
    // The config goes first, so that a `.claude` folder that we made is empty when the settings leave it.
    if config.exists() && marker.exists() {
        writeln!(out, "Kept {CONFIG_PATH}, which was there before `init`.")?;
    } else if config.exists() {
        fs::remove_file(&config).with_context(|| format!("cannot remove {}", config.display()))?;
        writeln!(out, "Removed {CONFIG_PATH}.")?;
        removed = true;
        // The folder stays if it holds anything else, such as a personal `.env`.
        let _ = config.parent().map(fs::remove_dir);
    }
    let had_entries =
        agents::install::file::uninstall(agent, &entries, &memo_dir(&home)?).map_err(|error| {
            failure(error, "The file was left as it is. Mend it, then run `agentmash uninstall` again.")
        })?;
    if had_entries {
        writeln!(out, "Removed the hooks from {}.", agent.project_settings)?;
    } else if !removed {
        writeln!(out, "agentmash is not installed in this repository.")?;
    }
    Ok(())
}
