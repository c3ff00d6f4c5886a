//! The command line: from arguments to a command, and from its result to the terminal.

mod examples;
mod grammar;
mod help;
mod manuals;
mod node_only;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::FromArgMatches;

use crate::base::failure::{is_misuse, next_step};
use crate::frontends::commands::{self, style};
use crate::services::repo_arg::RepoArg;
use grammar::{Cli, Command};

pub fn main(args: Vec<OsString>) -> ExitCode {
    if let Some(line) = node_only::explain(&args) {
        complain(&line);
        return ExitCode::FAILURE;
    }
    let cli =
        match help::command().try_get_matches_from(&args).and_then(|words| Cli::from_arg_matches(&words)) {
            Ok(cli) => cli,
            Err(error) => {
                let _ = error.print();
                return if error.use_stderr() { usage_status(&args) } else { ExitCode::SUCCESS };
            }
        };
    match run(cli, &mut anstream::stdout()) {
        Ok(code) => code,
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let fix = next_step(&error).map(|fix| format!("\n{fix}")).unwrap_or_default();
            complain(&(style::plain(&error) + &fix));
            if is_misuse(&error) { ExitCode::from(MISUSE) } else { ExitCode::FAILURE }
        }
    }
}

fn complain(message: &str) {
    let _ = writeln!(anstream::stderr(), "{} {message}", style::bad("error:"));
}

/// The reports run on a schedule, where a wrong command has to be told from a passing failure.
const MISUSE: u8 = 2;

fn usage_status(args: &[OsString]) -> ExitCode {
    let understood = help::command().ignore_errors(true).try_get_matches_from(args);
    let is_report = understood.is_ok_and(|words| matches!(words.subcommand_name(), Some("digest" | "scan")));
    if is_report { ExitCode::from(MISUSE) } else { ExitCode::FAILURE }
}

fn run(cli: Cli, out: &mut dyn Write) -> Result<ExitCode> {
    let repo_arg = RepoArg { repo: cli.repo };
    match cli.command {
        Some(Command::Init(args)) => commands::init::run(&repo_arg, &args, out)?,
        Some(Command::Login(args)) => commands::login::login(&repo_arg, &args, out)?,
        Some(Command::Logout) => commands::login::logout(out)?,
        Some(Command::Tools(args)) => commands::tools::run(&repo_arg, &args, out)?,
        Some(Command::Status(args)) => commands::status::run(&repo_arg, &args, out)?,
        Some(Command::View(args)) => commands::view::run(&repo_arg, &args, out)?,
        Some(Command::History(args)) => commands::history::run(&repo_arg, &args, out)?,
        Some(Command::Conflicts(args)) => return commands::conflicts::run(&repo_arg, &args, out),
        Some(Command::Show(args)) => commands::show::run(&repo_arg, &args, out)?,
        Some(Command::Check(args)) => return commands::check::run(&repo_arg, &args, out),
        Some(Command::Watch) => commands::watch::run(&repo_arg, out)?,
        Some(Command::Claim(args)) => commands::claim::run(&repo_arg, &args, out)?,
        Some(Command::Release(args)) => commands::claim::release(&repo_arg, &args, out)?,
        Some(Command::Ack(args)) => commands::ack::run(&repo_arg, &args, out)?,
        Some(Command::Rescue(args)) => return commands::rescue::run(&repo_arg, &args, out),
        Some(Command::Mcp { workspace }) => crate::frontends::mcp::run(repo_arg, workspace)?,
        Some(Command::Land) => commands::land::run(&repo_arg, out)?,
        Some(Command::Gate(args)) => commands::gate::run(&repo_arg, &args, out)?,
        Some(Command::Why(args)) => return commands::why::run(&repo_arg, &args, out),
        Some(Command::Rules(args)) => return commands::rules::run(&repo_arg, &args, out),
        Some(Command::Trust(args)) => commands::trust::run(&repo_arg, &args, out)?,
        Some(Command::Wake(args)) => commands::wake::run(&args, out)?,
        Some(Command::Crew(args)) => commands::crew::run(&repo_arg, &args, out)?,
        Some(Command::Doctor(args)) => return commands::doctor::run(&repo_arg, &args, out),
        Some(Command::Digest(args)) => commands::digest::run(&repo_arg, &args, out)?,
        Some(Command::Scan(args)) => commands::scan::run(&repo_arg, &args, out)?,
        Some(Command::GitHook(args)) => return commands::git_hook::run(&repo_arg, &args, out),
        Some(Command::Serve(args)) => commands::serve::run(&args, out)?,
        Some(Command::Uninstall(args)) => commands::uninstall::run(&repo_arg, &args, out)?,
        Some(Command::Join(args)) => commands::team::connect::join(&repo_arg, &args, out)?,
        Some(Command::Leave) => commands::team::connect::leave(&repo_arg, out)?,
        Some(Command::Sync) => commands::team::sync::run(&repo_arg, out)?,
        Some(Command::Admin(command)) => commands::team::admin::run(&repo_arg, command, out)?,
        Some(Command::Token(args)) => commands::team::token::run(&repo_arg, &args, out)?,
        Some(Command::Demo) => commands::demo::run(out)?,
        Some(Command::Hook(args)) => commands::hook_command::run(&args, out)?,
        Some(Command::Completions { shell }) => manuals::completions(shell, out)?,
        Some(Command::Manpages { folder }) => manuals::man_pages(&folder, out)?,
        Some(Command::Version) => write!(out, "{}", help::command().render_version())?,
        None => write!(out, "{}", help::command().render_help().ansi())?,
    }
    Ok(ExitCode::SUCCESS)
}
