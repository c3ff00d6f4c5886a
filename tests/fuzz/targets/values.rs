//! What a settings text means to the agent that reads it, as one kind of value for every format.

use serde_json::{Map, Value};
use toml_edit::Item;
use yaml_rust2::{Yaml, YamlLoader};

pub fn of_json(text: &str) -> Option<Value> {
    let members = agents::jsonc::members(text).ok()?;
    Some(Map::from_iter(members.into_iter().map(|member| (member.name, member.value))).into())
}

pub fn of_toml(text: &str) -> Option<Value> {
    fn convert(item: &Item) -> Value {
        if let Some(table) = item.as_table_like() {
            return Map::from_iter(table.iter().map(|(key, item)| (key.to_owned(), convert(item)))).into();
        }
        match item.clone().into_value().unwrap() {
            toml_edit::Value::Array(items) => items.into_iter().map(|item| convert(&item.into())).collect(),
            toml_edit::Value::String(text) => text.into_value().into(),
            other => other.decorated("", "").to_string().into(),
        }
    }
    Some(convert(text.parse::<toml_edit::DocumentMut>().ok()?.as_item()))
}

/// By a parser that shares nothing with the one that edits.
pub fn of_yaml(text: &str) -> Option<Value> {
    fn convert(node: &Yaml) -> Value {
        let name = |key: &Yaml| key.as_str().map_or_else(|| format!("{key:?}"), str::to_owned);
        match node {
            Yaml::Hash(map) => {
                Map::from_iter(map.iter().map(|(key, node)| (name(key), convert(node)))).into()
            }
            Yaml::Array(items) => items.iter().map(convert).collect(),
            Yaml::Null => Value::Null,
            // Unlike other parsers, this one gives an empty block a line end when it is the last in the file.
            Yaml::String(text) if text == "\n" => "".into(),
            scalar => name(scalar).into(),
        }
    }
    // This parser copies what an alias stands for, recurses, and takes control characters that YAML forbids.
    let is_forbidden = |c: char| c.is_control() && !"\t\r\n".contains(c);
    if text.matches('*').count() > 8 || text.len() > 4096 || text.contains(is_forbidden) {
        return None;
    }
    // It also takes a key that is left out in some places only.
    if text.split_inclusive(':').any(|key| key.trim_end_matches([':', ' ', '\t', '\r', '\n']).ends_with('['))
    {
        return None;
    }
    match YamlLoader::load_from_str(text.trim_start_matches('\u{FEFF}')).ok()?.as_slice() {
        [] => Some(Value::Null),
        [document] => Some(convert(document)),
        _ => None,
    }
}

/// Whether `whole` has all that `part` has, with the items of a list in their order.
pub fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| holds(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            let mut whole = whole.iter();
            part.iter().all(|part| whole.any(|whole| holds(whole, part)))
        }
        _ => whole == part || part.is_null(),
    }
}

/// The value less the keys that hold nothing, which removing our entries may take along.
pub fn pruned(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| (key.clone(), pruned(value)));
            let kept = Map::from_iter(fields.filter(|(_, value)| !value.is_null()));
            if kept.is_empty() { Value::Null } else { kept.into() }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        other => other.clone(),
    }
}
