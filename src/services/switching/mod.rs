//! Taking over from the Node client, and reporting nothing twice for as long as it still runs beside us.
//!
//! Its entries in agents' settings are known to `agents::install::node`, and its git shim to `githook::hooks`.

pub mod outbox;
pub mod scripts;

use std::fs;

use agents::install::{Machine, node};
use analysis::record::{Kind, Record};
use githook::{Checkout, ObjectId};
use serde_json::Value;

use crate::base::home::env;
use crate::workspace::Workspace;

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

/// Keeps from the server the events that the Node client sends there too, as on a branch from before the switch.
/// They are still written to this machine's copy, which passes over the Node client's account of them.
pub fn send_nothing_twice(workspace: &Workspace) {
    let key = workspace.settings.team.key.as_ref();
    // It takes its key from the settings alone.
    if workspace.link.as_ref().zip(key).is_some_and(|(link, key)| link.key == *key) {
        let checkout = workspace.checkout().clone();
        workspace.room.never_send(move |record| is_sent_by_node(&checkout, record) && has_node());
    }
}

fn is_sent_by_node(checkout: &Checkout, record: &Record) -> bool {
    if !matches!(record.event_type, Kind::Edit | Kind::Prompt | Kind::SessionEnd) {
        false
    } else if record.commit.is_some() {
        checkout.top.join(".claude/agentmash/git_post_commit.mjs").exists()
            && githook::hooks::is_node_shim(&checkout.common_dir.join("hooks/post-commit"))
    } else {
        let agent = record.client.as_deref().and_then(agents::by_id).zip(std::env::home_dir());
        agent.is_some_and(|(agent, home)| {
            node::reports(agent, &checkout.top, Machine { home: &home, env: &env })
        })
    }
}

/// Without it, the Node client's entries do nothing.
fn has_node() -> bool {
    let program = format!("node{}", std::env::consts::EXE_SUFFIX);
    std::env::split_paths(&env("PATH").unwrap_or_default()).any(|dir| dir.join(&program).is_file())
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
