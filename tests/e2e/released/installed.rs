//! What `login` and `trust` left in a home, where it stays when the binary is replaced.

use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::dump::{Files, Locals};
use super::story;
use crate::connected::contested;
use crate::plugins;
use crate::support::World;

const FILES: &str = "installed.json";
const SETTINGS: &str = ".claude/settings.json";
/// Only the memo of an install tells that the empty list was the person's own.
const ORIGINAL: &str = "{\r\n\t\"hooks\": { \"Stop\": [ ] }\r\n}";

/// The names that depend on where a home and a repository are. How they are made is part of the format.
fn locals(world: &World, repo: &Path) -> Locals {
    let mix = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    let memo = world.home.join(SETTINGS).to_str().unwrap().bytes().fold(0xcbf2_9ce4_8422_2325, mix);
    let git = repo.join(".git");
    let path: String = git.to_str().unwrap().bytes().map(|byte| format!("{byte:02x}")).collect();
    let born =
        fs::metadata(&git).unwrap().created().unwrap_or(UNIX_EPOCH).duration_since(UNIX_EPOCH).unwrap();
    let trust = URL_SAFE_NO_PAD.encode(Sha256::digest(format!("{path}\0{}", born.as_nanos())));
    vec![
        ("<root>", world.root.display().to_string()),
        ("<memo>", format!("{memo:016x}")),
        ("<repository>", trust[..22].to_owned()),
    ]
}

fn add_rules(repo: &Path) {
    fs::create_dir_all(repo.join(".claude/agentmash")).unwrap();
    let config = json!({"rules": story::config()["rules"]});
    fs::write(repo.join(".claude/agentmash/config.json"), config.to_string()).unwrap();
}

pub fn record(release: &Path) {
    let (world, repo) = contested();
    add_rules(&repo);
    fs::create_dir_all(world.home.join(".claude")).unwrap();
    fs::write(world.home.join(SETTINGS), ORIGINAL).unwrap();
    world.sh(&repo, "agentmash login --tools claude,opencode,kilo,cline,amp; agentmash trust");
    world.sh(&repo, "CODEX_HOME=$HOME/elsewhere agentmash login --tools codex");
    let locals = locals(&world, &repo);
    let list = format!(
        "ls home/{SETTINGS} home/.agentmash/installs/{}.json; find home/.agentmash/trust/{} -type f
         ls home/elsewhere/hooks.json home/.agentmash/installs/places.json; find home -name 'agentmash.[jt]s'",
        locals[1].1, locals[2].1
    );
    Files::read(&world, &list, &locals).save(&release.join(FILES));
}

pub fn check(release: &Path) {
    let (world, repo) = contested();
    Files::load(&release.join(FILES)).restore(&world, &locals(&world, &repo));
    assert_eq!(plugins::outcomes(&world, &repo), json!(plugins::WARNED));

    add_rules(&repo);
    assert_eq!(world.agentmash(&repo, &["rules", "--json"]).ok().json()["trust"], "trusted");

    // The original has to outlive the replacing of the release's lines.
    world.agentmash(&repo, &["doctor", "--fix"]);
    assert_eq!(
        world.sh(
            &world.home,
            "grep -rlF --exclude-dir=.agentmash --exclude-dir=elsewhere '$PATH:$HOME' . || true"
        ),
        ""
    );
    world.agentmash(&repo, &["logout"]).ok();
    assert_eq!(fs::read_to_string(world.home.join(SETTINGS)).unwrap(), ORIGINAL);
    assert_eq!(world.sh(&world.home, "find . -name 'agentmash.[jt]s' -o -name hooks.json"), "");
    world.assert_no_faults();
}
