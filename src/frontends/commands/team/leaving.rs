//! `agentmash leave`, and `agentmash login --room`, by which a machine leaves one name for another.

use std::io::Write;

use analysis::record::same_developer;
use analysis::text::{quote, sanitise};
use anyhow::{Result, ensure};
use serde_json::json;

use super::{Connected, workspace};
use crate::base::failure::failure;
use crate::base::home::Home;
use crate::base::refusal::Refusal;
use crate::base::settings::{CONFIG_PATH, named_server};
use crate::frontends::commands::{RepoArg, style};
use crate::store::link::state::State;
use crate::store::link::{self, Link, credentials};
use crate::team::http::{PATIENCE, Server};
use crate::team::{config, enrolment};

/// Gets this machine a credential, after which the server files its records under that name.
pub fn log_in(connected: Connected, developer: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let Connected { workspace, link, .. } = &connected;
    let mut body =
        enrolment::introduction(&developer.map_or_else(|| workspace.recorder.chosen_name(), str::to_owned));
    body["rename"] = developer.is_some().into();
    let you = enrolment::enrol(&workspace.home, link, &body, PATIENCE)?;
    let is_asked = |name: &&str| developer.is_none_or(|asked| same_developer(&sanitise(asked), name));
    let name = you.developer.as_deref().filter(is_asked).map(|name| quote(name, 200)).unwrap_or_default();
    let fix = "Run `agentmash leave`, and then `agentmash join LINK` with an invitation for that name.";
    ensure!(
        !name.is_empty(),
        failure("the link that this machine joined with cannot give it a new name", fix)
    );
    State::update(&workspace.room, |state| (state.you, state.unnamed) = (Some(you), None))?;
    Ok(writeln!(out, "This machine now writes to the room as {name}.")?)
}

/// The credential is revoked as well as forgotten, so that no copy of it works.
fn log_out(home: &Home, link: &Link, out: &mut dyn Write) -> Result<()> {
    let Some(developer) = credentials::forget_token(home, link)? else { return Ok(()) };
    let body = json!({ "developer": developer, "own": true });
    let answer =
        match Server::of(link).and_then(|server| server.post("/rooms/tokens/revoke", &body, PATIENCE)) {
            Ok(answer) => answer,
            Err(error) if Refusal::of(&error).is_some_and(|refusal| matches!(refusal.status, 401 | 410)) => {
                return Ok(());
            }
            Err(_) => {
                let how = "An admin can, with `agentmash members revoke ID`.";
                return Ok(writeln!(
                    out,
                    "This machine's credential is forgotten, but the server did not revoke it. {how}"
                )?);
            }
        };
    writeln!(out, "This machine's credential is revoked. It can join again under the same name.")?;
    if answer["was_last_admin"] == true {
        let way_back =
            "Join again with the teammates' link, or have the operator run `agentmash serve admin NAME`.";
        writeln!(out, "{} {way_back}", style::caution("No other machine can manage the room."))?;
    }
    Ok(())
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
