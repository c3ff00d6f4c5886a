//! The table `mcp_servers.agentmash` in a TOML file. The library finds the places, and the text is cut there,
//! because printing a document would change its line ends and regroup its dotted keys.

use std::ops::Range;

use toml_edit::{Array, Document, Item, TableLike, Value};

use super::node::TOML_COMMENT;
use super::server::{self, NAME, Server};
use super::splice::{line_end, line_start, newline_of, splice};
use crate::jsonc::SettingsError;

const SERVERS: &str = "mcp_servers";

fn parse(text: &str) -> Result<Document<&str>, SettingsError> {
    // The parser's own message quotes the line, which could hold a secret.
    Document::parse(text)
        .map_err(|error| SettingsError::at(text, error.span().map_or(0, |span| span.start), "not valid TOML"))
}

fn entry<'a>(document: &'a Document<&str>) -> Option<&'a Item> {
    document.get(SERVERS)?.get(NAME)
}

/// Every table header and every pair that makes up the item under `key`.
fn pieces(parent: &dyn TableLike, key: &str) -> Vec<Range<usize>> {
    let of_table = |table: &dyn TableLike| table.iter().flat_map(|(key, _)| pieces(table, key)).collect();
    let with_header = |table: &toml_edit::Table| {
        let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
        [Vec::from_iter(header), of_table(table)].concat()
    };
    match parent.get_key_value(key) {
        Some((_, Item::Table(table))) => with_header(table),
        Some((_, Item::ArrayOfTables(tables))) => tables.iter().flat_map(with_header).collect(),
        Some((_, Item::Value(Value::InlineTable(table)))) if table.is_dotted() => of_table(table),
        Some((key, item)) => {
            Vec::from_iter(key.span().zip(item.span()).map(|(key, value)| key.start..value.end))
        }
        None => Vec::new(),
    }
}

/// The pieces of the entry under our name, last first, unless that is the person's own.
fn ours(text: &str, document: &Document<&str>) -> Option<Vec<Range<usize>>> {
    let mut pieces = pieces(document.get(SERVERS)?.as_table_like()?, NAME);
    pieces.sort_by_key(|piece| std::cmp::Reverse(piece.start));
    pieces.iter().any(|piece| text.get(piece.clone()).is_some_and(server::is_replaceable)).then_some(pieces)
}

fn is_current(entry: &Item, server: &Server) -> bool {
    let args = entry.get("args").and_then(Item::as_array);
    let wanted = server.args.iter().map(|arg| Some(arg.as_str()));
    entry.get("command").and_then(Item::as_str) == Some(&server.command)
        && args.is_some_and(|args| args.iter().map(Value::as_str).eq(wanted))
}

/// An edit is kept only if its result parses, and has the `wanted` server, or else none.
fn checked(text: &str, edited: String, wanted: Option<&Server>) -> Result<String, SettingsError> {
    let is_right = |found: Option<&Item>| {
        wanted.map_or(found.is_none(), |server| found.is_some_and(|it| is_current(it, server)))
    };
    if parse(&edited).is_ok_and(|document| is_right(entry(&document))) {
        return Ok(edited);
    }
    let cause = format!("`{SERVERS}` must hold tables, in a layout that agentmash can edit safely");
    Err(SettingsError::at(text, text.find(SERVERS).unwrap_or(0), cause))
}

pub fn add(text: &str, server: &Server) -> Result<String, SettingsError> {
    let document = parse(text)?;
    let (command, args) = (Value::from(&server.command), Array::from_iter(&server.args));
    let inline = document.get(SERVERS).and_then(Item::as_inline_table);
    let added = match (entry(&document), inline.and_then(|table| Some((table, table.span()?.start + 1)))) {
        (Some(old), _) if is_current(old, server) || ours(text, &document).is_none() => {
            return Ok(text.to_owned());
        }
        // Keys that the person or the agent added to the entry, such as `enabled`, are kept.
        (Some(old), _) => {
            let span = |key| old.get(key)?.as_value()?.span();
            let Some((at_command, at_args)) = span("command").zip(span("args")) else {
                return add(&remove(text)?, server);
            };
            let mut edits = [(at_command, command.to_string()), (at_args, args.to_string())];
            edits.sort_by_key(|(place, _)| place.start);
            without_node_comment(
                &edits.into_iter().rfold(text.to_owned(), |text, (place, new)| splice(&text, place, &new)),
            )
        }
        (None, Some((servers, inside))) => {
            let comma = if servers.is_empty() { "" } else { "," };
            let pair = format!(" {NAME} = {{ command = {command}, args = {args} }}{comma}");
            splice(text, inside..inside, &pair)
        }
        (None, None) => {
            let newline = newline_of(text);
            let ends_mid_line = line_start(text, text.len()) < text.len();
            let gap = newline.repeat(usize::from(!text.is_empty()) + usize::from(ends_mid_line));
            let table = format!("[{SERVERS}.{NAME}]{newline}command = {command}{newline}args = {args}");
            format!("{text}{gap}{table}{newline}")
        }
    };
    checked(text, added, Some(server))
}

pub fn remove(text: &str) -> Result<String, SettingsError> {
    let document = parse(text)?;
    let Some(pieces) = ours(text, &document) else { return Ok(text.to_owned()) };
    if text.lines().any(|line| line.starts_with(TOML_COMMENT)) {
        return remove(&without_node_comment(text));
    }
    let is_inline = document.get(SERVERS).is_some_and(Item::is_inline_table);
    let rest = pieces.into_iter().fold(text.to_owned(), |text, piece| {
        let cut = if is_inline { with_comma(&text, piece) } else { whole_lines(&text, piece) };
        splice(&text, cut, "")
    });
    checked(text, rest, None)
}

/// A pair of an inline table, with the space before it and the comma after it.
fn with_comma(text: &str, pair: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..pair.start], &text[pair.end..]);
    match after.trim_start().strip_prefix(',') {
        Some(rest) => before.strip_suffix(' ').unwrap_or(before).len()..text.len() - rest.len(),
        None => before.trim_end_matches([' ', ',']).len()..pair.end,
    }
}

/// A piece's lines, with the empty line above a header.
fn whole_lines(text: &str, piece: Range<usize>) -> Range<usize> {
    let start = line_start(text, piece.start);
    let above = text[..start].strip_suffix('\n').map_or(start, |before| line_start(text, before.len()));
    let has_gap = text[piece.start..].starts_with('[') && matches!(&text[above..start], "\n" | "\r\n");
    (if has_gap { above } else { start })..line_end(text, piece.end)
}

fn without_node_comment(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with(TOML_COMMENT)).collect()
}
