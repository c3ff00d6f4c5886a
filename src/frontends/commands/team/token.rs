//! `agentmash token`

use std::io::Write;

use analysis::text::printable;
use analysis::time::iso;
use anyhow::{Result, ensure};
use clap::Subcommand;
use serde_json::{Value, json};

use super::{Connected, items, shown};
use crate::base::clock;
use crate::base::failure::failure;
use crate::frontends::commands::{RepoArg, print_json};
use crate::team::http::escaped;

const TOKENS: &str = "/api/v1/tokens";

/// Manage API tokens. With one, a script uses the team's room without its key
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    /// Print the server's answer as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Must be the server that this repository has joined
    #[arg(long, global = true, value_name = "URL")]
    server: Option<String>,
}

#[derive(Subcommand)]
enum Action {
    /// Make a token and print it. It is never shown again
    Create {
        /// What `token list` calls it [default: cli and today's date]
        #[arg(long)]
        name: Option<String>,
        /// Let it read the room, and not write
        #[arg(long)]
        read_only: bool,
        /// A number of days up to 365, such as 90d, or `never`
        #[arg(long, default_value = "90d", value_parser = days)]
        expires: Value,
    },
    /// List the room's tokens
    List,
    /// End a token, and close its streams
    Revoke {
        /// As `token list` shows it
        #[arg(value_name = "ID_OR_NAME")]
        token: String,
    },
}

fn days(text: &str) -> Result<Value, &'static str> {
    match text.trim_end_matches('d').parse::<u32>() {
        Ok(days @ 1..=365) => Ok(days.into()),
        _ if text == "never" => Ok(Value::Null),
        _ => Err("give 1d to 365d, or `never`"),
    }
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let connected = Connected::at(repo_arg)?;
    let url = &connected.link.url;
    if args.server.as_ref().is_some_and(|given| given.trim_end_matches('/') != url) {
        let cause = format!("this repository's room is on {url}, and its key goes nowhere else");
        return Err(failure(cause, "Leave --server out."));
    }
    let (answer, text) = match &args.action {
        Action::Create { name, read_only, expires } => {
            let name = name.clone().unwrap_or_else(|| format!("cli {}", &iso(clock::now())[..10]));
            let scopes = if *read_only { json!(["read"]) } else { json!(["read", "write"]) };
            let body = json!({ "name": name, "scopes": scopes, "expires_in_days": expires });
            let answer = connected.post(TOKENS, &body)?;
            let token = printable(answer["token"].as_str().ok_or_else(|| connected.server.garbled())?);
            (answer, token)
        }
        Action::List => {
            let answer = connected.get(TOKENS)?;
            let lines = items(&answer["tokens"]).map(line).collect::<Vec<_>>().join("\n");
            (answer, if lines.is_empty() { "The room has no API tokens.".to_owned() } else { lines })
        }
        Action::Revoke { token } => {
            let all = connected.get(TOKENS)?;
            let is_meant = |known: &&Value| {
                known["id"] == *token || (known["name"] == *token && known["revoked_at"].is_null())
            };
            let meant: Vec<_> = items(&all["tokens"]).filter(is_meant).collect();
            let fix = "`agentmash token list` shows them.";
            ensure!(!meant.is_empty(), failure("no token has that id or name", fix));
            let fix = "Give the id, which `agentmash token list` shows.";
            ensure!(meant.len() == 1, failure("several tokens have that name", fix));
            let id = meant[0]["id"].as_str().unwrap_or_default();
            let answer = connected.server.delete(&format!("{TOKENS}/{}", escaped(id)))?;
            (answer, format!("Revoked {}.", shown(&id.into())))
        }
    };
    if args.json { print_json(out, &answer) } else { Ok(writeln!(out, "{text}")?) }
}

fn line(token: &Value) -> String {
    let [id, name, expires, last_used] =
        ["id", "name", "expires_at", "last_used"].map(|key| shown(&token[key]));
    let state = if token["revoked_at"].is_null() { &format!("expires {expires}") } else { "revoked" };
    let access = if items(&token["scopes"]).count() > 1 { "read and write" } else { "read" };
    format!("{id}  {name}  {access}  {state}  last used {last_used}")
}
