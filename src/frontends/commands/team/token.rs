//! `agentmash token`

use std::io::Write;

use anyhow::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::{Connected, shown};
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
    if args.server.as_ref().is_some_and(|url| url.trim_end_matches('/') != connected.link.url) {
        return Err(failure(
            format!("this repository's room is on {}, and its key goes nowhere else", connected.link.url),
            "Leave --server out.",
        ));
    }
    let (answer, text) = match &args.action {
        Action::Create { name, read_only, expires } => {
            let name = name
                .clone()
                .unwrap_or_else(|| format!("cli {}", &analysis::time::iso(crate::base::clock::now())[..10]));
            let scopes = if *read_only { json!(["read"]) } else { json!(["read", "write"]) };
            let answer = connected
                .post(TOKENS, &json!({ "name": name, "scopes": scopes, "expires_in_days": expires }))?;
            let token = answer["token"]
                .as_str()
                .map(analysis::text::printable)
                .ok_or_else(|| connected.server.garbled())?;
            (answer, token)
        }
        Action::List => {
            let answer = connected.get(TOKENS)?;
            let line = |token: &Value| {
                let state = if token["revoked_at"].is_null() {
                    format!("expires {}", shown(&token["expires_at"]))
                } else {
                    "revoked".to_owned()
                };
                let access = if token["scopes"].as_array().is_some_and(|scopes| scopes.len() > 1) {
                    "read and write"
                } else {
                    "read"
                };
                format!(
                    "{}  {}  {access}  {state}  last used {}",
                    shown(&token["id"]),
                    shown(&token["name"]),
                    shown(&token["last_used"])
                )
            };
            let lines: Vec<String> = answer["tokens"].as_array().into_iter().flatten().map(line).collect();
            (
                answer,
                if lines.is_empty() { "The room has no API tokens.".to_owned() } else { lines.join("\n") },
            )
        }
        Action::Revoke { token } => {
            let all = connected.get(TOKENS)?;
            let is_meant = |known: &&Value| {
                known["id"] == *token || (known["name"] == *token && known["revoked_at"].is_null())
            };
            let id = match all["tokens"].as_array().into_iter().flatten().filter(is_meant).collect::<Vec<_>>()
                [..]
            {
                [found] => found["id"].as_str().unwrap_or_default(),
                [] => {
                    return Err(failure(
                        "no token has that id or name",
                        "`agentmash token list` shows them.",
                    ));
                }
                _ => {
                    return Err(failure(
                        "several tokens have that name",
                        "Give the id, which `agentmash token list` shows.",
                    ));
                }
            };
            (
                connected.server.delete(&format!("{TOKENS}/{}", escaped(id)))?,
                format!("Revoked {}.", shown(&id.into())),
            )
        }
    };
    if args.json { print_json(out, &answer) } else { Ok(writeln!(out, "{text}")?) }
}
