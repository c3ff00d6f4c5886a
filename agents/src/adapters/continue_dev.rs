//! Continue, which runs no hooks. Its CLI was observed on 1.5.47.

use super::prelude::*;

pub const CONTINUE: Agent = Agent {
    id: "continue",
    name: "Continue",
    first: Some("Set Continue up first, since only an existing `config.yaml` is added to."),
    blind: &["It learns of teammates only when it asks, and its edits are found only through git."],
    checked: Checked::Live("1.5.47"),
    traces: &[FOLDER],
    user: &[Part::new(FOLDER, "config.yaml", Content::Yaml(Some("mcpServers"), server)).if_file_exists()],
    ..Agent::BASE
};

const FOLDER: &str = "$CONTINUE_GLOBAL_DIR|~/.continue";

fn server(setting: &Setting) -> Value {
    json!({"name": "agentmash", "command": setting.server.command, "args": setting.server.args})
}
