//! `agentmash ack`

use std::io::Write;

use anyhow::Result;

use super::RepoArg;
use crate::workspace::strict::acknowledge;

/// Give the reason for an edit that strict mode blocked
#[derive(clap::Args)]
pub struct Args {
    /// The token in the refusal
    token: String,
    /// Why the edit should go ahead
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    reason: Vec<String>,
}

/// The hook before this command has usually taken the reason down already. So a room that cannot be written,
/// as from a sandbox, is no failure.
pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let stored =
        repo_arg.workspace().and_then(|it| acknowledge(&it.room, &args.token, &args.reason.join(" ")));
    let answer = match stored {
        Ok(true) => "Noted. Repeat the edit: the reason is judged then.",
        Ok(false) => "No blocked edit in this repository has that token. Repeat the edit to get its token.",
        Err(_) => {
            "This shell cannot write the room, but the agent's hook reads the command. Repeat the edit."
        }
    };
    Ok(writeln!(out, "{answer}")?)
}
