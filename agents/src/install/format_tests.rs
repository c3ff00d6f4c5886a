//! Every agent's files, in every format.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::{ALL, by_id};

fn machine(home: &Path) -> Machine<'_> {
    Machine { home, env: &|_| None }
}

/// An agent's user-level file of this name, under a home that does not exist.
fn file(id: &str, name: &str) -> Setting {
    let settings = machine(Path::new("/none")).possible_settings(by_id(id).unwrap());
    settings.into_iter().rfind(|setting| setting.path.ends_with(name)).unwrap()
}

#[track_caller]
fn added(setting: &Setting, text: &str) -> String {
    let added = setting.add(Some(text)).unwrap();
    assert_eq!(setting.inspect(&added), Ok(Installed::Complete), "{added}");
    assert_eq!(setting.add(Some(&added)).unwrap(), added);
    added
}

fn added_json(id: &str, name: &str, before: Value) -> Value {
    serde_json::from_str(&added(&file(id, name), &format!("{before:#}"))).unwrap()
}

#[track_caller]
fn check_round_trip(id: &str, name: &str, text: &str) {
    let setting = file(id, name);
    for text in [text, &text.replace('\n', "\r\n"), &format!("\u{feff}{text}")] {
        let added = added(&setting, text);
        assert_ne!(added, text);
        assert_eq!(setting.remove(&added).unwrap(), text, "{added}");
    }
}

#[test]
fn every_agent_installs_once_and_leaves_nothing_behind() {
    for &agent in ALL {
        let (home, memos) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let mut settings = machine(home.path()).settings(agent);
        settings.extend(agent.project_settings(&home.path().join("project")));
        for setting in &settings {
            assert_eq!(setting.state().unwrap(), Installed::Absent, "{}", setting.path.display());
            assert_eq!(setting.install(memos.path()).unwrap(), file::Outcome::Created);
            assert_eq!(setting.install(memos.path()).unwrap(), file::Outcome::Unchanged);
            assert_eq!(setting.state().unwrap(), Installed::Complete, "{}", setting.path.display());
        }
        settings.iter().rev().for_each(|setting| assert!(setting.uninstall(memos.path()).unwrap()));
        assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0, "{}", agent.id);
    }
}

#[test]
fn json_keeps_its_bytes() {
    let text =
        "// mine\n{\n\t\"a\": 1, // one\n\t\"mcpServers\": { \"x\": {}, },\n\t\"plugin\": [\"p\"],\n}\n";
    for (id, name) in [
        ("gemini", "settings.json"),
        ("zed", "settings.json"),
        ("kilo", "kilo.jsonc"),
        ("crush", "crush.json"),
    ] {
        check_round_trip(id, name, text);
    }
    check_round_trip(
        "cursor",
        "hooks.json",
        "{\"version\": 1, \"hooks\": {\"stop\": [{\"command\": \"make\"}]}}",
    );
    check_round_trip("cursor", "hooks.json", "{}");
    check_round_trip("droid", "hooks.json", "{\n  \"Stop\": [{\"hooks\": [{\"command\": \"make\"}]}]\n}");
}

#[test]
fn toml_keeps_its_bytes() {
    for text in [
        "model = 'x' # mine\n",
        "# top\n[a]\nb = [ 1,2 ]\n\n[mcp_servers.x]\ncommand = \"x\"  # why\n\n[z]\n# end\n",
        "[mcp_servers]\nx = { command = \"x\" }\n",
        "mcp_servers = { x = { command = \"x\" } }\n",
        "a.b = 1\nc = 2\na.d = 3\n",
    ] {
        check_round_trip("codex", "config.toml", text);
    }
    let (setting, mixed) = (file("codex", "config.toml"), "a = 1\r\n\n");
    assert_eq!(setting.remove(&added(&setting, mixed)).unwrap(), mixed);
}

#[test]
fn yaml_keeps_its_bytes() {
    for text in [
        "name: mine # why\nmodels:\n  - name: a\n    apiKey: 'k'\n",
        "mcpServers:\n  # first\n  - name: x\n    command: x\n\n# end\nz: &z 1\n",
        "mcpServers:\n- name: x\n",
        "# top\nrule: |\n  no line end",
        "mcpServers: []\n",
        "mcpServers: [ {name: x} ]\n",
    ] {
        check_round_trip("continue", "config.yaml", text);
    }
    for text in ["# none yet\n", "[]\n", "# mine\n- id: a\n  config:\n    key: !!js process.env.KEY\n"] {
        check_round_trip("deepseek", "cordis.patch.yml", text);
    }
    assert!(added(&file("continue", "config.yaml"), "mcpServers:\nz: 1\n").ends_with("]}\nz: 1\n"));
}

#[test]
fn a_broken_file_names_its_line_and_quotes_nothing() {
    for (id, name, text) in [
        ("codex", "config.toml", "a = 1\nkey = secret\n"),
        ("continue", "config.yaml", "a: 1\nkey: [secret\n"),
    ] {
        let error = file(id, name).add(Some(text)).unwrap_err();
        assert!(error.line >= 2 && !error.cause.contains("secret"), "{error}");
    }
    for text in
        ["mcpServers: 7\n".into(), " ? c".into(), " a: 1\n".into(), "- ".repeat(30_000), "[".repeat(60_000)]
    {
        assert!(file("continue", "config.yaml").add(Some(&text)).is_err());
    }
    assert!(file("continue", "config.yaml").add(Some("mcpServers:\n\r: |\n  a\n")).is_err());
    assert!(file("cline-vscode", "PreToolUse").add(Some("#!/bin/sh\nmake lint\n")).is_err());
}

