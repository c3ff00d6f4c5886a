//! How agents tell an MCP server which session is calling, and from which project.

use serde_json::{Map, Value};

/// Set for an MCP server by agents that do not set it for their hooks.
const SERVER_SESSION_VARIABLES: [&str; 1] = ["COPILOT_AGENT_SESSION_ID"];

/// The session that a tool call's `_meta` names, as Codex's does.
pub fn session_in_meta(meta: &Map<String, Value>) -> Option<&str> {
    meta.get("sessionId")?.as_str().filter(|id| !id.is_empty())
}

/// The variables that may name the session that started this process. Claude Code's goes stale after `/clear`,
/// and an agent that was started from another's shell has the outer one's.
pub fn session_variables() -> impl Iterator<Item = &'static str> {
    SERVER_SESSION_VARIABLES.into_iter().chain(crate::ALL.iter().filter_map(|agent| agent.env.session_id))
}

/// The variables that may name the project, for a server that was started somewhere else.
pub fn project_variables() -> impl Iterator<Item = &'static str> {
    crate::ALL.iter().filter_map(|agent| agent.env.project_dir)
}
