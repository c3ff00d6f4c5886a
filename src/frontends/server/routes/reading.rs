//! The routes that say who is working in which files.

use analysis::protocol::body::file_path;
use analysis::protocol::memory::{Caller, by_branch};
use analysis::protocol::{check, collisions, joined, team};
use analysis::time::MINUTE;
use analysis::unmerged::Work;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::facts::{self, Facts};
use super::{Access, Answer, Call, reply, shapes};

const MAX_NAMES: usize = 60;
const TEAM_MINUTES: i64 = 60;

/// Ask who else is in a file
#[utoipa::path(
    get, path = "/api/v1/check",
    params(
        ("file_path" = String, Query),
        ("developer" = Option<String>, Query),
        ("symbols" = Option<String>, Query),
        ("imports" = Option<String>, Query),
        ("branch" = Option<String>, Query),
        ("checkout_id" = Option<String>, Query),
        ("memory" = inline(Option<shapes::Switch>), Query),
        ("self" = inline(Option<shapes::SelfIs>), Query),
        ("session_id" = Option<String>, Query, max_length = 200),
        ("hints" = inline(Option<shapes::Switch>), Query),
    ),
    responses((status = "2XX", description = "Done", body = shapes::Checked))
)]
pub fn check(call: &Call, access: &Access) -> Answer {
    let path = file_path(call.param("file_path"))?;
    let (settings, config, developer) =
        (&access.room().policy.settings, &call.app.config, call.name("developer"));
    let session = call.param("session_id").filter(|_| call.param("self") == Some("session"));
    let ask = check::Ask {
        path,
        caller: Caller { developer: developer.as_deref(), checkout_id: call.param("checkout_id") },
        branch: call.param("branch"),
        symbols: call.list("symbols", MAX_NAMES),
        imports: call.list(if call.has_param("imports") { "imports" } else { "symbols" }, MAX_NAMES),
        session: session.filter(|id| id.chars().count() <= 200),
        lobby_session: call.param("lobby_session"),
        memory: call.is_on("memory"),
        window_minutes: settings.window_min.unwrap_or(config.window_minutes),
        neighbours: settings.scope.as_ref().unwrap_or(&config.scope) == "dir",
    };
    let memory = facts::memory(call, access);
    let gather = || Facts::new(call, access)?.recent(ask.window_minutes)?.about(&ask.path);
    let mut view = gather()?.view()?;
    // A Node client without `memory` is not told of a branch that its developer has been on. Finding that out
    // takes all the remembered records, so they are read only when there is such work to tell of.
    if !ask.memory && check::check(&view, &ask, memory).has_unmerged_work() {
        view = gather()?.remembered()?.view()?;
    }
    let found = check::check(&view, &ask, memory);
    let mut answer = found.json(&view, &ask);
    answer["stream_diffs"] = settings.stream_diffs.into();
    if ask.memory {
        answer["memory_days"] = memory.days.into();
    }
    if call.v1 {
        answer["advice"] = found.advice(&view, &ask, call.param("hints") != Some("0"));
    }
    Ok(reply(200, answer))
}

/// See the room at a glance
#[utoipa::path(
    get, path = "/api/v1/activity",
    params(("minutes" = Option<i64>, Query), ("developer" = Option<String>, Query)),
    responses((status = "2XX", description = "Done", body = shapes::Activity))
)]
pub fn activity(call: &Call, access: &Access) -> Answer {
    let (room, memory) = (access.room(), facts::memory(call, access));
    let minutes = facts::minutes(call, access, call.app.config.activity_minutes);
    let view = Facts::new(call, access)?.recent(minutes)?.remembered()?.view()?;
    let stream_diffs = room.policy.settings.stream_diffs;
    let diffs = stream_diffs.then(|| call.app.hub.recent_diffs(room.id, room.policy.events_purged));
    let mut answer = json!({
        "room_ref": room.id.to_string(), "label": room.label, "window_minutes": minutes, "claims": view.claims(),
        "unmerged": by_branch(memory.open(&view), call.now), "memory_days": memory.days,
        "stream_diffs": stream_diffs, "recent_diffs": diffs.unwrap_or_default(),
    });
    if let Some(name) = call.name("developer") {
        answer["you"] = json!([name.to_lowercase()]);
    }
    Ok(reply(200, joined(answer, team::activity(&view, call.now - minutes * MINUTE))))
}

#[derive(Serialize, ToSchema)]
struct Team {
    #[schema(value_type = Vec<shapes::Developer>)]
    developers: Vec<Value>,
    #[schema(value_type = Vec<shapes::UnmergedBranch>)]
    unmerged: Vec<Work>,
}

/// List the other developers of the last hour
#[utoipa::path(
    get, path = "/api/v1/team",
    params(("developer" = Option<String>, Query)),
    responses((status = "2XX", description = "Done", body = Team))
)]
pub fn team(call: &Call, access: &Access) -> Answer {
    let (developer, view) =
        (call.name("developer"), Facts::new(call, access)?.recent(TEAM_MINUTES)?.remembered()?.view()?);
    let caller = Caller { developer: developer.as_deref(), checkout_id: call.param("checkout_id") };
    let developers = team::developers(&view, caller.developer, call.now - TEAM_MINUTES * MINUTE);
    let unmerged = by_branch(facts::memory(call, access).shown_to(&view, caller), call.now);
    Ok(reply(200, Team { developers, unmerged }))
}

#[derive(Serialize, ToSchema)]
struct Collisions<'a> {
    #[schema(value_type = shapes::ReconcileMode)]
    reconcile_mode: &'a str,
    window_minutes: i64,
    #[schema(value_type = Vec<shapes::Collision>)]
    collisions: Vec<Value>,
}

/// List files that two developers have edited
#[utoipa::path(
    get, path = "/api/v1/collisions",
    params(
        ("developer" = Option<String>, Query),
        ("session_id" = Option<String>, Query),
        ("minutes" = Option<i64>, Query),
        ("advisory" = inline(Option<shapes::Switch>), Query),
        ("memory" = inline(Option<shapes::Switch>), Query),
    ),
    responses((status = "2XX", description = "Done", body = Collisions))
)]
pub fn collisions(call: &Call, access: &Access) -> Answer {
    let (developer, minutes) = (call.name("developer"), facts::minutes(call, access, 60));
    let ask = collisions::Ask {
        developer: developer.as_deref(),
        session: call.param("session_id"),
        since: call.now - minutes * MINUTE,
        advisory: call.is_on("advisory"),
        memory: call.is_on("memory"),
    };
    let recent = Facts::new(call, access)?.recent(minutes)?;
    let view = if ask.advisory && developer.is_some() { recent.remembered()? } else { recent }.view()?;
    // An old Stop hook blocks its agent on any mode but this one.
    let mode = if ask.advisory { &access.room().policy.settings.reconcile_mode } else { "off" };
    let found = collisions::collisions(&view, ask, facts::memory(call, access));
    Ok(reply(200, Collisions { reconcile_mode: mode, window_minutes: minutes, collisions: found }))
}
