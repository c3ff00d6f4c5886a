//! Taking over from the Node client.
//!
//! Its entries in agents' settings are known to `agents::install::node`, and its git shim to `githook::hooks`.

pub mod outbox;
pub mod scripts;

use std::fs;

use githook::{Checkout, ObjectId};
use serde_json::Value;

/// Whether `url` is at the Node client's hosted service, which is never contacted.
pub fn is_hosted(url: &str) -> bool {
    let is_its = |host: &str| host == "agentmash.dev" || host.ends_with(".agentmash.dev");
    let address = url.trim().parse::<ureq::http::Uri>();
    address.is_ok_and(|uri| uri.host().is_some_and(|host| is_its(&host.trim_end_matches('.').to_lowercase())))
}

/// What to do about settings that name the hosted service.
pub const HOW_TO_MOVE: &str = "Run `agentmash init --server URL` with a server of your own, or `agentmash leave` \
                               to stay on this machine.";

/// Whether the Node client has noted that it reported this commit from this checkout.
pub fn has_reported(checkout: &Checkout, commit: ObjectId) -> bool {
    let Ok(bytes) = fs::read(checkout.git_dir.join("agentmash-reported.json")) else { return false };
    let (noted, commit) =
        (serde_json::from_slice::<Vec<Value>>(&bytes).unwrap_or_default(), commit.to_string());
    noted.iter().any(|entry| entry.as_str().or(entry["sha"].as_str()) == Some(&commit))
}

#[cfg(test)]
mod tests {
    use crate::team::http::Server;

    /// Every request goes through a [`Server`]. Making one sends nothing.
    #[test]
    fn no_client_can_be_made_for_the_hosted_service() {
        for url in ["https://agentmash.dev", "http://API.AgentMash.dev.:443/x"] {
            assert!(Server::at(url).err().unwrap().to_string().contains("hosted service"), "{url}");
        }
        for url in
            ["http://agentmash.dev.example.com", "http://myagentmash.dev", "http://example.com/agentmash.dev"]
        {
            assert!(!super::is_hosted(url), "{url}");
        }
    }
}
