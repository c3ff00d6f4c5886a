//! `agentmash init --server`, `agentmash join` and `agentmash login --room`.

use std::io::Write;

use analysis::text::quote;
use anyhow::Result;
use serde_json::{Value, json};

use super::{Connected, shown, workspace};
use crate::base::failure::failure;
use crate::base::home::{Home, env};
use crate::base::ids::is_key;
use crate::base::refusal::Refusal;
use crate::base::settings::{CONFIG_PATH, named_server};
use crate::frontends::commands::{RepoArg, init, style, takeover};
use crate::store::link::{self, Link, credentials};
use crate::team::http::{LOG, PATIENCE, Server, is_https, is_loopback};
use crate::team::{self, config, exchange};

#[derive(clap::Args)]
pub struct ServerArgs {
    /// The team server [default: AGENTMASH_SERVER]. `init` creates a room there, which off loopback takes AGENTMASH_ADMIN_TOKEN
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Commit the room key too, so that anyone who can read the repository can read and write the room
    #[arg(long)]
    allow_public_key: bool,
}

impl ServerArgs {
    fn url(&self) -> Option<String> {
        self.server.clone().or_else(|| env("AGENTMASH_SERVER")).map(|url| address(&url).to_owned())
    }
}

/// Join a team's room, and set this repository up as `init` does
#[derive(clap::Args)]
pub struct JoinArgs {
    /// The join link, or the room key [default: the key in the repository's settings]
    #[arg(value_name = "LINK")]
    link: Option<String>,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    setup: init::Setup,
}

pub fn address(url: &str) -> &str {
    url.trim().trim_end_matches('/')
}

/// A room that exists on a server, and has not been written into the repository yet.
pub struct Found {
    link: Link,
    label: Option<String>,
    needs_token: bool,
}

fn look_up(url: &str, key: &str) -> Result<Found> {
    let server = Server::at(url)?.with("x-agentmash-room", key);
    let room = server.get("/rooms/self", PATIENCE)?;
    let room_ref = room["room_ref"].as_str().ok_or_else(|| server.garbled())?;
    // A server with no log is found out before anything is written. One that wants a token first has a log.
    if let Err(error) = server.get(&format!("{LOG}?limit=1"), PATIENCE)
        && Refusal::of(&error).is_none()
    {
        return Err(error);
    }
    Ok(Found {
        link: Link::new(url, Some(quote(room_ref, 80)), key.to_owned()),
        label: room["label"].as_str().map(|label| quote(label, 80)),
        needs_token: room["token_mode"].as_str().is_some_and(|mode| mode != "off"),
    })
}

/// For `init --server`: the repository's room on that server, which is created unless there is one already.
/// A key that the repository's settings hold is adopted, so that teammates who have it need no new one.
pub fn find_or_create(
    repo_arg: &RepoArg,
    args: &ServerArgs,
    label: Option<&str>,
    force: bool,
) -> Result<Option<Found>> {
    let Some(url) = &args.url() else { return Ok(None) };
    let (url, folder, workspace) = (url.as_str(), repo_arg.project()?.folder_name(), workspace(repo_arg)?);
    let label = label.or(workspace.settings.label.as_deref()).unwrap_or(&folder);
    let is_named = named_server(&workspace.settings) == Some(url);
    let accepted = workspace.link.as_ref().filter(|link| link.url == url).map(|link| &link.key);
    let known = accepted.or(workspace.settings.team.key.as_ref().filter(|_| is_named)).filter(|_| !force);
    match known {
        Some(key) => return look_up(url, key).map(Some),
        None if is_named && !force && workspace.settings.team.room_ref.is_some() => {
            let fix = "Ask a teammate for its link and run `agentmash join LINK`, or add --force to start another room.";
            return Err(failure("the repository already names a room on that server", fix));
        }
        None => (),
    }
    let admin = env("AGENTMASH_ADMIN_TOKEN");
    let server = admin
        .iter()
        .fold(Server::at(url)?, |server, token| server.with("authorization", &format!("Bearer {token}")));
    let adopted = workspace.settings.team.key.as_ref().filter(|key| admin.is_some() && !force && is_key(key));
    let fix = "Set AGENTMASH_ADMIN_TOKEN to the server's admin token, then run the command again.";
    let explain = |error| match Refusal::of(&error) {
        Some(Refusal { status: 401 | 403, .. }) => failure(error, fix),
        _ => error,
    };
    let created =
        server.post("/rooms", &json!({ "label": label, "room": adopted }), PATIENCE).map_err(explain)?;
    let key = created["room"].as_str().filter(|key| is_key(key)).ok_or_else(|| server.garbled())?;
    look_up(url, key).map(Some)
}

