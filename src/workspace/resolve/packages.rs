//! The packages of a JavaScript workspace, found from its manifests so that nothing need be installed.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use agents::install::yaml_list;
use serde::Deserialize;
use serde_json::Value;

use super::{Files, join};

/// The most folders that a workspace's patterns are tried on.
const MAX_FOLDERS: usize = 4000;

pub const DEPENDENCIES: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/// The folder that a dependency's range names in place of a version.
pub fn linked(range: &str) -> Option<&str> {
    range.strip_prefix("file:").or(range.strip_prefix("link:"))
}

/// A bare specifier's package, and the path inside it.
pub fn split(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

pub fn manifest(files: &Files, folder: &str) -> Option<Value> {
    serde_json::from_str(&files.text(&join(folder, "package.json"))?).ok()
}

/// Each package's name and folder.
pub type Members = Arc<Vec<(String, String)>>;

/// The members of each working tree's workspace. Finding them may take a walk of hundreds of folders.
#[derive(Clone, Default)]
pub struct Packages(Arc<Mutex<HashMap<PathBuf, Members>>>);

impl Packages {
    pub(super) fn of(&self, files: &Files) -> Members {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(files.top.clone()).or_insert_with(|| Arc::new(members(files))).clone()
    }
}

fn members(files: &Files) -> Vec<(String, String)> {
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let named = |folder: String| {
        Some((serde_json::from_str::<Named>(&files.text(&join(&folder, "package.json"))?).ok()?.name, folder))
    };
    expand(files, &patterns(files)).into_iter().filter_map(named).collect()
}

fn patterns(files: &Files) -> Vec<String> {
    let pnpm = yaml_list(&files.text("pnpm-workspace.yaml").unwrap_or_default(), "packages");
    let top = manifest(files, "").unwrap_or_default();
    let lerna: Value =
        files.text("lerna.json").and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
    let lists = [&top["workspaces"], &top["workspaces"]["packages"], &lerna["packages"]];
    let listed = lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    let ranges = DEPENDENCIES.iter().filter_map(|list| top[list].as_object()).flat_map(|list| list.values());
    let listed = listed.chain(ranges.filter_map(|range| linked(range.as_str()?)));
    listed.map(str::to_owned).chain(pnpm).filter(|pattern| !pattern.is_empty()).collect()
}

/// The folders that match any of these patterns, in which `*` is part of a name and `**` any number of folders.
pub fn expand(files: &Files, patterns: &[String]) -> Vec<String> {
    let parts: Vec<Vec<&str>> = patterns
        .iter()
        .filter(|pattern| !pattern.starts_with('!') && !pattern.contains(".."))
        .map(|pattern| pattern.split('/').filter(|part| !["", "."].contains(part)).collect())
        .collect();
    let mut queue: std::collections::VecDeque<(String, &[&str])> =
        parts.iter().map(|parts| (String::new(), &parts[..])).collect();
    let mut found = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some((folder, parts)) = queue.pop_front() else { break };
        let Some((&part, rest)) = parts.split_first() else {
            found.push(folder);
            continue;
        };
        let Some((start, end)) = part.split_once('*') else {
            queue.push_back((join(&folder, part), rest));
            continue;
        };
        let fits = |path: &String| {
            let name = path.rsplit('/').next().unwrap_or(path);
            name != "node_modules"
                && !name.starts_with('.')
                && (part == "**" || (name.starts_with(start) && name.ends_with(end)))
        };
        let next = if part == "**" { parts } else { rest };
        queue.extend(files.folders_in(&folder).into_iter().filter(fits).map(|path| (path, next)));
        queue.extend((part == "**").then_some((folder, rest)));
    }
    found
}
