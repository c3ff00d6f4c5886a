//! What every adapter has to do, checked on the cases of `tests-data/contract.json`.

use std::fs;

use analysis::edit::Change;
use serde_json::{Value, json};

use crate::{ALL, Agent, Answer, CLAUDE, Event, Kind, Moment, Tool, by_id};

mod commands;
mod shells;

const DATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests-data");

pub fn recorded(name: &str) -> Value {
    crate::payload::read(fs::File::open(format!("{DATA}/{name}.json")).unwrap()).unwrap()
}

fn with_hooks() -> impl Iterator<Item = &'static Agent> {
    ALL.iter().copied().filter(|agent| !agent.wire.entries.is_empty())
}

fn case(agent: &Agent, step: &str) -> Option<Value> {
    let value = recorded("contract").get(agent.id).expect(agent.id).get(step)?.clone();
    let is_payload = matches!(step, "prompt" | "before" | "after");
    Some(
        value
            .as_str()
            .filter(|_| is_payload)
            .map_or(value.clone(), |name| recorded(&format!("{}/{name}", agent.id))),
    )
}

fn steps(agent: &Agent) -> impl Iterator<Item = (Event, Value)> {
    let steps = [(Event::PreEdit, "before"), (Event::PostEdit, "after")];
    steps.into_iter().filter_map(|(event, step)| Some((event, case(agent, step)?)))
}

fn moment(id: &str, event: Event, payload: &Value) -> Option<Moment> {
    by_id(id).unwrap().decode(event, payload).unwrap()
}

#[test]
fn an_edit_decodes_to_its_file_and_its_result() {
    for agent in with_hooks() {
        assert_eq!(case(agent, "after").is_some(), agent.can.reports_after_tool, "{}", agent.id);
        for (event, payload) in steps(agent) {
            let kind = moment(agent.id, event, &payload).expect(agent.id).kind;
            assert!(
                kind.event() == event && !matches!(kind, Kind::AfterTool { failed: true, .. }),
                "{}",
                agent.id
            );
            let Some(Tool::Edit { files, .. }) = kind.tool() else { panic!("{}: {kind:?}", agent.id) };
            let result = files[0].change.apply(Some(b"hello\nworld\n")).unwrap().text.unwrap();
            assert!(files[0].path.ends_with("app.txt") && result == b"goodbye\nworld\n", "{}", agent.id);
        }
    }
}

#[test]
fn a_prompt_decodes_to_the_persons_words() {
    for agent in with_hooks() {
        let Some(payload) = case(agent, "prompt") else { continue };
        let Kind::Prompt(Some(text)) = moment(agent.id, Event::Prompt, &payload).unwrap().kind else {
            panic!("{}", agent.id)
        };
        assert!(text.contains("the greeting") && !text.contains(['<', '"']), "{}: {text}", agent.id);
    }
}

#[test]
fn an_edit_whose_keys_have_all_changed_is_unreadable_and_not_ignored() {
    for agent in with_hooks() {
        for (event, payload) in steps(agent) {
            let keys = ["file_path", "filePath", "path", "files", "command", "TargetFile"];
            let renamed = keys
                .iter()
                .fold(payload.to_string(), |text, key| text.replace(&format!("\"{key}\":"), "\"novel\":"));
            let payload = serde_json::from_str(&renamed.replace("Replaced text", "Done")).unwrap();
            let kind = moment(agent.id, event, &payload).expect(agent.id).kind;
            assert!(matches!(kind.tool(), Some(Tool::Unreadable { .. })), "{}: {kind:?}", agent.id);
        }
    }
}

#[test]
fn answers_have_the_documented_form() {
    for agent in with_hooks() {
        let said = |event, answer: &Answer| {
            let payload = steps(agent).find(|(known, _)| *known == event).unwrap().1;
            agent
                .encode(event, &payload, answer)
                .map(|line| serde_json::from_str(&line).unwrap_or(json!(line)))
        };
        let note = Answer { note: Some("TEXT".into()), ..Answer::default() };
        let first = steps(agent).next().unwrap().0;
        assert_eq!(said(first, &Answer::default()), case(agent, "silence"), "{}", agent.id);
        assert_eq!(case(agent, "refusal").is_some(), agent.can.refuse, "{}", agent.id);
        if agent.can.refuse {
            assert_eq!(
                said(first, &Answer { refuse: true, ..note.clone() }),
                case(agent, "refusal"),
                "{}",
                agent.id
            );
        }
        let event = if agent.can.note_before_tool { Event::PreEdit } else { Event::PostEdit };
        let takes_notes = agent.can.surely_takes_notes();
        assert_eq!(takes_notes.then(|| said(event, &note).unwrap()), case(agent, "note"), "{}", agent.id);
    }
}

#[test]
fn each_payload_is_handled_under_its_own_agents_name() {
    let host = |entry: &'static Agent, caller: &str| {
        let (caller, vars) =
            by_id(caller).map(|agent| (agent, case(agent, "env").unwrap_or_default())).unwrap();
        let env = |name: &str| vars[name].as_str().map(str::to_owned);
        entry.host(&steps(caller).next().unwrap().1, &env).map(|host| host.id)
    };
    with_hooks().for_each(|agent| assert_eq!(host(agent, agent.id), Some(agent.id)));
    for borrower in ["copilot", "devin", "droid", "grok", "deepseek"] {
        assert_eq!(host(&CLAUDE, borrower), Some(borrower));
    }
    assert_eq!(host(by_id("cursor").unwrap(), "grok"), Some("grok"));
    assert_eq!(host(&CLAUDE, "cursor"), None);
    assert_eq!(host(by_id("goose").unwrap(), "openhands"), None);
}

