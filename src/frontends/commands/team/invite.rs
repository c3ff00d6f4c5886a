//! `agentmash invite`

use std::io::Write;

use analysis::protocol::members::Role;
use analysis::time::{DAY, MINUTE, duration};
use anyhow::Result;
use clap::ArgGroup;
use serde_json::{Value, json};

use super::{Connected, shown};
use crate::base::ids::is_key;
use crate::frontends::commands::RepoArg;

/// Make a link to the team's room: for one person, another machine of yours, a shared screen, or CI
///
/// Only an admin can make one for someone else. It is shown once, and `agentmash members revoke` ends it.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("name").args(["developer", "me"]))]
pub struct Args {
    /// What the link gives. A viewer's opens the live view, any number of times [default: member, or the role that the name has]
    #[arg(long, value_parser = Role::NAMES)]
    role: Option<String>,
    /// The name that it is for [default: whoever uses it brings their own]
    #[arg(long = "for", value_name = "NAME")]
    developer: Option<String>,
    /// It is for you, as on a second machine
    #[arg(long)]
    me: bool,
    /// Make a value for AGENTMASH_ROOM, which any number of CI jobs and cloud agents use without joining
    #[arg(long, requires = "name")]
    ci: bool,
    /// As in 30m, 12h or 7d, or `never` [default: 7d, 1h with --me, and 90d for a viewer or CI]
    #[arg(long, value_name = "TIME", value_parser = minutes)]
    expires: Option<Value>,
}

fn minutes(text: &str) -> Result<Value, &'static str> {
    match duration(text) {
        Ok(length) if (MINUTE..=365 * DAY).contains(&length) => Ok((length / MINUTE).into()),
        _ if text == "never" => Ok(Value::Null),
        _ => Err("give 1m to 365d, or `never`"),
    }
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let connected = Connected::at(repo_arg)?;
    let mut body = json!({"role": args.role, "developer": args.developer, "own": args.me, "ci": args.ci});
    if let Some(minutes) = &args.expires {
        body["expires_in_minutes"] = minutes.clone();
    }
    let answer = connected.post("/rooms/invitations", &body)?;
    let key = answer["key"].as_str().filter(|key| is_key(key)).ok_or_else(|| connected.server.garbled())?;
    let link = connected.link.rotated(key.to_owned()).join_link();
    let name = answer["developer"].as_str().map_or("one person".to_owned(), |_| shown(&answer["developer"]));
    let role = shown(&answer["role"]);
    match answer["kind"].as_str() {
        _ if args.ci => writeln!(
            out,
            "Jobs that have this secret in AGENTMASH_ROOM act as {name}, with the role {role}:\n  {link}"
        ),
        Some("viewer") => {
            writeln!(out, "This link shows the room in a browser, and can change nothing:\n  {link}")
        }
        _ => writeln!(
            out,
            "This lets {name} in on one machine, with the role {role}. It works once:\n  agentmash join {link}"
        ),
    }?;
    let end = format!("`agentmash members revoke {}`", shown(&answer["id"]));
    Ok(match &answer["expires_at"] {
        Value::Null => writeln!(out, "It does not expire. {end} ends it."),
        until => writeln!(out, "It expires at {}. {end} ends it sooner.", shown(until)),
    }?)
}
