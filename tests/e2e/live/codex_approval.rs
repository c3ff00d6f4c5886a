//! The step that Codex leaves to the person, taken through the server that its own screens talk to.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Map, Value, json};

use super::journey::Launch;
use crate::support::tool;

/// Has Codex store its approval of every hook that it finds, as "Trust all and continue" does.
pub fn give(at: &Launch) {
    let mut command = at.world.command(tool("codex"), at.repo);
    command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = command.spawn().unwrap();
    let (mut input, mut lines) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut ask = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"id": method, "method": method, "params": params})).unwrap();
        let mut messages = lines.by_ref().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        let answer = messages.find(|message| message["id"] == method).expect("Codex did not answer");
        answer.get("result").unwrap_or_else(|| panic!("{answer}")).clone()
    };

    ask("initialize", json!({"clientInfo": {"name": "agentmash-tests", "version": "1"}}));
    let listed = ask("hooks/list", json!({"cwds": [at.repo]}));
    let hooks = listed["data"][0]["hooks"].as_array().unwrap();
    assert!(!hooks.is_empty() && hooks.iter().all(|hook| hook["trustStatus"] == "untrusted"), "{listed}");
    let approval =
        |hook: &Value| (hook["key"].as_str().unwrap().into(), json!({"trusted_hash": hook["currentHash"]}));
    let approvals: Map<_, _> = hooks.iter().map(approval).collect();
    let edit = json!({"keyPath": "hooks.state", "value": approvals, "mergeStrategy": "upsert"});
    ask("config/batchWrite", json!({"edits": [edit]}));

    drop(input);
    server.wait().unwrap();
}
