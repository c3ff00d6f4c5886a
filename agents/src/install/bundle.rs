//! Our plugin, which an agent installs by itself in place of the entries that `login` writes.

use super::{Setting, file};
use crate::jsonc::members;

/// Marks the plugin's hooks, so that an event is handled once where `login` or `init` has written entries too.
pub(crate) const FLAG: &str = "--plugin";

/// Whether the agent has our plugin turned on, from any marketplace. Of `settings`, the first that has a say decides.
pub fn has_plugin<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> bool {
    let say = |setting: &Setting| {
        let key = setting.agent.lists_plugins_under.filter(|_| setting.has_hooks())?;
        let list = members(&file::read(&setting.path).ok()??).ok()?.into_iter().rfind(|it| it.name == key)?;
        let ours = list.value.as_object()?.iter().filter(|(id, _)| id.starts_with("agentmash@"));
        ours.map(|(_, is_on)| is_on == true).max()
    };
    settings.into_iter().find_map(say).unwrap_or(false)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::{Value, json};

    use super::super::{Machine, command, line};
    use super::*;
    use crate::CLAUDE;

    /// What `login` writes, with the plugin's own binary behind it. The release adds the name and the version.
    fn manifest() -> Value {
        let settings = Machine { home: Path::new("/nowhere"), env: &|_| None }.settings(&CLAUDE);
        let mut text = settings.iter().find(|setting| setting.has_hooks()).unwrap().add(None).unwrap();
        for entry in CLAUDE.wire.entries {
            let ours = command(&CLAUDE, entry.event, &format!(" {FLAG}"));
            let ours = line::or_else_in(&ours, "CLAUDE_PLUGIN_ROOT");
            text = text.replace(&json!(entry.command(&settings[0])).to_string(), &json!(ours).to_string());
        }
        assert_eq!(text.matches("$CLAUDE_PLUGIN_ROOT").count(), CLAUDE.wire.entries.len());
        let mut manifest: Value = serde_json::from_str(&text).unwrap();
        // Starting the plugin's own binary is also what gives hooks a newer one after an update.
        manifest["mcpServers"] =
            json!({"agentmash": {"command": "${CLAUDE_PLUGIN_ROOT}/bin/agentmash", "args": ["mcp"]}});
        manifest
    }

    #[test]
    fn the_plugin_has_the_hooks_that_login_writes() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/claude-plugin.json");
        let current = format!("{:#}\n", manifest());
        if std::env::var_os("AGENTMASH_UPDATE_DOCS").is_some() {
            return std::fs::write(path, current).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).unwrap() == current,
            "{path} is stale. Run: AGENTMASH_UPDATE_DOCS=1 cargo test -p agentmash-agents bundle"
        );
    }
}
