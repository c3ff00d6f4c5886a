//! Hooks of a binary that a package manager installed, and may clear, move or hide behind a launcher.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{World, binary};

const KEPT: &str = ".agentmash/bin/agentmash";

/// Puts the binary in `folder`, and on `PATH` a launcher that notes each use.
fn install(world: &World, folder: &str) -> PathBuf {
    let path = world.root.join(folder).join("agentmash");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::hard_link(binary(), &path).or_else(|_| fs::copy(binary(), &path).map(drop)).unwrap();
    let launcher = world.bin.join("agentmash");
    fs::remove_file(&launcher).unwrap();
    fs::write(&launcher, format!("#!/bin/sh\n: >~/launched\nexec '{}' \"$@\"\n", path.display())).unwrap();
    fs::set_permissions(launcher, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

fn start_session(world: &World, repo: &Path) {
    let settings: Value =
        serde_json::from_slice(&fs::read(repo.join(".claude/settings.json")).unwrap()).unwrap();
    let line = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    let payload = json!({"session_id": "s", "cwd": repo}).to_string();
    world.run(world.command("sh", repo).args(["-c", line]), payload.as_bytes()).ok();
}

/// An agent's hook and git's both run, and neither through the launcher.
#[track_caller]
fn assert_hooks_run_the_binary(world: &World, repo: &Path) {
    world.sh(repo, "rm -rf ~/launched ~/.agentmash/run/heard; git commit -q --allow-empty -m More");
    start_session(world, repo);
    world.sh(repo, "test -e ~/.agentmash/run/heard/claude; test ! -e ~/launched");
}

fn shop() -> (World, PathBuf) {
    let world = World::new();
    world.recipe("shop", &[]);
    let repo = world.root.join("shop");
    (world, repo)
}

#[test]
fn hooks_outlive_each_kind_of_package_folder() {
    let (world, repo) = shop();
    world.sh(&world.root, "mkdir environment; : >environment/pyvenv.cfg");
    for (folder, command) in [
        ("npm/_npx/f00/node_modules/cli-linux-x64/bin", "init"),
        ("shop/node_modules/cli-linux-x64/bin", "login --tools codex"),
        ("cached/archive-v0/f00/bin", "init"),
        ("environment/bin", "login --tools codex"),
        ("brew/Cellar/agentmash/9/bin", "init"),
        ("home/.claude/plugins/cache/market/agentmash/f00/bin", "login --tools codex"),
    ] {
        let path = install(&world, folder);
        world.sh(&repo, &format!("rm -rf ~/.agentmash/bin; agentmash {command}"));
        fs::remove_file(path).unwrap();
        assert_hooks_run_the_binary(&world, &repo);
    }
}

#[test]
fn hooks_follow_an_upgrade_by_homebrew_and_go_round_a_launcher() {
    let (world, repo) = shop();
    install(&world, "brew/Cellar/agentmash/1/bin");
    world.sh(
        &world.root,
        "mkdir brew/opt; ln -s ../Cellar/agentmash/1 brew/opt/agentmash; cd shop; agentmash init",
    );
    let upgraded = install(&world, "brew/Cellar/agentmash/2/bin");
    world.sh(&world.root, "rm -r brew/Cellar/agentmash/1; ln -sfn ../Cellar/agentmash/2 brew/opt/agentmash");
    assert_eq!(world.home.join(KEPT).canonicalize().unwrap(), upgraded);
    assert_hooks_run_the_binary(&world, &repo);
}

#[test]
fn a_teammates_first_session_keeps_a_copy_which_a_newer_binary_replaces() {
    let (world, repo) = shop();
    world.sh(&repo, "agentmash init; rm -r ~/.agentmash/bin");
    install(&world, "first/node_modules/cli/bin");
    world.sh(&repo, &format!("agentmash version; test ! -e ~/{KEPT}"));
    start_session(&world, &repo);
    assert_hooks_run_the_binary(&world, &repo);

    install(&world, "second/node_modules/cli/bin");
    let note = world.home.join(".agentmash/bin/.kept.json");
    for (kept_version, is_replaced) in [("999.0.0", false), ("0.0.9", true)] {
        let mut noted: Value = serde_json::from_slice(&fs::read(&note).unwrap()).unwrap();
        noted["source"]["version"] = kept_version.into();
        fs::write(&note, noted.to_string()).unwrap();
        let file = || world.sh(&world.home, &format!("ls -i {KEPT}"));
        let before = file();
        world.sh(&repo, "agentmash version");
        assert_eq!(file() != before, is_replaced, "{kept_version}");
    }
    assert_hooks_run_the_binary(&world, &repo);
}
