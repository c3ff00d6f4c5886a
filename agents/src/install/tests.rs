use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::{CLAUDE, jsonc};

fn setting() -> Setting {
    CLAUDE.project_settings("/none".as_ref()).remove(0)
}

fn added(text: &str) -> String {
    let added = setting().add(Some(text)).unwrap();
    assert_eq!(setting().inspect(&added), Ok(Installed::Complete), "{added}");
    assert_eq!(setting().add(Some(&added)).unwrap(), added);
    added
}

fn hooks(text: &str) -> Value {
    jsonc::members(text).unwrap().into_iter().rfind(|member| member.name == "hooks").unwrap().value
}

#[track_caller]
fn check_round_trip(text: &str) {
    let tabs_and_crlf = text.replace("  ", "\t").replace('\n', "\r\n");
    for text in [text, &tabs_and_crlf, &format!("\u{feff}{text}\n")] {
        assert_eq!(setting().remove(&added(text)).unwrap(), text);
    }
}

#[test]
fn the_entries_are_frozen() {
    let pinned = include_str!("../../tests-data/commands.txt");
    let run = |event: &str| {
        let command = pinned.lines().find(|line| line.contains(&format!("hook {event} --client claude 2>")));
        json!({"type": "command", "command": command.unwrap(), "timeout": 5})
    };
    let start = run("session_start");
    let mut after_shell = json!({"matcher": "Bash|PowerShell|exec", "hooks": [run("post_edit")]});
    after_shell["hooks"][0]["async"] = true.into();
    let expected = json!({"hooks": {
        "SessionStart": [{"hooks": [start]}],
        "UserPromptSubmit": [{"hooks": [run("prompt")]}],
        "PreToolUse": [{"matcher": "Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|write|edit|apply_patch|exec", "hooks": [run("pre_edit")]}],
        "PostToolUse": [{"matcher": "Edit|MultiEdit|Write|NotebookEdit|Read|write|edit|apply_patch|read", "hooks": [run("post_edit")]}, after_shell],
        "PostToolUseFailure": [after_shell],
        "Stop": [{"hooks": [run("stop")]}],
        "SubagentStop": [{"hooks": [run("stop")]}],
        "SessionEnd": [{"hooks": [run("session_end")]}],
    }});
    assert_eq!(setting().add(None).unwrap(), format!("{expected:#}\n"));
}

