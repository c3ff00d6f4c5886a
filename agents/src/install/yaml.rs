//! One item of a YAML list. The library finds the places, and the text is cut there, so that tags, anchors and
//! comments are never rewritten. Our item is one line of JSON, which YAML reads in any list.

use std::ops::Range;

use serde_json::Value;
use yaml_edit::{Sequence, YamlFile, YamlNode};

use super::server::{self, NAME};
use super::splice::{line_end, line_start, newline_of, splice};
use crate::jsonc::SettingsError;

enum Found {
    List(Sequence),
    /// The key is there with no value. This is where its line ends.
    BareKey(usize),
    /// This is where a new key or a first item can go.
    Nothing(usize),
}

/// The library's time grows with the square of the depth.
const MAX_DEPTH: usize = 500;

/// Counts open brackets and the marks that begin a line, so it errs towards too deep.
fn is_too_deep(text: &str) -> bool {
    let mut open = 0_usize;
    let by_brackets = text.bytes().any(|byte| {
        open = (open + usize::from(b"[{".contains(&byte))).saturating_sub(b"]}".contains(&byte).into());
        open > MAX_DEPTH
    });
    let marks = |line: &str| line.split(' ').take_while(|mark| matches!(*mark, "" | "-" | "?" | ":")).count();
    by_brackets || text.lines().any(|line| marks(line) > MAX_DEPTH)
}

fn find(text: &str, key: Option<&str>) -> Result<Found, SettingsError> {
    let wrong = |cause: &str| Err(SettingsError::at(text, 0, cause));
    if is_too_deep(text) {
        return wrong("it is nested too deeply");
    }
    // YAML ends a line there, and nothing else here does.
    if let Some((at, _)) = text.match_indices('\r').find(|(at, _)| !text[at + 1..].starts_with('\n')) {
        return Err(SettingsError::at(text, at, "a carriage return stands alone"));
    }
    let parsed = YamlFile::parse(text);
    if !parsed.errors().is_empty() {
        let at = parsed.positioned_errors().first().map_or(0, |error| error.range.start as usize);
        return Err(SettingsError::at(text, at, "not valid YAML"));
    }
    let documents: Vec<_> = parsed.tree().documents().collect();
    let document = match documents.as_slice() {
        _ if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) => {
            return Ok(Found::Nothing(text.len()));
        }
        [only] => only,
        _ => return wrong("the file must hold one YAML document"),
    };
    let Some(key) = key else {
        let list = document.as_sequence().map(Found::List);
        return list.map_or_else(|| wrong("the file must be a YAML list"), Ok);
    };
    let Some(mapping) = document.as_mapping().filter(|mapping| !mapping.is_flow_style()) else {
        return wrong("the file must be a YAML mapping in block style");
    };
    let first = mapping.entries().next().and_then(|entry| entry.key_node()).map(|key| span(text, &key).start);
    let Some(first) = first.filter(|&first| line_start(text, first) == first) else {
        return wrong("the file's top-level keys must begin their lines");
    };
    let Some(entry) = mapping.entries().find(|entry| entry.key_matches(key)) else {
        // Ending the last line would add to a block scalar there, so the key then goes before the first one.
        return Ok(Found::Nothing(if text.ends_with('\n') { text.len() } else { first }));
    };
    match (entry.key_node(), entry.value_node()) {
        (_, Some(YamlNode::Sequence(list))) => Ok(Found::List(list)),
        (Some(name), value) if value.as_ref().is_none_or(|value| text[span(text, value)].is_empty()) => {
            Ok(Found::BareKey(line_end(text, span(text, &name).end)))
        }
        _ => wrong(&format!("`{key}` must be a list")),
    }
}

/// The strings that are listed under a top-level key. A file that cannot be read has none.
pub fn yaml_list(text: &str, key: &str) -> Vec<String> {
    let Ok(Found::List(list)) = find(text, Some(key)) else { return Vec::new() };
    list.values().filter_map(|item| Some(item.as_scalar()?.as_string())).collect()
}

