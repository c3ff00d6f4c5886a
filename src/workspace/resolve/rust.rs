//! Rust modules, by Cargo's layout.

use std::iter::successors;

use super::{Files, folders, join, packages, parent};

const ROOTS: [&str; 2] = ["lib.rs", "main.rs"];
/// Folders in which every file is a crate.
const TARGETS: [&str; 4] = ["bin", "tests", "examples", "benches"];

/// The module that `name` means at the start of a path in `file`.
pub fn module(files: &Files, file: &str, name: &str) -> Option<String> {
    match name {
        "self" => Some(file.to_owned()),
        "super" => enclosing(files, file),
        "crate" => successors(Some(file.to_owned()), |file| enclosing(files, file)).take(64).last(),
        _ => {
            let stem = join(folder_of(files, file), name);
            let children = [format!("{stem}.rs"), join(&stem, "mod.rs")];
            children.into_iter().find(|child| child != file && files.has(child))
        }
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn is_root(files: &Files, file: &str) -> bool {
    let folder = parent(file);
    let holds_targets = TARGETS.contains(&name_of(folder))
        && files.has(&join(parent(folder.strip_suffix("/bin").unwrap_or(folder)), "Cargo.toml"));
    ROOTS.contains(&name_of(file)) || holds_targets
}

/// Where the modules that `file` declares are.
fn folder_of<'a>(files: &Files, file: &'a str) -> &'a str {
    if name_of(file) == "mod.rs" || is_root(files, file) {
        parent(file)
    } else {
        file.trim_end_matches(".rs")
    }
}

fn enclosing(files: &Files, file: &str) -> Option<String> {
    let module = Some(folder_of(files, file)).filter(|_| !is_root(files, file))?;
    let folder = parent(module);
    let candidates =
        [join(folder, "mod.rs"), format!("{folder}.rs"), join(folder, "lib.rs"), join(folder, "main.rs")];
    let present: Vec<String> =
        candidates.into_iter().filter(|other| other != file && files.has(other)).collect();
    // A library and a program may share one folder.
    let declaration = format!("mod {};", name_of(module));
    let declares = |other: &&String| {
        present.len() == 1 || files.text(other).is_some_and(|text| text.contains(&declaration))
    };
    present.iter().find(declares).or(present.first()).cloned()
}

/// The name and the root of each library in the workspaces around `file`.
pub fn crates(files: &Files, file: &str) -> Vec<(String, String)> {
    let manifest =
        |folder: &str| files.text(&join(folder, "Cargo.toml"))?.parse::<toml_edit::DocumentMut>().ok();
    let mut found = Vec::new();
    let mut add = |name: Option<&str>, folder: &str| {
        let Some(package) = manifest(folder) else { return };
        let field = |table: &str, key: &str| package.get(table)?.get(key)?.as_str();
        let root = join(folder, field("lib", "path").unwrap_or("src/lib.rs"));
        let name = name.or(field("lib", "name")).or(field("package", "name"));
        found.extend(name.map(|name| (name.replace('-', "_"), root)));
    };
    for (folder, top) in folders(file).filter_map(|folder| Some((folder, manifest(folder)?))) {
        add(None, folder);
        let workspace = |key: &str| top.get("workspace")?.get(key);
        let members = workspace("members").and_then(|list| list.as_array()).into_iter().flatten();
        let patterns: Vec<String> =
            members.filter_map(|member| Some(join(folder, member.as_str()?))).collect();
        packages::expand(files, &patterns).iter().for_each(|member| add(None, member));
        let tables = [workspace("dependencies"), top.get("dependencies"), top.get("dev-dependencies")];
        let tables = tables.into_iter().filter_map(|table| table?.as_table_like());
        for (name, dependency) in tables.flat_map(|table| table.iter()) {
            if let Some(path) = dependency.get("path").and_then(|path| path.as_str())
                && let Ok(path) = githook::canonical(files.top.join(folder).join(path))
                && let Some(path) = analysis::path::below(&files.top, &path)
            {
                add(Some(name), &path);
            }
        }
    }
    found
}
