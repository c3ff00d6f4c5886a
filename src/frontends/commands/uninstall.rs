//! `agentmash uninstall`

use std::fs;
use std::io::Write;
use std::path::Path;

use agents::install::node;
use agents::{ALL, Agent};
use anyhow::{Context, Result};

use super::connection::{is_in_project, memo_dir, purpose};
use super::init::{config_was_there, with_project_hooks};
use super::{RepoArg, git_hook, takeover};
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::settings::CONFIG_PATH;

/// What `init` and `join` put in the config.
const WRITTEN: [&str; 4] = ["label", "url", "room", "room_ref"];

/// Undo `init` in this repository, restoring what was there. The room's records stay until they expire
#[derive(clap::Args)]
pub struct Args {
    /// Remove only these agents' entries, and leave the rest of the set-up
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = with_project_hooks)]
    tools: Vec<&'static Agent>,
    /// Also remove the post-commit hook from a hooks folder that other repositories share
    #[arg(long)]
    force_hooks_path: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let (checkout, home) = (repo_arg.project()?, Home::find()?);
    if !args.tools.is_empty() {
        if !remove_entries(&args.tools, &checkout.top, &home, out)? {
            writeln!(out, "This repository has no entries for them.")?;
        }
        return Ok(());
    }
    let mut removed = git_hook::uninstall(&checkout, args.force_hooks_path, out)?;

    let (config, marker) = (checkout.top.join(CONFIG_PATH), config_was_there(&home, &checkout)?);
    crate::team::personal_env::stop_ignoring(&checkout.top)?;
    // The config goes first, so that a `.claude` folder that we made is empty when the settings leave it.
    let is_nodes = || ALL.iter().any(|agent| node::has_hooks_in(&agent.project_settings(&checkout.top)));
    if config.exists() && (marker.exists() || is_nodes()) {
        writeln!(out, "Kept {CONFIG_PATH}, which was there before `init`.")?;
    } else if config.exists() && !is_all_ours(&config) {
        writeln!(out, "Kept {CONFIG_PATH}, which holds more than `init` wrote.")?;
    } else if config.exists() {
        fs::remove_file(&config).with_context(|| format!("cannot remove {}", config.display()))?;
        writeln!(out, "Removed {CONFIG_PATH}.")?;
        removed = true;
        // The folder stays if it holds anything else, such as a personal `.env`.
        let _ = config.parent().map(fs::remove_dir);
    }
    removed |= remove_entries(ALL, &checkout.top, &home, out)?;
    removed |= takeover::scripts(&checkout.top, out)?;
    if !removed {
        writeln!(out, "agentmash is not installed in this repository.")?;
    }
    Ok(())
}

/// A file that cannot be read may hold anything.
fn is_all_ours(config: &Path) -> bool {
    let members = fs::read_to_string(config).ok().and_then(|text| agents::jsonc::members(&text).ok());
    members.is_some_and(|members| members.iter().all(|member| WRITTEN.contains(&member.name.as_str())))
}

/// Tells whether there were any. A file that an agent which stays needs too is kept.
fn remove_entries(agents: &[&'static Agent], top: &Path, home: &Home, out: &mut dyn Write) -> Result<bool> {
    let stays = |other: &&&'static Agent| {
        !agents.iter().any(|agent| agent.id == other.id) && is_in_project(other, top)
    };
    let files_of = |&agent: &&'static Agent| agent.project_settings(top);
    let needed: Vec<_> = ALL.iter().filter(stays).flat_map(files_of).map(|file| file.path).collect();
    let mut removed = false;
    for file in agents.iter().flat_map(files_of).rev().filter(|file| !needed.contains(&file.path)) {
        let left_alone = |error| {
            failure(error, "The file was left as it is. Mend it, then run `agentmash uninstall` again.")
        };
        if file.uninstall(&memo_dir(home)?).map_err(left_alone)? {
            let path = file.path.strip_prefix(top).unwrap_or(&file.path);
            writeln!(out, "Removed the {} from {}.", purpose(&file), path.display())?;
            removed = true;
        }
    }
    Ok(removed)
}
