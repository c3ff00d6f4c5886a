//! Reads the `ignore` setting. A part that cannot be read ignores nothing, and the rest still holds.

use analysis::ignore::Ignore;
use analysis::text::{count, mask, quote};
use serde_json::Value;

use super::spelling;

const MAX_ALTERNATIVES: usize = 256;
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
                Some(pattern) => {
                    patterns.extend(alternatives(&plain(key, &pattern.trim().replace('\\', "/"))))
                }
                None => {
                    faults.push(format!("ignore.{key} has an entry that is not text, which is passed over"))
                }
            }
        }
        patterns.retain(|pattern| !pattern.is_empty());
    }
    (ignore, faults)
}

/// A branch without the start that `git branch -a` or a full ref gives it.
fn plain(key: &str, pattern: &str) -> String {
    let (sign, name) = pattern.split_at(usize::from(pattern.starts_with('!')));
    let starts = ["refs/remotes/", "refs/heads/", "remotes/"].iter().filter(|_| key == "branches");
    format!("{sign}{}", starts.into_iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name))
}

/// One pattern for each choice in braces, as in `*.{ts,tsx}`.
fn alternatives(pattern: &str) -> Vec<String> {
    let braces = pattern.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    let Some((before, (choices, after))) = braces.filter(|(_, (choices, _))| choices.contains(',')) else {
        return vec![pattern.to_owned()];
    };
    let rests = alternatives(after);
    let all = choices
        .split(',')
        .flat_map(|choice| rests.iter().map(move |rest| format!("{before}{}{rest}", choice.trim())));
    all.take(MAX_ALTERNATIVES).collect()
}

pub fn show(Ignore { branches, paths }: &Ignore) -> String {
    format!("{} of branches, {} of paths", count(branches.len(), "pattern"), paths.len())
}
