//! The commands. Each one's own arguments are beside its code, in [`crate::frontends::commands`].

use std::path::PathBuf;

use clap::{ArgAction, Parser, Subcommand, ValueHint};

use crate::frontends::commands;

/// Tells a coding agent, before it writes, who else is in that code, why, and whether the changes will collide.
#[derive(Parser)]
#[command(name = "agentmash", bin_name = "agentmash", version, disable_version_flag = true)]
pub struct Cli {
    /// The repository to work on [default: the enclosing one]
    #[arg(long, global = true, value_name = "PATH", value_hint = ValueHint::DirPath, display_order = 100)]
    pub repo: Option<PathBuf>,
    /// Print the version
    #[arg(short = 'v', short_alias = 'V', long, action = ArgAction::Version)]
    version: (),
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    Init(commands::init::Args),
    Login(commands::login::Args),
    /// Disconnect every agent that `login` connected, restoring its settings
    Logout,
    Tools(commands::tools::Args),
    Status(commands::status::Args),
    View(commands::view::Args),
    History(commands::history::Args),
    Check(commands::check::Args),
    Conflicts(commands::conflicts::Args),
    Show(commands::show::Args),
    /// Report your own saves as they happen. Teammates then see your work before you commit it
    Watch,
    Claim(commands::claim::Args),
    Release(commands::claim::ReleaseArgs),
    Ack(commands::ack::Args),
    Rescue(commands::rescue::Args),
    /// Serve the room's tools to an agent, over standard input and output
    Mcp {
        /// The editor's open folder, which is passed over if it is in no repository
        #[arg(long, hide = true)]
        workspace: Option<String>,
    },
    /// Merge this branch with trunk, check the result, sign it and push it
    Land,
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
    /// Stop sharing this repository with its team, and forget the room's key
    Leave,
    /// Send to the team server and catch up with it, once. Hooks do this by themselves
    Sync,
    #[command(flatten)]
    Admin(commands::team::admin::Command),
    Token(commands::team::token::Args),
    /// Watch the real hooks at work, in a throwaway repository and home
    Demo,
    Hook(commands::hook_command::Args),
    /// Print a shell's completion script
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
    /// Write a man page for every command
    Manpages {
        /// Where they go. It is made if it is missing
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
    /// Print the version
    Version,
}
