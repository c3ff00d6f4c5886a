//! Reads settings written as JSON with comments and trailing commas, and says on which line they are wrong.

use jsonc_parser::ast::{self, Object};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::Value;

/// A fault in a settings text. The cause never quotes a value, which could be a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct SettingsError {
    pub line: usize,
    pub cause: String,
}

impl SettingsError {
    pub(crate) fn at(text: &str, offset: usize, cause: impl Into<String>) -> Self {
        Self { line: 1 + newlines(text, 0, offset), cause: cause.into() }
    }
}

/// One key of the top-level object.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    pub value: Value,
    pub line: usize,
}

/// The keys of the top-level object in order. A text with nothing but blanks and comments has none.
pub fn members(text: &str) -> Result<Vec<Member>, SettingsError> {
    let (_, text) = split_bom(text);
    let (mut line, mut counted) = (1, 0);
    let properties = parse(text)?.into_iter().flat_map(|object| object.properties);
    let members = properties.map(|property| {
        line += newlines(text, counted, property.start());
        counted = property.start();
        Member { name: property.name.into_string(), value: property.value.into(), line }
    });
    Ok(members.collect())
}

/// The byte order mark, if any, and the rest. An edit puts the mark back.
pub fn split_bom(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches('\u{feff}').len())
}

pub(crate) fn parse(text: &str) -> Result<Option<Object<'_>>, SettingsError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        SettingsError::at(text, error.range().start, format!("not valid JSON ({})", error.kind()))
    })?;
    match parsed.value {
        None => Ok(None),
        Some(ast::Value::Object(object)) => Ok(Some(object)),
        Some(other) => Err(SettingsError::at(text, other.start(), "the settings must be a JSON object")),
    }
}

/// The value of a key and its position among its siblings. Of two equal keys the last counts, as in JavaScript.
pub(crate) fn get<'o, 'a>(object: &'o Object<'a>, key: &str) -> Option<(usize, &'o ast::Value<'a>)> {
    let index = object.properties.iter().rposition(|property| property.name.as_str() == key)?;
    Some((index, &object.properties[index].value))
}

fn newlines(text: &str, from: usize, to: usize) -> usize {
    text.bytes().take(to).skip(from).filter(|&byte| byte == b'\n').count()
}
