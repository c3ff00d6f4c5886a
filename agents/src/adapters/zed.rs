//! Zed's own agent, which runs no hooks.

use super::prelude::*;

pub const ZED: Agent = Agent {
    id: "zed",
    name: "Zed",
    blind: super::continue_dev::CONTINUE.blind,
    // A program named `zed` may be the ZFS event daemon.
    programs: &["zeditor"],
    traces: &[FOLDER, "~/.local/zed.app", "mac:/Applications/Zed.app"],
    user: &[Part::new(FOLDER, "settings.json", Content::Server("context_servers", Server::plain))],
    ..Agent::BASE
};

const FOLDER: &str = "mac:~/.config/zed|$FLATPAK_XDG_CONFIG_HOME/zed|$XDG_CONFIG_HOME/zed|~/.config/zed";
