//! The normalized payload, which any program can send.

use analysis::edit::{Change, FileChange, Reach};
use serde_json::{Value, json};

use crate::decode::Wire;
use crate::generic::ENTRIES;
use crate::tools::{Shape, patch, replacements};
use crate::wire::{optional, required};
use crate::{DecodeError, Event, Kind, Moment, Tool};

const MAX_FILES: usize = 100;

/// The event always comes from the command line.
pub(crate) fn decode(client: &str, event: Event, payload: &Value) -> Result<Option<Moment>, DecodeError> {
    // The shared decoder reads all but the tool, so it is given one that stands in for it.
    const WIRE: Wire = Wire {
        entries: ENTRIES,
        tools: &[("stand-in", &[Shape::Read("tool_name")])],
        input: ".",
        end_reason: "end_reason",
        ..Wire::USUAL
    };
    let mut fields = json!({"session_id": Moment::NO_SESSION, "tool_name": "stand-in"});
    let known = "session_id cwd prompt agent_id agent_type end_reason source stop_hook_active";
    for key in known.split(' ').filter(|key| !payload[key].is_null() && payload[key] != "") {
        fields[key] = payload[key].clone();
    }
    let Some(mut moment) = WIRE.decode(event, &fields)? else { return Ok(None) };
    if let Kind::BeforeTool(tool) | Kind::AfterTool { tool, .. } = &mut moment.kind {
        let unreadable =
            |error: DecodeError| Tool::Unreadable { name: format!("{client}:Edit"), why: error.to_string() };
        *tool = normalized_tool(client, payload).unwrap_or_else(unreadable);
    }
    Ok(Some(moment))
}

fn normalized_tool(client: &str, payload: &Value) -> Result<Tool, DecodeError> {
    let listed = payload["files"].as_array().filter(|files| !files.is_empty());
    let files = match (listed, optional(payload, "patch")) {
        (Some(files), _) => files.iter().take(MAX_FILES).map(file).collect::<Result<_, _>>()?,
        (None, Some(text)) => patch(&text)?,
        (None, None) => {
            let command = optional(payload, "command").ok_or(DecodeError::Missing("files|patch|command"))?;
            return Ok(Tool::Shell { name: format!("{client}:Bash"), command });
        }
    };
    let name = match files.first().map(|file: &FileChange| &file.change) {
        Some(Change::Write(_) | Change::Opaque(Reach::Whole)) => "Write",
        Some(Change::Replace(edits)) if edits.len() > 1 => "MultiEdit",
        _ => "Edit",
    };
    Ok(Tool::Edit { name: format!("{client}:{name}"), files })
}

fn file(item: &Value) -> Result<FileChange, DecodeError> {
    let change = match (item["edits"].as_array(), item["before"].as_str(), item["after"].as_str()) {
        _ if item["action"] == "delete" => Change::Delete,
        (Some(edits), ..) if !edits.is_empty() => replacements(edits, "before", "after")?,
        (_, Some(_), Some(_)) if item["action"] != "write" => {
            replacements(std::slice::from_ref(item), "before", "after")?
        }
        (_, _, Some(whole)) => Change::Write(whole.to_owned()),
        _ if item["action"] == "write" => Change::Opaque(Reach::Whole),
        _ => Change::Opaque(Reach::InPlace),
    };
    Ok(FileChange::new(required(item, ".|path")?, change))
}

#[cfg(test)]
mod tests {
    use analysis::edit::Replacement;

    use super::*;

    #[track_caller]
    fn check(input: Value, name: &str, change: Change) {
        let moment = decode("acme", Event::PreEdit, &input).unwrap().unwrap();
        let tool = Tool::Edit { name: name.into(), files: vec![FileChange::new("a", change)] };
        assert_eq!((moment.session_id.as_str(), moment.kind), ("unknown", Kind::BeforeTool(tool)));
    }

    #[test]
    fn every_form_of_file_is_read() {
        let (edit, swap) = (
            json!({"before": "x", "after": "y"}),
            Replacement { old: "x".into(), new: "y".into(), all: false },
        );
        let one = |file: Value| json!({"files": [file]});
        check(one(json!("a")), "acme:Edit", Change::Opaque(Reach::InPlace));
        check(one(json!({"path": "a", "after": "y"})), "acme:Write", Change::Write("y".into()));
        check(one(json!({"path": "a", "action": "write"})), "acme:Write", Change::Opaque(Reach::Whole));
        check(one(json!({"path": "a", "action": "delete"})), "acme:Edit", Change::Delete);
        check(
            one(json!({"path": "a", "before": "x", "after": "y"})),
            "acme:Edit",
            Change::Replace(vec![swap.clone()]),
        );
        check(
            one(json!({"path": "a", "edits": [edit, edit]})),
            "acme:MultiEdit",
            Change::Replace(vec![swap; 2]),
        );
        check(
            json!({"patch": "*** Begin Patch\n*** Delete File: a\n*** End Patch"}),
            "acme:Edit",
            Change::Delete,
        );
    }

    #[test]
    fn a_command_is_a_shell_call_and_anything_else_is_unreadable() {
        let tool = |input| decode("acme", Event::PostEdit, &input).unwrap().unwrap().kind.tool().cloned();
        assert!(matches!(tool(json!({"command": "make"})), Some(Tool::Shell { .. })));
        for input in [json!({}), json!({"files": [7]}), json!({"patch": "no"})] {
            assert!(matches!(tool(input), Some(Tool::Unreadable { .. })));
        }
    }
}
