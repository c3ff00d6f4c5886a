//! Reads a tool's input, given the shapes that it can have.

use std::path::PathBuf;

use analysis::edit::{Change, FileChange, PatchError, Reach, Replacement, parse_envelope, parse_unified};
use analysis::part::{Cut, Part};
use serde_json::Value;

use crate::decode::CHANGED;
use crate::wire::{Keys, field, optional, required, text};
use crate::{DecodeError, Tool};

/// Tool names joined by `|`, each with the shapes to try in order.
pub(crate) type Tools = &'static [(&'static str, &'static [Shape])];

/// One form of a tool's input. The first keys are always those of the file.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Shape {
    /// The old text and the new.
    Replace(Keys, Keys, Keys),
    /// A list, and in each of its items the old text and the new.
    Replacements(Keys, Keys, Keys, Keys),
    /// The same, where each item names its own file.
    Scattered(Keys, Keys, Keys, Keys),
    Write(Keys, Keys),
    Append(Keys, Keys),
    Delete(Keys),
    /// Files that change in a way that the input does not tell.
    Touch(Keys),
    /// An `apply_patch` envelope or a unified diff.
    Patch(Keys),
    Read(Keys),
    /// The command, or a list of them, and the folder that it runs in.
    Shell(Keys, Keys),
    /// A shape that applies only when a key has this value.
    When(Keys, &'static str, &'static Shape),
    Other(fn(&Value) -> Result<FileChange, DecodeError>),
}

/// `None` for a tool that is not listed, unless it looks like an edit. That, and a listed one that fits no shape,
/// is [`Tool::Unreadable`].
pub(crate) fn read(tools: Tools, name: &str, input: &Value, cwd: &mut Option<PathBuf>) -> Option<Tool> {
    // Some agents put the name of an extension in front. MCP tools are never an agent's own.
    let bare = if name.starts_with("mcp_") { name } else { name.rsplit("__").next()? };
    let unreadable = |why| Tool::Unreadable { name: name.to_owned(), why };
    let listed = tools.iter().find(|(names, _)| names.split('|').any(|known| known == bare));
    let Some((_, shapes)) = listed else {
        let why = format!("no tool of this name is known; {CHANGED}");
        return looks_like_an_edit(tools, name, input).then(|| unreadable(why));
    };
    let mut first_error = None;
    for shape in *shapes {
        match shape.read(name, input, cwd) {
            Ok(tool) => return Some(tool),
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Some(unreadable(first_error?.to_string()))
}

pub(crate) fn shapes_of(tools: Tools) -> impl Iterator<Item = &'static Shape> {
    tools.iter().flat_map(|(_, shapes)| *shapes)
}

fn looks_like_an_edit(tools: Tools, name: &str, input: &Value) -> bool {
    let lower = name.to_lowercase();
    let is_telling = |shape: &&Shape| match shape {
        Shape::Replace(..) | Shape::Replacements(..) | Shape::Scattered(..) | Shape::Patch(_) => true,
        // Many tools take a path and some content.
        Shape::Write(..) => lower.contains("write") || lower.contains("edit"),
        _ => false,
    };
    let mut shapes = shapes_of(tools).filter(is_telling);
    !lower.starts_with("mcp") && shapes.any(|shape| shape.read(name, input, &mut None).is_ok())
}

impl Shape {
    fn read(&self, name: &str, input: &Value, cwd: &mut Option<PathBuf>) -> Result<Tool, DecodeError> {
        let one = |path, change| Ok::<_, DecodeError>(vec![FileChange::new(required(input, path)?, change)]);
        let files = match *self {
            Self::Replace(path, old, new) => one(path, replacements(std::slice::from_ref(input), old, new)?)?,
            Self::Replacements(path, list, old, new) => {
                one(path, replacements(items(input, list)?, old, new)?)?
            }
            Self::Scattered(path, list, old, new) => {
                let change = |(file, edits): (&str, Vec<Value>)| {
                    Ok(FileChange::new(file, replacements(&edits, old, new)?))
                };
                by_file(items(input, list)?, path)?
                    .into_iter()
                    .map(change)
                    .collect::<Result<_, DecodeError>>()?
            }
            Self::Write(path, content) => one(path, Change::Write(text(input, content)?.to_owned()))?,
            Self::Append(path, content) => one(path, Change::Append(text(input, content)?.to_owned()))?,
            Self::Delete(path) => one(path, Change::Delete)?,
            Self::Touch(keys) => {
                let touched = |path| FileChange::new(path, Change::Opaque(Reach::InPlace));
                list(input, keys)?.into_iter().map(touched).collect()
            }
            Self::Patch(keys) => patch(text(input, keys)?)?,
            Self::Other(read) => vec![read(input)?],
            Self::Read(keys) => {
                let paths = list(input, keys)?.into_iter().map(Into::into).collect();
                return Ok(Tool::Read { paths, part: part(input) });
            }
            Self::Shell(command, folder) => {
                let command = match list(input, command)?.as_slice() {
                    [only] => (*only).to_owned(),
                    // Each runs in a shell of its own, so a `cd` in one does not move the next.
                    several => several.iter().map(|command| format!("(\n{command}\n)\n")).collect(),
                };
                if let Some(folder) = optional(input, folder) {
                    *cwd = Some(cwd.take().unwrap_or_default().join(folder));
                }
                return Ok(Tool::Shell { name: name.to_owned(), command });
            }
            Self::When(key, value, shape) if field(input, key) == value => {
                return shape.read(name, input, cwd);
            }
            Self::When(key, ..) => return Err(DecodeError::Missing(key)),
        };
        Ok(Tool::Edit { name: name.to_owned(), files })
    }
}

/// The lines that a read asks for. Tools differ on whether an offset counts from 0 or 1, so both readings are covered.
fn part(input: &Value) -> Part {
    let number = |value: &Value| u32::try_from(value.as_u64()?).ok();
    let range = field(input, "view_range|read_range");
    let first = number(field(input, "offset|start_line|startLine|StartLine")).or(number(&range[0]));
    let limit = number(field(input, "limit")).filter(|limit| *limit > 0);
    let last = number(field(input, "end_line|endLine|EndLine")).or(number(&range[1]));
    let last = last.or(limit.map(|limit| limit.saturating_add(first.unwrap_or(0))));
    let cut = Cut::Span(first.unwrap_or(1), last.unwrap_or(u32::MAX));
    Part(first.or(last).map(|_| cut).into_iter().collect())
}

/// Narrows a read to the lines that its result says were shown, where the agent's program stopped short of the end.
pub(crate) fn as_shown(tool: Tool, payload: &Value) -> Tool {
    let number = |value: &Value| u32::try_from(value.as_u64()?).ok();
    let in_fields = || {
        let shown = field(payload, "tool_response/file|output/metadata/display");
        let first = number(field(shown, "startLine|lineStart"))?.max(1);
        let counted = || Some((first - 1).saturating_add(number(&shown["numLines"])?));
        Some((first, number(&shown["lineEnd"]).or_else(counted)?, number(&shown["totalLines"])?))
    };
    match (tool, in_fields()) {
        (Tool::Read { paths, .. }, Some((first, last, total))) if last < total => {
            Tool::Read { paths, part: Part(vec![Cut::Span(first, last)]) }
        }
        (tool, _) => tool,
    }
}

fn items(input: &Value, list: Keys) -> Result<&Vec<Value>, DecodeError> {
    field(input, list).as_array().filter(|items| !items.is_empty()).ok_or(DecodeError::Missing(list))
}

/// Each file that the items name, in the order of its first, with all of them.
fn by_file(items: &[Value], path: Keys) -> Result<Vec<(&str, Vec<Value>)>, DecodeError> {
    let mut files: Vec<(&str, Vec<Value>)> = Vec::new();
    for item in items {
        let file = required(item, path)?;
        match files.iter_mut().find(|(known, _)| *known == file) {
            Some((_, edits)) => edits.push(item.clone()),
            None => files.push((file, vec![item.clone()])),
        }
    }
    Ok(files)
}

/// One text, or a list whose items are texts or objects that name a file.
fn list(input: &Value, keys: Keys) -> Result<Vec<&str>, DecodeError> {
    match field(input, keys) {
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| required(item, ".|path|filePath")).collect()
        }
        _ => Ok(vec![required(input, keys)?]),
    }
}

