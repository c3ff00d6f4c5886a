//! `agentmash init`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use agents::install::file::Outcome;
use agents::install::node;
use agents::{ALL, Agent};
use anyhow::{Context, Result};
use githook::Checkout;

use super::connection::{agent_named, is_in_project, memo_dir, print_steps, purpose, wrote_or_kept};
use super::team::connect;
use super::{RepoArg, git_hook, takeover};
use crate::base::checkout_ids::CheckoutIds;
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::program;
use crate::base::settings::CONFIG_PATH;
use crate::observe::cause::Cause;
use crate::observe::file::observe;
use crate::services::survey::Reach;
use crate::services::worker::{self, Job};
use crate::store::room::Origin;
use crate::team::personal_env::IGNORE_PATH;
use crate::team::{config, personal_env};
use crate::workspace::{Workspace, settings_of};

/// The agent that `init` sets up when none is named.
pub const DEFAULT_AGENT: &Agent = &agents::CLAUDE;

/// Set this repository up: agents' hooks and MCP server, a config file and the post-commit hook. It is safe to run again
#[derive(clap::Args)]
pub struct Args {
    /// The room's display name [default: the folder's name]
    #[arg(long)]
    label: Option<String>,
    #[command(flatten)]
    server: connect::ServerArgs,
    /// With --server, start a new room even if the repository has one
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    setup: Setup,
}

/// What `init` and `join` share.
#[derive(clap::Args)]
pub struct Setup {
    /// The agents to write entries for [default: those that have some here, else claude]
    #[arg(long, value_name = "IDS", value_delimiter = ',', value_parser = with_project_hooks)]
    tools: Vec<&'static Agent>,
    /// Leave git's hooks alone. Commits are then noticed the next time agentmash runs
    #[arg(long)]
    no_git_hook: bool,
    /// Install the post-commit hook even in a hooks folder that is shared or inside the working tree
    #[arg(long, conflicts_with = "no_git_hook")]
    force_hooks_path: bool,
    /// Accepted for scripts written for the Node client
    #[arg(long, hide = true)]
    no_open: bool,
}

pub fn with_project_hooks(id: &str) -> Result<&'static Agent, String> {
    let agent = Some(agent_named(id)?).filter(|agent| agent.has_project_hooks());
    agent.ok_or_else(|| format!("it has no hooks that a repository can hold. Use `agentmash tools add {id}`"))
}

/// Exists when the checkout had a config file before it had our hook entries, so that `uninstall` leaves it.
pub fn config_was_there(home: &Home, checkout: &Checkout) -> Result<PathBuf> {
    Ok(memo_dir(home)?.join(format!("{}.config", CheckoutIds::of_home(home)?.of(&checkout.top))))
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    // The server is asked first, so that nothing is written if it cannot be reached.
    let found = connect::find_or_create(repo_arg, &args.server, args.label.as_deref(), args.force)?;
    set_up(repo_arg, &args.setup, args.label.as_deref(), out)?;
    found.map_or(Ok(()), |found| connect::settle(repo_arg, found, &args.server, out))
}

pub fn set_up(repo_arg: &RepoArg, args: &Setup, label: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let checkout = repo_arg.project()?;
    let (top, workspace) =
        (&checkout.top, Workspace::open_carefully(checkout.clone(), settings_of(&checkout)?)?);
    program::keep()?;
    let has_entries = |&agent: &&'static Agent| {
        is_in_project(agent, top) || node::has_hooks_in(&agent.project_settings(top))
    };
    let present: Vec<_> = ALL.iter().copied().filter(has_entries).collect();
    let is_repair = ALL.iter().any(|agent| is_in_project(agent, top));
    let usual = if present.is_empty() { vec![DEFAULT_AGENT] } else { present };
    let chosen = if args.tools.is_empty() { &usual } else { &args.tools };

    let wrote = write_entries(&workspace, chosen, out)?;
    let created = write_config(&workspace, label, out)?;
    if wrote && (created || !is_repair) {
        let marker = config_was_there(&workspace.home, &checkout)?;
        let noted = if created { fs::remove_file(&marker).or(Ok(())) } else { fs::write(&marker, "") };
        noted.with_context(|| format!("cannot write {}", marker.display()))?;
    }
    git_hook::set_declined(&workspace, args.no_git_hook)?;
    if !args.no_git_hook {
        git_hook::install(&checkout, args.force_hooks_path, out)?;
    }
    let removed = takeover::scripts(top, out)?;
    takeover::outbox(&workspace, out)?;
    worker::start(&workspace.home, top, &Job::Survey(Reach::Everything))?;

    chosen.iter().try_for_each(|agent| print_steps(agent, true, out))?;
    let names: Vec<_> = chosen.iter().map(|agent| agent.name).collect();
    let names = match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    };
    writeln!(out, "\nNew {names} sessions in this repository now see each other.")?;
    if created || wrote || removed {
        writeln!(out, "Commit these files, so that other worktrees and your teammates get them.")?;
    }
    Ok(writeln!(out, "`agentmash status` shows the room, and `agentmash doctor` checks the set-up.")?)
}

/// Tells whether any file changed.
fn write_entries(workspace: &Workspace, agents: &[&'static Agent], out: &mut dyn Write) -> Result<bool> {
    let top = &workspace.checkout().top;
    let files_of =
        |&agent: &&'static Agent| agent.project_settings(top).into_iter().map(move |it| (agent, it));
    let files: Vec<_> = agents.iter().flat_map(files_of).collect();
    let left_alone =
        |error| failure(error, "The file was left as it is. Mend it, then run `agentmash init` again.");
    // Every file is read before any is written, so that a broken one leaves the repository as it was.
    files.iter().try_for_each(|(_, file)| file.state().map(drop)).map_err(left_alone)?;
    if agents.iter().any(|agent| agent.id == DEFAULT_AGENT.id) {
        takeover::crew(top, out)?;
    }
    let mut wrote = false;
    for (agent, file) in &files {
        let changed = file.install(&memo_dir(&workspace.home)?).map_err(left_alone)? != Outcome::Unchanged;
        let path = file.path.strip_prefix(top).unwrap_or(&file.path).to_string_lossy();
        // Our own write to the settings is nobody's edit.
        if changed && !workspace.ignores(&path)? {
            observe(workspace, &path, Cause::Found { origin: Origin::Private, more: 0 })?;
        }
        writeln!(out, "{} {path} ({}'s {})", wrote_or_kept(changed), agent.name, purpose(file))?;
        wrote |= changed;
    }
    Ok(wrote)
}

/// Tells whether the checkout had none.
fn write_config(workspace: &Workspace, label: Option<&str>, out: &mut dyn Write) -> Result<bool> {
    let checkout = workspace.checkout();
    let is_new = !checkout.top.join(CONFIG_PATH).exists();
    let is_ignored_now = personal_env::ignore(&checkout.top)?;
    if is_new {
        config::set(&checkout.top, &[("label", Some(label.unwrap_or(&checkout.folder_name())))])?;
    }
    writeln!(out, "{} {CONFIG_PATH}", wrote_or_kept(is_new))?;
    writeln!(out, "{} {IGNORE_PATH} (keeps your .env out of commits)", wrote_or_kept(is_ignored_now))?;
    if !is_new && label.is_some_and(|label| workspace.settings.label.as_deref() != Some(label)) {
        writeln!(out, "      To rename the room, change `label` in that file.")?;
    }
    Ok(is_new)
}
