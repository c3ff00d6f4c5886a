//! `agentmash init`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use agents::install::file::{Outcome, install};
use agents::install::{Installed, inspect};
use anyhow::{Context, Result};
use githook::Checkout;

use super::{Place, git_hook, style};
use crate::failure::failure;
use crate::home::Home;
use crate::observe::file::{Cause, observe};
use crate::room::Origin;
use crate::settings::CONFIG_PATH;
use crate::site::{Site, settings_of};
use crate::worker::{self, Job};

/// Set this repository up: Claude Code's hooks, a config file and the post-commit hook. It is safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// The room's display name [default: the folder's name]
    #[arg(long)]
    label: Option<String>,
    /// Leave git's hooks alone. Commits are then noticed the next time agentmash runs
    #[arg(long)]
    no_git_hook: bool,
    /// Install the post-commit hook even in a hooks folder that is shared or inside the working tree
    #[arg(long, conflicts_with = "no_git_hook")]
    force_hooks_path: bool,
    /// Accepted for scripts written for the Node client
    #[arg(long, hide = true)]
    no_open: bool,
    /// Accepted for scripts written for the Node client
    #[arg(long, hide = true)]
    key_only: bool,
}

/// Where the original bytes of edited settings are kept.
pub fn memo_dir(home: &Home) -> Result<PathBuf> {
    home.folder("installs")
}

/// Exists when the checkout had a config file before it had our hook entries, so that `uninstall` leaves it.
pub fn config_was_there(home: &Home, checkout: &Checkout) -> Result<PathBuf> {
    Ok(memo_dir(home)?.join(format!("{}.config", home.checkout_ids()?.of(&checkout.top))))
}

pub fn run(place: &Place, args: &Args, out: &mut dyn Write) -> Result<()> {
    let checkout = place.project()?;
    let site = Site::open_carefully(checkout.clone(), settings_of(&checkout)?)?;
    Home::keep_link()?;
    let agent = &agents::CLAUDE;
    let (entries, config) = (checkout.top.join(agent.project_settings), checkout.top.join(CONFIG_PATH));

    let text = fs::read(&entries).unwrap_or_default();
    let is_repair = matches!(inspect(agent, &String::from_utf8_lossy(&text)), Ok(Installed::Partial(_)));
    let outcome = install(agent, &entries, &memo_dir(&site.home)?).map_err(|error| {
        failure(error, "The file was left as it is. Mend it, then run `agentmash init` again.")
    })?;
    let (marker, had_config) = (config_was_there(&site.home, &checkout)?, config.exists());
    if !had_config {
        let label = args.label.clone().unwrap_or_else(|| checkout.folder_name());
        let text = format!("{}\n", serde_json::to_string_pretty(&serde_json::json!({ "label": label }))?);
        fs::create_dir_all(config.parent().unwrap_or(&checkout.top))
            .and_then(|()| agents::write_atomically(&config, text.as_bytes()))
            .with_context(|| format!("cannot write {}", config.display()))?;
    }
    if outcome != Outcome::Unchanged {
        let noted = match had_config {
            true if is_repair => Ok(()),
            true => fs::write(&marker, ""),
            false => fs::remove_file(&marker).or(Ok(())),
        };
        noted.with_context(|| format!("cannot write {}", marker.display()))?;
        // Our own write to the settings is nobody's edit.
        if !site.ignores(agent.project_settings)? {
            observe(&site, agent.project_settings, Cause::Found { origin: Origin::Private, more: 0 })?;
        }
    }

    let done = |changed: bool| if changed { style::good("wrote") } else { style::faint("kept ") };
    writeln!(
        out,
        "{} {} ({}'s hooks)",
        done(outcome != Outcome::Unchanged),
        agent.project_settings,
        agent.name
    )?;
    writeln!(out, "{} {CONFIG_PATH}", done(!had_config))?;
    if had_config && args.label.as_ref().is_some_and(|label| site.settings.label.as_ref() != Some(label)) {
        writeln!(out, "      To rename the room, change `label` in that file.")?;
    }
    git_hook::set_declined(&site, args.no_git_hook)?;
    if !args.no_git_hook {
        git_hook::install(&checkout, args.force_hooks_path, out)?;
    }
    worker::start(&site.home, &checkout.top, &Job::Survey)?;
    writeln!(out, "\nNew {} sessions in this repository now see each other.", agent.name)?;
    if !had_config || outcome != Outcome::Unchanged {
        writeln!(out, "Commit the two files, so that other worktrees and your teammates get them.")?;
    }
    Ok(writeln!(out, "`agentmash status` shows the room, and `agentmash doctor` checks the set-up.")?)
}
