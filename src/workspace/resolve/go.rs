//! Go packages, by the `go.mod` files above the importer.

use super::{Files, Module, folders, join, parent};

/// With no `name`, the importer's own package.
pub fn module(files: &Files, from: &str, name: &str) -> Module {
    let folder = if name.is_empty() { Some(parent(from).to_owned()) } else { folder_of(files, from, name) };
    let Some(folder) = folder else { return Module::External };
    let sees_tests = name.is_empty() && from.ends_with("_test.go");
    let mut members = files.sources(&folder);
    members.retain(|file| file.ends_with(".go") && (sees_tests || !file.ends_with("_test.go")));
    if members.is_empty() { Module::Unknown } else { Module::Files(members) }
}

fn folder_of(files: &Files, from: &str, import: &str) -> Option<String> {
    let used = files.text("go.work").unwrap_or_default();
    let used = used.split_whitespace().filter_map(|word| word.strip_prefix("./"));
    let inside = |folder: &str| {
        let manifest = files.text(&join(folder, "go.mod"))?;
        let module =
            manifest.lines().find_map(|line| line.strip_prefix("module")?.split_whitespace().next())?;
        let rest = import.strip_prefix(module.trim_matches('"'))?;
        Some((rest.len(), join(folder, if rest.is_empty() { rest } else { rest.strip_prefix('/')? })))
    };
    folders(from).chain(used).filter_map(inside).min().map(|(_, folder)| folder)
}
