//! The routes that say who is working in which files.

use analysis::protocol::body::file_path;
use analysis::protocol::memory::{Caller, by_branch};
use analysis::protocol::{check, collisions, joined, team};
use analysis::time::MINUTE;
use serde_json::json;

use super::facts::{self, Facts};
use super::{Access, Answer, Call, reply};

const MAX_NAMES: usize = 60;
const TEAM_MINUTES: i64 = 60;

pub fn check(call: &Call, access: &Access) -> Answer {
    let path = file_path(call.param("file_path"))?;
    let (settings, config, developer) =
        (&access.room().policy.settings, &call.app.config, call.name("developer"));
    let ask = check::Ask {
        path,
        caller: Caller { developer: developer.as_deref(), checkout_id: call.param("checkout_id") },
        branch: call.param("branch"),
        symbols: call.list("symbols", MAX_NAMES),
        imports: call.list(if call.has_param("imports") { "imports" } else { "symbols" }, MAX_NAMES),
        session: call
            .param("session_id")
            .filter(|id| call.param("self") == Some("session") && id.chars().count() <= 200),
        lobby_session: call.param("lobby_session"),
        memory: call.is_on("memory"),
        window_minutes: settings.window_min.unwrap_or(config.window_minutes),
        neighbours: settings.scope.as_ref().unwrap_or(&config.scope) == "dir",
    };
    let memory = facts::memory(call, access);
    let gather = || Facts::new(call, access)?.recent(ask.window_minutes)?.about(&ask.path);
    let mut view = gather()?.view();
    // A Node client without `memory` is not told of a branch that its developer has been on. Finding that out
    // takes all the remembered records, so they are read only when there is such work to tell of.
    if !ask.memory && check::check(&view, &ask, memory).has_unmerged_work() {
        view = gather()?.remembered()?.view();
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

pub fn activity(call: &Call, access: &Access) -> Answer {
    let (room, memory) = (access.room(), facts::memory(call, access));
    let minutes = facts::minutes(call, access, call.app.config.activity_minutes);
    let view = Facts::new(call, access)?.recent(minutes)?.remembered()?.view();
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

pub fn team(call: &Call, access: &Access) -> Answer {
    let (developer, view) =
        (call.name("developer"), Facts::new(call, access)?.recent(TEAM_MINUTES)?.remembered()?.view());
    let caller = Caller { developer: developer.as_deref(), checkout_id: call.param("checkout_id") };
    let developers = team::developers(&view, caller.developer, call.now - TEAM_MINUTES * MINUTE);
    let unmerged = by_branch(facts::memory(call, access).shown_to(&view, caller), call.now);
    Ok(reply(200, json!({"developers": developers, "unmerged": unmerged})))
}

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
    let view = if ask.advisory && developer.is_some() { recent.remembered()? } else { recent }.view();
    // An old Stop hook blocks its agent on any mode but this one.
    let mode = if ask.advisory { &access.room().policy.settings.reconcile_mode } else { "off" };
    let found = collisions::collisions(&view, ask, facts::memory(call, access));
    Ok(reply(200, json!({"reconcile_mode": mode, "window_minutes": minutes, "collisions": found})))
}
