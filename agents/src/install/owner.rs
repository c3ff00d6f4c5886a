//! Tells our hook entries from the Node client's, a user's wrappers and everyone else's.

use serde_json::Value;

use super::{Scope, Setting, entry, former, node};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Us,
    /// Ours, as an earlier release wrote it.
    Former,
    NodeClient,
    /// A person's own command that runs our hook.
    Wrapper,
    Other,
}

pub fn owner(setting: &Setting, handler: &Value) -> Owner {
    let arguments = handler["args"].as_array().into_iter().flatten();
    let command = crate::wire::field(handler, "command|bash|powershell");
    let line =
        std::iter::once(command).chain(arguments).filter_map(Value::as_str).collect::<Vec<_>>().join(" ");
    let words: Vec<_> = line.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
    // An entry that was copied from the other level, or imported from Claude Code, is still ours.
    let entries = [setting.agent, &crate::CLAUDE].into_iter().flat_map(|agent| {
        agent
            .wire
            .entries
            .iter()
            .flat_map(move |entry| [Scope::User, Scope::Project].map(|scope| (agent, entry, scope)))
    });
    if entries.clone().any(|(agent, entry, scope)| entry.command_at(agent, scope) == line) {
        Owner::Us
    } else if entries
        .map(|(agent, it, scope)| entry::call(agent, it.event, scope.flags()))
        .any(|call| former::is_line(&line, &call))
    {
        Owner::Former
    } else if words.contains(&super::wake::FLAG) {
        // The wake entry does none of the usual entries' jobs, and comes and goes by itself.
        Owner::Other
    } else if words.windows(2).any(|pair| pair[0].ends_with("agentmash") && pair[1] == "hook") {
        Owner::Wrapper
    } else if node::is_entry(&line, &words) {
        Owner::NodeClient
    } else {
        Owner::Other
    }
}
