//! Reading a request's JSON as leniently as existing clients need.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Invalid {
    #[error("file_path must be relative to the repository, with no `..` in it")]
    Path,
    #[error("{0}")]
    Request(String),
}

pub fn invalid<T>(message: impl Into<String>) -> Result<T, Invalid> {
    Err(Invalid::Request(message.into()))
}

/// A JSON object in which null is the same as absent.
#[derive(Debug, Clone, Default)]
pub struct Body(pub Map<String, Value>);

impl Body {
    /// No bytes are an empty object. Broken UTF-8 and halves of surrogate pairs become U+FFFD.
    pub fn parse(bytes: &[u8]) -> Result<Self, Invalid> {
        if bytes.trim_ascii().is_empty() {
            return Ok(Self::default());
        }
        match crate::text::lenient_json(bytes) {
            Ok(value) => Self::of(value),
            Err(error) => invalid(format!("the body is not JSON: {error}")),
        }
    }

    pub(super) fn of(value: Value) -> Result<Self, Invalid> {
        match value {
            Value::Object(fields) => Ok(Self(fields)),
            _ => invalid("expected a JSON object"),
        }
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    fn typed<'a, T>(
        &'a self,
        name: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
        expected: impl FnOnce() -> String,
    ) -> Result<Option<T>, Invalid> {
        let wrong = || Invalid::Request(format!("{name} must be {}", expected()));
        self.get(name).map(|value| read(value).ok_or_else(wrong)).transpose()
    }

    pub fn text(&self, name: &str, most: usize) -> Result<Option<&str>, Invalid> {
        let fits = |text: &&str| text.chars().nth(most).is_none();
        self.typed(name, |value| value.as_str().filter(fits), || format!("text of at most {most} characters"))
    }

    /// Text that must be there, and must have something left after sanitising.
    pub fn name(&self, name: &str, most: usize) -> Result<String, Invalid> {
        let text = crate::text::sanitise(self.text(name, most)?.unwrap_or_default());
        if text.is_empty() { invalid(format!("{name} is required")) } else { Ok(text) }
    }

    pub fn list(&self, name: &str, most: usize) -> Result<&[Value], Invalid> {
        let fits = |items: &&Vec<Value>| items.len() <= most;
        let expected = || format!("a list of at most {most} items");
        let list = self.typed(name, |value| value.as_array().filter(fits), expected)?;
        Ok(list.map_or(&[], Vec::as_slice))
    }

    /// The items of a list that are text.
    pub fn texts(&self, name: &str, most: usize) -> Result<impl Iterator<Item = &str>, Invalid> {
        Ok(self.list(name, most)?.iter().filter_map(Value::as_str))
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Invalid> {
        self.typed(name, Value::as_bool, || "true or false".to_owned())
    }

    pub fn number(&self, name: &str, range: RangeInclusive<i64>) -> Result<Option<i64>, Invalid> {
        let within = |value: &Value| whole(value).filter(|number| range.contains(number));
        self.typed(name, within, || format!("a number from {} to {}", range.start(), range.end()))
    }

    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<Option<&'static str>, Invalid> {
        let chosen = |value: &Value| choices.iter().copied().find(|choice| value == choice);
        self.typed(name, chosen, || format!("one of {}", choices.join(", ")))
    }

    /// A soft field: one that is not an identifier is absent.
    pub(super) fn id(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str().filter(|id| is_id(id))
    }

    /// Absent too when git would refuse the name.
    pub fn branch(&self, name: &str) -> Result<Option<String>, Invalid> {
        Ok(self.text(name, 200 + "refs/heads/".len())?.and_then(crate::text::branch_name))
    }
}

/// JavaScript has no integers, so any number will do.
pub(super) fn whole(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().map(|number| number as i64))
}

pub fn is_id(text: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_' || b == b'-')
}

/// The stored spelling of a path. It is empty for the top of the repository.
pub(super) fn relative(path: &str) -> Result<String, Invalid> {
    let path = path.replace('\\', "/");
    crate::path::normalised(&path).filter(|_| !path.starts_with("~/")).ok_or(Invalid::Path)
}

/// The file that a request is about.
pub fn file_path(given: Option<&str>) -> Result<String, Invalid> {
    let path = relative(given.unwrap_or_default())?;
    if path.is_empty() { invalid("file_path is required") } else { Ok(path) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn halves_of_surrogate_pairs_are_replaced() {
        let text = |json: &str| Body::parse(json.as_bytes()).unwrap().0["a"].as_str().unwrap().to_owned();
        assert_eq!(text(r#"{"a":"x\ud83d"}"#), "x\u{FFFD}");
        assert_eq!(text(r#"{"a":"\ude00\ud83d\ude00\\ud83d\ud83d\n"}"#), "\u{FFFD}😀\\ud83d\u{FFFD}\n");
        assert!(Body::parse("{\"a\":\"\\ué\\".as_bytes()).is_err());
    }

    #[test]
    fn paths_stay_inside_the_repository() {
        assert_eq!(relative(r".\src//A.ts").unwrap(), "src/A.ts");
        assert_eq!(relative("..env").unwrap(), "..env");
        for path in ["/a", "C:/a", r"c:\a", "//host/a", "~/a", "a/../b", r"..\a"] {
            assert_eq!(relative(path), Err(Invalid::Path), "{path}");
        }
    }
}
