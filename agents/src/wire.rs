//! Small helpers for the JSON that adapters read and write.

use serde_json::Value;

use crate::DecodeError;

/// Where a value may be: alternatives joined by `|`, each a path of keys or indexes joined by `/`.
/// `.` is the value itself, and the empty text is nowhere.
pub type Keys = &'static str;

fn candidates(object: &Value, keys: Keys) -> impl Iterator<Item = &Value> {
    keys.split_terminator('|').filter_map(move |path| {
        path.split('/').try_fold(object, |value, key| match value {
            _ if key == "." => Some(value),
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(key),
        })
    })
}

/// The first value that is there, or null.
pub fn field(object: &Value, keys: Keys) -> &Value {
    candidates(object, keys).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// A string field, which may be empty.
pub fn text(object: &Value, keys: Keys) -> Result<&str, DecodeError> {
    candidates(object, keys).find_map(Value::as_str).ok_or(DecodeError::Missing(keys))
}

/// A string field that must not be empty, such as an id or a path.
pub fn required(object: &Value, keys: Keys) -> Result<&str, DecodeError> {
    let mut texts = candidates(object, keys).filter_map(Value::as_str);
    texts.find(|value| !value.is_empty()).ok_or(DecodeError::Missing(keys))
}

pub fn optional(object: &Value, keys: Keys) -> Option<String> {
    required(object, keys).ok().map(str::to_owned)
}

/// Whether two names differ at most as `PreToolUse`, `preToolUse` and `pre_tool_use` do.
pub fn same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| *byte != b'_').map(|byte| byte.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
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