/// Names the room in the repository, accepts it on this machine, and catches up with it.
pub fn settle(repo_arg: &RepoArg, found: Found, args: &ServerArgs, out: &mut dyn Write) -> Result<()> {
    let (before, Found { link, label, needs_token }) = (workspace(repo_arg)?, found);
    // Settings may still name one of the room's former keys, which must not take the place of this one.
    let old = credentials::link_of(&before.home, &before.room.id)?;
    let link = match old.filter(|old| old.url == link.url && old.room_ref == link.room_ref) {
        Some(old) if old.key == link.key => old,
        Some(old) => old.rotated(link.key),
        None => link,
    };
    // A key that is committed already stays, and one for another room goes.
    let commits_key = args.allow_public_key || before.settings.team.is_committed(&link.key);
    let names_this_room = before.settings.team.room_ref == link.room_ref;
    let mut members = vec![("url", Some(link.url.as_str())), ("room_ref", link.room_ref.as_deref())];
    if commits_key || !names_this_room {
        members.push(("room", commits_key.then_some(link.key.as_str())));
    }
    if label.is_some() && before.settings.label.is_none() {
        members.push(("label", label.as_deref()));
    }
    let changed = config::set(&before.checkout().top, &members)?;
    link::accept(&before.home, &before.room, link.clone())?;

    let overridden = "a variable or a .env file names another server or room than the one just joined";
    let fix = "`agentmash doctor` shows where. Remove that setting.";
    let mut connected = Connected::at(repo_arg).map_err(|_| failure(overridden, fix))?;
    if needs_token && connected.link.token.is_none() {
        log_in(connected, None, out)?;
        connected = Connected::at(repo_arg)?;
    }
    takeover::outbox(&connected.workspace, out)?;
    exchange::once(&connected.workspace, &connected.link, None)?;

    let name = style::strong(label.as_deref().unwrap_or("the room"));
    writeln!(out, "\nThis machine now shares {name} through {}.", link.url)?;
    let prompts = if connected.workspace.settings.share_hints {
        "the start of each prompt (AGENTMASH_HINTS=0 keeps that out)"
    } else {
        "no prompts"
    };
    let code = match team::diffs::has_consent(&connected.workspace)? {
        true => "You have also let it stream the text of your edits, masked (AGENTMASH_DIFFS=0 stops that).",
        false => "It sends no code, unless you run `agentmash diffs on` yourself.",
    };
    writeln!(out, "It sends file, branch and symbol names, line ranges, and {prompts}. {code}")?;
    if !is_https(&link.url) && !is_loopback(&link.url) {
        let warning = "The address is plain http, so anyone on the way can read the key and the records.";
        writeln!(out, "{}", style::caution(warning))?;
    }
    if changed {
        let and_key = if commits_key { " and holds its key" } else { "" };
        writeln!(out, "Commit {CONFIG_PATH}, which now names the room{and_key}.")?;
    }
    let join_link = link.join_link();
    Ok(writeln!(out, "Teammates run this, with a link that is a secret:\n  agentmash join {join_link}")?)
}