/// A node's text without the blanks and comments that trail it.
fn span(text: &str, node: &YamlNode) -> Range<usize> {
    let range = node.byte_range();
    let start = range.start as usize;
    let Some(mut source) = text.get(start..range.end as usize).map(str::trim_end) else { return 0..0 };
    while let Some((before, _)) =
        source.rsplit_once('\n').filter(|(_, last)| last.trim_start().starts_with('#'))
    {
        source = before.trim_end();
    }
    start..start + source.len()
}

/// The item that is ours, the Node client's, or the person's own under our name.
fn ours(text: &str, list: &Sequence) -> Option<Range<usize>> {
    let has_our_name = |item: &YamlNode| {
        item.get("name").is_some_and(|name| name.as_scalar().is_some_and(|name| name.as_string() == NAME))
    };
    let found = list.values().find(|item| has_our_name(item) || server::is_ours(&text[span(text, item)]));
    found.map(|item| span(text, &item))
}

pub fn add(text: &str, key: Option<&str>, item: &Value) -> Result<String, SettingsError> {
    let newline = newline_of(text);
    let lines_at = |at: usize, lines: String| {
        let lead = if at == 0 || text[..at].ends_with('\n') { "" } else { newline };
        splice(text, at..at, &format!("{lead}{lines}{newline}"))
    };
    let added = match (find(text, key)?, key) {
        (Found::Nothing(at), None) => lines_at(at, format!("- {item}")),
        (Found::Nothing(at), Some(key)) => lines_at(at, format!("{key}:{newline}  - {item}")),
        (Found::BareKey(end), _) => lines_at(end, format!("  - {item}")),
        (Found::List(list), _) => {
            let start = list.byte_range().start as usize;
            match ours(text, &list) {
                Some(old) if server::is_replaceable(&text[old.clone()]) => {
                    splice(text, old, &item.to_string())
                }
                Some(_) => return Ok(text.to_owned()),
                None if list.is_flow_style() => {
                    let comma = if list.values().next().is_some() { ", " } else { "" };
                    let inside = text[start..].find('[').map_or(start, |at| start + at + 1);
                    splice(text, inside..inside, &format!("{item}{comma}"))
                }
                None => {
                    let dash = text[start..].find('-').map_or(start, |at| start + at);
                    let line = line_start(text, dash);
                    lines_at(line, format!("{}- {item}", &text[line..dash]))
                }
            }
        }
    };
    match find(&added, key) {
        Ok(Found::List(list)) if ours(&added, &list).is_some() && remove(&added, key).is_ok() => Ok(added),
        _ => Err(SettingsError::at(text, 0, "its layout is not one that agentmash can add to safely")),
    }
}

pub fn remove(text: &str, key: Option<&str>) -> Result<String, SettingsError> {
    let Found::List(list) = find(text, key)? else { return Ok(text.to_owned()) };
    let Some(item) = ours(text, &list).filter(|item| server::is_replaceable(&text[item.clone()])) else {
        return Ok(text.to_owned());
    };
    let cut = if list.is_flow_style() {
        let rest = &text[item.end..];
        let rest = rest.strip_prefix(", ").or(rest.trim_start().strip_prefix(',')).unwrap_or(rest);
        item.start..text.len() - rest.len()
    } else {
        let start = line_start(text, text[..item.start].rfind('-').unwrap_or(item.start));
        // A key that held only our item goes with it.
        let above = line_start(text, start.saturating_sub(1).min(text[..start].trim_end().len()));
        let is_lone = list.values().count() == 1
            && key.is_some_and(|key| text[above..start].trim_end() == format!("{key}:"));
        (if is_lone { above } else { start })..line_end(text, item.end)
    };
    let rest = splice(text, cut, "");
    find(&rest, key).map(|_| rest)
}
