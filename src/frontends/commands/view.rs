//! `agentmash view`

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::{RepoArg, style};
use crate::base::failure::failure;
use crate::base::home::env;
use crate::base::ids;
use crate::base::platform::{BROWSER_OPENER, OwnGroup};
use crate::services::view::local;

const TOKEN_CHARS: usize = 32;

/// Watch the room in a browser
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on, at 127.0.0.1 [default: any free one]
    #[arg(long, default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Print the link without opening it
    #[arg(long)]
    no_open: bool,
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    // A room that cannot be opened is said here. The survey, which may take long, waits for the page.
    repo_arg.workspace()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, args.port)).map_err(|error| {
        failure(format!("cannot listen on port {}: {error}", args.port), "Choose another with --port.")
    })?;
    let path = format!("/v/{}", ids::random(TOKEN_CHARS)?);
    let link = format!("http://{}{path}", listener.local_addr()?);
    let opened =
        if args.no_open || open(&link) { "" } else { "No browser could be started, so open it yourself. " };
    let remark = format!("{opened}It works on this machine until you press Ctrl-C.");
    writeln!(out, "{link}\n{}", style::faint(remark))?;
    out.flush()?;
    local::serve(repo_arg.clone(), listener, path)
}

fn open(link: &str) -> bool {
    let mut command = Command::new(env("BROWSER").unwrap_or_else(|| BROWSER_OPENER.to_owned()));
    command.arg(link).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A browser that was not running yet would be ended by the Ctrl-C that is meant for the view.
    command.in_own_group();
    command.spawn().map(|mut child| std::thread::spawn(move || child.wait())).is_ok()
}
