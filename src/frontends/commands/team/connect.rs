//! `agentmash init --server` and `agentmash join`.

use std::io::Write;

use analysis::protocol::joined;
use analysis::protocol::members::Role;
use analysis::text::quote;
use anyhow::{Result, ensure};
use serde_json::json;

use super::{Connected, workspace};
use crate::base::failure::failure;
use crate::base::home::env;
use crate::base::ids::is_key;
use crate::base::refusal::Refusal;
use crate::base::settings::{CONFIG_PATH, named_server, split_link};
use crate::frontends::commands::{RepoArg, init, print_lines, style, takeover};
use crate::store::link::state::{Standing, State};
use crate::store::link::{self, Link, credentials};
use crate::team::http::{LOG, PATIENCE, Server, is_https, is_loopback};
use crate::team::{self, config, enrolment, exchange};
use crate::workspace::Workspace;

#[derive(clap::Args)]
pub struct ServerArgs {
    /// The team server [default: AGENTMASH_SERVER]. `init` creates a room there, which off loopback takes AGENTMASH_ADMIN_TOKEN
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Commit the room key too, so that anyone who can read the repository can read the room and join it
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
    /// The teammates' link, an invitation, or the last part of either [default: the key in the repository's settings]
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
    /// Its key is the one that teammates share, and not one person's link or one that has ended.
    is_shared: bool,
}

fn describe(link: Link) -> Result<Found> {
    let server = Server::of(&link)?;
    let room = server.get("/rooms/self", PATIENCE)?;
    let room_ref = room["room_ref"].as_str().ok_or_else(|| server.garbled())?;
    // A server with no log is found out before anything is written. One that wants a token first has a log.
    if let Err(error) = server.get(&format!("{LOG}?limit=1"), PATIENCE)
        && Refusal::of(&error).is_none()
    {
        return Err(error);
    }
    Ok(Found {
        link: Link { room_ref: Some(quote(room_ref, 80)), ..link },
        label: room["label"].as_str().map(|label| quote(label, 80)),
        needs_token: room["token_mode"].as_str().is_some_and(|mode| mode != "off"),
        is_shared: room.get("link").is_none_or(|kind| kind == "key"),
    })
}

fn look_up(workspace: &Workspace, url: &str, key: &str, args: &ServerArgs) -> Result<Found> {
    let found = describe(Link::new(url, None, key.to_owned())).or_else(|error| {
        // A member's own credential outlives the links that they have had.
        let is_former =
            |own: &Link| own.url == url && (own.has_had(key) || workspace.settings.team.is_committed(key));
        let own = credentials::link_of(&workspace.home, &workspace.room.id)?.filter(is_former);
        describe(own.filter(|own| own.token.is_some() && Refusal::of(&error).is_some()).ok_or(error)?)
    })?;
    let cause = "only the teammates' link can be committed, and this is not the current one";
    ensure!(found.is_shared || !args.allow_public_key, failure(cause, "Leave --allow-public-key out."));
    Ok(found)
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
        Some(key) => return look_up(&workspace, url, key, args).map(Some),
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
    let admin = enrolment::introduction(&workspace.recorder.chosen_name());
    let body = joined(admin, json!({ "label": label, "room": adopted }));
    let server = server.with_machine_secret();
    let created = server.post("/rooms", &body, PATIENCE).map_err(explain)?;
    let key = created["room"].as_str().filter(|key| is_key(key)).ok_or_else(|| server.garbled())?;
    let found = look_up(&workspace, url, key, args)?;
    enrolment::keep(&workspace.home, &found.link, &created).map(|()| Some(found))
}

/// Exchanges the link for this machine's own credential. The shared key serves without one where it may, as it does
/// for someone whose name is taken.
fn enrol(workspace: &Workspace, found: &Found) -> Result<()> {
    if found.is_shared && env("AGENTMASH_TOKEN").is_some() {
        return Ok(());
    }
    let body = enrolment::introduction(&workspace.recorder.chosen_name());
    let is_tolerable =
        |refusal: &Refusal| refusal.status == 404 || (refusal.code == "name_taken" && !found.needs_token);
    let stored = credentials::with_token(&workspace.home, found.link.clone())?;
    match enrolment::enrol(&workspace.home, &found.link, &body, PATIENCE) {
        // A token that was revoked would be refused beside any key.
        Err(error) if Refusal::of(&error).is_some_and(is_tolerable) && found.is_shared => {
            let refused = Server::of(&stored)?.get("/rooms/self", PATIENCE).is_err();
            if refused { Err(error) } else { Ok(()) }
        }
        enrolled => enrolled.map(drop),
    }
}

fn tell_standing(state: &State, out: &mut dyn Write) -> Result<()> {
    if let Some(unnamed) = &state.unnamed {
        writeln!(out, "{}", style::caution(unnamed.sentence()))?;
        return print_lines(out, unnamed.why.fix.iter().cloned());
    }
    let Some(Standing { developer: Some(name), role, .. }) = &state.you else { return Ok(()) };
    Ok(writeln!(out, "You are in it as {}, with the role {}.", quote(name, 200), role.name())?)
}

/// Names the room in the repository, accepts it on this machine, and catches up with it.
pub fn settle(repo_arg: &RepoArg, found: Found, args: &ServerArgs, out: &mut dyn Write) -> Result<()> {
    let before = workspace(repo_arg)?;
    enrol(&before, &found)?;
    let Found { link, label, is_shared, .. } = found;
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
    let connected = Connected::at(repo_arg).map_err(|_| failure(overridden, fix))?;
    takeover::outbox(&connected.workspace, out)?;
    exchange::once(&connected.workspace, &connected.link, None)?;

    let name = style::strong(label.as_deref().unwrap_or("the room"));
    writeln!(out, "\nThis machine now shares {name} through {}.", link.url)?;
    let state = State::of(&connected.workspace.room)?;
    tell_standing(&state, out)?;
    if state.is_viewer() {
        return Ok(writeln!(out, "It only reads the room, and sends nothing.")?);
    }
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
    if is_shared {
        writeln!(
            out,
            "Teammates run this, with a link that is a secret:\n  agentmash join {}",
            link.join_link()
        )?;
    }
    if state.you.is_some_and(|you| you.role == Role::Admin) {
        writeln!(out, "`agentmash invite` makes a link for one person, for a shared screen or for CI.")?;
    }
    Ok(())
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
        Some(given) => match split_link(given) {
            Some((url, key)) => (Some(url), Some(key)),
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
    let found = look_up(&workspace, url, key, &args.server)?;
    init::set_up(repo_arg, &args.setup, found.label.as_deref(), out)?;
    settle(repo_arg, found, &args.server, out)
}
