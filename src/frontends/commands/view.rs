//! `agentmash view`

use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::{RepoArg, style};
use crate::base::home::env;
use crate::base::platform::{BROWSER_OPENER, OwnGroup};
use crate::services::view::address::{self, Start};
use crate::services::view::local;

/// Watch the room in a browser
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on, at 127.0.0.1 [default: the same as last time, or any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Print the link without opening it
    #[arg(long)]
    no_open: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    // A room that cannot be opened is said here. The survey, which may take long, waits for the page.
    let Start { address, listening, lost_port } =
        address::take(&repo_arg.workspace()?, Some(args.port).filter(|port| *port != 0))?;
    let is_unopened = !args.no_open && !open(&address.ticket()?);
    let opened = if is_unopened { "No browser could be started, so open it yourself. " } else { "" };
    let lasts = match listening {
        Some(_) => "It works on this machine until you press Ctrl-C, and again when you next run this.",
        None => "A view of this checkout is running there already.",
    };
    writeln!(out, "{}\n{}", address.link(), style::faint(format!("{opened}{lasts}")))?;
    if let Some(port) = lost_port {
        let warning =
            format!("Port {port} is taken, so this link is new. Pages at the old one will not reconnect.");
        writeln!(out, "{}", style::caution(warning))?;
    }
    out.flush()?;
    listening.map_or(Ok(()), |listening| local::serve(repo_arg.clone(), listening, address))
}

fn open(link: &str) -> bool {
    let mut command = Command::new(env("BROWSER").unwrap_or_else(|| BROWSER_OPENER.to_owned()));
    command.arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A browser that was not running yet would be ended by the Ctrl-C that is meant for the view.
    command.in_own_group();
    command.spawn().map(|mut child| std::thread::spawn(move || child.wait())).is_ok()
}
