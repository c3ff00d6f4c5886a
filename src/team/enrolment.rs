//! Exchanging an invitation, or the room's key, for a credential of this machine's own.

use std::time::Duration;

use analysis::time::MINUTE;
use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use super::http::Server;
use crate::base::clock;
use crate::base::home::{Home, env, is_stand_in};
use crate::base::refusal::Refusal;
use crate::store::link::state::{Standing, State, SyncError, Unnamed};
use crate::store::link::{Link, credentials};
use crate::workspace::Workspace;

/// How long a name that was refused is not asked for again.
const PAUSE: i64 = 10 * MINUTE;

/// Who is joining, as a request says it.
pub fn introduction(name: &str) -> Value {
    json!({"developer": name, "machine": gethostname::gethostname().to_string_lossy()})
}

/// Stores the credential that an answer holds, if any.
pub fn keep(home: &Home, link: &Link, answer: &Value) -> Result<()> {
    let given = answer["token"].as_str().zip(answer["developer"].as_str());
    given.map_or(Ok(()), |(token, developer)| credentials::set_token(home, link, token, developer))
}

/// A machine that has a name in the room keeps it, unless `body` asks for a `rename`.
pub fn enrol(home: &Home, link: &Link, body: &Value, within: Duration) -> Result<Standing> {
    // The sync process and a command may both be about to. The second then shows what the first was given.
    let turn = home.lock_file("enrolment")?;
    turn.lock().context("cannot lock the credentials")?;
    let server = Server::of(&credentials::with_token(home, link.clone())?)?;
    let answer = server.post("/rooms/join", body, within)?;
    keep(home, link, &answer)?;
    let you = Standing::deserialize(&answer).map_err(|_| server.garbled())?;
    if you.credential == "viewer" {
        credentials::drop_token(home, link)?;
    }
    Ok(you)
}

/// Gets a credential for a machine that has joined and has none that the server knows: it joined with release 0.1.0,
/// or the server was restored from a backup. `caught_up` is how reading the log has just gone. Gives the new link.
pub fn mend<T>(
    workspace: &Workspace,
    link: &Link,
    caught_up: &Result<T>,
    within: Duration,
) -> Result<Option<Link>> {
    let Workspace { home, room, recorder, .. } = workspace;
    let state = State::of(room)?;
    let lacks_one = match caught_up {
        Ok(_) => state.you.is_some_and(|you| you.credential == "key"),
        Err(error) => Refusal::of(error).is_some_and(|refusal| refusal.code == "invitation_unused"),
    };
    let is_pausing = state.unnamed.is_some_and(|last| (clock::now() - last.why.ts).abs() < PAUSE);
    let keeps_nothing = link.is_guest || is_stand_in() || env("AGENTMASH_TOKEN").is_some();
    if !lacks_one || is_pausing || keeps_nothing || link.room_ref.is_none() {
        return Ok(None);
    }
    let name = credentials::developer_of(home, link)?.unwrap_or_else(|| recorder.chosen_name());
    match enrol(home, link, &introduction(&name), within) {
        Ok(you) => State::update(room, |state| (state.you, state.unnamed) = (Some(you), None))?,
        Err(error)
            if Refusal::of(&error).is_some_and(|refusal| matches!(refusal.status, 400 | 403 | 409)) =>
        {
            let unnamed = Unnamed { name, why: SyncError::after(None, &error) };
            return State::update(room, |state| state.unnamed = Some(unnamed)).map(|()| None);
        }
        Err(error) => return Err(error),
    }
    credentials::with_token(home, link.clone()).map(Some)
}
