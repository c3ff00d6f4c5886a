//! `agentmash hook --print-command`. Running a hook never comes this way: see [`crate::frontends::hook`].

use std::io::Write;

use agents::Invocation;
use anyhow::Result;
use serde_json::json;

use super::print_json;
use crate::base::failure::failure;
use crate::base::program;

/// Handle one event from an agent or from git. It also prints the line that registers such a hook
#[derive(clap::Args)]
pub struct Args {
    /// session_start, prompt, pre_edit, post_edit, stop, session_end or post_commit
    #[arg(required_unless_present = "named_event")]
    event: Option<String>,
    /// The event, as a flag
    #[arg(long = "event", value_name = "EVENT", conflicts_with = "event")]
    named_event: Option<String>,
    /// The agent whose payload is on standard input, a name of your own, or `git`
    #[arg(long, value_name = "ID")]
    client: String,
    /// The form of the answer: json, plain, claude or deny-once [default: the client's own, else claude]
    #[arg(long, value_name = "NAME")]
    dialect: Option<String>,
    /// The form of the payload: native, normalized or auto [default: auto]
    #[arg(long, value_name = "HOW")]
    input: Option<String>,
    /// Print the line to register with an agent, and run nothing
    #[arg(long)]
    print_command: bool,
    /// Print that line as JSON
    #[arg(long, requires = "print_command")]
    json: bool,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    if !args.print_command {
        let fix = "Put it first. A hook finds its repository from the payload, and takes no --repo.";
        return Err(failure("`hook` has to be the first argument", fix));
    }
    let flags = [
        ("--event", args.event.as_ref().or(args.named_event.as_ref())),
        ("--client", Some(&args.client)),
        ("--dialect", args.dialect.as_ref()),
        ("--input", args.input.as_ref()),
    ];
    let words: Vec<&str> =
        flags.iter().filter_map(|(flag, value)| Some([*flag, (*value)?.as_str()])).flatten().collect();
    let hook = Invocation::parse(&words)
        .map_err(|error| failure(error, "`agentmash hook --help` has an example."))?;
    if !args.json {
        return Ok(writeln!(out, "{}", hook.command())?);
    }
    let installed = program::kept_path().is_some_and(|link| link.exists());
    let (event, client, dialect) = (hook.event.name(), hook.agent.id, hook.dialect());
    let command = hook.command();
    let answer = json!({"command": command, "event": event, "client": client, "dialect": dialect, "installed": installed});
    print_json(out, &answer)
}
