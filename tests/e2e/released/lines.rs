//! The lines that a release wrote into agents' settings and git's hooks, under today's binary.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::connected::contested;
use crate::support::World;

type Lines = BTreeMap<String, Vec<String>>;

/// What a line has the binary do, which tells the lines of one file apart.
fn call(line: &str) -> Option<&str> {
    Some(line[line.rfind("agentmash hook ")?..].split_once(" 2>")?.0)
}

/// Puts the release's lines and MCP command in the places of today's.
fn as_released(value: &mut Value, released: &[&String]) {
    match value {
        Value::String(line) if call(line).is_some() => {
            *line = released.iter().find(|old| call(old) == call(line)).expect(line).to_string();
        }
        Value::Object(server) if server.get("command").is_some_and(|it| it == "git") => {
            let script = released.iter().find(|old| old.ends_with("exec agentmash mcp"));
            if let Some(script) = script.filter(|script| !script.starts_with("alias.")) {
                (server["command"], server["args"]) = (json!("/bin/sh"), json!(["-c", script]));
            }
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| as_released(field, released)),
        Value::Array(items) => items.iter_mut().for_each(|item| as_released(item, released)),
        _ => (),
    }
}

/// Rewrites every JSON file that the release had lines in, and the shim. Gives the files that this changed, with
/// what they held.
fn go_back(world: &World, lines: &Lines) -> BTreeMap<String, String> {
    let mut changed = BTreeMap::new();
    let mut write = |file: String, old: String| {
        let path = world.root.join(&file);
        let today = fs::read_to_string(&path).unwrap();
        fs::write(path, &old).unwrap();
        changed.extend((old != today).then_some((file, today)));
    };
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for (subject, lines) in lines {
        if let Some((file, _)) = subject.split_once(".json .") {
            by_file
                .entry(format!("{file}.json").replace("repository/", "project/"))
                .or_default()
                .extend(lines);
        }
    }
    for (file, released) in by_file {
        let Ok(text) = fs::read_to_string(world.root.join(&file)) else { continue };
        let today: Value = serde_json::from_str(&text).unwrap();
        let mut settings = today.clone();
        as_released(&mut settings, &released);
        write(file, if settings == today { text } else { format!("{settings:#}\n") });
    }
    write("project/.git/hooks/post-commit".into(), lines["git: post-commit shim"][0].clone());
    changed
}

pub fn check(release: &Path) {
    let lines: Lines = serde_json::from_slice(&fs::read(release.join("commands.json")).unwrap()).unwrap();
    let (world, repo) = contested();
    let ids = |fits: fn(&&&agents::Agent) -> bool| {
        agents::ALL.iter().filter(fits).map(|agent| agent.id).collect::<Vec<_>>().join(",")
    };
    let (all, committed) = (ids(|_| true), ids(|agent| agent.has_project_hooks()));
    let install = format!("agentmash login --tools {all}; agentmash init --tools {committed}");
    world.sh(&repo, &format!("{install}; agentmash wake on"));

    let old = &lines["repository/.claude/settings.json .hooks.PreToolUse.hooks.command"][0];
    let edit = json!({"file_path": repo.join("app.txt"), "old_string": "hello", "new_string": "bye"});
    let payload = json!({"session_id": "me", "cwd": repo, "tool_name": "Edit", "tool_input": edit});
    let said =
        world.run(world.command("sh", &repo).args(["-c", old]), payload.to_string().as_bytes()).ok().stdout;
    assert!(said.contains("alice@example.com"), "{said}");

    let outdated = || {
        let report = world.agentmash(&repo, &["doctor", "--json"]).ok().json();
        let checks = report["checks"].as_array().unwrap().iter();
        let found = checks.filter(|check| check["name"].as_str().unwrap().ends_with("-outdated"));
        found.map(|check| format!("{}\n", check["message"])).collect::<String>()
    };
    for mend in ["agentmash doctor --fix", &install] {
        let (changed, named) = (go_back(&world, &lines), outdated());
        world.sh(&repo, mend);
        for (file, today) in changed {
            let name = file.trim_start_matches("project/");
            let is_harmful = name != file && today.contains("hook pre_edit");
            let finding = named
                .lines()
                .find(|line| line.starts_with(&format!("\"{name} ")) || (!is_harmful && line.contains(name)));
            assert!(
                finding.is_some_and(|line| !is_harmful || line.contains("teammate")),
                "{file} in {named}"
            );
            assert_eq!(fs::read_to_string(world.root.join(&file)).unwrap(), today, "{file}, after {mend}");
        }
        assert_eq!(outdated(), "");
    }
    go_back(&world, &lines);
    world.sh(&repo, "agentmash uninstall; agentmash logout");
    assert_eq!(
        world.sh(&world.root, "grep -rl --exclude-dir=.agentmash 'agentmash hook' home project || true"),
        ""
    );
}
