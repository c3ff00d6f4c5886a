//! How to know what the Node client wrote into an agent's settings.

use super::Setting;
use super::file::{FileError, broken, read};

/// The folders of a repository that hold its scripts.
pub const FOLDERS: [&str; 2] = [".claude/agentmash", ".cursor/hooks/agentmash"];
/// Its scripts there, less the ending.
pub const SCRIPTS: &str = "session_start user_prompt_submit prompt_note pre_tool_use post_tool_use stop session_end \
    after_file_edit git_post_commit lib mcp_launcher mcp_server mcp_coordination mcp_render";
pub const ENDING: &str = ".mjs";
/// The start of the comment above its table in a TOML file.
pub(super) const TOML_COMMENT: &str = "# agentmash: added by";

/// Whether a text names its user-level scripts.
pub(super) fn names_personal_scripts(text: &str) -> bool {
    text.replace("\\\\", "/").replace('\\', "/").contains("/.agentmash/hooks")
}

pub(super) fn is_server(source: &str) -> bool {
    source.contains("mcp_server.mjs") || source.contains("mcp_launcher")
}

/// Whether a hook's command line, whose unquoted words these are, does nothing but run one of its scripts.
pub(super) fn is_entry(line: &str, words: &[&str]) -> bool {
    is_committed_entry(line, words) || is_personal_entry(line, words)
}

/// Its connectors wrap the generic script in several ways.
fn is_personal_entry(line: &str, words: &[&str]) -> bool {
    let runs_node = words.first().is_some_and(|first| first.trim_end_matches(".exe").ends_with("node"));
    let is_alone = runs_node && !line.contains("&&") && !line.contains(';');
    names_personal_scripts(line) && (is_alone || line.contains("agent_hook.mjs"))
}

/// It writes `node <script>`, or one line that both sh and PowerShell can run.
fn is_committed_entry(line: &str, words: &[&str]) -> bool {
    let is_script = |word: &&str| {
        let path = word.replace('\\', "/");
        let Some((folder, name)) = path.strip_suffix(ENDING).and_then(|path| path.rsplit_once('/')) else {
            return false;
        };
        SCRIPTS.split(' ').any(|script| script == name) && FOLDERS.iter().any(|known| folder.ends_with(known))
    };
    match words {
        ["node", script] => is_script(script),
        _ => line.starts_with("set `# <#`") && line.ends_with("exit 0") && words.iter().any(is_script),
    }
}

/// What a settings file has of the Node client.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Traces {
    /// Entries that installing replaces.
    pub entries: bool,
    /// A command of the person's own that runs its user-level scripts, and is left alone.
    pub wrappers: bool,
}

impl Setting {
    /// Each of its entries names a script, and none of ours does. So they are there if removal leaves fewer names.
    pub fn node_traces(&self) -> Result<Traces, FileError> {
        let Some(text) = read(&self.path)?.filter(|text| text.contains(ENDING)) else {
            return Ok(Traces::default());
        };
        let rest = self.remove(&text).map_err(broken(&self.path))?;
        let entries = rest.matches(ENDING).count() < text.matches(ENDING).count();
        Ok(Traces { entries, wrappers: names_personal_scripts(&rest) })
    }

    /// A file that cannot be read has none, since its agent cannot read it either.
    pub fn has_node_entries(&self) -> bool {
        self.node_traces().is_ok_and(|traces| traces.entries)
    }
}

/// Whether any of these files has hooks of the Node client.
pub fn has_hooks_in(settings: &[Setting]) -> bool {
    settings.iter().any(|setting| setting.has_hooks() && setting.has_node_entries())
}
