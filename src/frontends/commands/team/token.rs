//! `agentmash token`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Subcommand;
use githook::remote::{self, Remote};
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
        /// The repository to work on, or this one's OWNER/NAME. A token opens one repository's room
        #[arg(long, value_name = "PATH")]
        repo: Vec<PathBuf>,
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

/// The Node client limits a token with `--repo OWNER/NAME`, where every other command takes a folder.
fn connected_to(repos: &[PathBuf]) -> Result<Connected> {
    let folder = repos.iter().find(|repo| repo.is_dir());
    let connected = Connected::at(&RepoArg { repo: folder.cloned() })?;
    let repo = &connected.workspace.repo;
    let origin = repo.remote_url().and_then(|url| remote::identify(&url, &repo.checkout.top));
    let is_ours = |named: &&PathBuf| {
        let tail = format!("/{}", named.display()).to_lowercase();
        Some(*named) == folder
            || matches!(&origin, Some(Remote::Hosted(name)) if name.to_lowercase().ends_with(&tail))
    };
    match repos.iter().find(|named| !is_ours(named)) {
        Some(other) => Err(failure(
            format!("a token opens one repository's room, and {} is not this repository", other.display()),
            "Run `agentmash token create` in a clone of each.",
        )),
        None => Ok(connected),
    }
}

pub fn run(repo_arg: &RepoArg, args: &Args, out: &mut dyn Write) -> Result<()> {
    let connected = match &args.action {
        Action::Create { repo, .. } => connected_to(repo)?,
        _ => Connected::at(repo_arg)?,
    };
    if args.server.as_ref().is_some_and(|url| url.trim_end_matches('/') != connected.link.url) {
        return Err(failure(
            format!("this repository's room is on {}, and its key goes nowhere else", connected.link.url),
            "Leave --server out.",
        ));
    }
    let (answer, text) = match &args.action {
        Action::Create { name, read_only, expires, .. } => {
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
