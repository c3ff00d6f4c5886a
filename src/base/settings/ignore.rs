//! Reads the `ignore` setting. A part that cannot be read ignores nothing, and the rest still holds.

use analysis::ignore::Ignore;
use analysis::text::{count, mask, quote};
use serde_json::Value;

use super::spelling;

const EXAMPLE: &str = r#"{"branches": ["renovate/*"], "paths": ["*.lock"]}"#;

pub fn read(value: &Value) -> (Ignore, Vec<String>) {
    let (mut ignore, mut faults) = (Ignore::default(), Vec::new());
    let Some(members) = value.as_object() else {
        return (ignore, vec![format!("ignore must be an object such as {EXAMPLE}, so nothing is ignored")]);
    };
    for (key, listed) in members.iter().filter(|(key, value)| !spelling::is_remark(key) && !value.is_null()) {
        let patterns = match key.as_str() {
            "branches" => &mut ignore.branches,
            "paths" => &mut ignore.paths,
            other => {
                faults.push(format!("ignore has branches and paths, and no {}", quote(&mask(other), 60)));
                continue;
            }
        };
        for pattern in listed.as_array().map_or(std::slice::from_ref(listed), Vec::as_slice) {
            match pattern.as_str() {
                // No branch has a backslash in its name, and a path that has one was typed on Windows.
                Some(pattern) => patterns.push(pattern.trim().replace('\\', "/")),
                None => {
                    faults.push(format!("ignore.{key} has an entry that is not text, which is passed over"))
                }
            }
        }
        patterns.retain(|pattern| !pattern.is_empty());
    }
    (ignore, faults)
}

pub fn show(Ignore { branches, paths }: &Ignore) -> String {
    format!("{} of branches, {} of paths", count(branches.len(), "pattern"), paths.len())
}
