//! Kilo Code, as observed on 7.7.9. It takes OpenCode's plugin.

use super::opencode::{OPENCODE, PLUGIN, SERVER};
use super::prelude::*;

pub const KILO: Agent = Agent {
    id: "kilo",
    name: "Kilo Code",
    blind: &["`KILO_PURE=1` loads no plugins."],
    checked: Checked::Live("7.7.9"),
    programs: &["kilo", "kilocode"],
    traces: &[FOLDER],
    // A file in `plugin/` would make its start wait for a package install, so the plugin is listed instead.
    user: &[
        Part::new(FOLDER, "agentmash.js", PLUGIN),
        Part::new(FOLDER, CONFIG, Content::Listed("plugin", "agentmash.js")),
        Part::new(FOLDER, CONFIG, SERVER),
    ],
    ..OPENCODE
};

const FOLDER: &str = "$XDG_CONFIG_HOME/kilo|~/.config/kilo";
/// From the file that wins to the one that loses, and then the one to create.
const CONFIG: &str = "opencode.jsonc|opencode.json|kilo.jsonc|kilo.json|config.json|kilo.json";
