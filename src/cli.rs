//! The command line: its grammar, and how results and errors reach the terminal.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgAction, CommandFactory, Parser, Subcommand};

use crate::commands::{self, Place, style};
use crate::failure::{fix_of, is_misuse};

/// Tells a coding agent, before it writes, who else is in that code, why, and whether the changes will collide.
#[derive(Parser)]
#[command(name = "agentmash", version, disable_version_flag = true, after_help = EXAMPLES)]
pub struct Cli {
    /// The repository to work on [default: the enclosing one]
    #[arg(long, global = true, value_name = "PATH")]
    repo: Option<PathBuf>,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    command: Option<Command>,
}

const EXAMPLES: &str = "Examples:
  agentmash init               Set this repository up
  agentmash login              Connect every agent on this machine
  agentmash status             See who is working on what
  agentmash check src/user.ts  See who else is in a file";

#[derive(Subcommand)]
enum Command {
    Init(commands::init::Args),
    Login(commands::login::Args),
    /// Disconnect every agent that `login` connected, restoring its settings
    Logout,
    Tools(commands::tools::Args),
    Status(commands::status::Args),
    View(commands::view::Args),
    History(commands::history::Args),
    Check(commands::check::Args),
    Watch(commands::watch::Args),
    Claim(commands::claim::Args),
    Release(commands::claim::ReleaseArgs),
    Ack(commands::ack::Args),
    /// Serve the room's tools to an agent, over standard input and output
    Mcp,
    Land(commands::land::Args),
    Gate(commands::gate::Args),
    Why(commands::why::Args),
    Digest(commands::digest::Args),
    Scan(commands::scan::Args),
    Rules(commands::rules::Args),
    Trust(commands::trust::Args),
    Wake(commands::wake::Args),
    #[command(visible_alias = "team")]
    Crew(commands::crew::Args),
    Doctor(commands::doctor::Args),
    GitHook(commands::git_hook::Args),
    Serve(commands::serve::Args),
    Uninstall(commands::uninstall::Args),
    Join(commands::team::connect::JoinArgs),
    /// Stop sharing this repository through its team server, and forget the room's key
    Leave,
    /// Send this machine's records to the team server and catch up with it, once. Hooks do this by themselves
    Sync,
    #[command(flatten)]
    Admin(commands::team::admin::Command),
    Token(commands::team::token::Args),
    /// Watch the real hooks at work, in a throwaway repository and home
    Demo,
    Hook(commands::hook_command::Args),
    /// Print the version
    Version,
}

pub fn main(args: Vec<OsString>) -> ExitCode {
    let cli = match Cli::try_parse_from(&args) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return if error.use_stderr() { usage_status(&args) } else { ExitCode::SUCCESS };
        }
    };
    match run(cli, &mut anstream::stdout()) {
        Ok(code) => code,
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let fix = fix_of(&error).map(|fix| format!("\n{fix}")).unwrap_or_default();
            let _ = writeln!(
                anstream::stderr(),
                "{} {}{fix}",
                style::bad("error:"),
                analysis::text::printable(&format!("{error:#}"))
            );
            if is_misuse(&error) { ExitCode::from(MISUSE) } else { ExitCode::FAILURE }
        }
    }
}

/// The reports run on a schedule, where a wrong command has to be told from a passing failure.
const MISUSE: u8 = 2;

fn usage_status(args: &[OsString]) -> ExitCode {
    let understood = Cli::command().ignore_errors(true).try_get_matches_from(args);
    let is_report = understood.is_ok_and(|words| matches!(words.subcommand_name(), Some("digest" | "scan")));
    if is_report { ExitCode::from(MISUSE) } else { ExitCode::FAILURE }
}

fn run(cli: Cli, out: &mut dyn Write) -> Result<ExitCode> {
    let place = Place { repo: cli.repo };
    match cli.command {
        Some(Command::Init(args)) => commands::init::run(&place, &args, out)?,
        Some(Command::Login(args)) => commands::login::login(&place, &args, out)?,
        Some(Command::Logout) => commands::login::logout(out)?,
        Some(Command::Tools(args)) => commands::tools::run(&place, &args, out)?,
        Some(Command::Status(args)) => commands::status::run(&place, &args, out)?,
        Some(Command::View(args)) => commands::view::run(&place, &args, out)?,
        Some(Command::History(args)) => commands::history::run(&place, &args, out)?,
        Some(Command::Check(args)) => return commands::check::run(&place, &args, out),
        Some(Command::Watch(_)) => commands::watch::run(&place, out)?,
        Some(Command::Claim(args)) => commands::claim::run(&place, &args, out)?,
        Some(Command::Release(args)) => commands::claim::release(&place, &args, out)?,
        Some(Command::Ack(args)) => commands::ack::run(&place, &args, out)?,
        Some(Command::Mcp) => crate::mcp::run(place)?,
        Some(Command::Land(_)) => commands::land::run(&place, out)?,
        Some(Command::Gate(args)) => commands::gate::run(&place, &args, out)?,
        Some(Command::Why(args)) => return commands::why::run(&place, &args, out),
        Some(Command::Rules(args)) => return commands::rules::run(&place, &args, out),
        Some(Command::Trust(args)) => commands::trust::run(&place, &args, out)?,
        Some(Command::Wake(args)) => commands::wake::run(&args, out)?,
        Some(Command::Crew(args)) => commands::crew::run(&place, &args, out)?,
        Some(Command::Doctor(args)) => return commands::doctor::run(&place, &args, out),
        Some(Command::Digest(args)) => commands::digest::run(&place, &args, out)?,
        Some(Command::Scan(args)) => commands::scan::run(&place, &args, out)?,
        Some(Command::GitHook(args)) => return commands::git_hook::run(&place, &args, out),
        Some(Command::Serve(args)) => commands::serve::run(&args, out)?,
        Some(Command::Uninstall(args)) => commands::uninstall::run(&place, &args, out)?,
        Some(Command::Join(args)) => commands::team::connect::join(&place, &args, out)?,
        Some(Command::Leave) => commands::team::connect::leave(&place, out)?,
        Some(Command::Sync) => commands::team::sync::run(&place, out)?,
        Some(Command::Admin(command)) => commands::team::admin::run(&place, command, out)?,
        Some(Command::Token(args)) => commands::team::token::run(&place, &args, out)?,
        Some(Command::Demo) => commands::demo::run(out)?,
        Some(Command::Hook(args)) => commands::hook_command::run(&args, out)?,
        Some(Command::Version) => write!(out, "{}", Cli::command().render_version())?,
        None => write!(out, "{}", Cli::command().render_help().ansi())?,
    }
    Ok(ExitCode::SUCCESS)
}
