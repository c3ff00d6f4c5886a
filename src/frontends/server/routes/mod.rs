//! Every route, and what it asks of a credential.

mod branches;
mod claims;
mod events;
mod facts;
mod joining;
mod live;
mod log;
mod members;
mod openapi;
mod purges;
mod reading;
mod rooms;
mod service;
mod shapes;
mod tokens;
mod view;

use super::access::{Access, Right};
use super::call::{Answer, Call};
use super::refusal::Refusal;
use super::reply::{reply, reply_with};

pub const V1: &str = "/api/v1";

#[derive(Clone, Copy)]
pub enum Handler {
    Open(fn(&Call) -> Answer),
    Room(Right, fn(&Call, &Access) -> Answer),
}

/// Whether a route is served at the top, under `/api/v1`, or both.
type Prefixes = &'static [&'static str];
const TOP: Prefixes = &[""];
const API: Prefixes = &[V1];
const BOTH: Prefixes = &["", V1];

pub struct Route {
    pub method: &'static str,
    /// It may end in one `{name}`.
    pub path: &'static str,
    pub prefixes: Prefixes,
    pub handler: Handler,
}

const fn route(prefixes: Prefixes, method: &'static str, path: &'static str, handler: Handler) -> Route {
    Route { method, path, prefixes, handler }
}

use Handler::{Open, Room};

pub const ROUTES: &[Route] = &[
    route(API, "POST", "/log", Room(Right::SyncWrite, log::write)),
    route(API, "GET", "/log", Room(Right::SyncRead, log::read)),
    route(BOTH, "POST", "/events", Room(Right::Write, events::write)),
    route(BOTH, "GET", "/events", Room(Right::Read, events::read)),
    route(BOTH, "GET", "/check", Room(Right::Check, reading::check)),
    route(BOTH, "GET", "/activity", Room(Right::Read, reading::activity)),
    route(BOTH, "GET", "/team", Room(Right::Read, reading::team)),
    route(BOTH, "GET", "/collisions", Room(Right::Read, reading::collisions)),
    route(BOTH, "POST", "/claims", Room(Right::Write, claims::claim)),
    route(BOTH, "GET", "/claims", Room(Right::Read, claims::list)),
    route(BOTH, "POST", "/claims/release", Room(Right::Write, claims::release)),
    route(BOTH, "POST", "/resolutions", Room(Right::Write, claims::resolve)),
    route(TOP, "GET", "/branches", Room(Right::Read, branches::list)),
    route(TOP, "POST", "/branches/settled", Room(Right::Write, branches::settle)),
    route(BOTH, "GET", "/live", Room(Right::Stream, live::socket)),
    route(API, "GET", "/stream", Room(Right::Stream, live::event_stream)),
    route(API, "GET", "/room", Room(Right::Read, rooms::describe)),
    route(API, "GET", "/me", Room(Right::Identity, tokens::me)),
    route(API, "POST", "/tokens", Room(Right::Admin, tokens::mint_api)),
    route(API, "GET", "/tokens", Room(Right::Team, tokens::list_api)),
    route(API, "DELETE", "/tokens/{id}", Room(Right::Admin, tokens::revoke_api)),
    route(API, "GET", "/openapi.json", Open(service::openapi)),
    route(TOP, "POST", "/rooms", Open(rooms::create)),
    route(TOP, "DELETE", "/rooms", Room(Right::Admin, rooms::delete)),
    route(TOP, "GET", "/rooms/self", Open(rooms::own)),
    route(TOP, "POST", "/rooms/settings", Room(Right::Admin, rooms::settings)),
    route(TOP, "POST", "/rooms/rotate", Room(Right::Admin, rooms::rotate)),
    route(TOP, "POST", "/rooms/revoke", Room(Right::Admin, rooms::revoke)),
    route(TOP, "POST", "/rooms/purge", Room(Right::Own, purges::purge)),
    route(TOP, "POST", "/rooms/tokens", Room(Right::Team, tokens::mint_developer)),
    route(TOP, "GET", "/rooms/tokens", Room(Right::Team, tokens::list_developers)),
    route(TOP, "POST", "/rooms/tokens/revoke", Room(Right::Leave, tokens::revoke_developer)),
    route(TOP, "POST", "/rooms/join", Open(joining::join)),
    route(TOP, "POST", "/rooms/invitations", Room(Right::Own, joining::invite)),
    route(TOP, "GET", "/rooms/members", Room(Right::Team, members::list)),
    route(TOP, "POST", "/rooms/members/role", Room(Right::Admin, members::set_role)),
    route(TOP, "POST", "/rooms/members/remove", Room(Right::Admin, members::remove)),
    route(TOP, "POST", "/rooms/members/revoke", Room(Right::Own, members::revoke)),
    route(TOP, "GET", "/rooms/{key}", Open(rooms::by_key)),
    route(TOP, "GET", "/audit", Room(Right::Audit, rooms::audit)),
    route(TOP, "GET", "/", Open(view::front)),
    route(TOP, "GET", "/r/{key}", Open(view::join_link)),
    route(TOP, "GET", "/assets/{name}", Open(view::asset)),
    // This is where the page looks when its link ends in a slash.
    route(TOP, "GET", "/r/assets/{name}", Open(view::asset)),
    route(TOP, "GET", "/healthz", Open(service::health)),
    route(TOP, "GET", "/metrics", Open(service::metrics)),
    route(TOP, "GET", "/api/config", Open(service::no_oauth)),
    route(TOP, "POST", "/auth/cli/start", Open(service::no_sign_in)),
];
