use analysis::edit::Replacement;

use super::*;
use crate::Answer;
use crate::contract::recorded;

const APP: &str = "/home/dev/project/src/app.txt";

/// The event on the command line is `stop` throughout, to show that the payload's own name wins.
fn moment(payload: &Value) -> Option<Moment> {
    CLAUDE.decode(Event::Stop, payload).unwrap()
}

#[track_caller]
fn check(name: &str, kind: Kind) {
    assert_eq!(moment(&recorded(&format!("claude/{name}"))).unwrap().kind, kind);
}

fn called(name: &str, input: Value) -> Tool {
    let payload = json!({"session_id": "s", "tool_name": name, "tool_input": input});
    match CLAUDE.decode(Event::PreEdit, &payload).unwrap().unwrap().kind {
        Kind::BeforeTool(tool) => tool,
        other => panic!("{other:?}"),
    }
}

fn edit(name: &str, path: &str, change: Change) -> Tool {
    Tool::Edit { name: name.into(), files: vec![FileChange::new(path, change)] }
}

fn replace(old: &str, new: &str, all: bool) -> Replacement {
    Replacement { old: old.into(), new: new.into(), all }
}

fn shell(name: &str, command: &str) -> Tool {
    Tool::Shell { name: name.into(), command: command.into() }
}

fn after(tool: Tool, failed: bool, duration_ms: u64, original: Option<&str>) -> Kind {
    Kind::AfterTool { tool, failed, duration_ms: Some(duration_ms), original: original.map(Into::into) }
}

#[test]
fn a_recorded_session_decodes() {
    let greeting = edit("Edit", APP, Change::Replace(vec![replace("hello", "goodbye", false)]));
    let new_file = edit("Write", "/home/dev/project/src/new.txt", Change::Write("new\n".into()));
    check("SessionStart", Kind::SessionStart(StartCause::New));
    check("UserPromptSubmit", Kind::Prompt(Some("SCRIPT-main: update the greeting".into())));
    check("UserPromptSubmit.task-notification", Kind::Prompt(None));
    check(
        "PostToolUse.Read",
        after(Tool::Read { paths: vec![APP.into()], part: Default::default() }, false, 39, None),
    );
    check("PreToolUse.Edit", Kind::BeforeTool(greeting.clone()));
    check("PostToolUse.Edit", after(greeting, false, 29, Some("hello\nworld\n")));
    check("PostToolUse.Write", after(new_file, false, 23, None));
    check("PreToolUse.Bash", Kind::BeforeTool(shell("Bash", "echo shell >> notes.txt")));
    check("PostToolUseFailure.Bash", after(shell("Bash", "echo y >> app.txt; exit 3"), true, 165, None));
    check("Stop", Kind::Stop { continued: false });
    check("SubagentStop", Kind::Stop { continued: false });
    check("SessionEnd", Kind::SessionEnd { reason: Some("other".into()) });
}

#[test]
fn a_notebook_edit_names_its_cell_and_the_file_before() {
    let cell =
        CellEdit { cell_id: Some("c1".into()), mode: CellMode::Replace, cell_type: None, source: "2".into() };
    let tool = edit("NotebookEdit", "/home/dev/project/n.ipynb", Change::Cell(cell));
    check("PreToolUse.NotebookEdit", Kind::BeforeTool(tool));
    let kind = moment(&recorded("claude/PostToolUse.NotebookEdit")).unwrap().kind;
    assert!(matches!(kind, Kind::AfterTool { original: Some(text), .. } if text.starts_with("{\"cells\"")));
}

#[test]
fn a_subagent_acts_under_its_parents_session() {
    let write = moment(&recorded("claude/PreToolUse.Write-subagent")).unwrap();
    assert_eq!(write.session_id, moment(&recorded("claude/SessionStart")).unwrap().session_id);
    assert_eq!(write.agent_id.as_deref(), Some("a6ae8f5727fe74160"));
    assert_eq!(write.agent_type.as_deref(), Some("general-purpose"));
    assert_eq!(write.call_id.as_deref(), Some("call_sub_0_0"));
    assert_eq!(write.cwd, Some("/home/dev/project".into()));
    assert_eq!(moment(&recorded("claude/SubagentStop")).unwrap().agent_id, write.agent_id);
}

#[test]
fn session_sources_give_their_cause() {
    use StartCause::{Compacted, New, Resumed};
    for (source, cause) in [("clear", New), ("resume", Resumed), ("compact", Compacted), ("novel", New)] {
        let payload = json!({"session_id": "s", "hook_event_name": "SessionStart", "source": source});
        assert_eq!(moment(&payload).unwrap().kind, Kind::SessionStart(cause));
    }
}

#[test]
fn tools_without_a_recording_decode() {
    let edits = json!([{"old_string": "a", "new_string": ""}, {"old_string": "b", "new_string": "c", "replace_all": true}]);
    let both = Change::Replace(vec![replace("a", "", false), replace("b", "c", true)]);
    assert_eq!(called("MultiEdit", json!({"file_path": "f", "edits": edits})), edit("MultiEdit", "f", both));
    let creation = json!({"file_path": "f", "old_string": "", "new_string": "x"});
    assert_eq!(called("Edit", creation), edit("Edit", "f", Change::Write("x".into())));
    assert_eq!(called("PowerShell", json!({"command": "ls"})), shell("PowerShell", "ls"));
}

#[test]
fn an_edit_in_an_unknown_shape_is_unreadable_rather_than_ignored() {
    for name in ["Edit", "MultiEdit", "Write", "NotebookEdit", "Bash"] {
        for input in [json!({"path": "f"}), json!({"file_path": "f"}), json!("patch"), json!(null)] {
            assert!(matches!(called(name, input), Tool::Unreadable { .. }), "{name}");
        }
    }
}

#[test]
fn other_events_and_tools_are_not_ours() {
    for name in ["claude/SubagentStart", "claude/PreToolUse.Agent"] {
        assert_eq!(moment(&recorded(name)), None, "{name}");
    }
}

#[test]
fn a_payload_needs_a_session() {
    for payload in [json!({}), json!({"session_id": ""}), json!({"session_id": 7}), json!([])] {
        assert_eq!(CLAUDE.decode(Event::Stop, &payload), Err(DecodeError::Missing("session_id")));
    }
}

#[test]
fn answers_take_the_shape_of_their_event() {
    let said = |trigger: Option<&str>, answer: &Answer| {
        CLAUDE.encode(Event::Prompt, &json!({"hook_event_name": trigger}), answer).unwrap_or_default()
    };
    let context = |name: &str| {
        format!(
            r#"{{"hookSpecificOutput":{{"hookEventName":"{name}","additionalContext":"\u00e9\ud83d\ude00"}}}}"#
        )
    };
    let note = Answer { note: Some("é😀".into()), ..Answer::default() };
    for name in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"] {
        assert_eq!(said(Some(name), &note), context(name));
        assert_eq!(said(Some(name), &Answer::default()), "");
    }
    assert_eq!(said(None, &note), context("UserPromptSubmit"));
    assert_eq!(said(Some("PostToolUse"), &Answer { refuse: true, ..note }), context("PostToolUse"));

    let everything =
        Answer { note: Some("no".into()), refuse: true, tell_person: Some("hi".into()), ..Answer::default() };
    assert_eq!(
        said(Some("PreToolUse"), &everything),
        r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"no"},"systemMessage":"hi"}"#
    );
    for name in ["SubagentStop", "SessionEnd"] {
        assert_eq!(said(Some(name), &everything), r#"{"systemMessage":"hi"}"#);
    }
}