pub(crate) fn patch(text: &str) -> Result<Vec<FileChange>, PatchError> {
    let files = match parse_envelope(text) {
        Err(PatchError::NotAPatch) => parse_unified(text)?,
        other => other?,
    };
    if files.is_empty() { Err(PatchError::NotAPatch) } else { Ok(files) }
}

pub(crate) fn replacements(edits: &[Value], old: Keys, new: Keys) -> Result<Change, DecodeError> {
    let replacement = |edit| {
        let all = *field(edit, "replace_all|replaceAll|allow_multiple|AllowMultiple") == true;
        Ok(Replacement { old: text(edit, old)?.to_owned(), new: text(edit, new)?.to_owned(), all })
    };
    let replacements = edits.iter().map(replacement).collect::<Result<Vec<_>, DecodeError>>()?;
    Ok(match replacements.as_slice() {
        // An empty old text is how these tools create a file.
        [only] if only.old.is_empty() => Change::Write(only.new.clone()),
        _ => Change::Replace(replacements),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_read_that_was_cut_short_has_only_the_lines_shown() {
        let lines = |payload: Value| {
            let whole = Tool::Read { paths: Vec::new(), part: Part::default() };
            let Tool::Read { part, .. } = as_shown(whole, &payload) else { panic!("no longer a read") };
            part.lines(50)
        };
        let claude = |count: u32| json!({"tool_response": {"file": {"startLine": 1, "numLines": count, "totalLines": 50}}});
        assert_eq!([lines(claude(20)), lines(claude(50))], [0..20, 0..50]);
        let display = json!({"lineStart": 11, "lineEnd": 20, "totalLines": 50});
        assert_eq!(lines(json!({"output": {"metadata": {"display": display}}})), 10..20);
        assert_eq!(lines(json!({"tool_response": "text"})), 0..50);
    }
}
