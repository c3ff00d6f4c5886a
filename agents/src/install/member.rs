//! The small things that go into a JSON file beside hooks: the MCP server, a plugin's URL and a version.

use std::path::Path;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::server::{self, NAME};
use super::splice::{Container, Layout};
use crate::jsonc::{self, SettingsError, get};

/// Gives the top-level `key` the value `whole` if it has none, and otherwise leaves the edit to `change`.
fn edit(
    text: &str,
    key: &str,
    whole: &Value,
    change: impl Fn(&Layout, &ast::Value) -> Result<String, SettingsError>,
) -> Result<String, SettingsError> {
    let root = jsonc::parse(text)?;
    let layout = Layout::of(text, root.as_ref());
    let Some(root) = root else { return edit(&layout.start(text), key, whole, change) };
    match get(&root, key) {
        None => Ok(layout.append(text, &Container::object(&root), Some(key), whole)),
        Some((_, value)) => change(&layout, value),
    }
}

/// Removes the item that `find` points at in the top-level `key`, and the key when nothing else is in it.
fn take_out(
    text: &str,
    key: &str,
    find: impl Fn(&ast::Value) -> Option<(Container, usize)>,
) -> Result<String, SettingsError> {
    let removed = jsonc::parse(text)?.and_then(|root| {
        let (at, value) = get(&root, key)?;
        let (container, index) = find(value)?;
        let stays = container.outlasts_an_item(text);
        Some(if stays { container.remove(text, index) } else { Container::object(&root).remove(text, at) })
    });
    Ok(removed.unwrap_or_else(|| text.to_owned()))
}

/// Keys that the person or the agent added to the entry, such as `enabled`, are kept.
pub fn add_server(text: &str, key: &str, entry: &Value) -> Result<String, SettingsError> {
    edit(text, key, &json!({NAME: entry}), |layout, servers| {
        let wrong = || SettingsError::at(text, servers.start(), format!("\"{key}\" must be an object"));
        let servers = servers.as_object().ok_or_else(wrong)?;
        let Some((_, old)) = get(servers, NAME) else {
            return Ok(layout.append(text, &Container::object(servers), Some(NAME), entry));
        };
        let found = Value::from(old.clone());
        let mut merged = found.as_object().cloned().unwrap_or_default();
        merged.extend(entry.as_object().cloned().unwrap_or_default());
        let merged = Value::from(merged);
        let stays = merged == found || !server::is_replaceable(old.text(text));
        Ok(if stays { text.to_owned() } else { layout.replace_range(text, old.start()..old.end(), &merged) })
    })
}

pub fn remove_server(text: &str, key: &str) -> Result<String, SettingsError> {
    take_out(text, key, |servers| {
        let servers = servers.as_object()?;
        let (index, _) = get(servers, NAME).filter(|(_, entry)| server::is_replaceable(entry.text(text)))?;
        Some((Container::object(servers), index))
    })
}

fn position_of(list: &ast::Array, file: &str) -> Option<usize> {
    let is_it = |url: &str| url.starts_with("file://") && url.rsplit('/').next() == Some(file);
    list.elements.iter().position(|item| item.as_string_lit().is_some_and(|url| is_it(&url.value)))
}

pub fn list(text: &str, key: &str, file: &Path) -> Result<String, SettingsError> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = match analysis::path::slashed(file).split_once(":/").filter(|_| cfg!(windows)) {
        Some((drive, rest)) => format!("/{drive}:/{}", percent_encode(rest.as_bytes(), ESCAPED)),
        None => percent_encode(file.as_os_str().as_encoded_bytes(), ESCAPED).to_string(),
    };
    let url = json!(format!("file://{path}"));
    edit(text, key, &json!([url]), |layout, list| {
        let wrong = || SettingsError::at(text, list.start(), format!("\"{key}\" must be an array"));
        let list = list.as_array().ok_or_else(wrong)?;
        Ok(match position_of(list, &file.file_name().unwrap_or_default().to_string_lossy()) {
            Some(index) => layout.replace(text, &Container::array(list), index, &url),
            None => layout.append(text, &Container::array(list), None, &url),
        })
    })
}

pub fn unlist(text: &str, key: &str, file: &str) -> Result<String, SettingsError> {
    take_out(text, key, |list| {
        Some((Container::array(list.as_array()?), position_of(list.as_array()?, file)?))
    })
}

pub fn add_version(text: &str) -> Result<String, SettingsError> {
    edit(text, "version", &json!(1), |_, _| Ok(text.to_owned()))
}

pub fn remove_lone_version(text: &str) -> Result<String, SettingsError> {
    let root =
        jsonc::parse(text)?.filter(|root| root.properties.len() == 1 && get(root, "version").is_some());
    Ok(root.map_or_else(|| text.to_owned(), |root| Container::object(&root).remove(text, 0)))
}
