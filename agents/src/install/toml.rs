//! The table `mcp_servers.agentmash` in a TOML file.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::node::TOML_COMMENT;
use super::server::{self, NAME, Server};
use crate::jsonc::SettingsError;

const SERVERS: &str = "mcp_servers";
const HEADER: &str = "[mcp_servers.agentmash]";

fn parse(text: &str) -> Result<DocumentMut, SettingsError> {
    // The parser's own message quotes the line, which could hold a secret.
    text.parse().map_err(|error: toml_edit::TomlError| {
        SettingsError::at(text, error.span().map_or(0, |span| span.start), "not valid TOML")
    })
}

/// The library writes plain line feeds whatever it read.
fn print(document: &DocumentMut, original: &str) -> String {
    let text = document.to_string();
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

pub fn add(text: &str, server: &Server) -> Result<String, SettingsError> {
    let mut document = parse(text)?;
    let servers = document.entry(SERVERS).or_insert_with(|| {
        let mut table = Table::new();
        table.set_implicit(true);
        table.into()
    });
    let is_inline = servers.is_inline_table();
    let wrong =
        || SettingsError::at(text, text.find(SERVERS).unwrap_or(0), format!("`{SERVERS}` must hold tables"));
    let servers = servers.as_table_like_mut().ok_or_else(wrong)?;
    match servers.get(NAME) {
        Some(old) if is_current(old, server) || !server::is_replaceable(&old.to_string()) => {
            return Ok(text.to_owned());
        }
        Some(_) => (),
        None => drop(servers.insert(
            NAME,
            if is_inline { value(Table::new().into_inline_table()) } else { Table::new().into() },
        )),
    }
    servers.get_mut(NAME).map(tidy_comments);
    let entry = servers.get_mut(NAME).and_then(Item::as_table_like_mut).ok_or_else(wrong)?;
    entry.insert("command", value(&server.command));
    entry.insert("args", value(Array::from_iter(&server.args)));
    Ok(print(&document, text))
}

fn is_current(entry: &Item, server: &Server) -> bool {
    let args = entry.get("args").and_then(Item::as_array);
    entry.get("command").and_then(Item::as_str) == Some(&server.command)
        && args.is_some_and(|args| {
            args.iter().map(|arg| arg.as_str()).eq(server.args.iter().map(|arg| Some(arg.as_str())))
        })
}

pub fn remove(text: &str) -> Result<String, SettingsError> {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let is_ours = |entry: &Item| server::is_replaceable(&entry.to_string());
    let Some(servers) = servers.filter(|servers| servers.get(NAME).is_some_and(is_ours)) else {
        return Ok(text.to_owned());
    };
    // The library would drop the comments above a table together with it, so there only its header is cut out.
    if text.lines().filter(|line| *line == HEADER).count() == 1
        && let Some(entry) = servers.get_mut(NAME)
        && tidy_comments(entry)
    {
        entry.as_table_mut().map(Table::clear);
        let printed = print(&document, text);
        return Ok(printed.split_inclusive('\n').filter(|line| line.trim_end() != HEADER).collect());
    }
    servers.remove(NAME);
    Ok(print(&document, text))
}

/// Takes the Node client's comment from above the table, and tells whether any of the person's own are there.
fn tidy_comments(entry: &mut Item) -> bool {
    let Some(decor) = entry.as_table_mut().map(Table::decor_mut) else { return false };
    let Some(above) = decor.prefix().and_then(|prefix| prefix.as_str()) else { return false };
    let rest: String = above.split_inclusive('\n').filter(|line| !line.starts_with(TOML_COMMENT)).collect();
    decor.set_prefix(&rest);
    rest.contains('#')
}
