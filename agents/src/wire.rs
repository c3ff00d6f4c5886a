//! Small helpers for the JSON that adapters read and write.

use serde_json::Value;

use crate::DecodeError;

/// A string field, which may be empty.
pub fn text<'a>(object: &'a Value, key: &'static str) -> Result<&'a str, DecodeError> {
    object[key].as_str().ok_or(DecodeError::Missing(key))
}

/// A string field that must not be empty, such as an id or a path.
pub fn required<'a>(object: &'a Value, key: &'static str) -> Result<&'a str, DecodeError> {
    object[key].as_str().filter(|value| !value.is_empty()).ok_or(DecodeError::Missing(key))
}

pub fn optional(object: &Value, key: &'static str) -> Option<String> {
    required(object, key).ok().map(str::to_owned)
}

/// One line of JSON in pure ASCII, which no shell or console between us and the agent can re-encode.
pub fn ascii(value: &Value) -> String {
    let mut line = String::new();
    for character in value.to_string().chars() {
        if character.is_ascii() {
            line.push(character);
        } else {
            line.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    line
}
