//! The routes that are about the server and not about a room.

use axum::response::IntoResponse;
use serde_json::json;

use super::openapi;
use super::rooms::{link, opened_by_path};
use super::{Answer, Call, Refusal, reply, reply_with, shapes};
use crate::frontends::server::metrics;
use crate::frontends::server::store::Kind;

pub fn health(call: &Call) -> Answer {
    call.app.store.ping()?;
    Ok(reply(200, json!({"ok": true})))
}

pub fn metrics(call: &Call) -> Answer {
    Ok(reply_with(200, "text/plain; version=0.0.4; charset=utf-8", metrics::text(&call.app)))
}

/// This document
#[utoipa::path(
    get, path = "/api/v1/openapi.json",
    responses((status = "2XX", description = "Done", body = shapes::Document)),
    security(())
)]
pub fn openapi(_: &Call) -> Answer {
    Ok(reply(200, openapi::document()))
}

/// With this answer the Node client's `init` makes a room that needs only its key.
pub fn no_oauth(_: &Call) -> Answer {
    Ok(reply(200, json!({"oauth": false})))
}

/// Only on a 503 does the Node client's `login` go on to ask for a developer token.
pub fn no_sign_in(_: &Call) -> Answer {
    Err(Refusal::new(503, "oauth_unavailable", "this server has no sign-in; rooms use keys and tokens"))
}

/// What a join link says to a program that is no browser, and to anyone when it opens no room.
pub fn join_page(call: &Call) -> Answer {
    let (status, text) = match opened_by_path(call) {
        Ok(found) => {
            let labelled = found.room.label.as_ref().map(|label| format!("the agentmash room \"{label}\""));
            let room = labelled.as_deref().unwrap_or("an agentmash room");
            let gives = match found.credential.kind {
                Kind::Key => {
                    "Anyone who has the link can read the room and join it, so share it only with your team."
                }
                Kind::Invitation => "The link works once.",
                Kind::Ci => {
                    "This link is for CI jobs and cloud agents, which need only have it in AGENTMASH_ROOM."
                }
                _ => "But this link can only read, so a machine that joins with it sends nothing.",
            };
            let text = format!(
                "This link opens {room}.\n\nTo join, install agentmash and run this in your clone of the repository:\n\n    \
                 agentmash join {}\n\n\
                 It connects new sessions of the agents that the repository is set up for, or else of Claude Code.\n\
                 For any other agent, run `agentmash login` too. From then on your machine sends file, branch and\n\
                 symbol names, line ranges, commit subjects and the start of each prompt. It sends no code unless\n\
                 you run `agentmash diffs on`.\n\n\
                 {gives}\n",
                link(call, &call.tail)
            );
            (200, text)
        }
        Err(refusal) if matches!(refusal.status, 401 | 404) => {
            (404, "This link opens no room. Ask an admin of the room for a current one.\n".to_owned())
        }
        Err(refusal) => return Err(refusal),
    };
    let private = [("referrer-policy", "no-referrer"), ("x-robots-tag", "noindex")];
    Ok((private, reply_with(status, "text/plain; charset=utf-8", text)).into_response())
}
