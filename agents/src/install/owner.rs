//! Tells our hook entries from the Node client's, a user's wrappers and everyone else's.

use serde_json::Value;

use super::{Scope, Setting};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Us,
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
    let is_ours = [setting.agent, &crate::CLAUDE].iter().any(|agent| {
        let at = |scope| agent.wire.entries.iter().any(|entry| entry.command_at(agent, scope) == line);
        at(Scope::User) || at(Scope::Project)
    });
    if is_ours {
        Owner::Us
    } else if words.contains(&super::wake::FLAG) {
        // The wake entry does none of the usual entries' jobs, and comes and goes by itself.
        Owner::Other
    } else if words.windows(2).any(|pair| pair[0].ends_with("agentmash") && pair[1] == "hook") {
        Owner::Wrapper
    } else if is_committed_node_entry(&line, &words) || is_personal_node_entry(&line, &words) {
        Owner::NodeClient
    } else {
        Owner::Other
    }
}

/// Whether a text names the Node client's user-level scripts.
pub fn names_node_client(text: &str) -> bool {
    text.replace("\\\\", "/").replace('\\', "/").contains("/.agentmash/hooks")
}

/// Its connectors wrap the generic script in several ways. Its `observe` entries do a job that ours do not.
fn is_personal_node_entry(line: &str, words: &[&str]) -> bool {
    let runs_node = words.first().is_some_and(|first| first.trim_end_matches(".exe").ends_with("node"));
    let is_alone = runs_node && !line.contains("&&") && !line.contains(';');
    names_node_client(line) && !line.contains("observe_") && (is_alone || line.contains("agent_hook.mjs"))
}

/// The Node client writes `node <script>`, or one line that both sh and PowerShell can run.
fn is_committed_node_entry(line: &str, words: &[&str]) -> bool {
    const SCRIPTS: &str = "session_start user_prompt_submit prompt_note pre_tool_use post_tool_use stop session_end after_file_edit";
    const FOLDERS: [&str; 3] = [".claude/agentmash", ".claude/agentmesh", ".cursor/hooks/agentmash"];
    let is_script = |word: &&str| {
        let path = word.replace('\\', "/");
        let Some((folder, name)) = path.strip_suffix(".mjs").and_then(|path| path.rsplit_once('/')) else {
            return false;
        };
        SCRIPTS.split(' ').any(|script| script == name) && FOLDERS.iter().any(|known| folder.ends_with(known))
    };
    match words {
        ["node", script] => is_script(script),
        _ => line.starts_with("set `# <#`") && line.ends_with("exit 0") && words.iter().any(is_script),
    }
}
