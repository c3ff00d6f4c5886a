//! `agentmash git-hook`

use std::io::Write;
use std::process::ExitCode;

use analysis::text::printable;
use anyhow::Result;
use githook::Checkout;
use githook::hooks::{self, Installation, Options, Severity};

use super::connection::wrote_or_kept;
use super::{RepoArg, style};
use crate::base::program;
use crate::workspace::{Workspace, settings_of};

/// Install, remove or inspect the post-commit hook. Through it the room sees commits made by anyone
#[derive(clap::Args)]
pub struct Args {
    /// What to do with the hook
    #[arg(value_enum, default_value_t = Action::Install)]
    action: Action,
    /// Use a hooks folder even if it is shared or inside the working tree
    #[arg(long)]
    force_hooks_path: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    Install,
    Uninstall,
    Status,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<ExitCode> {
    let workspace = |checkout: &Checkout| Workspace::open_carefully(checkout.clone(), settings_of(checkout)?);
    match args.action {
        Action::Install => {
            let checkout = repo_arg.project()?;
            set_declined(&workspace(&checkout)?, false)?;
            program::keep()?;
            if !install(&checkout, args.force_hooks_path, out)? {
                return Ok(ExitCode::FAILURE);
            }
        }
        Action::Uninstall => {
            let checkout = repo_arg.project()?;
            if !uninstall(&checkout, args.force_hooks_path, out)? {
                writeln!(out, "There is no post-commit hook of ours to remove.")?;
            }
            // Removing the hook has to work even when the room or the settings are broken.
            let _ = workspace(&checkout).and_then(|workspace| set_declined(&workspace, true));
        }
        Action::Status => status(&repo_arg.checkout()?, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn declined_key(workspace: &Workspace) -> String {
    format!("no git hook {}", workspace.repo_id())
}

/// Notes whether the person chose to do without the hook, so that `doctor --fix` respects that.
pub fn set_declined(workspace: &Workspace, declined: bool) -> Result<()> {
    workspace.room.set_meta(&declined_key(workspace), &declined)
}

pub fn is_declined(workspace: &Workspace) -> Result<bool> {
    Ok(workspace.room.meta(&declined_key(workspace))?.unwrap_or(false))
}

/// Whether the hook is now in place. A refusal is explained, and is no error.
pub fn install(checkout: &Checkout, force_hooks_path: bool, out: &mut dyn Write) -> Result<bool> {
    let installation = hooks::install(checkout, &Options { force_hooks_path })?;
    let (verb, rest) = match &installation {
        Installation::Done { changed, how } => (wrote_or_kept(*changed), how.clone()),
        Installation::Refused { why, advice } => (style::caution("skipped"), format!("{why}\n{advice}")),
    };
    writeln!(out, "{verb} the post-commit hook. {rest}")?;
    Ok(matches!(installation, Installation::Done { .. }))
}

/// Whether there was anything to tell.
pub fn uninstall(checkout: &Checkout, force_hooks_path: bool, out: &mut dyn Write) -> Result<bool> {
    let done = hooks::uninstall(checkout, &Options { force_hooks_path })?;
    done.iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    Ok(!done.is_empty())
}

fn status(checkout: &Checkout, out: &mut dyn Write) -> Result<()> {
    let report = hooks::inspect(checkout)?;
    match report.how {
        Some(how) => writeln!(out, "The post-commit hook is {}. {how}", style::good("installed"))?,
        None => writeln!(out, "Git will {} agentmash after a commit here.", style::caution("not run"))?,
    }
    let folder = report.hooks_dir.map(|dir| dir.display().to_string());
    for (name, value) in [
        ("hooks folder", folder),
        ("set by", report.scope.map(|scope| format!("{scope} config"))),
        ("manager", report.manager),
    ] {
        value.map(|value| writeln!(out, "  {name}: {}", printable(&value))).transpose()?;
    }
    for finding in report.findings.iter().filter(|finding| finding.severity != Severity::Ok) {
        writeln!(out, "{}", finding.message)?;
        finding.fix.as_ref().map(|fix| writeln!(out, "  {fix}")).transpose()?;
    }
    Ok(())
}