#[test]
fn cursor_gets_notes_wherever_it_has_a_place_for_them() {
    let note = Answer { note: Some("TEXT".into()), ..Answer::default() };
    let said =
        |event, name: &str| by_id("cursor").unwrap().encode(event, &json!({"hook_event_name": name}), &note);
    for (event, name) in [
        (Event::SessionStart, "sessionStart"),
        (Event::Prompt, "beforeSubmitPrompt"),
        (Event::PostEdit, "postToolUse"),
    ] {
        assert_eq!(said(event, name).unwrap(), r#"{"additional_context":"TEXT"}"#);
    }
    assert_eq!(
        (said(Event::PreEdit, "preToolUse").unwrap().as_str(), said(Event::PostEdit, "afterFileEdit")),
        ("{}", None)
    );
}

#[test]
fn several_replacements_are_grouped_by_their_file() {
    let change = |path, old, new| json!({"filePath": path, "oldString": old, "newString": new});
    let replacements = [change("a", "one", "1"), change("b", "one", "I"), change("a", "1 two", "1 2")];
    let payload = json!({"sessionId": "s", "tool_name": "multi_replace_string_in_file", "tool_input": {"replacements": replacements}});
    let Kind::BeforeTool(Tool::Edit { files, .. }) =
        moment("copilot", Event::PreEdit, &payload).unwrap().kind
    else {
        panic!()
    };
    let results: Vec<_> = files
        .iter()
        .map(|file| (file.path.to_str().unwrap(), file.change.apply(Some(b"one two")).unwrap().text.unwrap()))
        .collect();
    assert_eq!(results, [("a", b"1 2".to_vec()), ("b", b"I two".to_vec())]);
}

#[test]
fn patches_are_read_in_full() {
    let tool =
        |name: &str| moment(name.split('/').next().unwrap(), Event::PreEdit, &recorded(name)).unwrap().kind;
    let Kind::BeforeTool(Tool::Edit { files, .. }) = tool("codex/PreToolUse.apply_patch-multi") else {
        panic!()
    };
    assert_eq!(files[0].change, Change::Write("a\n".into()));
    assert_eq!((files[1].move_to.clone(), &files[2].change), (Some("src/main.txt".into()), &Change::Delete));
    for name in [
        "codex/PreToolUse.apply_patch-heredoc",
        "copilot/PreToolUse.Edit-patch",
        "opencode/tool.execute.before.apply_patch",
        "kilo/tool.execute.before.apply_patch",
    ] {
        assert!(matches!(tool(name), Kind::BeforeTool(Tool::Edit { .. })), "{name}");
    }
    assert!(matches!(tool("codex/PreToolUse.Bash"), Kind::BeforeTool(Tool::Shell { .. })));
}

#[test]
fn each_agents_oddities_are_undone() {
    let of = |name: &str| moment(name.split('/').next().unwrap(), Event::Stop, &recorded(name));
    assert_eq!(of("codex/PreToolUse.Bash-heredoc"), None);
    assert_eq!(of("grok/Stop.shutdown"), None);
    assert!(matches!(of("grok/PreToolUse.write").unwrap().kind, Kind::BeforeTool(Tool::Edit { .. })));
    assert_eq!(of("qwen/UserPromptSubmit.continuation"), None);
    assert_eq!(moment("cline-vscode", Event::PreEdit, &recorded("cline/PreToolUse.editor")), None);
    let unknown = |tool: &str, input: Value| {
        moment("claude", Event::PreEdit, &json!({"session_id": "s", "tool_name": tool, "tool_input": input}))
    };
    assert_eq!(unknown("Remember", json!({"file_path": "a", "content": "b"})), None);
    assert_eq!(
        unknown("mcp__wiki__change", json!({"file_path": "a", "old_string": "b", "new_string": "c"})),
        None
    );
    assert!(unknown("WriteFile", json!({"file_path": "a", "content": "b"})).is_some());
    for name in ["gemini/AfterTool.replace-failed", "copilot/PostToolUseFailure.Edit"] {
        assert!(matches!(of(name).unwrap().kind, Kind::AfterTool { failed: true, .. }), "{name}");
    }
    assert_eq!(
        of("copilot/PreToolUse.Write-subagent").unwrap().session_id,
        of("copilot/UserPromptSubmit").unwrap().session_id
    );

    let sentence = json!({"session_id": "s", "tool_name": "fs_write", "tool_input": {}, "tool_response": "Created the a b.ts file."});
    let kind = moment("kiro", Event::PostEdit, &sentence).unwrap().kind;
    assert!(matches!(kind.tool(), Some(Tool::Edit { files, .. }) if files[0].path.ends_with("a b.ts")));

    let transcript = tempfile::NamedTempFile::new().unwrap();
    fs::write(&transcript, r#"{"type":"USER_INPUT","content":"<USER_REQUEST>tidy up</USER_REQUEST>"}"#)
        .unwrap();
    let turn = |number: u32| json!({"conversationId": "s", "invocationNum": number, "transcriptPath": transcript.path()});
    assert_eq!(
        moment("antigravity", Event::Prompt, &turn(0)).unwrap().kind,
        Kind::Prompt(Some("tidy up".into()))
    );
    assert_eq!(moment("antigravity", Event::Prompt, &turn(1)), None);
}
