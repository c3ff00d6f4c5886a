//! Python modules, by the folders that a project usually puts on its path.

use super::{Files, Kind, Module, folders, join, parent};

pub fn module(files: &Files, from: &str, name: &str) -> Module {
    let dotted = name.trim_start_matches('.');
    let inner = dotted.replace('.', "/");
    if let Some(levels) = (name.len() - dotted.len()).checked_sub(1) {
        let file = folders(from).nth(levels).and_then(|folder| file_of(files, &join(folder, &inner)));
        return file.map_or(Module::Unknown, |file| Module::Files(vec![file]));
    }
    // Inside a package, `import json` does not mean the `json.py` next door.
    let outside =
        folders(from).filter(|folder| folder.is_empty() || !files.has(&join(folder, "__init__.py")));
    let mut roots = outside.flat_map(|folder| ["", "src", "lib"].map(|root| join(folder, root)));
    roots
        .find_map(|root| file_of(files, &join(&root, &inner)))
        .map_or(Module::External, |file| Module::Files(vec![file]))
}

pub fn submodule(files: &Files, file: &str, name: &str) -> Option<String> {
    let is_package = file.rsplit('/').next()?.starts_with("__init__.");
    file_of(files, &join(parent(file), name)).filter(|_| is_package)
}

/// A folder with no `__init__.py` is a package too, as if it had an empty one.
fn file_of(files: &Files, module: &str) -> Option<String> {
    let package = join(module, "__init__.py");
    let candidates =
        [package.clone(), format!("{module}.py"), format!("{package}i"), format!("{module}.pyi")];
    let is_namespace = || files.kind(module) == Some(Kind::Folder);
    candidates.into_iter().find(|file| files.has(file)).or_else(|| is_namespace().then_some(package))
}
