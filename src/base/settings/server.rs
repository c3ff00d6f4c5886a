//! Which server the settings name.

use super::Settings;

/// What hooks use when a room key is set and no server is.
const DEFAULT_SERVER: &str = "http://127.0.0.1:8787";

/// The server that a checkout's settings name, whether or not this machine has accepted it.
pub fn named_server(settings: &Settings) -> Option<&str> {
    settings.url.as_deref().or(settings.team.key.as_ref().map(|_| DEFAULT_SERVER))
}

/// The server's address and the secret in a link to a room.
pub fn split_link(link: &str) -> Option<(&str, &str)> {
    let (url, rest) = link.trim().rsplit_once("/r/")?;
    Some((url, rest.split(['?', '#', '/']).next()?))
}

/// Whether `url` is at the Node client's hosted service, which is never contacted.
pub fn is_hosted(url: &str) -> bool {
    let is_its = |host: &str| host == "agentmash.dev" || host.ends_with(".agentmash.dev");
    let address = url.trim().parse::<ureq::http::Uri>();
    address.is_ok_and(|uri| uri.host().is_some_and(|host| is_its(&host.trim_end_matches('.').to_lowercase())))
}

/// What to do about settings that name the hosted service.
pub const HOW_TO_MOVE: &str = "Run `agentmash init --server URL` with a server of your own, or `agentmash leave` \
                               to stay on this machine.";