pub fn join(repo_arg: &RepoArg, args: &JoinArgs, out: &mut dyn Write) -> Result<()> {
    repo_arg.project()?;
    let workspace = workspace(repo_arg)?;
    let (named, server) = (named_server(&workspace.settings), args.server.url());
    let (url, key) = match args.link.as_deref().map(address) {
        Some(given) if given.starts_with("rm_") => {
            let cause = "that is the room's public name, which opens nothing";
            return Err(failure(cause, "Ask a teammate for the join link."));
        }
        Some(given) => match given.rsplit_once("/r/") {
            Some((url, key)) => (Some(url), key.split(['?', '#', '/']).next()),
            None => (server.as_deref().or(named), Some(given)),
        },
        None => {
            let written = workspace.settings.team.key.as_deref();
            let accepted = workspace.link.as_ref().filter(|link| written.is_none_or(|key| link.has_had(key)));
            let key = accepted.map(|link| link.key.as_str()).or(written);
            (named.or(server.as_deref()), key)
        }
    };
    let how =
        "Ask a teammate for the link that `agentmash init --server` printed, and run `agentmash join LINK`.";
    let key = key.ok_or_else(|| failure("the repository's settings hold no room key", how))?;
    if !is_key(key) {
        return Err(failure("that is not a join link or a room key", how));
    }
    let Some(url) = url else {
        let cause = "a room key alone does not say which server it is for";
        return Err(failure(cause, "Give the whole link, or add --server URL."));
    };
    let found = look_up(url, key)?;
    init::set_up(repo_arg, &args.setup, found.label.as_deref(), out)?;
    settle(repo_arg, found, &args.server, out)
}

/// Gets a developer token, after which the server files this machine's records under that name.
pub fn log_in(connected: Connected, developer: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let developer = developer.map_or_else(|| connected.workspace.recorder.developer(), str::to_owned);
    let server = Server::of(&Link { token: None, ..connected.link.clone() })?;
    let answer = server.post("/rooms/tokens", &json!({ "developer": developer, "alias": developer }), PATIENCE).map_err(|error| match Refusal::of(&error) {
        Some(Refusal { status: 409, .. }) => {
            let fix = "Set AGENTMASH_TOKEN to that token, free the name with `agentmash revoke --developer NAME`, or choose another with `agentmash login --room --developer NAME`.";
            failure(format!("{developer} already has a token in this room"), fix)
        }
        _ => error,
    })?;
    let Value::String(token) = &answer["token"] else { return Err(server.garbled()) };
    credentials::set_token(&connected.workspace.home, &connected.link, token, &developer)?;
    Ok(writeln!(out, "This machine now writes to the room as {}.", shown(&answer["developer"]))?)
}

/// The token is revoked as well as forgotten, since its name could otherwise never be had again.
fn log_out(home: &Home, link: &Link, out: &mut dyn Write) -> Result<()> {
    let Some(developer) = credentials::forget_token(home, link)? else { return Ok(()) };
    let revoke =
        |server: Server| server.post("/rooms/tokens/revoke", &json!({ "developer": developer }), PATIENCE);
    Ok(match Server::of(link).and_then(revoke) {
        Ok(_) => writeln!(out, "Your developer token is revoked."),
        Err(_) => writeln!(
            out,
            "Your developer token is forgotten, but the server did not revoke it. A teammate can, with \
             `agentmash revoke --developer {}`.",
            quote(&developer, 200)
        ),
    }?)
}

/// Goes back to the room on this machine alone. What came from the server is forgotten, since it would go stale.
pub fn leave(repo_arg: &RepoArg, out: &mut dyn Write) -> Result<()> {
    let workspace = workspace(repo_arg)?;
    let joined = credentials::link_of(&workspace.home, &workspace.room.id)?.or(workspace.link.clone());
    if joined.is_none() && named_server(&workspace.settings).is_none() {
        return Ok(writeln!(out, "This repository has no team server, so there is nothing to leave.")?);
    }
    let changed = workspace.settings.configured
        && config::set(&workspace.checkout().top, &[("url", None), ("room", None), ("room_ref", None)])?;
    credentials::forget_link(&workspace.home, &workspace.room.id)?;
    workspace.room.write(|| link::forget_server(&workspace.room))?;
    writeln!(out, "This machine no longer sends to a server, or follows one, for this repository.")?;
    joined.map_or(Ok(()), |link| log_out(&workspace.home, &link, out))?;
    if changed {
        writeln!(
            out,
            "{CONFIG_PATH} no longer names the room. Commit that only if the whole team is leaving."
        )?;
    }
    Ok(())
}