#[test]
fn the_node_clients_entries_are_replaced_in_place() {
    let node =
        json!({"command": "node \"/h/.agentmash/hooks/cursor_hook.mjs\" --global", "matcher": "Write"});
    let hooks =
        added_json("cursor", "hooks.json", json!({"hooks": {"preToolUse": [node, {"command": "make"}]}}));
    let entries = hooks["hooks"]["preToolUse"].as_array().unwrap();
    assert!(
        entries.len() == 2 && entries[0]["command"].as_str().unwrap().contains("agentmash hook pre_edit")
    );

    let node = |script: &str| json!({"command": "node", "args": [format!("/h/.agentmash/hooks/{script}.mjs"), "--global"]});
    let hooks = added_json(
        "claude",
        "settings.json",
        json!({"hooks": {"Stop": [{"hooks": [node("stop"), node("observe_spool")]}]}}),
    );
    assert_eq!(hooks, added_json("claude", "settings.json", json!({})));

    let script = "/h/.agentmash/hooks/mcp_server.mjs";
    let before =
        json!({"context_servers": {"agentmash": {"command": "node", "args": [script], "enabled": false}}});
    let ours = json!({"command": "/none/.agentmash/bin/agentmash", "args": ["mcp"], "enabled": false});
    assert_eq!(added_json("zed", "settings.json", before)["context_servers"]["agentmash"], ours);
    let toml = format!("[mcp_servers.agentmash]\ncommand = \"node\"\nargs = [\"{script}\"]\n\n[z]\n");
    assert!(added(&file("codex", "config.toml"), &toml).ends_with("args = [\"mcp\"]\n\n[z]\n"));
    let yaml = format!(
        "mcpServers:\n  - name: agentmash\n    command: node\n    args: [\"{script}\"]\n  # next\n  - name: x\n"
    );
    assert!(added(&file("continue", "config.yaml"), &yaml).ends_with("[\"mcp\"]}\n  # next\n  - name: x\n"));
}

#[test]
fn a_persons_own_server_entry_is_left_alone() {
    let (setting, text) =
        (file("cursor", "mcp.json"), r#"{"mcpServers":{"agentmash":{"command":"my-wrapper"}}}"#);
    assert_eq!((added(&setting, text), setting.remove(text).unwrap()), (text.to_owned(), text.to_owned()));
}

#[test]
fn no_codex_hook_changes_or_moves() {
    let (setting, mine) = (file("codex", "hooks.json"), json!({"hooks": [{"command": "make"}]}));
    let mut hooks = added_json("codex", "hooks.json", json!({"hooks": {"Stop": [mine]}}));
    assert_eq!(hooks["hooks"]["Stop"][0], mine);
    hooks["hooks"]["Stop"][1]["hooks"][0]["timeout"] = 9.into();
    hooks["hooks"]["Stop"].as_array_mut().unwrap().push(mine.clone());
    let text = hooks.to_string();
    assert_eq!(added(&setting, &text), text);
    assert_eq!(
        setting.remove(&text).unwrap(),
        json!({"hooks": {"Stop": [mine, {"hooks": []}, mine]}}).to_string()
    );

    let mut hooks = added_json("codex", "hooks.json", json!({}));
    for event in ["Stop", "PreToolUse"] {
        hooks["hooks"][event].as_array_mut().unwrap().push(mine.clone());
    }
    let removed = serde_json::from_str(&setting.remove(&hooks.to_string()).unwrap()).unwrap();
    assert_eq!(added_json("codex", "hooks.json", removed), hooks);
}

#[test]
fn openhands_gets_the_style_that_its_file_has() {
    let setting = file("openhands", ".openhands/hooks.json");
    let hooks: Value = serde_json::from_str(&added(&setting, r#"{"pre_tool_use": []}"#)).unwrap();
    assert!(
        hooks["pre_tool_use"][0].is_object() && hooks["hooks"].is_null() && hooks["PreToolUse"].is_null()
    );
}

#[test]
fn new_files_hide_nothing_that_was_in_force() {
    let home = tempfile::tempdir().unwrap();
    let (at, memos) = (|path: &str| home.path().join(path), home.path().join("memos"));
    for (path, text) in [
        (".factory/settings.json", r#"{"hooks": {"Stop": [{"hooks": [{"command": "make"}]}]}}"#),
        (".config/kilo/config.json", r#"{"plugin": ["mine"]}"#),
        (".config/kilo/kilo.json", "{}"),
    ] {
        fs::create_dir_all(at(path).parent().unwrap()).unwrap();
        fs::write(at(path), text).unwrap();
    }
    let settings = ["droid", "kilo"].map(|id| machine(home.path()).settings(by_id(id).unwrap())).concat();
    settings.iter().for_each(|setting| assert!(setting.install(&memos).is_ok()));
    assert!(fs::read_to_string(at(".factory/hooks.json")).unwrap().contains("\"make\""));
    assert!(fs::read_to_string(at(".config/kilo/config.json")).unwrap().contains("\"mine\",\"file://"));
    settings[0].uninstall(&memos).unwrap();
    assert!(!at(".factory/hooks.json").exists());
}

#[test]
fn only_an_absolute_variable_moves_a_folder() {
    let first = |value: &'static str| {
        let machine =
            Machine { home: Path::new("/none"), env: &|name| (name == "CODEX_HOME").then(|| value.into()) };
        machine.settings(by_id("codex").unwrap()).remove(0).path
    };
    assert_eq!(
        [first("/other"), first("other")],
        ["/other/hooks.json", "/none/.codex/hooks.json"].map(PathBuf::from)
    );
}
