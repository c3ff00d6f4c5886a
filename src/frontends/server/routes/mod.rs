//! Every route, and what it asks of a credential.

mod branches;
mod claims;
mod events;
mod facts;
mod live;
mod log;
mod openapi;
mod reading;
mod rooms;
mod service;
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
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Under {
    Top,
    Api,
    Both,
}

impl Under {
    pub fn prefixes(self) -> &'static [&'static str] {
        match self {
            Self::Top => &[""],
            Self::Api => &[V1],
            Self::Both => &["", V1],
        }
    }
}

pub struct Route {
    pub method: &'static str,
    /// It may end in one `{name}`.
    pub path: &'static str,
    pub under: Under,
    pub handler: Handler,
}

const fn route(under: Under, method: &'static str, path: &'static str, handler: Handler) -> Route {
    Route { method, path, under, handler }
}

use Handler::{Open, Room};
use Under::{Api, Both, Top};

pub const ROUTES: &[Route] = &[
    route(Api, "POST", "/log", Room(Right::SyncWrite, log::write)),
    route(Api, "GET", "/log", Room(Right::SyncRead, log::read)),
    route(Both, "POST", "/events", Room(Right::Write, events::write)),
    route(Both, "GET", "/events", Room(Right::Read, events::read)),
    route(Both, "GET", "/check", Room(Right::Check, reading::check)),
    route(Both, "GET", "/activity", Room(Right::Read, reading::activity)),
    route(Both, "GET", "/team", Room(Right::Read, reading::team)),
    route(Both, "GET", "/collisions", Room(Right::Read, reading::collisions)),
    route(Both, "POST", "/claims", Room(Right::Write, claims::claim)),
    route(Both, "GET", "/claims", Room(Right::Read, claims::list)),
    route(Both, "POST", "/claims/release", Room(Right::Write, claims::release)),
    route(Both, "POST", "/resolutions", Room(Right::Write, claims::resolve)),
    route(Top, "GET", "/branches", Room(Right::Read, branches::list)),
    route(Top, "POST", "/branches/settled", Room(Right::Write, branches::settle)),
    route(Both, "GET", "/live", Room(Right::Stream, live::socket)),
    route(Api, "GET", "/stream", Room(Right::Stream, live::event_stream)),
    route(Api, "GET", "/room", Room(Right::Read, rooms::describe)),
    route(Api, "GET", "/me", Room(Right::Identity, tokens::me)),
    route(Api, "POST", "/tokens", Room(Right::Admin, tokens::mint_api)),
    route(Api, "GET", "/tokens", Room(Right::Key, tokens::list_api)),
    route(Api, "DELETE", "/tokens/{id}", Room(Right::Admin, tokens::revoke_api)),
    route(Api, "GET", "/openapi.json", Open(service::openapi)),
    route(Top, "POST", "/rooms", Open(rooms::create)),
    route(Top, "DELETE", "/rooms", Room(Right::Admin, rooms::delete)),
    route(Top, "GET", "/rooms/self", Open(rooms::own)),
    route(Top, "POST", "/rooms/settings", Room(Right::Admin, rooms::settings)),
    route(Top, "POST", "/rooms/rotate", Room(Right::Admin, rooms::rotate)),
    route(Top, "POST", "/rooms/revoke", Room(Right::Admin, rooms::revoke)),
    route(Top, "POST", "/rooms/purge", Room(Right::Admin, rooms::purge)),
    route(Top, "POST", "/rooms/tokens", Room(Right::Key, tokens::mint_developer)),
    route(Top, "GET", "/rooms/tokens", Room(Right::Key, tokens::list_developers)),
    route(Top, "POST", "/rooms/tokens/revoke", Room(Right::Admin, tokens::revoke_developer)),
    route(Top, "GET", "/rooms/{key}", Open(rooms::by_key)),
    route(Top, "GET", "/audit", Room(Right::Audit, rooms::audit)),
    route(Top, "GET", "/r/{key}", Open(view::join_link)),
    route(Top, "GET", "/assets/{name}", Open(view::asset)),
    // This is where the page looks when its link ends in a slash.
    route(Top, "GET", "/r/assets/{name}", Open(view::asset)),
    route(Top, "GET", "/healthz", Open(service::health)),
    route(Top, "GET", "/metrics", Open(service::metrics)),
    route(Top, "GET", "/api/config", Open(service::no_oauth)),
    route(Top, "POST", "/auth/cli/start", Open(service::no_sign_in)),
];
