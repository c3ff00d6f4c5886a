//! What hosts do that is no part of a payload: where they start the MCP server, and what turns their hooks off.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::connected::contested;
use crate::support::World;

/// Starts the server that this file names in `dir`, as an editor that has `open` open, and makes one call for each
/// list of roots. A client with no list announces none.
fn ask(world: &World, file: &Path, dir: &Path, open: &str, roots: &[Option<Vec<String>>]) -> Vec<bool> {
    let text = fs::read_to_string(file).unwrap().replace("${workspaceFolder}", open);
    let entry = serde_json::from_str::<Value>(&text).unwrap()["mcpServers"]["agentmash"].take();
    let mut command = world.command(entry["command"].as_str().unwrap(), dir);
    command.args(entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap()));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        writeln!(input, "{message}").unwrap();
    };
    let mut next = || serde_json::from_str::<Value>(&output.next().unwrap().unwrap()).unwrap();
    let can = if roots[0].is_some() { json!({"roots": {}}) } else { json!({}) };
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": can, "clientInfo": {"name": "editor", "version": "1"}});
    send(json!({"id": "hello", "method": "initialize", "params": hello}));
    next();
    send(json!({"method": "notifications/initialized"}));
    let mut sees_alice = Vec::new();
    for roots in roots {
        send(json!({"id": "call", "method": "tools/call", "params": {"name": "who_is_working_on_what"}}));
        let mut message = next();
        if message["method"] == "roots/list" {
            let roots: Vec<_> = roots.iter().flatten().map(|uri| json!({"uri": uri})).collect();
            send(json!({"id": message["id"], "result": {"roots": roots}}));
            message = next();
        }
        sees_alice.push(message.to_string().contains("alice@example.com"));
    }
    drop(input);
    assert!(server.wait().unwrap().success());
    sees_alice
}

#[test]
fn the_mcp_server_finds_the_repository_wherever_it_is_started() {
    let (world, repo) = contested();
    world.sh(&repo, "agentmash login --tools cursor; agentmash init; ln -s project '../my project'");
    let (user, home) = (world.home.join(".cursor/mcp.json"), &world.home);
    let url = |name: &str| format!("file://{}/{name}", world.root.display());
    let roots = [Some(vec![]), Some(vec![url("tmp"), url("my%20project")]), Some(vec![url("tmp")])];
    assert_eq!(ask(&world, &user, home, "${workspaceFolder}", &roots), [false, true, false]);
    assert_eq!(ask(&world, &user, home, repo.to_str().unwrap(), &[None]), [true]);
    assert_eq!(ask(&world, &repo.join(".mcp.json"), &repo.join("src"), "", &[None]), [true]);
    world.sh(home, "git init -q");
    assert_eq!(ask(&world, &user, home, "", &roots[1..2]), [true]);
}

#[test]
fn doctor_knows_when_codex_runs_no_hooks() {
    let (world, repo) = contested();
    let heard = r#"echo '{"session_id": "s"}' | agentmash hook session_start --client codex --global"#;
    world.sh(&repo, &format!("agentmash login --tools codex; mkdir .codex; {heard}"));
    let status = || {
        let report = world.agentmash(&repo, &["doctor", "--json"]).json();
        report["checks"].as_array().unwrap().iter().find(|check| check["name"] == "codex-hooks").unwrap()["status"].clone()
    };
    for (user, project, expected) in [
        ("[features]\nhooks = false", "", "fail"),
        ("features.codex_hooks = false", "", "fail"),
        ("", "features.hooks = false", "fail"),
        ("features.hooks = false", "features.hooks = true", "ok"),
        ("[other]\nhooks = false", "", "ok"),
    ] {
        fs::write(world.home.join(".codex/config.toml"), user).unwrap();
        fs::write(repo.join(".codex/config.toml"), project).unwrap();
        assert_eq!(status(), expected, "{user} / {project}");
    }
    // Lines that were written since it was last heard from have to be approved anew.
    world.sh(&repo, "touch -t 202001010000 ~/.agentmash/run/heard/codex");
    assert_eq!(status(), "warn");
}

#[test]
fn a_person_hears_that_prompts_are_kept_at_login_and_in_each_front_end() {
    for (front_end, is_told) in [("claude-vscode", true), ("claude-desktop", true), ("sdk-cli", false)] {
        let world = World::new();
        assert!(
            world
                .sh(&world.root, "git init -q; agentmash login --tools claude")
                .contains("AGENTMASH_HINTS=0")
        );
        let start = format!(
            r#"echo '{{"session_id": "s"}}' | CLAUDE_CODE_ENTRYPOINT={front_end} agentmash hook session_start --client claude"#
        );
        assert_eq!(world.sh(&world.root, &start).contains("AGENTMASH_HINTS=0"), is_told, "{front_end}");
    }
}

#[test]
fn an_accented_name_is_composed_where_git_composes_it() {
    let (world, repo) = contested();
    let (composed, apart) = ("caf\u{e9}.txt", "cafe\u{301}.txt");
    let named = || world.agentmash(&repo, &["check", "--json", apart]).ok().json()["files"][0]["path"].take();
    // As on macOS, both spellings lead to one file.
    world.sh(&repo, &format!("echo a >{composed}; git add .; git commit -qm Add; ln {composed} {apart}"));
    assert_eq!(named(), apart);
    world.sh(&repo, "git config core.precomposeUnicode true");
    assert_eq!(named(), composed);
    fs::remove_file(repo.join(composed)).unwrap();
    assert_eq!(named(), apart);
}