#[test]
fn commands_always_succeed_and_only_a_missing_binary_is_mentioned() {
    for binary in [None, Some("exit 0"), Some("exit 2"), Some("exit 127"), Some("kill -KILL $$")] {
        let home = tempfile::tempdir().unwrap();
        if let Some(script) = binary {
            let path = home.path().join(".agentmash/bin/agentmash");
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
        for entry in CLAUDE.wire.entries {
            let mut shell = Command::new("/bin/sh");
            shell.env_clear().env("HOME", home.path()).env("PATH", home.path()).current_dir(home.path());
            let output = shell.arg("-c").arg(entry.command(&setting())).output().unwrap();
            assert!(output.status.success(), "{binary:?} {entry:?}");
            if binary.is_none() && entry.trigger == "SessionStart" {
                let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
                assert!(answer["systemMessage"].as_str().unwrap().ends_with("then run `agentmash init`"));
            } else {
                assert_eq!(output.stdout, b"", "{binary:?} {entry:?}");
            }
        }
    }
}

#[test]
fn removing_undoes_adding() {
    check_round_trip("{}");
    check_round_trip(r#"{"model":"opus"}"#);
    check_round_trip(r#"{ "é": "é" , /* a, b */ }"#);
    check_round_trip("{\n  \"a\": 1\n}");
    check_round_trip("{\n  \"a\": 1}");
    check_round_trip("{\n  \"a\": 1,\n\n}");
    check_round_trip("// top\n{\n    \"a\": 1 // one, two  \n    /* end, */\n}\n// bottom");
    check_round_trip("{\n  // nothing yet\n}");
    check_round_trip("{\"a\": 1 // one\n}");
    check_round_trip("{\"a\": 1 /* //\n*/ }");
    check_round_trip("{\"a\": 1 // one\u{2028}\n}");
    check_round_trip("{\n  \"hooks\": {\n    // later\n  },\n  \"z\": 1\n}");
    check_round_trip("{\n  \"hooks\": {\n    \"Stop\": [\n      // later\n    ]\n  }\n}");
    check_round_trip("{\n  \"hooks\": {\n    \"Stop\": [{\"hooks\": [{\"command\": \"make\"}]}],\n  }\n}");
    check_round_trip(r#"{"hooks":{"Stop":[1,{"hooks":[]},{"hooks":[null]}],"Novel":7}}"#);
}

#[test]
fn new_text_follows_the_files_layout() {
    let tabs = added("{\r\n\t\"a\": 1\r\n}");
    assert!(tabs.starts_with("{\r\n\t\"a\": 1,\r\n\t\"hooks\": {\r\n\t\t\"SessionStart\": [\r\n\t\t\t{\r\n"));
    assert!(tabs.ends_with("\t\t]\r\n\t}\r\n}") && !tabs.replace("\r\n", "").contains('\n'));
    assert!(!added(r#"{"a": 1}"#).contains('\n'));
}

#[test]
fn a_comment_before_our_entry_never_swallows_what_follows() {
    let ours = &hooks(&added(""))["Stop"][0];
    let text = format!("{{\"hooks\":{{\"Stop\":[ // note\n{ours}, 1]}}}}");
    assert_eq!(hooks(&setting().remove(&text).unwrap()), json!({"Stop": [1]}));
}

#[test]
fn the_node_clients_entries_are_replaced_in_place() {
    let two_shells = |script: &str| {
        let path = format!(".claude/agentmash/{script}.mjs");
        json!({"command": format!("set `# <#` >/dev/null; exec node \"${{CLAUDE_PROJECT_DIR}}/{path}\" #>; exit 0")})
    };
    let older = json!({"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/.claude/agentmash/stop.mjs"]});
    let mine = json!({"command": "node .claude/agentmash-crew/crew-guard.mjs"});
    let wrapped = json!({"command": "make lint && node .claude/agentmash/session_end.mjs"});
    let before = json!({"hooks": {
        "PreToolUse": [{"matcher": "Write|edit", "hooks": [two_shells("pre_tool_use")]}, {"hooks": [mine]}],
        "PostToolUse": [{"matcher": "Write", "hooks": [two_shells("post_tool_use"), mine]}],
        "UserPromptSubmit": [{"hooks": [two_shells("user_prompt_submit"), two_shells("prompt_note")]}],
        "Stop": [{"hooks": [older, mine]}],
        "SessionEnd": [{"hooks": [wrapped]}],
    }});
    assert_eq!(setting().inspect(&before.to_string()), Ok(Installed::Absent));
    let (after, ours) = (hooks(&added(&format!("{before:#}"))), hooks(&added("")));
    assert_eq!(after["PreToolUse"], json!([ours["PreToolUse"][0], {"hooks": [mine]}]));
    let post = &ours["PostToolUse"];
    assert_eq!(after["PostToolUse"], json!([{"matcher": "Write", "hooks": [mine]}, post[0], post[1]]));
    assert_eq!(after["UserPromptSubmit"], ours["UserPromptSubmit"]);
    assert_eq!(after["Stop"], json!([{"hooks": [ours["Stop"][0]["hooks"][0], mine]}]));
    assert_eq!(after["SessionEnd"], json!([{"hooks": [wrapped]}, ours["SessionEnd"][0]]));
}

#[test]
fn a_wrapped_entry_is_neither_touched_nor_doubled() {
    let wrapper = json!({"matcher": "Bash", "hooks": [{"command": "tee log | agentmash hook post_edit --client claude"}]});
    let text = json!({"hooks": {"PostToolUse": [wrapper]}}).to_string();
    assert_eq!(hooks(&added(&text))["PostToolUse"], json!([wrapper, hooks(&added(""))["PostToolUse"][0]]));
    check_round_trip(&text);
}

#[test]
fn altered_entries_are_named_and_repaired() {
    let whole = added("");
    let altered =
        whole.replace("NotebookEdit|Read", "NotebookEdit").replace("\"async\": true", "\"async\": false");
    let events = vec!["PostToolUse".to_owned(), "PostToolUseFailure".to_owned()];
    assert_eq!(setting().inspect(&altered), Ok(Installed::Partial(events)));
    assert_eq!(added(&altered), whole);
    assert_eq!(setting().inspect(""), Ok(Installed::Absent));
    assert_eq!(
        setting().inspect(&whole.replacen('{', "{\"disableAllHooks\": true,", 1)),
        Ok(Installed::Disabled)
    );
}

#[test]
fn faults_name_their_line() {
    let line = |text| setting().add(Some(text)).unwrap_err().line;
    assert_eq!(line("\n[]"), 2);
    assert_eq!(line("{\n\n<<<<<<< HEAD\n}"), 3);
    assert_eq!(line("{\n\"hooks\": []}"), 2);
    assert_eq!(line("{\"hooks\": {\n\"SessionStart\": [],\n\"Stop\": {}}}"), 3);
}
